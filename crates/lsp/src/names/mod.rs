//! Which words of a file are names, and what each refers to.
//!
//! This goes by the tree and not by the compiled plot, so it works alike in both forms, and in a
//! file that has errors.

mod mentions;
mod resolve;
mod roles;
mod words;

use std::fmt;

pub use mentions::{Mention, Mentions};
pub use resolve::{Occurrence, Symbol};
pub use roles::{Role, role};

/// What a name is the name of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Also a choice, a trigger, a plot point or a director's move.
    Action,
    Outcome,
    Ending,
    /// A `never` or a `possible`.
    Claim,
    Container,
    Token,
    /// What an action calls a token that it takes.
    Taken,
    Colour,
    State,
    Field,
    /// Also an expression with a name.
    Variable,
    /// One of the `values` of a variable or a field.
    Value,
    Wait,
    Will,
    Test,
    Place,
    Person,
    Player,
    Episode,
    /// Whatever stands after a `$`: a parameter, a list, or the item of a `for`.
    Parameter,
    /// A word that some `$` can stand for.
    Item,
    Event,
    Fact,
    Effect,
    Type,
    /// One of the `values` of a world's type.
    Constant,
}

impl Kind {
    /// Whether such a name means the same in all the files of a story.
    pub fn is_story_wide(self) -> bool {
        use Kind::*;
        matches!(self, Token | State | Field | Value | Place | Person | Item)
            || matches!(self, Event | Fact | Effect | Type | Constant)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Taken => f.write_str("taken token"),
            Self::Constant => f.write_str("value"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}
