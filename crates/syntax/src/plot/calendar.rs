//! Times that come round again: daily and weekly windows, and the next time that the clock shows.

use std::ops::RangeInclusive;

use super::Length;

pub const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The names that an expression can use without declaring them.
pub const CALENDAR_NAMES: [&str; 5] = ["day", "weekday", "hour", "minute", "time"];

/// When a window or a routine applies. The default is every day.
#[derive(Clone, Debug, Default)]
pub struct Recurrence {
    /// Its `days`, counted from 1. Empty for all.
    pub days: Vec<RangeInclusive<i64>>,
    /// Its `on`, as indices of [`WEEKDAYS`]. Empty for all.
    pub weekdays: Vec<usize>,
    /// Its `every`, in place of a day. Such rounds are counted from the start of the story.
    pub every: Option<Length>,
}

/// A `<time>` that recurs. Its ends are times of day, or else durations within a round.
#[derive(Clone, Debug)]
pub struct Window {
    pub recurrence: Recurrence,
    pub reached: Option<Length>,
    pub before: Option<Length>,
}

/// The value of a `from` or an `until`.
#[derive(Clone, Copy, Debug)]
pub enum Moment {
    /// When the clock next shows this time of day, in milliseconds since midnight.
    Next(i64),
    /// A time with its day.
    Once(Length),
}
