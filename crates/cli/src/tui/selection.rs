//! The panes' rows, the cursor among them, and the walk through the net.

use petriplot_analysis::debugger::Node;
use petriplot_engine::net::{Id, Kind, Will};

use super::app::App;
use super::arcs::Side;
use super::dialog::moved;
use super::view::why_rows;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Story,
    Wills,
    Containers,
    Endings,
    Due,
}

#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    pub pane: Pane,
    pub index: usize,
    /// What was selected. It stays so when its row moves or goes.
    pub node: Option<Node>,
}

/// A row of the containers' pane: a kind of token, an empty container or a variable.
pub type Holding = (Node, Option<Id<Kind>>);

pub struct Walk {
    /// In the middle.
    pub node: Node,
    /// The neighbour that has the cursor, if the middle does not.
    pub branch: Option<(Side, usize)>,
    trail: Vec<Node>,
}

impl Walk {
    pub fn at(node: Node) -> Self {
        Self { node, branch: None, trail: Vec::new() }
    }
}

impl App {
    pub(super) fn panes(&self) -> Vec<Pane> {
        let all = [Pane::Story, Pane::Wills, Pane::Containers, Pane::Endings, Pane::Due];
        let net = self.net();
        let is_shown = |pane: &Pane| match pane {
            Pane::Story => true,
            Pane::Wills => self.wills().next().is_some(),
            Pane::Containers => Node::containers(net).next().is_some() || !net.variables.is_empty(),
            Pane::Endings => !net.endings.is_empty(),
            Pane::Due => !net.turns || self.session.trace_end.is_some(),
        };
        all.into_iter().filter(is_shown).collect()
    }

    /// Those that are the author's to have, in the order of their keys.
    pub(super) fn wills(&self) -> impl Iterator<Item = Id<Will>> {
        self.net().wills.entries().filter(|(_, will)| !will.is_directors).map(|(id, _)| id)
    }

    /// The tokens, then the variables, then the containers that are empty.
    pub(super) fn holdings(&self) -> Vec<Holding> {
        let (net, cells) = (self.net(), &self.session.playback.run.state().cells);
        let (mut rows, mut empty) = (Vec::new(), Vec::new());
        for id in Node::containers(net) {
            let (node, before) = (Node::Container(id), rows.len());
            let held = net.containers[id].kinds.iter().filter(|kind| cells[kind.index()] > 0);
            rows.extend(held.map(|&kind| (node, Some(kind))));
            empty.extend((rows.len() == before).then_some((node, None)));
        }
        rows.extend(Node::variables(net).map(|id| (Node::Variable(id), None)).chain(empty));
        rows
    }

    /// What each row of the pane stands for.
    pub(super) fn rows(&self, pane: Pane) -> Vec<Option<Node>> {
        let (net, run) = (self.net(), &self.session.playback.run);
        match pane {
            Pane::Story => self.session.log.entries.iter().map(|entry| entry.node()).collect(),
            Pane::Wills if self.prompt.is_open && !self.prompt.text.is_empty() => {
                self.completions().into_iter().map(|(will, _)| Some(Node::Will(will))).collect()
            }
            Pane::Wills => (self.wills())
                .filter(|&will| {
                    !self.hides_idle_wills
                        || self.digest.idle[will.index()].is_none()
                        || run.is_held(will)
                })
                .map(|will| Some(Node::Will(will)))
                .collect(),
            Pane::Containers => self.holdings().into_iter().map(|(node, _)| Some(node)).collect(),
            Pane::Endings => net.endings.ids().map(|ending| Some(Node::Ending(ending))).collect(),
            Pane::Due => self.digest.due.events.iter().map(|&(.., node)| Some(node)).collect(),
        }
    }

    /// The row of `pane` that has the cursor, and whether the selected node is still there.
    pub(super) fn cursor_row(&self, pane: Pane) -> Option<(usize, bool)> {
        let cursor = self.cursor.filter(|cursor| cursor.pane == pane)?;
        let rows = self.rows(pane);
        let index = cursor.index.min(rows.len().checked_sub(1)?);
        if pane == Pane::Story || rows[index] == cursor.node {
            return Some((index, true));
        }
        Some(rows.iter().position(|&it| it == cursor.node).map_or((index, false), |it| (it, true)))
    }

