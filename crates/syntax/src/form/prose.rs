//! Lines that start with `>`: `> ilse (at inn): Come in. #warm`.

use std::ops::Range;

use super::lines::Block;
use super::statement::Context;
use super::words::{self, is_double_quote, is_space};
use crate::plot::Name;
use crate::source::xml::{Attribute, Element};
use crate::source::{Problem, Span};

const BLANKS: [char; 2] = [' ', '\t'];

/// All that follows the `>`, and where that starts. Comments are blanked, so each word keeps its place.
fn written(source: &str, block: &Block) -> (String, usize) {
    let start = block.own.start + 1;
    let (mut text, mut end) = (String::new(), start);
    for (line, follows_blank) in &block.prose {
        if line.start > end {
            let breaks = &"\n\n"[..1 + usize::from(*follows_blank)];
            text += breaks;
            text.extend(std::iter::repeat_n(' ', (line.start - end).saturating_sub(breaks.len())));
        }
        text += &source[line.start.max(start)..line.end];
        end = line.end;
    }
    (text, start)
}

fn trimmed(context: Context, text: &str, start: usize) -> (String, Option<Span>) {
    let rest = text.trim_start_matches(is_space);
    let (start, rest) = (start + text.len() - rest.len(), rest.trim_ascii_end());
    (rest.into(), (!rest.is_empty()).then(|| context.span(start..start + rest.len())))
}

/// The text of an element that is no `say`.
pub fn text(context: Context, block: &Block) -> (String, Option<Span>) {
    let (text, start) = written(context.source, block);
    trimmed(context, &text, start)
}

pub fn say(context: Context, block: &Block) -> Element {
    let (mut text, start) = written(context.source, block);
    let mut attributes = Vec::new();
    let mut add = |name: &str, value: String, at: Range<usize>| {
        let span = context.span(start + at.start..start + at.end);
        attributes.push(Attribute { name: name.into(), name_span: span, value, span });
    };
    let mut from = text.len() - text.trim_start_matches(is_space).len();
    match heading(&text, from) {
        Some(Heading { speaker, place, end }) => {
            speaker.into_iter().for_each(|(name, at)| add("speaker", name, at));
            place.into_iter().for_each(|at| add("at", text[at.clone()].into(), at));
            from = end;
        }
        None => {
            // As in ink, a backslash takes the meaning from a sign.
            let word = from + length_of_name(&text[from..]);
            if word > from && text[word..].starts_with("\\:") {
                text.remove(word);
                text.insert(from, ' ');
            }
        }
    }
    let tags = start_of_tags(&text).max(from);
    let written = text[tags..].trim_ascii();
    if !written.is_empty() {
        let end = text.trim_ascii_end().len();
        let blanked = written
            .split_inclusive(|c: char| c.is_ascii_whitespace())
            .map(|it| it.replacen('#', " ", 1));
        add(
            "tags",
            blanked.collect::<String>()[1..].replace('\n', " "),
            end - written.len() + 1..end,
        );
    }
    let (text, text_span) = trimmed(context, &text[from..tags], start + from);
    let tag = context.span(block.own.clone());
    let whole = context.span(block.own.start..block.end);
    let (name, name_span) = ("say".into(), tag.part(0..1));
    Element { name, tag, whole, name_span, attributes, text, text_span, ..Element::default() }
}

struct Heading {
    speaker: Option<(String, Range<usize>)>,
    place: Option<Range<usize>>,
    end: usize,
}

/// Of the name that `text` starts with, which may have parameters in it.
fn length_of_name(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(Name::allows);
        let braced = rest
            .strip_prefix("${")
            .and_then(|it| it.trim_start_matches(Name::allows).strip_prefix('}'));
        match braced.or_else(|| rest.strip_prefix('$')) {
            Some(after) => rest = after,
            None => return text.len() - rest.len(),
        }
    }
}

