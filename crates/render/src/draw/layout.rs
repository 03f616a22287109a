//! Lays a diagram out in pixels: each connected piece in layers, by dagre's Sugiyama method.

use std::collections::{BTreeMap, VecDeque};

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use petgraph::unionfind::UnionFind;
use unicode_width::UnicodeWidthChar;

use super::bands::{self, Block, HEADROOM, Packing};
use super::{Arc, Diagram, Line, Node, Shape, Stroke, Tone};

/// Past this many nodes and arcs, a layout takes longer than anyone would wait.
const MAX_PARTS: usize = 1200;

pub const FONT_SIZE: f64 = 13.0;
pub const LINE_HEIGHT: f64 = 16.0;
const PADDING: f64 = 6.0;
/// Between pieces that no arc joins.
const GAP: f64 = 36.0;

pub type Point = (f64, f64);

#[derive(Default)]
pub struct Layout {
    pub size: Point,
    /// By node.
    pub frames: Vec<Frame>,
    /// By arc.
    pub routes: Vec<Route>,
    /// By band, where it begins. None for one that is empty.
    pub bands: Vec<Option<f64>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub centre: Point,
    pub size: Point,
}

#[derive(Clone, Default)]
pub struct Route {
    /// From the edge of one node to that of the other. Empty from a node to itself.
    pub points: Vec<Point>,
    pub label: Option<Frame>,
}

/// A connected component: its nodes and arcs.
#[derive(Default)]
struct Piece {
    nodes: Vec<usize>,
    arcs: Vec<usize>,
}

impl Layout {
    /// None if the diagram is too large.
    pub fn of(diagram: &Diagram) -> Option<Self> {
        if diagram.nodes.len() + diagram.arcs.len() > MAX_PARTS {
            return None;
        }
        let mut layout = Self {
            frames: vec![Frame::default(); diagram.nodes.len()],
            routes: vec![Route::default(); diagram.arcs.len()],
            ..Self::default()
        };
        let (pieces, order) = (pieces(diagram), order(diagram));
        let arranged =
            pieces.iter().map(|piece| Some((piece, layout.arrange(diagram, piece, &order)?)));
        let pieces: Vec<_> = arranged.collect::<Option<_>>()?;
        let blocks =
            Vec::from_iter(pieces.iter().map(|(it, frame)| layout.block(diagram, it, frame)));
        let headroom = if diagram.bands.is_empty() { 0.0 } else { HEADROOM };
        let Packing { places, tops, size } = bands::pack(&blocks, GAP, headroom);
        for (((piece, frame), block), (x, ys)) in pieces.iter().zip(&blocks).zip(places) {
            let slices = block.slices.values().zip(ys.values());
            let drops = Vec::from_iter(slices.map(|(&(top, _), y)| (top, y - top)));
            layout.shift(piece, x - frame.corner(-1.0).0, &drops);
        }
        (layout.size, layout.bands) = (size, tops);
        Some(layout)
    }

    /// Cuts a piece above the first node of each band.
    fn block(&self, diagram: &Diagram, piece: &Piece, frame: &Frame) -> Block {
        let mut tops = BTreeMap::<usize, f64>::new();
        for &node in &piece.nodes {
            let top = tops.entry(diagram.nodes[node].band).or_insert(f64::MAX);
            *top = top.min(self.frames[node].corner(-1.0).1);
        }
        tops.values_mut().take(1).for_each(|top| *top = frame.corner(-1.0).1);
        let bottoms = tops.values().skip(1).map(|it| it - GAP / 2.0).chain([frame.corner(1.0).1]);
        let slices =
            tops.iter().zip(bottoms).map(|((&band, &top), bottom)| (band, (top, bottom - top)));
        Block { width: frame.size.0, slices: slices.collect() }
    }

