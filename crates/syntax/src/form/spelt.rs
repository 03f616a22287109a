//! Fills in the phrases with the attributes of one element.

use super::declared::Declared;
use super::outline::Node;
use super::phrases::{ALL_HEADS, Phrase, Spelling, is_flag};
use super::template::{Piece, Slot, TEXT};
use super::values::Kind;
use super::words::quote;
use crate::plot::grammar::Shape;

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    /// Apart from prose, which always is.
    Never,
    /// Each value that is not one plain word.
    WhereOdd,
    Always,
}

/// The ways to write `node` on one line, the most readable first. The last is never misread.
pub fn spellings<'a>(node: &'a Node, declared: &'a Declared) -> impl Iterator<Item = String> + 'a {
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

/// The phrases that say that `test` does not hold, such as `before raid`.
pub fn denials<'a>(test: &'a Node, declared: &'a Declared) -> impl Iterator<Item = String> + 'a {
    let heads = ALL_HEADS.iter().filter(|it| it.is_negated && it.is_written && it.fits(test.shape));
    heads.filter_map(|head| Spelt::new(test, declared, Quoting::Never).whole(head, true))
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
                        Slot::Container => self.declared.containers.has(&value),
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
