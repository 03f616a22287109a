//! The importer works every way out in advance. Here a plain walker looks ahead at each call
//! instead, by trying all moves without an event, and the two must agree on random maps.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use petriplot_engine::Story;
use petriplot_syntax::source::{MapOptions, Markers};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{legal, load_twice};

const FLAGS: usize = 2;

/// A flag, and the value that it must have or is given.
type Flag = Option<(usize, bool)>;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Sends a marker along one open link.
    One,
    /// Sends it along all its links.
    All,
    Join,
    Event(Flag),
}

/// The links that markers are on.
type Marking = BTreeSet<usize>;

/// A map of nested blocks: as a sketch, and as a graph in which plug-ins stand in their stubs' places.
struct Map {
    luck: Xoshiro256PlusPlus,
    nodes: Vec<(Kind, String)>,
    links: Vec<(usize, usize, Flag)>,
    sketches: Vec<String>,
}

/// The last node of a path, its word in the sketch, and the condition on what follows.
#[derive(Clone)]
struct Tip(usize, String, Flag);

impl Map {
    fn random(seed: u64) -> Self {
        let luck = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut map = Self {
            luck,
            nodes: Vec::new(),
            links: Vec::new(),
            sketches: vec!["boolean f0 f1\n".into()],
        };
        let start = map.node(Kind::All, "start");
        let tip = map.block(0, start, 4);
        let tip = map.event(0, tip);
        map.then(0, tip, Kind::All, "end");
        map
    }

    fn flag(&mut self, p: f64) -> Flag {
        self.luck.random_bool(p).then(|| (self.luck.random_range(0..FLAGS), self.luck.random()))
    }

    fn node(&mut self, kind: Kind, word: &str) -> Tip {
        let id = self.nodes.len();
        let word = if word.is_empty() { format!("E{id}") } else { format!("{word}:{id}") };
        self.nodes.push((kind, word.clone()));
        Tip(id, word, None)
    }

    fn link(&mut self, map: usize, from: &Tip, to: &Tip) {
        self.links.push((from.0, to.0, from.2));
        let test = from.2.map(|(flag, value)| format!("[f{flag} == {value}] ")).unwrap_or_default();
        self.sketches[map] += &format!("{} > {test}{}\n", from.1, to.1);
    }

    fn then(&mut self, map: usize, from: Tip, kind: Kind, word: &str) -> Tip {
        let to = self.node(kind, word);
        self.link(map, &from, &to);
        to
    }

    fn event(&mut self, map: usize, from: Tip) -> Tip {
        let sets = self.flag(0.6);
        let event = self.then(map, from, Kind::Event(sets), "");
        self.sketches[0]
            .extend(sets.map(|(flag, to)| format!("on {}: f{flag} = {to};\n", event.1)));
        event
    }

    fn block(&mut self, map: usize, from: Tip, depth: u32) -> Tip {
        let Some(depth) = depth.checked_sub(1) else {
            return if self.luck.random_bool(0.7) { self.event(map, from) } else { from };
        };
        match self.luck.random_range(0..12) {
            0 => from,
            1..=3 => {
                let middle = self.block(map, from, depth);
                self.block(map, middle, depth)
            }
            4..=6 => self.branches(map, from, depth, [(Kind::One, "or"), (Kind::One, "merge")]),
            7 | 8 => self.branches(map, from, depth, [(Kind::All, "and"), (Kind::Join, "join")]),
            9 => {
                let merge = self.then(map, from, Kind::One, "merge");
                let fork = self.then(map, merge.clone(), Kind::One, "or");
                let round = self.event(map, fork.clone());
                let round = self.block(map, round, depth);
                self.link(map, &round, &merge);
                Tip(fork.0, fork.1, self.flag(0.2))
            }
            10 => {
                let wait = self.then(map, from, Kind::One, "wait");
                let wait = Tip(wait.0, wait.1, self.flag(0.6));
                self.block(map, wait, depth)
            }
            _ => {
                let plugin = self.sketches.len();
                self.sketches.push(format!("map m{plugin}-\n"));
                let (start, stub) =
                    (self.node(Kind::All, "start"), format!("stub:{plugin}=m{plugin}-"));
                self.link(map, &from, &Tip(start.0, stub.clone(), None));
                let tip = self.block(plugin, start, depth);
                Tip(self.then(plugin, tip, Kind::All, "end").0, stub, None)
            }
        }
    }

