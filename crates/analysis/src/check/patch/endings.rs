//! The endings that a save loses, in a plot that is too large to visit. Saves are taken along the old
//! plot's way to each ending, so only the new plot has to be asked.

use petriplot_engine::net::{Aim, Goal, Id, Named};
use petriplot_engine::story::save::Scripted;
use petriplot_syntax::plot::Step;
use petriplot_syntax::plot::visit::Kind;

use super::{Effort, FIRST_ROUND, Patch};
use crate::check::replay::{Replayer, up_to};
use crate::check::shorten::Destination;
use crate::check::tidy::shorten_from_beginning;
use crate::check::{Prospector, Walkthrough};
use crate::explore::Budget;

const WORK_FOR_WAYS: u64 = 4 * FIRST_ROUND;
const WORK_FOR_SHORTENING: u64 = 100_000;
const WORK_FOR_A_SAVE: u64 = 1_000_000;
const SAVES_PER_ENDING: usize = 4;

impl Patch<'_> {
    /// What an ending of the old plot is in the new one.
    pub(super) fn heir(&self, ending: Id<Goal>) -> Option<Id<Goal>> {
        let name = self.new.renames.now(Kind::Ending, self.old.net.endings[ending].name());
        self.new.net.endings.find(name)
    }
}

impl Effort<'_> {
    pub(super) fn find_lost_endings(&mut self, budget: &Budget) {
        let old = &*self.patch.old.net;
        let are_heirs = old.endings.ids().all(|it| self.patch.heir(it) == Some(it));
        if are_heirs && self.comparison.as_ref().is_some_and(|it| it.keeps_endings) {
            self.found.lost_is_whole = true;
            return;
        }
        self.find_ways(&budget.share(0.5).ration(WORK_FOR_WAYS, budget.memory()));
        let ways = std::mem::take(&mut self.ways);
        let count = ways.len();
        for (done, (ending, mut way)) in ways.into_iter().enumerate() {
            let budget = budget.share(1.0 / (count - done) as f64);
            let shortening = &mut budget.ration(WORK_FOR_SHORTENING, budget.memory());
            shorten_from_beginning(old, &mut way, Destination::Ending(ending), shortening);
            let lost = self.loss_along(&way, ending, &budget);
            self.found.lost.extend(lost.map(|way| (ending, way)));
        }
    }

    /// The steps at which a save is likeliest to miss something: the first, and those around the
    /// firings of what has changed.
    fn likely_steps(&self, way: &Walkthrough) -> Vec<Step> {
        let is_changed = |rule| self.comparison.as_ref().is_none_or(|it| it.has_changed(rule));
        let changed = way.beats.iter().filter(|it| it.fired.iter().any(|&it| is_changed(it)));
        let mut steps = Vec::from_iter(changed.flat_map(|it| [it.step, it.step + 1]));
        steps.extend([0, way.beats.last().map_or(0, |it| it.step), way.steps()]);
        steps.sort_unstable();
        steps.dedup();
        let spread = |nth: usize| steps[nth * (steps.len() - 1) / SAVES_PER_ENDING];
        let mut steps = Vec::from_iter((0..=SAVES_PER_ENDING).map(spread));
        steps.dedup();
        steps
    }

    fn loss_along(
        &mut self,
        way: &Walkthrough,
        ending: Id<Goal>,
        budget: &Budget,
    ) -> Option<Walkthrough> {
        let (old, aim) = (self.patch.old, self.patch.heir(ending).map(Aim::Ending));
        let mut play = Scripted::new(old, way.script.clone(), 0);
        let step = self.likely_steps(way).into_iter().find(|&step| {
            let is_saved = play.go_to(step) && !(old.net.turns && play.ended().is_some());
            let restored = is_saved.then(|| self.judge.restore(play.story())).flatten();
            restored.and_then(Result::ok).is_some_and(|restored| {
                let (net, state) = restored.position();
                let mut prospector = Prospector::new(&net, aim.as_ref(), budget);
                prospector.work = WORK_FOR_A_SAVE;
                aim.is_none() || prospector.is_open(&state) == Some(false)
            })
        })?;
        let script = up_to(way.script.clone(), step);
        Some(Replayer::opening_as(&old.net, &script).play(script, None)?.way)
    }
}
