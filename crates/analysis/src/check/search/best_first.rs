//! Greedy best-first search for one goal, with the relaxed plan as its heuristic.
//!
//! It evaluates lazily and takes turns between queues, as LAMA does: one has the moves that the
//! relaxed plan prefers, and one all the others. A state that shows nothing new for its estimate is
//! put off, as in best-first width search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use petriplot_engine::step::State;
use petriplot_syntax::plot::Step;
use rand::Rng;

use super::position::Stored;
use super::stepper::Move;
use super::waiting::Waited;
use super::{Plays, Position};
use crate::check::model::{Bound, Claim, Model};
use crate::check::relax::{Estimate, Heuristic};
use crate::check::{Findings, Method, Question};
use crate::explore::{Budget, Limit};

/// After progress, the preferred moves have so many turns to themselves.
const BOOST: u32 = 100;

/// A move whose outcome is left to luck is tried so many times.
pub(super) const TRIES: u8 = 4;

/// The values up to this are each new in their own right.
const SMALL: u64 = 2;

/// A climb hands so many of its best states on to the next.
const RECORDS: usize = 8;

/// In the units of an estimate: the cost of being at the brink of another ending, and that of having
/// all the waiting still to do.
const DANGER: u64 = 96;
const WAITING: u64 = 512;

/// What is new is judged apart for so many stretches of the waiting.
const STRETCHES: u64 = 16;

pub(super) const BYTES_PER_ENTRY: usize = 128;

type Queue = BinaryHeap<Reverse<([u64; 3], u32)>>;

/// Which moves come first. No one order suits every plot.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    /// Breadth first in time from the best state so far, as in enforced hill-climbing.
    Climbing,
    /// The same, but it does one thing at a time, and the one with the earliest deadline first.
    Serial,
    /// The least estimate, with the waiting and the danger counted in.
    Surviving,
    /// The least estimate.
    Greedy,
    /// The soonest arrival, as in A*.
    Hurrying,
}

/// The attempts go through so many in turn.
pub const ORDER_COUNT: usize = 9;

const ORDERS: [Order; ORDER_COUNT] = {
    use Order::*;
    [Surviving, Climbing, Greedy, Serial, Surviving, Hurrying, Climbing, Greedy, Surviving]
};

/// A move from a node, or else a node that was put off.
struct Entry {
    node: usize,
    next: Option<Move>,
    is_preferred: bool,
    tries: u8,
}

#[derive(Clone, Copy)]
struct Rating {
    estimate: Estimate,
    /// The least cost on the way to it.
    best: u64,
    /// How many the relaxed plan has.
    actions: u64,
    /// Of [`WAITING`] and [`DANGER`].
    waiting: u64,
    danger: u64,
}

struct Search<'s, 'a> {
    plays: &'s mut Plays<'a>,
    question: Question,
    order: Order,
    nodes: Vec<(Stored, Rating)>,
    entries: Vec<Entry>,
    /// Preferred moves, other moves, and the nodes that were put off.
    queues: [Queue; 3],
    seen: HashSet<u64>,
    cells_hash: u64,
    earliest: HashMap<u64, Step>,
    /// By estimate, cell and class of value: the earliest step with it.
    novelty: HashMap<((u64, u64), u32, i8), Step>,
    /// By stage, the fewest steps that an estimate has had.
    nearest: HashMap<(u64, u64), Step>,
    best: u64,
    boost: u32,
    bytes: usize,
    canonical: State,
    /// See [`margins`].
    margins: Vec<(Bound, u64)>,
    /// The most steps that an estimate has had.
    longest: Step,
}

