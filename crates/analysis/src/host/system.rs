//! The machine's own clock, threads and memory. No other part of the library reaches for them.

#![allow(clippy::disallowed_methods, reason = "this is the host that callers hand in")]

use std::num::NonZeroUsize;
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use super::{Host, Spawn};

/// The [`Host`] of a program that runs on an operating system.
#[derive(Clone, Copy, Debug)]
pub struct System {
    started: Instant,
    threads: NonZeroUsize,
}

impl System {
    /// With a thread for each core.
    pub fn new() -> Self {
        Self::with_threads(thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
    }

    /// With so many threads, the caller's among them.
    pub fn with_threads(threads: NonZeroUsize) -> Self {
        Self { started: Instant::now(), threads }
    }
}

impl Default for System {
    fn default() -> Self {
        Self::new()
    }
}

impl Host for System {
    fn now(&self) -> Duration {
        self.started.elapsed()
    }

    fn threads(&self) -> usize {
        self.threads.get()
    }

    fn scope<'env>(&self, body: &mut dyn FnMut(&dyn Spawn<'env>)) {
        thread::scope(|scope| body(&Threads(scope)));
    }
}

struct Threads<'scope, 'env>(&'scope Scope<'scope, 'env>);

impl<'env> Spawn<'env> for Threads<'_, 'env> {
    fn spawn(&self, job: Box<dyn FnOnce() + Send + 'env>) {
        _ = thread::Builder::new().spawn_scoped(self.0, job);
    }
}
