//! Solves the state equation in whole numbers: solves it in fractions, and tries the cases of
//! whatever that solution fails to respect.

use std::collections::BTreeSet;

use petriplot_engine::net::Cell;
use petriplot_syntax::plot::Interval;

use super::hermite::{Congruence, congruences};
use super::simplex::{Clash, Failure, Simplex, Unknown};
use super::traps::Traps;
use super::{Equations, Outcome};
use crate::check::model::{Bound, Claim, Sum, tidy};
use crate::explore::{Budget, Limit};

/// How many cases may stand within one another, and how many fractions may be rounded.
const MAX_CASES: usize = 400;
const MAX_ROUNDINGS: usize = 48;

/// By rule, how often it fires.
type Solution = Result<Vec<i64>, Failure>;

pub struct Solver<'a> {
    equations: Equations,
    traps: Traps,
    /// The traps that some solution has left empty, each with the unknown for its sum.
    pub learned: Vec<(Vec<Cell>, Unknown)>,
    /// How many solutions have broken a congruence.
    pub incongruent: usize,
    /// Of each of these, one part has to hold. With it, how often none could, counted from 1.
    choices: Vec<(&'a [Claim], usize)>,
    depth: usize,
    roundings: usize,
    pub most_roundings: usize,
}

impl<'a> Solver<'a> {
    pub fn new(equations: Equations, traps: Traps) -> Self {
        let (learned, choices) = (Vec::new(), Vec::new());
        let (incongruent, depth, roundings, most_roundings) = (0, 0, 0, MAX_ROUNDINGS);
        Self { equations, traps, learned, incongruent, choices, depth, roundings, most_roundings }
    }

    pub(super) fn outcome(
        &mut self,
        claim: &'a Claim,
        budget: &mut Budget,
    ) -> Result<Outcome, Limit> {
        match self.meet(claim, budget) {
            Ok(firings) => Ok(Outcome::Firings(firings)),
            Err(Failure::Undecided) => Ok(Outcome::Undecided),
            Err(Failure::Limit(limit)) => Err(limit),
            Err(Failure::Clash(clash)) => Ok(Outcome::Refuted(self.cells_in(&clash))),
        }
    }

    /// Finds whole numbers for which `claim` holds as well as all that came before.
    pub fn meet(&mut self, claim: &'a Claim, budget: &mut Budget) -> Solution {
        self.meet_within(claim, Vec::new(), budget)
    }

    /// The cells that a clash is about.
    pub fn cells_in(&self, clash: &Clash) -> Vec<Cell> {
        let sums = self.equations.sums.iter().filter(|it| clash.has(*it.1));
        let traps = self.learned.iter().filter(|it| clash.has(it.1));
        let mut cells: BTreeSet<_> = sums.flat_map(|it| it.0).map(|term| term.0).collect();
        cells.extend(traps.flat_map(|it| &it.0));
        cells.range(..self.equations.cells.len()).copied().collect()
    }

    fn meet_within(
        &mut self,
        claim: &'a Claim,
        mut bounds: Vec<(Unknown, Interval)>,
        budget: &mut Budget,
    ) -> Solution {
        let choices = self.choices.len();
        for part in claim.conjuncts() {
            match part {
                Claim::Within(Bound { sum, range }) => {
                    bounds.push((self.equations.sums[sum], *range))
                }
                Claim::Any(parts) => self.choices.push((parts, 1)),
                _ => {}
            }
        }
        let end = self.within(&bounds, budget);
        self.choices.truncate(choices);
        end
    }

    fn within(&mut self, bounds: &[(Unknown, Interval)], budget: &mut Budget) -> Solution {
        let simplex = &mut self.equations.simplex;
        let before: Vec<_> = bounds.iter().map(|it| (it.0, simplex.bounds(it.0))).collect();
        let narrow = |&(unknown, range): &(Unknown, Interval)| {
            simplex.set_bounds(unknown, simplex.bounds(unknown).meet(range))
        };
        self.depth += 1;
        let end = bounds.iter().try_for_each(narrow).and_then(|()| self.split(budget));
        self.depth -= 1;
        let simplex = &mut self.equations.simplex;
        before.into_iter().try_for_each(|(unknown, was)| simplex.set_bounds(unknown, was))?;
        end
    }

    fn split(&mut self, budget: &mut Budget) -> Solution {
        loop {
            self.equations.simplex.solve(budget)?;
            budget.spend(self.choices.len() / 2)?;
            if self.depth > MAX_CASES || self.roundings > self.most_roundings {
                return Err(Failure::Undecided);
            }
            if let Some(at) = self.tightest_choice() {
                return self.choose(at, budget);
            }
            let Equations { simplex, cells, .. } = &mut self.equations;
            let is_empty = |cell: Cell| simplex.is_within(cells[cell], Interval::just(0));
            let Some(trap) = self.traps.emptied(is_empty, budget)? else {
                return self.round(budget);
            };
            let sum: Sum = tidy(trap.iter().map(|&cell| (cells[cell], 1)));
            self.learned.push((trap, simplex.equal_to(&sum, Interval::at_least(1))?));
        }
    }

