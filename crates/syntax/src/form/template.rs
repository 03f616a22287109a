//! The notation in which [`super::phrases`] spells an element or some of its attributes.
//!
//! | piece | stands for |
//! |---|---|
//! | `to`, `is\|are`, `apart?` | a keyword; either of two, of which the first is written; one that may be left out |
//! | `{name}` | one word, as that attribute. Named twice, it has both values |
//! | `{takes..}` | a value of the attribute's own [kind](super::values::Kind), which may be several words |
//! | `{who+}`, `{place/}` | names, joined by commas and `and`, or by commas and `or` |
//! | `{#count}`, `{%p}`, `{@before}` | a number, a percentage, and what looks like a time |
//! | `{!state}`, `{&from}` | a state and a container that the file declares |
//! | `{"label}` | a text in quotes |
//! | `{~}` | a count, a state and a token's name, each of which may be left out |
//! | `[times=1]` | nothing, but implies that attribute |
//! | `.` | the end of the statement |

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Word,
    Value,
    Joined(&'static str),
    Number,
    Percentage,
    Time,
    State,
    Container,
    Quoted,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Keyword { words: Vec<&'static str>, is_optional: bool },
    Slot(&'static str, Slot),
    Tokens,
    Implied(&'static str, &'static str),
    End,
}

/// What stands for an element's text where an attribute's name would.
pub const TEXT: &str = "text";

#[derive(Clone, Debug)]
pub struct Template(pub Vec<Piece>);

impl Template {
    pub fn parse(notation: &'static str) -> Self {
        Self(notation.split(' ').map(piece).collect())
    }

    pub fn keyword(word: &'static str) -> Piece {
        Piece::Keyword { words: vec![word], is_optional: false }
    }

    pub fn attributes(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Slot(name, _) | Piece::Implied(name, _) => Some(*name),
            Piece::Keyword { .. } | Piece::Tokens | Piece::End => None,
        })
    }

    /// The keywords that it can start with, after any comma.
    pub fn first_keywords(&self) -> &[&'static str] {
        let is_comma =
            |piece: &&Piece| matches!(piece, Piece::Keyword { words, .. } if words[0] == ",");
        match self.0.iter().find(|piece| !is_comma(piece)) {
            Some(Piece::Keyword { words, is_optional: false }) => words,
            _ => &[],
        }
    }
}

fn piece(notation: &'static str) -> Piece {
    if let Some((name, value)) = notation.trim_matches(['[', ']']).split_once('=')
        && notation.starts_with('[')
    {
        return Piece::Implied(name, value);
    }
    let Some(inside) = notation.strip_prefix('{').and_then(|it| it.strip_suffix('}')) else {
        let words = notation.trim_end_matches('?').split('|').collect();
        return match notation {
            "." => Piece::End,
            _ => Piece::Keyword { words, is_optional: notation.ends_with('?') },
        };
    };
    let name = inside.trim_matches(|c: char| !c.is_alphabetic());
    let slot = match inside.split_once(name).unwrap_or_default() {
        _ if name.is_empty() => return Piece::Tokens,
        ("#", _) => Slot::Number,
        ("%", _) => Slot::Percentage,
        ("@", _) => Slot::Time,
        ("!", _) => Slot::State,
        ("&", _) => Slot::Container,
        ("\"", _) => Slot::Quoted,
        (_, "..") => Slot::Value,
        (_, "+") => Slot::Joined("and"),
        (_, "/") => Slot::Joined("or"),
        _ => Slot::Word,
    };
    Piece::Slot(name, slot)
}
