//! `direct`.

use std::sync::mpsc;

use petriplot::analysis::{
    Cancel, Context, DirectOptions, Error, Manager, System, Unit, direct, direct_with,
};
use petriplot::{Loader, MemoryFiles, Plot};

fn options() -> DirectOptions {
    let mut options = DirectOptions::default();
    (options.runs, options.unmanaged_runs) = (40, 100);
    (options.simulations, options.rehearsals) = (Some(5), Some(20));
    options
}

#[test]
fn a_policy_that_was_learnt_directs_alike_from_memory() {
    let context = Context::new(System::new());
    let learnt =
        direct(&Plot::load("plots/anchorhead.xml").unwrap(), &options(), &context).unwrap();
    assert!(learnt.is_complete() && learnt.managed.runs == 40 && learnt.managed.mean > 0.0);

    let plot = std::fs::read_to_string("plots/anchorhead.xml").unwrap();
    let files = MemoryFiles::from_iter([("plot", plot), ("policy", learnt.policy().unwrap())]);
    let plot = Loader::new().files(files).load("plot").unwrap();
    let (mut options, mut shown) = (options(), 0);
    (options.policy, options.rehearsals) = (Some("policy".into()), None);
    let again = direct_with(&plot, &options, &context, |_| shown += 1).unwrap();
    assert!(shown > 0 && !again.is_policy_stale);
    assert_eq!((again.managed, again.unmanaged), (learnt.managed, learnt.unmanaged));
}

#[test]
fn cancelling_leaves_the_stories_so_far() {
    let (plot, cancel) = (Plot::load("plots/anchorhead.xml").unwrap(), Cancel::new());
    let mut options = options();
    (options.manager, options.rehearsals) = (Manager::None, None);
    let context = Context::new(System::new()).cancelled_by(&cancel);
    let report = direct_with(&plot, &options, &context, |_| cancel.cancel()).unwrap();
    assert!(!report.is_complete() && (1..40).contains(&report.managed.runs));
    assert_eq!((report.unmanaged.runs, report.policy()), (100, None));
}

#[test]
fn learning_tells_its_progress_and_can_be_cancelled() {
    let (cancel, (sender, heard)) = (Cancel::new(), mpsc::channel());
    let context = Context::new(System::new()).cancelled_by(&cancel).on_progress(move |it| {
        sender.send(it).unwrap();
        cancel.cancel();
    });
    let mut options = options();
    options.rehearsals = Some(u64::MAX);
    let result = direct(&Plot::load("plots/anchorhead.xml").unwrap(), &options, &context);
    assert!(matches!(result, Err(Error::Limit(_))), "{result:?}");
    assert_eq!(heard.try_recv().unwrap().unit, Unit::Rehearsals);
}
