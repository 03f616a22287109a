//! The log, with its last line at the bottom unless an earlier one is selected.

use petriplot_analysis::debugger::{Entry, Voice};
use petriplot_engine::net::{Net, TextPart};
use petriplot_syntax::source::printable;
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
    let time = if net.turns { String::new() } else { net.clock.time(entry.shown) + " " };
    let margin = span(time, FAINT);
    let indent = margin.width();
    let mut lines = hanging(margin, &format!("{sign}{}", entry.text), style, width);
    emphasise(&mut lines, &entry.parts);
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

/// Styles the `parts` in the `lines` that they were wrapped to, which differ only in spaces.
fn emphasise(lines: &mut [Line<'static>], parts: &[TextPart]) {
    let each_letter = parts.iter().flat_map(|part| {
        let letters = |line| printable(line).chars().filter(|c| !c.is_whitespace()).count();
        std::iter::repeat_n(part, part.text.lines().map(letters).sum())
    });
    let mut each_letter = each_letter.peekable();
    for line in lines {
        let Some(whole) = line.spans.pop_if(|_| each_letter.peek().is_some()) else { return };
        let (mut style, first) = (whole.style, line.spans.len());
        for c in whole.content.chars() {
            if let Some(part) = each_letter.next_if(|_| !c.is_whitespace()) {
                style = if part.italic { whole.style.italic() } else { whole.style };
                style = if part.bold { style.bold() } else { style };
            }
            match line.spans[first..].last_mut() {
                Some(last) if last.style == style => last.content.to_mut().push(c),
                _ => line.push_span(span(c.to_string(), style)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emphasis_follows_its_words_over_a_line_break() {
        let part = |(text, italic): (&str, bool)| {
            let mut part = TextPart::default();
            (part.text, part.italic) = (text.into(), italic);
            part
        };
        let parts = [("Go\nnow, ", false), ("not later", true), (".", false)].map(part);
        let mut lines = hanging(span("> ", FAINT), "Go\nnow, not later.", PLAIN, 11);
        emphasise(&mut lines, &parts);
        let spans = lines.iter().flat_map(|line| &line.spans);
        let italic = spans.filter(|it| it.style == PLAIN.italic()).map(|it| &*it.content);
        assert_eq!(Vec::from_iter(italic), ["not", "later"]);
        assert_eq!(
            Vec::from_iter(lines.iter().map(Line::to_string)),
            ["> Go", "  now, not", "  later."]
        );
    }
}
