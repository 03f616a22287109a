//! Drawings. What is to be drawn becomes a [`Diagram`], which is written as DOT or laid out as SVG.
//!
//! A plot's rules and endings are read as `parts`. A [`Scope`] picks and folds those, and the
//! `timeline` joins them through their containers so that every arc runs down the page.

mod api;
mod dependencies;
mod dot;
mod labels;
mod layout;
mod marks;
mod parts;
#[cfg(test)]
mod properties;
mod scope;
mod svg;
mod timeline;

pub use api::{DrawFormat, DrawOptions, Drawing, draw};
pub use dot::dot;
pub use marks::Marks;
pub use scope::Scope;
pub use svg::svg;

use petriplot_analysis::simulate::Trial;
use petriplot_engine::net::Net;
use petriplot_syntax::plot::Manuscript;
use unicode_width::UnicodeWidthChar;

/// The `net` is that of `plot`. None if there are too many actions for a dependency graph.
pub fn diagram(plot: &Manuscript, net: &Net, scope: &Scope, marks: &Marks) -> Option<Diagram> {
    let mut diagram = match scope {
        Scope::Dependencies => dependencies::diagram(net, marks)?,
        _ => timeline::diagram(plot, net, scope, marks),
    };
    diagram.caption.extend(marks.caption.iter().cloned());
    Some(diagram)
}

/// The usual drawing as SVG, shaded by a trial of the same net. None if it is too large.
pub fn shaded(plot: &Manuscript, net: &Net, trial: &Trial) -> Option<String> {
    let mut marks = Marks::default();
    marks.shade(net, &trial.tally, &trial.player);
    svg(&diagram(plot, net, &Scope::usual(net), &marks)?)
}

#[derive(Default)]
pub struct Diagram {
    title: String,
    caption: Vec<Line>,
    nodes: Vec<Node>,
    arcs: Vec<Arc>,
}

#[derive(Clone)]
struct Node {
    shape: Shape,
    lines: Vec<Line>,
    /// The share of simulated runs in which it fires.
    heat: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Action,
    Trigger,
    Episode,
    Ending,
    Actor,
    Prec,
}

#[derive(Clone, PartialEq, Eq)]
struct Line {
    text: String,
    tone: Tone,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tone {
    Plain,
    Strong,
    Faint,
    Will,
    Flaw,
}

/// Its ends are indices of nodes.
struct Arc {
    from: usize,
    to: usize,
    stroke: Stroke,
    label: Vec<Line>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stroke {
    Flow,
    TwoWay,
    Test,
    Absence,
}

const FONT: &str = "Helvetica,Arial,sans-serif";
const INK: &str = "#1f2933";
const ARC_INK: &str = "#6b7785";

/// A longer line in a node or on an arc is cut short.
const MAX_COLUMNS: usize = 40;

impl Node {
    fn new(shape: Shape, lines: Vec<Line>) -> Self {
        Self { shape, lines, heat: None }
    }

    fn fill(&self) -> String {
        let Some(heat) = self.heat else { return self.shape.fill().into() };
        let [green, blue] = [80.0, 165.0].map(|fall| (255.0 - fall * heat) as u8);
        format!("#ff{green:02x}{blue:02x}")
    }

    fn is_flawed(&self) -> bool {
        self.lines.iter().any(|line| line.tone == Tone::Flaw)
    }

    fn ink(&self) -> &'static str {
        if self.is_flawed() { Tone::Flaw.ink() } else { INK }
    }
}

impl Shape {
    fn is_round(self) -> bool {
        matches!(self, Self::Actor | Self::Prec)
    }

    fn fill(self) -> &'static str {
        match self {
            Self::Action | Self::Trigger => "#eef1f5",
            Self::Episode => "#e2f1e4",
            Self::Ending => "#fdf0c8",
            Self::Actor => "#d5e6fa",
            Self::Prec => "#ffffff",
        }
    }
}

impl Tone {
    fn ink(self) -> &'static str {
        match self {
            Self::Plain | Self::Strong => INK,
            Self::Faint => "#55606d",
            Self::Will => "#0b62c4",
            Self::Flaw => "#c0182b",
        }
    }
}

impl Line {
    fn new(tone: Tone, text: impl AsRef<str>) -> Self {
        Self { text: petriplot_syntax::source::printable(text.as_ref()).to_string(), tone }
    }

    fn short(tone: Tone, text: impl AsRef<str>) -> Self {
        let (mut line, mut columns) = (Self::new(tone, text), 0);
        let is_beyond = |c: char| {
            columns += c.width().unwrap_or(0);
            columns > MAX_COLUMNS
        };
        if let Some(end) = line.text.find(is_beyond) {
            line.text.replace_range(end.., "…");
        }
        line
    }
}

/// For SVG, and for Graphviz's labels in HTML.
fn escaped(text: &str) -> String {
    quick_xml::escape::escape(text).replace("&apos;", "&#39;")
}

/// At most `most` lines, of which the last counts the rest.
fn abridge(lines: &mut Vec<Line>, most: usize) {
    if lines.len() > most {
        let rest = lines.drain(most - 1..).count();
        lines.push(Line::new(Tone::Faint, format!("and {rest} more")));
    }
}
