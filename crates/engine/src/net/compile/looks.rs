//! A token's *look* is its name, colour, state and fields: all but its container and its age. This
//! tells which looks a pattern matches, and which a move makes.

use petriplot_syntax::plot::{Colour, Name, Onward, Rule, Tokens};
use petriplot_syntax::source::Problem;

use super::Compiler;
use super::fields::{self, Change, Formula, NamedTokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TokenLook<'a> {
    pub token: Option<&'a str>,
    pub colour: &'a str,
    pub state: Option<&'a str>,
    /// See [`fields`].
    pub code: u64,
}

pub fn text(name: &Option<Name>) -> Option<&str> {
    name.as_ref().map(|name| name.text.as_str())
}

pub fn colourless(tokens: &Tokens) -> Problem {
    Problem::error(tokens.span, "only a token of a declared colour has fields")
        .hint(r#"say which, with colour="…" here or on the container"#)
}

impl<'a> TokenLook<'a> {
    /// Quicker than `==`, since it reads no text. It may be false for looks that are equal.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let places =
            |it: &Self| [it.token, Some(it.colour), it.state].map(|it| it.map(std::ptr::from_ref));
        self.code == other.code && places(self) == places(other)
    }

    pub fn changed(self, change: &Change) -> impl Iterator<Item = Self> {
        change.codes(self.code).map(move |code| Self { code, ..self })
    }

    pub fn moved(self, onward: &'a Onward, change: &Change) -> impl Iterator<Item = Self> {
        Self { state: text(&onward.becomes).or(self.state), ..self }.changed(change)
    }
}

/// A pattern, compiled for matching against looks.
pub struct Matcher<'a> {
    pattern: &'a Tokens,
    colour: Option<&'a str>,
    filter: Option<Formula<'a>>,
}

impl Matcher<'_> {
    pub fn passes(&self, look: TokenLook) -> bool {
        text(&self.pattern.token).is_none_or(|token| look.token == Some(token))
            && self.colour.is_none_or(|colour| look.colour == colour)
            && text(&self.pattern.state).is_none_or(|state| look.state == Some(state))
            && self.filter.as_ref().is_none_or(|filter| fields::value(filter, look.code) != 0)
    }
}

impl<'a> Compiler<'a> {
    /// The colour that a pattern is narrowed to because it uses fields. An undeclared name is
    /// reported elsewhere.
    pub(super) fn colour_with_fields(
        &self,
        pattern: &Tokens,
    ) -> Result<Option<&'a Colour>, Problem> {
        let is_silent =
            pattern.filter.is_none() && pattern.called.is_none() && pattern.with.is_empty();
        let container = self.names.containers.get(&pattern.container).filter(|_| !is_silent);
        let Some(container) = container else { return Ok(None) };
        match pattern.colour.as_ref().or(self.plot.containers[container.index()].colour.as_ref()) {
            Some(colour) if colour.text != super::kinds::PLAIN => Ok(self.colour(colour)),
            _ => Err(colourless(pattern)),
        }
    }

    pub(super) fn sieve<'t>(&self, pattern: &'t Tokens) -> Result<Matcher<'t>, Problem>
    where
        'a: 't,
    {
        let colour = self.colour_with_fields(pattern)?;
        let filter = pattern.filter.as_ref().zip(colour);
        Ok(Matcher {
            pattern,
            colour: colour.map(|colour| colour.name.text.as_str()).or(text(&pattern.colour)),
            filter: filter.map(|(test, colour)| fields::filter(test, colour)).transpose()?,
        })
    }

    pub(super) fn held(&self, rule: &'a Rule) -> NamedTokens<'a> {
        let named = rule.takes.iter().enumerate().filter_map(|(place, take)| {
            Some((
                place,
                take.tokens.called.as_ref()?,
                self.colour_with_fields(&take.tokens).ok()??,
            ))
        });
        NamedTokens(named.collect())
    }

    /// What the move in that place among a rule's takes does to fields.
    pub(super) fn change(
        &self,
        held: &NamedTokens<'a>,
        tokens: &'a Tokens,
        place: usize,
    ) -> Result<Change<'a>, Problem> {
        match self.colour_with_fields(tokens)? {
            Some(colour) => held.change(tokens, colour, Some(place), &|name| self.range_of(name)),
            None => Ok(Change::default()),
        }
    }
}
