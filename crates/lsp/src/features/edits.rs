//! Small edits that are spelt in the file's own form, and leave the rest of it as it is.

use std::collections::HashMap;

use lsp_types::WorkspaceEdit;
use petriplot_syntax::form::{Form, spell_attribute};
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

/// Adds `word` to an attribute that lists words, or else gives `element` that attribute.
pub fn add_word(document: &Document, element: &Element, attribute: &str, word: &str) -> Edit {
    if let Some(list) = element.attribute(attribute) {
        let end = list.span.range().end;
        return (end..end, format!(" {word}"));
    }
    let end = end_of_attributes(document, element);
    (end..end, spell_attribute(document.form, attribute, word))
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
