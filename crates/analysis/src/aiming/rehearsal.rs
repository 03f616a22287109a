//! Tries a plan out from what the player knows, on luck of the player's own making.

use std::sync::Arc;

use petriplot_engine::net::Skill;
use petriplot_engine::step::{Opening, Progress, Run, State, View, Wills, run_seed};
use petriplot_syntax::plot::MAX_STEPS;

use super::follower::{Cursor, Follower};
use super::plan::Plan;
use super::planner::{Decision, Planner};
use crate::check::script_from;

/// A rehearsal is broken off after so many stretches, and so many more for each task.
const LONGEST_REHEARSAL: (usize, usize) = (20_000, 50);
/// One that has fallen behind its plan is given so many stretches to get any further, and as many
/// again as it has had.
const PATIENCE: usize = 200;
/// A plan is given up when a third of its rehearsals have failed and none has not, but no sooner than this.
const FEWEST: u32 = 3;
const TICKS_PER_STRETCH: u64 = 3;

/// Rehearsals of the same number meet the same luck, so that plans can be compared.
pub struct Rehearsals<'a> {
    pub planner: &'a Planner<'a>,
    pub state: &'a State,
    /// With no plan and no luck yet.
    blank: Follower<'a>,
    /// The ticks that they have taken.
    pub work: u64,
}

/// How one went.
#[derive(Clone, Copy)]
pub struct Trial {
    /// How near it came to the ending, unless it got there.
    pub miss: Option<f64>,
    /// Until it last got any further.
    pub stretches: usize,
}

impl Trial {
    pub fn is_won(self) -> bool {
        self.miss.is_none()
    }
}

impl<'a> Rehearsals<'a> {
    pub fn new(planner: &'a Planner<'a>, state: &'a State) -> Self {
        let &Planner { net, player, skill, .. } = planner;
        let opening = Opening { state: state.clone(), ..Opening::default() };
        let outlines = Arc::clone(&planner.outlines);
        let mut run = Run::outlined(net, outlines, opening, 0, Wills::Simulated(player));
        run.bound(state.now);
        // A run is quicker with no script.
        let settled = (state.now > 0).then(|| script_from(net, state));
        let who = (player, Skill { slips: 0.0, ..skill });
        Self { planner, state, blank: Follower::new(net, who, run, settled.as_ref(), 0), work: 0 }
    }

    /// Follows the plan so many `times`, with no slips. It stops once its hope will hardly be above
    /// `bar`.
    pub fn of(&mut self, (plan, cursor): (&Arc<Plan>, Cursor), times: u32, bar: u32) -> Decision {
        let mut found = Decision { plan: Arc::clone(plan), cursor, ..Decision::default() };
        let (mut wins, mut deadlines) = (0, vec![0; plan.tasks.len() + 1]);
        for number in 0..times {
            let has_only_lost = wins == 0 && number >= FEWEST.max(times / 3);
            if has_only_lost || 100 * (wins + times - number) / times <= bar {
                break;
            }
            let (mut marks, mut done, mut end) = (Vec::new(), vec![0; cursor.task], 0);
            let trial = self.once((plan, cursor), number.into(), usize::MAX, |it, progress| {
                end = it.now();
                done.resize(it.cursor.task, end);
                marks.extend((progress == Progress::Fired).then_some(it.mark));
            });
            if trial.is_won() {
                wins += 1;
                found.length = found.length.max(marks.len());
                found.expected.marks.extend(marks);
                done.resize(deadlines.len(), end + 1);
                deadlines.iter_mut().zip(done).for_each(|(it, step)| *it = step.max(*it));
            }
        }
        found.expected.marks.sort_unstable();
        found.expected.marks.dedup();
        found.expected.deadlines = if wins > 0 { deadlines } else { Vec::new() };
        Decision { hope: (100 * wins).div_ceil(times), has_way: wins > 0, ..found }
    }

    /// The rehearsal of that `number`, of at most so many stretches. `watch` is shown each.
    pub fn once(
        &mut self,
        (plan, cursor): (&Arc<Plan>, Cursor),
        number: u64,
        most: usize,
        mut watch: impl FnMut(&Follower, Progress),
    ) -> Trial {
        let (Planner { net, ending, distance, .. }, mut it) = (self.planner, self.blank.clone());
        // No run of a simulation has a seed this large.
        it.reseed(!run_seed(0, number));
        it.adopt(Arc::clone(plan), cursor);
        self.work += 30 + net.rules.len() as u64 / 2;
        let (mut nearest, mut last) = (1.0, 0);
        for stretch in 0..most.min(LONGEST_REHEARSAL.0 + LONGEST_REHEARSAL.1 * plan.tasks.len()) {
            self.work += TICKS_PER_STRETCH + plan.orders.len() as u64 / 3;
            let task = it.cursor.task;
            let Ok(Some(progress)) = it.advance(MAX_STEPS) else { break };
            watch(&it, progress);
            if progress == Progress::Ended(*ending) {
                return Trial { miss: None, stretches: stretch };
            }
            let left = match progress {
                Progress::Fired | Progress::Ended(_) => {
                    self.work += (2 * it.run.outcome().fired.len() + distance.tests / 16) as u64;
                    distance.from(View { net, state: it.run.state() })
                }
                Progress::Waited => nearest,
            };
            if left < nearest || task < it.cursor.task || it.now() <= plan.end {
                (nearest, last) = (left.min(nearest), stretch);
            }
            let is_over = match progress {
                Progress::Ended(_) => true,
                Progress::Fired | Progress::Waited => it.now() >= MAX_STEPS.min(it.run.last_step()),
            };
            if is_over || stretch > 2 * last + PATIENCE {
                break;
            }
        }
        Trial { miss: Some(nearest), stretches: last }
    }
}
