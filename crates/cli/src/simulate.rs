//! `petriplot simulate`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::host::Context;
use petriplot_analysis::simulate::{
    Experiment, Extent, Filter, Loading, Log, Part, RunError, Shard, Study, Trial, parse_share,
};
use petriplot_engine::Plot;
use petriplot_engine::step::run_seed;
use petriplot_engine::trace::Trace;
use petriplot_render::draw;
use petriplot_render::report::simulation::Csv;
use petriplot_syntax::plot::Manuscript;

use super::arguments::PlotFile;
use super::destination::{Output, Permit, is_standard, keep_apart};
use super::exit::{Exit, Failure, Status};
use super::output::{complain, print, show_diagnostics};
use super::saving::{Draft, save};
use super::seal::Kind;
use super::study::{ReportOptions, Runs, failure};
use super::sweep::{MAX_SETTINGS, Sweep};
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
    runs: Runs,
    /// In place of --runs, play until every ending's share is known to within this, such as 0.5%
    #[arg(long, value_name = "SHARE", value_parser = precision, conflicts_with = "runs")]
    precision: Option<f64>,
    /// Count only the runs with this action or ending, or with "not NAME" those without
    #[arg(long, value_name = "NAME")]
    given: Vec<String>,
    /// Try a parameter at each of some values: brawl=5m,8m or brawl=5m..20m/5m. Twice, all pairs
    #[arg(long = "sweep", value_name = "NAME=VALUES", value_parser = Sweep::parse)]
    sweeps: Vec<Sweep>,
    /// Play only the Kth of N parts of the runs, and print it for `petriplot merge`
    #[arg(long, value_name = "K/N", requires = "seed")]
    #[arg(conflicts_with_all = ["precision", "expectations", "report", "actions"])]
    shard: Option<Part>,
    /// Write a row for each run; with -, to standard output in place of the summary
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    traces: TraceFolder,
    #[command(flatten)]
    reporting: ReportOptions,
}

fn precision(text: &str) -> Result<f64, String> {
    match parse_share(text)? {
        share @ 1e-7..0.5 => Ok(share),
        _ => Err("expected a share from 0.00001% to below 50%, such as 0.5%".into()),
    }
}

impl Simulate {
    pub fn run(self) -> Exit {
        let (plots, manuscript) = self.load()?;
        let (mut study, experiments) = self.plan(&plots)?;
        let permit = Permit::new(&plots[0].net, self.reporting.force);
        let permit = plots[1..].iter().fold(permit, |permit, it| permit.reading(&it.net.sources));
        let outputs = [
            ("--csv", self.csv.as_deref()),
            ("--report", self.reporting.report.as_deref()),
            ("--shard", self.shard.map(|_| "-".as_ref())),
        ];
        keep_apart(&outputs, self.reporting.json && self.shard.is_none())?;
        let page = self.reporting.validate(&study, &permit)?;
        let csv = self.csv.as_deref().map(|path| permit.result(path, Kind::Csv)).transpose()?;
        self.traces.validate()?;

        let runs = if self.precision.is_some() { 0 } else { self.runs.count(&experiments) };
        let is_piped = csv.as_ref().is_some_and(Output::is_standard);
        let rows = match csv {
            None => self.play(&mut study, &experiments, runs, None).map(|()| None)?,
            Some(csv) => {
                Draft::streamed(csv, |out| self.play(&mut study, &experiments, runs, Some(out)))?
            }
        };
        if let Some(part) = self.shard {
            let status = if study.is_interrupted { Status::Limited } else { Status::Done };
            let shard = Shard::new(study, part, runs, plots.iter().map(|it| &*it.net));
            print(&format!("{}\n", serde_json::json!(shard)))?;
            save(Vec::from_iter(rows))?;
            return self.write_traces(&shard.study, &experiments, &permit).map(|()| status);
        }
        let first = study.trials.first().filter(|_| self.reporting.report.is_some());
        let drawing = first.and_then(|trial| draw::shaded(&manuscript, &plots[0].net, trial));
        let status = self.reporting.show(&study, (page, drawing), rows, is_piped)?;
        self.write_traces(&study, &experiments, &permit)?;
        let shortfall = self
            .precision
            .and_then(|it| study.trials.iter().find_map(|trial| trial.tally.shortfall(it)));
        if let (Status::Done, Some(cause)) = (status, shortfall) {
            complain(format!("{cause}, so --precision was not reached"));
            return Ok(Status::Limited);
        }
        Ok(status)
    }

