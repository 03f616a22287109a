//! The result of a comparison.

use indexmap::IndexMap;
use serde::Serialize;

use super::CompareOptions;
use crate::simulate::{Comparison, Figure};

/// What `compare` found.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CompareReport {
    /// The seed from which each run's own was made.
    pub seed: u64,
    /// Whether this is only the result so far.
    pub interrupted: bool,
    /// Whether any difference exceeds the noise.
    pub changed: bool,
    /// One for each player.
    pub results: Vec<PlayerComparison>,
    /// With `all_players`, those whom the old plot does not have.
    #[serde(skip)]
    pub left_out: Vec<String>,
    #[serde(skip)]
    strict: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub comparisons: Vec<Comparison>,
}

/// How the two versions differ for one player.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PlayerComparison {
    /// Who played.
    pub player: String,
    /// How many times each version was played.
    pub runs: u64,
    /// How many of those runs were cut off.
    pub cut_off: CutOffRuns,
    /// The share of runs with each ending of either version.
    pub endings: IndexMap<String, Change>,
    /// The share in which nothing more could happen.
    pub stuck: Change,
    /// The share that was cut off.
    pub out_of_steps: Change,
    /// The mean length of a run, in milliseconds of the plot's clock.
    pub length_ms: Change,
    /// The share of runs with each action of either version.
    pub actions: IndexMap<String, Change>,
}

/// The runs that were cut off. A difference may lie in what would have followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CutOffRuns {
    /// Of the old plot.
    pub old: u64,
    /// Of the new.
    pub new: u64,
}

/// One figure in both versions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Change {
    /// In the old plot, if that has such an ending or action.
    pub old: Option<f64>,
    /// In the new.
    pub new: Option<f64>,
    /// The new less the old.
    pub difference: f64,
    /// The 95% interval of the difference.
    pub interval: [f64; 2],
    /// Whether it exceeds the noise, allowing for how many figures are compared.
    pub significant: bool,
}

impl CompareReport {
    pub(super) fn new(
        options: &CompareOptions,
        comparisons: Vec<Comparison>,
        left_out: &[String],
        interrupted: bool,
    ) -> Self {
        Self {
            seed: options.seed,
            interrupted,
            changed: comparisons.iter().any(Comparison::has_changed),
            results: comparisons.iter().map(PlayerComparison::new).collect(),
            left_out: left_out.into(),
            strict: options.strict,
            comparisons,
        }
    }

    /// Whether something has changed, if the comparison is strict.
    pub fn is_flawed(&self) -> bool {
        self.strict && self.changed
    }

    /// Whether all the runs were played and, if the comparison is strict, none was cut off.
    pub fn is_complete(&self) -> bool {
        !(self.interrupted || (self.strict && self.comparisons.iter().any(Comparison::is_open)))
    }
}

impl PlayerComparison {
    fn new(comparison: &Comparison) -> Self {
        let Comparison { player, runs, cut_off, closes, actions, length, .. } = comparison;
        let (unfinished, endings): (Vec<_>, _) = closes.iter().partition(|it| it.is_unfinished());
        let named =
            |all: Vec<&Figure>| all.iter().map(|it| (it.name.clone(), Change::new(it))).collect();
        Self {
            player: player.clone(),
            runs: *runs,
            cut_off: CutOffRuns { old: cut_off[0], new: cut_off[1] },
            endings: named(endings),
            stuck: Change::new(unfinished[0]),
            out_of_steps: Change::new(unfinished[1]),
            length_ms: Change::new(length),
            actions: named(actions.iter().collect()),
        }
    }
}

impl Change {
    fn new(figure: &Figure) -> Self {
        let Figure { values: [old, new], difference, margin, exceeds_noise, .. } = *figure;
        let interval = [difference - margin, difference + margin];
        Self { old, new, difference, interval, significant: exceeds_noise }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schemas_are_current() {
        crate::api::schemas::assert_current::<super::CompareReport>("compare");
    }
}
