//! The saves in `tests/patches`. Release 0.1.0 made each on the `v1` beside it.

use petriplot::{Part, Plot, Story, StoryError};

use crate::story::after;
use crate::support::petriplot;

fn load(patch: &str, version: &str) -> Plot {
    Plot::load(format!("tests/patches/{patch}/{version}/g.xml")).unwrap()
}

/// The save as it is stored, and as it is written today.
fn saves(patch: &str) -> [String; 2] {
    let stored = std::fs::read_to_string(format!("tests/patches/{patch}/save.json")).unwrap();
    let story = Story::restore(&load(patch, "v1"), &stored).unwrap();
    assert_eq!(story.adjustments(), [], "{patch}");
    [stored, story.save().unwrap()]
}

/// Each of those on `v2`, and again after another save there.
fn restored(patch: &str, adjusted: &[(Part, &str)], mut check: impl FnMut(&mut Story)) {
    for save in saves(patch) {
        let mut story = Story::restore(&load(patch, "v2"), save).unwrap();
        let found = story.adjustments().iter().map(|it| (it.kind, it.name.as_str()));
        assert_eq!(Vec::from_iter(found), adjusted, "{patch}");
        assert!(story.adjustments().iter().all(|it| !it.lost), "{patch}");
        let mut again = Story::restore(story.plot(), story.save().unwrap()).unwrap();
        assert_eq!(again.adjustments(), [], "{patch}");
        check(&mut story);
        check(&mut again);
    }
}

fn ends_after(story: &mut Story, will: &str) -> bool {
    story.want(will).unwrap();
    after(story, 3);
    story.ending().is_some()
}

#[test]
fn a_running_episode_gets_its_new_container() {
    restored("ep-new-container", &[(Part::Token, "plain")], |it| assert!(ends_after(it, "dig")));
}

#[test]
fn a_reward_is_not_paid_again() {
    for patch in ["make-repeat", "repeat-add-times"] {
        restored(patch, &[(Part::Action, "e.reward")], |story| {
            _ = story.want("e.ask");
            after(story, 5);
            assert_eq!(story.variable("gold").unwrap(), 100);
        });
    }
}

#[test]
fn a_new_episode_has_its_hour() {
    restored("dlc-step0", &[(Part::Episode, "dlc")], |story| {
        assert_eq!(after(story, 70)[0], "361 dlc.air-runs-out");
    });
}

#[test]
fn an_episode_that_waits_no_more_runs() {
    restored("ungate-episode", &[(Part::Episode, "e")], |it| assert!(ends_after(it, "dig")));
}

#[test]
fn an_episodes_ending_is_renamed() {
    restored("rename-ep-ending", &[], |story| assert!(ends_after(story, "fin")));
}

#[test]
fn a_hero_keeps_gold_that_the_new_prices_would_never_leave() {
    let hero = |story: &Story| format!("{:?}", story.tokens("party").unwrap()[0].fields);
    restored("tune-price", &[], |story| {
        assert_eq!(hero(story), r#"{"gold": "7"}"#);
        assert!(ends_after(story, "buy"));
        assert_eq!(hero(story), r#"{"gold": "3"}"#);
    });
    restored("add-field", &[(Part::Field, "hero.hat")], |story| {
        assert_eq!(hero(story), r#"{"gold": "7", "hat": "off"}"#);
    });
}

#[test]
fn a_label_may_be_renamed_but_not_moved() {
    let is_open = |story: &mut Story| assert_eq!(story.variable("door").unwrap(), 2);
    restored("value-label-rename", &[(Part::Variable, "door")], is_open);
    let swapped = load("value-label-swap", "v2");
    for save in saves("value-label-swap") {
        assert!(matches!(Story::restore(&swapped, &save), Err(StoryError::Misfit(_))));
        is_open(&mut Story::salvage(&swapped, &save).unwrap().0);
    }
}

#[test]
fn what_the_new_plot_cannot_see_is_not_missed() {
    let has_gold = |story: &mut Story| assert_eq!(story.variable("gold").unwrap(), 1);
    restored("remove-bark", &[(Part::Action, "coin")], has_gold);
    restored("remove-unused-var", &[(Part::Variable, "junk")], has_gold);
    restored("new-prereq", &[], |story| assert_eq!(story.tokens("bag").unwrap().len(), 1));
}

#[test]
fn a_running_wait_moves_into_its_new_range() {
    restored("timer-longer", &[(Part::Wait, "boom/1")], |story| {
        assert_eq!(after(story, 60), ["40 boom", "41 end x"]);
    });
}

#[test]
fn the_seed_in_a_save_is_one_that_run_replays() {
    let (plot, file) = (load("seed-in-save", "v1"), "tests/patches/seed-in-save/v1/g.xml");
    let [stored, written] = saves("seed-in-save");
    assert!(stored.contains(r#""seed":"3039""#) && written.contains(r#""seed":"12345""#));
    let mut story = Story::restore(&plot, stored).unwrap();
    assert_eq!(story.seed(), 12345);
    let lines = after(&mut story, 600);
    assert_eq!(lines, after(&mut Story::new(&plot, 12345), 600));
    let run = petriplot(&["run", file, "--seed", "12345", "--json"]).json();
    assert_eq!(lines[1], format!("{} end rung", run["steps"]));
}
