//! What [`crate::lower`] has made of the calendar, people, choices and actions that take time. It
//! lets later stages speak of them as the author does.

use std::collections::BTreeSet;

use super::{Name, Step};
use crate::source::Span;

/// A name with this in it is made by the lowering. No author can write one.
pub const HIDDEN: char = '~';

/// The fields of a person's token. `PLACE` is where they are, or else where they are going.
pub const PLACE: &str = "place";
/// How many steps the walk takes that they are on. 0 once they are there.
pub const TRIP: &str = "trip";
/// The action that keeps them busy, or else [`IDLE`].
pub const DOING: &str = "doing";
pub const IDLE: &str = "~";

/// Ends the name of the container that has a token while an action with no doer takes its time.
pub const UNDER_WAY: &str = "~under-way";

/// Ends the name of the variable that lets a migration fire. Only a restore sets it to 1.
pub const IS_DUE: &str = "~is-due";

#[derive(Clone, Debug, Default)]
pub struct Glossary {
    pub first_weekday: usize,
    /// Each place with its label and its phrase.
    pub places: Vec<(Name, Option<String>, Option<String>)>,
    /// Each person, whose container has the same name, and whether they are played.
    pub people: Vec<(Name, bool)>,
    /// The containers whose one token is renewed after so many steps.
    pub cycles: Vec<(Name, Step)>,
    /// Whether `day` is a variable that the calendar keeps.
    pub counts_days: bool,
    /// The wills of choices and of walking. Those in one list are rivals.
    pub choices: Vec<Vec<Name>>,
    /// Each action that takes time, and the rule that completes it.
    pub activities: Vec<(Name, Name)>,
    /// The rules that end an action or a walk, and their outcomes.
    pub conclusions: BTreeSet<String>,
    /// For each `<send>`, its action, the person and the place.
    pub sendings: Vec<([Name; 3], Span)>,
}
