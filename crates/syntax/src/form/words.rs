//! Splits a line into words, signs and quoted texts. A word processor's quotes, dashes and arrows
//! become the plain ones here.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It runs on through all that it has in parentheses or braces.
    Plain,
    Sign,
    Quoted,
}

#[derive(Clone, Debug)]
pub struct Word<'a> {
    pub kind: Kind,
    /// Straightened or, if it is quoted, what the quotes hold.
    pub text: Cow<'a, str>,
    pub at: Range<usize>,
}

impl Word<'_> {
    /// Whether it is that keyword or sign. Case does not count, since word processors change it.
    pub fn is(&self, keyword: &str) -> bool {
        self.kind != Kind::Quoted && self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn is_any(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| self.is(keyword))
    }

    pub fn starts_with_digit(&self) -> bool {
        self.kind == Kind::Plain && self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Where its text stands: inside the quotes, if it has any.
    pub fn inner(&self, source: &str) -> Range<usize> {
        let written = &source[self.at.clone()];
        match self.kind {
            Kind::Quoted => {
                let inside = written.strip_prefix(is_double_quote).unwrap_or(written);
                let start = self.at.end - inside.len();
                start..start + inside.strip_suffix(is_double_quote).unwrap_or(inside).len()
            }
            Kind::Plain | Kind::Sign => self.at.clone(),
        }
    }
}

/// The words of one line.
#[derive(Default)]
pub struct Words<'a> {
    pub words: Vec<Word<'a>>,
    /// From its `//` to the end of the line.
    pub comment: Option<Range<usize>>,
    /// A quote or a bracket that is still open at the end of the line.
    pub unclosed: Option<Range<usize>>,
}

/// Longer ones first.
const SIGNS: [&str; 14] =
    ["->", "+=", "-=", "*=", "/=", "==", "!=", "<=", ">=", "++", ",", "=", "<", ">"];

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}' | '\u{2060}' | '\u{FEFF}')
}

pub fn is_double_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„')
}

fn is_dash(c: char) -> bool {
    matches!(c, '-' | '‐' | '‑' | '‒' | '–' | '—' | '−')
}

pub(crate) fn straightened(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut straight = String::new();
    for c in text.chars() {
        match c {
            '‘' | '’' | '‚' => straight.push('\''),
            '≤' => straight += "<=",
            '≥' => straight += ">=",
            '≠' => straight += "!=",
            '→' => straight += "->",
            _ if is_dash(c) => straight.push('-'),
            _ if is_space(c) => straight.push(' '),
            _ => straight.push(c),
        }
    }
    straight.into()
}

/// Splits `source[line]`, and stops after `most` words.
pub fn split(source: &str, line: Range<usize>, most: usize) -> Words<'_> {
    let mut found = Words::default();
    let mut at = line.start;
    while found.words.len() < most {
        let rest = source[at..line.end].trim_start_matches(is_space);
        let start = line.end - rest.len();
        if rest.is_empty() {
            break;
        } else if rest.starts_with("//") && (start > at || at == line.start) {
            found.comment = Some(start..line.end);
            break;
        }
        let before = &source[line.start..start];
        let (kind, text, length, open) = if rest.starts_with(is_double_quote) {
            let (text, length, is_closed) = quoted(rest);
            (Kind::Quoted, text.into(), length, (!is_closed).then_some(0))
        } else if let Some((sign, length)) = sign(before, rest) {
            (Kind::Sign, sign.into(), length, None)
        } else {
            let (length, open) = plain(&source[line.start..line.end], start - line.start);
            (Kind::Plain, with_single_quotes(straightened(&rest[..length])), length, open)
        };
        at = start + length;
        found.unclosed = found.unclosed.or(open.map(|open| start + open..at));
        found.words.push(Word { kind, text, at: start..at });
    }
    found
}

