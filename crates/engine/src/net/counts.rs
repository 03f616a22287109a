//! Counts of tokens in expressions. One is compiled to the sum of some kinds' cells.

use petriplot_syntax::plot::{Expression, Operator};

use super::{Cell, Id, Named, Net, Variable};

/// A `count(…)`, for wording what it was compiled to.
#[derive(Clone, Debug)]
pub struct Count {
    pub text: String,
    /// Sorted.
    pub cells: Vec<Cell>,
}

/// Something that an author writes in an expression and that has a value.
#[derive(Clone, Copy)]
pub enum Quantity<'a> {
    Variable(&'a Variable),
    Count(&'a Count),
    /// The name of a variable's value.
    Word(&'a str, i64),
    /// A cell that the author has no name for here, such as a token's field.
    Other(Cell),
}

impl Quantity<'_> {
    pub fn value(self, cells: &[i64]) -> i64 {
        match self {
            Self::Variable(variable) => cells[variable.cell],
            Self::Count(count) => count.cells.iter().map(|&cell| cells[cell]).sum(),
            Self::Word(_, value) => value,
            Self::Other(cell) => cells[cell],
        }
    }

    /// The name of `value`, or else the number.
    pub fn show(self, value: i64) -> String {
        if let Self::Variable(variable) = self { variable.show(value) } else { value.to_string() }
    }
}

impl std::fmt::Display for Quantity<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Variable(variable) => f.write_str(variable.name()),
            Self::Count(count) => f.write_str(&count.text),
            Self::Word(word, _) => write!(f, "'{word}'"),
            Self::Other(_) => f.write_str("…"),
        }
    }
}

impl Net {
    /// By kind, whether an expression that bears on what can happen counts its tokens. Any number
    /// of those can be told from any other.
    pub fn counted(&self) -> Vec<bool> {
        let mut is_counted = vec![false; self.kinds.len()];
        if self.counts.is_empty() {
            return is_counted;
        }
        let mut note = |expression: &Expression<Cell>| {
            expression.each_variable(&mut |&cell| {
                is_counted.get_mut(cell).into_iter().for_each(|it| *it = true);
            });
        };
        self.each_test(|test| test.expression().into_iter().for_each(&mut note));
        self.rules.iter().for_each(|rule| rule.footprint().expressions().for_each(&mut note));
        is_counted
    }

    /// The expression in terms of variables and counts.
    pub fn quantities(&self, expression: &Expression<Cell>) -> Expression<Quantity<'_>> {
        if let Some(count) = self.as_count(expression) {
            return Expression::Variable(Quantity::Count(count));
        }
        match expression {
            Expression::Number(number) => Expression::Number(*number),
            Expression::Variable(cell) => {
                let found = self.variables.binary_search_by_key(cell, |variable| variable.cell);
                let variable =
                    found.map(|index| Quantity::Variable(&self.variables[Id::new(index)]));
                Expression::Variable(variable.unwrap_or(Quantity::Other(*cell)))
            }
            Expression::Negative(inner) => Expression::Negative(self.quantities(inner).into()),
            Expression::Absolute(inner) => Expression::Absolute(self.quantities(inner).into()),
            Expression::Not(inner) => Expression::Not(self.quantities(inner).into()),
            Expression::Binary(operator, sides) => {
                Expression::Binary(*operator, sides.each_ref().map(|it| self.quantities(it)).into())
            }
        }
    }

    /// The expression as an author would write it.
    pub fn spell(&self, expression: &Expression<Cell>) -> String {
        with_words(self.quantities(expression)).to_string()
    }

    /// The same, with `>=` for `ge` and so on, where it is not for XML.
    pub fn spell_with_signs(&self, expression: &Expression<Cell>) -> String {
        // No variable can have one of these words as its name.
        let signs = [(" lt ", " < "), (" le ", " <= "), (" gt ", " > "), (" ge ", " >= ")];
        signs.iter().fold(self.spell(expression), |text, (word, sign)| text.replace(word, sign))
    }

    fn as_count(&self, expression: &Expression<Cell>) -> Option<&Count> {
        let (mut left, mut cells) = (vec![expression], Vec::new());
        while let Some(next) = left.pop() {
            if let Expression::Binary(Operator::Plus, sides) = next {
                left.extend(sides.iter().rev());
            } else {
                cells.push(*next.as_variable().filter(|&&cell| cell < self.kinds.len())?);
            }
        }
        self.counts.iter().find(|count| count.cells == cells)
    }
}

/// Names the numbers that variables with named values are compared with.
fn with_words(mut expression: Expression<Quantity>) -> Expression<Quantity> {
    let word = expression.as_comparison().and_then(|(&quantity, _, number)| {
        let Quantity::Variable(variable) = quantity else { return None };
        let index = usize::try_from(number.checked_sub(variable.min)?).ok()?;
        Some(Quantity::Word(variable.values.get(index)?, number))
    });
    if let Expression::Binary(_, sides) = &mut expression {
        **sides = sides.clone().map(with_words);
        word.into_iter().for_each(|word| sides[1] = Expression::Variable(word));
    } else if let Expression::Not(inner) = expression {
        return Expression::Not(with_words(*inner).into());
    }
    expression
}
