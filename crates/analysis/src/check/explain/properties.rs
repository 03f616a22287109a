//! No step of any simulated play contradicts an explanation.

use std::collections::BTreeMap;

use petriplot_engine::net::{Id, Net, Pattern, Rule, Test};
use petriplot_engine::step::{Known, Progress, Run, State, View, Wills};
use petriplot_syntax::plot::Step;
use petriplot_testkit::{for_each_seed, random_plot, random_threads};

use super::shortfall::with_bound;
use super::{Blocked, End, Extreme, Obstacle, Soonest};
use crate::check::{Question, check};
use crate::explore::Budget;
use crate::host::Context;

const PLAYS: u64 = 24;
const STEPS: Step = 16;

/// The state at the start of each step, and all that fired.
fn played(net: &Net) -> (Vec<State>, Vec<Id<Rule>>) {
    let (mut states, mut fired) = (Vec::new(), Vec::new());
    for (seed, player) in (0..PLAYS).zip(Vec::from_iter(net.players.ids()).into_iter().cycle()) {
        let mut run = Run::new(net, seed, Wills::Simulated(player));
        for step in 1..=STEPS {
            states.push(run.known_state(net));
            match run.advance(net, step) {
                Ok(Progress::Fired) => fired.extend(&run.outcome().fired),
                Ok(Progress::Waited) => {}
                Ok(Progress::Ended(_)) | Err(_) => break,
            }
        }
    }
    (states, fired)
}

fn oldest_in(state: &State, pattern: &Pattern) -> Step {
    let young = pattern.matches.iter().flat_map(|it| state.young_of(it.kind));
    young.map(|it| state.now - it.born).max().unwrap_or(0)
}

/// Whether those plays bear it out.
fn is_true(
    net: &Net,
    Blocked { given, obstacle, .. }: &Blocked,
    states: &[State],
    fired: &[Id<Rule>],
) -> bool {
    let meeting = |tests: &[Test]| {
        let meets = |state: &&State| View { net, state }.all_hold(tests, &mut Known);
        Vec::from_iter(states.iter().filter(meets))
    };
    let with = |tests: &[Test]| meeting(&[given, tests].concat());
    let is_kept = |tests: &[Test], Soonest { not_before, path }: &Soonest| {
        let quickest = path.as_ref().and_then(|it| it.played);
        with(tests).iter().map(|it| it.now).chain(quickest).all(|step| step >= *not_before)
    };
    match obstacle {
        Obstacle::Awaits { test, dead } => {
            meeting(std::slice::from_ref(test)).is_empty()
                && !dead.iter().any(|it| fired.contains(it))
        }
        Obstacle::Untaken { dead, .. } => !fired.contains(dead),
        Obstacle::Apart { tests } | Obstacle::Outlasted { tests, .. } => with(tests).is_empty(),
        Obstacle::CutShort { test, .. } => with(std::slice::from_ref(test)).is_empty(),
        Obstacle::Short { test, others, extreme, .. } => {
            let beyond = match *extreme {
                Extreme::Most(most) => Extreme::Most(most + 1),
                Extreme::Least(least) => Extreme::Least(least - 1),
            };
            with(&[&others[..], &[with_bound(test, beyond).unwrap()]].concat()).is_empty()
        }
        Obstacle::Late { others, before, soonest, .. } => is_kept(
            others,
            soonest.as_ref().unwrap_or(&Soonest { not_before: *before, path: None }),
        ),
        Obstacle::OneAfterTheOther { early, until, end, late, soonest } => {
            let goes_on = |state: &&State| matches!(end, End::Ending(it) if !View { net, state }.meets(&net.endings[*it]));
            let last = |state: &&State| until - Step::from(goes_on(state));
            meeting(std::slice::from_ref(early)).iter().all(|it| it.now <= last(it))
                && is_kept(late, soonest)
        }
        Obstacle::Fleeting { test, others, oldest, .. } => {
            let pattern = test.pattern().unwrap();
            let is_there = |state: &&&State| {
                View { net, state }.count_at_any_age(pattern) >= pattern.count.into()
            };
            let ages = with(others).iter().filter(is_there).map(|it| oldest_in(it, pattern)).max();
            oldest.is_none() || ages <= *oldest
        }
        Obstacle::Hours { test, period, steps } => {
            meeting(std::slice::from_ref(test)).iter().all(|state| {
                steps.iter().any(|it| it.contains(period.map_or(state.now, |it| state.now % it)))
            })
        }
        Obstacle::Forestalled { tests, endings, .. } => with(tests)
            .iter()
            .all(|state| endings.iter().any(|&it| View { net, state }.meets(&net.endings[it]))),
        Obstacle::Ledger(ledger) => ledger.entries.iter().all(|it| {
            it.times != Some(0)
                || !given.is_empty()
                || net.outcomes(it.action).count() > 0
                || net.setting.activities.iter().any(|activity| activity.0 == it.action)
                || !fired.contains(&it.action)
        }),
        Obstacle::Unresolved { tests, is_plain, .. } => {
            !is_plain || with(tests).iter().all(|state| View { net, state }.ending().is_some())
        }
        Obstacle::UsedUp { .. }
        | Obstacle::Scarce { .. }
        | Obstacle::Undone { .. }
        | Obstacle::Interrupted { .. }
        | Obstacle::OutOfStep { .. }
        | Obstacle::Crowded => true,
    }
}

#[test]
fn every_unattainable_ending_is_explained_and_no_play_says_otherwise() {
    let (limits, mut counts) = (Context::untimed(4 << 20), BTreeMap::<String, usize>::new());
    let town = |seed| random_plot(8 * seed + 6);
    let write = |seed| [random_plot, town, random_threads][seed as usize % 3](seed / 3);
    for_each_seed(450, write, |plot, seed| {
        let net = &*plot.net;
        let mut findings = check(net, None, &limits);
        // Half are explained as a large plot is, from whatever the proof has to track.
        findings.visited_all &= seed % 2 == 0;
        findings.explain(net, &Budget::new(&limits));
        let (states, fired) =
            if findings.explanations.is_empty() { Default::default() } else { played(net) };
        for question in net.endings.ids().map(Question::Ending) {
            let explanation = findings.explanations.get(&question);
            assert_eq!(explanation.is_some(), findings.is_refuted(question));
            let Some(explanation) = explanation else { continue };
            let told = explanation.reasons(net);
            assert!(told.iter().all(|it| !it.0.contains('~')), "{told:?}");
            for blocked in &explanation.obstacles {
                assert!(is_true(net, blocked, &states, &fired), "{blocked:?} in {told:?}");
                let sort = format!("{:?}", blocked.obstacle);
                *counts
                    .entry(sort.chars().take_while(char::is_ascii_alphabetic).collect())
                    .or_default() += 1;
            }
            if let Some(nearest) = &explanation.nearest {
                let mut run = Run::scripted(net, nearest.way.script.clone());
                while run.advance(net, nearest.way.steps()) == Ok(Progress::Fired) {}
                let state = &run.known_state(net);
                assert!(View { net, state }.all_hold(&nearest.met, &mut Known), "{told:?}");
            }
        }
    });
    let floors = [
        ("Awaits", 100),
        ("Apart", 20),
        ("Short", 20),
        ("Late", 3),
        ("Fleeting", 3),
        ("Forestalled", 10),
    ];
    for (sort, floor) in floors {
        assert!(counts.get(sort) >= Some(&floor), "{sort}: {counts:?}");
    }
}
