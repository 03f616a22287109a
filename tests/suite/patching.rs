//! `check --since`, migrations, and going on `--from` a save.

use std::time::Duration;

use petriplot::{Effect, Plot, Story};
use serde_json::{Value, json};

use crate::support::{Desk, Output, petriplot};

const DOOR: &str = r#"<will name="find"/><will name="open"/><container name="bag"/>
  <action name="find" times="1"><will name="find"/><put into="bag" token="key"/></action>
  <action name="open"><will name="open"/><take from="bag"/></action>
  <ending name="out"><fired action="open"/></ending>"#;

const GIVE: &str = r#"<migration name="give"><fired action="find"/><put into="hint"/>
  <say>There is a note on the key.</say></migration>"#;

fn with_hint() -> String {
    let door = DOOR.replace("<put ", r#"<put into="hint"/><put "#);
    door.replace("<take ", r#"<has in="hint"/><take "#) + r#"<container name="hint"/>"#
}

fn plot(inside: &str) -> Plot {
    Plot::parse("story.xml", format!("<plot version='1'>{inside}</plot>")).unwrap()
}

/// The save after wanting `will`, so many minutes in.
fn saved(plot: &Plot, will: &str, minutes: u64) -> String {
    let mut story = Story::new(plot, 7);
    _ = story.want(will);
    story.advance(Duration::from_secs(60 * minutes)).unwrap();
    while story.next_effect().is_some() {}
    story.save().unwrap()
}

fn since(old: &str, new: &str, more: &[&str]) -> (Value, i32) {
    let desk = Desk::new();
    desk.write("old.xml", format!("<plot name='story' version='1'>{old}</plot>"));
    desk.write("new.xml", format!("<plot name='story' version='1'>{new}</plot>"));
    let output =
        desk.petriplot(&[&["check", "new.xml", "--since", "old.xml", "--json"], more].concat());
    (output.json()["since"].take(), output.status)
}

#[test]
fn each_patch_of_a_released_save_gets_its_verdict() {
    let folders = std::fs::read_dir("tests/patches").unwrap().map(|it| it.unwrap().path());
    let folders = Vec::from_iter(folders.filter(|it| it.join("v2/g.xml").exists()));
    assert!(folders.len() >= 14);
    for folder in folders {
        let [old, new] = ["v1", "v2"].map(|it| folder.join(it).join("g.xml").display().to_string());
        let output = petriplot(&["check", &new, "--since", &old, "--json"]);
        let strands = ["new-prereq", "value-label-swap"].iter().any(|it| folder.ends_with(it));
        let (verdict, status) = if strands { ("strands", 1) } else { ("safe", 0) };
        assert_eq!(
            (&output.json()["since"]["verdict"], output.status),
            (&json!(verdict), status),
            "{new}"
        );
    }
}

#[test]
fn a_stranded_save_is_shown_and_a_migration_frees_it() {
    let (found, status) = since(DOOR, &with_hint(), &[]);
    assert_eq!((status, &found["steps"], &found["could_end"]), (1, &json!(1), &json!(true)));
    assert_eq!(found["walkthrough"][0]["fired"], json!(["find"]));
    assert_eq!(found["lost_endings"]["out"]["steps"], 1);
    assert!(found["why"]["out"].to_string().contains("`hint`"), "{found}");

    let mended = with_hint() + GIVE;
    assert_eq!(since(DOOR, &mended, &[]).0["verdict"], "safe");
    let mut story = Story::restore(&plot(&mended), found["save"].as_str().unwrap()).unwrap();
    assert!(matches!(story.next_effect(), Some(Effect::Say { .. })));
    assert_eq!(story.adjustments()[0].message, "the migration `give` has run");
    assert_eq!(story.tokens("hint").unwrap()[0].count, 1);
}

#[test]
fn a_migration_fires_once_and_only_as_an_older_save_is_restored() {
    let (old, new) = (plot(DOOR), plot(&(with_hint() + GIVE)));
    assert!(new.warnings().is_empty());
    let hints =
        |story: &Story| story.tokens("hint").unwrap().iter().map(|it| it.count).sum::<u32>();
    let migrated = Story::restore(&new, saved(&old, "find", 2)).unwrap().save().unwrap();
    let renamed = with_hint() + &GIVE.replace(r#"name="give""#, r#"name="hand" was="give""#);
    let other = with_hint() + r#"<action name="other" times="1"><will name="find"/></action>"#;
    for plot in [&new, &plot(&renamed), &plot(&other)] {
        for save in [&migrated, &saved(&new, "find", 2)] {
            assert_eq!(hints(&Story::restore(plot, save).unwrap()), 1);
        }
    }
    let mut early = Story::restore(&new, saved(&old, "open", 2)).unwrap();
    early.want("find").unwrap();
    early.advance(Duration::from_secs(60)).unwrap();
    assert_eq!(hints(&early), 1);
    let text = petriplot_syntax::plot::write(&new.written);
    assert!(text.contains(r#"<migration name="give">"#), "{text}");
}

#[test]
fn a_save_that_was_stuck_before_strands_unless_that_is_ignored() {
    let old = format!(
        r#"{DOOR}<will name="drop"/><action name="drop"><will name="drop"/><take from="bag"/></action>"#
    );
    let (found, status) = since(&old, DOOR, &[]);
    assert_eq!((status, &found["could_end"]), (1, &json!(false)));
    assert_eq!(since(&old, DOOR, &["--ignore-stuck"]).1, 0);
}

#[test]
fn a_question_that_is_asked_no_more_strands() {
    let old = r#"<will name="go"/><variable name="gold" max="9" initial="5"/>
      <action name="buy"><will name="go"/><if test="gold ge 5"/></action><action name="beg"><will name="go"/></action>
      <conflict between="buy beg" resolve="ask"/><ending name="late"><time reached="9m"/></ending>"#;
    let (found, _) = since(old, &old.replace("ge 5", "ge 6"), &[]);
    assert_eq!(found["asking"], json!(["go"]), "{found}");
    assert_eq!(since(old, &old.replace("9m", "8m"), &[]).0["asking"], json!(["go"]));
    assert_eq!(since(old, &old.replace(r#"max="9""#, r#"max="9" label="Gold""#), &[]).1, 0);
}

/// Forty lamps are too many states to visit, and no ending comes by the clock.
#[test]
fn a_large_plot_is_decided_without_a_visit() {
    let lamps = (0..40).map(|it| {
        format!(
            r#"<will name="l{it}"/><variable name="v{it}" max="1"/>
          <action name="l{it}"><will name="l{it}"/><set variable="v{it}" to="1 - v{it}"/></action>"#
        )
    });
    let lamps = lamps.collect::<String>();
    let [old, broken] = [DOOR.to_owned(), with_hint()].map(|it| it + &lamps);
    assert_eq!(since(&old, &broken, &[]).0["walkthrough"].as_array().unwrap().len(), 1);
    assert_eq!(since(&old, &(broken + GIVE), &[]).0["method"], "joint");
    assert_eq!(since(&old, &old.replace("1 - v7", "1"), &[]).0["method"], "unchanged");
}

#[test]
fn every_command_goes_on_from_a_save() {
    let fuse = r#"<container name="fuse"><token/></container>
      <action name="bang"><take from="fuse" age="uniform(1h, 9h)"/></action><ending name="late"><fired action="bang"/></ending>"#;
    let (old, desk) = (plot(&format!("{DOOR}{fuse}")), Desk::with_plot(&(with_hint() + fuse)));
    let save = saved(&old, "find", 30);
    desk.write("slot.json", &save);
    let mut story = Story::restore(&old, &save).unwrap();
    story.advance(Duration::from_secs(36_000)).unwrap();
    let from = |arguments: &[&str]| {
        desk.petriplot(&[arguments, &["story.xml", "--from", "slot.json", "--json"]].concat())
    };

    let endings = &from(&["check", "--missable"]).json()["endings"];
    assert_eq!(
        (&endings["out"]["verdict"], &endings["late"]["steps"]),
        (&json!("unattainable"), &json!(61))
    );
    assert_eq!(from(&["run", "--trace", "play.trace.xml"]).json()["steps"], story.step());
    let replayed = desk.petriplot(&["run", "--replay", "play.trace.xml", "--json"]);
    assert_eq!((replayed.status, &replayed.json()["steps"]), (0, &json!(story.step())));
    let simulated = from(&["simulate", "--runs", "50", "--variables"]).json();
    assert_eq!(
        (&simulated["endings"]["late"]["count"], &simulated["actions"]["find"]["runs"]),
        (&json!(50), &json!(0))
    );

    desk.write("slot.json", &save[..40]);
    let Output { status, err, .. } = from(&["run"]);
    assert!(status == 2 && err.contains("slot.json") && err.contains("cut short"), "{err}");
}

#[test]
fn a_folder_of_saves_gets_a_verdict_for_each() {
    let (old, desk) = (plot(DOOR), Desk::with_plot(&with_hint()));
    std::fs::create_dir(desk.path("saves")).unwrap();
    desk.write("saves/a.json", saved(&old, "open", 1));
    desk.write("saves/shot.png", "no save");
    let check = || desk.petriplot(&["check", "story.xml", "--from", "saves", "--json"]);
    assert_eq!(
        (check().status, &check().json()["saves"]["a.json"]["endings"]),
        (0, &json!({"out": "attainable"}))
    );
    desk.write("saves/b", saved(&old, "find", 1));
    desk.write("saves/c.json", saved(&plot(&DOOR.replace("bag", "box")), "find", 1));
    desk.write("saves/d.json", "");
    let verdicts = check().json()["saves"]
        .as_object()
        .unwrap()
        .values()
        .map(|it| it["verdict"].clone())
        .collect::<Value>();
    assert_eq!(
        (verdicts, check().status),
        (json!(["can-end", "dead-end", "refused", "damaged"]), 1)
    );
}
