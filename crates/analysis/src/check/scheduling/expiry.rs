//! How long the world waits: it starts things by the clock, and takes tokens away when they are old.

use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{Firing, MAX_STEPS, Step};

use super::Events;
use super::machine::{delay, tokens_needed};
use super::solver::{IMPOSSIBLE, Problem};
use crate::check::model::{Claim, Model};
use crate::check::relax::{Landmarks, sure_in};

/// Brings forward the `latest` times of the events that the world is sure not to wait for.
pub fn close_windows(model: &Model, start: &State, events: &Events, latest: &mut [Step]) {
    let net = model.net;
    for (&(rule, claim), latest) in events.iter().zip(latest) {
        let by_the_clock = rule.and_then(|it| fired_by(model, start, it));
        let kinds = tokens_needed(model, claim).filter(|it| it.0.len() == 1);
        let gone = kinds.filter_map(|it| last_seen(model, start, it.0[0]));
        let gone = gone.map(|it| it + rule.map_or(0, |it| delay(&net.rules[it])));
        *latest = gone.chain(by_the_clock).fold(*latest, Step::min);
    }
}

/// What it is ready on, if it fires whenever it is.
fn trigger<'m>(model: &'m Model, id: Id<Rule>) -> Option<&'m [Claim]> {
    let (net, rule) = (model.net, &model.net.rules[id]);
    let is_unhindered = net.firing == Firing::All && !net.turns && rule.conflicts.is_empty();
    (is_unhindered && model.rule(id).is_exact).then(|| model.rule(id).ready.conjuncts())
}

/// The steps after which a rule that waits only for the clock is sure to have fired.
fn fired_by(model: &Model, start: &State, id: Id<Rule>) -> Option<Step> {
    let (view, rule) = (View { net: model.net, state: start }, &model.net.rules[id]);
    let mut steps = 0;
    for part in trigger(model, id)? {
        match part.time(true) {
            Some(time) => steps = sure_in(view, time).max(steps),
            None if part.cells() == rule.fired.as_slice()
                && rule.fired.is_some()
                && part.holds(view) => {}
            None => return None,
        }
    }
    (steps < MAX_STEPS).then_some(steps + 1)
}

/// The last step at whose start there can be a token of that kind, if only one ever comes.
fn last_seen(model: &Model, start: &State, kind: Cell) -> Option<Step> {
    let net = model.net;
    let lifetime = |&id: &Id<Rule>| match (trigger(model, id)?, &net.rules[id].takes[..]) {
        ([Claim::Aged(it, true)], [_]) if it.count == 1 && it.cells().eq([kind]) => {
            Some(net.waits[it.age?].law.longest).filter(|&it| it < MAX_STEPS)
        }
        _ => None,
    };
    let lifetime = model.touchers[kind].iter().filter_map(lifetime).min()?;
    let arrivals = model.touchers[kind].iter().flat_map(|&id| {
        let flows = model.rule(id).changes.all_flows().filter(|it| it.to == Some(kind));
        flows.map(move |it| (id, it.count))
    });
    match (&Vec::from_iter(arrivals)[..], start.cells[kind]) {
        ([], 1) => Some(lifetime),
        (&[(maker, 1)], 0) if net.rules[maker].times == Some(1) => {
            Some(fired_by(model, start, maker)? - 1 + lifetime.max(1))
        }
        _ => None,
    }
}

/// A guess at how soon each landmark has to take its tokens, before the world does.
pub fn add_limits(model: &Model, start: &State, landmarks: &Landmarks, problem: &mut Problem) {
    let net = model.net;
    for (event, &id) in landmarks.rules.iter().enumerate() {
        let singles = net.rules[id].takes.iter().filter(|it| it.pattern.matches.len() == 1);
        for kind in singles.flat_map(|it| it.pattern.cells()) {
            let unwilled =
                model.touchers[kind].iter().filter(|&&it| net.rules[it].open_tests.is_empty());
            let ages = unwilled.flat_map(|&other| {
                let takes = net.rules[other].takes.iter().map(|it| &it.pattern);
                let ages =
                    takes.filter(|it| it.cells().any(|it| it == kind)).filter_map(|it| it.age);
                ages.map(move |it| net.waits[it].law.longest - Step::from(other != id))
            });
            let Some(age) = ages.min().filter(|&it| it < MAX_STEPS) else { continue };
            let makers = landmarks.rules.iter().enumerate().filter(|&(maker, &it)| {
                landmarks.lags[maker][event].is_some()
                    && model.rule(it).changes.flows.iter().any(|it| it.to == Some(kind))
            });
            match (
                makers.map(|it| it.0).max_by_key(|&it| landmarks.soonest[it]),
                start.young_of(Id::new(kind)),
            ) {
                (Some(maker), _) => problem.limits.push((event, maker, -age)),
                (None, [token]) => {
                    let latest = &mut problem.latest[event];
                    *latest = (token.born + age + 1 - start.now).min(*latest);
                }
                (None, _) => {}
            }
        }
    }
    // A cycle of limits and orders would otherwise push its events towards the horizon.
    let lags = problem.orders.iter().chain(problem.choices.iter().flatten()).map(|it| it.2);
    let longest = lags.filter(|&it| it < IMPOSSIBLE).max().unwrap_or(0).max(0);
    let last = problem.earliest.iter().max().unwrap_or(&0) + longest * problem.latest.len() as Step;
    problem.latest.iter_mut().for_each(|it| *it = last.min(*it));
}