    fn branches(
        &mut self,
        map: usize,
        from: Tip,
        depth: u32,
        [fork, join]: [(Kind, &str); 2],
    ) -> Tip {
        let (first, last) = (self.then(map, from, fork.0, fork.1), self.node(join.0, join.1));
        for _ in 0..2 + u32::from(self.luck.random_bool(0.2)) {
            let test = self.flag(if fork.0 == Kind::One { 0.4 } else { 0.0 });
            let tip = self.block(map, Tip(first.0, first.1.clone(), test), depth);
            self.link(map, &tip, &last);
        }
        last
    }

    /// Each marking that passing the node at the end of `link` can lead to.
    fn pass(&self, marking: &Marking, link: usize, flags: [bool; FLAGS]) -> Vec<Marking> {
        let (node, links) = (self.links[link].1, 0..self.links.len());
        let is_join = self.nodes[node].0 == Kind::Join;
        let taken: Marking = links
            .clone()
            .filter(|&it| it == link || (is_join && self.links[it].1 == node))
            .collect();
        let is_open =
            |&it: &usize| self.links[it].2.is_none_or(|(flag, value)| flags[flag] == value);
        let exits = links.filter(|&it| self.links[it].0 == node).filter(is_open);
        let rest = marking - &taken;
        match self.nodes[node].0 {
            _ if !taken.is_subset(marking) => Vec::new(),
            Kind::One => exits.map(|exit| &rest | &Marking::from([exit])).collect(),
            _ => vec![&rest | &exits.collect()],
        }
    }

    fn is_at_event(&self, link: usize) -> bool {
        matches!(self.nodes[self.links[link].1].0, Kind::Event(_))
    }

    /// Makes every move that is certain.
    fn settle(&self, marking: Marking, flags: [bool; FLAGS]) -> Marking {
        let moving = marking.iter().filter(|&&link| !self.is_at_event(link));
        match moving.map(|&link| self.pass(&marking, link, flags)).find(|next| next.len() == 1) {
            Some(mut next) => self.settle(next.remove(0), flags),
            None => marking,
        }
    }

    /// For each legal event, the link before it and the nearest marking with a marker there.
    fn look_ahead(
        &self,
        marking: &Marking,
        flags: [bool; FLAGS],
    ) -> BTreeMap<&str, (usize, Marking)> {
        let (mut found, mut seen) = (BTreeMap::new(), BTreeSet::new());
        let mut left = VecDeque::from([marking.clone()]);
        while let Some(marking) = left.pop_front() {
            for &link in &marking {
                if self.is_at_event(link) {
                    let event = self.nodes[self.links[link].1].1.as_str();
                    found.entry(event).or_insert_with(|| (link, marking.clone()));
                } else {
                    left.extend(
                        self.pass(&marking, link, flags)
                            .into_iter()
                            .filter(|it| seen.insert(it.clone())),
                    );
                }
            }
        }
        found
    }
}

#[test]
fn the_plot_of_a_map_has_the_legal_events_of_a_plain_walk() {
    let times = std::env::var("PETRIPLOT_CASES").map_or(1, |times| times.parse().unwrap());
    let mut through_joins = 0;
    for seed in 0..300 * times {
        let mut map = Map::random(seed);
        if map.nodes.len() > 45 {
            continue;
        }
        // No event here ever has two markers, so the policies must agree.
        let markers =
            [Markers::First, Markers::Last, Markers::Random, Markers::All][seed as usize % 4];
        let sketch = map.sketches.concat();
        let plots = load_twice(&sketch, MapOptions { markers, ..MapOptions::default() });
        through_joins +=
            usize::from(plots[0].net.rules.names().any(|it| it.contains("entry-1-done")));
        for plot in plots.iter().cycle().take(4) {
            let (mut story, mut flags, mut calls) =
                (Story::new(plot, seed), [false; FLAGS], Vec::new());
            let mut marking = map.settle(Marking::from([0]), flags);
            for _ in 0..20 {
                let draw = map.luck.random_range(0..usize::MAX);
                let ahead = map.look_ahead(&marking, flags);
                let expected: Vec<_> =
                    ahead.keys().copied().chain(marking.is_empty().then_some(".")).collect();
                assert_eq!(
                    legal(&story),
                    expected.join(" "),
                    "{markers:?}, after {calls:?}, of\n{sketch}"
                );
                let Some((&event, (link, before))) = ahead.iter().nth(draw % ahead.len().max(1))
                else {
                    break;
                };
                story.try_event(event).unwrap();
                calls.push(event.to_owned());
                if let Kind::Event(Some((flag, value))) = map.nodes[map.links[*link].1].0 {
                    flags[flag] = value;
                }
                marking = map.settle(map.pass(before, *link, flags).remove(0), flags);
            }
        }
    }
    assert!(through_joins > 20, "{through_joins}");
}
