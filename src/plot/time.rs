//! The clock, and durations, times and distributions as they are written and shown.
//! All of it is whole-number arithmetic, so that rounding to steps is exact.

use chrono::{NaiveTime, TimeDelta, Timelike};

/// A step's number, or a number of steps.
pub type Step = i64;

/// No story runs longer.
pub const MAX_STEPS: Step = u32::MAX as Step;

/// Later than any step, and safe to add to.
pub const NEVER: Step = Step::MAX / 4;

const SECOND: i64 = 1000;
pub(super) const UNITS: [(i64, &[&str]); 5] = [
    (86_400 * SECOND, &["d", "day", "days"]),
    (3600 * SECOND, &["h", "hr", "hrs", "hour", "hours"]),
    (60 * SECOND, &["m", "min", "mins", "minute", "minutes"]),
    (SECOND, &["s", "sec", "secs", "second", "seconds"]),
    (1, &["ms"]),
];
const DAY: i64 = UNITS[0].0;

/// A duration or a time as written, before the clock gives it a number of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// A bare number, in thousandths of a step.
    Steps(i64),
    Milliseconds(i64),
    /// What the clock shows, in milliseconds since the first midnight.
    OnTheClock(i64),
}

impl Length {
    /// Reads a duration or a time. The error is the cause, worded to follow the text.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim().to_lowercase();
        if text.starts_with('-') {
            return Err("is below zero");
        }
        if text.contains(',') {
            return Err("has a comma; write a decimal point, and no thousands separator");
        }
        let text = text.replace("a.m.", "am").replace("p.m.", "pm");
        let length = if text.contains(':') || text.ends_with("am") || text.ends_with("pm") {
            clock_time(&text).map(Self::OnTheClock)
        } else {
            scaled(&text, 1000).map(Self::Steps).or_else(|| duration(&text).map(Self::Milliseconds))
        };
        length.ok_or("is not a duration (90s, 30m, 1h30m, 2d, a number of steps) or a time (16:00)")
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
        let (number, rest) = text.split_at(text.find(char::is_alphabetic)?);
        let (word, rest) =
            rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let &(unit, _) =
            UNITS.iter().find(|(unit, words)| *unit < last_unit && words.contains(&word))?;
        total = total.saturating_add(scaled(number.trim(), unit)?);
        if rest.is_empty() {
            return Some(total);
        }
        (text, last_unit) = (rest, unit);
    }
}

fn clock_time(text: &str) -> Option<i64> {
    if let Some((day, time)) = text.strip_prefix("day ").and_then(|rest| rest.split_once(' ')) {
        let days_before = day.parse::<u32>().ok()?.checked_sub(1)?;
        return Some(i64::from(days_before) * DAY + clock_time(time.trim())?);
    }
    let (digits, half) = text.split_at(text.find(['a', 'p']).unwrap_or(text.len()));
    let (hours, rest) = digits.trim().split_once(':').unwrap_or((digits.trim(), "00"));
    let hours = i64::from(hours.parse::<u32>().ok()?);
    let hours = match (half, hours) {
        ("", _) => hours,
        ("am", 1..=12) => hours % 12,
        ("pm", 1..=12) => hours % 12 + 12,
        _ => return None,
    };
    // The hours may run past midnight, so chrono reads the rest. It would take `4:5` and `:60`.
    let rest = if rest.len() == 2 { format!("00:{rest}:00") } else { format!("00:{rest}") };
    let time = NaiveTime::parse_from_str(&rest, "%H:%M:%S%.f").ok()?;
    let exact =
        rest.len() >= 8 && time.nanosecond() < 1_000_000_000 && time.nanosecond() % 1_000_000 == 0;
    exact.then(|| hours * UNITS[1].0 + (time - NaiveTime::MIN).num_milliseconds())
}

/// How long a wait is, or how that is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Timing {
    Exactly(Length),
    Uniform { from: Length, to: Length },
    Normal { mean: Length, sd: Length },
    Triangular { from: Length, mode: Length, to: Length },
    Exponential { mean: Length },
}

impl Timing {
    pub const FORMS: [(&str, &str); 4] = [
        ("uniform", "uniform(from, to)"),
        ("normal", "normal(mean, sd)"),
        ("triangular", "triangular(from, mode, to)"),
        ("exponential", "exponential(mean)"),
    ];

