//! Game stories that run in time and in parallel.
#![allow(dead_code)]
mod import;
mod net;
mod plot;
mod source;
mod step;
mod story;

pub use source::{Diagnostic, LoadError, Severity};
pub use story::{Event, Plot, Story, StoryError};
