//! The result of a simulation as a whole.

use indexmap::IndexMap;
use petriplot_syntax::plot::MAX_STEPS;
use serde::Serialize;

use super::{Estimate, TrialReport};
use crate::api::details::Details;
use crate::simulate::{Judged, Judgement, Study};

/// What `simulate` and `merge` found.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SimulateReport {
    /// The plot's name.
    pub plot: String,
    /// The seed from which each run's own was made.
    pub seed: u64,
    /// No run went on for more steps.
    pub max_steps: i64,
    /// The conditions that the counted runs meet.
    pub given: Vec<String>,
    /// Whether this is only the result so far.
    pub interrupted: bool,
    #[serde(flatten)]
    trials: Trials,
    /// Each expectation, held against each trial that it speaks of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<ExpectationReport>,
    /// Why the precision that was asked for was not reached.
    #[serde(skip)]
    pub shortfall: Option<&'static str>,
    /// If a shard was asked for, the text of its file, for [`merge`](crate::api::merge()).
    #[serde(skip)]
    pub shard: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub study: Details<Study>,
    #[doc(hidden)]
    #[serde(skip)]
    pub judged: Vec<Judged>,
}

/// A lone trial stands at the top level. Several are listed as `results`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
enum Trials {
    One(Box<TrialReport>),
    Several {
        /// The parameters that were swept.
        sweep: Vec<String>,
        /// Setting by setting, and within each player by player.
        results: Vec<TrialReport>,
    },
}

/// One expectation, held against one trial.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ExpectationReport {
    /// As it was written.
    pub expect: String,
    /// Who played.
    pub player: String,
    /// The parameters that were given a value.
    pub set: IndexMap<String, String>,
    /// Whether the share is in bounds.
    pub verdict: ExpectationVerdict,
    /// The share that was found.
    #[serde(flatten)]
    pub found: Estimate,
}

/// Whether a share is within the bound that was expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ExpectationVerdict {
    /// All of its 95% interval is.
    Met,
    /// None of that interval is.
    Missed,
    /// It is too close to call, or hangs on the runs that were cut off.
    Unknown,
}

impl SimulateReport {
    pub(in crate::api) fn new(study: Study, judged: Vec<Judged>, with_variables: bool) -> Self {
        let trial = |trial| TrialReport::new(trial, study.seed, with_variables);
        let trials = match study.only_trial().filter(|_| study.swept.is_empty()) {
            Some(one) => Trials::One(trial(one).into()),
            None => Trials::Several {
                sweep: study.swept.clone(),
                results: study.trials.iter().map(trial).collect(),
            },
        };
        let expectation = |it: &Judged| ExpectationReport {
            expect: it.text.clone(),
            player: study.trials[it.trial].player.clone(),
            set: study.trials[it.trial].settings.iter().cloned().collect(),
            verdict: match it.judgement {
                Judgement::Met => ExpectationVerdict::Met,
                Judgement::TooClose | Judgement::CutOff => ExpectationVerdict::Unknown,
                Judgement::Missed => ExpectationVerdict::Missed,
            },
            found: Estimate::new(it.share),
        };
        Self {
            plot: study.plot.clone(),
            seed: study.seed,
            max_steps: study.max_steps.unwrap_or(MAX_STEPS),
            given: study.given.clone(),
            interrupted: study.is_interrupted,
            trials,
            expectations: judged.iter().map(expectation).collect(),
            shortfall: None,
            shard: None,
            study: Details::new(study),
            judged,
        }
    }

    /// One for each player at each setting: setting by setting, and within each player by player.
    /// There is at least one.
    pub fn results(&self) -> &[TrialReport] {
        match &self.trials {
            Trials::One(one) => std::slice::from_ref(one),
            Trials::Several { results, .. } => results,
        }
    }

    /// Whether an expectation was missed.
    pub fn is_flawed(&self) -> bool {
        self.has(ExpectationVerdict::Missed)
    }

    /// Whether all the runs were played, any precision was reached, and every expectation is decided.
    pub fn is_complete(&self) -> bool {
        !self.interrupted && self.shortfall.is_none() && !self.has(ExpectationVerdict::Unknown)
    }

    fn has(&self, verdict: ExpectationVerdict) -> bool {
        self.expectations.iter().any(|it| it.verdict == verdict)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schemas_are_current() {
        crate::api::schemas::assert_current::<super::SimulateReport>("simulate");
    }
}
