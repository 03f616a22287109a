//! Plots with far too many states to visit.

mod writer;

use petriplot_engine::Plot;
use petriplot_engine::net::Named;
use petriplot_testkit::cases;

use self::writer::{Close, Saga, Size, caravans, feuds, guilds, rounds, trials, villages};
use crate::check::{Answer, Inquiry, Polish, Question};
use crate::explore::Budget;
use crate::host::Context;

/// Several times what any of them takes, for each episode.
const WORK: u64 = 2_000_000;

/// With `PETRIPLOT_CASES` above 1 they have the fifty episodes of the paper's question.
fn size() -> Size {
    match cases(1) > 1 {
        true => Size { threads: 5, episodes: 10 },
        false => Size { threads: 4, episodes: 3 },
    }
}

fn is_decided(Saga { xml, unattainable, has_dead_end }: Saga) {
    let (net, Size { threads, episodes }) = (&*Plot::parse("saga.xml", &xml).unwrap().net, size());
    let work = WORK * (threads * episodes) as u64;
    let inquiry = Inquiry { polish: Polish::None, work, ..Inquiry::new(net, None) };
    let findings = inquiry.run(&Budget::new(&Context::untimed(1 << 30)));
    for (&question, answer) in &findings.answers {
        let is_yes = match question {
            Question::Ending(ending) => !unattainable.contains(&net.endings[ending].name()),
            Question::DeadEnd => has_dead_end,
            Question::Action(_) | Question::Never(_) => true,
        };
        let is_right = matches!((answer, is_yes), (Answer::Yes(_), true) | (Answer::No, false));
        assert!(is_right, "{question:?} is {answer:?} ");
    }
    assert!(!findings.visited_all);
}

#[test]
fn villages_that_share_a_magician() {
    for (close, firing) in [(Close::Nothing, "all"), (Close::Tally, "all"), (Close::Clock, "one")] {
        is_decided(villages(size(), close, firing));
    }
}

#[test]
fn trials_that_are_kept_in_variables() {
    for close in [Close::Nothing, Close::Tally] {
        is_decided(trials(size(), close));
    }
}

#[test]
fn caravans_that_share_their_camps() {
    for close in [Close::Nothing, Close::Clock] {
        is_decided(caravans(size(), close));
    }
}

#[test]
fn rounds_of_a_doctor_who_has_to_walk() {
    is_decided(rounds(size(), Close::Clock));
    is_decided(rounds(size(), Close::Nothing));
}

#[test]
fn guilds_that_cannot_afford_a_short_cut() {
    is_decided(guilds(size()));
}

#[test]
fn feuds_that_break_out_until_they_are_settled() {
    is_decided(feuds(size()));
}
