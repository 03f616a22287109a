//! The strongly connected components of a game, by Tarjan's algorithm without recursion.

use super::game::{Game, NodeId};

/// Each comes after all those that it leads to.
pub struct Components {
    nodes: Vec<NodeId>,
    ends: Vec<usize>,
}

impl Components {
    pub fn of(game: &Game) -> Self {
        const UNSEEN: usize = usize::MAX - 1;
        const DONE: usize = usize::MAX;
        let mut found = Self { nodes: Vec::new(), ends: Vec::new() };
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
        found
    }

    pub fn iter(&self) -> impl Iterator<Item = &[NodeId]> {
        std::iter::once(&0)
            .chain(&self.ends)
            .zip(&self.ends)
            .map(|(&start, &end)| &self.nodes[start..end])
    }
}
