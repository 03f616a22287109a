//! What the moves through a step have done so far. It only grows, so it is taken back by cutting it
//! short.

use petriplot_engine::net::{Conflict, Id, Net, Rule};
use petriplot_engine::step::{Outcome, Scheduler, View};

use super::inputs::{self, Inputs};

#[derive(Clone)]
pub struct Log<'a> {
    pub net: &'a Net,
    pub inputs: Inputs<'a>,
    pub scheduler: Scheduler,
    /// Each rule that fired, and each at the first moment when it could not.
    pub turns: Vec<(Id<Rule>, bool)>,
    /// Each conflict with its winner and one of the losers, which may not be ready.
    pub defeats: Vec<(Id<Conflict>, Id<Rule>, Id<Rule>)>,
}

#[derive(Clone, Copy, Default)]
pub struct Mark {
    inputs: inputs::Mark,
    lengths: [usize; 6],
}

impl<'a> Log<'a> {
    pub fn new(net: &'a Net) -> Self {
        let (scheduler, turns, defeats) = Default::default();
        Self { net, inputs: Inputs::new(net), scheduler, turns, defeats }
    }

    pub fn mark(&self) -> Mark {
        let (Self { turns, defeats, .. }, Outcome { fired, effects, taken, arrived, .. }) =
            (self, &self.scheduler.outcome);
        let lengths =
            [turns.len(), defeats.len(), fired.len(), effects.len(), taken.len(), arrived.len()];
        Mark { inputs: self.inputs.mark(), lengths }
    }

    pub fn undo(&mut self, Mark { inputs, lengths }: Mark) {
        let Outcome { ready, winners, turns, fired, effects, taken, cleared, arrived, round } =
            &mut self.scheduler.outcome;
        self.inputs.undo(inputs);
        self.turns.truncate(lengths[0]);
        self.defeats.truncate(lengths[1]);
        fired.truncate(lengths[2]);
        effects.truncate(lengths[3]);
        taken.truncate(lengths[4]);
        arrived.truncate(lengths[5]);
        // These are filled only after the last move.
        ready.clear();
        winners.clear();
        turns.clear();
        cleared.clear();
        *round = 0;
    }

    /// Lists the winners and the turns by which the scheduler makes the same step, now that the
    /// inputs tell which rules are ready.
    pub fn write_order(&mut self, start: View) {
        let Outcome { winners, turns, fired, .. } = &mut self.scheduler.outcome;
        let is_ready = |rule: Id<Rule>| {
            self.inputs.all_hold_by_default(start, &start.net.rules[rule].open_tests)
        };
        for &(conflict, winner, loser) in &self.defeats {
            if winners.last() != Some(&(conflict, winner)) && is_ready(loser) {
                winners.push((conflict, winner));
            }
        }
        for &(rule, fires) in &self.turns {
            if fires || (is_ready(rule) && !fired.contains(&rule)) {
                turns.push(rule);
            }
        }
    }

    pub fn require_ready(&mut self, start: View, rule: Id<Rule>, is_ready: bool) -> bool {
        self.inputs.require_all(start, &self.net.rules[rule].open_tests, is_ready)
    }
}
