//! The traits through which a step asks for all that it leaves to the player and to luck.

use petriplot_syntax::plot::Step;

use super::{Cohort, Halt, Outcome, State, Taken};
use crate::net::{Chance, Conflict, Id, Net, Rule, Watch, Will};

/// What tests ask. Within a step, the same question gets the same answer.
pub trait Draws {
    fn will(&mut self, net: &Net, will: Id<Will>, now: Step) -> bool;

    fn chance(&mut self, net: &Net, chance: Id<Chance>, now: Step) -> bool;

    /// Asked only of a drawn wait, at an age at which it could go either way.
    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool;
}

/// A ready rule, with its weight as it was when the step began.
#[derive(Clone, Copy, Debug)]
pub struct Contender {
    pub rule: Id<Rule>,
    pub weight: f64,
}

/// What the scheduler asks. Each list has at least two entries, and the answer is an index.
pub trait Choices: Draws {
    /// Whether every choice is tried in turn, as in a search, and not drawn. Then equal tokens stay
    /// together, and it pays to drop rules that can no longer fire before the next turn is chosen.
    const BRANCHES: bool;

    /// Whether the outcome keeps what is said and done. A search has no use for it.
    const IS_HEARD: bool = !Self::BRANCHES;

    fn next_conflict(&mut self, net: &Net, open: &[Id<Conflict>], now: Step) -> usize;

    /// None if the player is yet to answer.
    fn winner(
        &mut self,
        net: &Net,
        conflict: Id<Conflict>,
        rivals: &[Contender],
        now: Step,
    ) -> Option<usize>;

    /// May reorder the rules that came through the conflicts, of which there can be any number.
    fn line_up(&mut self, _: &Net, _waiting: &mut Vec<Contender>, _: Step) -> Result<(), Halt> {
        Ok(())
    }

    /// Which rule has the next turn: one of those from `first` on, which have the highest priority.
    fn next_turn(
        &mut self,
        net: &Net,
        waiting: &[Contender],
        first: usize,
        state: &State,
        so_far: &Outcome,
    ) -> Result<usize, Halt>;

    /// The tokens that a script says are to be taken in this step.
    fn dictated(&self, _now: Step) -> &[Taken] {
        &[]
    }

    /// One decision on the way to choosing the tokens that `rule` takes. No weight is 0.
    fn pick(&mut self, net: &Net, rule: Id<Rule>, weights: &[f64]) -> usize;
}

/// Answers from the state alone: no will is on, and no chance comes up.
pub struct Known;

impl Draws for Known {
    fn will(&mut self, _: &Net, _: Id<Will>, _: Step) -> bool {
        false
    }

    fn chance(&mut self, _: &Net, _: Id<Chance>, _: Step) -> bool {
        false
    }

    fn has_run_out(&mut self, _: &Net, watch: Watch, cohort: &Cohort, _: Step) -> bool {
        cohort.run_out & watch.bit != 0
    }
}

/// For a step in which all that is left to choose is which tokens to take.
pub struct OnlyTokens<P>(pub P);

/// The part of [`Choices`] that gives rules their tokens.
pub trait Picks {
    fn dictated(&self) -> &[Taken] {
        &[]
    }

    fn pick(&mut self, net: &Net, rule: Id<Rule>, weights: &[f64]) -> usize;
}

/// A function that picks one of so many ways.
impl<F: FnMut(usize) -> usize> Picks for F {
    fn pick(&mut self, _: &Net, _: Id<Rule>, weights: &[f64]) -> usize {
        self(weights.len())
    }
}

impl<P> Draws for OnlyTokens<P> {
    fn will(&mut self, net: &Net, will: Id<Will>, now: Step) -> bool {
        Known.will(net, will, now)
    }

    fn chance(&mut self, net: &Net, chance: Id<Chance>, now: Step) -> bool {
        Known.chance(net, chance, now)
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        Known.has_run_out(net, watch, cohort, now)
    }
}

impl<P: Picks> Choices for OnlyTokens<P> {
    const BRANCHES: bool = true;
    const IS_HEARD: bool = true;

    fn next_conflict(&mut self, _: &Net, _: &[Id<Conflict>], _: Step) -> usize {
        0
    }

    fn winner(&mut self, _: &Net, _: Id<Conflict>, _: &[Contender], _: Step) -> Option<usize> {
        Some(0)
    }

    fn next_turn(
        &mut self,
        _: &Net,
        _: &[Contender],
        first: usize,
        _: &State,
        _: &Outcome,
    ) -> Result<usize, Halt> {
        Ok(first)
    }

    fn dictated(&self, _: Step) -> &[Taken] {
        self.0.dictated()
    }

    fn pick(&mut self, net: &Net, rule: Id<Rule>, weights: &[f64]) -> usize {
        self.0.pick(net, rule, weights)
    }
}
