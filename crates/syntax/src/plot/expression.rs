//! Whole-number expressions and their value.

mod interval;
mod parse;
mod term;

pub use interval::Interval;
pub use term::Term;

use super::Name;
use crate::source::Problem;

/// An expression over variables, which are first names and then, once compiled, indices.
#[derive(Clone, Debug)]
pub enum Expression<Variable> {
    Number(i64),
    Variable(Variable),
    Negative(Box<Self>),
    Absolute(Box<Self>),
    Not(Box<Self>),
    Binary(Operator, Box<[Self; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Times,
    /// Rounds down.
    Divide,
    /// Has the divisor's sign.
    Remainder,
    Plus,
    Minus,
    Min,
    Max,
    Equal,
    Unequal,
    Less,
    AtMost,
    More,
    AtLeast,
    And,
    Or,
}

/// An expression seen as a condition.
pub enum Logic<'a, Variable> {
    Not(&'a Expression<Variable>),
    /// An `and`, or else an `or`.
    Joined {
        is_and: bool,
        sides: &'a [Expression<Variable>; 2],
    },
    /// Anything else, which holds if it is not 0.
    Atom,
}

// How tightly each part of the grammar binds.
const OR: u8 = 1;
const AND: u8 = 2;
pub(super) const NOT: u8 = 3;
pub(super) const COMPARISON: u8 = 4;
const SUM: u8 = 5;
const PRODUCT: u8 = 6;
pub(super) const NEGATIVE: u8 = 7;
pub(super) const CALL: u8 = 8;

impl Operator {
    pub const ALL: [Self; 15] = {
        use Operator::*;
        [
            Times, Divide, Remainder, Plus, Minus, Min, Max, Equal, Unequal, Less, AtMost, More,
            AtLeast, And, Or,
        ]
    };

    /// The ways to write it. The first needs no escape in XML.
    pub(super) fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Times => &["*"],
            Self::Divide => &["/"],
            Self::Remainder => &["%"],
            Self::Plus => &["+"],
            Self::Minus => &["-"],
            Self::Min => &["min"],
            Self::Max => &["max"],
            Self::Equal => &["=="],
            Self::Unequal => &["!="],
            Self::Less => &["lt", "<"],
            Self::AtMost => &["le", "<="],
            Self::More => &["gt", ">"],
            Self::AtLeast => &["ge", ">="],
            Self::And => &["and"],
            Self::Or => &["or"],
        }
    }

    pub(super) fn tightness(self) -> u8 {
        match self {
            Self::Or => OR,
            Self::And => AND,
            Self::Equal
            | Self::Unequal
            | Self::Less
            | Self::AtMost
            | Self::More
            | Self::AtLeast => COMPARISON,
            Self::Plus | Self::Minus => SUM,
            Self::Times | Self::Divide | Self::Remainder => PRODUCT,
            Self::Min | Self::Max => CALL,
        }
    }

    pub fn is_comparison(self) -> bool {
        self.tightness() == COMPARISON
    }

    pub fn is_equality(self) -> bool {
        self == Self::Equal || self == Self::Unequal
    }

    /// Whether its right side is a divisor, which must not be 0.
    fn divides(self) -> bool {
        match self {
            Self::Divide | Self::Remainder => true,
            Self::Times
            | Self::Plus
            | Self::Minus
            | Self::Min
            | Self::Max
            | Self::Equal
            | Self::Unequal
            | Self::Less
            | Self::AtMost
            | Self::More
            | Self::AtLeast
            | Self::And
            | Self::Or => false,
        }
    }

    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Times => left.saturating_mul(right),
            Self::Divide => floor_division(left, right).0,
            Self::Remainder => floor_division(left, right).1,
            Self::Plus => left.saturating_add(right),
            Self::Minus => left.saturating_sub(right),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Equal => (left == right).into(),
            Self::Unequal => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::AtMost => (left <= right).into(),
            Self::More => (left > right).into(),
            Self::AtLeast => (left >= right).into(),
            Self::And => (left != 0 && right != 0).into(),
            Self::Or => (left != 0 || right != 0).into(),
        }
    }
}

/// The quotient and the remainder.
///
/// No play divides by 0. But a token's fields read as 0 outside its rule's turn, so an analysis may.
fn floor_division(dividend: i64, divisor: i64) -> (i64, i64) {
    if divisor == 0 {
        return (0, 0);
    }
    let (quotient, rest) = (dividend.saturating_div(divisor), dividend.wrapping_rem(divisor));
    match rest != 0 && (rest < 0) != (divisor < 0) {
        true => (quotient - 1, rest + divisor),
        false => (quotient, rest),
    }
}

