//! `check` on plots with far too many states to visit.

mod writer;

use self::writer::{Close, Saga, Size, caravans, trials, villages};
use crate::support::Desk;

/// With `PETRIPLOT_CASES` above 1 they have the fifty episodes of the paper's question.
fn size() -> Size {
    match std::env::var("PETRIPLOT_CASES").is_ok_and(|cases| cases != "1") {
        true => Size { threads: 5, episodes: 10 },
        false => Size { threads: 4, episodes: 4 },
    }
}

fn is_decided(Saga { xml, unattainable, has_dead_end }: Saga) {
    let desk = Desk::new();
    desk.write("saga.xml", xml);
    let check =
        desk.petriplot(&["check", "saga.xml", "--json", "--time-limit=10m", "--memory-limit=500M"]);
    let report = check.json();
    for (name, ending) in report["endings"].as_object().unwrap() {
        let is_flaw = unattainable.contains(&name.as_str());
        assert_eq!(
            ending["verdict"],
            if is_flaw { "unattainable" } else { "attainable" },
            "{name}"
        );
    }
    for (name, action) in report["actions"].as_object().unwrap() {
        assert_eq!(action["verdict"], "attainable", "{name}");
    }
    assert_eq!(report["dead_end"]["verdict"], if has_dead_end { "found" } else { "none" });
    assert_ne!(report["dead_end"]["method"], "visit");
    assert_eq!(check.status, 1);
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
