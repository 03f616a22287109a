//! Timelines, with a lane for each person or container: of one play, or of the whole plot.

mod axis;
mod chart;
mod grips;
mod lanes;
mod play;
mod record;
mod whole;

pub use play::play;
pub use whole::{Sample, whole};

/// A timeline with more rows is too large to read.
const MAX_ROWS: usize = 600;
/// The time axis is never shorter, in a plot that has a clock.
const FEWEST_STEPS: i64 = 60;

/// What both timelines are told.
pub struct Settings<'a> {
    /// Of the whole picture, in pixels.
    pub width: f64,
    /// Only the actions whose names start so are shown.
    pub prefix: &'a str,
    /// See [`super::DrawOptions::editing`].
    pub is_for_editing: bool,
}
