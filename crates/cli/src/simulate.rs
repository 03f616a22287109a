//! `petriplot simulate`.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::api::{PreparedSimulation, ShardPart, SimulateOptions, Sweep};
use petriplot_analysis::simulate::{PRECISIONS, parse_share, sweep};
use petriplot_engine::{Loader, Plot};
use petriplot_render::draw;

use super::arguments::{FromSave, PlotFile};
use super::destination::{Output, Permit, is_standard, keep_apart};
use super::exit::{Exit, Failure, Status};
use super::output::{complain, print, show_diagnostics};
use super::saving::{Draft, save};
use super::seal::Kind;
use super::study::{ReportOptions, Runs};
use super::traces::TraceFolder;

/// Play a plot many times, and show how often each ending comes
#[derive(Args)]
#[command(after_help = "Examples:
  petriplot simulate pub.xml --player thief --runs 1000000
  petriplot simulate pub.xml --all-players --report pub.html
  petriplot simulate pub.xml --sweep brawl=5m..20m/5m --precision 0.5%
  petriplot simulate pub.xml --given guards-come --expect \"ashes < 30%\"")]
pub struct Simulate {
    #[command(flatten)]
    plot: PlotFile,
    #[command(flatten)]
    from: FromSave,
    #[command(flatten)]
    runs: Runs,
    /// In place of --runs, play until every ending's share is known to within this, such as 0.5%
    #[arg(long, value_name = "SHARE", value_parser = precision, conflicts_with = "runs")]
    precision: Option<f64>,
    /// Count only the runs with this action or ending, or with "not NAME" those without
    #[arg(long, value_name = "NAME")]
    given: Vec<String>,
    /// Try a parameter at each of some values: brawl=5m,8m or brawl=5m..20m/5m. Twice, all pairs
    #[arg(long = "sweep", value_name = "NAME=VALUES")]
    sweeps: Vec<Sweep>,
    /// Play only the Kth of N parts of the runs, and print it for `petriplot merge`
    #[arg(long, value_name = "K/N", requires = "seed")]
    #[arg(conflicts_with_all = ["precision", "expectations", "report", "actions", "variables"])]
    shard: Option<ShardPart>,
    /// Write a row for each run; with -, to standard output in place of the summary
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,
    /// How often to read the variables, such as 1d [default: up to 32 times in a story]
    #[arg(long, value_name = "DURATION")]
    every: Option<String>,
    #[command(flatten)]
    traces: TraceFolder,
    #[command(flatten)]
    reporting: ReportOptions,
}

fn precision(text: &str) -> Result<f64, String> {
    match parse_share(text)? {
        share if PRECISIONS.contains(&share) => Ok(share),
        _ => Err("expected a share from 0.00001% to below 50%, such as 0.5%".into()),
    }
}

impl Simulate {
    pub fn run(self) -> Exit {
        let (plot, options) = (self.load()?, self.options());
        let simulation = PreparedSimulation::new(&plot, &options)?;
        let permit = Permit::named(plot.name(), self.reporting.force);
        let permit = simulation.plots.iter().fold(permit, |all, it| all.reading(&it.net.sources));
        let outputs = [
            ("--csv", self.csv.as_deref()),
            ("--report", self.reporting.report.as_deref()),
            ("--shard", self.shard.map(|_| "-".as_ref())),
        ];
        keep_apart(&outputs, self.reporting.json && self.shard.is_none())?;
        let page = self.reporting.page(&permit)?;
        let csv = self.csv.as_deref().map(|path| permit.result(path, Kind::Csv)).transpose()?;
        self.traces.validate()?;

        let is_piped = csv.as_ref().is_some_and(Output::is_standard);
        let (report, rows) = self.runs.play(|context| match csv {
            None => Ok((simulation.play(context, None, None)?, None)),
            Some(csv) => Draft::streamed(csv, |out| {
                Ok(simulation.play(context, Some((out, !is_piped)), None)?)
            }),
        })?;
        let status = match &report.shard {
            Some(shard) => {
                print(shard)?;
                save(Vec::from_iter(rows))?;
                Status::judged(false, report.is_complete())
            }
            None => {
                let first = page.as_ref().map(|_| &report.study.trials[0]);
                let pictures = first.map(|it| draw::Pictures::of(&plot, it)).unwrap_or_default();
                self.reporting.show(&report, (page, pictures), rows, is_piped)?
            }
        };
        self.traces.write(&permit, &self.plot.path, simulation.traces(&report))?;
        if let Some(cause) = report.shortfall {
            complain(format!("{cause}, so --precision was not reached"));
        }
        Ok(status)
    }

    /// At the first setting of the sweep, since a parameter's default may not suit the others.
    fn load(&self) -> Result<Plot, Failure> {
        if let Some(both) = self.sweeps.iter().find(|it| self.plot.sets(&it.parameter)) {
            return Err(Failure::Usage(format!("`{}` is both set and swept", both.parameter)));
        }
        let settings = sweep::settings(&self.sweeps).map_err(Failure::Usage)?;
        let set = |loader: Loader, &(parameter, value): &(&str, &str)| loader.set(parameter, value);
        let plot = settings[0]
            .iter()
            .fold(self.from.set_on(self.plot.loader()), set)
            .load(&self.plot.path)?;
        show_diagnostics(plot.warnings());
        Ok(plot)
    }

    fn options(&self) -> SimulateOptions {
        let mut options = SimulateOptions::default();
        options.runs = self.runs.runs;
        options.precision = self.precision;
        options.seed = self.runs.seed.get();
        options.players = self.runs.players.clone();
        options.all_players = self.runs.all_players;
        options.max_steps = self.runs.max_steps;
        options.given = self.given.clone();
        options.sweeps = self.sweeps.clone();
        options.expect = self.reporting.expectations.clone();
        options.shard = self.shard;
        options.variables = self.reporting.shows_variables();
        options.every = self.every.clone();
        // The rows are all that is shown then, and they hold no verdict.
        options.skips_verdicts = self.csv.as_deref().is_some_and(is_standard)
            && self.reporting.report.is_none()
            && options.expect.is_empty();
        options
    }
}
