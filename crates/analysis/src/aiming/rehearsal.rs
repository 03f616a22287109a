//! Tries a plan out from what the player knows, on luck of the player's own making.

use std::sync::Arc;

use petriplot_engine::net::Skill;
use petriplot_engine::step::{Opening, Progress, Run, State, Wills, run_seed};
use petriplot_syntax::plot::MAX_STEPS;

use super::follower::{Cursor, Follower};
use super::plan::{Expectation, Plan};
use super::planner::{Decision, Planner};
use crate::check::script_from;

/// A rehearsal is broken off after so many stretches, and so many more for each task.
const LONGEST_REHEARSAL: (usize, usize) = (20_000, 50);
/// Rehearsals have luck that no run is likely to have.
const REHEARSAL_SEED: u64 = u64::MAX;
/// A plan is given up when a third of its rehearsals have failed and none has not, but no sooner than this.
const FEWEST: u32 = 3;
pub const TICKS_PER_STRETCH: u64 = 2;

/// Every plan meets the same luck, so that plans can be compared.
pub struct Rehearsals<'a> {
    pub planner: &'a Planner<'a>,
    pub state: &'a State,
    /// The ticks that they have taken.
    pub work: u64,
}

impl Rehearsals<'_> {
    /// Follows the plan so many `times`, with no slips. It stops once its hope will hardly be above
    /// `bar`.
    pub fn of(&mut self, (plan, cursor): (&Arc<Plan>, Cursor), times: u32, bar: u32) -> Decision {
        let (&Planner { net, player, skill, .. }, state) = (self.planner, self.state);
        let settled = script_from(net, state);
        let who = (player, Skill { slips: 0.0, ..skill });
        let mut found = Decision { plan: Arc::clone(plan), cursor, ..Decision::default() };
        let (mut wins, mut deadlines) = (0, vec![0; plan.tasks.len() + 1]);
        for number in 0..times {
            let has_only_lost = wins == 0 && number >= FEWEST.max(times / 3);
            if has_only_lost || 100 * (wins + times - number) / times <= bar {
                break;
            }
            let seed = run_seed(REHEARSAL_SEED, number.into());
            let opening = Opening { state: state.clone(), ..Opening::default() };
            let mut run = Run::outlined(
                net,
                Arc::clone(&self.planner.outlines),
                opening,
                seed,
                Wills::Simulated(player),
            );
            self.work += net.rules.len() as u64;
            run.bound(state.now);
            let mut follower = Follower::new(net, who, run, Some(&settled), seed);
            follower.adopt(Arc::clone(plan), cursor);
            if let Some(went) = self.play_out(follower) {
                wins += 1;
                found.length = found.length.max(went.marks.len());
                found.expected.marks.extend(went.marks);
                deadlines.iter_mut().zip(went.deadlines).for_each(|(it, step)| *it = step.max(*it));
            }
        }
        found.expected.marks.sort_unstable();
        found.expected.marks.dedup();
        found.expected.deadlines = if wins > 0 { deadlines } else { Vec::new() };
        Decision { hope: 100 * wins / times, has_way: wins > 0, ..found }
    }

    /// How it went, if it came to the ending.
    fn play_out(&mut self, mut follower: Follower) -> Option<Expectation> {
        let tasks = follower.plan.tasks.len();
        let mut went = Expectation { marks: Vec::new(), deadlines: vec![0; follower.cursor.task] };
        for _ in 0..LONGEST_REHEARSAL.0 + LONGEST_REHEARSAL.1 * tasks {
            self.work += TICKS_PER_STRETCH;
            let progress = follower.advance(MAX_STEPS).ok()??;
            let now = follower.now();
            went.deadlines.resize(follower.cursor.task, now);
            match progress {
                Progress::Fired => went.marks.push(follower.mark),
                Progress::Ended(ending) => {
                    went.deadlines.resize(tasks + 1, now + 1);
                    return (ending == self.planner.ending).then_some(went);
                }
                Progress::Waited if now >= MAX_STEPS.min(follower.run.last_step()) => break,
                Progress::Waited => {}
            }
        }
        None
    }
}
