//! The boxes and arcs of a quest map.

use std::collections::{BTreeMap, BTreeSet};

use petriplot_engine::net::Named;
use petriplot_syntax::plot::{Condition, Situation, Test};

use super::{Links, Map};
use crate::draw::synopsis::{Event, Steps, Synopsis};
use crate::draw::{self, Arc, Diagram, Line, Marks, Node, Shape, Stroke, Tone, abridge};

const MAX_NOTES: usize = 5;
const MAX_LISTED: usize = 12;
const TITLE_COLUMNS: usize = 24;

impl Map<'_> {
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

    pub(super) fn drawn(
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
            linked.contains(it)
                || notes.contains_key(it)
                || events[*it].is_ending()
                || self.shown.len() <= MAX_LISTED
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
            bands: draw::band_titles(net, &starts),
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
    draw::legend(&[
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
