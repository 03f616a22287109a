//! Which rules can move each cell, and so which of them a claim is waiting for.

use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_engine::step::View;
use petriplot_syntax::plot::Interval;

use super::{Changes, Claim, Flow};

/// Some rules for each cell and each way that it can go.
pub struct Movers {
    up: Vec<Vec<Id<Rule>>>,
    down: Vec<Vec<Id<Rule>>>,
}

impl Movers {
    pub fn none(cells: usize) -> Self {
        Self { up: vec![Vec::new(); cells], down: vec![Vec::new(); cells] }
    }

    /// Rules are added in order.
    pub fn add(&mut self, rule: Id<Rule>, cell: Cell, by: Interval) {
        for (rules, goes) in [(&mut self.up[cell], by.high > 0), (&mut self.down[cell], by.low < 0)]
        {
            if goes && rules.last() != Some(&rule) {
                rules.push(rule);
            }
        }
    }

    /// Those for the ways that a change of `by` can go, some of them twice.
    pub fn going(&self, cell: Cell, by: Interval) -> impl Iterator<Item = Id<Rule>> {
        let sides = [(&self.up[cell], by.high > 0), (&self.down[cell], by.low < 0)];
        sides.into_iter().filter(|side| side.1).flat_map(|side| side.0).copied()
    }

    /// Whether the claim, once it holds, is known to hold for good.
    pub fn cannot_undo(&self, claim: &Claim) -> bool {
        match claim {
            Claim::All(parts) | Claim::Any(parts) => parts.iter().all(|it| self.cannot_undo(it)),
            Claim::Within(it) => it.fears().all(|(cell, way)| self.going(cell, way).count() == 0),
            Claim::Aged(..) | Claim::Opaque(..) | Claim::Will(..) | Claim::Luck => false,
        }
    }

    /// One of these rules fires before the claim holds. None if it does, or time alone may see to it.
    pub fn awaited(&self, claim: &Claim, view: View) -> Option<Vec<Id<Rule>>> {
        match claim {
            Claim::All(parts) => {
                parts.iter().filter_map(|part| self.awaited(part, view)).min_by_key(Vec::len)
            }
            Claim::Any(_) if claim.holds(view) => None,
            Claim::Any(parts) => parts.iter().try_fold(Vec::new(), |mut rules, part| {
                rules.extend(self.awaited(part, view)?);
                Some(rules)
            }),
            Claim::Within(bound) => {
                let gap = bound.gap(view.state).signum();
                let side = |factor: i64| if factor.signum() == gap { &self.up } else { &self.down };
                let rules = bound.sum.iter().flat_map(|&(cell, factor)| &side(factor)[cell]);
                (gap != 0).then(|| rules.copied().collect())
            }
            Claim::Opaque(..) if !claim.holds(view) => {
                let cells = claim.cells().into_iter();
                Some(cells.flat_map(|cell| self.going(cell, Interval::ANY)).collect())
            }
            Claim::Aged(..) => self.awaited(&claim.ageless(), view),
            Claim::Opaque(..) | Claim::Will(..) | Claim::Luck => None,
        }
    }
}

impl Changes {
    /// Each cell that a firing can move, some more than once, with which ways it can.
    pub fn moves(&self) -> impl Iterator<Item = (Cell, Interval)> {
        let sure = std::iter::once(&self.flows[..]);
        let flows = sure.chain(self.mixtures().flat_map(|ways| ways.chunks(1)));
        (flows.flat_map(Flow::balance).map(|(cell, by)| (cell, Interval::just(by))))
            .chain(self.clears.iter().map(|&cell| (cell, Interval::at_most(0))))
            .chain(self.sets.iter().map(|set| (set.cell, set.by)))
    }
}
