//! Carries a plan out in a run, with some skill. It never changes the plan.

use std::sync::Arc;

use petriplot_engine::net::{Condition, Id, Net, Player, Rule, Skill, Will};
use petriplot_engine::step::{Cue, Halt, Key, Known, Progress, Run, Script, View};
use petriplot_syntax::plot::{NEVER, Step};

use super::plan::{Begins, Plan, Task, mark};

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
        let (plan, cursor, log, held) = Default::default();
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
            held,
            until: 0,
            is_brief: false,
            slips_in_a_row: 0,
            key: Key::new(seed).at(SKILL),
        }
    }

    pub fn now(&self) -> Step {
        self.run.state().now
    }

    pub fn task(&self) -> Option<&Task> {
        self.plan.tasks.get(self.cursor.task)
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

    /// Sets the wills, and returns the step up to which they hold.
    fn choose_wills(&mut self) -> Step {
        let (net, now, plan, cursor) = (self.net, self.now(), Arc::clone(&self.plan), self.cursor);
        let Some(task) = plan.tasks.get(cursor.task).filter(|_| self.slips_in_a_row < MOST_SLIPS)
        else {
            return self.hold(Vec::new(), NEVER);
        };
        match task.begins {
            Begins::At(step) if now < step => return self.hold(Vec::new(), step),
            Begins::After(_, times) if cursor.seen < times => return self.hold(Vec::new(), NEVER),
            Begins::AtOnce | Begins::At(_) | Begins::After(..) => {}
        }
        if task.actions.is_empty() {
            self.is_brief = true;
            return self.hold(task.wills.clone(), now + 1);
        }
        let actions = |is_done: bool| {
            let actions = task.actions.iter().enumerate();
            actions
                .filter(move |it| (cursor.done >> it.0 & 1 == 1) == is_done)
                .map(|it| &net.rules[*it.1])
        };
        let is_spent = |will| {
            let spends = |rule: &Rule| rule.spends.contains(will);
            actions(true).any(spends) && !actions(false).any(spends)
        };
        let wills: Vec<_> = task.wills.iter().filter(|&it| !is_spent(it)).copied().collect();
        if self.skill == Skill::default() || wills.is_empty() {
            return self.hold(wills, NEVER);
        }
        if cursor.acts_at.is_none() {
            let view = View { net, state: &self.run.state().clone() };
            if !actions(false).any(|rule| view.is_due(rule, &mut self.run.luck)) {
                // Nothing can come on offer before the wills could fire it.
                self.hold(wills, NEVER);
                let wake = self.run.next_wake(net).unwrap_or(NEVER);
                return self.hold(Vec::new(), wake.max(now + 1));
            }
            // Rounded by lot, so that the mean does not depend on the length of a step.
            let steps = self.skill.reaction as f64 / net.clock.step as f64;
            self.cursor.acts_at = Some(now + (steps + self.draw()) as Step);
        }
        match self.busy_until() {
            step if now < step => self.hold(Vec::new(), step),
            step if now == step && self.slips() => {
                self.cursor.acts_at = None;
                let other = self.other_will(&wills);
                self.hold(other.into_iter().collect(), now + 1)
            }
            _ => self.hold(wills, NEVER),
        }
    }

    fn choose_turn(&mut self) -> Step {
        let (net, now) = (self.net, self.now());
        let mut wills = self.task().map(|it| it.wills.clone()).unwrap_or_default();
        self.held.clear();
        self.run.follow(self.settled.clone());
        // The player's habits have a turn of their own.
        if self.run.next_wake(net).is_some() || self.slips_in_a_row >= MOST_SLIPS {
            self.is_brief = wills.iter().any(|&will| self.habit(will).is_some());
            return now + 1;
        }
        match self.slips().then(|| self.other_will(&wills)).flatten() {
            Some(other) => wills = vec![other],
            None => self.is_brief = self.task().is_some_and(|it| it.actions.is_empty()),
        }
        self.held.clone_from(&wills);
        let mut script = self.settled.clone();
        script.cues.entry(now).or_default().wills = wills;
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

    /// One that would fire something now, and is not `meant`.
    fn other_will(&mut self, meant: &[Id<Will>]) -> Option<Id<Will>> {
        let (net, mut offered) = (self.net, Vec::new());
        let view = View { net, state: &self.run.known_state(net) };
        let is_due = |rule: &Rule| !rule.spends.is_empty() && view.is_due(rule, &mut Known);
        let due: Vec<_> = net.rules.ids().filter(|&it| is_due(&net.rules[it])).collect();
        view.turns_on_offer(&due, &mut Known, &mut offered);
        offered.retain(|&it| {
            !meant.contains(&it) && net.wills[it].is_players() && self.habit(it).is_none()
        });
        offered.get((self.draw() * offered.len() as f64) as usize).copied()
    }

    /// How likely the will is to be on, if one of the author's lines applies to it now.
    fn habit(&self, will: Id<Will>) -> Option<f64> {
        let view = View { net: self.net, state: self.run.state() };
        let mut wants = self.net.players[self.player].written.wants[will.index()].iter();
        wants.find(|want| view.all_hold(&want.tests, &mut Known)).map(|want| want.p)
    }

    /// Has just these on, besides the habits. Hands `until` back.
    fn hold(&mut self, mut wills: Vec<Id<Will>>, until: Step) -> Step {
        wills.retain(|&will| self.habit(will).is_none());
        for will in std::mem::take(&mut self.held) {
            if !wills.contains(&will) && self.run.is_held(will) && self.habit(will) != Some(1.0) {
                self.run.set_will(will, false);
            }
        }
        for &will in &wills {
            if !self.run.is_held(will) {
                self.run.set_will(will, true);
            }
        }
        self.held = wills;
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
