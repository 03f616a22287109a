//! The turns of one component. The step picks which rule fires next, and at the end assumes that the
//! others were not ready or were stopped. So rivals for a token cost in proportion to their number.

use std::ops::{ControlFlow, Range};

use petriplot_engine::net::{Conflict, Id, Rule};
use petriplot_syntax::plot::{Firing, Interval, Resolve};

use super::{Candidate, Successors};
use crate::check::abstraction::branch::{Branch, Ease};
use crate::check::abstraction::valuation::plus;

impl Successors<'_, '_> {
    /// Breaks where the step is broken off.
    pub(super) fn take_turns(&mut self, component: Range<usize>) -> Option<ControlFlow<()>> {
        let net = self.net;
        let priority = |it: &Candidate| net.rules[it.rule.id].priority;
        let is_free = |it: &Candidate| self.branch.ease(&it.guard, false) == Ease::Free;
        let are_optional = self.policy.is_none()
            && net.firing == Firing::All
            && self.candidates[component.clone()].iter().all(is_free);
        for turn in 0..if net.firing == Firing::One { 1 } else { usize::MAX } {
            let is_optional = |&at: &usize| self.candidates[at].is_optional;
            let is_full = self.is_narrow && self.turns.iter().any(is_optional);
            self.options.clear();
            for at in component.clone() {
                if self.may_fire(at) {
                    let is_cut = is_full && self.candidates[at].is_optional;
                    self.was_cut |= is_cut;
                    self.options.extend((!is_cut).then_some(at));
                }
            }
            let options = self.options.len();
            let Some(nth) = self.branch.choose(options + 1)?.checked_sub(1) else { break };
            let at = self.options[nth];
            self.assume_winner(at)?;
            let (it, marks) = (&self.candidates[at], self.branch.marks());
            let rule = &net.rules[it.rule.id];
            self.branch.fire(it.rule.id)?;
            // Leaving it out covers all that follows from firing it.
            let is_needless = are_optional
                && rule.conflicts.is_empty()
                && rule.clears.is_empty()
                && self.watched != Some(it.rule.id);
            if is_needless && self.branch.has_gained_nothing(marks) {
                return None;
            }
            self.statuses[at].has_fired = true;
            self.turns.push(at);
            for other in component.clone().filter(|&other| other != at) {
                let (status, other) = (&mut self.statuses[other], &self.candidates[other]);
                let is_favourite =
                    self.policy.is_some_and(|policy| policy.favourite == Some(other.rule.id));
                status.is_passed |= priority(other) > priority(it);
                let comes_later = priority(other) < priority(it)
                    || (priority(other) == priority(it) && !is_favourite);
                if comes_later && !status.is_excused && !status.has_fired {
                    status.is_excused = are_optional
                        || net.firing == Firing::One
                        || !self.branch.is_sure(&net.rules[other.rule.id]);
                }
            }
            if self.breaks_after(at) {
                return Some(ControlFlow::Break(()));
            }
            // Many orders come to the same. Going on from each only once takes 2^n tries, not n!.
            if turn > 0 && self.branch.choices.is_fresh() && !self.seen.insert(self.partial_step())
            {
                return None;
            }
        }
        for at in component {
            let (it, status) = (&self.candidates[at], self.statuses[at]);
            if !status.has_fired && !status.is_excused && net.rules[it.rule.id].conflicts.is_empty()
            {
                self.branch.assume(&it.guard, false)?;
            }
        }
        Some(ControlFlow::Continue(()))
    }

    pub(super) fn has_tokens_for(&self, rule: Id<Rule>) -> bool {
        let is_held = |kind: usize| self.branch.at.cells[kind].high > 0;
        self.net.rules[rule].takes.iter().all(|take| take.pattern.cells().any(is_held))
    }

    pub(super) fn may_fire(&self, at: usize) -> bool {
        let (it, status) = (&self.candidates[at], self.statuses[at]);
        let is_rival = |&other: &usize| {
            let other = &self.candidates[other];
            other.conflicts.iter().any(|id| it.conflicts.contains(id))
                || other.rule.holds.iter().any(|group| it.rule.holds.contains(group))
        };
        !status.has_fired
            && !status.is_passed
            && !self.turns.iter().any(is_rival)
            && self.branch.ease(&it.guard, true) > Ease::Impossible
            && (self.branch.drained.is_empty() || self.has_tokens_for(it.rule.id))
    }

