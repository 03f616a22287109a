//! Leaves out the wills that a play can do without.

use std::collections::BTreeSet;

use petriplot_engine::net::{Id, Will, wills_asked};
use petriplot_engine::step::{Cue, Script};
use petriplot_syntax::plot::Step;

use super::Shortener;
use crate::check::replay::cut;
use crate::explore::Limit;

/// A will, and the step that it is on in.
type Move = (Step, Id<Will>);

/// A move is tried together with each of so many after it, which may be what undoes it.
const NEIGHBOURS: usize = 3;

impl Shortener<'_, '_> {
    pub(super) fn drop_wills(&mut self) -> Result<(), Limit> {
        self.drop_habits()?;
        self.drop_detours()?;
        self.drop_runs(Self::moves, Self::without)?;
        self.drop_pairs()
    }

    fn moves(&self) -> Vec<Move> {
        let beats = self.best.way.beats.iter();
        beats.flat_map(|beat| beat.wills.iter().map(|&will| (beat.step, will))).collect()
    }

    /// The `moves` are in order.
    fn without(&self, moves: &[Move]) -> Script {
        let mut script = self.script();
        for &(step, will) in moves.iter().rev() {
            if self.replayer.net.turns {
                cut(&mut script, step, step + 1);
            } else if let Some(cue) = script.cues.get_mut(&step) {
                cue.wills.retain(|&it| it != will);
            }
        }
        script.cues.retain(|_, cue| *cue != Cue::default());
        script
    }

    /// None if every will is asked by something that fires on it.
    pub(super) fn without_idle_wills(&self) -> Option<Script> {
        let (net, mut idle) = (self.replayer.net, Vec::new());
        for beat in self.best.way.beats.iter().filter(|beat| !beat.wills.is_empty()) {
            let asked = wills_asked(beat.fired.iter().flat_map(|&it| &net.rules[it].open_tests));
            idle.extend(
                beat.wills.iter().filter(|it| !asked.contains(it)).map(|&it| (beat.step, it)),
            );
        }
        (!idle.is_empty()).then(|| self.without(&idle))
    }

    /// Tries never having a will on at all.
    fn drop_habits(&mut self) -> Result<(), Limit> {
        for will in self.moves().into_iter().map(|it| it.1).collect::<BTreeSet<_>>() {
            let mut uses = self.moves();
            uses.retain(|it| it.1 == will);
            if uses.len() > 1 {
                self.attempt(self.without(&uses))?;
            }
        }
        Ok(())
    }

    /// Two moves that take the same token, or else are the same, are likely made in the same place.
    /// Tries going on from the first as from the second, for ever nearer seconds.
    fn drop_detours(&mut self) -> Result<(), Limit> {
        let mut at = 0;
        while let Some(&(from, taken)) = self.best.taken_on_wills.get(at) {
            let wills = |step| &self.best.way.script.cues[&step].wills;
            let later = self.best.taken_on_wills[at + 1..].iter().filter(|(step, other)| {
                other.map(|it| it.kind) == taken.map(|it| it.kind)
                    && (taken.is_some() || wills(*step) == wills(from))
            });
            let returns: Vec<Step> = later.map(|it| it.0).collect();
            let mut count = returns.len();
            while count > 0 {
                let mut detour = self.moves();
                detour.retain(|it| (from..returns[count - 1]).contains(&it.0));
                if self.attempt(self.without(&detour))? {
                    break;
                }
                count /= 2;
            }
            at += usize::from(count == 0);
        }
        Ok(())
    }

    fn drop_pairs(&mut self) -> Result<(), Limit> {
        let mut moves = self.moves();
        for first in (0..moves.len()).rev() {
            for second in first + 1..=first + NEIGHBOURS {
                if second < moves.len()
                    && self.attempt(self.without(&[moves[first], moves[second]]))?
                {
                    moves = self.moves();
                    break;
                }
            }
        }
        Ok(())
    }
}
