//! One run after another, each boiled down to what is counted.

use super::Mishap;
use crate::net::{Goal, Id, Net, Player, Rule};
use crate::plot::Step;
use crate::step::{Opening, Progress, Run, Wills, run_seed};

/// How a run came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Close {
    Ended(Id<Goal>),
    /// No ending holds, and with this player nothing will ever fire again.
    Stuck,
    OutOfSteps,
}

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
    pub firings: u64,
    /// The rules that fired, each once.
    pub fired: Vec<Id<Rule>>,
    /// By rule, the step in which it first fired.
    firsts: Vec<Option<u32>>,
    opening: Vec<Id<Rule>>,
    run: Run,
}

impl<'a> Playthrough<'a> {
    pub(super) fn new(net: &'a Net, player: Id<Player>) -> Self {
        Self {
            net,
            number: 0,
            seed: 0,
            close: Close::Stuck,
            steps: 0,
            firings: 0,
            fired: Vec::new(),
            firsts: vec![None; net.rules.len()],
            opening: Opening::of(net).outcome.fired,
            run: Run::new(net, 0, Wills::Simulated(player)),
        }
    }

    #[inline]
    pub fn first_firing(&self, rule: Id<Rule>) -> Option<Step> {
        self.firsts[rule.index()].map(Step::from)
    }

    /// Plays the run of that number in the simulation with this seed.
    pub(super) fn play(&mut self, seed: u64, number: u64, max_steps: Step) -> Result<(), Mishap> {
        let Self { net, run, fired, firsts, firings, .. } = self;
        (self.number, self.seed, *firings) = (number, run_seed(seed, number), 0);
        run.restart(self.seed);
        fired.drain(..).for_each(|rule| firsts[rule.index()] = None);
        let mut note = |rules: &[Id<Rule>], step: Step| {
            *firings += rules.len() as u64;
            for &rule in rules {
                if firsts[rule.index()].is_none() {
                    firsts[rule.index()] = Some(step as u32);
                    fired.push(rule);
                }
            }
        };
        note(&self.opening, 0);
        (self.close, self.steps) = loop {
            let before = run.state().now;
            match run.advance(net, max_steps).map_err(|halt| Mishap::Halted(halt, self.seed))? {
                Progress::Fired => note(&run.outcome().fired, run.state().now - 1),
                Progress::Ended(ending) => break (Close::Ended(ending), run.state().now),
                Progress::Waited if run.next_wake(net).is_none() => break (Close::Stuck, before),
                Progress::Waited => break (Close::OutOfSteps, max_steps),
            }
        };
        Ok(())
    }
}
