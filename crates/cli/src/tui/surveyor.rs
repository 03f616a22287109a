//! Keeps the outlook up to date on another thread, while the story goes on.
//!
//! A survey is not broken off when the clock moves, or none would finish.

use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;
use std::time::Duration;

use petriplot_analysis::debugger::{Finding, Loss, Outlook, Session, Survey};
use petriplot_analysis::host::{Cancel, Context, System};
use petriplot_engine::net::{Goal, Id, Player};
use petriplot_syntax::plot::Step;

/// For each search.
const MEMORY: usize = 256 << 20;

pub struct Surveyor {
    /// How long one search may take.
    pub patience: Duration,
    surveyed: Option<Request>,
    worker: Option<Worker>,
}

/// A survey is due whenever any of this has changed.
#[derive(Clone, Copy, PartialEq)]
struct Request {
    version: (u64, Step),
    player: Id<Player>,
    aim: Option<Id<Goal>>,
}

struct Worker {
    thread: Option<JoinHandle<()>>,
    findings: Receiver<Finding>,
    cancel: Cancel,
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Surveyor {
    pub fn new() -> Self {
        Self { patience: Duration::from_secs(3), surveyed: None, worker: None }
    }

    /// For another play: nothing of the work in hand is wanted any more.
    pub fn start_over(&mut self) {
        (self.surveyed, self.worker) = (None, None);
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_some()
    }

    /// Takes in what has been found, and starts the next survey if one is due.
    pub fn update(
        &mut self,
        outlook: &mut Outlook,
        session: &Session,
        aim: Option<Id<Goal>>,
    ) -> Vec<Loss> {
        let losses = self.collect(outlook);
        let present = Some(Request { version: session.version(), player: outlook.player, aim });
        let is_due = self.surveyed != present && !outlook.endings.is_empty();
        if is_due && !self.is_busy() && !session.is_replaying() {
            (self.surveyed, self.worker) =
                (present, Some(self.start(outlook.survey(session, aim))));
        }
        losses
    }

    fn start(&self, survey: Survey) -> Worker {
        let ((found, findings), cancel, patience) = (mpsc::channel(), Cancel::new(), self.patience);
        let context = Context::new(System::new())
            .time_limit(Duration::MAX)
            .memory_limit(MEMORY)
            .cancelled_by(&cancel);
        // If nobody listens, the survey has been cancelled and will soon stop.
        let work = move || survey.run(&context, patience, &mut |finding| _ = found.send(finding));
        Worker { thread: Some(std::thread::spawn(work)), findings, cancel }
    }

    fn collect(&mut self, outlook: &mut Outlook) -> Vec<Loss> {
        let Some(worker) = &mut self.worker else { return Vec::new() };
        let finished = worker.thread.take_if(|it| it.is_finished());
        let losses = worker.findings.try_iter().filter_map(|it| outlook.take_in(it)).collect();
        if let Some(thread) = finished {
            self.worker = None;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        losses
    }
}
