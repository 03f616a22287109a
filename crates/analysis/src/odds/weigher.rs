//! The [`Choices`] for exact odds: they try every option in turn, and track its probability.

use petriplot_engine::net::{Chance, Conflict, Id, Net, Rule, Watch, Will};
use petriplot_engine::step::{Choices, Cohort, Contender, Draws, Halt, Known, Outcome, State};
use petriplot_syntax::plot::{Firing, Resolve, Step};

use super::rivals::Field;
use crate::explore::{Trail, linked_to};

/// An `ask` that a try came to.
#[derive(Clone, Copy)]
pub struct Ask {
    /// The probability of the luck since the decision before.
    pub p: f64,
    pub options: usize,
    pub answer: usize,
    /// How likely the simulated player is to give it.
    pub share: f64,
    /// Whether this is the first try to come here.
    pub is_new: bool,
}

/// How a try went in the race. Every winner is tried, and its chance of winning is not counted.
#[derive(Clone, Default)]
pub struct Heat {
    /// The race's rules that are ready.
    pub contenders: Vec<Contender>,
    /// Whether this is the first try to come here.
    pub is_new: bool,
    /// None as if no entrant were on, and so no rule ready.
    pub winner: Option<Contender>,
    is_decided: bool,
}

#[derive(Default)]
pub struct Weigher {
    /// See [`petriplot_engine::net::Habits::likes`].
    likes: Vec<f64>,
    trail: Trail,
    /// Those that are on, in order.
    pub wills: Vec<Id<Will>>,
    pub race: Option<Field>,
    /// The probability of the luck since the last `ask`.
    pub p: f64,
    pub asks: Vec<Ask>,
    pub heat: Heat,
    /// Whether an `ask` is among the conflicts, and so may learn from their order.
    is_watched: bool,
    group: Vec<usize>,
}

impl Weigher {
    pub fn new(likes: Vec<f64>) -> Self {
        Self { likes, ..Self::default() }
    }

    pub fn restart(&mut self, p: f64) {
        self.trail.restart();
        self.begin(p);
    }

    /// Moves on to the next try, if there is one.
    pub fn advance(&mut self, p: f64) -> bool {
        self.begin(p);
        self.trail.advance()
    }

    fn begin(&mut self, p: f64) {
        (self.p, self.is_watched, self.heat.is_decided) = (p, false, false);
        self.asks.clear();
    }

    /// Tries each of the race's rules among those that are `ready` as its winner, and then none,
    /// unless one of them needs no entrant.
    fn decide_race(&mut self, net: &Net, ready: &[Contender]) {
        let (Some(race), heat) = (&self.race, &mut self.heat) else { return };
        (heat.is_new, heat.is_decided) = (self.trail.is_fresh(), true);
        heat.contenders.clear();
        heat.contenders.extend(ready.iter().filter(|it| race.has_rule(it.rule)));
        let can_idle = heat.contenders.iter().all(|it| race.entrant(&net.rules[it.rule]).is_some());
        let place = self.trail.choose(heat.contenders.len() + usize::from(can_idle));
        heat.winner = heat.contenders.get(place).copied();
    }

    fn draw(&mut self, weights: impl ExactSizeIterator<Item = f64> + Clone) -> usize {
        let index = self.trail.choose(weights.len());
        self.p *= weights.clone().nth(index).unwrap_or_default() / weights.sum::<f64>();
        index
    }

    /// Draws among those of `count` things that are connected to the first. The others do not
    /// change which of those has its turn first.
    fn draw_linked(
        &mut self,
        count: usize,
        weight: impl Fn(usize) -> f64,
        are_linked: impl Fn(usize, usize) -> bool,
    ) -> usize {
        let mut group = std::mem::take(&mut self.group);
        linked_to(0, count, &mut group, are_linked);
        let index = group[self.draw(group.iter().map(|&index| weight(index)))];
        self.group = group;
        index
    }
}

impl Draws for Weigher {
    fn will(&mut self, _: &Net, will: Id<Will>, _: Step) -> bool {
        self.wills.binary_search(&will).is_ok()
    }

    fn chance(&mut self, net: &Net, chance: Id<Chance>, _: Step) -> bool {
        let p = net.chances[chance].p;
        self.draw([1.0 - p, p].into_iter()) == 1
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        Known.has_run_out(net, watch, cohort, now)
    }
}

impl Choices for Weigher {
    const BRANCHES: bool = true;

    fn next_conflict(&mut self, net: &Net, open: &[Id<Conflict>], _: Step) -> usize {
        self.is_watched |=
            open.iter().any(|&conflict| net.conflicts[conflict].resolve == Resolve::Ask);
        let (between, is_watched) =
            (|index: usize| &net.conflicts[open[index]].between, self.is_watched);
        self.draw_linked(
            open.len(),
            |_| 1.0,
            |a, b| is_watched || between(a).iter().any(|rule| between(b).contains(rule)),
        )
    }

    fn winner(
        &mut self,
        net: &Net,
        conflict: Id<Conflict>,
        rivals: &[Contender],
        _: Step,
    ) -> Option<usize> {
        if self.race.as_ref().is_some_and(|race| race.conflict == Some(conflict)) {
            self.decide_race(net, rivals);
            // With no winner, the first goes when the rules line up.
            let winner = self.heat.winner.map(|it| it.rule);
            return Some(rivals.iter().position(|it| Some(it.rule) == winner).unwrap_or(0));
        }
        if net.conflicts[conflict].resolve != Resolve::Ask {
            return Some(self.draw(rivals.iter().map(|rival| rival.weight)));
        }
        let (is_new, options) = (self.trail.is_fresh(), rivals.len());
        let answer = self.trail.choose(options);
        let like = |rival: &Contender| self.likes[rival.rule.index()];
        let share = like(&rivals[answer]) / rivals.iter().map(like).sum::<f64>();
        self.asks.push(Ask {
            p: std::mem::replace(&mut self.p, 1.0),
            options,
            answer,
            share,
            is_new,
        });
        Some(answer)
    }

    fn line_up(&mut self, net: &Net, waiting: &mut Vec<Contender>, _: Step) -> Result<(), Halt> {
        if !self.heat.is_decided {
            self.decide_race(net, waiting);
        }
        if let Some(race) = &self.race {
            let winner = self.heat.winner.map(|it| it.rule);
            waiting.retain(|it| Some(it.rule) == winner || !race.has_rule(it.rule));
        }
        Ok(())
    }

    fn next_turn(
        &mut self,
        net: &Net,
        waiting: &[Contender],
        first: usize,
        _: &State,
        _: &Outcome,
    ) -> Result<usize, Halt> {
        let waiting = &waiting[first..];
        let rule = |index: usize| &net.rules[waiting[index].rule];
        let are_linked = |a, b| net.firing == Firing::One || rule(a).interferes_with(rule(b));
        Ok(first + self.draw_linked(waiting.len(), |index| waiting[index].weight, are_linked))
    }

    fn pick(&mut self, _: &Net, _: Id<Rule>, weights: &[f64]) -> usize {
        self.draw(weights.iter().copied())
    }
}
