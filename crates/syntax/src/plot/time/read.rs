//! Parses durations and times as people write them. An error is worded to follow the quoted text.

use chrono::{NaiveTime, Timelike};

use super::{Clock, DAY, Length, SECOND, UNITS};

const HOUR: i64 = UNITS[1].0;
const MINUTE: i64 = UNITS[2].0;

impl Length {
    /// Reads a duration or a time, where a bare number is always one of steps.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = plain(text);
        if text.starts_with('-') {
            return Err("is below zero");
        }
        let steps = text.strip_suffix("steps").or(text.strip_suffix("step")).unwrap_or(&text);
        let length = (scaled(steps.trim_end(), 1000).map(Self::Steps))
            .or_else(|| duration(&text).map(Self::Milliseconds))
            .or_else(|| day_and_time(&text).map(Self::OnTheClock));
        length.ok_or(if text.contains(',') {
            "has a comma; write a decimal point, and no thousands separator"
        } else if text.starts_with("day") && text.ends_with("midnight") {
            "could be at either end of that day; write 00:00 or 24:00"
        } else {
            "is not a duration (90s, 30m, 1h30m, 2d, a number of steps) or a time (16:00)"
        })
    }

    /// As `parse`, where whole steps are expected, so that `1.30` is unlikely to be meant as a
    /// number.
    pub fn parse_duration(text: &str) -> Result<Self, &'static str> {
        match dotted_time(text.trim()) {
            Some(_) => Err("could be hours and minutes, or steps; write it like 1h30m or 2 steps"),
            None => Self::parse(text),
        }
    }

    /// Whether the text is a number with no unit.
    pub fn is_bare(text: &str) -> bool {
        scaled(text.trim(), 1000).is_some()
    }
}

impl Clock {
    /// Reads a time on this clock, or a duration since its start.
    pub fn parse_time(self, text: &str) -> Result<Length, &'static str> {
        let text = plain(text);
        if let Some(ms) = dotted_time(&text) {
            return Ok(Length::OnTheClock(ms));
        }
        if text.len() == 4 && text.starts_with('0') && text.bytes().all(|it| it.is_ascii_digit()) {
            return Err(
                "could be a time of day, or a number of steps; write it like 09:30 or 930 steps",
            );
        }
        let length = Length::parse(&text)?;
        // These are durations to some, and times of day to others.
        let (number, minutes) = text.split_once('h').unwrap_or((&text, ""));
        let as_time = match length {
            Length::Steps(_) if text.contains('.') => {
                scaled(&text, HOUR).map(|ms| ms / HOUR * HOUR)
            }
            Length::Milliseconds(_) if minutes.is_empty() => dotted_time(number.trim_end()),
            Length::Milliseconds(ms) if Length::is_bare(minutes) => Some(ms),
            _ => None,
        };
        let first_hour = self.start / HOUR * HOUR;
        match as_time {
            Some(ms) if self.start > 0 && (first_hour..DAY).contains(&ms) => {
                Err("could be a time of day, or a duration since the start; \
                    write it like 16:30, or like 16h30m or 17 steps")
            }
            _ => Ok(length),
        }
    }

    /// Reads the time at which a clock starts.
    pub fn parse_start(text: &str) -> Result<Length, &'static str> {
        match Self::default().parse_time(text)? {
            Length::OnTheClock(DAY) if plain(text).ends_with("midnight") => {
                Ok(Length::OnTheClock(0))
            }
            length => Ok(length),
        }
    }
}

/// In lower case, with single spaces and no dots in `a.m.`.
fn plain(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    match text.strip_suffix(".m.").or(text.strip_suffix(".m")) {
        Some(rest) if rest.ends_with(['a', 'p']) => format!("{rest}m"),
        _ => text,
    }
}

/// `number` times `unit`, if that is whole.
fn scaled(number: &str, unit: i64) -> Option<i64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|c| c.is_ascii_digit()) {
        return None;
    }
    let scale = 10_i128.checked_pow(fraction.len().try_into().ok()?)?;
    // What overflows is far past the longest story, and is refused as that.
    let value = digits.parse().unwrap_or(i128::MAX).saturating_mul(unit.into());
    (value % scale == 0).then(|| (value / scale).try_into().unwrap_or(i64::MAX))
}

fn duration(mut text: &str) -> Option<i64> {
    let (mut total, mut last_unit) = (0_i64, i64::MAX);
    loop {
        let Some(letter) = text.find(char::is_alphabetic) else {
            // `1h30` and `2m15` leave out the next unit down.
            let unit = [(HOUR, MINUTE), (MINUTE, SECOND)].iter().find(|it| it.0 == last_unit)?.1;
            let count = digits(text.trim_start()).filter(|&count| count < 60)?;
            return Some(total.saturating_add(count * unit));
        };
        let (number, rest) = text.split_at(letter);
        let (word, rest) =
            rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let week = (7 * DAY, &["w", "week", "weeks"][..]);
        let mut units = [week].into_iter().chain(UNITS);
        let (unit, _) = units.find(|(unit, words)| *unit < last_unit && words.contains(&word))?;
        total = total.saturating_add(scaled(number.trim(), unit)?);
        if rest.is_empty() {
            return Some(total);
        }
        (text, last_unit) = (rest.strip_prefix(" and ").unwrap_or(rest), unit);
    }
}

