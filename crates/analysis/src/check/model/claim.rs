//! Tests and conditions in one form, with every `not` pushed down to the leaves.

use petriplot_engine::net::{Cell, Condition, Id, Net, Pattern, Test, Will};
use petriplot_engine::step::{Known, State, View};
use petriplot_syntax::plot::{Expression, Interval, Operator};

use super::{Ranges, Sum, is_small, tidy};

/// A leaf with a `bool` claims that its test comes out so.
#[derive(Clone, Debug)]
pub enum Claim {
    All(Vec<Claim>),
    Any(Vec<Claim>),
    Within(Bound),
    /// A pattern with an age.
    Aged(Pattern, bool),
    /// A condition that is no matter of sums.
    Opaque(Expression<Cell>, bool),
    Will(Id<Will>, bool),
    /// Some chance, which can go either way.
    Luck,
}

type Linear = fn(&Ranges, &Expression<Cell>) -> Option<(Sum, i64)>;

/// The sum lies in the range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub sum: Sum,
    pub range: Interval,
}

impl Bound {
    /// How far the sum has to rise, or else minus how far it has to fall.
    pub fn gap(&self, state: &State) -> i64 {
        let terms = self.sum.iter().map(|&(cell, factor)| state.cells[cell].saturating_mul(factor));
        self.range.gap(terms.fold(0, i64::saturating_add))
    }

    /// For each cell, a change that goes the ways that can take the sum out of its range.
    pub fn fears(&self) -> impl Iterator<Item = (Cell, Interval)> {
        let has = [self.range.low > i64::MIN, self.range.high < i64::MAX];
        self.sum.iter().map(move |&(cell, factor)| {
            let [down, up] = if factor > 0 { has } else { [has[1], has[0]] };
            (cell, Interval { low: -i64::from(down), high: up.into() })
        })
    }

    pub fn factor(&self, cell: Cell) -> i64 {
        self.sum.binary_search_by_key(&cell, |term| term.0).map_or(0, |at| self.sum[at].1)
    }
}

impl Claim {
    pub fn surely(holds: bool) -> Self {
        if holds { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(true, parts)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(false, parts)
    }

    fn joined(is_all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match (part, is_all) {
                (Self::All(inner), true) | (Self::Any(inner), false) => flat.extend(inner),
                (Self::All(inner) | Self::Any(inner), _) if inner.is_empty() => {
                    return Self::surely(!is_all);
                }
                (part, _) => flat.push(part),
            }
        }
        match <[Self; 1]>::try_from(flat) {
            Ok([only]) => only,
            Err(flat) if is_all => Self::All(flat),
            Err(flat) => Self::Any(flat),
        }
    }

    pub fn denied(self) -> Self {
        match self {
            Self::All(parts) => Self::any(parts.into_iter().map(Self::denied)),
            Self::Any(parts) => Self::all(parts.into_iter().map(Self::denied)),
            Self::Within(Bound { sum, range }) => {
                let below = range.low.checked_sub(1).map(Interval::at_most);
                let outside =
                    below.into_iter().chain(range.high.checked_add(1).map(Interval::at_least));
                Self::any(outside.map(|range| Self::Within(Bound { sum: sum.clone(), range })))
            }
            Self::Aged(pattern, holds) => Self::Aged(pattern, !holds),
            Self::Opaque(expression, holds) => Self::Opaque(expression, !holds),
            Self::Will(will, is_on) => Self::Will(will, !is_on),
            Self::Luck => Self::Luck,
        }
    }

