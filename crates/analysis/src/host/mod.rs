//! The clock, threads and large allocations. Analysis gets them from its caller, so that the same
//! code runs in the program, in an editor and in a browser.

mod context;
mod pages;
#[cfg(any(feature = "system", test))]
mod system;

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

pub use context::{Cancel, Context, Progress, Unit};
pub use pages::Pages;
#[cfg(any(feature = "system", test))]
pub use system::System;

/// What long work needs from the machine that it runs on. Only the clock must be supplied. The
/// rest defaults to one thread, and to as much memory as the machine gives.
pub trait Host: Send + Sync {
    /// The time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;

    /// How many threads the work may use, its caller's among them. Results do not depend on it.
    fn threads(&self) -> usize {
        1
    }

    /// Calls `body` once, and returns when all the jobs that it has started are done.
    fn scope<'env>(&self, body: &mut dyn FnMut(&dyn Spawn<'env>)) {
        body(&NoThreads);
    }

    /// So many zeroed bytes for a table of states, or None if they cannot be had.
    fn allocate(&self, bytes: usize) -> Option<Pages> {
        Pages::new(bytes)
    }
}

/// Starts threads for [`Host::scope`].
pub trait Spawn<'env> {
    /// Runs `job` on another thread. If there is none to be had, it drops the job, and the caller
    /// does that work itself.
    fn spawn(&self, job: Box<dyn FnOnce() + Send + 'env>);
}

struct NoThreads;

impl<'env> Spawn<'env> for NoThreads {
    fn spawn(&self, _: Box<dyn FnOnce() + Send + 'env>) {}
}

impl dyn Host + '_ {
    /// As [`Host::scope`], with a result.
    #[doc(hidden)]
    pub fn scoped<'env, T>(&self, body: impl FnOnce(&dyn Spawn<'env>) -> T) -> T {
        let (mut body, mut result) = (Some(body), None);
        self.scope(&mut |spawn| result = body.take().map(|body| body(spawn)));
        result.expect("a host calls the body of a scope once")
    }

    /// Does `work` on each of the `jobs`, on as many threads as there are. The results are in the
    /// order of the jobs.
    #[doc(hidden)]
    pub fn map<J: Send, R: Send>(&self, jobs: Vec<J>, work: impl Fn(J) -> R + Sync) -> Vec<R> {
        let threads = self.threads().min(jobs.len());
        let (left, done) = (Mutex::new(jobs.into_iter().enumerate()), Mutex::new(Vec::new()));
        let next = || left.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work_through = || {
            while let Some((index, job)) = next() {
                let result = work(job);
                done.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
            }
        };
        self.scoped(|spawn| {
            (1..threads).for_each(|_| spawn.spawn(Box::new(&work_through)));
            work_through();
        });
        let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        done.sort_unstable_by_key(|&(index, _)| index);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
