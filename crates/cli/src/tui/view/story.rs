//! The log, with its last line at the bottom unless an earlier one is selected.

use petriplot_analysis::debugger::{Entry, Voice};
use petriplot_engine::net::Net;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::Canvas;
use super::text::{DOUBTFUL, FAINT, FORCED, HEADING, PLAIN, SELECTED, WILL, hanging, span};
use crate::tui::keys::Command;
use crate::tui::selection::Pane;

impl Canvas<'_> {
    pub(super) fn story(&mut self, area: Rect, selected: Option<usize>) {
        let (net, entries) = (self.app.net(), &self.app.session.log.entries);
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        // Pages are counted from the end, so the text keeps still while the cursor is within one.
        let mut page: Vec<(usize, Line)> = Vec::new();
        for (index, entry) in entries.iter().enumerate().rev() {
            let is_selected = selected == Some(index);
            let lines = lines(net, entry, width, is_selected);
            let is_still_to_come = selected.is_some_and(|it| it <= index);
            if page.len() + lines.len() > height && is_still_to_come {
                page.clear();
            } else if page.len() >= height && !is_still_to_come {
                break;
            }
            let shown = if is_selected { height } else { usize::MAX };
            page.extend(lines.into_iter().take(shown).rev().map(|line| (index, line)));
        }
        page.truncate(height);
        for (row, (index, line)) in page.into_iter().rev().enumerate() {
            let is_selected = selected == Some(index);
            let place = self.put(area, row, if is_selected { line.style(SELECTED) } else { line });
            self.on_click(
                place,
                if is_selected { Command::Enter } else { Command::Select(Pane::Story, index) },
            );
        }
    }
}

/// A game is told in its own words alone, with no times and no actions' names.
fn lines(net: &Net, entry: &Entry, width: usize, is_selected: bool) -> Vec<Line<'static>> {
    let (sign, style) = match entry.voice {
        Voice::Player => ("", WILL),
        Voice::Forced | Voice::Director => ("", FORCED),
        Voice::Action(_) => ("", PLAIN),
        Voice::Ending => ("", HEADING),
        Voice::Remark => ("! ", DOUBTFUL),
    };
    let name = entry.action(net).filter(|_| !net.turns || is_selected).map(|it| format!("[{it}]"));
    if name.is_none() && entry.text.is_empty() {
        return Vec::new();
    }
    let time = if net.turns { String::new() } else { net.clock.time(entry.step) + " " };
    let margin = span(time, FAINT);
    let indent = margin.width();
    let mut lines = hanging(margin, &format!("{sign}{}", entry.text), style, width);
    if let (Some(name), Some(last)) = (name, lines.last_mut()) {
        let name = span(if entry.text.is_empty() { name } else { format!(" {name}") }, FAINT);
        if entry.text.is_empty() || last.width() + name.width() <= width {
            last.push_span(name);
        } else if is_selected {
            lines.push(Line::from(vec![" ".repeat(indent.saturating_sub(1)).into(), name]));
        }
    }
    lines
}
