//! A plot as a game of the player against luck: a Markov decision process.

use std::ops::Range;

use petriplot_engine::net::{Goal, Id};

use super::race::Race;
use crate::explore::{Budget, Limit};

pub type NodeId = u32;

/// The node whose one lottery is the luck of the opening.
pub const START: NodeId = 0;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: NodeId,
    pub p: f64,
}

/// A distribution over next nodes: where luck leads once the player has decided.
#[derive(Clone, Debug)]
pub struct Lottery {
    pub edges: Range<usize>,
    /// The weight that the simulated player's decision gives it.
    pub share: f64,
}

/// A point at which the player decides: on the wills of a step, or on an `ask`.
#[derive(Debug, Default)]
pub struct Node {
    pub lotteries: Range<usize>,
    pub kind: Kind,
    /// The steps that it takes to go on: 1 from a state, and 0 from within a step.
    pub steps: u8,
}

#[derive(Debug, Default)]
pub enum Kind {
    /// The player picks one of the lotteries.
    #[default]
    Choice,
    /// The player picks one of the races, and enters some wills in it.
    Races(Box<[Race]>),
    End(Id<Goal>),
}

/// A decision, as a weighted sum of the node's lotteries. Each goes by its index in the node.
pub type Mix = Vec<(usize, f64)>;

#[derive(Debug, Default)]
pub struct Game {
    pub nodes: Vec<Node>,
    lotteries: Vec<Lottery>,
    edges: Vec<Edge>,
    /// The memory of the races.
    race_bytes: usize,
}

/// A lottery that is being put together.
#[derive(Clone, Debug, Default)]
pub struct LotteryBuilder {
    edges: Vec<Edge>,
    pub share: f64,
}

impl LotteryBuilder {
    pub fn new(share: f64) -> Self {
        Self { edges: Vec::new(), share }
    }

    pub fn add(&mut self, to: NodeId, p: f64) {
        if self.edges.len() == self.edges.capacity() && self.edges.len() >= 64 {
            self.merge();
            self.edges.reserve(self.edges.len());
        }
        // A possible outcome must not underflow to 0.
        self.edges.push(Edge { to, p: p.max(f64::MIN_POSITIVE) });
    }

    fn merge(&mut self) {
        self.edges.sort_by_key(|edge| edge.to);
        self.edges.dedup_by(|next, kept| {
            kept.p += if next.to == kept.to { next.p } else { 0.0 };
            next.to == kept.to
        });
    }
}

/// What solving needs for each node, with a few edges in a chain.
const SOLVING_BYTES: usize = 160;

impl Game {
    pub fn reserve(&mut self, steps: u8) -> NodeId {
        self.nodes.push(Node { steps, ..Node::default() });
        self.nodes.len() as NodeId - 1
    }

    pub fn define(&mut self, id: NodeId, kind: Kind, drafts: Vec<LotteryBuilder>) {
        let first = self.lotteries.len();
        for mut draft in drafts {
            draft.merge();
            let edges = self.edges.len()..self.edges.len() + draft.edges.len();
            self.edges.append(&mut draft.edges);
            self.lotteries.push(Lottery { edges, share: draft.share });
        }
        if let Kind::Races(races) = &kind {
            self.race_bytes += races.iter().map(Race::bytes).sum::<usize>();
        }
        let node = &mut self.nodes[id as usize];
        (node.lotteries, node.kind) = (first..self.lotteries.len(), kind);
    }

    pub fn bytes(&self) -> usize {
        let parts =
            size_of_val(&*self.nodes) + size_of_val(&*self.lotteries) + size_of_val(&*self.edges);
        parts + self.race_bytes + self.nodes.len() * SOLVING_BYTES
    }

    pub fn is_end(&self, node: NodeId, ending: Id<Goal>) -> bool {
        matches!(self.nodes[node as usize].kind, Kind::End(end) if end == ending)
    }

