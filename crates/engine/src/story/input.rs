//! What a game tells its story: wills, events and facts.

use petriplot_syntax::plot::{Call, MAX_STEPS, Name, Sort, Step};
use petriplot_syntax::source::Span;
use serde::{Deserialize, Serialize};

use super::error::find;
use super::{Arguments, Effect, Story, StoryError};
use crate::net::{Id, Net, Will};

/// An input, by name so that it can be saved.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Input {
    Will { name: String, on: bool },
    // A will that is on for one step, from the guard.
    Call { name: String },
    Event { name: String, arguments: Arguments },
    Fact { name: String, arguments: Arguments, holds: bool },
}

impl Input {
    /// The will of the net that it turns on or off. None for an event or a fact that the world
    /// has and this plot does not test.
    pub fn target(&self, net: &Net) -> Result<Option<Id<Will>>, StoryError> {
        let (sort, name, arguments) = match self {
            Self::Will { name, .. } | Self::Call { name } => {
                return player_will(net, name).map(Some);
            }
            Self::Event { name, arguments } => (Sort::Event, name, arguments),
            Self::Fact { name, arguments, .. } => (Sort::Fact, name, arguments),
        };
        let Some(world) = &net.world else {
            let message = format!("no {} `{name}`; this plot is a draft", sort.word());
            return Err(StoryError::Unknown(message));
        };
        let named = |text: &str| Name::new(text, Span::default());
        let arguments = arguments.iter().map(|(name, value)| (named(name), named(value)));
        let posted = Call::new(sort, named(name), arguments.collect());
        world.vet(&posted).map_err(StoryError::unknown)?;
        let is_met = |will: &Will| will.call.as_ref().is_some_and(|test| test.is_met_by(&posted));
        Ok(net.wills.iter().position(is_met).map(Id::new))
    }
}

pub fn player_will(net: &Net, name: &str) -> Result<Id<Will>, StoryError> {
    let will = find(&net.wills, "will", name)?;
    match &net.wills[will].call {
        Some(call) => Err(StoryError::Unknown(format!(
            "no will `{name}`; it is the world's {}",
            call.sort.word()
        ))),
        None if net.wills[will].is_directors => {
            Err(StoryError::Unknown(format!("no will `{name}`; it is the director's move")))
        }
        None => Ok(will),
    }
}

fn normal(arguments: &[(&str, &str)]) -> Result<Arguments, StoryError> {
    let mut normal = Arguments::new();
    for (name, value) in arguments {
        if normal.insert(Name::normal(name), Name::normal(value)).is_some() {
            return Err(StoryError::Unknown(format!("`{name}` is given twice")));
        }
    }
    Ok(normal)
}

impl Story {
    /// Turns a will on, until an action that names it fires or it is withdrawn. Wanting a choice
    /// withdraws its rivals.
    ///
    /// In a plot of turns this makes the turn at once, or is refused if nothing would fire.
    pub fn want(&mut self, will: &str) -> Result<(), StoryError> {
        self.accept(Input::Will { name: Name::normal(will), on: true })
    }

    /// Turns a will off.
    pub fn withdraw(&mut self, will: &str) -> Result<(), StoryError> {
        self.accept(Input::Will { name: Name::normal(will), on: false })
    }

    /// Tells of an event, which the next step sees. If no action fires on it then, it is
    /// [missed](Effect::Missed). One that is posted several times is seen in as many steps in a
    /// row, for as long as it is used.
    pub fn post(&mut self, event: &str, arguments: &[(&str, &str)]) -> Result<(), StoryError> {
        self.accept(Input::Event { name: Name::normal(event), arguments: normal(arguments)? })
    }

    /// Says whether a fact holds, from the next step on. At first none does.
    pub fn set_fact(
        &mut self,
        fact: &str,
        arguments: &[(&str, &str)],
        holds: bool,
    ) -> Result<(), StoryError> {
        self.accept(Input::Fact { name: Name::normal(fact), arguments: normal(arguments)?, holds })
    }

