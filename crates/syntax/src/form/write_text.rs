//! Writes an outline in the text form. Each statement gets the most readable spelling that the
//! reader takes for the same element, so no name can be mistaken for a keyword.

use super::declared::Declared;
use super::outline::{Node, Note, Outline, Page, WIDTH, wrapped};
use super::phrases::{ALL_HEADS, Phrase, Spelling, is_flag};
use super::template::{Piece, Slot, TEXT};
use super::values::Kind;
use super::words::quote;
use super::{prose, read, root_called};
use crate::plot::grammar::{FOR, Shape};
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
        let is_declaration = root_called(inner.name).is_some();
        let is_long = |node: &Node| is_declaration && !node.children.is_empty();
        for (nth, node) in parent.children.iter().enumerate() {
            let before = nth.checked_sub(1).map(|it| &parent.children[it]);
            self.page
                .blank_line_if(before.map_or(depth == 0, is_long) || (nth > 0 && is_long(node)));
            self.notes(&node.above, depth);
            self.page.blank_line_if(node.follows_blank && (nth > 0 || !node.above.is_empty()));
            let is_rest = nth + 1 == parent.children.len()
                && before.is_some_and(|it| it.shape.name == "outcome");
            self.node(node, inner, depth, is_rest);
        }
        self.notes(&parent.closing, depth);
    }

    /// `is_rest` says that it is the last of several outcomes.
    fn node(&mut self, node: &Node, parent: &'static Shape, depth: usize, is_rest: bool) {
        let inner = if node.shape.name == FOR.name { parent } else { node.shape };
        if let Some(line) = self.negation(node, parent) {
            self.page.line(depth, &line);
            return self.beside(node);
        }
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

    /// A `not` on one line with its test, if it can be.
    fn negation(&self, node: &Node, parent: &'static Shape) -> Option<String> {
        let [test] = &node.children[..] else { return None };
        let is_plain =
            node.shape.name == "not" && node.attributes.is_empty() && node.closing.is_empty();
        (is_plain && test.children.is_empty() && !test.has_comments()).then_some(())?;
        let heads =
            ALL_HEADS.iter().filter(|it| it.is_negated && it.is_written && it.fits(test.shape));
        let special = heads
            .filter_map(|head| Spelt::new(test, self.declared, Quoting::Never).whole(head, true));
        let prefixed = shortcuts(test).into_iter().chain(spellings(test, self.declared).take(8));
        special.chain(prefixed.map(|it| format!("not {it}"))).find(|line| {
            matches!(read::fragment(line, parent, self.declared).as_deref(), Some([not])
                if not.name == "not" && matches!(&not.children[..], [only] if only.name == test.shape.name && Node::alone(only, test.shape).is_like(test)))
        })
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

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    /// Apart from prose, which always is.
    Never,
    /// Each value that is not one plain word.
    WhereOdd,
    Always,
}

/// The ways to write `node` on one line, the most readable first. The last is never misread.
fn spellings<'a>(node: &'a Node, declared: &'a Declared) -> impl Iterator<Item = String> + 'a {
    let heads = Spelling::of(node.shape).heads().filter(|it| it.is_written && !it.is_negated);
    let mut heads: Vec<&Phrase> = heads.collect();
    // A head reads best if it leaves little to the parts, but a window starts with its days.
    if node.shape.name != "time" {
        heads.sort_by_cached_key(|head| {
            let mut spelt = Spelt::new(node, declared, Quoting::Never);
            spelt.pieces(&head.template.0).map(|()| spelt.left.len())
        });
    }
    [Quoting::Never, Quoting::WhereOdd, Quoting::Always].into_iter().flat_map(move |quoting| {
        let ways = heads.clone().into_iter().flat_map(|head| [(head, true), (head, false)]);
        ways.filter_map(move |(head, has_phrases)| {
            Spelt::new(node, declared, quoting).whole(head, has_phrases)
        })
    })
}

/// A statement that is being written.
pub struct Spelt<'a> {
    shape: &'static Shape,
    declared: &'a Declared,
    quoting: Quoting,
    line: String,
    /// The attributes that are still to be written.
    left: Vec<(&'a str, String)>,
}

impl<'a> Spelt<'a> {
    fn new(node: &'a Node, declared: &'a Declared, quoting: Quoting) -> Self {
        let mut left: Vec<_> =
            node.attributes.iter().map(|it| (it.0.as_str(), it.1.clone())).collect();
        left.extend((!node.paragraphs.is_empty()).then(|| (TEXT, node.paragraphs.join("\n\n"))));
        Self { shape: node.shape, declared, quoting, line: String::new(), left }
    }

    /// The attributes of `node` as parts, with no head before them.
    pub fn parts_alone(node: &'a Node, declared: &'a Declared) -> String {
        let mut spelt = Self::new(node, declared, Quoting::Never);
        spelt.parts(true);
        spelt.line.trim_start_matches([',', ' ']).into()
    }

    fn whole(mut self, head: &Phrase, has_phrases: bool) -> Option<String> {
        self.pieces(&head.template.0)?;
        self.parts(has_phrases);
        Some(self.line)
    }

    fn parts(&mut self, has_phrases: bool) {
        let shape = self.shape;
        for part in Spelling::of(shape).parts.iter().filter(|it| has_phrases && it.is_written) {
            let (length, left) = (self.line.len(), self.left.clone());
            if self.pieces(&part.template.0).is_none() {
                self.line.truncate(length);
                self.left = left;
            }
        }
        for (nth, (name, value)) in std::mem::take(&mut self.left).into_iter().enumerate() {
            match nth {
                0 if shape.has_arguments => self.word(":"),
                0 if self.line == shape.name && has_phrases => {}
                _ => self.word(","),
            }
            self.word(name);
            if !is_flag(shape, name) || value != "true" {
                self.value(name, &value, Slot::Value);
            }
        }
    }

    fn word(&mut self, word: &str) {
        let is_close =
            self.line.is_empty() || [",", ":", ".."].contains(&word) || self.line.ends_with("..");
        self.line.extend([if is_close { "" } else { " " }, word]);
    }

    fn take(&mut self, name: &str) -> Option<String> {
        let at = self.left.iter().position(|it| it.0 == name)?;
        Some(self.left.remove(at).1)
    }

    fn take_if(&mut self, name: &str, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
        self.left.iter().any(|it| it.0 == name && is_wanted(&it.1)).then(|| self.take(name))?
    }

    fn pieces(&mut self, pieces: &[Piece]) -> Option<()> {
        let mut is_plural = false;
        for (nth, piece) in pieces.iter().enumerate() {
            match piece {
                // `ilse is walking` has its verb, and `ilse at inn` does without.
                Piece::Keyword { words, is_optional } => {
                    let is_verb =
                        words[0] == "is" && ["walking", "busy"].contains(&self.shape.name);
                    let is_one_day = words[0] == "days"
                        && self.left.iter().any(|it| it.0 == "days" && it.1.parse::<u32>().is_ok());
                    if !is_optional || is_verb {
                        self.word(words[usize::from((is_verb && is_plural) || is_one_day)]);
                    }
                }
                Piece::Slot(name, slot) => {
                    let mut value = self.take(name)?;
                    if pieces[nth + 1..]
                        .iter()
                        .any(|it| matches!(it, Piece::Slot(again, _) if again == name))
                    {
                        let (first, rest) = value.split_once(' ')?;
                        self.left.push((name, rest.into()));
                        value = first.into();
                    }
                    is_plural = value.contains(' ');
                    let fits = match slot {
                        Slot::Percentage => value.ends_with('%'),
                        Slot::Number => value.starts_with(|c: char| c.is_ascii_digit()),
                        Slot::State => self.declared.states.has(&value),
                        _ => true,
                    };
                    fits.then(|| self.value(name, &value, *slot))?;
                }
                Piece::Tokens => {
                    let states = &self.declared.states;
                    let count =
                        self.take_if("count", |it| it.bytes().all(|it| it.is_ascii_digit()));
                    let state = self.take_if("state", |it| states.has(it));
                    let token = self.take_if("token", |it| !states.has(it));
                    let words: Vec<String> = [count, state, token].into_iter().flatten().collect();
                    (!words.is_empty() || self.shape.name == "token").then_some(())?;
                    words.iter().for_each(|word| self.word(word));
                }
                Piece::Implied(name, value) => _ = self.take_if(name, |it| it == *value)?,
                Piece::End => self.left.is_empty().then_some(())?,
            }
        }
        Some(())
    }

    fn value(&mut self, name: &str, value: &str, slot: Slot) {
        let kind = Kind::of(self.shape, name);
        let is_odd = !value.chars().all(|c| c.is_alphanumeric() || "-_$".contains(c));
        let is_free = self.shape.has_arguments || ["default", "value"].contains(&name);
        let is_sentence = is_free
            && value.contains(' ')
            && !value.contains('(')
            && value.starts_with(char::is_alphabetic);
        let is_quoted = match self.quoting {
            _ if matches!(kind, Kind::Prose | Kind::Path) || is_sentence || value.is_empty() => {
                true
            }
            Quoting::Never => false,
            Quoting::WhereOdd => is_odd,
            Quoting::Always => true,
        };
        let written = match (slot, value.rsplit_once(' ')) {
            _ if is_quoted => quote(value),
            (Slot::Joined(joiner), Some((others, last))) => {
                format!("{} {joiner} {last}", others.replace(' ', ", "))
            }
            _ if matches!(kind, Kind::Names | Kind::Days) => value.replace(' ', ", "),
            _ => value.into(),
        };
        self.word(&written);
    }
}
