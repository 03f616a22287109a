//! What one piece of long work is given: a host, its limits, a way to be cancelled, and a listener.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::Host;

const USUAL_TIME: Duration = Duration::from_secs(60);
const USUAL_MEMORY: usize = 1 << 30;
const TIME_BETWEEN_REPORTS: Duration = Duration::from_millis(100);

/// Where long work runs, how much it may spend, and who hears of its progress.
///
/// Work that meets a limit, or is cancelled, returns what it has found so far. The time counts
/// afresh for each call, so one context can serve many.
#[derive(Clone)]
pub struct Context {
    #[doc(hidden)]
    pub host: Arc<dyn Host>,
    #[doc(hidden)]
    pub time: Duration,
    #[doc(hidden)]
    pub memory: usize,
    /// Set from outside for as long as the whole process holds more memory than it may.
    #[doc(hidden)]
    pub is_memory_full: Arc<AtomicBool>,
    cancel: Cancel,
    meter: Arc<Meter>,
}

/// Stops long work, from any thread or from a listener. Clones share one switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

/// How far long work has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being counted.
    pub unit: Unit,
    /// How many so far. A search that starts over counts from 0 again.
    pub done: u64,
    /// How many there are to be, where that is known.
    pub total: Option<u64>,
}

/// What [`Progress`] counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// States that a search has stored.
    #[default]
    States,
    /// Simulated plays.
    Runs,
    /// Stories that a drama manager learns from.
    Rehearsals,
}

#[derive(Default)]
struct Meter {
    states: AtomicUsize,
    runs: AtomicU64,
    /// Set while runs are being counted, to their kind and to their total if that is known.
    expected_runs: Mutex<Option<(Unit, Option<u64>)>>,
    /// In milliseconds of the host's clock.
    next_report: AtomicU64,
    listener: Option<Box<dyn Fn(Progress) + Send + Sync>>,
}

impl Context {
    /// With a minute and 1 GiB.
    pub fn new(host: impl Host + 'static) -> Self {
        let (is_memory_full, cancel, meter) = Default::default();
        Self {
            host: Arc::new(host),
            time: USUAL_TIME,
            memory: USUAL_MEMORY,
            is_memory_full,
            cancel,
            meter,
        }
    }

    /// How long a search may take. `Duration::MAX` is no limit.
    #[must_use]
    pub fn time_limit(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// How many bytes a search may hold.
    #[must_use]
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory: bytes, ..self }
    }

    /// The work stops soon after `cancel` is switched on.
    #[must_use]
    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Has `listener` called about ten times a second, on any of the working threads.
    #[must_use]
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self {
            meter: Meter { listener: Some(Box::new(listener)), ..Meter::default() }.into(),
            ..self
        }
    }

    /// Whether the work has been told to stop.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }
}

#[doc(hidden)]
impl Context {
    /// For work that is bounded by its size alone: one thread, and a clock that stands still.
    pub fn untimed(memory: usize) -> Self {
        struct Untimed;
        impl Host for Untimed {
            fn now(&self) -> Duration {
                Duration::ZERO
            }
        }
        Self { time: Duration::MAX, memory, ..Self::new(Untimed) }
    }

    /// The same, for a side job whose progress is of no interest.
    pub fn quiet(&self) -> Self {
        Self { meter: Arc::default(), ..self.clone() }
    }

    #[inline]
    pub fn count_states(&self, states: usize) {
        self.meter.states.store(states, Relaxed);
    }

    /// Starts a count of runs, out of `total` if that is known.
    pub fn expect_runs(&self, total: Option<u64>) {
        self.expect(Unit::Runs, total);
    }

    /// The same, for runs of some kind.
    pub fn expect(&self, unit: Unit, total: Option<u64>) {
        self.meter.runs.store(0, Relaxed);
        *self.meter.expected_runs.lock().unwrap_or_else(PoisonError::into_inner) =
            Some((unit, total));
    }

    pub fn add_runs(&self, runs: u64) {
        self.meter.runs.fetch_add(runs, Relaxed);
        self.tell(self.host.now(), |Meter { runs, expected_runs, .. }| {
            let expected = *expected_runs.lock().unwrap_or_else(PoisonError::into_inner);
            let (unit, total) = expected.unwrap_or((Unit::Runs, None));
            Progress { unit, done: runs.load(Relaxed), total }
        });
    }

    /// Tells how many states a search has stored.
    pub fn report(&self, now: Duration) {
        self.tell(now, |it| Progress {
            done: it.states.load(Relaxed) as u64,
            ..Progress::default()
        });
    }

    /// Tells the listener, unless it has only just been told.
    fn tell(&self, now: Duration, progress: impl FnOnce(&Meter) -> Progress) {
        let Meter { next_report, listener: Some(listener), .. } = &*self.meter else { return };
        let [now, next] = [now, now + TIME_BETWEEN_REPORTS].map(|it| it.as_millis() as u64);
        if next_report.fetch_update(Relaxed, Relaxed, |due| (due <= now).then_some(next)).is_ok() {
            listener(progress(&self.meter));
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Context");
        shown.field("time", &self.time).field("memory", &self.memory).finish_non_exhaustive()
    }
}

impl Cancel {
    /// One that is not yet switched on.
    pub fn new() -> Self {
        Self::default()
    }

    /// Switches it on, for good.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether it is switched on.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// For a flag that something else sets, such as a signal handler.
impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
