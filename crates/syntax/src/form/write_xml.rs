//! Writes an outline as XML.

use std::fmt::Write;

use super::Form;
use super::outline::{Node, Note, Outline, Page, WIDTH, with_comparisons, wrapped};
use super::values::Kind;
use crate::source::Escaped;

pub fn file(outline: &Outline) -> String {
    let mut page = Page::default();
    page.line(0, r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    element(&mut page, &outline.root, 0);
    notes(&mut page, &outline.last, 0);
    page.0
}

/// Without its `>` or `/>`.
pub fn start_tag(node: &Node) -> String {
    let mut tag = format!("<{}", node.shape.name);
    for (name, value) in &node.attributes {
        let value = match Kind::of(node.shape, name) {
            Kind::Expression | Kind::Assignments => &with_comparisons(value, Form::Xml),
            _ => value,
        };
        _ = write!(tag, " {name}=\"{}\"", Escaped { text: value, is_quoted: true });
    }
    tag
}

fn element(page: &mut Page, node: &Node, depth: usize) {
    notes(page, &node.above, depth);
    page.blank_line_if(node.follows_blank);
    let (tag, name) = (start_tag(node), node.shape.name);
    let paragraphs: Vec<String> =
        node.paragraphs.iter().map(|text| Escaped { text, is_quoted: false }.to_string()).collect();
    let is_short =
        |text: &String| 2 * depth + tag.len() + text.chars().count() + name.len() + 4 <= WIDTH + 10;
    let holds_lines = !node.children.is_empty() || !node.closing.is_empty();
    match &paragraphs[..] {
        [] if !holds_lines => page.line(depth, &format!("{tag}/>")),
        [text] if !holds_lines && is_short(text) => {
            page.line(depth, &format!("{tag}>{text}</{name}>"))
        }
        _ => {
            page.line(depth, &format!("{tag}>"));
            beside(page, node);
            let room = WIDTH.saturating_sub(2 * depth + 2);
            for (nth, text) in paragraphs.iter().enumerate() {
                page.blank_line_if(nth > 0);
                wrapped(text, " ", room, room)
                    .into_iter()
                    .for_each(|line| page.line(depth + 1, line));
            }
            node.children.iter().for_each(|child| element(page, child, depth + 1));
            notes(page, &node.closing, depth + 1);
            return page.line(depth, &format!("</{name}>"));
        }
    }
    beside(page, node);
}

fn beside(page: &mut Page, node: &Node) {
    node.beside.iter().for_each(|text| page.append(&format!(" <!-- {} -->", in_comment(text))));
}

/// XML allows no `--` in a comment. Our reader undoes this.
fn in_comment(text: &str) -> String {
    let mut text = text.replace("--", "-&#45;");
    text.retain(|c| c == '\t' || !c.is_control());
    text
}

fn notes(page: &mut Page, notes: &[Note], depth: usize) {
    // Such as the one that names a schema. In text it was a comment.
    let is_instruction =
        |line: &String| line.starts_with("<?xml-") && line.find("?>") == Some(line.len() - 2);
    for note in notes {
        page.blank_line_if(note.follows_blank);
        for lines in note.lines.chunk_by(|a, b| !is_instruction(a) && !is_instruction(b)) {
            if is_instruction(&lines[0]) {
                page.line(depth, &lines[0]);
                continue;
            }
            for (nth, line) in lines.iter().enumerate() {
                let start = if nth == 0 { "<!-- " } else { "     " };
                page.line(depth, format!("{start}{}", in_comment(line)).trim_end());
            }
            page.append(" -->");
        }
    }
}
