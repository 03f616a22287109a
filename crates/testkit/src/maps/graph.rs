//! Lays a map's blocks out as nodes and links.

use super::{Block, Flag};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Sends a marker along one open link.
    One,
    /// Sends it along all its links.
    All,
    Join,
    Event(Flag),
}

/// A map as a sketch, and as a graph in which plug-ins stand in their stubs' places.
pub struct Map {
    pub(super) nodes: Vec<(Kind, String)>,
    pub(super) links: Vec<(usize, usize, Flag)>,
    sketches: Vec<String>,
}

/// The last node of a path, its word in the sketch, and the condition on what follows.
#[derive(Clone)]
struct Tip(usize, String, Flag);

impl Map {
    /// From the start through `body` and an event that sets `last`, to the end.
    pub(super) fn of(body: &Block, last: Flag) -> Self {
        let sketches = vec!["boolean f0 f1\n".into()];
        let mut map = Self { nodes: Vec::new(), links: Vec::new(), sketches };
        let start = map.node(Kind::All, "start");
        let tip = map.block(0, start, body);
        let tip = map.event(0, tip, last);
        map.then(0, tip, Kind::All, "end");
        map
    }

    /// In the notation from which the importer's tests write a `.jucm` file.
    pub fn sketch(&self) -> String {
        self.sketches.concat()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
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

    fn event(&mut self, map: usize, from: Tip, sets: Flag) -> Tip {
        let event = self.then(map, from, Kind::Event(sets), "");
        self.sketches[0]
            .extend(sets.map(|(flag, to)| format!("on {}: f{flag} = {to};\n", event.1)));
        event
    }

    fn block(&mut self, map: usize, from: Tip, block: &Block) -> Tip {
        match block {
            Block::Event(sets) => self.event(map, from, *sets),
            Block::Sequence(parts) => parts.iter().fold(from, |tip, it| self.block(map, tip, it)),
            Block::Or(branches) => {
                self.branches(map, from, branches, [(Kind::One, "or"), (Kind::One, "merge")])
            }
            Block::And(branches) => {
                self.branches(map, from, branches, [(Kind::All, "and"), (Kind::Join, "join")])
            }
            Block::Loop { sets, body, exit } => {
                let merge = self.then(map, from, Kind::One, "merge");
                let fork = self.then(map, merge.clone(), Kind::One, "or");
                let round = self.event(map, fork.clone(), *sets);
                let round = self.block(map, round, body);
                self.link(map, &round, &merge);
                Tip(fork.0, fork.1, *exit)
            }
            Block::Wait(test, body) => {
                let wait = self.then(map, from, Kind::One, "wait");
                self.block(map, Tip(wait.0, wait.1, *test), body)
            }
            Block::Stub(body) => {
                let plugin = self.sketches.len();
                self.sketches.push(format!("map m{plugin}-\n"));
                let (start, stub) =
                    (self.node(Kind::All, "start"), format!("stub:{plugin}=m{plugin}-"));
                self.link(map, &from, &Tip(start.0, stub.clone(), None));
                let tip = self.block(plugin, start, body);
                Tip(self.then(plugin, tip, Kind::All, "end").0, stub, None)
            }
        }
    }

    fn branches(
        &mut self,
        map: usize,
        from: Tip,
        branches: &[(Flag, Block)],
        [fork, join]: [(Kind, &str); 2],
    ) -> Tip {
        let (first, last) = (self.then(map, from, fork.0, fork.1), self.node(join.0, join.1));
        for (test, block) in branches {
            let tip = self.block(map, Tip(first.0, first.1.clone(), *test), block);
            self.link(map, &tip, &last);
        }
        last
    }
}
