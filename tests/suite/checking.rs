//! What `check` tells an author besides its verdicts.

mod missable;
mod reasons;
mod walkthroughs;

use crate::support::Desk;

const MARKET: &str = r#"<clock start="17:00"/><will name="buy"/><will name="run"/>
<container name="road"><token token="cart"/></container><container name="market"/>
<action name="arrive"><move from="road" to="market" age="uniform(44m, 50m)"/></action>
<action name="shop" times="1"><will name="buy"/><has in="market" token="cart"/>
  <time before="17:45"/></action>
<ending name="stocked"><fired action="shop"/></ending>
<ending name="night"><time reached="18:00"/></ending>"#;

const TOWER: &str = r#"<will name="climb"/><will name="fly"/><will name="shut"/>
<container name="yard"><token/></container><container name="stairs"/><container name="top"/>
<container name="gate"><token/></container>
<action name="enter"><will name="climb"/><move from="yard" to="stairs"/></action>
<action name="climb"><will name="climb"/><move from="stairs" to="top" age="3"/></action>
<action name="fly"><will name="fly"/><move from="stairs" to="top"/></action>
<action name="shut"><will name="shut"/><take from="gate"/></action>
<action name="alarm" times="1"><has in="gate"/><has in="stairs"/></action>
<ending name="up"><has in="top"/></ending>"#;

#[test]
fn an_ending_that_comes_too_late_is_traced_to_the_deadline() {
    let desk = Desk::with_plot(MARKET);
    let ending = &desk.petriplot(&["check", "story.xml", "--json"]).json()["endings"]["stocked"];
    let why = |at: usize| {
        (ending["why"][at]["text"].as_str().unwrap(), ending["why"][at]["line"].as_u64())
    };
    assert_eq!(
        [why(0), why(1)],
        [
            ("`stocked` needs `shop` to have fired; it never does.", Some(6)),
            (
                "`shop` needs a `cart` token in `market` before 17:45; that cannot be until 17:45.",
                Some(5)
            ),
        ]
    );
    assert_eq!(ending["nearest"]["steps"], 45);
    let text = desk.petriplot(&["check", "story.xml"]).out;
    assert!(text.contains("17:45  but it is 17:45, needs to be before 17:45"), "{text}");
}

#[test]
fn an_ending_that_another_hides_names_that_one() {
    let desk =
        Desk::with_plot(&format!("{TOWER}\n<ending name=\"view\"><has in=\"top\"/></ending>"));
    let report = desk.petriplot(&["check", "story.xml", "--json"]).json();
    let why = &report["endings"]["view"]["why"][0];
    assert_eq!(
        why["text"],
        "`view` needs a token in `top`; wherever that holds, `up` ends the story first."
    );
    assert_eq!(why["line"], 9);
}

#[test]
fn a_way_without_an_action_averts_it_and_replays_on_the_plot() {
    let desk = Desk::with_plot(TOWER);
    let check = desk.petriplot(&["check", "story.xml", "--without=alarm", "--traces=.", "--json"]);
    let way = check.json()["endings"]["up"]["walkthrough"].to_string();
    assert!(check.status == 0 && way.contains("shut") && !way.contains("alarm"), "{way}");
    let replay = desk.petriplot(&["run", "--replay", "ending-up.trace.xml"]);
    assert_eq!(replay.status, 0, "{replay:?}");
}

