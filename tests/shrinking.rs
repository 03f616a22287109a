//! Plants faults, and looks at what the test kit makes of them.

use std::process::Command;

use petriplot_engine::Plot;
use petriplot_testkit::games::{Atlas, Game, random_game};
use petriplot_testkit::maps::{RandomMap, random_map};
use petriplot_testkit::{
    Case, Xml, cases, for_each_text, for_random_plots, random_counter_net, random_plot, shrunk,
    text_of,
};

/// What each of the first seeds that fail shrinks to.
fn smallest<T: Case>(make: impl Fn(u64) -> T, property: impl Fn(&T)) -> Vec<String> {
    let failures = (0..200).filter_map(|seed| shrunk(make(seed), &property));
    let shown: Vec<_> = failures.take(3).map(|it| it.show()).collect();
    assert_eq!(shown.len(), 3);
    shown
}

fn elements(xml: &str) -> usize {
    xml.matches('<').count() - xml.matches("</").count()
}

#[test]
fn a_plot_shrinks_to_the_few_elements_that_the_fault_needs_and_still_loads() {
    // This property would fail on text that does not load, too.
    for xml in smallest(|seed| Xml(random_plot(seed)), |xml| assert!(!xml.0.contains("<clear"))) {
        assert!(Plot::parse("small.xml", &xml).is_ok(), "{xml}");
        // The plot, a container, an action and the <clear>.
        assert!(xml.contains("<clear in=") && elements(&xml) == 4, "{xml}");
        assert!(!xml.contains("colour") && !xml.contains("weight"), "{xml}");
    }
}

#[test]
fn so_does_a_large_net() {
    let xml = (0..).map(random_counter_net).find(|xml| xml.contains("\"p69\"")).unwrap();
    let small = shrunk(Xml(xml), |xml| assert!(!xml.0.contains("<take"))).unwrap();
    assert_eq!(elements(&small.0), 4, "{}", small.0);
}

#[test]
fn shrinking_does_not_slip_to_another_failure() {
    let property = |xml: &Xml| {
        assert!(xml.0.contains("name=\"sing\""));
        assert!(!xml.0.contains("<conflict"));
    };
    for xml in smallest(|seed| Xml(random_plot(seed)), property) {
        assert!(xml.contains("name=\"sing\"") && xml.contains("<conflict"), "{xml}");
        assert!(elements(&xml) <= 7, "{xml}");
    }
}

#[test]
fn a_game_shrinks_to_the_action_that_loses_it() {
    let is_never_lost = |game: &Game| {
        let positions = Atlas::of(game, 300).map_or(Vec::new(), |it| it.positions);
        assert!(positions.iter().all(|it| it.ending != Some("lose")));
    };
    for game in smallest(random_game, is_never_lost) {
        assert!(game.contains("+game.lose;") && game.matches(';').count() <= 4, "{game}");
    }
}

#[test]
fn a_map_shrinks_to_the_fork_that_the_fault_needs() {
    let property = |it: &RandomMap| assert!(!it.show().contains("join"));
    for sketch in smallest(random_map, property) {
        // Its flags, two empty branches, and the links to the start, the last event and the end.
        assert!(sketch.contains("join") && sketch.lines().count() == 6, "{sketch}");
    }
}

#[test]
fn both_halves_of_a_pair_shrink() {
    let pair = (Vec::from_iter(0..50), Vec::from_iter('a'..='z'));
    let small = shrunk(pair.clone(), |(numbers, letters)| {
        assert!(!(numbers.contains(&7) && numbers.contains(&30) && letters.contains(&'k')));
    });
    assert_eq!(small, Some((vec![7, 30], vec!['k'])));
    assert_eq!(shrunk(pair, |_| {}), None);
}

#[test]
fn each_seed_is_tried_once_and_in_order_on_its_own_plot() {
    let mut tried = Vec::new();
    for_each_text(5, random_plot, |xml, seed| tried.push((seed, xml.to_owned())));
    assert_eq!(tried, Vec::from_iter((0..cases(5)).map(|seed| (seed, random_plot(seed)))));
}

/// Runs itself again with a planted fault, to see what is printed.
#[test]
fn a_failure_prints_its_seed_one_small_plot_and_one_panic() {
    if std::env::var_os("PETRIPLOT_PLANTED").is_some() {
        return for_random_plots(200, |plot, _| {
            assert!(!text_of(plot).contains("<clear"), "the planted fault");
        });
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--nocapture", "a_failure_prints"])
        .env("PETRIPLOT_PLANTED", "1")
        .env("RUST_BACKTRACE", "0")
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    let seed = (0..).find(|&seed| random_plot(seed).contains("<clear")).unwrap();
    assert!(!output.status.success() && printed.contains(&format!("seed {seed}.")), "{printed}");
    for once in ["panicked", "the planted fault", "<plot", "<action", "<clear"] {
        assert_eq!(printed.matches(once).count(), 1, "{once} in {printed}");
    }
}
