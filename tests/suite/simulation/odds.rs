//! `petriplot odds`.

use super::{TOSS, command, number};
use crate::support::Desk;

#[track_caller]
fn assert_odds(desk: &Desk, options: &str, ending: &str, expected: [f64; 3]) {
    let odds = command(desk, &format!("odds story.xml --json {options}")).json();
    let found = ["probability", "worst", "best"].map(|it| number(&odds["endings"][ending][it]));
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
}

#[test]
fn luck_is_told_from_what_the_player_can_force() {
    let desk = Desk::with_plot(TOSS);
    assert_odds(&desk, "--player sharper --set luck=3", "won", [0.25, 0.0, 0.5]);
    let report = command(&desk, "odds story.xml").out;
    let line = |ending| report.lines().find(|it| it.trim_start().starts_with(ending)).unwrap();
    assert!(line("marvel").ends_with("possible with luck"), "{report}");
    assert!(line("cheated").ends_with("the player can force it"), "{report}");
}

#[test]
fn a_loop_that_is_seldom_left_converges() {
    let desk = Desk::with_plot(
        r#"<container name="a"><token/></container><container name="b"/>
        <action name="there"><move from="a" to="b"/></action>
        <action name="back"><move from="b" to="a"/></action>
        <action name="win" weight="0.00000001"><take from="a"/></action>
        <action name="lose" weight="0.00000003"><take from="a"/></action>
        <ending name="won"><fired action="win"/></ending>
        <ending name="lost"><fired action="lose"/></ending>"#,
    );
    assert_odds(&desk, "--player idle", "won", [0.25; 3]);
}

#[test]
fn dozens_of_wills_cost_little_when_one_action_fires_at_a_time() {
    let door = |n| {
        format!(
            r#"<will name="w{n}"/><action name="a{n}"><will name="w{n}"/><take from="hall"/></action>"#
        )
    };
    let desk = Desk::new();
    let doors: String = (0..48).map(door).collect();
    let rest = r#"<container name="hall"><token/></container>
        <ending name="first"><fired action="a0"/></ending><ending name="other"><lacks in="hall"/></ending>"#;
    desk.write("story.xml", format!(r#"<plot firing="one">{doors}{rest}</plot>"#));
    assert_odds(&desk, "--player random", "first", [1.0 / 48.0, 0.0, 1.0]);
}

#[test]
fn past_a_limit_it_points_to_simulate() {
    let desk = Desk::with_plot(
        r#"<variable name="n" max="1000000000"/>
        <action name="count"><chance p="0.5"/><set variable="n" to="n + 1"/></action>
        <ending name="full"><if test="n == 1000000000"/></ending>"#,
    );
    let odds = command(&desk, "odds story.xml --memory-limit 200K --json");
    assert!(odds.status == 3 && odds.err.contains("petriplot simulate"), "{odds:?}");
    assert_eq!(odds.json()["limit"], "memory");
}

#[test]
fn the_mean_time_is_given_on_the_clock() {
    // The bell rings in the 20th step on average, and the story ends with the next.
    let desk = Desk::with_plot(
        r#"<clock start="16:00" step="2m"/><action name="ring"><chance p="5%"/></action>
        <ending name="rung"><fired action="ring"/></ending>"#,
    );
    let odds = command(&desk, "odds story.xml --json").json();
    assert!((number(&odds["endings"]["rung"]["mean_steps"]) - 20.0).abs() < 1e-9, "{odds}");
    assert_eq!(odds["clock"]["step_ms"], 120_000);
    let report = command(&desk, "odds story.xml").out;
    assert!(report.contains("16:40") && report.contains("%  certain\n"), "{report}");
}

#[test]
fn a_remote_chance_to_be_stuck_is_not_rounded_away() {
    let desk = Desk::with_plot(
        r#"<container name="turn"><token/></container>
        <action name="win"><take from="turn"/></action>
        <action name="slip"><chance p="1e-30"/><take from="turn"/></action>
        <ending name="won"><fired action="win"/></ending>"#,
    );
    let report = command(&desk, "odds story.xml").out;
    assert!(report.contains(">99.9999%  all but certain\n"), "{report}");
    assert!(report.contains("(unfinished)    5.0e-29%"), "{report}");
}
