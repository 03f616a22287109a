//! The story manager, as a game uses it.

use std::time::Duration;

use petriplot::{Effect, Plot, Story, StoryError, Subject};

pub fn plot(inside: &str) -> Plot {
    Plot::parse("story.xml", format!(r#"<plot version="1" stage="final">{inside}</plot>"#)).unwrap()
}

pub fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}

/// Advances, and takes the effects as short lines.
pub fn after(story: &mut Story, count: u64) -> Vec<String> {
    story.advance(minutes(count)).unwrap();
    let line = |effect: Effect| match &effect {
        Effect::Fired { step, action, .. } => format!("{step} {action}"),
        Effect::Say { text, .. } => text.clone(),
        Effect::Do { name, arguments, .. } => format!("{name} {arguments:?}"),
        Effect::Ask { step, actions, .. } => format!("{step} ask {}", actions.join(" ")),
        Effect::Missed { step, name, .. } => format!("{step} missed {name}"),
        Effect::End { step, ending, .. } => format!("{step} end {ending}"),
        _ => unreachable!(),
    };
    std::iter::from_fn(|| story.next_effect()).map(line).collect()
}

const HUNT: &str = r#"
    <world>
      <type name="actor" values="wolf boar hunter"/>
      <event name="killed"><argument name="actor"/><argument name="with" optional="true"/></event>
      <event name="dawn"/>
      <fact name="awake"><argument name="actor"/></fact>
    </world>
    <variable name="pelts" max="9"/>
    <action name="skin">
      <event name="killed" actor="wolf"/><fact name="awake" actor="hunter"/>
      <set variable="pelts" to="pelts + 1"/>
      <effect name="drive" actor="hunter" drive="pride" by="2"/>
    </action>"#;

#[test]
fn an_event_happens_once_and_a_fact_holds_until_it_is_changed() {
    let mut story = Story::new(&plot(HUNT), 0);
    let kill = |story: &mut Story| story.post("killed", &[("actor", "wolf"), ("with", "bow")]);
    kill(&mut story).unwrap();
    assert_eq!(after(&mut story, 5), ["0 missed killed"]);
    story.set_fact("awake", &[("actor", "hunter")], true).unwrap();
    story.post("killed", &[("actor", "boar")]).unwrap();
    story.post("dawn", &[]).unwrap();
    assert_eq!(after(&mut story, 5), [""; 0]);
    (0..2).for_each(|_| kill(&mut story).unwrap());
    let drive = r#"drive {"actor": "hunter", "by": "2", "drive": "pride"}"#;
    assert_eq!(after(&mut story, 5), ["11 skin", drive, "12 skin", drive]);
    story.set_fact("awake", &[("actor", "hunter")], false).unwrap();
    kill(&mut story).unwrap();
    assert_eq!(after(&mut story, 5), ["16 missed killed"]);
    assert_eq!(story.variable("pelts").unwrap(), 2);
}

#[test]
fn a_slip_in_the_game_is_an_error_with_a_hint_and_changes_nothing() {
    let mut story = Story::new(&plot(HUNT), 0);
    let before = story.save().unwrap();
    let errors = [
        (story.post("kiled", &[]), "the world has no event `kiled`; did you mean `killed`?"),
        (story.post("killed", &[]), "the event `killed` needs `actor`"),
        (
            story.post("killed", &[("actor", "wolv")]),
            "`actor` cannot be `wolv`; did you mean `wolf`?",
        ),
        (story.post("dawn", &[("at", "6")]), "`dawn` has no argument `at`"),
        (story.post("awake", &[]), "the world has no event `awake`; it has the fact of that name"),
        (story.want("killed(actor=wolf)"), "no will `killed(actor=wolf)`; it is the world's event"),
        (story.answer("skin"), "nothing is asked that `skin` would answer"),
    ];
    for (result, message) in errors {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
    assert_eq!(story.save().unwrap(), before);
}

#[test]
fn eight_hours_are_480_minutes() {
    let plot = Plot::load("plots/pub.xml").unwrap();
    for seed in 0..20 {
        let (mut once, mut often) = (Story::new(&plot, seed), Story::new(&plot, seed));
        let lines: Vec<String> = (0..480).flat_map(|_| after(&mut often, 1)).collect();
        assert_eq!(after(&mut once, 480), lines);
        assert!(once.ending().is_some());
    }
}

#[test]
fn a_step_and_an_ending_come_at_their_times() {
    let plot = plot(
        r#"<action name="bell" times="1"><time reached="00:10"/></action>
        <ending name="late"><time reached="00:20"/></ending>"#,
    );
    let mut story = Story::new(&plot, 0);
    for line in ["10 bell", "20 end late"] {
        assert_eq!(story.next_wake(), Some(minutes(10)));
        assert_eq!(after(&mut story, 9), [""; 0]);
        assert_eq!(after(&mut story, 1), [line]);
    }
    assert_eq!(story.next_wake(), None);
}

#[test]
fn time_and_inputs_wait_behind_a_question() {
    let mut story = Story::new(
        &plot(
            r#"<will name="wave"/><action name="waves"><will name="wave"/></action>
            <action name="tea" times="1"><time before="1"/></action>
            <action name="ale" times="1"><time before="1"/></action>
            <conflict between="tea ale" resolve="ask"/>"#,
        ),
        0,
    );
    assert_eq!(after(&mut story, 5), ["0 ask tea ale"]);
    story.want("wave").unwrap();
    assert_eq!(after(&mut story, 5), [""; 0]);
    story.answer("ale").unwrap();
    assert_eq!(after(&mut story, 0), ["0 ale", "6 waves"]);
}

#[test]
fn a_plot_that_never_rests_falls_behind_and_loses_nothing() {
    let mut story = Story::new(&plot(r#"<action name="tick"/>"#), 0);
    assert!(matches!(story.advance(minutes(149_999)), Err(StoryError::Backlog)));
    let first = std::iter::from_fn(|| story.next_effect()).count();
    assert_eq!(first + after(&mut story, 0).len(), 150_000);
}

#[test]
fn a_turn_is_made_at_once_or_refused() {
    let xml = r#"<plot version="1" turns="true"><will name="open"/><will name="enter"/>
        <action name="opens" times="1"><will name="open"/></action>
        <action name="enters"><will name="enter"/><fired action="opens"/></action>
        <ending name="in"><fired action="enters"/></ending></plot>"#;
    let mut story = Story::new(&Plot::parse("door.xml", xml).unwrap(), 0);
    assert!(matches!(story.want("enter"), Err(StoryError::Refused(_))));
    story.want("open").unwrap();
    assert_eq!(story.available_wills(), ["enter"]);
    story.want("enter").unwrap();
    assert_eq!(story.ending(), Some("in"));
    assert_eq!(after(&mut story, 0), ["0 opens", "1 enters", "2 end in"]);
}

#[test]
fn a_game_reads_tokens_and_reasons() {
    let mut story = Story::new(&Plot::load("plots/pub.xml").unwrap(), 1);
    story.want("enter").unwrap();
    after(&mut story, 1);
    let states: Vec<_> =
        story.tokens("player").unwrap().into_iter().flat_map(|it| it.state).collect();
    assert_eq!(states, ["no-puppet", "in-pub"]);
    assert_eq!(story.available_wills(), ["leave"]);
    assert_eq!(story.why_not(Subject::Will("leave")).unwrap(), [""; 0]);
    let reasons = story.why_not(Subject::Will("buy")).unwrap();
    assert!(
        matches!(&reasons[..], [one] if one.starts_with("plots/pub.xml:60: ") && one.contains("parked")),
        "{reasons:?}"
    );
}

#[test]
fn serve_answers_a_bad_line_with_an_error_and_goes_on() {
    let lines: [&[u8]; 8] = [
        b"\xEF\xBB\xBF{\"call\": \"want\", \"will\": \"board\", \"id\": [1]}\r",
        b"",
        b"advance 60",
        b"{\"call\": \"want\", \"will\": \"b\xF6ard\"}",
        br#"{"call": "advance", "secs": 60}"#,
        br#"{"call": "want", "will": "bored"}"#,
        br#"{"call": "advance", "seconds": 3600}"#,
        br#"{"call": "status"}"#,
    ];
    let mut serve = assert_cmd::cargo_bin_cmd!("petriplot");
    let served = serve.args(["serve", "plots/first.xml"]).write_stdin(lines.join(&b'\n')).unwrap();
    let responses: Vec<serde_json::Value> = served
        .stdout
        .split_inclusive(|&it| it == b'\n')
        .map(|it| serde_json::from_slice(it).unwrap())
        .collect();
    let kinds = responses.iter().map(|it| it["error"]["kind"].as_str().unwrap_or("ok"));
    assert!(
        kinds.eq(["ok", "bad_call", "bad_call", "bad_call", "unknown", "ok", "ok"]),
        "{responses:?}"
    );
    assert_eq!(responses[0]["id"][0], 1);
    assert_eq!(responses[2]["error"]["message"], "a request is in UTF-8, and this line is not");
    assert_eq!(responses[6]["result"]["ending"], "aboard");
}
