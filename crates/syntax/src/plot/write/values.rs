//! The values of attributes, spelt as the reader takes them.

use std::fmt::{self, Display, Formatter};

use crate::plot::expression::{CALL, COMPARISON, NEGATIVE, NOT};
use crate::plot::time::UNITS;
use crate::plot::{Expression, Length, Name, Timing, Weight};

impl Display for Name {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Display for Length {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Steps(count) => {
                // Bare, `16.25` could be read as a time.
                let unit = if count % 1000 == 0 { "" } else { " steps" };
                write!(f, "{}{}{unit}", count / 1000, thousandths(count))
            }
            Self::Milliseconds(0) => f.write_str("0s"),
            Self::Milliseconds(mut ms) => UNITS.iter().try_for_each(|&(unit, words)| {
                let count = ms / unit;
                ms %= unit;
                if count > 0 { write!(f, "{count}{}", words[0]) } else { Ok(()) }
            }),
            Self::OnTheClock(ms) => {
                let (hours, minutes, seconds) = (ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60);
                if hours >= 24 {
                    write!(f, "day {} ", hours / 24 + 1)?;
                }
                write!(f, "{:02}:{minutes:02}", hours % 24)?;
                if ms % 60_000 > 0 { write!(f, ":{seconds:02}{}", thousandths(ms)) } else { Ok(()) }
            }
        }
    }
}

/// The decimals of so many thousandths, if there are any.
fn thousandths(count: i64) -> String {
    format!(".{:03}", count % 1000).trim_end_matches('0').trim_end_matches('.').into()
}

impl Display for Timing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (name, lengths) = match *self {
            Self::Exactly(length) => return length.fmt(f),
            Self::Uniform { from, to } => ("uniform", vec![from, to]),
            Self::Normal { mean, sd } => ("normal", vec![mean, sd]),
            Self::Triangular { from, mode, to } => ("triangular", vec![from, mode, to]),
            Self::Exponential { mean } => ("exponential", vec![mean]),
        };
        let has_units = lengths.iter().any(|length| !matches!(length, Length::Steps(_)));
        let spelt = lengths.iter().map(|length| match length.to_string() {
            text if has_units && text != "0" && Length::is_bare(&text) => text + " steps",
            text => text,
        });
        write!(f, "{name}({})", spelt.collect::<Vec<_>>().join(", "))
    }
}

impl Display for Weight {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(weight) => weight.fmt(f),
            // A bare number would be read as a fixed weight, which cannot be 0.
            Self::Varying(constant) if constant.to_string().parse::<i64>().is_ok() => {
                write!(f, "({constant})")
            }
            Self::Varying(weight) => weight.fmt(f),
        }
    }
}

/// With no more parentheses than it needs, and no sign that XML must escape.
impl<Variable: Display> Display for Expression<Variable> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(i64::MIN) => write!(f, "({} - 1)", -i64::MAX),
            Self::Number(number) => number.fmt(f),
            Self::Variable(variable) => variable.fmt(f),
            Self::Negative(inner) => write!(f, "-{}", Operand(inner, NEGATIVE)),
            Self::Absolute(inner) => write!(f, "abs({inner})"),
            Self::Not(inner) => write!(f, "not {}", Operand(inner, NOT)),
            Self::Binary(operator, sides) => {
                let (spelling, tightness) = (operator.spellings()[0], operator.tightness());
                if tightness == CALL {
                    return write!(f, "{spelling}({}, {})", sides[0], sides[1]);
                }
                let left = Operand(&sides[0], tightness + u8::from(tightness == COMPARISON));
                write!(f, "{left} {spelling} {}", Operand(&sides[1], tightness + 1))
            }
        }
    }
}

/// An expression, and how tightly it must bind to go without parentheses.
struct Operand<'a, Variable>(&'a Expression<Variable>, u8);

impl<Variable: Display> Display for Operand<'_, Variable> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let tightness = match self.0 {
            Expression::Binary(operator, _) => operator.tightness(),
            Expression::Not(_) => NOT,
            Expression::Number(_) | Expression::Negative(_) => NEGATIVE,
            Expression::Variable(_) | Expression::Absolute(_) => CALL,
        };
        if tightness < self.1 { write!(f, "({})", self.0) } else { self.0.fmt(f) }
    }
}
