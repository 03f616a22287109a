//! A step made again, with the same wills and luck but fewer rules.

use std::collections::BTreeSet;

use petriplot_engine::net::{Chance, Conflict, Id, Net, Rule, Watch, Will};
use petriplot_engine::step::{
    Choices, Cohort, Contender, Draws, Halt, Known, Outcome, Scheduler, State, Taken,
};
use petriplot_syntax::plot::Step;

use crate::explore::{Budget, Limit, Successor, Trail};

/// What is to differ from the step as it was.
#[derive(Clone, Copy)]
pub struct Retake<'r> {
    /// Those that may fire, besides the instant ones.
    rules: &'r [Id<Rule>],
    /// An instant rule that does not fire.
    barred: Option<Id<Rule>>,
    /// One that only takes what set it off. Barring it may do no more than put it off.
    disarmed: Option<Id<Rule>>,
}

impl<'r> Retake<'r> {
    pub fn only(rules: &'r [Id<Rule>]) -> Self {
        Self { rules, barred: None, disarmed: None }
    }

    pub fn barring(rules: &'r [Id<Rule>], instant: Id<Rule>) -> Self {
        Self { barred: Some(instant), ..Self::only(rules) }
    }

    pub fn disarming(rules: &'r [Id<Rule>], instant: Id<Rule>) -> Self {
        Self { disarmed: Some(instant), ..Self::only(rules) }
    }
}

pub struct Stage<'a> {
    plot: &'a Net,
    /// The plot, but for the instant rule that a retake changes.
    net: Net,
    scheduler: Scheduler,
    /// The rules that never stop firing once they are disarmed.
    restless: BTreeSet<Id<Rule>>,
}

impl<'a> Stage<'a> {
    pub fn new(plot: &'a Net) -> Self {
        Self { plot, net: plot.clone(), scheduler: Scheduler::default(), restless: BTreeSet::new() }
    }

    /// Where the step can lead. None if it cannot be made in that way.
    pub fn play(
        &mut self,
        step: &Successor,
        Retake { rules, barred, disarmed }: Retake,
        budget: &mut Budget,
    ) -> Result<Option<Vec<State>>, Limit> {
        if disarmed.is_some_and(|rule| self.restless.contains(&rule)) {
            return Ok(None);
        }
        self.net.instants.retain(|&rule| Some(rule) != barred);
        if let Some(id) = disarmed {
            let rule = &mut self.net.rules[id];
            (rule.puts, rule.clears, rule.body) = Default::default();
        }
        let states = self.each_way(step, rules, budget);
        if barred.is_some() {
            self.net.instants.clone_from(&self.plot.instants);
        }
        if let Some(id) = disarmed {
            self.net.rules[id] = self.plot.rules[id].clone();
            self.restless.extend(matches!(states, Ok(None)).then_some(id));
        }
        states
    }

    fn each_way(
        &mut self,
        step: &Successor,
        rules: &[Id<Rule>],
        budget: &mut Budget,
    ) -> Result<Option<Vec<State>>, Limit> {
        let (mut choices, mut states) = (AsBefore { step, picks: Trail::default() }, Vec::new());
        loop {
            let mut state = step.expired.clone();
            let made = self.scheduler.step(&self.net, &mut state, rules, &mut choices);
            budget.spend(1 + self.scheduler.outcome.fired.len())?;
            if made.is_err() {
                return Ok(None);
            }
            states.push(state);
            if !choices.picks.advance() {
                return Ok(Some(states));
            }
        }
    }
}

/// Where a rule cannot take the tokens that it took before, it takes them in every way.
struct AsBefore<'s> {
    step: &'s Successor<'s>,
    picks: Trail,
}

impl Draws for AsBefore<'_> {
    fn will(&mut self, _: &Net, will: Id<Will>, _: Step) -> bool {
        self.step.wills.contains(&will)
    }

    fn chance(&mut self, _: &Net, chance: Id<Chance>, _: Step) -> bool {
        self.step.chances.contains(&(chance, true))
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        Known.has_run_out(net, watch, cohort, now)
    }
}

impl Choices for AsBefore<'_> {
    const BRANCHES: bool = true;

    // Rules that fired together are in no open conflict.
    fn next_conflict(&mut self, _: &Net, _: &[Id<Conflict>], _: Step) -> usize {
        0
    }

    fn winner(&mut self, _: &Net, _: Id<Conflict>, _: &[Contender], _: Step) -> Option<usize> {
        Some(0)
    }

    fn next_turn(
        &mut self,
        _: &Net,
        waiting: &[Contender],
        first: usize,
        _: &State,
        _: &Outcome,
    ) -> Result<usize, Halt> {
        let turn =
            |&at: &usize| self.step.outcome.fired.iter().position(|&it| it == waiting[at].rule);
        Ok((first..waiting.len()).min_by_key(turn).unwrap_or(first))
    }

    fn dictated(&self, _: Step) -> &[Taken] {
        &self.step.outcome.taken
    }

    fn pick(&mut self, _: &Net, _: Id<Rule>, weights: &[f64]) -> usize {
        self.picks.choose(weights.len())
    }
}
