//! Lets the world go on while the player has nothing new to do, so that a search spends no node on
//! each stroke of a timetable.

use std::rc::Rc;

use petriplot_engine::net::{Id, Rule};

use super::stepper::Manner;
use super::{Plays, Position};
use crate::check::{Findings, Question, Want};
use crate::explore::{Budget, Limit};

/// A wait is broken off after so many events, since the world may go round for ever.
const LONGEST_WAIT: usize = 48;

/// The routine is what changes in so many events.
const EVENTS_OF_THE_ROUTINE: usize = 400;

pub enum Waited {
    /// At the goal.
    Arrived,
    /// There is something to decide, or nothing will happen.
    Stopped,
    Failed,
}

impl Plays<'_> {
    /// The rules that the player or luck can make ready before the next event.
    pub(super) fn on_offer(&self) -> Vec<Id<Rule>> {
        self.schedule.events.iter().filter(|it| !it.is_forced).map(|it| it.rule).collect()
    }

    /// Waits until a rule is on offer that is not among the `declined`, or luck has a say. One that
    /// goes off offer meanwhile is declined no more. Luck goes by the `plan`, where that says how.
    pub(super) fn wait(
        &mut self,
        (at, question): (&mut Position, Question),
        (declined, plan): (&mut Vec<Id<Rule>>, &[Want]),
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Waited, Limit> {
        let (net, mut before) = (self.net, Position::default());
        for _ in (0..LONGEST_WAIT).filter(|_| !net.turns) {
            if self.view(at).ending().is_some() {
                break;
            }
            self.look_ahead(at, Some(question));
            let events = &self.schedule.events;
            let forced = || events.iter().filter(|it| it.is_forced).map(|it| &net.rules[it.rule]);
            let has_order = forced().enumerate().any(|(place, it)| {
                !it.open_tests.is_empty()
                    || !it.conflicts.is_empty()
                    || forced().take(place).any(|other| other.interferes_with(it))
            });
            declined.retain(|&rule| events.iter().any(|it| it.rule == rule));
            if events.iter().any(|it| !it.is_forced && !declined.contains(&it.rule)) || has_order {
                break;
            }
            let Some(idle) = self.hopeful_idle_move(&at.state, plan) else { break };
            before.path = at.path.clone();
            before.state.clone_from(&at.state);
            if !self.advance(at, idle, findings, budget)? {
                return Ok(Waited::Failed);
            } else if self.has_arrived(at, question, self.stepper.fired()) {
                return Ok(Waited::Arrived);
            } else if self.stepper.was_random {
                std::mem::swap(at, &mut before);
                break;
            }
        }
        Ok(Waited::Stopped)
    }

    /// How many cells are part of the routine.
    pub fn routine_size(&mut self, budget: &mut Budget) -> Result<usize, Limit> {
        Ok(self.routine_cells(budget)?.iter().filter(|&&it| it).count())
    }

    /// By cell, whether the world changes it even if the player does nothing. A variable that the
    /// player sets too does not count.
    pub(super) fn routine_cells(&mut self, budget: &mut Budget) -> Result<Rc<[bool]>, Limit> {
        if let Some(known) = &self.is_routine {
            return Ok(known.clone());
        }
        let (net, mut at) = (self.net, self.start());
        let mut is_routine = vec![false; net.tested_cells];
        for _ in (0..EVENTS_OF_THE_ROUTINE).filter(|_| !net.turns) {
            self.look_ahead(&at, None);
            let idle = self.idle_move().filter(|it| it.manner == Manner::Plain);
            let Some(idle) = idle.filter(|_| self.view(&at).ending().is_none()) else { break };
            if !self.make(&mut at, idle, budget)? {
                break;
            }
            let cells = at.state.cells.iter().zip(&self.start.cells);
            is_routine.iter_mut().zip(cells).for_each(|(is, (now, was))| *is |= now != was);
        }
        for cell in net.variables.iter().map(|it| it.cell) {
            let is_willed =
                |&it: &Id<Rule>| net.rules[it].is_instant || !net.rules[it].spends.is_empty();
            is_routine[cell] &= !self.model.touchers[cell].iter().any(is_willed);
        }
        Ok(self.is_routine.insert(is_routine.into()).clone())
    }
}
