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
            "In the quickest play, `opens` comes at 18:00, then `buy-map`, then `set-out`, `arrive` 1h30m later.",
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
            "`build` needs `timber ge 40`; with `stages ge 2`, `timber` is never above 35.",
            "`timber` starts at 90, and gains only 25 from `strip-roof`.",
        ]
    );
}

#[test]
fn two_things_that_never_meet_come_with_their_times() {
    let reasons = why(r#"<container name="air"><token/></container><container name="sky"/>
        <action name="air-runs-out"><take from="air" age="uniform(5, 10)"/></action>
        <action name="ship-lands" times="1"><time reached="uniform(14, 20)"/><put into="sky"/></action>
        <ending name="goal"><has in="sky"/><has in="air"/></ending>"#);
    let figures = "`goal` needs a token in `sky`, and that cannot be until 00:15. \
                   It also needs a token in `air`, which no play has after 00:10.";
    assert_eq!(reasons, [figures]);
}

#[test]
fn a_sum_that_stays_too_low_comes_with_its_most() {
    let reasons = why(
        r#"<variable name="wit" max="9"/><variable name="charm" max="9" initial="2"/>
        <action name="study" times="3"><set variable="wit" to="wit + 2"/><set variable="charm" to="charm - 1"/></action>
        <ending name="goal"><if test="wit + charm > 8"/></ending>"#,
    );
    assert_eq!(reasons[0], "`goal` needs `wit + charm gt 8`; `wit + charm` is never above 6.");
}
