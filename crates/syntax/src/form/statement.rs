//! Reads the words of one statement as one element: a head, and then parts.

use std::ops::Range;

use super::declared::Declared;
use super::phrases::{Phrase, Spelling, attribute_names, is_flag};
use super::template::{Piece, Slot, TEXT};
use super::values::{Kind, Rest, is_compound};
use super::words::{Kind as WordKind, Word};
use crate::plot::Name;
use crate::source::xml::{Attribute, Element, MAX_ATTRIBUTES};
use crate::source::{FileId, Span};

/// What the statements of one file are read against.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub source: &'a str,
    pub file: FileId,
    pub declared: &'a Declared,
}

/// A statement that has been read so far.
#[derive(Clone)]
pub struct Attempt<'a> {
    context: Context<'a>,
    pub spelling: &'static Spelling,
    words: &'a [Word<'a>],
    /// How many words it has read.
    pub at: usize,
    /// The first of them that is a keyword.
    pub keyword: Option<usize>,
    pub attributes: Vec<Attribute>,
}

impl<'a> Context<'a> {
    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    pub fn span_of(&self, words: &[Word]) -> Span {
        let ends = words.first().zip(words.last());
        self.span(ends.map_or(0..0, |(first, last)| first.at.start..last.at.end))
    }

    pub fn attempt(self, spelling: &'static Spelling, words: &'a [Word<'a>]) -> Attempt<'a> {
        Attempt { context: self, spelling, words, at: 0, keyword: None, attributes: Vec::new() }
    }

    pub fn element(&self, name: &str, words: &[Word]) -> Element {
        let (tag, name_span) = (self.span_of(words), self.span_of(&words[..1]));
        Element { name: name.into(), tag, whole: tag, name_span, ..Element::default() }
    }

    /// The value that `words` spell. As far as can be, each of its bytes stands where it does in
    /// the file, so that an error within it is shown in its place.
    pub fn attribute(&self, name: &str, kind: Kind, words: &[Word]) -> Attribute {
        let Declared { variables, words: named, .. } = self.declared;
        let is_expression = matches!(kind, Kind::Expression | Kind::Assignments);
        let (mut value, mut end) = (String::new(), words[0].at.start);
        for (nth, word) in words.iter().enumerate() {
            value.extend(std::iter::repeat_n(' ', word.at.start - end));
            end = word.at.end;
            let is_truth = is_expression && !variables.has(&word.text) && !named.has(&word.text);
            let is_between = nth > 0 && nth + 1 < words.len();
            match (word.kind, &*word.text) {
                (WordKind::Quoted, text) => value.extend(["'", text, "'"]),
                (_, "true") if is_truth => value += "1   ",
                (_, "false") if is_truth => value += "0    ",
                _ if matches!(kind, Kind::Names | Kind::Days)
                    && is_between
                    && word.is_any(&super::values::JOINERS) =>
                {
                    value.extend(std::iter::repeat_n(' ', word.at.len()));
                }
                (_, text) => value += text,
            }
        }
        value.truncate(value.trim_end().len());
        let span = self.span_of(words);
        Attribute { name: name.into(), name_span: span, value, span }
    }

    pub fn quoted(&self, name: &str, word: &Word) -> Attribute {
        let (span, name_span) = (self.span(word.inner(self.source)), self.span(word.at.clone()));
        Attribute { name: name.into(), name_span, value: word.text.trim().into(), span }
    }

    /// How many of `words` make an expression.
    pub fn expression_length(&self, words: &[Word]) -> usize {
        Rest { words, is_keyword: &|_| false, declared: self.declared }.length(Kind::Expression)
    }

    /// Reads `coins += 10` and `coins++`.
    pub fn change(&self, words: &[Word]) -> Option<Element> {
        let [variable, sign, amount @ ..] = words else { return None };
        let is_step = sign.is_any(&["++", "--"]) && amount.is_empty();
        let has_amount = sign.is_any(&["+=", "-=", "*=", "/="])
            && !amount.is_empty()
            && self.expression_length(amount) == amount.len();
        if variable.kind != WordKind::Plain || !(is_step || has_amount) {
            return None;
        }
        let gap = |after: usize, next: &Word| " ".repeat(next.at.start - after);
        let mut to = self.attribute("to", Kind::Expression, words);
        to.value = [&variable.text, &*gap(variable.at.end, sign), &sign.text[..1]].concat();
        if is_step {
            to.value = format!("{} {} 1", variable.text, &sign.text[..1]);
        } else {
            let (gap, value) =
                (gap(sign.at.end, &amount[0]), self.attribute("", Kind::Expression, amount).value);
            to.value += &match is_compound(amount) {
                true => format!("{gap}({value})"),
                false => format!("{gap} {value}"),
            };
        }
        let attributes = vec![self.attribute("variable", Kind::Words, &words[..1]), to];
        Some(Element { attributes, ..self.element("set", words) })
    }
}

impl<'a> Attempt<'a> {
    fn next(&self) -> Option<&'a Word<'a>> {
        self.words.get(self.at)
    }

    fn eat(&mut self, keywords: &[&str]) -> bool {
        let is_there = self.next().is_some_and(|word| word.is_any(keywords));
        self.at += usize::from(is_there);
        is_there
    }

    fn has(&self, name: &str) -> bool {
        self.attributes.iter().any(|it| it.name == name)
    }

    /// Reads the whole statement, and returns whether that is all of its words.
    pub fn read(&mut self, head: &Phrase) -> bool {
        self.pieces(&head.template.0) && self.parts()
    }

    pub fn parts(&mut self) -> bool {
        while self.at < self.words.len() {
            let (at, count) = (self.at, self.attributes.len());
            // The colon of `places a, b: 10m apart` starts a part, and others only separate two.
            if !self.part() && !self.eat(&[",", ":"]) {
                return false;
            } else if self.attributes.len() > MAX_ATTRIBUTES {
                self.at = at;
                self.attributes.truncate(count);
                return false;
            }
        }
        true
    }

    fn part(&mut self) -> bool {
        let (at, count, keyword) = (self.at, self.attributes.len(), self.keyword);
        let parts = self.spelling.parts.iter().map(Some);
        parts.chain([None]).any(|part| {
            let is_read = match part.map(|it| &it.template.0[..]) {
                Some([Piece::Keyword { words, .. }, rest @ ..]) if words[0] == "," => {
                    self.pieces(rest)
                }
                Some(pieces) => self.pieces(pieces),
                None => self.general_part(),
            };
            if !is_read {
                (self.at, self.keyword) = (at, keyword);
                self.attributes.truncate(count);
            }
            is_read
        })
    }

    /// An attribute's name, and its value.
    fn general_part(&mut self) -> bool {
        let shape = self.spelling.shape;
        let Some(word) = self.next().filter(|it| it.kind == WordKind::Plain) else { return false };
        let known = attribute_names(shape).find(|name| word.is(name));
        let Some(name) = known.or(shape.has_arguments.then_some(&word.text)) else { return false };
        self.at += 1;
        let has_equals = self.eat(&["="]);
        let is_quoted = self.next().is_some_and(|it| it.kind == WordKind::Quoted);
        let is_value = |it: &Word| {
            it.is_any(&["true", "false", "timed", "0", "1"]) || it.text.starts_with('$')
        };
        let is_read = if is_flag(shape, name)
            && !has_equals
            && !is_quoted
            && !self.next().is_some_and(is_value)
        {
            self.imply(name, "true")
        } else if name == "until" && shape.optional.contains(&"takes") && !is_quoted {
            // It could as well be meant as a test.
            false
        } else {
            self.slot(name, Slot::Value, &[], true)
        };
        if let Some(attribute) = self.attributes.last_mut().filter(|_| is_read) {
            attribute.name_span = self.context.span(word.at.clone());
        }
        is_read
    }

    fn imply(&mut self, name: &str, value: &str) -> bool {
        let span = self.context.span(self.words[self.at - 1].at.clone());
        self.add(Attribute { name: name.into(), name_span: span, value: value.into(), span })
    }

    fn add(&mut self, attribute: Attribute) -> bool {
        let is_new = !self.has(&attribute.name);
        self.attributes.extend(is_new.then_some(attribute));
        is_new
    }

    pub fn pieces(&mut self, pieces: &[Piece]) -> bool {
        let first = self.attributes.len();
        pieces.iter().enumerate().all(|(nth, piece)| match piece {
            Piece::Keyword { words, is_optional } => {
                let is_there = self.eat(words);
                self.keyword = self.keyword.or(is_there.then(|| self.at - 1));
                is_there || *is_optional
            }
            Piece::Slot(name, slot) => {
                let earlier = self.attributes.iter().skip(first).position(|it| it.name == *name);
                let earlier = earlier.map(|at| self.attributes.remove(first + at));
                // After `mood =`, a word in double quotes is one in an expression.
                let is_assigned =
                    *name == "to" && self.words[..self.at].last().is_some_and(|it| it.is("="));
                let is_read = self.slot(name, *slot, &pieces[nth + 1..], !is_assigned);
                if let Some((earlier, later)) =
                    earlier.zip(self.attributes.last_mut()).filter(|_| is_read)
                {
                    let (from, to) = (earlier.span.range(), later.span.range());
                    later.value = earlier.value + &" ".repeat(to.start - from.end) + &later.value;
                    later.span = self.context.span(from.start..to.end);
                }
                is_read
            }
            Piece::Tokens => self.tokens(&pieces[nth + 1..]),
            Piece::Implied(name, value) => self.imply(name, value),
            Piece::End => self.next().is_none(),
        })
    }

    /// Whether `word` starts a part, or is one of the keywords that are `to_come`.
    fn is_keyword(&self, word: &Word, to_come: &[Piece]) -> bool {
        word.is_any(&self.spelling.keywords)
            || to_come
                .iter()
                .any(|it| matches!(it, Piece::Keyword { words, .. } if word.is_any(words)))
    }

    fn slot(&mut self, name: &str, slot: Slot, to_come: &[Piece], may_be_quoted: bool) -> bool {
        let Some(word) = self.next() else { return false };
        let (shape, declared) = (self.spelling.shape, self.context.declared);
        let kind = Kind::of(shape, name);
        if self.at == 0 && word.is_any(&["not", "if"]) {
            return false;
        } else if word.kind == WordKind::Quoted && (may_be_quoted || kind != Kind::Expression) {
            let is_taken =
                matches!(slot, Slot::Word | Slot::Value | Slot::Joined(_) | Slot::Quoted);
            // A line that starts with a quotation is prose that lacks its `>`.
            let is_taken = is_taken && self.at > 0 && self.add(self.context.quoted(name, word));
            self.at += usize::from(is_taken);
            return is_taken;
        }
        let is_keyword = |word: &Word| self.is_keyword(word, to_come);
        let rest = Rest { words: &self.words[self.at..], is_keyword: &is_keyword, declared };
        let one = |fits: bool| usize::from(fits && word.kind == WordKind::Plain);
        let length = match slot {
            // In `generate once` it is no name.
            Slot::Word
                if name == "name" && !shape.required.contains(&name) && shape.name != "plot" =>
            {
                one(!is_keyword(word))
            }
            Slot::Word => one(true),
            Slot::Value => rest.length(kind),
            Slot::Joined(joiner) => rest.joined(joiner),
            Slot::Number => one(word.starts_with_digit()),
            Slot::Percentage => one(word.text.ends_with('%')),
            Slot::Time if rest.is_time() => rest.length(kind),
            Slot::State => one(declared.states.has(&word.text)),
            Slot::Container => {
                one(declared.containers.has(&word.text) && !declared.states.has(&word.text))
            }
            Slot::Time | Slot::Quoted => 0,
        };
        let words = &self.words[self.at..self.at + length];
        let is_read = length > 0 && self.add(self.context.attribute(name, kind, words));
        self.at += if is_read { length } else { 0 };
        is_read
    }

    /// Reads `2 ripe apple`. A word is a state if a colour of the file has it, and else a token's name.
    fn tokens(&mut self, to_come: &[Piece]) -> bool {
        let start = self.at;
        let is_count = |word: &Word| {
            word.kind == WordKind::Plain && word.text.bytes().all(|it| it.is_ascii_digit())
        };
        if self.next().is_some_and(is_count) && self.slot("count", Slot::Number, &[], false) {
            self.eat(&["tokens"]);
        }
        while let Some(word) = self.next().filter(|it| it.kind == WordKind::Plain)
            && word.text.starts_with(|c| Name::allows(c) || c == '$')
            && !self.is_keyword(word, to_come)
            && !word.is_any(&["and", "or"])
        {
            let is_state = self.context.declared.states.has(&word.text);
            if !self.slot(if is_state { "state" } else { "token" }, Slot::Word, &[], false) {
                break;
            }
        }
        self.at > start || self.spelling.shape.name == "token"
    }

    /// The same, for a statement that has only so many words.
    pub fn cut_to(self, length: usize) -> Self {
        Self { words: &self.words[..length], ..self }
    }

    /// The element, as far as it has been read.
    pub fn finish(mut self) -> Element {
        let shape = self.spelling.shape;
        let mut element = self.context.element(shape.name, self.words);
        element.name_span = self.context.span(
            self.words[self.keyword.filter(|&it| it < self.words.len()).unwrap_or(0)].at.clone(),
        );
        self.give_to(&mut element);
        element
    }

    /// Adds its attributes to those of `element`.
    pub fn give_to(&mut self, element: &mut Element) {
        for attribute in self.attributes.drain(..) {
            if attribute.name == TEXT && self.spelling.shape.has_text {
                element.text_span = (!attribute.value.is_empty()).then_some(attribute.span);
                element.text = attribute.value;
            } else {
                element.attributes.push(attribute);
            }
        }
    }
}