fn digits(text: &str) -> Option<i64> {
    text.parse::<u32>().ok().filter(|_| !text.starts_with('+')).map(i64::from)
}

fn day_and_time(text: &str) -> Option<i64> {
    let Some(rest) = text.strip_prefix("day").map(str::trim_start) else {
        // `midnight` is the end of the first day, not its start.
        return if matches!(text, "midnight" | "12 midnight") { Some(DAY) } else { time(text) };
    };
    let (day, rest) = rest.split_once(' ').unwrap_or((rest, "00:00"));
    let days_before = digits(day.trim_end_matches(',')).filter(|&day| day > 0)? - 1;
    Some(days_before * DAY + time(rest.strip_prefix("at ").unwrap_or(rest))?)
}

/// `16.30`, which could also be a number.
fn dotted_time(text: &str) -> Option<i64> {
    let (hours, _) = text.split_once('.')?;
    time(text).filter(|_| hours.len() <= 2 && Length::is_bare(text))
}

fn time(text: &str) -> Option<i64> {
    if matches!(text, "noon" | "12 noon" | "midday") {
        return Some(12 * HOUR);
    }
    let (numbers, half) = text.split_at(text.find(['a', 'p']).unwrap_or(text.len()));
    let numbers = match numbers.contains(':') {
        true => numbers.trim_end().to_owned(),
        false => numbers.trim_end().replacen('.', ":", 2),
    };
    let on_the_hour = (!half.is_empty()).then_some((numbers.as_str(), "00"));
    let (hours, rest) = numbers.split_once(':').or(on_the_hour)?;
    let hours = match (half, digits(hours)?) {
        ("", hours) => hours,
        ("am", hours @ 1..=12) => hours % 12,
        ("pm", hours @ 1..=12) => hours % 12 + 12,
        _ => return None,
    };
    // The hours may run past midnight, so chrono reads the rest. It would take `4:5` and `:60`.
    let rest = if rest.len() == 2 { format!("00:{rest}:00") } else { format!("00:{rest}") };
    let time = NaiveTime::parse_from_str(&rest, "%H:%M:%S%.f").ok()?;
    let exact =
        rest.len() >= 8 && time.nanosecond() < 1_000_000_000 && time.nanosecond() % 1_000_000 == 0;
    exact.then(|| hours * HOUR + (time - NaiveTime::MIN).num_milliseconds())
}

#[cfg(test)]
mod tests {
    use super::*;

    const AFTERNOON: Clock = Clock { start: 15 * HOUR, step: MINUTE };

    #[test]
    fn reads_durations() {
        for (texts, length) in [
            (&["7", "7 steps", "7 Step"][..], Length::Steps(7000)),
            (&["2.5", "2.50 steps"], Length::Steps(2500)),
            (&["90s", "1m30"], Length::Milliseconds(90 * SECOND)),
            (&["1h30m", "1h30", "1.5 h", "1 hour and 30 min"], Length::Milliseconds(90 * MINUTE)),
            (&["2 weeks", "1w7d"], Length::Milliseconds(14 * DAY)),
        ] {
            for text in texts {
                assert_eq!(Length::parse_duration(text), Ok(length), "{text}");
                assert_eq!(AFTERNOON.parse_time(text), Ok(length), "{text}");
            }
        }
    }

    #[test]
    fn reads_times() {
        for (texts, minutes) in [
            (&["16:30", "16.30", "16.30.00", "4.30pm", "4:30 PM", "4.30 p.m."][..], 990),
            (&["12am", "0.00", "day 1"], 0),
            (&["noon", "12 Noon", "midday", "12pm"], 720),
            (&["midnight", "24:00", "day 2"], 1440),
            (&["25:30", "25.30", "day 2 01:30", "Day 2, 1.30am", "day 2 at 1.30"], 1530),
            (&["day 4 noon", "day4 12:00"], 5040),
        ] {
            for text in texts {
                let time = Length::OnTheClock(minutes * MINUTE);
                assert_eq!(AFTERNOON.parse_time(text), Ok(time), "{text}");
            }
        }
        assert_eq!(Clock::parse_start("Midnight"), Ok(Length::OnTheClock(0)));
    }

    #[test]
    fn refuses_what_could_be_misread() {
        let never = ["", "m", "1h60", "1d6", "30m1h", "0,5", "-3", "16:60", "16:5", "13pm", "1e3"];
        for text in never.into_iter().chain(["1:00:60", "day 0", "day 2 5", "day 2 midnight"]) {
            assert!(Length::parse(text).is_err(), "{text}");
        }
        for text in ["16.5", "16.0", "16.75", "16h30", "16.30h"] {
            assert!(AFTERNOON.parse_time(text).is_err(), "{text}");
            assert_eq!(Clock::default().parse_time(text), Length::parse(text), "{text}");
        }
        assert!(Length::parse_duration("1.30").is_err());
    }
}
