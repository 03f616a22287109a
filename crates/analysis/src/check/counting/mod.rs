//! The state equation. Each cell is what it was at the start, and what the firings since have
//! added and taken. If no numbers of firings make that meet a claim, no play does.
//!
//! The order of the firings has no say in this, so it holds whatever fires in one step.

mod branch_and_bound;
mod firing_sequence;
mod hermite;
#[cfg(test)]
mod properties;
mod simplex;
mod trade_offs;
mod traps;

use foldhash::HashMap;
use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{Firing, Interval, Step};

use self::branch_and_bound::Solver;
pub use self::firing_sequence::firing_sequence;
use self::simplex::{Failure, Simplex, Unknown};
use self::trade_offs::trade_offs;
use self::traps::Traps;
use super::Method;
use super::model::{Bound, Changes, Claim, Flow, Model, Sum, is_small, tidy};
use super::relax::sure_in;
use crate::explore::{Budget, Limit};

enum Outcome {
    /// By rule, numbers of firings that add up to the claim.
    Firings(Vec<i64>),
    /// There are none, because of these cells.
    Refuted(Vec<Cell>),
    Undecided,
}

/// None if the numbers can add up, or grow too large.
pub fn refute(
    model: &Model,
    start: &State,
    claim: &Claim,
    budget: &mut Budget,
) -> Result<Option<Method>, Limit> {
    Ok(match solve(model, start, claim, budget)? {
        Outcome::Refuted(cells) => Some(Method::Counting(cells)),
        Outcome::Firings(_) | Outcome::Undecided => None,
    })
}

fn solve(
    model: &Model,
    start: &State,
    claim: &Claim,
    budget: &mut Budget,
) -> Result<Outcome, Limit> {
    let claim =
        Claim::all(prerequisites(model).chain([claim.ageless(), trade_offs(model, start, claim)]))
            .replace(&|leaf| match leaf {
                Claim::Within(_) => leaf.clone(),
                _ => Claim::surely(true),
            });
    budget.spend(2 * (model.net.rules.len() + model.net.tested_cells))?;
    let Ok(equations) = Equations::new(model, start, &claim) else { return Ok(Outcome::Undecided) };
    let mut solver = Solver::new(equations, Traps::new(model, start));
    match solver.meet(&claim, budget) {
        Ok(firings) => Ok(Outcome::Firings(firings)),
        Err(Failure::Undecided) => Ok(Outcome::Undecided),
        Err(Failure::Limit(limit)) => Err(limit),
        Err(Failure::Clash(clash)) => Ok(Outcome::Refuted(solver.cells_in(&clash))),
    }
}

/// How often the rules can have fired when `claim` holds: none before its `soonest`, and by the
/// claim's deadline none but an instant one more than once a step.
pub fn in_time(model: &Model, start: &State, soonest: &[Option<Step>], claim: &Claim) -> Claim {
    let (net, view) = (model.net, View { net: model.net, state: start });
    let steps = claim.deadlines().map(|time| sure_in(view, time) - 1).min();
    let at_most = |rules: &mut dyn Iterator<Item = Id<Rule>>, firings: Step| {
        let sum = rules.map(|rule| (firings_of(model, rule), 1)).collect();
        Claim::Within(Bound { sum, range: Interval::at_most(firings) })
    };
    let each = net.rules.entries().filter_map(|(id, rule)| {
        let firings = match (soonest[id.index()], steps) {
            (None, _) => 0,
            (Some(soonest), Some(steps)) if soonest > steps => 0,
            (Some(soonest), Some(steps)) if !rule.is_instant => steps - soonest + 1,
            _ => return None,
        };
        Some(at_most(&mut std::iter::once(id), firings))
    });
    let mut taking_turns = net.rules.ids().filter(|&rule| !net.rules[rule].is_instant);
    let together = steps.filter(|_| net.firing == Firing::One);
    Claim::all(each.chain(together.map(|steps| at_most(&mut taking_turns, steps))))
}

/// After the plot's cells, a claim here may read one for each rule's firings since the start.
pub fn firings_of(model: &Model, rule: Id<Rule>) -> Cell {
    model.net.tested_cells + rule.index()
}

