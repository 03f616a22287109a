//! From options to experiments, and from those to a report.

use std::io::Write;

use petriplot_engine::Plot;
use petriplot_engine::net::{Id, Net, Player};
use petriplot_engine::step::run_seed;
use petriplot_engine::trace::Trace;
use petriplot_syntax::plot::{Length, Step};

use super::{SimulateOptions, SimulateReport};
use crate::aiming;
use crate::api::Error;
use crate::api::players::{experiment, players, usual_runs, validate_runs};
use crate::host::Context;
use crate::simulate::{
    Csv, Expectation, Experiment, Extent, Filter, Loading, Log, MAX_RUNS, PRECISIONS, ReadVariable,
    Readings, Shard, Study, Tally, Trial, Watcher, horizon, judge, reading_steps, shown_variables,
    sweep,
};

/// A simulation whose options are sound. The program looks at its inputs before it plays.
#[doc(hidden)]
pub struct PreparedSimulation<'a> {
    options: &'a SimulateOptions,
    /// At each setting of the sweep.
    pub plots: Vec<Plot>,
    /// For each trial: which of the plots, who plays, and which runs count.
    setups: Vec<(usize, Id<Player>, Vec<Filter>)>,
    /// With no runs in it.
    study: Study,
    expectations: Vec<Expectation>,
    /// The steps from one reading to the next, if that is given.
    every: Option<Step>,
}

impl<'a> PreparedSimulation<'a> {
    pub fn new(plot: &Plot, options: &'a SimulateOptions) -> Result<Self, Error> {
        validate(options)?;
        let settings = sweep::settings(&options.sweeps).map_err(Error::Options)?;
        let plots = settings.iter().map(|it| plot.with_settings(it));
        let plots: Vec<_> = plots.collect::<Result<_, _>>()?;
        let (mut trials, mut setups) = (Vec::new(), Vec::new());
        for (index, net) in plots.iter().map(|plot| &*plot.net).enumerate() {
            for player in players(net, &options.players, options.all_players)? {
                let trial = Trial::new(net, player);
                let given = options.given.iter().map(|text| Filter::parse(text, &trial));
                let given = given.collect::<Result<_, _>>();
                let given = given.map_err(|cause| Error::Options(format!("--given: {cause}")))?;
                setups.push((index, player, given));
                trials.push(trial);
            }
        }
        let expectations = Expectation::all(&options.expect, &trials).map_err(Error::Options)?;
        let study = Study {
            plot: plots[0].name().into(),
            loading: Loading::of(&plots[0].net.sources),
            seed: options.seed,
            max_steps: options.max_steps.map(Into::into),
            given: options.given.clone(),
            swept: options.sweeps.iter().map(|sweep| sweep.parameter.clone()).collect(),
            has_several: trials.len() > 1,
            trials,
            is_interrupted: false,
        };
        let every =
            options.every.as_deref().map(|text| interval(text, &plots[0].net)).transpose()?;
        Ok(Self { options, plots, setups, study, expectations, every })
    }

