//! `petriplot analyze`.

use std::time::Duration;

use clap::Args;
use petriplot_analysis::api::{AnalyzeOptions, HintOptions, analyze, hint};

use super::arguments::PlotFile;
use super::exit::{Exit, Status};
use super::limits::LimitArguments;
use super::output::print_report;

const USUAL_TIME: Duration = Duration::from_secs(60);

/// Find what is useless, what stalls and the shortest win of an adventure, or give a hint
#[derive(Args)]
#[command(
    after_help = "Examples:\n  petriplot analyze cloak.pnfg\n  petriplot analyze cloak.pnfg --after west --after \"hang cloak\""
)]
pub struct Analyze {
    #[command(flatten)]
    plot: PlotFile,
    /// The ending that counts as the win [default: `win`, or else the first]
    #[arg(long, value_name = "NAME")]
    ending: Option<String>,
    /// Give these commands in turn, and then print only a hint and the way on
    #[arg(long, value_name = "COMMAND")]
    after: Vec<String>,
    /// Exit with 1 if a command stalls or there is no win
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    limits: LimitArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Analyze {
    pub fn run(self) -> Exit {
        let watchdog = self.limits.enforce(USUAL_TIME, self.json);
        let plot = self.plot.load()?;
        let (is_flawed, is_complete) = if self.after.is_empty() {
            let mut options = AnalyzeOptions::default();
            options.ending = self.ending;
            if let Some(time) = self.limits.time_limit {
                options.time_for_pointlessness = time;
            }
            let report = watchdog.search(|context| analyze(&plot, &options, context))?;
            drop(watchdog);
            print_report(&report, self.json)?;
            (report.is_flawed(), report.is_complete())
        } else {
            let mut options = HintOptions::default();
            options.ending = self.ending;
            options.after = self.after;
            let report = watchdog.search(|context| hint(&plot, &options, context))?;
            drop(watchdog);
            print_report(&report, self.json)?;
            (report.is_flawed(), report.is_complete())
        };
        Ok(Status::judged(self.strict && is_flawed, is_complete))
    }
}
