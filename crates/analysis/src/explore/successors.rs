//! The successor generator: it runs the scheduler once for each way that a step can go.

use petriplot_engine::net::{Chance, Id, Net, Rule, Will};
use petriplot_engine::step::{Halt, Known, Outcome, Scheduler, State, View};
use petriplot_syntax::plot::Firing;

use super::expire_waits::expire_waits;
use super::trail::Trail;
use super::tries::{Aim, Tries, linked_to};
use super::{Budget, Stop};

/// One way that a step can go.
pub struct Successor<'a> {
    /// The state before, with the waits that run out in this step marked.
    pub expired: &'a State,
    /// The state after, not yet in canonical form.
    pub state: &'a mut State,
    pub wills: &'a [Id<Will>],
    pub chances: &'a [(Id<Chance>, bool)],
    pub outcome: &'a Outcome,
}

/// Lists each pair of a next state and a set of rules that fire on the way to it, at least once,
/// and at least once on the fewest wills that it takes.
#[derive(Clone)]
pub struct Successors<'a> {
    net: &'a Net,
    expiries: Trail,
    due: Vec<Id<Rule>>,
    offered: Vec<Id<Will>>,
    group: Vec<usize>,
    rivals: Vec<Id<Rule>>,
    buffers: StepBuffers,
}

/// Buffers for trying a step from one state, whose waits have been expired.
#[derive(Clone, Default)]
struct StepBuffers {
    expired: State,
    next: State,
    /// Whether `next` is still equal to `expired`.
    is_untouched: bool,
    tries: Tries,
    scheduler: Scheduler,
}

impl<'a> Successors<'a> {
    pub fn new(net: &'a Net) -> Self {
        let (due, offered, group, rivals) = Default::default();
        Self {
            net,
            expiries: Trail::default(),
            due,
            offered,
            group,
            rivals,
            buffers: StepBuffers::default(),
        }
    }

    /// The caller has made sure that no ending stops the step.
    pub fn each(
        &mut self,
        state: &State,
        budget: &mut Budget,
        mut visit: impl FnMut(Successor) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let net = self.net;
        self.expiries.restart();
        loop {
            budget.tick()?;
            self.buffers.expired.clone_from(state);
            self.buffers.is_untouched = false;
            expire_waits(net, &mut self.buffers.expired, |count, _| {
                self.expiries.choose(count as usize + 1) as u32
            });
            let view = View { net, state: &self.buffers.expired };
            self.due.clear();
            self.due
                .extend(net.rules.ids().filter(|&rule| view.is_due(&net.rules[rule], &mut Known)));
            if net.turns {
                view.turns_on_offer(&self.due, &mut Known, &mut self.offered);
                for index in 0..self.offered.len() {
                    self.each_of_expired(Some(self.offered[index]), budget, &mut visit)?;
                }
            } else {
                self.each_of_expired(None, budget, &mut visit)?;
            }
            if !self.expiries.advance() {
                return Ok(());
            }
        }
    }

    fn each_of_expired(
        &mut self,
        turn: Option<Id<Will>>,
        budget: &mut Budget,
        visit: &mut impl FnMut(Successor) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Self { net, due, group, rivals, buffers, .. } = self;
        let mut try_for = |aim, due: &[Id<Rule>]| {
            buffers.tries.restart(aim, turn);
            buffers.run(net, due, budget, visit)
        };
        if net.firing == Firing::All || net.has_priorities {
            return try_for(Aim::Anything, due);
        }
        // Any ready rule can have the first turn, so only its conflicts can keep it from firing.
        // That spares trying the subsets of all the other wills.
        let conflicts = |index: usize| &net.rules[due[index]].conflicts;
        for (index, &rule) in due.iter().enumerate() {
            let others = if conflicts(index).is_empty() { 0 } else { due.len() };
            linked_to(index, others, group, |a, b| {
                conflicts(a).iter().any(|it| conflicts(b).contains(it))
            });
            rivals.clear();
            rivals.extend(group.iter().map(|&index| due[index]));
            try_for(Aim::Fires(rule), rivals)?;
        }
        if due.iter().all(|&rule| !net.rules[rule].open_tests.is_empty()) {
            try_for(Aim::Idles, due)?;
        }
        Ok(())
    }
}

impl StepBuffers {
    fn run(
        &mut self,
        net: &Net,
        due: &[Id<Rule>],
        budget: &mut Budget,
        visit: &mut impl FnMut(Successor) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Self { expired, next, is_untouched, tries, scheduler } = self;
        loop {
            budget.tick()?;
            if !*is_untouched {
                next.clone_from(expired);
            }
            let result = scheduler.step(net, next, due, tries);
            *is_untouched = !tries.has_begun_turns;
            match result {
                Ok(()) => {
                    let Tries { wills, chances, .. } = &*tries;
                    visit(Successor {
                        expired,
                        state: next,
                        wills,
                        chances,
                        outcome: &scheduler.outcome,
                    })?;
                }
                Err(Halt::GivenUp) => {}
                Err(halt) => return Err(Stop::Halted(halt)),
            }
            if !tries.advance() {
                return Ok(());
            }
        }
    }
}
