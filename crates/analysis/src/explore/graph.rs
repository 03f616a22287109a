//! The reachability graph, built breadth first, and shortest paths in it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petriplot_engine::net::{Goal, Id, Net, Rule};
use petriplot_engine::step::{Outcome, State, View};

use super::search::{Listener, Search};
use super::{Budget, Canonicaliser, Limit, StateId, Stop, Store};

/// What [`Graph::ways`] and [`Graph::leading_to`] will need, set aside while the graph grows.
const SPARE_BYTES_PER_STATE: usize = 48;
const SPARE_BYTES_PER_EDGE: usize = 4;

/// Once a state has this many edges, duplicates are dropped as they come.
const MANY_EDGES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StateEdge {
    pub to: StateId,
    /// The fewest wills on which the step can be made.
    pub wills: u32,
}

/// Hears of each state as it is expanded, and of each step from it.
pub trait Watcher {
    fn state(&mut self, id: StateId, view: View, ending: Option<Id<Goal>>);

    fn step(&mut self, from: StateId, outcome: &Outcome);
}

/// The initial states come first. Those not yet expanded, which come last, are the *frontier*.
pub struct Graph<'a> {
    pub net: &'a Net,
    pub canon: Canonicaliser<'a>,
    pub store: Store,
    /// For each initial state, its index among those that were given.
    roots: Vec<usize>,
    /// Where the edges of each expanded state start, and the last one's end.
    starts: Vec<usize>,
    edges: Vec<StateEdge>,
}

/// Wills, then steps: the order in which walkthroughs are compared.
pub type Cost = (u32, u32);

/// A shortest-path tree: the cheapest way from the start to each state, along the known edges.
pub struct Ways {
    costs: Vec<Cost>,
    parents: Vec<StateId>,
}

impl<'a> Graph<'a> {
    pub fn starting_at(net: &'a Net, start: State, budget: &Budget) -> Result<Self, Limit> {
        Self::starting_at_any(net, [start], budget)
    }

    pub fn starting_at_any(
        net: &'a Net,
        states: impl IntoIterator<Item = State>,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (canon, mut store, mut roots) =
            (Canonicaliser::for_verdicts(net), Store::new(net), Vec::new());
        for (place, mut state) in states.into_iter().enumerate() {
            canon.apply(&mut state);
            if store.insert(&state, budget)? as usize == roots.len() {
                roots.push(place);
            }
        }
        Ok(Self { net, canon, store, roots, starts: vec![0], edges: Vec::new() })
    }

    /// For the first state of a path, its index among the initial states that were given.
    pub fn place_of(&self, root: StateId) -> usize {
        self.roots[root as usize]
    }

    pub fn expanded(&self) -> StateId {
        self.starts.len() as StateId - 1
    }

    pub fn frontier(&self) -> std::ops::Range<StateId> {
        self.expanded()..self.store.len() as StateId
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes() + bytes(self.store.len(), self.edges.len())
    }

    /// Empty for a frontier state or an ending. No edge leads from a state to itself.
    pub fn edges(&self, from: StateId) -> &[StateEdge] {
        match self.starts.get(from as usize..from as usize + 2) {
            Some(&[start, end]) => &self.edges[start..end],
            _ => &[],
        }
    }

    /// Expands states until `count` are, or all.
    pub fn expand(
        &mut self,
        count: StateId,
        budget: &mut Budget,
        watcher: &mut impl Watcher,
    ) -> Result<(), Stop> {
        let first = self.expanded();
        let Self { net, canon, store, starts, edges, .. } = self;
        let (found, outcome) = Default::default();
        let builder = GraphBuilder { starts, edges, watcher, from: first, found, outcome };
        Search::new(net, canon, store, builder, budget).run(first..count)
    }

    /// The shortest paths. This takes no ticks, but stops at the other limits.
    pub fn ways(&self, budget: &Budget) -> Result<Ways, Limit> {
        let mut budget = budget.ration(u64::MAX, budget.memory());
        let states = self.store.len();
        let mut ways = Ways { costs: vec![(u32::MAX, u32::MAX); states], parents: vec![0; states] };
        ways.costs[..self.roots.len()].fill((0, 0));
        let roots = 0..self.roots.len() as StateId;
        let mut open: BinaryHeap<_> = roots.map(|root| Reverse(((0, 0), root))).collect();
        while let Some(Reverse((cost, from))) = open.pop() {
            budget.tick()?;
            if cost > ways.cost(from) {
                continue;
            }
            for &StateEdge { to, wills } in self.edges(from) {
                let cost = (wills.saturating_add(cost.0), cost.1 + 1);
                if cost < ways.cost(to) {
                    (ways.costs[to as usize], ways.parents[to as usize]) = (cost, from);
                    open.push(Reverse((cost, to)));
                }
            }
        }
        Ok(ways)
    }