impl Plays<'_> {
    /// Looks for a play to the goal of `question`, and returns its end. Each `attempt` tries others.
    /// With nowhere to go `from`, it goes from the start, and from where the latest rules first fired.
    pub fn seek(
        &mut self,
        (from, question): (Option<&Position>, Question),
        heuristic: &mut Heuristic,
        attempt: usize,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Option<Position>, Limit> {
        self.method = Method::Guided;
        let order = ORDERS[attempt % ORDERS.len()];
        let climbs = from.is_none() && order == Order::Climbing;
        // The first climb of each cycle starts afresh, in case the others have gone wrong.
        let kept = self.climbs.remove(&question).unwrap_or_default();
        let trail = if climbs && attempt % ORDERS.len() != 1 { &kept[..] } else { &[] };
        let milestones = if from.is_none() && order != Order::Serial && attempt % 3 != 2 {
            (budget.work() / 16 / (heuristic.cost + self.cost) as u64).min(1 << 10) as usize
        } else {
            0
        };
        let (start, margins) = (self.start(), margins(self.model, question));
        let halfway = (from.is_none() && order != Order::Serial && attempt % 3 == 1)
            .then(|| self.halfway(question))
            .flatten();
        let (milestones, trail) =
            if halfway.is_some() { (0, &[][..]) } else { (milestones, trail) };
        let from = from.or(halfway.as_ref()).unwrap_or(&start);
        if self.has_arrived(from, question, &[]) {
            return Ok(Some(from.clone()));
        }
        heuristic.vary(attempt);
        let (nodes, entries, queues, seen, novelty, canonical) = Default::default();
        let (best, boost, bytes) = (u64::MAX, 0, 0);
        let mut search = Search {
            plays: self,
            question,
            order,
            nodes,
            entries,
            queues,
            seen,
            novelty,
            best,
            boost,
            bytes,
            canonical,
            margins,
            longest: 0,
            cells_hash: 0,
            earliest: HashMap::default(),
            nearest: HashMap::default(),
        };
        let end = search.run((from, milestones, trail), heuristic, findings, budget);
        let first = search.nodes.first().map_or(0, |it| it.1.estimate.cost);
        search.plays.nearest = search.best.min(first).saturating_mul(1000) / first.max(1);
        // The states that were the best in their time.
        let mut least = u64::MAX;
        let records = search
            .nodes
            .into_iter()
            .filter(|it| it.1.best < least && std::mem::replace(&mut least, it.1.best) > 0);
        let records: Vec<_> = records.map(|it| it.0).collect();
        let kept =
            if climbs { records[records.len().saturating_sub(RECORDS)..].to_vec() } else { kept };
        self.climbs.insert(question, kept);
        end
    }
}

/// The values of wide-ranging variables that would spoil the goal, each with the width of its range.
fn margins(model: &Model, question: Question) -> Vec<(Bound, u64)> {
    let endings = model
        .endings()
        .filter(|_| question.action().is_some() || matches!(question, Question::Never(_)));
    let goal = model.goal(question);
    let spoilers = goal.conjuncts().iter().map(|it| it.clone().denied()).chain(endings);
    let margin = |claim: Claim| {
        let Claim::Within(bound) = claim else { return None };
        let range = model.ranges.of_sum(&bound.sum);
        let width = Some(range.high.abs_diff(range.low)).filter(|it| (2..1 << 32).contains(it))?;
        Some((bound, width))
    };
    spoilers.filter_map(margin).take(8).collect()
}

/// Large values are told apart only by their size.
pub(super) fn class_of(value: i64) -> i8 {
    let size = (value.unsigned_abs().saturating_sub(SMALL) + 1).ilog2() as i8;
    value.clamp(-(SMALL as i64), SMALL as i64) as i8 + size * value.signum() as i8
}

pub(super) fn hash(seed: u64, words: impl Iterator<Item = u64>) -> u64 {
    words.fold(seed, |hash, it| super::walks::mix(hash ^ it).wrapping_add(it))
}

