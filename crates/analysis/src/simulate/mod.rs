//! Monte Carlo: many sampled plays, counted.
//!
//! A [`Trial`] is one player on one setting of a plot, and a [`Study`] is the trials of one
//! command. They hold names and counts but no net, so shards merge without the plot.

mod compare;
mod csv;
mod playthrough;
mod prospects;
mod rounds;
mod shards;
mod spread;
mod stats;
mod study;
mod subject;
pub mod sweep;
mod tally;
mod times;
mod variables;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

pub use compare::{Comparison, Figure, Pairing};
pub use csv::Csv;
pub use playthrough::Playthrough;
pub use prospects::{Prospect, played_by};
pub use rounds::{Watcher, rounds};
pub use shards::{Shard, ShardPart, merge};
pub use spread::spread;
pub use stats::{Share, Z};
pub use study::{Loading, ReadVariable, Study, Title, Trial};
pub use subject::{Expectation, Filter, Judged, Judgement, Subject, judge, parse_share};
pub use sweep::Sweep;
pub use tally::Tally;
pub use times::{Histogram, Times};
pub use variables::{Readings, Values, horizon, reading_steps, shown_variables};

use petriplot_engine::net::{Id, Named, Net, Player};

use crate::aiming::{AimedRun, Planner};
use crate::api::Error;
use crate::explore::Budget;
use crate::host::Context;
pub use petriplot_engine::step::Close;
use petriplot_engine::step::{Halt, Midway, run_seed};
use petriplot_syntax::plot::{NEVER, Step};

/// Run numbers stay exact in JSON.
pub const MAX_RUNS: u64 = 1 << 53;
/// No step is the last: a run is cut off only if it goes round and round.
pub const USUAL_MAX_STEPS: Step = NEVER;
/// See [`Experiment::pilot`].
const PILOT: u64 = 200;
const FEWEST_RUNS: u64 = 10;
/// Planning takes far longer than playing.
const USUAL_AIMED_RUNS: u64 = 1000;
/// A run that is cut off tells little, so less is spent on such runs.
const CUT_OFF_COST: u64 = 10;

/// The precisions that may be asked for.
pub const PRECISIONS: Range<f64> = 1e-7..0.5;
/// Towards a precision, runs are played in thousands.
const ROUND: u64 = 1000;
/// If none of so many runs meets the conditions, no precision will be reached.
const HOPELESS: u64 = 10_000_000;

#[derive(Clone, Debug)]
pub enum Extent {
    /// The runs with these numbers.
    Runs(Range<u64>),
    /// As many as bring every ending's margin down to this.
    Precision(f64),
}

#[derive(Clone)]
pub struct Experiment<'a> {
    pub net: &'a Net,
    pub player: Id<Player>,
    pub seed: u64,
    pub max_steps: Step,
    /// Only the runs that meet all of these are counted.
    pub given: Vec<Filter>,
    /// Where the runs start, if not at the beginning.
    pub midway: Option<&'a Midway>,
    pub readings: Readings,
    /// For a player who aims.
    pub planner: Option<Arc<Planner<'a>>>,
}

/// Where a row for each counted run goes, in the order of their numbers.
pub struct Log<'a> {
    pub row: &'a (dyn Fn(&Playthrough, &mut String) + Sync),
    pub out: &'a mut (dyn Write + Send),
}

#[derive(Debug)]
pub enum RunError {
    /// In the run with this seed.
    Halted(Halt, u64),
    Unlogged(io::Error),
}

impl RunError {
    pub fn explained(self, net: &Net) -> Error {
        match self {
            Self::Halted(halt, seed) => Error::Run { seed, cause: halt.error(net) },
            Self::Unlogged(cause) => Error::Rows(cause.into()),
        }
    }
}

impl<'a> Experiment<'a> {
    /// With seed 0, counting every run and reading no variable.
    pub fn new(net: &'a Net, player: Id<Player>) -> Self {
        let (max_steps, given, readings) = (USUAL_MAX_STEPS, Vec::new(), Readings::default());
        let planner = Planner::of(net, player).map(Arc::new);
        Self { net, player, seed: 0, max_steps, given, midway: None, readings, planner }
    }

    /// The name of the ending that the player aims at, if it finds no way there in the first runs.
    pub fn unplanned_aim(&self) -> Option<String> {
        let planner = self.planner.as_ref()?;
        let run = |number| AimedRun::new(planner, run_seed(self.seed, number), self.midway, true);
        let finds_way = (0..FEWEST_RUNS).any(|number| run(number).finds_way());
        (!finds_way).then(|| self.net.endings[planner.ending].name().into())
    }

    /// The last step, if one is set.
    pub fn limit(&self) -> Option<Step> {
        Some(self.max_steps).filter(|&it| it != USUAL_MAX_STEPS)
    }

    pub fn blank_tally(&self) -> Tally {
        let Readings { cells, steps } = &self.readings;
        let values = vec![Values::default(); cells.len() * (steps.len() + 1)];
        Tally { values, ..Tally::new(self.net) }
    }

    /// The first of so many runs in all, which tell every shard the same about the rest.
    pub fn pilot(&self, runs: u64, context: &Context) -> Result<Tally, RunError> {
        self.tally(&Extent::Runs(0..runs.min(PILOT)), None, &context.quiet())
    }

