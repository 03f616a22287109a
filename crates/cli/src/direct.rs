//! `petriplot direct`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use petriplot_analysis::direct::Experiment;
use petriplot_analysis::host::Context;
use petriplot_engine::Plot;
use petriplot_render::report::direction::{self as report, Direction};
use petriplot_syntax::plot::Cast;
use petriplot_syntax::source::{Problems, Sources};

use super::arguments::{PlotFile, Seed, Threads, find};
use super::destination::{Output, Permit, keep_apart};
use super::exit::{Exit, Failure, Status};
use super::limits::duration;
use super::managers::{ManagerName, ManagerOptions};
use super::output::{print, print_json};
use super::progress::shown;
use super::saving::{Draft, save};
use super::seal::Kind;
use super::signals::interruptible;

/// Each run's score is kept.
const MAX_RUNS: u64 = 10_000_000;

/// Let a drama manager steer a plot, and compare its stories with unmanaged ones
#[derive(Args)]
#[command(after_help = "Examples:
  petriplot direct anchorhead.xml --manager sas+ --runs 100 --seed 7
  petriplot direct anchorhead.xml --save-policy anchorhead.policy --report anchorhead.html")]
pub struct Direct {
    #[command(flatten)]
    plot: PlotFile,
    #[command(flatten)]
    managing: ManagerOptions,
    /// How many managed stories to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u64).range(1..=MAX_RUNS))]
    runs: u64,
    /// How many to play with no manager
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u64).range(1..=MAX_RUNS))]
    unmanaged_runs: u64,
    #[command(flatten)]
    seed: Seed,
    /// Who plays: idle, random, or one of the plot's players
    #[arg(long, value_name = "NAME", default_value = "random")]
    player: String,
    /// The player takes no notice of hints, though the director expects otherwise
    #[arg(long)]
    ignore_hints: bool,
    /// Give every plot point a causer, a temporary denier and a re-enabler, in place of the plot's moves
    #[arg(long)]
    synthetic: bool,
    /// Limit each decision by the clock, such as 20ms. A seed then no longer fixes the result
    #[arg(long, value_name = "TIME", value_parser = duration)]
    decision_time: Option<Duration>,
    /// Write what `best` has learnt, for a game or for --policy
    #[arg(long, value_name = "FILE")]
    save_policy: Option<PathBuf>,
    /// Write a page of charts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Replace a file even if it is not an earlier result for this plot, as it was written
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Direct {
    pub fn run(self) -> Exit {
        let (plot, manager) = (self.load()?, self.managing.manager());
        let (player, mut inputs) =
            (find(&plot.net.players, "player", &self.player)?, plot.net.sources.clone());
        if self.save_policy.is_some() && manager != ManagerName::Best {
            return Err(Failure::Usage("only the manager `best` learns a policy".into()));
        }
        let [policy, page] = [self.save_policy.as_deref(), self.report.as_deref()];
        keep_apart(&[("--save-policy", policy), ("--report", page)], self.json)?;
        let open = |inputs: &Sources| -> Result<_, Failure> {
            let permit = Permit::named(&plot.net.name, self.force).reading(inputs);
            let open = |path: Option<_>, kind| path.map(|it| permit.result(it, kind)).transpose();
            Ok([open(policy, Kind::Policy)?, open(page, Kind::Page)?])
        };
        open(&inputs)?;
        let mut director = self.managing.director(&plot, player, &mut inputs)?;
        if self.decision_time.is_some() && self.managing.simulations.is_none() {
            director.simulations = u64::MAX;
        }
        // A policy may have been read since.
        let [policy, page] = open(&inputs)?;

        let (seed, heeds_hints) = (self.seed.get(), !self.ignore_hints);
        let experiment = Experiment { seed, heeds_hints, decision_time: self.decision_time };
        let context = Context::new(self.threads.host());
        let unmanaged = experiment.unmanaged(&director, self.unmanaged_runs, &context);
        let managed = shown(interruptible(context), |context| {
            context.expect_runs(Some(self.runs));
            experiment.sample(&director, self.runs, context)
        });
        if managed.runs() == 0 {
            return Err(Failure::Limit("interrupted before any managed story was over".into()));
        }
        for (sample, which) in [(&unmanaged, "unmanaged"), (&managed, "managed")] {
            if sample.scores.is_empty() {
                let cause = "went on and on with no ending, and was cut off, so none has a score";
                return Err(Failure::Limit(format!("every {which} story {cause}")));
            }
        }
        let is_interrupted = managed.runs() < self.runs;
        let status = if is_interrupted { Status::Limited } else { Status::Done };
        let name = manager.to_possible_value().unwrap_or_default();
        let (director, manager, is_synthetic) = (&director, name.get_name(), self.synthetic);
        let direction = Direction {
            director,
            manager,
            experiment,
            is_synthetic,
            is_interrupted,
            unmanaged,
            managed,
        };
        match self.json {
            _ if policy.iter().chain(&page).any(Output::is_standard) => {}
            true => print_json(&report::json(&direction))?,
            false => print(&report::text(&direction))?,
        }
        let policy = policy.map(|it| Draft::of(it, director.policy().unwrap_or_default()));
        let page = page.map(|it| Draft::of(it, report::html(&direction)));
        save(policy.into_iter().chain(page).collect()).map(|()| status)
    }

    fn load(&self) -> Result<Plot, Failure> {
        let (plot, manuscript) = self.plot.load_with_manuscript()?;
        if plot.net.drama.points.is_empty() {
            let message = "the plot has no plot points; put a <point> in each action that is one";
            return Err(Failure::Usage(message.into()));
        } else if plot.net.endings.is_empty() {
            return Err(Failure::Usage("the plot has no ending, so every story scores 0".into()));
        } else if !self.synthetic {
            return Ok(plot);
        }
        let (synthetic, sources) = (manuscript.with_synthetic_moves(), plot.net.sources.clone());
        let cast = if sources.draft_stands_in { Cast::Draft } else { Cast::World };
        Ok(Plot::compile(&synthetic, cast, sources, Problems::default())?)
    }
}
