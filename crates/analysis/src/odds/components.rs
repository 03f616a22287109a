//! The strongly connected components of a game, by Tarjan's algorithm without recursion.

use super::game::{Game, NodeId};

/// Each comes after all those that it leads to.
pub struct Components {
    nodes: Vec<NodeId>,
    ends: Vec<usize>,
    /// By node, its place in its component.
    places: Vec<u32>,
}

impl Components {
    pub fn of(game: &Game) -> Self {
        const UNSEEN: usize = usize::MAX - 1;
        const DONE: usize = usize::MAX;
        let mut found = Self { nodes: Vec::new(), ends: Vec::new(), places: Vec::new() };
        // For each node on `open`, the lowest place there that it is known to lead to.
        let (mut low, mut open) = (vec![UNSEEN; game.nodes.len()], Vec::new());
        let mut path = Vec::new();
        for root in 0..game.nodes.len() as NodeId {
            let mut entering = Some(root).filter(|&root| low[root as usize] == UNSEEN);
            loop {
                if let Some(node) = entering.take() {
                    low[node as usize] = open.len();
                    path.push((node as usize, open.len(), game.edges_from(node)));
                    open.push(node);
                }
                let Some((node, place, edges)) = path.last_mut() else { break };
                match edges.first().map(|edge| edge.to) {
                    Some(to) if low[to as usize] == UNSEEN => entering = Some(to),
                    Some(to) => {
                        (low[*node], *edges) = (low[*node].min(low[to as usize]), &edges[1..])
                    }
                    None => {
                        if low[*node] == *place {
                            found.nodes.extend(
                                open.drain(*place..).inspect(|&node| low[node as usize] = DONE),
                            );
                            found.ends.push(found.nodes.len());
                        }
                        path.pop();
                    }
                }
            }
        }
        let mut places = vec![0; game.nodes.len()];
        for nodes in found.iter() {
            nodes.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
        }
        Self { places, ..found }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[NodeId]> {
        let start = |at: usize| at.checked_sub(1).map_or(0, |before| self.ends[before]);
        (0..self.ends.len()).map(move |at| &self.nodes[start(at)..self.ends[at]])
    }

    /// Where `node` is in that component, if it is in it.
    pub fn place(&self, node: NodeId, component: &[NodeId]) -> Option<usize> {
        let place = self.places[node as usize] as usize;
        (component.get(place) == Some(&node)).then_some(place)
    }
}
