//! Pauses between runs, at which a caller is shown the result so far.

use std::ops::Range;
use std::time::Duration;

use crate::host::Context;

/// Rounds grow until they take this long, and no caller is shown results more often.
const INTERVAL: Duration = Duration::from_millis(100);
const FIRST_ROUND: u64 = 16;
const GROWTH: u64 = 4;
/// After showing a result, work goes on for at least so many times as long as that took.
const WORK_PER_PAUSE: u32 = 4;

/// Cuts `runs` into rounds of at most `largest`, and stops when the work is cancelled. Unless
/// `is_watched`, each is as large as it may be.
pub fn rounds(
    mut runs: Range<u64>,
    largest: u64,
    is_watched: bool,
    context: &Context,
) -> impl Iterator<Item = Range<u64>> {
    let (mut size, mut started) = (if is_watched { FIRST_ROUND } else { largest }, None);
    std::iter::from_fn(move || {
        let now = context.host.now();
        if started.replace(now).is_some_and(|started| now - started < INTERVAL) {
            size = size.saturating_mul(GROWTH);
        }
        let round = runs.start..runs.end.min(runs.start.saturating_add(size.min(largest)));
        runs.start = round.end;
        (!round.is_empty() && !context.is_cancelled()).then_some(round)
    })
}

/// Shows partial results to a caller who wants them: the first at once, and the others so seldom
/// that making them does not hold up the work.
pub struct Watcher<'a, R> {
    show: Option<&'a mut dyn FnMut(&R)>,
    due: Duration,
}

impl<'a, R> Watcher<'a, R> {
    pub fn new(show: Option<&'a mut dyn FnMut(&R)>) -> Self {
        Self { show, due: Duration::ZERO }
    }

    pub fn is_watching(&self) -> bool {
        self.show.is_some()
    }

    /// Calls `result` only if one is due.
    pub fn offer(&mut self, context: &Context, result: impl FnOnce() -> R) {
        let before = context.host.now();
        if let Some(show) = self.show.as_mut().filter(|_| before >= self.due) {
            show(&result());
            let after = context.host.now();
            self.due = after + INTERVAL.max((after - before) * WORK_PER_PAUSE);
        }
    }
}
