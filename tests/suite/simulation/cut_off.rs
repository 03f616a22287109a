//! Runs that are long, runs that never end, and what may be concluded from those cut off.

use serde_json::json;

use super::{command, number, simulate};
use crate::support::Desk;

const SIEGE: &str = r#"<clock step="1s"/>
  <action name="burn" times="1"><time reached="2d"/></action>
  <ending name="ashes"><fired action="burn"/></ending>"#;

const TICK: &str = r#"<action name="tick"><time reached="0"/></action>"#;

/// Half of the runs end at once, and the others at step 100.
const FORK: &str = r#"<container name="road"><token/></container>
  <action name="short"><take from="road"/></action><action name="long"><take from="road"/></action>
  <action name="arrive" times="1"><fired action="long"/><time reached="100"/></action>
  <ending name="soon"><fired action="short"/></ending><ending name="late"><fired action="arrive"/></ending>"#;

fn test(desk: &Desk, attributes: &str, lines: &str) -> i32 {
    let scenario =
        format!(r#"<scenario version="1" plot="story.xml" {attributes}>{lines}</scenario>"#);
    desk.write("a.test.xml", scenario);
    let status = command(desk, "test").status;
    assert_eq!(command(desk, "run --replay a.test.xml").status, status);
    status
}

#[test]
fn a_story_of_days_at_one_second_steps_is_played_to_its_end() {
    let desk = Desk::with_plot(SIEGE);
    assert_eq!(command(&desk, "simulate story.xml --runs 50 --expect ashes<30%").status, 1);
    assert_eq!(command(&desk, "run story.xml --json").json()["ending"], "ashes");
    assert_eq!(test(&desk, "", r#"<never action="burn"/>"#), 1);
    assert_eq!(test(&desk, "", r#"<ends ending="ashes"/>"#), 0);
}

#[test]
fn a_busy_story_goes_on_while_it_is_getting_somewhere() {
    let bell = r#"<container name="bell"><token/></container>
      <action name="ring"><move from="bell" age="1m"/></action>"#;
    let sky = r#"<container name="sky"><token/></container>"#;
    for rest in [
        r#"<ending name="over"><time reached="14d"/></ending>"#.into(),
        format!(r#"{sky}<ending name="over"><has in="sky" age="14d"/></ending>"#),
        r#"<ending name="over"><fired action="ring" times="20160"/></ending>"#.into(),
        format!(
            r#"{sky}<variable name="hour" max="999"/><ending name="over"><if test="hour == 336"/></ending>
            <action name="strike"><move from="sky" age="1h"/><set variable="hour" to="hour + 1"/></action>"#
        ),
    ] {
        let desk = Desk::with_plot(&format!(r#"<clock step="1s"/>{bell}{rest}"#));
        assert_eq!(simulate(&desk, "--runs 1")["endings"]["over"]["count"], 1, "{rest}");
    }
}

#[test]
fn a_story_that_goes_round_for_ever_is_cut_off_alike_by_every_command() {
    let heap = r#"<container name="heap"/><action name="add"><time reached="0"/><put into="heap"/></action>
      <action name="idle"><lacks in="heap"/><time reached="5"/></action>"#;
    for plot in [TICK, heap] {
        let desk = Desk::with_plot(plot);
        let cut_off = &simulate(&desk, "--runs 2")["out_of_steps"];
        assert!(cut_off["count"] == 2 && number(&cut_off["steps"]["max"]) < 11_000.0, "{cut_off}");
        let run = command(&desk, "run story.xml --json").json();
        assert_eq!(
            [&run["outcome"], &run["steps"]],
            [&json!("out-of-steps"), &cut_off["steps"]["max"]]
        );
    }
}

#[test]
fn a_scenario_that_is_cut_off_cannot_tell_unless_it_says_until_when() {
    let desk = Desk::with_plot(&format!(r#"{TICK}<action name="no"><if test="0"/></action>"#));
    assert_eq!(test(&desk, "", r#"<never action="no"/>"#), 3);
    let report = command(&desk, "test --json").json();
    assert_eq!([&report["passed"], &report["failed"], &report["unknown"]], [0, 0, 1]);
    assert_eq!(test(&desk, "", r#"<fires action="no"/>"#), 3);
    assert_eq!(test(&desk, "", r#"<fires at="5" action="no"/>"#), 1);
    assert_eq!(test(&desk, "", r#"<never action="no"/><never action="tick"/>"#), 1);
    assert_eq!(test(&desk, "", r#"<fires action="tick"/>"#), 0);
    assert_eq!(test(&desk, r#"until="50""#, r#"<never action="no"/>"#), 0);
    assert_eq!(command(&desk, "run --replay a.test.xml --max-steps 9").status, 3);
}

#[test]
fn a_bound_is_judged_by_all_that_the_runs_cut_off_could_have_come_to() {
    let desk = Desk::with_plot(FORK);
    let study = "simulate story.xml --seed 1 --runs 400 --max-steps 50";
    for shard in 1..=2 {
        desk.write(
            &format!("{shard}.json"),
            command(&desk, &format!("{study} --shard {shard}/2")).out,
        );
    }
    for (bound, status) in [
        ("late<30%", 3),
        ("late<=0", 3),
        ("late>30%", 3),
        ("arrive<30%", 3),
        ("stuck<=0", 3),
        ("late<70%", 0),
        ("soon>30%", 0),
        ("soon<30%", 1),
        ("unfinished<=0", 1),
    ] {
        for line in [study, "merge 1.json 2.json"] {
            assert_eq!(
                command(&desk, &format!("{line} --expect {bound}")).status,
                status,
                "{bound}"
            );
        }
    }
    let late = &command(&desk, &format!("{study} --json")).json()["endings"]["late"];
    assert!(number(&late["interval"][1]) > 0.5 && late["verdict"] == "unknown", "{late}");
    // Whether those runs meet the condition is not known.
    let given = command(&desk, &format!("{study} --given not~arrive --expect soon>90% --json"));
    assert!(given.status == 3 && given.json()["out_of_steps"]["count"] == 0, "{given:?}");
    let vague = command(&desk, "simulate story.xml --max-steps 50 --precision 1%");
    assert!(vague.status == 3 && vague.err.contains("cut off"), "{vague:?}");
}

#[test]
fn two_plots_are_not_alike_for_being_cut_off_before_they_differ() {
    let desk = Desk::with_plot(SIEGE);
    desk.write("new.xml", desk.read("story.xml").replace("2d", "3d"));
    let compare = "compare story.xml new.xml --runs 50 --strict";
    assert_eq!(command(&desk, compare).status, 1);
    for steps in [1000, 200_000] {
        assert_eq!(command(&desk, &format!("{compare} --max-steps {steps}")).status, 3);
    }
}

#[test]
fn a_directed_story_that_is_cut_off_has_no_score() {
    let desk = Desk::with_plot(
        r#"<container name="road"><token/></container>
        <action name="home"><point/><take from="road"/></action><action name="astray"><point/><take from="road"/></action>
        <action name="wander"><fired action="astray"/></action><ending name="z"><fired action="home"/></ending>"#,
    );
    let line = "direct story.xml --manager none --seed 1 --runs 40 --unmanaged-runs 40 --json";
    let managed = &command(&desk, line).json()["managed"];
    let [ended, cut_off] =
        [&managed["endings"]["z"], &managed["cut_off"]].map(|it| number(&it["count"]));
    assert!(cut_off > 0.0 && ended + cut_off == 40.0 && managed["histogram"][0] == 0, "{managed}");
    let [low, high] = [0, 1].map(|end| number(&managed["interval"][end]));
    assert!(high - low >= cut_off / 40.0 - 1e-9, "{managed}");
}