    /// Of those that the solution does not meet, the one with the fewest cases for its failures.
    fn tightest_choice(&self) -> Option<usize> {
        let holds = |part| self.passes(part, &Simplex::is_within);
        let may_hold = |it: &Simplex, unknown, range| it.bounds(unknown).overlaps(range);
        let unmet = self.choices.iter().enumerate().filter(|(_, it)| !it.0.iter().any(holds));
        let tightness = |&(_, &(parts, failures)): &(usize, &(&[Claim], usize))| {
            let cases = parts.iter().filter(|it| self.passes(it, &may_hold)).count();
            (cases.min(2), (cases << 16) / failures)
        };
        unmet.min_by_key(tightness).map(|it| it.0)
    }

    fn choose(&mut self, at: usize, budget: &mut Budget) -> Solution {
        // The later cases need not go over what the earlier ones have covered.
        let (mut blamed, mut denied) = (Clash::default(), Vec::new());
        for part in self.choices[at].0 {
            let clash = match self.meet_within(part, denied.clone(), budget) {
                Err(Failure::Clash(clash)) => clash,
                end => return end,
            };
            let is_to_blame = self.is_to_blame(part, &clash);
            if !is_to_blame && !denied.iter().any(|&(it, range)| clash.blames(it, range)) {
                return Err(Failure::Clash(clash));
            }
            blamed.add(clash);
            if !is_to_blame {
                break;
            }
            if matches!(part, Claim::Within(_))
                && let Claim::Within(Bound { sum, range }) = part.clone().denied()
            {
                denied.push((self.equations.sums[&sum], range));
            }
        }
        self.choices[at].1 += 1;
        Err(Failure::Clash(blamed))
    }

    fn round(&mut self, budget: &mut Budget) -> Solution {
        let Some(unknown) = self.fraction(budget)? else {
            let Equations { simplex, firings, .. } = &self.equations;
            return firings.iter().map(|&it| simplex.floor(it)).collect();
        };
        let (below, mut blamed) = (self.equations.simplex.floor(unknown)?, Clash::default());
        self.roundings += 1;
        for side in [Interval::at_most(below), Interval::at_least(below.saturating_add(1))] {
            match self.within(&[(unknown, side)], budget) {
                Err(Failure::Clash(clash)) if clash.blames(unknown, side) => blamed.add(clash),
                Err(Failure::Clash(clash)) => {
                    blamed = clash;
                    break;
                }
                end => return end,
            }
        }
        self.roundings -= 1;
        Err(Failure::Clash(blamed))
    }

    /// What is best rounded next. Firings come last: in a cycle they have no bound, and rounding
    /// them need never end.
    fn fraction(&mut self, budget: &mut Budget) -> Result<Option<Unknown>, Failure> {
        let Equations { simplex, cells, .. } = &self.equations;
        let Some(first) = simplex.fractions().min() else { return Ok(None) };
        let is_fixed = |it| simplex.bounds(it).single().is_some();
        if let Some(Congruence { sum, .. }) = broken(simplex, is_fixed, budget)? {
            self.incongruent += 1;
            return Err(Failure::Clash(Clash::of_both_bounds(sum.iter().map(|term| term.0))));
        }
        let is_cell = |it: &Unknown| cells.binary_search(it).is_ok();
        if let Some(cell) = simplex.fractions().filter(is_cell).min() {
            return Ok(Some(cell));
        }
        let Some(it) = broken(simplex, |it| is_fixed(it) || is_cell(&it), budget)? else {
            return Ok(Some(first));
        };
        self.incongruent += 1;
        self.equations.simplex.quotient(&it.sum, it.modulus, Interval::ANY).map(Some)
    }

    /// Whether it holds if its bounds come out as `test` has them.
    fn passes(&self, claim: &Claim, test: &impl Fn(&Simplex, Unknown, Interval) -> bool) -> bool {
        let Equations { simplex, sums, .. } = &self.equations;
        match claim {
            Claim::All(parts) => parts.iter().all(|part| self.passes(part, test)),
            Claim::Any(parts) => parts.iter().any(|part| self.passes(part, test)),
            Claim::Within(Bound { sum, range }) => test(simplex, sums[sum], *range),
            _ => true,
        }
    }

    /// If a case had no part in its clash, the other cases would come to the same.
    fn is_to_blame(&self, case: &Claim, clash: &Clash) -> bool {
        let (sums, mut is_to_blame) = (&self.equations.sums, false);
        case.each_leaf(&mut |leaf| {
            is_to_blame |=
                matches!(leaf, Claim::Within(it) if clash.blames(sums[&it.sum], it.range));
        });
        is_to_blame
    }
}

/// A congruence that the kept unknowns break, which are whole numbers now.
fn broken(
    simplex: &Simplex,
    is_kept: impl Fn(Unknown) -> bool,
    budget: &mut Budget,
) -> Result<Option<Congruence>, Failure> {
    let all = match congruences(simplex.equations(&is_kept)?, is_kept, budget) {
        // Its numbers grew too large, but rounding may still do.
        Err(Failure::Undecided) => return Ok(None),
        all => all?,
    };
    for it in all {
        let mut rest = 0;
        for &(unknown, factor) in &it.sum {
            let term = i128::from(simplex.floor(unknown)?) * i128::from(factor);
            rest = (rest + term) % i128::from(it.modulus);
        }
        if rest != 0 {
            return Ok(Some(it));
        }
    }
    Ok(None)
}
