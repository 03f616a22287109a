//! One run after another, each boiled down to what is counted.

use super::Mishap;
use crate::net::{Id, Net, Player, Rule};
use crate::plot::Step;
use crate::step::{Close, Halt, Opening, Progress, Run, Sprint, Wills, run_seed};

/// A sprint saves about three times what one that is given up wastes. It starts with this much
/// credit, can save up no more, and is dropped when it has none.
const CREDIT: u32 = 64;
const SAVING: u32 = 3;

impl Close {
    /// What the last two are called beside the endings, whose names have no brackets.
    pub const UNFINISHED: [&str; 2] = ["(stuck)", "(out of steps)"];

    /// Its place in a list of so many endings and then the two others.
    pub fn index(self, endings: usize) -> usize {
        match self {
            Self::Ended(ending) => ending.index(),
            Self::Stuck => endings,
            Self::OutOfSteps => endings + 1,
        }
    }
}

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
    opening: Vec<Id<Rule>>,
    run: Run,
    /// The two play alike, so which of them does leaves no trace.
    sprint: Option<Sprint<'a>>,
    credit: u32,
}

impl<'a> Playthrough<'a> {
    pub(super) fn new(net: &'a Net, player: Id<Player>) -> Self {
        Self {
            net,
            number: 0,
            seed: 0,
            close: Close::Stuck,
            steps: 0,
            fired: Fired { firings: 0, rules: Vec::new(), firsts: vec![None; net.rules.len()] },
            opening: Opening::of(net).outcome.fired,
            run: Run::new(net, 0, Wills::Simulated(player)),
            sprint: Sprint::new(net, player),
            credit: CREDIT,
        }
    }

    #[inline]
    pub fn first_firing(&self, rule: Id<Rule>) -> Option<Step> {
        self.fired.firsts[rule.index()].map(Step::from)
    }

    /// Plays the run of that number in the simulation with this seed.
    pub(super) fn play(&mut self, seed: u64, number: u64, max_steps: Step) -> Result<(), Mishap> {
        (self.number, self.seed) = (number, run_seed(seed, number));
        (self.close, self.steps) = match self.try_sprint(max_steps) {
            Some(end) => end,
            None => self.run(max_steps).map_err(|halt| Mishap::Halted(halt, self.seed))?,
        };
        Ok(())
    }

    fn try_sprint(&mut self, max_steps: Step) -> Option<(Close, Step)> {
        let (sprint, fired) = (self.sprint.as_mut().filter(|_| self.credit > 0)?, &mut self.fired);
        fired.clear();
        let end = sprint.play(self.seed, max_steps, |rule, step| fired.note(rule, step));
        self.credit =
            if end.is_some() { CREDIT.min(self.credit + SAVING) } else { self.credit - 1 };
        end
    }

    fn run(&mut self, max_steps: Step) -> Result<(Close, Step), Halt> {
        let Self { net, run, fired, .. } = self;
        run.restart(self.seed);
        fired.clear();
        self.opening.iter().for_each(|&rule| fired.note(rule, 0));
        Ok(loop {
            let (before, progress) = (run.state().now, run.advance(net, max_steps)?);
            let now = run.state().now;
            match progress {
                Progress::Fired => {
                    run.outcome().fired.iter().for_each(|&it| fired.note(it, now - 1))
                }
                Progress::Ended(ending) => break (Close::Ended(ending), now),
                Progress::Waited if run.next_wake(net).is_none() => break (Close::Stuck, before),
                Progress::Waited => break (Close::OutOfSteps, max_steps),
            }
        })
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