impl Search<'_, '_> {
    fn run(
        &mut self,
        (from, milestones, trail): (&Position, usize, &[Stored]),
        heuristic: &mut Heuristic,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Option<Position>, Limit> {
        let (mut at, mut before) = (from.clone(), from.state.clone());
        if self.plays.view(&at).ending().is_none() {
            self.expand((&at, u64::MAX, false), heuristic, budget)?;
        }
        for index in (0..self.plays.milestones.len()).rev().take(milestones) {
            self.plays.milestones[index].restore(&mut at);
            self.expand((&at, u64::MAX, false), heuristic, budget)?;
        }
        for stored in trail {
            stored.restore(&mut at);
            self.expand((&at, u64::MAX, false), heuristic, budget)?;
        }
        for turn in 0.. {
            let Some(Entry { node, next, is_preferred, tries }) = self.pop(turn) else { break };
            budget.allow(self.nodes.len(), self.bytes)?;
            self.nodes[node].0.restore(&mut at);
            let estimate = self.nodes[node].1;
            let Some(next) = next else {
                self.expand((&at, estimate.best, false), heuristic, budget)?;
                continue;
            };
            before.clone_from(&at.state);
            if !self.plays.advance(&mut at, next.clone(), findings, budget)? {
                continue;
            }
            if self.plays.has_arrived(&at, self.question, self.plays.stepper.fired()) {
                return Ok(Some(at));
            }
            if self.plays.stepper.was_random && tries > 1 {
                let (key, seed) =
                    (self.key(estimate, before.now, next.at), self.plays.rng.next_u32());
                self.push(
                    1,
                    key,
                    Entry {
                        node,
                        next: Some(Move { seed, ..next }),
                        is_preferred,
                        tries: tries - 1,
                    },
                );
            }
            let waiting = (&mut at, self.question);
            match self.plays.wait(waiting, (&mut Vec::new(), &[]), findings, budget)? {
                Waited::Arrived => return Ok(Some(at)),
                Waited::Failed => continue,
                Waited::Stopped => {}
            }
            if self.plays.view(&at).ending().is_some() || !self.is_unseen(&at.state) {
                continue;
            }
            let is_novel = self.is_novel(estimate, &before, &at.state);
            let is_new = is_preferred && self.is_unseen_at_any_age(&at.state);
            if is_novel || is_preferred {
                if !self.expand((&at, estimate.best, !is_novel && !is_new), heuristic, budget)? {
                    self.plays.stepper.fired().iter().for_each(|&rule| heuristic.blame(rule));
                }
            } else {
                let (key, node) =
                    (self.key(estimate, before.now, at.state.now), self.store(&at, estimate));
                self.push(2, key, Entry { node, next: None, is_preferred: false, tries: 0 });
            }
        }
        Ok(None)
    }

    fn pop(&mut self, turn: u64) -> Option<Entry> {
        let first = if self.boost > 0 { 0 } else { [0, 1, 0, 1, 0, 1, 0, 2][(turn % 8) as usize] };
        self.boost = self.boost.saturating_sub(1);
        let Reverse((_, index)) =
            [first, 0, 1, 2].into_iter().find_map(|it| self.queues[it].pop())?;
        let Entry { node, ref mut next, is_preferred, tries } = self.entries[index as usize];
        Some(Entry { node, next: next.take(), is_preferred, tries })
    }

    fn push(&mut self, queue: usize, key: [u64; 3], entry: Entry) {
        self.queues[queue].push(Reverse((key, self.entries.len() as u32)));
        self.entries.push(entry);
        self.bytes += BYTES_PER_ENTRY;
    }

    fn store(&mut self, at: &Position, estimate: Rating) -> usize {
        let stored = Stored::new(at);
        self.bytes += stored.bytes();
        self.nodes.push((stored, estimate));
        self.nodes.len() - 1
    }

    /// For a move in step `at`, from a state with that estimate in step `now`.
    fn key(&self, rating: Rating, now: Step, at: Step) -> [u64; 3] {
        let Rating { estimate: Estimate { cost, steps }, best, waiting, danger, .. } = rating;
        let (arrival, steps) = ((now + steps).max(at) as u64, steps as u64);
        match self.order {
            Order::Climbing | Order::Serial => [best, at as u64, cost],
            Order::Surviving => [cost.saturating_add(waiting + danger), steps, arrival],
            Order::Greedy => [cost, arrival, steps],
            Order::Hurrying => [arrival, cost, steps],
        }
    }

    /// Two states that share a hash are taken for the same, which can only lose a play.
    fn is_unseen(&mut self, state: &State) -> bool {
        self.canonical.clone_from(state);
        self.plays.canon.apply(&mut self.canonical);
        let State { cells, young, .. } = &self.canonical;
        let ages = young.iter().flat_map(|it| [it.kind.index() as u64, it.born as u64, it.run_out]);
        self.cells_hash = hash(
            1,
            cells.iter().zip(0..).filter(|it| *it.0 != 0).flat_map(|it| [*it.0 as u64, it.1]),
        );
        self.seen.insert(hash(self.cells_hash, ages))
    }

    /// Of the state that was last found unseen: whether no preferred move has come to its cells
    /// as early.
    fn is_unseen_at_any_age(&mut self, state: &State) -> bool {
        let earliest = self.earliest.entry(self.cells_hash).or_insert(Step::MAX);
        std::mem::replace(earliest, state.now.min(*earliest)) > state.now
    }

    fn is_novel(&mut self, rating: Rating, before: &State, state: &State) -> bool {
        let (mut is_novel, tested, stage) =
            (false, self.plays.net.tested_cells, self.stage(rating));
        let cells = state.cells[..tested].iter().zip(&before.cells).zip(0..);
        for ((&value, _), cell) in cells.filter(|((now, was), _)| now != was) {
            let earliest = self.novelty.entry((stage, cell, class_of(value))).or_insert(Step::MAX);
            is_novel |= std::mem::replace(earliest, state.now.min(*earliest)) > state.now;
        }
        self.bytes += usize::from(is_novel) * BYTES_PER_ENTRY;
        is_novel
    }

    /// What is new is judged apart for each of these.
    fn stage(&self, rating: Rating) -> (u64, u64) {
        match self.order {
            Order::Climbing | Order::Serial => (rating.actions, rating.best),
            Order::Surviving => (rating.estimate.cost, rating.waiting * STRETCHES / WAITING),
            Order::Greedy | Order::Hurrying => (rating.estimate.cost, 0),
        }
    }

    /// `best` is that of the node before. Returns false if the goal seems out of reach.
    fn expand(
        &mut self,
        (at, best, is_dull): (&Position, u64, bool),
        heuristic: &mut Heuristic,
        budget: &mut Budget,
    ) -> Result<bool, Limit> {
        budget.spend(3 * heuristic.cost / 2 + self.plays.cost)?;
        let Some(plan) = heuristic.plan(&at.state) else { return Ok(false) };
        let Estimate { cost, steps } = plan.estimate;
        if plan.estimate.cost < self.best {
            (self.best, self.boost) = (plan.estimate.cost, BOOST);
        }
        self.longest = self.longest.max(plan.estimate.steps);
        let danger = self.margins.iter().map(|(bound, width)| {
            let margin = bound.gap(&at.state).unsigned_abs().min(*width);
            DANGER * (width - margin) / width * (width - margin) / width
        });
        let waiting = WAITING * plan.estimate.steps as u64 / (self.longest as u64 + STRETCHES);
        let rating = Rating {
            estimate: plan.estimate,
            best: best.min(cost),
            actions: plan.wants.len() as u64,
            waiting,
            danger: danger.sum(),
        };
        let node = self.store(at, rating);
        // A move that shows nothing new is put off, unless it brings the goal nearer than ever.
        let stage = self.stage(rating);
        let nearest = self.nearest.entry(stage).or_insert(Step::MAX);
        if std::mem::replace(nearest, steps.min(*nearest)) <= steps && is_dull && cost >= best {
            self.push(
                2,
                self.key(rating, at.state.now, at.state.now),
                Entry { node, next: None, is_preferred: false, tries: 0 },
            );
            return Ok(true);
        }
        self.plays.look_ahead(at, Some(self.question));
        let mut moves = self.plays.moves(&at.state, &plan.wants);
        if self.order == Order::Serial {
            self.plays.prefer_the_urgent(&at.state, &plan.wants, &mut moves);
        }
        budget.spend(moves.len())?;
        for (is_preferred, next) in moves {
            let key = self.key(rating, at.state.now, next.at);
            self.push(
                usize::from(!is_preferred),
                key,
                Entry { node, next: Some(next), is_preferred, tries: TRIES },
            );
        }
        Ok(true)
    }
}
