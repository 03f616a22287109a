//! Whole-number expressions: their grammar and their value.

use std::ops::Range;

use super::{Name, With};
use crate::source::Problem;
use crate::source::xml::Attribute;

/// Parsing recurses once for each parenthesis or prefix, and evaluating once for each operator.
const MAX_NESTING: usize = 64;
const MAX_DEPTH: usize = 1000;

/// An expression over variables, which are first names and then, once compiled, indices.
#[derive(Clone, Debug)]
pub enum Expression<Variable> {
    Number(i64),
    Variable(Variable),
    Negative(Box<Self>),
    Not(Box<Self>),
    Binary(Operator, Box<[Self; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Times,
    Plus,
    Minus,
    Equal,
    Unequal,
    Less,
    AtMost,
    More,
    AtLeast,
    And,
    Or,
}

pub(super) const NOT: u8 = 3;
pub(super) const COMPARISON: u8 = 4;
pub(super) const NEGATIVE: u8 = 7;

impl Operator {
    fn spelt(word: &str) -> Option<Self> {
        Some(match word {
            "*" => Self::Times,
            "+" => Self::Plus,
            "-" => Self::Minus,
            "==" => Self::Equal,
            "!=" => Self::Unequal,
            "<" | "lt" => Self::Less,
            "<=" | "le" => Self::AtMost,
            ">" | "gt" => Self::More,
            ">=" | "ge" => Self::AtLeast,
            "and" => Self::And,
            "or" => Self::Or,
            _ => return None,
        })
    }

    pub(super) fn tightness(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Plus | Self::Minus => 5,
            Self::Times => 6,
            _ => COMPARISON,
        }
    }

    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Times => left.saturating_mul(right),
            Self::Plus => left.saturating_add(right),
            Self::Minus => left.saturating_sub(right),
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

impl<Variable> Expression<Variable> {
    pub fn value(&self, of: &impl Fn(&Variable) -> i64) -> i64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(variable) => of(variable),
            Self::Negative(inner) => inner.value(of).saturating_neg(),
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
            Self::Not(inner) => Expression::Not(inner.replace(with).into()),
            Self::Binary(operator, sides) => Expression::Binary(
                *operator,
                [sides[0].replace(with), sides[1].replace(with)].into(),
            ),
        }
    }

    pub fn each_variable(&self, visit: &mut impl FnMut(&Variable)) {
        match self {
            Self::Number(_) => {}
            Self::Variable(variable) => visit(variable),
            Self::Negative(inner) | Self::Not(inner) => inner.each_variable(visit),
            Self::Binary(_, sides) => sides.iter().for_each(|side| side.each_variable(visit)),
        }
    }
}

impl Expression<Name> {
    pub fn parse(attribute: &Attribute) -> Result<Self, Problem> {
        let mut parser = Parser { attribute, word: 0..0 };
        parser.advance();
        let (expression, _) = parser.expression(0, 0)?;
        if parser.word().is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
    }

    /// Whether `word` is part of the grammar, and so cannot name a variable.
    pub fn reserves(word: &str) -> bool {
        word == "not" || Operator::spelt(word).is_some()
    }
}

impl With {
    /// Reads `gold = gold - 1, place = 'pub'`.
    pub fn parse(attribute: &Attribute) -> Result<Self, Problem> {
        let (mut parser, mut with) = (Parser { attribute, word: 0..0 }, Self::default());
        loop {
            parser.advance();
            let field = Name::new(parser.word(), attribute.part(parser.word.clone()));
            parser.advance();
            if !field.text.starts_with(Name::allows) || parser.word() != "=" {
                return Err(Problem::error(field.span, "expected a field, `=` and its value")
                    .hint("such as gold = gold - 1, place = 'pub'"));
            }
            if with.assigns(&field.text) {
                return Err(Problem::error(field.span, format!("`{field}` is given twice")));
            }
            parser.advance();
            with.0.push((field, parser.expression(0, 0)?.0));
            match parser.word() {
                "" => return Ok(with),
                "," => {}
                _ => return Err(parser.expected("an operator or `,`")),
            }
        }
    }
}