    fn experiments(&self) -> impl Iterator<Item = Experiment<'_>> {
        let SimulateOptions { seed, max_steps, .. } = *self.options;
        self.setups.iter().map(move |(plot, player, given)| Experiment {
            given: given.clone(),
            ..experiment(&self.plots[*plot].net, *player, seed, max_steps)
        })
    }

    /// `rows` comes with whether the CSV gets a last column for a file's seal.
    pub fn play(
        &self,
        context: &Context,
        rows: Option<(&mut (dyn Write + Send), bool)>,
        partial: Option<&mut dyn FnMut(&SimulateReport)>,
    ) -> Result<SimulateReport, Error> {
        let SimulateOptions { runs, precision, shard, .. } = *self.options;
        let mut experiments: Vec<_> = self.experiments().collect();
        let all_runs = match precision {
            Some(_) => 0,
            None => runs.unwrap_or_else(|| usual_runs(&experiments, context)),
        };
        if self.options.variables || shard.is_some() || rows.is_some() {
            self.plan_readings(
                &mut experiments,
                precision.map_or(all_runs, |_| u64::MAX),
                context,
            )?;
        }
        let runs = shard.map_or(0..all_runs, |part| part.runs(all_runs));
        let total = (runs.end - runs.start).checked_mul(experiments.len() as u64);
        context.expect_runs(total.filter(|_| precision.is_none()));
        let extent = precision.map_or(Extent::Runs(runs), Extent::Precision);

        let study = self.fill(
            &experiments,
            (&extent, shard.map(|_| all_runs)),
            rows,
            Watcher::new(partial),
            context,
        )?;
        let nets = self.plots.iter().map(|it| &*it.net);
        let shard = shard.map(|part| Shard::new(study.clone(), part, all_runs, nets).text());
        let shortfall = precision
            .filter(|_| !study.is_interrupted)
            .and_then(|it| study.trials.iter().find_map(|trial| trial.tally.shortfall(it)));
        let mut report = self.report(study);
        (report.shard, report.shortfall) = (shard, shortfall);
        Ok(report)
    }

    /// Has the variables read at the same steps in all trials, for as long as most runs last.
    fn plan_readings(
        &self,
        experiments: &mut [Experiment],
        runs: u64,
        context: &Context,
    ) -> Result<(), Error> {
        let mut last = None;
        for it in experiments.iter().filter(|it| shown_variables(it.net).next().is_some()) {
            let pilot = Experiment { given: Vec::new(), ..it.clone() }.pilot(runs, context);
            last = last.max(Some(horizon(&pilot.map_err(|error| error.explained(it.net))?)));
        }
        let (Some(last), net) = (last, &self.plots[0].net) else { return Ok(()) };
        let first = net.resumed.as_ref().map_or(0, |it| it.state.now);
        let mut steps =
            reading_steps((last - first).max(0), self.every, (!net.turns).then_some(net.clock))
                .map_err(Error::Options)?;
        steps.iter_mut().for_each(|it| *it += first);
        for it in experiments {
            let cells = shown_variables(it.net).map(|variable| variable.cell).collect();
            it.readings = Readings { cells, steps: steps.clone() };
        }
        Ok(())
    }

    /// Plays the trials in order. After a cancel no other is begun. `whole` is the number of runs in all
    /// shards, if this is one.
    fn fill(
        &self,
        experiments: &[Experiment],
        (extent, whole): (&Extent, Option<u64>),
        rows: Option<(&mut (dyn Write + Send), bool)>,
        mut watcher: Watcher<SimulateReport>,
        context: &Context,
    ) -> Result<Study, Error> {
        let (mut out, is_sealed) = rows.unzip();
        let mut blank = self.study.clone();
        for (trial, it) in
            blank.trials.iter_mut().zip(experiments).filter(|it| !it.1.readings.steps.is_empty())
        {
            (trial.variables, trial.readings) =
                (ReadVariable::all(it.net), it.readings.steps.clone());
        }
        let csv = Csv::new(&blank, is_sealed == Some(true));
        if let Some(out) = &mut out {
            out.write_all(csv.header().as_bytes()).map_err(|cause| Error::Rows(cause.into()))?;
        }
        let mut study = Study { trials: Vec::new(), ..self.study.clone() };
        for (experiment, empty) in experiments.iter().zip(&blank.trials) {
            let row = &csv.rows(empty);
            let log = out.as_mut().map(|out| Log { row, out: &mut **out });
            let is_watched = watcher.is_watching();
            let mut show = |tally: &Tally| {
                watcher.offer(context, || {
                    let mut so_far = Study { is_interrupted: true, ..study.clone() };
                    so_far.trials.push(Trial { tally: tally.clone(), ..empty.clone() });
                    self.report(so_far)
                })
            };
            let show = is_watched.then_some::<&mut dyn FnMut(&Tally)>(&mut show);
            let tally = experiment.tally_with(extent, log, show, context);
            let tally = tally.map_err(|error| error.explained(experiment.net))?;
            let mut trial = Trial { tally, no_way_to: experiment.unplanned_aim(), ..empty.clone() };
            if !self.options.skips_verdicts {
                let weighed =
                    experiment.weigh_prospects(&mut trial, (experiments.len(), whole), context);
                weighed.map_err(|error| error.explained(experiment.net))?;
            }
            study.trials.push(trial);
            if context.is_cancelled() {
                study.is_interrupted = true;
                break;
            }
        }
        Ok(study)
    }

    fn report(&self, study: Study) -> SimulateReport {
        let judged = judge(&self.expectations, &study.trials);
        SimulateReport::new(study, judged, self.options.variables)
    }

    /// Of the first run that came to each ending, and of the first that was stuck, each with a name.
    pub fn traces<'s>(
        &'s self,
        report: &'s SimulateReport,
    ) -> impl Iterator<Item = (&'s Net, String, Trace)> {
        let study = &report.study;
        study.trials.iter().zip(self.experiments()).flat_map(|(trial, it)| {
            let whose = if study.has_several { study.title(trial) + " " } else { String::new() };
            let names = trial.endings.iter().map(|ending| format!("ending {}", ending.name));
            let firsts = names.chain(["stuck".into()]).zip(&trial.tally.closes);
            firsts.filter_map(move |(name, closes)| {
                let seed = run_seed(it.seed, closes.first_run?);
                let (playback, last) = aiming::playback(it.net, seed, it.player, it.limit());
                let trace = Trace::played(it.net, playback, last);
                Some((it.net, whose.clone() + &name, trace))
            })
        })
    }
}

/// In steps.
fn interval(text: &str, net: &Net) -> Result<Step, Error> {
    let steps =
        Length::parse_duration(text).map(|it| net.clock.steps(it).filter(|&steps| steps > 0));
    let cause = steps.and_then(|steps| steps.ok_or("expected a duration above 0, such as 1h"));
    cause.map_err(|cause| Error::Options(format!("--every {text}: {cause}")))
}

fn validate(options: &SimulateOptions) -> Result<(), Error> {
    validate_runs(options.runs, MAX_RUNS)?;
    let objection = match options.precision {
        Some(_) if options.runs.is_some() => "give a number of runs or a precision, not both",
        Some(_) if options.shard.is_some() => "a shard needs a number of runs, not a precision",
        Some(it) if !PRECISIONS.contains(&it) => "a precision is from 0.0000001 to below 0.5",
        _ if options.shard.is_some() && !options.expect.is_empty() => {
            "expectations are for the merged shards, not for one"
        }
        _ => return Ok(()),
    };
    Err(Error::Options(objection.into()))
}
