//! Proves that a container is unbounded, by finding a pumping sequence, as in Karp and Miller's
//! coverability test.
//!
//! A search looks for a *loop*: steps that lead from a state to the same state with more tokens.
//! That alone proves nothing here, since a `<lacks>` may come to notice them. So the loop is played
//! again until it is *saturated*: all the way round, each kind that grows has more tokens than any
//! test or rule asks for, and no `<clear>` touches it. From then on every round can go like the
//! last.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;
use petriplot_engine::net::{Cell, Condition, Container, Id, Net, Rule};
use petriplot_engine::step::{Opening, State, View};

use super::{Budget, Canonicaliser, Stop, Successor, Successors};

/// Enough for a loop near the start, in a few milliseconds.
pub const WORK_FOR_A_GLANCE: u64 = 60_000;

/// Some containers that hold ever more in some play from `start`, as `canon` counts tokens. If
/// there are none within the budget, that proves nothing.
pub fn unbounded(
    net: &Net,
    canon: &Canonicaliser,
    start: &State,
    stops_at_endings: bool,
    budget: Budget,
) -> Vec<Id<Container>> {
    if !net.rules.iter().any(may_keep_adding) {
        return Vec::new();
    }
    let (successors, thresholds) = (Successors::new(net), thresholds(net));
    let mut prover = LoopSearch { net, canon, stops_at_endings, successors, thresholds, budget };
    let cells = prover.search(start.clone()).unwrap_or_default();
    let mut containers: Vec<_> =
        cells.iter().filter_map(|&it| net.kinds[Id::new(it)].container).collect();
    containers.sort_unstable();
    containers.dedup();
    containers
}

/// The same from the beginning of the story, with little work.
pub fn unbounded_at_a_glance(net: &Net, budget: &Budget) -> Vec<Id<Container>> {
    let Opening { state, halt: None, .. } = Opening::of(net) else { return Vec::new() };
    let budget = budget.ration(WORK_FOR_A_GLANCE, budget.memory());
    unbounded(net, &Canonicaliser::new(net), &state, true, budget)
}

fn may_keep_adding(rule: &Rule) -> bool {
    let gone = rule.takes.iter().filter(|take| take.onward.is_empty());
    let gone: u64 = gone.map(|take| u64::from(take.pattern.count)).sum();
    let put: u64 = rule.puts.iter().map(|put| u64::from(put.count)).sum();
    rule.times.is_none() && (put > gone || rule.binding.is_some())
}

/// By kind, a number of tokens past which more change no test and no rule's readiness.
fn thresholds(net: &Net) -> Vec<i64> {
    let plenty = |is_counted| if is_counted { i64::MAX } else { 1 };
    let mut thresholds: Vec<i64> = net.counted().into_iter().map(plenty).collect();
    let mut note = |cell: Cell, count: i64| thresholds[cell] = count.max(thresholds[cell]);
    net.each_test(|test| {
        if let Condition::Has(pattern) = &test.condition {
            pattern.cells().for_each(|cell| note(cell, pattern.count.into()));
        }
    });
    for bundle in net.rules.iter().flat_map(Rule::bundles) {
        let count = bundle.iter().map(|take| i64::from(take.pattern.count)).sum();
        bundle.iter().flat_map(|take| take.pattern.cells()).for_each(|cell| note(cell, count));
    }
    thresholds
}

struct LoopSearch<'a> {
    net: &'a Net,
    canon: &'a Canonicaliser<'a>,
    stops_at_endings: bool,
    successors: Successors<'a>,
    thresholds: Vec<i64>,
    budget: Budget,
}

struct LoopNode {
    state: State,
    parent: Option<usize>,
    tokens: i64,
}

/// How many tokens a loop adds to each kind.
type Gain = Vec<(Cell, i64)>;

