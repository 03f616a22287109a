//! One run after another, each boiled down to what is counted.

use petriplot_engine::net::{Id, Net, Rule};
use petriplot_engine::step::{
    Close, FastSimulator, Halt, PATIENCE, Progress, Run, Wills, earliest_cut, run_seed,
};
use petriplot_syntax::plot::{MAX_STEPS, Step};

use super::{Experiment, RunError};
use crate::host::Context;

/// A fast simulator saves about three times what one that is given up wastes. It starts with this much
/// credit, can save up no more, and is dropped when it has none.
const CREDIT: u32 = 64;
const SAVING: u32 = 3;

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
    pub fired: Fired,
    /// What it cost: its firings, or the steps that it tried if those are more.
    pub work: u64,
    study_seed: u64,
    max_steps: Option<Step>,
    run: Run,
    /// The two play alike, so which of them does leaves no trace.
    fast_simulator: Option<FastSimulator<'a>>,
    credit: u32,
}

impl<'a> Playthrough<'a> {
    pub(super) fn new(experiment: &Experiment<'a>) -> Self {
        let (&Experiment { net, player, seed, .. }, max_steps) = (experiment, experiment.limit());
        let mut run = Run::new(net, 0, Wills::Simulated(player));
        if max_steps.is_none() {
            run.bound(earliest_cut(net));
        }
        Self {
            net,
            number: 0,
            seed: 0,
            close: Close::Stuck,
            steps: 0,
            fired: Fired { firings: 0, rules: Vec::new(), firsts: vec![None; net.rules.len()] },
            work: 0,
            study_seed: seed,
            max_steps,
            run,
            fast_simulator: FastSimulator::new(net, player),
            credit: CREDIT,
        }
    }

    #[inline]
    pub fn first_firing(&self, rule: Id<Rule>) -> Option<Step> {
        self.fired.firsts[rule.index()].map(Step::from)
    }

    /// Plays the run of that number. False if it is a long one that an interrupt has broken off.
    pub(super) fn play(&mut self, number: u64, context: &Context) -> Result<bool, RunError> {
        (self.number, self.seed) = (number, run_seed(self.study_seed, number));
        let end = match self.try_fast_simulator(context) {
            None => self.run(context).map_err(|halt| RunError::Halted(halt, self.seed))?,
            end => end,
        };
        let Some(end) = end else { return Ok(false) };
        (self.close, self.steps) = end;
        Ok(true)
    }

    fn try_fast_simulator(&mut self, context: &Context) -> Option<(Close, Step)> {
        let (fast_simulator, fired) =
            (self.fast_simulator.as_mut().filter(|_| self.credit > 0)?, &mut self.fired);
        fired.clear();
        // Only a `Run` can tell whether it is going round and round.
        let handover = self.max_steps.unwrap_or(earliest_cut(self.net) - 1);
        let end =
            fast_simulator.play(self.seed, self.max_steps.unwrap_or(MAX_STEPS), |rule, step| {
                fired.note(rule, step);
                let goes_on = || step < handover && !context.is_cancelled();
                (fired.firings < PATIENCE || goes_on()).then_some(())
            });
        self.work = fired.firings;
        self.credit =
            if end.is_some() { CREDIT.min(self.credit + SAVING) } else { self.credit - 1 };
        end
    }

    fn run(&mut self, context: &Context) -> Result<Option<(Close, Step)>, Halt> {
        let Self { net, run, fired, .. } = self;
        run.restart(net, self.seed);
        fired.clear();
        run.opening().outcome.fired.iter().for_each(|&rule| fired.note(rule, 0));
        let limit = self.max_steps.unwrap_or(MAX_STEPS);
        let end = loop {
            let (before, progress) = (run.state().now, run.advance(net, limit)?);
            let now = run.state().now;
            match progress {
                Progress::Fired if fired.firings >= PATIENCE && context.is_cancelled() => {
                    return Ok(None);
                }
                Progress::Fired => {
                    run.outcome().fired.iter().for_each(|&it| fired.note(it, now - 1))
                }
                Progress::Ended(ending) => break (Close::Ended(ending), now),
                Progress::Waited if run.next_wake(net).is_none() => break (Close::Stuck, before),
                Progress::Waited => break (Close::OutOfSteps, now),
            }
        };
        self.work = fired.firings.max(run.steps_tried());
        Ok(Some(end))
    }
}

/// What fired in a run.
#[derive(Clone)]
pub struct Fired {
    pub firings: u64,
    /// Each once.
    pub rules: Vec<Id<Rule>>,
    /// By rule, the step in which it first fired.
    firsts: Vec<Option<u32>>,
}

impl Fired {
    fn clear(&mut self) {
        self.firings = 0;
        self.rules.drain(..).for_each(|rule| self.firsts[rule.index()] = None);
    }

    #[inline]
    fn note(&mut self, rule: Id<Rule>, step: Step) {
        self.firings += 1;
        if let first @ None = &mut self.firsts[rule.index()] {
            *first = Some(step as u32);
            self.rules.push(rule);
        }
    }
}
