//! `petriplot odds`.

use std::time::Duration;

use clap::Args;
use petriplot_analysis::api::{OddsOptions, odds};
use petriplot_render::report::ToText;

use super::arguments::PlotFile;
use super::exit::{Exit, Status};
use super::limits::LimitArguments;
use super::output::{complain, print_report};

const USUAL_TIME: Duration = Duration::from_secs(60);

/// Work out the exact odds of each ending: for one player, and the best and worst for any
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot odds pub.xml --player thief")]
pub struct Odds {
    #[command(flatten)]
    plot: PlotFile,
    /// Who plays: idle, random, or one of the plot's players
    #[arg(long, value_name = "NAME", default_value = "random")]
    player: String,
    #[command(flatten)]
    limits: LimitArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Odds {
    pub fn run(self) -> Exit {
        let watchdog = self.limits.enforce(USUAL_TIME, self.json);
        let plot = self.plot.load()?;
        let mut options = OddsOptions::default();
        options.player = self.player;
        let report = watchdog.search(|context| odds(&plot, &options, context))?;
        drop(watchdog);
        if !report.is_complete() {
            complain(report.to_text().trim_end());
        }
        if report.is_complete() || self.json {
            print_report(&report, self.json)?;
        }
        Ok(Status::judged(false, report.is_complete()))
    }
}
