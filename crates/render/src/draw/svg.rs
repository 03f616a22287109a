//! Writes a laid-out diagram as SVG.

use super::layout::{FONT_SIZE, Frame, LINE_HEIGHT, Layout, Point, Route, text_size};
use super::{ARC_INK, Arc, Diagram, FONT, INK, Line, Node, Shape, Stroke, Tone, escaped};

const MARGIN: f64 = 24.0;

/// None if the diagram is too large to lay out.
pub fn svg(diagram: &Diagram) -> Option<String> {
    let Layout { size, frames, routes } = Layout::of(diagram)?;
    let title = Line::new(Tone::Strong, &diagram.title);
    let heading: Vec<Line> = [title].into_iter().chain(diagram.caption.clone()).collect();
    let (title, above) = (escaped(&heading[0].text), text_size(&heading));
    let top = MARGIN + above.1 + LINE_HEIGHT;
    let (width, height) = (size.0.max(above.0) + 2.0 * MARGIN, top + size.1 + MARGIN);
    let heading = text(&heading, (MARGIN, MARGIN + above.1 / 2.0));
    let mut out = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" font-family="{FONT}" font-size="{FONT_SIZE}" fill="{INK}">
<title>{title}</title>
<marker id="head" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="8" markerHeight="8" orient="auto"><path d="M0 1L10 5L0 9z" fill="{ARC_INK}"/></marker>
<marker id="tail" viewBox="0 0 10 10" refX="0" refY="5" markerWidth="8" markerHeight="8" orient="auto"><path d="M10 1L0 5L10 9z" fill="{ARC_INK}"/></marker>
<marker id="ring" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="9" markerHeight="9" orient="auto"><circle cx="5" cy="5" r="4" fill="white" stroke="{INK}"/></marker>
<rect width="100%" height="100%" fill="white"/>
{heading}
<g transform="translate({MARGIN} {top})" text-anchor="middle">
"#
    );
    out.extend(diagram.arcs.iter().zip(&routes).map(|(it, route)| arc(it, route, &frames)));
    out.extend(diagram.nodes.iter().zip(&frames).map(|(it, frame)| node(it, frame)));
    for (arc, route) in diagram.arcs.iter().zip(&routes) {
        let label = |it: Frame| {
            rectangle(&it, 0.0, r#"fill="white""#) + &text(&arc.label, it.centre) + "\n"
        };
        out.extend(route.label.map(label));
    }
    Some(out + "</g>\n</svg>\n")
}

fn arc(arc: &Arc, route: &Route, frames: &[Frame]) -> String {
    let path =
        if route.points.is_empty() { self_loop(&frames[arc.from]) } else { curve(&route.points) };
    let style = match arc.stroke {
        Stroke::Flow => r#"marker-end="url(#head)""#,
        Stroke::TwoWay => r#"marker-end="url(#head)" marker-start="url(#tail)""#,
        Stroke::Test => r#"marker-end="url(#head)" stroke-dasharray="5 3""#,
        Stroke::Absence => r#"marker-end="url(#ring)" stroke-dasharray="5 3""#,
    };
    format!("<path d=\"{path}\" fill=\"none\" stroke=\"{ARC_INK}\" {style}/>\n")
}

fn node(node: &Node, frame @ &Frame { centre, size: (width, height) }: &Frame) -> String {
    let weight = if node.is_flawed() { r#" stroke-width="2""# } else { "" };
    let paint = format!(r#"fill="{}" stroke="{}"{weight}"#, node.fill(), node.ink());
    let outline = match node.shape {
        Shape::Actor | Shape::Prec => format!(
            r#"<ellipse cx="{:.1}" cy="{:.1}" rx="{:.1}" ry="{:.1}" {paint}/>"#,
            centre.0,
            centre.1,
            width / 2.0,
            height / 2.0
        ),
        Shape::Action => rectangle(frame, 0.0, &paint),
        Shape::Trigger => rectangle(frame, 0.0, &format!(r#"{paint} stroke-dasharray="2 2""#)),
        Shape::Ending => rectangle(frame, 12.0, &paint),
        Shape::Episode => {
            let inner = Frame { centre, size: (width - 6.0, height - 6.0) };
            rectangle(frame, 0.0, &paint) + &rectangle(&inner, 0.0, &paint)
        }
    };
    outline + &text(&node.lines, centre) + "\n"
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
