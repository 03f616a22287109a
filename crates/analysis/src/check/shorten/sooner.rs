//! Takes needless time out of a play.

use foldhash::HashMap;
use petriplot_engine::step::{Cue, Progress, Run, Script};
use petriplot_syntax::plot::Step;

use super::Shortener;
use crate::check::Beat;
use crate::check::replay::cut;
use crate::explore::{Canonicaliser, Limit};

impl Shortener<'_, '_> {
    /// Leaves out all that lies between two visits to one state.
    pub(super) fn cut_loops(&mut self) -> Result<(), Limit> {
        let (net, mut script) = (self.replayer.net, self.script());
        self.budget.spend(self.best.way.beats.len())?;
        let canon = Canonicaliser::for_verdicts(net);
        let mut run = self.replayer.run_to(&script, self.replayer.first_step());
        let (mut first_seen, mut loops) = (HashMap::default(), Vec::<(Step, Step)>::new());
        loop {
            let (now, mut state) = (run.state().now, run.known_state(net));
            canon.apply(&mut state);
            // A hash will do, since the play is replayed.
            let hash =
                std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), &state);
            let seen = first_seen.entry(hash).or_insert(now);
            let around = loops[..loops.partition_point(|it| it.0 < *seen)].last();
            if around.is_some_and(|it| *seen < it.1) {
                *seen = now;
            } else if *seen < now {
                loops.truncate(loops.partition_point(|it| it.0 < *seen));
                loops.push((*seen, now));
            }
            if run.advance(net, script.until) != Ok(Progress::Fired) {
                break;
            }
        }
        loops.iter().rev().for_each(|&(from, to)| cut(&mut script, from, to));
        if !loops.is_empty() {
            self.attempt(script)?;
        }
        Ok(())
    }

    /// Makes each move as soon as it can be made: with all that follows it, or else by itself.
    pub(super) fn move_sooner(&mut self) -> Result<(), Limit> {
        let (net, mut from) = (self.replayer.net, self.replayer.first_step());
        if net.turns {
            return Ok(());
        }
        let mut run = self.replayer.run_to(&self.best.way.script, from);
        while let Some(beat) = self.next_move(from) {
            self.budget.spend(1 + self.best.way.script.cues.len() / 2)?;
            while run.advance(net, from) == Ok(Progress::Fired) {}
            from = beat.step + 1;
            let Some(soonest) = self.soonest(run.clone(), &beat) else { continue };
            let mut together = self.script();
            cut(&mut together, soonest, beat.step);
            if self.attempt(together)? || self.attempt(self.moved(beat.step, soonest))? {
                from = soonest + 1;
                run.follow(self.script());
            }
        }
        Ok(())
    }

    fn next_move(&self, from: Step) -> Option<Beat> {
        let beats = &self.best.way.beats;
        let later = &beats[beats.partition_point(|beat| beat.step < from)..];
        later.iter().find(|beat| !beat.wills.is_empty()).cloned()
    }

    /// The first step before its own in which the wills of `beat` would do what they do.
    fn soonest(&self, mut run: Run, beat: &Beat) -> Option<Step> {
        let net = self.replayer.net;
        beat.wills.iter().for_each(|&will| run.set_will(will, true));
        while run.advance(net, beat.step) == Ok(Progress::Fired) {
            let mut willed =
                run.outcome().fired.iter().filter(|&&it| !net.rules[it].spends.is_empty());
            if willed.any(|rule| beat.fired.contains(rule)) {
                return Some(run.state().now - 1);
            }
            beat.wills.iter().for_each(|&will| run.set_will(will, true));
        }
        None
    }

    /// The script with the wills of one step, and the luck that goes with them, in another.
    fn moved(&self, from: Step, to: Step) -> Script {
        let mut script = self.script();
        let old = script.cues.entry(from).or_default();
        let Cue { wills, chances, redrawn: _, winners, turns, taken } = old.clone();
        old.wills.clear();
        let new = script.cues.entry(to).or_default();
        new.wills = wills;
        new.chances.extend(chances);
        new.winners.extend(winners);
        new.turns.splice(..0, turns);
        new.taken.extend(taken);
        script.cues.retain(|_, cue| *cue != Cue::default());
        script
    }
}
