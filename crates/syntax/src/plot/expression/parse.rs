//! Reads an expression from text, by precedence climbing.

use std::ops::Range;

use super::{CALL, COMPARISON, Expression, NEGATIVE, NOT, Operator, Term};
use crate::plot::{Name, With};
use crate::source::{Problem, Span};

/// Parsing recurses once for each parenthesis or prefix, and evaluating once for each operator.
const MAX_NESTING: usize = 64;
const MAX_DEPTH: usize = 1000;

const COUNTS: &str = "such as count(bag), count(bag, 'apple') or count(beds where water gt 0)";

impl Operator {
    fn spelt(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.spellings().contains(&word))
    }

    fn infix(word: &str) -> Option<Self> {
        Self::spelt(word).filter(|it| it.tightness() != CALL)
    }
}

impl Expression<Name> {
    /// `span` is where `text` stands.
    pub fn parse(text: &str, span: Span) -> Result<Self, Problem> {
        let mut parser = Parser { text, span, word: 0..0 };
        parser.advance();
        let (expression, _) = parser.expression(0, 0)?;
        if parser.word().is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
    }

    /// Whether `word` is part of the grammar, and so cannot name a variable. A function's name
    /// can: it is the function only before a `(`.
    pub fn reserves(word: &str) -> bool {
        word == "not" || Operator::infix(word).is_some()
    }
}

impl With {
    /// Reads `gold = gold - 1, place = 'pub'`.
    pub fn parse(text: &str, span: Span) -> Result<Self, Problem> {
        let (mut parser, mut with) = (Parser { text, span, word: 0..0 }, Self::default());
        loop {
            parser.advance();
            let field = Name::new(parser.word(), parser.here());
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

impl Term {
    pub(super) fn parse(text: &str, span: Span) -> Result<Self, Problem> {
        let mut parser = Parser { text, span, word: 0..0 };
        parser.advance();
        parser.term(0)
    }
}

/// The minutes since midnight, if `text` starts with a time such as `18:30`.
fn time_of_day(text: &str) -> Option<i64> {
    let number = |it: &str| it.parse::<u8>().ok().filter(|_| !it.starts_with('+')).map(i64::from);
    let colon = text.bytes().take(3).position(|it| it == b':')?;
    let (hours, minutes) = (number(&text[..colon])?, number(text.get(colon + 1..colon + 3)?)?);
    (minutes < 60 && hours * 60 + minutes <= 24 * 60).then_some(hours * 60 + minutes)
}

struct Parser<'a> {
    text: &'a str,
    span: Span,
    word: Range<usize>,
}

/// An expression and its depth.
type Parsed = Result<(Expression<Name>, usize), Problem>;

impl<'a> Parser<'a> {
    fn word(&self) -> &'a str {
        &self.text[self.word.clone()]
    }

    fn here(&self) -> Span {
        self.span.part_of(self.text, self.word.clone())
    }

    fn advance(&mut self) {
        let rest = self.text[self.word.end..].trim_start();
        let in_word = |c| c != '-' && Name::allows(c);
        let length = match rest.chars().next() {
            Some(_) if time_of_day(rest).is_some() => rest.find(':').unwrap_or(0) + 3,
            Some(c) if in_word(c) => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
            Some('\'') => rest[1..].find('\'').map_or(1, |length| length + 2),
            _ if ["==", "!=", "<=", ">=", "&&", "||"].iter().any(|two| rest.starts_with(two)) => 2,
            other => other.map_or(0, char::len_utf8),
        };
        let start = self.text.len() - rest.len();
        self.word = start..start + length;
    }

    /// Reads operands joined by operators tighter than `floor`.
    fn expression(&mut self, floor: u8, nesting: usize) -> Parsed {
        let (mut left, mut depth) = self.operand(floor, nesting)?;
        let mut compared = false;
        while let Some(operator) = Operator::infix(self.word()).filter(|o| o.tightness() > floor) {
            if compared && operator.tightness() == COMPARISON {
                return Err(self.error("comparisons do not chain").hint("write `a < b and b < c`"));
            }
            compared = operator.tightness() == COMPARISON;
            self.advance();
            let start = self.word.start;
            let (right, right_depth) = self.expression(operator.tightness(), nesting)?;
            if operator.divides() && right.as_constant() == Some(0) {
                let end = self.text[..self.word.start].trim_end().len();
                let divisor = self.span.part_of(self.text, start..end);
                return Err(Problem::error(divisor, "this divides by 0"));
            }
            depth = depth.max(right_depth) + 1;
            if depth > MAX_DEPTH {
                let message = format!("more than {MAX_DEPTH} operators in a row");
                return Err(Problem::limit(self.span, message));
            }
            left = Expression::Binary(operator, [left, right].into());
        }
        Ok((left, depth))
    }

    fn operand(&mut self, floor: u8, nesting: usize) -> Parsed {
        if nesting > MAX_NESTING {
            let message = format!("this expression nests more than {MAX_NESTING} deep");
            return Err(Problem::limit(self.span, message));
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
            _ if time_of_day(word).is_some() => {
                (Expression::Number(time_of_day(word).unwrap_or(0)), 0)
            }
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
                let name = Name::new(word, self.here());
                match self.text[self.word.end..].trim_start().starts_with('(') {
                    true if Term::FUNCTIONS.contains(&word) => {
                        let start = self.word.start;
                        self.term(nesting + 1)?;
                        self.word.start = start;
                        (Expression::Variable(Name::new(self.word(), self.here())), 0)
                    }
                    true => self.call(&name, nesting + 1)?,
                    false => (Expression::Variable(name), 0),
                }
            }
            _ => return Err(self.expected("a number or a variable")),
        };
        self.advance();
        Ok(operand)
    }

