//! What can be found out about a plot: verdicts, odds, simulated runs and conversions.
//!
//! Its items change freely between releases. The `petriplot` crate has those that are kept.

pub mod aiming;
pub mod analyze;
pub mod api;
pub mod audit;
pub mod check;
pub mod convert;
pub mod debugger;
pub mod direct;
pub mod explore;
pub mod host;
pub mod odds;
pub mod prune;
pub mod simulate;
mod translate;
pub mod wording;
