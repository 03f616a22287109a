//! Where a value that is not in quotes ends, which depends on what kind of value it is.

use super::declared::Declared;
use super::words::{Kind as WordKind, Word};
use crate::plot::grammar::Shape;
use crate::plot::{Clock, WEEKDAYS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, a number, a time or a duration.
    Words,
    /// Text for people, which is written in quotes.
    Prose,
    Path,
    Names,
    /// Days or weekdays, after which a time may come.
    Days,
    Expression,
    /// Names with `and` and `or` between them.
    Logic,
    /// `gold = gold - 1, place = 'pub'`
    Assignments,
    /// `08:00 inn, 12:00 kitchen`
    Stops,
}

impl Kind {
    pub fn of(shape: &Shape, attribute: &str) -> Self {
        match (shape.name, attribute) {
            _ if shape.has_arguments => Self::Words,
            (_, "label" | "phrase" | "text") => Self::Prose,
            (_, "file" | "plot" | "scripts" | "draft") => Self::Path,
            ("retired", "will") => Self::Words,
            ("retired", _)
            | ("for", "in" | "except")
            | ("place", "from")
            | ("at", "place")
            | ("with", "at")
            | ("walking", "to")
            | (
                _,
                "states" | "values" | "items" | "between" | "who" | "names" | "tags" | "intended",
            )
            | (_, "thoughts" | "motivated-by" | "must-follow" | "must-follow-location") => {
                Self::Names
            }
            (_, "days" | "on") => Self::Days,
            ("set", "to") if shape.required.contains(&"variable") => Self::Expression,
            ("value", "is") | (_, "test" | "where" | "weight") => Self::Expression,
            ("point", "after") => Self::Logic,
            (_, "with") => Self::Assignments,
            (_, "stops") => Self::Stops,
            _ => Self::Words,
        }
    }
}

pub const COMPARISONS: [&str; 10] = ["==", "!=", "<", "<=", ">", ">=", "lt", "le", "gt", "ge"];
pub const JOINERS: [&str; 3] = [",", "and", "or"];
/// The last few are none, and are let through so that the reader of expressions can say so.
const OPERATORS: [&str; 8] = ["and", "or", "=", "&&", "||", "mod", "div", "eq"];
const ARITHMETIC: [char; 5] = ['+', '-', '*', '/', '%'];

fn is_operator(word: &Word) -> bool {
    word.is_any(&COMPARISONS) || word.is_any(&OPERATORS)
}

fn wants_operand(word: &Word) -> bool {
    let is_percentage = word.starts_with_digit() && word.text.ends_with('%');
    is_operator(word)
        || word.is("not")
        || (word.kind == WordKind::Plain && word.text.ends_with(ARITHMETIC) && !is_percentage)
}

/// The words from which a value starts, and what may end it.
pub struct Rest<'a> {
    pub words: &'a [Word<'a>],
    pub is_keyword: &'a dyn Fn(&Word) -> bool,
    pub declared: &'a Declared,
}

