//! Whether linear equations can be met within bounds: Dutertre and de Moura's form of the simplex
//! method, in which bounds can be tightened and loosened again without starting over.
//!
//! The solvers to be had work in floating point and cannot be rationed. This one is exact, and
//! gives up where a number would overflow.

use std::collections::BTreeSet;

use petriplot_syntax::plot::Interval;

use crate::check::model::Sum;
use crate::explore::{Budget, Limit};

/// So many terms or rows are gone through in the time of one tick.
pub const TERMS_PER_TICK: usize = 24;

/// Pivots that keep the rows short can cycle. After so many, and one for each row, Bland's rule
/// takes over, which cannot.
const FREE_PIVOTS: usize = 50;

pub type Unknown = usize;

/// Bounds that cannot all be met: each an unknown, and whether it is the lower bound.
#[derive(Default)]
pub struct Clash(BTreeSet<(Unknown, bool)>);

impl Clash {
    pub fn of_both_bounds(unknowns: impl IntoIterator<Item = Unknown>) -> Self {
        Self(unknowns.into_iter().flat_map(|it| [(it, true), (it, false)]).collect())
    }

    pub fn has(&self, unknown: Unknown) -> bool {
        self.0.contains(&(unknown, true)) || self.0.contains(&(unknown, false))
    }

    /// Whether keeping the unknown within `range` can have had a part in it.
    pub fn blames(&self, unknown: Unknown, range: Interval) -> bool {
        (range.low > i64::MIN && self.0.contains(&(unknown, true)))
            || (range.high < i64::MAX && self.0.contains(&(unknown, false)))
    }

