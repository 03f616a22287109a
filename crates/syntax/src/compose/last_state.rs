//! Keeps the last state of an episode visible to its `never`s.
//!
//! An episode stops between two steps, where no `never` is tested. So just before it stops, a
//! hidden rule fires for each of its `never`s that holds, and from then on that `never` counts as
//! broken.

use std::mem::take;

use super::life::{FIRST, LAST, are_timed};
use crate::plot::{Condition, Goal, Manuscript, Name, Rule, Test, Tokens};
use crate::source::Span;

/// Adds those hidden rules. Call it before adding the rules that stop the episode. `cancel` holds
/// when the episode is about to be cancelled.
pub fn show_to_nevers(plot: &mut Manuscript, endings: &[Goal], cancel: Option<Test>) {
    if plot.nevers.is_empty() {
        return;
    }
    let mut stops = Vec::new();
    if let Some(first) = endings.first() {
        let each = endings.iter().map(|it| all(it.span, it.tests.clone()));
        stops.push((
            "breaks",
            LAST,
            Test { span: first.span, condition: Condition::Any(each.collect()) },
        ));
    }
    if let Some(cancel) = cancel {
        // While an instant rule is still to fire, the state is one that no `never` would see.
        let (span, settled) = (cancel.span, instants(plot).map(surely_unready));
        stops.push((
            "cancel-breaks",
            FIRST,
            all(span, [cancel].into_iter().chain(settled).collect()),
        ));
    }
    for never in plot.nevers.iter_mut().filter(|_| !stops.is_empty()) {
        let span = never.span;
        let mut ways = vec![all(span, take(&mut never.tests))];
        for (word, priority, stop) in &stops {
            let name = Name::new(&format!("{word}.{}", never.name), never.name.span);
            let tests = vec![ways[0].clone(), stop.clone()];
            ways.push(Test { span, condition: Condition::Fired { rule: name.clone(), times: 1 } });
            plot.rules.push(Rule {
                name,
                span,
                times: Some(1),
                priority: *priority,
                is_instant: true,
                is_timed: are_timed(&tests),
                is_hidden: true,
                tests,
                ..Rule::default()
            });
        }
        never.tests.push(Test { span, condition: Condition::Any(ways) });
    }
}

/// About how many tests [`show_to_nevers`] adds.
pub fn size(plot: &Manuscript, is_cancelled: bool) -> usize {
    let count = |tests: &[Test]| 1 + Test::all_in(tests).count();
    let endings: usize = plot.endings.iter().map(|it| count(&it.tests)).sum();
    let rules = instants(plot).filter(|_| is_cancelled);
    let rules: usize = rules.map(|it| count(&it.tests) + it.takes.len()).sum();
    plot.nevers.iter().map(|it| 2 * count(&it.tests) + endings + rules).sum()
}

/// The instant rules that fire before an ending is tested.
fn instants(plot: &Manuscript) -> impl Iterator<Item = &Rule> {
    plot.rules.iter().filter(|rule| rule.is_instant && !(rule.is_hidden && rule.priority == LAST))
}

/// A test that holds only if the instant rule is not ready.
fn surely_unready(rule: &Rule) -> Test {
    let span = rule.span;
    let not = |test: Test| Test { span, condition: Condition::Not(test.into()) };
    // Tests of the fields of a token that it takes mean nothing outside it.
    let reads_fields = rule.takes.iter().any(|take| take.tokens.called.is_some());
    let is_plain = |test: &&Test| {
        !reads_fields || Test::all_in([*test]).all(|it| !matches!(it.condition, Condition::If(_)))
    };
    let mut needs: Vec<Test> = rule.tests.iter().filter(is_plain).cloned().collect();
    needs.extend(rule.takes.iter().map(|take| {
        let tokens = Tokens { called: None, with: Default::default(), ..take.tokens.clone() };
        Test { span, condition: Condition::Has(tokens.into()) }
    }));
    let used_up =
        |times| Test { span, condition: Condition::Fired { rule: rule.name.clone(), times } };
    needs.extend(rule.times.map(used_up).map(not));
    not(all(span, needs))
}

fn all(span: Span, tests: Vec<Test>) -> Test {
    Test { span, condition: Condition::All(tests) }
}
