//! Reads a text: braces, emphasis, paragraphs and escapes.

use std::ops::Range;

use super::{Piece, Setting, Text};
use crate::plot::Expression;
use crate::source::{Problem, Span};

/// Of braces, and of emphasis within one pair of them.
const MAX_NESTING: usize = 8;

/// What a backslash before it makes plain.
const ESCAPABLE: [char; 5] = ['*', '\\', '{', '}', '|'];

impl Text {
    /// `span` starts where the first character of `source` that is no space stands.
    pub fn parse(source: &str, span: Span, setting: Setting) -> Result<Self, Problem> {
        let source = match setting {
            Setting::Line => source.trim_matches(is_space),
            Setting::Argument => source,
        };
        Parser { source, at: 0, span, setting }.text(0)
    }
}

fn is_space(c: char) -> bool {
    c.is_ascii_whitespace()
}

struct Parser<'a> {
    source: &'a str,
    at: usize,
    span: Span,
    setting: Setting,
}

/// A text that is being read.
#[derive(Default)]
struct Pieces {
    pieces: Vec<Piece>,
    /// The runs of stars that wait for their like: the index of each, and its length.
    open: Vec<(usize, usize)>,
}

impl Parser<'_> {
    fn rest(&self) -> &str {
        &self.source[self.at..]
    }

    /// The span may end at an escape of XML. What comes after that is reported at the start.
    fn span_of(&self, range: Range<usize>) -> Span {
        if range.end <= self.span.range().len() { self.span.part(range) } else { self.span }
    }

    fn eat(&mut self, start: &str) -> bool {
        let found = self.rest().starts_with(start);
        self.at += if found { start.len() } else { 0 };
        found
    }

    fn eat_while(&mut self, is_wanted: impl Fn(char) -> bool) -> Range<usize> {
        let start = self.at;
        self.at = self.source.len() - self.rest().trim_start_matches(is_wanted).len();
        start..self.at
    }

    /// Reads to the end or, inside braces, to the next `|` or `}`.
    fn text(&mut self, depth: usize) -> Result<Text, Problem> {
        let (mut text, is_line) = (Pieces::default(), self.setting == Setting::Line);
        let ends = |rest: &str| depth > 0 && rest.starts_with(['|', '}']);
        if depth > 0 {
            self.eat_while(is_space);
        }
        while let Some(c) = self.rest().chars().next().filter(|_| !ends(self.rest())) {
            if self.eat("{{") || self.eat("}}") {
                text.add(c);
            } else if c == '{' {
                text.pieces.push(self.braces(depth)?);
            } else if c == '*' && is_line {
                self.stars(&mut text);
            } else if is_space(c) {
                let spaces = &self.source[self.eat_while(is_space)];
                let breaks = spaces.replace("\r\n", "\n").matches(['\n', '\r']).count();
                match breaks {
                    _ if ends(self.rest()) => {}
                    _ if !is_line => spaces.chars().for_each(|space| text.add(space)),
                    0 | 1 => text.add(' '),
                    _ => text.end_paragraph(),
                }
            } else {
                self.at += c.len_utf8();
                let escaped = self.rest().chars().next().filter(|it| ESCAPABLE.contains(it));
                let escaped = escaped.filter(|_| c == '\\');
                self.at += usize::from(escaped.is_some());
                text.add(escaped.unwrap_or(c));
            }
        }
        Ok(joined(text.pieces))
    }

    /// As in Markdown, stars open emphasis before a word and close it after one. Others are stars.
    fn stars(&mut self, text: &mut Pieces) {
        let run = self.eat_while(|c| c == '*');
        let is_word = |c: char| !c.is_whitespace();
        let closes = self.source[..run.start].ends_with(is_word);
        let mut left = run.len();
        while let Some((start, stars)) = text.open.pop_if(|it| closes && it.1 <= left) {
            let inner = joined(text.pieces.split_off(start + 1));
            text.pieces[start] = Piece::Emphasis(stars, inner);
            left -= stars;
        }
        if left > 0 {
            if left <= 3 && self.rest().starts_with(is_word) && text.open.len() < MAX_NESTING {
                text.open.push((text.pieces.len(), left));
            }
            text.pieces.push(Piece::Words("*".repeat(left)));
        }
    }

    fn braces(&mut self, depth: usize) -> Result<Piece, Problem> {
        let opening = self.span_of(self.at..self.at + 1);
        let unclosed = || {
            Problem::error(opening, "this `{` is never closed")
                .hint("a value is shown as {coins}; for a brace itself, write `{{`")
        };
        if depth == MAX_NESTING {
            let message = format!("braces nest more than {MAX_NESTING} deep");
            return Err(Problem::limit(opening, message));
        }
        let start = self.at + 1;
        self.at = start + end_of_expression(&self.source[start..]).ok_or_else(unclosed)?;
        let source = &self.source[start..self.at];
        if source.trim().is_empty() {
            return Err(Problem::error(opening, "there is no value in these braces")
                .hint("for the braces themselves, write `{{}}`"));
        }
        let straight = crate::form::straightened(source);
        let value =
            Expression::parse(&straight, self.span_of(start..self.at)).map_err(|problem| {
                problem.hint(
                    "braces hold an expression, as in {coins} or {coins == 1: coin | coins}; \
                     for a brace itself, write `{{`",
                )
            })?;
        if self.eat("}") {
            return Ok(if source.trim() == "time" { Piece::Time } else { Piece::Value(value) });
        }
        self.eat(":");
        let then = self.text(depth + 1)?;
        let otherwise = if self.eat("|") { self.text(depth + 1)? } else { Text::default() };
        if self.rest().starts_with('|') {
            let bar = self.span_of(self.at..self.at + 1);
            return Err(Problem::error(bar, "a test in braces has two texts to choose from")
                .hint("for a third, put another test in the second: {a: one | {b: two | three}}"));
        }
        self.eat("}").then_some(Piece::Either { test: value, then, otherwise }).ok_or_else(unclosed)
    }
}

/// Where the `}` or the `:` stands. A colon between digits belongs to a time.
fn end_of_expression(text: &str) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit();
    let in_time =
        |at: usize| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    let (at, end) = text.match_indices(['{', '}', ':']).find(|it| it.1 != ":" || !in_time(it.0))?;
    (end != "{").then_some(at)
}

impl Pieces {
    fn add(&mut self, c: char) {
        let is_after_stars = self.open.last().is_some_and(|it| it.0 + 1 == self.pieces.len());
        match self.pieces.last_mut() {
            Some(Piece::Words(words)) if !is_after_stars => words.push(c),
            _ => self.pieces.push(Piece::Words(c.into())),
        }
    }

    /// Emphasis does not run on into the next.
    fn end_paragraph(&mut self) {
        self.open.clear();
        self.pieces.push(Piece::Paragraph);
    }
}

fn joined(mut pieces: Vec<Piece>) -> Text {
    pieces.dedup_by(|next, kept| {
        let (Piece::Words(next), Piece::Words(kept)) = (next, kept) else { return false };
        kept.push_str(next);
        true
    });
    Text(pieces)
}
