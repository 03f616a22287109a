//! Interleaving. Where n rules are free to fire or not, a step has 2^n branches. So a step can be
//! broken off after each such firing, and the state amid the turns is stored like any other.
//!
//! That state forgets who has had a turn, which only adds plays. But tests read the state as the
//! step found it, so it has to remember the rules that would now read otherwise.

use petriplot_engine::net::{Cell, Id, Rule};

use super::{End, Successors};
use crate::check::abstraction::branch::Ease;
use crate::check::abstraction::groups::Sort;
use crate::check::abstraction::guard::Guard;
use crate::check::abstraction::timing::Entry;
use crate::check::model::Claim;

/// What a state amid the turns remembers of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It may have been ready, though its tests fail by now.
    MayFire,
    /// It looks ready by now, but may not have been, or has had its turn.
    MayPass,
    /// It has drawn an outcome, and must not draw a second.
    HasDrawn,
}

impl Mark {
    pub const ALL: [Self; 3] = [Self::MayFire, Self::MayPass, Self::HasDrawn];
}

impl Successors<'_, '_> {
    fn mark(&self, rule: Id<Rule>) -> Option<Mark> {
        self.branch.at.marks.iter().find(|it| it.0 == rule).map(|it| it.1)
    }

    /// As [`Self::guard_of`], in a state amid the turns.
    pub(super) fn guard_amid_turns(&mut self, id: Id<Rule>) -> Option<Guard> {
        let (rule, groups, mark) = (&self.net.rules[id], &self.branch.at.of.groups, self.mark(id));
        let tested_once = &groups.model.rule(id).tested_once;
        let guard = if mark == Some(Mark::HasDrawn) {
            return None;
        } else if mark == Some(Mark::MayFire) {
            let is_time = |it: &&Claim| {
                matches!(it, Claim::Aged(..))
                    && it.cells().iter().all(|&it| groups.sort(it) == Sort::Clock)
            };
            let times = tested_once.conjuncts().iter().filter(is_time);
            Guard::joined(true, times.map(|it| self.branch.at.guard(it, None)))
        } else if let Some(guard) = self.guard_of(id) {
            if mark.is_none() && rule.conflicts.is_empty() && !guard.is_avoidable() {
                return Some(guard);
            }
            guard
        } else if (rule.has_require || !rule.still.is_empty()) && self.has_tokens_for(id) {
            // What is tested again at its turn may hold by then.
            self.branch.at.guard(tested_once, None)
        } else {
            return None;
        };
        (!matches!(guard, Guard::Known(false)))
            .then(|| Guard::joined(true, [guard, Guard::Unknown]))
    }

    /// Whether the step is broken off after the turns so far, of which that was the last.
    pub(super) fn breaks_after(&self, candidate: usize) -> bool {
        let (of, branch) = (self.branch.at.of, &self.branch);
        let clears = |rule: Id<Rule>| self.net.rules[rule].clears.iter().flat_map(|it| it.cells());
        // Tokens then arrive before the step is over, which a count or a `<clear>` could tell.
        of.interleaves
            && self.policy.is_none()
            && self.candidates[candidate].is_optional
            && (0..self.candidates.len())
                .any(|it| self.candidates[it].is_optional && self.may_fire(it))
            && branch.arriving.iter().all(|it| !of.groups.is_watched[it.0])
            && branch.fired.iter().flat_map(|it| clears(it.rule)).all(|it| !of.tracks[it].is_on())
    }

    /// Leaves the branch in a state amid the turns.
    pub(super) fn break_off(&mut self) -> Option<End> {
        let (of, last) = (self.branch.at.of, self.candidates[*self.turns.last()?].rule.id);
        if self.branch.at.is_amid_turns && self.mark(last) != Some(Mark::MayFire) {
            self.branch.note(Entry::Apart);
        }
        self.branch.log_firings(0);
        let waiting: Vec<_> = (0..self.candidates.len()).filter(|&at| self.may_fire(at)).collect();
        let mut changed = self.branch.drained.clone();
        self.branch.land(0)?;
        changed.extend(self.branch.at.trail.iter().map(|it| it.0));
        let readers = changed.iter().filter_map(|&cell| of.testers.get(cell)).flatten();
        let mut touched: Vec<_> = readers.copied().collect();
        touched.sort_unstable();
        touched.dedup();

        let draws = |&id: &Id<Rule>| {
            let mut taken = self.net.rules[id].takes.iter().flat_map(|it| it.pattern.cells());
            taken.any(|it| of.groups.sort(it) == Sort::Bag && of.tracks[it].is_on())
        };
        let drawn = self.turns.iter().map(|&at| self.candidates[at].rule.id).filter(draws);
        let mut marks: Vec<_> = drawn.map(|id| (id, Mark::HasDrawn)).collect();
        marks.extend(self.branch.at.marks.iter().filter(|it| it.1 == Mark::HasDrawn));
        for id in waiting.into_iter().map(|at| self.candidates[at].rule.id) {
            let was_marked = self.mark(id) == Some(Mark::MayFire);
            let has_changed = |cell: &Cell| was_marked || changed.contains(cell);
            let may_fail = |part: &Claim| {
                part.cells().iter().any(has_changed)
                    && self.branch.ease(&self.branch.at.guard(part, None), true) < Ease::Implied
            };
            if (was_marked || touched.binary_search(&id).is_ok())
                && of.groups.model.rule(id).tested_once.conjuncts().iter().any(may_fail)
            {
                marks.push((id, Mark::MayFire));
            }
        }
        let excused = self.candidates.iter().zip(&self.statuses);
        touched
            .extend(excused.filter(|it| it.1.has_fired || it.1.is_excused).map(|it| it.0.rule.id));
        touched.extend(self.branch.at.marks.iter().map(|it| it.0));
        touched.retain(|&id| {
            !of.groups.model.rule(id).ready.is_avoidable()
                && self.net.rules[id].conflicts.is_empty()
        });
        for id in touched {
            if marks.iter().all(|it| it.0 != id)
                && let Some(guard) = self.guard_of(id)
                && !guard.is_avoidable()
                && self.branch.ease(&guard, true) > Ease::Impossible
            {
                marks.push((id, Mark::MayPass));
            }
        }
        marks.sort_unstable_by_key(|it| it.0);
        self.branch.at.next_marks = marks;
        Some(End::Turn)
    }
}
