//! What a game can ask of people, and the choices that it offers the player.

use serde::Serialize;

use super::error::find;
use super::input::player_will;
use super::{Plot, Story, StoryError};
use crate::net::{Id, Named, Will};
use crate::step::View;
use crate::why::Asker;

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

    /// The choices that apply in the next step, in the order of the file, and then the roads.
    pub fn choices(&self) -> Vec<Choice> {
        let choice = |will: Id<Will>| {
            let will = &self.plot.net.wills[will];
            Choice { name: will.name().into(), text: will.title().into() }
        };
        self.choices_on_offer().map(choice).collect()
    }

    /// Picks one of the [choices](Self::choices) for the next step, in place of any picked before.
    /// One that is not on offer is refused, with the reason.
    pub fn choose(&mut self, choice: &str) -> Result<(), StoryError> {
        let will = player_will(&self.plot.net, choice)?;
        if self.plot.net.wills[will].choice_group.is_none() {
            return Err(StoryError::Unknown(format!("no choice `{choice}`; it is a will")));
        } else if self.choices_on_offer().any(|it| it == will) {
            return self.want(choice);
        }
        let why = Asker::new(&self.plot.net, &self.run).will(will);
        let cause = if self.is_over() { "the story is over" } else { &why.cause().text };
        Err(StoryError::Refused(format!("`{choice}` is not on offer: {cause}")))
    }

    fn choices_on_offer(&self) -> impl Iterator<Item = Id<Will>> {
        let is_over = self.is_over();
        self.run.choices_on_offer(&self.plot.net).into_iter().filter(move |_| !is_over)
    }

    fn is_over(&self) -> bool {
        let view = View { net: &self.plot.net, state: self.run.state() };
        self.ending().is_some() || view.ending().is_some()
    }
}
