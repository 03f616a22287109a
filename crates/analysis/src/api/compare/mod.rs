//! Plays two versions of a plot on the same luck.

mod report;

use petriplot_engine::Plot;
use petriplot_engine::net::{Id, Named, Player};

pub use self::report::{Change, CompareReport, CutOffRuns, PlayerComparison};
use super::Error;
use super::names::find;
use super::players::{experiment, players, usual_runs, validate_runs};
use crate::host::Context;
use crate::simulate::{MAX_RUNS, Pairing, Watcher, rounds};

/// What [`compare`] plays.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompareOptions {
    /// How many times each player plays each version. By default 100,000, or fewer if the runs are
    /// long.
    pub runs: Option<u64>,
    /// Fixes the luck. The result is the same on any number of threads.
    pub seed: u64,
    /// `explorer`, `idle`, `random`, or the plot's own players. By default `explorer`.
    pub players: Vec<String>,
    /// Lets every player play whom both versions have, in place of `players`.
    pub all_players: bool,
    /// Cuts a run off after so many steps. By default, only when it goes round and round.
    pub max_steps: Option<u32>,
    /// Takes a difference for a flaw, and a run that was cut off for an open question.
    pub strict: bool,
}

/// Finds which differences between `old` and `new` exceed the noise, as `petriplot compare` does.
///
/// The context's time and memory limits do not apply. If it is cancelled, the report has the runs
/// that were over by then.
pub fn compare(
    old: &Plot,
    new: &Plot,
    options: &CompareOptions,
    context: &Context,
) -> Result<CompareReport, Error> {
    play([old, new], options, context, Watcher::new(None))
}

/// As [`compare`], and shows the report so far up to ten times a second, on the caller's thread.
pub fn compare_with(
    old: &Plot,
    new: &Plot,
    options: &CompareOptions,
    context: &Context,
    mut partial: impl FnMut(&CompareReport),
) -> Result<CompareReport, Error> {
    play([old, new], options, context, Watcher::new(Some(&mut partial)))
}

fn play(
    plots: [&Plot; 2],
    options: &CompareOptions,
    context: &Context,
    mut watcher: Watcher<CompareReport>,
) -> Result<CompareReport, Error> {
    validate_runs(options.runs, MAX_RUNS)?;
    let (nets, mut left_out) = (plots.map(|it| &*it.net), Vec::new());
    let sides = |players: [_; 2]| {
        [0, 1].map(|side| experiment(nets[side], players[side], options.seed, options.max_steps))
    };
    let pairs =
        Vec::from_iter(paired_players(plots, options, &mut left_out)?.into_iter().map(sides));
    let runs = options.runs.unwrap_or_else(|| usual_runs(pairs.iter().flatten(), context));
    context.expect_runs(runs.checked_mul(pairs.len() as u64));

    let report = |done, interrupted| CompareReport::new(options, done, &left_out, interrupted);
    let mut done = Vec::new();
    for sides in pairs.iter().take_while(|_| !context.is_cancelled()) {
        let mut pairing = Pairing::new(sides, pairs.len());
        for round in rounds(0..runs, u64::MAX, watcher.is_watching(), context) {
            pairing.play(round, context).map_err(|(side, error)| error.explained(nets[side]))?;
            let so_far = || done.iter().cloned().chain([pairing.comparison()]).collect();
            watcher.offer(context, || report(so_far(), true));
        }
        done.push(pairing.comparison());
    }
    Ok(report(done, context.is_cancelled()))
}

/// Each player in the old plot and in the new.
fn paired_players(
    [old, new]: [&Plot; 2],
    options: &CompareOptions,
    left_out: &mut Vec<String>,
) -> Result<Vec<[Id<Player>; 2]>, Error> {
    let mut pairs = Vec::new();
    for player in players(&new.net, &options.players, options.all_players)? {
        let name = new.net.players[player].name();
        match find(&old.net.players, "player", name) {
            Ok(before) => pairs.push([before, player]),
            Err(_) if options.all_players => left_out.push(name.into()),
            Err(cause) => {
                let file = old.net.sources.names().next().unwrap_or(old.name());
                return Err(Error::Options(format!("{file}: {cause}")));
            }
        }
    }
    Ok(pairs)
}
