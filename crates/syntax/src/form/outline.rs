//! A file with all that either form keeps of it, and nothing that only one has: each comment is
//! with the element that it is about, and each value has one spelling.

use std::iter::Peekable;
use std::slice::Iter;

use super::values::Kind;
use super::{Document, Form};
use crate::plot::grammar::{FOR, Shape};
use crate::source::xml::{Comment, Element};
use crate::source::{Sources, Span};

/// Lines are broken before they grow wider, where they can be.
pub const WIDTH: usize = 100;

pub struct Outline {
    pub root: Node,
    /// The comments after the end of the root.
    pub last: Vec<Note>,
}

#[derive(Clone)]
pub struct Node {
    pub shape: &'static Shape,
    pub tag: Span,
    /// In the order of the grammar.
    pub attributes: Vec<(String, String)>,
    /// Its text, with single spaces.
    pub paragraphs: Vec<String>,
    pub children: Vec<Node>,
    pub follows_blank: bool,
    pub above: Vec<Note>,
    /// A comment at the end of its line.
    pub beside: Option<String>,
    /// The comments in it that come after all else.
    pub closing: Vec<Note>,
}

/// A comment on lines of its own.
#[derive(Clone)]
pub struct Note {
    pub lines: Vec<String>,
    pub follows_blank: bool,
}

const COMPARISONS: [(&str, &str); 4] = [("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")];

impl Outline {
    /// `document` has been found to fit `shape`.
    pub fn of(document: &Document, shape: &'static Shape, sources: &Sources) -> Self {
        let source = &sources.file(document.root.tag.file).text;
        let comments = document.comments.iter().peekable();
        let mut builder = Builder { source, comments, form: document.form };
        let mut root = builder.node(&document.root, shape, shape);
        if root.value("version").is_none() {
            root.attributes.push(("version".into(), "1".into()));
            root.sort();
        }
        Self { root, last: builder.notes_before(usize::MAX) }
    }
}

impl Node {
    /// Without its children and comments.
    pub fn alone(element: &Element, shape: &'static Shape) -> Self {
        let has_max = element.attribute("max").is_some();
        let attributes = element
            .attributes
            .iter()
            .filter(|it| !(has_max && !shape.has_arguments && it.name == "min" && it.value == "0"));
        let attributes = attributes.map(|it| (it.name.clone(), normal(shape, &it.name, &it.value)));
        let text = element.text.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<&str> = text.split('\n').map(str::trim_ascii).collect();
        let parts = |line: &&str| line.is_empty() && ["say", "point"].contains(&shape.name);
        let paragraphs = lines.split(parts).map(|lines| single_spaced(&lines.join(" ")));
        let mut node = Self {
            shape,
            tag: element.tag,
            attributes: attributes.collect(),
            paragraphs: paragraphs.filter(|it| !it.is_empty()).collect(),
            children: Vec::new(),
            follows_blank: false,
            above: Vec::new(),
            beside: None,
            closing: Vec::new(),
        };
        node.sort();
        node
    }

    fn sort(&mut self) {
        let shape = self.shape;
        self.attributes.sort_by_key(|(name, _)| {
            shape.attributes().position(|it| it == name).unwrap_or(usize::MAX)
        });
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|it| it.0 == name).map(|it| it.1.as_str())
    }

    pub fn has_comments(&self) -> bool {
        !self.above.is_empty() || self.beside.is_some() || !self.closing.is_empty()
    }

    /// Whether the two say the same, whatever they hold.
    pub fn is_like(&self, other: &Self) -> bool {
        self.shape.name == other.shape.name
            && self.attributes == other.attributes
            && self.paragraphs == other.paragraphs
    }

    /// Where the two first say something else. Comments do not count.
    pub fn first_difference(&self, other: &Self) -> Option<Span> {
        if !self.is_like(other) || self.children.len() != other.children.len() {
            return Some(self.tag);
        }
        self.children
            .iter()
            .zip(&other.children)
            .find_map(|(own, other)| own.first_difference(other))
    }
}

fn single_spaced(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

fn normal(shape: &Shape, attribute: &str, value: &str) -> String {
    // In other lists a comma is a part of the name.
    let has_commas =
        ["who", "place", "at", "to", "from", "names"].contains(&attribute) || shape.name == "road";
    match Kind::of(shape, attribute) {
        Kind::Words | Kind::Prose | Kind::Path => value.into(),
        Kind::Days => single_spaced(&value.replace(',', " ")),
        Kind::Names if has_commas => single_spaced(&value.replace(',', " ")),
        Kind::Names | Kind::Logic | Kind::Stops => single_spaced(value),
        Kind::Expression | Kind::Assignments => with_comparisons(value, Form::Text),
    }
}

/// An expression with its comparisons as they are easiest to read in that form.
pub fn with_comparisons(expression: &str, form: Form) -> String {
    let (mut words, mut is_quoted) = (Vec::<&str>::new(), false);
    // A count is known by its spelling, as in the bindings.
    if expression.contains("count(") && expression.contains("where") {
        return single_spaced(expression);
    }
    for word in expression.split_ascii_whitespace() {
        let follows_operand = words.last().is_some_and(|it| !it.ends_with(['(', ',']));
        let pair = COMPARISONS
            .iter()
            .find(|it| !is_quoted && follows_operand && (word == it.0 || word == it.1));
        words.push(pair.map_or(word, |it| if form == Form::Xml { it.0 } else { it.1 }));
        is_quoted ^= word.matches('\'').count() % 2 == 1;
    }
    words.join(" ")
}

/// `text` in lines, of which the first has `first` columns left and the others `rest`. It is broken
/// only at a `separator`, whose last character is a space.
pub fn wrapped<'a>(text: &'a str, separator: &str, first: usize, rest: usize) -> Vec<&'a str> {
    let (mut lines, mut start, mut end, mut width) = (Vec::new(), 0, 0, 0);
    for piece in text.split_inclusive(separator) {
        let room = if lines.is_empty() { first } else { rest };
        if end > start && width + piece.trim_ascii_end().chars().count() > room {
            lines.push(&text[start..end - 1]);
            (start, width) = (end, 0);
        }
        end += piece.len();
        width += piece.chars().count();
    }
    lines.push(&text[start..]);
    lines
}

