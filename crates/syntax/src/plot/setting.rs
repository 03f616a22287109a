//! A story's places and people. `docs/people.md` says what each part means.
//!
//! A story has one map and one set of people, so their names have no episode in front.

use std::collections::HashSet;

use super::{Length, Name, Recurrence, Rule, Statement, Window};
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct StorySetting {
    /// That of day 1, as an index of [`super::WEEKDAYS`].
    pub first_weekday: usize,
    pub places: Vec<Place>,
    pub groups: Vec<PlaceGroup>,
    pub roads: Vec<Road>,
    pub people: Vec<Person>,
}

#[derive(Clone, Debug, Default)]
pub struct Place {
    pub name: Name,
    pub label: Option<String>,
    /// How to say that somebody is there: "in the kitchen".
    pub phrase: Option<String>,
    /// The player is never offered the way there.
    pub is_private: bool,
    /// Its `from` and `takes`: roads to those places and back.
    pub neighbours: Option<(Vec<Name>, Length)>,
    /// What happens whenever a played person arrives.
    pub body: Vec<Statement>,
}

/// A `<places>`. It declares those of its names that no `<place>` does.
#[derive(Clone, Debug)]
pub struct PlaceGroup {
    pub span: Span,
    pub names: Vec<Name>,
    pub apart: Length,
}

#[derive(Clone, Debug)]
pub struct Road {
    pub between: Vec<Name>,
    pub takes: Length,
    pub is_one_way: bool,
    /// What a played person needs in order to set out, and what happens then. It has no name.
    pub rule: Rule,
}

#[derive(Clone, Debug)]
pub struct Person {
    pub name: Name,
    pub label: Option<String>,
    pub at: Option<Name>,
    pub is_played: bool,
    /// In a final plot: the game is told to move them, and tells when they arrive.
    pub is_embodied: bool,
    /// Whether the draft's timings answer for the game in that.
    pub has_stand_in: bool,
    pub routines: Vec<Routine>,
}

#[derive(Clone, Debug)]
pub struct Routine {
    pub span: Span,
    pub recurrence: Recurrence,
    /// Each place, after the time by which the person is there.
    pub stops: Vec<(Length, Name)>,
}

/// A test of the calendar or of people. With nobody in `who`, it is about the played person.
#[derive(Clone, Debug)]
pub enum Situation {
    Window(Window),
    /// Each of them is at one of the places.
    At {
        who: Vec<Name>,
        places: Vec<Name>,
    },
    /// All are at the same place, which is one of these if there are any.
    With {
        who: Vec<Name>,
        places: Vec<Name>,
    },
    Walking {
        who: Vec<Name>,
        to: Vec<Name>,
    },
    Busy {
        who: Vec<Name>,
        action: Option<Name>,
    },
}

impl StorySetting {
    /// Adds an episode's people and places, and its roads to those places. What is here already
    /// stays as it is: the episode declares that only so that it can be played alone.
    pub(super) fn absorb(&mut self, other: Self) {
        let Self { first_weekday: _, places, groups, roads, people } = other;
        let grouped = self.groups.iter().flat_map(|group| &group.names);
        let known: HashSet<String> =
            self.places.iter().map(|it| &it.name).chain(grouped).map(Name::to_string).collect();
        let has_new = |names: &[Name]| names.iter().any(|name| !known.contains(&name.text));
        self.places.extend(places.into_iter().filter(|it| !known.contains(&it.name.text)));
        self.groups.extend(groups.into_iter().filter(|it| has_new(&it.names)));
        self.roads.extend(roads.into_iter().filter(|it| has_new(&it.between)));
        let known: HashSet<String> = self.people.iter().map(|it| it.name.to_string()).collect();
        self.people.extend(people.into_iter().filter(|it| !known.contains(&it.name.text)));
    }
}
