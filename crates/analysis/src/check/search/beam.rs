//! Beam search in time, for goals that take good housekeeping: enough food, gold or strength by some
//! day.
//!
//! Of the states in one stretch of time that are of one sort, only the best off goes on.

use std::collections::BTreeMap;

use petriplot_engine::net::Rule;
use petriplot_syntax::plot::Step;

use super::position::Stored;
use super::schedule::horizon;
use super::waiting::Waited;
use super::walks::mix;
use super::worth::{FULL, Worth};
use super::{Plays, Position};
use crate::check::relax::Heuristic;
use crate::check::{Findings, Method, Question};
use crate::explore::{Budget, Limit};

/// The story's time is cut into about so many stretches.
const STRETCHES: Step = 96;

/// In ticks.
const WORK_FOR_A_NARROW_BEAM: u64 = 60_000;

/// So many of the best states of each stretch are put to the relaxation, and more if it rules one out.
const DOUBTED: Step = 2;

/// By how often the world has moved in the stretch, since that may cost what no one can save, and by
/// their sort: the worth of a state, and the state unless it has had its turn.
type Stretch = BTreeMap<(u32, u64), (i64, Option<Stored>)>;

impl Plays<'_> {
    /// Looks for a play to the goal of `question`, with a few narrow beams and then one as wide as
    /// the budget allows. Each rates states in another way.
    pub fn sweep(
        &mut self,
        question: Question,
        heuristic: &mut Heuristic,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        self.method = Method::Guided;
        // A beam that dies out early leaves its work to one with other weights.
        let (spare, for_the_wide) = (budget.work() / 4, 2 * budget.work() / 3);
        let has_ended = self.view(&self.start()).ending().is_some();
        while budget.work() > spare && findings.is_open(question) && !has_ended {
            budget.spend(heuristic.cost + self.net.rules.len())?;
            let worth = self.worth(question, heuristic);
            if worth.is_flat() {
                break;
            }
            let work = if budget.work() > for_the_wide { WORK_FOR_A_NARROW_BEAM } else { u64::MAX };
            self.sweep_once((question, &worth, work), heuristic, findings, budget)?;
            self.report_actions(findings);
        }
        Ok(())
    }

    /// It spreads about so much `work` over the story.
    fn sweep_once(
        &mut self,
        (question, worth, work): (Question, &Worth, u64),
        heuristic: &mut Heuristic,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let (net, mut at) = (self.net, self.start());
        let tested = net.kinds.iter().filter(|it| it.container.is_some()).map(|it| it.tested_age);
        let longest = tested.max().unwrap_or(0);
        let length = 1 + (horizon(net, self.start) - self.start.now).max(4 * longest) / STRETCHES;
        let first = Stretch::from([((0, 0), (0, Some(Stored::new(&at))))]);
        let mut stretches = BTreeMap::from([(at.state.now / length, first)]);
        let (mut next, mut done) = (Position::default(), 0);
        while let Some((now, mut stretch)) = stretches.pop_first() {
            let share = budget.work() / (STRETCHES - done).max(STRETCHES / 8) as u64;
            let until = budget.work() - share.min(work / STRETCHES as u64);
            let (mut turns, mut trusted_from, mut has_come_through) = (0, DOUBTED, false);
            done += 1;
            // However little is left, the beam goes on until something has come through.
            while budget.work() > until || (!has_come_through && turns < STRETCHES) {
                let waiting = stretch.iter_mut().filter(|it| it.1.1.is_some());
                let best = waiting.max_by_key(|it| it.1.0.saturating_add(i64::from(it.0.0) * FULL));
                let Some((phase, best)) = best.and_then(|it| Some((it.0.0, it.1.1.take()?))) else {
                    break;
                };
                best.restore(&mut at);
                // The best off may be stuck for good, and would crowd the others out.
                let (mut to_go, mut plan) = (0, Vec::new());
                if worth.per_cost > 0 {
                    budget.spend(3 * heuristic.cost / 2)?;
                    let Some(found) = heuristic.plan(&at.state) else { continue };
                    (to_go, plan) = (worth.of_plan(&found), found.wants);
                } else if turns < trusted_from {
                    budget.spend(heuristic.cost)?;
                    if heuristic.soonest(&at.state).is_none() {
                        trusted_from = turns + STRETCHES;
                        continue;
                    }
                }
                turns += 1;
                self.look_ahead(&at, Some(question));
                budget.spend(self.cost + stretch.len() / 16)?;
                for (is_preferred, step) in self.moves(&at.state, &plan) {
                    let is_idle = step.wants.iter().all(|it| net.rules[it.rule].spends.is_empty());
                    next.path = at.path.clone();
                    next.state.clone_from(&at.state);
                    if !self.advance(&mut next, step, findings, budget)? {
                        continue;
                    } else if self.has_arrived(&next, question, self.stepper.fired()) {
                        return Ok(());
                    }
                    let is_routine = |it: &Rule| it.open_tests.is_empty() && !it.is_instant;
                    let has_moved =
                        self.stepper.fired().iter().any(|&it| is_routine(&net.rules[it]));
                    if worth.per_cost > 0 {
                        let waiting = (&mut next, question);
                        match self.wait(waiting, (&mut Vec::new(), &plan), findings, budget)? {
                            Waited::Arrived => return Ok(()),
                            Waited::Failed => continue,
                            Waited::Stopped => {}
                        }
                    }
                    if self.view(&next).ending().is_some() {
                        continue;
                    }
                    let helps = if is_preferred && !is_idle { worth.of_a_move() } else { 0 };
                    let rating = worth.of(&next.state).saturating_sub(to_go) + helps;
                    let later = Some(next.state.now / length).filter(|&it| it > now);
                    has_come_through |= later.is_some();
                    let its = later.map_or(&mut stretch, |it| stretches.entry(it).or_default());
                    let mut key = (phase + u32::from(has_moved), worth.sort_of(&next.state));
                    if later.is_some() {
                        key.0 = 0;
                    } else if is_idle && !has_moved && next.state.now > at.state.now {
                        // Else waiting would count as coming back to the same state.
                        key.1 ^= mix(next.state.now as u64);
                    }
                    if its.get(&key).is_none_or(|it| it.0 < rating) {
                        its.insert(key, (rating, Some(Stored::new(&next))));
                    }
                }
            }
        }
        Ok(())
    }
}
