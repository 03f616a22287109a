//! Tells what matters in a play from the world's routine, by a dynamic backward slice.
//!
//! A firing depends on those that last made its tests hold. What is kept is the player's moves, and
//! what they and the goal depend on.

use std::collections::BTreeMap;
use std::ops::Range;

use petriplot_engine::net::{Cell, Condition, Id, Net, Rule, Test};
use petriplot_engine::step::{Known, Outcome, Progress, Run, State, View};
use petriplot_syntax::plot::{Resolve, Step};

use super::Walkthrough;
use super::logic::has;

/// An action that fires so often is routine. It is kept only where a move or the goal waits for it.
const OFTEN: usize = 3;

/// One firing of a play.
#[derive(Debug)]
pub struct Firing {
    pub step: Step,
    pub rule: Id<Rule>,
    pub luck: Option<Luck>,
    /// Whether it fires on a will or an answer, or is an instant one that follows from that.
    pub is_chosen: bool,
    pub matters: bool,
    /// The places of the firings that it depends on.
    pub after: Vec<usize>,
}

/// What went the play's way in a firing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Luck {
    /// A chance came up, or it won a conflict.
    Fires,
    /// A drawn wait was over.
    Timing,
}

/// The firings of a play, and the places of those that its `goal` depends on directly.
pub struct Causes {
    pub firings: Vec<Firing>,
    pub of_goal: Vec<usize>,
}

/// A single test, or a variable that is read.
struct Watched {
    /// None for a variable.
    test: Option<Test>,
    /// How it has to come out.
    helps: bool,
    holds: bool,
    /// The firings that last changed it.
    since: Vec<usize>,
    cells: Vec<Cell>,
}

struct Tracker<'a> {
    net: &'a Net,
    watched: Vec<Watched>,
    by_cell: BTreeMap<Cell, Vec<usize>>,
    /// What each rule that fires reads, and the cells that it can change.
    rules: BTreeMap<Id<Rule>, (Range<usize>, Vec<Cell>)>,
    firings: Vec<Firing>,
}

impl Causes {
    /// For a play from the beginning of the story. With no `goal`, it is the last step that matters.
    pub fn of(net: &Net, way: &Walkthrough, goal: Option<&[Test]>) -> Self {
        let mut run = Run::scripted(net, way.script.clone());
        let (watched, by_cell, rules, firings) = Default::default();
        let mut tracker = Tracker { net, watched, by_cell, rules, firings };
        let of_goal = tracker.watch(goal.unwrap_or_default(), Vec::new(), run.state());
        way.beats
            .iter()
            .flat_map(|beat| &beat.fired)
            .for_each(|&it| tracker.watch_rule(it, run.state()));
        let mut before = run.state().cells.clone();
        while run.advance(net, way.steps()) == Ok(Progress::Fired) {
            tracker.step(run.outcome(), &before, run.state(), way);
            before.clone_from(&run.state().cells);
        }
        let mut of_goal = tracker.enablers(of_goal);
        let firings = tracker.firings;
        if goal.is_none() {
            of_goal.extend((0..firings.len()).filter(|&at| firings[at].step == way.steps() - 1));
        }
        let mut causes = Self { firings, of_goal };
        causes.mark(net);
        causes
    }

    fn mark(&mut self, net: &Net) {
        let mut counts = vec![0; net.rules.len()];
        self.firings.iter().for_each(|it| counts[it.rule.index()] += 1);
        // For each firing that is needed, how many others lie between it and a move or the goal.
        let mut distances = vec![usize::MAX; self.firings.len()];
        self.of_goal.iter().for_each(|&at| distances[at] = 1);
        for (at, firing) in self.firings.iter_mut().enumerate().rev() {
            if firing.is_chosen {
                distances[at] = 0;
            }
            // What a hidden action waits for counts as what the next one does.
            let onward =
                distances[at].saturating_add(usize::from(!net.rules[firing.rule].is_hidden));
            firing.after.iter().for_each(|&it| distances[it] = distances[it].min(onward));
            let is_rare = counts[firing.rule.index()] < OFTEN || firing.luck == Some(Luck::Fires);
            firing.matters |= distances[at] <= 1 || (distances[at] < usize::MAX && is_rare);
        }
        // An outcome is told with its action.
        for at in 0..self.firings.len() {
            let Firing { step, rule, luck, .. } = self.firings[at];
            let name = net.rules[rule].origin.name.rsplit('.').next();
            let is_owner = |it: &Firing| {
                it.matters && net.outcomes(it.rule).any(|outcome| Some(outcome.0) == name)
            };
            if luck.is_none()
                && net.rules[rule].is_instant
                && self.firings[..at].iter().rev().take_while(|it| it.step == step).any(is_owner)
            {
                (self.firings[at].matters, self.firings[at].luck) = (true, Some(Luck::Fires));
            }
        }
    }
}

