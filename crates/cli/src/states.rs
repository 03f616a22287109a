//! `petriplot states`.

use std::time::Duration;

use clap::Args;
use petriplot_analysis::api::states;

use super::arguments::{PlotFile, Threads};
use super::exit::{Exit, Status};
use super::limits::LimitArguments;
use super::output::print_report;

/// Count every state that a plot or a Petri net can reach
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot states kanban.pnml --json")]
pub struct States {
    #[command(flatten)]
    plot: PlotFile,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl States {
    pub fn run(self) -> Exit {
        let watchdog = self.limits.enforce(Duration::MAX, self.json).on(self.threads.host());
        let plot = self.plot.load()?;
        let report = watchdog.search(|context| states(&plot, context))?;
        drop(watchdog);
        print_report(&report, self.json)?;
        Ok(Status::judged(false, report.is_complete()))
    }
}
