//! Elements, attributes, and the words that statements start with.

use lsp_types::{CompletionItemKind, InsertTextFormat};
use petriplot_syntax::form::{Form, examples};
use petriplot_syntax::plot::grammar::{FOR, PLOT, Shape};
use petriplot_syntax::source::xml::Element;

use super::{List, SUBJECTS};
use crate::document::Format;
use crate::names::Kind;

/// The elements that are written with a name first, and its kind.
const WITH_SUBJECT: [(&str, Kind); 7] = [
    ("at", Kind::Person),
    ("with", Kind::Person),
    ("walking", Kind::Person),
    ("busy", Kind::Person),
    ("has", Kind::Container),
    ("lacks", Kind::Container),
    ("set", Kind::Variable),
];

impl List<'_> {
    pub(super) fn elements(&mut self, parents: &[&Element], opening: &str) -> Option<()> {
        let (shape, entry) = (self.marked.shape_of(parents)?, self.asked.help.entry(parents, true));
        let is_plot = self.marked.format == Some(Format::Plot) && !shape.children.is_empty();
        // An editor may have closed the tag already.
        let is_closed = self.asked.document.text()[self.offset..].starts_with(['>', ' ', '/'])
            && opening.is_empty();
        for child in shape.children().chain(is_plot.then_some(&FOR)) {
            let snippet = if is_closed {
                child.name.into()
            } else {
                opening.to_owned() + &xml_snippet(child)
            };
            self.keyword(
                child.name,
                snippet,
                None,
                entry.and_then(|it| it.child(child.name)?.meaning()),
            );
        }
        Some(())
    }

    /// The first words of a line of text that is indented by so much.
    pub(super) fn statements(&mut self, indent: usize) -> Option<()> {
        let mut parents = self.marked.elements_at(self.offset);
        let line = self.marked.lines.line_at(self.start).start;
        parents
            .truncate(1 + parents[1..].iter().take_while(|it| it.tag.range().start < line).count());
        parents.truncate(if indent == 0 { 1 } else { usize::MAX });
        let (shape, entry) =
            (self.marked.shape_of(&parents)?, self.asked.help.entry(&parents, true));
        for (element, example) in examples(shape) {
            let meaning = entry.and_then(|it| it.child(element)?.meaning());
            let first = example.split([' ', ':', ',']).next().unwrap_or_default();
            let has_subject = first != element && WITH_SUBJECT.iter().any(|it| it.0 == element);
            if !has_subject && !first.starts_with(char::is_numeric) {
                self.keyword(first, first.into(), Some(example), meaning);
            }
        }
        if shape.children().any(|it| it.name == "if" || it.name == "set") {
            self.declared(self.own_plot(), &SUBJECTS, None);
        }
        Some(())
    }

    /// What can follow the name that a line of text starts with.
    pub(super) fn verbs(&mut self, subject: &str) {
        let story = self.asked.project.story_of(self.own_plot());
        let is_a = |kind| story.iter().any(|it| it.mentions().declaration(kind, subject).is_some());
        let elements: Vec<_> = WITH_SUBJECT.iter().filter(|it| is_a(it.1)).map(|it| it.0).collect();
        let action = PLOT.children().find(|it| it.name == "action");
        for (element, example) in action.into_iter().flat_map(examples) {
            if let [first, verb, ..] = example.split(' ').collect::<Vec<_>>()[..]
                && elements.contains(&element)
                && first != element
            {
                self.keyword(verb, verb.into(), Some(example), None);
            }
        }
    }

    pub(super) fn attributes(&mut self, elements: &[&Element]) -> Option<()> {
        let (element, entry) = (elements.last()?, self.asked.help.entry(elements, false));
        let shape = if element.name == FOR.name { &FOR } else { self.marked.shape_of(elements)? };
        let arguments = self.arguments(element).into_iter().map(|(name, _)| name);
        for name in shape
            .attributes()
            .map(String::from)
            .chain(arguments)
            .filter(|it| element.attribute(it).is_none())
        {
            let snippet =
                if self.marked.form == Form::Xml { format!("{name}=\"$0\"") } else { name.clone() };
            self.keyword(&name, snippet, None, entry.and_then(|it| it.attribute(&name)?.meaning()));
        }
        Some(())
    }

    fn keyword(
        &mut self,
        label: &str,
        snippet: String,
        detail: Option<&str>,
        meaning: Option<String>,
    ) {
        let format = self.has_snippets.then_some(InsertTextFormat::Snippet);
        let text = match self.has_snippets {
            true => snippet,
            false => (0..10).fold(snippet, |text, stop| text.replace(&format!("${stop}"), "")),
        };
        let edit = self.asked.document.edit(&(self.start..self.offset, text));
        if let Some(item) = self.add(label, CompletionItemKind::Keyword, detail) {
            item.documentation = meaning.map(Into::into);
            (item.text_edit, item.insert_text_format) = (Some(edit.into()), format);
        }
    }
}

/// From its name on, with the attributes that it needs.
fn xml_snippet(shape: &Shape) -> String {
    let needed =
        shape.required.iter().enumerate().map(|(index, it)| format!(" {it}=\"${}\"", index + 1));
    let start = shape.name.to_owned() + &needed.collect::<String>();
    match shape.children.is_empty() {
        _ if shape.has_text => format!("{start}>$0</{}>", shape.name),
        true if shape.name != FOR.name => format!("{start}$0/>"),
        _ if shape.has_arguments => format!("{start}$0/>"),
        _ => format!("{start}>$0</{}>", shape.name),
    }
}