struct Parser<'a> {
    attribute: &'a Attribute,
    word: Range<usize>,
}

/// An expression and its depth.
type Parsed = Result<(Expression<Name>, usize), Problem>;

impl<'a> Parser<'a> {
    fn word(&self) -> &'a str {
        &self.attribute.value[self.word.clone()]
    }

    fn advance(&mut self) {
        let rest = self.attribute.value[self.word.end..].trim_start();
        let in_word = |c| c != '-' && Name::allows(c);
        let length = match rest.chars().next() {
            Some(c) if in_word(c) => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
            Some('\'') => rest[1..].find('\'').map_or(1, |length| length + 2),
            _ if ["==", "!=", "<=", ">=", "&&", "||"].iter().any(|two| rest.starts_with(two)) => 2,
            other => other.map_or(0, char::len_utf8),
        };
        let start = self.attribute.value.len() - rest.len();
        self.word = start..start + length;
    }

    /// Reads operands joined by operators tighter than `floor`.
    fn expression(&mut self, floor: u8, nesting: usize) -> Parsed {
        let (mut left, mut depth) = self.operand(floor, nesting)?;
        let mut compared = false;
        while let Some(operator) = Operator::spelt(self.word()).filter(|o| o.tightness() > floor) {
            if compared && operator.tightness() == COMPARISON {
                return Err(self.error("comparisons do not chain").hint("write `a < b and b < c`"));
            }
            compared = operator.tightness() == COMPARISON;
            self.advance();
            let (right, right_depth) = self.expression(operator.tightness(), nesting)?;
            depth = depth.max(right_depth) + 1;
            if depth > MAX_DEPTH {
                let message = format!("more than {MAX_DEPTH} operators in a row");
                return Err(Problem::limit(self.attribute.span, message));
            }
            left = Expression::Binary(operator, [left, right].into());
        }
        Ok((left, depth))
    }

    fn operand(&mut self, floor: u8, nesting: usize) -> Parsed {
        if nesting > MAX_NESTING {
            let message = format!("this expression nests more than {MAX_NESTING} deep");
            return Err(Problem::limit(self.attribute.span, message));
        }
        let word = self.word();
        let mut inner = |floor| {
            self.advance();
            self.expression(floor, nesting + 1)
        };
        let operand = match word {
            "-" => return inner(NEGATIVE).map(|(e, d)| (Expression::Negative(e.into()), d + 1)),
            "not" if floor <= NOT => {
                return inner(NOT).map(|(e, d)| (Expression::Not(e.into()), d + 1));
            }
            "(" => match inner(0)? {
                inside if self.word() == ")" => inside,
                _ => return Err(self.expected("`)`")),
            },
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => {
                if !word.bytes().all(|c| c.is_ascii_digit()) {
                    return Err(self.error(format!("`{word}` is not a whole number")));
                }
                (Expression::Number(word.parse().unwrap_or(i64::MAX)), 0)
            }
            "'" => return Err(self.error("this `'` is never closed")),
            _ if word.starts_with(|c| Name::allows(c) || c == '\'')
                && !Expression::reserves(word) =>
            {
                (Expression::Variable(Name::new(word, self.attribute.part(self.word.clone()))), 0)
            }
            _ => return Err(self.expected("a number or a variable")),
        };
        self.advance();
        Ok(operand)
    }

    fn error(&self, message: impl Into<String>) -> Problem {
        Problem::error(self.attribute.part(self.word.clone()), message)
    }

    fn expected(&self, what: &str) -> Problem {
        let problem = match self.word() {
            "" => self.error(format!("expected {what}, but the expression ends here")),
            word => self.error(format!("expected {what}, found `{word}`")),
        };
        problem.hint(match self.word() {
            "=" | "eq" => "compare with `==`",
            "&&" | "&" => "write `and`",
            "||" | "|" => "write `or`",
            "!" => "write `not`",
            "not" => "put `not` and what it denies in parentheses",
            _ => "the operators are * + - == != < <= > >= lt le gt ge not and or",
        })
    }
}
