//! One sampled play, from event to event.

use std::sync::Arc;

use super::agenda::{Agenda, Entry, Watchers};
use super::forecast::Forecast;
use super::luck::Rate;
use super::{Halt, Opening, Outcome, Sampler, Scheduler, Script, State, View, Wills};
use crate::net::{Goal, Id, Net, Rule, Will};
use crate::plot::{NEVER, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Something fired in the step just past; [`Run::outcome`] tells.
    Fired,
    /// This ending holds, so the coming step will not happen.
    Ended(Id<Goal>),
    /// The clock is at the limit, or stands still because nobody takes a turn.
    Waited,
}

#[derive(Clone)]
pub struct Run {
    state: State,
    pub luck: Sampler,
    scheduler: Scheduler,
    agenda: Agenda,
    watchers: Arc<Watchers>,
    start: Arc<State>,
    listed: Vec<Entry>,
    due: Vec<Id<Rule>>,
    offered: Vec<Id<Will>>,
    deadlines: Vec<(Step, u32)>,
}

impl Run {
    pub fn new(net: &Net, seed: u64, wills: Wills) -> Self {
        Self::starting_at(net, Opening::of(net).state, seed, wills)
    }

    /// A run that goes on from `state`, and draws its waits anew.
    pub fn starting_at(net: &Net, state: State, seed: u64, wills: Wills) -> Self {
        let state = state.singly(net);
        Self {
            start: Arc::new(state.clone()),
            state,
            luck: Sampler::new(net, seed, wills),
            scheduler: Scheduler::default(),
            agenda: Agenda::new(net.endings.len() + net.rules.len()),
            watchers: Arc::new(Watchers::new(net)),
            listed: Vec::new(),
            due: Vec::new(),
            offered: Vec::new(),
            deadlines: Vec::new(),
        }
    }

