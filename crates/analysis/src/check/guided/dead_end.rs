//! Looks for a dead end: plays on, well and badly, to a state from which provably nothing ends.

use petriplot_engine::step::State;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::helm::{Manner, Move};
use super::{Plays, SceneId};
use crate::check::exhaustive::is_dead_end;
use crate::check::relax::Compass;
use crate::check::{Findings, Question, Want, counting};
use crate::explore::{Budget, Limit};

/// The work that is spent on visiting all that follows one state, in steps, and on finding a way
/// out of one, in readings of the compass.
const STEPS_TO_LOOK_AHEAD: usize = 500;
const READINGS_TO_ESCAPE: usize = 3000;

/// And on counting from one, for each rule and cell.
const TICKS_TO_COUNT: usize = 8;

impl Plays<'_> {
    pub(super) fn hunt_dead_end(
        &mut self,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let mut compass = self.relaxation.compass(Question::DeadEnd);
        let mut length = 0;
        while findings.is_open(Question::DeadEnd) {
            self.cut_back(1, findings);
            let mut at = 0;
            for _ in 0..self.helm.rng.random_range(0..3) {
                at = self.detour(at, findings, budget)?;
            }
            length += 16;
            at = self.wander(at, length, &mut compass, findings, budget)?;
            self.try_as_dead_end(at, findings, budget)?;
        }
        Ok(())
    }

    /// Plays at random until the compass sees no ending, or one is about to hold.
    fn wander(
        &mut self,
        mut at: SceneId,
        steps: usize,
        compass: &mut Compass,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<SceneId, Limit> {
        let zeal = [0.0, 0.1, 0.5, 1.0].choose(&mut self.helm.rng).copied().unwrap_or_default();
        for _ in 0..steps {
            budget.spend(compass.cost)?;
            if compass.soonest(self.state(at)).is_none() {
                break;
            }
            let mut wants: Vec<Want> =
                self.possible_rules(at).into_iter().map(Want::from).collect();
            wants.shuffle(&mut self.helm.rng);
            wants.retain(|_| self.helm.rng.random_bool(zeal));
            let manner = Manner { waits_long: true, restrains: false };
            match self.extend(at, &wants, manner, findings, budget)? {
                Some(next) if self.scenes[next].ending.is_none() => at = next,
                _ => break,
            }
        }
        Ok(at)
    }

    /// If `last` is a dead end, reports the first scene on the way to it that is known to be one.
    pub(super) fn try_as_dead_end(
        &mut self,
        last: SceneId,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let mut compass = self.relaxation.compass(Question::DeadEnd);
        let (model, cost, hope) = (self.model, compass.cost, self.model.goal(Question::DeadEnd));
        let to_visit = budget.ration(STEPS_TO_LOOK_AHEAD as u64, budget.memory());
        let counting_work = TICKS_TO_COUNT * (self.net.rules.len() + self.net.cells);
        let to_count = budget.ration(counting_work as u64, budget.memory());
        let mut is_dead = |plays: &Self, scene: SceneId| {
            let state = plays.state(scene);
            let is_counted_out = || counting::refute(model, state, &hope, &mut to_count.clone());
            plays.scenes[scene].ending.is_none()
                && (compass.soonest(state).is_none()
                    || is_dead_end(plays.net, state, &mut to_visit.clone())
                    || matches!(is_counted_out(), Ok(Some(_))))
        };
        if !is_dead(self, last) {
            return budget
                .spend(cost + STEPS_TO_LOOK_AHEAD * model.step_cost() + counting_work / 2);
        }
        // All that follows a dead end is one, so halving finds the first.
        let way: Vec<SceneId> = self.way_back(last).chain([0]).collect();
        let (mut dead, mut doubtful) = (0, way.len());
        while doubtful - dead > 1 {
            let middle = dead.midpoint(doubtful);
            *if is_dead(self, way[middle]) { &mut dead } else { &mut doubtful } = middle;
        }
        let (mut dead, Some(&(mut before))) = (way[dead], way.get(doubtful)) else {
            self.report(0, Question::DeadEnd, findings);
            return Ok(());
        };
        while let Some(middle) = self.halfway_through_wait(before, dead) {
            *if is_dead(self, middle) { &mut dead } else { &mut before } = middle;
        }
        self.report(dead, Question::DeadEnd, findings);
        let is_one_step = self.state(before).now + 1 == self.state(dead).now;
        if is_one_step && !findings.is_open(Question::DeadEnd) {
            let mut room = budget.ration((READINGS_TO_ESCAPE * (cost + 8)) as u64, budget.memory());
            let escape =
                self.dive_for(Question::DeadEnd, &mut compass, before, findings, &mut room);
            findings.had_way_out = matches!(escape, Ok(Some(_)));
        }
        Ok(())
    }

    /// Adds a scene between two that differ only by several steps in which nothing happens.
    fn halfway_through_wait(&mut self, from: SceneId, to: SceneId) -> Option<SceneId> {
        let (step, Move { waits, fired, state, .. }) =
            (self.state(from).now, &self.scenes[to].reached_by);
        if state.now - step < 2 || !waits.is_empty() || !fired.is_empty() {
            return None;
        }
        let state = State { now: step.midpoint(state.now), ..self.state(from).clone() };
        Some(self.add_scene(from, Move { step, state, ..Move::default() }))
    }
}