    /// Lays one piece out by itself, and tells the room that it takes.
    fn arrange(&mut self, diagram: &Diagram, piece: &Piece, order: &[usize]) -> Option<Frame> {
        let options = GraphOptions { directed: true, multigraph: true, compound: false };
        let mut graph = Graph::with_options(options);
        for &index in &piece.nodes {
            let (width, height) = size(&diagram.nodes[index]);
            graph.set_node(key(index), Some(NodeLabel { width, height, ..NodeLabel::default() }));
        }
        let place = |node: usize| (diagram.nodes[node].band, order[node]);
        let is_backward = |arc: &Arc| place(arc.from) > place(arc.to);
        let downwards =
            |arc: &Arc| if is_backward(arc) { (arc.to, arc.from) } else { (arc.from, arc.to) };
        let ends = |arc: &Arc| (key(downwards(arc).0), key(downwards(arc).1));
        let arcs =
            piece.arcs.iter().map(|&it| (it, &diagram.arcs[it])).filter(|(_, it)| it.from != it.to);
        let ranks = bands::ranks(
            diagram,
            &piece.nodes,
            &Vec::from_iter(arcs.clone().map(|it| downwards(it.1))),
        );
        let is_leaf = |node: usize| {
            arcs.clone().filter(|(_, it)| it.from == node || it.to == node).count() == 1
        };
        for (index, arc) in arcs.clone() {
            let ((upper, lower), (width, height)) = (ends(arc), text_size(&arc.label));
            // A circle with one arc should sit right by its action.
            let weight = if is_leaf(arc.from) || is_leaf(arc.to) { 4 } else { 1 };
            let label = EdgeLabel {
                weight,
                // With every arc as long as it must be, dagre has no choice of ranks.
                minlen: ranks.get(&arc.from).map_or(1, |it| (it - ranks[&arc.to]).abs()),
                labelpos: LabelPos::Center,
                width,
                height,
                ..EdgeLabel::default()
            };
            graph.set_edge(upper, lower, Some(label), Some(&key(index)));
        }
        let options = LayoutOptions {
            nodesep: 28.0,
            edgesep: 14.0,
            ranksep: 56.0,
            ..LayoutOptions::default()
        };
        dagre::layout(&mut graph, Some(options));

        let mut points = Vec::new();
        for &index in &piece.nodes {
            let node = graph.node(&key(index))?;
            self.frames[index] =
                Frame { centre: (node.x?, node.y?), size: (node.width, node.height) };
            points.extend([-1.0, 1.0].map(|side| self.frames[index].corner(side)));
        }
        for (index, arc) in arcs {
            let (upper, lower) = ends(arc);
            let edge = graph.edge(&upper, &lower, Some(&key(index)))?;
            let mut way: Vec<Point> = edge.points.iter().map(|it| (it.x, it.y)).collect();
            if is_backward(arc) {
                way.reverse();
            }
            let last = way.len().checked_sub(1).filter(|&it| it > 1)?;
            way[0] = self.frames[arc.from].port(diagram.nodes[arc.from].shape, way[1]);
            way[last] = self.frames[arc.to].port(diagram.nodes[arc.to].shape, way[last - 1]);
            let centre = edge.x.zip(edge.y).filter(|_| !arc.label.is_empty());
            let label = centre.map(|centre| Frame { centre, size: text_size(&arc.label) });
            points.extend(
                label.iter().flat_map(|it| [it.corner(-1.0), it.corner(1.0)]).chain(way.clone()),
            );
            self.routes[index] = Route { points: way, label };
        }
        self.straighten(piece);
        let low = points.iter().copied().reduce(|a, b| (a.0.min(b.0), a.1.min(b.1)))?;
        let high = points.iter().copied().reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)))?;
        Some(Frame {
            centre: (low.0.midpoint(high.0), low.1.midpoint(high.1)),
            size: (high.0 - low.0, high.1 - low.1),
        })
    }

    /// Has each arc go straight through the rows of nodes and labels, and bend only between them.
    fn straighten(&mut self, piece: &Piece) {
        let labels = piece.arcs.iter().filter_map(|&arc| self.routes[arc].label);
        let mut rows = BTreeMap::<i64, f64>::new();
        for Frame { centre, size } in
            piece.nodes.iter().map(|&node| self.frames[node]).chain(labels)
        {
            let half = rows.entry(centre.1.round() as i64).or_default();
            *half = half.max(size.1 / 2.0);
        }
        for &arc in &piece.arcs {
            let points = &mut self.routes[arc].points;
            let [first, ref inner @ .., last] = points[..] else { continue };
            let through = |&(x, y): &Point| {
                let half =
                    rows.get(&(y.round() as i64)).map_or(1.0, |it| *it).copysign(last.1 - first.1);
                [(x, y - half), (x, y + half)]
            };
            *points =
                [first].into_iter().chain(inner.iter().flat_map(through)).chain([last]).collect();
        }
    }

    /// Each of `drops` has the top of a slice, and how far down that slice goes.
    fn shift(&mut self, piece: &Piece, right: f64, drops: &[(f64, f64)]) {
        let shift = |point: &mut Point| {
            let slice = drops.partition_point(|it| it.0 - 2.0 < point.1).saturating_sub(1);
            *point = (point.0 + right, point.1 + drops[slice].1);
        };
        piece.nodes.iter().for_each(|&node| shift(&mut self.frames[node].centre));
        for &arc in &piece.arcs {
            let Route { points, label } = &mut self.routes[arc];
            points.iter_mut().chain(label.as_mut().map(|it| &mut it.centre)).for_each(shift);
        }
    }
}

