//! The endings that a save loses, in a plot that is too large to visit. Saves are taken along the old
//! plot's way to each ending, so only the new plot has to be asked.

use petriplot_engine::net::{Aim, Goal, Id, Named};
use petriplot_engine::step::Script;
use petriplot_engine::story::save::Scripted;
use petriplot_syntax::plot::Step;
use petriplot_syntax::plot::visit::Kind;

use super::{Effort, FIRST_ROUND, Patch};
use crate::check::replay::{Replayer, up_to};
use crate::check::shorten::Destination;
use crate::check::tidy::shorten_from_beginning;
use crate::check::{Answer, Inquiry, Polish, Prospector, Question, Walkthrough};
use crate::explore::Budget;

const WORK_FOR_WAYS: u64 = 4 * FIRST_ROUND;
const WORK_FOR_SHORTENING: u64 = 100_000;
const WORK_FOR_A_SAVE: u64 = 1_000_000;
const SAVES_PER_ENDING: usize = 4;

/// An ending that the patch rules out for every player is the gravest loss, so it gets as much work
/// as a `check` of a large story takes.
const WORK_FOR_THE_FIRST_SAVE: u64 = 32_000_000;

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
        let most = WORK_FOR_THE_FIRST_SAVE.min(self.patch.most_work);
        let ration = |part, work| budget.share(part).ration(work, budget.memory());
        let gone = self.out_of_the_first_saves_reach(&ration(0.4, most));
        self.find_ways(gone.iter().copied(), &ration(0.4, most));
        self.find_ways(old.endings.ids(), &ration(0.5, WORK_FOR_WAYS));
        let ways = std::mem::take(&mut self.ways);
        let count = ways.len();
        for (done, (ending, mut way)) in ways.into_iter().enumerate() {
            let budget = budget.share(1.0 / (count - done) as f64);
            let shortening = &mut budget.ration(WORK_FOR_SHORTENING, budget.memory());
            shorten_from_beginning(old, &mut way, Destination::Ending(ending), shortening);
            let work = if gone.contains(&ending) { most } else { 0 }.max(WORK_FOR_A_SAVE);
            let lost = self.loss_along(&way, ending, &budget.ration(work, budget.memory()));
            self.found.lost.extend(lost.map(|way| (ending, way)));
        }
    }

    /// Of the old plot's endings.
    fn out_of_the_first_saves_reach(&mut self, budget: &Budget) -> Vec<Id<Goal>> {
        let first = Scripted::new(self.patch.old, Script::default(), 0);
        let Some(Ok(restored)) = self.judge.restore(first.story()) else { return Vec::new() };
        let ((net, state), endings) = (restored.position(), self.patch.old.net.endings.ids());
        let heir = |it| self.patch.heir(it).map(Question::Ending);
        let inquiry = Inquiry {
            start: Some(&state),
            questions: endings.clone().filter_map(heir).collect(),
            polish: Polish::None,
            work: budget.work(),
            ..Inquiry::new(&net, Some(Question::DeadEnd))
        };
        let answers = inquiry.run(&budget.ration(u64::MAX, budget.memory())).answers;
        endings.filter(|&it| heir(it).is_none_or(|it| matches!(answers[&it], Answer::No))).collect()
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

    /// Each save has the work of the `budget`.
    fn loss_along(
        &mut self,
        way: &Walkthrough,
        ending: Id<Goal>,
        budget: &Budget,
    ) -> Option<Walkthrough> {
        let (old, aim) = (self.patch.old, self.patch.heir(ending).map(Aim::Ending));
        let mut play = Scripted::new(old, way.script.clone(), 0);
        let unlimited = budget.ration(u64::MAX, budget.memory());
        let step = self.likely_steps(way).into_iter().find(|&step| {
            let is_saved = play.go_to(step) && !(old.net.turns && play.ended().is_some());
            let restored = is_saved.then(|| self.judge.restore(play.story())).flatten();
            restored.and_then(Result::ok).is_some_and(|restored| {
                let (net, state) = restored.position();
                let mut prospector = Prospector::new(&net, aim.as_ref(), &unlimited);
                prospector.work = budget.work();
                aim.is_none() || prospector.is_open(&state) == Some(false)
            })
        })?;
        let script = up_to(way.script.clone(), step);
        Some(Replayer::opening_as(&old.net, &script).play(script, None)?.way)
    }
}
