//! The quest map: what enables and what excludes what, with routines and travel folded away.
//!
//! An action *needs* those without which the delete relaxation does not reach it, its landmarks. It
//! is *helped* by the other first achievers of what it tests. It is *ruled out* by one that breaks
//! such a fact, if the relaxation cannot get it back, or only through the story.

use std::collections::{BTreeMap, BTreeSet};

use petriplot_engine::net::Named;
use petriplot_syntax::plot::{Condition, Situation, Test};

use super::synopsis::{Event, FactId, Need, Reach, Steps, Synopsis};
use super::{Arc, Diagram, Line, Marks, Node, Shape, Stroke, Tone, abridge};

/// Each costs a few passes over the plot.
const MAX_EVENTS: usize = 400;
/// If more arcs than this would show that one thing is used up, a note on each action does.
const MAX_RIVALRIES: usize = 8;
const MAX_NOTES: usize = 5;
const MAX_LISTED: usize = 12;
const TITLE_COLUMNS: usize = 24;

/// By the two events, what stands on the arc between them.
type Links = BTreeMap<(usize, usize), BTreeSet<String>>;

/// Of the events whose names start with `prefix`. None if those are too many.
pub fn diagram(synopsis: &Synopsis, prefix: &str, marks: &Marks) -> Option<Diagram> {
    let events = &synopsis.events;
    let shown = Vec::from_iter((0..events.len()).filter(|&it| events[it].name.starts_with(prefix)));
    if shown.len() > MAX_EVENTS {
        return None;
    }
    let mut map = Map::of(synopsis, shown);
    let mut enables = map.enablers();
    let (excludes, notes) = map.exclusions(&mut enables);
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

    /// Also adds what undoes an exclusion to `enables`. The notes are by event.
    fn exclusions(&self, enables: &mut Links) -> (Links, BTreeMap<usize, BTreeSet<String>>) {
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
            let is_passing = is_walked || is_cyclic || is_amount;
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

    fn node(&self, index: usize, more: BTreeSet<String>, marks: &Marks) -> Node {
        let (synopsis, event) = (self.synopsis, &self.synopsis.events[index]);
        let mut notes = Vec::new();
        circumstances(event.tests, "", &mut notes);
        for fact in self.need(index).sure_facts().into_iter().filter(|&it| self.free.holds[it]) {
            let track = synopsis.facts.all[fact].track.map(|it| &synopsis.tracks.all[it]);
            let is_place =
                track.is_some_and(|it| it.person.is_none() && (it.has_routine || it.is_players));
            let cells = &synopsis.facts.all[fact].cells;
            let is_variable = synopsis
                .net
                .variables
                .iter()
                .any(|it| cells[..] == [it.cell] && !it.origin.is_lowered());
            let phrase = (is_place || is_variable)
                .then(|| synopsis.phrase(fact))
                .filter(|it| it.contains(' '));
            notes.extend(phrase.filter(|it| !notes.contains(it)));
        }
        notes.extend(event.written.and_then(|it| it.lasting()).map(|it| it.duration.to_string()));
        let mut notes =
            Vec::from_iter(notes.into_iter().chain(more).map(|it| Line::short(Tone::Faint, it)));
        abridge(&mut notes, MAX_NOTES);
        let mut lines = Line::wrapped(Tone::Strong, event.title, TITLE_COLUMNS);
        lines.extend(notes.into_iter().chain(self.precedence(index)));
        let shape = match synopsis.net.rules.get(event.entry) {
            None => Shape::Ending,
            Some(rule) if rule.spends.iter().any(|&it| synopsis.net.wills[it].is_players()) => {
                Shape::Choice
            }
            Some(_) => Shape::Action,
        };
        let mut node = Node { subject: Some(event.subject()), ..Node::new(shape, lines) };
        marks.of(event.is_ending(), event.name).inspect(|mark| mark.put_on(&mut node));
        node
    }

    /// Names the earlier endings that ask all that this one does, and more.
    fn precedence(&self, index: usize) -> Option<Line> {
        let events = &self.synopsis.events;
        let times = |event| self.need(event).steps(&|_, _| Steps::always());
        let own = self.need(index).facts();
        let asks_more = |&other: &usize| {
            let theirs = self.need(other).sure_facts();
            events[other].is_ending()
                && times(other) == times(index)
                && own.iter().all(|it| theirs.contains(it))
        };
        match Vec::from_iter((0..index).filter(asks_more))[..] {
            [] => None,
            [other] => Some(Line::short(Tone::Faint, format!("unless {}", events[other].title))),
            _ => Some(Line::new(Tone::Faint, "if no other ending")),
        }
    }

    fn drawn(
        &self,
        enables: &Links,
        excludes: &Links,
        mut notes: BTreeMap<usize, BTreeSet<String>>,
        marks: &Marks,
    ) -> Diagram {
        let Synopsis { events, net, .. } = self.synopsis;
        let linked =
            BTreeSet::from_iter(enables.keys().chain(excludes.keys()).flat_map(|it| [it.0, it.1]));
        let is_joined = |it: &usize| {
            linked.contains(it) || events[*it].is_ending() || self.shown.len() <= MAX_LISTED
        };
        let (mut order, aside): (Vec<usize>, Vec<usize>) =
            self.shown.iter().copied().partition(is_joined);
        let actions = order.iter().map(|&it| &events[it]).filter(|it| !it.is_ending());
        let entries = BTreeSet::from_iter(actions.map(|it| it.entry));
        let (bands, starts) = self.synopsis.bands(|entry| entries.contains(&entry));
        let band =
            |event: &Event| if event.is_ending() { starts.len() } else { bands[event.entry] };
        let depths = depths(events.len(), enables);
        order.sort_by_key(|&it| (band(&events[it]), depths[it]));
        let mut diagram = Diagram {
            view: "quests",
            title: format!("{}: quest map", net.name),
            bands: super::band_titles(net, &starts),
            is_ordered: true,
            ..Diagram::default()
        };
        let mut nodes = vec![0; events.len()];
        for event in order {
            nodes[event] = diagram.nodes.len();
            let node = self.node(event, notes.remove(&event).unwrap_or_default(), marks);
            diagram.nodes.push(Node { band: band(&events[event]), ..node });
        }
        let mut arc = |(from, to): (usize, usize), stroke, words: &BTreeSet<String>| {
            let says_more =
                |it: &&String| !words.iter().any(|other| other.starts_with(&format!("{it}:")));
            let mut label = Vec::from_iter(
                words.iter().filter(says_more).map(|it| Line::short(Tone::Plain, it)),
            );
            abridge(&mut label, MAX_NOTES);
            diagram.arcs.push(Arc::new(nodes[from], nodes[to], stroke, label));
        };
        for (&(from, to), words) in enables {
            let is_only = !self.whole.fires[events[to].entry]
                && enables.keys().filter(|it| it.1 == to).count() == 1;
            arc(
                (from, to),
                if self.needs[to].contains(&from) || is_only { Stroke::Flow } else { Stroke::Test },
                words,
            );
        }
        for (&(from, to), words) in excludes {
            match excludes.get(&(to, from)) {
                Some(back) if from < to => arc((from, to), Stroke::Rivalry, &(words | back)),
                Some(_) => {}
                None => arc((from, to), Stroke::Exclusion, words),
            }
        }
        if !aside.is_empty() {
            let mut lines = Vec::from_iter(
                aside.iter().map(|&it| marks.line(events[it].name, events[it].title)),
            );
            abridge(&mut lines, MAX_LISTED);
            lines.insert(0, Line::new(Tone::Faint, "On the side:"));
            diagram.nodes.push(Node::new(Shape::Trigger, lines));
        }
        let folded = self.synopsis.tracks.duties.iter().zip(net.rules.iter());
        let folded = folded.filter(|it| it.0.is_folded() && !it.1.origin().is_lowered()).count();
        diagram.caption = legend(&diagram, folded > 0 || !net.setting.people.is_empty());
        diagram
    }
}

/// The tests of who is where, and of the time.
fn circumstances(tests: &[Test], not: &str, notes: &mut Vec<String>) {
    for test in tests {
        match &test.condition {
            Condition::Situation(situation) => notes.push(match &**situation {
                Situation::With { who, .. } if who.len() > 1 => {
                    let text = situation.to_string();
                    format!(
                        "{not}{}",
                        text.replacen(&format!("with {}", who[0]), &format!("{} with", who[0]), 1)
                    )
                }
                _ => format!("{not}{situation}"),
            }),
            Condition::Reached(time) => notes.push(format!("{not}from {}", time.timing)),
            Condition::Before(time) => notes.push(format!("{not}before {}", time.timing)),
            Condition::All(tests) if not.is_empty() || tests.len() == 1 => {
                circumstances(tests, not, notes)
            }
            Condition::Not(_) if not.is_empty() => {
                circumstances(test.condition.parts(), "not ", notes)
            }
            Condition::All(_)
            | Condition::Not(_)
            | Condition::Has(_)
            | Condition::Lacks(_)
            | Condition::Will(_)
            | Condition::World(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::If(_)
            | Condition::Any(_) => {}
        }
    }
}

/// By event, the longest chain of arcs that leads to it. A cycle is cut where it is first met.
fn depths(count: usize, links: &Links) -> Vec<usize> {
    fn depth(event: usize, links: &Links, known: &mut [Option<usize>]) -> usize {
        if known[event].is_none() {
            known[event] = Some(0);
            let causes = links.keys().filter(|it| it.1 == event);
            known[event] = causes.map(|it| depth(it.0, links, known) + 1).max().or(Some(0));
        }
        known[event].unwrap_or(0)
    }
    let mut known = vec![None; count];
    (0..count).map(|event| depth(event, links, &mut known)).collect()
}

fn legend(diagram: &Diagram, has_folded: bool) -> Vec<Line> {
    let has = |stroke| diagram.arcs.iter().any(|it| it.stroke == stroke);
    let has_choices = diagram.nodes.iter().any(|it| it.shape == Shape::Choice);
    super::legend(&[
        &[
            (has_choices, "Blue: the player's move."),
            (has_folded, "Routines and travel are left out."),
        ],
        &[
            (has(Stroke::Flow), "Solid arc: is needed for."),
            (has(Stroke::Test), "Dashed: helps towards."),
            (has(Stroke::Exclusion) || has(Stroke::Rivalry), "Red bar: can rule out."),
        ],
    ])
}