impl Frame {
    /// The top left for -1, and the bottom right for 1.
    pub fn corner(&self, side: f64) -> Point {
        (self.centre.0 + side * self.size.0 / 2.0, self.centre.1 + side * self.size.1 / 2.0)
    }

    /// Where an arc to or from `far` meets the top or the bottom of the outline. Arcs from
    /// different sides meet it at different points, in their own order.
    fn port(&self, shape: Shape, far: Point) -> Point {
        let (across, half) = (far.0 - self.centre.0, self.size.0 / 2.0);
        let out = across / (across.abs() + 2.0 * half) * if shape.is_round() { 0.8 } else { 0.85 };
        let depth = if shape.is_round() { (1.0 - out * out).sqrt() } else { 1.0 };
        (
            self.centre.0 + out * half,
            self.centre.1 + (depth * self.size.1 / 2.0).copysign(far.1 - self.centre.1),
        )
    }
}

/// The reader's font is not known, so this is on the wide side of Helvetica.
pub fn text_size(lines: &[Line]) -> Point {
    let ems = |c: char| match c {
        'i' | 'j' | 'l' | '.' | ',' | ':' | ' ' | '\'' => 0.32,
        'f' | 'r' | 't' | '-' | '(' | ')' | '‹' | '›' => 0.4,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 0.95,
        _ if c.is_ascii_lowercase() || c.is_ascii_digit() => 0.6,
        _ => 0.75 * c.width().unwrap_or(0) as f64,
    };
    let width = |line: &Line| {
        line.text.chars().map(ems).sum::<f64>() * if line.tone == Tone::Strong { 1.1 } else { 1.0 }
    };
    (lines.iter().map(width).fold(0.0, f64::max) * FONT_SIZE, lines.len() as f64 * LINE_HEIGHT)
}

fn key(index: usize) -> String {
    format!("n{index:04}")
}

fn size(node: &Node) -> Point {
    let (width, height) = text_size(&node.lines);
    match node.shape {
        // The corners of the text must fit in.
        Shape::Actor | Shape::Prec => {
            ((width * 1.3 + PADDING).max(48.0), height * 1.4 + 2.0 * PADDING)
        }
        Shape::Episode | Shape::Ending => (width + 5.0 * PADDING, height + 3.0 * PADDING),
        Shape::Action | Shape::Choice | Shape::Trigger => {
            (width + 3.0 * PADDING, height + 2.0 * PADDING)
        }
    }
}

fn pieces(diagram: &Diagram) -> Vec<Piece> {
    let (mut joined, mut pieces) =
        (UnionFind::new(diagram.nodes.len()), BTreeMap::<usize, Piece>::new());
    diagram.arcs.iter().for_each(|arc| _ = joined.union(arc.from, arc.to));
    (0..diagram.nodes.len())
        .for_each(|node| pieces.entry(joined.find(node)).or_default().nodes.push(node));
    for (index, arc) in diagram.arcs.iter().enumerate() {
        pieces.entry(joined.find(arc.from)).or_default().arcs.push(index);
    }
    pieces.into_values().collect()
}

/// By node, a rank by which arcs are oriented: from the lower to the higher. Left to break cycles
/// itself, dagre turns stories upside down, so with cycles this is the order of a breadth-first
/// search from the first node.
fn order(diagram: &Diagram) -> Vec<usize> {
    if diagram.is_ordered {
        return (0..diagram.nodes.len()).collect();
    }
    let arcs = diagram.arcs.iter().map(|arc| (arc.from as u32, arc.to as u32));
    let graph = petgraph::Graph::<(), ()>::from_edges(arcs);
    let is_undirected =
        |arc: &Arc| arc.stroke == Stroke::TwoWay && !diagram.nodes[arc.from].shape.is_round();
    if petgraph::algo::toposort(&graph, None).is_ok() && !diagram.arcs.iter().any(is_undirected) {
        return vec![0; diagram.nodes.len()];
    }
    let mut onward = vec![Vec::new(); diagram.nodes.len()];
    for arc in &diagram.arcs {
        onward[arc.from].push(arc.to);
        onward[arc.to].extend(is_undirected(arc).then_some(arc.from));
    }
    let (mut order, mut found) = (vec![usize::MAX; onward.len()], 0);
    for root in 0..onward.len() {
        let mut queue = VecDeque::from([root]);
        while let Some(node) = queue.pop_front() {
            if order[node] == usize::MAX && !onward[node].is_empty() {
                (order[node], found) = (found, found + 1);
                queue.extend(&onward[node]);
            }
        }
    }
    order
}
