//! A *trap* is a set of cells such that whatever can empty one of them leaves something in another.
//! Once it holds something it always does, which the state equation does not know: that lets a
//! firing use a token that only a later one brings.
//!
//! This holds for several firings in a step too. Tokens arrive after all takes and clears, and the
//! bodies run one after another, so what the last to draw on the trap leaves there stays.

use petriplot_engine::net::{Cell, Rule};
use petriplot_engine::step::State;
use petriplot_syntax::plot::Firing;

use super::simplex::TERMS_PER_TICK;
use crate::check::model::{Bound, Claim, Flow, Model, Outline};
use crate::explore::{Budget, Limit};

pub struct Traps {
    /// For each cell, the ways in which it can be emptied. None if it can be below 0.
    drains: Vec<Option<Vec<Drain>>>,
    /// By rule: lists of cells, each of which has one above 0 after a firing.
    fills: Vec<Vec<Vec<Cell>>>,
    /// The cells that are above 0 at the start.
    marked: Vec<Cell>,
}

struct Drain {
    rule: usize,
    /// Where the tokens go, if they are moved.
    onward: Option<Cell>,
}

impl Traps {
    pub fn new(model: &Model, start: &State) -> Self {
        let mut drains: Vec<_> =
            model.ranges.0.iter().map(|it| (it.low >= 0).then(Vec::new)).collect();
        let mut fills = Vec::new();
        for (id, outline) in model.rules() {
            let changes = &outline.changes;
            let taken = changes.all_flows().filter_map(|it| Some((it.from?, it.to)));
            let lowered = changes.sets.iter().filter(|it| it.by.low < 0 && it.to.low < 1);
            let lost = lowered.map(|it| it.cell).chain(changes.clears.iter().copied());
            let drained: Vec<_> = taken.chain(lost.map(|cell| (cell, None))).collect();
            for &(cell, onward) in &drained {
                drains[cell].iter_mut().for_each(|it| it.push(Drain { rule: id.index(), onward }));
            }
            let is_spared = |cell| drained.iter().all(|it| it.0 != cell);
            let read = read(model, &model.net.rules[id], outline);
            let kept = read.into_iter().filter(|cells| cells.iter().copied().all(is_spared));
            fills.push(filled(outline).chain(kept).collect());
        }
        let marked = (0..drains.len()).filter(|&cell| start.cells[cell] > 0).collect();
        Self { drains, fills, marked }
    }

    /// A trap of empty cells that was not empty at the start, and has no smaller one in it.
    pub fn emptied(
        &self,
        is_empty: impl Fn(Cell) -> bool,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Cell>>, Limit> {
        let cells = 0..self.drains.len();
        let empty = cells.clone().map(|it| self.drains[it].is_some() && is_empty(it)).collect();
        let Some(mut trap) = self.largest_in(empty, budget)? else { return Ok(None) };
        // The smaller it is, the more solutions it rules out.
        for cell in cells.clone() {
            if trap[cell] {
                let mut rest = trap.clone();
                rest[cell] = false;
                trap = self.largest_in(rest, budget)?.unwrap_or(trap);
            }
        }
        Ok(Some(cells.filter(|&cell| trap[cell]).collect()))
    }

    /// None unless it is marked at the start.
    fn largest_in(
        &self,
        mut has: Vec<bool>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<bool>>, Limit> {
        let mut cells: Vec<_> = (0..has.len()).filter(|&cell| has[cell]).collect();
        budget.spend(1 + has.len() / (4 * TERMS_PER_TICK))?;
        while self.marked.iter().any(|&cell| has[cell]) {
            let (before, mut looks) = (cells.len(), 0);
            cells.retain(|&cell| {
                has[cell] = self.drains[cell].iter().flatten().all(|drain| {
                    looks += 1;
                    drain.onward.is_some_and(|it| has[it])
                        || self.fills[drain.rule].iter().any(|it| it.iter().all(|&it| has[it]))
                });
                has[cell]
            });
            budget.spend(1 + looks / TERMS_PER_TICK)?;
            if cells.len() == before {
                return Ok(Some(has));
            }
            // Cells drop out in chains, which run either way.
            cells.reverse();
        }
        Ok(None)
    }
}

/// Lists of cells, to one of which each firing gives a token or a value above 0.
fn filled(Outline { changes, .. }: &Outline) -> impl Iterator<Item = Vec<Cell>> {
    let arrivals = |ways: &[Flow]| -> Option<Vec<Cell>> {
        ways.iter().map(|it| it.to.filter(|_| it.count > 0)).collect()
    };
    let tokens = changes.flows.chunks(1).chain(changes.mixtures().map(Vec::as_slice));
    let stays = |cell| changes.sets.iter().all(|it| it.cell != cell || it.to.low > 0);
    let sets = changes.sets.iter().filter(move |it| it.gate == 0 && stays(it.cell));
    tokens.filter_map(arrivals).filter(|it| !it.is_empty()).chain(sets.map(|it| vec![it.cell]))
}

/// Lists of cells, one of which is above 0 when the rule fires. Only a rule that fires alone has
/// any: another could empty them after the test.
fn read(model: &Model, rule: &Rule, outline: &Outline) -> Vec<Vec<Cell>> {
    let fires_alone = rule.is_instant || model.net.firing == Firing::One;
    let cells = |part: &Claim| match part {
        Claim::Within(Bound { sum, range }) if range.low > 0 => {
            sum.iter().map(|&(cell, factor)| (factor > 0).then_some(cell)).collect()
        }
        _ => None,
    };
    outline.ready.ageless().conjuncts().iter().filter(|_| fires_alone).filter_map(cells).collect()
}
