//! The drama manager, from the command line and in a game.

use std::time::Duration;

use petriplot::{Director, Effect, Plot, Story};
use serde_json::Value;

use crate::support::{Desk, petriplot};

/// It is best to stay in the hall, and the director can see to that.
const HOUSE: &str = r#"<plot name="house" version="1" turns="true">
  <point name="enter" location="hall"/>
  <point name="read" after="enter" location="hall"/>
  <point name="dig" after="enter" location="garden"/>
  <point name="leave" after="read and dig" location="garden"/>
  <ending name="gone"/>
  <director choices="0">
    <cause name="draught" point="read" cost="0.1"><say>A letter flutters down.</say></cause>
    <end name="curtain" ending="gone" must-follow="leave"/>
  </director></plot>"#;

fn desk_with(xml: &str) -> Desk {
    let desk = Desk::new();
    desk.write("story.xml", xml);
    desk
}

fn direct(desk: &Desk, options: &str) -> Value {
    let usual = "direct story.xml --seed=1 --unmanaged-runs=2000 --json";
    let output = desk.petriplot(&Vec::from_iter(usual.split(' ').chain(options.split(' '))));
    assert_eq!(output.status, 0, "{output:?}");
    output.json()
}

fn effects(story: &mut Story) -> Vec<String> {
    let told = |effect| match effect {
        Effect::Fired { action, .. } => action,
        Effect::Move { name, .. } => format!("({name})"),
        Effect::Say { text, .. } => text,
        Effect::End { ending, .. } => format!("[{ending}]"),
        other => panic!("{other:?}"),
    };
    std::iter::from_fn(|| story.next_effect()).map(told).collect()
}

#[test]
fn each_feature_has_the_value_that_the_manual_gives() {
    let desk = desk_with(
        r#"<plot version="1" turns="true">
        <point name="a" location="x" subplot="s" thoughts="t" motivated-by="d"/>
        <point name="b" after="a" location="x" subplot="u" thoughts="v t"/>
        <point name="c" after="b" location="x" subplot="u" motivated-by="a d"/>
        <point name="d" after="c" subplot="u" motivated-by="c"/>
        <ending name="over"/><director><end name="end" ending="over" must-follow="d" cost="1"/></director></plot>"#,
    );
    let managed = &direct(&desk, "--manager=none")["managed"];
    let means =
        managed["features"].as_object().unwrap().values().map(|it| it["mean"].as_f64().unwrap());
    let right = [2.0 / 3.0, 1.0 / 3.0, 2.0 / 3.0, 1.0, 1.0, 1.0, 0.75];
    assert!(means.zip(right).all(|(got, right)| (got - right).abs() < 1e-9), "{managed}");
    assert!((managed["mean"].as_f64().unwrap() - right.iter().sum::<f64>() / 7.0).abs() < 1e-9);
}

#[test]
fn every_manager_finds_a_move_that_plainly_helps() {
    let desk = desk_with(HOUSE);
    for manager in ["sas", "sas+", "exact", "best --rehearsals=500"] {
        let report = direct(&desk, &format!("--runs=20 --simulations=500 --manager={manager}"));
        let managed = &report["managed"];
        assert_eq!([&managed["moves"]["draught"]["count"], &managed["distinct_stories"]], [20, 1]);
        assert_eq!(report["unmanaged"]["distinct_stories"], 2);
    }
}

#[test]
fn best_lifts_anchorhead_even_for_a_player_who_ignores_hints() {
    let desk = desk_with(&std::fs::read_to_string("plots/anchorhead.xml").unwrap());
    let options = "--runs=40 --simulations=1";
    let learning = "--any-mix --rehearsals=3000 --save-policy=p --threads=1";
    let learnt = direct(&desk, &format!("{options} {learning}"));
    assert_eq!(learnt, direct(&desk, &format!("{options} --policy=p --threads=3")));
    let deaf = direct(&desk, &format!("{options} --policy=p --ignore-hints"));
    for report in [learnt, deaf] {
        assert!(report["mean_percentile_interval"][0].as_f64().unwrap() > 50.0, "{report}");
    }
}

