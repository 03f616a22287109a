//! What a cell or an expression can come to.

use petriplot_engine::net::{Cell, Net};
use petriplot_syntax::plot::{Expression, Operator};

/// Arithmetic on numbers no larger than this cannot saturate, and so obeys algebra.
const SMALL: i64 = 1 << 40;

/// Both ends belong to it. An end at the limit of `i64` is no bound at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ANY: Self = Self { low: i64::MIN, high: i64::MAX };

    pub fn just(value: i64) -> Self {
        Self { low: value, high: value }
    }

    pub fn from(low: i64) -> Self {
        Self { low, ..Self::ANY }
    }

    pub fn up_to(high: i64) -> Self {
        Self { high, ..Self::ANY }
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn is_small(self) -> bool {
        -SMALL <= self.low && self.high <= SMALL
    }

    pub fn meet(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// For an operator that is monotonic in each side while the other stands still.
    pub fn apply(self, operator: Operator, other: Self) -> Self {
        let corner = |a, b| Self::just(operator.apply(a, b));
        let side = |a| corner(a, other.low).join(corner(a, other.high));
        side(self.low).join(side(self.high))
    }

    /// How far `value` is below it, or else minus how far it is above.
    pub fn gap(self, value: i64) -> i64 {
        value.max(self.low).min(self.high).saturating_sub(value)
    }
}

/// So many times each of these cells. It is sorted, and no factor is 0.
pub type Sum = Vec<(Cell, i64)>;

pub fn tidy(terms: impl IntoIterator<Item = (Cell, i64)>) -> Sum {
    let mut sum: Sum = terms.into_iter().collect();
    sum.sort_unstable();
    sum.dedup_by(|next, kept| {
        kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
        next.0 == kept.0
    });
    sum.retain(|&(_, factor)| factor != 0);
    sum
}

/// A range for each cell that tests can read.
#[derive(Clone)]
pub struct Ranges(pub Vec<Range>);

impl Ranges {
    pub fn of(net: &Net) -> Self {
        let mut ranges = vec![Range::from(0); net.tested_cells];
        for variable in net.variables.iter() {
            ranges[variable.cell] = Range { low: variable.min, high: variable.max };
        }
        for (cell, times) in net.rules.iter().filter_map(|rule| rule.fired.zip(rule.times)) {
            ranges[cell].high = times.into();
        }
        let bound = net.rules.iter().flat_map(|rule| &rule.binding).flat_map(|it| &it.bound);
        let fields = bound.flat_map(|it| &it.fields);
        fields.clone().for_each(|(cell, _)| ranges[*cell] = Range::just(0));
        for (cell, values) in fields {
            ranges[*cell] = values.iter().fold(ranges[*cell], |all, &it| all.join(Range::just(it)));
        }
        Self(ranges)
    }

    pub fn of_sum(&self, sum: &Sum) -> Range {
        sum.iter().fold(Range::just(0), |total, &(cell, factor)| {
            total.apply(Operator::Plus, self.0[cell].apply(Operator::Times, Range::just(factor)))
        })
    }

    pub fn of_expression(&self, expression: &Expression<Cell>) -> Range {
        self.read(expression).0
    }

    /// The expression as a sum and a constant, if it is one.
    pub fn linear(&self, expression: &Expression<Cell>) -> Option<(Sum, i64)> {
        self.read(expression).1
    }

    fn read(&self, expression: &Expression<Cell>) -> (Range, Option<(Sum, i64)>) {
        let (range, linear) = match expression {
            Expression::Number(number) => (Range::just(*number), Some((Vec::new(), *number))),
            Expression::Variable(cell) => (self.0[*cell], Some((vec![(*cell, 1)], 0))),
            Expression::Negative(inner) => {
                let (range, linear) = self.read(inner);
                (Range::just(0).apply(Operator::Minus, range), linear.and_then(|it| scaled(it, -1)))
            }
            Expression::Binary(
                operator @ (Operator::Times | Operator::Plus | Operator::Minus),
                sides,
            ) => {
                let [(left, a), (right, b)] = sides.each_ref().map(|side| self.read(side));
                (left.apply(*operator, right), a.zip(b).and_then(|(a, b)| joined(a, *operator, b)))
            }
            Expression::Not(_) | Expression::Binary(..) => (Range { low: 0, high: 1 }, None),
        };
        (range, linear.filter(|_| range.is_small()))
    }
}

fn scaled((sum, constant): (Sum, i64), by: i64) -> Option<(Sum, i64)> {
    let times = |number: i64| number.checked_mul(by).filter(|&it| Range::just(it).is_small());
    let terms = sum.into_iter().map(|(cell, factor)| Some((cell, times(factor)?)));
    Some((tidy(terms.collect::<Option<Sum>>()?), times(constant)?))
}

fn joined(left: (Sum, i64), operator: Operator, right: (Sum, i64)) -> Option<(Sum, i64)> {
    match operator {
        Operator::Times if left.0.is_empty() => scaled(right, left.1),
        Operator::Times if right.0.is_empty() => scaled(left, right.1),
        Operator::Times => None,
        _ => {
            let right = scaled(right, if operator == Operator::Minus { -1 } else { 1 })?;
            scaled((tidy(left.0.into_iter().chain(right.0)), left.1 + right.1), 1)
        }
    }
}
