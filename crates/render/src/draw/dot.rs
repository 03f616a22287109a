//! Writes a diagram as DOT, Graphviz's language.

use super::palette::{ARC, FLAW};
use super::{Arc, Diagram, FONT, Line, Node, Shape, Stroke, Tone, escaped};

pub fn dot(diagram: &Diagram) -> String {
    let title = Line::new(Tone::Strong, &diagram.title);
    let heading: Vec<Line> = [title].into_iter().chain(diagram.caption.clone()).collect();
    let mut lines = vec![
        "digraph {".into(),
        format!(r#"  graph [label={} labelloc=t fontname="{FONT}"]"#, label(&heading)),
        format!(r#"  node [fontname="{FONT}"]"#),
        format!(r#"  edge [color="{ARC}" fontname="{FONT}"]"#),
    ];
    for (index, node) in diagram.nodes.iter().enumerate() {
        let shape = match node.shape {
            Shape::Actor | Shape::Prec => "shape=ellipse style=filled",
            Shape::Action | Shape::Choice => "shape=box style=filled",
            Shape::Trigger => r#"shape=box style="filled,dotted""#,
            Shape::Episode => "shape=box style=filled peripheries=2",
            Shape::Ending => r#"shape=box style="filled,rounded""#,
        };
        let (label, fill, ink) = (label(&node.lines), fill(node), node.ink());
        lines.push(format!(
            r#"  n{index} [label={label} {shape} fillcolor="{fill}" color="{ink}"]"#
        ));
    }
    for Arc { from, to, stroke, label: marks, span: _ } in &diagram.arcs {
        let style = match stroke {
            Stroke::Flow => String::new(),
            Stroke::TwoWay => " dir=both".into(),
            Stroke::Test => " style=dashed".into(),
            Stroke::Absence => " style=dashed arrowhead=odot".into(),
            Stroke::Exclusion => format!(r#" color="{FLAW}" arrowhead=tee"#),
            Stroke::Rivalry => format!(r#" color="{FLAW}" dir=both arrowhead=tee arrowtail=tee"#),
        };
        lines.push(format!("  n{from} -> n{to} [label={}{style}]", label(marks)));
    }
    lines.join("\n") + "\n}\n"
}

fn fill(node: &Node) -> String {
    let Some(heat) = node.heat else { return node.shape.fill().to_string() };
    let [green, blue] = [80.0, 165.0].map(|fall| (255.0 - fall * heat) as u8);
    format!("#ff{green:02x}{blue:02x}")
}

fn label(lines: &[Line]) -> String {
    let line = |Line { text, tone }: &Line| {
        // Graphviz reads a backslash as an escape even here.
        let text = escaped(text).replace('\\', r"\\");
        match tone {
            Tone::Plain | Tone::Token => text,
            Tone::Strong => format!("<b>{text}</b>"),
            tone => format!(r#"<font color="{}">{text}</font>"#, tone.ink()),
        }
    };
    // It also refuses an element with nothing in it.
    match &lines.iter().filter(|it| !it.text.is_empty()).map(line).collect::<Vec<_>>()[..] {
        [] => r#""""#.into(),
        lines => format!("<{}>", lines.join("<br/>")),
    }
}
