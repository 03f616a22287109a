//! Interval arithmetic: the least and the greatest value that an expression can have.
//!
//! The lints, the checker, pruning and export all reason with this. They rely on three things. No
//! value lies outside the result. Single values give a single value. Narrower operands never give a
//! wider result.

use super::{Expression, Operator};

/// Both ends belong to it. Values saturate, so an end at the limit of `i64` is no bound at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub const ANY: Self = Self::new(i64::MIN, i64::MAX);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn just(value: i64) -> Self {
        Self::new(value, value)
    }

    pub fn at_least(low: i64) -> Self {
        Self { low, ..Self::ANY }
    }

    pub fn at_most(high: i64) -> Self {
        Self { high, ..Self::ANY }
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn contains(self, value: i64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn includes(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.meet(other).is_empty()
    }

    /// The values that are in both. It may be empty.
    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// The least interval that includes both.
    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// What its values become in a variable with that `range`.
    pub fn clamped(self, range: Self) -> Self {
        Self::new(self.low.clamp(range.low, range.high), self.high.clamp(range.low, range.high))
    }

    /// How far `value` is below it, or else minus how far it is above.
    pub fn gap(self, value: i64) -> i64 {
        value.max(self.low).min(self.high).saturating_sub(value)
    }

    /// How its values come out as a condition, if all come out alike.
    pub fn truth(self) -> Option<bool> {
        if self.contains(0) { self.single().map(|_| false) } else { Some(true) }
    }

    fn of_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::new(0, 1), |it| Self::just(it.into()))
    }

    pub fn negated(self) -> Self {
        Self::new(self.high.saturating_neg(), self.low.saturating_neg())
    }

    pub fn absolute(self) -> Self {
        let ends =
            Self::just(self.low.saturating_abs()).join(Self::just(self.high.saturating_abs()));
        if self.contains(0) { Self { low: 0, ..ends } } else { ends }
    }

    /// What `not` makes of it.
    pub fn denied(self) -> Self {
        Self::of_truth(self.truth().map(|it| !it))
    }

    pub fn apply(self, operator: Operator, other: Self) -> Self {
        use Operator::*;
        match operator {
            Times | Plus | Minus | Min | Max | Less | AtMost | More | AtLeast => {
                self.corners(operator, other)
            }
            Divide => other.by_sign(|divisor| self.corners(Divide, divisor)),
            Remainder => other.by_sign(|divisor| self.remainder(divisor)),
            Equal | Unequal if self.overlaps(other) && self.join(other).single().is_none() => {
                Self::of_truth(None)
            }
            Equal | Unequal => self.corners(operator, other),
            And | Or => {
                Self::of_truth(self.truth()).corners(operator, Self::of_truth(other.truth()))
            }
        }
    }

    /// Right only where the operator is monotonic in each side while the other stands still.
    fn corners(self, operator: Operator, other: Self) -> Self {
        let corner = |a, b| Self::just(operator.apply(a, b));
        let side = |a| corner(a, other.low).join(corner(a, other.high));
        side(self.low).join(side(self.high))
    }

    /// Joins the results for its negative values, for 0 and for its positive values.
    fn by_sign(self, result: impl Fn(Self) -> Self) -> Self {
        let parts = [Self::at_most(-1), Self::just(0), Self::at_least(1)].map(|it| self.meet(it));
        parts.into_iter().filter(|it| !it.is_empty()).map(result).reduce(Self::join).unwrap_or(self)
    }

    /// The values of `divisor` all have one sign.
    fn remainder(self, divisor: Self) -> Self {
        if self.corners(Operator::Divide, divisor).single().is_some() {
            // While the quotient stays the same, the remainder is linear.
            self.corners(Operator::Remainder, divisor)
        } else if divisor.low > 0 {
            let most = if self.low >= 0 { self.high } else { i64::MAX };
            Self::new(0, most.min(divisor.high - 1))
        } else {
            let least = if self.high <= 0 { self.low } else { i64::MIN };
            Self::new(least.max(divisor.low + 1), 0)
        }
    }
}

impl<Variable> Expression<Variable> {
    /// The values that it can have, given those of each variable.
    pub fn interval<'a>(&'a self, of: &impl Fn(&'a Variable) -> Interval) -> Interval {
        self.interval_given(of, &|operand| operand.interval(of))
    }

    /// One level of [`Self::interval`], for a caller that knows more about the operands.
    pub(in crate::plot) fn interval_given<'a>(
        &'a self,
        of: &impl Fn(&'a Variable) -> Interval,
        operand: &dyn Fn(&'a Self) -> Interval,
    ) -> Interval {
        match self {
            Self::Number(number) => Interval::just(*number),
            Self::Variable(variable) => of(variable),
            Self::Negative(inner) => operand(inner).negated(),
            Self::Absolute(inner) => operand(inner).absolute(),
            Self::Not(inner) => operand(inner).denied(),
            Self::Binary(operator, sides) => {
                operand(&sides[0]).apply(*operator, operand(&sides[1]))
            }
        }
    }
}
