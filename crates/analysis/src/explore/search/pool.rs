//! A pool of worker threads that fill batches ahead of the search.

use std::collections::VecDeque;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, TryRecvError};

use super::batch::Batch;
use super::expander::{Expander, RowTools};
use crate::explore::StateId;
use crate::host::Spawn;

/// Enough that nobody runs out of work while the search is busy with the store.
pub const BATCHES_PER_THREAD: usize = 4;

struct Job {
    tools: Arc<RowTools>,
    batch: Batch,
    done: Sender<Batch>,
}

impl Job {
    fn run(mut self, expander: &mut Expander) {
        expander.fill(&self.tools, &mut self.batch);
        // The search may have ended meanwhile.
        _ = self.done.send(self.batch);
    }
}

pub struct WorkerPool<'scope, 'env> {
    scope: &'scope dyn Spawn<'env>,
    /// Workers start when there is first work for them, which a small search never has.
    unstarted: usize,
    threads: usize,
    jobs: (Sender<Job>, Receiver<Job>),
    /// In order, each with its first state.
    awaited: VecDeque<(StateId, Receiver<Batch>)>,
}

impl<'scope, 'env> WorkerPool<'scope, 'env> {
    /// The searching thread is one of the `threads`.
    pub fn new(scope: &'scope dyn Spawn<'env>, threads: usize) -> Self {
        let jobs = crossbeam_channel::unbounded();
        Self { scope, unstarted: threads - 1, threads, jobs, awaited: VecDeque::new() }
    }

    /// How many batches it works on at once. None on one thread.
    pub fn capacity(&self) -> usize {
        if self.threads > 1 { self.threads * BATCHES_PER_THREAD } else { 0 }
    }

    pub fn has_room(&self) -> bool {
        self.awaited.len() < self.capacity()
    }

    /// The first state of the batch that is due next.
    pub fn next_due(&self) -> Option<StateId> {
        self.awaited.front().map(|&(first, _)| first)
    }

    pub fn give(&mut self, tools: &Arc<RowTools>, batch: Batch, expander: &Expander<'env>) {
        if self.unstarted > 0 {
            self.unstarted -= 1;
            let (jobs, mut expander) = (self.jobs.1.clone(), expander.clone());
            let work = move || jobs.iter().for_each(|job| job.run(&mut expander));
            // If no thread can be had, the search does the work itself.
            self.scope.spawn(Box::new(work));
        }
        let (done, filled) = crossbeam_channel::bounded(1);
        self.awaited.push_back((batch.ids.start, filled));
        _ = self.jobs.0.send(Job { tools: Arc::clone(tools), batch, done });
    }

    /// The batch that is due next. Rather than wait for it, this thread fills batches too.
    pub fn collect(&mut self, expander: &mut Expander) -> Option<Batch> {
        let (_, filled) = self.awaited.pop_front()?;
        loop {
            match filled.try_recv() {
                Err(TryRecvError::Empty) => match self.jobs.1.try_recv() {
                    Ok(job) => job.run(expander),
                    Err(_) => return filled.recv().ok(),
                },
                result => return result.ok(),
            }
        }
    }
}

impl Drop for WorkerPool<'_, '_> {
    /// Withdraws the jobs that nobody has begun.
    fn drop(&mut self) {
        self.jobs.1.try_iter().for_each(drop);
    }
}
