//! One story, driven by names.

use std::fmt;

use super::error::find;
use super::{Event, Plot, StoryError};
use crate::net::{Conflict, Goal, Id, Named, Rule};
use crate::plot::{MAX_STEPS, Step};
use crate::step::{Halt, Opening, Progress, Run, Wills};

/// One play of a [`Plot`]. It does no I/O, reads no clock and starts no thread, and the same
/// plot, seed and calls give the same story on every platform.
#[derive(Clone)]
pub struct Story {
    plot: Plot,
    run: Run,
    status: Status,
    events: Vec<Event>,
}

#[derive(Clone)]
enum Status {
    Going,
    Asking(Id<Conflict>, Vec<Id<Rule>>),
    Ended(Id<Goal>),
    Stopped(StoryError),
}

impl Story {
    /// The story before step 0.
    pub fn new(plot: &Plot, seed: u64) -> Self {
        let net = &plot.net;
        let events = Event::of_step(net, 0, &Opening::of(net).outcome).collect();
        let run = Run::new(net, seed, Wills::Live);
        let mut story = Self { plot: plot.clone(), run, status: Status::Going, events };
        story.go_on_until(0);
        story
    }

    /// Turns a will on, until an action that names it fires or it is withdrawn.
    pub fn want(&mut self, will: &str) -> Result<(), StoryError> {
        find(&self.plot.net.wills, "will", will).map(|will| self.run.set_will(will, true))
    }

    /// Turns a will off.
    pub fn withdraw(&mut self, will: &str) -> Result<(), StoryError> {
        find(&self.plot.net.wills, "will", will).map(|will| self.run.set_will(will, false))
    }

    /// Lets so many steps pass, or fewer if the story ends or asks a [question](Self::question).
    pub fn advance(&mut self, steps: u32) -> Result<(), StoryError> {
        self.go_on_until((self.run.state().now + Step::from(steps)).min(MAX_STEPS));
        match &self.status {
            Status::Stopped(error) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    fn go_on_until(&mut self, limit: Step) {
        let net = &self.plot.net;
        while let Status::Going = self.status {
            match self.run.advance(net, limit) {
                Ok(Progress::Waited) => break,
                Ok(Progress::Fired) => {
                    self.events.extend(Event::of_step(net, self.step() - 1, self.run.outcome()))
                }
                Ok(Progress::Ended(ending)) => {
                    self.events.extend(Event::of_ending(net, self.step(), ending));
                    self.status = Status::Ended(ending);
                }
                Err(Halt::Asks(conflict, rules)) => self.status = Status::Asking(conflict, rules),
                Err(halt) => self.status = Status::Stopped(StoryError::Stopped(halt.error(net))),
            }
        }
    }

    /// The actions that the player must pick one of before the story can go on.
    pub fn question(&self) -> Option<Vec<&str>> {
        let Status::Asking(_, rules) = &self.status else { return None };
        Some(rules.iter().map(|&rule| self.plot.net.rules[rule].name()).collect())
    }

    /// Picks one of the actions of the [question](Self::question).
    pub fn answer(&mut self, action: &str) -> Result<(), StoryError> {
        let rule = find(&self.plot.net.rules, "action", action)?;
        match self.status {
            Status::Asking(conflict, ref rules) if rules.contains(&rule) => {
                self.run.luck.answers.push((conflict, rule));
                self.status = Status::Going;
                Ok(())
            }
            _ => Err(StoryError::NotAsked(action.into())),
        }
    }

    /// What has happened since the last call, in order. Each event is given once.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// The step that comes next.
    pub fn step(&self) -> u32 {
        self.run.state().now as u32
    }

    /// The name of the ending, once the story is over.
    pub fn ending(&self) -> Option<&str> {
        let Status::Ended(ending) = self.status else { return None };
        Some(self.plot.net.endings[ending].name())
    }

    /// A variable's value.
    pub fn variable(&self, name: &str) -> Result<i64, StoryError> {
        let variables = &self.plot.net.variables;
        Ok(self.run.state().cells[variables[find(variables, "variable", name)?].cell])
    }
}

impl fmt::Debug for Story {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Story")
            .field("plot", &self.plot)
            .field("step", &self.step())
            .finish_non_exhaustive()
    }
}