impl Tracker<'_> {
    fn watch_rule(&mut self, id: Id<Rule>, state: &State) {
        if self.rules.contains_key(&id) {
            return;
        }
        let rule = &self.net.rules[id];
        let (takes, footprint) =
            (rule.takes.iter().map(|it| has(it.pattern.clone())), rule.footprint());
        let tests: Vec<Test> = rule.tests().cloned().chain(takes).collect();
        let mut read = Vec::new();
        footprint.sets.iter().for_each(|it| it.1.each_variable(&mut |&cell| read.push(cell)));
        let watched = self.watch(&tests, read, state);
        self.rules.insert(id, (watched, footprint.changes(self.net)));
    }

    fn watch(&mut self, tests: &[Test], variables: Vec<Cell>, state: &State) -> Range<usize> {
        let first = self.watched.len();
        let mut add = |test: Option<Test>, helps, cells: Vec<Cell>| {
            cells
                .iter()
                .for_each(|&it| self.by_cell.entry(it).or_default().push(self.watched.len()));
            let holds = test.as_ref().is_none_or(|it| holds_at_any_age(self.net, it, state));
            self.watched.push(Watched { test, helps, holds, since: Vec::new(), cells });
        };
        super::logic::rewritten(tests, &mut |leaf, helps| {
            let mut cells = Vec::new();
            leaf.each_cell(|cell| cells.push(cell));
            add(Some(leaf.clone()), helps, cells);
            leaf.clone()
        });
        variables.into_iter().for_each(|cell| add(None, true, vec![cell]));
        first..self.watched.len()
    }

    fn enablers(&self, watched: Range<usize>) -> Vec<usize> {
        let met = self.watched[watched].iter().filter(|it| it.holds == it.helps);
        met.flat_map(|it| &it.since).copied().collect()
    }

    fn step(&mut self, outcome: &Outcome, before: &[i64], state: &State, way: &Walkthrough) {
        let (net, step, first) = (self.net, state.now - 1, self.firings.len());
        let beat = &way.beats[way.beats.partition_point(|beat| beat.step < step)];
        for &rule in &outcome.fired {
            let watched = self.rules[&rule].0.clone();
            let mut after = self.enablers(watched.clone());
            if net.rules[rule].is_instant {
                self.watched[watched]
                    .iter()
                    .for_each(|it| after.extend(self.writers(first, &it.cells)));
            }
            let luck = luck(net, rule, outcome, way, step);
            let is_chosen = net.rules[rule].spends.iter().any(|it| beat.wills.contains(it))
                || beat.answers.iter().any(|it| it.1 == rule)
                || after.iter().any(|&it| it >= first && self.firings[it].is_chosen);
            self.firings.push(Firing { step, rule, luck, is_chosen, matters: false, after });
        }
        let arrived: Vec<Cell> = outcome.arrived.iter().map(|put| put.kind.index()).collect();
        let written = outcome.fired.iter().flat_map(|rule| &self.rules[rule].1);
        let changed = written.filter(|&&it| before[it] != state.cells[it] || arrived.contains(&it));
        let mut touched: Vec<usize> =
            changed.filter_map(|it| self.by_cell.get(it)).flatten().copied().collect();
        touched.sort_unstable();
        touched.dedup();
        for at in touched {
            let Watched { test, holds: held, cells, .. } = &self.watched[at];
            let holds = test.as_ref().is_none_or(|it| holds_at_any_age(net, it, state));
            let is_renewed = test
                .as_ref()
                .is_none_or(|it| it.is_timed() && cells.iter().any(|it| arrived.contains(it)));
            if holds != *held || is_renewed {
                self.watched[at].since = self.writers(first, cells).collect();
                self.watched[at].holds = holds;
            }
        }
    }

    /// The firings from `first` on that can change one of the `cells`.
    fn writers(&self, first: usize, cells: &[Cell]) -> impl Iterator<Item = usize> {
        (first..self.firings.len()).filter(move |&at| {
            let written = &self.rules[&self.firings[at].rule].1;
            cells.iter().any(|cell| written.binary_search(cell).is_ok())
        })
    }
}

fn holds_at_any_age(net: &Net, test: &Test, state: &State) -> bool {
    let view = View { net, state };
    match test.pattern() {
        Some(pattern) => view.count_at_any_age(pattern) >= pattern.count.into(),
        None => view.holds(test, &mut Known),
    }
}

fn luck(net: &Net, id: Id<Rule>, outcome: &Outcome, way: &Walkthrough, step: Step) -> Option<Luck> {
    let (rule, cue) = (&net.rules[id], way.script.cues.get(&step));
    let is_drawn = |wait: Option<Id<_>>| wait.is_some_and(|wait| net.waits[wait].law.is_drawn());
    let mut waited = rule.takes.iter().any(|take| is_drawn(take.pattern.age));
    let mut won = outcome
        .winners
        .iter()
        .any(|it| it.1 == id && net.conflicts[it.0].resolve == Resolve::Random);
    for test in rule.tests() {
        test.walk(&mut |test, nots| {
            waited |= nots % 2 == 0 && test.pattern().is_some_and(|it| is_drawn(it.age));
            if let Condition::Chance(chance) = test.condition {
                won |= cue.is_some_and(|cue| cue.chances.contains(&(chance, true)));
            }
        });
    }
    won.then_some(Luck::Fires).or(waited.then_some(Luck::Timing))
}
