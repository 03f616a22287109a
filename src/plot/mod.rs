//! A plot as its author wrote it: names not yet looked up, and every part with its span.
//! The XML reader and every importer end in a [`Manuscript`].

mod expression;
mod grammar;
mod manuscript;
mod read;
#[cfg(test)]
pub mod schema_test;
mod time;

pub use expression::Expression;
pub use manuscript::*;
pub use read::read;
pub use time::{Clock, Length, MAX_STEPS, NEVER, Step, Timing};