impl LoopSearch<'_> {
    /// The kinds that a saturated loop adds to. The fullest states are expanded first.
    fn search(&mut self, mut start: State) -> Result<Vec<Cell>, Stop> {
        self.canon.apply(&mut start);
        let mut seen = HashSet::from_iter([start.clone()]);
        let mut nodes = vec![self.node(start, None)];
        let mut open = BinaryHeap::from([(0, Reverse(0))]);
        while let Some((_, Reverse(id))) = open.pop() {
            if let Some(gain) = self.loop_ending_at(id, &nodes)? {
                return Ok(gain.into_iter().map(|(cell, _)| cell).collect());
            }
            let mut found = Vec::new();
            self.each_step(&nodes[id].state, |next| {
                found.extend(seen.insert(next.state.clone()).then(|| next.state.clone()));
            })?;
            for state in found {
                let node = self.node(state, Some(id));
                open.push((node.tokens, Reverse(nodes.len())));
                nodes.push(node);
            }
        }
        Ok(Vec::new())
    }

    fn node(&self, state: State, parent: Option<usize>) -> LoopNode {
        LoopNode { tokens: state.cells[..self.net.kinds.len()].iter().sum(), state, parent }
    }

    /// Tries the shortest loop that ends at that node, if there is one.
    fn loop_ending_at(&mut self, id: usize, nodes: &[LoopNode]) -> Result<Option<Gain>, Stop> {
        let (last, mut path) = (&nodes[id], Vec::new());
        let way_back = std::iter::successors(Some(last), |it| Some(&nodes[it.parent?]));
        let gain = way_back.into_iter().find_map(|node| {
            path.push(&node.state);
            (node.tokens < last.tokens).then(|| self.gain(&node.state, &last.state))?
        });
        self.budget.spend(path.len() / 16)?;
        let Some(gain) = gain else { return Ok(None) };
        let path = path.into_iter().rev().cloned().collect();
        Ok(self.saturates(path, &gain)?.then_some(gain))
    }

    /// None unless the two states differ only by more tokens, whose age no longer matters.
    fn gain(&self, from: &State, to: &State) -> Option<Gain> {
        let kinds = self.net.kinds.len();
        let pairs = from.cells[..kinds].iter().zip(&to.cells);
        let covers = from.young == to.young
            && pairs.clone().all(|(from, to)| from <= to)
            && from.cells[kinds..] == to.cells[kinds..];
        covers
            .then(|| pairs.map(|(from, to)| to - from).enumerate().filter(|it| it.1 > 0).collect())
    }

    /// Whether the loop through these states can be played again until it is saturated.
    fn saturates(&mut self, mut path: Vec<State>, gain: &Gain) -> Result<bool, Stop> {
        let thresholds: Vec<i64> = gain.iter().map(|&(cell, _)| self.thresholds[cell]).collect();
        if thresholds.contains(&i64::MAX) {
            return Ok(false);
        }
        loop {
            let mut is_saturated = true;
            for pair in path.windows(2) {
                let mut best = None;
                self.each_step(&pair[0], |next| {
                    if *next.state == pair[1] {
                        let mut cells = gain.iter().zip(&thresholds);
                        let has_plenty =
                            cells.all(|(it, &least)| spare(&pair[0], &next, it.0) >= least);
                        best = best.max(Some(has_plenty));
                    }
                })?;
                let Some(has_plenty) = best else { return Ok(false) };
                is_saturated &= has_plenty;
            }
            if is_saturated {
                return Ok(true);
            }
            for state in &mut path {
                gain.iter().for_each(|&(cell, more)| state.cells[cell] += more);
            }
        }
    }

    /// Visits each successor, in canonical form.
    fn each_step(&mut self, state: &State, mut visit: impl FnMut(Successor)) -> Result<(), Stop> {
        let Self { net, canon, successors, budget, .. } = self;
        if self.stops_at_endings && (View { net, state }).ending().is_some() {
            return Ok(());
        }
        // The states are kept unpacked, so a tick must also stand for a few words of memory.
        let cost = 1 + (net.cells + net.rules.len() + state.young.len()) as u64 / 32;
        let mut steps = budget.ration(budget.work() / cost, budget.memory());
        successors.each(state, &mut steps, |next| {
            canon.apply(next.state);
            visit(next);
            Ok(())
        })?;
        budget.set_work(steps.work() * cost);
        Ok(budget.look()?)
    }
}

/// How many tokens of a kind are there, and old enough for anything, all through a step.
fn spare(before: &State, step: &Successor, cell: Cell) -> i64 {
    let kind = Id::new(cell);
    if step.outcome.cleared.contains(&kind) {
        return 0;
    }
    let young = before.young_of(kind).iter().map(|cohort| cohort.count);
    let taken = step.outcome.taken.iter().filter(|it| it.kind == kind).map(|it| it.count);
    before.cells[cell] - young.chain(taken).map(i64::from).sum::<i64>()
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::explore::Store;
    use crate::explore::count::NoListener;
    use crate::explore::search::Search;
    use crate::host::Context;
    use petriplot_engine::Plot;
    use petriplot_testkit::{for_each_seed, for_random_plots, random_counter_net};

    #[test]
    fn a_plot_whose_states_can_all_be_counted_is_never_called_unbounded() {
        let (mut finite, mut proved) = (0, 0);
        let mut compare = |plot: &Plot, _| {
            let (net, canon) = (&*plot.net, Canonicaliser::new(&plot.net));
            let budget = |work| Budget::new(&Context::untimed(1 << 26)).ration(work, 1 << 26);
            let (mut store, mut counting) = (Store::new(net), budget(10_000));
            store.insert(&canon.start(), &counting).unwrap();
            let end =
                Search::new(net, &canon, &mut store, NoListener, &mut counting).run(0..u32::MAX);
            let grows = !unbounded(net, &canon, &canon.start(), true, budget(3_000)).is_empty();
            assert!(!(grows && end.is_ok()));
            finite += usize::from(end.is_ok());
            proved += usize::from(grows);
        };
        for_random_plots(200, &mut compare);
        for_each_seed(200, random_counter_net, &mut compare);
        assert!(finite > 50 && proved > 20, "{finite}, {proved}");
    }
}
