//! Inserts and removes one element.
//!
//! A line of text can hold several, and a word can change what its neighbours mean. So a few edits are
//! tried, and the first that reads back as it should is taken.

use std::ops::Range;

use petriplot_syntax::form::{Form, spell_attribute};
use petriplot_syntax::source::MemoryFiles;
use petriplot_syntax::source::xml::Element;

use super::tree::Tree;
use crate::document::{Document, Edit};
use crate::features::edits::{add_child, applied};

/// The indices of the children that lead to the innermost element with `range` in it.
pub fn path_to(document: &Document, range: Range<usize>) -> Vec<usize> {
    let has_it =
        |it: &Element| it.whole.range().start <= range.start && range.end <= it.whole.range().end;
    let (mut path, mut element) = (Vec::new(), document.root());
    while let Some(index) = element.children.iter().rposition(has_it) {
        path.push(index);
        element = &element.children[index];
    }
    path
}

pub fn element<'a>(document: &'a Document, path: &[usize]) -> &'a Element {
    path.iter().fold(document.root(), |element, &index| &element.children[index])
}

fn first_sound(document: &Document, edits: Vec<Edit>, meant: Tree) -> Result<String, String> {
    let comments = |it: &Document| {
        Vec::from_iter(it.comments().iter().map(|at| it.text()[at.clone()].to_owned()))
    };
    let (meant, kept) = (meant.plain(), comments(document));
    let is_sound = |text: &String| {
        let after = document.with_text(&MemoryFiles::new(), text.clone());
        Tree::of(after.root()).plain() == meant && comments(&after) == kept
    };
    let found = edits.into_iter().map(|edit| applied(document.text(), vec![edit])).find(is_sound);
    found.ok_or(
        "the way that this is written cannot be changed by drawing, so change it in the text"
            .into(),
    )
}

/// Whether nothing but spaces stands before `offset` on its line.
fn starts_line(document: &Document, offset: usize) -> bool {
    document.text()[document.lines.line_at(offset).start..offset].trim().is_empty()
}

/// The end of the line, if nothing but a comment stands on it after `offset`.
fn ends_line(document: &Document, offset: usize) -> Option<usize> {
    let (text, end) = (document.text(), document.lines.line_at(offset).end);
    let comment =
        document.comments().iter().find(|it| (offset..end).contains(&it.start) && it.end <= end);
    let [before, after] =
        comment.map_or([offset..end, end..end], |it| [offset..it.start, it.end..end]);
    (text[before].trim().is_empty() && text[after].trim().is_empty()).then_some(end)
}

/// The text with `new` as child number `index` of the element at `path`, or after the others on that line.
pub fn insert(
    document: &Document,
    path: &[usize],
    mut index: usize,
    new: &Tree,
) -> Result<String, String> {
    let (parent, lines, is_text) =
        (element(document, path), &document.lines, document.form == Form::Text);
    let (all, line_end) = (&parent.children, lines.line_end());
    let is_apart = |it: &Element| starts_line(document, it.whole.range().start);
    while is_text && all.get(index).is_some_and(|it| !is_apart(it)) {
        index += 1;
    }
    let after = index.checked_sub(1).map_or(parent.tag, |it| all[it].whole).range().end;
    let own = lines.indent_at(parent.tag.range().start);
    let sibling =
        all.iter().find(|it| is_apart(it)).map(|it| lines.indent_at(it.whole.range().start));
    let indent = sibling.map_or(
        if is_text && path.is_empty() { own.into() } else { format!("{own}  ") },
        String::from,
    );
    let is_block = is_text
        && path.is_empty()
        && (new.name != "container" || index > 0 && all[index - 1].name != new.name);
    let mut edits = Vec::new();
    for line in new.spellings(document.form) {
        let end = if is_text { Some(lines.line_at(after).end) } else { ends_line(document, after) };
        let own_line = [if is_block { line_end } else { "" }, line_end, &indent, &line].concat();
        edits.extend(end.map(|end| (end..end, own_line)));
        match is_text {
            true => edits.extend([", ", ": "].map(|it| (after..after, [it, &line].concat()))),
            false => {
                edits.extend([(after..after, line.clone()), add_child(document, parent, &line)])
            }
        }
    }
    let mut meant = Tree::of(document.root());
    meant.at(path).children.insert(index, new.clone());
    first_sound(document, edits, meant).or_else(|refusal| {
        // In `containers a, b` only the last can have lines under it.
        let apart = set_apart(document, path).ok_or(refusal)?;
        insert(&apart, path, index, new)
    })
}

