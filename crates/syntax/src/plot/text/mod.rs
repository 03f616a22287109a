//! Text for the reader, and the arguments of effects: words with values in them.

mod parse;
mod write;

pub use write::escaped;

use super::{Expression, Name};
use crate::source::Span;

/// A `<say>`.
#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Empty until [`super::Manuscript::identify_lines`] gives it one.
    pub id: String,
    pub span: Span,
    pub speaker: Option<Name>,
    pub tags: Vec<Name>,
    /// The place in which it is heard. Without one it is heard everywhere.
    pub at: Option<Name>,
    pub text: Text,
}

impl Line {
    /// These very words, with nothing in them taken for markup.
    pub fn plain(words: impl Into<String>) -> Self {
        let words = Some(words.into()).filter(|it| !it.is_empty());
        Self { text: Text(words.map(Piece::Words).into_iter().collect()), ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Text<Variable = Name>(pub Vec<Piece<Variable>>);

impl<Variable> Default for Text<Variable> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

#[derive(Clone, Debug)]
pub enum Piece<Variable = Name> {
    Words(String),
    /// A blank line.
    Paragraph,
    /// `{coins}`.
    Value(Expression<Variable>),
    /// `{time}`: what the clock shows.
    Time,
    /// `{test: then | otherwise}`.
    Either {
        test: Expression<Variable>,
        then: Text<Variable>,
        otherwise: Text<Variable>,
    },
    /// Between so many stars: one for italic, two for bold, three for both.
    Emphasis(usize, Text<Variable>),
}

/// Where a text stands, which decides what is markup in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Line,
    /// It has no emphasis and no paragraphs, and keeps its spacing.
    Argument,
}

/// What a text does with one of its expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Shown,
    Tested,
}

impl<Variable> Text<Variable> {
    /// The same text with each expression replaced.
    pub fn replace<New>(
        &self,
        with: &mut impl FnMut(&Expression<Variable>, Use) -> Expression<New>,
    ) -> Text<New> {
        let mut piece = |piece: &Piece<Variable>| match piece {
            Piece::Words(words) => Piece::Words(words.clone()),
            Piece::Paragraph => Piece::Paragraph,
            Piece::Time => Piece::Time,
            Piece::Value(value) => Piece::Value(with(value, Use::Shown)),
            Piece::Either { test, then, otherwise } => Piece::Either {
                test: with(test, Use::Tested),
                then: then.replace(with),
                otherwise: otherwise.replace(with),
            },
            Piece::Emphasis(stars, inner) => Piece::Emphasis(*stars, inner.replace(with)),
        };
        Text(self.0.iter().map(&mut piece).collect())
    }

    pub fn each_expression(&mut self, visit: &mut dyn FnMut(&mut Expression<Variable>)) {
        for piece in &mut self.0 {
            match piece {
                Piece::Words(_) | Piece::Paragraph | Piece::Time => {}
                Piece::Value(value) => visit(value),
                Piece::Either { test, then, otherwise } => {
                    visit(test);
                    then.each_expression(visit);
                    otherwise.each_expression(visit);
                }
                Piece::Emphasis(_, inner) => inner.each_expression(visit),
            }
        }
    }
}

impl Name {
    /// The text of an effect's argument, whose value this is.
    pub fn as_argument(&self) -> Result<Text, crate::source::Problem> {
        Text::parse(&self.text, self.span, Setting::Argument)
    }

    /// Changes the expressions of such an argument. One that cannot be read is left as it is.
    pub fn each_expression_of_argument(&mut self, visit: &mut dyn FnMut(&mut Expression<Name>)) {
        let Some(Ok(mut text)) = self.text.contains('{').then(|| self.as_argument()) else {
            return;
        };
        let before = text.written(Setting::Argument);
        text.each_expression(visit);
        let after = text.written(Setting::Argument);
        if after != before {
            self.text = after;
        }
    }
}
