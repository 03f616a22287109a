//! "Why not?" for the selection: each test with its mark and its line of the plot.

use petriplot_analysis::debugger::Node;
use petriplot_engine::why::{Reason, Truth};
use petriplot_render::report::play::tokens;
use petriplot_syntax::source::Span;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::layout::split_off;
use super::text::{BAD, DOUBTFUL, FAINT, GOOD, PLAIN, apart, exactly, hanging, span};
use super::{Canvas, Wheel};
use crate::tui::app::App;

/// From this width on, the source is shown beside its line number.
const WIDE: usize = 130;

pub struct Row {
    depth: usize,
    /// None for a plain fact.
    truth: Option<Truth>,
    text: String,
    span: Option<Span>,
}

/// The first row is the heading.
pub fn rows(app: &App, node: Node) -> Vec<Row> {
    let (net, cells) = (app.net(), &app.session.playback.run.state().cells);
    let (mut rows, origin) = (Vec::new(), node.origin(net));
    let fact = |text| Row { depth: 0, truth: None, text, span: None };
    match (app.session.why(node), node) {
        (Some(reason), _) => unfold(reason, 0, &mut rows),
        (None, Node::Variable(id)) => {
            let variable = &net.variables[id];
            let [now, min, max] =
                [cells[variable.cell], variable.min, variable.max].map(|it| variable.show(it));
            rows.push(fact(format!("the variable `{}` is {now}", origin.name)));
            rows.push(fact(format!("it goes from {min} to {max}")));
        }
        (None, Node::Container(id)) => {
            let held = net.containers[id].kinds.iter().filter(|kind| cells[kind.index()] > 0);
            let held = held.map(|&kind| tokens(&app.session, kind));
            rows.extend(held.map(|(what, age)| fact(format!("{what}, {age} old"))));
            let verdict = if rows.is_empty() { "is empty" } else { "holds" };
            rows.insert(0, fact(format!("the container `{}` {verdict}", origin.name)));
        }
        (None, _) => {}
    }
    rows
}

fn unfold(Reason { truth, text, span, parts, .. }: Reason, depth: usize, rows: &mut Vec<Row>) {
    rows.push(Row { depth: depth.saturating_sub(1), truth: Some(truth), text, span: Some(span) });
    parts.into_iter().for_each(|part| unfold(part, depth + 1, rows));
}

pub fn mark(truth: Option<Truth>, indent: usize) -> ratatui::text::Span<'static> {
    let (sign, style) = match truth {
        Some(Truth::Yes) => ("✓", GOOD),
        Some(Truth::No) => ("✗", BAD),
        Some(Truth::Maybe) => ("?", DOUBTFUL),
        None => (" ", PLAIN),
    };
    span(format!("{:indent$}{sign} ", ""), style)
}

impl Canvas<'_> {
    /// Takes the bottom of `body`, and returns the rest: half, or less if no more is `needed`.
    pub(super) fn why(&mut self, body: Rect, node: Node, needed: Option<usize>) -> Rect {
        let (app, width, height) = (self.app, usize::from(body.width), usize::from(body.height));
        let (rows, home) = (rows(app, node), node.origin(app.net()).span);
        let Some((title, rows)) = rows.split_first() else { return body };
        let rows = &rows[app.why_scroll.min(rows.len().saturating_sub(1))..];
        let room = height - needed.unwrap_or(height).min(height.div_ceil(2));
        let lines = rows.iter().flat_map(|row| self.lines(row, home, width));
        let mut lines: Vec<Line> = lines.take(room).collect();
        if lines.len() >= room && room > 1 {
            lines.truncate(room - 2);
            lines.push(span("  … ] scrolls down, [ up", FAINT).into());
        }
        // Under the net it has a place of its own, so that walking does not move it.
        let (rest, area) = split_off(body, if needed.is_some() { room } else { lines.len() + 1 });
        self.targets.wheels.push((area, Wheel::Why));
        let area = self.heading(area, &title.text, &short_place(app, home), false);
        for (row, line) in lines.into_iter().enumerate() {
            self.put(area, row, line);
        }
        rest
    }

    fn lines(&self, row: &Row, home: Span, width: usize) -> Vec<Line<'static>> {
        let sources = &self.app.net().sources;
        let mut source = Line::from(match row.span {
            None => span("", FAINT),
            Some(at) if sources.file(at.file).name != sources.file(home.file).name => {
                span(format!(" {}", short_place(self.app, at)), FAINT)
            }
            Some(at) => span(format!(" line {}", sources.line(at)), FAINT),
        });
        if let Some(at) = row.span.filter(|_| width >= WIDE) {
            let file = sources.file(at.file);
            let line = &file.text[file.line_at(at.range().start).1];
            let text = Some(sources.text(at)).filter(|it| it.starts_with('<')).unwrap_or(line);
            let text: Vec<&str> = text.split_whitespace().take(width).collect();
            source = exactly(source.clone(), source.width().max(10));
            source.push_span(span(format!(" {}", text.join(" ")), FAINT));
            source = exactly(source, width / 2);
        }
        let margin = mark(row.truth, (2 * row.depth).min(width / 4));
        let mut lines = hanging(margin, &row.text, PLAIN, width.saturating_sub(source.width()));
        lines[0] = apart(std::mem::take(&mut lines[0]), source, width);
        lines
    }
}

/// `pub.xml:64`, without the folder.
fn short_place(app: &App, span: Span) -> String {
    let place = app.net().sources.place(span);
    place.rsplit(['/', '\\']).next().unwrap_or_default().into()
}
