//! What rules out what. An action that breaks a fact stands in the way of those that ask for it, if the
//! relaxation cannot get it back, or only through the story.

use std::collections::{BTreeMap, BTreeSet};

use super::{Links, Map};
use crate::draw::synopsis::{FactId, Steps, Synopsis};

/// If more arcs than this would show that one thing is used up, a note on each action does.
const MAX_RIVALRIES: usize = 8;
/// What more rules than this ask for, and what comes back, only makes them take turns.
const MAX_BLOCKED: usize = 4;

impl Map<'_> {
    /// Also adds what undoes an exclusion to `enables`. The notes are by event.
    pub(super) fn exclusions(
        &self,
        enables: &mut Links,
    ) -> (Links, BTreeMap<usize, BTreeSet<String>>) {
        let mut by_cell = BTreeMap::<_, Vec<_>>::new();
        for &cause in &self.shown {
            for &entry in &self.synopsis.events[cause].entries {
                for (event, fact) in self.ruled_out(cause, entry, enables) {
                    let cells = &self.synopsis.facts.all[fact].cells;
                    let is_spent = !self.synopsis.facts.entries[entry].denies.contains(&fact);
                    by_cell.entry((cells, is_spent)).or_default().push((cause, entry, event, fact));
                }
            }
        }
        let (mut links, mut notes) = (Links::new(), BTreeMap::<_, BTreeSet<_>>::new());
        for ((_, is_spent), rivalries) in by_cell {
            for &(cause, entry, event, fact) in &rivalries {
                if is_spent && rivalries.len() > MAX_RIVALRIES {
                    let phrase = self.synopsis.phrase(fact);
                    let what = phrase.split([' ', ':']).next().unwrap_or_default();
                    notes
                        .entry(cause)
                        .or_default()
                        .extend((!what.is_empty()).then(|| format!("uses up {what}")));
                } else {
                    self.link(&mut links, entry, event, String::new());
                }
            }
        }
        (links, notes)
    }

    /// The events that one entry of `cause` stands in the way of, each with the fact that it breaks.
    fn ruled_out(&self, cause: usize, entry: usize, enables: &mut Links) -> Vec<(usize, FactId)> {
        let Synopsis { facts, events, windows, tracks, timetables, .. } = self.synopsis;
        let (own, first) =
            (&facts.entries[entry], windows[events[cause].entry].first().unwrap_or(0));
        let given = self.need(cause).sure_facts();
        let could_hold = |fact: &FactId| {
            let bounds = |other: &FactId| {
                facts.all[*fact].bound.as_ref().zip(facts.all[*other].bound.as_ref())
            };
            given
                .iter()
                .filter_map(bounds)
                .all(|(a, b)| a.sum != b.sum || a.range.overlaps(b.range))
        };
        let broken = BTreeSet::from_iter(own.breaks.iter().copied().filter(could_hold));
        let is_rival = |&event: &usize| {
            event != cause
                && !self.needs[cause].contains(&event)
                && !self.needs[event].contains(&cause)
                && windows[events[event].entry].and(&Steps::from(first)).first().is_some()
        };
        let threatened = self.shown.iter().copied().filter(is_rival).filter_map(|event| {
            Some((event, self.need(event).facts().into_iter().find(|it| broken.contains(it))?))
        });
        // What happens once, and as soon as it can, does not undo what can only come later.
        let rule = self.synopsis.net.rules.get(events[cause].entry);
        let is_prompt = rule.is_some_and(|it| it.times == Some(1) && it.spends.is_empty());
        let is_later = |fact: FactId| {
            let mut makers = facts.all[fact].makers.iter();
            !facts.all[fact].holds_at_start && makers.all(|it| windows[it.0].first() > Some(first))
        };
        let threatened = Vec::from_iter(threatened.filter(|it| !(is_prompt && is_later(it.1))));
        if threatened.is_empty() {
            return threatened;
        }
        let without = |lost: &[&[FactId]]| {
            let mut holds = self.whole.holds.clone();
            lost.iter().copied().flatten().for_each(|&fact| holds[fact] = false);
            holds
        };
        let is_left = |entry: usize| match self.synopsis.owner(entry) {
            Some(owner) => {
                let is_past = owner.event == cause || self.needs[cause].contains(&owner.event);
                !is_past || events[owner.event].written.is_none_or(|it| it.times != Some(1))
            }
            None => {
                let is_once =
                    self.synopsis.net.rules.get(entry).is_some_and(|it| it.times == Some(1));
                !is_once || timetables.last_firings[entry].is_none_or(|step| step >= first)
            }
        };
        let ever = facts.reach(without(&[&own.breaks, &own.denies]), is_left, None);
        let is_unaided = |entry| is_left(entry) && self.synopsis.owner(entry).is_none();
        let unaided = facts.reach(without(&[&own.denies]), is_unaided, None);
        let clock = self.need(cause).steps(&|_, _| Steps::always());
        let has_own_time = clock.first().is_some_and(|it| it > 0)
            || self
                .synopsis
                .net
                .rules
                .get(events[cause].entry)
                .is_some_and(|it| it.spends.is_empty());
        let mut found = Vec::new();
        for (event, fact) in threatened {
            let need = self.need(event);
            let is_walked = facts.all[fact].track.is_some_and(|it| tracks.all[it].is_players);
            let is_cyclic = self.synopsis.tracks.duties[events[cause].entry].routine().is_some();
            let mut variables = self.synopsis.net.variables.iter();
            let is_amount = variables.any(|it| {
                facts.all[fact].cells.contains(&it.cell)
                    && it.values.is_empty()
                    && it.max - it.min > 1
            });
            let is_lock = facts.all[fact].readers.len() > MAX_BLOCKED;
            let is_passing = is_walked || is_cyclic || is_amount || is_lock;
            if !need.is_met(&ever.holds) {
                // Once somebody has left for good, all that is past would have an arc.
                let opens = windows[events[event].entry].first().unwrap_or(0);
                let is_over = facts.all[fact].track.is_some() && has_own_time && opens < first;
                found.extend((!is_over || events[event].is_ending()).then_some((event, fact)));
            } else if !is_passing && !need.is_met(&unaided.holds) && !unaided.holds[fact] {
                found.push((event, fact));
                for (undoer, _) in self.makers(fact, Some(&ever), &unaided.holds) {
                    let from = self.synopsis.owner(undoer).map_or(event, |it| it.event);
                    if !enables.contains_key(&(from, event)) && !self.needs[from].contains(&event) {
                        self.link(enables, undoer, event, self.synopsis.phrase(fact));
                    }
                }
            }
        }
        found
    }
}
