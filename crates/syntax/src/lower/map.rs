//! The places, the roads between them, and the shortest ways (Floyd and Warshall's algorithm).

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::plot::{self, Clock, Length, MAX_STEPS, Name, Place, PlaceGroup, Step};
use crate::source::{Problem, Problems, Span};

/// The shortest ways take time in the cube of this.
const MAX_PLACES: usize = 256;

pub struct Map {
    /// Those with a `<place>` first. A place goes by its index here.
    pub places: Vec<Place>,
    by_name: HashMap<String, usize>,
    /// By where each leads to, and then where from.
    pub roads: BTreeMap<(usize, usize), Road>,
    distances: Vec<Vec<Option<Step>>>,
}

#[derive(Clone, Copy)]
pub struct Road {
    pub takes: Step,
    /// The index of its `<road>`, if it has one.
    pub written: Option<usize>,
}

impl Map {
    pub fn new(
        places: Vec<Place>,
        groups: &[PlaceGroup],
        roads: &[plot::Road],
        clock: Clock,
        problems: &mut Problems,
    ) -> Self {
        let places = declared(places, groups, problems);
        let by_name = places.iter().map(|it| it.name.text.clone()).zip(0..).collect();
        let mut map = Self { places, by_name, roads: BTreeMap::new(), distances: Vec::new() };
        let steps = |length: Length, span: Span, problems: &mut Problems| {
            let steps = clock.steps(length).unwrap_or(0);
            if steps > MAX_STEPS {
                problems.add(Problem::limit(span, format!("this is more than {MAX_STEPS} steps")));
            }
            steps.min(MAX_STEPS)
        };
        // Each form of road replaces those of the forms before it.
        for PlaceGroup { span, names, apart } in groups {
            let road = Road { takes: steps(*apart, *span, problems), written: None };
            for pair in pairs(&map.find_all(names, problems)) {
                let kept = map.roads.entry(pair).or_insert(road);
                kept.takes = kept.takes.min(road.takes);
            }
        }
        for place in 0..map.places.len() {
            let Place { name, neighbours: Some((names, takes)), .. } = &map.places[place] else {
                continue;
            };
            let road = Road { takes: steps(*takes, name.span, problems), written: None };
            for other in map.find_all(names, problems) {
                map.roads.extend(pairs(&[place, other]).into_iter().map(|pair| (pair, road)));
            }
        }
        for (index, plot::Road { between, takes, is_one_way, rule }) in roads.iter().enumerate() {
            let road = Road { takes: steps(*takes, rule.span, problems), written: Some(index) };
            let ends = map.find_all(between, problems);
            let is_open = |&(_, from): &(usize, usize)| !is_one_way || from == ends[0];
            for pair @ (to, from) in pairs(&ends).into_iter().filter(is_open) {
                if map.roads.insert(pair, road).is_some_and(|it| it.written.is_some()) {
                    let [a, b] = [from.min(to), from.max(to)].map(|it| &map.places[it].name);
                    let message = format!("there is a road between `{a}` and `{b}` already");
                    let hint =
                        r#"for one that differs on the way back, write two with one-way="true""#;
                    problems.add(Problem::error(rule.span, message).hint(hint));
                }
            }
        }
        map.find_shortest_ways();
        map
    }

    fn find_shortest_ways(&mut self) {
        let count = self.places.len();
        let mut distances = vec![vec![None; count]; count];
        (0..count).for_each(|place| distances[place][place] = Some(0));
        self.roads.iter().for_each(|(&(to, from), road)| distances[from][to] = Some(road.takes));
        for through in 0..count {
            let onward = distances[through].clone();
            for row in &mut distances {
                let Some(first) = row[through] else { continue };
                for (known, rest) in row.iter_mut().zip(&onward) {
                    let way = rest.map(|rest| MAX_STEPS.min(first + rest));
                    *known = way.into_iter().chain(*known).min();
                }
            }
        }
        self.distances = distances;
    }

    /// None if no road leads there.
    pub fn distance(&self, from: usize, to: usize) -> Option<Step> {
        self.distances[from][to]
    }

    pub fn name(&self, place: usize) -> &Name {
        &self.places[place].name
    }

    pub fn find(&self, name: &Name, problems: &mut Problems) -> Option<usize> {
        let found = self.by_name.get(&name.text).copied();
        if found.is_none() {
            let problem = Problem::error(name.span, format!("no place `{name}`"))
                .hint(format!(r#"declare it: <place name="{name}"/>"#));
            problems.add(problem.suggest(&name.text, self.by_name.keys().map(String::as_str)));
        }
        found
    }

    pub fn find_all(&self, names: &[Name], problems: &mut Problems) -> Vec<usize> {
        names.iter().filter_map(|name| self.find(name, problems)).collect()
    }

    /// The error for somebody who is to walk where no road leads.
    pub fn no_road(&self, from: usize, to: usize, span: Span) -> Problem {
        let (from, to) = (self.name(from), self.name(to));
        Problem::error(span, format!("no road leads from `{from}` to `{to}`"))
            .hint(format!(r#"add one: <road between="{from} {to}" takes="…"/>"#))
    }
}

fn declared(mut places: Vec<Place>, groups: &[PlaceGroup], problems: &mut Problems) -> Vec<Place> {
    let mut seen = HashSet::new();
    for Place { name, .. } in places.extract_if(.., |it| !seen.insert(it.name.text.clone())) {
        problems.add(Problem::error(name.span, format!("the place `{name}` is declared twice")));
    }
    let grouped = groups.iter().flat_map(|group| &group.names);
    let others = grouped.filter(|name| seen.insert(name.text.clone()));
    places.extend(others.map(|name| Place { name: name.clone(), ..Place::default() }));
    if let Some(extra) = places.get(MAX_PLACES) {
        let message = format!("a story has at most {MAX_PLACES} places");
        problems.add(Problem::limit(extra.name.span, message));
        places.truncate(MAX_PLACES);
    }
    places
}

/// Each two different places, both ways round.
fn pairs(places: &[usize]) -> Vec<(usize, usize)> {
    let all = places.iter().flat_map(|&to| places.iter().map(move |&from| (to, from)));
    all.filter(|(to, from)| to != from).collect()
}