    /// What "why not?" is asked of.
    pub(super) fn subject(&self) -> Option<Node> {
        let Some(Walk { node, branch, .. }) = self.walk else {
            return self.cursor.filter(|cursor| cursor.pane != Pane::Story)?.node;
        };
        let neighbour =
            |(side, index)| Some(self.arcs.neighbours(node, side).get::<usize>(index)?.0);
        branch.and_then(neighbour).or(Some(node))
    }

    pub(super) fn select(&mut self, pane: Pane, index: usize) {
        let rows = self.rows(pane);
        let index = index.min(rows.len().saturating_sub(1));
        self.cursor = Some(Cursor { pane, index, node: rows.get(index).copied().flatten() });
        (self.walk, self.why_scroll) = (None, 0);
    }

    pub(super) fn next_pane(&mut self, by: isize) {
        let panes = self.panes();
        let at = self.cursor.and_then(|cursor| panes.iter().position(|&it| it == cursor.pane));
        let next = at.map_or(by.min(0), |at| at as isize + by).rem_euclid(panes.len() as isize);
        let pane = panes[next as usize];
        self.select(pane, if pane == Pane::Story { usize::MAX } else { 0 });
    }

    /// With no cursor yet, up goes into the story and down into the wills.
    pub(super) fn move_cursor(&mut self, by: isize) {
        if let Some(Walk { node, branch, .. }) = &mut self.walk {
            let (side, index) = branch.unwrap_or((Side::After, 0));
            let count = self.arcs.neighbours(*node, side).len();
            let by = if branch.is_some() { by } else { 0 };
            *branch = (count > 0).then_some((side, moved(index, by, count)));
            self.why_scroll = 0;
            return;
        }
        let first = self.panes().get(usize::from(by > 0)).copied().unwrap_or(Pane::Story);
        self.scroll(self.cursor.map_or(first, |cursor| cursor.pane), by);
    }

    pub(super) fn scroll(&mut self, pane: Pane, by: isize) {
        let count = self.rows(pane).len();
        self.select(
            pane,
            match self.cursor_row(pane) {
                Some((index, _)) => moved(index, by, count),
                None if pane == Pane::Story => moved(count, by, count),
                None => moved(0, by - 1, count),
            },
        );
    }

    pub(super) fn scroll_why(&mut self, by: isize) {
        let rows = self.subject().map_or(0, |node| why_rows(self, node).len());
        self.why_scroll = moved(self.why_scroll, by, rows.saturating_sub(1));
    }

    /// Keeps the cursor on its line when another is put in at `place`.
    pub(super) fn make_room_in_story(&mut self, place: usize) {
        if let Some(cursor) = self.cursor.as_mut().filter(|it| it.pane == Pane::Story) {
            cursor.index += usize::from(cursor.index >= place);
        }
    }

    /// Puts `node` in the middle of the net.
    pub(super) fn show(&mut self, node: Node) {
        let mut trail = Vec::new();
        if let Some(walk) = self.walk.take() {
            trail = walk.trail;
            trail.extend(Some(walk.node).filter(|&it| it != node));
        }
        (self.walk, self.why_scroll) = (Some(Walk { node, branch: None, trail }), 0);
        self.prompt.is_open = false;
    }

    /// The cursor goes a column that way. From the last column, the net moves under it.
    pub(super) fn walk_to(&mut self, side: Side) {
        let branch = self.walk.as_ref().and_then(|walk| walk.branch);
        let Some(node) = self.subject().or(self.cursor.and_then(|it| it.node)) else { return };
        let is_inward = branch.is_some_and(|(at, _)| at != side);
        if !is_inward {
            self.show(node);
        }
        let has_any = !self.arcs.neighbours(node, side).is_empty();
        if let Some(walk) = &mut self.walk {
            walk.branch = (!is_inward && has_any).then_some((side, 0));
        }
        self.why_scroll = 0;
    }

    pub(super) fn walk_back(&mut self) {
        if let Some(walk) = &mut self.walk {
            (walk.node, walk.branch) = (walk.trail.pop().unwrap_or(walk.node), None);
        }
    }
}
