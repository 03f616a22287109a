//! Drawings. A net or a quest map becomes a [`Diagram`], which is written as DOT or laid out as SVG.
//!
//! For the net, a plot's rules and endings are read as `parts`. A [`Scope`] picks and folds those, and
//! `net` joins them through their containers so that every arc runs down the page. The quest map and
//! the timelines are drawn from a `synopsis`.

mod api;
mod around;
mod bands;
mod dependencies;
mod dot;
mod labels;
mod layout;
mod marks;
mod net;
mod palette;
mod parts;
#[cfg(test)]
mod properties;
mod quests;
mod scope;
mod source;
mod svg;
mod synopsis;
mod timeline;

pub use api::{DrawFormat, DrawOptions, Drawing, Pictures, draw};
pub use dot::dot;
pub use marks::Marks;
pub use scope::Scope;
pub use svg::svg;

use petriplot_engine::net::Net;
use petriplot_syntax::plot::{Manuscript, Step};
use petriplot_syntax::source::{Sources, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use self::palette::Colour;
use self::source::Subject;
use self::synopsis::Synopsis;

/// The `net` is that of `plot`. None if there are too many actions to pair each with each.
pub fn diagram(plot: &Manuscript, net: &Net, scope: &Scope, marks: &Marks) -> Option<Diagram> {
    let synopsis = || Synopsis::of(plot, net, None);
    let mut diagram = match scope {
        Scope::Dependencies => dependencies::diagram(net, marks)?,
        Scope::Quests { .. } => quests::diagram(&synopsis()?, &scope.prefix(), marks)?,
        Scope::Within { .. } | Scope::Around(_) => {
            net::diagram(plot, net, synopsis().as_ref(), scope, marks)
        }
    };
    diagram.caption.extend(marks.caption.iter().cloned());
    Some(diagram)
}

#[derive(Default)]
pub struct Diagram {
    /// What an SVG says that it is.
    view: &'static str,
    title: String,
    caption: Vec<Line>,
    nodes: Vec<Node>,
    arcs: Vec<Arc>,
    /// The title of each stretch of time. Empty if there is only one.
    bands: Vec<String>,
    /// Whether a node is to stand above the later ones that it has arcs with, whichever way they run.
    is_ordered: bool,
    /// For an editor, which is told where each arc is written.
    sources: Option<Sources>,
}

#[derive(Clone)]
struct Node {
    shape: Shape,
    lines: Vec<Line>,
    /// The share of simulated runs in which it fires.
    heat: Option<f64>,
    subject: Option<Subject>,
    /// For a circle that is only for some of its container's tokens, what tells those.
    sort: Option<String>,
    band: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Action,
    /// On a quest map, an action that waits for the player.
    Choice,
    Trigger,
    /// Also a folded routine.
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
    /// A token that is there at the start.
    Token,
}

/// Its ends are indices of nodes.
struct Arc {
    from: usize,
    to: usize,
    stroke: Stroke,
    label: Vec<Line>,
    /// The test or the consequence that it stands for.
    span: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stroke {
    Flow,
    TwoWay,
    Test,
    Absence,
    Exclusion,
    /// Each rules the other out.
    Rivalry,
}

const FONT: &str = "Helvetica,Arial,sans-serif";

/// A longer line in a node or on an arc is cut short.
const MAX_COLUMNS: usize = 40;

impl Node {
    fn new(shape: Shape, lines: Vec<Line>) -> Self {
        Self { shape, lines, heat: None, subject: None, sort: None, band: 0 }
    }

    fn is_flawed(&self) -> bool {
        self.lines.iter().any(|line| line.tone == Tone::Flaw)
    }

    fn ink(&self) -> Colour {
        if self.is_flawed() { palette::FLAW } else { palette::INK }
    }
}

impl Arc {
    fn new(from: usize, to: usize, stroke: Stroke, label: Vec<Line>) -> Self {
        Self { from, to, stroke, label, span: None }
    }
}

impl Shape {
    fn is_round(self) -> bool {
        matches!(self, Self::Actor | Self::Prec)
    }

    fn fill(self) -> Colour {
        match self {
            Self::Action | Self::Trigger => palette::ACTION,
            Self::Episode => palette::EPISODE,
            Self::Ending => palette::ENDING,
            Self::Actor | Self::Choice => palette::ACTOR,
            Self::Prec => palette::PAPER,
        }
    }
}

impl Tone {
    fn ink(self) -> Colour {
        match self {
            Self::Plain | Self::Strong | Self::Token => palette::INK,
            Self::Faint => palette::FAINT,
            Self::Will => palette::WILL,
            Self::Flaw => palette::FLAW,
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

    /// Broken between words, in at most three lines.
    fn wrapped(tone: Tone, text: &str, columns: usize) -> Vec<Self> {
        let mut lines = Vec::<String>::new();
        for word in text.split_whitespace() {
            let is_last = lines.len() == 3;
            match lines.last_mut().filter(|it| is_last || it.width() + word.width() < columns) {
                Some(line) => line.extend([" ", word]),
                None => lines.push(word.into()),
            }
        }
        let line = if columns < MAX_COLUMNS { Self::short } else { Self::new };
        lines.into_iter().map(|it| line(tone, it)).collect()
    }
}

/// For bands that begin at these steps, and a last one for the endings.
fn band_titles(net: &Net, starts: &[Step]) -> Vec<String> {
    let title = |&step: &Step| match step {
        0 => "from the start".into(),
        _ => format!("from {}", net.moment(step)),
    };
    starts.iter().map(title).chain(["endings".into()]).collect()
}

/// A line for each list, of the keys in it that apply.
fn legend(lines: &[&[(bool, &str)]]) -> Vec<Line> {
    let line = |keys: &&[(bool, &str)]| {
        Vec::from_iter(keys.iter().filter(|it| it.0).map(|it| it.1)).join(" ")
    };
    lines
        .iter()
        .map(line)
        .filter(|it| !it.is_empty())
        .map(|it| Line::new(Tone::Faint, it))
        .collect()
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
