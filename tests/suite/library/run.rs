//! `run`.

use petriplot::analysis::{Cancel, Context, Error, RunOptions, RunOutcome, System, run, run_with};
use petriplot::{Loader, MemoryFiles, Plot};

use crate::support::petriplot;

#[test]
fn the_log_has_the_steps_that_were_shown_and_that_the_command_prints() {
    let (plot, mut options) = (Plot::load("plots/pub.xml").unwrap(), RunOptions::default());
    options.seed = 7;
    let (context, mut shown) = (Context::new(System::new()), Vec::new());
    let report = run_with(&plot, &options, &context, |step| shown.push(step.clone())).unwrap();
    assert!(shown.len() > 1 && report.log.iter().eq(shown));
    assert!(report.outcome == RunOutcome::Ended && report.is_complete());
    let printed = petriplot(&["run", "plots/pub.xml", "--seed", "7", "--json"]).json();
    assert_eq!(printed, serde_json::to_value(&report).unwrap());
}

#[test]
fn a_trace_is_replayed_from_memory_and_held_to_its_ending() {
    let (context, mut options) = (Context::new(System::new()), RunOptions::default());
    options.wills = vec!["board".into()];
    let played = run(&Plot::load("plots/first.xml").unwrap(), &options, &context).unwrap();
    assert_eq!(played.ending.as_deref(), Some("aboard"));

    let files = MemoryFiles::from_iter([
        ("plot", std::fs::read_to_string("plots/first.xml").unwrap()),
        ("true", played.trace()),
        ("false", played.trace().replace("\"aboard\"", "\"stranded\"")),
    ]);
    let plot = Loader::new().files(files).load("plot").unwrap();
    options.replay = Some("true".into());
    assert!(matches!(run(&plot, &options, &context), Err(Error::Options(_))));
    options.wills.clear();
    let replayed = run(&plot, &options, &context).unwrap();
    assert!(!replayed.is_flawed() && replayed.log.iter().eq(played.log.iter()));
    options.replay = Some("false".into());
    assert!(run(&plot, &options, &context).unwrap().is_flawed());
}

#[test]
fn a_cancelled_run_ends_where_it_was() {
    let (plot, cancel) = (Plot::load("plots/pub.xml").unwrap(), Cancel::new());
    let context = Context::new(System::new()).cancelled_by(&cancel);
    let report = run_with(&plot, &RunOptions::default(), &context, |_| cancel.cancel()).unwrap();
    assert_eq!((report.outcome, report.log.iter().count()), (RunOutcome::Interrupted, 1));
    assert!(!report.is_complete());
}
