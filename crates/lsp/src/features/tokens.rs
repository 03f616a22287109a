//! Semantic tokens: the colours of a text plot, for editors that have no grammar for it. They also
//! tell a person from a container, which no grammar can.

use std::ops::Range;

use lsp_types::{SemanticToken, SemanticTokens, SymbolKind};
use petriplot_syntax::form::Form;
use petriplot_syntax::source::xml::Element;

use super::Asked;
use super::outline::symbol_kind;

pub const TYPES: [&str; 12] = [
    "keyword",
    "comment",
    "string",
    "function",
    "event",
    "struct",
    "class",
    "enum",
    "enumMember",
    "property",
    "variable",
    "namespace",
];

pub fn tokens(&Asked { document, project, .. }: &Asked) -> Option<SemanticTokens> {
    if document.form != Form::Text {
        return None;
    }
    let names = project.occurrences(document).into_iter();
    let mut all: Vec<_> =
        names.map(|it| (it.range, type_of(symbol_kind(it.symbol.kind)))).collect();
    let mut words = Vec::new();
    add_words(document.root(), &mut words);
    // A statement may start with a name, which then stands where its keyword would.
    let mentions = &document.mentions().all;
    let is_name = |at| mentions.binary_search_by_key(&at, |it| it.range.start).is_ok();
    let is_word =
        |range: &Range<usize>| document.text()[range.clone()].starts_with(char::is_alphabetic);
    words.retain(|(range, kind)| *kind != "keyword" || is_word(range) && !is_name(range.start));
    all.extend(
        words.into_iter().chain(document.comments().iter().map(|it| (it.clone(), "comment"))),
    );
    all.sort_by_key(|(range, _)| (range.start, range.end));

    let (mut data, mut done, mut last) = (Vec::new(), 0, lsp_types::Position::default());
    for (range, kind) in all {
        let mut start = range.start;
        if start < done {
            continue;
        }
        done = range.end;
        for line in document.text()[range].split_inclusive('\n') {
            let at = document.lines.position(start);
            data.push(SemanticToken {
                delta_line: at.line - last.line,
                delta_start: at.character - if at.line == last.line { last.character } else { 0 },
                length: line.trim_end().encode_utf16().count() as u32,
                token_type: TYPES.iter().position(|it| *it == kind).unwrap_or_default() as u32,
                token_modifiers_bitset: 0,
            });
            (last, start) = (at, start + line.len());
        }
    }
    Some(SemanticTokens { result_id: None, data })
}

fn add_words(element: &Element, words: &mut Vec<(Range<usize>, &str)>) {
    words.push((element.name_span.range(), "keyword"));
    for attribute in &element.attributes {
        if attribute.name_span != attribute.span {
            words.push((attribute.name_span.range(), "keyword"));
        }
        if ["label", "phrase", "file"].contains(&attribute.name.as_str()) {
            words.push((attribute.span.range(), "string"));
        }
    }
    element.children.iter().for_each(|child| add_words(child, words));
}

fn type_of(kind: SymbolKind) -> &'static str {
    match kind {
        SymbolKind::Function => "function",
        SymbolKind::Event => "event",
        SymbolKind::Struct => "struct",
        SymbolKind::Class => "class",
        SymbolKind::Enum => "enum",
        SymbolKind::EnumMember => "enumMember",
        SymbolKind::Field => "property",
        SymbolKind::Module => "namespace",
        _ => "variable",
    }
}
