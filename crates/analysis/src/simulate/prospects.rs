//! Whether an ending that no run came to is impossible, or only rare.

use std::time::Duration;

use petriplot_engine::net::{Condition, Goal, Habits, Id, Net, Pattern, Rule, Test, Want, Will};
use petriplot_syntax::plot::Expression;
use serde::{Deserialize, Serialize};

use super::{Experiment, PILOT, RunError, Tally, Trial};
use crate::check::{Answer, Inquiry, Polish, Question, Walkthrough};
use crate::explore::Budget;
use crate::host::Context;

/// What the checker may spend on all the endings of a trial, in ticks.
const WORK: u64 = 60_000;
/// A study with more trials than this shares their work out, down to a glance at each. That settles
/// most, such as an ending that needs a will that the player never has.
const FULLY_WORKED: usize = 8;
const GLANCE: u64 = 16_000;
const MEMORY: usize = 64 << 20;

/// Whether the player could come to an ending that no run came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Prospect {
    /// It is proved that no play of theirs does.
    Impossible,
    /// Some play of theirs does.
    Rare,
    /// The checker could not tell.
    Unknown,
}

impl Experiment<'_> {
    /// Asks the checker about the endings that the trial has not seen. `whole` is the number of runs in
    /// all shards, if the trial is one of those.
    ///
    /// The questions share their work, so each answer depends on which others are asked. Those are the
    /// ones that the pilot has not seen, which are the same for every shard.
    pub fn weigh_prospects(
        &self,
        trial: &mut Trial,
        (trials, whole): (usize, Option<u64>),
        context: &Context,
    ) -> Result<(), RunError> {
        let first_run = |tally: &Tally, ending: Id<Goal>| tally.closes[ending.index()].first_run;
        if context.is_cancelled()
            || self.net.endings.ids().all(|it| first_run(&trial.tally, it).is_some())
        {
            return Ok(());
        }
        let pilot = whole.map(|runs| self.pilot(runs, context)).transpose()?;
        let pilot = pilot.as_ref().unwrap_or(&trial.tally);
        let unseen = self
            .net
            .endings
            .ids()
            .filter(|&it| first_run(pilot, it).is_none_or(|run| run >= PILOT));
        let unseen: Vec<_> = unseen.collect();
        let habits = &self.net.players[self.player].written;
        let planner = self.planner.as_deref();
        let net = planner.map_or_else(|| played_by(self.net, habits), |it| it.confined.clone());
        // The checker knows no conditions, and may spend a turn on a will that the player does not
        // want just then. A play that it finds is then no proof. Nor need it be one that a player who
        // aims would choose.
        let is_exact = self.given.is_empty()
            && planner.is_none()
            && !(net.turns && habits.tests().next().is_some());
        let limits = context.quiet().time_limit(Duration::MAX).memory_limit(MEMORY);
        let work = GLANCE.max(WORK / trials.div_ceil(FULLY_WORKED) as u64);
        let questions = unseen.iter().copied().map(Question::Ending).collect();
        let inquiry = Inquiry { questions, polish: Polish::None, work, ..Inquiry::new(&net, None) };
        let mut answers = inquiry.run(&Budget::new(&limits)).answers;
        for ending in unseen {
            let is_playable = |way: &Walkthrough| {
                is_exact && way.steps() <= self.max_steps && keeps_pace(&net, habits, way)
            };
            trial.prospects[ending.index()] =
                match answers.remove(&Question::Ending(ending)).unwrap_or_default() {
                    Answer::No => Prospect::Impossible,
                    Answer::Yes(Some(way)) if is_playable(&way) => Prospect::Rare,
                    _ => Prospect::Unknown,
                };
        }
        Ok(())
    }
}

/// Whether a player with these habits is quick enough to make that play. One with a pace has one
/// will on at a time, and only one that fires an action.
fn keeps_pace(net: &Net, habits: &Habits, way: &Walkthrough) -> bool {
    let Some(pace) = habits.pace.filter(|_| !net.turns) else { return true };
    let is_drawn = |pattern: &Pattern| pattern.age.is_some_and(|it| net.waits[it].law.is_drawn());
    // It does not see a wait run out in the very step.
    let is_foreseen = |rule: &Rule| {
        let mut has_drawn = rule.takes.iter().any(|take| is_drawn(&take.pattern));
        for test in rule.tests() {
            test.walk(&mut |test, _| has_drawn |= test.pattern().is_some_and(is_drawn));
        }
        !has_drawn
    };
    way.beats.iter().all(|beat| match beat.wills[..] {
        [] => true,
        // Where steps are shorter than its pace, it cannot act in each that it likes.
        [will] if net.clock.step >= pace => {
            let mut fired = beat.fired.iter().map(|&rule| &net.rules[rule]);
            fired.any(|rule| rule.spends.contains(&will) && is_foreseen(rule))
        }
        _ => false,
    })
}

/// The plot whose plays are those that a player with these habits can make.
pub fn played_by(net: &Net, habits: &Habits) -> Net {
    let mut played = net.clone();
    for id in net.rules.ids() {
        let rule = &mut played.rules[id];
        let mut tests = std::mem::take(&mut rule.open_tests);
        tests.iter_mut().for_each(|test| confine(test, habits, net.turns));
        rule.state_tests.extend(tests.extract_if(.., |test| !test.is_open()));
        rule.open_tests = tests;
        rule.spends.retain(|will| habits.wants[will.index()].iter().any(|want| want.p > 0.0));
    }
    for id in net.conflicts.ids() {
        played.conflicts[id].tests.iter_mut().for_each(|test| confine(test, habits, net.turns));
    }
    played
}

/// Leaves each will free only where the player may have it on and may have it off.
fn confine(test: &mut Test, habits: &Habits, turns: bool) {
    let span = test.span;
    let made = |condition| Test { span, condition };
    let constant = |holds: bool| Condition::If(Expression::Number(holds.into()));
    let is_on = |will: Id<Will>, otherwise, want: &Want| {
        let then = match want.p {
            0.0 => constant(false),
            1.0 if !turns => constant(true),
            _ => Condition::Will(will),
        };
        if want.tests.is_empty() {
            return then;
        }
        let applies = made(Condition::All(want.tests.clone()));
        let applies_not = made(Condition::Not(applies.clone().into()));
        let cases = [vec![applies, made(then)], vec![applies_not, made(otherwise)]];
        Condition::Any(cases.map(|case| made(Condition::All(case))).into())
    };
    match &mut test.condition {
        &mut Condition::Will(will) => {
            let wants = habits.wants[will.index()].iter();
            test.condition = wants.rfold(constant(false), |rest, want| is_on(will, rest, want));
        }
        Condition::All(tests) | Condition::Any(tests) => {
            tests.iter_mut().for_each(|test| confine(test, habits, turns))
        }
        Condition::Not(test) => confine(test, habits, turns),
        Condition::Has(_) | Condition::Fired { .. } | Condition::Chance(_) | Condition::If(_) => {}
    }
}
