//! Plays a plot many times, and counts how the runs end.

mod prepared;
mod report;
mod trial;
mod variables;

use std::io::Write;

use petriplot_engine::Plot;

pub use self::prepared::PreparedSimulation;
pub use self::report::{ExpectationReport, ExpectationVerdict, SimulateReport};
pub use self::trial::{
    ActionRuns, EndingRuns, Estimate, Percentiles, StepHistogram, TrialClock, TrialReport,
};
pub use self::variables::{Reading, ValueBands, VariableReport};
use super::Error;
use crate::host::Context;
pub use crate::simulate::{Prospect, ShardPart, Sweep};

/// What [`simulate`] plays and counts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SimulateOptions {
    /// How many times each player plays at each setting. By default 100,000, or fewer if the runs
    /// are long.
    pub runs: Option<u64>,
    /// In place of `runs`, play until every ending's share is known to within this, such as 0.005.
    pub precision: Option<f64>,
    /// Fixes the luck. The result is the same on any number of threads.
    pub seed: u64,
    /// `explorer`, `idle`, `random`, or the plot's own players. By default `explorer`.
    pub players: Vec<String>,
    /// Lets every player play, in place of `players`.
    pub all_players: bool,
    /// Cuts a run off after so many steps. By default, only when it goes round and round.
    pub max_steps: Option<u32>,
    /// Counts only the runs with all of these actions or endings. `not NAME` asks for the opposite.
    pub given: Vec<String>,
    /// One or two parameters, and the values to try. The plot is read again for each setting.
    pub sweeps: Vec<Sweep>,
    /// Bounds on shares, such as `ashes < 30%` or `stolen >= 50% for thief`.
    pub expect: Vec<String>,
    /// Plays only this part of the runs, and fills in [`SimulateReport::shard`].
    pub shard: Option<ShardPart>,
    /// Fills in [`TrialReport::variables`]. Shards and CSV have the variables either way.
    pub variables: bool,
    /// How often the variables are read, such as `1d`. By default up to 32 times.
    pub every: Option<String>,
    /// Does not ask the checker about the endings that no run came to. They are then unknown.
    pub skips_verdicts: bool,
}

/// Plays `plot` many times, as `petriplot simulate` does.
///
/// The context's time and memory limits do not apply. If it is cancelled, the report has the runs
/// that were over by then.
pub fn simulate(
    plot: &Plot,
    options: &SimulateOptions,
    context: &Context,
) -> Result<SimulateReport, Error> {
    PreparedSimulation::new(plot, options)?.play(context, None, None)
}

/// As [`simulate`], and shows the report so far up to ten times a second, on the caller's thread.
pub fn simulate_with(
    plot: &Plot,
    options: &SimulateOptions,
    context: &Context,
    mut partial: impl FnMut(&SimulateReport),
) -> Result<SimulateReport, Error> {
    PreparedSimulation::new(plot, options)?.play(context, None, Some(&mut partial))
}

/// As [`simulate`], and writes CSV to `rows` as it goes: a header, and a row for each counted run.
pub fn simulate_to_csv(
    plot: &Plot,
    options: &SimulateOptions,
    context: &Context,
    mut rows: impl Write + Send,
) -> Result<SimulateReport, Error> {
    PreparedSimulation::new(plot, options)?.play(context, Some((&mut rows, false)), None)
}
