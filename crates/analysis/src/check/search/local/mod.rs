//! Local search over lists of things to do, by late acceptance hill-climbing.
//!
//! It takes a play that falls short, edits what the player does, and keeps the edit if the new play
//! comes as near to the goal. It judges by whole plays, so it sees what no estimate does: that a
//! purchase pays days later, or that a fire has to be fed.

mod edits;
mod play;
mod routes;
mod tasks;

use std::rc::Rc;

use petriplot_engine::net::{Id, Rule};
use petriplot_syntax::plot::Step;
use rand::RngExt;
use rand::seq::IndexedRandom;

pub use self::routes::Routes;
use self::tasks::Task;
use super::position::Stored;
use super::{Plays, Position};
use crate::check::relax::Heuristic;
use crate::check::{Findings, Method, Question, Want};
use crate::explore::{Budget, Limit};

/// It starts over after so many edits that came no nearer, or as many as it took to come that near.
const PATIENCE: usize = 500;

/// It starts with the best of so many lists.
const FIRST_LISTS: usize = 3;

/// Each start takes one of these for how far back an attempt is compared, and for what all the
/// waiting counts in the units of an estimate. No one suits every plot.
const HISTORIES: [usize; 3] = [1, 4, 16];
const WAITING: [u64; 3] = [256, 1024, 4096];

/// How likely a longer list is kept that is no better. It may prepare for the next edit.
const CHANCE_OF_THE_NEEDLESS: f64 = 0.3;

/// A list is cut off so many tasks after twice as many as brought it nearest, and at the most.
const SPARE_TASKS: usize = 40;
const MOST_TASKS: usize = 400;

/// How near a play has come, and when it would then arrive. The less, the better.
type Rating = (u64, Step);

/// The play as a task is taken up.
struct Stage {
    at: Stored,
    plan: Vec<Want>,
    /// Of the play so far, and the task during which it was that near.
    best: (Rating, usize),
    failures: u32,
}

#[derive(Clone, Default)]
struct Attempt {
    tasks: Vec<Task>,
    /// By task, as far as the play got.
    stages: Vec<Rc<Stage>>,
    best: (Rating, usize),
}

/// A search that can be taken up again.
#[derive(Default)]
pub struct LocalSearch {
    current: Attempt,
    /// The ratings of the latest attempts that were kept.
    history: Vec<Rating>,
    starts: usize,
    /// The edits since it last started over, and how many had been made when it came nearest.
    edits: usize,
    record: (Rating, usize),
    /// What all the waiting counts for, in the units of an estimate, and how many steps it is.
    waiting: (u64, Step),
}

struct Search<'s, 'a, 'h> {
    plays: &'s mut Plays<'a>,
    question: Question,
    heuristic: &'s mut Heuristic<'h>,
    routes: &'s mut Routes,
    findings: &'s mut Findings,
    budget: Budget,
    waiting: (u64, Step),
    /// What the player or luck can do.
    pool: Vec<Id<Rule>>,
    at: Position,
}

enum Halt {
    Arrived,
    Stopped,
}

impl From<Limit> for Halt {
    fn from(_: Limit) -> Self {
        Self::Stopped
    }
}

impl LocalSearch {
    /// Looks for a play to the goal of `question`, which is the same each time.
    pub fn go_on(
        &mut self,
        (plays, question): (&mut Plays, Question),
        heuristic: &mut Heuristic,
        findings: &mut Findings,
        budget: &Budget,
    ) {
        if plays.view(&plays.start()).ending().is_some() {
            return;
        }
        plays.method = Method::Guided;
        let (model, mut routes) = (plays.model, plays.routes.take());
        let pool = model
            .rules()
            .filter(|(id, it)| it.ready.is_avoidable() && !model.net.rules[*id].is_instant);
        let mut search = Search {
            pool: pool.map(|it| it.0).collect(),
            routes: routes.get_or_insert_with(|| Routes::new(model)),
            at: plays.start(),
            // An attempt that was cut short would be lost.
            budget: budget.ration(u64::MAX, budget.memory()),
            waiting: self.waiting,
            plays: &mut *plays,
            question,
            heuristic,
            findings,
        };
        search.heuristic.vary(self.tactics());
        while u64::MAX - search.budget.work() < budget.work() && !search.pool.is_empty() {
            let is_stale =
                self.history.is_empty() || self.edits > self.record.1 + self.record.1.max(PATIENCE);
            let end = if is_stale { self.start_over(&mut search) } else { self.edit(&mut search) };
            if matches!(end, Err(Halt::Arrived)) {
                search.plays.note_way(&search.at);
            }
            if end.is_err() {
                break;
            }
        }
        plays.routes = routes;
    }

    /// One of those in which all progress towards a number counts.
    fn tactics(&self) -> usize {
        4 * (self.starts / 2) + self.starts % 2
    }

    fn start_over(&mut self, search: &mut Search) -> Result<(), Halt> {
        (self.starts, self.history) = (self.starts + 1, Vec::new());
        search.heuristic.vary(self.tactics());
        let (start, plays) = (search.plays.start(), &mut *search.plays);
        let steps = search.heuristic.soonest(&start.state).unwrap_or(0);
        self.waiting = (WAITING.choose(&mut plays.rng).copied().unwrap_or(0), steps + 16);
        search.waiting = self.waiting;
        let mut best: Option<Attempt> = None;
        for _ in 0..FIRST_LISTS {
            let tasks = search.of_a_known_way();
            let attempt = search.play(Attempt { tasks, ..Attempt::default() })?;
            best = best.filter(|it| it.best <= attempt.best).or(Some(attempt));
        }
        self.current = best.unwrap_or_default();
        let length = HISTORIES.choose(&mut search.plays.rng).copied().unwrap_or(1);
        self.history = vec![self.current.best.0; length];
        (self.edits, self.record) = (0, (self.current.best.0, 0));
        Ok(())
    }

    fn edit(&mut self, search: &mut Search) -> Result<(), Halt> {
        let mut tasks = self.current.tasks.clone();
        for _ in 0..[1, 1, 1, 2, 2, 3][search.plays.rng.random_range(0..6)] {
            search.edit(&mut tasks, &self.current);
        }
        tasks.truncate(MOST_TASKS.min(2 * self.current.best.1 + SPARE_TASKS));
        if tasks == self.current.tasks {
            self.edits += 1;
            return Ok(search.budget.spend(search.plays.cost)?);
        }
        let kept = tasks.iter().zip(&self.current.tasks).take_while(|it| it.0 == it.1).count();
        let stages = self.current.stages.iter().take(kept + 1).cloned().collect();
        let attempt = search.play(Attempt { tasks, stages, ..Attempt::default() })?;
        let place = self.edits % self.history.len();
        let is_longer =
            attempt.best.0 == self.current.best.0 && attempt.tasks.len() > self.current.tasks.len();
        let is_needless = is_longer && !search.plays.rng.random_bool(CHANCE_OF_THE_NEEDLESS);
        if attempt.best.0 <= self.history[place].max(self.current.best.0) && !is_needless {
            self.current = attempt;
        }
        self.edits += 1;
        self.history[place] = self.current.best.0;
        if self.current.best.0.0 < self.record.0.0 {
            self.record = (self.current.best.0, self.edits);
        }
        Ok(())
    }
}
