//! All that the player can do now, as a menu shows it.

use std::time::Duration;

use petriplot_syntax::plot::Step;
use serde::Serialize;

use super::error::find;
use super::input::player_will;
use super::responses::seconds;
use super::{PartKind, Story, StoryError};
use crate::net::{Id, Named, Will};
use crate::why::Asker;

/// Something that the player can do now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Offer {
    /// What it is. [`Story::choose`] takes every kind.
    pub kind: OfferKind,
    /// What [`Story::choose`] takes.
    pub name: String,
    /// What the player is shown, in the story's language.
    pub text: String,
    /// How long it has been on offer without a break. A story starts to count when it is first
    /// asked for its offers.
    #[serde(serialize_with = "seconds::some")]
    pub age: Duration,
    /// After so much time it is gone, if the game tells the story nothing. None if no end is in
    /// sight; see [`Story::time_until`].
    #[serde(serialize_with = "seconds::maybe")]
    pub time_left: Option<Duration>,
}

/// What an [`Offer`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OfferKind {
    /// A `<choice>` or a road. Picking one withdraws the others.
    Choice,
    /// A will. Any number can be on at once.
    Will,
    /// An action of the open [question](Story::question).
    Answer,
}

impl Story {
    /// The answers to the open question, or else the choices, roads and wills that the next step
    /// would act on, in the order of the file.
    pub fn offers(&mut self) -> Vec<Offer> {
        if let Some(actions) = self.question() {
            let age = self.elapsed.saturating_sub(self.time_of(self.now()));
            let answer = |name: &str| {
                let (kind, text) = (OfferKind::Answer, self.shown(PartKind::Action, name));
                Offer { kind, name: name.into(), text, age, time_left: None }
            };
            return actions.into_iter().map(answer).collect();
        }
        let wills = self.plot.net.wills.len();
        self.offered_since.get_or_insert_with(|| vec![None; wills]);
        self.note_offers();
        let since = self.offered_since.iter().flatten().enumerate();
        let open = Vec::from_iter(since.filter_map(|(will, it)| Some((Id::new(will), (*it)?))));
        open.into_iter().map(|(will, since)| self.offer(will, since)).collect()
    }

    fn offer(&mut self, id: Id<Will>, since: Step) -> Offer {
        let time_left = self.time_until_change(id);
        let will = &self.plot.net.wills[id];
        // A step is the next one as soon as the one before it has happened.
        let began = if self.plot.net.turns { since } else { (since - 1).max(0) };
        Offer {
            kind: if will.choice_group.is_some() { OfferKind::Choice } else { OfferKind::Will },
            name: will.name().into(),
            text: self.shown(PartKind::Will, will.name()),
            age: self.age_of(began),
            time_left,
        }
    }

    /// If the game has ever asked for offers, notes which have come and gone, and returns the step
    /// at which to look again.
    pub(super) fn note_offers(&mut self) -> Option<Step> {
        let (mut since, now) = (self.offered_since.take()?, self.now());
        let (is_over, legal) = (self.ending().is_some() || self.stoppage().is_err(), self.known());
        for (since, &is_legal) in since.iter_mut().zip(&legal.wills) {
            *since = since.or(Some(now)).filter(|_| is_legal && !is_over);
        }
        let until = legal.until;
        self.offered_since = Some(since);
        Some(until)
    }

    /// Picks one of the [offers](Self::offers) for the next step. A choice takes the place of any
    /// picked before. What is not on offer is refused, with the reason.
    pub fn choose(&mut self, offer: &str) -> Result<(), StoryError> {
        let net = &self.plot.net;
        let is_asked = |name| self.question().is_some_and(|actions| actions.contains(&name));
        if find(&net.rules, "action", offer).is_ok_and(|it| is_asked(net.rules[it].name())) {
            return self.answer(offer);
        }
        let will = player_will(net, offer)?;
        if !self.is_over() && self.known().wills[will.index()] {
            return self.want(offer);
        }
        let why = Asker::new(net, &self.run).will(will);
        let cause = if self.is_over() { "the story is over" } else { &why.cause().text };
        Err(StoryError::Refused(format!("`{offer}` is not on offer: {cause}")))
    }
}
