//! Game stories that run in time and in parallel.
//!
//! An author writes a [`Plot`] in XML, and plays, simulates and checks it with the `petriplot`
//! program. A game runs it as a [`Story`]:
//!
//! ```
//! use std::time::Duration;
//! use petriplot::{Effect, Plot, Story};
//!
//! let plot = Plot::load("plots/first.xml")?;
//! let mut story = Story::new(&plot, 7);
//! story.want("board")?;
//! story.advance(Duration::from_secs(3600))?;
//! while let Some(effect) = story.next_effect() {
//!     if let Effect::Say { step, text, .. } = effect {
//!         println!("{}  {text}", plot.time(step));
//!     }
//! }
//! assert_eq!(story.ending(), Some("aboard"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With `default-features = false` the crate is this runtime alone: no terminal, no command
//! line, no threads and no checker.

// Much of the runtime's inside is there for the program's sake too.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The runtime. Each layer uses only those before it; see `docs/architecture.md`.
mod source;

mod plot;

mod compose;

mod import;

mod net;

mod step;

mod why;

mod trace;

mod director;

mod story;

#[cfg(any(feature = "ffi", test))]
mod ffi;

// The program.
#[cfg(feature = "cli")]
mod explore;

#[cfg(feature = "cli")]
mod prune;

#[cfg(feature = "cli")]
mod check;

#[cfg(feature = "cli")]
mod analyze;

#[cfg(feature = "cli")]
mod odds;

#[cfg(feature = "cli")]
mod simulate;

#[cfg(feature = "cli")]
mod audit;

#[cfg(feature = "cli")]
mod direct;

#[cfg(feature = "cli")]
mod export;

#[cfg(feature = "cli")]
mod convert;

#[cfg(feature = "cli")]
mod draw;

#[cfg(feature = "cli")]
mod report;

#[cfg(feature = "cli")]
mod tui;

#[cfg(feature = "cli")]
mod cli;

#[cfg(all(feature = "cli", any(test, fuzzing)))]
mod fuzzing;

#[cfg(test)]
mod testing;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use director::Director;
pub use source::{Diagnostic, LoadError, Markers, Severity};
pub use story::{
    Adjustment, Arguments, Effect, Loader, Notices, Part, Plot, Story, StoryError, Subject, Tokens,
};
