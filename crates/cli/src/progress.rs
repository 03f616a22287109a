//! Shows on a terminal how far long work has come.

use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use petriplot_analysis::host::{Context, Progress, Unit};
use petriplot_syntax::source::printable;

/// Work that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(150);

/// So many of the latest notes stay on show.
const MOST_NOTES: usize = 16;

/// It is cleared away when it is dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let blank = ProgressStyle::with_template("").expect("it is well formed");
        Self(ProgressBar::no_length().with_style(blank).with_finish(ProgressFinish::AndClear))
    }

    /// Adds a line above the bar.
    fn note(&self, line: &str) {
        let before = self.0.message();
        let mut lines: Vec<&str> = before.lines().chain([line]).collect();
        lines.drain(..lines.len().saturating_sub(MOST_NOTES));
        self.0.set_message(lines.join("\n") + "\n");
    }

    /// So many `things` are done, out of `total` if that is known.
    pub fn show(&self, things: &str, done: u64, total: Option<u64>) {
        if self.0.is_hidden() || self.0.elapsed() < DELAY {
            return;
        }
        let template = match total {
            Some(_) => {
                format!("{{msg}}{{bar:30}} {{human_pos}} of {{human_len}} {things}, {{eta}} left")
            }
            None => format!("{{msg}}{{spinner}} {{human_pos}} {things}, {{elapsed}}"),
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
    shown_with_notes(context, |context, _| work(context))
}

/// The same, with the lines that it notes above that.
pub fn shown_with_notes<T>(
    context: Context,
    work: impl FnOnce(&Context, &dyn Fn(String)) -> T,
) -> T {
    let bar = Arc::new(Bar::new());
    let notes = Arc::clone(&bar);
    let note = move |line: String| notes.note(&printable(&line));
    work(
        &context.on_progress(move |Progress { unit, done, total, .. }| {
            let things = match unit {
                Unit::Runs => "runs",
                Unit::Rehearsals => "rehearsals",
                _ => "states",
            };
            bar.show(things, done, total);
        }),
        &note,
    )
}
