//! What `simulate`, `compare` and `merge` share: who plays, and what is done with the result.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::api::SimulateReport;
use petriplot_analysis::host::Context;
use petriplot_analysis::simulate::{Expectation, MAX_RUNS};
use petriplot_render::draw::Pictures;
use petriplot_render::report::simulation::{html, text};

use super::arguments::{Seed, Threads};
use super::destination::{Output, Permit, is_standard};
use super::exit::{Exit, Failure, Status};
use super::output::{print, print_json};
use super::progress::shown;
use super::saving::{Draft, save};
use super::seal::Kind;
use super::signals::interruptible;

#[derive(Args)]
pub struct Runs {
    /// How many times to play [default: 100000, or fewer if the runs are long]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_RUNS))]
    pub runs: Option<u64>,
    #[command(flatten)]
    pub seed: Seed,
    /// Who plays: explorer, idle, random, or one of the plot's players. Several stand side by side
    #[arg(
        long = "player",
        value_name = "NAME,…",
        default_value = "explorer",
        value_delimiter = ','
    )]
    pub players: Vec<String>,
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
    /// Does `work` on the threads, showing its progress. Ctrl-C cuts it short.
    pub fn play<T>(&self, work: impl FnOnce(&Context) -> T) -> T {
        shown(interruptible(Context::new(self.threads.host())), work)
    }
}

#[derive(Args)]
pub struct ReportOptions {
    /// Exit 1 unless a share is in bounds: "ashes < 30%", "stolen >= 50% for thief"
    #[arg(long = "expect", value_name = "BOUND", value_parser = expectation, allow_hyphen_values = true)]
    pub expectations: Vec<String>,
    /// List every action too: in how many runs it fires, and when it first does
    #[arg(long)]
    actions: bool,
    /// Show each variable over time too
    #[arg(long)]
    variables: bool,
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

fn expectation(text: &str) -> Result<String, String> {
    Expectation::parse(text).map(|_| text.into())
}

impl ReportOptions {
    pub fn shows_variables(&self) -> bool {
        self.variables || self.report.is_some()
    }

    /// Where the page goes. Ask before the work is done.
    pub fn page(&self, permit: &Permit) -> Result<Option<Output>, Failure> {
        self.report.as_deref().map(|path| permit.result(path, Kind::Page)).transpose()
    }

    /// Saves the `page` and the `rows` too. `is_quiet` if the rows went to standard output.
    pub fn show(
        &self,
        report: &SimulateReport,
        (page, pictures): (Option<Output>, Pictures),
        rows: Option<Draft>,
        is_quiet: bool,
    ) -> Exit {
        match self.json {
            _ if is_quiet || self.report.as_deref().is_some_and(is_standard) => {}
            true => print_json(report)?,
            false => print(&text(report, self.actions, self.variables))?,
        }
        let page = page.map(|page| Draft::of(page, html(&report.study, &pictures)));
        save(rows.into_iter().chain(page).collect())?;
        Ok(Status::judged(report.is_flawed(), report.is_complete()))
    }
}
