//! Structural bounds: how many tokens of a kind there can be, and what values a variable can have,
//! as far as the rules show without a search.

use std::collections::BTreeSet;

use petriplot_engine::net::{Cell, Net, Rule, Take};
use petriplot_syntax::plot::Interval;

use super::is_too_wide;

/// A search for a closed set gives up at so many kinds.
const MAX_SET: usize = 1024;

/// A variable that still grows after so many passes is taken to reach the end of its range.
const MAX_PASSES: usize = 4;

/// A heuristic that picks the takes of a rule whose tokens might offset what it puts.
type Guess = for<'a> fn(&'a [&'a Take]) -> &'a [&'a Take];
const GUESSES: [Guess; 3] = [|it| &it[..1], |it| &it[it.len() - 1..], |it| it];

/// One for each kind, given the tokens at the `start`.
pub fn most_tokens(net: &Net, start: &[i64]) -> Vec<Option<i64>> {
    let mut feeders = vec![Vec::new(); net.kinds.len()];
    for rule in net.rules.iter() {
        rule.footprint().filled().into_iter().for_each(|kind| feeders[kind].push(rule));
    }
    let shape = Structure { net, start, feeders };
    let mut most: Vec<_> = (0..net.kinds.len()).map(|kind| shape.guarded(kind)).collect();
    for kind in 0..most.len() {
        if most[kind].is_none()
            && let Some(set) = GUESSES.into_iter().find_map(|it| shape.closed_set(kind, it))
        {
            let total = shape.total(&set);
            set.into_iter().for_each(|it| most[it] = Some(total.min(most[it].unwrap_or(total))));
        }
    }
    most
}

/// By cell, the range of each variable. One that is too wide to export, as a map's integers are, is
/// narrowed to what its `<set>`s can make of its value at the `start`.
pub fn variable_ranges(net: &Net, start: &[i64]) -> Vec<Interval> {
    let mut ranges = net.ranges();
    for it in net.variables.iter().filter(|it| is_too_wide(it.range())) {
        ranges[it.cell] = Interval::just(start[it.cell]);
    }
    let sets: Vec<_> = net.rules.iter().flat_map(|rule| rule.footprint().sets).collect();
    for pass in 0.. {
        let before = ranges.clone();
        for &(variable, to) in &sets {
            let it = &net.variables[variable];
            let Interval { low, high } = to.interval(&|&cell| ranges[cell]);
            let range = &mut ranges[it.cell];
            if low < range.low {
                range.low = if pass < MAX_PASSES { low.max(it.min) } else { it.min };
            }
            if high > range.high {
                range.high = if pass < MAX_PASSES { high.min(it.max) } else { it.max };
            }
        }
        if ranges == before {
            break;
        }
    }
    ranges
}

struct Structure<'a> {
    net: &'a Net,
    start: &'a [i64],
    /// For each kind, the rules that may make it.
    feeders: Vec<Vec<&'a Rule>>,
}

impl Structure<'_> {
    /// The bound, if all that makes the kind first tests that there are few.
    fn guarded(&self, kind: Cell) -> Option<i64> {
        let (mut before, mut made) = (0, 0);
        for rule in &self.feeders[kind] {
            let lacks = rule.state_tests.iter().filter_map(|test| test.denied()?.pattern());
            let lacks = lacks.filter(|it| it.age.is_none() && it.cells().any(|cell| cell == kind));
            before = before.max(lacks.map(|it| i64::from(it.count) - 1).min()?);
            made += rule.footprint().most_arriving(|cell| cell == kind);
        }
        Some(self.start[kind].max(before + made))
    }

    /// Some kinds, `kind` among them, whose total only rules with `times` raise: a place invariant,
    /// up to those rules.
    fn closed_set(&self, kind: Cell, guess: Guess) -> Option<BTreeSet<Cell>> {
        let (mut set, mut open) = (BTreeSet::from([kind]), self.feeders[kind].clone());
        while let Some(rule) = open.pop() {
            while rule.times.is_none() && gain(rule, &set) > 0 {
                let is_outside = |take: &&Take| take.pattern.cells().any(|it| !set.contains(&it));
                let leads_in = |take: &Take| take.onward.iter().any(|it| set.contains(&it.index()));
                let mut takes: Vec<&Take> = rule.takes.iter().filter(is_outside).collect();
                if takes.iter().any(|take| leads_in(take)) {
                    takes.retain(|take| leads_in(take));
                }
                if takes.is_empty() || set.len() > MAX_SET {
                    return None;
                }
                for cell in guess(&takes).iter().flat_map(|take| take.pattern.cells()) {
                    if set.insert(cell) {
                        open.extend(&self.feeders[cell]);
                    }
                }
            }
        }
        Some(set)
    }

    fn total(&self, set: &BTreeSet<Cell>) -> i64 {
        let added = |rule: &Rule| Some(gain(rule, set).max(0).saturating_mul(rule.times?.into()));
        let at_start = set.iter().map(|&kind| self.start[kind]).sum();
        self.net.rules.iter().filter_map(added).fold(at_start, i64::saturating_add)
    }
}

/// The most by which one firing raises the tokens of these kinds together.
fn gain(rule: &Rule, set: &BTreeSet<Cell>) -> i64 {
    let inside = rule.takes.iter().filter(|take| take.pattern.cells().all(|it| set.contains(&it)));
    let taken: i64 = inside.map(|take| i64::from(take.pattern.count)).sum();
    rule.footprint().most_arriving(|cell| set.contains(&cell)) - taken
}
