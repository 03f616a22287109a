//! Compiles a plot and runs it as a [`Story`]. This is all that a game needs.
//!
//! The items shown here are those of the `petriplot` crate, and are kept as those are. The hidden
//! modules serve the other crates, and change freely.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod director;
#[cfg(feature = "disk")]
mod disk;
#[doc(hidden)]
pub mod net;
#[doc(hidden)]
pub mod step;
#[doc(hidden)]
pub mod story;
#[cfg(test)]
mod testing;
#[doc(hidden)]
pub mod trace;
#[doc(hidden)]
pub mod translation;
#[doc(hidden)]
pub mod why;

pub use director::Director;
#[cfg(feature = "disk")]
pub use disk::Disk;
pub use net::{Said, TextPart};
pub use petriplot_syntax::source::{Diagnostic, Files, LoadError, Markers, MemoryFiles, Severity};
pub use story::{
    Adjustment, Arguments, Change, Choice, Effect, Loader, Notices, Offer, OfferKind, Part,
    PartKind, Plot, PlotPart, Presence, Story, StoryError, Subject, Tokens, Whereabouts,
};
pub use translation::Translation;

/// The version of this library, such as `0.1.0`.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
