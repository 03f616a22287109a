//! What a restore tells the game of the changes that it made to a save.

use std::collections::HashSet;

use serde::{Serialize, Serializer};

/// One thing that was done to fit a save to a patched plot.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Adjustment {
    /// What `name` is the name of.
    pub kind: Part,
    /// As the plot has it, or as the save does if it is gone. A field's is `colour.field`, and a
    /// token with no name goes by its colour.
    pub name: String,
    /// Whether the player lost anything by it.
    pub lost: bool,
    /// Whether [`Story::restore`](crate::Story::restore) refuses the save because of it.
    pub misfit: bool,
    /// For people. The wording may change.
    pub message: String,
}

/// The kind of part that an [`Adjustment`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// The plot's name, or whether it is one of turns.
    Plot,
    /// Its `<clock>`.
    Clock,
    /// An episode.
    Episode,
    /// An action or a container's trigger.
    Action,
    /// A container.
    Container,
    /// Some tokens.
    Token,
    /// A colour.
    Colour,
    /// A state of a colour.
    State,
    /// A field of a colour.
    Field,
    /// A variable.
    Variable,
    /// A drawn age or time.
    Wait,
    /// A will that was on.
    Will,
    /// An event that no step had seen yet.
    Event,
    /// A fact that held.
    Fact,
    /// An open question, which goes by its actions.
    Question,
    /// An ending of the story or of an episode.
    Ending,
}

impl Part {
    /// As other languages are told it: `action`, `variable` and so on.
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.word())
    }
}

/// What an adjustment means for the player.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Harm {
    None,
    /// The save can be read in two ways.
    Doubt,
    Loss,
    /// A loss that the author has agreed to, with `<retired>`.
    Retired,
}

#[derive(Default)]
pub struct Adjustments {
    pub list: Vec<Adjustment>,
    seen: HashSet<Adjustment>,
}

impl Adjustments {
    pub fn add(&mut self, harm: Harm, kind: Part, name: &str, message: String) {
        let lost = matches!(harm, Harm::Loss | Harm::Retired);
        let misfit = matches!(harm, Harm::Loss | Harm::Doubt);
        let adjustment = Adjustment { kind, name: name.into(), lost, misfit, message };
        if self.seen.insert(adjustment.clone()) {
            self.list.push(adjustment);
        }
    }

    /// For a part that is gone. That is harmless, unless it may live on under the name `heir`.
    pub fn gone(&mut self, kind: Part, name: &str, heir: Option<&str>, message: String) {
        let Some(heir) = heir else { return self.add(Harm::None, kind, name, message) };
        self.add(Harm::Doubt, kind, name, message + &unless_it_is(heir));
    }
}

pub fn unless_it_is(heir: &str) -> String {
    format!(", unless it is now `{heir}`: say which with `was` or `retired`")
}
