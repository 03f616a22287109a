//! Leaves out the luck that a play can do without.

use petriplot_engine::net::{Chance, Id};
use petriplot_engine::step::Cue;
use petriplot_syntax::plot::Step;

use super::Shortener;
use crate::check::Beat;
use crate::explore::Limit;

impl Shortener<'_, '_> {
    /// A search writes down every turn and every token taken. Most leave no choice, and a script
    /// without them is quicker to copy and still fits when its steps are moved.
    pub(super) fn forget_orders(&mut self) -> Result<(), Limit> {
        let net = self.replayer.net;
        let forgets: [&dyn Fn(&mut Cue); 2] = [&|cue| cue.turns.clear(), &|cue| {
            cue.taken.retain(|it| net.outcome_drawn(it.rule, it.kind).is_some())
        }];
        let firings = |beats: &[Beat]| {
            let all = beats.iter().flat_map(|beat| beat.fired.iter().map(|&it| (beat.step, it)));
            let mut all = Vec::from_iter(all);
            all.sort_unstable();
            all
        };
        for forget in forgets {
            let mut script = self.script();
            script.cues.values_mut().for_each(forget);
            script.cues.retain(|_, cue| *cue != Cue::default());
            let before = firings(&self.best.way.beats);
            if let Some(played) =
                self.serving(script)?.filter(|it| firings(&it.way.beats) == before)
            {
                self.best = played;
            }
        }
        Ok(())
    }

    pub(super) fn drop_chances(&mut self) -> Result<(), Limit> {
        let come_up = |it: &Self| {
            let cues = it.best.way.script.cues.iter();
            let all = cues.flat_map(|(&step, cue)| cue.chances.iter().map(move |&it| (step, it)));
            all.filter(|(_, (_, comes_up))| *comes_up).map(|(step, it)| (step, it.0)).collect()
        };
        self.drop_runs(come_up, |it, chances: &[(Step, Id<Chance>)]| {
            let mut script = it.script();
            for (step, chance) in chances {
                script.cues.entry(*step).or_default().chances.retain(|it| it.0 != *chance);
            }
            script.cues.retain(|_, cue| *cue != Cue::default());
            script
        })
    }
}
