//! Has the director decide on another thread, so that the keys go on working.

use std::thread::JoinHandle;

use petriplot_analysis::debugger::Session;
use petriplot_engine::director::Decision;

/// Another play needs another. A decision that is dropped runs on to its end unheard.
#[derive(Default)]
pub struct Decider(Option<JoinHandle<Decision>>);

impl Decider {
    /// Hands the session the decision that it waits for, or starts on that.
    pub fn update(&mut self, session: &mut Session) {
        session.defers_decisions = true;
        if let Some(thread) = self.0.take_if(|it| it.is_finished()) {
            session
                .abide_by(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        if self.0.is_none() {
            self.0 = session.consultation().map(std::thread::spawn);
        }
    }
}
