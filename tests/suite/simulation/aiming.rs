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

/// Gusts cool a kiln, which must neither go out nor overheat. No fixed sequence of actions will do.
const KILN: &str = r#"
  <variable name="heat" max="12" initial="6"/><will name="stoke"/><will name="open"/>
  <container name="potter"><token/></container><container name="log"/>
  <action name="gust"><chance p="0.3"/><set variable="heat" to="heat - 1"/></action>
  <action name="fetch"><will name="stoke"/><move from="potter" to="log"/></action>
  <action name="burn"><move from="log" age="2" to="potter"/><set variable="heat" to="heat + 4"/></action>
  <action name="peek"><will name="open"/><set variable="heat" to="heat - 5"/></action>
  <ending name="cold"><if test="heat == 0"/></ending>
  <ending name="cracked"><if test="heat == 12"/></ending>
  <ending name="fired"><time reached="400"/></ending>
  <player name="master" aims="fired"/>
  <player name="novice" aims="fired" slips="2%" reaction="1m"/>"#;

#[test]
fn it_learns_standing_orders_where_luck_upsets_every_sequence() {
    let desk = Desk::with_plot(KILN);
    let master = simulate(&desk, "--runs 40 --player master --threads 1");
    assert!(number(&master["endings"]["fired"]["share"]) >= 0.9, "{master}");

    let on = |threads| simulate(&desk, &format!("--runs 20 --player novice --threads {threads}"));
    let novice = on(1);
    assert_eq!(novice, on(2));
    for (name, ending) in novice["endings"].as_object().unwrap() {
        if !ending["seed"].is_null() {
            let line = format!("run story.xml --player novice --json --seed {}", ending["seed"]);
            assert_eq!(command(&desk, &line).json()["ending"], *name);
        }
    }
}

#[test]
fn it_takes_the_long_way_when_the_short_one_needs_luck() {
    let desk = Desk::with_plot(
        r#"<variable name="gold" max="100"/><will name="dig"/><will name="sow"/><will name="reap"/>
        <container name="savings"><token/></container><container name="field"/>
        <action name="prospect"><will name="dig"/><take from="savings"/>
          <outcome name="gem" p="2%"><set variable="gold" to="100"/></outcome><outcome name="mud"/>
        </action>
        <action name="plant"><will name="sow"/><move from="savings" to="field"/></action>
        <action name="harvest"><will name="reap"/><move from="field" age="5"/>
          <set variable="gold" to="gold + 10"/></action>
        <ending name="rich"><if test="gold == 100"/></ending>
        <player name="settler" aims="rich"/>"#,
    );
    assert_share(&simulate(&desk, "--runs 20 --player settler"), "rich", 1.0);
}

#[test]
fn practice_does_not_teach_it_when_a_wait_will_run_out() {
    // The net has to be thrown in the very step in which the fish jumps, one of four.
    let desk = Desk::with_plot(
        r#"<will name="throw"/><container name="pond"><token/></container>
        <container name="air"/><container name="hand"><token/></container><container name="net"/>
        <action name="jump"><move from="pond" age="uniform(1, 4)" to="air"/></action>
        <action name="cast"><will name="throw"/><move from="hand" to="net"/></action>
        <ending name="missed"><any><has in="air" age="2"/><has in="net" age="2"/></any></ending>
        <ending name="caught"><has in="air"/><has in="net"/></ending>
        <player name="angler" aims="caught"/>"#,
    );
    assert_share(&simulate(&desk, "--runs 400 --player angler"), "caught", 0.25);
}
