//! Finds the names in a value. Unlike the readers of values, it takes whatever is half typed.

use std::ops::Range;

use petriplot_syntax::plot::{Expression, Name};

use super::Kind::{self, *};
use super::roles::{CONTAINERS, VARIABLES};

/// Where a word stands in a value, and what it can be the name of.
pub type Word = (Range<usize>, &'static [Kind]);

/// The longest stretches of `text` whose characters are all wanted.
pub fn runs(text: &str, is_wanted: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let words = text.split(move |c| !is_wanted(c)).filter(|word| !word.is_empty());
    words.map(|word| range_in(text, word))
}

fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Names, and those such as `sell-${crop}` that are yet to be filled in.
pub fn names(text: &str) -> impl Iterator<Item = Range<usize>> {
    let has_parameter = text.contains('$');
    runs(text, move |c| Name::allows(c) || has_parameter && "${}".contains(c))
}

pub fn is_in_identifier(c: char) -> bool {
    Name::allows(c) && c != '-' && c != '.'
}

/// The word after each `$`.
pub fn parameters(text: &str) -> impl Iterator<Item = Word> {
    let follows_dollar = |word: &Range<usize>| {
        let before = &text[..word.start];
        let before = before.strip_suffix('{').unwrap_or(before);
        (before.len() - before.trim_end_matches('$').len()) % 2 == 1
    };
    runs(text, is_in_identifier).filter(follows_dollar).map(|word| (word, &[Parameter][..]))
}

/// The operands of an expression. Its bare words are of those `kinds`.
pub fn operands(text: &str, kinds: &'static [Kind]) -> Vec<Word> {
    let (mut found, mut at) = (Vec::new(), 0);
    // The depth of parentheses, and that at which a `count(` was opened and its `where` came.
    let (mut depth, mut count, mut is_filter) = (0, None, false);
    while let Some(first) = text[at..].chars().next() {
        let (rest, is_pattern) = (&text[at..], count.is_some() && !is_filter);
        let is_quoted = text[..at].ends_with('\'') && text[..at].matches('\'').count() % 2 == 1;
        let is_in_word = |c| match c {
            '-' => is_pattern || is_quoted,
            '{' | '}' => rest.starts_with('$') || rest.contains("${"),
            _ => c == '$' || Name::allows(c),
        };
        let word = &rest[..rest.len() - rest.trim_start_matches(is_in_word).len()];
        let is_function = rest[word.len()..].trim_start().starts_with('(');
        let kinds: &[Kind] = match (word, first) {
            ("", '(') => {
                depth += 1;
                &[]
            }
            ("", ')') => {
                depth -= 1;
                is_filter &= count.take_if(|it| *it == depth).is_none();
                &[]
            }
            ("", _) => &[],
            _ if is_pattern && text[..at].trim_end_matches([' ', '\'']).ends_with('(') => {
                CONTAINERS
            }
            ("where", _) if is_pattern && !is_quoted => {
                is_filter = true;
                &[]
            }
            _ if is_pattern => &[State, Colour, Token],
            _ if is_quoted => &[Value, Place],
            ("count", _) if is_function => {
                count = Some(depth);
                &[]
            }
            _ if is_function || first.is_ascii_digit() || Expression::reserves(word) => &[],
            _ if is_filter => &[Field],
            _ => kinds,
        };
        found.extend((!kinds.is_empty()).then_some((at..at + word.len(), kinds)));
        at += word.len().max(first.len_utf8());
    }
    found
}

/// The names in a `with`. In a move, that of a field that is set stands for its old value.
pub fn assignments(text: &str, is_move: bool) -> Vec<Word> {
    let mut words = operands(text, VARIABLES);
    let is_set = |word: &Range<usize>| {
        let before = text[..word.start].trim_end();
        let is_outermost = before.matches('(').count() == before.matches(')').count();
        before.is_empty() || before.ends_with(',') && is_outermost
    };
    let set: Vec<&str> =
        words.iter().filter(|it| is_set(&it.0)).map(|it| &text[it.0.clone()]).collect();
    for (word, kinds) in words.iter_mut().filter(|it| it.1 == VARIABLES) {
        if is_set(word) || is_move && set.contains(&&text[word.clone()]) {
            *kinds = &[Field];
        }
    }
    words
}

/// The operands of each expression in braces.
pub fn in_braces(text: &str) -> Vec<Word> {
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once('{') {
        rest = after.strip_prefix('{').unwrap_or(after);
        if rest.len() < after.len() || before.ends_with(['\\', '$']) {
            continue;
        }
        let is_digit = |c: char| c.is_ascii_digit();
        let ends = |&(at, sign): &(usize, &str)| match sign {
            ":" => !(rest[..at].ends_with(is_digit) && rest[at + 1..].starts_with(is_digit)),
            "}" => rest[..at].matches("${").count() == rest[..at].matches('}').count(),
            _ => true,
        };
        let end = rest.match_indices([':', '}', '\n']).find(ends).map_or(rest.len(), |it| it.0);
        // `{time}` is the clock, whatever the plot declares.
        if rest[..end].trim() != "time" || !rest[end..].starts_with('}') {
            found.extend(shifted(operands(&rest[..end], VARIABLES), text.len() - rest.len()));
        }
        rest = &rest[end..];
    }
    found
}

/// The names in `age theatre parked`, `fired enter` or `if gold ge 1`.
pub fn precondition(text: &str) -> Vec<Word> {
    let Some((what, rest)) = text.split_once(' ') else { return Vec::new() };
    let kinds = |index| match (what, index) {
        ("fired", _) => &[Action],
        (_, 0) => CONTAINERS,
        _ => &[State, Colour, Token],
    };
    let words = match what {
        "if" => operands(rest, VARIABLES),
        "time" | "chance" => Vec::new(),
        _ => names(rest).enumerate().map(|(index, word)| (word, kinds(index))).collect(),
    };
    shifted(words, text.len() - rest.len()).collect()
}

fn shifted(words: Vec<Word>, by: usize) -> impl Iterator<Item = Word> {
    words.into_iter().map(move |(word, kinds)| (word.start + by..word.end + by, kinds))
}

/// Finds the parts of a value in its source, which may spell it with escapes, comments or other words.
pub struct Alignment<'a> {
    value: &'a str,
    source: &'a str,
    /// Where each identifier starts in the value and in the source. Empty if the two are the same.
    starts: Vec<(usize, usize)>,
}

