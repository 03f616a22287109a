//! One node, between what feeds it and what it feeds.

use petriplot_analysis::debugger::Node;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::layout::columns;
use super::panes::page;
use super::text::{FAINT, HEADING, PLAIN, SELECTED, apart, exactly, span, wrapped};
use super::why::mark;
use super::{Canvas, Wheel};
use crate::tui::app::App;
use crate::tui::arcs::Side;
use crate::tui::keys::Command;
use crate::tui::selection::Walk;

/// The net has at least so many rows, so that most walks leave the screen as it is.
const USUAL_HEIGHT: usize = 9;

/// Shaped as in a drawing: round for what holds tokens, square for what fires.
fn shaped(app: &App, node: Node) -> Line<'static> {
    let (net, cells) = (app.net(), &app.session.playback.run.state().cells);
    let name = &node.origin(net).name;
    let text = match node {
        Node::Action(_) => format!("[{name}]"),
        Node::Container(id) => {
            match net.containers[id].kinds.iter().map(|it| cells[it.index()]).sum() {
                0_i64 => format!("({name})"),
                count @ 1..=3 => format!("({name} {})", "•".repeat(count as usize)),
                count => format!("({name} •{count})"),
            }
        }
        Node::Variable(id) => {
            format!("{name} = {}", net.variables[id].show(cells[net.variables[id].cell]))
        }
        _ => format!("{} {name}", node.noun()),
    };
    let truth = match node {
        // As the actions that it feeds see it.
        Node::Will(id) => Some(app.session.playback.run.is_held(id).into()),
        _ => app.session.why(node).map(|it| it.truth),
    };
    Line::from(vec![mark(truth, 0), span(text, PLAIN)])
}

impl Canvas<'_> {
    pub(super) fn net_height(&self, walk: &Walk) -> usize {
        let count = |side| self.app.arcs.neighbours(walk.node, side).len();
        (count(Side::Before).max(count(Side::After)) + 1).max(USUAL_HEIGHT)
    }

    pub(super) fn net(&mut self, area: Rect, walk: &Walk) {
        self.targets.wheels.push((area, Wheel::Cursor));
        let [left, middle, right] = columns(area, [36, 28, 36]);
        self.neighbours(left, walk, Side::Before);
        self.neighbours(right, walk, Side::After);
        let area = self.heading(middle, walk.node.noun(), "", walk.branch.is_none());
        let line = shaped(self.app, walk.node);
        self.put(area, 0, line.style(if walk.branch.is_none() { SELECTED } else { HEADING }));
        let label = walk.node.origin(self.app.net()).label.as_deref().unwrap_or_default();
        for (row, text) in
            wrapped(label, usize::from(area.width).saturating_sub(2)).iter().enumerate()
        {
            self.put(area, row + 1, span(format!("  {text}"), FAINT).into());
        }
    }

    fn neighbours(&mut self, area: Rect, walk: &Walk, side: Side) {
        let (all, width) = (self.app.arcs.neighbours(walk.node, side), usize::from(area.width));
        let cursor = walk.branch.filter(|it| it.0 == side).map(|it| it.1);
        let shown = page(cursor.unwrap_or(0), area.height.saturating_sub(1), all.len());
        let range = format!("{}-{}/{}", shown.start + 1, shown.end, all.len());
        let title = if side == Side::Before { "Fed by" } else { "Feeds" };
        let aside = if shown.len() < all.len() { &range } else { "" };
        let area = self.heading(area, title, aside, cursor.is_some());
        let word_width =
            all[shown.clone()].iter().map(|it| it.1.len()).max().unwrap_or(0).min(width / 3);
        for (row, index) in shown.clone().enumerate() {
            let ((node, words), is_last) = (&all[index], index + 1 == shown.end);
            let words = exactly(span(words, FAINT).into(), word_width);
            let (mut line, name) = (Line::default(), shaped(self.app, *node));
            if side == Side::Before {
                let joint = [["─┬▸", "──▸"], ["─┤ ", "─╯ "]][row.min(1)][usize::from(is_last)];
                line.extend(
                    [span(" ", PLAIN)].into_iter().chain(words).chain([span(joint, FAINT)]),
                );
                line = apart(name, line, width);
            } else {
                let joint = [["─┬", "──"], [" ├", " ╰"]][row.min(1)][usize::from(is_last)];
                line.extend([span(joint, FAINT)].into_iter().chain(words));
                line.extend([span("▸", FAINT)].into_iter().chain(name));
            }
            let place = self.put(
                area,
                row,
                if cursor == Some(index) { line.style(SELECTED) } else { line },
            );
            self.on_click(place, Command::Show(*node));
        }
    }
}