    /// Reads from the function's name up to its `)`.
    fn call(&mut self, function: &Name, nesting: usize) -> Parsed {
        let operator = Operator::spelt(&function.text);
        if operator.is_none() && function.text != "abs" {
            return Err(self
                .error(format!("no function `{function}`"))
                .hint("the functions are min, max, abs, count and uniform; multiply with `*`"));
        }
        self.advance();
        let (mut arguments, mut depth) = (Vec::new(), 0);
        while arguments.is_empty() || self.word() == "," {
            self.advance();
            let (argument, its_depth) = self.expression(0, nesting)?;
            arguments.push(argument);
            depth = depth.max(its_depth + 1);
        }
        if self.word() != ")" {
            return Err(self.expected("`,` or `)`"));
        }
        let call = match operator {
            Some(operator) => <[_; 2]>::try_from(arguments)
                .map(|sides| Expression::Binary(operator, sides.into()))
                .map_err(|_| {
                    Problem::error(function.span, format!("`{function}` takes two values"))
                        .hint(format!("for three, write {function}(a, {function}(b, c))"))
                }),
            None => <[_; 1]>::try_from(arguments)
                .map(|[inner]| Expression::Absolute(inner.into()))
                .map_err(|_| Problem::error(function.span, "`abs` takes one value")),
        };
        Ok((call?, depth))
    }

    /// Reads from `count` or `uniform` up to its `)`.
    fn term(&mut self, nesting: usize) -> Result<Term, Problem> {
        let is_draw = self.word() == "uniform";
        self.advance();
        let term = if is_draw {
            let mut bound = |before: &str| {
                if self.word() != before {
                    return Err(self.expected("`,`").hint("a draw looks like uniform(1, 20)"));
                }
                self.advance();
                Ok(self.expression(0, nesting)?.0)
            };
            Term::Draw([bound("(")?, bound(",")?])
        } else {
            let (container, mut words) = (self.name_in_count("a container")?, Vec::new());
            while self.word() == "," {
                words.push(self.name_in_count("a token's name, state or colour")?);
            }
            let filter = (self.word() == "where").then(|| {
                self.advance();
                self.expression(0, nesting).map(|(filter, _)| filter)
            });
            Term::Count { container, words, filter: filter.transpose()? }
        };
        match self.word() {
            ")" => Ok(term),
            _ if is_draw => Err(self.expected("`)`").hint("a draw looks like uniform(1, 20)")),
            _ => Err(self.expected("`,`, `where` or `)`").hint(COUNTS)),
        }
    }

    /// Reads the name after this word, and goes on to the next. It may have a `-`, and quotes.
    fn name_in_count(&mut self, what: &str) -> Result<Name, Problem> {
        self.advance();
        let rest = &self.text[self.word.start..];
        if rest.starts_with(Name::allows) {
            self.word.end = self.text.len() - rest.trim_start_matches(Name::allows).len();
        }
        let name = Name::new(self.word().trim_matches('\''), self.here());
        if !name.text.starts_with(Name::allows) {
            return Err(self.expected(what).hint(COUNTS));
        }
        self.advance();
        Ok(name)
    }

    fn error(&self, message: impl Into<String>) -> Problem {
        Problem::error(self.here(), message)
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
            "/" | "div" => "divide with one `/`, which rounds down",
            "mod" => "write `%`",
            "min" | "max" => "write min(a, b) or max(a, b)",
            _ => "the operators are * / % + - == != < <= > >= lt le gt ge not and or",
        })
    }
}
