//! The guard against sequence breaking: which events may come next, and a refusal for the others.
//!
//! An event, here, is one of the player's wills. The legal ones are worked out when they are first
//! asked for, and cached until something fires, the game gives an input or a wait runs out. So a
//! story that never asks pays nothing.

#[cfg(test)]
mod properties;

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use petriplot_syntax::plot::{MAX_STEPS, Name, Step};
use petriplot_syntax::source::{Problem, Span};
use serde::Serialize;

use super::error::find;
use super::input::Input;
use super::manager::Status;
use super::{Plot, Story, StoryError};
use crate::net::{Id, Named, Net, Will};
use crate::step::{Guarded, Legal};
use crate::trace::Act;

/// How the legal events have changed since the game last asked. Both lists are in the order of
/// the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Notices {
    /// These have become legal: put what triggers them into the world.
    pub preload: Vec<String>,
    /// These are legal no longer.
    pub unload: Vec<String>,
}

/// The tables that the guards of all stories of one plot share.
pub(super) struct GuardTables {
    guarded: Guarded,
    /// By id.
    events: Vec<Id<Will>>,
    ids: HashMap<String, usize>,
}

impl GuardTables {
    pub fn new(net: &Net) -> Self {
        let events: Vec<_> = net.wills.ids().filter(|&it| net.wills[it].is_players()).collect();
        let ids = events.iter().map(|&will| net.wills[will].name().into()).zip(0..).collect();
        Self { guarded: Guarded::new(net), events, ids }
    }
}

#[derive(Clone, Default)]
pub(super) struct Guard {
    /// What is legal in the run, whether the story is free to go on or not.
    known: OnceLock<Legal>,
    /// By will: whether the game has been told that it is legal.
    preloaded: Vec<bool>,
    /// Those that were preloaded before a save, and that a patch has renamed or removed since.
    orphans: Vec<String>,
    /// What [`Story::is_free`] said at the last notice, if nothing else has changed since.
    told: Option<bool>,
}

impl Guard {
    /// Drops the cache. To be called when the state, an event or a fact changes.
    #[inline]
    pub fn invalidate(&mut self) {
        self.known.take();
        self.told = None;
    }

    /// To be called when time has passed, and `now` is the next step.
    #[inline]
    pub fn pass_to(&mut self, now: Step) {
        if self.known.get().is_some_and(|known| now >= known.until) {
            self.invalidate();
        }
    }

    /// What the game holds loaded, for a save.
    pub fn preloaded(&self, net: &Net) -> Vec<String> {
        let names = marked(net, &self.preloaded).map(str::to_owned);
        self.orphans.iter().cloned().chain(names).collect()
    }

    pub fn restore(plot: &Plot, preloaded: &[String]) -> Self {
        let mut guard = Self { preloaded: vec![false; plot.net.wills.len()], ..Self::default() };
        for name in preloaded {
            match plot.find_event(name) {
                Some(id) => guard.preloaded[plot.guard_tables.events[id].index()] = true,
                None => guard.orphans.push(name.clone()),
            }
        }
        guard
    }
}

fn marked<'a>(net: &'a Net, marks: &'a [bool]) -> impl Iterator<Item = &'a str> {
    net.wills.iter().zip(marks).filter(|(_, is_marked)| **is_marked).map(|(will, _)| will.name())
}

impl Plot {
    /// The id of an event: its place among the [`wills`](Self::wills). An edit of the plot may
    /// change it, so look it up after loading, and save names.
    pub fn event_id(&self, event: &str) -> Result<usize, StoryError> {
        self.find_event(event).ok_or_else(|| {
            let problem = Problem::error(Span::default(), format!("no event `{event}`"));
            StoryError::unknown(problem.suggest(event, self.wills()))
        })
    }

    #[doc(hidden)]
    pub fn find_event(&self, event: &str) -> Option<usize> {
        let ids = &self.guard_tables.ids;
        ids.get(event).or_else(|| ids.get(&Name::normal(event))).copied()
    }

    fn event(&self, id: usize) -> Result<Id<Will>, StoryError> {
        let events = &self.guard_tables.events;
        let unknown = || format!("no event has the id {id}; the plot has {}", events.len());
        events.get(id).copied().ok_or_else(|| StoryError::Unknown(unknown()))
    }
}

impl Story {
    /// The events that may come next, in the order of the file.
    ///
    /// An event is a will. It is legal if, with no other will on, some action that tests it is
    /// ready in the next step, or would be if its `<chance>`s came up. None is legal while a
    /// [question](Self::question) is open.
    pub fn legal(&self) -> impl Iterator<Item = &str> {
        marked(&self.plot.net, self.legal_wills())
    }

    /// Whether the event is one of the [`legal`](Self::legal) ones. While the story has not
    /// changed, this takes the same short time in a plot of any size.
    pub fn is_legal(&self, event: &str) -> Result<bool, StoryError> {
        self.is_legal_id(self.plot.event_id(event)?)
    }

    /// The same, for an [`event_id`](Plot::event_id).
    pub fn is_legal_id(&self, id: usize) -> Result<bool, StoryError> {
        Ok(self.legal_wills().get(self.plot.event(id)?.index()) == Some(&true))
    }

