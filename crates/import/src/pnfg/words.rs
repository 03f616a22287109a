//! The lexer: splits a game's text into names, strings and signs.

use petriplot_syntax::source::{FileId, Problem, Span};
use unicode_ident::is_xid_continue;

/// Longer ones come first, so that the longest matches.
const SIGNS: [&str; 24] = [
    "++", "--", "+?", "-?", "==", "!=", "<=", ">=", "&&", "||", "(", ")", "{", "}", ",", ";", ".",
    "+", "-", "^", "=", "<", ">", "!",
];

/// An instruction of two words takes some 400 bytes.
const MAX_WORDS: usize = 2_000_000;

/// With its quotes or its `$`. The last word of a file is empty.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// The length of the name or number that `text` starts with.
pub fn name_length(text: &str) -> usize {
    text.find(|c| !is_xid_continue(c)).unwrap_or(text.len())
}

pub fn split(text: &str, file: FileId) -> Result<Vec<Word<'_>>, Problem> {
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let at = text.len() - rest.len();
        let span = |length| Span::new(file, at..at + length);
        let length = match first {
            '/' if rest.starts_with("//") => {
                rest = rest[rest.find(['\r', '\n']).unwrap_or(rest.len())..].trim_start();
                continue;
            }
            '"' => string_length(rest, span(rest.len()))?,
            '$' if name_length(&rest[1..]) > 0 => 1 + name_length(&rest[1..]),
            _ if is_xid_continue(first) => name_length(rest),
            _ => match SIGNS.iter().find(|&sign| rest.starts_with(sign)) {
                Some(sign) => sign.len(),
                None => return Err(stray(first, span(first.len_utf8()))),
            },
        };
        if words.len() == MAX_WORDS {
            let message = format!("the game has more than {MAX_WORDS} names, strings and signs");
            return Err(Problem::limit(span(length), message));
        }
        words.push(Word { text: &rest[..length], span: span(length) });
        rest = rest[length..].trim_start();
    }
    let end = text.trim_end().len();
    words.push(Word { text: "", span: Span::new(file, end..end) });
    Ok(words)
}

fn string_length(text: &str, span: Span) -> Result<usize, Problem> {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, c)) = characters.next() {
        match c {
            '"' => return Ok(at + 1),
            '\r' | '\n' => break,
            '\\' if !matches!(characters.next(), Some((_, '"' | '\\' | 'n' | '$'))) => {
                let problem = Problem::error(span.part(at..at + 1), "this `\\` escapes nothing");
                return Err(problem.hint(r#"the escapes are \" \\ \$ and \n"#));
            }
            _ if (c.is_control() && c != '\t') || matches!(c, '\u{FFFE}' | '\u{FFFF}') => {
                let message = format!("a string cannot have `{}` in it", c.escape_debug());
                return Err(Problem::error(span.part(at..at + c.len_utf8()), message));
            }
            _ => {}
        }
    }
    Err(Problem::error(span.part(0..1), "this string is not closed")
        .hint("a string ends on its line; write one for each paragraph"))
}

fn stray(c: char, span: Span) -> Problem {
    let problem = Problem::error(span, format!("`{}` means nothing here", c.escape_debug()));
    match c {
        '/' | '#' | '*' => problem.hint("a comment runs from `//` to the end of the line"),
        '\'' | '“' | '”' => problem.hint("text stands between straight double quotes"),
        '&' | '|' => problem.hint(format!("write `{c}{c}`")),
        '$' => problem.hint("a name follows it, as in `$item`"),
        _ => problem,
    }
}
