//! What can be written at the cursor. A marker is typed there, and the file is parsed again to see
//! what the marker has become: an element, an attribute, or a name of some kinds.

mod keywords;
mod names;
mod values;

use std::collections::HashSet;

use lsp_types::{CompletionItem, CompletionItemKind};
use petriplot_syntax::form::Form;
use petriplot_syntax::plot::Name;

use super::Asked;
use crate::document::{Document, Target};
use crate::names::Kind;

const MARKER: &str = "qxcursor";
/// What an XML tag may lack while it is being typed.
const XML_ENDS: [&str; 6] = ["", "\"", "=\"\"", "/>", "\"/>", "=\"\"/>"];
/// What a statement may start with in text, besides a keyword.
const SUBJECTS: [Kind; 4] = [Kind::Person, Kind::Container, Kind::Variable, Kind::Test];

pub fn complete(asked: &Asked, offset: usize, has_snippets: bool) -> Vec<CompletionItem> {
    let (text, files) = (asked.document.text(), asked.workspace.files());
    if asked.document.comments().iter().any(|it| it.start < offset && offset <= it.end) {
        return Vec::new();
    }
    let ends = if asked.document.form == Form::Xml { &XML_ENDS[..] } else { &["", "}", "'"] };
    for end in ends {
        let marked = asked
            .document
            .with_text(&files, [&text[..offset], MARKER, end, &text[offset..]].concat());
        let start = text[..offset].trim_end_matches(Name::allows).len();
        let mut list = List {
            asked,
            marked: &marked,
            offset,
            start,
            has_snippets,
            items: Vec::new(),
            labels: HashSet::new(),
        };
        list.fill();
        if !list.items.is_empty() {
            return list.items;
        }
    }
    Vec::new()
}

struct List<'a> {
    asked: &'a Asked<'a>,
    marked: &'a Document,
    offset: usize,
    /// Of what an item replaces.
    start: usize,
    has_snippets: bool,
    items: Vec<CompletionItem>,
    labels: HashSet<String>,
}

impl<'a> List<'a> {
    fn fill(&mut self) -> Option<()> {
        let (marked, elements) = (self.marked, self.marked.elements_at(self.offset));
        let (&element, outer) = elements.split_last()?;
        let before = &marked.text()[marked.lines.line_at(self.start).start..self.start];
        let is_in_prose = element.text.contains(MARKER)
            && marked.shape_of(&elements).is_some_and(|it| it.has_text);
        if marked.form == Form::Text && before.trim().is_empty() && !is_in_prose {
            return self.statements(before.len());
        }
        if marked.form == Form::Text && !is_in_prose && before.starts_with([' ', '\t']) {
            self.verbs(before.trim());
        }
        if let Some(mention) = marked.mentions().at(self.offset + 1).next() {
            self.names(mention, &elements);
        }
        if marked.form == Form::Text && !is_in_prose {
            self.other_readings(before, &elements);
        }
        let is_marked = |text: &str| text.contains(MARKER);
        if let Some(attribute) = element.attributes.iter().find(|it| is_marked(&it.value)) {
            self.values(attribute, &elements);
        }
        match marked.form {
            Form::Xml if is_marked(&element.name) => self.elements(outer, ""),
            Form::Xml if is_marked(&element.text) && !is_in_prose => self.elements(&elements, "<"),
            Form::Xml if element.attributes.iter().any(|it| is_marked(&it.name)) => {
                self.attributes(&elements)
            }
            Form::Text if !is_in_prose && before.trim_end().ends_with(',') => {
                self.attributes(&elements)
            }
            Form::Xml | Form::Text => None,
        }
    }

    fn add(
        &mut self,
        label: &str,
        kind: CompletionItemKind,
        detail: Option<&str>,
    ) -> Option<&mut CompletionItem> {
        let is_new = !label.contains(MARKER) && self.labels.insert(label.into());
        let text_edit = self.asked.document.edit(&(self.start..self.offset, label.into()));
        self.items.extend(is_new.then(|| CompletionItem {
            label: label.into(),
            kind: Some(kind),
            detail: detail.map(Into::into),
            text_edit: Some(text_edit.into()),
            ..CompletionItem::default()
        }));
        self.items.last_mut().filter(|_| is_new)
    }

    /// The plot whose names may stand here. While a line is half typed, only the marked file parses.
    fn own_plot(&self) -> &'a Document {
        self.asked.project.linked(self.marked, &Target::Plot).unwrap_or(self.marked)
    }
}
