//! `petriplot legal`.

use clap::Args;
use petriplot_analysis::api::{LegalOptions, legal};
use petriplot_render::report::ToText;

use super::arguments::PlotFile;
use super::audit::Luck;
use super::exit::{Exit, Status};
use super::output::{caution, complain, print_report};

/// List the events that may come next
#[derive(Args)]
#[command(after_help = "Example:
  petriplot legal dungeon.jucm --after \"Take the torch\" --after \"Pull the red lever\"

Exit status: 0 done, 1 an --after is not legal, 2 bad input, 3 unknown.")]
pub struct Legal {
    #[command(flatten)]
    plot: PlotFile,
    /// Call this event first. In a timed plot it may follow its time: "16:05 enter"
    #[arg(long, value_name = "EVENT", allow_hyphen_values = true)]
    after: Vec<String>,
    /// In a timed plot, then wait until this time
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    #[command(flatten)]
    luck: Luck,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Legal {
    pub fn run(self) -> Exit {
        let watchdog = self.luck.enforce_limits(self.json);
        let plot = self.plot.load()?;
        let mut options = LegalOptions::default();
        options.after = self.after;
        options.at = self.at;
        options.seed = self.luck.seed;
        let report = watchdog.search(|context| legal(&plot, &options, context))?;
        drop(watchdog);
        if report.depends_on_luck() {
            caution("this depends on luck, and is all that some luck allows; --seed fixes it");
        }
        if report.is_flawed() {
            complain(report.to_text().trim_end());
        }
        if !report.is_flawed() || self.json {
            print_report(&report, self.json)?;
        }
        Ok(Status::judged(report.is_flawed(), true))
    }
}
