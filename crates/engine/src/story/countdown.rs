//! Countdowns. They are read off a copy of the story that is played on with no further input.
//!
//! A story has all its luck from its seed, so the copy's future is the story's own until the game
//! tells it something. The result is kept till then, and asking in each frame costs little.

use std::collections::HashMap;
use std::mem::take;
use std::time::Duration;

use super::error::find;
use super::input::player_will;
use super::{Effect, Story, StoryError, Subject};
use crate::net::{Id, Named, Will};

/// The copy is played through at most so many moments at which something may change.
const MAX_MOMENTS: usize = 250;

/// Its times are values of [`Story::elapsed`].
#[derive(Clone, Default)]
pub(super) struct Future {
    /// By will: when it next comes on offer, or goes.
    changes: Vec<Option<Duration>>,
    /// By action: when it next fires.
    firings: HashMap<String, Duration>,
    ending: Option<(String, Duration)>,
    /// If the copy was stopped by the limit: half way to there. Past that, it is played again.
    renewal: Option<Duration>,
}

impl Story {
    /// How long until an action next fires, a will is on offer or the story ends so, if the game
    /// tells the story nothing more. That is exact: it goes by the luck that this play will have.
    ///
    /// None if it does not come before the story ends or asks a question, or within the next 250
    /// moments at which something changes. In a plot of turns, waiting brings nothing.
    pub fn time_until(&mut self, subject: Subject) -> Result<Option<Duration>, StoryError> {
        let net = self.plot.net.clone();
        Ok(match subject {
            Subject::Action(name) => {
                let name = net.rules[find(&net.rules, "action", name)?].name();
                self.foresee(|future| future.firings.get(name).copied())
            }
            Subject::Will(name) => match player_will(&net, name)? {
                will if self.legal_wills().get(will.index()) == Some(&true) => Some(Duration::ZERO),
                will => self.time_until_change(will),
            },
            Subject::Ending(name) => {
                match net.endings[find(&net.endings, "ending", name)?].name() {
                    name if self.ending() == Some(name) => Some(Duration::ZERO),
                    name => {
                        self.foresee(|it| Some(it.ending.as_ref().filter(|it| it.0 == name)?.1))
                    }
                }
            }
        })
    }

    /// Until the will comes on offer, or goes.
    pub(super) fn time_until_change(&mut self, will: Id<Will>) -> Option<Duration> {
        self.foresee(|future| future.changes[will.index()])
    }

    fn foresee(&mut self, when: impl Fn(&Future) -> Option<Duration>) -> Option<Duration> {
        let now = self.elapsed;
        let is_fresh = |it: &Future| when(it).or(it.renewal).is_none_or(|time| time > now);
        let future = self.future.take().filter(|it| is_fresh(it));
        let future = future.unwrap_or_else(|| self.play_on().into());
        when(self.future.insert(future)).map(|time| time - now)
    }

    fn play_on(&mut self) -> Future {
        let kept = (take(&mut self.effects), take(&mut self.recording));
        let mut copy = Self { offered_since: None, ..self.clone() };
        (self.effects, self.recording) = kept;

        let is_legal = |story: &Self, will| story.legal_wills().get(will) == Some(&true);
        let changes = vec![None; self.plot.net.wills.len()];
        let mut future = Future { changes, ..Future::default() };
        for _ in 0..MAX_MOMENTS {
            if copy.next_notice().is_none_or(|time| copy.advance(time).is_err()) {
                return future;
            }
            for effect in copy.effects.drain(..) {
                if let Effect::Fired { action, .. } = effect {
                    future.firings.entry(action).or_insert(copy.elapsed);
                }
            }
            if copy.question().is_some() {
                return future;
            }
            for (will, change) in future.changes.iter_mut().enumerate() {
                if change.is_none() && is_legal(&copy, will) != is_legal(self, will) {
                    *change = Some(copy.elapsed);
                }
            }
            future.ending = copy.ending().map(|name| (name.into(), copy.elapsed));
        }
        Future { renewal: Some(self.elapsed + (copy.elapsed - self.elapsed) / 2), ..future }
    }
}
