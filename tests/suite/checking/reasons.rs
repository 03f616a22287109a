//! The figures with which `check` explains a no.

use crate::support::Desk;

fn why(inside: &str) -> Vec<String> {
    let report = Desk::with_plot(inside).petriplot(&["check", "story.xml", "--json"]).json();
    let reasons = report["endings"]["goal"]["why"].as_array().expect("it is explained").iter();
    reasons.map(|it| it["text"].as_str().unwrap().into()).collect()
}

#[test]
fn a_missed_deadline_comes_with_what_the_quickest_play_waits_for() {
    let reasons = why(r#"<clock start="17:00" step="5m"/><will name="buy"/><will name="go"/>
        <container name="shop"/><container name="bag"/><container name="road"/><container name="canyon"/>
        <action name="opens" times="1"><time reached="18:00"/><put into="shop"/></action>
        <action name="buy-map"><will name="buy"/><move from="shop" to="bag"/></action>
        <action name="set-out" times="1"><will name="go"/><has in="bag"/><put into="road"/></action>
        <action name="arrive"><move from="road" to="canyon" age="90m"/></action>
        <action name="raid" times="1"><has in="canyon"/><time before="19:15"/>
          <outcome name="ring" p="80%"/><outcome name="lost"/></action>
        <ending name="goal"><fired action="raid.ring"/></ending>
        <ending name="night"><time reached="21:00"/></ending>"#);
    assert_eq!(
        reasons[1..],
        [
            "`raid` needs a token in `canyon` before 19:15; that cannot be until 19:45.",
            "In the quickest play, `opens` comes at 18:00, `buy-map` at 18:05, `set-out` at 18:10 and `arrive` at 19:40 (after 1h30m).",
        ]
    );
}

#[test]
fn a_number_that_stays_too_low_is_traced_to_what_runs_short() {
    let reasons = why(
        r#"<will name="build"/><variable name="timber" max="200" initial="90"/><variable name="stages" max="3"/>
        <container name="gang"><token/></container><container name="site"/>
        <action name="strip-roof" times="1"><set variable="timber" to="timber + 25"/></action>
        <action name="build"><will name="build"/><if test="timber >= 40"/><move from="gang" to="site"/>
          <set variable="timber" to="timber - 40"/></action>
        <action name="built"><move from="site" to="gang" age="3"/><set variable="stages" to="stages + 1"/></action>
        <ending name="goal"><if test="stages == 3"/></ending>"#,
    );
    assert_eq!(
        reasons,
        [
            "`goal` needs `stages == 3`; `stages` is never above 2.",
            "`stages` starts at 0, and gains only 1 from `built` (twice at most).",
            "`build` needs `timber >= 40`; with `stages >= 2`, `timber` is never above 35.",
            "`timber` starts at 90, and by then gains only 25 from `strip-roof` (once at most). It loses 40 to `build`.",
        ]
    );
}

#[test]
fn two_things_that_never_meet_come_with_their_times() {
    let reasons = why(r#"<container name="air"><token/></container><container name="sky"/>
        <action name="air-runs-out"><take from="air" age="uniform(5, 10)"/></action>
        <action name="ship-lands" times="1"><time reached="uniform(14, 20)"/><put into="sky"/></action>
        <ending name="goal"><has in="sky"/><has in="air"/></ending>"#);
    let figures = "`goal` needs a token in `air`, which no play has after 00:10 (only `air-runs-out` changes that). \
                   It also needs a token in `sky`, and that cannot be until 00:15.";
    assert_eq!(reasons, [figures]);
}

#[test]
fn a_sum_that_stays_too_low_comes_with_its_most() {
    let reasons = why(
        r#"<variable name="wit" max="9"/><variable name="charm" max="9" initial="2"/>
        <action name="study" times="3"><set variable="wit" to="wit + 2"/><set variable="charm" to="charm - 1"/></action>
        <ending name="goal"><if test="wit + charm > 8"/></ending>"#,
    );
    assert_eq!(reasons[0], "`goal` needs `wit + charm > 8`; `wit + charm` is never above 6.");
}

#[test]
fn two_things_that_cost_too_much_together_are_traced_to_the_money() {
    let reasons = why(
        r#"<will name="a"/><will name="b"/><variable name="gold" max="99" initial="50"/>
        <action name="buy-map" times="1"><will name="a"/><if test="gold >= 30"/><set variable="gold" to="gold - 30"/></action>
        <action name="buy-boat" times="1"><will name="b"/><if test="gold >= 40"/><set variable="gold" to="gold - 40"/></action>
        <ending name="goal"><fired action="buy-map"/><fired action="buy-boat"/></ending>"#,
    );
    assert_eq!(
        reasons[1..],
        [
            "`buy-boat` needs `gold >= 40`; with `buy-map` fired, `gold` is never above 20.",
            "`gold` starts at 50, and never gains. It loses 40 to `buy-boat` and 30 to `buy-map`.",
        ]
    );
}

#[test]
fn what_the_story_is_too_short_for_comes_with_when_it_would_be() {
    let reasons = why(r#"<container name="seed"><token/></container><container name="bed"/>
        <action name="sow"><time reached="20"/><move from="seed" to="bed"/></action>
        <ending name="goal"><has in="bed" age="30"/></ending><ending name="frost"><time reached="45"/></ending>"#);
    let figures = "`goal` needs a token in `bed` aged 30m; even if the story went on, that could not \
                   be until 00:50, and `frost` can end it from 00:45.";
    assert_eq!(reasons, [figures]);
}

#[test]
fn a_value_that_is_worked_out_is_traced_to_the_part_that_fails() {
    let reasons = why(
        r#"<will name="rally"/><variable name="north" max="99" initial="40"/><variable name="seats" max="12"/>
        <action name="rally" times="3"><will name="rally"/><set variable="north" to="north + 3"/></action>
        <action name="count" times="1"><time reached="9"/><set variable="seats" to="5 + 7 * (north > 50)"/></action>
        <ending name="goal"><if test="seats == 12"/></ending>"#,
    );
    assert_eq!(reasons[2], "`count` works that out from `north > 50`; `north` is never above 49.");
}