/// The sign that `rest` starts with, and its length there.
fn sign(before: &str, rest: &str) -> Option<(&'static str, usize)> {
    let first = rest.chars().next()?;
    if first.is_alphanumeric() {
        return None;
    }
    let (length, after) = (first.len_utf8(), &rest[first.len_utf8()..]);
    let is_digit = |c: char| c.is_ascii_digit();
    let ends_here = |after: &str| after.is_empty() || after.starts_with(is_space);
    match first {
        '≤' => Some(("<=", length)),
        '≥' => Some((">=", length)),
        '≠' => Some(("!=", length)),
        '→' => Some(("->", length)),
        '…' if before.ends_with(is_digit) => Some(("..", length)),
        ':' => {
            let is_sign =
                ends_here(after) || (after.starts_with(is_digit) && !before.ends_with(is_digit));
            is_sign.then_some((":", 1))
        }
        // Not the `..` of a path.
        '.' if after.starts_with('.') => {
            let follows_value = before.ends_with(|c: char| c.is_alphanumeric() || c == '}');
            (follows_value || ends_here(&after[1..])).then_some(("..", 2))
        }
        _ if is_dash(first) => match after.chars().next()? {
            '>' => Some(("->", length + 1)),
            '=' => Some(("-=", length + 1)),
            '-' if ends_here(&after[1..]) => Some(("--", length + 1)),
            _ => None,
        },
        _ => SIGNS.into_iter().find(|sign| rest.starts_with(sign)).map(|sign| (sign, sign.len())),
    }
}

/// The length of the word at `start` of `line`, and where in it a bracket is left open.
fn plain(line: &str, start: usize) -> (usize, Option<usize>) {
    let (rest, mut depth, mut opened) = (&line[start..], 0_usize, 0);
    for (at, c) in rest.char_indices() {
        if depth == 0 {
            let (before, after) = line.split_at(start + at);
            if at > 0 && (is_space(c) || is_double_quote(c) || sign(before, after).is_some()) {
                return (at, None);
            }
            opened = at;
        }
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    (rest.trim_end_matches(is_space).len(), (depth > 0).then_some(opened))
}

/// An expression has its words in single quotes, and ink in double ones: `count(bag, "key")`.
fn with_single_quotes(word: Cow<'_, str>) -> Cow<'_, str> {
    match word.contains(is_double_quote) && !word.contains('{') {
        true => word.replace(is_double_quote, "'").into(),
        false => word,
    }
}

/// What the quotes at the start of `rest` hold, their length, and whether they are closed.
/// `""` stands for a quote, and `"#10"` for the character of that number.
pub fn quoted(rest: &str) -> (String, usize, bool) {
    let mut chars = rest.char_indices().peekable();
    let opening = chars.next().map_or('"', |it| it.1);
    let (mut text, mut depth, mut has_straight_end) = (String::new(), 0, None);
    while let Some((at, c)) = chars.next() {
        let after = &rest[at + c.len_utf8()..];
        let closes = match (opening, c) {
            (_, '"') if after.starts_with('"') => {
                chars.next();
                false
            }
            (_, '"') => match numbered(after) {
                Some((c, length)) => {
                    text.push(c);
                    chars.nth(length - 1);
                    continue;
                }
                None => true,
            },
            // Between straight quotes the curly ones are text, unless no straight one follows.
            ('"', '”') => !*has_straight_end.get_or_insert_with(|| after.contains('"')),
            ('„', '“') => true,
            (_, '“') if opening != '"' => {
                depth += 1;
                false
            }
            (_, '”') => {
                depth -= 1;
                depth < 0
            }
            _ => false,
        };
        if closes {
            return (text, at + c.len_utf8(), true);
        }
        text.push(c);
    }
    (text, rest.len(), false)
}

/// Reads `#10"`.
fn numbered(text: &str) -> Option<(char, usize)> {
    let digits = text.strip_prefix('#')?;
    let length = digits.bytes().take(8).position(|it| it == b'"')?;
    Some((char::from_u32(digits[..length].parse().ok()?)?, length + 2))
}

/// `text` in quotes that [`quoted`] reads back.
pub fn quote(text: &str) -> String {
    let mut written = String::from('"');
    for c in text.chars() {
        match c {
            '"' => written += "\"\"",
            _ if c.is_control() => _ = write!(written, "\"#{}\"", u32::from(c)),
            _ => written.push(c),
        }
    }
    written + "\""
}