impl Rest<'_> {
    /// How many words a value of this kind has. 0 if there is none.
    pub fn length(&self, kind: Kind) -> usize {
        match kind {
            Kind::Words | Kind::Prose | Kind::Path => self.run(false),
            Kind::Logic => self.run(true),
            Kind::Names => self.names(|_| false),
            Kind::Days => self.names(|word| {
                let is_first = word.at == self.words[0].at;
                is_time_of_day(&word.text) || !(is_first || is_day(&word.text))
            }),
            Kind::Expression => self.expression(0),
            Kind::Assignments => self.assignments(),
            Kind::Stops => self.stops(),
        }
    }

    fn is_plain(&self, at: usize) -> bool {
        self.words.get(at).is_some_and(|it| it.kind == WordKind::Plain)
    }

    fn starts_part(&self, at: usize) -> bool {
        let counts_times = || self.words.get(at + 1).is_some_and(|it| it.is("times"));
        (self.is_keyword)(&self.words[at]) || (self.words[at].starts_with_digit() && counts_times())
    }

    fn run(&self, has_logic: bool) -> usize {
        if !self.is_plain(0) {
            return 0;
        }
        let ends = |at: &usize| {
            let (before, word) = (&self.words[at - 1], &self.words[*at]);
            let number_follows = self.words.get(at + 1).is_some_and(Word::starts_with_digit);
            // The unit of `from 2 days`, and not the start of `from 08:00 days 2`.
            let is_unit = before.text.bytes().all(|it| it.is_ascii_digit())
                && word.is_any(&["day", "days"])
                && !number_follows;
            word.kind == WordKind::Quoted
                || word.is_any(&[",", ":", "->"])
                || (self.starts_part(*at) && !wants_operand(before) && !is_unit)
                || (word.is_any(&JOINERS) && !has_logic && !number_follows)
        };
        (1..self.words.len()).find(ends).unwrap_or(self.words.len())
    }

    fn names(&self, ends: impl Fn(&Word) -> bool) -> usize {
        let mut length = 0;
        for (at, word) in self.words.iter().enumerate() {
            if at > 0 && word.is_any(&[",", "and", ".."]) && !(self.is_keyword)(word) {
                continue;
            } else if !self.is_plain(at)
                || ends(word)
                || (at > 0 && (self.starts_part(at) || word.is("or")))
            {
                break;
            }
            length = at + 1;
        }
        length
    }

    /// Names that must have a comma or `joiner` between them, since a new test may follow.
    pub fn joined(&self, joiner: &str) -> usize {
        let is_name = |at: usize| {
            let Declared { tests, variables, .. } = self.declared;
            self.is_plain(at)
                && !self.words[at].is_any(&["not", "if"])
                && !tests.has(&self.words[at].text)
                && !variables.has(&self.words[at].text)
        };
        let mut length = usize::from(self.is_plain(0));
        while length > 0 && is_name(0) {
            let is = |at: usize, word| self.words.get(at).is_some_and(|it| it.is(word));
            let next = length + usize::from(is(length, ","));
            let next = next + usize::from(is(next, joiner));
            let ends_well = self
                .words
                .get(next + 1)
                .is_none_or(|it| it.is_any(&JOINERS) || it.is(":") || (self.is_keyword)(it));
            if next == length || !is_name(next) || self.starts_part(next) || !ends_well {
                break;
            }
            length = next + 1;
        }
        length
    }

    /// Where the expression ends that starts at `from`: before two operands would meet.
    fn expression(&self, from: usize) -> usize {
        let mut is_open = true;
        for (at, word) in self.words.iter().enumerate().skip(from) {
            let Declared { tests, variables, .. } = self.declared;
            let goes_on = match word.kind {
                WordKind::Sign => is_operator(word) && at > from,
                WordKind::Quoted => is_open,
                WordKind::Plain
                    if tests.has(&word.text) && !variables.has(&word.text) && is_open =>
                {
                    false
                }
                WordKind::Plain => {
                    is_open
                        || is_operator(word)
                        || word.text.starts_with(ARITHMETIC)
                        || word.text.starts_with('(')
                }
            };
            if !goes_on {
                return at;
            }
            is_open = wants_operand(word);
        }
        self.words.len()
    }

    fn assignments(&self) -> usize {
        let mut length = self.expression(0);
        while length > 0
            && let [comma, _, equals, ..] = &self.words[length..]
            && comma.is(",")
            && equals.is("=")
            && self.is_plain(length + 1)
        {
            length = self.expression(length + 1);
        }
        length
    }

    fn stops(&self) -> usize {
        let starts_part = |at: usize| self.words.get(at).is_none_or(|it| (self.is_keyword)(it));
        let ends = |&at: &usize| match self.words[at].is(",") {
            true => starts_part(at + 1),
            false => !self.is_plain(at),
        };
        (0..self.words.len()).find(ends).unwrap_or(self.words.len())
    }

    /// Whether a time starts here, and not the name of an action.
    pub fn is_time(&self) -> bool {
        let [word, rest @ ..] = self.words else { return false };
        let is_parameter =
            |name: &str| name.trim_matches(['{', '}']).chars().all(unicode_ident::is_xid_continue);
        let is_length = word.starts_with_digit() && Clock::default().parse_time(&word.text).is_ok();
        word.kind == WordKind::Plain
            && (is_length
                || is_time_of_day(&word.text)
                || word.text.contains('(')
                || word.text.strip_prefix('$').is_some_and(is_parameter)
                || (word.is("day")
                    && rest
                        .first()
                        .is_some_and(|it| it.starts_with_digit() || it.text.starts_with('$')))
                || self.declared.waits.has(&word.text))
    }
}

/// Whether it is meant as a day, a weekday or a range of them.
fn is_day(word: &str) -> bool {
    let word = word.to_lowercase();
    let first = word.split('-').next().unwrap_or_default();
    word.starts_with(|c: char| c.is_ascii_digit() || c == '$')
        || ["weekdays", "weekend", "weekends"].contains(&first)
        || WEEKDAYS.iter().any(|day| *day == first || day[..3] == *first)
}

fn is_time_of_day(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let is_hour = word.contains([':', '.']) || word.ends_with("am") || word.ends_with("pm");
    (word.starts_with(|c: char| c.is_ascii_digit()) && is_hour)
        || word == "noon"
        || word == "midnight"
}

/// Whether `x -= value` needs parentheses around `value` when it is written with `-`.
pub fn is_compound(value: &[Word]) -> bool {
    let [only] = value else { return true };
    let mut depth = 0;
    only.text.char_indices().any(|(at, c)| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        at > 0 && depth == 0 && ARITHMETIC.contains(&c)
    })
}
