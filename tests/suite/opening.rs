//! Luck before step 0, in each command.

use std::collections::BTreeSet;

use petriplot::{Plot, Story};
use serde_json::{Value, json};

use crate::support::Desk;

const CAST: &str = r#"<colour name="role" states="butler maid"/>
  <container name="suspects" colour="role"><token state="butler"/><token state="maid"/></container>
  <container name="culprit" colour="role"/>
  <action name="cast" instant="true" times="1"><move from="suspects" to="culprit"/></action>"#;
const TOLD: &str = r#"<ending name="butler"><has in="culprit" state="butler"/></ending>
  <ending name="maid"><has in="culprit" state="maid"/></ending>"#;

fn mystery() -> Desk {
    Desk::with_plot(&format!("{CAST}{TOLD}"))
}

/// Only the butler can be made to confess.
fn interrogation() -> Desk {
    let desk = Desk::new();
    let plot = format!(
        r#"<plot version="1" turns="true">{CAST}<will name="press"/><will name="pace"/>
        <action name="press"><will name="press"/><has in="culprit" state="butler"/></action>
        <action name="pace"><will name="pace"/></action>
        <ending name="win"><fired action="press"/></ending></plot>"#
    );
    desk.write("story.xml", plot);
    desk
}

fn ask(desk: &Desk, command: &str, more: &[&str]) -> Value {
    desk.petriplot(&[&[command, "story.xml", "--json"], more].concat()).json()
}

#[test]
fn each_way_has_its_odds_its_state_and_its_share_of_the_runs() {
    let desk = mystery();
    let (odds, runs) =
        (ask(&desk, "odds", &[]), ask(&desk, "simulate", &["--runs=1000", "--seed=1"]));
    for ending in ["butler", "maid"] {
        let expected = json!({"probability": 0.5, "mean_steps": 0.0, "best": 0.5, "worst": 0.5});
        assert_eq!(odds["endings"][ending], expected);
        assert!((430..570).contains(&runs["endings"][ending]["count"].as_u64().unwrap()), "{runs}");
    }
    assert_eq!(ask(&desk, "states", &[])["states"], 2);
}

#[test]
fn a_walkthrough_has_the_luck_that_it_needs_and_its_trace_replays() {
    let desk = mystery();
    let report = ask(&desk, "check", &["--traces", "traces"]);
    for ending in ["butler", "maid"] {
        let entry = &report["endings"][ending];
        assert_eq!((&entry["verdict"], &entry["shortest"]), (&json!("attainable"), &json!(true)));
        assert_eq!(entry["opening"], json!([{"action": "cast", "token": ending, "count": 1}]));
        let trace = format!("traces/ending-{ending}.trace.xml");
        let replay = desk.petriplot(&["run", "--replay", &trace, "--json"]);
        assert_eq!((replay.status, &replay.json()["ending"]), (0, &json!(ending)));
    }
    assert!(desk.petriplot(&["check", "story.xml"]).out.contains("`cast` takes `butler`"));
}

#[test]
fn a_seed_casts_alike_in_a_game_in_a_run_and_in_its_trace() {
    let (desk, mut seen) = (mystery(), BTreeSet::new());
    let plot = Plot::load(desk.path("story.xml")).unwrap();
    for seed in 0..6 {
        let mut story = Story::restore(&plot, Story::new(&plot, seed).save().unwrap()).unwrap();
        story.advance(std::time::Duration::ZERO).unwrap();
        let (ending, file) = (story.ending().unwrap().to_owned(), format!("{seed}.xml"));
        assert_eq!(
            ask(&desk, "run", &["--seed", &seed.to_string(), "--trace", &file])["ending"],
            *ending
        );
        // The trace holds the luck itself.
        desk.write(&file, desk.read(&file).replace(&format!("seed=\"{seed}\""), "seed=\"0\""));
        assert_eq!(desk.petriplot(&["run", "--replay", &file]).status, 0);
        seen.insert(ending);
    }
    assert_eq!(seen.len(), 2);
}

