//! Finds tests of time or age that can never hold together: a window that closes before it opens.

use petriplot_syntax::plot::Step;
use petriplot_syntax::source::{Problem, Problems, Slip};

use crate::net::{Condition, Net, Pattern, Test};

/// One `<time>` with an empty window is an error. Two tests that exclude each other earn a warning.
pub fn look_for_empty(net: &Net, problems: &mut Problems) {
    let of_rules = net.rules.iter().map(|rule| &rule.state_tests);
    for tests in of_rules.chain(net.endings.iter().map(|it| &it.tests)) {
        check(net, tests, true, problems);
    }
    net.each_test(|test| {
        if let Condition::All(tests) = &test.condition {
            check(net, tests, false, problems);
        }
    });
}

/// The `tests` must all hold.
fn check(net: &Net, tests: &[Test], warns: bool, problems: &mut Problems) {
    let opens = |it: &Pattern| it.age.map_or(0, |wait| net.waits[wait].law.shortest);
    for test in tests {
        let Condition::Not(inner) = &test.condition else { continue };
        let Condition::Has(end) = &inner.condition else { continue };
        let closes = end.age.map_or(0, |wait| net.waits[wait].law.longest);
        if end.age.is_none() && end.container.is_some() {
            continue;
        }
        let starts = tests.iter().filter_map(Test::pattern).filter(|it| is_same_subject(it, end));
        let is_empty = |start: &&Pattern| opens(start) >= closes || start.age == end.age;
        let start = starts.filter(is_empty).min_by_key(|start| start.span != end.span);
        let show = |step: Step| match end.container {
            None => net.clock.time(step),
            Some(_) => net.clock.duration(step),
        };
        let message = |opens: Step| match opens >= closes {
            true => format!(
                "this window is empty: it opens at {} and closes at {}",
                show(opens),
                show(closes)
            ),
            false => "this window is empty: it opens and closes on the same wait".into(),
        };
        let problem = match start {
            Some(start) if start.span == end.span => {
                Problem::error(test.span, message(opens(start)))
            }
            Some(start) if warns => {
                Problem::slip(Slip::EmptyWindow, test.span, message(opens(start)))
            }
            None if warns && closes == 0 => Problem::slip(Slip::EmptyWindow, test.span, message(0)),
            _ => continue,
        };
        problems.add(problem.hint(match end.container {
            None => {
                "it must close at least a step after it opens; past midnight, write 25:30 for 01:30"
            }
            Some(_) => "it must close at least a step after it opens",
        }));
    }
}

/// Whether whatever meets `start` is counted by `end` too, given the same age.
fn is_same_subject(start: &Pattern, end: &Pattern) -> bool {
    start.container == end.container
        && (start.container.is_none()
            || (start.count >= end.count && start.cells().eq(end.cells())))
}
