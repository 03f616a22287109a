//! What a game sees: a loaded [`Plot`], and a [`Story`] played from it.

mod error;
mod event;
mod loader;
mod manager;
mod plot;

pub use error::StoryError;
pub use event::Event;
pub use loader::Loader;
pub use manager::Story;
pub use plot::Plot;
