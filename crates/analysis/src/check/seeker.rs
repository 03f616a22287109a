//! Gives the searches for a play to one goal their turns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use petriplot_engine::net::{Id, Rule};

use super::relax::Relaxation;
use super::search::{Errands, LocalSearch, ORDER_COUNT, Plays};
use super::{Findings, Question};
use crate::explore::Budget;

/// A turn has two long best-first searches, and as much work as one of those for short ones. Each
/// has this part of the turn's work, but no fewer ticks than that.
const PART_FOR_A_SHORT_SEARCH: u64 = 24;
const SHORTEST_SEARCH: u64 = 30_000;

/// One of the long searches is in an order that has succeeded. So many take turns at that.
const PROVEN_ORDERS: usize = 3;

/// In ticks.
const LONG_TURN: u64 = 600_000;

/// In thousandths of the way, what counts as coming nearer.
const PROGRESS: u64 = 20;

/// A plot whose routine has so many cells runs to a timetable.
const RICH_ROUTINE: usize = 24;

#[derive(Clone, Copy)]
enum Manner {
    BestFirst,
    Width,
    Beam,
    Local,
}

/// What has found plays in this plot.
#[derive(Default)]
pub struct Successes {
    /// By manner. One that has succeeded has twice the work.
    manners: [bool; 4],
    /// The orders of the best-first searches that did so after others had failed.
    orders: Vec<usize>,
}

#[derive(Default)]
pub struct Seeker {
    turns: usize,
    searches: usize,
    /// For how many turns no search has come nearer than those before, and how near that was.
    stalls: u64,
    nearest: Option<u64>,
    /// See [`super::relax::Heuristic::blamed`].
    blamed: BTreeMap<Id<Rule>, u32>,
    pub errands: Errands,
    local: LocalSearch,
}

impl Seeker {
    pub fn take_turn(
        &mut self,
        question: Question,
        (plays, relaxation, successes): (&mut Plays, &Relaxation, &mut Successes),
        findings: &mut Findings,
        budget: &Budget,
    ) {
        // One that gets no nearer from turn to turn is unlikely to get there.
        let work = budget.work() / (1 + self.stalls.min(2));
        let routine =
            plays.routine_size(&mut budget.ration(u64::MAX, budget.memory())).unwrap_or(0);
        self.turns += 1;
        for manner in [Manner::BestFirst, Manner::Width, Manner::Beam, Manner::Local] {
            if !findings.is_open(question) || budget.look().is_err() {
                break;
            }
            let has_succeeded = &mut successes.manners[manner as usize];
            let ration = |work| budget.ration(work, budget.memory());
            let share = ration(if *has_succeeded { work } else { work / 2 });
            match manner {
                Manner::BestFirst => {
                    let tools = (&mut *plays, relaxation, &mut successes.orders);
                    self.best_first(question, tools, findings, &ration(work));
                }
                Manner::Width if routine > 0 => {
                    // It goes on from where it stopped, and so may get nearer while the others stall.
                    let is_apt = routine >= RICH_ROUTINE;
                    let part = if self.errands.has_come_nearer() { 1 } else { 2 };
                    let share = if is_apt { ration(budget.work() / part) } else { share };
                    let mut heuristic = relaxation.heuristic(question);
                    heuristic.vary(1);
                    if self
                        .errands
                        .go_on((plays, question), &mut heuristic, findings, &share)
                        .is_err()
                    {
                        self.errands = Errands::default();
                    }
                }
                // Most actions are seen on the way to something else.
                Manner::Beam if self.turns > 1 || question.action().is_none() => {
                    // It has no measure of coming nearer, and a long turn leaves it room for many tries.
                    let least = if budget.work() < LONG_TURN { 0 } else { budget.work() / 2 };
                    let mut share = ration(share.work().max(least));
                    _ = plays.sweep(
                        question,
                        &mut relaxation.heuristic(question),
                        findings,
                        &mut share,
                    );
                }
                Manner::Local if self.turns > 1 => {
                    let heuristic = &mut relaxation.heuristic(question);
                    self.local.go_on((&mut *plays, question), heuristic, findings, &share);
                }
                Manner::Width | Manner::Beam | Manner::Local => {}
            }
            plays.report_actions(findings);
            *has_succeeded |= !findings.is_open(question);
        }
    }

    pub fn has_had_a_turn(&self) -> bool {
        self.turns > 0
    }

    /// Each search goes about it in another way.
    fn best_first(
        &mut self,
        question: Question,
        (plays, relaxation, orders): (&mut Plays, &Relaxation, &mut Vec<usize>),
        findings: &mut Findings,
        budget: &Budget,
    ) {
        let long = budget.work() / 3;
        let short = (budget.work() / PART_FOR_A_SHORT_SEARCH).max(SHORTEST_SEARCH).min(long).max(1);
        self.stalls += 1;
        let proven = orders.iter().rev().take(PROVEN_ORDERS).cycle().nth(self.turns).copied();
        let shorts = (0..long / short).map(|_| (short, None));
        for (work, order) in shorts.chain([(long, proven), (long, None)]) {
            let attempt = order.map_or(self.searches, |it| self.searches * ORDER_COUNT + it);
            let mut threats: Vec<_> = self.blamed.keys().copied().collect();
            threats.sort_by_key(|it| Reverse(self.blamed[it]));
            threats.truncate([4, 1, 0][attempt % 3]);
            let mut heuristic = relaxation.wary_heuristic(question, &threats);
            let mut ration = budget.ration(work, budget.memory());
            let end = plays.seek((None, question), &mut heuristic, attempt, findings, &mut ration);
            self.searches += 1;
            if self.nearest.is_none_or(|it| plays.nearest + PROGRESS < it) {
                (self.stalls, self.nearest) = (0, Some(plays.nearest));
            }
            for (&rule, count) in &heuristic.blamed {
                *self.blamed.entry(rule).or_default() += count;
            }
            if matches!(end, Ok(Some(_))) && self.searches > 1 {
                orders.push(attempt % ORDER_COUNT);
            }
            if matches!(end, Ok(Some(_))) || budget.look().is_err() {
                break;
            }
        }
    }
}
