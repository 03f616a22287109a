//! The values of attributes.

use std::num::IntErrorKind;

use crate::plot::{Expression, Length, Name, Timing, Weight};
use crate::source::Problem;
use crate::source::xml::Attribute;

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
        _ if attribute.value.contains(',') => Err(not_a(attribute, "a number above 0")),
        _ => Expression::parse(attribute).map(Weight::Varying),
    }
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
    let text = &attribute.value;
    let name = |word: &str| {
        let at = word.as_ptr().addr() - text.as_ptr().addr();
        Name::new(word, attribute.part(at..at + word.len()))
    };
    text.split_whitespace().map(name).collect()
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

pub fn length(attribute: &Attribute) -> Result<Length, Problem> {
    length_in(attribute, &attribute.value)
}

fn length_in(attribute: &Attribute, text: &str) -> Result<Length, Problem> {
    let text = text.trim();
    Length::parse(text).map_err(|cause| {
        let at = text.as_ptr().addr() - attribute.value.as_ptr().addr();
        Problem::error(attribute.part(at..at + text.len()), format!("`{text}` {cause}"))
    })
}

pub fn timing(attribute: &Attribute) -> Result<Timing, Problem> {
    let Some((name, rest)) = attribute.value.split_once('(') else {
        return length(attribute).map(Timing::Exactly);
    };
    let name = name.trim_end();
    let Some((_, form)) = Timing::FORMS.iter().find(|&&(known, _)| known == name) else {
        let problem =
            Problem::error(attribute.part(0..name.len()), format!("no distribution `{name}`"));
        return Err(problem.suggest(name, Timing::FORMS.map(|(known, _)| known)));
    };
    let misshapen = || Problem::error(attribute.span, format!("expected `{form}`"));
    let arguments = rest.strip_suffix(')').ok_or_else(misshapen)?.split(',');
    let arguments: Result<Vec<Length>, Problem> =
        arguments.map(|text| length_in(attribute, text)).collect();
    Timing::distribution(name, &arguments?).ok_or_else(misshapen)
}
