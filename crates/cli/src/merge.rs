//! `petriplot merge`.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::api::{MergeOptions, MergedShards};
use petriplot_engine::{Disk, Loader};
use petriplot_render::draw;

use super::destination::{Permit, keep_apart};
use super::exit::Exit;
use super::study::ReportOptions;

/// Put the shards of a simulation together, into the very result of one big run
#[derive(Args)]
#[command(after_help = "Example:
  petriplot simulate pub.xml --seed 7 --runs 10000000 --shard 1/2 > 1.json
  petriplot simulate pub.xml --seed 7 --runs 10000000 --shard 2/2 > 2.json
  petriplot merge 1.json 2.json --report pub.html --plot pub.xml")]
pub struct Merge {
    /// What `simulate --shard` printed, each shard once and in any order
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,
    /// The plot that was simulated, for its pictures on the page
    #[arg(long, value_name = "PLOT", requires = "report")]
    plot: Option<PathBuf>,
    /// The file of its event scripts, if it is a map that was simulated with one
    #[arg(long, value_name = "FILE", requires = "plot")]
    scripts: Option<PathBuf>,
    #[command(flatten)]
    reporting: ReportOptions,
}

impl Merge {
    pub fn run(self) -> Exit {
        let shards = MergedShards::read(&Disk, &self.shards)?;
        keep_apart(&[("--report", self.reporting.report.as_deref())], self.reporting.json)?;
        let load = |path| shards.plot(Loader::new(), path, self.scripts.as_deref());
        let plot = self.plot.as_deref().map(load).transpose()?;
        let mut options = MergeOptions::default();
        options.expect = self.reporting.expectations.clone();
        options.variables = self.reporting.shows_variables();
        let report = shards.report(&options)?;
        // With no plot, the page is known as that of its first shard.
        let permit = Permit::named(&report.plot, self.reporting.force);
        let permit = plot.iter().fold(permit, |permit, plot| permit.reading(&plot.net.sources));
        let page = self.reporting.page(&permit.reading(&shards.sources))?;
        let first = &report.study.trials[0];
        let pictures = plot.map(|plot| draw::Pictures::of(&plot, first)).unwrap_or_default();
        self.reporting.show(&report, (page, pictures), None, false)
    }
}
