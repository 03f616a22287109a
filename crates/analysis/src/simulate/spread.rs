//! Shares numbered runs among the threads.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use crate::host::Context;

/// Batches grow until they take about this long, so that an interrupt is soon noticed.
const BATCH_TIME: Duration = Duration::from_millis(4);
const LARGEST_BATCH: u64 = 4096;

/// Each thread makes a worker and has it `play` batches. A batch that is begun is finished, so an
/// interrupt leaves no gap in the numbers, and the error is that of the first run to fail.
pub fn spread<W: Send, E: Send>(
    runs: Range<u64>,
    context: &Context,
    worker: impl Fn() -> W + Sync,
    play: impl Fn(&mut W, Range<u64>) -> Result<(), E> + Sync,
) -> Result<Vec<W>, E> {
    let (next, has_failed) = (AtomicU64::new(runs.start), AtomicBool::new(false));
    let results = context.host.map(vec![(); context.host.threads()], |()| {
        let (mut worker, mut size) = (worker(), 1);
        while !context.is_cancelled() && !has_failed.load(Relaxed) {
            let (first, started) = (next.fetch_add(size, Relaxed), context.host.now());
            if first >= runs.end {
                break;
            }
            let end = runs.end.min(first + size);
            if let Err(error) = play(&mut worker, first..end) {
                has_failed.store(true, Relaxed);
                return Err((first, error));
            }
            context.add_runs(end - first);
            size = if context.host.now() - started < BATCH_TIME { size * 2 } else { size / 2 };
            size = size.clamp(1, LARGEST_BATCH);
        }
        Ok(worker)
    });
    let (mut workers, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(worker) => workers.push(worker),
            Err(error) => errors.push(error),
        }
    }
    errors.into_iter().min_by_key(|&(first, _)| first).map_or(Ok(workers), |(_, error)| Err(error))
}