    /// At most `most`, and a round number that takes about so many `firings` if that is fewer.
    pub fn affordable_runs(&self, most: u64, firings: u64, context: &Context) -> u64 {
        let most = if self.planner.is_some() { most.min(USUAL_AIMED_RUNS) } else { most };
        let (mut run, mut played, mut work) = (Playthrough::new(self), 0, 0);
        // A hundredth of the runs, or of the work, shows how long they are.
        // A run that cannot go on is reported when it is played in earnest.
        while played < FEWEST_RUNS.max(most / 100)
            && work < firings / 100
            && run.play(played, &|| context.is_cancelled()).is_ok_and(|is_over| is_over)
        {
            played += 1;
            work += run.work() * if run.close == Close::OutOfSteps { CUT_OFF_COST } else { 1 };
        }
        let Some(runs) = (firings * played).checked_div(work) else { return most };
        let runs = runs.max(FEWEST_RUNS);
        most.min(runs - runs % 10_u64.pow(runs.ilog10()))
    }

    /// Up to so many runs on this thread, until the budget is spent or one is cut off. One that
    /// cannot go on is played and not counted.
    pub fn tally_within(&self, runs: u64, budget: &Budget) -> Tally {
        let (mut run, mut tally) = (Playthrough::new(self), self.blank_tally());
        let is_spent = || budget.look().is_err();
        while tally.played < runs && tally.cut_off() == 0 && !is_spent() {
            match run.play(tally.played, &is_spent) {
                Ok(true) => tally.count(&run),
                Ok(false) => break,
                Err(_) => {}
            }
            tally.played += 1;
        }
        tally
    }

    /// Each run has a seed of its own, so the threads have no say in the result.
    pub fn tally(
        &self,
        extent: &Extent,
        log: Option<Log>,
        context: &Context,
    ) -> Result<Tally, RunError> {
        self.tally_with(extent, log, None, context)
    }

    /// The same, and pauses now and then to `show` the counts so far.
    pub fn tally_with(
        &self,
        extent: &Extent,
        mut log: Option<Log>,
        mut show: Option<&mut dyn FnMut(&Tally)>,
        context: &Context,
    ) -> Result<Tally, RunError> {
        let mut tally = self.blank_tally();
        let mut play = |runs, tally: &mut Tally| {
            for round in rounds(runs, u64::MAX, show.is_some(), context) {
                self.play(round, tally, log.as_mut(), context)?;
                show.iter_mut().for_each(|show| show(tally));
            }
            Ok(())
        };
        let precision = match *extent {
            Extent::Precision(precision) => precision,
            Extent::Runs(ref runs) => return play(runs.clone(), &mut tally).map(|()| tally),
        };
        while !context.is_cancelled()
            && tally.noise() > precision
            // More runs would be cut off as often.
            && tally.least_doubt() <= precision
            && (tally.runs > 0 || tally.played < HOPELESS)
        {
            // A margin shrinks with the root of the runs. An early one is not trusted too far.
            let excess = tally.noise() / precision;
            let wanted = (tally.played as f64 * (excess * excess).min(10.0)) as u64;
            let runs = tally.played..(wanted / ROUND + 1) * ROUND;
            play(runs, &mut tally)?;
        }
        Ok(tally)
    }

    fn play(
        &self,
        runs: Range<u64>,
        total: &mut Tally,
        log: Option<&mut Log>,
        context: &Context,
    ) -> Result<(), RunError> {
        let row = log.as_ref().map(|log| log.row);
        let queue = log.map(|log| Mutex::new(Queue::new(&mut *log.out, runs.start)));
        let first = Playthrough::new(self);
        let worker = || (first.clone(), self.blank_tally());
        let workers = spread(runs, context, worker, |(run, tally), batch| {
            let mut rows = String::new();
            for number in batch.clone() {
                if !run.play(number, &|| context.is_cancelled())? {
                    return Ok(());
                }
                tally.played += 1;
                match Filter::all_hold(&self.given, run) {
                    Some(true) => {
                        tally.count(run);
                        row.inspect(|row| row(run, &mut rows));
                    }
                    Some(false) => {}
                    None => tally.undecided += 1,
                }
            }
            let Some(queue) = &queue else { return Ok(()) };
            let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
            queue.add(batch, rows).map_err(RunError::Unlogged)
        })?;
        workers.iter().for_each(|(_, tally)| total.add(tally));
        Ok(())
    }
}

/// Holds back the rows of a batch until those before it are written.
struct Queue<W> {
    out: W,
    next: u64,
    early: BTreeMap<u64, (u64, String)>,
}

impl<W: Write> Queue<W> {
    fn new(out: W, next: u64) -> Self {
        Self { out, next, early: BTreeMap::new() }
    }

    fn add(&mut self, batch: Range<u64>, rows: String) -> io::Result<()> {
        self.early.insert(batch.start, (batch.end, rows));
        while let Some((end, rows)) = self.early.remove(&self.next) {
            self.out.write_all(rows.as_bytes())?;
            self.next = end;
        }
        Ok(())
    }
}