    pub fn add(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

pub enum Failure {
    Clash(Clash),
    Undecided,
    Limit(Limit),
}

impl From<Limit> for Failure {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// `scale` times the unknown `of` equals `sum`, which is over unknowns that have no row.
#[derive(Default)]
struct Row {
    of: Unknown,
    scale: i64,
    sum: Sum,
    total: i128,
}

#[derive(Default)]
pub struct Simplex {
    bounds: Vec<Interval>,
    /// For an unknown with no row: a whole number within its bounds.
    values: Vec<i64>,
    row_of: Vec<Option<usize>>,
    rows: Vec<Row>,
    /// For each unknown, how many rows have it in their sum.
    uses: Vec<usize>,
}

impl Simplex {
    pub fn unknown(&mut self, bounds: Interval) -> Unknown {
        self.bounds.push(bounds);
        self.values.push(bounds.gap(0));
        self.row_of.push(None);
        self.uses.push(0);
        self.bounds.len() - 1
    }

    /// A new unknown that equals the sum.
    pub fn equal_to(&mut self, sum: &Sum, bounds: Interval) -> Result<Unknown, Failure> {
        self.quotient(sum, 1, bounds)
    }

    /// A new unknown that equals the sum over `divisor`, which is above 0.
    pub fn quotient(
        &mut self,
        sum: &Sum,
        divisor: i64,
        bounds: Interval,
    ) -> Result<Unknown, Failure> {
        let times =
            |a: i64, b| a.checked_mul(b).filter(|&it| it > i64::MIN).ok_or(Failure::Undecided);
        let mut row = Row { scale: 1, ..Row::default() };
        for &(unknown, factor) in sum {
            let factor = times(factor, row.scale)?;
            match self.row_of[unknown].map(|at| &self.rows[at]) {
                Some(other) => {
                    row.sum = combined(&row.sum, other.scale, &other.sum, factor)?;
                    row.scale = times(row.scale, other.scale)?;
                    row.reduce();
                }
                None if row.sum.last().is_none_or(|last| last.0 < unknown) => {
                    row.sum.push((unknown, factor));
                }
                None => row.sum = combined(&row.sum, 1, &[(unknown, factor)], 1)?,
            }
        }
        row.scale = times(row.scale, divisor)?;
        row.reduce();
        row.add_up(&self.values)?;
        row.of = self.unknown(bounds);
        row.sum.iter().for_each(|term| self.uses[term.0] += 1);
        self.row_of[row.of] = Some(self.rows.len());
        self.rows.push(row);
        Ok(self.bounds.len() - 1)
    }

    pub fn bounds(&self, unknown: Unknown) -> Interval {
        self.bounds[unknown]
    }

    pub fn set_bounds(&mut self, unknown: Unknown, bounds: Interval) -> Result<(), Failure> {
        if bounds.is_empty() {
            return Err(Failure::Clash(Clash::of_both_bounds([unknown])));
        }
        self.bounds[unknown] = bounds;
        let value = self.values[unknown].clamp(bounds.low, bounds.high);
        if self.row_of[unknown].is_none() && value != self.values[unknown] {
            self.values[unknown] = value;
            for row in self.rows.iter_mut().filter(|row| row.factor(unknown) != 0) {
                row.add_up(&self.values)?;
            }
        }
        Ok(())
    }

    /// Whether the unknown now lies in `range`.
    pub fn is_within(&self, unknown: Unknown, range: Interval) -> bool {
        match self.row_of[unknown] {
            Some(at) => self.rows[at].broken(range).is_none(),
            None => range.gap(self.values[unknown]) == 0,
        }
    }

    /// The whole number at or below its value.
    pub fn floor(&self, unknown: Unknown) -> Result<i64, Failure> {
        let Some(row) = self.row_of[unknown].map(|at| &self.rows[at]) else {
            return Ok(self.values[unknown]);
        };
        row.total.div_euclid(row.scale.into()).try_into().map_err(|_| Failure::Undecided)
    }

    /// The unknowns that are no whole numbers.
    pub fn fractions(&self) -> impl Iterator<Item = Unknown> {
        let is_fraction = |row: &&Row| row.scale > 1 && row.total % i128::from(row.scale) != 0;
        self.rows.iter().filter(is_fraction).map(|row| row.of)
    }

    /// The rows as sums that are 0, but for those that only define a whole number that is not kept.
    pub fn equations(&self, is_kept: impl Fn(Unknown) -> bool) -> Result<Vec<Sum>, Failure> {
        let rows = self.rows.iter().filter(|row| row.scale > 1 || is_kept(row.of));
        rows.map(|row| combined(&row.sum, 1, &[(row.of, row.scale)], -1)).collect()
    }

    /// Brings every unknown within its bounds.
    pub fn solve(&mut self, budget: &mut Budget) -> Result<(), Failure> {
        let mut free_pivots = FREE_PIVOTS + self.rows.len();
        loop {
            budget.spend(1 + self.rows.len() / TERMS_PER_TICK)?;
            free_pivots = free_pivots.saturating_sub(1);
            let cost = |terms: usize| if free_pivots > 0 { terms } else { 0 };
            let broken = |(at, row): (usize, &Row)| {
                let (bound, must_rise) = row.broken(self.bounds[row.of])?;
                Some((cost(row.sum.len()), row.of, at, bound, must_rise))
            };
            let Some((_, of, at, bound, must_rise)) =
                self.rows.iter().enumerate().filter_map(broken).min()
            else {
                return Ok(());
            };
            let has_room = |&&(unknown, factor): &&(Unknown, i64)| match (factor > 0) == must_rise {
                true => self.values[unknown] < self.bounds[unknown].high,
                false => self.values[unknown] > self.bounds[unknown].low,
            };
            let sum = &self.rows[at].sum;
            let cheapest = sum.iter().filter(has_room).min_by_key(|it| cost(self.uses[it.0]));
            let Some(&(entering, _)) = cheapest else {
                let bounds =
                    sum.iter().map(|&(unknown, factor)| (unknown, (factor > 0) != must_rise));
                return Err(Failure::Clash(Clash(bounds.chain([(of, must_rise)]).collect())));
            };
            self.values[of] = bound;
            self.pivot(at, entering, budget)?;
        }
    }

    /// Makes the row at `at` that of `entering`, and takes `entering` out of all the others.
    fn pivot(&mut self, at: usize, entering: Unknown, budget: &mut Budget) -> Result<(), Failure> {
        let old = std::mem::take(&mut self.rows[at]);
        let factor = old.factor(entering);
        let ends = combined(&[(old.of, old.scale)], 1, &[(entering, factor)], 1)?;
        let sum = combined(&ends, factor.signum(), &old.sum, -factor.signum())?;
        let mut new = Row { of: entering, scale: factor.abs(), sum, total: 0 };
        new.add_up(&self.values)?;
        let swap = combined(&new.sum, 1, &[(entering, new.scale)], -1)?;
        let mut terms = 0;
        for row in &mut self.rows {
            let factor = row.factor(entering);
            if factor != 0 {
                row.sum.iter().for_each(|term| self.uses[term.0] -= 1);
                row.sum = combined(&row.sum, new.scale, &swap, factor)?;
                row.sum.iter().for_each(|term| self.uses[term.0] += 1);
                row.scale = row.scale.checked_mul(new.scale).ok_or(Failure::Undecided)?;
                row.reduce();
                row.add_up(&self.values)?;
                budget.spend(1 + 2 * row.sum.len() / TERMS_PER_TICK)?;
            }
            terms += row.sum.len();
        }
        (self.row_of[old.of], self.row_of[entering]) = (None, Some(at));
        self.uses[entering] -= 1;
        self.uses[old.of] += 1;
        self.rows[at] = new;
        match terms * size_of::<(Unknown, i64)>() > budget.memory() {
            true => Err(Limit::Memory.into()),
            false => Ok(()),
        }
    }
}

impl Row {
    fn factor(&self, unknown: Unknown) -> i64 {
        factor_in(&self.sum, unknown)
    }

    /// The end of `range` that it lies beyond, and whether that is the low one.
    fn broken(&self, Interval { low, high }: Interval) -> Option<(i64, bool)> {
        let scaled = |bound: i64| i128::from(bound) * i128::from(self.scale);
        if low > i64::MIN && self.total < scaled(low) {
            Some((low, true))
        } else {
            (high < i64::MAX && self.total > scaled(high)).then_some((high, false))
        }
    }

    fn add_up(&mut self, values: &[i64]) -> Result<(), Failure> {
        let add = |total: i128, &(unknown, factor): &(Unknown, i64)| {
            total.checked_add(i128::from(values[unknown]) * i128::from(factor))
        };
        self.total = self.sum.iter().try_fold(0, add).ok_or(Failure::Undecided)?;
        Ok(())
    }

    fn reduce(&mut self) {
        if self.scale > 1 {
            let divisor = self.sum.iter().fold(self.scale, |it, term| gcd(term.1.abs(), it));
            self.scale /= divisor;
            self.sum.iter_mut().for_each(|term| term.1 /= divisor);
        }
    }
}

pub fn factor_in(sum: &Sum, unknown: Unknown) -> i64 {
    sum.binary_search_by_key(&unknown, |term| term.0).map_or(0, |at| sum[at].1)
}

pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// `a` times `left` and `b` times `right`. No factor comes out as the one that has no negative.
pub fn combined(
    left: &[(Unknown, i64)],
    a: i64,
    right: &[(Unknown, i64)],
    b: i64,
) -> Result<Sum, Failure> {
    let mut sum = Sum::with_capacity(left.len() + right.len());
    let (mut left, mut right) = (left.iter().peekable(), right.iter().peekable());
    while let Some(next) = left.peek().into_iter().chain(right.peek()).map(|term| term.0).min() {
        let [x, y] = [&mut left, &mut right]
            .map(|side| side.next_if(|term| term.0 == next).map_or(0, |term| i128::from(term.1)));
        match i64::try_from(x * i128::from(a) + y * i128::from(b)) {
            Ok(0) => {}
            Ok(factor) if factor > i64::MIN => sum.push((next, factor)),
            _ => return Err(Failure::Undecided),
        }
    }
    Ok(sum)
}
