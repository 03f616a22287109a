//! Plays a list of tasks, and rates how near that comes to the goal.

use std::rc::Rc;

use petriplot_engine::step::View;
use rand::Rng;

use super::tasks::{DEEPEST, Task};
use super::{Attempt, Halt, Rating, Search, Stage};
use crate::check::Want;
use crate::check::model::Claim;
use crate::check::search::position::Stored;

/// A task, or the waiting after the last, is given up after so many moves, or so many that came no
/// nearer.
const MOST_MOVES: usize = 1000;
const MOVES_IN_VAIN: usize = 64;

/// While it waits, one move in so many is rated.
const MOVES_PER_RATING: usize = 6;

/// So many tasks of a list may come to nothing and be passed over, before the play ends.
const SECOND_CHANCES: u32 = 1;

/// In one play, so many tasks are added for what the new ones lack.
const MOST_MEANS_ADDED: u32 = 8;

impl Search<'_, '_, '_> {
    /// Notes how near [`Self::at`] is. Returns its relaxed plan, unless the goal seems out of reach.
    fn rate(&mut self, best: &mut (Rating, usize), task: usize) -> Result<Option<Vec<Want>>, Halt> {
        self.budget.spend(3 * self.heuristic.cost / 2 + std::mem::take(&mut self.routes.unpaid))?;
        let is_over = self.plays.view(&self.at).ending().is_some();
        let Some(plan) = self.heuristic.plan(&self.at.state).filter(|_| !is_over) else {
            return Ok(None);
        };
        let waiting =
            (plan.estimate.steps as u64).saturating_mul(self.waiting.0) / self.waiting.1 as u64;
        let rating =
            (plan.estimate.cost.saturating_add(waiting), self.at.state.now + plan.estimate.steps);
        *best = (rating, task).min(*best);
        Ok(Some(plan.wants))
    }

    /// Plays the tasks from the last of the attempt's stages on.
    pub(super) fn play(&mut self, mut attempt: Attempt) -> Result<Attempt, Halt> {
        self.budget.spend(self.plays.cost + attempt.tasks.len() / 4)?;
        if attempt.stages.is_empty() {
            let mut best = ((u64::MAX, 0), 0);
            self.at = self.plays.start();
            let plan = self.rate(&mut best, 0)?.unwrap_or_default();
            attempt.stages.push(Rc::new(Stage {
                at: Stored::new(&self.at),
                plan,
                best,
                failures: 0,
            }));
        }
        let mut repairs = MOST_MEANS_ADDED;
        loop {
            let place = attempt.stages.len() - 1;
            let (stage, task) = (attempt.stages[place].clone(), attempt.tasks.get(place).copied());
            stage.at.restore(&mut self.at);
            attempt.best = stage.best;
            let view = View { net: self.plays.net, state: &self.at.state };
            let needs =
                task.map(|it| self.plays.needs_of(self.plays.model, (it, view), self.routes));
            self.budget.spend(self.plays.cost)?;
            if let Some(Err(lacking)) = needs {
                let is_wanted = attempt.tasks[place].is_new && repairs > 0;
                let means = is_wanted
                    .then(|| self.plays.means_to(lacking, (view, self.routes), DEEPEST))
                    .flatten();
                repairs -= u32::from(is_wanted);
                self.budget.spend(usize::from(is_wanted) * 2 * self.plays.cost)?;
                match means {
                    Some(rule) => attempt.tasks.insert(
                        place,
                        Task {
                            want: rule.into(),
                            pause: 0,
                            seed: self.plays.rng.next_u32(),
                            is_new: true,
                        },
                    ),
                    None => _ = attempt.tasks.remove(place),
                }
                continue;
            }
            attempt.tasks.iter_mut().skip(place).take(1).for_each(|it| it.is_new = false);
            let task = task.zip(needs.and_then(Result::ok));
            let plan = self.carry_out((task.as_ref(), place), &stage.plan, &mut attempt.best)?;
            let (best, failures) = (attempt.best, stage.failures + u32::from(plan.is_none()));
            if task.is_none() || failures > SECOND_CHANCES {
                return Ok(attempt);
            }
            attempt.stages.push(Rc::new(match plan {
                Some(plan) => Stage { at: Stored::new(&self.at), plan, best, failures },
                None => Stage { at: stage.at.clone(), plan: stage.plan.clone(), best, failures },
            }));
        }
    }

    /// Does the task, or with none lets the story go on. Returns the relaxed plan from where the
    /// player is free again, unless it has come to nothing.
    fn carry_out(
        &mut self,
        (task, place): (Option<&(Task, Vec<&Claim>)>, usize),
        plan: &[Want],
        best: &mut (Rating, usize),
    ) -> Result<Option<Vec<Want>>, Halt> {
        let (since, mut is_done) = (self.at.state.now, false);
        let (seed, mut last) = (task.map_or(0, |it| it.0.seed), MOVES_IN_VAIN);
        for made in 1..=MOST_MOVES {
            let plays = &mut *self.plays;
            plays.look_ahead(&self.at, Some(self.question));
            let next = match task {
                _ if is_done && !plays.is_busy() => break,
                Some((task, needs)) if !is_done => {
                    plays.move_for(&self.at, (task.want, since + task.pause), needs, self.routes)
                }
                _ => plays.idle_move().filter(|_| !plays.net.turns),
            };
            let Some(next) = next else { break };
            let next = plays.with_luck(next, &self.at, plan, seed.wrapping_add(made as u32));
            if !plays.advance(&mut self.at, next, self.findings, &mut self.budget)? {
                return Ok(None);
            } else if plays.has_arrived(&self.at, self.question, plays.stepper.fired()) {
                return Err(Halt::Arrived);
            } else if plays.view(&self.at).ending().is_some() {
                return Ok(None);
            }
            is_done |= task.is_some_and(|it| plays.stepper.fired().contains(&it.0.want.rule));
            let before = best.0;
            if made % MOVES_PER_RATING == 0 && self.rate(best, place)?.is_none() {
                return Ok(None);
            }
            last = if best.0 < before { made + MOVES_IN_VAIN } else { last };
            if made >= last {
                break;
            }
        }
        Ok(self.rate(best, place)?.filter(|_| is_done))
    }
}