    pub fn distribution(name: &str, arguments: &[Length]) -> Option<Self> {
        Some(match (name, arguments) {
            ("uniform", &[from, to]) => Self::Uniform { from, to },
            ("normal", &[mean, sd]) => Self::Normal { mean, sd },
            ("triangular", &[from, mode, to]) => Self::Triangular { from, mode, to },
            ("exponential", &[mean]) => Self::Exponential { mean },
            _ => return None,
        })
    }
}

/// Step *n* happens at `start + n * step`, both in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    pub start: i64,
    pub step: i64,
}

impl Default for Clock {
    fn default() -> Self {
        Self { start: 0, step: 60 * SECOND }
    }
}

impl Clock {
    /// With a start and a step no longer than this, every step's time fits an `i64`.
    pub const LONGEST_STEP: i64 = 20 * DAY;
    pub const LATEST_START: i64 = 1_000_000 * DAY;

    /// A step's length in ticks: microseconds, in which every [`Length`] is whole.
    pub fn ticks_per_step(self) -> i128 {
        i128::from(self.step) * 1000
    }

    /// The ticks from the start to `length`; below zero for a time before the start.
    pub fn ticks(self, length: Length) -> i128 {
        match length {
            Length::Steps(thousandths) => i128::from(thousandths) * i128::from(self.step),
            Length::Milliseconds(ms) => i128::from(ms) * 1000,
            Length::OnTheClock(ms) => i128::from(ms - self.start) * 1000,
        }
    }

    /// The first step that is not before `length`, or none for a time before the start.
    pub fn steps(self, length: Length) -> Option<Step> {
        let ticks = u128::try_from(self.ticks(length)).ok()?;
        Some(ticks.div_ceil(self.ticks_per_step() as u128).min(NEVER as u128) as Step)
    }

    /// What the clock shows in `step`, no finer than it ever needs: `16:05`, `day 2 01:30:15`.
    pub fn time(self, step: Step) -> String {
        let ms = self.step.saturating_mul(step).saturating_add(self.start);
        let ticks_in = |unit: i64| self.start % unit == 0 && self.step % unit == 0;
        let format = match (ticks_in(60 * SECOND), ticks_in(SECOND)) {
            (true, _) => "%H:%M",
            (_, true) => "%H:%M:%S",
            _ => "%H:%M:%S%.3f",
        };
        let time = (NaiveTime::MIN + TimeDelta::milliseconds(ms % DAY)).format(format);
        if ms < DAY { time.to_string() } else { format!("day {} {time}", ms / DAY + 1) }
    }

    /// So many steps as an author would write them: `1h30m`.
    pub fn duration(self, steps: Step) -> String {
        let mut ms = self.step.saturating_mul(steps);
        let mut text = String::new();
        for (unit, words) in UNITS {
            if ms >= unit || (steps == 0 && text.is_empty() && self.step % unit == 0) {
                text += &format!("{}{}", ms / unit, words[0]);
                ms %= unit;
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_authors_write() {
        for (text, length) in [
            ("7", Length::Steps(7000)),
            ("2.5", Length::Steps(2500)),
            ("90s", Length::Milliseconds(90_000)),
            ("1h30m", Length::Milliseconds(5_400_000)),
            ("1.5 h", Length::Milliseconds(5_400_000)),
            ("1 hour 30 min", Length::Milliseconds(5_400_000)),
            ("16:00:30", Length::OnTheClock(57_630_000)),
            ("4:00 PM", Length::OnTheClock(57_600_000)),
            ("12am", Length::OnTheClock(0)),
            ("25:30", Length::OnTheClock(91_800_000)),
            ("day 2 01:30", Length::OnTheClock(91_800_000)),
        ] {
            assert_eq!(Length::parse(text), Ok(length), "{text}");
        }
    }

    #[test]
    fn refuses_what_could_be_misread() {
        let texts =
            ["", "m", "1h30", "30m1h", "0,5", "-3", "16:60", "16:5", "13pm", "1e3", "1:00:60"];
        for text in texts {
            assert!(Length::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn what_is_shown_reads_back_as_the_same_step() {
        for (start, step) in [(0, 60_000), (82_800_000, 90_000), (500, 250), (0, DAY)] {
            let clock = Clock { start, step };
            for n in [0, 1, 59, 1441, MAX_STEPS / 2] {
                for text in [clock.time(n), clock.duration(n)] {
                    assert_eq!(clock.steps(Length::parse(&text).unwrap()), Some(n), "{text}");
                }
            }
        }
    }
}
