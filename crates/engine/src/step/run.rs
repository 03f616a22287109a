//! One sampled play, as a discrete-event simulation: it jumps over the steps in which nothing can
//! fire.

use std::sync::Arc;

use petriplot_syntax::plot::{NEVER, Step};

use super::agenda::Agenda;
use super::cut_off::CutOff;
use super::explorer::{Offer, list_offers};
use super::forecast::Forecast;
use super::instants::Instants;
use super::luck::Rate;
use super::outline::Outlines;
use super::{Halt, Opening, Outcome, Sampler, Scheduler, Script, State, View, Wills};
use crate::net::{Cell, Condition, Goal, Habits, Id, Net, Rule, Test, Will};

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
    bound: CutOff,
    outlines: Arc<Outlines>,
    /// What [`Self::restart`] goes back to.
    start: Arc<(Opening, Agenda)>,
    /// The step in which a simulated player must look at the state again, if nothing fires first.
    next_look: Step,
    /// Whether that player's wills depend on the state at all.
    wills_read_state: bool,
    due: Vec<Id<Rule>>,
    offered: Vec<Id<Will>>,
    offers: Vec<Offer>,
    deadlines: Vec<(Step, u32)>,
}

impl Run {
    pub fn new(net: &Net, seed: u64, wills: Wills) -> Self {
        Self::opened(net, Opening::drawn(net, seed, &[]), seed, wills)
    }

    /// The play that `script` lays down, from the beginning of the story.
    pub fn scripted(net: &Net, script: Script) -> Self {
        let mut run = Self::opened(net, Opening::listed(net, &script.opening), 0, Wills::Live);
        run.follow(script);
        run
    }

    pub fn opened(net: &Net, opening: Opening, seed: u64, wills: Wills) -> Self {
        Self::outlined(net, Outlines::new(net).into(), opening, seed, wills)
    }

    /// A run that goes on from `state`, and draws its waits anew.
    pub fn starting_at(net: &Net, state: State, seed: u64, wills: Wills) -> Self {
        Self::opened(net, Opening { state, ..Opening::default() }, seed, wills)
    }

    /// The same, with `outlines` that many runs of the net share, so that they stay in the CPU's
    /// cache.
    pub fn outlined(
        net: &Net,
        outlines: Arc<Outlines>,
        mut opening: Opening,
        seed: u64,
        wills: Wills,
    ) -> Self {
        opening.state = opening.state.singly(net);
        let state = opening.state.clone();
        let (agenda, luck) = (Agenda::new(&outlines, &state.cells), Sampler::new(net, seed, wills));
        let mut scheduler = Scheduler::default();
        scheduler.instants =
            (!net.instants.is_empty()).then(|| Instants::new(net, outlines.clone()));
        Self {
            outlines,
            start: Arc::new((opening, agenda.clone())),
            next_look: 0,
            wills_read_state: luck.habits.as_deref().is_some_and(Habits::reads_state),
            state,
            luck,
            scheduler,
            agenda,
            bound: CutOff::none(),
            due: Vec::new(),
            offered: Vec::new(),
            offers: Vec::new(),
            deadlines: Vec::new(),
        }
    }

    /// What happened before its first step.
    pub fn opening(&self) -> &Opening {
        &self.start.0
    }

    /// Starts over with another seed. Unless the opening has luck in it, that allocates nothing.
    pub fn restart(&mut self, net: &Net, seed: u64) {
        if !self.opening().luck.is_empty() {
            let mut opening = Opening::drawn(net, seed, &[]);
            opening.state = opening.state.singly(net);
            let agenda = Agenda::new(&self.outlines, &opening.state.cells);
            self.start = Arc::new((opening, agenda));
        }
        self.state.clone_from(&self.start.0.state);
        self.luck.restart(seed);
        self.scheduler.instants.iter_mut().for_each(Instants::invalidate_all);
        self.agenda.copy(&self.start.1);
        self.bound.restart();
        self.heed();
    }

    /// Has the run cut off once it makes no progress, though not before that step.
    pub fn bound(&mut self, not_before: Step) {
        self.bound.set(not_before);
    }

    /// The step at which it is cut off, or [`NEVER`] until it is.
    pub fn last_step(&self) -> Step {
        self.bound.last_step
    }

    /// How many steps it has not jumped over.
    pub fn steps_tried(&self) -> u64 {
        self.bound.tried
    }

