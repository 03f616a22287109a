//! Holds a whole command to its limits, from reading the plot to wording the report.
//!
//! A search looks at its budget, stops by itself and reports what it has. Reading a file, laying
//! out a drawing or one long step cannot, so past a margin this thread ends the program.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use petriplot_analysis::api::{Limit, NoReport};
use petriplot_analysis::host::{Context, System};
use petriplot_render::report::text::stopped;

use super::exit::Status;
use super::output::{complain, print_json};
use super::progress::shown_with_notes;
use super::signals::on_interrupt;

const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

/// A search that was told to stop has this long to wind up, and a tenth of the time that it ran.
const GRACE: Duration = Duration::from_secs(1);

/// The program and its threads need about this much, whatever the limit.
const LEAST_MEMORY: usize = 64 << 20;

/// It watches until it is dropped, which comes before any output: a slow reader is no overrun, and
/// no file is left half written.
pub struct Watchdog {
    limits: Context,
    interrupt: Arc<AtomicBool>,
    started: Instant,
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Watchdog {
    /// `memory` is for the whole process. If it has to end that, it prints JSON where `json` is due.
    pub fn start(time: Duration, memory: usize, json: bool) -> Self {
        // The searches count only what they store, so some is set aside for all else.
        let set_aside = (memory / 16 + (16 << 20)).min(memory / 4);
        let (interrupt, started) = (Arc::<AtomicBool>::default(), Instant::now());
        let limits = Context::new(System::new()).time_limit(time).memory_limit(memory - set_aside);
        let limits = limits.cancelled_by(&Arc::clone(&interrupt).into());
        let (working, finished) = mpsc::channel();
        let watched = limits.clone();
        let thread = std::thread::spawn(move || {
            let (memory, mut interrupted) = (memory.max(LEAST_MEMORY), None);
            while finished.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                let used = memory_stats::memory_stats().map_or(0, |it| it.physical_mem);
                watched.is_memory_full.store(used > memory, Relaxed);
                let now = started.elapsed();
                interrupted = interrupted.or(watched.is_cancelled().then_some(now));
                let is_overdue = |due: Duration| now.saturating_sub(due) > GRACE + due / 10;
                if used.saturating_sub(memory) > memory / 4 {
                    give_up(Limit::Memory, json);
                } else if is_overdue(time) {
                    give_up(Limit::Time, json);
                } else if interrupted.is_some_and(is_overdue) {
                    give_up(Limit::Interrupt, json);
                }
            }
        });
        Self { limits, interrupt, started, thread: Some((working, thread)) }
    }

    /// Has searches run on `host`, and not on all cores.
    pub fn on(mut self, host: System) -> Self {
        self.limits.host = Arc::new(host);
        self
    }

    /// Runs `search` within what is left, showing its progress. Ctrl-C stops it like a limit.
    pub fn search<T>(&self, search: impl FnOnce(&Context) -> T) -> T {
        self.search_noting(|context, _| search(context))
    }

    /// The same, for a search that has lines to show above its progress.
    pub fn search_noting<T>(&self, search: impl FnOnce(&Context, &dyn Fn(String)) -> T) -> T {
        let time = self.limits.time.saturating_sub(self.started.elapsed());
        on_interrupt(&self.interrupt);
        shown_with_notes(self.limits.clone().time_limit(time), search)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some((working, thread)) = self.thread.take() {
            drop(working);
            _ = thread.join();
        }
        // Nothing looks at this any more, so the next Ctrl-C must end the program.
        self.interrupt.store(true, Relaxed);
    }
}

fn give_up(limit: Limit, json: bool) -> ! {
    complain(format!("the work stopped {}, before it had a report", stopped(limit)));
    if json {
        _ = print_json(&NoReport { limit });
    }
    std::process::exit(Status::Limited as i32)
}