    fn accept(&mut self, input: Input) -> Result<(), StoryError> {
        let target = input.target(&self.plot.net)?;
        self.stoppage()?;
        if self.plot.net.turns {
            return self.take_turn(input, target);
        }
        if self.ending().is_some() {
            // A game may go on giving inputs after its story has ended. That is no error.
        } else if self.now() < self.horizon {
            self.held_back.push_back((self.horizon, target, input));
        } else {
            self.apply(target, input);
        }
        Ok(())
    }

    pub(super) fn take_turn(
        &mut self,
        input: Input,
        target: Option<Id<Will>>,
    ) -> Result<(), StoryError> {
        let (Input::Will { name, .. }
        | Input::Call { name }
        | Input::Event { name, .. }
        | Input::Fact { name, .. }) = &input;
        let refusal = StoryError::Refused(format!("`{name}` can do nothing now"));
        let (now, is_will) = (self.now(), matches!(input, Input::Will { .. }));
        if target.is_none() || matches!(input, Input::Will { on: false, .. }) {
            return Ok(());
        } else if self.question().is_some() {
            return Err(StoryError::Refused("a question must be answered first".into()));
        } else if self.ending().is_none() {
            self.apply(target, input);
            self.horizon = (now + 1).min(MAX_STEPS);
            self.catch_up()?;
        }
        let is_taken = self.now() > now || self.question().is_some();
        if is_taken || !is_will { Ok(()) } else { Err(refusal) }
    }

    /// Applies an input, so that the next step sees it.
    pub(super) fn apply(&mut self, target: Option<Id<Will>>, input: Input) {
        // A game may well give each fact again in each frame.
        if target.is_some() && !matches!(input, Input::Fact { .. }) {
            self.future = None;
        }
        let is_on = match input {
            Input::Will { on, .. } => {
                self.events.retain(|&(called, ..)| Some(called) != target);
                let rivals =
                    target.filter(|_| on).into_iter().flat_map(|it| self.plot.net.rivals_of(it));
                for rival in Vec::from_iter(rivals) {
                    self.events.retain(|&(called, ..)| called != rival);
                    self.set_will(rival, false);
                }
                on
            }
            Input::Call { name } => {
                let unwanted = target.filter(|&will| !self.is_wanted(will));
                self.events.extend(unwanted.map(|will| (will, name, Arguments::new())));
                true
            }
            Input::Event { name, arguments } => {
                self.events.extend(target.map(|will| (will, name, arguments)));
                true
            }
            Input::Fact { name, arguments, holds: true } => {
                self.facts.insert((name, arguments));
                true
            }
            Input::Fact { name, arguments, holds: false } => {
                self.facts.remove(&(name, arguments));
                false
            }
        };
        if let Some(will) = target {
            self.set_will(will, is_on);
            if self.plot.net.wills[will].call.is_some() {
                self.guard.invalidate();
            }
        }
    }

    /// Whether the will is on until it is spent, and not for one step only.
    pub(super) fn is_wanted(&self, will: Id<Will>) -> bool {
        self.run.is_held(will) && self.events.iter().all(|&(called, ..)| called != will)
    }

    /// After `step`: each event that was used is seen again if it was posted again, and the
    /// others are missed.
    pub(super) fn retire_events(&mut self, step: Step, used: &[Id<Will>]) {
        let mut seen = Vec::new();
        for (will, name, arguments) in std::mem::take(&mut self.events) {
            let is_used = used.contains(&will);
            let is_repeat = is_used && seen.contains(&will);
            self.set_will(will, is_repeat);
            self.guard.invalidate();
            if is_repeat {
                self.events.push((will, name, arguments));
            } else if is_used {
                seen.push(will);
            } else {
                self.effects.push_back(Effect::Missed { step: step as u32, name, arguments });
            }
        }
    }
}