#[test]
fn what_every_way_needs_depends_on_what_is_ruled_out() {
    let desk = Desk::with_plot(TOWER);
    let up = |more: &[&str]| {
        let report = desk.petriplot(&[&["check", "story.xml", "--needs", "--json"], more].concat());
        report.json()["endings"]["up"].clone()
    };
    assert_eq!(up(&[])["needs"].to_string(), r#"["enter"]"#);
    assert_eq!(up(&["--without-will=fly"])["needs"].to_string(), r#"["enter","climb"]"#);
    assert_eq!(up(&["--without=fly", "--without=climb"])["verdict"], "unattainable");
    for wrong in
        [&["--without=flyy"][..], &["--without-will=x"], &["--without=fly", "--only=dead-end"]]
    {
        assert_eq!(desk.petriplot(&[&["check", "story.xml"], wrong].concat()).status, 2);
    }
}

#[test]
fn a_plot_with_endless_states_is_still_decided() {
    let desk = Desk::with_plot(
        r#"<will name="dig"/><will name="trade"/><will name="leave"/>
        <container name="heap"/><container name="gold"/><container name="home"/>
        <container name="deed"><token/></container><container name="farm"/>
        <action name="dig"><will name="dig"/><put into="heap"/></action>
        <action name="sift"><take from="heap" count="30"/><put into="gold"/></action>
        <action name="buy"><will name="trade"/><take from="gold" count="3"/><move from="deed" to="farm"/></action>
        <action name="leave"><will name="leave"/><put into="home"/></action>
        <ending name="baron"><has in="farm" count="2"/></ending>
        <ending name="farmer"><has in="farm"/><has in="home"/></ending>
        <ending name="home"><has in="home"/></ending>"#,
    );
    let report = desk.petriplot(&["check", "story.xml", "--json", "--memory-limit=16M"]).json();
    let verdicts = ["baron", "farmer"].map(|name| report["endings"][name]["verdict"].clone());
    assert_eq!(verdicts, ["unattainable", "attainable"]);
    assert_eq!(report["dead_end"]["verdict"], "none");
}

#[test]
fn with_priorities_and_one_firing_any_of_the_highest_can_go_first() {
    let desk = Desk::new();
    let plot = r#"<plot version="1" firing="one">
        <action name="a" times="1"/><action name="b" times="1"/><action name="c" priority="-1"/>
        <ending name="a"><fired action="a"/></ending><ending name="b"><fired action="b"/></ending></plot>"#;
    desk.write("story.xml", plot);
    assert_eq!(desk.petriplot(&["check", "story.xml"]).status, 0);
}

#[test]
fn a_token_that_never_grows_old_enough_is_traced_to_what_takes_it() {
    let desk = Desk::with_plot(
        r#"<container name="oven"><token/></container><container name="table"/>
        <action name="bake"><move from="oven" to="table" age="10m"/></action>
        <action name="snatch"><take from="oven" age="uniform(2m, 9m)"/></action>
        <ending name="fed"><has in="table"/></ending>"#,
    );
    let report = desk.petriplot(&["check", "story.xml", "--json"]).json();
    assert_eq!(
        report["endings"]["fed"]["why"][1]["text"],
        "`bake` needs a token in `oven` aged 10m; `snatch` takes it or the story ends before it is that old. It lasts 9m at most."
    );
}

#[test]
fn a_point_of_no_return_is_found_within_a_long_wait() {
    // The heap makes the states too many to visit.
    let desk = Desk::with_plot(
        r#"<will name="go"/><will name="dig"/><container name="road"/><container name="heap"/>
        <action name="go" times="1"><will name="go"/><put into="road"/></action>
        <action name="dig"><will name="dig"/><put into="heap"/></action>
        <action name="rot"><take from="heap" age="uniform(5, 50)"/></action>
        <ending name="there"><has in="road" age="100"/><time before="500"/></ending>
        <ending name="buried"><has in="heap" count="1000"/><time before="300"/></ending>"#,
    );
    let report = desk.petriplot(&["check", "story.xml", "--only=dead-end", "--json"]).json();
    let no_return = &report["dead_end"]["no_return"];
    assert!(no_return["step"] == 399 && no_return["exact"] == true, "{no_return}");
}

#[test]
fn a_hidden_action_is_listed_for_scripts_and_is_no_flaw() {
    let desk = Desk::with_plot(
        r#"<container name="bin"/><action name="tidy" hidden="true"><take from="bin"/></action>
        <action name="tick" hidden="true" times="1"/><ending name="end"><time reached="3"/></ending>"#,
    );
    let check = desk.petriplot(&["check", "story.xml", "--strict", "--json"]);
    let actions = &check.json()["actions"];
    assert_eq!(
        [&actions["tidy"]["verdict"], &actions["tick"]["verdict"]],
        ["unattainable", "attainable"]
    );
    assert!(check.status == 0 && actions["tidy"]["hidden"] == true, "{check:?}");
}

#[test]
fn a_walkthrough_answers_a_question_that_is_beside_its_point() {
    let desk = Desk::new();
    desk.write(
        "story.xml",
        r#"<plot version="1" firing="one"><will name="go"/>
        <action name="left"><will name="go"/></action><action name="right"><will name="go"/></action>
        <conflict between="left right" resolve="ask"/>
        <action name="ahead"><will name="go"/></action>
        <ending name="there"><fired action="ahead"/></ending></plot>"#,
    );
    let there = &desk.petriplot(&["check", "story.xml", "--json"]).json()["endings"]["there"];
    let step = &there["walkthrough"][0];
    assert!(there["shortest"] == true && step["fired"][0] == "ahead", "{there}");
    assert!(!step["answers"].is_null(), "{there}");
}
