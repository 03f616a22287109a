//! Lets a drama manager steer a plot, and compares its stories with unmanaged ones.

mod manager;
mod report;

use std::path::PathBuf;
use std::time::Duration;

use petriplot_engine::Plot;
use petriplot_syntax::plot::{Cast, Manuscript};
use petriplot_syntax::source::Problems;

pub use self::manager::Manager;
pub use self::report::{DirectReport, FeatureScore, Stories, StoryCount};
use super::Error;
use super::players::validate_runs;
use crate::direct::{Experiment, MAX_RUNS, Sample};
use crate::host::Context;
use crate::simulate::Watcher;

/// Who manages the stories that [`direct`] plays, and how many there are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DirectOptions {
    /// Who makes the director's moves.
    pub manager: Manager,
    /// How many stories or positions one decision may look at. By default 10,000, or any number if
    /// there is a `decision_time`.
    pub simulations: Option<u64>,
    /// How many stories [`Manager::Best`] learns from. By default 100,000, or 30,000 in a plot with
    /// more than plot points.
    pub rehearsals: Option<u64>,
    /// Has [`Manager::Best`] go by this policy, and learn nothing. It is read from the same files
    /// as the plot.
    pub policy: Option<PathBuf>,
    /// Has [`Manager::Best`] learn only to raise the score, whatever endings that leads to.
    pub any_mix: bool,
    /// How many managed stories to play. By default 100.
    pub runs: u64,
    /// How many to play with no manager. By default 10,000.
    pub unmanaged_runs: u64,
    /// Fixes the luck. The result is the same on any number of threads.
    pub seed: u64,
    /// `idle`, `random`, or one of the plot's own players. By default `random`.
    pub player: String,
    /// The player takes no notice of hints, though the director expects otherwise.
    pub ignore_hints: bool,
    /// Gives every plot point a causer, a temporary denier and a re-enabler, in place of the
    /// plot's moves.
    pub synthetic: bool,
    /// Limits each decision by the clock. The seed then no longer fixes the result.
    pub decision_time: Option<Duration>,
}

impl Default for DirectOptions {
    fn default() -> Self {
        Self {
            manager: Manager::Best,
            simulations: None,
            rehearsals: None,
            policy: None,
            any_mix: false,
            runs: 100,
            unmanaged_runs: 10_000,
            seed: 0,
            player: "random".into(),
            ignore_hints: false,
            synthetic: false,
            decision_time: None,
        }
    }
}

/// Measures how much a manager improves the stories of `plot`, as `petriplot direct` does.
///
/// The context's time and memory limits do not apply. If it is cancelled, the report has the
/// managed stories that were over by then. If none was, the error is [`Error::Limit`].
pub fn direct(
    plot: &Plot,
    options: &DirectOptions,
    context: &Context,
) -> Result<DirectReport, Error> {
    play(plot, options, context, Watcher::new(None))
}

/// As [`direct`], and shows the report so far up to ten times a second, on the caller's thread.
/// The first comes after the manager has learnt and the unmanaged stories are played.
pub fn direct_with(
    plot: &Plot,
    options: &DirectOptions,
    context: &Context,
    mut partial: impl FnMut(&DirectReport),
) -> Result<DirectReport, Error> {
    play(plot, options, context, Watcher::new(Some(&mut partial)))
}

fn play(
    plot: &Plot,
    options: &DirectOptions,
    context: &Context,
    mut watcher: Watcher<DirectReport>,
) -> Result<DirectReport, Error> {
    validate_runs(Some(options.runs), MAX_RUNS)?;
    validate_runs(Some(options.unmanaged_runs), MAX_RUNS)?;
    let (director, is_policy_stale) = options.director(&directed(plot, options)?, context)?;
    let DirectOptions { seed, decision_time, ignore_hints, .. } = *options;
    let experiment = Experiment { seed, heeds_hints: !ignore_hints, decision_time };
    let unmanaged = experiment.unmanaged(&director, options.unmanaged_runs, &context.quiet());
    let report = |managed| {
        DirectReport::new(options, &director, [unmanaged.clone(), managed], is_policy_stale)
    };

    context.expect_runs(Some(options.runs));
    let is_watched = watcher.is_watching() && !unmanaged.scores.is_empty();
    let mut show = |managed: &Sample| {
        if !managed.scores.is_empty() {
            watcher.offer(context, || report(managed.clone().sorted()));
        }
    };
    let show = is_watched.then_some::<&mut dyn FnMut(&Sample)>(&mut show);
    let managed = experiment.sample(&director, options.runs, show, context);
    if managed.runs() == 0 {
        return Err(Error::Limit("interrupted before any managed story was over".into()));
    }
    for (sample, which) in [(&unmanaged, "unmanaged"), (&managed, "managed")] {
        if sample.scores.is_empty() {
            let cause = "went on and on with no ending, and was cut off, so none has a score";
            return Err(Error::Limit(format!("every {which} story {cause}")));
        }
    }
    Ok(report(managed))
}

/// The plot with the moves that the manager is to have.
fn directed(plot: &Plot, options: &DirectOptions) -> Result<Plot, Error> {
    if plot.net.drama.points.is_empty() {
        let message = "the plot has no plot points; put a `point` in each action that is one";
        return Err(Error::Options(message.into()));
    } else if plot.net.endings.is_empty() {
        return Err(Error::Options("the plot has no ending, so every story scores 0".into()));
    } else if !options.synthetic {
        return Ok(plot.clone());
    }
    let written = Manuscript::clone(&plot.written).with_synthetic_moves();
    let sources = plot.net.sources.clone();
    let cast = if sources.draft_stands_in { Cast::Draft } else { Cast::World };
    let mut synthetic = Plot::compile(&written, cast, sources, Problems::default())?;
    synthetic.files = plot.files.clone();
    Ok(synthetic)
}
