//! Spots, the places where a marker can stand, and the names of their containers.

use std::collections::{BTreeMap, HashMap};

use petriplot_syntax::plot::Name;
use petriplot_syntax::source::Problem;

use super::document::name_of;
use super::model::{Kind, LinkId, MapId, Model, NodeId};

/// The nodes of all copies together.
const MAX_NODES: usize = 200_000;

pub type CopyId = usize;

/// A place for markers. Spots sort by their stubs' places in the file, and then by their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub copy: CopyId,
    pub node: NodeId,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Itself,
    /// An input of an and-join or a stub, for which it matters where a marker came from.
    Entry(LinkId),
    /// Before a link with a condition.
    Exit(LinkId),
    /// No marker, but a connect's signal to a waiting place or a timer.
    Signal,
    /// One that the scenario gives at its start. It is kept until a marker comes for it.
    EarlySignal,
}

impl Spot {
    pub fn is_signal(self) -> bool {
        matches!(self.part, Part::Signal | Part::EarlySignal)
    }
}

/// Markers, with how many there are on each spot.
pub type Landing = BTreeMap<Spot, u32>;

/// One use of a map. Each has spots of its own, so two visits to a plug-in never mix.
pub struct MapCopy {
    pub map: MapId,
    /// The copy, stub and binding that it is plugged into. None if a scenario starts in it.
    pub socket: Option<(CopyId, NodeId, usize)>,
    /// Tells it from the other copies of its map, by the ids of stubs, which outlast edits.
    prefix: String,
}

#[derive(Default)]
pub struct Copies {
    pub all: Vec<MapCopy>,
    pub roots: BTreeMap<MapId, CopyId>,
    pub plugged: HashMap<(CopyId, NodeId, usize), CopyId>,
    pub nodes: usize,
}

impl Copies {
    pub fn new(model: &Model, starts: &[NodeId]) -> Result<Self, Problem> {
        let mut copies = Self::default();
        copies.roots.extend(starts.iter().map(|&start| (model.nodes[start].map, 0)));
        let root = |&map: &MapId| MapCopy { map, socket: None, prefix: String::new() };
        let mut left: Vec<MapCopy> = copies.roots.keys().rev().map(root).collect();
        while let Some(copy) = left.pop() {
            let (id, map) = (copies.all.len(), &model.maps[copy.map]);
            match copy.socket {
                Some(socket) => copies.plugged.insert(socket, id),
                None => copies.roots.insert(copy.map, id),
            };
            copies.all.push(copy);
            copies.nodes += map.nodes.len() + 1;
            if copies.nodes + left.len() > MAX_NODES {
                let message = format!(
                    "with a copy of each plug-in for each use, there are more than {MAX_NODES} nodes"
                );
                return Err(Problem::limit(map.element.tag, message));
            }
            for stub in map.nodes.clone().rev() {
                for binding in (0..model.bindings(stub).len()).rev() {
                    left.push(copies.plug(model, (id, stub, binding))?);
                }
            }
        }
        Ok(copies)
    }

    fn plug(&self, model: &Model, socket: (CopyId, NodeId, usize)) -> Result<MapCopy, Problem> {
        let (outer, stub, binding) = socket;
        let map = model.bindings(stub)[binding].plugin;
        let is_shared = model.maps[map].uses > 1 || self.roots.contains_key(&map);
        let mut around = std::iter::successors(Some(outer), |&it| Some(self.all[it].socket?.0));
        if is_shared && around.any(|copy| self.all[copy].map == map) {
            let stub = &model.nodes[stub];
            let message =
                format!("the {} is not supported: it plugs a map into itself", stub.describe());
            return Err(
                Problem::error(stub.element.tag, message).hint("draw the repetition as a loop")
            );
        }
        let mut prefix = self.all[outer].prefix.clone();
        if is_shared {
            prefix += &format!("stub-{}.", id_of(model, stub));
        }
        Ok(MapCopy { map, socket: Some(socket), prefix })
    }

    /// The name of the spot's container, and its label.
    pub fn names(&self, model: &Model, spot: Spot) -> (String, String) {
        let node = &model.nodes[spot.node];
        let (title, label) = match node.kind {
            Kind::Event { event, .. } => {
                let event = &model.events[event].name.text;
                (format!("before {event}"), format!("before {event}"))
            }
            _ => (node.what(), format!("{} {}", node.what(), name_of(node.element))),
        };
        let nth = |links: &[LinkId], link| links.iter().take_while(|&&it| it != link).count() + 1;
        let part = match spot.part {
            Part::Exit(link) if node.exits.len() > 1 => {
                format!(", exit {}", nth(&node.exits, link))
            }
            Part::Exit(_) if matches!(node.kind, Kind::Wait { .. }) => String::new(),
            Part::Exit(_) => ", exit".into(),
            Part::Entry(link) => format!(", entry {}", nth(&node.entries, link)),
            Part::Signal => ", signal".into(),
            Part::EarlySignal => ", early signal".into(),
            Part::Itself => String::new(),
        };
        let name = slug(&format!("{title} {}{part}", id_of(model, spot.node)));
        (format!("{}{name}", self.all[spot.copy].prefix), format!("{}{part}", label.trim_end()))
    }
}

fn id_of(model: &Model, node: NodeId) -> String {
    model.nodes[node].element.value("id").map_or_else(|| node.to_string(), slug)
}

/// `text` as a name of the plot.
pub fn slug(text: &str) -> String {
    let words = text.split(|c| c == '.' || !Name::allows(c)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}
