//! Verdicts on a plot: which endings and actions are attainable, which `never`s hold, and whether
//! there is a dead end. Each is proved, or else it is unknown.

mod exhaustive;
mod fatal;
mod findings;
#[cfg(test)]
mod properties;
mod retrace;
mod walkthrough;

pub use findings::{Answer, Fatal, Findings, Question};
pub use walkthrough::Walkthrough;

use crate::explore::{Budget, Limits};
use crate::net::Net;

/// Answers `only` that question, or else all of them.
pub fn check(net: &Net, only: Option<Question>, limits: &Limits) -> Findings {
    let mut findings = Findings::new(net, only);
    findings.stopped = exhaustive::search(net, &mut findings, &Budget::new(limits)).err();
    findings
}
