//! Solves a disjunctive temporal problem, by branching on which event comes next. It narrows each
//! event's window after each choice, and remembers the sets of events that were too late.

use std::cmp::Reverse;

use foldhash::HashMap;
use petriplot_syntax::plot::{NEVER, Step};

use crate::explore::{Budget, Limit};

pub const MOST_EVENTS: usize = 256;

const CONSTRAINTS_PER_TICK: usize = 48;

const UNRANKED: u16 = u16::MAX;

/// The second event comes at least so long after the first.
pub type Lag = (usize, usize, Step);

#[derive(Default)]
pub struct Problem {
    pub earliest: Vec<Step>,
    pub latest: Vec<Step>,
    /// The first event also happens first, even in one step.
    pub orders: Vec<Lag>,
    /// Negative ones. With these, finding no solution proves nothing.
    pub limits: Vec<Lag>,
    /// One of each pair holds. The second is between the same events, the other way round.
    pub choices: Vec<[Lag; 2]>,
    /// Sets of events that come one after another, each with the least time until the next.
    pub queues: Vec<Vec<(usize, Step)>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Events([u64; MOST_EVENTS / 64]);

impl Events {
    fn with(mut self, event: usize) -> Self {
        self.0[event / 64] |= 1 << (event % 64);
        self
    }

    fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }

    fn includes(self, other: Self) -> bool {
        other.without(self) == Self::default()
    }

    fn has(self, event: usize) -> bool {
        self.0[event / 64] >> (event % 64) & 1 == 1
    }
}

#[derive(Clone)]
struct Node {
    earliest: Vec<Step>,
    latest: Vec<Step>,
    /// By event, its place among those whose order is chosen.
    ranks: Vec<u16>,
    ranked: Events,
    /// Each of these comes after one of its rivals that is not ranked yet.
    postponed: Events,
}

/// A node with no solution: what it postponed, and how early the unranked events could be.
type Failure = (Events, Box<[Step]>);

struct Solver<'p> {
    problem: &'p Problem,
    /// By event: those that come before it, and those that it has a choice with.
    needs: Vec<Events>,
    rivals: Vec<Events>,
    /// By the events that they have ranked.
    failures: HashMap<Events, Vec<Failure>>,
    bytes: usize,
}

impl Problem {
    /// The times of the events, if there are any that fit.
    pub fn solve(&self, budget: &mut Budget) -> Result<Option<Vec<Step>>, Limit> {
        let count = self.earliest.len();
        let others = |lags: &mut dyn Iterator<Item = &Lag>| {
            let mut others = vec![Events::default(); count];
            lags.for_each(|&(first, second, _)| others[second] = others[second].with(first));
            others
        };
        let needs = others(&mut self.orders.iter());
        let rivals = others(&mut self.choices.iter().flatten());
        let (failures, bytes, ranked, postponed) = Default::default();
        let (earliest, latest) = (self.earliest.clone(), self.latest.clone());
        let first = Node { earliest, latest, ranks: vec![UNRANKED; count], ranked, postponed };
        Solver { problem: self, needs, rivals, failures, bytes }.search(first, 0, budget)
    }
}

impl Solver<'_> {
    fn search(
        &mut self,
        mut node: Node,
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Step>>, Limit> {
        let (count, ranked, postponed) = (node.ranks.len(), node.ranked, node.postponed);
        if !self.narrow(&mut node, budget)? || self.is_overloaded(&node, budget)? {
            return Ok(None);
        } else if depth == count {
            return Ok(Some(node.earliest));
        }
        let unranked = || (0..count).filter(|&it| !ranked.has(it));
        let times: Box<[Step]> = unranked().map(|it| node.earliest[it]).collect();
        let failures = self.failures.get(&ranked).map_or(&[][..], |it| it);
        budget.spend(2 + (count + failures.len()) / 8)?;
        let is_no_better = |(its_postponed, its_times): &Failure| {
            postponed.includes(*its_postponed) && times.iter().zip(its_times).all(|(a, b)| a >= b)
        };
        if failures.iter().any(is_no_better) {
            return Ok(None);
        }
        let mut ready: Vec<_> = unranked()
            .filter(|&it| !postponed.has(it) && ranked.includes(self.needs[it]))
            .collect();
        ready.sort_by_key(|&it| (node.earliest[it], node.latest[it]));
        // One that holds up no other may as well come first.
        let mut is_harmless = vec![true; count];
        for &(first, second, lag) in self.problem.choices.iter().flatten() {
            is_harmless[first] &=
                ranked.has(second) || node.earliest[first] + lag <= node.earliest[second];
        }
        ready = ready.iter().find(|&&it| is_harmless[it]).map_or(ready.clone(), |&it| vec![it]);
        for event in ready {
            let mut next = node.clone();
            (next.ranks[event], next.ranked) = (depth as u16, ranked.with(event));
            next.postponed = node.postponed.without(self.rivals[event]);
            if let Some(times) = self.search(next, depth + 1, budget)? {
                return Ok(Some(times));
            }
            node.postponed = node.postponed.with(event);
        }
        self.bytes += 128 + 8 * times.len();
        budget.allow(self.failures.len(), self.bytes)?;
        self.failures.entry(ranked).or_default().push((postponed, times));
        Ok(None)
    }

    /// Whether the last so many events of some queue have more to do than time for it.
    fn is_overloaded(&self, node: &Node, budget: &mut Budget) -> Result<bool, Limit> {
        for queue in &self.problem.queues {
            let mut left: Vec<_> = queue.iter().filter(|it| !node.ranked.has(it.0)).collect();
            budget.spend(1 + left.len() / 8)?;
            left.sort_unstable_by_key(|it| Reverse(node.earliest[it.0]));
            let (mut load, mut end) = (0, Step::MIN);
            for &(event, length) in left {
                (load, end) = (load + length, end.max(node.latest[event] + length));
                if node.earliest[event] + load > end {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// False if some window closes.
    fn narrow(&self, node: &mut Node, budget: &mut Budget) -> Result<bool, Limit> {
        let Problem { orders, limits, choices, .. } = self.problem;
        let Node { earliest, latest, ranks, .. } = node;
        loop {
            budget
                .spend(1 + (orders.len() + limits.len() + choices.len()) / CONSTRAINTS_PER_TICK)?;
            let mut has_changed = false;
            let mut impose = |(first, second, lag): Lag, times: [&mut Vec<Step>; 2]| {
                let [earliest, latest] = times;
                let (from, by) = (earliest[first] + lag, latest[second] - lag);
                has_changed |= from > earliest[second] || by < latest[first];
                earliest[second] = earliest[second].max(from);
                latest[first] = latest[first].min(by);
                earliest[second] <= latest[second] && earliest[first] <= latest[first]
            };
            if !orders.iter().chain(limits).all(|&it| impose(it, [earliest, latest])) {
                return Ok(false);
            }
            for &[one, other] in choices {
                let can_hold = |(first, second, lag): Lag| {
                    ranks[first] <= ranks[second] && earliest[first] + lag <= latest[second]
                };
                let is_open = match (can_hold(one), can_hold(other)) {
                    (true, true) => true,
                    (true, false) => impose(one, [earliest, latest]),
                    (false, true) => impose(other, [earliest, latest]),
                    (false, false) => false,
                };
                if !is_open {
                    return Ok(false);
                }
            }
            if !has_changed {
                return Ok(true);
            }
        }
    }
}

/// For an order that no token allows. It is later than any window, and safe to add to.
pub const IMPOSSIBLE: Step = NEVER;
