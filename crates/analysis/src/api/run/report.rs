//! The result of one playthrough.

use petriplot_engine::net::Said;
use petriplot_engine::trace::Trace;
use petriplot_syntax::plot::Step;
use serde::Serialize;

use super::RunLog;
use crate::api::Difference;

/// What happened in `run`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RunReport {
    /// The plot's name.
    pub plot: String,
    /// The seed of its luck.
    pub seed: u64,
    /// The simulated player, if there was one.
    pub player: Option<String>,
    /// How it came to stop.
    pub outcome: RunOutcome,
    /// The ending that it came to.
    pub ending: Option<String>,
    /// What that ending said.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, schemars(with = "Vec<super::log::schema::Said>"))]
    pub epilogue: Vec<Said>,
    /// How many steps it took.
    pub steps: i64,
    /// Each step in which something fired.
    #[cfg_attr(test, schemars(with = "Vec<super::RunStep>"))]
    pub log: RunLog,
    /// In a plot of turns, the commands that would have fired nothing.
    pub refused: Vec<RefusedWill>,
    /// Where a replay first departs from what its file expects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    /// A replay was cut short of what its file expects.
    #[serde(skip)]
    pub(super) is_unchecked: bool,
    #[serde(skip)]
    pub(super) recording: Recording,
}

/// How a playthrough came to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RunOutcome {
    /// An ending holds.
    Ended,
    /// Nothing can happen any more without another will.
    Stuck,
    /// It was cut off with no ending.
    OutOfSteps,
    /// The trace that it follows goes no further.
    EndOfTrace,
    /// The caller cancelled it.
    Interrupted,
}

/// A command that would have fired nothing, and took no turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RefusedWill {
    /// The step before which it was given.
    pub step: i64,
    /// Its name.
    pub will: String,
}

/// What a trace of the run is made from.
#[derive(Clone, Debug)]
pub(super) enum Recording {
    /// With the last step, if one was set.
    Simulated(Option<Step>),
    Planned(Trace),
}

impl RunReport {
    /// Whether a replay is known to depart from what its file expects.
    pub fn is_flawed(&self) -> bool {
        self.difference.as_ref().is_some_and(|it| !it.is_open)
    }

    /// Whether it was not cancelled and, for a replay, it is known if that is as its file expects.
    pub fn is_complete(&self) -> bool {
        let is_open = self.difference.as_ref().is_some_and(|it| it.is_open);
        self.outcome != RunOutcome::Interrupted && !self.is_unchecked && !is_open
    }

    /// The play as the text of a trace file, with all its luck.
    pub fn trace(&self) -> String {
        self.recorded().write(&self.log.start.plot.net, None)
    }

    #[doc(hidden)]
    pub fn recorded(&self) -> Trace {
        let net = &self.log.start.plot.net;
        match &self.recording {
            &Recording::Simulated(last) => {
                Trace::played(net, self.log.start.playback.clone(), last)
            }
            Recording::Planned(plan) => plan.recorded(net, self.steps),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schemas_are_current() {
        crate::api::schemas::assert_current::<super::RunReport>("run");
    }
}
