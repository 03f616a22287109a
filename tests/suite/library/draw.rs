//! `draw`, with its shading and its check.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use petriplot::Plot;
use petriplot::analysis::{
    Cancel, Context, DrawFormat, DrawOptions, Error, Host, System, Unit, draw,
};

fn stranger() -> Plot {
    Plot::parse("stranger.xml", include_str!("../../../plots/stranger.xml")).unwrap()
}

fn context() -> Context {
    Context::new(System::with_threads(NonZeroUsize::MIN))
}

#[test]
fn a_part_of_a_plot_is_drawn_in_either_format() {
    let mut options = DrawOptions::default();
    let whole = draw(&stranger(), &options, &context()).unwrap().text;
    assert!(whole.contains("<svg") && whole.contains("stranger-knocks"));

    (options.format, options.around) = (DrawFormat::Dot, Some("footprints".into()));
    let part = draw(&stranger(), &options, &context()).unwrap().text;
    assert!(
        part.contains("digraph") && part.contains("let-in") && !part.contains("stranger-knocks")
    );

    options.dependencies = true;
    assert!(matches!(draw(&stranger(), &options, &context()), Err(Error::Options(_))));
}

#[test]
fn a_cancelled_drawing_shows_what_was_found() {
    let mut options = DrawOptions::default();
    options.check = true;
    let checked = draw(&stranger(), &options, &context()).unwrap();
    assert!(checked.is_complete() && checked.text.contains("Checked: no flaw."));

    for (check, shade, caption) in [(true, None, "left open"), (false, Some("random"), "Shaded")] {
        (options.check, options.shade) = (check, shade.map(Into::into));
        let cancel = Cancel::new();
        let context = context().cancelled_by(&cancel).on_progress(move |_| cancel.cancel());
        let drawing = draw(&stranger(), &options, &context).unwrap();
        assert!(!drawing.is_complete() && drawing.text.contains(caption), "{}", drawing.text);
    }
}

#[test]
fn progress_is_told_in_runs_and_then_in_states() {
    /// So much time passes between two looks that each is reported.
    struct Slow(Mutex<Duration>);
    impl Host for Slow {
        fn now(&self) -> Duration {
            let mut now = self.0.lock().unwrap();
            *now += Duration::from_secs(1);
            *now
        }
    }
    let (heard, mut options) = (Arc::new(Mutex::new(Vec::new())), DrawOptions::default());
    let units = Arc::clone(&heard);
    let context = Context::new(Slow(Mutex::default())).time_limit(Duration::MAX);
    let context = context.on_progress(move |progress| units.lock().unwrap().push(progress.unit));
    (options.check, options.shade) = (true, Some("idle".into()));
    draw(&stranger(), &options, &context).unwrap();
    let mut heard = heard.lock().unwrap();
    heard.dedup();
    assert_eq!(*heard, [Unit::Runs, Unit::States]);
}
