//! Ties the parts of a picture to the plot: by kind and name, and for an editor by place in the text.

use petriplot_syntax::source::{Sources, Span, printable};
use serde::Serialize;

use super::escaped;

/// What a shape stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    pub kind: &'static str,
    pub name: String,
}

/// Some text of the plot. An edit that names it is refused if other text has come to stand there.
#[derive(Clone, Serialize)]
pub struct Excerpt {
    file: String,
    start: usize,
    pub text: String,
}

impl Subject {
    pub fn new(kind: &'static str, name: &str) -> Self {
        Self { kind, name: name.into() }
    }

    pub fn attributes(&self) -> String {
        format!(r#" data-kind="{}" data-name="{}""#, self.kind, attribute(&self.name))
    }
}

impl Excerpt {
    pub fn of(sources: &Sources, span: Span) -> Self {
        let file = sources.path(span.file).to_string_lossy().into();
        Self { file, start: span.range().start, text: sources.text(span).into() }
    }

    /// As an attribute that holds JSON.
    pub fn attribute(all: &[Self]) -> String {
        let json = serde_json::to_string(all).expect("strings and numbers are JSON");
        format!(r#" data-source="{}""#, escaped(&json))
    }
}

/// The author's text as the value of an attribute.
pub fn attribute(text: &str) -> String {
    escaped(&printable(text))
}

/// What makes a group a stop for the keyboard, and names it for a screen reader.
pub fn focusable(label: &str) -> String {
    format!(r#" tabindex="0" role="img" aria-label="{}""#, attribute(label))
}
