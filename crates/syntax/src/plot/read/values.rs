//! The values of attributes.

use std::num::IntErrorKind;

use crate::plot::{Clock, Expression, Length, Name, Timing, Weight};
use crate::source::xml::Attribute;
use crate::source::{Problem, Span};

pub fn not_a(attribute: &Attribute, what: &str) -> Problem {
    let Attribute { name, value, span, .. } = attribute;
    let problem = Problem::error(*span, format!("`{name}` is {what}, not `{value}`"));
    match value.contains(',') {
        true => problem.hint("write a decimal point, and no thousands separator"),
        false => problem,
    }
}

pub fn whole(attribute: &Attribute) -> Result<i64, Problem> {
    attribute.value.parse().map_err(|cause: std::num::ParseIntError| match cause.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
            not_a(attribute, "a whole number of at most 64 bits")
        }
        _ => not_a(attribute, "a whole number"),
    })
}

pub fn count(attribute: &Attribute) -> Result<u32, Problem> {
    match attribute.value.parse::<u32>() {
        Ok(count @ 1..) => Ok(count),
        Err(cause) if *cause.kind() == IntErrorKind::PosOverflow => {
            let message = format!("`{}` can be at most {}", attribute.name, u32::MAX);
            Err(Problem::limit(attribute.span, message))
        }
        Ok(0) if attribute.name == "count" => {
            Err(not_a(attribute, "at least 1").hint("to test that there is none, use <lacks>"))
        }
        _ => Err(not_a(attribute, "a whole number from 1 up")),
    }
}

pub fn priority(attribute: &Attribute) -> Result<i32, Problem> {
    attribute.value.parse().map_err(|_| not_a(attribute, "a whole number of at most 32 bits"))
}

pub fn probability(attribute: &Attribute) -> Result<f64, Problem> {
    let p = match attribute.value.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => attribute.value.parse(),
    };
    match p {
        Ok(p @ 0.0..=1.0) => Ok(p),
        Ok(p @ 1.0..=100.0) => {
            Err(not_a(attribute, "from 0 to 1").hint(format!("did you mean `{p}%`?")))
        }
        _ => Err(not_a(attribute, "a probability from 0 to 1")),
    }
}

pub fn weight(attribute: &Attribute) -> Result<Weight, Problem> {
    let is_word = attribute.value.starts_with(char::is_alphabetic);
    match attribute.value.parse::<f64>() {
        // Sums and quotients of weights in this range stay finite and above 0.
        Ok(weight @ 1e-100..=1e100) => Ok(Weight::Fixed(weight)),
        Ok(_) if !is_word => Err(not_a(attribute, "a number above 0")),
        // A decimal comma, where no function has one.
        _ if attribute.value.contains(',') && !attribute.value.contains('(') => {
            Err(not_a(attribute, "a number above 0"))
        }
        _ => match expression(attribute)? {
            // A fraction such as 1/3, which would leave the action never ready.
            weight if attribute.value.contains('/') && weight.as_constant() == Some(0) => {
                Err(Problem::error(attribute.span, format!("`{weight}` rounds down to 0"))
                    .hint("write a fraction as a decimal, such as 0.5"))
            }
            weight => Ok(Weight::Varying(weight)),
        },
    }
}

pub fn expression(attribute: &Attribute) -> Result<Expression<Name>, Problem> {
    Expression::parse(&attribute.value, attribute.span)
}

pub fn boolean(attribute: &Attribute) -> Result<bool, Problem> {
    match attribute.value.as_str() {
        "1" => Ok(true),
        "0" => Ok(false),
        _ => one_of(&[("true", true), ("false", false)])(attribute),
    }
}

pub fn one_of<T: Copy>(words: &[(&str, T)]) -> impl Fn(&Attribute) -> Result<T, Problem> {
    |Attribute { name, value, span, .. }| {
        let found = words.iter().find(|(word, _)| word == value);
        found.map(|&(_, meaning)| meaning).ok_or_else(|| {
            Problem::error(*span, format!("`{name}` cannot be `{value}`"))
                .suggest(value, words.iter().map(|&(word, _)| word))
        })
    }
}

/// Names with spaces between them.
pub fn names(attribute: &Attribute) -> Vec<Name> {
    attribute
        .value
        .split_whitespace()
        .map(|word| Name::new(word, span_of(attribute, word)))
        .collect()
}