    /// If not, every player does as the simulated one does.
    pub fn has_choices(&self) -> bool {
        self.nodes.iter().any(|node| node.lotteries.len() > 1)
            || self.lotteries.iter().any(|lottery| lottery.share == 0.0)
    }

    /// Whether some decision leads only to nodes that are safe, and may lead to one that is wanted.
    pub fn has_decision(
        &self,
        node: NodeId,
        is_safe: impl Fn(NodeId) -> bool,
        is_wanted: impl Fn(NodeId) -> bool,
    ) -> bool {
        let lotteries = self.lotteries(node);
        let leads = |place: usize| self.edges(&lotteries[place]).iter().map(|edge| edge.to);
        let is_safe = |place| leads(place).all(&is_safe);
        let is_wanted = |place| leads(place).any(&is_wanted);
        match &self.nodes[node as usize].kind {
            Kind::Races(races) => races.iter().any(|race| race.has_decision(is_safe, is_wanted)),
            Kind::Choice | Kind::End(_) => {
                (0..lotteries.len()).any(|it| is_safe(it) && is_wanted(it))
            }
        }
    }

    pub fn lotteries(&self, node: NodeId) -> &[Lottery] {
        &self.lotteries[self.nodes[node as usize].lotteries.clone()]
    }

    pub fn edges(&self, lottery: &Lottery) -> &[Edge] {
        &self.edges[lottery.edges.clone()]
    }

    /// The edges of all the node's lotteries.
    pub fn edges_from(&self, node: NodeId) -> &[Edge] {
        match self.lotteries(node) {
            [] => &[],
            [first, ..] => {
                &self.edges[first.edges.start
                    ..self.lotteries[self.nodes[node as usize].lotteries.end - 1].edges.end]
            }
        }
    }

    /// The edges that a decision comes to.
    pub fn edges_of<'a>(&'a self, node: NodeId, mix: &'a Mix) -> impl Iterator<Item = Edge> + 'a {
        mix.iter().flat_map(move |&(place, share)| {
            let edges = self.edges(&self.lotteries(node)[place]);
            edges.iter().map(move |edge| Edge { p: edge.p * share, ..*edge })
        })
    }

    pub fn players_mix(&self, node: NodeId) -> Mix {
        let shares = self.lotteries(node).iter().map(|lottery| lottery.share);
        shares.enumerate().filter(|&(_, share)| share > 0.0).collect()
    }

    /// The decision with the greatest expected `gain`, which is given for each next node.
    pub fn best_mix(
        &self,
        node: NodeId,
        gain: impl Fn(NodeId) -> f64,
        budget: &mut Budget,
    ) -> Result<Mix, Limit> {
        budget.tick()?;
        let expected =
            |lottery| self.edges(lottery).iter().map(|edge| edge.p * gain(edge.to)).sum();
        let gains: Vec<f64> = self.lotteries(node).iter().map(expected).collect();
        let mixes = match &self.nodes[node as usize].kind {
            Kind::Races(races) => {
                races.iter().map(|race| race.best_mix(&gains, budget)).collect::<Result<_, _>>()?
            }
            _ => Vec::from_iter(
                greatest(0..gains.len(), |&place| gains[place]).map(|place| vec![(place, 1.0)]),
            ),
        };
        Ok(greatest(mixes, |mix| mix.iter().map(|&(place, share)| share * gains[place]).sum())
            .unwrap_or_default())
    }
}

/// The product of two probabilities. What is possible does not underflow to 0.
pub fn both(a: f64, b: f64) -> f64 {
    if a > 0.0 && b > 0.0 { (a * b).max(f64::MIN_POSITIVE) } else { 0.0 }
}

pub fn greatest<T>(options: impl IntoIterator<Item = T>, worth: impl Fn(&T) -> f64) -> Option<T> {
    let rated = options.into_iter().map(|option| (worth(&option), option));
    rated.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, option)| option)
}
