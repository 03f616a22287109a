//! The result for one player at one setting.

use indexmap::IndexMap;
use petriplot_engine::net::Id;
use petriplot_engine::step::run_seed;
use serde::Serialize;

use super::variables::{VariableReport, variables};
use crate::simulate::{Close, Histogram, Prospect, Share, Subject, Times, Trial};

const BINS: i64 = 24;

/// The runs of one player, at one setting of the parameters.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TrialReport {
    /// Who played.
    pub player: String,
    /// The ending that the player aims at, if it found no way there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_way_to: Option<String>,
    /// The parameters that were given a value.
    pub set: IndexMap<String, String>,
    /// How many runs are counted: those that meet the conditions.
    pub runs: u64,
    /// How many were played.
    pub played: u64,
    /// How many were cut off, and count or might have counted.
    pub cut_off: u64,
    /// How many times an action fired, in all the counted runs.
    pub firings: u64,
    /// What a step means.
    pub clock: TrialClock,
    /// Every ending, in the order of the plot.
    pub endings: IndexMap<String, EndingRuns>,
    /// The runs with no ending: those that were stuck, and those out of steps.
    pub unfinished: Estimate,
    /// The runs in which nothing more could happen.
    pub stuck: EndingRuns,
    /// The runs that were cut off.
    pub out_of_steps: EndingRuns,
    /// Every action, in the order of the plot.
    pub actions: IndexMap<String, ActionRuns>,
    /// Every variable over time, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variables: Option<IndexMap<String, VariableReport>>,
}

/// The plot's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TrialClock {
    /// The time of step 0, in milliseconds since midnight.
    pub start_ms: i64,
    /// The length of a step, in milliseconds.
    pub step_ms: i64,
}

/// A share of the counted runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Estimate {
    /// How many runs.
    pub count: u64,
    /// From 0 to 1.
    pub share: f64,
    /// Its 95% interval, whatever would have become of the runs that were cut off.
    pub interval: [f64; 2],
}

/// The runs that ended in one way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EndingRuns {
    /// How many runs.
    pub count: u64,
    /// From 0 to 1.
    pub share: f64,
    /// Its 95% interval, whatever would have become of the runs that were cut off.
    pub interval: [f64; 2],
    /// For an ending that no run came to, whether one could.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Prospect>,
    /// The seed with which `run` plays the first of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// How long they lasted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Percentiles>,
    /// The mean of that, within a thousandth past step 2,047.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_steps: Option<f64>,
    /// Their lengths, in up to 24 bins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub histogram: Option<StepHistogram>,
}

/// The runs in which an action fired.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ActionRuns {
    /// How many.
    pub runs: u64,
    /// From 0 to 1.
    pub share: f64,
    /// When it first fired, if it did in any run.
    pub first_step: Option<Percentiles>,
}

/// Steps by which something had happened. Past step 2,047 the percentiles are within a thousandth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Percentiles {
    /// In the earliest run.
    pub min: i64,
    /// In 5% of the runs.
    pub p5: i64,
    /// In a quarter.
    pub p25: i64,
    /// In half.
    pub p50: i64,
    /// In three quarters.
    pub p75: i64,
    /// In 95%.
    pub p95: i64,
    /// In all.
    pub max: i64,
}

/// Runs by their number of steps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StepHistogram {
    /// The first step of the first bin.
    pub from: i64,
    /// How many steps a bin spans.
    pub width: i64,
    /// The runs in each bin.
    pub counts: Vec<u64>,
}

impl TrialReport {
    pub(super) fn new(trial: &Trial, seed: u64, with_variables: bool) -> Self {
        let Trial { tally, clock, .. } = trial;
        let ended = |close| EndingRuns::new(trial, close, seed);
        let endings = trial.endings.iter().zip(Close::all(trial.endings.len()));
        let actions = trial.actions.iter().zip(&tally.actions).enumerate();
        let actions = actions.map(|(index, (action, times))| {
            let share = trial.share(Subject::Action(Id::new(index)));
            let first_step = Percentiles::new(times);
            (
                action.name.clone(),
                ActionRuns { runs: share.count, share: share.value(), first_step },
            )
        });
        Self {
            player: trial.player.clone(),
            no_way_to: trial.no_way_to.clone(),
            set: trial.settings.iter().cloned().collect(),
            runs: tally.runs,
            played: tally.played,
            cut_off: tally.cut_off(),
            firings: tally.firings,
            clock: TrialClock { start_ms: clock.start, step_ms: clock.step },
            endings: endings.map(|(it, close)| (it.name.clone(), ended(close))).collect(),
            unfinished: Estimate::new(tally.share(Subject::Unfinished)),
            stuck: ended(Close::Stuck),
            out_of_steps: ended(Close::OutOfSteps),
            actions: actions.collect(),
            variables: with_variables.then(|| variables(trial)),
        }
    }
}

impl Estimate {
    pub(super) fn new(share: Share) -> Self {
        Self { count: share.count, share: share.value(), interval: share.interval() }
    }
}

impl EndingRuns {
    fn new(trial: &Trial, close: Close, seed: u64) -> Self {
        let Estimate { count, share, interval } = Estimate::new(trial.share(Subject::Close(close)));
        let closes = &trial.tally.closes[close.index(trial.endings.len())];
        let histogram = closes.times.span().map(|span| {
            let Histogram { from, width, counts } = closes.times.histogram(span, BINS);
            StepHistogram { from, width, counts }
        });
        Self {
            count,
            share,
            interval,
            verdict: trial.prospect(close),
            seed: closes.first_run.map(|run| run_seed(seed, run)),
            steps: Percentiles::new(&closes.times),
            mean_steps: closes.times.mean(),
            histogram,
        }
    }
}

impl Percentiles {
    fn new(times: &Times) -> Option<Self> {
        let [min, max] = times.span()?;
        let [p5, p25, p50, p75, p95] = [5, 25, 50, 75, 95].map(|it| times.percentile(it));
        Some(Self { min, p5: p5?, p25: p25?, p50: p50?, p75: p75?, p95: p95?, max })
    }
}
