//! Comments, which a manuscript does not hold.

use std::collections::HashMap;
use std::ops::Range;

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
        text.extend([&written[done..start], &comments.replace("\r\n", "\n").replace('\r', "\n")]);
        done = start;
    }
    text + &written[done..]
}

/// Empty for a file that is no plot. The comments after the last declaration count as inside it.
fn parts(text: &str) -> Vec<Part<'_>> {
    let (mut parts, mut before, mut depth) = (Vec::<Part>::new(), Vec::new(), 0);
    for (event, at) in events(text) {
        match (&event, parts.last_mut()) {
            (Event::Start(tag), None) if tag.local_name().as_ref() != "plot" => return parts,
            (Event::Start(tag) | Event::Empty(tag), _) if depth < 2 => {
                let key = if depth == 0 { String::new() } else { key(tag) };
                let before = std::mem::take(&mut before);
                parts.push(Part { key, start: at.start, before, inside: Vec::new() });
            }
            (Event::Comment(_), Some(part)) if depth > 1 => part.inside.push(&text[at]),
            (Event::Comment(_), _) => before.push(&text[at]),
            _ => {}
        }
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
    parts.last_mut().into_iter().for_each(|last| last.inside.append(&mut before));
    parts
}

/// Each with where it stands, as far as the text is XML.
fn events(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.check_end_names) = (true, false);
    std::iter::from_fn(move || {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().ok().filter(|it| *it != Event::Eof)?;
        Some((event, start..reader.buffer_position() as usize))
    })
}

fn key(tag: &BytesStart) -> String {
    let value = |name| tag.try_get_attribute(name).ok().flatten().map(|it| it.value.into_owned());
    let name = value("name").or_else(|| value("between")).unwrap_or_default();
    format!("{} {}", tag.local_name().as_ref(), name.trim())
}

/// Where new elements can go into a file without parting an old one from its comments.
pub struct Gaps<'a> {
    text: &'a str,
    /// The start of each comment, by its end.
    comments: HashMap<usize, usize>,
    root_end_tag: usize,
}

impl<'a> Gaps<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut gaps = Self { text, comments: HashMap::new(), root_end_tag: text.len() };
        for (event, at) in events(text) {
            match event {
                Event::Comment(_) => _ = gaps.comments.insert(at.end, at.start),
                Event::End(_) => gaps.root_end_tag = at.start,
                _ => {}
            }
        }
        gaps
    }

    /// After all that the root holds.
    pub fn last(&self) -> usize {
        self.text[..self.root_end_tag].trim_end().len()
    }

    /// Before the element that starts `at`, and before the comments on lines of their own above it.
    pub fn before(&self, at: usize) -> usize {
        let mut end = self.text[..at].trim_end().len();
        while let Some(&start) = self.comments.get(&end)
            && self.text[..start].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
        {
            end = self.text[..start].trim_end().len();
        }
        end
    }
}
