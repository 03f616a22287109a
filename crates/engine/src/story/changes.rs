//! Tells a game which variables have changed, so that it need not read them in each frame.

use serde::Serialize;

use super::error::find;
use super::{PartKind, Story, StoryError};
use crate::net::{Named, Variable};

/// A variable whose value is not the one that the game was last told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The variable's name.
    pub name: String,
    /// What the game was last told. The first time, that is the same as `value`.
    pub was: i64,
    /// What it is now.
    pub value: i64,
    /// The same as the player is shown it; see [`Story::variable_text`].
    pub text: String,
}

#[derive(Clone, Default)]
pub(super) struct Reported {
    /// By variable: what the game was last told.
    values: Vec<Option<i64>>,
    /// Whether nothing has fired or been set since.
    pub is_current: bool,
}

impl Story {
    /// The variables that have changed since the last call, in the order of the file. The first
    /// call lists them all, and so does the first after a reload or a change of language. One that
    /// has changed and changed back is left out.
    #[inline]
    pub fn take_changes(&mut self) -> Vec<Change> {
        if self.reported.is_current { Vec::new() } else { self.find_changes() }
    }

    fn find_changes(&mut self) -> Vec<Change> {
        let (variables, cells) = (&self.plot.net.variables, &self.run.state().cells);
        let (mut values, mut changes) = (std::mem::take(&mut self.reported.values), Vec::new());
        values.resize(variables.len(), None);
        for (variable, told) in variables.iter().zip(&mut values) {
            let (name, value) = (variable.name(), cells[variable.cell]);
            let was = told.replace(value);
            if was != Some(value) && self.plot().part(PartKind::Variable, name).is_some() {
                let (was, text) = (was.unwrap_or(value), self.text_of_value(variable));
                changes.push(Change { name: name.into(), was, value, text });
            }
        }
        self.reported = Reported { values, is_current: true };
        changes
    }

    /// A variable's value as the player is shown it: the value's name in the story's language, or
    /// else its digits.
    pub fn variable_text(&self, name: &str) -> Result<String, StoryError> {
        let variables = &self.plot.net.variables;
        Ok(self.text_of_value(&variables[find(variables, "variable", name)?]))
    }

    fn text_of_value(&self, variable: &Variable) -> String {
        let word = variable.show(self.run.state().cells[variable.cell]);
        let translated = self.language.as_ref().and_then(|it| it.word(Some(variable), &word));
        translated.map_or(word, str::to_owned)
    }
}
