//! What users call: a function for each command, its options, and its result.
//!
//! A result goes by the author's names, and `--json` prints it through serde. The `petriplot` crate
//! offers all of this as `petriplot::analysis`, so it is kept from release to release.

#![warn(missing_docs)]

pub mod debugger;
mod error;
mod limit;
#[doc(hidden)]
pub mod names;
#[cfg(test)]
mod schemas;

pub use debugger::{Debugger, DebuggerOptions};
pub use error::Error;
pub use limit::{Limit, NoReport};
