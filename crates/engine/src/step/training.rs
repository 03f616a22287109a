//! Trains a simulated player to reach an ending, by the cross-entropy method.
//!
//! Each round plays some *rehearsals* with random settings of the parameters, and shifts each
//! parameter's odds towards the settings of the best. The seeds are fixed and the effort is counted
//! in steps, so a plot gives the same player everywhere.

use petriplot_syntax::plot::{MAX_STEPS, Resolve};

use super::luck::Key;
use super::{Known, Progress, Run, View, Wills};
use crate::net::{Condition, Goal, Habits, Id, Net, Pattern, Player, Rule, Test, Want, Will};

/// What a parameter can be set to. The middle ones let one will wait for another.
const SETTINGS: [f64; 4] = [0.0, 0.03, 0.25, 1.0];
/// Stands for 0 in an answer's weight, since one of the rivals must be picked.
const DISLIKED: f64 = 1e-12;

const ROUNDS: u64 = 60;
/// A round plays the most rehearsals, but stops after the fewest once it has used up its steps.
const MOST_REHEARSALS: usize = 1000;
const FEWEST_REHEARSALS: usize = 50;
const STEPS_OF_ROUND: usize = 60_000;
/// A rehearsal is broken off after so many steps in which something fired.
const LONGEST_REHEARSAL: usize = 2000;
/// The share of a round's rehearsals that are learnt from, ties aside, and the learning rate.
const BEST_SHARE: f64 = 0.15;
const LEARNING_RATE: f64 = 0.6;
/// With more parameters than this, one for each action is more than the rehearsals can settle.
const MAX_PARAMETERS: usize = 64;

/// The habits that a player plays by. One who aims at an ending is trained first, for a second or
/// so.
pub fn habits(net: &Net, player: Id<Player>) -> &Habits {
    let Player { written, aims, practised, .. } = &net.players[player];
    let Some(aim) = *aims else { return written };
    practised.get_or_init(|| {
        let training = Training { net, written, aim, helps: helpful_rules(net, aim) };
        let (by_will, by_action) = (training.parameters(false), training.parameters(true));
        let is_worth_it = (by_will.len() + 1..=MAX_PARAMETERS).contains(&by_action.len());
        let plain = training.learn(&by_will);
        let fine = is_worth_it.then(|| training.learn(&by_action));
        fine.filter(|fine| fine.0 > plain.0).unwrap_or(plain).1
    })
}

enum Parameter {
    /// A will, wanted whenever these tests hold.
    Wants(Id<Will>, Vec<Test>),
    Likes(Id<Rule>),
}

/// Whether a rehearsal came to the ending; if not, how many of the ending's tests held, and how
/// many different rules fired that lead towards it.
type Score = (bool, usize, usize);

struct Training<'a> {
    net: &'a Net,
    written: &'a Habits,
    aim: Id<Goal>,
    helps: Vec<bool>,
}

