//! Shortens a play, however it was found, by delta debugging: it leaves something out or does it
//! sooner, plays the rest, and keeps the change if the play still serves.

mod luck;
#[cfg(test)]
mod properties;
mod sooner;
mod wills;

use petriplot_engine::net::{Goal, Id, Test};
use petriplot_engine::step::{Known, Script, View};

use super::Walkthrough;
use super::replay::{Played, Replayer};
use crate::explore::{Budget, Limit};

/// What it costs to set a replay up, in steps.
const STEPS_TO_START: usize = 16;

/// Where a play has to come to.
pub enum Destination<'a> {
    Ending(Id<Goal>),
    Tests(&'a [Test]),
    /// Its last state has to pass this test, which may take long.
    Approved(&'a mut dyn FnMut(&Played) -> bool),
}

/// A play with no more wills and no more steps than `way`. Each step that is replayed is a tick.
pub fn shorten(
    replayer: &Replayer,
    way: &Walkthrough,
    destination: Destination,
    budget: &mut Budget,
) -> Walkthrough {
    let Some(best) = replayer.play(way.script.clone(), None) else { return way.clone() };
    let mut shortener = Shortener { replayer, destination, budget, best };
    _ = shortener.run();
    shortener.best.way
}

struct Shortener<'a, 'd> {
    replayer: &'a Replayer<'a>,
    destination: Destination<'d>,
    budget: &'a mut Budget,
    best: Played,
}

impl Shortener<'_, '_> {
    fn run(&mut self) -> Result<(), Limit> {
        self.attempt(self.script())?;
        self.cut_loops()?;
        self.forget_orders()?;
        loop {
            let before = self.size();
            self.drop_wills()?;
            self.drop_chances()?;
            self.move_sooner()?;
            if self.size() == before {
                return Ok(());
            }
        }
    }

    fn script(&self) -> Script {
        self.best.way.script.clone()
    }

    fn size(&self) -> (usize, i64) {
        (self.best.way.wills(), self.best.way.steps())
    }

    /// Whether `script` serves. If so it is the best from now on.
    fn attempt(&mut self, script: Script) -> Result<bool, Limit> {
        let Some(played) = self.serving(script)? else { return Ok(false) };
        self.best = played;
        // Wills that followed from one that was dropped may do nothing any more.
        if let Some(script) = self.without_idle_wills()
            && let Some(played) = self.serving(script)?
        {
            self.best = played;
        }
        Ok(true)
    }

    fn serving(&mut self, mut script: Script) -> Result<Option<Played>, Limit> {
        let (net, steps) = (self.replayer.net, self.best.way.beats.len());
        self.budget.spend(STEPS_TO_START + steps + script.cues.len())?;
        let sought = match self.destination {
            Destination::Tests(tests) => Some(tests),
            Destination::Approved(_) => None,
            // It may wait for the clock, however soon the moves are made.
            Destination::Ending(_) => {
                script.until = if net.turns { script.until } else { self.best.way.steps() };
                None
            }
        };
        let played = self.replayer.play(script, sought);
        Ok(played.filter(|it| match &mut self.destination {
            Destination::Ending(ending) => it.ending == Some(*ending),
            Destination::Tests(tests) => View { net, state: &it.end }.all_hold(tests, &mut Known),
            Destination::Approved(approves) => approves(it),
        }))
    }

    /// Tries to do without ever smaller runs of the things that `list` gives, from the last back.
    fn drop_runs<T>(
        &mut self,
        list: impl Fn(&Self) -> Vec<T>,
        without: impl Fn(&Self, &[T]) -> Script,
    ) -> Result<(), Limit> {
        let mut things = list(self);
        let mut length = things.len();
        while length > 0 {
            let mut end = things.len();
            while end > 0 {
                let start = end.saturating_sub(length);
                if self.attempt(without(self, &things[start..end]))? {
                    things = list(self);
                }
                end = start.min(things.len());
            }
            length = (length / 2).min(things.len());
        }
        Ok(())
    }
}
