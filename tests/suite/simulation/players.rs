//! Simulated players: rates, tests and paces.

use super::{TOSS, assert_refused, assert_share, command, number, simulate};
use crate::support::Desk;

/// The sampled odds of an ending are near `p`, and the exact ones are `p`.
#[track_caller]
fn assert_odds(desk: &Desk, player: &str, ending: &str, p: f64) {
    assert_share(&simulate(desk, &format!("--runs 3000 --player {player}")), ending, p);
    let odds = command(desk, &format!("odds story.xml --json --player {player}")).json();
    assert!((number(&odds["endings"][ending]["probability"]) - p).abs() < 1e-9, "{odds}");
}

fn inn(step: &str, players: &str) -> Desk {
    Desk::with_plot(&format!(
        r#"<clock step="{step}"/><will name="knock"/>
        <action name="enter"><will name="knock"/></action>
        <ending name="in"><fired action="enter"/></ending>
        <ending name="shut"><time reached="30m"/></ending>{players}"#
    ))
}

#[test]
fn players_stand_side_by_side() {
    let desk = Desk::with_plot(TOSS);
    let report = simulate(&desk, "--runs 2000 --all-players");
    let players = [("idle", 0.0), ("random", 0.1), ("explorer", 20.0 / 21.0), ("sharper", 0.5)];
    for (at, (player, p)) in players.iter().enumerate() {
        assert_eq!(report["results"][at]["player"], *player);
        assert_share(&report["results"][at], "cheated", *p);
    }
    let table = command(&desk, "simulate story.xml --runs 50 --player sharper,idle").out;
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(table.lines().any(|line| words(line) == "ending sharper idle"), "{table}");
    assert_refused(&desk, "simulate story.xml --player shraper", "did you mean `sharper`?");
}

#[test]
fn a_rate_gives_the_same_odds_whatever_the_step() {
    for (step, rate) in [("10s", "2/h"), ("1m", "1/30m"), ("15m", "48 per day")] {
        let desk =
            inn(step, &format!(r#"<player name="p"><will name="knock" rate="{rate}"/></player>"#));
        assert_odds(&desk, "p", "shut", libm::exp(-1.0));
    }
}

#[test]
fn the_explorer_is_the_default_and_does_one_thing_at_a_time_preferring_the_new() {
    let desk = Desk::with_plot(
        r#"<will name="look"/><will name="listen"/><will name="fly"/><container name="wings"/>
        <action name="look"><will name="look"/></action>
        <action name="listen"><will name="listen"/></action>
        <action name="fly"><will name="fly"/><has in="wings"/></action>
        <ending name="both"><fired action="look"/><fired action="listen"/></ending>
        <ending name="one"><time reached="2"/></ending>"#,
    );
    let report = simulate(&desk, "--runs 5000");
    assert_eq!(report["player"], "explorer");
    assert_share(&report, "both", 40.0 / 41.0 * 20.0 / 22.0);
    assert_eq!(report["endings"]["both"]["steps"]["min"], 2);
    assert_refused(&desk, "odds story.xml --player explorer", "simulate --player explorer");
}

#[test]
fn the_explorer_has_the_same_odds_whatever_the_step() {
    let share = |step: &str| {
        let desk = Desk::with_plot(&format!(
            r#"<clock step="{step}"/><will name="grab"/>
            <container name="air"/>
            <action name="throw" times="1"><time reached="uniform(5m, 9m)"/><put into="air"/></action>
            <action name="land"><take from="air" age="1m"/></action>
            <action name="grab"><will name="grab"/><take from="air"/></action>
            <ending name="caught"><fired action="grab"/></ending>
            <ending name="missed"><fired action="land"/></ending>"#
        ));
        simulate(&desk, "--runs 4000")
    };
    ["1m", "1s", "200ms"].iter().for_each(|step| assert_share(&share(step), "caught", 10.0 / 21.0));
}

#[test]
fn a_player_with_a_pace_explores_at_that_pace() {
    let players = r#"<player name="slow" pace="15m"/>
        <player name="shy" pace="1s"><will name="knock" p="0"><time before="20m"/></will></player>"#;
    let desk = inn("1s", players);
    let shy = &simulate(&desk, "--runs 200 --player shy")["endings"]["in"];
    assert_eq!([&shy["count"], &shy["steps"]["p50"]], [200, 1201]);
    // It has one or two looks in time, which are as likely.
    assert_share(&simulate(&desk, "--runs 4000 --player slow"), "shut", 11.0 / 441.0);
}

#[test]
fn a_plot_may_have_an_explorer_of_its_own() {
    let desk = inn("1m", r#"<player name="explorer"><will name="knock" p="0.05"/></player>"#);
    assert_odds(&desk, "explorer", "shut", libm::pow(0.95, 30.0));
    assert_eq!(simulate(&desk, "--runs 9 --all-players")["results"].as_array().unwrap().len(), 3);
}

#[test]
fn the_first_want_whose_tests_hold_applies() {
    let desk = inn(
        "1m",
        r#"<player name="late">
          <will name="knock" p="0"><time before="27m"/></will>
          <will name="knock" p="0.5"><time before="29m"/></will>
          <will name="knock" p="0.2"/>
        </player>"#,
    );
    assert_odds(&desk, "late", "shut", 0.5 * 0.5 * 0.8);
}

#[test]
fn a_slip_in_a_player_is_an_error_at_its_line() {
    for (player, cause) in [
        (r#"><will name="knock" rate="twice"/>"#, "`rate` is a number per duration"),
        (r#"><will name="knock" rate="2/0m"/>"#, "`rate` is a number per duration"),
        (r#"><will name="knock" rate="2/h" p="1"/>"#, "both `p` and `rate`"),
        (r#"><will name="knock"/>"#, "needs `p` or `rate`"),
        (r#"><will name="knock" p="1"/><will name="knock" p="0"/>"#, "has `knock` twice"),
        (r#"><will name="knock" p="1"><chance p="0.5"/></will>"#, "a player"),
        (r#" pace="0">"#, "a duration above 0"),
        (r#" pace="5s" aims="in">"#, "has no `aims`"),
        (r#" slips="5%">"#, "only a player who aims has `slips`"),
        (r#" aims="shutt">"#, "did you mean `shut`?"),
    ] {
        let desk = inn("1m", &format!("\n<player name=\"p\"{player}</player>"));
        assert_refused(&desk, "simulate story.xml", cause);
        assert_refused(&desk, "simulate story.xml", "story.xml:5:");
    }
}
