use petriplot::Plot;
use petriplot::analysis::{Context, Limit, System, states};

use super::long_work::{impatient, long_road};

#[test]
fn every_state_is_counted() {
    let plot = Plot::load("plots/first.xml").unwrap();
    let report = states(&plot, &Context::new(System::new())).unwrap();
    assert_eq!((report.states, report.edges, report.deadlock), (28, 46, Some(false)));
    assert!(report.is_complete());
}

#[test]
fn a_cancelled_count_has_what_was_visited() {
    let report = states(&long_road(), &impatient()).unwrap();
    assert_eq!((report.limit, report.deadlock), (Some(Limit::Interrupt), None));
    assert!(report.states >= 100 && !report.is_complete());
}
