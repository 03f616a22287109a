//! What a manager made of a plot, beside what came with none.

use indexmap::IndexMap;
use petriplot_engine::Director;
use petriplot_engine::net::Named;
use serde::Serialize;

use super::{DirectOptions, Manager};
use crate::api::details::Details;
use crate::direct::Sample;

/// What `direct` found.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DirectReport {
    /// The plot's name.
    pub plot: String,
    /// Who made the director's moves.
    pub manager: Manager,
    /// Who played.
    pub player: String,
    /// Whether the player took notice of hints.
    pub follows_hints: bool,
    /// Whether synthetic moves took the place of the plot's.
    pub synthetic: bool,
    /// The seed from which each story's own was made.
    pub seed: u64,
    /// Whether this is only the result so far.
    pub interrupted: bool,
    /// How many in a hundred unmanaged stories score below the mean managed one.
    pub mean_percentile: f64,
    /// Its 95% interval, whatever the stories that were cut off would have scored.
    pub mean_percentile_interval: [f64; 2],
    /// How many in a hundred score below the median managed one.
    pub median_percentile: f64,
    /// Each ending's wanted share of the stories that end, if the manager keeps to a mix.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub wanted_mix: IndexMap<String, f64>,
    /// The stories with no manager.
    pub unmanaged: Stories,
    /// Those with the manager.
    pub managed: Stories,
    /// Whether the policy that was given was learnt on other plot points, moves or shares.
    #[serde(skip)]
    pub is_policy_stale: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub director: Director,
    /// The unmanaged and the managed.
    #[doc(hidden)]
    #[serde(skip)]
    pub samples: Details<[Sample; 2]>,
}

/// Stories that were all told under one manager. One that was cut off has no score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Stories {
    /// How many were played.
    pub runs: u64,
    /// Their mean score, from 0 to 1.
    pub mean: f64,
    /// Its 95% interval, whatever the stories that were cut off would have scored.
    pub interval: [f64; 2],
    /// Their median score.
    pub median: f64,
    /// How many scores fall into each of 50 equal bins from 0 to 1.
    pub histogram: Vec<u64>,
    /// What the score is made of.
    pub features: IndexMap<String, FeatureScore>,
    /// The stories with each ending.
    pub endings: IndexMap<String, StoryCount>,
    /// Those with none.
    pub unfinished: StoryCount,
    /// Of those, the ones that were cut off.
    pub cut_off: StoryCount,
    /// The stories with each of the director's moves.
    pub moves: IndexMap<String, StoryCount>,
    /// In how many different orders the plot points came.
    pub distinct_stories: usize,
}

/// One part of a score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FeatureScore {
    /// Its mean, from 0 to 1.
    pub mean: f64,
    /// What it counts for. The weights add up to 1.
    pub weight: f64,
    /// How much of the mean score comes from it.
    pub share: f64,
}

/// A number of stories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StoryCount {
    /// How many.
    pub count: u64,
}

impl DirectReport {
    pub(super) fn new(
        options: &DirectOptions,
        director: &Director,
        samples: [Sample; 2],
        is_policy_stale: bool,
    ) -> Self {
        let [unmanaged, managed] = &samples;
        let interval = managed.interval().map(|score| unmanaged.percentile(score));
        Self {
            plot: director.net.name.clone(),
            manager: options.manager,
            player: director.net.players[director.player].name().into(),
            follows_hints: !options.ignore_hints,
            synthetic: options.synthetic,
            seed: options.seed,
            interrupted: managed.runs() < options.runs,
            mean_percentile: unmanaged.percentile(managed.mean()),
            mean_percentile_interval: unmanaged.widened(interval, 100.0),
            median_percentile: unmanaged.percentile(managed.median()),
            wanted_mix: director
                .net
                .endings
                .names()
                .map(Into::into)
                .zip(director.wanted_mix().iter().copied())
                .collect(),
            unmanaged: Stories::new(director, unmanaged),
            managed: Stories::new(director, managed),
            is_policy_stale,
            director: director.clone(),
            samples: Details::new(samples),
        }
    }

    /// Whether all the stories were played.
    pub fn is_complete(&self) -> bool {
        !self.interrupted
    }

    /// What [`Manager::Best`] has learnt, as the text of a policy file. None for any other manager.
    pub fn policy(&self) -> Option<String> {
        self.director.policy()
    }
}

impl Stories {
    fn new(director: &Director, sample: &Sample) -> Self {
        let (net, judge, score) = (&director.net, &director.judge, sample.mean());
        let features = judge.names().zip(&sample.features).zip(judge.weights(&net.drama));
        let features = features.map(|((name, &sum), weight)| {
            let mean = sample.each(sum);
            let share = if mean > 0.0 && weight > 0.0 { mean * weight / score } else { 0.0 };
            (name.into(), FeatureScore { mean, weight, share })
        });
        Self {
            runs: sample.runs(),
            mean: score,
            interval: sample.interval(),
            median: sample.median(),
            histogram: sample.histogram().into(),
            features: features.collect(),
            endings: counts(net.endings.names(), &sample.endings),
            unfinished: StoryCount { count: sample.unfinished() },
            cut_off: StoryCount { count: sample.cut_off },
            moves: counts(net.drama.moves.iter().map(|it| &*it.origin.name), &sample.moves),
            distinct_stories: sample.distinct_stories(),
        }
    }
}

fn counts<'a>(
    names: impl Iterator<Item = &'a str>,
    counts: &[u64],
) -> IndexMap<String, StoryCount> {
    names.zip(counts).map(|(name, &count)| (name.into(), StoryCount { count })).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schemas_are_current() {
        crate::api::schemas::assert_current::<super::DirectReport>("direct");
    }
}
