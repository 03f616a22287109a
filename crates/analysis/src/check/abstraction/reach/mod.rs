//! Forward search of an abstraction's zone graph, earliest first, with subsumption.

mod way;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_syntax::plot::{Interval, NEVER, Step};

pub use self::way::{Last, Way};
use super::branch::Branch;
use super::compiled::Abstraction;
use super::cover::Cover;
use super::groups::{Group, Sort};
use super::guard::Guard;
use super::step::{End, Stop, Successors};
use super::valuation::{Encoded, Valuation};
use crate::check::model::Claim;
use crate::check::relax::Heuristic;
use crate::explore::{Budget, Limit};

/// A step with more branches than this is crowded.
const CROWD: usize = 250;

/// So many states back, a cycle is looked for to accelerate.
const LONGEST_CYCLE: usize = 24;

/// The relaxation is asked about each state until it has let so many in a row pass, and then ever
/// more seldom.
const PATIENCE: u32 = 64;

/// A search is far along after one part in so many.
const FAR: Step = 3;

const SAMPLE: usize = 64;
const MANY_VALUES: usize = 3;

/// Added to the number of a branch that is among the narrow ones.
const NARROW: u32 = 1 << 31;

const ROWS_PER_TICK: usize = 48;

/// The tags of the states.
pub const AT_A_STEP: i64 = 0;
pub const AMID_INSTANTS: i64 = 1;
pub const AMID_TURNS: i64 = 2;

/// What is looked for.
#[derive(Clone)]
pub enum Goal {
    State(Claim),
    Firing(Id<Rule>),
}

pub enum Found {
    /// Every state has been visited.
    Nothing,
    Way(Way),
    /// These rules can fire in too many combinations. The search can go on.
    Crowd(Vec<Id<Rule>>),
}

/// The bound of a cell has grown round the cycle from one node to another.
struct Acceleration {
    from: usize,
    to: usize,
    cell: Cell,
    /// How many more rounds it would take.
    rounds: i64,
}

#[derive(Clone, Copy)]
struct Node {
    /// The node that it was found from, and by which of its branches.
    parent: Option<(u32, u32)>,
    key: u32,
    row: u32,
    depth: u32,
    has_waited: bool,
}

/// The largest first, which may include the others.
type Waiting = (i64, Reverse<u64>, Option<(u32, u32)>, u32, Box<[i64]>);

#[derive(Default)]
pub struct Reach {
    keys: IndexSet<Box<[i64]>, FixedState>,
    /// By key.
    covers: Vec<Cover>,
    nodes: Vec<Node>,
    /// So many of the nodes have had all their successors listed.
    expanded: usize,
    /// By how early they are.
    waiting: BTreeMap<Step, BinaryHeap<Waiting>>,
    found: u64,
    accelerated: Vec<Acceleration>,
    /// How many states in a row the relaxation has not ruled out.
    unpruned: u32,
    /// Once set, a step first has at most one rule fire that need not. Most plays are found so.
    pub bears_crowds: bool,
    /// The nodes whose other branches have been put off until nothing else is left.
    put_off: VecDeque<usize>,
    pub bytes: usize,
}

impl Reach {
    pub fn states(&self) -> usize {
        self.nodes.len()
    }

    /// Whether it has come through a good part of the time that the plot's tests tell apart.
    pub fn is_far_along(&self, of: &Abstraction) -> bool {
        let horizon = of.clock.and_then(|it| of.tracks[it].clock).map(|it| it.horizon);
        let (first, now) = (of.groups.start.now, self.waiting.first_key_value().map(|it| *it.0));
        horizon.zip(now).is_some_and(|(horizon, now)| FAR * (now - first) > horizon - first)
    }

