//! Carries a plan out in a run, with some skill. It never changes the plan.

use std::sync::Arc;

use petriplot_engine::net::{Condition, Id, Net, Player, Rule, Skill, Will};
use petriplot_engine::step::{Cue, Halt, Key, Known, Progress, Run, Script, View};
use petriplot_syntax::plot::{NEVER, Step};

use super::orders::{DueOrders, all_hold};
use super::plan::{Begins, Plan, Task, mark, players_wills};

/// After so many slips in a row the player gives up.
const MOST_SLIPS: u32 = 1000;

/// The site of the player's own draws, under the run's seed.
const SKILL: u64 = 3;

/// How far a plan has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cursor {
    pub task: usize,
    /// A bit for each of its actions that has fired.
    done: u64,
    /// How often what it begins after has fired.
    seen: u32,
    /// When the player will have reacted, once it has noticed that it can act.
    acts_at: Option<Step>,
}

#[derive(Clone)]
pub struct Follower<'a> {
    net: &'a Net,
    player: Id<Player>,
    skill: Skill,
    pub run: Run,
    /// The luck that was settled before the run began.
    settled: Script,
    pub plan: Arc<Plan>,
    pub cursor: Cursor,
    /// See [`mark`].
    pub mark: u64,
    /// If set, it gains the cues with which the same seed plays the same run.
    pub log: Option<Script>,
    due: DueOrders,
    /// The actions that the player is about to do, and the wills for those.
    meant: Vec<Id<Rule>>,
    wanted: Vec<Id<Will>>,
    held: Vec<Id<Will>>,
    /// The wills stay as they are up to that step, unless something fires.
    until: Step,
    /// Whether the task is done when that step comes.
    is_brief: bool,
    slips_in_a_row: u32,
    key: Key,
}

impl<'a> Follower<'a> {
    /// `run` is played by `player`, whose habits go before the plan.
    pub fn new(
        net: &'a Net,
        (player, skill): (Id<Player>, Skill),
        mut run: Run,
        settled: Option<&Script>,
        seed: u64,
    ) -> Self {
        settled.into_iter().for_each(|script| run.follow(script.clone()));
        let (plan, cursor, log, due, meant, wanted, held) = Default::default();
        Self {
            net,
            player,
            skill,
            run,
            settled: settled.cloned().unwrap_or_default(),
            plan,
            cursor,
            mark: 0,
            log,
            due,
            meant,
            wanted,
            held,
            until: 0,
            is_brief: false,
            slips_in_a_row: 0,
            key: Key::new(seed).at(SKILL),
        }
    }

    /// Gives other luck to one that has not begun.
    pub fn reseed(&mut self, seed: u64) {
        self.run.restart(self.net, seed);
        self.key = Key::new(seed).at(SKILL);
    }

    pub fn now(&self) -> Step {
        self.run.state().now
    }

    pub fn task(&self) -> Option<&Task> {
        self.plan.tasks.get(self.cursor.task)
    }

    /// The wills of the coming step, whether they are on yet or not.
    pub fn wanted(&self) -> &[Id<Will>] {
        &self.wanted
    }

    /// The step in which the player will have reacted, or 0.
    pub fn busy_until(&self) -> Step {
        self.cursor.acts_at.unwrap_or(0)
    }

    pub fn adopt(&mut self, plan: Arc<Plan>, cursor: Cursor) {
        (self.plan, self.cursor, self.until, self.mark) = (plan, cursor, 0, 0);
    }

    /// The cursor for the beginning of another plan. A reaction that is under way goes on.
    pub fn cursor_for(plan: &Plan, (old, cursor): (&Plan, Cursor)) -> Cursor {
        let tasks = plan.tasks.first().zip(old.tasks.get(cursor.task));
        let is_same = tasks.is_some_and(|(new, old)| new.wills == old.wills);
        Cursor { acts_at: cursor.acts_at.filter(|_| is_same), ..Cursor::default() }
    }

