//! A person is one token, in a container of their name. Its fields say where they are or are going,
//! how long that walk takes, and what keeps them busy.

use std::collections::BTreeSet;

use super::Lowerer;
use super::errands::Errand;
use super::parts::{Parts, binary, derived, joined, renewed};
use super::routines::Timetable;
use crate::plot::glossary::{DOING, IDLE, PLACE, TRIP};
use crate::plot::{
    self, Colour, Container, Expression, Field, MAX_STEPS, Name, Operator, Step, Take, Tokens, With,
};
use crate::source::{Problem, Span};

const COLOUR: &str = "person~";
/// Each person has rules for each place that they come to, and a played one for each road.
const MAX_PEOPLE: usize = 1000;
const MAX_PLAYED: usize = 16;

pub struct Person {
    pub name: Name,
    label: Option<String>,
    pub is_played: bool,
    pub is_embodied: bool,
    /// Whether a walk of theirs ends when the game says so.
    pub is_awaited: bool,
    pub timetable: Timetable,
    pub errands: Vec<Errand>,
    /// Whether something interrupts whatever they are doing.
    pub is_interrupted: bool,
    /// The places that they can be at.
    pub haunts: BTreeSet<usize>,
    /// How long their walks take.
    pub trips: BTreeSet<Step>,
    /// The places that those lead to.
    pub destinations: BTreeSet<usize>,
    /// The actions that keep them busy.
    pub activities: Vec<String>,
    /// The hidden containers that they have so far.
    containers: BTreeSet<&'static str>,
}

impl Person {
    pub fn title(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.name.text)
    }
}

/// What a pattern asks of a person, besides the place.
#[derive(Clone, Copy)]
pub enum Status<'a> {
    Any,
    /// There, and not on the way.
    Present,
    /// There, and not busy.
    Free,
    Walking,
    NotBusy,
    Busy,
    Doing(&'a str),
}

