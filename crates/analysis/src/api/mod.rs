//! What users call: a function for each command, its options, and its result.
//!
//! A result goes by the author's names, and `--json` prints it through serde. The `petriplot` crate
//! offers all of this as `petriplot::analysis`, so it is kept from release to release.

#![warn(missing_docs)]

mod check;
pub mod debugger;
#[doc(hidden)]
pub mod details;
mod error;
mod limit;
#[doc(hidden)]
pub mod names;
mod odds;
#[cfg(test)]
mod schemas;
mod states;

pub use check::{
    Beat, CheckDetails, CheckOptions, CheckReport, DraftChange, Finding, Hang, Nearest, NoReturn,
    Question, Reason, SinceDraft, Take, Verdict, Walkthrough, check, check_with,
};
pub use debugger::{Debugger, DebuggerOptions};
pub use error::Error;
pub use limit::{Limit, NoReport};
pub use odds::{EndingOdds, OddsOptions, OddsReport, UnfinishedOdds, odds};
pub use states::{StatesReport, states};