    /// Assumes that the candidate is ready, and that none is which would surely win against it.
    fn assume_winner(&mut self, at: usize) -> Option<()> {
        let (net, it) = (self.net, &self.candidates[at]);
        self.branch.assume(&it.guard, true)?;
        for conflict in it
            .conflicts
            .iter()
            .map(|&id| &net.conflicts[id])
            .filter(|it| it.resolve == Resolve::First)
        {
            for &before in conflict.between.iter().take_while(|&&rule| rule != it.rule.id) {
                let other = self.candidates.iter().find(|it| it.rule.id == before);
                if let Some(other) = other.filter(|_| net.rules[before].conflicts.len() == 1) {
                    self.branch.assume(&other.guard, false)?;
                }
            }
        }
        Some(())
    }

    /// Whether a candidate with conflicts needs no other reason not to have fired, or has fired.
    pub(super) fn may_have_lost(&self, at: usize) -> bool {
        let (net, id) = (self.net, self.candidates[at].rule.id);
        let is_favourite = self.policy.is_some_and(|policy| policy.favourite == Some(id));
        let may_win = |rival: &Id<Rule>| {
            let found =
                self.candidates.iter().zip(&self.statuses).find(|it| it.0.rule.id == *rival);
            found.is_some_and(|(it, status)| {
                status.has_fired
                    || status.is_excused
                    || it.is_fragile
                    || net.rules[*rival].conflicts.len() > 1
            })
        };
        let may_lose = |conflict: &Conflict| match conflict.resolve {
            Resolve::First => conflict.between.iter().take_while(|&&it| it != id).any(may_win),
            Resolve::Random | Resolve::Ask => {
                !is_favourite && conflict.between.iter().filter(|&&it| it != id).any(may_win)
            }
        };
        self.statuses[at].has_fired
            || self.statuses[at].is_excused
            || self.branch.ease(&self.candidates[at].guard, false) == Ease::Free
            || net.rules[id].conflicts.iter().any(|&it| may_lose(&net.conflicts[it]))
    }

    /// All that the rest of the step depends on.
    fn partial_step(&self) -> Vec<i64> {
        let branch = &self.branch;
        let with = |cell: usize, it: Interval, list: i64| [list, cell as i64, it.low, it.high];
        let mut parts: Vec<_> =
            branch.at.trail.iter().map(|it| with(it.0, branch.at.cells[it.0], 0)).collect();
        parts.extend(branch.drained.iter().map(|&kind| with(kind, Interval::ANY, 1)));
        parts.extend(branch.young.iter().map(|it| with(it.0, Interval::just(it.1), 2)));
        parts.extend(
            branch.wills.iter().map(|it| with(it.0.index(), Interval::just(it.1.into()), 3)),
        );
        parts.sort_unstable();
        parts.dedup();
        let arriving = parts.len();
        parts.extend(branch.arriving.iter().map(|it| with(it.0, it.1, 4)));
        parts[arriving..].sort_unstable();
        let statuses = self.statuses.iter().map(|it| match it.has_fired {
            true => 4,
            false => i64::from(it.is_excused) + 2 * i64::from(it.is_passed),
        });
        statuses
            .chain(branch.at.zone.bounds.iter().copied())
            .chain(parts.into_iter().flatten())
            .collect()
    }
}

impl Branch<'_, '_> {
    fn marks(&self) -> [usize; 3] {
        [self.at.trail.len(), self.drained.len(), self.arriving.len()]
    }

    /// Whether the states now are among those at the marks.
    fn has_gained_nothing(&self, [changes, drained, arriving]: [usize; 3]) -> bool {
        let (at, of) = (&self.at, self.at.of);
        let (changed, coming) = (&at.trail[changes..], &self.arriving[arriving..]);
        let is_within = |cell: usize| {
            let was = changed.iter().find(|it| it.0 == cell).map_or(at.cells[cell], |it| it.1);
            let mut coming = coming.iter().filter(|it| it.0 == cell).peekable();
            let is_seen = coming.peek().is_some()
                && (of.groups.is_watched[cell] || of.tracks[cell].clock.is_some());
            let Interval { low, high } = coming.fold(at.cells[cell], |all, it| plus(all, it.1));
            // No take lowers an upper bound that is no bound.
            let is_full = !of.tracks[cell].has_least && was.high == i64::MAX && was.low <= low;
            !of.tracks[cell].is_on()
                || (!is_seen && (is_full || was.includes(Interval { low, high })))
        };
        changed.iter().chain(coming).all(|it| is_within(it.0))
            && self.drained[drained..].iter().all(|&kind| of.tracks[kind].clock.is_none())
    }
}