    /// The tracked groups that take many values in a sample of the states, and not with the time alone.
    pub fn varied_groups(&self, of: &Abstraction) -> Vec<usize> {
        let (mut at, mut seen) =
            (Valuation::at_start(of), BTreeMap::<usize, BTreeSet<Vec<Interval>>>::new());
        let tracked = of.exact.iter().chain(&of.bounded).filter_map(|&cell| of.groups.of.get(cell));
        let is_free = |it: &Group| it.is_clockwork || matches!(it.sort, Sort::Clock | Sort::Bag);
        seen.extend(
            tracked.filter(|&&it| !is_free(&of.groups.all[it])).map(|&it| (it, BTreeSet::new())),
        );
        let waiting =
            self.waiting.values().flatten().map(|it| (&self.keys[it.3 as usize][..], &it.4[..]));
        let nodes =
            (0..self.states()).step_by(1 + self.states() / SAMPLE).map(|node| self.state(node));
        for (key, row) in nodes.chain(waiting.take(SAMPLE)) {
            at.decode(key, row);
            for (&group, values) in seen.iter_mut().filter(|it| it.1.len() < MANY_VALUES) {
                values.insert(
                    of.groups.all[group].cells.iter().map(|&cell| at.cells[cell]).collect(),
                );
            }
        }
        seen.into_iter().filter(|it| it.1.len() >= MANY_VALUES).map(|it| it.0).collect()
    }

    pub fn state(&self, node: usize) -> (&[i64], &[i64]) {
        let Node { key, row, .. } = self.nodes[node];
        (&self.keys[key as usize], self.covers[key as usize].row(row as usize))
    }

    /// Whether some node includes that state, as far as its cells and the ages of its young tokens go.
    #[cfg(test)]
    pub fn includes(&self, of: &Abstraction, state: &petriplot_engine::step::State) -> bool {
        let mut at = Valuation::at_start(of);
        (0..self.states()).any(|node| {
            let (key, row) = self.state(node);
            let is_at_a_step = at.decode(key, row) == AT_A_STEP;
            let sums =
                of.sums.iter().map(|sum| sum.iter().map(|it| state.cells[it.0] * it.1).sum());
            let values = state.cells[..of.groups.of.len()].iter().copied().chain(sums);
            let age = |&kind: &Cell| {
                let young = state.young_of(Id::new(kind));
                let are_young =
                    young.iter().map(|it| i64::from(it.count)).sum::<i64>() == state.cells[kind];
                young.iter().map(|it| state.now - it.born).max().filter(|_| are_young)
            };
            let ages = [Some(0)].into_iter().chain(at.zone.kinds.iter().map(age));
            let ages: Vec<_> =
                ages.enumerate().filter_map(|(clock, age)| Some((clock, age?))).collect();
            is_at_a_step
                && at.cells.iter().zip(values).all(|(cell, value)| cell.contains(value))
                && ages.iter().all(|a| ages.iter().all(|b| a.1 - b.1 <= at.zone.ahead(a.0, b.0)))
        })
    }

    /// Goes on from where it last stopped. `bound` has the same goal, and spares it hopeless states.
    pub fn run(
        &mut self,
        (of, stops): (&Abstraction, &[Stop]),
        goal: &Goal,
        mut bound: Option<&mut Heuristic>,
        budget: &mut Budget,
    ) -> Result<Found, Limit> {
        let (mut next, mut encoded) = (Successors::new(of, stops), Encoded::default());
        next.watched = goal.rule();
        if self.found == 0 {
            // The age of a token that passes every test is not known, and must not pass for exact.
            next.branch.at.extrapolate();
            self.offer(&next.branch, AT_A_STEP, None, &mut encoded, budget)?;
        }
        loop {
            if self.expanded == self.nodes.len() {
                let Some(waiting) = self.pop() else {
                    let Some(&node) = self.put_off.front() else { return Ok(Found::Nothing) };
                    self.load(node, &mut next);
                    if let Some(found) =
                        self.expand((node, false), &mut next, goal, &mut encoded, budget)?
                    {
                        return Ok(found);
                    }
                    self.put_off.pop_front();
                    continue;
                };
                let ticks = self.admit(waiting, &mut next, bound.as_deref_mut(), &mut encoded);
                budget.spend(ticks)?;
                budget.allow(self.nodes.len(), self.bytes)?;
                if self.expanded == self.nodes.len() {
                    continue;
                }
            } else {
                self.load(self.expanded, &mut next);
            }
            match self.expand(
                (self.expanded, self.bears_crowds),
                &mut next,
                goal,
                &mut encoded,
                budget,
            )? {
                None => {
                    self.put_off.extend(next.was_cut.then_some(self.expanded));
                    self.expanded += 1;
                }
                Some(found) => return Ok(found),
            }
        }
    }

