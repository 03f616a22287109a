//! Limits bound the whole of a command, and what has no end is said to have none.

use serde_json::json;

use crate::support::Desk;

fn with_net(inside: &str) -> Desk {
    let desk = Desk::new();
    desk.write("net.pnml", format!(r#"<pnml><net id="n" type="PTNet">{inside}</net></pnml>"#));
    desk
}

fn arcs(pairs: &str) -> String {
    let arc = |(from, to)| format!(r#"<arc id="{from}-{to}" source="{from}" target="{to}"/>"#);
    pairs.split(' ').filter_map(|pair| pair.split_once('>')).map(arc).collect()
}

const ONE: &str = "<initialMarking><text>1</text></initialMarking>";

#[test]
fn a_place_that_grows_without_bound_is_named_at_once() {
    let desk = with_net(&format!(
        r#"<place id="ready">{ONE}</place><place id="tray"/><transition id="post"/>{}"#,
        arcs("ready>post post>ready post>tray")
    ));
    for (command, status) in [("states", 3), ("check", 0)] {
        let text = desk.petriplot(&[command, "net.pnml"]);
        assert!(text.out.contains("`tray` grows without bound"), "{text:?}");
        assert!(text.status == status && !text.out.contains("all visited"), "{text:?}");
        let report = desk.petriplot(&[command, "net.pnml", "--json"]).json();
        assert_eq!((&report["unbounded"], &report["limit"]), (&json!(["tray"]), &json!(null)));
    }
}

#[test]
fn growth_is_claimed_only_where_nothing_ever_stops_it() {
    let plots = [
        ("", "", true),
        (
            r#"<time reached="5"/>"#,
            r#"<action name="a"><take from="tray" age="9"/></action>"#,
            true,
        ),
        (r#"<lacks in="tray" count="700"/>"#, "", false),
        ("", r#"<ending name="full"><has in="tray" count="700"/></ending>"#, false),
        ("", r#"<action name="a"><has in="tray" count="700"/><clear in="tray"/></action>"#, false),
        ("", r#"<action name="a"><take from="tray" count="700"/></action>"#, false),
    ];
    for (test, rest, grows) in plots {
        let desk = Desk::with_plot(&format!(
            r#"<container name="tray"/>{rest}
            <action name="post">{test}<put into="tray" count="2"/></action>"#
        ));
        let report = desk.petriplot(&["states", "story.xml", "--json"]).json();
        assert_eq!(report["unbounded"] == json!(["tray"]), grows, "{test}{rest}: {report}");
        assert_eq!(report["complete"], !grows, "{test}{rest}");
    }
}

#[test]
fn a_check_of_endless_states_returns_with_its_last_verdict() {
    let desk = with_net(&format!(
        r#"<place id="open">{ONE}</place><place id="orders"/><place id="packed"/><place id="out"/>
        <transition id="order"/><transition id="pack"/><transition id="ship"/><transition id="close"/>{}
        <finalmarkings><marking><place idref="out"><text>1</text></place></marking></finalmarkings>"#,
        arcs(
            "open>order order>open order>orders orders>pack pack>packed packed>ship ship>out open>close close>out"
        )
    ));
    let report = desk.petriplot(&["check", "net.pnml", "--json"]).json();
    assert_eq!((&report["dead_end"]["verdict"], &report["limit"]), (&"found".into(), &json!(null)));
    assert!(report["states"].as_u64().unwrap() < 200_000, "{report}");
}

#[test]
fn the_walkthroughs_count_towards_the_limits() {
    // There are few states, but the ways to the endings have half a million steps in all.
    let ending =
        |n| format!(r#"<ending name="e{n}"><fired action="stop"/><if test="n == {n}"/></ending>"#);
    let desk = Desk::with_plot(&format!(
        r#"<will name="up"/><will name="stop"/><variable name="n" max="5000"/>
        <action name="up"><will name="up"/><set variable="n" to="n + 1"/></action>
        <action name="stop" times="1"><will name="stop"/></action>{}"#,
        (4900..=5000).map(ending).collect::<String>()
    ));
    for (flag, limit) in [("--memory-limit=64M", "memory"), ("--time-limit=50ms", "time")] {
        let check = desk.petriplot(&["check", "story.xml", "--json", flag]);
        assert_eq!((check.status, &check.json()["limit"]), (3, &limit.into()));
    }
}

#[test]
fn loading_counts_towards_the_limits() {
    // Each of the moves can take each of the states, which is 36 million pairs.
    let states: Vec<_> = (0..6000).map(|n| format!("r{n}")).collect();
    let walk =
        |room| format!(r#"<action name="{room}"><move from="you" becomes="{room}"/></action>"#);
    let desk = Desk::with_plot(&format!(
        r#"<colour name="room" states="{}"/><container name="you"><token state="r0"/></container>{}"#,
        states.join(" "),
        states.iter().map(walk).collect::<String>()
    ));
    let check = desk.petriplot(&["check", "story.xml", "--json", "--time-limit=1ms"]);
    assert_eq!((check.status, check.json()), (3, json!({"limit": "time"})));
}
