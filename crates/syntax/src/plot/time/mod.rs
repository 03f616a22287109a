//! The clock, and durations, times and distributions as they are kept and shown.
//! All of it is whole-number arithmetic, so that rounding to steps is exact.

mod read;

use chrono::{NaiveTime, TimeDelta};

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
/// In milliseconds.
pub const DAY: i64 = UNITS[0].0;

/// A duration or a time as written, before the clock gives it a number of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// A bare number, in thousandths of a step.
    Steps(i64),
    Milliseconds(i64),
    /// What the clock shows, in milliseconds since the first midnight.
    OnTheClock(i64),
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
    /// Whether it is a duration, and not a time of day.
    pub fn is_duration(self) -> bool {
        let (first, last) = match self {
            Self::Exactly(it) | Self::Normal { mean: it, .. } => (it, it),
            Self::Exponential { mean } => (mean, mean),
            Self::Uniform { from, to } | Self::Triangular { from, to, .. } => (from, to),
        };
        [first, last].iter().all(|length| !matches!(length, Length::OnTheClock(_)))
    }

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
