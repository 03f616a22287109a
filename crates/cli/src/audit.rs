//! `petriplot audit`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use petriplot_analysis::api::{AuditOptions, LogFormat, audit};
use petriplot_engine::Disk;

use super::arguments::PlotFile;
use super::exit::{Exit, Status};
use super::limits::LimitArguments;
use super::output::{print_report, show_diagnostics};
use super::watchdog::Watchdog;

/// Find the first event that is out of sequence in a game's log
#[derive(Args)]
#[command(after_help = "Example:
  petriplot audit dungeon.jucm playtest.csv --by session

Exit status: 0 all in sequence, 1 an event is out of sequence, 2 bad input, 3 unknown.")]
pub struct Audit {
    #[command(flatten)]
    plot: PlotFile,
    /// The events, in the order in which they happened
    log: PathBuf,
    /// How the log is written [default: told from its first lines]
    #[arg(long)]
    format: Option<Format>,
    /// The column or key with the event's name
    #[arg(long, value_name = "NAME", default_value = "event")]
    event_field: String,
    /// The one with its time on the plot's clock, which only a timed plot reads [default: time, or timestamp]
    #[arg(long, value_name = "NAME")]
    time_field: Option<String>,
    /// The one that tells plays apart, if the log has several
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Pass over the entries that name no event of the plot
    #[arg(long)]
    skip_unknown: bool,
    #[command(flatten)]
    luck: Luck,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// An event on each line, after its time if it has one
    Text,
    /// With a header; commas, semicolons or tabs
    Csv,
    /// An object or a string on each line
    Jsonl,
}

impl Audit {
    pub fn run(self) -> Exit {
        let watchdog = self.luck.enforce_limits(self.json);
        let plot = self.plot.load()?;
        let mut options = AuditOptions::default();
        options.format = self.format.map(|format| match format {
            Format::Text => LogFormat::Text,
            Format::Csv => LogFormat::Csv,
            Format::Jsonl => LogFormat::Jsonl,
        });
        options.event_field = self.event_field;
        options.time_field = self.time_field;
        options.by = self.by;
        options.skip_unknown = self.skip_unknown;
        options.seed = self.luck.seed;
        let report =
            watchdog.search(|context| audit(&plot, &Disk, &self.log, &options, context))?;
        drop(watchdog);
        show_diagnostics(report.warnings());
        print_report(&report, self.json)?;
        Ok(Status::judged(report.is_flawed(), report.is_complete()))
    }
}

#[derive(Args)]
pub struct Luck {
    /// The seed that the game's story had [default: any luck at all]
    #[arg(long)]
    pub seed: Option<u64>,
    #[command(flatten)]
    limits: LimitArguments,
}

impl Luck {
    pub fn enforce_limits(&self, json: bool) -> Watchdog {
        self.limits.enforce(Duration::from_secs(60), json)
    }
}