impl<'a> Alignment<'a> {
    pub fn new(value: &'a str, source: &'a str) -> Self {
        let (mut starts, mut left) = (Vec::new(), source);
        for word in runs(value, is_in_identifier).take_while(|_| !source.starts_with(value)) {
            let is_same = |it: &Range<usize>| left[it.clone()] == value[word.clone()];
            if let Some(found) = runs(left, is_in_identifier).find(is_same) {
                starts.push((word.start, source.len() - left.len() + found.start));
                left = &left[found.end..];
            }
        }
        Self { value, source, starts }
    }

    /// None if that part of the value is not spelt so in the source.
    pub fn find(&self, part: Range<usize>) -> Option<Range<usize>> {
        let next = self.starts.get(self.starts.partition_point(|it| it.0 < part.start));
        let (in_value, in_source) = next.copied().unwrap_or_default();
        let start = (part.start + in_source).checked_sub(in_value)?;
        let found = start..start + part.len();
        (self.source.get(found.clone()) == Some(&self.value[part])).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(text: &str, words: Vec<Word>) -> String {
        let each = words.into_iter().map(|(word, kinds)| format!("{}:{:?}", &text[word], kinds[0]));
        each.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn an_expression_s_words_are_told_apart() {
        let text = "count(old-bag, 'ripe' where min(w, 2) gt 0)-x and mood == 'up-beat' or count";
        assert_eq!(
            listed(text, operands(text, VARIABLES)),
            "old-bag:Container ripe:State w:Field x:Variable mood:Variable up-beat:Value count:Variable"
        );
        let text = "gold = min(gold, cap), n = 1";
        assert_eq!(
            listed(text, assignments(text, true)),
            "gold:Field gold:Field cap:Variable n:Field"
        );
        assert_eq!(
            listed(text, assignments(text, false)),
            "gold:Field gold:Variable cap:Variable n:Field"
        );
    }

    #[test]
    fn prose_has_names_only_in_braces() {
        let text = r"coins {{a}} \{b\} ${c} {time} {time ge 18:30 and d: {e} coins | f}";
        assert_eq!(listed(text, in_braces(text)), "time:Variable d:Variable e:Variable");
        assert_eq!(
            listed("$$a $b ${c}", parameters("$$a $b ${c}").collect()),
            "b:Parameter c:Parameter"
        );
    }

    #[test]
    fn a_word_is_found_past_escapes() {
        let alignment = Alignment::new("a < b-c", "a &lt; b-c");
        assert_eq!(alignment.find(4..7), Some(7..10));
    }
}
