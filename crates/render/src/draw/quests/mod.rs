//! The quest map: what enables and what excludes what, with routines and travel folded away.
//!
//! An action *needs* those without which the delete relaxation does not reach it, its landmarks. It
//! is *helped* by the other first achievers of what it tests.

mod exclusions;
mod picture;

use std::collections::{BTreeMap, BTreeSet};

use super::synopsis::{FactId, Need, Reach, Synopsis};
use super::{Diagram, Marks};

/// Each costs a few passes over the plot.
const MAX_EVENTS: usize = 400;
/// If so many actions help towards one, a note on it counts them.
const MAX_HELPERS: usize = 7;

/// By the two events, what stands on the arc between them.
type Links = BTreeMap<(usize, usize), BTreeSet<String>>;

/// Of the events whose names start with `prefix`. None if those are too many.
pub fn diagram(synopsis: &Synopsis, prefix: &str, marks: &Marks) -> Option<Diagram> {
    let events = &synopsis.events;
    let is_directors = |entry: usize| {
        synopsis.net.drama.moves.iter().any(|it| {
            synopsis.net.rules.get(entry).is_some_and(|rule| rule.spends.contains(&it.will))
        })
    };
    let is_shown =
        |&it: &usize| events[it].name.starts_with(prefix) && !is_directors(events[it].entry);
    let shown = Vec::from_iter((0..events.len()).filter(is_shown));
    if shown.len() > MAX_EVENTS {
        return None;
    }
    let mut map = Map::of(synopsis, shown);
    let mut enables = map.enablers();
    let (mut excludes, mut notes) = map.exclusions(&mut enables);
    map.thin(&mut enables, &mut excludes, &mut notes);
    Some(map.drawn(&enables, &excludes, notes, marks))
}

struct Map<'a> {
    synopsis: &'a Synopsis<'a>,
    shown: Vec<usize>,
    /// What comes about with every action, and with routines and travel alone.
    whole: Reach,
    free: Reach,
    /// By event, its landmarks.
    needs: Vec<BTreeSet<usize>>,
    suppliers: BTreeMap<FactId, Vec<(usize, FactId)>>,
}

impl<'a> Map<'a> {
    fn of(synopsis: &'a Synopsis<'a>, shown: Vec<usize>) -> Self {
        let (facts, events) = (&synopsis.facts, &synopsis.events);
        let whole = facts.reach(facts.at_start(), |_| true, None);
        let free = facts.reach(facts.at_start(), |it| synopsis.owner(it).is_none(), None);
        let mut needs = vec![BTreeSet::new(); events.len()];
        for &cause in shown.iter().filter(|&&it| !events[it].is_ending()) {
            let is_other = |entry| synopsis.owner(entry).is_none_or(|it| it.event != cause);
            let without = facts.reach(facts.at_start(), is_other, None);
            for &event in shown.iter().filter(|&&it| it != cause) {
                let entry = events[event].entry;
                needs[event].extend((whole.fires[entry] && !without.fires[entry]).then_some(cause));
            }
        }
        Self { synopsis, shown, whole, free, needs, suppliers: BTreeMap::new() }
    }

