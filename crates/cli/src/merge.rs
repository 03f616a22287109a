//! `petriplot merge`.

use std::path::{Path, PathBuf};

use clap::Args;
use petriplot_analysis::simulate::{Shard, Trial, merge};
use petriplot_engine::{Disk, Loader, Plot};
use petriplot_render::draw;
use petriplot_syntax::source::Sources;

use super::destination::{Permit, keep_apart};
use super::exit::{Exit, Failure};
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
    /// The plot that was simulated, for its drawing on the page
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
        let mut sources = Sources::default();
        let files: Vec<_> =
            self.shards.iter().map(|it| sources.read(&Disk, it)).collect::<Result<_, _>>()?;
        let whole = merge(&sources, files[0], &files[1..])?;
        keep_apart(&[("--report", self.reporting.report.as_deref())], self.reporting.json)?;
        let drawn = self.plot.as_deref().map(|path| self.drawing(path, &whole)).transpose()?;
        let (plot, drawing) = drawn.unzip();
        // With no plot, the page is known as that of its first shard.
        let permit = Permit::named(&whole.study.plot, self.reporting.force);
        let permit = plot.iter().fold(permit, |permit, plot| permit.reading(&plot.net.sources));
        let page = self.reporting.validate(&whole.study, &permit.reading(&sources))?;
        self.reporting.show(&whole.study, (page, drawing.flatten()), None, false)
    }

    fn drawing(&self, path: &Path, whole: &Shard) -> Result<(Plot, Option<String>), Failure> {
        let (trials, loading) = (&whole.study.trials, &whole.study.loading);
        if loading.has_scripts && self.scripts.is_none() {
            let cause = "these shards were simulated with --scripts; give that file here too";
            return Err(Failure::Usage(cause.into()));
        }
        let loader = self.scripts.iter().fold(Loader::new(), Loader::scripts);
        let loader = loading.scenario.as_deref().into_iter().fold(loader, Loader::scenario);
        let loader = loading.markers.parse().into_iter().fold(loader, Loader::markers);
        let loader = loader.draft_stands_in(loading.draft_stands_in);
        let load = |same: &[Trial]| {
            let set = |loader: Loader, (name, value): &(String, String)| loader.set(name, value);
            same[0].settings.iter().fold(loader.clone(), set).load_with_manuscript(path)
        };
        let plots: Vec<_> =
            trials.chunk_by(|a, b| a.settings == b.settings).map(load).collect::<Result<_, _>>()?;
        if !whole.is_of(plots.iter().map(|(plot, _)| &*plot.net)) {
            let cause = format!("these shards are of another plot than {}", path.display());
            return Err(Failure::Usage(cause));
        }
        let (plot, manuscript) = &plots[0];
        Ok((plot.clone(), draw::shaded(manuscript, &plot.net, &trials[0])))
    }
}
