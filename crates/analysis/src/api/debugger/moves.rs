//! What the author does: wills, answers, forced luck, and sending the story on.

use petriplot_engine::net::{Id, Will};
use petriplot_engine::trace::Act;

use super::Debugger;
use crate::api::Error;
use crate::api::names::find;
use crate::debugger::{Status, Target};
use crate::host::Context;

/// How far the story is to [go](Debugger::go).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Until<'a> {
    /// Until this is the step that comes next.
    Step(u32),
    /// Until any action has fired.
    NextFiring,
    /// Until this action has fired.
    Fires(&'a str),
    /// Until an ending, or until nothing more can happen.
    End,
}

/// A piece of luck that could be [forced](Debugger::force).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forcing {
    /// The step in which it would be.
    pub step: u32,
    /// For people, such as "`right` wins against `left` at 00:03".
    pub text: String,
}

fn refused<T>(why: &str) -> Result<T, Error> {
    Err(Error::Refused(why.into()))
}

impl Debugger {
    /// Turns a will on, or an event or a fact of a final plot, by its name in
    /// [`wills`](Self::wills). In a plot of turns it is a command, which [`work`](Self::work) plays.
    pub fn want(&mut self, will: &str) -> Result<(), Error> {
        let will = self.movable_will(will)?;
        if !self.session.playback.run.is_held(will) {
            self.session.make(Act::Want(will));
        }
        Ok(())
    }

    /// Turns it off.
    pub fn withdraw(&mut self, will: &str) -> Result<(), Error> {
        let will = self.movable_will(will)?;
        if self.session.playback.run.is_held(will) {
            self.session.make(Act::Withdraw(will));
        }
        Ok(())
    }

    /// Picks one of the actions that the story [asks](super::Status::Asking) about.
    pub fn answer(&mut self, action: &str) -> Result<(), Error> {
        let rule = find(&self.session.net().rules, "action", action)?;
        match &self.session.status {
            Status::Asking(_, rivals) if rivals.contains(&rule) => {
                self.session.make(Act::Answer(rule));
                Ok(())
            }
            Status::Asking(..) => refused(&format!("`{action}` is not among the answers")),
            Status::Going | Status::Ended(_) | Status::Halted(_) => refused("nothing is asked"),
        }
    }

    /// Sends the story on. It gets there by [`work`](Self::work).
    pub fn go(&mut self, until: Until) -> Result<(), Error> {
        self.send(match until {
            Until::Step(step) if step < self.step() => {
                return refused(&format!("step {step} is past; rewind to go back"));
            }
            Until::Step(step) => Target::Until(step.into()),
            Until::NextFiring => Target::NextFiring,
            Until::Fires(name) => Target::Fires(find(&self.session.net().rules, "action", name)?),
            Until::End => Target::End,
        })
    }

    /// Leaves the story where it now is, wherever it was sent.
    pub fn stop(&mut self) {
        self.session.target = None;
    }

    /// The waits, chances, outcomes and conflicts in sight that could go another way.
    pub fn luck(&mut self, context: &Context) -> Vec<Forcing> {
        let found = self.session.forcings(&*context.host);
        let listed = found.iter().map(|it| Forcing { step: it.step as u32, text: it.text.clone() });
        let listed = listed.collect();
        self.offered = Some((self.session.version(), found));
        listed
    }

    /// Forces the one at `index` in what [`luck`](Self::luck) has just listed. If it is for a later
    /// step, the story is sent there, and [`work`](Self::work) forces it.
    pub fn force(&mut self, index: usize) -> Result<(), Error> {
        self.check_can_move()?;
        let Some((_, found)) = self.offered.as_ref().filter(|it| it.0 == self.session.version())
        else {
            return refused("the luck has not been listed since the play last changed");
        };
        let forcing = found.get(index);
        let forcing = forcing.ok_or_else(|| Error::Options(format!("there is no luck {index}")))?;
        if forcing.step > self.session.now() {
            return self.send(Target::Force(forcing.step, forcing.luck));
        }
        self.session.make(Act::Force(forcing.luck));
        Ok(())
    }

    fn send(&mut self, target: Target) -> Result<(), Error> {
        self.check_can_move()?;
        if matches!(self.session.status, Status::Asking(..)) {
            return refused("the story waits for an answer");
        } else if self.session.waits_for_command() {
            return refused("in a plot of turns, time stands still between commands");
        }
        self.session.target = Some(target);
        Ok(())
    }

    fn movable_will(&self, name: &str) -> Result<Id<Will>, Error> {
        let (session, net) = (&self.session, self.session.net());
        let will = find(&net.wills, "will", name)?;
        self.check_can_move()?;
        if net.wills[will].is_directors {
            return refused(&format!("`{name}` is a move of the director's"));
        } else if net.turns && (session.is_busy() || matches!(session.status, Status::Asking(..))) {
            return refused("the last turn has not been played to its end");
        }
        Ok(will)
    }

    fn check_can_move(&self) -> Result<(), Error> {
        match &self.session.status {
            _ if self.session.is_replaying() => refused("the moves are still being replayed"),
            Status::Ended(_) => refused("the story is over"),
            Status::Halted(error) => Err(error.clone().into()),
            Status::Going | Status::Asking(..) => Ok(()),
        }
    }
}