impl Training<'_> {
    /// The author's own habits go first, so the parameters only act where those say nothing.
    fn parameters(&self, by_action: bool) -> Vec<Parameter> {
        let net = self.net;
        let mut parameters = Vec::new();
        for will in net.wills.ids() {
            let rules = net.rules.ids().filter(|&rule| net.rules[rule].spends.contains(&will));
            if by_action && rules.clone().count() > 1 {
                parameters.extend(rules.map(|rule| Parameter::Wants(will, in_sight(net, rule))));
            }
            parameters.push(Parameter::Wants(will, Vec::new()));
        }
        let asked = net.conflicts.iter().filter(|conflict| conflict.resolve == Resolve::Ask);
        let mut rivals: Vec<_> = asked.flat_map(|conflict| conflict.between.clone()).collect();
        rivals.sort_unstable();
        rivals.dedup();
        parameters.into_iter().chain(rivals.into_iter().map(Parameter::Likes)).collect()
    }

    fn habits(&self, parameters: &[Parameter], settings: &[usize]) -> Habits {
        let mut habits = self.written.clone();
        for (parameter, p) in parameters.iter().zip(settings.iter().map(|&it| SETTINGS[it])) {
            match parameter {
                Parameter::Wants(will, tests) => {
                    habits.wants[will.index()].push(Want { tests: tests.clone(), p })
                }
                Parameter::Likes(rule) => habits.likes[rule.index()] = p.max(DISLIKED),
            }
        }
        habits
    }

    /// The share of the last round's rehearsals that reached the ending, and the habits learnt.
    fn learn(&self, parameters: &[Parameter]) -> (f64, Habits) {
        let mut run = Run::new(self.net, 0, Wills::Simulated(Player::idle()));
        run.bound(0);
        let mut odds = vec![[1.0 / SETTINGS.len() as f64; SETTINGS.len()]; parameters.len()];
        for round in 0..ROUNDS {
            let draw = |key: Key| {
                odds.iter()
                    .zip(0..)
                    .map(|(odds, parameter)| pick(odds, key.at(parameter).unit()))
                    .collect()
            };
            let mut rehearsals = self.round(&mut run, parameters, round, draw);
            rehearsals.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
            let bar = rehearsals[(rehearsals.len() as f64 * BEST_SHARE) as usize].0;
            // Where most tie for last place, it is the others that have something to teach.
            let is_shared = bar == rehearsals[rehearsals.len() - 1].0 && bar < rehearsals[0].0;
            rehearsals.retain(|&(score, _)| score > bar || (score == bar && !is_shared));
            odds.iter_mut().flatten().for_each(|odds| *odds *= 1.0 - LEARNING_RATE);
            for (_, settings) in &rehearsals {
                for (odds, &setting) in odds.iter_mut().zip(settings) {
                    odds[setting] += LEARNING_RATE / rehearsals.len() as f64;
                }
            }
        }
        let likeliest = |odds: &[f64; _]| {
            (0..SETTINGS.len()).max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap_or(0)
        };
        let settings: Vec<usize> = odds.iter().map(likeliest).collect();
        let last = self.round(&mut run, parameters, ROUNDS, |_| settings.clone());
        let won = last.iter().filter(|(score, _)| score.0).count();
        (won as f64 / last.len() as f64, self.habits(parameters, &settings))
    }

    fn round(
        &self,
        run: &mut Run,
        parameters: &[Parameter],
        round: u64,
        draw: impl Fn(Key) -> Vec<usize>,
    ) -> Vec<(Score, Vec<usize>)> {
        let (mut rehearsals, mut steps) = (Vec::new(), 0);
        while rehearsals.len() < FEWEST_REHEARSALS
            || (rehearsals.len() < MOST_REHEARSALS && steps < STEPS_OF_ROUND)
        {
            let number = round * MOST_REHEARSALS as u64 + rehearsals.len() as u64;
            let settings = draw(Key::new(!number));
            run.restart(self.net, number);
            run.adopt(self.habits(parameters, &settings));
            rehearsals.push((self.rehearse(run, &mut steps), settings));
        }
        rehearsals
    }

    fn rehearse(&self, run: &mut Run, steps: &mut usize) -> Score {
        let (net, mut unfired, mut helped) = (self.net, self.helps.clone(), 0);
        for _ in 0..LONGEST_REHEARSAL {
            match run.advance(net, MAX_STEPS) {
                Ok(Progress::Fired) => *steps += 1,
                Ok(Progress::Ended(ending)) if ending == self.aim => return (true, 0, 0),
                _ => break,
            }
            for rule in &run.outcome().fired {
                helped += usize::from(std::mem::take(&mut unfired[rule.index()]));
            }
        }
        let view = View { net, state: run.state() };
        let held = |test: &&Test| view.holds(test, &mut Known);
        (false, net.endings[self.aim].tests.iter().filter(held).count(), helped)
    }
}

fn pick(odds: &[f64], mut left: f64) -> usize {
    let passes = |odds: &f64| {
        left -= odds;
        left < 0.0
    };
    odds.iter().position(passes).unwrap_or(odds.len() - 1)
}

/// Tests that hold while a rule's tokens are there, and all else that no waiting can change.
fn in_sight(net: &Net, id: Id<Rule>) -> Vec<Test> {
    let rule = &net.rules[id];
    let test = |condition| Test { span: rule.origin.span, condition };
    let takes = rule.takes.iter().map(|take| Pattern { age: None, ..take.pattern.clone() });
    let used_up =
        rule.fired.zip(rule.times).map(|(cell, times)| Condition::Fired { rule: id, cell, times });
    let timeless = rule.state_tests.iter().filter(|it| !it.is_timed()).cloned();
    let asked = takes.map(Condition::Has).chain(used_up.map(|it| Condition::Not(test(it).into())));
    asked.map(test).chain(timeless).collect()
}

/// For each rule, whether it makes something that the ending asks for, or that such a rule does.
fn helpful_rules(net: &Net, aim: Id<Goal>) -> Vec<bool> {
    let mut makers = vec![Vec::new(); net.tested_cells];
    for (id, rule) in net.rules.entries() {
        let footprint = rule.footprint();
        footprint
            .filled()
            .into_iter()
            .chain(footprint.counters(net))
            .for_each(|cell| makers[cell].push(id));
    }
    let ask = |test: &Test, cells: &mut Vec<_>| {
        test.walk(&mut |test, nots| match &test.condition {
            Condition::Has(pattern) if nots % 2 == 0 => cells.extend(pattern.cells()),
            Condition::Fired { cell, .. } if nots % 2 == 0 => cells.push(*cell),
            Condition::If(test) => test.each_variable(&mut |&cell| cells.push(cell)),
            Condition::Has(_)
            | Condition::Will(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => {}
        })
    };
    let (mut helps, mut wanted) = (vec![false; net.rules.len()], Vec::new());
    net.endings[aim].tests.iter().for_each(|test| ask(test, &mut wanted));
    while let Some(cell) = wanted.pop() {
        for id in std::mem::take(&mut makers[cell]) {
            if !std::mem::replace(&mut helps[id.index()], true) {
                let rule = &net.rules[id];
                rule.tests().for_each(|test| ask(test, &mut wanted));
                wanted.extend(rule.takes.iter().flat_map(|take| take.pattern.cells()));
                wanted.extend(&rule.reads);
            }
        }
    }
    helps
}
