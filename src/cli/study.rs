//! What `simulate`, `compare` and `merge` share: who plays, and what is done with the result.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use clap::Args;

use super::arguments::{Seed, Threads, find};
use super::destination::Destination;
use super::exit::{Exit, Failure, Status};
use super::limits::on_interrupt;
use super::output::{Existing, complain, print, print_json, with_progress, write_file};
use crate::net::{Id, Net, Player};
use crate::report::html::PAGE_START;
use crate::report::simulation as report;
use crate::simulate::{
    Control, Expectation, Experiment, Judged, Judgement, MAX_RUNS, Mishap, Study, USUAL_MAX_STEPS,
};
use crate::source::Sources;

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
        let afford =
            |most, it: &Experiment| it.affordable_runs(most, USUAL_FIRINGS, &Control::default());
        self.runs.unwrap_or_else(|| experiments.iter().fold(USUAL_RUNS, afford))
    }

    /// Does `work` on the threads, showing its progress towards so many runs. Ctrl-C cuts it short.
    pub fn play<T>(
        &self,
        total: Option<u64>,
        work: impl FnOnce(&Control) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.threads.start()?;
        let control = Control::default();
        on_interrupt(&control.interrupt);
        with_progress("runs", total, || control.done.load(Ordering::Relaxed), || work(&control))
    }
}

pub fn failure(net: &Net, mishap: Mishap) -> Failure {
    match mishap {
        Mishap::Halted(halt, seed) => {
            complain(format!("the run with seed {seed} cannot go on"));
            halt.error(net).into()
        }
        Mishap::Unlogged(cause) => Failure::Write("the CSV rows".into(), cause),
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
    /// Write a page of charts
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Replace a file that is not an earlier one of its kind
    #[arg(long)]
    force: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

impl ReportOptions {
    /// Finds what would go wrong with the result, before the work is done.
    pub fn validate(&self, study: &Study, inputs: &Sources) -> Result<(), Failure> {
        self.report.iter().try_for_each(|path| self.permit(path, PAGE_START, inputs).map(drop))?;
        self.judge(study).map(drop)
    }

    /// Whether `path` may be written. A file that has this `start` is an earlier result.
    pub fn permit(&self, path: &Path, start: &str, inputs: &Sources) -> Result<Existing, Failure> {
        Destination::forced(self.force).permit_again(path, start, inputs)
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

    /// `is_quiet` if standard output is in use for something else.
    pub fn show(
        &self,
        study: &Study,
        drawing: Option<&str>,
        inputs: &Sources,
        is_quiet: bool,
    ) -> Exit {
        let judged = self.judge(study)?;
        match self.json {
            _ if is_quiet => {}
            true => print_json(&report::json(study, &judged))?,
            false => print(&report::text(study, &judged, self.actions))?,
        }
        if let Some(path) = &self.report {
            let existing = self.permit(path, PAGE_START, inputs)?;
            write_file(path, report::html(study, drawing).as_bytes(), existing)?;
        }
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