    fn need(&self, event: usize) -> &'a Need {
        &self.synopsis.facts.entries[self.synopsis.events[event].entry].need
    }

    /// The entries of events that make `fact` hold, directly or through what is folded, each with
    /// the fact that it makes itself. They must
    /// fire in `reach`, and what `given` has is not traced further.
    fn makers(&self, fact: FactId, reach: Option<&Reach>, given: &[bool]) -> Vec<(usize, FactId)> {
        let facts = &self.synopsis.facts;
        let (mut left, mut seen, mut found) = (vec![fact], BTreeSet::from([fact]), BTreeSet::new());
        while let Some(fact) = left.pop() {
            for &(index, nth) in &facts.all[fact].makers {
                let (entry, effect) = (&facts.entries[index], &facts.entries[index].effects[nth]);
                if reach.is_some_and(|it| !it.fires[index] || !effect.need.is_met(&it.holds)) {
                    continue;
                } else if self.synopsis.owner(index).is_some() {
                    found.insert((index, fact));
                    continue;
                }
                for need in [&entry.need, &effect.need] {
                    let lacking = need.facts_lacking(&|it| !it.is_met(given));
                    left.extend(lacking.into_iter().filter(|&it| seen.insert(it)));
                }
            }
        }
        Vec::from_iter(found)
    }

    /// Those that can be the first to make it hold. If nothing can, all that would.
    fn first_makers(&mut self, fact: FactId) -> Vec<(usize, FactId)> {
        let facts = &self.synopsis.facts;
        if !self.suppliers.contains_key(&fact) {
            let before =
                self.whole.holds[fact].then(|| facts.reach(facts.at_start(), |_| true, Some(fact)));
            let all = self.makers(fact, before.as_ref(), &self.free.holds);
            let event = |entry| self.synopsis.owner(entry).map_or(0, |it| it.event);
            // A door further in leads there too, but only for one who has come through the first.
            let is_detour = |&(entry, made): &(usize, FactId)| {
                made != fact && all.iter().any(|it| self.needs[event(entry)].contains(&event(it.0)))
            };
            self.suppliers.insert(fact, all.iter().copied().filter(|it| !is_detour(it)).collect());
        }
        self.suppliers[&fact].clone()
    }

    /// Adds an arc from the event that `entry` is a part of.
    fn link(&self, links: &mut Links, entry: usize, to: usize, phrase: String) {
        let Some(owner) = self.synopsis.owner(entry) else { return };
        if owner.event != to && self.shown.binary_search(&owner.event).is_ok() {
            let words = owner.outcome.map(|it| format!("if {it}")).into_iter().chain([phrase]);
            links.entry((owner.event, to)).or_default().extend(words.filter(|it| !it.is_empty()));
        }
    }

    /// Where arcs would be too many to follow, notes take their place.
    fn thin(
        &self,
        enables: &mut Links,
        excludes: &mut Links,
        notes: &mut BTreeMap<usize, BTreeSet<String>>,
    ) {
        let events = &self.synopsis.events;
        for &event in &self.shown {
            let is_help =
                |&(from, to): &(usize, usize)| to == event && !self.needs[to].contains(&from);
            if let count @ MAX_HELPERS.. = enables.keys().filter(|it| is_help(it)).count() {
                let words = enables.extract_if(.., |it, _| is_help(it)).flat_map(|it| it.1);
                let own = notes.entry(event).or_default();
                own.extend(words.filter(|it| !it.starts_with("if ")));
                own.insert(format!("{count} actions help towards it"));
            }
        }
        if excludes.len() > self.shown.len() {
            for &event in &self.shown {
                let others =
                    excludes.extract_if(.., |it, _| it.0 == event && !events[it.1].is_ending());
                let note = match Vec::from_iter(others.map(|it| events[it.0.1].title))[..] {
                    [] => continue,
                    [one] => format!("can rule out {one}"),
                    ref all => format!("can rule out {} actions", all.len()),
                };
                notes.entry(event).or_default().insert(note);
            }
        }
    }

    fn enablers(&mut self) -> Links {
        let (synopsis, mut links) = (self.synopsis, Links::new());
        for event in self.shown.clone() {
            let mut implied = BTreeSet::new();
            self.needs[event].iter().for_each(|&it| implied.extend(&self.needs[it]));
            let mut direct = Vec::new();
            for fact in self.need(event).facts_lacking(&|it| !it.is_met(&self.free.holds)) {
                let makers = self.first_makers(fact);
                let causes = makers.iter().filter_map(|it| synopsis.owner(it.0));
                let before = causes.map(|it| self.needs[it.event].clone()).reduce(|a, b| &a & &b);
                implied.extend(before.unwrap_or_default());
                let is_place = synopsis.facts.all[fact].track.is_some();
                direct
                    .extend(makers.into_iter().map(|it| if is_place { (it.0, fact) } else { it }));
            }
            for (entry, fact) in direct {
                let Some(cause) = synopsis.owner(entry).map(|it| it.event) else { continue };
                let is_known = implied.contains(&cause) && self.needs[event].contains(&cause);
                if !is_known && !self.needs[cause].contains(&event) {
                    self.link(&mut links, entry, event, synopsis.phrase(fact));
                }
            }
            for &cause in self.needs[event].difference(&implied) {
                links.entry((cause, event)).or_default();
            }
        }
        links
    }
}
