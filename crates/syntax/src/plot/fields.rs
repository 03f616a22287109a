//! The fields of a token: the values that it carries besides its state.

use std::fmt::{self, Display, Formatter};

use super::{Expression, Name};

/// A whole number from `min` to `max`, or one of some words, which are numbered from 0.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub label: Option<String>,
    /// Empty for a number.
    pub words: Vec<Name>,
    pub min: i64,
    pub max: i64,
    pub initial: i64,
}

impl Field {
    /// How many values it can have.
    pub fn size(&self) -> u64 {
        self.max.abs_diff(self.min).saturating_add(1)
    }

    pub fn show(&self, value: i64) -> String {
        let word = usize::try_from(value).ok().and_then(|index| self.words.get(index));
        word.map_or_else(|| value.to_string(), |word| word.text.clone())
    }
}

/// A `with`: values for some of a token's fields.
#[derive(Clone, Debug, Default)]
pub struct With(pub Vec<(Name, Expression<Name>)>);

impl With {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn assigns(&self, name: &str) -> bool {
        self.0.iter().any(|(field, _)| field.text == name)
    }
}

impl Display for With {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let each: Vec<String> =
            self.0.iter().map(|(field, to)| format!("{field} = {to}")).collect();
        f.write_str(&each.join(", "))
    }
}

impl Name {
    /// In an expression, a field's word stands in quotes where a name could: `'in-pub'`.
    pub fn word(&self) -> Option<&str> {
        self.text.strip_prefix('\'')?.strip_suffix('\'')
    }
}
