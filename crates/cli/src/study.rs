//! What `simulate`, `compare` and `merge` share: who plays, and what is done with the result.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::host::Context;
use petriplot_analysis::simulate::{
    Expectation, Experiment, Judged, Judgement, MAX_RUNS, RunError, Study, USUAL_MAX_STEPS,
};
use petriplot_engine::net::{Id, Net, Player};
use petriplot_render::report::simulation as report;

use super::arguments::{Seed, Threads, find};
use super::destination::{Output, Permit, is_standard};
use super::exit::{Exit, Failure, Status};
use super::output::{complain, print, print_json};
use super::progress::shown;
use super::saving::{Draft, save};
use super::seal::Kind;
use super::signals::interruptible;

const USUAL_RUNS: u64 = 100_000;
/// For each player at each setting. A plot whose runs are long gets fewer, to stay near this.
const USUAL_FIRINGS: u64 = 100_000_000;

#[derive(Args)]
pub struct Runs {
    /// How many times to play [default: 100000, or fewer if the runs are long]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_RUNS))]
    runs: Option<u64>,
    #[command(flatten)]
    pub seed: Seed,
    /// Who plays: idle, random, or one of the plot's players. Several stand side by side
    #[arg(long = "player", value_name = "NAME,…", default_value = "random", value_delimiter = ',')]
    players: Vec<String>,
    /// Let every player play
    #[arg(long, conflicts_with = "players")]
    pub all_players: bool,
    /// Cut a run off after so many steps [default: when it only goes round and round]
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u32>,
    #[command(flatten)]
    threads: Threads,
}

impl Runs {
    pub fn players(&self, net: &Net) -> Result<Vec<Id<Player>>, Failure> {
        let mut players: Vec<_> = net.players.ids().filter(|_| self.all_players).collect();
        for name in self.players.iter().filter(|_| !self.all_players) {
            let player = find(&net.players, "player", name.trim())?;
            players.extend((!players.contains(&player)).then_some(player));
        }
        Ok(players)
    }

    pub fn experiment<'a>(&self, net: &'a Net, player: Id<Player>, seed: u64) -> Experiment<'a> {
        Experiment {
            net,
            player,
            seed,
            max_steps: self.max_steps.map_or(USUAL_MAX_STEPS, Into::into),
            given: Vec::new(),
        }
    }

    /// How many runs each of them gets.
    pub fn count(&self, experiments: &[Experiment]) -> u64 {
        let afford = |most, it: &Experiment| {
            it.affordable_runs(most, USUAL_FIRINGS, &Context::untimed(usize::MAX))
        };
        self.runs.unwrap_or_else(|| experiments.iter().fold(USUAL_RUNS, afford))
    }

    /// Does `work` on the threads, showing its progress towards so many runs. Ctrl-C cuts it short.
    pub fn play<T>(
        &self,
        total: Option<u64>,
        work: impl FnOnce(&Context) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        shown(interruptible(Context::new(self.threads.host())), |context| {
            context.expect_runs(total);
            work(context)
        })
    }
}

pub fn failure(net: &Net, error: RunError) -> Failure {
    match error {
        RunError::Halted(halt, seed) => {
            complain(format!("the run with seed {seed} cannot go on"));
            halt.error(net).into()
        }
        RunError::Unlogged(cause) => Failure::Write("the CSV rows".into(), cause),
    }
}

#[derive(Args)]
pub struct ReportOptions {
    /// Exit 1 unless a share is in bounds: "ashes < 30%", "stolen >= 50% for thief"
    #[arg(long = "expect", value_name = "BOUND", value_parser = Expectation::parse, allow_hyphen_values = true)]
    expectations: Vec<Expectation>,
    /// List every action too: in how many runs it fires, and when it first does
    #[arg(long)]
    actions: bool,
    /// Write a page of charts; with -, to standard output in place of the summary
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Replace a file even if it is not an earlier result for this plot, as it was written
    #[arg(long)]
    pub force: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

impl ReportOptions {
    /// Finds what would go wrong with the result, before the work is done.
    pub fn validate(&self, study: &Study, permit: &Permit) -> Result<Option<Output>, Failure> {
        self.judge(study)?;
        self.report.as_deref().map(|path| permit.result(path, Kind::Page)).transpose()
    }

    fn judge<'a>(&'a self, study: &'a Study) -> Result<Vec<Judged<'a>>, Failure> {
        let mut judged = Vec::new();
        for expectation in &self.expectations {
            match expectation.judge(&study.trials) {
                Ok(more) => judged.extend(more),
                // Its player's turn had not come.
                Err(_) if study.is_interrupted => {}
                Err(cause) => return Err(Failure::Usage(format!("--expect: {cause}"))),
            }
        }
        Ok(judged)
    }

    /// Saves the `page` and the `rows` too. `is_quiet` if the rows went to standard output.
    pub fn show(
        &self,
        study: &Study,
        (page, drawing): (Option<Output>, Option<String>),
        rows: Option<Draft>,
        is_quiet: bool,
    ) -> Exit {
        let judged = self.judge(study)?;
        match self.json {
            _ if is_quiet || self.report.as_deref().is_some_and(is_standard) => {}
            true => print_json(&report::json(study, &judged))?,
            false => print(&report::text(study, &judged, self.actions))?,
        }
        let page = page.map(|page| Draft::of(page, report::html(study, drawing.as_deref())));
        save(rows.into_iter().chain(page).collect())?;
        let any = |judgement| judged.iter().any(|it| it.judgement == judgement);
        Ok(if any(Judgement::Missed) {
            Status::Flawed
        } else if any(Judgement::TooClose) || any(Judgement::CutOff) || study.is_interrupted {
            Status::Limited
        } else {
            Status::Done
        })
    }
}
