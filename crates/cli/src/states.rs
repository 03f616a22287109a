//! `petriplot states`.

use std::time::Duration;

use clap::Args;
use petriplot_analysis::explore::{Stop, count_states};
use petriplot_engine::step::Halt;
use petriplot_render::report::states as report;

use super::arguments::{PlotFile, Threads};
use super::exit::{Exit, Status};
use super::limits::LimitArguments;
use super::output::{print, print_json};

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
        let net = &self.plot.load()?.net;
        let count = watchdog.search(|limits| count_states(net, limits));
        drop(watchdog);
        if let Some(Stop::Halted(halt @ Halt::Endless(_))) = &count.stopped {
            return Err(halt.error(net).into());
        }
        if self.json {
            print_json(&report::json(net, &count))
        } else {
            print(&report::text(net, &count))
        }?;
        Ok(if count.is_complete() { Status::Done } else { Status::Limited })
    }
}