    /// The plot at each setting of the sweep, and the manuscript of the first.
    fn load(&self) -> Result<(Vec<Plot>, Manuscript), Failure> {
        let count = self.sweeps.iter().fold(1, |count, it| it.values.len().saturating_mul(count));
        let objection = match &self.sweeps[..] {
            [_, _, _, ..] => Some("--sweep takes one or two parameters".into()),
            [a, b] if a.parameter == b.parameter => {
                Some(format!("`{}` is swept twice", a.parameter))
            }
            _ => (count > MAX_SETTINGS)
                .then(|| format!("--sweep makes {count} settings; the most is {MAX_SETTINGS}")),
        };
        objection.map_or(Ok(()), |objection| Err(Failure::Usage(objection)))?;
        if let Some(both) = self.sweeps.iter().find(|it| self.plot.sets(&it.parameter)) {
            return Err(Failure::Usage(format!("`{}` is both set and swept", both.parameter)));
        }
        let mut loaders = vec![self.plot.loader()];
        for Sweep { parameter, values } in &self.sweeps {
            let each = loaders
                .iter()
                .flat_map(|it| values.iter().map(|value| it.clone().set(parameter, value)));
            loaders = each.collect();
        }
        let (first, manuscript) = loaders[0].load_with_manuscript(&self.plot.path)?;
        let others = loaders[1..].iter().map(|it| it.load(&self.plot.path));
        let plots: Vec<_> = [Ok(first)].into_iter().chain(others).collect::<Result<_, _>>()?;
        show_diagnostics(plots[0].warnings());
        Ok((plots, manuscript))
    }

    /// The study with no runs in it, and what will fill each of its trials.
    fn plan<'a>(&self, plots: &'a [Plot]) -> Result<(Study, Vec<Experiment<'a>>), Failure> {
        let (seed, mut trials, mut experiments) = (self.runs.seed.get(), Vec::new(), Vec::new());
        for net in plots.iter().map(|plot| &*plot.net) {
            for player in self.runs.players(net)? {
                let trial = Trial::new(net, player);
                let given = self.given.iter().map(|text| Filter::parse(text, &trial));
                let given = given.collect::<Result<_, _>>();
                let given = given.map_err(|cause| Failure::Usage(format!("--given: {cause}")))?;
                experiments.push(Experiment { given, ..self.runs.experiment(net, player, seed) });
                trials.push(trial);
            }
        }
        let study = Study {
            plot: plots[0].name().into(),
            loading: Loading::of(&plots[0].net.sources),
            seed,
            max_steps: self.runs.max_steps.map(Into::into),
            given: self.given.clone(),
            swept: self.sweeps.iter().map(|sweep| sweep.parameter.clone()).collect(),
            has_several: trials.len() > 1,
            trials,
            is_interrupted: false,
        };
        Ok((study, experiments))
    }

    fn play(
        &self,
        study: &mut Study,
        experiments: &[Experiment],
        runs: u64,
        mut out: Option<&mut (dyn Write + Send)>,
    ) -> Result<(), Failure> {
        let runs = self.shard.map_or(0..runs, |part| part.runs(runs));
        let total = (runs.end - runs.start).checked_mul(experiments.len() as u64);
        let extent = self.precision.map_or(Extent::Runs(runs), Extent::Precision);
        let csv = Csv::new(study, self.csv.as_deref().is_some_and(|path| !is_standard(path)));
        let mut fill = |index: usize, context: &Context| {
            let (experiment, mut trial) = (&experiments[index], study.trials[index].clone());
            if let Some(out) = out.as_mut().filter(|_| index == 0) {
                out.write_all(csv.header().as_bytes()).map_err(RunError::Unlogged)?;
            }
            let row = &csv.rows(&trial);
            let log = out.as_mut().map(|out| Log { row, out: &mut **out });
            trial.tally = experiment.tally(&extent, log, context)?;
            experiment.weigh_prospects(&mut trial, experiments.len(), context);
            Ok(trial)
        };
        let total = total.filter(|_| self.precision.is_none());
        (study.trials, study.is_interrupted) = self.runs.play(total, |context| {
            let begun = (0..experiments.len()).take_while(|&it| it == 0 || !context.is_cancelled());
            let trials = begun
                .map(|it| fill(it, context).map_err(|error| failure(experiments[it].net, error)));
            Ok((trials.collect::<Result<_, _>>()?, context.is_cancelled()))
        })?;
        Ok(())
    }

    /// Of the first run that came to each ending, and of the first that was stuck.
    fn write_traces(
        &self,
        study: &Study,
        experiments: &[Experiment],
        permit: &Permit,
    ) -> Result<(), Failure> {
        let traces = study.trials.iter().zip(experiments).flat_map(|(trial, it)| {
            let whose = if study.has_several { study.title(trial) + " " } else { String::new() };
            let names = trial.endings.iter().map(|ending| format!("ending {}", ending.name));
            let firsts = names.chain(["stuck".into()]).zip(&trial.tally.closes);
            firsts.filter_map(move |(name, closes)| {
                let seed = run_seed(it.seed, closes.first_run?);
                let trace = Trace::simulated(it.net, seed, it.player, it.limit());
                Some((it.net, whose.clone() + &name, trace))
            })
        });
        self.traces.write(permit, &self.plot.path, traces)
    }
}
