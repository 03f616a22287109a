//! The variables over time, for one player at one setting.

use indexmap::IndexMap;
use serde::Serialize;

use crate::simulate::{Trial, Values};

/// How one variable went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct VariableReport {
    /// At even intervals, for as long as any run lasted.
    pub readings: Vec<Reading>,
    /// At the end of the runs, if there were any.
    pub at_end: Option<ValueBands>,
}

/// A variable at one time, in the runs that lasted until then.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Reading {
    /// It was read before this step.
    pub step: i64,
    /// What it was.
    #[serde(flatten)]
    pub bands: ValueBands,
}

/// The percentiles of a variable. Beyond ±2,047 they are within a thousandth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ValueBands {
    /// How many runs these are of.
    pub runs: u64,
    /// It was at most this in 5% of them.
    pub p5: i64,
    /// In a quarter.
    pub p25: i64,
    /// In half.
    pub p50: i64,
    /// In three quarters.
    pub p75: i64,
    /// In 95%.
    pub p95: i64,
}

impl ValueBands {
    fn new(values: &Values) -> Option<Self> {
        let [p5, p25, p50, p75, p95] = [5, 25, 50, 75, 95].map(|it| values.percentile(it));
        Some(Self { runs: values.total(), p5: p5?, p25: p25?, p50: p50?, p75: p75?, p95: p95? })
    }
}

pub(super) fn variables(trial: &Trial) -> IndexMap<String, VariableReport> {
    let report = |index| {
        let reading = |(step, values)| Some(Reading { step, bands: ValueBands::new(values)? });
        let readings = trial.readings_of(index).filter_map(reading).collect();
        VariableReport { readings, at_end: ValueBands::new(trial.end_of(index)) }
    };
    trial
        .variables
        .iter()
        .enumerate()
        .map(|(index, it)| (it.title.name.clone(), report(index)))
        .collect()
}
