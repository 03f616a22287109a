//! What "why not?" says at the end of the nearest play.

use petriplot_engine::net::{Condition, Named, Net, Rule, Test};
use petriplot_engine::step::{Progress, Run, Wills};
use petriplot_engine::why::{Asker, Truth};
use petriplot_syntax::plot::Firing;
use petriplot_syntax::source::Span;

use crate::check::explain::Nearest;
use crate::check::{Question, Walkthrough};

/// What keeps an action from firing at the end of a play that meets its tests of the state.
pub fn cause(net: &Net, question: Question, way: Option<&Walkthrough>) -> Option<(String, Span)> {
    let Question::Action(id) = question else { return None };
    let (rule, mut run) = (&net.rules[id], played(net, way));
    let is_will = |test: &&Test| matches!(test.condition, Condition::Will(_));
    if net.turns && rule.open_tests.iter().filter(is_will).count() > 1 && rule.spends.len() > 1 {
        return Some(("it asks for several wills, and a turn has one".into(), rule.origin.span));
    }
    rule.spends.iter().for_each(|&will| run.set_will(will, true));
    let reason = Asker::new(net, &run).action(id);
    if reason.truth == Truth::No {
        return Some((format!("in one such play, {}", reason.cause().text), reason.cause().span));
    }
    let next = run.state().now + 1;
    if run.advance(net, next) != Ok(Progress::Fired) {
        let is_stuck = net.turns && rule.spends.is_empty();
        return is_stuck.then(|| ("no will takes a turn then".into(), rule.origin.span));
    }
    let is_rival = |other: &&Rule| {
        other.priority > rule.priority && (net.firing == Firing::One || other.interferes_with(rule))
    };
    let rivals = run.outcome().fired.iter().map(|&it| &net.rules[it]);
    let rival = rivals.filter(|it| !it.is_instant).find(is_rival)?;
    let cause =
        format!("in one such play, `{}` has a higher priority and goes first", rival.title());
    Some((cause, rival.origin.span))
}

pub fn blocker(net: &Net, Nearest { way, unmet, .. }: &Nearest) -> Option<String> {
    let (test, run) = (unmet.as_ref()?, played(net, Some(way)));
    let reason =
        Asker::new(net, &run).tests(std::slice::from_ref(test), test.span, |_| String::new());
    Some(reason.cause().text.clone()).filter(|_| reason.truth == Truth::No)
}

fn played(net: &Net, way: Option<&Walkthrough>) -> Run {
    let mut run = Run::new(net, 0, Wills::Live);
    if let Some(way) = way {
        run = Run::scripted(net, way.script.clone());
        while run.advance(net, way.steps()) == Ok(Progress::Fired) {}
    }
    run
}
