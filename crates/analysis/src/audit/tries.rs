//! Enumerates the ways that a step can go when the log gives the wills and the answers.

use petriplot_engine::net::{Chance, Conflict, Id, Named, Net, Rule, Watch, Will};
use petriplot_engine::step::{Choices, Cohort, Contender, Draws, Halt, Known, Outcome, State};
use petriplot_syntax::plot::{Firing, Resolve, Step};

use super::Call;
use crate::explore::{Trail, linked_to};

#[derive(Default)]
pub struct LogChoices<'a> {
    pub trail: Trail,
    pub wills: Vec<Id<Will>>,
    /// The calls that are still to come. Each question takes the first as its answer.
    pub calls: &'a [Call<'a>],
    group: Vec<usize>,
}

impl Draws for LogChoices<'_> {
    fn will(&mut self, _: &Net, will: Id<Will>, _: Step) -> bool {
        self.wills.contains(&will)
    }

    fn chance(&mut self, _: &Net, _: Id<Chance>, _: Step) -> bool {
        self.trail.choose(2) == 1
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        Known.has_run_out(net, watch, cohort, now)
    }
}

impl Choices for LogChoices<'_> {
    const BRANCHES: bool = true;

    fn next_conflict(&mut self, net: &Net, open: &[Id<Conflict>], _: Step) -> usize {
        // Questions are answered in the order in which they come, so that order always matters.
        linked_to(0, open.len(), &mut self.group, |a, b| {
            let [a, b] = [a, b].map(|index| &net.conflicts[open[index]]);
            (a.resolve == Resolve::Ask && b.resolve == Resolve::Ask)
                || a.between.iter().any(|rule| b.between.contains(rule))
        });
        self.group[self.trail.choose(self.group.len())]
    }

    fn winner(
        &mut self,
        net: &Net,
        conflict: Id<Conflict>,
        rivals: &[Contender],
        _: Step,
    ) -> Option<usize> {
        if net.conflicts[conflict].resolve != Resolve::Ask {
            return Some(self.trail.choose(rivals.len()));
        }
        let (answer, rest) = self.calls.split_first()?;
        let winner = rivals.iter().position(|it| net.rules[it.rule].name() == answer.event)?;
        self.calls = rest;
        Some(winner)
    }

    fn next_turn(
        &mut self,
        net: &Net,
        waiting: &[Contender],
        first: usize,
        _: &State,
        _: &Outcome,
    ) -> Result<usize, Halt> {
        let rule = |index: usize| &net.rules[waiting[first + index].rule];
        linked_to(0, waiting.len() - first, &mut self.group, |a, b| {
            net.firing == Firing::One || rule(a).interferes_with(rule(b))
        });
        Ok(first + self.group[self.trail.choose(self.group.len())])
    }

    fn pick(&mut self, _: &Net, _: Id<Rule>, weights: &[f64]) -> usize {
        self.trail.choose(weights.len())
    }
}
