//! The scheduler's choices in a step that is steered.

use petriplot_engine::net::{Chance, Conflict, Id, Net, Rule, Watch, Will};
use petriplot_engine::step::{
    Choices, Cohort, Contender, Draws, Halt, Known, Outcome, State, Taken, View,
};
use petriplot_syntax::plot::Step;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::bias::Bias;
use crate::check::Want;

pub struct Steering<'a> {
    pub bias: Bias,
    pub wants: &'a [Want],
    pub taken: Vec<Taken>,
    pub rng: Xoshiro256PlusPlus,
    /// Set when the wants leave a choice open that may matter.
    pub was_random: bool,
}

/// An instant rule is given the tokens that are wanted for it in so many rounds of a step.
const STEERED_ROUNDS: u32 = 8;

/// Tokens of the kind that `want` names, for the first take that can have them.
pub fn tokens_for(view: View, Want { rule, kind }: Want) -> impl Iterator<Item = Taken> + use<> {
    let mut takes = view.net.rules[rule].takes.iter().filter(|_| kind.is_some());
    let found = takes.find_map(|take| {
        Some((take, *take.pattern.matches.iter().find(|it| Some(it.kind) == kind)?))
    });
    let taken = found.map(|(take, found)| {
        let (kind, count, young) =
            (found.kind, take.pattern.count, view.state.young_of(found.kind));
        let settled = view.state.cells[kind.index()]
            - young.iter().map(|it| i64::from(it.count)).sum::<i64>();
        let is_fit = |it: &&Cohort| view.is_old_enough(&take.pattern, found, it, &mut Known);
        let serial =
            young.iter().find(is_fit).filter(|_| settled < count.into()).map(|it| it.serial);
        Taken { rule, round: 0, take: take.place, kind, serial, count }
    });
    let rounds = if view.net.rules[rule].is_instant { 1..=STEERED_ROUNDS } else { 0..=0 };
    rounds.filter_map(move |round| Some(Taken { round, ..taken? }))
}

impl Steering<'_> {
    /// The index of the most wanted of `count` things, or of any if none is wanted.
    fn prefer(&mut self, count: usize, has: impl Fn(usize, Id<Rule>) -> bool) -> usize {
        let wanted = self.wants.iter().find_map(|want| (0..count).find(|&at| has(at, want.rule)));
        wanted.unwrap_or_else(|| self.rng.random_range(0..count))
    }
}

impl Draws for Steering<'_> {
    fn will(&mut self, net: &Net, will: Id<Will>, now: Step) -> bool {
        self.bias.will(net, will, now)
    }

    fn chance(&mut self, net: &Net, chance: Id<Chance>, now: Step) -> bool {
        self.bias.chance(net, chance, now)
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        self.bias.has_run_out(net, watch, cohort, now)
    }
}

impl Choices for Steering<'_> {
    const BRANCHES: bool = true;

    fn next_conflict(&mut self, net: &Net, open: &[Id<Conflict>], _: Step) -> usize {
        self.prefer(open.len(), |at, rule| net.conflicts[open[at]].between.contains(&rule))
    }

    fn winner(&mut self, _: &Net, _: Id<Conflict>, rivals: &[Contender], _: Step) -> Option<usize> {
        Some(self.prefer(rivals.len(), |at, rule| rivals[at].rule == rule))
    }

    fn next_turn(
        &mut self,
        _: &Net,
        waiting: &[Contender],
        first: usize,
        _: &State,
        _: &Outcome,
    ) -> Result<usize, Halt> {
        Ok(first + self.prefer(waiting.len() - first, |at, rule| waiting[first + at].rule == rule))
    }

    fn dictated(&self, _: Step) -> &[Taken] {
        &self.taken
    }

    fn pick(&mut self, _: &Net, _: Id<Rule>, weights: &[f64]) -> usize {
        self.was_random = true;
        self.rng.random_range(0..weights.len())
    }
}
