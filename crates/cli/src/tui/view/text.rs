//! Styles, and text made to fit. Every state that a colour shows is also shown by a sign or a word.

use petriplot_syntax::source::printable;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const PLAIN: Style = Style::new();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const SELECTED: Style = Style::new().reversed();
pub const GOOD: Style = Style::new().green();
pub const BAD: Style = Style::new().red();
pub const DOUBTFUL: Style = Style::new().yellow();
pub const WILL: Style = Style::new().cyan();
pub const FORCED: Style = Style::new().magenta();

/// All text goes through here, so that a terminal obeys none of it.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(printable(text.as_ref()).into_owned(), style)
}

/// The longest start of `text` within `width` columns.
fn head(text: &str, width: usize) -> &str {
    let mut used = 0;
    let overflows = |c: char| {
        used += c.width().unwrap_or(1);
        used > width
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}

/// With `…` where it is cut off.
pub fn fitted(mut line: Line, width: usize) -> Line {
    if line.width() > width {
        let (mut left, mut last) = (width.saturating_sub(1), PLAIN);
        for span in std::mem::take(&mut line.spans) {
            let kept = Span::styled(head(&span.content, left).to_owned(), span.style);
            (left, last) = (left.saturating_sub(kept.width()), span.style);
            let is_cut = kept.content.len() < span.content.len();
            line.push_span(kept);
            if is_cut {
                break;
            }
        }
        line.push_span(Span::styled("…", last));
    }
    line
}

/// Cut off or filled to exactly `width` columns.
pub fn exactly(line: Line<'static>, width: usize) -> Line<'static> {
    let mut line = fitted(line, width);
    line.push_span(" ".repeat(width.saturating_sub(line.width())));
    line
}

/// `left`, and `right` against the far edge.
pub fn apart(left: Line<'static>, right: Line<'static>, width: usize) -> Line<'static> {
    let mut line = exactly(left, width.saturating_sub(right.width()));
    line.spans.extend(right.spans);
    line
}

/// Breaks at spaces, and within a word that is too long, as Chinese and Japanese sentences are.
pub fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let paragraph = printable(paragraph);
        let mut rest = paragraph.trim_end();
        loop {
            let most = head(rest, width.max(2));
            let ends_word = rest[most.len()..].chars().next().is_none_or(|next| next == ' ');
            let space = most.rfind(' ').filter(|&at| !ends_word && most[at..].width() < 24);
            let end = space.filter(|&at| at > 0).unwrap_or(most.len());
            let end = end.max(rest.ceil_char_boundary(1));
            lines.push(rest[..end].to_owned());
            rest = rest[end..].trim_start();
            if rest.is_empty() {
                break;
            }
        }
    }
    lines
}

/// `lines` of text with `margin` before the first, and as much space before the others.
pub fn hanging(
    margin: Span<'static>,
    text: &str,
    style: Style,
    width: usize,
) -> Vec<Line<'static>> {
    let indent = margin.width();
    let mut lines = wrapped(text, width.saturating_sub(indent)).into_iter();
    let first = Line::from(vec![margin, span(lines.next().unwrap_or_default(), style)]);
    let further = |text| Line::from(vec![" ".repeat(indent).into(), span(text, style)]);
    std::iter::once(first).chain(lines.map(further)).collect()
}
