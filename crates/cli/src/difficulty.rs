//! `petriplot difficulty`.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::api::{DifficultyOptions, difficulty};
use petriplot_analysis::host::Context;
use petriplot_render::report::difficulty::html;

use super::arguments::{PlotFile, Seed, Threads};
use super::destination::{Permit, is_standard, keep_apart};
use super::exit::{Exit, Status};
use super::output::print_report;
use super::progress::shown;
use super::saving::{Draft, save};
use super::seal::Kind;
use super::signals::interruptible;

/// Show how hard each ending is for a player who aims at it, and where such players go wrong
#[derive(Args)]
#[command(after_help = "Examples:
  petriplot difficulty pub.xml --report difficulty.html
  petriplot difficulty pub.xml --ending stolen --skill 0% --skill 10%,2m")]
pub struct Difficulty {
    #[command(flatten)]
    plot: PlotFile,
    /// Aim only at these endings
    #[arg(long = "ending", value_name = "NAME,…", value_delimiter = ',')]
    endings: Vec<String>,
    /// A skill to try, such as 5%,2s; may be repeated [default: four, from flawless to poor]
    #[arg(long = "skill", value_name = "SLIPS,REACTION")]
    skills: Vec<String>,
    /// How many times to play, for each ending at each skill
    #[arg(long, value_name = "N", default_value_t = DifficultyOptions::default().runs)]
    runs: u64,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    threads: Threads,
    /// Write a web page with a chart
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Replace that file even if it is not an earlier result for this plot, as it was written
    #[arg(long, requires = "report")]
    force: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Difficulty {
    pub fn run(self) -> Exit {
        let (plot, path) = (self.plot.load()?, self.report.as_deref());
        keep_apart(&[("--report", path)], self.json)?;
        let permit = Permit::new(&plot.net, self.force);
        let page = path.map(|it| permit.result(it, Kind::Page)).transpose()?;
        let mut options = DifficultyOptions::default();
        (options.endings, options.skills) = (self.endings, self.skills);
        (options.runs, options.seed) = (self.runs, self.seed.get());
        let context = interruptible(Context::new(self.threads.host()));
        let report = shown(context, |context| difficulty(&plot, &options, context))?;
        if !path.is_some_and(is_standard) {
            print_report(&report, self.json)?;
        }
        save(page.map(|it| Draft::of(it, html(&report))).into_iter().collect())?;
        Ok(Status::judged(false, report.is_complete()))
    }
}
