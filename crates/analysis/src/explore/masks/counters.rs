//! Recognises plots that are nets of counters, that is, vector addition systems with bounds tests
//! and resets, and translates their rules.
//!
//! In such a net one rule fires at a time, and nothing has an age or is left to luck. A rule is
//! ready when some cells are within bounds and its wills are on, and it adds to cells or clears them.

use std::collections::{BTreeMap, BTreeSet};

use petriplot_engine::net::{Cell, Condition, Id, Net, Pattern, Rule, Statement, Test, Will};
use petriplot_syntax::plot::{Firing, Weight};

use crate::explore::Canonicaliser;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub least: u64,
    pub most: u64,
}

#[derive(Clone, Copy, Default)]
pub struct CellUpdate {
    pub taken: u64,
    pub is_cleared: bool,
    pub put: u64,
    /// See [`Canonicaliser::ceilings`]. None if the rule cannot pass it.
    pub ceiling: Option<u64>,
}

impl CellUpdate {
    pub fn apply(self, value: u64) -> u64 {
        let left = if self.is_cleared { 0 } else { value - self.taken };
        (left + self.put).min(self.ceiling.unwrap_or(u64::MAX))
    }
}

#[derive(Default)]
pub struct CounterRule {
    pub bounds: BTreeMap<Cell, Bounds>,
    pub wills: BTreeSet<Id<Will>>,
    pub changes: BTreeMap<Cell, CellUpdate>,
    /// All the tokens that it puts, whether they are counted or not.
    pub tokens_put: u64,
}

/// One for each rule, in order. None if the plot is no net of counters.
pub fn counter_rules(net: &Net, canon: &Canonicaliser) -> Option<Vec<CounterRule>> {
    let is_timed = net.cells > net.tested_cells;
    if net.firing != Firing::One || net.turns || net.has_priorities || is_timed {
        return None;
    }
    let ceilings = canon.ceilings().iter().map(|&(cell, most)| (cell, most as u64)).collect();
    net.rules.iter().map(|rule| CounterRule::of(rule, &ceilings)).collect()
}

impl CounterRule {
    fn of(rule: &Rule, ceilings: &BTreeMap<Cell, u64>) -> Option<Self> {
        // Field by field, so that nothing new in a rule is passed over.
        let Rule {
            origin: _,
            site: _,
            trigger_of: _,
            times,
            fired,
            weight: Weight::Fixed(_),
            priority: _,
            is_instant: false,
            is_hidden: _,
            needs: _,
            state_tests,
            open_tests,
            still: _,
            takes,
            clears,
            puts,
            body,
            binding: None,
            has_require: false,
            spends: _,
            conflicts,
            writes: _,
            reads: _,
        } = rule
        else {
            return None;
        };
        if !conflicts.is_empty() || !body.iter().all(Statement::is_output) {
            return None;
        }
        let mut it = Self::default();
        state_tests.iter().chain(open_tests).try_for_each(|test| it.require(test, true))?;
        for take in takes {
            let (cell, count) = (only_cell(&take.pattern)?, u64::from(take.pattern.count));
            let change = it.changes.entry(cell).or_default();
            change.taken += count;
            let taken = change.taken;
            it.bound(cell, taken, true);
            take.onward.iter().for_each(|kind| it.put(kind.index(), count));
        }
        for cell in clears.iter().flat_map(Pattern::cells) {
            it.changes.entry(cell).or_default().is_cleared = true;
        }
        puts.iter().for_each(|put| it.put(put.kind.index(), put.count.into()));
        if let Some(cell) = *fired {
            it.changes.entry(cell).or_default().put = 1;
            times.iter().for_each(|&times| it.bound(cell, times.into(), false));
        }
        for (cell, change) in &mut it.changes {
            let most =
                it.bounds.get(cell).map_or(u64::MAX, |it| it.most).saturating_add(change.put);
            change.ceiling = ceilings.get(cell).copied().filter(|&ceiling| ceiling < most);
        }
        it.changes.retain(|_, change| change.ceiling != Some(0));
        Some(it)
    }

    fn put(&mut self, cell: Cell, count: u64) {
        self.changes.entry(cell).or_default().put += count;
        self.tokens_put += count;
    }

    /// Adds a bound: the cell must have reached `count`, or must not have.
    fn bound(&mut self, cell: Cell, count: u64, has_reached: bool) {
        let bounds = self.bounds.entry(cell).or_insert(Bounds { least: 0, most: u64::MAX });
        match has_reached {
            true => bounds.least = bounds.least.max(count),
            false => bounds.most = bounds.most.min(count - 1),
        }
    }

    /// Adds the bounds under which the test comes out as `wanted`. None if bounds cannot say that.
    fn require(&mut self, test: &Test, wanted: bool) -> Option<()> {
        match (&test.condition, wanted) {
            (Condition::Has(pattern), _) => {
                self.bound(only_cell(pattern)?, pattern.count.into(), wanted)
            }
            (Condition::Fired { cell, times, .. }, _) => self.bound(*cell, (*times).into(), wanted),
            (Condition::Will(will), true) => _ = self.wills.insert(*will),
            (Condition::Not(test), _) => self.require(test, !wanted)?,
            (Condition::All(tests), true) | (Condition::Any(tests), false) => {
                tests.iter().try_for_each(|test| self.require(test, wanted))?;
            }
            (
                Condition::Will(_)
                | Condition::Chance(_)
                | Condition::If(_)
                | Condition::All(_)
                | Condition::Any(_),
                _,
            ) => return None,
        }
        Some(())
    }
}

fn only_cell(pattern: &Pattern) -> Option<Cell> {
    match (&pattern.matches[..], pattern.age, pattern.count) {
        ([found], None, 1..) => Some(found.kind.index()),
        _ => None,
    }
}
