//! A plot with far too many states, and a context that cancels work on it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use petriplot::Plot;
use petriplot::analysis::{Cancel, Context, Host, Unit};

/// The ending `near` takes one step, and `far` two million.
pub fn long_road() -> Plot {
    let xml = r#"<plot version="1">
        <will name="walk"/><will name="rest"/>
        <variable name="miles" max="2000000"/>
        <action name="walk"><will name="walk"/><set variable="miles" to="miles + 1"/></action>
        <action name="rest" times="1"><will name="rest"/></action>
        <ending name="near"><fired action="rest"/></ending>
        <ending name="far"><if test="miles == 2000000"/></ending>
    </plot>"#;
    Plot::parse("road.xml", xml).unwrap()
}

/// Its clock goes on by a second whenever it is read, so that progress is always due.
#[derive(Default)]
struct Hurried(AtomicU64);

impl Host for Hurried {
    fn now(&self) -> Duration {
        Duration::from_secs(self.0.fetch_add(1, Relaxed))
    }
}

/// It has no time limit. It cancels once it is told of a hundred states.
pub fn impatient() -> Context {
    let cancel = Cancel::new();
    let context = Context::new(Hurried::default()).time_limit(Duration::MAX).cancelled_by(&cancel);
    context.on_progress(move |progress| {
        if progress.unit == Unit::States && progress.done >= 100 {
            cancel.cancel();
        }
    })
}
