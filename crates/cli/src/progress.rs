//! Shows on a terminal how far long work has come.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use petriplot_analysis::host::{Context, Progress, Unit};

/// Work that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(150);

/// It is cleared away when it is dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        Self(ProgressBar::no_length().with_finish(ProgressFinish::AndClear))
    }

    /// So many `things` are done, out of `total` if that is known.
    pub fn show(&self, things: &str, done: u64, total: Option<u64>) {
        if self.0.is_hidden() || self.0.elapsed() < DELAY {
            return;
        }
        let template = match total {
            Some(_) => format!("{{bar:30}} {{human_pos}} of {{human_len}} {things}, {{eta}} left"),
            None => format!("{{spinner}} {{human_pos}} {things}, {{elapsed}}"),
        };
        self.0.set_style(ProgressStyle::with_template(&template).expect("it is well formed"));
        self.0.update(|state| {
            state.set_pos(done);
            total.into_iter().for_each(|total| state.set_len(total));
        });
    }
}

/// Does `work` with its progress on show.
pub fn shown<T>(context: Context, work: impl FnOnce(&Context) -> T) -> T {
    let bar = Bar::new();
    work(&context.on_progress(move |Progress { unit, done, total, .. }| {
        let things = match unit {
            Unit::Runs => "runs",
            Unit::Rehearsals => "rehearsals",
            _ => "states",
        };
        bar.show(things, done, total);
    }))
}