#[test]
fn a_trace_that_lists_no_opening_takes_the_first_way_and_a_scenario_can_force_one() {
    let desk = mystery();
    for seed in 0..6 {
        let head = format!(r#"version="1" plot="story.xml" seed="{seed}""#);
        desk.write(
            &format!("old-{seed}.test.xml"),
            format!(
                r#"<trace {head} until="0"><fires action="cast"/><ends ending="maid"/></trace>"#
            ),
        );
        let takes = r#"<takes action="cast" token="suspects//role/butler" opening="true"/>"#;
        desk.write(
            &format!("forced-{seed}.test.xml"),
            format!(r#"<scenario {head}>{takes}<ends ending="butler"/></scenario>"#),
        );
    }
    let run = desk.petriplot(&["test", "--json"]);
    assert_eq!(run.json()["passed"], 12, "{run:?}");
}

#[test]
fn a_game_that_luck_can_lose_at_once_has_a_win_and_a_dead_end() {
    let desk = interrogation();
    let report = ask(&desk, "check", &["--needs"]);
    assert_eq!(report["endings"]["win"]["needs"], json!(["press"]));
    assert_eq!(
        (&report["dead_end"]["verdict"], &report["dead_end"]["steps"]),
        (&json!("found"), &json!(0))
    );
    assert_eq!(desk.petriplot(&["analyze", "story.xml", "--strict"]).status, 0);
    let legal =
        (0..6).map(|seed| ask(&desk, "legal", &["--seed", &seed.to_string()])["legal"].to_string());
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(legal)), [r#"["pace","press"]"#, r#"["pace"]"#]);
}

#[test]
fn a_deal_costs_its_hands_and_not_their_orders() {
    let cards: String = (0..12).map(|n| format!(r#"<token token="c{n}"/>"#)).collect();
    let desk = Desk::with_plot(&format!(
        r#"<container name="deck">{cards}</container><container name="hand"/>
        <action name="deal" instant="true" times="9"><move from="deck" to="hand"/></action>
        <ending name="ace"><has in="hand" token="c0"/></ending>"#
    ));
    assert_eq!(ask(&desk, "states", &[])["states"], 220);
    let odds = ask(&desk, "odds", &[])["endings"]["ace"]["probability"].as_f64().unwrap();
    assert!((odds - 0.75).abs() < 1e-9, "{odds}");
}

#[test]
fn a_deal_too_large_to_list_proves_nothing_but_still_has_plays() {
    let cards: String = (0..40).map(|n| format!(r#"<token token="c{n}"/>"#)).collect();
    let desk = Desk::with_plot(&format!(
        r#"<container name="deck">{cards}</container><container name="hand"/>
        <action name="deal" instant="true" times="13"><move from="deck" to="hand"/></action>
        <ending name="rare"><has in="hand" token="c0"/><has in="hand" token="c1"/>
          <has in="hand" token="c2"/><has in="hand" token="c3"/><has in="hand" token="c4"/>
          <has in="hand" token="c5"/><has in="hand" token="c6"/><has in="hand" token="c7"/></ending>
        <ending name="ace"><has in="hand" token="c0"/></ending>"#
    ));
    let endings = &ask(&desk, "check", &["--memory-limit", "16M"])["endings"];
    assert_eq!(
        [&endings["ace"]["verdict"], &endings["rare"]["verdict"]],
        ["attainable", "unknown"]
    );
}

#[test]
fn a_player_of_turns_may_take_none() {
    let desk = Desk::new();
    let plot = r#"<plot version="1" turns="true"><will name="go"/>
      <action name="leave"><will name="go"/></action><ending name="out"><fired action="leave"/></ending></plot>"#;
    desk.write("story.xml", plot);
    assert_eq!(
        ask(&desk, "odds", &["--player", "idle"])["endings"]["out"],
        json!({"probability": 0.0, "best": 1.0, "worst": 0.0, "worst_playing_on": 1.0})
    );
}

#[test]
fn each_directed_story_draws_its_own_opening() {
    let desk = Desk::new();
    let plot = format!(
        r#"<plot version="1" turns="true">{CAST}<point name="enter"/><director/>
        <ending name="butler"><fired action="enter"/><has in="culprit" state="butler"/></ending>
        <ending name="maid"><fired action="enter"/></ending></plot>"#
    );
    desk.write("story.xml", plot);
    let report = ask(&desk, "direct", &["--runs", "40", "--seed", "1", "--manager", "none"]);
    let count = report["managed"]["endings"]["butler"]["count"].as_u64().unwrap();
    assert!((10..=30).contains(&count), "{report}");
}