impl<Variable> Expression<Variable> {
    pub fn value(&self, of: &impl Fn(&Variable) -> i64) -> i64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(variable) => of(variable),
            Self::Negative(inner) => inner.value(of).saturating_neg(),
            Self::Absolute(inner) => inner.value(of).saturating_abs(),
            Self::Not(inner) => (inner.value(of) == 0).into(),
            Self::Binary(operator, sides) => operator.apply(sides[0].value(of), sides[1].value(of)),
        }
    }

    /// The same expression with each variable replaced.
    pub fn replace<New>(
        &self,
        with: &mut impl FnMut(&Variable) -> Expression<New>,
    ) -> Expression<New> {
        match self {
            Self::Number(number) => Expression::Number(*number),
            Self::Variable(variable) => with(variable),
            Self::Negative(inner) => Expression::Negative(inner.replace(with).into()),
            Self::Absolute(inner) => Expression::Absolute(inner.replace(with).into()),
            Self::Not(inner) => Expression::Not(inner.replace(with).into()),
            Self::Binary(operator, sides) => Expression::Binary(
                *operator,
                [sides[0].replace(with), sides[1].replace(with)].into(),
            ),
        }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Number(_) | Self::Variable(_) => &[],
            Self::Negative(inner) | Self::Absolute(inner) | Self::Not(inner) => {
                std::slice::from_ref(inner)
            }
            Self::Binary(_, sides) => &**sides,
        }
    }

    pub fn each_variable<'a>(&'a self, visit: &mut impl FnMut(&'a Variable)) {
        match self.as_variable() {
            Some(variable) => visit(variable),
            None => self.operands().iter().for_each(|operand| operand.each_variable(visit)),
        }
    }

    pub fn as_number(&self) -> Option<i64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn as_variable(&self) -> Option<&Variable> {
        if let Self::Variable(variable) = self { Some(variable) } else { None }
    }

    /// The parts of a test such as `gold >= 10`.
    pub fn as_comparison(&self) -> Option<(&Variable, Operator, i64)> {
        let Self::Binary(operator, sides) = self else { return None };
        let parts = (sides[0].as_variable()?, *operator, sides[1].as_number()?);
        operator.is_comparison().then_some(parts)
    }

    /// The sign and the `n` of `x + n`, `n + x` or `x - n`, where `is_counter` holds for `x`.
    pub fn as_increment(
        &self,
        is_counter: impl Fn(&Variable) -> bool,
    ) -> Option<(Operator, &Self)> {
        let &Self::Binary(sign @ (Operator::Plus | Operator::Minus), ref sides) = self else {
            return None;
        };
        match sides.each_ref().map(|side| side.as_variable().is_some_and(&is_counter)) {
            [true, _] => Some((sign, &sides[1])),
            [false, true] if sign == Operator::Plus => Some((sign, &sides[0])),
            [false, _] => None,
        }
    }

    pub fn logic(&self) -> Logic<'_, Variable> {
        match self {
            Self::Not(inner) => Logic::Not(inner),
            Self::Binary(Operator::And, sides) => Logic::Joined { is_and: true, sides },
            Self::Binary(Operator::Or, sides) => Logic::Joined { is_and: false, sides },
            Self::Number(_)
            | Self::Variable(_)
            | Self::Negative(_)
            | Self::Absolute(_)
            | Self::Binary(..) => Logic::Atom,
        }
    }

    /// Its value, if it has no variable in it.
    pub fn as_constant(&self) -> Option<i64> {
        let mut varies = false;
        self.each_variable(&mut |_| varies = true);
        (!varies).then(|| self.value(&|_| 0))
    }
}

impl Expression<Name> {
    /// Refuses a divisor whose range includes 0. One with a name that has no `range` is passed over,
    /// since that name is an error already. One with no name at all is refused by the parser.
    pub fn check_divisors<'a>(
        &'a self,
        range: &impl Fn(&'a Name) -> Option<Interval>,
    ) -> Result<(), Problem> {
        self.operands().iter().try_for_each(|operand| operand.check_divisors(range))?;
        let Self::Binary(operator, sides) = self else { return Ok(()) };
        if !operator.divides() {
            return Ok(());
        }
        let (divisor, mut first, mut is_known) = (&sides[1], None, true);
        divisor.each_variable(&mut |name| {
            first.get_or_insert(name);
            is_known &= range(name).is_some();
        });
        let Some(first) = first.filter(|_| is_known) else { return Ok(()) };
        let values = divisor.interval(&|name| range(name).unwrap_or(Interval::ANY));
        if !values.contains(0) {
            return Ok(());
        }
        let Interval { low, high } = values;
        let message = format!(
            "this could divide by 0: judged by each variable's range, `{divisor}` goes from {low} to {high}"
        );
        let hint = format!("divide by `max({divisor}, 1)`, or declare a range that leaves out 0");
        Err(Problem::error(first.span, message).hint(hint))
    }
}