    /// Gives the simulated player other habits.
    pub fn adopt(&mut self, habits: Habits) {
        (self.wills_read_state, self.next_look) = (habits.reads_state(), 0);
        self.luck.habits = Some(habits.into());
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
        self.invalidate_all();
    }

    /// To be called when the state or the luck has changed other than by a step.
    pub(super) fn invalidate_all(&mut self) {
        self.agenda = Agenda::new(&self.outlines, &self.state.cells);
        self.heed();
    }

    /// Whether the will is on until it is turned off.
    pub fn is_held(&self, will: Id<Will>) -> bool {
        matches!(self.luck.wills[will.index()], Rate::Always)
    }

    pub fn set_will(&mut self, will: Id<Will>, on: bool) {
        self.luck.wills[will.index()] = if on { Rate::Always } else { Rate::Never };
        self.outlines.of_will[will.index()].iter().for_each(|&it| self.agenda.invalidate(it));
    }

    /// Changes a variable between two steps. [`Run::outcome`] has the instant rules that fired.
    pub fn set_cell(&mut self, net: &Net, cell: Cell, value: i64) -> Result<(), Halt> {
        self.state.cells[cell] = value;
        self.scheduler.clear();
        self.scheduler.instants.iter_mut().for_each(Instants::invalidate_all);
        let now = self.state.now;
        // What a script has for this step is for the rules that fire in it, and not for these.
        let cue = self.luck.script.as_mut().and_then(|script| script.cues.remove_entry(&now));
        self.scheduler.fire_instants(net, &mut self.state, now, &mut self.luck)?;
        self.luck.script.iter_mut().for_each(|script| script.cues.extend(cue.clone()));
        self.conclude(net);
        self.invalidate_all();
        Ok(())
    }

    /// A step before which nothing fires and nothing ends, if the wills stay as they are.
    /// None if nothing ever will.
    pub fn next_wake(&mut self, net: &Net) -> Option<Step> {
        if net.turns {
            let has_ended = View { net, state: &self.state }.ending().is_some();
            return (has_ended || self.find_turn(net)).then_some(self.state.now);
        }
        Some(self.soonest(net)).filter(|&soonest| soonest < NEVER)
    }

    #[inline]
    fn soonest(&mut self, net: &Net) -> Step {
        if self.state.now >= self.next_look {
            self.look(net);
        }
        let view = View { net, state: &self.state };
        let mut forecast = Forecast { view, luck: &self.luck, deadlines: &mut self.deadlines };
        let entries = &self.outlines.entries;
        let soonest = self.agenda.refresh(|entry| match &entries[entry] {
            Some(plain) => forecast.plain(plain),
            None => match entry.checked_sub(net.endings.len()) {
                Some(rule) => forecast.rule(&net.rules[Id::new(rule)]),
                None => forecast.all(&net.endings[Id::new(entry)].tests, true, view.state.now),
            },
        });
        soonest.min(self.next_look)
    }

    /// Lets a simulated player look at the state again, if its wills depend on that.
    #[inline]
    fn heed(&mut self) {
        if self.wills_read_state {
            self.next_look = 0;
        }
    }

    #[cold]
    fn look(&mut self, net: &Net) {
        let Self { state, luck, agenda, outlines, deadlines, .. } = self;
        let view = View { net, state };
        luck.consider(view, |will| {
            outlines.of_will[will.index()].iter().for_each(|&entry| agenda.invalidate(entry))
        });
        let mut forecast = Forecast { view, luck, deadlines };
        let timed = luck.habits.iter().flat_map(|it| it.tests()).filter(|test| test.is_timed());
        self.next_look = timed.map(|test| forecast.next_change(test)).min().unwrap_or(NEVER);
        self.next_look = self.next_look.min(self.explore(net));
    }

    /// Lets a player with a pace pick an action, if the time for that has come. Returns the next step
    /// in which it may.
    fn explore(&mut self, net: &Net) -> Step {
        let Self { state, luck, agenda, outlines, offers, .. } = self;
        let (Some(looks), now) = (luck.looks(net), state.now) else { return NEVER };
        let look = looks.next(now.max(luck.willing_from()));
        if look > now {
            return look;
        }
        offers.clear();
        let list = |rule| list_offers((net, state), luck, (rule, looks.delay), offers);
        let next_change = net.rules.ids().map(list).min().unwrap_or(NEVER);
        if let Some(will) = luck.pick_offer(offers, now + looks.delay) {
            outlines.of_will[will.index()].iter().for_each(|&entry| agenda.invalidate(entry));
        }
        looks.next(if offers.is_empty() { next_change } else { now + 1 })
    }

