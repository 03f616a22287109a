//! `run`, `test`, and the files that they share with `play`.

use serde_json::json;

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
  story.test.xml:3: expected `hide-stranger` to fire at 21:12, but it comes at 21:16
  why not, at 21:12:
    the `inside` token in stranger is 6m old, needs 10m  story.xml:32

0 passed, 1 failed
";
    assert_eq!(test.out, expected);
    let difference = &desk.petriplot(&["test", "--json"]).json()["tests"][0]["difference"];
    let places = [difference, &difference["why_not"][0]].map(|it| json!([it["file"], it["line"]]));
    assert_eq!(places, [json!(["story.test.xml", 3]), json!(["story.xml", 32])]);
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
        assert!(test.status == 2 && test.err.contains(complaint), "{test:?}");
    }
    assert_eq!(Desk::new().petriplot(&["test"]).status, 2);
}

#[test]
fn only_an_earlier_trace_is_replaced_unasked() {
    let desk = with_scenario(r#"<ends ending="alone"/>"#);
    let (run, scenario) = (
        |line: &str| desk.petriplot(&Vec::from_iter(line.split(' '))),
        desk.read("story.test.xml"),
    );
    for line in ["run story.xml --trace it.xml"; 2] {
        assert_eq!(run(line).status, 0);
    }
    for (line, cause) in [
        ("run story.xml --trace story.xml --force", "is an input"),
        ("run --replay it.xml --trace it.xml", "is an input"),
        ("run story.xml --trace story.test.xml", "--force"),
        ("run story.xml --trace nowhere/it.xml", "does not exist"),
    ] {
        let refused = run(line);
        assert!(
            refused.status == 2 && refused.out.is_empty() && refused.err.contains(cause),
            "{refused:?}"
        );
    }
    assert_eq!([desk.read("story.xml"), desk.read("story.test.xml")], [STRANGER, &scenario]);
    assert_eq!(run("run story.xml --trace story.test.xml --force").status, 0);
}

#[test]
fn a_closed_pipe_costs_neither_the_trace_nor_the_verdict() {
    let desk = with_scenario(r#"<ends ending="saved"/>"#);
    let (_, unread) = std::io::pipe().unwrap();
    let status = std::process::Command::new(env!("CARGO_BIN_EXE_petriplot"))
        .current_dir(desk.path(""))
        .args(["run", "--replay", "story.test.xml", "--trace", "it.xml"])
        .stdout(unread)
        .status();
    assert_eq!(status.unwrap().code(), Some(1));
    assert!(desk.read("it.xml").contains(r#"ending="alone""#));
}

#[test]
fn set_goes_before_a_scenarios_own_values() {
    let desk = Desk::with_plot(
        r#"<parameter name="wait"/><ending name="dawn"><time reached="$wait"/></ending>"#,
    );
    let lines = r#"<set parameter="wait" to="5m"/><ends at="5m" ending="dawn"/>"#;
    desk.write(
        "a.test.xml",
        format!(r#"<scenario version="1" plot="story.xml">{lines}</scenario>"#),
    );
    for command in [&["test", "story.xml"][..], &["run", "--replay", "a.test.xml"]] {
        assert_eq!(desk.petriplot(command).status, 0);
        let later = desk.petriplot(&[command, &["--set", "wait=6m"]].concat());
        assert!(later.status == 1 && later.out.contains("it comes at 00:06"), "{later:?}");
    }
}

#[test]
fn a_plot_of_turns_is_told_in_turns_and_takes_no_times() {
    let run =
        |more: &[&str]| petriplot(&[&["run", "plots/cloak.pnfg", "--will=west"], more].concat());
    assert!(run(&["--will=hang cloak"]).out.contains("\nturn 2   > hang cloak\n"));
    let report = run(&["--will=read message", "--json"]).json();
    assert_eq!(report["refused"], json!([{"step": 1, "will": "read message"}]));
    assert_eq!(report["outcome"], "stuck");
    assert!(run(&["--will=east@5"]).err.contains("this plot goes by turns"));
    for command in ["simulate plots/cloak.pnfg", "compare plots/cloak.pnfg plots/cloak.pnfg"] {
        let report = petriplot(&Vec::from_iter(command.split(' ').chain(["--runs=20"]))).out;
        assert!(report.contains(" turn") && !report.contains("00:"), "{report}");
    }
}

#[test]
fn the_settings_of_a_sweep_each_keep_their_traces() {
    let name = "a_parameter_with_a_name_too_long_for_that_of_a_file";
    let desk = Desk::with_plot(&format!(
        r#"<parameter name="{name}"/><ending name="dawn"><time reached="${name}"/></ending>"#
    ));
    desk.petriplot(&[
        "simulate",
        "story.xml",
        "--runs=1",
        "--traces=all",
        "--sweep",
        &format!("{name}=1..3"),
    ]);
    assert_eq!(std::fs::read_dir(desk.path("all")).unwrap().count(), 3);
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

#[test]
fn a_scenario_sets_a_named_wait_by_its_name() {
    let desk = Desk::with_plot(
        r#"<wait name="dusk" lasts="uniform(18:00, 19:00)"/><wait name="nap" lasts="uniform(5m, 50m)"/>
        <container name="bed"><token/></container>
        <action name="wake"><take from="bed" age="nap"/></action>
        <ending name="dark"><fired action="sunset"/></ending>
        <action name="sunset"><time reached="dusk"/></action>"#,
    );
    desk.write(
        "a.test.xml",
        r#"<scenario version="1" plot="story.xml"><wait of="nap" lasts="7m"/><wait of="dusk" until="18:20"/>
        <fires at="00:07" action="wake"/><fires at="18:20" action="sunset"/></scenario>"#,
    );
    let test = desk.petriplot(&["test"]);
    assert_eq!(test.status, 0, "{test:?}");
}

#[test]
fn an_ending_after_the_scenario_stops_is_not_said_never_to_come() {
    let desk = Desk::with_plot(r#"<ending name="dawn"><time reached="6h"/></ending>"#);
    desk.write(
        "early.test.xml",
        r#"<scenario version="1" plot="story.xml" until="1h"><ends ending="dawn"/></scenario>"#,
    );
    let output = desk.petriplot(&["test", "early.test.xml"]);
    assert!(
        output.status == 1 && output.out.contains("when the play stops, at 01:00"),
        "{output:?}"
    );
}

#[test]
fn a_scenario_picks_the_outcome_of_an_action_that_takes_time() {
    let desk = Desk::new();
    desk.write(
        "story.xml",
        r#"<plot version="2"><will name="fish"/>
        <action name="fish" takes="3"><will name="fish"/>
          <outcome name="pike" p="1%"/><outcome name="boot"/></action>
        <ending name="supper"><fired action="fish.pike"/></ending></plot>"#,
    );
    for action in ["fish", "fish.done"] {
        let scenario = format!(
            r#"<scenario version="1" plot="story.xml" seed="1"><want at="0" will="fish"/>
            <outcome at="2" action="{action}" is="pike"/><ends ending="supper"/></scenario>"#
        );
        desk.write("story.test.xml", scenario);
        let test = desk.petriplot(&["test"]);
        assert_eq!(test.status, 0, "{test:?}");
    }
}
