//! Proving, simulating, converting and drawing plots, as the `petriplot` program does.
//!
//! Long work takes a [`Context`], which holds its limits and its [`Host`]. `docs/library.md` has a
//! tour.

pub use petriplot_analysis::api::*;
#[cfg(not(target_family = "wasm"))]
pub use petriplot_analysis::host::System;
pub use petriplot_analysis::host::{Cancel, Context, Host, Pages, Progress, Spawn, Unit};
pub use petriplot_render::draw::{DrawFormat, DrawOptions, Drawing, draw};
pub use petriplot_render::report::ToText;
