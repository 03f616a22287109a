//! Expressions as weighted sums of cells, which is the form that the proofs reason about.

use petriplot_engine::net::{Cell, Net};
use petriplot_syntax::plot::{Expression, Interval, Operator};

/// Arithmetic within this cannot saturate, and so obeys algebra.
const SMALL: Interval = Interval::new(-(1 << 40), 1 << 40);

/// A count has no bound. But if a sum is small with so many tokens, it would take 2^57 to saturate it.
const PLENTY_OF_TOKENS: Interval = Interval::new(0, 1 << 34);

pub fn is_small(values: Interval) -> bool {
    SMALL.includes(values)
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
pub struct Ranges(pub Vec<Interval>, Kinds);

/// How many of the cells are kinds. They come first.
type Kinds = usize;

impl Ranges {
    pub fn of(net: &Net) -> Self {
        let mut ranges = net.ranges();
        ranges.truncate(net.tested_cells);
        Self(ranges, net.kinds.len())
    }

    pub fn of_sum(&self, sum: &Sum) -> Interval {
        sum.iter().fold(Interval::just(0), |total, &(cell, factor)| {
            total.apply(Operator::Plus, self.0[cell].apply(Operator::Times, Interval::just(factor)))
        })
    }

    pub fn of_expression(&self, expression: &Expression<Cell>) -> Interval {
        expression.interval(&|&cell| self.0[cell])
    }

    /// The expression as a sum and a constant, if it is one.
    pub fn linear(&self, expression: &Expression<Cell>) -> Option<(Sum, i64)> {
        self.read(expression, 0).1
    }

    /// The same, for one that may count tokens. Amid a step, a count is not what any state has.
    pub fn linear_between_steps(&self, expression: &Expression<Cell>) -> Option<(Sum, i64)> {
        self.read(expression, self.1).1
    }

    fn read(&self, expression: &Expression<Cell>, kinds: Kinds) -> (Interval, Option<(Sum, i64)>) {
        let (range, linear) = match expression {
            Expression::Number(number) => (Interval::just(*number), Some((Vec::new(), *number))),
            Expression::Variable(cell) => {
                let range = if *cell < kinds { PLENTY_OF_TOKENS } else { self.0[*cell] };
                (range, Some((vec![(*cell, 1)], 0)))
            }
            Expression::Negative(inner) => {
                let (range, linear) = self.read(inner, kinds);
                (range.negated(), linear.and_then(|it| scaled(it, -1)))
            }
            Expression::Binary(operator, sides) => {
                let [(left, a), (right, b)] = sides.each_ref().map(|side| self.read(side, kinds));
                (left.apply(*operator, right), a.zip(b).and_then(|(a, b)| joined(a, *operator, b)))
            }
            Expression::Absolute(_) | Expression::Not(_) => (self.of_expression(expression), None),
        };
        // Such as `7 / 2`.
        let constant = || {
            range
                .single()
                .and_then(|_| self.of_expression(expression).single())
                .map(|it| (Vec::new(), it))
        };
        (range, linear.or_else(constant).filter(|_| is_small(range)))
    }
}

fn scaled((sum, constant): (Sum, i64), by: i64) -> Option<(Sum, i64)> {
    let times = |number: i64| number.checked_mul(by).filter(|&it| SMALL.contains(it));
    let terms = sum.into_iter().map(|(cell, factor)| Some((cell, times(factor)?)));
    Some((tidy(terms.collect::<Option<Sum>>()?), times(constant)?))
}

fn joined(left: (Sum, i64), operator: Operator, right: (Sum, i64)) -> Option<(Sum, i64)> {
    match operator {
        Operator::Times if left.0.is_empty() => scaled(right, left.1),
        Operator::Times if right.0.is_empty() => scaled(left, right.1),
        Operator::Plus => scaled((tidy(left.0.into_iter().chain(right.0)), left.1 + right.1), 1),
        Operator::Minus => joined(left, Operator::Plus, scaled(right, -1)?),
        Operator::Times
        | Operator::Divide
        | Operator::Remainder
        | Operator::Min
        | Operator::Max
        | Operator::Equal
        | Operator::Unequal
        | Operator::Less
        | Operator::AtMost
        | Operator::More
        | Operator::AtLeast
        | Operator::And
        | Operator::Or => None,
    }
}
