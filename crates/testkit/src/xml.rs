//! A plot shrinks by losing elements and attributes. They are cut out of its text, so the rest
//! keeps its quotes and its lines, by which some properties edit it.

use std::ops::Range;

use petriplot_engine::Plot;
use petriplot_syntax::source::Sources;
use petriplot_syntax::source::xml::{self, Element};

use crate::Case;

/// The text of a plot of one file.
#[derive(Clone)]
pub struct Xml(pub String);

/// A stretch of the text, and what to put in its place.
type Edit = (Range<usize>, String);

impl Case for Xml {
    fn show(&self) -> String {
        self.0.clone()
    }

    fn smaller(self) -> impl Iterator<Item = Self> {
        edits(&self.0).into_iter().map(move |(range, replacement)| {
            let mut text = self.0.clone();
            text.replace_range(range, &replacement);
            Self(text.replace("\n\n", "\n"))
        })
    }

    fn is_valid(&self) -> bool {
        Plot::parse("smaller.xml", &self.0).is_ok()
    }
}

fn edits(text: &str) -> Vec<Edit> {
    let mut sources = Sources::default();
    let file = sources.add("plot.xml", text.as_bytes()).unwrap();
    let Ok(root) = xml::parse(&sources, file) else { return Vec::new() };
    // Outer elements first. Among siblings the last is first, as it may name those before it.
    let (mut elements, mut next) = (vec![&root], 0);
    while let Some(&element) = elements.get(next) {
        elements.extend(element.children.iter().rev());
        next += 1;
    }

    let whole = |it: &Element| it.tag.range().start..end_tag(it, text).end;
    let mut edits: Vec<Edit> = elements[1..].iter().map(|it| (whole(it), String::new())).collect();
    for element in &elements[1..] {
        let (tag, end) = (element.tag.range(), end_tag(element, text));
        if !element.children.is_empty() {
            edits.push((whole(element), text[tag.end..end.start].into()));
        } else if !end.is_empty() {
            edits.push((tag.end - 1..end.end, "/>".into()));
        }
    }
    for element in elements {
        for attribute in element.attributes.iter().filter(|it| !must_stay(element, &it.name)) {
            // With the space before it, and its closing quote.
            let range = attribute.name_span.range().start - 1..attribute.span.range().end + 1;
            edits.push((range, String::new()));
        }
    }
    edits
}

/// Empty for an element such as `<token/>`.
fn end_tag(element: &Element, text: &str) -> Range<usize> {
    let tag = element.tag.range();
    if text[tag.clone()].ends_with("/>") {
        return tag.end..tag.end;
    }
    let inside = element.children.last().map_or(tag.end, |last| end_tag(last, text).end);
    let start = inside + text[inside..].find("</").unwrap();
    start..start + text[start..].find('>').unwrap() + 1
}

/// Properties count on finitely many states, and on chains of instant actions that end.
fn must_stay(element: &Element, attribute: &str) -> bool {
    let could_go_on = element.attribute("instant").is_some() || element.child("put").is_some();
    attribute == "version" || (attribute == "times" && could_go_on)
}
