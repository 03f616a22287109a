//! The values that `--sweep` gives a parameter.

use std::str::FromStr;

use petriplot_syntax::plot::{Clock, Length};

/// The most settings that one command plays.
const MAX_SETTINGS: usize = 1000;

/// Numbers in a range are counted in millionths, so that no step is lost to rounding.
const ONE: i64 = 1_000_000;

/// A parameter, and the values to try it at.
///
/// It parses from `brawl=5m,10m,1h`, in which a value may be a range: `5m..20m/5m`, or `1..4`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sweep {
    /// The parameter's name.
    pub parameter: String,
    /// Each as `--set` takes it.
    pub values: Vec<String>,
}

/// Every combination of the sweeps' values, as parameters with a value each. With no sweep there
/// is one, which is empty.
pub fn settings(sweeps: &[Sweep]) -> Result<Vec<Vec<(&str, &str)>>, String> {
    let count = sweeps.iter().fold(1, |count, it| it.values.len().saturating_mul(count));
    match sweeps {
        [_, _, _, ..] => return Err("--sweep takes one or two parameters".into()),
        [a, b] if a.parameter == b.parameter => {
            return Err(format!("`{}` is swept twice", a.parameter));
        }
        _ if count == 0 => return Err("a sweep needs at least one value".into()),
        _ if count > MAX_SETTINGS => {
            return Err(format!("--sweep makes {count} settings; the most is {MAX_SETTINGS}"));
        }
        _ => {}
    }
    let mut settings = vec![Vec::new()];
    for Sweep { parameter, values } in sweeps {
        let each = settings.iter().flat_map(|earlier| {
            values.iter().map(|value| [&earlier[..], &[(&**parameter, &**value)]].concat())
        });
        settings = each.collect();
    }
    Ok(settings)
}

impl FromStr for Sweep {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORM: &str = "expected NAME=A,B,C or NAME=FROM..TO/STEP, such as brawl=5m..20m/5m";
        let (parameter, list) = text.split_once('=').ok_or(FORM)?;
        // The commas in `uniform(5m, 9m)` part nothing.
        let mut depth = 0;
        let parts = list.split(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        });
        let mut values: Vec<String> = Vec::new();
        for part in parts.map(str::trim) {
            let more = match part.split_once("..") {
                Some((from, rest)) => range(from, rest)?,
                None if part.is_empty() => return Err(FORM.into()),
                None => vec![part.into()],
            };
            if let Some(repeated) = more.iter().find(|value| values.contains(value)) {
                return Err(format!("`{repeated}` comes twice"));
            }
            values.extend(more);
        }
        Ok(Self { parameter: parameter.trim().into(), values })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Number,
    Percent,
    Duration,
    Time,
}

impl Unit {
    fn read(text: &str) -> Result<(Self, i64), String> {
        let text = text.trim();
        let (unit, digits) =
            text.strip_suffix('%').map_or((Self::Number, text), |it| (Self::Percent, it));
        match (digits.parse::<f64>(), Length::parse(text)) {
            (Ok(number @ -1e9..=1e9), _) => Ok((unit, (number * ONE as f64).round() as i64)),
            (_, Ok(Length::Milliseconds(ms))) => Ok((Self::Duration, ms)),
            (_, Ok(Length::OnTheClock(ms))) => Ok((Self::Time, ms)),
            _ => Err(format!("`{text}` is not a number, a duration or a time")),
        }
    }

    fn show(self, value: i64) -> String {
        match self {
            Self::Number => (value as f64 / ONE as f64).to_string(),
            Self::Percent => Self::Number.show(value) + "%",
            Self::Duration => Length::Milliseconds(value).to_string(),
            Self::Time => Length::OnTheClock(value).to_string(),
        }
    }
}

/// An amount, in millionths for a number or a percentage, and else in milliseconds.
type Amount = (Unit, i64);

/// `16.00..17.00` may be times or numbers, and the step tells which.
fn ends(from: &str, to: &str, step: Option<Amount>) -> Result<(Amount, Amount), String> {
    let plain = (Unit::read(from)?, Unit::read(to)?);
    let times = [from, to].map(|text| Clock::default().parse_time(text));
    let [Ok(Length::OnTheClock(first)), Ok(Length::OnTheClock(last))] = times else {
        return Ok(plain);
    };
    let is_whole = |(unit, value): Amount| unit == Unit::Number && value % ONE == 0;
    match step {
        Some((Unit::Duration, _)) => Ok(((Unit::Time, first), (Unit::Time, last))),
        _ if is_whole(plain.0) && step.is_none_or(is_whole) => {
            Err("these could be times or numbers; write 16:00..17:00/30m or 16..17".into())
        }
        _ => Ok(plain),
    }
}

fn range(from: &str, rest: &str) -> Result<Vec<String>, String> {
    let (to, step) = rest.split_once('/').map_or((rest, None), |(to, step)| (to, Some(step)));
    let step = step.map(Unit::read).transpose()?;
    let ((first_unit, from), (unit, to)) = ends(from, to, step)?;
    let (step_unit, step) = match step {
        Some(step) => step,
        None if unit == Unit::Number && from % ONE == 0 && to % ONE == 0 => (unit, ONE),
        None => return Err("this range needs a step, as in 5m..20m/5m or 0.1..0.5/0.1".into()),
    };
    let between = if unit == Unit::Time { Unit::Duration } else { unit };
    if (first_unit != unit && from != 0) || step_unit != between {
        Err("the ends and the step of a range need the same kind of unit".into())
    } else if step <= 0 || from > to {
        Err("a range goes upwards, by a step above 0".into())
    } else if (to - from) / step >= MAX_SETTINGS as i64 {
        Err(format!("this range has more than {MAX_SETTINGS} values"))
    } else {
        Ok((0..=(to - from) / step).map(|index| unit.show(from + index * step)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_of_times_may_be_written_with_dots() {
        let values = |text: &str| text.parse::<Sweep>().map(|it| it.values.join(" "));
        assert_eq!(values("t=16.00..17.00/30m").unwrap(), "16:00 16:30 17:00");
        assert_eq!(values("p=0.10..0.30/0.10").unwrap(), "0.1 0.2 0.3");
        for text in ["t=16.00..17.00", "t=16.00..18.00/1"] {
            assert!(values(text).unwrap_err().contains("times or numbers"), "{text}");
        }
    }

    #[test]
    fn reads_lists_and_ranges() {
        for (text, values) in [
            ("x=uniform(1, 3), 7", "uniform(1, 3)|7"),
            ("x=-1..2", "-1|0|1|2"),
            ("x=0.1..0.3/0.1,1", "0.1|0.2|0.3|1"),
            ("x=10%..30%/10%", "10%|20%|30%"),
            ("x=30m..1h40m/30m", "30m|1h|1h30m"),
            ("x=16:00..17:00/30m", "16:00|16:30|17:00"),
        ] {
            assert_eq!(Sweep::from_str(text).unwrap().values.join("|"), values);
        }
        for text in ["x", "x=", "x=1,1", "x=5m..9m", "x=5m..9m/1", "x=3..1", "x=1..5/0", "x=1..1e9"]
        {
            assert!(Sweep::from_str(text).is_err(), "{text}");
        }
    }
}
