//! `petriplot simulate`.

use std::sync::atomic::{AtomicU64, Ordering};

use clap::Args;

use super::arguments::{PlotFile, Seed, Threads, find};
use super::exit::{Ending, Status};
use super::output::{print, print_json, with_progress};
use crate::report::simulation as report;
use crate::simulate::{Experiment, simulate};

/// Play a plot many times, and show how often each ending comes
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot simulate pub.xml --player thief --runs 1000000")]
pub struct Simulate {
    #[command(flatten)]
    plot: PlotFile,
    /// How many times to play
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u64).range(1..=1 << 53))]
    runs: u64,
    #[command(flatten)]
    seed: Seed,
    /// Who plays: idle, random, or one of the plot's players
    #[arg(long, value_name = "NAME", default_value = "random")]
    player: String,
    /// A run with no ending after so many steps is unfinished
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    max_steps: u32,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Simulate {
    pub fn run(self) -> Ending {
        let net = &self.plot.load()?.net;
        let player = find(&net.players, "player", &self.player)?;
        let experiment = Experiment {
            runs: self.runs,
            seed: self.seed.get(),
            player,
            max_steps: self.max_steps.into(),
        };
        self.threads.start()?;
        let done = AtomicU64::new(0);
        let tally = with_progress(
            "runs",
            Some(self.runs),
            || done.load(Ordering::Relaxed),
            || simulate(net, experiment, &done),
        );
        let tally = tally.map_err(|halt| halt.error(net))?;
        match self.json {
            true => print_json(&report::json(net, experiment, &tally))?,
            false => print(&report::text(net, experiment, &tally))?,
        }
        Ok(Status::Done)
    }
}
