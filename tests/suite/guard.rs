//! The guard on timed plots, through the library, `serve`, `legal` and `audit`.

use std::time::Duration;

use petriplot::{Effect, Plot, Story, StoryError};
use serde_json::{Value, json};

use crate::support::Desk;

const MINUTE: Duration = Duration::from_secs(60);

/// One puppet, on sale from 9:10 to 9:20.
const STALL: &str = r#"<plot version="1" name="stall">
  <clock start="09:00"/>
  <variable name="gold" max="20" initial="10"/>
  <will name="buy"/><will name="steal"/>
  <container name="stall"><token/></container>
  <action name="buy">
    <will name="buy"/><time reached="09:10" before="09:20"/><if test="gold ge 10"/><take from="stall"/>
  </action>
  <action name="steal"><will name="steal"/><take from="stall"/></action>
  <conflict between="buy steal" resolve="first"/>
</plot>"#;

fn stall_after(minutes: u32) -> Story {
    let mut story = Story::new(&Plot::parse("stall.xml", STALL).unwrap(), 0);
    story.advance(minutes * MINUTE).unwrap();
    story
}

fn notices(story: &mut Story) -> String {
    let notices = story.take_notices();
    format!("+{} -{}", notices.preload.join(","), notices.unload.join(","))
}

fn next_step(story: &mut Story) -> Vec<String> {
    story.advance(MINUTE).unwrap();
    let word = |effect| match effect {
        Effect::Fired { action, .. } => action,
        Effect::Missed { name, .. } => format!("missed {name}"),
        other => panic!("{other:?}"),
    };
    std::iter::from_fn(|| story.next_effect()).map(word).collect()
}

#[test]
fn time_and_variables_change_what_is_legal_at_once() {
    let mut story = stall_after(0);
    assert_eq!(notices(&mut story), "+steal -");
    assert_eq!(story.next_notice(), Some(9 * MINUTE));
    story.advance(9 * MINUTE).unwrap();
    assert_eq!(notices(&mut story), "+buy -");
    story.set_variable("gold", 9).unwrap();
    assert_eq!(notices(&mut story), "+ -buy");
    story.set_variable("gold", 99).unwrap();
    assert_eq!((notices(&mut story).as_str(), story.variable("gold").unwrap()), ("+buy -", 20));
    story.advance(10 * MINUTE).unwrap();
    assert_eq!(notices(&mut story), "+ -buy");
    assert_eq!(story.next_notice(), None);
}

#[test]
fn a_refused_event_is_not_kept_for_later() {
    let mut story = stall_after(8);
    let refusal = story.try_event("buy").unwrap_err();
    assert_eq!(refusal.to_string(), "`buy` is not legal now; only `steal` is");
    assert!(next_step(&mut story).is_empty() && next_step(&mut story).is_empty());
    assert!(matches!(story.try_event("by"), Err(StoryError::Unknown(it)) if it.contains("`buy`?")));
    assert!(matches!(story.try_event_id(2), Err(StoryError::Unknown(_))));
}

#[test]
fn an_accepted_event_lasts_one_step_and_a_save_keeps_it() {
    let mut story = stall_after(12);
    ["steal", "buy", "buy"].iter().for_each(|event| story.try_event(event).unwrap());
    let mut story = Story::restore(story.plot(), story.save().unwrap()).unwrap();
    assert_eq!(next_step(&mut story), ["buy", "missed steal"]);
    assert_eq!(next_step(&mut story), ["missed buy"]);
    assert_eq!(story.legal().count(), 0);
}

#[test]
fn a_wanted_will_outlasts_a_call_of_it() {
    for is_wanted_first in [true, false] {
        let mut story = stall_after(12);
        if is_wanted_first {
            story.want("buy").and_then(|()| story.try_event("buy")).unwrap();
        } else {
            story.try_event("buy").and_then(|()| story.want("buy")).unwrap();
        }
        story.set_variable("gold", 0).unwrap();
        assert!(next_step(&mut story).is_empty());
        story.set_variable("gold", 10).unwrap();
        assert_eq!(next_step(&mut story), ["buy"]);
    }
}

