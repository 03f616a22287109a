//! What a name is, or what a keyword means.

use std::ops::Range;

use lsp_types::{Hover, MarkupContent, MarkupKind};
use petriplot_syntax::form::Form;

use super::Asked;
use crate::document::{Document, touches};
use crate::names::Occurrence;

/// Of a declaration, no more lines are shown.
const MAX_LINES: usize = 14;

pub fn hover(asked: &Asked, offset: usize) -> Option<Hover> {
    let (range, paragraphs) = of_name(asked, offset).or_else(|| of_keyword(asked, offset))?;
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: paragraphs.join("\n\n") };
    Some(Hover { contents: contents.into(), range: Some(asked.document.lines.range(range)) })
}

fn of_name(asked: &Asked, offset: usize) -> Option<(Range<usize>, Vec<String>)> {
    let here = asked.project.occurrence_at(asked.document, offset)?;
    let declarations = asked.project.declarations(&here.symbol);
    let Occurrence { document, range, symbol, .. } = declarations.first()?;
    let mut paragraphs = vec![format!("{} **{}**", symbol.kind, plain(&symbol.name))];
    if document.key != asked.document.key {
        paragraphs[0] += &plain(&format!(", in {}", document.path.file_name()?.display()));
    }
    let is_use = document.key != asked.document.key || *range != here.range;
    if is_use {
        paragraphs.push(source(document, document.elements_at(range.start).pop()?.whole.range()));
    }
    let note = asked.stories.notes_in(&document.key).find(|it| it.range == *range);
    // At the declaration, the editor shows any flaw already.
    let sentences = note.map(|it| if is_use { it.sentences() } else { it.details.clone() });
    paragraphs.extend(sentences.iter().flatten().map(|it| plain(it)));
    Some((here.range, paragraphs))
}

fn of_keyword(
    &Asked { document, help, .. }: &Asked,
    offset: usize,
) -> Option<(Range<usize>, Vec<String>)> {
    let elements = document.elements_at(offset);
    let (element, entry) = (elements.last()?, help.entry(&elements, false)?);
    let (range, entry) =
        match element.attributes.iter().find(|it| touches(&it.name_span.range(), offset)) {
            _ if touches(&element.name_span.range(), offset) => (element.name_span.range(), entry),
            Some(attribute) => (attribute.name_span.range(), entry.attribute(&attribute.name)?),
            // In text, some statements have no keyword at their start.
            None if document.form == Form::Text && element.name != "say" => {
                (Some(element.tag.range()).filter(|it| it.contains(&offset))?, entry)
            }
            None => return None,
        };
    Some((range, vec![plain(&entry.meaning()?)]))
}

/// As a block of code, which no backticks in it can end.
fn source(document: &Document, range: Range<usize>) -> String {
    let indent = document.lines.indent_at(range.start);
    let mut lines = document.text()[range].lines().map(|it| it.strip_prefix(indent).unwrap_or(it));
    let mut shown: Vec<&str> = lines.by_ref().take(MAX_LINES).collect();
    shown.extend(lines.next().map(|_| "  …"));
    let text = shown.join("\n");
    let fence = "`".repeat(text.matches('`').count().max(2) + 1);
    let language = if document.form == Form::Xml { "xml" } else { "petriplot" };
    format!("{fence}{language}\n{text}\n{fence}")
}

/// Markdown that shows `text` as it stands, but for names in backticks.
fn plain(text: &str) -> String {
    let has_code = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let (mut markdown, mut is_in_code) = (String::new(), false);
    for c in text.chars() {
        is_in_code ^= has_code && c == '`';
        if !is_in_code && "\\*_[]<>#&|~`".contains(c) && !(has_code && c == '`') {
            markdown.push('\\');
        }
        markdown.push(c);
    }
    markdown
}