    /// The parts that must all hold.
    pub fn conjuncts(&self) -> &[Self] {
        if let Self::All(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    pub fn each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.each_leaf(visit));
            }
            leaf => visit(leaf),
        }
    }

    /// The same claim with each leaf replaced.
    pub fn replace(&self, with: &impl Fn(&Self) -> Self) -> Self {
        match self {
            Self::All(parts) => Self::all(parts.iter().map(|part| part.replace(with))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.replace(with))),
            leaf => with(leaf),
        }
    }

    /// The same claim, without the parts of an `any` that the rest rules out. Endings often share
    /// a test, and then what tells one from those before it is plain to see.
    pub fn simplified(self, net: &Net) -> Self {
        let sure = self.conjuncts();
        Self::all(sure.iter().map(|part| match part {
            Self::Any(_) => {
                part.replace(&|leaf| match sure.iter().any(|it| it.excludes(leaf, net)) {
                    true => Self::surely(false),
                    false => leaf.clone(),
                })
            }
            _ => part.clone(),
        }))
    }

    /// Whether two leaves are seen never to hold together.
    fn excludes(&self, other: &Self, net: &Net) -> bool {
        match (self, other) {
            (Self::Within(a), Self::Within(b)) => a.sum == b.sum && !a.range.overlaps(b.range),
            (Self::Aged(old, true), Self::Aged(young, false))
            | (Self::Aged(young, false), Self::Aged(old, true)) => {
                let laws = old.age.zip(young.age).map(|(a, b)| [a, b].map(|it| &net.waits[it].law));
                old.cells().eq(young.cells())
                    && old.count >= young.count
                    && laws.is_some_and(|[old, young]| old.shortest >= young.longest)
            }
            _ => false,
        }
    }

    /// The time that it says is `reached`, or is not, if that is all that it says.
    pub fn time(&self, reached: bool) -> Option<&Pattern> {
        match self {
            Self::Aged(it, holds) if it.container.is_none() && *holds == reached => Some(it),
            _ => None,
        }
    }

    /// The times before which alone it can hold.
    pub fn deadlines(&self) -> impl Iterator<Item = &Pattern> {
        self.conjuncts().iter().filter_map(|part| part.time(false))
    }

    /// The cells that it reads, some of them more than once.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.each_leaf(&mut |leaf| match leaf {
            Self::Within(bound) => cells.extend(bound.sum.iter().map(|term| term.0)),
            Self::Aged(pattern, _) => cells.extend(pattern.cells()),
            Self::Opaque(expression, _) => expression.each_variable(&mut |&cell| cells.push(cell)),
            Self::All(_) | Self::Any(_) | Self::Will(..) | Self::Luck => {}
        });
        cells
    }

    /// Holds at least where this does, and asks about no age.
    pub fn ageless(&self) -> Self {
        self.replace(&|leaf| match leaf {
            Self::Aged(it, true) if it.container.is_some() => Self::at_least(it.cells(), it.count),
            Self::Aged(..) => Self::surely(true),
            _ => leaf.clone(),
        })
    }

    /// With wills and chances as they suit.
    pub fn holds(&self, view: View) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(view)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(view)),
            Self::Within(bound) => bound.gap(view.state) == 0,
            Self::Aged(pattern, holds) => view.has(pattern, &mut Known) == *holds,
            Self::Opaque(condition, holds) => (view.value(condition) != 0) == *holds,
            Self::Will(..) | Self::Luck => true,
        }
    }

    /// Whether [`Self::ageless`] holds.
    pub fn holds_at_some_age(&self, view: View) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds_at_some_age(view)),
            Self::Any(parts) => parts.iter().any(|part| part.holds_at_some_age(view)),
            Self::Aged(it, holds) => !holds || view.count_at_any_age(it) >= it.count.into(),
            _ => self.holds(view),
        }
    }

    /// Whether it fails unless the player or luck has a hand in it.
    pub fn is_avoidable(&self) -> bool {
        match self {
            Self::All(parts) => parts.iter().any(Self::is_avoidable),
            Self::Any(parts) => parts.iter().all(Self::is_avoidable),
            leaf => matches!(leaf, Self::Will(_, true) | Self::Luck),
        }
    }

    pub fn at_least(cells: impl IntoIterator<Item = Cell>, count: u32) -> Self {
        match tidy(cells.into_iter().map(|cell| (cell, 1))) {
            sum if sum.is_empty() => Self::surely(count == 0),
            sum => Self::Within(Bound { sum, range: Interval::at_least(count.into()) }),
        }
    }

    pub fn has(pattern: &Pattern) -> Self {
        match pattern.age {
            Some(_) => Self::Aged(pattern.clone(), true),
            None => Self::at_least(pattern.cells(), pattern.count),
        }
    }

    pub fn of_tests(ranges: &Ranges, tests: &[Test]) -> Self {
        Self::all(tests.iter().map(|test| Self::of_test(ranges, test)))
    }

    pub fn of_test(ranges: &Ranges, test: &Test) -> Self {
        match &test.condition {
            Condition::Has(pattern) => Self::has(pattern),
            Condition::Will(will) => Self::Will(*will, true),
            Condition::Fired { cell, times, .. } => Self::at_least([*cell], *times),
            Condition::Chance(_) => Self::Luck,
            Condition::If(condition) => {
                Self::of_sums(ranges, condition, Ranges::linear_between_steps)
            }
            Condition::All(tests) => Self::of_tests(ranges, tests),
            Condition::Any(tests) => {
                Self::any(tests.iter().map(|test| Self::of_test(ranges, test)))
            }
            Condition::Not(test) => Self::of_test(ranges, test).denied(),
        }
    }

    pub fn above_zero(ranges: &Ranges, value: &Expression<Cell>) -> Self {
        let sides = [value.clone(), Expression::Number(0)];
        Self::of_condition(ranges, &Expression::Binary(Operator::More, sides.into()))
    }

    /// For one that may be asked amid a step.
    pub fn of_condition(ranges: &Ranges, condition: &Expression<Cell>) -> Self {
        Self::of_sums(ranges, condition, Ranges::linear)
    }

    fn of_sums(ranges: &Ranges, condition: &Expression<Cell>, linear: Linear) -> Self {
        let of = |side| Self::of_sums(ranges, side, linear);
        let zero = Expression::Number(0);
        let ([left, right], range, holds) = match condition {
            Expression::Not(inner) => return of(inner).denied(),
            Expression::Binary(operator, sides) => match operator {
                Operator::And => return Self::all(sides.iter().map(of)),
                Operator::Or => return Self::any(sides.iter().map(of)),
                Operator::Equal => (sides.each_ref(), Interval::just(0), true),
                Operator::Unequal => (sides.each_ref(), Interval::just(0), false),
                Operator::Less => (sides.each_ref(), Interval::at_most(-1), true),
                Operator::AtMost => (sides.each_ref(), Interval::at_most(0), true),
                Operator::More => (sides.each_ref(), Interval::at_least(1), true),
                Operator::AtLeast => (sides.each_ref(), Interval::at_least(0), true),
                Operator::Times
                | Operator::Divide
                | Operator::Remainder
                | Operator::Plus
                | Operator::Minus
                | Operator::Min
                | Operator::Max => ([condition, &zero], Interval::just(0), false),
            },
            Expression::Number(_)
            | Expression::Variable(_)
            | Expression::Negative(_)
            | Expression::Absolute(_) => ([condition, &zero], Interval::just(0), false),
        };
        let difference = Expression::Binary(Operator::Minus, [left.clone(), right.clone()].into());
        match linear(ranges, &difference).map(|it| Self::within(ranges, it, range)) {
            Some(claim) if holds => claim,
            Some(claim) => claim.denied(),
            None => Self::Opaque(condition.clone(), true),
        }
    }

    /// Leaves open each end of `range` that the sum cannot pass anyway.
    fn within(ranges: &Ranges, (sum, constant): (Sum, i64), range: Interval) -> Self {
        let shift = |end: i64| if is_small(Interval::just(end)) { end - constant } else { end };
        let (possible, range) =
            (ranges.of_sum(&sum), Interval { low: shift(range.low), high: shift(range.high) });
        let low = if range.low > possible.low { range.low } else { i64::MIN };
        let high = if range.high < possible.high { range.high } else { i64::MAX };
        match (Interval { low, high }) {
            _ if range.meet(possible).is_empty() => Self::surely(false),
            Interval::ANY => Self::surely(true),
            range => Self::Within(Bound { sum, range }),
        }
    }
}
