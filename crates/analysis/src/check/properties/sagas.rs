//! Plots with far too many states to visit.

use petriplot_engine::Plot;
use petriplot_engine::net::Named;
use petriplot_testkit::sagas::{
    Close, Saga, Size, caravans, feuds, for_saga, guilds, rounds, trials, villages,
};

use crate::check::{Answer, Inquiry, Polish, Question};
use crate::explore::Budget;
use crate::host::Context;

/// Several times what any of them takes, for each episode.
const WORK: u64 = 2_000_000;

fn is_decided(Saga { xml, unattainable, has_dead_end }: &Saga, Size { threads, episodes }: Size) {
    let net = &*Plot::parse("saga.xml", xml).unwrap().net;
    let work = WORK * (threads * episodes) as u64;
    let inquiry = Inquiry { polish: Polish::None, work, ..Inquiry::new(net, None) };
    let findings = inquiry.run(&Budget::new(&Context::untimed(1 << 30)));
    for (&question, answer) in &findings.answers {
        let is_yes = match question {
            Question::Ending(ending) => !unattainable.contains(&net.endings[ending].name()),
            Question::Lost(_) => false,
            Question::DeadEnd => *has_dead_end,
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
        for_saga(move |size| villages(size, close, firing), is_decided);
    }
}

#[test]
fn trials_that_are_kept_in_variables() {
    for close in [Close::Nothing, Close::Tally] {
        for_saga(move |size| trials(size, close), is_decided);
    }
}

#[test]
fn caravans_that_share_their_camps() {
    for close in [Close::Nothing, Close::Clock] {
        for_saga(move |size| caravans(size, close), is_decided);
    }
}

#[test]
fn rounds_of_a_doctor_who_has_to_walk() {
    for_saga(|size| rounds(size, Close::Clock), is_decided);
    for_saga(|size| rounds(size, Close::Nothing), is_decided);
}

#[test]
fn guilds_that_cannot_afford_a_short_cut() {
    for_saga(guilds, is_decided);
}

#[test]
fn feuds_that_break_out_until_they_are_settled() {
    for_saga(feuds, is_decided);
}