    /// Goes on until something fires or the story ends, but does not start step `limit`.
    pub fn advance(&mut self, net: &Net, limit: Step) -> Result<Progress, Halt> {
        if let Some(halt) = &self.opening().halt {
            return Err(halt.clone());
        }
        if net.turns {
            return self.take_turns(net, limit);
        }
        loop {
            let (wake, limit) = (self.soonest(net), limit.min(self.last_step()));
            if wake > limit || wake >= NEVER {
                self.state.now = self.state.now.max(limit);
                return Ok(Progress::Waited);
            }
            self.state.now = wake;
            if wake == self.next_look {
                continue;
            }
            let view = View { net, state: &self.state };
            let mut are_ready = self.luck.script.is_none();
            self.due.clear();
            while let Some(entry) = self.agenda.pop(wake) {
                let Some(rule) = entry.checked_sub(net.endings.len()) else {
                    if view.meets(&net.endings[Id::new(entry)]) {
                        return Ok(Progress::Ended(Id::new(entry)));
                    }
                    continue;
                };
                are_ready &= self.outlines.entries[entry].is_some();
                self.due.push(Id::new(rule));
            }
            if wake == limit {
                return Ok(Progress::Waited);
            }
            if are_ready {
                self.scheduler.step_with_ready(net, &mut self.state, &self.due, &mut self.luck)?;
                self.conclude(net);
            } else {
                self.due.retain(|&rule| view.is_due(&net.rules[rule], &mut self.luck));
                self.step(net)?;
            }
            self.bound.count(net, &self.state, &mut self.luck);
            if !self.outcome().fired.is_empty() {
                self.alert_watchers();
                return Ok(Progress::Fired);
            }
        }
    }

    fn take_turns(&mut self, net: &Net, limit: Step) -> Result<Progress, Halt> {
        loop {
            if let Some(ending) = (View { net, state: &self.state }).ending() {
                return Ok(Progress::Ended(ending));
            }
            if self.state.now >= limit.min(self.last_step()) {
                return Ok(Progress::Waited);
            }
            let has_turn = self.find_turn(net);
            if has_turn {
                self.step(net)?;
                self.bound.count(net, &self.state, &mut self.luck);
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
        luck.consider(view, |_| {});
        due.clear();
        // A live player has one will on, so most rules can be passed over unread.
        let is_live = luck.player == Wills::Live && luck.script.is_none();
        for (id, rule) in net.rules.entries() {
            let is_off = |test: &Test| matches!(test.condition, Condition::Will(will) if matches!(luck.wills[will.index()], Rate::Never));
            if !(is_live && rule.open_tests.iter().any(is_off)) && view.is_due(rule, luck) {
                due.push(id);
            }
        }
        view.turns_on_offer(due, luck, offered);
        luck.turn = luck.choose_turn(net, due, offered, state.now);
        luck.turn.is_some()
    }

    fn step(&mut self, net: &Net) -> Result<(), Halt> {
        self.scheduler.step(net, &mut self.state, &self.due, &mut self.luck)?;
        self.conclude(net);
        Ok(())
    }

    #[inline]
    fn conclude(&mut self, net: &Net) {
        self.luck.conclude(&self.scheduler.outcome);
        if self.luck.player == Wills::Live {
            for index in 0..self.outcome().fired.len() {
                for will in net.wills_ended_by(self.outcome().fired[index]) {
                    self.set_will(will, false);
                }
            }
        }
    }

    #[inline]
    fn alert_watchers(&mut self) {
        let Self { agenda, outlines, state, scheduler: Scheduler { outcome, .. }, .. } = self;
        let Outlines { of_cell, counters, .. } = &**outlines;
        let mut alert = |cell: usize| agenda.alert(&of_cell[cell], state.cells[cell]);
        outcome.taken.iter().for_each(|taken| alert(taken.kind.index()));
        outcome.cleared.iter().for_each(|kind| alert(kind.index()));
        outcome.arrived.iter().for_each(|put| alert(put.kind.index()));
        for rule in &outcome.fired {
            counters[rule.index()].iter().for_each(|&cell| alert(cell));
        }
        self.heed();
    }
}
