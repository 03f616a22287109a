//! Whether an ending that no run came to is impossible, or only rare.

use std::time::Duration;

use petriplot_engine::net::{Condition, Habits, Id, Net, Pattern, Rule, Test, Want, Will};
use petriplot_engine::step::habits;
use petriplot_syntax::plot::Expression;
use serde::{Deserialize, Serialize};

use super::{Close, Experiment, Subject, Trial};
use crate::check::{Answer, Inquiry, Polish, Question, Walkthrough};
use crate::explore::Budget;
use crate::host::Context;

/// What the checker may spend on one ending, in ticks. A glance settles most, such as one that
/// needs a will that the player never has.
const GLANCE: u64 = 8_000;
const WORK: u64 = 800_000;
/// A sweep with more trials than this shares their work out, and so does a plot with more endings.
const FULLY_WORKED: usize = 32;
/// Those endings together get as much as so many would alone.
const SHARES: u64 = 2;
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
    /// Asks the checker about each ending that the trial has not seen. What it may spend on one
    /// does not depend on the others, so every shard gets the same answer.
    pub fn weigh_prospects(&self, trial: &mut Trial, trials: usize, context: &Context) {
        let is_unseen =
            |&it: &Id<_>| trial.tally.share(Subject::Close(Close::Ended(it))).count == 0;
        let unseen: Vec<_> = self.net.endings.ids().filter(is_unseen).collect();
        if unseen.is_empty() {
            return;
        }
        let habits = habits(self.net, self.player);
        let net = played_by(self.net, habits);
        // The checker knows no conditions, and may spend a turn on a will that the player does not
        // want just then. A play that it finds is then no proof.
        let is_exact = self.given.is_empty() && !(net.turns && habits.tests().next().is_some());
        let limits = context.quiet().time_limit(Duration::MAX).memory_limit(MEMORY);
        let works = [GLANCE, WORK / trials.div_ceil(FULLY_WORKED) as u64];
        // Each inquiry costs as much as the plot is long, so many endings share one.
        let mut shared = (net.endings.len() > FULLY_WORKED).then(|| {
            let (questions, work) =
                (net.endings.ids().map(Question::Ending).collect(), works[1] * SHARES);
            let inquiry =
                Inquiry { questions, polish: Polish::None, work, ..Inquiry::new(&net, None) };
            inquiry.run(&Budget::new(&limits)).answers
        });
        for ending in unseen.into_iter().take_while(|_| !context.is_cancelled()) {
            let question = Question::Ending(ending);
            let ask = |work| {
                let inquiry =
                    Inquiry { polish: Polish::None, work, ..Inquiry::new(&net, Some(question)) };
                inquiry.run(&Budget::new(&limits)).answers.remove(&question)
            };
            let mut answers = works.into_iter().filter_map(ask);
            let answer = match &mut shared {
                Some(shared) => shared.remove(&question),
                None => answers.find(|it| matches!(it, Answer::No | Answer::Yes(_))),
            };
            trial.prospects[ending.index()] = match answer.unwrap_or_default() {
                Answer::No => Prospect::Impossible,
                Answer::Yes(Some(way))
                    if is_exact
                        && way.steps() <= self.max_steps
                        && keeps_pace(&net, habits, &way) =>
                {
                    Prospect::Rare
                }
                _ => Prospect::Unknown,
            };
        }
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
fn played_by(net: &Net, habits: &Habits) -> Net {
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
