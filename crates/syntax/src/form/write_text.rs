//! Writes an outline in the text form. Each statement gets the most readable spelling that the
//! reader takes for the same element, so no name can be mistaken for a keyword.

use super::declared::Declared;
use super::outline::{Node, Note, Outline, Page, WIDTH, wrapped};
use super::phrases::{Spelling, USUAL_CHILDREN};
use super::spelt::{denials, spellings};
use super::{prose, read, root_called};
use crate::plot::grammar::{FOR, Shape};
use crate::source::xml::Element;
use crate::source::{FileId, Problems};

pub fn file(outline: &Outline, declared: &Declared) -> String {
    let mut writer = Writer { page: Page::default(), declared };
    let root = &outline.root;
    writer.notes(&root.above, 0);
    writer.page.blank_line_if(root.follows_blank);
    writer.page.line(0, &heading(root).unwrap_or_default());
    writer.beside(root);
    writer.children(root, root.shape, 0);
    writer.notes(&outline.last, 0);
    writer.page.0
}

/// The first line of a file.
fn heading(root: &Node) -> Option<String> {
    let (_, usual) = root_called(root.shape.name)?;
    let plain = |node: &Node| {
        let mut node = Node { children: Vec::new(), ..node.clone() };
        node.attributes.retain(|(name, value)| name != "version" || value != usual);
        node
    };
    let heading = plain(root);
    spellings(&heading, &Declared::default()).find(|line| {
        let mut problems = Problems::default();
        let (read, comments) = read::file(line, FileId::default(), &mut problems);
        !problems.has_errors()
            && comments.is_empty()
            && plain(&Node::alone(&read, root.shape)).is_like(&heading)
    })
}

/// One line for `node`, wherever it may stand.
pub fn alone(node: &Node) -> Option<String> {
    let declared = Declared::default();
    let holds_it = |shape: &&Shape| shape.children().any(|it| std::ptr::eq(it, node.shape));
    let Some(parent) = Spelling::all().iter().map(|it| it.shape).find(holds_it) else {
        return heading(node).or_else(|| spellings(node, &declared).next());
    };
    Some(Writer { page: Page::default(), declared: &declared }.statement(
        node,
        parent,
        usize::MAX,
        false,
    ))
}

struct Writer<'a> {
    page: Page,
    declared: &'a Declared,
}

