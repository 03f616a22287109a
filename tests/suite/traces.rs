//! `run`, `test`, and the files that they share with `play`.

use crate::support::{Desk, petriplot};

const STRANGER: &str = include_str!("../../plots/stranger.xml");

fn with_scenario(lines: &str) -> Desk {
    let desk = Desk::new();
    desk.write("story.xml", STRANGER);
    let root = r#"<scenario version="1" plot="story.xml" seed="7">"#;
    desk.write("story.test.xml", format!("{root}\n{lines}\n</scenario>"));
    desk
}

#[test]
fn play_without_a_terminal_points_to_run() {
    let play = petriplot(&["play", "plots/pub.xml"]);
    assert_eq!((play.status, play.out.as_str()), (2, ""));
    assert!(play.err.contains("`petriplot run`"), "{play:?}");
}

#[test]
fn the_scenarios_of_the_example_plots_pass() {
    let test = petriplot(&["test", "plots"]);
    assert_eq!(test.status, 0, "{test:?}");
}

#[test]
fn a_trace_of_format_1_still_tells_its_story() {
    let run = petriplot(&["run", "--replay", "tests/fixtures/pub-1.trace.xml", "--json"]);
    assert_eq!((run.status, &run.json()["ending"]), (0, &"stolen".into()), "{run:?}");
}

#[test]
fn a_trace_outlasts_another_seed_and_another_order_of_actions() {
    let desk = with_scenario("");
    let wills = ["--will", "open", "--will", "hide@21:18"];
    let played =
        desk.petriplot(&[&["run", "story.xml", "--seed=7", "--trace=it.xml"], &wills[..]].concat());
    assert!(played.out.contains("The end: saved"), "{played:?}");

    let mut parts: Vec<&str> = STRANGER.split("<action ").collect();
    parts[1..5].reverse();
    desk.write("story.xml", parts.join("<action "));
    desk.write("it.xml", desk.read("it.xml").replace(r#"seed="7""#, r#"seed="8""#));
    let replayed = desk.petriplot(&["run", "--replay", "it.xml"]);
    assert_eq!((replayed.status, replayed.out.replace("seed 8", "seed 7")), (0, played.out));
}

#[test]
fn a_failure_shows_the_first_difference_and_why() {
    let desk = with_scenario(
        r#"<wait of="stranger-knocks" until="21:05"/><want will="open"/><want will="hide"/>
        <fires action="hide-stranger" at="21:12"/>
        <ends ending="alone"/>"#,
    );
    let test = desk.petriplot(&["test"]);
    assert_eq!(test.status, 1);
    let expected = "FAIL  story.test.xml
  ./story.test.xml:3: expected `hide-stranger` to fire at 21:12, but it comes at 21:16
  why not, at 21:12:
    the `inside` token in stranger is 6m old, needs 10m  story.xml:32

0 passed, 1 failed
";
    assert_eq!(test.out, expected.replace("./", ""));
}

#[test]
fn a_scenario_that_cannot_fail_or_be_read_does_not_pass() {
    for (lines, complaint) in [
        (r#"<want will="open"/>"#, "this scenario expects nothing"),
        (r#"<ends ending="savd"/>"#, "did you mean `saved`?"),
        (r#"<end ending="saved"/>"#, "story.test.xml:2"),
        (r#"<wait of="riders-come" lasts="1h"/><ends ending="alone"/>"#, "allows 12m to 15m"),
    ] {
        let test = with_scenario(lines).petriplot(&["test", "story.xml"]);
        assert!(test.status == 2 && test.out.contains(complaint), "{test:?}");
    }
    assert_eq!(Desk::new().petriplot(&["test"]).status, 2);
}

#[test]
fn only_a_trace_is_ever_replaced() {
    let desk = with_scenario("");
    assert_eq!(desk.petriplot(&["run", "story.xml", "--trace", "story.xml"]).status, 2);
    assert_eq!(desk.read("story.xml"), STRANGER);
}

#[test]
fn each_trace_from_simulate_and_check_replays_by_itself() {
    for (command, plot, option) in [
        ("simulate", "plots/pub.final.xml", "--runs=200"),
        ("simulate", "plots/anchorhead.xml", "--runs=20"),
        ("check", "plots/cloak.pnfg", "--strict"),
        ("check", "plots/maps/lost-key.jucm", "--markers=last"),
    ] {
        let desk = Desk::new();
        let made = petriplot(&[command, plot, option, "--traces", desk.path("").to_str().unwrap()]);
        let files: Vec<_> = std::fs::read_dir(desk.path("")).unwrap().flatten().collect();
        assert!(!files.is_empty(), "{made:?}");
        for file in files {
            let test = desk.petriplot(&["test", file.file_name().to_str().unwrap()]);
            assert_eq!(test.status, 0, "{plot}: {test:?}");
        }
    }
}