    /// For each state, whether one of `targets` can be reached from it.
    pub fn leading_to(&self, targets: impl Iterator<Item = StateId>) -> Vec<bool> {
        let mut starts = vec![0; self.store.len() + 1];
        self.edges.iter().for_each(|edge| starts[edge.to as usize] += 1);
        (1..starts.len()).for_each(|to| starts[to] += starts[to - 1]);
        let mut sources = vec![0; self.edges.len()];
        for from in 0..self.expanded() {
            for edge in self.edges(from) {
                starts[edge.to as usize] -= 1;
                sources[starts[edge.to as usize]] = from;
            }
        }
        let mut leads = vec![false; self.store.len()];
        let mut is_new = |id: &StateId| !std::mem::replace(&mut leads[*id as usize], true);
        let mut open: Vec<StateId> = targets.filter(&mut is_new).collect();
        while let Some(to) = open.pop() {
            open.extend(
                sources[starts[to as usize]..starts[to as usize + 1]]
                    .iter()
                    .copied()
                    .filter(&mut is_new),
            );
        }
        leads
    }
}

/// The memory of all but the store.
fn bytes(states: usize, edges: usize) -> usize {
    states * SPARE_BYTES_PER_STATE + edges * (size_of::<StateEdge>() + SPARE_BYTES_PER_EDGE)
}

/// Adds to a graph what the search finds.
struct GraphBuilder<'g, W> {
    starts: &'g mut Vec<usize>,
    edges: &'g mut Vec<StateEdge>,
    watcher: &'g mut W,
    from: StateId,
    found: Vec<StateEdge>,
    outcome: Outcome,
}

impl<W: Watcher> Listener for GraphBuilder<'_, W> {
    fn begin(&mut self, id: StateId, view: View) {
        self.from = id;
        self.watcher.state(id, view, view.ending());
    }

    #[inline]
    fn step(&mut self, to: StateId, wills: u32, fired: &[Id<Rule>]) -> Result<(), Limit> {
        self.outcome.fired.clear();
        self.outcome.fired.extend_from_slice(fired);
        self.watcher.step(self.from, &self.outcome);
        if self.found.len() == self.found.capacity() {
            if self.found.len() > MANY_EDGES {
                keep_cheapest(&mut self.found);
            }
            self.found.try_reserve(self.found.len()).map_err(|_| Limit::Memory)?;
        }
        self.found.extend((to != self.from).then_some(StateEdge { to, wills }));
        Ok(())
    }

    fn end(&mut self) -> Result<(), Limit> {
        keep_cheapest(&mut self.found);
        self.edges.try_reserve(self.found.len()).map_err(|_| Limit::Memory)?;
        self.edges.append(&mut self.found);
        self.starts.push(self.edges.len());
        Ok(())
    }

    fn bytes(&self, states: usize, more_steps: usize) -> usize {
        bytes(states, self.edges.len() + self.found.len() + more_steps)
    }
}

fn keep_cheapest(edges: &mut Vec<StateEdge>) {
    edges.sort_unstable();
    edges.dedup_by_key(|edge| edge.to);
}

impl Ways {
    pub fn cost(&self, to: StateId) -> Cost {
        self.costs[to as usize]
    }

    /// The one of `states` that is cheapest to reach, if a way to any is known.
    pub fn nearest(&self, states: impl Iterator<Item = StateId>) -> Option<StateId> {
        states.filter(|&id| self.cost(id).1 < u32::MAX).min_by_key(|&id| self.cost(id))
    }

    /// The states on the way, from the start up to and with `to`.
    pub fn path(&self, to: StateId) -> Vec<StateId> {
        let parent = |&id: &StateId| (self.cost(id).1 > 0).then(|| self.parents[id as usize]);
        let mut path: Vec<StateId> = std::iter::successors(Some(to), parent).collect();
        path.reverse();
        path
    }
}