impl Writer<'_> {
    fn notes(&mut self, notes: &[Note], depth: usize) {
        for note in notes {
            self.page.blank_line_if(note.follows_blank);
            note.lines
                .iter()
                .for_each(|line| self.page.line(depth, format!("// {line}").trim_end()));
        }
    }

    fn beside(&mut self, node: &Node) {
        // A number alone would be taken for a divisor.
        let text = node
            .beside
            .as_ref()
            .map(|it| if it.parse::<u32>().is_ok() { format!("{it}.") } else { it.clone() });
        text.iter().for_each(|text| self.page.append(format!("  // {text}").trim_end()));
    }

    /// `inner` is the shape whose children it has.
    fn children(&mut self, parent: &Node, inner: &'static Shape, depth: usize) {
        let (mut nth, mut follows_block) = (0, depth == 0);
        while let Some(node) = parent.children.get(nth) {
            let room = WIDTH.saturating_sub(2 * depth);
            let short = self.containers(&parent.children[nth..], inner, room);
            let short = short.or_else(|| Some((self.on_one_line(node, inner, room)?, 1)));
            let is_block =
                root_called(inner.name).is_some() && !node.children.is_empty() && short.is_none();
            self.page.blank_line_if(follows_block || (nth > 0 && is_block));
            self.notes(&node.above, depth);
            self.page.blank_line_if(node.follows_blank && (nth > 0 || !node.above.is_empty()));
            let is_rest = nth > 0
                && nth + 1 == parent.children.len()
                && parent.children[nth - 1].shape.name == "outcome";
            match &short {
                Some((line, _)) => {
                    self.page.line(depth, line);
                    self.beside(node);
                }
                None => self.node(node, inner, depth, is_rest),
            }
            (nth, follows_block) = (nth + short.map_or(1, |it| it.1), is_block);
        }
        self.notes(&parent.closing, depth);
    }

    fn reads_as(&self, line: &str, parent: &'static Shape, nodes: &[Node]) -> bool {
        read::fragment(line, parent, self.declared).is_some_and(|read| are_same(&read, nodes))
    }

    /// One line for the plain containers that `nodes` start with, and how many those are.
    fn containers(
        &self,
        nodes: &[Node],
        parent: &'static Shape,
        room: usize,
    ) -> Option<(String, usize)> {
        let (mut line, mut count) = (String::from("containers"), 0);
        for node in nodes {
            let [(_, name)] = &node.attributes[..] else { break };
            let is_apart = count > 0 && (node.follows_blank || !node.above.is_empty());
            let is_plain =
                node.children.is_empty() && node.beside.is_none() && node.closing.is_empty();
            if node.shape.name != "container"
                || is_apart
                || !is_plain
                || line.len() + name.len() + 2 > room
            {
                break;
            }
            line.extend([if count == 0 { " " } else { ", " }, name]);
            count += 1;
        }
        (count > 1 && self.reads_as(&line, parent, &nodes[..count])).then_some((line, count))
    }

    /// A `not` with its test, or a declaration with a few tests or tokens after its colon.
    fn on_one_line(&self, node: &Node, parent: &'static Shape, room: usize) -> Option<String> {
        let is_simple = |it: &Node| !it.has_comments() && it.paragraphs.is_empty();
        let is_few = (1..=4).contains(&node.children.len()) && node.closing.is_empty();
        (is_few && node.children.iter().all(is_simple)).then_some(())?;
        let reads_back = |line: &String| self.reads_as(line, parent, std::slice::from_ref(node));
        if let ("not", [test]) = (node.shape.name, &node.children[..]) {
            let plain = shortcuts(test).into_iter().chain(spellings(test, self.declared).take(8));
            return denials(test, self.declared)
                .chain(plain.map(|it| format!("not {it}")))
                .find(reads_back);
        }
        let keyword = USUAL_CHILDREN.iter().find(|it| it.0 == node.shape.name).map(|it| it.1);
        let is_claim = ["ending", "never", "test", "possible", "fire", "while", "stand-in"]
            .contains(&node.shape.name);
        (is_claim || keyword.is_some()).then_some(())?;
        let spelt = |child: &Node| {
            let line = match child.children.is_empty() {
                true => self.statement(child, node.shape, room, false),
                false => self
                    .on_one_line(child, node.shape, room)
                    .filter(|_| child.shape.name == "not")?,
            };
            let bare =
                keyword.and_then(|it| line.strip_prefix(it)?.strip_prefix(' ')).map(str::to_owned);
            // A comma of its own would be hard to tell from those between them.
            let bare = bare.filter(|it| !it.starts_with("with "));
            Some(bare.unwrap_or(line)).filter(|it| node.children.len() == 1 || !it.contains(','))
        };
        let children: Vec<String> = node.children.iter().map(spelt).collect::<Option<_>>()?;
        let line =
            format!("{}: {}", self.statement(node, parent, room, false), children.join(", "));
        Some(line).filter(|it| it.chars().count() <= room && !it.contains('\n')).filter(reads_back)
    }

    /// `is_rest` says that it is the last of several outcomes.
    fn node(&mut self, node: &Node, parent: &'static Shape, depth: usize, is_rest: bool) {
        let inner = if node.shape.name == FOR.name { parent } else { node.shape };
        let text = self.statement(node, parent, WIDTH.saturating_sub(2 * depth), is_rest);
        text.split('\n').for_each(|line| self.page.line(depth, line));
        self.beside(node);
        match node.children.split_last() {
            Some((otherwise, body))
                if otherwise.shape.name == "else"
                    && body.iter().all(|it| it.shape.name != "else")
                    && node.shape.name == "when"
                    && otherwise.attributes.is_empty() =>
            {
                body.iter().for_each(|child| {
                    self.notes(&child.above, depth + 1);
                    self.node(child, inner, depth + 1, false);
                });
                self.notes(&otherwise.above, depth);
                self.otherwise(otherwise, depth);
                self.notes(&node.closing, depth + 1);
            }
            None if inner.children.is_empty() => self.notes(&node.closing, depth),
            _ => self.children(node, inner, depth + 1),
        }
    }

    fn otherwise(&mut self, otherwise: &Node, depth: usize) {
        match &otherwise.children[..] {
            [only]
                if only.shape.name == "when"
                    && only.above.is_empty()
                    && !otherwise.has_comments() =>
            {
                let start = self.page.0.len() + 2 * depth;
                self.node(only, otherwise.shape, depth, false);
                self.page.0.insert_str(start, "else ");
            }
            _ => {
                self.page.line(depth, "else");
                self.beside(otherwise);
                self.children(otherwise, otherwise.shape, depth + 1);
            }
        }
    }

    /// The lines of `node` itself, of which none should be wider than `room`.
    fn statement(&self, node: &Node, parent: &'static Shape, room: usize, is_rest: bool) -> String {
        let reads_back = |text: &String| {
            matches!(read::fragment(text, parent, self.declared).as_deref(), Some([only])
                if only.name == node.shape.name && only.children.is_empty() && Node::alone(only, node.shape).is_like(node))
        };
        let as_prose = [room, usize::MAX].into_iter().filter_map(|room| self.as_prose(node, room));
        let is_fit =
            |line: &String| is_rest && node.attributes.len() == 1 || !line.starts_with("else ");
        let lines =
            shortcuts(node).into_iter().chain(spellings(node, self.declared)).filter(is_fit);
        let broken = lines.flat_map(|line| {
            let broken = wrapped(&line, ", ", room, room.saturating_sub(4)).join("\n    ");
            (broken != line).then_some(broken).into_iter().chain([line])
        });
        as_prose.chain(broken).find(reads_back).unwrap_or_default()
    }

    /// For an element whose text follows a `>`.
    fn as_prose(&self, node: &Node, room: usize) -> Option<String> {
        let mut paragraphs = node.paragraphs.clone();
        let (heading, indent) = match node.shape.name {
            "say" => {
                let heading = prose::write_heading(node.value("speaker"), node.value("at"));
                paragraphs.resize(paragraphs.len().max(1), String::new());
                paragraphs[0] = match heading.is_empty() {
                    true => prose::without_speaker(&paragraphs[0]),
                    false => format!("{heading} {}", paragraphs[0]),
                };
                let tags = node.value("tags").unwrap_or_default().split_whitespace();
                paragraphs.last_mut()?.extend(tags.flat_map(|tag| [" #", tag]));
                (String::new(), "")
            }
            _ if paragraphs.is_empty() || node.shape.name == "will" => return None,
            _ => {
                let silent = Node { paragraphs: Vec::new(), ..node.clone() };
                (spellings(&silent, self.declared).next()? + "\n", "  ")
            }
        };
        let room = room.saturating_sub(2 + indent.len());
        let lines = paragraphs
            .iter()
            .map(|it| wrapped(it.trim_ascii(), " ", room, room).join(&format!("\n{indent}  ")));
        let text = lines.collect::<Vec<_>>().join(&format!("\n\n{indent}  "));
        Some(format!("{heading}{indent}> {text}").trim_ascii_end().into())
    }
}

fn are_same(elements: &[Element], nodes: &[Node]) -> bool {
    let is_same = |(element, node): (&Element, &Node)| {
        element.name == node.shape.name
            && Node::alone(element, node.shape).is_like(node)
            && are_same(&element.children, &node.children)
    };
    elements.len() == nodes.len() && elements.iter().zip(nodes).all(is_same)
}

/// The spellings that have no phrase, since they have no keyword or take a value apart.
fn shortcuts(node: &Node) -> Option<String> {
    match (node.shape.name, &node.attributes[..]) {
        ("if", [(_, test)]) => test.contains(' ').then(|| test.clone()),
        ("holds", [(attribute, name)]) if attribute == "name" => Some(name.clone()),
        ("set", [(_, variable), (_, to)]) => {
            let (sign, amount) = to.strip_prefix(variable)?.strip_prefix(' ')?.split_once(' ')?;
            let enclosed = amount.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
            Some(format!("{variable} {sign}= {}", enclosed.unwrap_or(amount)))
        }
        _ => None,
    }
}
