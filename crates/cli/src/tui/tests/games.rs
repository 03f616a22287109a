//! Plots that are not drafts in time: adventure games, and final plots.

use std::sync::{Arc, Mutex};

use petriplot_engine::Director;
use petriplot_engine::director::Manager;
use petriplot_engine::trace::TraceFile;

use super::Author;

pub const CLOAK: &str = include_str!("../../../../../plots/cloak.pnfg");

pub const FINAL: &str = r#"<plot name="gate" version="1" stage="final">
  <world>
    <event name="arrived"><argument name="actor"/></event>
    <fact name="raining"/>
  </world>
  <will name="bar">Bar the gate</will>
  <action name="greet" times="1">
    <event name="arrived" actor="carter"/>
    <time reached="2m"/>
    <not><will name="bar"/></not>
    <effect name="plan" actor="guard" plan="open-gate"/>
    <say>The guard waves the cart in.</say>
  </action>
  <action name="drip" times="2"><fact name="raining"/></action>
  <ending name="inside"><fired action="greet"/></ending>
</plot>"#;

#[test]
fn a_game_is_won_by_typed_commands() {
    let mut author = Author::hasty(CLOAK);
    author.sees("November").types("west⏎HANG  cloak⏎").sees("You hang the cloak");
    author.types("ea⏎s⇥⏎read⏎").sees("You have won").sees("The end");
    assert_eq!(author.time(), "turn 6");
}

#[test]
fn a_command_that_does_nothing_costs_no_turn() {
    let mut author = Author::hasty(CLOAK);
    author.types("soth⏎").sees("Did you mean “south”?");
    author.types("read message⏎").sees("You cannot “read message” now");
    author.types("⎋ .").sees("Time stands still");
    assert_eq!(author.time(), "turn 1");
}

#[test]
fn commands_are_recalled_and_undone() {
    let mut author = Author::hasty(CLOAK);
    author.types("w").misses("inventory").types("⌫").clicks("look").sees("> look").types("undo⏎");
    author.types("west⏎↑⏎").sees("You cannot go that way");
    author.types("undo⏎").misses("You cannot go that way").sees("This was the cloakroom");
    assert_eq!(author.time(), "turn 2");
}

#[test]
fn an_event_lasts_one_step_and_a_fact_until_it_is_changed() {
    let mut author = Author::of(FINAL);
    author.types("2").sees("No action hears it now").types("3....").sees("[x] raining");
    assert_eq!(author.story(), ["00:00 drip", "00:01 drip"]);
    author.types("2.").sees("→ plan(actor=guard,").sees("The end: inside");

    let trace = author.types("s⏎").trace("story-inside.trace.xml");
    assert!(trace.first_difference(author.app.net()).unwrap().is_none());
}

#[test]
fn a_director_moves_says_why_and_is_kept_by_traces_rewinds_and_edits() {
    let house = r#"<plot version="1" turns="true">
        <point name="enter"/><point name="read" after="enter"/>
        <point name="dig" after="enter" motivated-by="read"/><point name="leave" after="read and dig"/>
        <ending name="heir"/>
        <director motivation="20">
          <cause name="draught" point="read"><say>A letter falls open.</say></cause>
          <end name="curtain" ending="heir" must-follow="leave"/>
        </director></plot>"#;
    let mut author =
        Author::directed(house, |mut director| director.solve().map(|_| director).unwrap());
    author.size = (160, 50);
    author.misses("director.").types("enter⏎").sees("director: `draught` causes read, and expects");
    let story =
        author.sees("A letter falls open.").types("dig⏎leave⏎").sees("The end: heir").story();
    assert_eq!(author.types("undo⏎").misses("The end").types("leave⏎").story(), story);
    author.edits("<ending", "<!-- --><ending").sees("is the same").sees("The end: heir");

    let trace = author.types("save⏎⏎").trace("story-heir.trace.xml");
    author.edits("<ending", r#"<action name="yawn"><will name="dig"/></action><ending"#);
    author.sees("The manager does not fit");
    let mut unmanaged = Author::of(house);
    unmanaged.types("enter⏎").misses("director:").app.follow(&trace);
    assert_eq!(unmanaged.types("e").story(), story);
}

#[test]
fn keys_work_while_the_director_decides_and_commands_wait_their_turn() {
    let house = r#"<plot version="1" turns="true">
        <point name="enter"/><point name="read"/><point name="dig"/><ending name="heir"/>
        <director><end name="curtain" ending="heir" must-follow="dig"/>
          <deny name="bolt" point="read"/></director></plot>"#;
    let door = Arc::new(Mutex::new(()));
    let held_up = |director: Director| {
        let door = Arc::clone(&door);
        let measure = move |points: &[&str]| door.lock().map_or(0.0, |_| points.len() as f64 / 3.0);
        Director { manager: Manager::Sas, ..director.feature("length", 9.0, measure) }
    };
    let (mut author, shut) = (Author::directed(house, held_up), door.lock());
    "enter⏎read⏎dig⏎".chars().for_each(|key| author.press(key));
    author.sees("the director decides");
    assert_eq!(author.app.session.now(), 1);
    drop(shut);
    author.wait().sees("> read").sees("The end: heir");
}

#[test]
fn with_no_manager_a_story_in_time_is_ended_as_soon_as_it_can_be() {
    let mut author = Author::of_parts(
        r#"<action name="dusk" times="1"><point/><time reached="5"/></action>
        <ending name="night"/><director><end name="curtain" ending="night"/></director>"#,
    );
    author.sees("100%").types("e").sees("00:06 director: `curtain` ends").sees("The end: night");
    author.edits(r#""5""#, r#""3""#).sees("00:04 director: `curtain`").sees("00:05 The end: night");
    let trace = author.types("s⏎").trace("story-night.trace.xml");
    assert!(trace.first_difference(author.app.net()).unwrap().is_none());

    let scenario = TraceFile::parse("a.test.xml", r#"<scenario version="1"/>"#).unwrap();
    author.app.follow(&scenario.trace(author.app.net()).unwrap());
    author.types("e").sees("00:05 The end: night").types("bbe").sees("00:05 The end: night");
}