    /// As [`Run::advance`], though it may stop sooner. None if nothing will ever happen.
    pub fn advance(&mut self, limit: Step) -> Result<Option<Progress>, Halt> {
        let (net, from) = (self.net, self.now());
        if self.until <= from {
            self.is_brief = false;
            self.until = if net.turns { self.choose_turn() } else { self.choose_wills() };
            let answers = self.task().map(|it| it.answers.clone()).unwrap_or_default();
            if !answers.is_empty() {
                // Answers last for one step.
                self.until = self.until.min(self.run.next_wake(net).map_or(NEVER, |it| it + 1));
            }
            self.run.luck.answers = answers;
        }
        let may_be_stuck = (net.turns || self.until == NEVER) && self.run.opening().halt.is_none();
        if may_be_stuck && self.run.next_wake(net).is_none() {
            return Ok(None);
        }
        let progress = self.run.advance(net, limit.min(self.until))?;
        self.write_log(from, progress == Progress::Fired);
        if progress == Progress::Fired {
            self.tick_off();
        }
        if self.is_brief && self.now() > from {
            self.finish_task();
        }
        Ok(Some(progress))
    }

    fn tick_off(&mut self) {
        let (outcome, cursor) = (self.run.outcome(), &mut self.cursor);
        (self.mark, self.until) = (mark(self.mark, self.run.state().now, outcome), 0);
        if self.due.actions.iter().any(|it| outcome.fired.contains(it)) {
            (cursor.acts_at, self.slips_in_a_row) = (None, 0);
        }
        let Some(task) = self.plan.tasks.get(cursor.task) else { return };
        if let Begins::After(rule, _) = task.begins {
            cursor.seen += outcome.fired.iter().filter(|&&it| it == rule).count() as u32;
        }
        for (bit, action) in task.actions.iter().enumerate() {
            cursor.done |= u64::from(outcome.fired.contains(action)) << bit;
        }
        if !task.actions.is_empty() && cursor.done.count_ones() as usize == task.actions.len() {
            self.finish_task();
        }
    }

    fn finish_task(&mut self) {
        self.cursor = Cursor { task: self.cursor.task + 1, ..Cursor::default() };
        (self.is_brief, self.slips_in_a_row) = (false, 0);
    }

    /// Works out what the plan calls for now, and returns the step up to which that lasts.
    fn intend(&mut self) -> Step {
        let &mut Self { net, cursor, .. } = self;
        let Self { run, plan, due, meant, wanted, .. } = self;
        let (view, now) = (View { net, state: run.state() }, run.state().now);
        due.read(&plan.orders, view);
        meant.clone_from(&due.actions);
        wanted.clear();
        wanted.extend(meant.iter().flat_map(|&it| players_wills(net, it)));
        let Some(task) = plan.tasks.get(cursor.task) else { return due.until };
        match task.begins {
            _ if net.turns && !meant.is_empty() => return due.until,
            Begins::At(step) if now < step && !net.turns => return due.until.min(step),
            Begins::After(_, times) if cursor.seen < times && !net.turns => return due.until,
            Begins::AtOnce | Begins::At(_) | Begins::After(..) => {}
        }
        let actions = |is_done: bool| {
            let actions = task.actions.iter().enumerate();
            actions.filter(move |it| (cursor.done >> it.0 & 1 == 1) == is_done).map(|it| *it.1)
        };
        if !all_hold(&task.provisos, view.state, &mut due.until)
            || actions(false).any(|it| due.hinder(view, &net.rules[it]))
        {
            return due.until;
        }
        let is_spent = |will| {
            let spends = |rule: Id<Rule>| net.rules[rule].spends.contains(will);
            actions(true).any(spends) && !actions(false).any(spends)
        };
        meant.extend(actions(false));
        wanted.extend(task.wills.iter().filter(|&it| !is_spent(it)));
        self.is_brief = task.actions.is_empty();
        if self.is_brief { now + 1 } else { due.until }
    }

    /// Sets the wills, and returns the step up to which they hold.
    fn choose_wills(&mut self) -> Step {
        let (net, now) = (self.net, self.now());
        if self.slips_in_a_row >= MOST_SLIPS {
            return self.hold(false, NEVER);
        }
        let until = self.intend();
        if self.skill == Skill::default() || self.is_brief {
            return self.hold(true, until);
        } else if self.wanted.is_empty() {
            self.cursor.acts_at = None;
            return self.hold(false, until);
        }
        if self.cursor.acts_at.is_none() {
            let view = View { net, state: &self.run.state().clone() };
            if !self.meant.iter().any(|&it| view.is_due(&net.rules[it], &mut self.run.luck)) {
                // Nothing can come on offer before the wills could fire it.
                self.hold(true, until);
                let wake = self.run.next_wake(net).unwrap_or(NEVER);
                return self.hold(false, wake.clamp(now + 1, until));
            }
            // Rounded by lot, so that the mean does not depend on the length of a step.
            let steps = self.skill.reaction as f64 / net.clock.step as f64;
            self.cursor.acts_at = Some(now + (steps + self.draw()) as Step);
        }
        match self.busy_until() {
            step if now < step => self.hold(false, step),
            step if now == step && self.slips() => {
                self.cursor.acts_at = None;
                self.wanted = self.other_will().into_iter().collect();
                self.hold(true, now + 1)
            }
            _ => self.hold(true, until),
        }
    }