    fn pop(&mut self) -> Option<Waiting> {
        let mut entry = self.waiting.first_entry()?;
        let waiting = entry.get_mut().pop();
        if entry.get().is_empty() {
            entry.remove();
        }
        waiting
    }

    fn load(&self, node: usize, next: &mut Successors) -> i64 {
        let (key, row) = self.state(node);
        let tag = next.branch.at.decode(key, row);
        next.prepare(None);
        tag
    }

    /// Makes a node of a waiting state, unless it is covered or hopeless. Returns the ticks that it took.
    fn admit(
        &mut self,
        (.., parent, key, row): Waiting,
        next: &mut Successors,
        bound: Option<&mut Heuristic>,
        encoded: &mut Encoded,
    ) -> usize {
        let (at, mut compared) = (key as usize, 0);
        self.bytes -= waiting_bytes(&row);
        let is_covered = self.covers[at].find(&row, &mut compared).is_some();
        let mut ticks = 2 + compared / ROWS_PER_TICK;
        if is_covered {
            return ticks;
        }
        let tag = next.branch.at.decode(&self.keys[at], &row);
        if let Some(bound) = bound.filter(|_| tag == AT_A_STEP) {
            self.unpruned += 1;
            if self.unpruned <= PATIENCE
                || self.unpruned.is_multiple_of(self.unpruned.isqrt().next_power_of_two())
            {
                ticks += bound.cost;
                if bound.soonest_from(&next.branch.at).is_none() {
                    self.unpruned = 0;
                    return ticks;
                }
            }
        }
        ticks += next.prepare(None) + row.len() / 8;
        let has_waited = tag == AT_A_STEP && next.elapse().is_some();
        next.branch.at.extrapolate();
        next.branch.at.encode(tag, encoded);
        if self.accelerate(next.branch.at.of, (parent, key), &mut encoded.row) {
            next.branch.at.decode(&self.keys[at], &encoded.row);
            next.prepare(None);
        }
        let depth = parent.map_or(0, |it| self.nodes[it.0 as usize].depth + 1);
        let row = self.covers[at].add(&encoded.row) as u32;
        self.nodes.push(Node { parent, key, row, depth, has_waited });
        self.bytes += 48 + 12 * encoded.row.len();
        ticks
    }

    /// What has grown round a cycle can grow again, as in Karp and Miller's coverability tree.
    fn accelerate(
        &mut self,
        of: &Abstraction,
        (parent, key): (Option<(u32, u32)>, u32),
        row: &mut [i64],
    ) -> bool {
        if !of.bounded.iter().any(|&cell| of.tracks[cell].is_accelerated) {
            return false;
        }
        let back = std::iter::successors(parent, |it| self.nodes[it.0 as usize].parent);
        let alike = back.take(LONGEST_CYCLE).map(|it| it.0 as usize);
        let mut rows = alike
            .filter(|&it| self.nodes[it].key == key)
            .map(|it| (it, self.covers[key as usize].row(self.nodes[it].row as usize)));
        let Some((from, earlier)) = rows.find(|it| it.1.iter().zip(&*row).all(|(a, b)| a <= b))
        else {
            return false;
        };
        let before = self.accelerated.len();
        for ((&cell, was), bound) in of.bounded.iter().zip(earlier).zip(row) {
            let (track, range) = (of.tracks[cell], of.ranges[cell]);
            let end = if track.has_most { range.high } else { !range.low };
            if track.is_accelerated && was < bound && *bound < end {
                let rounds = (end.saturating_sub(*bound) - 1) / bound.saturating_sub(*was) + 1;
                self.accelerated.push(Acceleration { from, to: self.nodes.len(), cell, rounds });
                *bound = end;
            }
        }
        self.accelerated.len() > before
    }

