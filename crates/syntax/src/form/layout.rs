//! Lays a file out: its indentation, spaces and blank lines. The author's words and line breaks stay.

use std::collections::BTreeSet;
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::Event;

use super::lines::{self, Line, Role};
use super::outline::Page;
use super::values::{COMPARISONS, Kind};
use super::words::{self, Kind as WordKind, Word};
use super::{Form, parse_whole, root_called};
use crate::plot::grammar::{FOR, Shape};
use crate::source::xml::Element;
use crate::source::{FileId, LoadError, Problems, Sources};

/// How the first line of `text` ends. A file that is written again keeps that.
pub fn line_end(text: &str) -> &'static str {
    let rest = text.trim_start_matches(|c| c != '\r' && c != '\n');
    ["\r\n", "\r"].into_iter().find(|end| rest.starts_with(end)).unwrap_or("\n")
}

/// Fails if the file has a syntax error.
pub fn lay_out(sources: &Sources, file: FileId) -> Result<String, LoadError> {
    let (document, source) = (parse_whole(sources, file)?, &sources.file(file).text);
    let text = match root_called(&document.root.name).filter(|_| document.form == Form::Text) {
        Some((shape, _)) => {
            let mut verbatim = BTreeSet::new();
            add_verbatim(&document.root, shape, shape, &mut verbatim);
            text(source, file, &verbatim)
        }
        None => xml(source),
    };
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace('\n', line_end(source)))
}

/// Collects the start and the end of each value in which spaces may matter.
fn add_verbatim(
    element: &Element,
    shape: &Shape,
    inner: &'static Shape,
    found: &mut BTreeSet<(usize, usize)>,
) {
    let is_free = |name| {
        matches!(Kind::of(shape, name), Kind::Words | Kind::Prose | Kind::Path | Kind::Logic)
    };
    let free = element.attributes.iter().filter(|it| is_free(&it.name));
    found.extend(free.map(|it| (it.span.range().start, it.span.range().end)));
    for child in &element.children {
        match inner.child(&child.name) {
            Some(own) => add_verbatim(child, own, own, found),
            None => add_verbatim(child, &FOR, inner, found),
        }
    }
}

fn text(source: &str, file: FileId, verbatim: &BTreeSet<(usize, usize)>) -> String {
    let mut page = Page::default();
    for Line { role, depth, follows_blank, content, words, comment } in
        lines::split(source, file, &mut Problems::default())
    {
        page.blank_line_if(follows_blank && role != Role::MoreStatement);
        let comment = comment.map(|it| source[it].trim_end());
        match role {
            Role::Comment => page.line(depth, comment.unwrap_or_default()),
            Role::Statement => page.line(depth, &statement(&words, verbatim)),
            Role::MoreStatement => page.line(depth + 2, &statement(&words, verbatim)),
            Role::Prose => page.line(
                depth,
                format!("> {}", source[content][1..].trim_start_matches(words::is_space))
                    .trim_ascii_end(),
            ),
            Role::MoreProse => page.line(depth + 1, &source[content]),
        }
        comment
            .filter(|_| role != Role::Comment)
            .into_iter()
            .for_each(|it| page.append(&format!("  {it}")));
    }
    page.0
}

fn statement(words: &[Word], verbatim: &BTreeSet<(usize, usize)>) -> String {
    let is_verbatim = |gap: &Range<usize>| {
        verbatim.range(..(gap.start, 0)).next_back().is_some_and(|it| gap.end < it.1)
    };
    let is_spaced = |it: &Word| {
        it.kind == WordKind::Sign
            && (it.is_any(&COMPARISONS) || it.text.ends_with('=') || it.is("->"))
    };
    let mut line = String::new();
    for (nth, word) in words.iter().enumerate() {
        if let Some(before) = nth.checked_sub(1).map(|it| &words[it]) {
            let gap = before.at.end..word.at.start;
            let is_sign_pair = before.kind == WordKind::Sign && word.kind == WordKind::Sign;
            line.push_str(&" ".repeat(match () {
                () if is_verbatim(&gap) => gap.len(),
                () if word.is_any(&[",", ":"]) => 0,
                () if is_sign_pair => gap.len().min(1),
                () if before.is_any(&[",", ":"]) || is_spaced(before) || is_spaced(word) => 1,
                () => gap.len().min(1),
            }));
        }
        match word.kind {
            WordKind::Quoted => line += &words::quote(&word.text),
            WordKind::Plain | WordKind::Sign => line += &word.text,
        }
    }
    line
}

/// Only the spaces between tags change, where they have a line break and are no part of a text.
fn xml(source: &str) -> String {
    let mut reader = Reader::from_str(source);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_dangling_amp) = (false, true);
    // For each open element, whether it has text.
    let (mut written, mut open, mut gap) = (String::new(), Vec::new(), "");
    loop {
        let start = reader.buffer_position() as usize;
        let Some(event) = reader.read_event().ok().filter(|it| *it != Event::Eof) else { break };
        let piece = &source[start..reader.buffer_position() as usize];
        let is_text = matches!(event, Event::Text(_) | Event::CData(_) | Event::GeneralRef(_));
        if is_text && piece.trim_ascii().is_empty() && open.last() != Some(&true) {
            gap = piece;
            continue;
        }
        open.truncate(open.len().saturating_sub(usize::from(matches!(event, Event::End(_)))));
        match gap.replace("\r\n", "\n").matches(['\n', '\r']).count().min(2) {
            _ if written.is_empty() => {}
            0 => written += gap,
            breaks => written.extend(["\n".repeat(breaks), "  ".repeat(open.len())]),
        }
        written += piece;
        gap = "";
        match (event, open.last_mut()) {
            (Event::Start(_), _) => open.push(false),
            (_, Some(has_text)) => *has_text |= is_text,
            _ => {}
        }
    }
    written + "\n"
}
