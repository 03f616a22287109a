//! One run after another, each boiled down to what is counted.

use petriplot_engine::net::{Id, Net, Rule};
use petriplot_engine::step::{Close, FastSimulator, Firings, Halt, earliest_cut, run_seed};
use petriplot_syntax::plot::{MAX_STEPS, Step};

use super::{Experiment, RunError};
use crate::aiming::AimedRun;

/// The run that was played last.
#[derive(Clone)]
pub struct Playthrough<'a> {
    pub net: &'a Net,
    pub number: u64,
    /// It plays this run by itself.
    pub seed: u64,
    pub close: Close,
    /// For a stuck run, until the last firing.
    pub steps: Step,
    values: Vec<i64>,
    experiment: &'a Experiment<'a>,
    simulator: FastSimulator<'a>,
    /// It takes the simulator's place for a player who aims.
    aimed: Option<Box<AimedRun<'a>>>,
}

impl<'a> Playthrough<'a> {
    pub(super) fn new(experiment: &'a Experiment<'a>) -> Self {
        let &Experiment { net, player, midway, .. } = experiment;
        let mut simulator = FastSimulator::new(net, player, midway);
        if experiment.limit().is_none() {
            simulator.bound(midway.map_or(0, |it| it.state.now) + earliest_cut(net));
        }
        let (close, values) = (Close::Stuck, Vec::new());
        Self {
            net,
            number: 0,
            seed: 0,
            close,
            steps: 0,
            values,
            experiment,
            simulator,
            aimed: None,
        }
    }

    #[inline]
    pub fn firings(&self) -> &Firings {
        self.aimed.as_ref().map_or(self.simulator.firings(), |it| &it.firings)
    }

    #[inline]
    pub fn first_firing(&self, rule: Id<Rule>) -> Option<Step> {
        self.firings().first(rule)
    }

    /// The variables at each reading that it lasted until, and those at its end.
    #[inline]
    pub fn values(&self) -> (&[i64], &[i64]) {
        self.values.split_at(self.values.len() - self.experiment.readings.cells.len())
    }

    /// What it cost: its firings, or the steps that it tried if those are more.
    pub fn work(&self) -> u64 {
        let aimed = self.aimed.as_ref().map(|it| it.run().steps_tried());
        self.firings().count.max(aimed.unwrap_or(self.simulator.steps_tried()))
    }

    /// Plays the run of that number. False if it is a long one, and `is_stopped` has broken it off.
    pub(super) fn play(
        &mut self,
        number: u64,
        is_stopped: &dyn Fn() -> bool,
    ) -> Result<bool, RunError> {
        (self.number, self.seed) = (number, run_seed(self.experiment.seed, number));
        self.run(is_stopped).map_err(|halt| RunError::Halted(halt, self.seed))
    }

    fn run(&mut self, is_stopped: &dyn Fn() -> bool) -> Result<bool, Halt> {
        let last = MAX_STEPS.min(self.experiment.max_steps);
        let Experiment { planner, midway, .. } = self.experiment;
        match planner {
            Some(planner) => {
                let is_bounded = self.experiment.limit().is_none();
                self.aimed = Some(AimedRun::new(planner, self.seed, *midway, is_bounded).into());
            }
            None => self.simulator.restart(self.seed)?,
        }
        self.values.clear();
        let mut pauses = self.experiment.readings.steps.iter().copied().filter(|&it| it <= last);
        let mut pause = pauses.next();
        loop {
            let end = match &mut self.aimed {
                Some(aimed) => aimed.advance(pause.unwrap_or(last))?,
                None => self.simulator.advance(pause.unwrap_or(last))?,
            };
            let Some((close, step)) = end else {
                if is_stopped() {
                    return Ok(false);
                }
                continue;
            };
            let is_reading = pause == Some(step);
            if is_reading {
                self.read_variables();
                pause = pauses.next();
            }
            if !is_reading || close != Close::OutOfSteps {
                (self.close, self.steps) = (close, step);
                self.read_variables();
                return Ok(true);
            }
        }
    }

    #[inline]
    fn read_variables(&mut self) {
        let cells = self.experiment.readings.cells.iter();
        let state =
            self.aimed.as_ref().map_or(self.simulator.cells(), |it| &it.run().state().cells);
        self.values.extend(cells.map(|&cell| state[cell]));
    }
}
