//! `petriplot test`.

pub mod scenarios;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use petriplot_analysis::api::{TestOptions, TestResult, TestVerdict, test_with};
use petriplot_analysis::host::{Context, System};
use petriplot_engine::Disk;
use petriplot_render::report::scenario::{outcome, summary};

use super::arguments::PlotOptions;
use super::exit::{Exit, Status};
use super::output::{print, print_json, show_diagnostics};

/// Play scenarios, and show where each first differs from what it expects
#[derive(Args)]
#[command(
    after_help = "Example:\n  petriplot test plots\n\nIn `petriplot play`, t saves the play as a scenario."
)]
pub struct Test {
    /// Scenarios or traces, folders to search for *.test.xml, or plots with such files beside them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: PlotOptions,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Test {
    pub fn run(self) -> Exit {
        let found = self.paths.iter().map(|path| scenarios::find(path, &self.options));
        let files = found.collect::<Result<Vec<_>, _>>()?.concat();
        let mut options = TestOptions::default();
        options.overrides = self.options.overrides();
        let context = Context::new(System::new()).time_limit(Duration::MAX);
        let mut printed = Ok(());
        let report = test_with(Disk, &files, &options, &context, |result| {
            if !self.json && printed.is_ok() {
                printed = print(&outcome(result));
            }
            result.error.iter().for_each(|error| show_diagnostics(error.diagnostics()));
        });
        printed?;
        if self.json { print_json(&report) } else { print(&summary(&report)) }?;
        let statuses: Vec<_> = report.tests.iter().map(status).collect();
        let worst_first = [Status::BadInput, Status::Flawed, Status::Limited];
        Ok(worst_first.into_iter().find(|it| statuses.contains(it)).unwrap_or(Status::Done))
    }
}

fn status(TestResult { verdict, error, .. }: &TestResult) -> Status {
    match error {
        Some(error) => Status::of(error),
        None => Status::judged(*verdict == TestVerdict::Failed, *verdict != TestVerdict::Unknown),
    }
}
