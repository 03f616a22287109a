//! Conservation of tokens. Each cell is what it was at the start, and what the firings since have
//! added and taken. If no numbers of firings make that meet a claim, no play does.
//!
//! The order of the firings has no say in this, so it holds whatever fires in one step.

mod simplex;

use std::collections::BTreeSet;

use foldhash::HashMap;
use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{Firing, Interval, Step};

use self::simplex::{Failure, Simplex, Unknown};
use super::Method;
use super::model::{Bound, Changes, Claim, Flow, Model, Sum, is_small, tidy};
use super::relax::sure_in;
use crate::explore::{Budget, Limit};

/// How many cases may stand within one another, and how many fractions may be rounded.
const MAX_CASES: usize = 400;
const MAX_ROUNDINGS: usize = 24;

/// None if the numbers can add up, or grow too large.
pub fn refute(
    model: &Model,
    start: &State,
    claim: &Claim,
    budget: &mut Budget,
) -> Result<Option<Method>, Limit> {
    let claim =
        Claim::all(prerequisites(model).chain([claim.ageless()])).replace(&|leaf| match leaf {
            Claim::Within(_) => leaf.clone(),
            _ => Claim::surely(true),
        });
    budget.spend(2 * (model.net.rules.len() + model.net.tested_cells))?;
    let mut equations = Equations::default();
    let end = equations.open(model, start, &claim).and_then(|()| equations.meet(&claim, budget));
    match end {
        Ok(()) | Err(Failure::Undecided) => Ok(None),
        Err(Failure::Limit(limit)) => Err(limit),
        Err(Failure::Clash(unknowns)) => {
            let sums = equations.sums.iter().filter(|(_, unknown)| unknowns.contains(unknown));
            let cells: BTreeSet<_> = sums.flat_map(|(sum, _)| sum).map(|term| term.0).collect();
            Ok(Some(Method::Counting(cells.range(..model.net.tested_cells).copied().collect())))
        }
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
fn firings_of(model: &Model, rule: Id<Rule>) -> Cell {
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
struct Equations<'a> {
    simplex: Simplex,
    /// The unknown for each cell, and for each sum of cells in the claim.
    sums: HashMap<Sum, Unknown>,
    /// Of each of these, one part has to hold.
    choices: Vec<&'a [Claim]>,
    depth: usize,
    roundings: usize,
}

impl<'a> Equations<'a> {
    fn open(&mut self, model: &Model, start: &State, claim: &Claim) -> Result<(), Failure> {
        let one = self.simplex.unknown(Interval::just(1));
        let cells = &start.cells[..model.net.tested_cells];
        let mut accounts: Vec<Sum> = cells.iter().map(|&value| vec![(one, value)]).collect();
        for (id, rule) in model.rules() {
            let firings = self.simplex.unknown(Interval::at_least(0));
            self.sums.insert(vec![(firings_of(model, id), 1)], firings);
            self.enter(firings, &rule.changes, &mut accounts)?;
        }
        for (cell, account) in accounts.into_iter().enumerate() {
            let unknown = self.simplex.equal_to(&tidy(account), model.ranges.0[cell])?;
            self.sums.insert(vec![(cell, 1)], unknown);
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

    /// Finds whole numbers for which `claim` holds as well as all that came before.
    fn meet(&mut self, claim: &'a Claim, budget: &mut Budget) -> Result<(), Failure> {
        let (mut bounds, choices) = (Vec::new(), self.choices.len());
        for part in claim.conjuncts() {
            match part {
                Claim::Within(Bound { sum, range }) => bounds.push((self.sums[sum], *range)),
                Claim::Any(parts) => self.choices.push(parts),
                _ => {}
            }
        }
        let end = self.within(&bounds, budget);
        self.choices.truncate(choices);
        end
    }

    fn within(
        &mut self,
        bounds: &[(Unknown, Interval)],
        budget: &mut Budget,
    ) -> Result<(), Failure> {
        let before: Vec<_> = bounds.iter().map(|it| (it.0, self.simplex.bounds(it.0))).collect();
        let narrow = |&(unknown, range): &(Unknown, Interval)| {
            self.simplex.set_bounds(unknown, self.simplex.bounds(unknown).meet(range))
        };
        self.depth += 1;
        let end = bounds.iter().try_for_each(narrow).and_then(|()| self.split(budget));
        self.depth -= 1;
        before.into_iter().try_for_each(|(unknown, was)| self.simplex.set_bounds(unknown, was))?;
        end
    }

    /// Solves, and then tries the cases of whatever the solution fails to respect.
    fn split(&mut self, budget: &mut Budget) -> Result<(), Failure> {
        self.simplex.solve(budget)?;
        budget.spend(self.choices.len() / 2)?;
        if self.depth > MAX_CASES || self.roundings > MAX_ROUNDINGS {
            return Err(Failure::Undecided);
        }
        let is_unmet = |parts: &&[Claim]| !parts.iter().any(|part| self.holds(part));
        let mut blamed = BTreeSet::new();
        if let Some(parts) = self.choices.iter().copied().filter(is_unmet).min_by_key(|it| it.len())
        {
            for part in parts {
                let clash = match self.meet(part, budget) {
                    Err(Failure::Clash(clash)) => clash,
                    end => return end,
                };
                if !self.is_to_blame(part, &clash) {
                    return Err(Failure::Clash(clash));
                }
                blamed.extend(clash);
            }
        } else if let Some((unknown, below)) = self.simplex.fraction() {
            self.roundings += 1;
            for side in [Interval::at_most(below), Interval::at_least(below.saturating_add(1))] {
                match self.within(&[(unknown, side)], budget) {
                    Err(Failure::Clash(clash)) => blamed.extend(clash),
                    end => return end,
                }
            }
            self.roundings -= 1;
        } else {
            return Ok(());
        }
        Err(Failure::Clash(blamed))
    }

    fn holds(&self, claim: &Claim) -> bool {
        match claim {
            Claim::All(parts) => parts.iter().all(|part| self.holds(part)),
            Claim::Any(parts) => parts.iter().any(|part| self.holds(part)),
            Claim::Within(Bound { sum, range }) => self.simplex.is_within(self.sums[sum], *range),
            _ => true,
        }
    }

    /// If a case had no part in its clash, the other cases would come to the same.
    fn is_to_blame(&self, case: &Claim, clash: &BTreeSet<Unknown>) -> bool {
        let mut is_to_blame = false;
        case.each_leaf(&mut |leaf| {
            is_to_blame |= matches!(leaf, Claim::Within(it) if clash.contains(&self.sums[&it.sum]));
        });
        is_to_blame
    }
}
