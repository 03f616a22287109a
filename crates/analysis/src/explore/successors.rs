//! The successor generator: the distinct outcomes of a step, each with the fewest wills.

use petriplot_engine::net::{Chance, Conflict, Id, Net, Rule, Will};
use petriplot_engine::step::{Known, Outcome, State, View};
use petriplot_syntax::plot::Firing;

use super::expire_waits::expire_waits;
use super::partial_step::Aim;
use super::trail::Trail;
use super::tries::{Attempt, Tries};
use super::{Budget, Stop};

/// One way that a step can go.
pub struct Successor<'a> {
    /// The state before, with the waits that run out in this step marked.
    pub expired: &'a State,
    /// The state after, not yet in canonical form.
    pub state: &'a mut State,
    pub wills: &'a [Id<Will>],
    pub chances: &'a [(Id<Chance>, bool)],
    /// Enough for a script to repeat the step. It does not list the rules that were `ready`.
    pub outcome: &'a Outcome,
}

/// Lists each pair of a next state and a set of rules that fire on the way to it, at least once,
/// and at least once on the fewest wills that it takes.
#[derive(Clone)]
pub struct Successors<'a> {
    net: &'a Net,
    expiries: Trail,
    expired: State,
    due: Vec<Id<Rule>>,
    offered: Vec<Id<Will>>,
    rivals: Vec<Id<Rule>>,
    conflicts: Vec<Id<Conflict>>,
    tries: Tries<'a>,
}

impl<'a> Successors<'a> {
    pub fn new(net: &'a Net) -> Self {
        let (expiries, expired, due, offered, rivals, conflicts) = Default::default();
        Self { net, expiries, expired, due, offered, rivals, conflicts, tries: Tries::new(net) }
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
            self.expired.clone_from(state);
            expire_waits(net, &mut self.expired, |count, _| {
                self.expiries.choose(count as usize + 1) as u32
            });
            let view = View { net, state: &self.expired };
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
        let Self { net, expired, due, rivals, conflicts, tries, .. } = self;
        let start = View { net, state: expired };
        let mut try_for =
            |aim, due: &[Id<Rule>]| tries.run(Attempt { start, aim, turn, due }, budget, visit);
        if net.firing == Firing::All {
            return try_for(Aim::Anything, due);
        }
        let rules = || due.iter().map(|&rule| &net.rules[rule]);
        let sure = rules().filter(|it| it.open_tests.is_empty() && it.conflicts.is_empty());
        let least = sure.map(|it| it.priority).max().unwrap_or(i32::MIN);
        for &rule in due.iter().filter(|&&rule| net.rules[rule].priority >= least) {
            list_rivals(net, rule, due, rivals, conflicts);
            try_for(Aim::Fires(rule), rivals)?;
        }
        if rules().all(|rule| !rule.open_tests.is_empty()) {
            try_for(Aim::Idles, due)?;
        }
        Ok(())
    }
}

/// Lists in order `rule` and the `due` rules that have a say in whether it can have the first turn:
/// those of a higher priority, and all that conflicts link to any of them.
fn list_rivals(
    net: &Net,
    rule: Id<Rule>,
    due: &[Id<Rule>],
    rivals: &mut Vec<Id<Rule>>,
    conflicts: &mut Vec<Id<Conflict>>,
) {
    rivals.clear();
    conflicts.clear();
    rivals.push(rule);
    if net.has_priorities {
        rivals.extend(due.iter().filter(|&&it| net.rules[it].priority > net.rules[rule].priority));
    }
    let mut done = 0;
    while let Some(&rival) = rivals.get(done) {
        for &conflict in &net.rules[rival].conflicts {
            if !conflicts.contains(&conflict) {
                conflicts.push(conflict);
                let between = net.conflicts[conflict].between.iter();
                rivals.extend(between.filter(|it| due.binary_search(it).is_ok()));
            }
        }
        done += 1;
    }
    rivals.sort_unstable();
    rivals.dedup();
}