    fn choose_turn(&mut self) -> Step {
        let (net, now) = (self.net, self.now());
        self.intend();
        self.held.clear();
        self.run.follow(self.settled.clone());
        // The player's habits have a turn of their own.
        if self.run.next_wake(net).is_some() || self.slips_in_a_row >= MOST_SLIPS {
            self.is_brief = self.due.actions.is_empty()
                && self.wanted.iter().any(|&will| self.habit(will).is_some());
            return now + 1;
        }
        if let Some(other) = self.slips().then(|| self.other_will()).flatten() {
            (self.wanted, self.is_brief) = (vec![other], false);
        }
        self.held.clone_from(&self.wanted);
        let mut script = self.settled.clone();
        script.cues.entry(now).or_default().wills.clone_from(&self.held);
        self.run.follow(script);
        now + 1
    }

    fn draw(&mut self) -> f64 {
        self.key = self.key.at(0);
        self.key.unit()
    }

    fn slips(&mut self) -> bool {
        let slips = self.skill.slips > 0.0 && self.draw() < self.skill.slips;
        self.slips_in_a_row += u32::from(slips);
        slips
    }

    /// One that would fire something now, and is not wanted.
    fn other_will(&mut self) -> Option<Id<Will>> {
        let (net, mut offered) = (self.net, Vec::new());
        let view = View { net, state: &self.run.known_state(net) };
        let is_due = |rule: &Rule| !rule.spends.is_empty() && view.is_due(rule, &mut Known);
        let due: Vec<_> = net.rules.ids().filter(|&it| is_due(&net.rules[it])).collect();
        view.turns_on_offer(&due, &mut Known, &mut offered);
        offered.retain(|&it| {
            !self.wanted.contains(&it) && net.wills[it].is_players() && self.habit(it).is_none()
        });
        offered.get((self.draw() * offered.len() as f64) as usize).copied()
    }

    /// How likely the will is to be on, if one of the author's lines applies to it now.
    fn habit(&self, will: Id<Will>) -> Option<f64> {
        let view = View { net: self.net, state: self.run.state() };
        let mut wants = self.net.players[self.player].written.wants[will.index()].iter();
        wants.find(|want| view.all_hold(&want.tests, &mut Known)).map(|want| want.p)
    }

    /// Has just the wanted wills on, or none, besides the habits. Hands `until` back.
    fn hold(&mut self, are_on: bool, until: Step) -> Step {
        let mut held = std::mem::take(&mut self.held);
        for will in held.drain(..) {
            let habit = self.habit(will);
            let stays = are_on && habit.is_none() && self.wanted.contains(&will);
            if !stays && self.run.is_held(will) && habit != Some(1.0) {
                self.run.set_will(will, false);
            }
        }
        held.extend(self.wanted.iter().filter(|&&will| are_on && self.habit(will).is_none()));
        for &will in &held {
            if !self.run.is_held(will) {
                self.run.set_will(will, true);
            }
        }
        self.held = held;
        until
    }

    /// For the steps from `from` up to now.
    fn write_log(&mut self, from: Step, has_fired: bool) {
        let (net, now) = (self.net, self.now());
        let Some(log) = &mut self.log else { return };
        let cue = Cue { wills: self.held.clone(), ..Cue::default() };
        // A will matters in a step in which nothing fires only if it is what keeps a rule from that.
        if !self.held.is_empty() && (net.turns || restrains(net, &self.held)) {
            log.cues.extend((from..now).map(|step| (step, cue.clone())));
        }
        if has_fired {
            log.cues.insert(now - 1, Cue { winners: self.run.outcome().winners.clone(), ..cue });
        }
    }
}

/// Whether some rule asks that one of the wills be off.
fn restrains(net: &Net, wills: &[Id<Will>]) -> bool {
    let mut found = false;
    for test in net.rules.iter().flat_map(|rule| &rule.open_tests) {
        test.walk(&mut |test, nots| {
            found |= nots % 2 == 1
                && matches!(&test.condition, Condition::Will(it) if wills.contains(it));
        });
    }
    found
}
