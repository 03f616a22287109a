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

#![warn(missing_docs)]

#[cfg(feature = "analysis")]
pub mod analysis;
#[cfg(any(feature = "ffi", test))]
mod ffi;
#[cfg(all(feature = "analysis", any(test, fuzzing)))]
mod fuzzing;

pub use petriplot_engine::{
    Adjustment, Arguments, Change, Choice, Diagnostic, Director, Disk, Effect, Files, LoadError,
    Loader, Markers, MemoryFiles, Notices, Offer, OfferKind, Part, PartKind, Plot, PlotPart,
    Presence, Said, Severity, Story, StoryError, Subject, TextPart, Tokens, Translation, VERSION,
    Whereabouts,
};
