//! What a game sees: a loaded [`Plot`], and a [`Story`] played from it.

mod directing;
mod effect;
mod error;
mod guard;
mod input;
mod loader;
mod manager;
mod past;
mod people;
mod plot;
#[cfg(test)]
mod properties;
pub mod protocol;
mod questions;
mod reading;
mod responses;
pub mod save;

pub use effect::{Arguments, Effect};
pub use error::StoryError;
pub use guard::Notices;
pub use loader::Loader;
pub use manager::Story;
pub use people::{Choice, Whereabouts};
pub use plot::Plot;
pub use questions::{Subject, Tokens};
pub use save::{Adjustment, Part};