struct Builder<'a> {
    source: &'a str,
    comments: Peekable<Iter<'a, Comment>>,
    form: Form,
}

impl Builder<'_> {
    fn follows_blank(&self, at: usize) -> bool {
        let gap = &self.source[self.source[..at].trim_end().len()..at];
        gap.replace("\r\n", "\n").matches(['\n', '\r']).count() > 1
    }

    fn notes_before(&mut self, end: usize) -> Vec<Note> {
        let mut notes: Vec<Note> = Vec::new();
        while let Some(comment) = self.comments.next_if(|it| it.span.range().start < end) {
            let (lines, follows_blank) =
                (lines_of(comment, self.source), self.follows_blank(comment.span.range().start));
            match notes.last_mut() {
                // In text a comment of several lines is as many comments.
                Some(last) if self.form == Form::Text && !follows_blank => last.lines.extend(lines),
                _ => notes.push(Note { lines, follows_blank }),
            }
        }
        notes
    }

    /// A comment of one line that starts on the line where something ends, and before `limit`.
    fn beside(&mut self, end: usize, limit: usize) -> Option<String> {
        let is_beside = |it: &&Comment| {
            let start = it.span.range().start;
            start < limit
                && self.source.get(end..start).is_some_and(|gap| !gap.contains(['\n', '\r']))
                && !it.text.contains(['\n', '\r'])
        };
        self.comments.next_if(is_beside).map(|it| it.text.trim().to_owned())
    }

    /// `inner` is the shape whose children it has, which for a `for` is not its own.
    fn node(&mut self, element: &Element, shape: &'static Shape, inner: &'static Shape) -> Node {
        let (tag, end) = (element.tag.range(), element.whole.range().end);
        let mut node = Node::alone(element, shape);
        node.above = self.notes_before(tag.end);
        node.follows_blank = self.follows_blank(tag.start);
        let start_of =
            |nth: usize| element.children.get(nth).map_or(end, |it| it.tag.range().start);
        node.beside = self.beside(tag.end, start_of(0));
        for (nth, child) in element.children.iter().enumerate() {
            let own = inner.child(&child.name).unwrap_or(&FOR);
            let mut child_node =
                self.node(child, own, if own.name == FOR.name { inner } else { own });
            if child_node.beside.is_none() && child_node.closing.is_empty() {
                child_node.beside = self.beside(child.whole.range().end, start_of(nth + 1));
            }
            node.children.push(child_node);
        }
        node.closing = self.notes_before(end);
        node
    }
}

/// Without the indentation that lines those after the first up with it.
fn lines_of(comment: &Comment, source: &str) -> Vec<String> {
    let text = comment.text.replace("\r\n", "\n").replace('\r', "\n");
    let Some((first, rest)) = text.split_once('\n') else {
        let line = text.strip_prefix(' ').unwrap_or(&text);
        return vec![line.trim_end().into()];
    };
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let rest = || rest.trim_end().split('\n').map(str::trim_end);
    let column = source[..comment.span.range().start]
        .chars()
        .rev()
        .take(WIDTH)
        .take_while(|c| !matches!(c, '\n' | '\r'))
        .count();
    let common =
        rest().filter(|line| !line.is_empty()).map(indent).fold(column + "<!-- ".len(), usize::min);
    let first = Some(first.trim()).filter(|it| !it.is_empty());
    first
        .into_iter()
        .chain(rest().map(|line| line.get(common..).unwrap_or_default()))
        .map(str::to_owned)
        .collect()
}

/// Text that is being written, a line at a time.
#[derive(Default)]
pub struct Page(pub String);

impl Page {
    pub fn line(&mut self, depth: usize, line: &str) {
        if !line.is_empty() {
            self.0.extend(std::iter::repeat_n("  ", depth));
        }
        self.0.extend([line, "\n"]);
    }

    /// Never two in a row, and none at the top.
    pub fn blank_line_if(&mut self, is_wanted: bool) {
        if is_wanted && !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn append(&mut self, text: &str) {
        self.0.pop();
        self.0.extend([text, "\n"]);
    }
}