/// Reads `ilse:`, `"Old Tam":`, `ilse (at inn):` or `(at inn)`.
fn heading(text: &str, from: usize) -> Option<Heading> {
    let skip_blanks = |at: usize| text.len() - text[at..].trim_start_matches(BLANKS).len();
    let (speaker, mut at) = if text[from..].starts_with(is_double_quote) {
        let (name, length, is_closed) = words::quoted(&text[from..]);
        (Some((name.trim().to_owned(), from..from + length)).filter(|_| is_closed), from + length)
    } else {
        let end = from + length_of_name(&text[from..]);
        let is_name =
            text[from..end].starts_with(|c: char| !c.is_numeric() && c != '-' && c != '.');
        (is_name.then(|| (text[from..end].to_owned(), from..end)), if is_name { end } else { from })
    };
    let place = text[skip_blanks(at)..].strip_prefix("(at ").and_then(|rest| {
        let (start, length) = (text.len() - rest.len(), length_of_name(rest));
        (length > 0 && rest[length..].starts_with(')')).then_some(start..start + length)
    });
    at = place.as_ref().map_or(at, |it| it.end + 1);
    let has_colon = text[at..].starts_with(':');
    let end = at + usize::from(has_colon);
    let is_whole = if speaker.is_some() { has_colon } else { place.is_some() };
    (is_whole && text[end..].chars().next().is_none_or(is_space)).then_some(Heading {
        speaker,
        place,
        end,
    })
}

/// Where the words such as `#warm` start that `text` ends with.
fn start_of_tags(text: &str) -> usize {
    let mut rest = text.trim_ascii_end();
    while let Some((before, last)) = rest.rsplit_once(|c: char| c.is_ascii_whitespace())
        && last
            .strip_prefix('#')
            .is_some_and(|it| it.starts_with(|c: char| c.is_alphabetic() || c == '$'))
    {
        rest = before.trim_ascii_end();
    }
    rest.len()
}

/// A statement that is indented under prose by mistake would be told to the reader, and not done.
pub fn refuse_statements(context: Context, block: &Block) -> Result<(), Problem> {
    let is_statement = |line: &&Range<usize>| {
        let words = words::split(context.source, (*line).clone(), 2).words;
        match &words[..] {
            [first, ..] if first.is_any(&[">", "~"]) => true,
            [_, sign] => sign.is_any(&["=", "+=", "-=", "*=", "/=", "++"]),
            _ => false,
        }
    };
    let last = block.prose.last().map_or("", |it| &context.source[it.0.clone()]);
    if last.ends_with("-> END") || last.ends_with("-> DONE") {
        let problem = Problem::error(
            context.span(block.own.clone()),
            "nothing jumps, so this `->` would be told as text",
        );
        return Err(problem.hint("remove it. A story stops when the tests of an `ending` hold"));
    }
    match block.prose.iter().skip(1).map(|it| &it.0).find(is_statement) {
        Some(line) => Err(Problem::error(
            context.span(line.clone()),
            "this line is indented as more of the text above it",
        )
        .hint("line it up with the `>` above. If it is text, join it to the line before")),
        None => Ok(()),
    }
}

/// What stands between the `>` and the text.
pub fn write_heading(speaker: Option<&str>, place: Option<&str>) -> String {
    let speaker = speaker.map(|it| {
        match length_of_name(it) == it.len()
            && it.starts_with(|c: char| c.is_alphabetic() || c == '$')
        {
            true => it.to_owned(),
            false => words::quote(it),
        }
    });
    match (speaker, place) {
        (Some(speaker), Some(place)) => format!("{speaker} (at {place}):"),
        (Some(speaker), None) => format!("{speaker}:"),
        (None, Some(place)) => format!("(at {place})"),
        (None, None) => String::new(),
    }
}

/// `text`, such that its first word is not taken for a speaker.
pub fn without_speaker(text: &str) -> String {
    let (word, rest) = text.split_at(length_of_name(text));
    match heading(text, 0) {
        Some(_) if rest.starts_with(':') => format!("{word}\\{rest}"),
        _ => text.into(),
    }
}
