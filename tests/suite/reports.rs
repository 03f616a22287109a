//! Every sentence of a report is true, names the cause, and uses the author's labels.

use serde_json::{Value, json};

use crate::support::{Desk, petriplot};

const DOOR: &str = r#"<will name="open"/><container name="key"><token/></container>
<action name="open-door"><will name="open"/><take from="key"/></action>
<ending name="out"><fired action="open-door"/></ending>
<will name="wave"/><action name="wave"><will name="wave"/><say>You wave.</say></action>"#;

fn in_turns(inside: &str) -> Desk {
    let desk = Desk::new();
    desk.write("story.xml", format!(r#"<plot version="1" turns="true">{inside}</plot>"#));
    desk
}

/// The fatal actions, and whether waiting is.
fn fatal(inside: &str) -> Value {
    let report = Desk::with_plot(inside).petriplot(&["check", "story.xml", "--json"]).json();
    json!([report["dead_end"]["fatal_actions"], report["dead_end"]["fatal_wait"]])
}

fn assert_says(desk: &Desk, options: &[&str], sentence: &str) {
    let output = desk.petriplot(&[&["check", "story.xml"], options].concat());
    assert!(output.out.contains(sentence), "{}{}", output.out, output.err);
}

#[test]
fn a_bystander_is_not_fatal() {
    let burn =
        r#"<will name="burn"/><action name="burn"><will name="burn"/><take from="key"/></action>"#;
    assert_eq!(fatal(&format!("{DOOR}{burn}")), json!([["burn"], false]));
    let smile = r#"<action name="smile" instant="true" times="1"><fired action="burn"/></action>"#;
    assert_eq!(fatal(&format!("{DOOR}{burn}{smile}")), json!([["burn"], false]));
    let late = DOOR.replace("<take ", r#"<time before="5"/><take "#);
    assert_eq!(fatal(&late), json!([[], true]));
}

#[test]
fn rules_that_each_suffice_are_each_fatal_and_so_are_those_that_need_each_other() {
    let rule = |name| format!(r#"<action name="{name}" times="1"><time reached="3"/></action>"#);
    let rules = ["a", "b", "c", "d", "bird"].map(rule).concat();
    let unless = |test: &str| {
        fatal(&format!("{rules}{}", DOOR.replace("<take ", &format!("<not>{test}</not><take "))))
    };
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|it| format!(r#"<fired action="{it}"/>"#));
    assert_eq!(unless(&format!("<any>{a}{b}</any>")), json!([["a", "b"], false]));
    assert_eq!(unless(&format!("<all>{a}{b}</all>")), json!([["a", "b"], false]));
    let pairs = format!("<any><all>{a}{b}</all><all>{c}{d}</all></any>");
    assert_eq!(unless(&pairs), json!([["a", "b", "c", "d"], false]));
}

#[test]
fn of_the_tokens_and_outcomes_that_luck_picks_only_the_harmful_are_blamed() {
    let thief = r#"<action name="thief" times="1"><time reached="2"/><take from="key"/></action>"#;
    let pocket = DOOR
        .replace("<token/>", r#"<token token="junk"/><token token="key"/>"#)
        .replace(r#"<take from="key"/>"#, r#"<take from="key" token="key"/>"#);
    assert_eq!(fatal(&format!("{pocket}{thief}")), json!([["thief"], false]));
    let bet = r#"<will name="bet"/><action name="bet"><will name="bet"/>
        <outcome name="won" p="50%"/><outcome name="lost" p="50%"><clear in="key"/></outcome></action>"#;
    assert_eq!(fatal(&format!("{DOOR}{bet}")), json!([["bet", "bet.lost"], false]));
}

#[test]
fn a_time_that_is_never_reached_is_traced_to_what_stops_the_story() {
    let wait = r#"<will name="wait"/><action name="wait" times="1"><will name="wait"/></action>
        <ending name="dawn"><time reached="2"/></ending>"#;
    assert_says(&in_turns(wait), &[], "the story always gets stuck");
    let desk =
        Desk::with_plot(&format!(r#"{wait}<ending name="dusk"><time reached="1"/></ending>"#));
    assert_says(&desk, &[], "the story always ends with `dusk` before that");
}

#[test]
fn a_curfew_does_not_promise_its_own_ending() {
    let desk = Desk::with_plot(
        r#"<variable name="n" max="999"/><variable name="m" max="999"/><will name="w"/>
        <action name="a"><will name="w"/><set variable="n" to="n+1"/></action>
        <action name="b"><chance p="1%"/><set variable="m" to="m+1"/></action>
        <ending name="early"><time reached="10:00"/><if test="n lt 500 or m gt 900"/></ending>
        <ending name="late"><time reached="20:00"/></ending>"#,
    );
    let out = desk.petriplot(&["check", "story.xml", "--only=dead-end"]).out;
    assert!(out.contains("Dead end: none") && !out.contains("`late`"), "{out}");
}

#[test]
fn a_shortfall_is_named() {
    let keys = r#"<will name="find"/><will name="unlock"/>
        <container name="chests"><token count="5"/></container><container name="keys"/>
        <action name="find"><will name="find"/><move from="chests" to="keys"/></action>
        <action name="open"><will name="unlock"/><take from="keys"/></action>
        <ending name="boss"><fired action="open" times="6"/></ending>"#;
    assert_says(
        &in_turns(keys),
        &[],
        "`keys` each time, and uses that up; there are only 5 in all",
    );
    let counted = keys
        .replace(r#"<take from="keys"/>"#, r#"<take from="keys"/><set variable="n" to="n + 1"/>"#)
        .replace(r#"<fired action="open" times="6"/>"#, r#"<if test="n >= 6"/>"#);
    let counted = in_turns(&format!(r#"<variable name="n" max="9"/>{counted}"#));
    assert_says(&counted, &[], "there are only 5 in all");
    let thrice = keys.replace(r#"name="open""#, r#"name="open" times="3""#);
    assert_says(&in_turns(&thrice), &[], "`open` may fire only 3 times.");
    let shop = Desk::with_plot(
        r#"<variable name="gold" max="99" initial="25"/>
        <action name="buy"><if test="gold >= 10"/><set variable="gold" to="gold - 10"/></action>
        <ending name="stocked"><fired action="buy" times="3"/></ending>
        <ending name="rich"><if test="gold > 40"/></ending>"#,
    );
    assert_says(&shop, &[], "with `buy` fired 2 times, `gold` is never above 5");
    assert_says(&shop, &[], "`gold` is never above 25");
}

#[test]
fn an_action_that_has_each_thing_it_needs_is_not_said_to_have_them_all() {
    let desk = Desk::with_plot(
        r#"<container name="purse"><token/></container>
        <action name="pay"><take from="purse"/><take from="purse"/></action>
        <action name="spend"><time reached="1"/><take from="purse"/></action>
        <action name="tax" priority="1"><time reached="1"/><take from="purse"/></action>"#,
    );
    assert_says(&desk, &["--only=action:pay"], "2 tokens in `purse`; no play has more than 1");
    assert_says(&desk, &["--only=action:spend"], "`tax` has a higher priority");
}

#[test]
fn an_action_that_is_ruled_out_is_not_taken_for_an_ending() {
    let desk = Desk::with_plot(
        r#"<action name="alarm" times="1"/><ending name="dawn"><time reached="5"/></ending>"#,
    );
    assert_says(&desk, &["--without=alarm"], "the story always comes to `alarm` before that");
}

#[test]
fn an_endless_chain_is_shown_as_its_cycle_and_the_way_to_it() {
    let desk = Desk::with_plot(
        r#"<container name="a"/><container name="b"/>
        <action name="wake" times="1"><time reached="2"/></action>
        <action name="kick"><fired action="wake"/><put into="a"/></action>
        <action name="ping" instant="true"><move from="a" to="b"/></action>
        <action name="pong" instant="true"><move from="b" to="a"/></action>"#,
    );
    let [check, run] = ["check", "run"].map(|it| desk.petriplot(&[it, "story.xml"]));
    for output in [&check, &run] {
        let cycle = "after `kick`, `ping` and `pong` fire in a cycle";
        assert!(output.status == 2 && output.err.contains(cycle), "{output:?}");
    }
    assert!(check.err.contains("at 00:03, after `wake` at 00:02"), "{check:?}");
}

#[test]
fn no_report_with_warnings_closes_on_a_bare_no_flaw() {
    let end = r#"<ending name="end"><time reached="3"/></ending>"#;
    for slip in [r#"<will name="idle"/>"#, r#"<action name="late"><time reached="9"/></action>"#] {
        let desk = Desk::with_plot(&format!("{slip}{end}"));
        let check = desk.petriplot(&["check", "story.xml"]);
        assert!(check.status == 0 && check.out.ends_with("No flaw, but 1 warning.\n"), "{check:?}");
        assert!(desk.petriplot(&["draw", "story.xml", "--check"]).out.contains("Warnings: 1."));
    }
    assert!(Desk::with_plot(end).petriplot(&["check", "story.xml"]).out.ends_with("No flaw.\n"));
}

#[test]
fn people_are_shown_labels_and_scripts_names() {
    let desk = Desk::with_plot(
        r#"<container name="n1" label="The quay"><token/></container>
        <action name="n2" label="Board the ferry"><take from="n1"/></action>
        <ending name="n3" label="Aboard"><fired action="n2"/></ending>"#,
    );
    let commands: [&[&str]; 10] = [
        &["check"],
        &["run", "--seed=1"],
        &["simulate", "--runs=9", "--actions"],
        &["compare", "story.xml", "--runs=9"],
        &["odds"],
        &["analyze"],
        &["draw"],
        &["draw", "--dependencies"],
        &["draw", "--quests"],
        &["draw", "--timeline"],
    ];
    for command in commands {
        let out = desk.petriplot(&[command, &["story.xml"]].concat()).out;
        // A drawing has names in its attributes, for programs.
        let shown =
            String::from_iter(out.split('<').map(|it| it.split_once('>').map_or(it, |it| it.1)));
        let has_name = ["n1", "n2", "n3"].iter().any(|name| shown.contains(name));
        assert!(shown.contains("Aboard") && !has_name, "{command:?}: {out}");
    }
    let report = desk.petriplot(&["check", "story.xml", "--only=ending:Aboard", "--json"]).json();
    assert_eq!(report["endings"]["n3"]["walkthrough"][0]["fired"], json!(["n2"]));
}

#[test]
fn a_label_that_two_share_comes_with_the_name() {
    let knock = |name| format!(r#"<action name="{name}" label="Knock" times="1"/>"#);
    let desk = Desk::with_plot(&["front", "back"].map(knock).concat());
    assert!(desk.petriplot(&["run", "story.xml"]).out.contains("[Knock (back)]"));
}

#[test]
fn dependencies_are_what_one_action_does_for_another() {
    let next = |report: &Value, action: &str| report["actions"][action]["followers"].clone();
    let stranger = petriplot(&["analyze", "plots/stranger.xml", "--json"]).json();
    assert_eq!(next(&stranger, "stranger-knocks"), json!(["let-in", "stranger-gives-up"]));
    assert_eq!(next(&stranger, "let-in"), json!(["hide-stranger", "riders-come"]));
    let dot = petriplot(&["draw", "plots/stranger.xml", "--dependencies", "--format=dot"]).out;
    assert!(dot.matches(" -> ").count() == 8 && !dot.contains("any time"), "{dot}");

    let shop = Desk::with_plot(
        r#"<variable name="gold" max="20"/><variable name="sword" max="1"/>
        <action name="work" times="9"><set variable="gold" to="gold + 2"/></action>
        <action name="drink" times="9"><set variable="gold" to="gold - 1"/></action>
        <action name="buy"><if test="gold >= 10"/><set variable="sword" to="1"/></action>
        <action name="fight"><if test="sword"/><set variable="sword" to="0"/></action>"#,
    );
    let shop = shop.petriplot(&["analyze", "story.xml", "--json"]).json();
    let all = ["work", "drink", "buy", "fight"].map(|it| next(&shop, it));
    assert_eq!(json!(all), json!([["buy"], [], ["fight"], []]));
}

#[test]
fn odds_that_can_fail_are_not_called_certain() {
    let desk = Desk::with_plot(
        r#"<action name="hit" times="1"><chance p="50%"/></action>
        <ending name="won"><fired action="hit"/></ending><ending name="lost"><time reached="40"/></ending>"#,
    );
    let out = desk.petriplot(&["odds", "story.xml"]).out;
    assert!(out.contains(">99.9999%  all but certain"), "{out}");
}
