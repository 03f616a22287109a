//! A simulated player who aims at an ending: planning on one outcome of luck, policy search, and
//! replanning.
//!
//! `choosing` picks a plan and `follower` carries it out. Here the run is watched, and the planner
//! is asked again when something unexpected fires or something expected is overdue.

mod choosing;
mod distance;
mod edits;
mod follower;
mod orders;
mod plan;
mod planner;
mod practice;
mod rehearsal;
mod typical;

use std::sync::Arc;

use petriplot_engine::net::{Id, Net, Player, Rule};
use petriplot_engine::step::{
    Close, Firings, Halt, Known, Midway, Opening, Progress, Run, Script, State, Wills, earliest_cut,
};
use petriplot_engine::trace::Playback;
use petriplot_syntax::plot::{MAX_STEPS, NEVER, Step};

use self::choosing::WORK_LATER;
use self::follower::Follower;
pub use self::planner::Planner;
use self::planner::{Decision, Situation};

/// Surprises are looked into at most once in this part of what is left of a plan. Standing orders
/// are meant to cope with them.
const LOOKS: usize = 16;
const LOOKS_WITH_ORDERS: usize = 4;
/// The player stops planning after so many decisions in a row with no way, or so much work.
const MOST_FAILURES: u32 = 3;
const MOST_WORK: u64 = 15 * WORK_LATER;
/// [`AimedRun::advance`] returns after so many stretches at most.
const STRETCHES: u32 = 1000;

/// One run of such a player.
#[derive(Clone)]
pub struct AimedRun<'a> {
    planner: Arc<Planner<'a>>,
    follower: Follower<'a>,
    /// None until the first is made.
    decision: Option<Arc<Decision>>,
    pub firings: Firings,
    /// Whether it had a plan at the beginning.
    pub had_way: bool,
    /// The step after the last firing.
    quiet_from: Step,
    /// The step of the last decision, and the number of steps since in which something fired.
    decided_at: Step,
    fired_since: usize,
    /// How long the player lets a task be overdue. It grows while nothing gets done.
    patience: Step,
    failures: u32,
    work: u64,
}

impl<'a> AimedRun<'a> {
    /// A run that `is_bounded` is cut off once it makes no progress.
    pub fn new(
        planner: &Arc<Planner<'a>>,
        seed: u64,
        midway: Option<&Midway>,
        is_bounded: bool,
    ) -> Self {
        let (net, player) = (planner.net, planner.player);
        let opening = match midway {
            Some(midway) => Opening { state: midway.state.clone(), ..Opening::default() },
            None => Opening::drawn(net, seed, &[]),
        };
        let (mut firings, now) = (Firings::new(net), opening.state.now);
        opening.outcome.fired.iter().for_each(|&rule| firings.note(rule, 0));
        let outlines = Arc::clone(&planner.outlines);
        let mut run = Run::outlined(net, outlines, opening, seed, Wills::Simulated(player));
        if is_bounded {
            run.bound(now + earliest_cut(net));
        }
        let settled = midway.map(|it| &it.script);
        Self {
            planner: Arc::clone(planner),
            follower: Follower::new(net, (player, planner.skill), run, settled, seed),
            decision: None,
            firings,
            had_way: false,
            quiet_from: now,
            decided_at: now,
            fired_since: 0,
            patience: 0,
            failures: 0,
            work: 0,
        }
    }

    pub fn run(&self) -> &Run {
        &self.follower.run
    }

    /// The action that the player is waiting to do, and when its plan has that.
    pub fn pending(&self) -> Option<(Id<Rule>, Step)> {
        let mut tasks = self.follower.plan.tasks.iter().skip(self.follower.cursor.task);
        tasks.find_map(|task| Some((*task.actions.first()?, task.step)))
    }

    /// As [`petriplot_engine::step::FastSimulator::advance`]. Where it stops has no effect on the run.
    pub fn advance(&mut self, limit: Step) -> Result<Option<(Close, Step)>, Halt> {
        if let Some(halt) = &self.run().opening().halt {
            return Err(halt.clone());
        }
        for _ in 0..STRETCHES {
            if self.decision.is_none() {
                self.decide();
            }
            let deadline = self.deadline();
            let progress = self.follower.advance(limit.min(deadline))?;
            let now = self.follower.now();
            match progress {
                Some(Progress::Ended(ending)) => return Ok(Some((Close::Ended(ending), now))),
                Some(Progress::Fired) => {
                    let fired = &self.follower.run.outcome().fired;
                    fired.iter().for_each(|&rule| self.firings.note(rule, now - 1));
                    (self.quiet_from, self.fired_since) = (now, self.fired_since + 1);
                    if self.is_surprised() || now >= self.deadline() {
                        self.decide();
                    }
                }
                Some(Progress::Waited) if now >= deadline => self.decide(),
                Some(Progress::Waited) if now >= limit.min(self.run().last_step()) => {
                    return Ok(Some((Close::OutOfSteps, now)));
                }
                Some(Progress::Waited) => {}
                None if self.is_planning() && self.decided_at < now => self.decide(),
                None => return Ok(Some((Close::Stuck, self.quiet_from))),
            }
        }
        Ok(None)
    }

