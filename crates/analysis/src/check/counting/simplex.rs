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
const TERMS_PER_TICK: usize = 24;

pub type Unknown = usize;

pub enum Failure {
    /// The bounds of these unknowns cannot all be met.
    Clash(BTreeSet<Unknown>),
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
}

impl Simplex {
    pub fn unknown(&mut self, bounds: Interval) -> Unknown {
        self.bounds.push(bounds);
        self.values.push(bounds.gap(0));
        self.row_of.push(None);
        self.bounds.len() - 1
    }

    /// A new unknown that equals the sum. All are made before anything is solved.
    pub fn equal_to(&mut self, sum: &Sum, bounds: Interval) -> Result<Unknown, Failure> {
        let mut row = Row { of: self.unknown(bounds), scale: 1, ..Row::default() };
        for &(unknown, factor) in sum {
            match self.row_of[unknown] {
                Some(at) => row.sum = combined(&row.sum, 1, &self.rows[at].sum, factor)?,
                None if row.sum.last().is_none_or(|last| last.0 < unknown) => {
                    row.sum.push((unknown, factor));
                }
                None => row.sum = combined(&row.sum, 1, &[(unknown, factor)], 1)?,
            }
        }
        row.add_up(&self.values)?;
        self.row_of[row.of] = Some(self.rows.len());
        self.rows.push(row);
        Ok(self.bounds.len() - 1)
    }

    pub fn bounds(&self, unknown: Unknown) -> Interval {
        self.bounds[unknown]
    }

    pub fn set_bounds(&mut self, unknown: Unknown, bounds: Interval) -> Result<(), Failure> {
        if bounds.is_empty() {
            return Err(Failure::Clash([unknown].into()));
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

    /// An unknown that is no whole number, and the one below it.
    pub fn fraction(&self) -> Option<(Unknown, i64)> {
        let row = self.rows.iter().find(|row| row.total % i128::from(row.scale) != 0)?;
        Some((row.of, row.total.div_euclid(row.scale.into()).try_into().ok()?))
    }

    /// Brings every unknown within its bounds. Always picking the first keeps it from cycling.
    pub fn solve(&mut self, budget: &mut Budget) -> Result<(), Failure> {
        loop {
            budget.spend(1 + self.rows.len() / TERMS_PER_TICK)?;
            let broken = |(at, row): (usize, &Row)| {
                row.broken(self.bounds[row.of])
                    .map(|(bound, must_rise)| (row.of, at, bound, must_rise))
            };
            let Some((of, at, bound, must_rise)) =
                self.rows.iter().enumerate().filter_map(broken).min()
            else {
                return Ok(());
            };
            let has_room = |&&(unknown, factor): &&(Unknown, i64)| match (factor > 0) == must_rise {
                true => self.values[unknown] < self.bounds[unknown].high,
                false => self.values[unknown] > self.bounds[unknown].low,
            };
            let sum = &self.rows[at].sum;
            let Some(&(entering, _)) = sum.iter().find(has_room) else {
                return Err(Failure::Clash(sum.iter().map(|term| term.0).chain([of]).collect()));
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
                row.sum = combined(&row.sum, new.scale, &swap, factor)?;
                row.scale = row.scale.checked_mul(new.scale).ok_or(Failure::Undecided)?;
                row.reduce();
                row.add_up(&self.values)?;
                budget.spend(1 + 2 * row.sum.len() / TERMS_PER_TICK)?;
            }
            terms += row.sum.len();
        }
        (self.row_of[old.of], self.row_of[entering]) = (None, Some(at));
        self.rows[at] = new;
        match terms * size_of::<(Unknown, i64)>() > budget.memory() {
            true => Err(Limit::Memory.into()),
            false => Ok(()),
        }
    }
}

impl Row {
    fn factor(&self, unknown: Unknown) -> i64 {
        self.sum.binary_search_by_key(&unknown, |term| term.0).map_or(0, |at| self.sum[at].1)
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

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// `a` times `left` and `b` times `right`. No factor comes out as the one that has no negative.
fn combined(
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
