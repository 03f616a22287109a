//! The lists that a local search starts with, and the changes that it tries.

use petriplot_engine::step::View;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::tasks::Task;
use super::{Attempt, Search, Stage};
use crate::check::Want;
use crate::check::search::schedule::horizon;

#[derive(Clone, Copy)]
enum Edit {
    /// One or all of the tasks that the relaxed plan has at that point.
    AddPlanned,
    Add,
    Remove,
    Move,
    Repeat,
    /// Makes one more of a thing that takes several different tasks.
    RepeatEach,
    Luck,
    Pause,
}

/// With their weights. Those that suit an empty list come first.
const EDITS: [(Edit, u32); 8] = [
    (Edit::AddPlanned, 3),
    (Edit::Add, 5),
    (Edit::Remove, 3),
    (Edit::Move, 3),
    (Edit::Repeat, 2),
    (Edit::RepeatEach, 1),
    (Edit::Luck, 1),
    (Edit::Pause, 2),
];

impl Search<'_, '_, '_> {
    /// What the player does in the play to some other goal, or else nothing.
    pub(super) fn of_a_known_way(&mut self) -> Vec<Task> {
        let (plays, mut tasks) = (&mut *self.plays, Vec::new());
        let way = plays
            .ways
            .get(plays.rng.random_range(0..=plays.ways.len()))
            .cloned()
            .unwrap_or_default();
        let (is_timed, travels, mut last) =
            (plays.rng.random_bool(0.4), plays.rng.random_bool(0.3), plays.start.now);
        for next in way.moves() {
            for &want in next.wants.iter().filter(|it| self.pool.binary_search(&it.rule).is_ok()) {
                if travels || !self.routes.is_travel[want.rule.index()] {
                    let pause = if is_timed { next.at - last } else { 0 };
                    tasks.push(Task { want, pause, seed: next.seed, is_new: false });
                    last = next.at;
                }
            }
        }
        tasks
    }

    /// Makes one change to the `tasks`, which are those of the `known` attempt or nearly so.
    pub(super) fn edit(&mut self, tasks: &mut Vec<Task>, known: &Attempt) {
        let rng = &mut self.plays.rng;
        // What comes after the play was nearest can only help from there.
        let end = (known.best.1 + 1).min(tasks.len());
        let mut place = |end: usize| match rng.random_bool(0.65) {
            true => rng.random_range(0..=end),
            false => end.saturating_sub(rng.random_range(0..4)),
        };
        let (to, one, other) = (place(end), place(end), place(end));
        let one = one.min(tasks.len().saturating_sub(1));
        let span = horizon(self.plays.net, self.plays.start) - self.plays.start.now;
        let pause = (rng.random_range(0..=span.max(8) / 4) >> rng.random_range(0..6)) + 1;
        let possible = &EDITS[..if tasks.is_empty() { 2 } else { EDITS.len() }];
        match possible.choose_weighted(rng, |it| it.1).map_or(Edit::Add, |it| it.0) {
            Edit::AddPlanned => {
                let stage = &known.stages[to.min(known.stages.len() - 1)];
                let is_task = |it: &&Want| {
                    self.pool.binary_search(&it.rule).is_ok()
                        && !self.routes.is_travel[it.rule.index()]
                };
                let wants = Vec::from_iter(stage.plan.iter().filter(is_task).rev());
                let all = Vec::from_iter(wants.iter().map(|&&want| Task {
                    want,
                    pause: 0,
                    seed: rng.next_u32(),
                    is_new: true,
                }));
                let some = if rng.random_bool(0.3) {
                    all
                } else {
                    all.choose(rng).into_iter().copied().collect()
                };
                tasks.splice(to..to, some);
            }
            Edit::Add => {
                let pause = if rng.random_bool(0.15) { pause } else { 0 };
                let task = self.some_task(&known.stages[to.min(known.stages.len() - 1)]);
                tasks.insert(to, Task { pause, ..task });
            }
            Edit::Remove => _ = tasks.remove(one),
            Edit::Move => {
                let length = [1, 1, 2, 3][rng.random_range(0..4)].min(tasks.len() - one);
                let moved = Vec::from_iter(tasks.drain(one..one + length));
                let to = if rng.random() {
                    other
                } else {
                    (one + rng.random_range(0..5)).saturating_sub(2)
                };
                let to = to.min(tasks.len());
                tasks.splice(to..to, moved);
            }
            Edit::Repeat => {
                let again = tasks[one..(one + rng.random_range(1..5)).min(tasks.len())].to_vec();
                let to = if rng.random() { to } else { one };
                tasks.splice(to..to, again);
            }
            Edit::RepeatEach => {
                let mut seen = Vec::new();
                *tasks = Vec::from_iter(tasks.iter().flat_map(|&task| {
                    let is_first = !seen.contains(&task.want.rule);
                    seen.push(task.want.rule);
                    [
                        Some(task),
                        (is_first && rng.random_bool(0.85)).then_some(Task { pause: 0, ..task }),
                    ]
                    .into_iter()
                    .flatten()
                }));
            }
            Edit::Luck => tasks[one].seed = rng.next_u32(),
            Edit::Pause => {
                let was = tasks[one].pause;
                tasks[one].pause = [0, pause, was + pause / 4 + 1, (was - pause / 4 - 1).max(0)]
                    [rng.random_range(0..4)];
            }
        }
    }

    /// Often one that can be done from that stage on.
    fn some_task(&mut self, stage: &Stage) -> Task {
        stage.at.restore(&mut self.at);
        let (plays, mut variants) = (&mut *self.plays, Vec::new());
        let view = View { net: plays.net, state: &self.at.state };
        let mut tries = if plays.rng.random_bool(0.6) { 1 } else { 8 };
        loop {
            let rule = self.pool[plays.rng.random_range(0..self.pool.len())];
            if self.routes.is_travel[rule.index()] && plays.rng.random_bool(0.7) {
                continue;
            }
            variants.clear();
            plays.variants(view.state, rule, &mut variants);
            let want = variants[plays.rng.random_range(0..variants.len())];
            let task = Task { want, pause: 0, seed: plays.rng.next_u32(), is_new: true };
            tries -= 1;
            if tries == 0 || plays.needs_of(plays.model, (task, view), self.routes).is_ok() {
                return task;
            }
        }
    }
}
