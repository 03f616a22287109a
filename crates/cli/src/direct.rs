//! `petriplot direct`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use petriplot_analysis::api::{Manager, direct};
use petriplot_analysis::direct::MAX_RUNS;
use petriplot_analysis::host::Context;
use petriplot_render::report::ToText;
use petriplot_render::report::direction::html;

use super::arguments::{PlotFile, Seed, Threads};
use super::destination::{Output, Permit, keep_apart};
use super::exit::{Exit, Failure, Status};
use super::limits::duration;
use super::managers::{ManagerOptions, STALE_POLICY};
use super::output::{caution, print, print_json};
use super::progress::shown;
use super::saving::{Draft, save};
use super::seal::Kind;
use super::signals::interruptible;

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
        let plot = self.plot.load()?;
        let mut options = self.managing.options(&self.player);
        options.runs = self.runs;
        options.unmanaged_runs = self.unmanaged_runs;
        options.seed = self.seed.get();
        options.ignore_hints = self.ignore_hints;
        options.synthetic = self.synthetic;
        options.decision_time = self.decision_time;

        if self.save_policy.is_some() && options.manager != Manager::Best {
            return Err(Failure::Usage("only the manager `best` learns a policy".into()));
        }
        let [policy, page] = [self.save_policy.as_deref(), self.report.as_deref()];
        keep_apart(&[("--save-policy", policy), ("--report", page)], self.json)?;
        let permit = Permit::new(&plot.net, self.force);
        let permit = options.policy.as_deref().into_iter().fold(permit, Permit::reading_file);
        let open = |path: Option<_>, kind| path.map(|it| permit.result(it, kind)).transpose();
        let [policy, page] = [open(policy, Kind::Policy)?, open(page, Kind::Page)?];

        let context = interruptible(Context::new(self.threads.host()));
        let report = shown(context, |context| direct(&plot, &options, context))?;
        if report.is_policy_stale {
            caution(STALE_POLICY);
        }
        match self.json {
            _ if policy.iter().chain(&page).any(Output::is_standard) => {}
            true => print_json(&report)?,
            false => print(&report.to_styled_text())?,
        }
        let policy = policy.map(|it| Draft::of(it, report.policy().unwrap_or_default()));
        let page = page.map(|it| Draft::of(it, html(&report)));
        save(policy.into_iter().chain(page).collect())?;
        Ok(Status::judged(false, report.is_complete()))
    }
}