#[test]
fn best_lifts_the_timed_pub() {
    let mut xml = std::fs::read_to_string("plots/pub.xml").unwrap();
    let at_the_pub =
        ["start-parking", "play-starts", "struggle-starts", "steal-puppet", "buy-puppet"];
    let on_the_road = ["guards-notice", "robbers-caught", "robbers-escape"];
    for (actions, place) in [(&at_the_pub[..], "pub"), (&on_the_road[..], "road")] {
        for action in actions {
            let start = format!(r#"<action name="{action}">"#);
            xml = xml.replace(
                &start,
                &format!(r#"{start}<point location="{place}" subplot="{place}"/>"#),
            );
        }
    }
    let report =
        direct(&desk_with(&xml), "--synthetic --rehearsals=500 --simulations=25 --runs=100");
    let [unmanaged, managed] = [("unmanaged", 1), ("managed", 0)]
        .map(|(side, end)| report[side]["interval"][end].as_f64());
    assert!(managed > unmanaged, "{report}");
}

#[test]
fn check_shows_how_the_moves_can_leave_a_story_with_no_ending() {
    let sound = HOUSE.replace(
        r#"<ending name="gone"/>"#,
        r#"<ending name="gone"><fired action="leave"/></ending>"#,
    );
    assert_eq!(desk_with(&sound).petriplot(&["check", "story.xml"]).status, 0);
    let flawed = sound.replace("<end ", r#"<deny name="frost" point="dig"/><end "#);
    let check = desk_with(&flawed).petriplot(&["check", "story.xml", "--json"]);
    assert_eq!((check.status, &check.json()["dead_end"]["fatal_actions"]), (1, &["frost"].into()));
}

#[test]
fn with_no_manager_a_story_is_ended_as_soon_as_it_can_be() {
    let report = petriplot(&["simulate", "plots/anchorhead.xml", "--runs=200", "--json"]).json();
    assert_eq!([&report["unfinished"]["count"], &report["actions"]["loose-book"]["runs"]], [0, 0]);

    let mut story = Story::new(&Plot::parse("house.xml", HOUSE).unwrap(), 0);
    assert!(story.want("director.curtain").is_err());
    ["enter", "dig", "read", "leave"].into_iter().for_each(|will| story.want(will).unwrap());
    assert_eq!(effects(&mut story), ["enter", "dig", "read", "leave", "(curtain)", "[gone]"]);
}

#[test]
fn a_list_of_wills_or_a_scenario_need_not_name_the_move_that_ends_the_story() {
    let timed = r#"<plot version="1"><will name="leave"/><ending name="gone"/>
        <action name="leave"><point/><will name="leave"/></action>
        <director><end name="curtain" ending="gone"/></director></plot>"#;
    for (plot, wills) in [(HOUSE, &["enter", "dig", "read", "leave"][..]), (timed, &["leave"])] {
        let desk = desk_with(plot);
        let mut line = vec!["run", "story.xml", "--json", "--trace=it.xml"];
        line.extend(wills.iter().flat_map(|will| ["--will", will]));
        assert_eq!(desk.petriplot(&line).json()["ending"], "gone");
        assert_eq!(desk.read("it.xml").matches("director.curtain").count(), 1);
        assert_eq!(desk.petriplot(&["test", "it.xml"]).status, 0);

        let wants: String = wills.iter().map(|will| format!(r#"<want will="{will}"/>"#)).collect();
        for (luck, status) in [("seed", 0), ("listed", 1)] {
            let root =
                format!(r#"<scenario version="1" plot="story.xml" luck="{luck}" until="9">"#);
            desk.write("a.test.xml", format!(r#"{root}{wants}<ends ending="gone"/></scenario>"#));
            assert_eq!(desk.petriplot(&["test"]).status, status);
        }
    }
}

#[test]
fn the_draft_plays_the_world_of_a_final_plot_with_synthetic_moves_too() {
    let desk = desk_with(
        r#"<plot version="1" stage="final"><world><event name="rang"/></world>
        <action name="wake" times="1"><point/><event name="rang"><stand-in><if test="0"/></stand-in></event></action>
        <ending name="up"><fired action="wake"/></ending><ending name="asleep"><time reached="200"/></ending></plot>"#,
    );
    let woken = |options| direct(&desk, options)["managed"]["endings"]["up"]["count"].clone();
    assert_eq!(woken("--manager=none --runs=5 --synthetic"), 0);
    assert_eq!(woken("--manager=none --runs=5 --synthetic --stand-in=author"), 5);
}

#[test]
fn a_game_is_told_of_each_move_and_can_add_a_feature() {
    let plot = Plot::parse("house.xml", HOUSE).unwrap();
    let opening = |director: Director| {
        let mut story = Story::new(&plot, 0);
        story.direct(&director.learn(500)).unwrap();
        story.want("enter").unwrap();
        effects(&mut story)
    };
    let mut told = opening(Director::new(&plot));
    told.sort();
    assert_eq!(told, ["(draught)", "A letter flutters down.", "enter", "read"]);
    let digs_first = |points: &[&str]| f64::from(points.get(1) == Some(&"dig"));
    assert_eq!(opening(Director::new(&plot).feature("earthy", 5.0, digs_first)), ["enter"]);

    let other = Director::new(&Plot::parse("house.xml", HOUSE).unwrap());
    assert!(Story::new(&plot, 0).direct(&other).is_err());
}

#[test]
fn a_timed_story_is_directed_alike_however_often_it_is_saved() {
    let plot = Plot::parse(
        "night.xml",
        r#"<plot version="1"><action name="dusk" times="1"><point location="inn"/><time reached="2"/></action>
        <action name="howl" times="1"><point location="moor"/><time reached="3"/></action>
        <action name="knock" times="1"><point location="inn"/><time reached="uniform(5, 7)"/></action>
        <ending name="dawn"><fired action="howl"/><time reached="12"/></ending>
        <director choices="0" manipulativity="0"><deny name="hush" point="howl"/><re-enable name="stir" denial="hush"/></director></plot>"#,
    )
    .unwrap();
    let director = Director::new(&plot).learn(500).simulations(50);
    for is_saved in [false, true] {
        let (mut story, mut told) = (Story::new(&plot, 3), Vec::new());
        for _ in 0..14 {
            if is_saved {
                story = Story::restore(&plot, story.save().unwrap()).unwrap();
            }
            story.direct(&director).unwrap();
            story.advance(Duration::from_secs(60)).unwrap();
            told.extend(effects(&mut story));
        }
        assert_eq!(told, ["dusk", "(hush)", "knock", "(stir)", "howl", "[dawn]"]);
        assert!((director.score(&story).unwrap() - 3.5 / 5.0).abs() < 1e-9);
    }
}

#[test]
fn a_policy_outlasts_a_patch_and_a_bad_one_is_refused_with_its_line() {
    let desk = desk_with(HOUSE);
    direct(&desk, "--rehearsals=200 --save-policy=p");
    desk.write("story.xml", HOUSE.replace("<ending ", r#"<point name="sneeze"/><ending "#));
    let patched = desk.petriplot(&["direct", "story.xml", "--policy=p", "--runs=5"]);
    assert!(patched.status == 0 && patched.err.contains("learnt on other"), "{patched:?}");

    let policy = desk.read("p");
    let damaged = [
        (policy.replace("\"output\": [", "\"output\": [true, "), "p:4:"),
        (policy.replace("policy\": 2", "policy\": 3"), "format 3"),
        (policy.replace("house", "barn"), "is for `barn`"),
        (policy[..policy.len() / 2].to_owned(), "damaged"),
    ];
    for (text, told) in damaged {
        desk.write("p", text);
        let refused = desk.petriplot(&["direct", "story.xml", "--policy=p"]);
        assert!(refused.status == 2 && refused.err.contains(told), "{refused:?}");
    }
}

#[test]
fn a_directed_plot_is_written_out_whole() {
    let desk = desk_with(&std::fs::read_to_string("plots/anchorhead.xml").unwrap());
    let options = "--manager=sas+ --simulations=1 --runs=1";
    let before = direct(&desk, options);
    desk.write("story.xml", desk.petriplot(&["import", "story.xml"]).out);
    assert_eq!(direct(&desk, options), before);
}

#[test]
fn a_policy_of_format_1_still_makes_its_move() {
    let plot = Plot::parse("house.xml", HOUSE).unwrap();
    let policy = std::fs::read("tests/fixtures/house-1.policy").unwrap();
    let director = Director::new(&plot).with_policy("house.policy", &policy).unwrap();
    let [old, new] = [&policy[..], director.policy().unwrap().as_bytes()]
        .map(|text| serde_json::from_slice::<Value>(text).unwrap());
    assert!(old["rows"].as_object().unwrap().iter().all(|(name, row)| new["rows"][name] == *row));
    let mut story = Story::new(&plot, 0);
    story.direct(&director).unwrap();
    story.want("enter").unwrap();
    assert_eq!(effects(&mut story)[1], "(draught)");
}

/// The player goes left or right, which the director can see to. Left makes the better story.
const FORK: &str = r#"<plot name="fork" version="1" turns="true">
  <point name="wake" location="hall"/>
  <point name="left" after="wake" location="hall"/><point name="right" after="wake"/>
  <ending name="home"><fired action="left"/></ending><ending name="away"><fired action="right"/></ending>
  <director choices="0">
    <cause name="nudge-left" point="left" cost="0.1"/><cause name="nudge-right" point="right" cost="0.1"/>
  </director></plot>"#;

#[test]
fn best_keeps_to_the_wanted_mix_of_endings() {
    let away = |share: &str, options: &str| {
        let desk = desk_with(&FORK.replace(r#"name="away""#, &format!(r#"name="away" {share}"#)));
        let report =
            direct(&desk, &format!("--rehearsals=2000 --simulations=20 --runs=1000{options}"));
        let got = report["managed"]["endings"]["away"]["count"].as_f64().unwrap() / 1000.0;
        (got, report["wanted_mix"]["away"].as_f64())
    };
    for (share, right) in [("", 0.5), (r#"share="20%""#, 0.2), (r#"share="0.9""#, 0.9)] {
        let (got, wanted) = away(share, "");
        assert!((got - right).abs() < 0.05 && (wanted.unwrap() - right).abs() < 0.02, "{got}");
    }
    assert_eq!(away("", " --any-mix"), (0.0, None));
}

#[test]
fn a_mix_that_cannot_be_had_is_told_of() {
    let wanted = FORK.replace(r#"name="away""#, r#"name="away" share="90%""#);
    let desk = desk_with(&wanted.replace(r#"point="right""#, r#"point="left""#));
    let text = desk.petriplot(&["direct", "story.xml", "--seed=1", "--rehearsals=500"]).out;
    assert!(text.contains("not the 90.00% that is wanted"), "{text}");
    let error =
        Plot::parse("a.xml", wanted.replace(r#"name="home""#, r#"name="home" share="30%""#));
    assert!(error.unwrap_err().to_string().contains("shares add up to 120%"));
}

#[test]
fn a_policy_of_format_2_still_keeps_its_mix_in_a_game() {
    let plot = Plot::parse("fork.xml", FORK).unwrap();
    let policy = std::fs::read_to_string("tests/fixtures/fork-2.policy").unwrap();
    let director = Director::new(&plot).with_policy("fork.policy", &policy).unwrap();
    let is_away = |&seed: &u64| {
        let mut story = Story::new(&plot, seed);
        story.direct(&director).unwrap();
        story.want("wake").unwrap();
        story.ending() == Some("away")
    };
    assert!((80..=120).contains(&(0..200).filter(is_away).count()));
}

#[test]
fn a_point_counts_by_its_importance() {
    let desk = desk_with(
        r#"<plot version="1" turns="true">
        <point name="a" location="x" motivated-by="c" importance="5"/>
        <point name="b" after="a" location="x"/><point name="c" after="b" motivated-by="a"/>
        <ending name="over"><fired action="c"/></ending></plot>"#,
    );
    let features = &direct(&desk, "--manager=none")["managed"]["features"];
    for (feature, right) in
        [("location-flow", 3.0 / 4.0), ("motivation", 1.0 / 6.0), ("choices", 1.0)]
    {
        assert!((features[feature]["mean"].as_f64().unwrap() - right).abs() < 1e-9, "{features}");
    }
}