    /// Starts over with another seed, allocating nothing.
    pub fn restart(&mut self, seed: u64) {
        self.state.clone_from(&self.start);
        self.luck.restart(seed);
        self.agenda.doubt_all();
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// The state as a search holds it: with the waits that have run out marked in it.
    pub fn known_state(&self, net: &Net) -> State {
        let mut state = self.state.clone();
        for cohort in &mut state.young {
            for watch in
                net.kinds[cohort.kind].watches.iter().filter(|it| !net.waits[it.wait].redraw)
            {
                if self.luck.length(net, watch.wait, cohort) < state.now - cohort.born {
                    cohort.run_out |= watch.bit;
                }
            }
        }
        state
    }

    /// Of the last step in which something fired, just after [`Progress::Fired`].
    pub fn outcome(&self) -> &Outcome {
        &self.scheduler.outcome
    }

    pub fn follow(&mut self, script: Script) {
        self.luck.script = Some(script.into());
        self.agenda.doubt_all();
    }

    /// Whether the will is on until it is turned off.
    pub fn is_held(&self, will: Id<Will>) -> bool {
        matches!(self.luck.wills[will.index()], Rate::Always)
    }

    pub fn set_will(&mut self, will: Id<Will>, on: bool) {
        self.luck.wills[will.index()] = if on { Rate::Always } else { Rate::Never };
        self.agenda.doubt(&self.watchers.of_will[will.index()]);
    }

    /// A step before which nothing fires and nothing ends, if the wills stay as they are.
    /// None if nothing ever will.
    pub fn next_wake(&mut self, net: &Net) -> Option<Step> {
        if net.turns {
            let has_ended = View { net, state: &self.state }.ending().is_some();
            return (has_ended || self.find_turn(net)).then_some(self.state.now);
        }
        let view = View { net, state: &self.state };
        let mut forecast = Forecast { view, luck: &self.luck, deadlines: &mut self.deadlines };
        let soonest = self.agenda.refresh(|entry| match entry.checked_sub(net.endings.len()) {
            Some(rule) => forecast.rule(&net.rules[Id::new(rule)]),
            None => forecast.all(&net.endings[Id::new(entry)].tests, true, view.state.now),
        });
        (soonest < NEVER).then_some(soonest)
    }

    /// Goes on until something fires or the story ends, but does not start step `limit`.
    pub fn advance(&mut self, net: &Net, limit: Step) -> Result<Progress, Halt> {
        if net.turns {
            return self.take_turns(net, limit);
        }
        loop {
            let Some(wake) = self.next_wake(net).filter(|&wake| wake <= limit) else {
                self.state.now = self.state.now.max(limit);
                return Ok(Progress::Waited);
            };
            self.state.now = wake;
            self.agenda.list(wake, &mut self.listed);
            let view = View { net, state: &self.state };
            let endings = net.endings.len();
            let (endings, rules) =
                self.listed.split_at(self.listed.partition_point(|&it| it < endings));
            if let Some(ending) =
                endings.iter().map(|&it| Id::new(it)).find(|&it| view.meets(&net.endings[it]))
            {
                return Ok(Progress::Ended(ending));
            }
            if wake == limit {
                return Ok(Progress::Waited);
            }
            let rules = rules.iter().map(|entry| Id::new(entry - net.endings.len()));
            self.due.clear();
            self.due.extend(rules.filter(|&rule| view.is_due(&net.rules[rule], &mut self.luck)));
            self.step(net)?;
            self.alert_watchers(net);
            if !self.outcome().fired.is_empty() {
                return Ok(Progress::Fired);
            }
        }
    }

    fn take_turns(&mut self, net: &Net, limit: Step) -> Result<Progress, Halt> {
        loop {
            if let Some(ending) = (View { net, state: &self.state }).ending() {
                return Ok(Progress::Ended(ending));
            }
            if self.state.now >= limit {
                return Ok(Progress::Waited);
            }
            let has_turn = self.find_turn(net);
            if has_turn {
                self.step(net)?;
            }
            if self.luck.player == Wills::Live {
                self.luck.wills.fill(Rate::Never);
            }
            if !has_turn {
                return Ok(Progress::Waited);
            } else if !self.outcome().fired.is_empty() {
                return Ok(Progress::Fired);
            }
        }
    }

    /// Finds the rules that are due, and whether the player has a will that one of them offers.
    fn find_turn(&mut self, net: &Net) -> bool {
        let Self { state, luck, due, offered, .. } = self;
        let view = View { net, state };
        due.clear();
        due.extend(net.rules.ids().filter(|&rule| view.is_due(&net.rules[rule], luck)));
        view.turns_on_offer(due, luck, offered);
        luck.turn = luck.choose_turn(net, offered, state.now);
        luck.turn.is_some()
    }

    fn step(&mut self, net: &Net) -> Result<(), Halt> {
        self.scheduler.step(net, &mut self.state, &self.due, &mut self.luck)?;
        self.luck.conclude(&self.scheduler.outcome);
        if self.luck.player == Wills::Live {
            for index in 0..self.outcome().fired.len() {
                for &will in &net.rules[self.outcome().fired[index]].spends {
                    self.set_will(will, false);
                }
            }
        }
        Ok(())
    }

    fn alert_watchers(&mut self, net: &Net) {
        let Self { agenda, watchers, scheduler: Scheduler { outcome, .. }, .. } = self;
        agenda.doubt(&self.listed);
        for kind in outcome.taken.iter().map(|taken| &taken.kind).chain(&outcome.cleared) {
            agenda.doubt(&watchers.of_loss[kind.index()]);
        }
        for put in &outcome.arrived {
            agenda.doubt(&watchers.of_gain[put.kind.index()]);
        }
        for rule in outcome.fired.iter().map(|&rule| &net.rules[rule]) {
            let variables = rule.writes.iter().filter(|&&cell| cell >= net.kinds.len());
            for &cell in variables.chain(&rule.fired) {
                agenda.doubt(&watchers.of_gain[cell]);
            }
        }
    }
}