    /// Lets the event happen if it is legal. Otherwise nothing changes, and
    /// [`StoryError::Illegal`] lists those that are.
    ///
    /// In a plot of turns, such as a Use Case Map, it happens at once. In a timed plot the next
    /// step sees it, and it is [missed](super::Effect::Missed) if luck or a rival then stops it.
    pub fn try_event(&mut self, event: &str) -> Result<(), StoryError> {
        self.try_event_id(self.plot.event_id(event)?)
    }

    /// The same, for an [`event_id`](Plot::event_id).
    pub fn try_event_id(&mut self, id: usize) -> Result<(), StoryError> {
        let will = self.plot.event(id)?;
        let name = self.plot.net.wills[will].name().to_owned();
        self.keeping_up()?;
        if !self.is_legal_id(id)? {
            let legal = self.legal().map(str::to_owned).collect();
            return Err(StoryError::Illegal { event: name, legal });
        } else if self.plot.net.turns {
            return self.take_turn(Input::Will { name, on: true }, Some(will));
        }
        self.apply(Some(will), Input::Call { name });
        Ok(())
    }

    /// What to preload and to unload. The first time, every legal event is to be preloaded. An
    /// event that has come and gone since the last time is in neither list.
    pub fn take_notices(&mut self) -> Notices {
        let (is_free, mut notices) = (self.is_free(), Notices::default());
        if self.guard.told.replace(is_free) == Some(is_free) {
            return notices;
        }
        notices.unload = std::mem::take(&mut self.guard.orphans);
        let mut preloaded = std::mem::take(&mut self.guard.preloaded);
        let (wills, legal) = (&self.plot.net.wills, self.legal_wills());
        preloaded.resize(wills.len(), false);
        for (index, (will, is_loaded)) in wills.iter().zip(&mut preloaded).enumerate() {
            let is_legal = is_free && legal[index];
            if std::mem::replace(is_loaded, is_legal) != is_legal {
                let list = if is_legal { &mut notices.preload } else { &mut notices.unload };
                list.push(will.name().into());
            }
        }
        self.guard.preloaded = preloaded;
        notices
    }

    /// How far the game can advance before the legal events may change, if it tells the story
    /// nothing. None if they never will. It can be sooner than [`next_wake`](Self::next_wake).
    pub fn next_notice(&mut self) -> Option<Duration> {
        let until = (self.is_free() && !self.plot.net.turns).then(|| self.known().until);
        // A step is the next one as soon as the one before it has happened.
        let change = until.filter(|&step| step <= MAX_STEPS).map(|step| self.time_of(step - 1));
        let change = change.map(|time| time.saturating_sub(self.elapsed));
        change.into_iter().chain(self.next_wake()).min()
    }

    /// Changes a variable from outside the plot, between two steps. As with a `<set>`, the value
    /// is kept within the variable's range, and instant actions that become ready fire.
    pub fn set_variable(&mut self, name: &str, value: i64) -> Result<(), StoryError> {
        let net = &self.plot.net.clone();
        let id = find(&net.variables, "variable", name)?;
        let variable = &net.variables[id];
        self.keeping_up()?;
        if variable.min == variable.max && value != variable.min {
            return Err(StoryError::Refused(format!("`{name}` is always {}", variable.min)));
        } else if self.question().is_some() {
            return Err(StoryError::Refused("a question must be answered first".into()));
        } else if self.ending().is_some() {
            return Ok(());
        }
        let value = value.clamp(variable.min, variable.max);
        // A game may well give it again in each frame.
        if self.run.state().cells[variable.cell] == value {
            return Ok(());
        }
        self.note_input(Act::Set(id, value));
        match self.run.set_cell(net, variable.cell, value) {
            Ok(()) => self.record(self.now(), None),
            Err(halt) => self.status = Status::Stopped(StoryError::Stopped(halt.error(net))),
        }
        self.catch_up()
    }

    /// The ending that the story has come to, or that holds though its time has not come.
    #[doc(hidden)]
    pub fn imminent_ending(&self) -> Option<&str> {
        let view = crate::step::View { net: &self.plot.net, state: self.run.state() };
        view.ending().map(|ending| view.net.endings[ending].name())
    }

    /// Fails if the story has stopped, or is behind the game for a reason that the game can remove.
    fn keeping_up(&self) -> Result<(), StoryError> {
        match self.status {
            Status::Going if !self.is_free() => Err(StoryError::Backlog),
            _ => self.stoppage(),
        }
    }

    /// Whether the run is at the game's time, and can go on.
    fn is_free(&self) -> bool {
        matches!(self.status, Status::Going) && self.now() >= self.horizon
    }

    /// By will, whether it is legal. Empty if the story cannot go on.
    pub(super) fn legal_wills(&self) -> &[bool] {
        if self.is_free() { &self.known().wills } else { &[] }
    }

    pub(super) fn known(&self) -> &Legal {
        self.guard
            .known
            .get_or_init(|| self.plot.guard_tables.guarded.legal(&self.plot.net, &self.run))
    }
}