/// A rule that has fired was ready once, and some of what it needed can never be undone.
fn prerequisites(model: &Model) -> impl Iterator<Item = Claim> {
    model.rules().flat_map(move |(id, rule)| {
        let unfired = Claim::at_least([firings_of(model, id)], 1).denied();
        let lasting = rule.ready.conjuncts().iter().filter(|part| model.movers.cannot_undo(part));
        lasting.map(move |part| Claim::any([unfired.clone(), part.clone()]))
    })
}

#[derive(Default)]
struct Equations {
    simplex: Simplex,
    /// The unknown for each cell, and for each sum of cells in the claim.
    sums: HashMap<Sum, Unknown>,
    /// The unknowns for the cells, and for the rules' firings.
    cells: Vec<Unknown>,
    firings: Vec<Unknown>,
}

impl Equations {
    fn new(model: &Model, start: &State, claim: &Claim) -> Result<Self, Failure> {
        let mut equations = Self::default();
        equations.open(model, start, claim).map(|()| equations)
    }

    fn open(&mut self, model: &Model, start: &State, claim: &Claim) -> Result<(), Failure> {
        let one = self.simplex.unknown(Interval::just(1));
        let cells = &start.cells[..model.net.tested_cells];
        let mut accounts: Vec<Sum> = cells.iter().map(|&value| vec![(one, value)]).collect();
        for (id, rule) in model.rules() {
            let firings = self.simplex.unknown(Interval::at_least(0));
            self.sums.insert(vec![(firings_of(model, id), 1)], firings);
            self.firings.push(firings);
            self.enter(firings, &rule.changes, &mut accounts)?;
        }
        for (cell, account) in accounts.into_iter().enumerate() {
            let unknown = self.simplex.equal_to(&tidy(account), model.ranges.0[cell])?;
            self.sums.insert(vec![(cell, 1)], unknown);
            self.cells.push(unknown);
        }
        let mut leaves = Vec::new();
        claim.each_leaf(&mut |leaf| leaves.push(leaf));
        for leaf in leaves {
            if let Claim::Within(Bound { sum, .. }) = leaf
                && !self.sums.contains_key(sum)
            {
                let terms = sum.iter().map(|&(cell, factor)| (self.sums[&[(cell, 1)][..]], factor));
                let unknown = self.simplex.equal_to(&terms.collect(), Interval::ANY)?;
                self.sums.insert(sum.clone(), unknown);
            }
        }
        Ok(())
    }

    /// Books all the firings of one rule.
    fn enter(
        &mut self,
        firings: Unknown,
        changes: &Changes,
        accounts: &mut [Sum],
    ) -> Result<(), Failure> {
        let (simplex, some) = (&mut self.simplex, Interval::at_least(0));
        let mut book = |flows: &[Flow], unknown| {
            Flow::balance(flows).into_iter().for_each(|(at, by)| accounts[at].push((unknown, by)));
        };
        book(&changes.flows, firings);
        for ways in changes.mixtures().filter(|ways| !ways.is_empty()) {
            let mut shares = vec![(firings, -ways[0].count)];
            for &way in ways {
                let tokens = simplex.unknown(some);
                book(&[Flow { count: 1, ..way }], tokens);
                shares.push((tokens, 1));
            }
            simplex.equal_to(&shares, Interval::just(0))?;
        }
        for &cell in &changes.clears {
            accounts[cell].push((simplex.unknown(some), -1));
        }
        for set in &changes.sets {
            let by = if set.gate == 0 { set.by } else { set.by.join(Interval::just(0)) };
            if let Some(by) = by.single().filter(|_| is_small(by)) {
                accounts[set.cell].push((firings, by));
                continue;
            }
            let change = simplex.unknown(Interval::ANY);
            accounts[set.cell].push((change, 1));
            if is_small(by) {
                simplex.equal_to(&tidy([(change, 1), (firings, -by.low)]), some)?;
                simplex.equal_to(&tidy([(change, -1), (firings, by.high)]), some)?;
            }
        }
        Ok(())
    }
}
