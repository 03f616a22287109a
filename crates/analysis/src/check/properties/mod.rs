//! Holds the checker to the sampling scheduler, and each technique to the plain visit.

mod clockwork;
mod sagas;
mod techniques;

pub use self::techniques::{any_plot, start_for};
use petriplot_engine::net::Net;
use petriplot_engine::step::{Opening, Progress, Run, View, Wills};
use petriplot_testkit::for_random_plots;

use super::{Answer, Findings, Inquiry, Question, check};
use crate::explore::Budget;
use crate::host::Context;

const STEPS: i64 = 25;

/// Memory bounds the work, so that no verdict here hangs on the speed of the machine.
fn check_within(net: &Net, bytes: usize) -> Findings {
    check(net, None, &Context::untimed(bytes))
}

/// All that one play shows to be possible.
fn witnessed(net: &Net, run: &mut Run) -> Vec<Question> {
    let mut seen: Vec<_> =
        run.opening().outcome.fired.iter().copied().map(Question::Action).collect();
    for limit in 0..=STEPS {
        let ending = loop {
            match run.advance(net, limit).unwrap() {
                Progress::Fired => {
                    seen.extend(run.outcome().fired.iter().copied().map(Question::Action))
                }
                Progress::Ended(ending) => break Some(ending),
                Progress::Waited => break None,
            }
        };
        let view = View { net, state: run.state() };
        seen.extend(
            net.nevers.ids().filter(|&never| view.meets(&net.nevers[never])).map(Question::Never),
        );
        seen.extend(ending.map(Question::Ending));
    }
    seen.retain(|it| it.action().is_none_or(|rule| !net.rules[rule].is_hidden));
    seen
}

#[test]
fn whatever_a_run_reaches_the_checker_calls_attainable() {
    let (mut confirmed, mut impossible) = (0, 0);
    for_random_plots(500, |plot, _| {
        let net = &plot.net;
        let findings = check_within(net, 1 << 20);
        assert!(findings.stopped.is_some() || findings.unknowns() == 0);
        for player in net.players.ids() {
            let mut run = Run::new(net, 0, Wills::Simulated(player));
            for seed in 0..12 {
                run.restart(net, seed);
                for question in witnessed(net, &mut run) {
                    let answer = &findings.answers[&question];
                    assert!(
                        !matches!(answer, Answer::No),
                        "{question:?}: seed {seed}, player {player:?}"
                    );
                    confirmed += usize::from(matches!(answer, Answer::Yes(_)));
                }
            }
        }
        impossible +=
            findings.answers.values().filter(|answer| matches!(answer, Answer::No)).count();
    });
    assert!(confirmed > 10_000 && impossible > 300, "{confirmed}, {impossible}");
}

#[test]
fn no_run_from_a_dead_end_ends() {
    let mut dead_ends = 0;
    for_random_plots(300, |plot, _| {
        let net = &plot.net;
        let Answer::Yes(Some(walkthrough)) =
            &check_within(net, 1 << 20).answers[&Question::DeadEnd]
        else {
            return;
        };
        dead_ends += 1;
        for (seed, player) in net.players.ids().cycle().take(12).enumerate() {
            let opening = Opening::listed(net, &walkthrough.script.opening);
            let mut run = Run::opened(net, opening, seed as u64, Wills::Simulated(player));
            run.follow(walkthrough.script.clone());
            while run.advance(net, walkthrough.steps()).unwrap() == Progress::Fired {}
            loop {
                match run.advance(net, walkthrough.steps() + STEPS).unwrap() {
                    Progress::Fired => assert!(!net.endings.is_empty(), "seed {seed} fires"),
                    Progress::Ended(_) => panic!("seed {seed} ends"),
                    Progress::Waited => break,
                }
            }
        }
    });
    assert!(dead_ends > 50, "{dead_ends}");
}

#[test]
fn a_search_that_is_cut_short_says_nothing_that_the_whole_one_does_not() {
    let mut unknowns = 0;
    for_random_plots(300, |plot, seed| {
        let (whole, part) =
            (check_within(&plot.net, 1 << 20), check_within(&plot.net, 200 << (seed % 6)));
        for (question, answer) in part.answers.iter().filter(|_| whole.stopped.is_none()) {
            match (answer, &whole.answers[question]) {
                (Answer::Unknown, _) => unknowns += 1,
                (Answer::Yes(Some(ours)), Answer::Yes(Some(best))) if ours.is_shortest => {
                    assert_eq!(
                        (ours.wills(), ours.steps()),
                        (best.wills(), best.steps()),
                        "{question:?}"
                    );
                }
                (Answer::Yes(_), Answer::Yes(_)) | (Answer::No, Answer::No) => {}
                differing => panic!("{question:?}: {differing:?}"),
            }
        }
    });
    assert!(unknowns > 50, "{unknowns}");
}

#[test]
fn what_a_run_goes_on_to_reach_is_attainable_from_where_it_stands() {
    let mut hints = 0;
    for_random_plots(300, |plot, seed| {
        let net = &plot.net;
        let mut run = Run::new(net, seed, Wills::Simulated(net.players.ids().last().unwrap()));
        while run.advance(net, 1 + seed as i64 % 4).unwrap() == Progress::Fired {}
        let start = run.known_state(net);
        let findings = Inquiry { start: Some(&start), ..Inquiry::new(net, None) }
            .run(&Budget::new(&Context::untimed(1 << 20)));
        assert!(findings.stopped.is_some() || findings.unknowns() == 0);
        while run.advance(net, STEPS).unwrap() == Progress::Fired {}
        if let Progress::Ended(ending) = run.advance(net, STEPS).unwrap() {
            match &findings.answers[&Question::Ending(ending)] {
                Answer::Yes(Some(way)) => {
                    assert!(way.beats.iter().all(|beat| beat.step >= start.now));
                    hints += usize::from(way.hint().is_some());
                }
                answer => assert!(matches!(answer, Answer::Unknown)),
            }
        }
    });
    assert!(hints > 3, "{hints}");
}