    /// Plays on until the run is over, but does not start step `limit`.
    pub fn finish(&mut self, limit: Step) -> Result<(Close, Step), Halt> {
        loop {
            if let Some(end) = self.advance(limit)? {
                return Ok(end);
            }
        }
    }

    /// Whether the player finds a way from where the run begins.
    pub fn finds_way(mut self) -> bool {
        self.decide();
        self.had_way
    }

    fn is_planning(&self) -> bool {
        self.failures < MOST_FAILURES
            && self.work < MOST_WORK
            && self.run().opening().halt.is_none()
    }

    fn deadline(&self) -> Step {
        let decision = self.decision.as_ref().filter(|_| self.is_planning());
        let step = decision.and_then(|it| it.expected.deadlines.get(self.follower.cursor.task));
        let earliest = (self.decided_at + self.patience).max(self.follower.busy_until()) + 1;
        step.map_or(NEVER, |&step| step.max(earliest))
    }

    fn is_surprised(&self) -> bool {
        self.decision.as_ref().is_some_and(|it| {
            let looks = if it.plan.orders.is_empty() { LOOKS } else { LOOKS_WITH_ORDERS };
            self.is_planning()
                && self.fired_since > (it.length / looks).max((1 << (2 * self.failures)) - 1)
                && it.expected.marks.binary_search(&self.follower.mark).is_err()
        })
    }

    fn decide(&mut self) {
        let (follower, before) = (&mut self.follower, self.decision.as_deref());
        let under_way = before.map(|_| (Arc::clone(&follower.plan), follower.cursor));
        let (state, hope) =
            (known(self.planner.net, &follower.run), before.map_or(0, |it| it.hope));
        let decision = self.planner.decide(Situation { state, under_way, hope });
        let has_got_on = before.is_none_or(|it| it.cursor.task < follower.cursor.task);
        self.patience = if has_got_on { 0 } else { MAX_STEPS.min(self.patience * 3 / 2 + 1) };
        self.failures = match decision.has_way {
            true => 0,
            false if decision.is_hopeless || before.is_none() => MOST_FAILURES,
            false => self.failures + 1,
        };
        self.had_way |= before.is_none() && decision.has_way;
        self.work += before.map_or(0, |_| decision.work);
        follower.adopt(Arc::clone(&decision.plan), decision.cursor);
        (self.decided_at, self.fired_since, self.decision) = (follower.now(), 0, Some(decision));
    }
}

/// What a player can know of a run, less the ages that matter no more.
fn known(net: &Net, run: &Run) -> State {
    let mut state = run.known_state(net);
    let mut young = std::mem::take(&mut state.young);
    young.retain(|cohort| !state.is_settled(net, cohort, &mut Known));
    State { young, ..state }
}

/// The run that any simulated player makes from `seed`, ready to be played. It comes with the step
/// at which it is cut off, if that is known already.
pub fn playback(
    net: &Net,
    seed: u64,
    player: Id<Player>,
    max_steps: Option<Step>,
) -> (Playback, Option<Step>) {
    let mut playback = Playback::simulated(net, seed, player);
    let Some(planner) = Planner::of(net, player) else { return (playback, max_steps) };
    let mut aimed = AimedRun::new(&planner.into(), seed, None, max_steps.is_none());
    aimed.follower.log = Some(Script::default());
    let end = aimed.finish(max_steps.map_or(MAX_STEPS, |it| it.min(MAX_STEPS)));
    let mut log = aimed.follower.log.take().unwrap_or_default();
    if end.is_err() {
        // The playback is to come to the step that cannot be completed, and tell of it.
        let wills = aimed.follower.wanted().to_vec();
        log.cues.entry(aimed.follower.now()).or_default().wills = wills;
    }
    playback.run.follow(log);
    let cut = end.ok().filter(|it| it.0 == Close::OutOfSteps).map(|it| it.1);
    (playback, max_steps.or(cut))
}