#[test]
fn after_a_patch_the_notices_bring_the_world_up_to_date() {
    let mut story = stall_after(12);
    assert_eq!(notices(&mut story), "+buy,steal -");
    let patched = STALL.replace(r#"will name="steal""#, r#"will name="pinch""#);
    let patched = Plot::parse("stall.xml", patched).unwrap();
    let mut story = Story::restore(&patched, story.save().unwrap()).unwrap();
    assert_eq!(notices(&mut story), "+pinch -steal");
}

#[test]
fn serve_guards_by_name_and_by_id() {
    let script = [
        (json!({"call": "notices"}), json!({"preload": ["steal"], "unload": []})),
        (json!({"call": "try_event", "event": "buy"}), json!(["illegal", ["steal"]])),
        (json!({"call": "advance", "seconds": 600}), Value::Null),
        (json!({"call": "legal"}), json!(["buy", "steal"])),
        (json!({"call": "set_variable", "name": "gold", "value": 0}), Value::Null),
        (json!({"call": "is_legal", "event": "buy"}), json!(false)),
        (json!({"call": "event_id", "event": "steal"}), json!(1)),
        (json!({"call": "try_event", "event": 1}), Value::Null),
        (json!({"call": "try_event", "event": 7}), json!(["unknown", null])),
        (json!({"call": "is_legal", "event": -1}), json!(["bad_call", null])),
        (json!({"call": "advance", "seconds": 60}), Value::Null),
        (json!({"call": "notices"}), json!({"preload": [], "unload": ["steal"]})),
    ];
    let desk = Desk::new();
    desk.write("stall.xml", STALL);
    let requests: String = script.iter().map(|(request, _)| format!("{request}\n")).collect();
    let mut serve = assert_cmd::cargo_bin_cmd!("petriplot");
    let output = serve.arg("serve").arg(desk.path("stall.xml")).write_stdin(requests).unwrap();
    let responses = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let gists = responses.map(Result::unwrap).map(|response| match response.get("error") {
        Some(error) => json!([error["kind"], error["legal"]]),
        None => response["result"].clone(),
    });
    assert_eq!(Vec::from_iter(gists), script.map(|(_, gist)| gist));
}

#[test]
fn legal_and_audit_follow_the_clock() {
    let desk = Desk::new();
    desk.write("stall.xml", STALL);
    let legal = |flags: &[&str]| desk.petriplot(&[&["legal", "stall.xml"], flags].concat());
    assert_eq!(legal(&["--at", "09:09"]).out, "steal\n");
    assert_eq!(legal(&["--at", "09:10"]).out, "buy\nsteal\n");
    assert_eq!(legal(&["--after", "09:19 buy", "--json"]).json()["legal"], json!([]));
    assert_eq!(legal(&["--after", "09:20 buy"]).status, 1);
    assert_eq!(legal(&["--after", "09:15 buy", "--at", "09:14"]).status, 2);

    let audit = |log: &str| {
        desk.write("log", log);
        let output = desk.petriplot(&["audit", "stall.xml", "log", "--json"]);
        (output.status, output.json()["plays"][0]["breach"]["line"].as_u64())
    };
    assert_eq!(audit("09:10 buy"), (0, None));
    assert_eq!(audit("09:09 buy"), (1, Some(1)));
    assert_eq!(audit("09:10 buy\n09:11 steal"), (1, Some(2)));
    // Each is legal alone, but there is one puppet.
    assert_eq!(audit("09:10 buy\n09:10 steal"), (1, Some(2)));
    assert_eq!(audit("09:10 buy\n09:10 buy"), (1, Some(2)));
}

/// The exit status, and the line of the breach.
fn audit(plot: &str, log: &str, flags: &[&str]) -> (i32, Option<u64>) {
    let desk = Desk::new();
    desk.write("plot.xml", plot);
    desk.write("log", log);
    let output = desk.petriplot(&[&["audit", "plot.xml", "log", "--json"], flags].concat());
    let report: Value = serde_json::from_str(&output.out).unwrap_or_default();
    (output.status, report["plays"][0]["breach"]["line"].as_u64())
}

#[test]
fn without_a_seed_a_log_is_in_sequence_if_any_luck_allows_it() {
    let stranger = include_str!("../../plots/stranger.xml");
    assert_eq!(audit(stranger, "21:14 open", &["--seed=0"]), (1, Some(1)));
    for (log, verdict) in [
        ("21:14 open", (0, None)),
        ("21:06 open", (0, None)),
        ("21:05 open", (1, Some(1))),
        ("21:25 open\n21:40 hide", (0, None)),
        ("21:26 open", (1, Some(1))),
        ("21:25 open\n21:41 hide", (1, Some(2))),
    ] {
        assert_eq!(audit(stranger, log, &[]), verdict, "{log}");
    }
}

#[test]
fn luck_that_no_seed_would_find_counts_and_a_long_wait_costs_nothing() {
    let plot = r#"<plot version="1"><clock step="1ms"/><will name="claim"/>
        <action name="draw" times="1"><time reached="20d" before="20d2ms"/><chance p="1e-12"/></action>
        <action name="claim"><will name="claim"/><fired action="draw"/></action></plot>"#;
    assert_eq!(audit(plot, "20d1ms claim", &[]), (0, None));
    assert_eq!(audit(plot, "40d claim", &[]), (0, None));
    assert_eq!(audit(plot, "20d claim", &[]), (1, Some(1)));
}

#[test]
fn an_audit_that_cannot_try_all_luck_gives_no_verdict() {
    let coin = |n| format!(r#"<action name="a{n}" times="1"><chance p="1e-9"/></action>"#);
    let (coins, all): (String, String) =
        (0..30).map(|n| (coin(n), format!(r#"<fired action="a{n}"/>"#))).collect();
    let plot = format!(
        r#"<plot version="1"><will name="go"/>{coins}<action name="go"><will name="go"/>{all}</action></plot>"#
    );
    assert_eq!(audit(&plot, "1 go", &["--memory-limit=20M"]), (3, None));
}

#[test]
fn logs_are_read_as_games_write_them() {
    for line in [
        "[09:MM] buy",
        "(9.MMam) buy",
        "09:MM: buy",
        "09:MM - buy",
        "09:MM,buy",
        "[day 1 09:MM:00] buy",
        "2025-05-01T09:MM:00Z buy",
        "2025-05-01 09:MM buy",
        "2025-05-01 09:MM:00,000 | buy",
        "[2025-05-01T09:MM:00.0000000+02:00] buy",
        "Timestamp,event\n2025-05-01 09:MM:00,buy",
        r#"{"time": "2025-05-01T09:MM:00-0500", "event": "buy"}"#,
    ] {
        let status = |minute| audit(STALL, &line.replace("MM", minute), &[]).0;
        assert_eq!(["09", "10", "19", "20"].map(status), [1, 0, 0, 1], "{line}");
    }
    let next_day = "2025-05-01 09:00 start\n2025-05-02 09:10 buy";
    assert_eq!(audit(STALL, next_day, &["--skip-unknown"]), (1, Some(2)));
    for time in ["[01/05/25 09:10]", "01/05/25 09:10", "9:7", "1746090600"] {
        let log = format!("{time} buy\nsteal");
        assert_eq!(audit(STALL, &log, &["--skip-unknown"]), (2, None), "{time}");
    }
}

#[test]
fn an_answer_may_have_the_time_of_its_question() {
    let plot = r#"<plot version="1"><will name="go"/>
        <action name="left"><will name="go"/></action><action name="right"><will name="go"/></action>
        <conflict between="left right" resolve="ask"/></plot>"#;
    for flags in [&[][..], &["--seed=1"]] {
        assert_eq!(audit(plot, "0:05 go\n0:05 left\n0:06 go\n0:08 right", flags), (0, None));
        assert_eq!(audit(plot, "0:05 go\n0:06 go", flags), (1, Some(2)));
        assert_eq!(audit(plot, "0:05 left", flags), (1, Some(1)));
    }
}
