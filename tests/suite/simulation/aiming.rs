//! Players who aim, and `difficulty`.

use super::{assert_refused, assert_share, command, number, simulate};
use crate::support::Desk;

/// A ferry calls at a time that luck picks, and stays for two minutes.
const FERRY: &str = r#"
  <clock step="1m"/><will name="buy"/><will name="board"/><will name="drink"/>
  <container name="purse"><token/></container><container name="ticket"/>
  <container name="sea"><token/></container><container name="quay"/>
  <action name="pay"><will name="buy"/><move from="purse" to="ticket"/></action>
  <action name="beer"><will name="drink"/><take from="purse"/></action>
  <action name="dock"><move from="sea" age="uniform(10m, 40m)" to="quay"/></action>
  <action name="leave"><take from="quay" age="3m"/></action>
  <action name="embark"><will name="board"/><has in="quay"/><take from="ticket"/></action>
  <ending name="away"><fired action="embark"/></ending>
  <ending name="left"><fired action="leave"/></ending>
  <player name="keen" aims="away"/>
  <player name="slow" aims="away" reaction="2.5m"/>
  <player name="clumsy" aims="away" slips="30%" reaction="1m"/>"#;

#[test]
fn a_player_who_aims_plans_what_to_want_and_to_answer() {
    let desk = Desk::with_plot(
        r#"<will name="walk"/><will name="shout"/>
        <container name="gate"><token/></container><container name="vault"/>
        <action name="alarm"><will name="shout"/><take from="gate"/></action>
        <action name="creep"><will name="walk"/><move from="gate" age="2" to="vault"/></action>
        <action name="dust"><take from="vault"/></action>
        <action name="gold"><take from="vault"/></action>
        <conflict between="dust gold" resolve="ask"/>
        <ending name="rich"><fired action="gold"/></ending>
        <ending name="poor"><time reached="4"/></ending>
        <player name="burglar" aims="rich"/>
        <player name="noisy" aims="rich"><will name="shout" p="1"/></player>"#,
    );
    assert_share(&simulate(&desk, "--runs 50 --player burglar"), "rich", 1.0);
    assert_refused(&desk, "odds story.xml --player burglar", "petriplot simulate");
    // What the author lays down goes before any plan.
    let noisy = simulate(&desk, "--runs 50 --player noisy");
    assert_share(&noisy, "poor", 1.0);
    assert_eq!(noisy["no_way_to"], "rich");
    let text = command(&desk, "simulate story.xml --runs 5 --player noisy").out;
    assert!(text.contains("noisy found no way to rich"), "{text}");
}

#[test]
fn it_waits_for_luck_and_its_skill_tells() {
    let desk = Desk::with_plot(FERRY);
    assert_share(&simulate(&desk, "--runs 100 --player keen"), "away", 1.0);
    // It takes two steps or three, and three are too many.
    assert_share(&simulate(&desk, "--runs 200 --player slow"), "left", 0.5);
}

/// A prize is behind one of two doors. With `told`, it is there before the player has to choose.
fn doors(told: bool) -> Desk {
    let (hide, choose) = if told { (1, 4) } else { (4, 1) };
    Desk::with_plot(&format!(
        r#"<will name="left"/><will name="right"/>
        <container name="prize"><token/></container><container name="hand"><token/></container>
        <action name="hide-left"><take from="prize" age="{hide}"/></action>
        <action name="hide-right"><take from="prize" age="{hide}"/></action>
        <action name="go-left"><will name="left"/><take from="hand" age="{choose}"/></action>
        <action name="go-right"><will name="right"/><take from="hand" age="{choose}"/></action>
        <action name="dither"><take from="hand" age="{}"/></action>
        <ending name="won"><any>
          <all><fired action="hide-left"/><fired action="go-left"/></all>
          <all><fired action="hide-right"/><fired action="go-right"/></all>
        </any></ending>
        <ending name="lost"><time reached="9"/></ending>
        <player name="guest" aims="won"/>"#,
        choose + 1
    ))
}

#[test]
fn it_plans_again_for_luck_that_has_come_and_sees_none_to_come() {
    assert_share(&simulate(&doors(true), "--runs 100 --player guest"), "won", 1.0);
    assert_share(&simulate(&doors(false), "--runs 400 --player guest"), "won", 0.5);
}

#[test]
fn its_runs_depend_on_the_seed_alone() {
    let desk = Desk::with_plot(FERRY);
    let on = |threads| simulate(&desk, &format!("--runs 120 --player clumsy --threads {threads}"));
    let whole = on(1);
    assert_eq!(whole, on(3));
    for part in 1..=2 {
        let options = format!("--runs 120 --seed 1 --player clumsy --shard {part}/2");
        desk.write(
            &format!("{part}.json"),
            command(&desk, &format!("simulate story.xml {options}")).out,
        );
    }
    assert_eq!(command(&desk, "merge 1.json 2.json --json").json()["endings"], whole["endings"]);
    for (name, ending) in whole["endings"].as_object().unwrap() {
        let line = format!("run story.xml --player clumsy --json --seed {}", ending["seed"]);
        assert_eq!(command(&desk, &line).json()["ending"], *name);
    }
    simulate(&desk, "--runs 120 --player clumsy --traces traces");
    let replay = command(&desk, "run --replay traces/ending-away.trace.xml --json");
    assert_eq!((replay.status, &replay.json()["ending"]), (0, &"away".into()));
}

#[test]
fn difficulty_names_the_window_that_is_too_tight() {
    let desk = Desk::with_plot(FERRY);
    let line = "difficulty story.xml --seed 1 --runs 40 --skill 0% --skill 0%,2.5m";
    let report = command(&desk, &format!("{line} --json")).json();
    let [flawless, slow] = [0, 1].map(|skill| &report["endings"]["away"][skill]);
    assert_eq!(flawless["reached"]["count"], 40);
    let miss = &slow["failures"][0];
    assert_eq!([&miss["action"], &miss["instead"]], ["embark", "left"], "{slow}");
    assert_eq!(number(&miss["count"]) + number(&slow["reached"]["count"]), 40.0);

    assert!(command(&desk, &format!("{line} --report hard.html")).out.contains("embark"));
    assert!(desk.read("hard.html").contains("<svg"));
    assert_refused(&desk, "difficulty story.xml --skill fast", "such as 5%,2s");
    assert_refused(&desk, "difficulty story.xml --ending awya", "did you mean `away`");
}

#[test]
fn it_takes_a_precaution_that_a_lucky_play_does_without() {
    let desk = Desk::with_plot(
        r#"<will name="tie"/><container name="boat"><token/></container>
        <action name="moor" times="1"><will name="tie"/></action>
        <action name="drift"><not><fired action="moor"/></not><take from="boat" age="3"/></action>
        <action name="stay"><take from="boat" age="3"/></action>
        <ending name="kept"><fired action="stay"/></ending>
        <player name="sailor" aims="kept"/>"#,
    );
    assert_share(&simulate(&desk, "--runs 50 --player sailor"), "kept", 1.0);
}
