//! One thing to do: the player goes there, waits until it can be done, and does it.

use petriplot_engine::net::{Id, Rule};
use petriplot_engine::step::View;
use petriplot_syntax::plot::Step;
use rand::seq::SliceRandom;

use super::routes::Routes;
use crate::check::Want;
use crate::check::model::{Claim, Model};
use crate::check::relax::sure_in;
use crate::check::search::schedule::first_chance;
use crate::check::search::stepper::{Manner, Move};
use crate::check::search::walks::mix;
use crate::check::search::{Plays, Position};

/// How many rules back it looks for whether the world can bring something about by itself.
pub const DEEPEST: u32 = 4;

/// Of the rules that could bring a test about, so many are looked at.
const MOST_MEANS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub struct Task {
    pub want: Want,
    /// It is not done sooner than so many steps after the player is free for it.
    pub pause: Step,
    /// For all the luck on the way, and for where it is done if there is a choice.
    pub seed: u32,
    /// Whether it has yet to be tried. What it lacks then is put on the list before it.
    pub is_new: bool,
}

impl Plays<'_> {
    /// The tests that the task is to meet, with one way for each `any`. Or else one that fails for good,
    /// as long as the player does nothing but travel.
    pub(super) fn needs_of<'m>(
        &self,
        model: &'m Model,
        (task, view): (Task, View),
        routes: &Routes,
    ) -> Result<Vec<&'m Claim>, &'m Claim> {
        let (mut open, mut leaves) = (vec![&model.rule(task.want.rule).ready], Vec::new());
        while let Some(part) = open.pop() {
            match part {
                Claim::All(parts) => open.extend(parts),
                Claim::Any(ways) => {
                    let unmet =
                        |way: &Claim| way.conjuncts().iter().filter(|it| !it.holds(view)).count();
                    // Somebody is mostly met where they are now, and else waited for somewhere.
                    let rank = |&(nth, way): &(u64, &Claim)| {
                        (
                            if task.seed % 4 == 0 { 0 } else { unmet(way) },
                            mix(nth << 32 | u64::from(task.seed)),
                        )
                    };
                    open.push((0..).zip(ways).min_by_key(rank).ok_or(part)?.1);
                }
                Claim::Will(..) | Claim::Luck => {}
                _ if self.may_come(part, (view, routes), DEEPEST) => leaves.push(part),
                _ => return Err(part),
            }
        }
        Ok(leaves)
    }

    /// Something that the player or luck can do towards the claim, which fails.
    pub(super) fn means_to(
        &mut self,
        claim: &Claim,
        (view, routes): (View, &Routes),
        depth: u32,
    ) -> Option<Id<Rule>> {
        let model = self.model;
        let mut rules = model.movers.awaited(claim, view)?;
        rules.shuffle(&mut self.rng);
        rules.into_iter().take(MOST_MEANS).find_map(|rule| {
            let ready = &model.rule(rule).ready;
            let is_late = ready.deadlines().any(|it| sure_in(view, it) <= 0);
            if is_late || view.is_used_up(&view.net.rules[rule]) {
                return None;
            } else if ready.is_avoidable() && !view.net.rules[rule].is_instant {
                return Some(rule);
            }
            let mut parts = ready.conjuncts().iter().filter(|_| depth > 0);
            let lacking = parts.find(|it| !self.may_come(it, (view, routes), DEEPEST))?;
            self.means_to(lacking, (view, routes), depth - 1)
        })
    }

    fn may_come(&self, claim: &Claim, (view, routes): (View, &Routes), depth: u32) -> bool {
        if let Some(time) = claim.time(false) {
            return sure_in(view, time) > 0;
        }
        let Some(rules) = self.model.movers.awaited(claim, view) else { return true };
        rules.into_iter().any(|rule| {
            let ready = &self.model.rule(rule).ready;
            let may_hold = |it| self.may_come(it, (view, routes), depth - 1);
            routes.is_travel[rule.index()]
                || (!ready.is_avoidable() && (depth == 0 || ready.conjuncts().iter().all(may_hold)))
        })
    }

    /// The move that does what it wants from that step on, or that gets nearer to meeting its `needs`. It
    /// goes by [`Self::schedule`], and has no luck yet.
    pub(super) fn move_for(
        &mut self,
        at: &Position,
        (want, from): (Want, Step),
        needs: &[&Claim],
        routes: &mut Routes,
    ) -> Option<Move> {
        let (view, kinds) = (View { net: self.net, state: &at.state }, self.net.kinds.len());
        let offer = |rule: Id<Rule>| self.schedule.events.iter().find(|it| it.rule == rule);
        let wanting = |at, want| Move { at, wants: vec![want], ..Move::default() };
        if let Some(event) = offer(want.rule) {
            let chance = match event.at >= from {
                true => Some(event.at),
                false => first_chance(view, &self.net.rules[want.rule], from),
            };
            if let Some(chance) = chance.filter(|&it| it <= self.schedule.last()) {
                return Some(wanting(chance, want));
            }
        }
        for need in needs.iter().filter(|it| !it.holds_at_some_age(view)) {
            let cells = need.cells();
            let is_lacking = !matches!(need, Claim::Within(it) if it.gap(view.state) < 0);
            if !is_lacking || cells.iter().any(|&it| it >= kinds) {
                continue;
            }
            let signposts = routes.towards(cells);
            let first = signposts.iter().find(|it| view.state.cells[it.0] > 0);
            if let Some(event) = first.and_then(|it| offer(it.1)).filter(|it| !it.is_forced) {
                return Some(wanting(event.at, event.rule.into()));
            }
        }
        self.idle_move().filter(|_| !self.net.turns)
    }

    /// Whether the player can do nothing until the world has moved.
    pub(super) fn is_busy(&self) -> bool {
        let is_willed = |rule: Id<Rule>| !self.net.rules[rule].spends.is_empty();
        !self.net.turns && !self.schedule.events.iter().any(|it| is_willed(it.rule))
    }

    /// Gives the move the luck that the `plan` hopes for, and else that of the `seed`.
    pub(super) fn with_luck(
        &self,
        mut next: Move,
        at: &Position,
        plan: &[Want],
        seed: u32,
    ) -> Move {
        if next.manner == Manner::Plain {
            next.wants.extend(self.instant_luck(&at.state, plan));
        }
        Move { seed: mix(u64::from(seed) << 32 | next.wants.len() as u64) as u32, ..next }
    }
}
