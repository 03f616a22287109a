//! Writes a laid-out diagram as SVG.

use super::layout::{FONT_SIZE, Frame, LINE_HEIGHT, Layout, Point, Route, text_size};
use super::palette::{self, ARC, FAINT, FLAW, HEAT, INK, PAPER, RULE};
use super::source::{Excerpt, attribute, focusable};
use super::{Arc, Diagram, Line, Node, Shape, Stroke, Tone, escaped};

const MARGIN: f64 = 24.0;

/// None if the diagram is too large to lay out.
pub fn svg(diagram: &Diagram) -> Option<String> {
    let Layout { size, frames, routes, bands } = Layout::of(diagram)?;
    let title = Line::new(Tone::Strong, &diagram.title);
    let heading: Vec<Line> = [title].into_iter().chain(diagram.caption.clone()).collect();
    let above = text_size(&heading);
    let top = MARGIN + above.1 + LINE_HEIGHT;
    let (width, height) = (size.0.max(above.0) + 2.0 * MARGIN, top + size.1 + MARGIN);
    let mut out = format!(
        r#"<marker id="head" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 1L10 5L0 9z" fill="{ARC}"/></marker>
<marker id="tail" viewBox="0 0 10 10" refX="0" refY="5" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M10 1L0 5L10 9z" fill="{ARC}"/></marker>
<marker id="ring" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="9" markerHeight="9" markerUnits="userSpaceOnUse" orient="auto"><circle cx="5" cy="5" r="4" fill="{PAPER}" stroke="{INK}"/></marker>
<marker id="bar" viewBox="0 0 10 10" refX="5" refY="5" markerWidth="14" markerHeight="14" markerUnits="userSpaceOnUse" orient="auto-start-reverse"><path d="M2 0V10" stroke="{FLAW}" stroke-width="2"/></marker>
<g class="caption">{}</g>
<g transform="translate({MARGIN} {top})">
"#,
        text(&heading, (MARGIN, MARGIN + above.1 / 2.0))
    );
    for (title, y) in diagram.bands.iter().zip(bands).filter_map(|(title, y)| Some((title, y?))) {
        out += &format!(
            "<g class=\"band\"><path d=\"M0 {y:.0}h{:.0}\" stroke=\"{RULE}\"/><text y=\"{:.0}\" font-style=\"italic\" fill=\"{FAINT}\">{}</text></g>\n",
            width - 2.0 * MARGIN,
            y + LINE_HEIGHT,
            escaped(title)
        );
    }
    out += "<g text-anchor=\"middle\">\n";
    out.extend(
        diagram.arcs.iter().zip(&routes).map(|(it, route)| arc(diagram, it, route, &frames)),
    );
    // The keyboard goes through the nodes as the eye does.
    let mut nodes = Vec::from_iter(diagram.nodes.iter().zip(&frames));
    nodes.sort_by_key(|(_, it)| (it.centre.1 as i64, it.centre.0 as i64));
    out.extend(nodes.into_iter().map(|(it, frame)| node(it, frame)));
    for (arc, route) in diagram.arcs.iter().zip(&routes) {
        out.extend(route.label.map(|it| {
            let (ground, text) =
                (rectangle(&it, 0.0, &format!(r#"fill="{PAPER}""#)), text(&arc.label, it.centre));
            format!("<g pointer-events=\"none\">{ground}{text}</g>\n")
        }));
    }
    Some(palette::document(
        diagram.view,
        &heading[0].text,
        (width, height),
        "",
        &(out + "</g></g>\n"),
    ))
}

fn arc(diagram: &Diagram, arc: &Arc, route: &Route, frames: &[Frame]) -> String {
    let path =
        if route.points.is_empty() { self_loop(&frames[arc.from]) } else { curve(&route.points) };
    let (colour, style) = match arc.stroke {
        Stroke::Flow => (ARC, r#"marker-end="url(#head)""#),
        Stroke::TwoWay => (ARC, r#"marker-end="url(#head)" marker-start="url(#tail)""#),
        Stroke::Test => (ARC, r#"marker-end="url(#head)" stroke-dasharray="5 3""#),
        Stroke::Absence => (ARC, r#"marker-end="url(#ring)" stroke-dasharray="5 3""#),
        Stroke::Exclusion => (FLAW, r#"marker-end="url(#bar)" stroke-opacity=".6""#),
        Stroke::Rivalry => {
            (FLAW, r#"marker-end="url(#bar)" marker-start="url(#bar)" stroke-opacity=".6""#)
        }
    };
    let mut data = String::new();
    for (end, node) in [("from", arc.from), ("to", arc.to)] {
        let subject = diagram.nodes[node].subject.as_ref();
        data.extend(
            subject.map(|it| format!(r#" data-{end}="{}:{}""#, it.kind, attribute(&it.name))),
        );
    }
    let written = diagram.sources.as_ref().zip(arc.span);
    data.extend(written.map(|(sources, span)| Excerpt::attribute(&[Excerpt::of(sources, span)])));
    format!(
        "<g class=\"arc\"{data}><path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" {style}/></g>\n"
    )
}

fn node(node: &Node, frame @ &Frame { centre, size: (width, height) }: &Frame) -> String {
    let shape = |paint: &str| match node.shape {
        Shape::Actor | Shape::Prec => format!(
            r#"<ellipse cx="{:.1}" cy="{:.1}" rx="{:.1}" ry="{:.1}" {paint}/>"#,
            centre.0,
            centre.1,
            width / 2.0,
            height / 2.0
        ),
        Shape::Action | Shape::Choice | Shape::Episode => rectangle(frame, 0.0, paint),
        Shape::Trigger => rectangle(frame, 0.0, &format!(r#"{paint} stroke-dasharray="2 2""#)),
        Shape::Ending => rectangle(frame, 12.0, paint),
    };
    let (ink, weight) = (node.ink(), if node.is_flawed() { r#" stroke-width="2""# } else { "" });
    let fill = if node.heat.is_some() { PAPER } else { node.shape.fill() };
    let mut outline = shape(&format!(r#"class="shape" fill="{fill}" stroke="{ink}"{weight}"#));
    outline.extend(
        node.heat
            .map(|it| shape(&format!(r#"fill="{HEAT}" fill-opacity="{it:.2}" stroke="{ink}""#))),
    );
    if node.shape == Shape::Episode {
        let inner = Frame { centre, size: (width - 6.0, height - 6.0) };
        outline += &rectangle(&inner, 0.0, &format!(r#"fill="none" stroke="{ink}""#));
    }
    let mut subject = node.subject.as_ref().map(|it| it.attributes()).unwrap_or_default();
    subject.extend(node.sort.as_ref().map(|it| format!(r#" data-sort="{}""#, attribute(it))));
    let words =
        node.subject.iter().map(|it| it.kind).chain(node.lines.iter().map(|it| it.text.as_str()));
    let label = focusable(&Vec::from_iter(words).join(", "));
    format!("<g class=\"node\"{subject}{label}>{outline}{}</g>\n", text(&node.lines, centre))
}

fn rectangle(frame: &Frame, radius: f64, paint: &str) -> String {
    let ((x, y), (width, height)) = (frame.corner(-1.0), frame.size);
    format!(
        r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{radius}" {paint}/>"#
    )
}

fn text(lines: &[Line], (x, middle): Point) -> String {
    let first = middle - (lines.len() as f64 - 1.0) * LINE_HEIGHT / 2.0 + FONT_SIZE / 3.0;
    let row = |(row, line): (usize, &Line)| {
        let tone = match line.tone {
            Tone::Plain => String::new(),
            Tone::Token => r#" class="initial""#.into(),
            Tone::Strong => r#" font-weight="bold""#.into(),
            tone => format!(r#" fill="{}""#, tone.ink()),
        };
        let y = first + row as f64 * LINE_HEIGHT;
        format!(r#"<text x="{x:.1}" y="{y:.1}"{tone}>{}</text>"#, escaped(&line.text))
    };
    lines.iter().enumerate().map(row).collect()
}

/// Passes through each point of the route, going straight down there so as to miss its neighbours.
fn curve(route: &[Point]) -> String {
    let bend = |pair: &[Point]| {
        let ((from, _), (to, y), middle) = (pair[0], pair[1], pair[0].1.midpoint(pair[1].1));
        if (from - to).abs() < 0.1 {
            return format!("V{y:.1}");
        }
        format!("C{from:.1} {middle:.1} {to:.1} {middle:.1} {to:.1} {y:.1}")
    };
    format!(
        "M{:.1} {:.1}{}",
        route[0].0,
        route[0].1,
        route.windows(2).map(bend).collect::<String>()
    )
}

/// From a node to itself, in the gap to its right.
fn self_loop(Frame { centre, size }: &Frame) -> String {
    format!("M{:.1} {:.1}c24 -10 24 22 0 12", centre.0 + size.0 / 2.0, centre.1 - 6.0)
}
