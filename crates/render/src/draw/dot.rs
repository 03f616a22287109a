//! Writes a diagram as DOT, Graphviz's language.

use super::{ARC_INK, Arc, Diagram, FONT, Line, Shape, Stroke, Tone, escaped};

pub fn dot(diagram: &Diagram) -> String {
    let title = Line::new(Tone::Strong, &diagram.title);
    let heading: Vec<Line> = [title].into_iter().chain(diagram.caption.clone()).collect();
    let mut lines = vec![
        "digraph {".into(),
        format!(r#"  graph [label={} labelloc=t fontname="{FONT}"]"#, label(&heading)),
        format!(r#"  node [fontname="{FONT}"]"#),
        format!(r#"  edge [color="{ARC_INK}" fontname="{FONT}"]"#),
    ];
    for (index, node) in diagram.nodes.iter().enumerate() {
        let shape = match node.shape {
            Shape::Actor | Shape::Prec => "shape=ellipse style=filled",
            Shape::Action => "shape=box style=filled",
            Shape::Trigger => r#"shape=box style="filled,dotted""#,
            Shape::Episode => "shape=box style=filled peripheries=2",
            Shape::Ending => r#"shape=box style="filled,rounded""#,
        };
        let (label, fill, ink) = (label(&node.lines), node.fill(), node.ink());
        lines.push(format!(
            r#"  n{index} [label={label} {shape} fillcolor="{fill}" color="{ink}"]"#
        ));
    }
    for Arc { from, to, stroke, label: marks } in &diagram.arcs {
        let style = match stroke {
            Stroke::Flow => "",
            Stroke::TwoWay => " dir=both",
            Stroke::Test => " style=dashed",
            Stroke::Absence => " style=dashed arrowhead=odot",
        };
        lines.push(format!("  n{from} -> n{to} [label={}{style}]", label(marks)));
    }
    lines.join("\n") + "\n}\n"
}

fn label(lines: &[Line]) -> String {
    let line = |Line { text, tone }: &Line| {
        // Graphviz reads a backslash as an escape even here.
        let text = escaped(text).replace('\\', r"\\");
        match tone {
            Tone::Plain => text,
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
