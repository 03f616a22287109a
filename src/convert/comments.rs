//! Comments, which a manuscript does not hold.

use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// The root, or one of its children.
struct Part<'a> {
    /// Its element and its name. The root has the empty one.
    key: String,
    start: usize,
    before: Vec<&'a str>,
    inside: Vec<&'a str>,
}

/// `written`, with each comment of `draft` before the declaration that it stood before or in.
pub fn carry(draft: &str, written: &str) -> String {
    let starts: HashMap<_, _> = parts(written).into_iter().map(|it| (it.key, it.start)).collect();
    let (mut placed, mut waiting) = (Vec::new(), Vec::new());
    for Part { key, before, inside, .. } in parts(draft) {
        waiting.extend(before);
        // What has no place in a final plot, such as a template, leaves its heading to the next.
        if let Some(&start) = starts.get(&key) {
            let indent = if key.is_empty() { "" } else { "  " };
            let comments = waiting.drain(..).chain(inside);
            placed.push((start, comments.map(|it| format!("{it}\n{indent}")).collect::<String>()));
        }
    }
    placed.sort_by_key(|&(start, _)| start);
    let (mut text, mut done) = (String::new(), 0);
    for (start, comments) in placed {
        text.extend([&written[done..start], &comments.replace("\r\n", "\n")]);
        done = start;
    }
    text + &written[done..]
}

/// Empty for a file that is no plot. The comments after the last declaration count as inside it.
fn parts(text: &str) -> Vec<Part<'_>> {
    let (mut reader, mut depth) = (Reader::from_str(text), 0);
    reader.config_mut().allow_dangling_amp = true;
    let (mut parts, mut before) = (Vec::<Part>::new(), Vec::new());
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().unwrap_or(Event::Eof);
        let source =
            &text[start.min(text.len())..(reader.buffer_position() as usize).min(text.len())];
        match (&event, parts.last_mut()) {
            (Event::Start(tag), None) if tag.local_name().as_ref() != "plot" => return parts,
            (Event::Start(tag) | Event::Empty(tag), _) if depth < 2 => {
                let key = if depth == 0 { String::new() } else { key(tag) };
                let before = std::mem::take(&mut before);
                parts.push(Part { key, start, before, inside: Vec::new() });
            }
            (Event::Comment(_), Some(part)) if depth > 1 => part.inside.push(source),
            (Event::Comment(_), _) => before.push(source),
            (Event::Eof, last) => {
                last.into_iter().for_each(|part| part.inside.append(&mut before));
                return parts;
            }
            _ => {}
        }
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
}

fn key(tag: &BytesStart) -> String {
    let value = |name| tag.try_get_attribute(name).ok().flatten().map(|it| it.value.into_owned());
    let name = value("name").or_else(|| value("between")).unwrap_or_default();
    format!("{} {}", tag.local_name().as_ref(), name.trim())
}

/// The end of what comes before `at` and is neither space nor a comment on a line of its own.
pub fn start_with_comments(text: &str, at: usize) -> usize {
    let mut before = text[..at].trim_end();
    while let Some((earlier, _)) = before.strip_suffix("-->").and_then(|it| it.rsplit_once("<!--"))
        && earlier.trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
    {
        before = earlier.trim_end();
    }
    before.len()
}
