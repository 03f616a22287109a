//! Solves the linear equations of one component of a Markov chain: by state elimination, and then
//! by sound value iteration on what is left.
//!
//! Each node's equation is `(exit + Σ p) x = b + Σ p x'`, over its edges to other nodes. As in the
//! GTH algorithm, nothing subtracts one probability from another, so a loop that is left once in a
//! billion rounds keeps all its digits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use crate::explore::{Budget, Limit};

/// The work allowed for elimination, and this much more for each edge. The rest is iterated.
const WORK: usize = 1 << 21;
const WORK_PER_EDGE: usize = 16;

/// How close the bounds of an iteration must come, as a share of the solution's size.
const GAP: f64 = 1e-12;

/// The share of its old value that a node keeps in a sweep. Without this damping, sweeps can
/// oscillate for ever.
const DAMPING: f64 = 0.125;

#[derive(Clone, Debug, Default)]
pub struct Equation {
    /// To other nodes, in any order, and perhaps twice to one.
    pub edges: Vec<(usize, f64)>,
    pub exit: f64,
}

impl Equation {
    fn total(&self) -> f64 {
        self.exit + self.edges.iter().map(|edge| edge.1).sum::<f64>()
    }

    fn onward(&self, values: &[f64]) -> f64 {
        self.edges.iter().map(|&(to, p)| p * values[to]).sum()
    }
}

/// A node that was eliminated from the others' equations.
struct Eliminated {
    node: usize,
    /// Its equation, over the nodes that were left then.
    row: Equation,
    /// Each equation that it was substituted into, and the factor.
    heirs: Vec<(usize, f64)>,
}

pub struct Chain {
    eliminated: Vec<Eliminated>,
    /// The nodes that were too costly to eliminate.
    core: Vec<(usize, Equation)>,
}

impl Chain {
    /// Some exit must be reachable from every node.
    pub fn new(rows: Vec<Equation>, budget: &mut Budget) -> Result<Self, Limit> {
        let work = WORK + WORK_PER_EDGE * rows.iter().map(|row| row.edges.len()).sum::<usize>();
        Self::with_work(rows, work, budget)
    }

    pub(super) fn with_work(
        rows: Vec<Equation>,
        mut work: usize,
        budget: &mut Budget,
    ) -> Result<Self, Limit> {
        let mut exits: Vec<f64> = rows.iter().map(|row| row.exit).collect();
        let mut outs = vec![Some(BTreeMap::<usize, f64>::new()); rows.len()];
        let mut ins = vec![BTreeSet::new(); rows.len()];
        for (from, (row, out)) in rows.into_iter().zip(outs.iter_mut().flatten()).enumerate() {
            for (to, p) in row.edges {
                *out.entry(to).or_default() += p;
                ins[to].insert(from);
            }
        }
        let mut eliminated = Vec::new();
        let mut cheapest: BinaryHeap<_> = (0..outs.len()).map(|node| Reverse((0, node))).collect();
        while let Some(Reverse((thought, node))) = cheapest.pop() {
            budget.tick()?;
            let cost = ins[node].len() * outs[node].as_ref().map_or(0, BTreeMap::len);
            if cost > thought {
                cheapest.push(Reverse((cost, node)));
                continue;
            }
            let Some(left) = work.checked_sub(cost) else { break };
            work = left;
            let row = Equation {
                edges: outs[node].take().into_iter().flatten().collect(),
                exit: exits[node],
            };
            row.edges.iter().for_each(|&(to, _)| _ = ins[to].remove(&node));
            let (mut heirs, total) = (Vec::new(), row.total());
            for heir in std::mem::take(&mut ins[node]) {
                let Some(out) = &mut outs[heir] else { continue };
                let share = out.remove(&node).unwrap_or_default() / total;
                exits[heir] += share * row.exit;
                for &(to, p) in row.edges.iter().filter(|edge| edge.0 != heir) {
                    *out.entry(to).or_default() += share * p;
                    ins[to].insert(heir);
                }
                heirs.push((heir, share));
            }
            eliminated.push(Eliminated { node, row, heirs });
        }
        let left = outs.into_iter().zip(exits).enumerate();
        let core = left.filter_map(|(node, (out, exit))| {
            Some((node, Equation { edges: out?.into_iter().collect(), exit }))
        });
        Ok(Self { eliminated, core: core.collect() })
    }

    pub fn solve(&self, mut b: Vec<f64>, budget: &mut Budget) -> Result<Vec<f64>, Limit> {
        for Eliminated { node, heirs, .. } in &self.eliminated {
            heirs.iter().for_each(|&(heir, share)| b[heir] += share * b[*node]);
        }
        let mut x = self.iterate(&b, budget)?;
        for Eliminated { node, row, .. } in self.eliminated.iter().rev() {
            // Underflow alone can leave a node with no way out.
            x[*node] = (b[*node] + row.onward(&x)) / row.total().max(f64::MIN_POSITIVE);
        }
        Ok(x)
    }

    /// Whether no node is left to iterate over.
    pub fn is_eliminated(&self) -> bool {
        self.core.is_empty()
    }

    /// Solves the transposed equations of an eliminated chain: from the probability of entering at
    /// each node, the expected visits to each.
    pub fn visits(&self, mut x: Vec<f64>) -> Vec<f64> {
        for Eliminated { node, row, .. } in &self.eliminated {
            x[*node] /= row.total().max(f64::MIN_POSITIVE);
            row.edges.iter().for_each(|&(to, p)| x[to] += p * x[*node]);
        }
        for Eliminated { node, heirs, .. } in self.eliminated.iter().rev() {
            x[*node] += heirs.iter().map(|&(heir, share)| share * x[heir]).sum::<f64>();
        }
        x
    }

    /// Follows, for each node, what a sweep `wins`, how likely it `leaves` the loop, and how likely
    /// the play still `stays`. All that is yet to be won lies between the least and the greatest
    /// `wins / leaves`, so this stops on a proof, and not when the numbers merely stop moving.
    fn iterate(&self, b: &[f64], budget: &mut Budget) -> Result<Vec<f64>, Limit> {
        let [mut won, mut wins, mut leaves, mut stays] =
            [0.0, 0.0, 0.0, 1.0].map(|start| vec![start; b.len()]);
        let mut is_first = true;
        while !self.core.is_empty() {
            let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
            let (mut most, mut size) = (0.0_f64, 0.0_f64);
            for &(node, ref row) in &self.core {
                budget.tick()?;
                let (b, exit) = if is_first { (b[node], row.exit) } else { (0.0, 0.0) };
                let scale = (1.0 - DAMPING) / row.total();
                for (values, own) in [(&mut wins, b), (&mut leaves, exit), (&mut stays, 0.0)] {
                    values[node] = DAMPING * values[node] + scale * (own + row.onward(values));
                }
                won[node] += wins[node];
                (most, size) = (most.max(stays[node]), size.max(won[node].abs()));
                if wins[node] != 0.0 || leaves[node] != 0.0 {
                    let ratio = wins[node] / leaves[node];
                    (low, high) = (low.min(ratio), high.max(ratio));
                }
            }
            if low > high {
                break;
            }
            let (spread, rest) = (high - low, low.midpoint(high));
            if spread.is_finite() && most * spread <= GAP * size.max(most * rest.abs()) {
                self.core.iter().for_each(|&(node, _)| won[node] += stays[node] * rest);
                break;
            }
            is_first = false;
        }
        Ok(won)
    }
}
