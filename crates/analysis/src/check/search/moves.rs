//! Which moves a search tries from a state, and which it prefers.

use petriplot_engine::net::Id;
use petriplot_engine::step::{State, View};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::schedule::Event;
use super::stepper::{Manner, Move};
use super::{Plays, Position};
use crate::check::model::Claim;
use crate::check::{Question, Want};

impl Plays<'_> {
    /// Leaves the preference with the one move whose tokens would be lost soonest, if any would.
    pub(super) fn prefer_the_urgent(
        &self,
        state: &State,
        plan: &[Want],
        moves: &mut [(bool, Move)],
    ) {
        let (net, model) = (self.net, self.model);
        let lost_at = |kind: usize| {
            let born = state.young_of(Id::new(kind)).first()?.born;
            let rivals = model.touchers[kind].iter().filter(|&&it| {
                net.rules[it].open_tests.is_empty() && plan.iter().all(|want| want.rule != it)
            });
            let takes = rivals
                .flat_map(|&it| &net.rules[it].takes)
                .filter(|it| it.pattern.cells().any(|it| it == kind));
            takes.filter_map(|it| Some(born + net.waits[it.pattern.age?].law.longest)).min()
        };
        let deadline = |next: &Move| {
            net.rules[next.wants.first()?.rule].needs.iter().filter_map(|&kind| lost_at(kind)).min()
        };
        let preferred = moves.iter().enumerate().filter(|it| it.1.0);
        let urgent =
            preferred.filter_map(|(at, it)| Some((deadline(&it.1)?, it.1.wants.len(), at))).min();
        if let Some((.., urgent)) = urgent {
            moves.iter_mut().enumerate().for_each(|(at, it)| it.0 = at == urgent);
        }
    }

    /// A milestone or a waypoint at which some tokens or firings are as the goal wants them, and at
    /// the start are not.
    pub(super) fn halfway(&mut self, question: Question) -> Option<Position> {
        let (goal, mut at) = (self.model.goal(question), self.start());
        let is_number = |part: &Claim| {
            part.cells().iter().any(|&cell| self.net.variables.iter().any(|it| it.cell == cell))
        };
        let unmet = goal.conjuncts().iter().filter(|part| {
            matches!(part, Claim::Within(_)) && !is_number(part) && !part.holds(self.view(&at))
        });
        let unmet: Vec<_> = unmet.collect();
        let most = if unmet.is_empty() { 0 } else { 256 };
        let mut order: Vec<_> = [&self.milestones, &self.waypoints]
            .into_iter()
            .flat_map(|it| it.iter().rev().take(most))
            .collect();
        order.shuffle(&mut self.rng);
        order.into_iter().find(|it| {
            it.restore(&mut at);
            unmet.iter().any(|part| part.holds(View { net: self.net, state: &at.state }))
        })?;
        Some(at)
    }

    /// The tokens that the plan wants instant rules to draw.
    pub(super) fn instant_luck(&self, state: &State, plan: &[Want]) -> impl Iterator<Item = Want> {
        let is_held = |want: &&Want| want.kind.is_some_and(|kind| state.cells[kind.index()] > 0);
        plan.iter().filter(is_held).filter(|it| self.net.rules[it.rule].is_instant).copied()
    }

    /// [`Self::idle_move`], with that luck.
    pub(super) fn hopeful_idle_move(&mut self, state: &State, plan: &[Want]) -> Option<Move> {
        let idle = self.idle_move()?;
        Some(Move { wants: self.instant_luck(state, plan).collect(), ..idle })
    }

    /// The moves that the schedule offers, each with whether the relaxed plan prefers it.
    pub(super) fn moves(&mut self, state: &State, plan: &[Want]) -> Vec<(bool, Move)> {
        let (net, mut events) = (self.net, self.schedule.events.clone());
        events.shuffle(&mut self.rng);
        let is_held = |want: &&Want| want.kind.is_none_or(|kind| state.cells[kind.index()] > 0);
        let planned = |rule| plan.iter().filter(is_held).filter(move |it| it.rule == rule).copied();
        let (helpful, others): (Vec<Event>, Vec<Event>) =
            events.into_iter().partition(|it| planned(it.rule).next().is_some());
        // Luck that the plan needs of what fires by itself goes with every preferred move.
        let forced = helpful.iter().filter(|it| it.is_forced).flat_map(|it| planned(it.rule));
        let extras: Vec<Want> = forced.chain(self.instant_luck(state, plan)).collect();
        let mut moves = Vec::new();
        let soonest = helpful.iter().map(|it| it.at).min().unwrap_or_default();
        let together: Vec<_> = helpful.iter().filter(|it| it.at == soonest).collect();
        if together.len() > 1 {
            let wants = together.iter().flat_map(|it| planned(it.rule)).chain(extras.clone());
            moves.push((true, self.wanting(soonest, wants.collect())));
        }
        let mut variants = Vec::new();
        for (is_helpful, &Event { rule, at, is_forced }) in
            helpful.iter().map(|it| (true, it)).chain(others.iter().map(|it| (false, it)))
        {
            variants.clear();
            self.variants(state, rule, &mut variants);
            let names_kind = planned(rule).any(|it| variants.contains(&it));
            for &want in &variants {
                let is_preferred = is_helpful && (!names_kind || plan.contains(&want));
                let extras = extras.iter().filter(|it| is_preferred && it.rule != rule);
                let wants: Vec<Want> = [want].into_iter().chain(extras.copied()).collect();
                let later = self.later(at, state);
                if !is_forced && later > at && self.rng.random_bool(0.25) {
                    moves.push((false, self.wanting(later, wants.clone())));
                }
                moves.push((is_preferred, self.wanting(at, wants)));
            }
        }
        if let Some(idle) = self.hopeful_idle_move(state, plan).filter(|_| !net.turns) {
            let is_open = |it: &Event| it.is_forced && !net.rules[it.rule].open_tests.is_empty();
            if idle.manner == Manner::Plain && helpful.iter().chain(&others).any(is_open) {
                moves.push((false, Move { manner: Manner::Restraining, ..idle.clone() }));
            }
            moves.push((true, idle));
        }
        moves
    }
}
