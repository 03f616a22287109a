//! Scheduling. Some rules fire in every play to a goal, each within a window. Two that need the same
//! person or tool come one after the other, with time for the way between. If no order fits, no play
//! does. If one does, it is tried as a play.

mod expiry;
mod indispensable;
mod machine;
#[cfg(test)]
mod properties;
mod solver;

use std::collections::BTreeMap;

use petriplot_engine::net::{Id, Rule};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{MAX_STEPS, Step};

use self::expiry::{add_limits, close_windows};
use self::indispensable::indispensable;
use self::machine::{Machine, Routes, Use, delay, tokens_needed};
use self::solver::{IMPOSSIBLE, Lag, MOST_EVENTS, Problem};
use super::abstraction::Verdict;
use super::model::{Claim, Model};
use super::relax::{Landmarks, Relaxation, sure_in};
use super::search::{Plays, Timetable};
use super::{Findings, Method, Question, Want};
use crate::explore::{Budget, Limit};

/// One state machine, with how the start and then each event uses it.
struct Resource {
    first: Routes,
    uses: BTreeMap<usize, (Use, Routes)>,
}

impl Resource {
    /// See [`Problem::queues`].
    fn queue(&self) -> Vec<(usize, Step)> {
        let lengths = self.uses.iter().map(|(&event, (_, routes))| {
            let others = self.uses.iter().filter(|it| *it.0 != event);
            (event, others.filter_map(|it| routes.lag(&it.1.0)).min().unwrap_or(0))
        });
        let queue: Vec<_> = lengths.collect();
        // The events' times may then be in another order than the events.
        if queue.iter().any(|it| it.1 < 0) { Vec::new() } else { queue }
    }
}

/// For a question that is about no dead end or lost aim.
pub fn schedule(
    (model, question): (&Model, Question),
    (plays, relaxation): (&mut Plays, &Relaxation),
    findings: &mut Findings,
    budget: &mut Budget,
) -> Result<Verdict, Limit> {
    let start = plays.start();
    let counted = Vec::from_iter(indispensable(model, &start.state, &model.goal(question)));
    let mut heuristic = relaxation.heuristic(question);
    let found = heuristic.landmarks((&start.state, &counted), MOST_EVENTS - 1, budget)?;
    let Some(landmarks) = found.filter(|it| it.rules.len() > 1) else {
        return Ok(Verdict::Hopeless);
    };
    // An action is its own last landmark.
    let goal = if question.action().is_some() { Claim::surely(true) } else { model.goal(question) };
    let firings = landmarks.rules.iter().map(|&it| (Some(it), &model.rule(it).ready));
    let events: Vec<_> = firings.chain([(None, &goal)]).collect();
    let resources = resources(model, &start.state, &events, budget)?;
    let mut problem = problem(View { net: model.net, state: &start.state }, &landmarks, &events);
    close_windows(model, &start.state, &events, &mut problem.latest);
    problem.choices = choices(&landmarks, &resources);
    if problem.choices.is_empty() {
        return Ok(Verdict::Hopeless);
    }
    problem.queues = resources.iter().map(Resource::queue).collect();
    let Some(times) = problem.solve(budget)? else {
        return Ok(Verdict::Proved(Method::Scheduling(landmarks.rules)));
    };
    add_limits(model, &start.state, &landmarks, &mut problem);
    let times = problem.solve(budget)?.unwrap_or(times);
    let timetable = timetable((model, start.state.now), &landmarks.rules, &resources, &times);
    plays.method = Method::Guided;
    let end =
        plays.follow((&start, &timetable), Some(question), &mut |_, _| {}, findings, budget)?;
    Ok(end.map_or(Verdict::Hopeless, Verdict::Refuted))
}

/// Each is a rule, unless it is the goal, with what holds then.
type Events<'e> = [(Option<Id<Rule>>, &'e Claim)];

