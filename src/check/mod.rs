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
use crate::step::{Opening, State};

/// Answers `only` that question, or else all of them.
pub fn check(net: &Net, only: Option<Question>, limits: &Limits) -> Findings {
    let Opening { state, outcome, .. } = Opening::of(net);
    let mut findings = Findings::new(net, only);
    for rule in outcome.fired {
        findings.answers.entry(Question::Action(rule)).and_modify(|it| *it = Answer::Yes(None));
    }
    findings.stopped = exhaustive::search(net, &state, &mut findings, &Budget::new(limits)).err();
    findings
}

/// The same for the plays that go on from `start`, a [`crate::step::Run::known_state`]. Steps are
/// still numbered from the beginning of the story.
pub fn check_from(net: &Net, start: &State, only: Option<Question>, limits: &Limits) -> Findings {
    let mut findings = Findings::new(net, only);
    findings.stopped = exhaustive::search(net, start, &mut findings, &Budget::new(limits)).err();
    findings
}
