//! Small edits that are spelt in the file's own form, and leave the rest of it as it is.

use std::collections::HashMap;

use lsp_types::WorkspaceEdit;
use petriplot_syntax::form::{Form, spell, spell_attribute};
use petriplot_syntax::source::MemoryFiles;
use petriplot_syntax::source::xml::Element;

use crate::document::{Document, Edit};

pub fn workspace_edit<'a>(edits: impl IntoIterator<Item = (&'a Document, Edit)>) -> WorkspaceEdit {
    let mut changes = HashMap::<_, Vec<_>>::new();
    for (document, edit) in edits {
        changes.entry(document.uri.clone()).or_default().push(document.edit(&edit));
    }
    WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }
}

/// `edits` do not overlap.
pub fn applied(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|it| it.0.start);
    let (mut edited, mut done) = (String::new(), 0);
    for (range, new) in edits {
        edited.extend([&text[done..range.start], &new]);
        done = range.end;
    }
    edited + &text[done..]
}

/// Adds `word` to an attribute that lists words, or else gives `element` that attribute. The edit has
/// been read back: in `containers bag, cart`, it could swallow the next element.
pub fn add_word(
    document: &Document,
    element: &Element,
    attribute: &str,
    word: &str,
) -> Option<Edit> {
    let (at, text) = match element.attribute(attribute) {
        Some(list) => (list.span.range().end, format!(" {word}")),
        None => {
            (end_of_attributes(document, element), spell_attribute(document.form, attribute, word))
        }
    };
    let has_it = |it: &Element| {
        it.name == element.name && it.value(attribute).is_some_and(|list| list.ends_with(word))
    };
    let counts = |it: &Document| [count(it.root(), &|_| true), count(it.root(), &has_it)];
    let [all, having] = counts(document);
    let is_sound = |edit: &Edit| {
        let text = applied(document.text(), vec![edit.clone()]);
        counts(&document.with_text(&MemoryFiles::new(), text)) == [all, having + 1]
    };
    let apart = || on_own_line(document, element, &[(attribute, word)]).filter(is_sound);
    Some((at..at, text)).filter(is_sound).or_else(apart)
}

fn count(element: &Element, is_wanted: &dyn Fn(&Element) -> bool) -> usize {
    let inner: usize = element.children.iter().map(|it| count(it, is_wanted)).sum();
    inner + usize::from(is_wanted(element))
}

/// Moves an element that is listed on a line of text to the next line, with `more` attributes.
fn on_own_line(document: &Document, element: &Element, more: &[(&str, &str)]) -> Option<Edit> {
    let (lines, own) = (&document.lines, element.tag.range());
    let (text, end) = (document.text(), lines.line_at(own.end).end);
    let (before, after) = (text[..own.start].trim_end(), text[own.end..end].trim_start());
    let (start, rest) = match after.strip_prefix(',') {
        Some(rest) => (own.start, rest.trim_start()),
        None => (before.strip_suffix([',', ':'])?.len(), &text[own.end..end]),
    };
    let elements = document.elements_at(own.start);
    let parent = elements.get(elements.len().checked_sub(2)?)?;
    let is_on_parent_s_line = lines.line_at(parent.tag.range().start).end == end;
    let attributes = element.attributes.iter().map(|it| (it.name.as_str(), it.value.as_str()));
    let line = spell(
        document.form,
        &element.name,
        &Vec::from_iter(attributes.chain(more.iter().copied())),
    );
    let deeper = if is_on_parent_s_line { "  " } else { "" };
    Some((start..end, [rest, lines.line_end(), lines.indent_at(own.start), deeper, &line].concat()))
}

fn end_of_attributes(document: &Document, element: &Element) -> usize {
    let tag = &document.text()[element.tag.range()];
    let inside = match document.form {
        Form::Xml => tag.trim_end_matches('>').trim_end_matches('/'),
        Form::Text => tag,
    };
    element.tag.range().start + inside.trim_end().len()
}

/// Puts `line` after `sibling`, and as deep.
pub fn add_after(document: &Document, sibling: &Element, line: &str) -> Edit {
    let (lines, whole) = (&document.lines, sibling.whole.range());
    // In XML, its parent may end on the same line.
    let end = if document.form == Form::Xml { whole.end } else { lines.line_at(whole.end).end };
    (end..end, [lines.line_end(), lines.indent_at(whole.start), line].concat())
}

/// Puts `line` before `sibling` and the comments on the lines just above it.
pub fn add_before(document: &Document, sibling: &Element, line: &str) -> Edit {
    let (lines, mut start) = (&document.lines, sibling.whole.range().start);
    for comment in document.comments().iter().rev() {
        let between = document.text().get(comment.end..start).unwrap_or("past");
        let starts_line = lines.line_at(comment.start).start + lines.indent_at(comment.start).len()
            == comment.start;
        if starts_line && between.trim().is_empty() && between.matches('\n').count() <= 1 {
            start = comment.start;
        }
    }
    (start..start, [line, lines.line_end(), lines.indent_at(start)].concat())
}

/// Makes `line` the last thing in `parent`.
pub fn add_child(document: &Document, parent: &Element, line: &str) -> Edit {
    if let Some(last) = parent.children.last() {
        return add_after(document, last, line);
    }
    let (lines, tag) = (&document.lines, parent.tag.range());
    let indent = lines.indent_at(tag.start);
    let own_line = [lines.line_end(), indent, "  ", line].concat();
    match document.form {
        Form::Xml if document.text()[tag.clone()].ends_with("/>") => {
            let name = &document.text()[parent.name_span.range()];
            let text = format!(">{own_line}{}{indent}</{name}>", lines.line_end());
            (end_of_attributes(document, parent)..tag.end, text)
        }
        Form::Xml => (tag.end..tag.end, own_line),
        Form::Text => {
            let end = lines.line_at(tag.end).end;
            (end..end, own_line)
        }
    }
}