fn resources(
    model: &Model,
    start: &State,
    events: &Events,
    budget: &mut Budget,
) -> Result<Vec<Resource>, Limit> {
    let (mut machines, mut tried) = (Vec::<Machine>::new(), Vec::new());
    // A machine has what comes before its seeds, so the goal's are the largest.
    for (seeds, _) in events.iter().rev().flat_map(|it| tokens_needed(model, it.1)) {
        if !machines.iter().any(|it| it.has_all(&seeds)) && !tried.contains(&seeds) {
            budget.spend(1 + model.net.rules.len() / 4)?;
            machines.extend(Machine::around(model, start, &seeds));
            tried.push(seeds);
        }
    }
    let mut resources = Vec::new();
    for machine in machines {
        let (mut tried, mut uses) = (0, BTreeMap::new());
        for (event, &(rule, claim)) in events.iter().enumerate() {
            let Some(its) = machine.used_by(rule, claim) else { continue };
            let routes = machine.routes(&its, &mut tried);
            uses.insert(event, (its, routes));
            budget.spend(1 + std::mem::take(&mut tried))?;
        }
        resources.push(Resource { first: machine.routes(&machine.at_first(start), &mut 0), uses });
    }
    Ok(resources)
}

/// The windows and the orders.
fn problem(view: View, landmarks: &Landmarks, events: &Events) -> Problem {
    let Landmarks { soonest, lags, curfew, rules: _ } = landmarks;
    let latest = events.iter().map(|(rule, claim)| {
        let deadline = claim.deadlines().map(|it| sure_in(view, it)).min().unwrap_or(IMPOSSIBLE);
        (deadline - 1 + rule.map_or(0, |it| delay(&view.net.rules[it]))).min(*curfew).min(HORIZON)
    });
    let mut orders = Vec::new();
    for (first, its) in lags.iter().enumerate() {
        let later = || its.iter().enumerate().filter_map(|(event, lag)| Some((event, (*lag)?)));
        let follows = |&(second, lag): &(usize, Step)| {
            later().any(|(via, part)| {
                lags.get(via).and_then(|it| it[second]).is_some_and(|rest| part + rest >= lag)
            })
        };
        orders.extend(later().filter(|it| !follows(it)).map(|(second, lag)| (first, second, lag)));
    }
    orders.sort_by_key(|it| soonest[it.0]);
    Problem { earliest: soonest.clone(), latest: latest.collect(), orders, ..Problem::default() }
}

/// No schedule needs to be longer, since no wait is longer than a story can be.
const HORIZON: Step = MAX_STEPS * MOST_EVENTS as Step * MOST_EVENTS as Step;

/// For each two events that use one machine, unless their order already says all that it would.
fn choices(landmarks: &Landmarks, resources: &[Resource]) -> Vec<[Lag; 2]> {
    let mut lags = BTreeMap::<(usize, usize), Step>::new();
    for Resource { uses, .. } in resources {
        for (&first, (_, routes)) in uses {
            for (&second, (its, _)) in uses.iter().filter(|it| *it.0 != first) {
                let (lag, known) = (routes.lag(its).unwrap_or(IMPOSSIBLE), (first, second));
                lags.entry(known).and_modify(|it| *it = lag.max(*it)).or_insert(lag);
            }
        }
    }
    let is_implied = |&(first, second, lag): &Lag| {
        landmarks.lags.get(first).and_then(|it| it[second]).is_some_and(|it| it >= lag)
    };
    let pairs = lags.iter().filter(|it| it.0.0 < it.0.1);
    let pairs = pairs.map(|(&(a, b), &lag)| [(a, b, lag), (b, a, lags[&(b, a)])]);
    pairs.filter(|it| !it.iter().any(is_implied)).collect()
}

/// The landmarks at those times, and the moves that bring each token from one to the next.
fn timetable(
    (model, now): (&Model, Step),
    rules: &[Id<Rule>],
    resources: &[Resource],
    times: &[Step],
) -> Timetable {
    let mut firings: Vec<_> = times.iter().copied().zip(rules.iter().copied()).collect();
    for Resource { first, uses } in resources {
        let mut uses: Vec<_> = uses.iter().map(|(&event, it)| (times[event], it)).collect();
        uses.sort_by_key(|(time, it)| (*time, it.0.takes()));
        let mut last = (0, first);
        for (time, (its, routes)) in uses {
            let moves = last.1.firings(its).filter(|it| model.rule(it.1).ready.is_avoidable());
            firings
                .extend(moves.filter(|it| !rules.contains(&it.1)).map(|it| (last.0 + it.0, it.1)));
            last = (time, routes);
        }
    }
    firings.sort_unstable();
    firings.dedup();
    let steps = firings.chunk_by(|a, b| a.0 == b.0);
    let steps = steps.map(|it| (now + it[0].0 - 1, it.iter().map(|it| Want::from(it.1)).collect()));
    Timetable { steps: steps.collect(), until: now + times[rules.len()] }
}
