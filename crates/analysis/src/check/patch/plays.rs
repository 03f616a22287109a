//! Tries the saves along simulated plays of the old plot, and along its ways to its endings.

use petriplot_engine::net::{Goal, Id, Net, Player};
use petriplot_engine::step::{Progress, Run, Script, Wills};
use petriplot_engine::story::save::Scripted;
use petriplot_engine::trace::Trace;
use petriplot_syntax::plot::{MAX_STEPS, Resolve, Step};

use super::{Doubt, Effort, inquire};
use crate::check::Question;
use crate::check::replay::up_to;
use crate::explore::Budget;

/// A round has one play for so many of its ticks, and one more step with a firing in each.
const TICKS_PER_PLAY: u64 = 250_000;
const TICKS_PER_FIRING: u64 = 10_000;
const MOST_FIRINGS: u64 = 5000;

const SAVES_PER_PLAY: usize = 4;

/// The play of `player`, up to so many steps with a firing.
fn simulated(net: &Net, seed: u64, player: Id<Player>, firings: u64, budget: &Budget) -> Script {
    let (mut run, mut last) = (Run::new(net, seed, Wills::Simulated(player)), 0);
    run.bound(0);
    for _ in 0..firings {
        let progress = run.advance(net, MAX_STEPS);
        if matches!(progress, Ok(Progress::Fired | Progress::Ended(_))) {
            last = run.state().now;
        }
        if progress != Ok(Progress::Fired) {
            break;
        }
    }
    Trace::simulated(net, seed, player, Some(last)).script(net, &mut || budget.look().is_ok())
}

impl Effort<'_> {
    pub(super) fn play(&mut self, budget: &Budget) {
        if !self.patch.may_play {
            return;
        }
        let (net, work) = (&*self.patch.old.net, budget.work());
        let is_proved = !self.found.doubts.contains(&Doubt::Ends) || self.clock_ending().is_some();
        self.judge.can_all_end = is_proved || (self.ways_are_kept() && self.patch.ignores_stuck);
        let plays = (work / TICKS_PER_PLAY).max(1);
        // No round repeats the seeds of the one before.
        for (seed, player) in (plays..2 * plays).zip(net.players.ids().rev().cycle()) {
            if self.judge.strand.is_none() && budget.look().is_ok() {
                let firings = (work / TICKS_PER_FIRING).clamp(SAVES_PER_PLAY as u64, MOST_FIRINGS);
                self.try_along(&simulated(net, seed, player, firings, budget), seed, budget);
            }
        }
        if self.judge.strand.is_none() && !self.judge.can_all_end && !self.ways_are_kept() {
            for script in self.find_ways(net.endings.ids(), budget) {
                self.try_along(&script, 0, budget);
            }
        }
    }

    /// Seeks a way to each of those endings of the old plot that has none yet, and returns the new ones.
    pub(super) fn find_ways(
        &mut self,
        endings: impl Iterator<Item = Id<Goal>>,
        budget: &Budget,
    ) -> Vec<Script> {
        let net = &*self.patch.old.net;
        let open = endings.filter(|it| !self.ways.contains_key(it));
        let findings = inquire(net, open.map(Question::Ending).collect(), budget);
        let mut scripts = Vec::new();
        for (question, way) in findings.walkthroughs() {
            if let Question::Ending(ending) = question {
                scripts.push(way.script.clone());
                self.ways.insert(ending, way.clone());
            }
        }
        scripts
    }

    /// Saves at a few of its steps, and at the first question of each conflict.
    fn try_along(&mut self, script: &Script, seed: u64, budget: &Budget) {
        let net = &*self.patch.old.net;
        let mut steps: Vec<Step> = script.cues.keys().flat_map(|&it| [it, it + 1]).collect();
        steps.extend([script.until - 1, script.until]);
        steps.retain(|it| (0..=script.until).contains(it));
        steps.sort_unstable();
        steps.dedup();
        let stride = steps.len().div_ceil(SAVES_PER_PLAY).max(1);
        let (offset, last) = (seed as usize % stride, steps.len().saturating_sub(2));
        let mut play = Scripted::new(self.patch.old, script.clone(), seed);
        for (_, &step) in
            steps.iter().enumerate().filter(|it| it.0 % stride == offset || it.0 >= last)
        {
            if self.judge.strand.is_none() && budget.look().is_ok() && play.go_to(step) {
                self.judge.try_saves((&play, script, seed), budget);
            }
        }
        let is_in_doubt =
            self.found.doubts.contains(&Doubt::Questions) && !self.are_questions_kept();
        let asks = net.conflicts.entries().filter(|it| is_in_doubt && it.1.resolve == Resolve::Ask);
        for (conflict, _) in asks {
            let asked =
                script.cues.iter().find(|it| it.1.winners.iter().any(|it| it.0 == conflict));
            if let Some((&step, cue)) = asked {
                self.judge.try_question(&up_to(script.clone(), step), &cue.wills, budget);
            }
        }
    }
}