    /// For a node that has been prepared.
    fn expand(
        &mut self,
        (node, is_narrow): (usize, bool),
        next: &mut Successors,
        goal: &Goal,
        encoded: &mut Encoded,
        budget: &mut Budget,
    ) -> Result<Option<Found>, Limit> {
        (next.is_narrow, next.was_cut) = (is_narrow, false);
        let tag = self.state(node).0[0];
        if let (Goal::State(claim), AT_A_STEP) = (goal, tag)
            && let guard = next.branch.at.guard(claim, None)
            && !matches!(guard, Guard::Known(false))
            && next.each_branch(budget, |next, _| Ok(next.branch.assume(&guard, true)))?.is_some()
        {
            return Ok(Some(Found::Way(self.way(node, Last::State(claim), next, budget)?)));
        }
        let mut branches = if is_narrow { NARROW } else { 0 };
        let found = next.each_branch(budget, |next, budget| {
            branches += 1;
            if branches > CROWD as u32 && !self.bears_crowds {
                return Ok(Some(None));
            }
            let Some(end) = go_on(next, tag) else { return Ok(None) };
            if next.branch.fired.iter().any(|it| Some(it.rule) == goal.rule()) {
                return Ok(Some(Some(branches)));
            }
            self.offer(
                &next.branch,
                tag_after(end),
                Some((node as u32, branches)),
                encoded,
                budget,
            )?;
            Ok(None)
        })?;
        Ok(match found {
            Some(Some(branch)) => {
                Some(Found::Way(self.way(node, Last::Branch(branch), next, budget)?))
            }
            Some(None) => Some(Found::Crowd(next.crowd())),
            None => None,
        })
    }

    fn offer(
        &mut self,
        Branch { at, .. }: &Branch,
        tag: i64,
        parent: Option<(u32, u32)>,
        encoded: &mut Encoded,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        at.encode(tag, encoded);
        let (Encoded { key, row }, mut compared) = (&*encoded, 0);
        let key = self.keys.get_index_of(&key[..]).unwrap_or_else(|| {
            self.bytes += 160 + 8 * key.len();
            self.covers.push(Cover::default());
            self.keys.insert_full(key[..].into()).0
        });
        if self.covers[key].find(row, &mut compared).is_none() {
            let depth = parent.map_or(0, |it| self.nodes[it.0 as usize].depth + 1);
            let rank = if at.of.clock.is_some() { at.earliest() } else { depth.into() };
            let size = row.iter().map(|it| it.clamp(&-(NEVER >> 20), &(NEVER >> 20))).sum();
            self.waiting.entry(rank).or_default().push((
                size,
                Reverse(self.found),
                parent,
                key as u32,
                row[..].into(),
            ));
            self.found += 1;
            self.bytes += waiting_bytes(row);
        }
        budget.allow(self.nodes.len(), self.bytes)?;
        budget.spend(1 + (at.of.exact.len() + 2 * row.len()) / 64 + compared / ROWS_PER_TICK)
    }
}

impl Goal {
    pub fn rule(&self) -> Option<Id<Rule>> {
        if let Self::Firing(rule) = self { Some(*rule) } else { None }
    }
}

pub fn tag_after(end: End) -> i64 {
    match end {
        End::Step | End::Stopped(_) => AT_A_STEP,
        End::Turn => AMID_TURNS,
        End::Instant => AMID_INSTANTS,
    }
}

/// One branch from a state with that tag.
pub fn go_on(next: &mut Successors, tag: i64) -> Option<End> {
    if tag == AMID_INSTANTS { next.fire_instants() } else { next.step() }
}

fn waiting_bytes(row: &[i64]) -> usize {
    96 + 8 * row.len()
}