impl Lowerer<'_> {
    /// False if there are too many.
    pub(super) fn add_people(&mut self, people: &[plot::Person]) -> bool {
        let extra =
            people.get(MAX_PEOPLE).or(people.iter().filter(|it| it.is_played).nth(MAX_PLAYED));
        match extra {
            Some(extra) => {
                let message = format!(
                    "a story has at most {MAX_PEOPLE} people, of whom {MAX_PLAYED} are played"
                );
                self.problems.add(Problem::limit(extra.name.span, message));
            }
            None => people.iter().for_each(|person| self.add_person(person)),
        }
        extra.is_none()
    }

    fn add_person(&mut self, person: &plot::Person) {
        let plot::Person { name, label, at, is_played, is_embodied, has_stand_in, routines } =
            person;
        if self.people.iter().any(|it| it.name.text == name.text) {
            let message = format!("the person `{name}` is declared twice");
            return self.problems.add(Problem::error(name.span, message));
        } else if self.plot.containers.iter().any(|it| it.name.text == name.text) {
            let problem = Problem::error(name.span, format!("`{name}` is a container already"));
            self.problems.add(problem.hint("a person has a container of their own name"));
        }
        let at = at.as_ref().and_then(|at| self.map.find(at, self.problems));
        let timetable = self.timetable(at, routines);
        self.people.push(Person {
            name: name.clone(),
            label: label.clone(),
            is_played: *is_played,
            is_embodied: *is_embodied,
            // In a plot of turns an event would take a turn.
            is_awaited: *is_embodied && !has_stand_in && !self.plot.turns,
            timetable,
            errands: Vec::new(),
            is_interrupted: false,
            haunts: BTreeSet::new(),
            trips: BTreeSet::new(),
            destinations: BTreeSet::new(),
            activities: Vec::new(),
            containers: BTreeSet::new(),
        });
    }

    /// The first of those who are played.
    pub(super) fn played(&self) -> Option<usize> {
        self.people.iter().position(|person| person.is_played)
    }

    /// Those in `who`, or else the played person.
    pub(super) fn find_people(&mut self, who: &[Name], span: Span) -> Vec<usize> {
        if !who.is_empty() {
            return self.find_named_people(who);
        } else if self.played().is_none() {
            let problem =
                Problem::error(span, "this is about the played person, and there is none");
            let hint = r#"name somebody with who="…", or give a <person> played="true""#;
            self.problems.add(problem.hint(hint));
        }
        Vec::from_iter(self.played())
    }

    pub(super) fn find_named_people(&mut self, who: &[Name]) -> Vec<usize> {
        let find = |name: &Name| {
            let names = self.people.iter().map(|it| it.name.text.as_str());
            let problem = || {
                Problem::error(name.span, format!("no person `{name}`"))
                    .hint(format!(r#"declare them: <person name="{name}" at="…"/>"#))
                    .suggest(&name.text, names.clone())
            };
            self.problems.keep(names.clone().position(|it| it == name.text).ok_or_else(problem))
        };
        who.iter().filter_map(find).collect()
    }

    /// Works out where each person can be, and refuses a place that no road leads to.
    pub(super) fn find_haunts(&mut self) {
        let (map, mut origins) = (&self.map, BTreeSet::new());
        let places = || 0..map.places.len();
        for Person { is_played, timetable, errands, haunts, .. } in &mut self.people {
            haunts.extend(timetable.places().chain(errands.iter().map(|it| it.place)));
            let mut left = Vec::from_iter(haunts.iter().copied().filter(|_| *is_played));
            while let Some(from) = left.pop() {
                let is_open =
                    |&to: &usize| map.roads.contains_key(&(to, from)) && !map.places[to].is_private;
                left.extend(places().filter(is_open).filter(|&to| haunts.insert(to)));
            }
            origins.extend(timetable.start);
            origins.extend(errands.iter().filter(|it| it.is_at_once).map(|it| it.place));
        }
        if self.problems.has_errors() || self.people.is_empty() {
            return;
        }
        for place in places() {
            if origins.iter().all(|&from| map.distance(from, place).is_none()) {
                let name = map.name(place);
                let problem = Problem::error(name.span, format!("no road leads to `{name}`"));
                self.problems.add(problem.hint(
                    r#"join it to a place that somebody can be at: from="…" takes="…", or a <road>"#,
                ));
            }
        }
    }

    /// One of the person's hidden containers, which is declared when it is first asked for.
    pub(super) fn container_of(&mut self, person: usize, part: &'static str) -> Name {
        let name = derived(&self.people[person].name, &format!("~{part}"));
        if self.people[person].containers.insert(part) {
            self.plot.add_container(&name, None);
        }
        name
    }

    /// The pattern for a person at, or on the way to, one of the `places`.
    pub(super) fn person(
        &self,
        person: usize,
        places: Option<&[usize]>,
        status: Status,
        parts: Parts,
    ) -> Tokens {
        let doing = |operator, word| binary(parts.variable(DOING), operator, parts.word(word));
        let present = || parts.apply(TRIP, Operator::Equal, 0);
        let status = match status {
            Status::Any => Vec::new(),
            Status::Present => vec![present()],
            Status::Free => vec![present(), doing(Operator::Equal, IDLE)],
            Status::Walking => vec![parts.apply(TRIP, Operator::More, 0)],
            Status::NotBusy => vec![doing(Operator::Equal, IDLE)],
            Status::Busy => vec![doing(Operator::Unequal, IDLE)],
            Status::Doing(action) => vec![doing(Operator::Equal, action)],
        };
        let places = places.map(|places| self.is_among(places, parts));
        let filter = Some(joined(Operator::And, places.into_iter().chain(status)));
        Tokens { filter, ..parts.token(&self.people[person].name) }
    }

    pub(super) fn is_among(&self, places: &[usize], parts: Parts) -> Expression<Name> {
        let is_at = |&place: &usize| {
            binary(parts.variable(PLACE), Operator::Equal, parts.word(&self.map.name(place).text))
        };
        joined(Operator::Or, places.iter().map(is_at))
    }

    pub(super) fn declare_people(&mut self) {
        let places = &self.map.places;
        self.plot.glossary.places = places
            .iter()
            .map(|it| (it.name.clone(), it.label.clone(), it.phrase.clone()))
            .collect();
        let Some(parts) = self.people.first().map(|it| Parts(it.name.span)) else { return };
        let field = |name, words: Vec<Name>| {
            let max = if name == TRIP { MAX_STEPS } else { words.len().saturating_sub(1) as i64 };
            Field { name: parts.name(name), label: None, words, min: 0, max, initial: 0 }
        };
        let activities: BTreeSet<&str> =
            self.people.iter().flat_map(|it| &it.activities).map(String::as_str).collect();
        let fields = vec![
            field(PLACE, places.iter().map(|it| it.name.clone()).collect()),
            field(TRIP, Vec::new()),
            field(DOING, [IDLE].into_iter().chain(activities).map(|it| parts.name(it)).collect()),
        ];
        self.plot.colours.push(Colour { name: parts.name(COLOUR), fields, ..Colour::default() });
        for Person { name, label, is_played, timetable, .. } in &self.people {
            let parts = Parts(name.span);
            let token = |place| Tokens {
                with: With(vec![(parts.name(PLACE), parts.word(&self.map.name(place).text))]),
                ..parts.token(name)
            };
            self.plot.containers.retain(|it| it.name.text != name.text);
            self.plot.containers.push(Container {
                name: name.clone(),
                label: label.clone(),
                is_actor: true,
                colour: Some(parts.name(COLOUR)),
                tokens: Vec::from_iter(timetable.start.map(token)),
            });
            self.plot.glossary.people.push((name.clone(), *is_played));
        }
    }
}

/// Takes a person's token, and puts it back with these fields changed.
pub fn changed<const N: usize>(person: Tokens, fields: [(&str, Expression<Name>); N]) -> Take {
    let with = With(fields.map(|(field, to)| (Name::new(field, person.span), to)).into());
    renewed(Tokens { with, ..person })
}
