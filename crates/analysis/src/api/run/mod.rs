//! One playthrough, by a simulated player, from a list of timed wills, or from a trace.

mod log;
mod prepared;
mod report;
mod wills;

use std::path::PathBuf;

use petriplot_engine::Plot;
use petriplot_engine::trace::TraceFile;

pub use self::log::{RunLog, RunStep};
pub use self::prepared::PreparedRun;
pub use self::report::{RefusedWill, RunOutcome, RunReport};
use super::Error;
use crate::host::Context;

/// Who plays in [`run`]. Give at most one of `player`, `wills` and `replay`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Fixes the luck. A replay has its own.
    pub seed: u64,
    /// `explorer`, `idle`, `random`, or one of the plot's own players. By default `explorer`.
    pub player: Option<String>,
    /// Each is `NAME`, `NAME@TIME` or `NAME@TIME..TIME`, and turns a will on until it is used or
    /// until the second time. In a plot of turns, each is the next command.
    pub wills: Vec<String>,
    /// With `wills`, the actions to pick when the player is asked. By default the first on offer.
    pub answers: Vec<String>,
    /// A trace or a scenario to follow. It is read from the same files as the plot.
    pub replay: Option<PathBuf>,
    /// Stops after so many steps. By default the trace's, or when it only goes round and round.
    pub max_steps: Option<u32>,
}

/// Plays `plot` once, as `petriplot run` does.
///
/// The context's time and memory limits do not apply. If it is cancelled, the report ends there.
pub fn run(plot: &Plot, options: &RunOptions, context: &Context) -> Result<RunReport, Error> {
    prepare(plot, options)?.play(context, |_, _| Ok(()))
}

/// As [`run`], and shows each step in which something fires, as it is played.
pub fn run_with(
    plot: &Plot,
    options: &RunOptions,
    context: &Context,
    mut step: impl FnMut(&RunStep),
) -> Result<RunReport, Error> {
    prepare(plot, options)?.play(context, |playback, beat| {
        RunStep::after(&plot.net, playback, beat).iter().for_each(&mut step);
        Ok(())
    })
}

fn prepare(plot: &Plot, options: &RunOptions) -> Result<PreparedRun, Error> {
    let file = options.replay.as_deref().map(|it| TraceFile::load(&*plot.files, it)).transpose()?;
    let trace = file.as_ref().map(|file| file.trace(&plot.net)).transpose()?;
    PreparedRun::new(plot, options, file.zip(trace))
}
