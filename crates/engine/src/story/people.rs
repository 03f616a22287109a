//! What a game can ask of people, and the choices that it offers the player.

use std::time::Duration;

use serde::Serialize;

use super::error::find;
use super::responses::seconds;
use super::{PartKind, Plot, Story, StoryError};
use crate::net::{Id, Named, Person, Will};
use crate::step::View;

/// Where a person is, and what they are doing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Whereabouts {
    /// Where they are, or else where they are going.
    pub place: String,
    /// Whether they are still on the way there.
    pub walking: bool,
    /// The action that keeps them busy.
    pub doing: Option<String>,
    /// The step in which they leave, arrive or are done, if nothing else happens first. None if that
    /// is far off, or is up to luck or the player.
    pub until: Option<u32>,
}

/// A person's [`Whereabouts`] as a screen shows them. The labels are in the story's language.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Presence {
    /// The person's name.
    pub person: String,
    /// What the player is shown for them.
    pub label: String,
    /// Where they are, or else where they are going.
    pub place: String,
    /// What the player is shown for that.
    pub place_label: String,
    /// Whether they are still on the way there.
    pub walking: bool,
    /// The action that keeps them busy.
    pub doing: Option<String>,
    /// What the player is shown for that.
    pub doing_label: Option<String>,
    /// How long it is [`until`](Whereabouts::until) they leave, arrive or are done.
    #[serde(serialize_with = "seconds::maybe")]
    pub time_left: Option<Duration>,
}

/// A `<choice>`, or a road, that is on offer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// What [`Story::choose`] takes.
    pub name: String,
    /// What the player is shown.
    pub text: String,
}

impl Plot {
    /// The names of the people, in the order of the file.
    pub fn people(&self) -> impl Iterator<Item = &str> {
        self.net.setting.people.names()
    }

    /// The names of the places.
    pub fn places(&self) -> impl Iterator<Item = &str> {
        self.net.setting.places.names()
    }
}

impl Story {
    /// Where a person is before the next step.
    pub fn whereabouts(&self, person: &str) -> Result<Whereabouts, StoryError> {
        let (net, state) = (&*self.plot.net, self.run.state());
        let person = &net.setting.people[find(&net.setting.people, "person", person)?];
        let gone = || StoryError::Unknown(format!("an action has taken `{}` away", person.name()));
        let (kind, now) = person.now(&state.cells).ok_or_else(gone)?;
        Ok(Whereabouts {
            place: net.setting.places[now.place].name().into(),
            walking: now.is_walking,
            doing: now.doing.map(|action| net.rules[action].name().into()),
            until: net.next_move(state, person, kind).and_then(|step| step.try_into().ok()),
        })
    }

    /// All the people, in the order of the file, but for any that an action has taken away.
    pub fn who_is_where(&self) -> Vec<Presence> {
        let presence = |person: &Person| {
            let Whereabouts { place, walking, doing, until } =
                self.whereabouts(person.name()).ok()?;
            let time_left =
                until.map(|step| self.time_of(step.into()).saturating_sub(self.age_of(0)));
            Some(Presence {
                person: person.name().into(),
                label: self.shown(PartKind::Person, person.name()),
                place_label: self.shown(PartKind::Place, &place),
                doing_label: doing.as_ref().map(|it| self.shown(PartKind::Action, it)),
                place,
                walking,
                doing,
                time_left,
            })
        };
        self.plot.net.setting.people.iter().filter_map(presence).collect()
    }

    /// The choices that apply in the next step, in the order of the file, and then the roads.
    pub fn choices(&self) -> Vec<Choice> {
        let choice = |will: Id<Will>| {
            let will = &self.plot.net.wills[will];
            Choice { name: will.name().into(), text: self.shown(PartKind::Will, will.name()) }
        };
        self.choices_on_offer().map(choice).collect()
    }

    fn choices_on_offer(&self) -> impl Iterator<Item = Id<Will>> {
        let is_over = self.is_over();
        self.run.choices_on_offer(&self.plot.net).into_iter().filter(move |_| !is_over)
    }

    pub(super) fn is_over(&self) -> bool {
        let view = View { net: &self.plot.net, state: self.run.state() };
        self.ending().is_some() || view.ending().is_some()
    }
}