/// The items of a list that may have commas as well as spaces between them.
pub(super) fn items(attribute: &Attribute) -> impl Iterator<Item = (&str, Span)> {
    let items = attribute.value.split(|c: char| c == ',' || c.is_whitespace());
    items.filter(|item| !item.is_empty()).map(|item| (item, span_of(attribute, item)))
}

pub fn check_name(Name { text, span, .. }: &Name) -> Result<(), Problem> {
    let problem = match text.chars().find(|&c| !Name::allows(c)) {
        Some(' ') => Problem::error(*span, "a name cannot have a space in it"),
        Some(c) => {
            Problem::error(*span, format!("a name cannot have `{}` in it", c.escape_debug()))
        }
        None if text.is_empty() => Problem::error(*span, "this name is empty"),
        None if text.split('.').any(str::is_empty) => {
            Problem::error(*span, "a `.` stands between two names")
        }
        None => return Ok(()),
    };
    Err(problem.hint("use letters, digits, `-` and `_`; free text goes in `label`"))
}

/// A duration, or a time that cannot be taken for one.
pub fn length(attribute: &Attribute) -> Result<Length, Problem> {
    length_in(attribute, &attribute.value, Length::parse_duration)
}

/// A time on `clock`, or a duration since its start.
pub fn time(attribute: &Attribute, clock: Clock) -> Result<Length, Problem> {
    length_in(attribute, &attribute.value, |text| clock.parse_time(text))
}

pub fn start(attribute: &Attribute) -> Result<Length, Problem> {
    length_in(attribute, &attribute.value, Clock::parse_start)
}

fn length_in(
    attribute: &Attribute,
    text: &str,
    parse: impl Fn(&str) -> Result<Length, &'static str>,
) -> Result<Length, Problem> {
    parse(text)
        .map_err(|cause| Problem::error(span_of(attribute, text), format!("`{text}` {cause}")))
}

pub(super) fn span_of(attribute: &Attribute, part: &str) -> Span {
    let at = part.as_ptr().addr() - attribute.value.as_ptr().addr();
    attribute.part(at..at + part.len())
}

/// A wait for a time on `clock` or, with none, for an age.
pub fn timing(attribute: &Attribute, clock: Option<Clock>) -> Result<Timing, Problem> {
    let Some((name, rest)) = attribute.value.split_once('(') else {
        let length = clock.map_or_else(|| length(attribute), |clock| time(attribute, clock));
        return length.map(Timing::Exactly);
    };
    let name = name.trim_end();
    let Some((_, form)) = Timing::FORMS.iter().find(|&&(known, _)| known == name) else {
        let problem =
            Problem::error(attribute.part(0..name.len()), format!("no distribution `{name}`"));
        return Err(problem.suggest(name, Timing::FORMS.map(|(known, _)| known)));
    };
    let misshapen = || Problem::error(attribute.span, format!("expected `{form}`"));
    let texts = rest.strip_suffix(')').ok_or_else(misshapen)?.split(',').map(str::trim);
    let argument = |(index, text)| {
        length_in(attribute, text, |text| match (name, index, clock) {
            ("exponential", ..) | ("normal", 1, _) => Length::parse(text),
            (_, _, Some(clock)) => clock.parse_time(text),
            ("uniform", ..) => Length::parse_duration(text),
            _ => Length::parse(text),
        })
    };
    let lengths: Vec<Length> = texts.clone().enumerate().map(argument).collect::<Result<_, _>>()?;
    let timing = Timing::distribution(name, &lengths).ok_or_else(misshapen)?;
    // In `uniform(1, 2h)` the 1 could be a step or an hour. Only 0 is the same in every unit.
    let arguments = || texts.clone().zip(&lengths);
    let bare =
        arguments().find(|(text, it)| matches!(it, Length::Steps(1..)) && Length::is_bare(text));
    match (bare, arguments().find(|(_, it)| !matches!(it, Length::Steps(_)))) {
        (Some((bare, _)), Some((other, _))) => {
            let message = format!("`{bare}` needs a unit, since it stands beside `{other}`");
            Err(Problem::error(span_of(attribute, bare), message)
                .hint(format!("such as `{bare}m`, `{bare}h` or `{bare} steps`")))
        }
        _ => Ok(timing),
    }
}
