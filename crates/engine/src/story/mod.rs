//! What a game sees: a loaded [`Plot`], and a [`Story`] played from it.

mod changes;
mod countdown;
mod directing;
mod draft;
mod effect;
mod error;
mod guard;
mod input;
mod language;
mod loader;
mod manager;
mod offers;
mod parts;
mod past;
mod people;
mod plot;
#[cfg(test)]
mod properties;
pub mod protocol;
mod questions;
mod reading;
mod recording;
mod reload;
mod responses;
pub mod save;

pub use changes::Change;
pub use effect::{Arguments, Effect};
pub use error::StoryError;
pub use guard::Notices;
pub use loader::Loader;
pub use manager::Story;
pub use offers::{Offer, OfferKind};
pub use parts::{PartKind, PlotPart};
pub use people::{Choice, Presence, Whereabouts};
pub use plot::Plot;
pub use questions::{Subject, Tokens};
pub use save::{Adjustment, Part};
