//! Keeps time running one way. A *band* is a stretch of the page for a stretch of time, and no node
//! stands above one of an earlier band.

use std::collections::BTreeMap;

use petgraph::graph::NodeIndex;
use petgraph::{Graph, Incoming, Outgoing};

use super::Diagram;

/// Between the top of a band and its nodes, where its title is.
pub const HEADROOM: f64 = 34.0;

/// By node of a piece, a rank that keeps the bands apart. Each of `arcs` runs from an upper node to a
/// lower, and never to an earlier band. Empty if the piece lies in one band.
pub fn ranks(diagram: &Diagram, nodes: &[usize], arcs: &[(usize, usize)]) -> BTreeMap<usize, i32> {
    let band = |node: usize| diagram.nodes[node].band;
    if nodes.iter().all(|&it| band(it) == band(nodes[0])) {
        return BTreeMap::new();
    }
    let graph = Graph::<(), (), petgraph::Directed, usize>::from_edges(arcs);
    let next =
        |node, way| graph.neighbors_directed(NodeIndex::new(node), way).map(NodeIndex::index);
    let (above, below) = (|node| next(node, Incoming), |node| next(node, Outgoing));
    let order = petgraph::algo::toposort(&graph, None).unwrap_or_default().into_iter();
    let mut order = Vec::from_iter(order.map(NodeIndex::index).filter(|it| nodes.contains(it)));
    order.sort_by_key(|&node| band(node));
    let (mut ranks, mut floors, mut top) = (BTreeMap::new(), BTreeMap::new(), 0);
    for members in order.chunk_by(|&a, &b| band(a) == band(b)) {
        let mut floor = top;
        for &node in members {
            let rank = above(node).map(|it| ranks[&it] + 1).fold(top, i32::max);
            ranks.insert(node, rank);
            floor = floor.max(rank);
        }
        floors.insert(band(members[0]), floor);
        top = floor + 1;
    }
    // A node goes down where that shortens more arcs than it stretches.
    for &node in order.iter().rev().filter(|&&it| below(it).count() > above(it).count()) {
        let rank = below(node).map(|it| ranks[&it] - 1).fold(floors[&band(node)], i32::min);
        ranks.insert(node, rank);
    }
    ranks
}

/// A piece that has been laid out by itself.
pub struct Block {
    pub width: f64,
    /// By band that it has nodes in, where that part of it begins and how high it is.
    pub slices: BTreeMap<usize, (f64, f64)>,
}

pub struct Packing {
    /// By block, its left edge, and by band where that slice of it goes.
    pub places: Vec<(f64, BTreeMap<usize, f64>)>,
    /// By band, where it begins. None for one that is empty.
    pub tops: Vec<Option<f64>>,
    pub size: (f64, f64),
}

/// Blocks that cross bands stand side by side. The others fill rows in what is left of their band.
pub fn pack(blocks: &[Block], gap: f64, headroom: f64) -> Packing {
    let span = |it: &Block| {
        it.slices.keys().next().copied().unwrap_or(0)
            ..=it.slices.keys().last().copied().unwrap_or(0)
    };
    let height = |it: &Block| it.slices.values().map(|it| it.1).sum::<f64>();
    let count = blocks.iter().map(|it| span(it).end() + 1).max().unwrap_or(0);
    let mut order = Vec::from_iter(0..blocks.len());
    order.sort_by(|&a, &b| height(&blocks[b]).total_cmp(&height(&blocks[a])));
    let (crossing, within): (Vec<_>, Vec<_>) =
        order.into_iter().partition(|&it| blocks[it].slices.len() > 1);
    let (mut taken, mut heights) = (vec![0.0_f64; count], vec![0.0_f64; count]);
    let mut corners = vec![(0.0, 0.0); blocks.len()];
    for index in crossing {
        let block = &blocks[index];
        let x = taken[span(block)].iter().copied().fold(0.0, f64::max);
        taken[span(block)].fill(x + block.width + gap);
        block.slices.iter().for_each(|(&band, it)| heights[band] = heights[band].max(it.1));
        corners[index] = (x, 0.0);
    }
    let area: f64 = blocks.iter().map(|it| (it.width + gap) * (height(it) + gap)).sum();
    let widest = blocks.iter().map(|it| it.width).fold(1.5 * area.sqrt(), f64::max);
    // By band, where the next block goes, and how far down its rows reach.
    let mut pens = Vec::from_iter(taken.iter().map(|&x| (x, 0.0, 0.0_f64)));
    for index in within {
        let (block, band) = (&blocks[index], *span(&blocks[index]).start());
        let (x, y, bottom) = &mut pens[band];
        if *x > taken[band] && *x + block.width > widest {
            (*x, *y) = (taken[band], *bottom + gap);
        }
        corners[index] = (*x, *y);
        (*x, *bottom) = (*x + block.width + gap, bottom.max(*y + height(block)));
        heights[band] = heights[band].max(*bottom);
    }
    let (mut tops, mut y) = (Vec::new(), 0.0);
    for height in heights {
        tops.push((height > 0.0).then_some(y));
        y += if height > 0.0 { headroom + height + gap / 2.0 } else { 0.0 };
    }
    let place = |(block, &(x, y)): (&Block, &(f64, f64))| {
        (
            x,
            block
                .slices
                .keys()
                .map(|&band| (band, tops[band].unwrap_or(0.0) + headroom + y))
                .collect(),
        )
    };
    let places = blocks.iter().zip(&corners).map(place).collect();
    let width = blocks.iter().zip(&corners).map(|(it, at)| at.0 + it.width).fold(0.0, f64::max);
    Packing { places, tops, size: (width, (y - gap / 2.0).max(0.0)) }
}
