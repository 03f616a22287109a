//! The state equation. Each cell is what it was at the start, and what the firings since have
//! added and taken. If no numbers of firings make that meet a claim, no play does.
//!
//! The order of the firings has no say in this, so it holds whatever fires in one step.

mod branch_and_bound;
mod ceilings;
mod firing_sequence;
mod hermite;
#[cfg(test)]
mod properties;
mod reserves;
mod simplex;
mod throughput;
mod trade_offs;
mod traps;

use foldhash::HashMap;
use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_engine::step::State;
use petriplot_syntax::plot::Interval;

use self::branch_and_bound::Solver;
use self::ceilings::ceilings;
pub use self::firing_sequence::firing_sequence;
use self::simplex::{Failure, Simplex, Unknown};
pub use self::throughput::refute_in_time;
use self::trade_offs::trade_offs;
use self::traps::Traps;
use super::Method;
use super::model::{Bound, Changes, Claim, Flow, Model, Sum, is_small, tidy};
use crate::explore::{Budget, Limit};

enum Outcome {
    /// By rule, numbers of firings that add up to the claim.
    Firings(Vec<i64>),
    /// There are none, because of these cells.
    Refuted(Vec<Cell>),
    Undecided,
}

impl Outcome {
    fn proof(self) -> Option<Method> {
        match self {
            Self::Refuted(cells) => Some(Method::Counting(cells)),
            Self::Firings(_) | Self::Undecided => None,
        }
    }
}

/// None if the numbers can add up, or grow too large.
pub fn refute(
    model: &Model,
    start: &State,
    claim: &Claim,
    budget: &mut Budget,
) -> Result<Option<Method>, Limit> {
    solve(model, start, claim, budget).map(Outcome::proof)
}

fn solve(
    model: &Model,
    start: &State,
    claim: &Claim,
    budget: &mut Budget,
) -> Result<Outcome, Limit> {
    let claim = with_invariants(model, start, claim);
    budget.spend(2 * (model.net.rules.len() + model.net.tested_cells))?;
    let Ok(equations) = Equations::new(model, start, &claim) else { return Ok(Outcome::Undecided) };
    Solver::new(equations, Traps::new(model, start)).outcome(&claim, budget)
}

/// The part of the claim that is about sums, with what else is known to hold of those.
fn with_invariants(model: &Model, start: &State, claim: &Claim) -> Claim {
    let own = [claim.ageless(), trade_offs(model, start, claim), ceilings(model, start, claim)];
    Claim::all(prerequisites(model).chain(own)).replace(&|leaf| match leaf {
        Claim::Within(_) => leaf.clone(),
        _ => Claim::surely(true),
    })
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
    /// By rule and then by its [`Changes::mixtures`], those for the tokens that go each way.
    shares: Vec<Vec<Vec<Unknown>>>,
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
            let shares = self.enter(firings, &rule.changes, &mut accounts)?;
            self.shares.push(shares);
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

    /// Books all the firings of one rule. Returns its [`Self::shares`].
    fn enter(
        &mut self,
        firings: Unknown,
        changes: &Changes,
        accounts: &mut [Sum],
    ) -> Result<Vec<Vec<Unknown>>, Failure> {
        let (simplex, some) = (&mut self.simplex, Interval::at_least(0));
        let mut book = |flows: &[Flow], unknown| {
            Flow::balance(flows).into_iter().for_each(|(at, by)| accounts[at].push((unknown, by)));
        };
        book(&changes.flows, firings);
        let mut shares = Vec::new();
        for ways in changes.mixtures().filter(|ways| !ways.is_empty()) {
            let mut all = vec![(firings, -ways[0].count)];
            for &way in ways {
                let tokens = simplex.unknown(some);
                book(&[Flow { count: 1, ..way }], tokens);
                all.push((tokens, 1));
            }
            simplex.equal_to(&all, Interval::just(0))?;
            shares.push(all[1..].iter().map(|it| it.0).collect());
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
        Ok(shares)
    }
}
