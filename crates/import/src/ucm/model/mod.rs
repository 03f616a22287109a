//! The maps as they are drawn: nodes, the links between them, and the events on them.

mod read;
mod support;

use std::collections::HashMap;

use petriplot_syntax::plot::{Name, Statement};
use petriplot_syntax::source::Span;
use petriplot_syntax::source::xml::Element;

use super::Formula;

pub type MapId = usize;
pub type NodeId = usize;
pub type LinkId = usize;
pub type EventId = usize;

/// Each list is in the order of the file.
#[derive(Default)]
pub struct Model<'a> {
    pub maps: Vec<Map<'a>>,
    pub nodes: Vec<Node<'a>>,
    pub links: Vec<Link>,
    pub events: Vec<Event>,
    /// By where their tags stand.
    node_ids: HashMap<Span, NodeId>,
}

pub struct Map<'a> {
    pub element: &'a Element,
    pub nodes: std::ops::Range<NodeId>,
    /// How many bindings have it as their plug-in.
    pub uses: usize,
}

pub struct Node<'a> {
    pub element: &'a Element,
    pub map: MapId,
    pub kind: Kind,
    pub entries: Vec<LinkId>,
    /// In the order of `succ`.
    pub exits: Vec<LinkId>,
}

pub enum Kind {
    Start {
        precondition: Formula,
    },
    End,
    /// A responsibility, with what its own expression does.
    Event {
        event: EventId,
        statements: Vec<Statement>,
    },
    OrFork,
    AndFork,
    AndJoin,
    /// A waiting place or a timer. A timer's second exit is its timeout path.
    Wait {
        is_timer: bool,
        keeps_signals: bool,
    },
    Connect,
    Stub {
        bindings: Vec<Binding>,
    },
    /// An or-join, an empty point or an arrow.
    Plain,
}

pub struct Binding {
    pub plugin: MapId,
    pub condition: Formula,
    pub ins: Vec<(LinkId, NodeId)>,
    pub outs: Vec<(NodeId, LinkId)>,
}

pub struct Link {
    pub source: NodeId,
    pub target: NodeId,
    /// None without a `<condition>`, which at a timer is not the same as true.
    pub condition: Option<Formula>,
}

/// All the responsibilities of one name.
pub struct Event {
    pub name: Name,
    pub script: Vec<Statement>,
}

impl Model<'_> {
    pub fn node_of(&self, element: &Element) -> Option<NodeId> {
        self.node_ids.get(&element.tag).copied()
    }

    /// Whether a connect leads to the node.
    pub fn is_triggered(&self, node: NodeId) -> bool {
        let mut sources = self.nodes[node].entries.iter().map(|&link| self.links[link].source);
        sources.any(|source| matches!(self.nodes[source].kind, Kind::Connect))
    }

    pub fn bindings(&self, node: NodeId) -> &[Binding] {
        match &self.nodes[node].kind {
            Kind::Stub { bindings } => bindings,
            _ => &[],
        }
    }
}

impl Node<'_> {
    /// Its type in words, such as "or fork".
    pub fn what(&self) -> String {
        support::what(self.element)
    }

    pub fn describe(&self) -> String {
        super::document::describe(&self.what(), self.element)
    }
}
