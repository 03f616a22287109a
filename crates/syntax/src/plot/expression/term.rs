//! Counts and draws. Each stands in an expression where a variable could, as a [`Name`] that holds
//! its whole spelling. The compiler lowers both, so no operator and no analysis knows of them.

use std::fmt::{self, Display, Formatter};

use super::Expression;
use crate::plot::Name;

#[derive(Clone, Debug)]
pub enum Term {
    /// `count(beds, 'ripe' where water gt 0)`. Each word is a token's name, state or colour.
    Count { container: Name, words: Vec<Name>, filter: Option<Expression<Name>> },
    /// `uniform(1, 20)`.
    Draw([Expression<Name>; 2]),
}

impl Term {
    pub(super) const FUNCTIONS: [&str; 2] = ["count", "uniform"];
}

impl Name {
    /// What it is, if it stands in an expression and is no variable or word.
    pub fn term(&self) -> Option<Term> {
        self.text.ends_with(')').then(|| Term::parse(&self.text, self.span).ok())?
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Draw([from, to]) => write!(f, "uniform({from}, {to})"),
            Self::Count { container, words, filter } => {
                write!(f, "count({container}")?;
                words.iter().try_for_each(|word| write!(f, ", '{word}'"))?;
                filter.iter().try_for_each(|filter| write!(f, " where {filter}"))?;
                f.write_str(")")
            }
        }
    }
}