/// The same file with a line for each element of a list such as `containers a, b`.
fn set_apart(document: &Document, path: &[usize]) -> Option<Document> {
    let (lines, own) = (&document.lines, element(document, path));
    let line = lines.line_at(own.tag.range().start);
    let siblings = element(document, path.split_last()?.1).children.iter();
    let listed = Vec::from_iter(siblings.filter(|it| line.contains(&it.tag.range().start)));
    let start = line.start + lines.indent_at(line.start).len();
    let is_list =
        document.text()[start..].get(..10).is_some_and(|it| it.eq_ignore_ascii_case("containers"));
    let spelt = listed.iter().map(|it| Tree::of(it).spellings(document.form).remove(0));
    let text = Vec::from_iter(spelt).join(&[lines.line_end(), lines.indent_at(start)].concat());
    let edit = is_list.then_some((start..listed.last()?.tag.range().end, text))?;
    let text = first_sound(document, vec![edit], Tree::of(document.root())).ok()?;
    Some(document.with_text(&MemoryFiles::new(), text))
}

/// The text without the element at `path`, and without a group that it alone was in.
pub fn remove(document: &Document, mut path: &[usize]) -> Result<String, String> {
    while let Some((_, outer)) = path.split_last()
        && let Element { name, children, .. } = element(document, outer)
        && children.len() == 1
        && ["not", "any", "all", "while", "first"].contains(&&**name)
    {
        path = outer;
    }
    let (&index, outer) = path.split_last().ok_or("the plot itself cannot be removed")?;
    let (text, lines, own) =
        (document.text(), &document.lines, element(document, path).whole.range());
    let mut edits = Vec::new();
    let start = lines.line_at(own.start).start;
    let comments_in = |range: Range<usize>| {
        document
            .comments()
            .iter()
            .filter(move |it| range.contains(&it.start))
            .map(|it| &text[it.clone()])
    };
    // All of its lines, even with a first word that it does not count as its own.
    let end = ends_line(document, own.end)
        .filter(|_| document.form == Form::Text || starts_line(document, own.start));
    if let Some(end) = end {
        let kept = comments_in(start..end)
            .map(|it| [lines.indent_at(start), it, lines.line_end()].concat());
        let (kept, mut past) = (String::from_iter(kept), past_line_end(text, end));
        let follows_blank = start > 0 && text[lines.line_at(start - 1)].trim().is_empty();
        let mut start = start;
        if kept.is_empty() && follows_blank && past == text.len() {
            start = lines.line_at(start - 1).start;
        } else if kept.is_empty() && follows_blank && text[lines.line_at(past)].trim().is_empty() {
            past = past_line_end(text, lines.line_at(past).end);
        }
        edits.push((start..past, kept));
    }
    let (before, after) = (text[..own.start].trim_end(), text[own.end..].trim_start());
    for word in [",", "and ", "or "] {
        let rest = after.strip_prefix(word).map(|it| text.len() - it.trim_start().len());
        edits.extend(rest.map(|end| (own.start..end, String::new())));
    }
    for word in [",", " and", " or", ":"] {
        edits.extend(before.strip_suffix(word).map(|it| (it.len()..own.end, String::new())));
    }
    edits.push((own.clone(), comments_in(own).collect()));
    let mut meant = Tree::of(document.root());
    meant.at(outer).children.remove(index);
    first_sound(document, edits, meant)
}

/// The text with another value for an attribute that the element at `path` has.
pub fn replace(
    document: &Document,
    path: &[usize],
    attribute: &str,
    value: &str,
) -> Result<String, String> {
    let old =
        element(document, path).attribute(attribute).ok_or(format!("it has no {attribute}"))?;
    let spelt = spell_attribute(document.form, attribute, value);
    let spelt = spelt.split_once(attribute).map_or("", |it| &it.1[1..]);
    let inside = spelt.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(spelt);
    let edits = [inside.into(), format!("\"{inside}\"")].map(|it| (old.span.range(), it));
    let mut meant = Tree::of(document.root());
    meant.at(path).attributes.insert(attribute.into(), value.into());
    first_sound(document, edits.into(), meant)
}

fn past_line_end(text: &str, end: usize) -> usize {
    end + ["\r\n", "\n", "\r"]
        .into_iter()
        .find(|it| text[end..].starts_with(it))
        .map_or(0, str::len)
}
