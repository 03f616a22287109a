//! Lists, named tests and values, draws and counts of tokens.

use petriplot::{Plot, Severity, Story};

use crate::story::after;
use crate::support::{Desk, petriplot};

const MARKET: &str = "tests/formats/2/market/market.xml";

fn parse(inside: &str) -> Result<Plot, petriplot::LoadError> {
    Plot::parse("story.xml", format!(r#"<plot version="2">{inside}</plot>"#))
}

fn played(inside: &str, steps: u64) -> Story {
    let mut story = Story::new(&parse(inside).unwrap(), 1);
    after(&mut story, steps);
    story
}

fn odds(desk: &Desk, file: &str, ending: &str) -> f64 {
    let odds = desk.petriplot(&["odds", file, "--player", "idle", "--json"]).json();
    odds["endings"][ending]["probability"].as_f64().unwrap_or_else(|| panic!("{odds}"))
}

#[test]
fn a_for_repeats_over_words_ranges_and_pairs() {
    let mut story = Story::new(
        &parse(
            r#"<parameter name="most" default="2"/><list name="towns" items="old-oak brod"/>
            <for each="a" in="towns x"><for each="b" in="towns" except="$a">
              <action name="$a-to-$b" times="1"><for each="n" in="1..$most"><say>$n</say></for></action>
            </for></for>"#,
        )
        .unwrap(),
        1,
    );
    let mut told = after(&mut story, 1);
    assert_eq!(told[1..3], ["1", "2"]);
    told.retain(|line| line.len() > 1);
    told.sort();
    assert_eq!(told, ["0 brod-to-old-oak", "0 old-oak-to-brod", "0 x-to-brod", "0 x-to-old-oak"]);
}

#[test]
fn an_item_is_a_name_and_a_property_is_one_operand() {
    let story = played(
        r#"<list name="beds"><item name="north-bed" size="1 + 2"/></list>
        <variable name="n" max="99"/><variable name="last" values="none north-bed"/>
        <for each="bed" in="beds"><container name="$bed"><token count="4"/></container>
          <action name="dig" times="1">
            <set variable="n" to="2 * $bed.size + count($bed)"/><set variable="last" to="'$bed'"/>
          </action></for>"#,
        1,
    );
    assert_eq!(["n", "last"].map(|name| story.variable(name).unwrap()), [10, 1]);
}

#[test]
fn lists_that_multiply_past_the_limit_are_refused_with_their_sizes() {
    let nested = r#"<for each="a" in="1..1000"><for each="b" in="1..1000">
        <for each="c" in="1..1000"><will name="$a-$b-$c"/></for></for></for>"#;
    let error = parse(nested).unwrap_err();
    let [only] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(only.severity(), Severity::Limit);
    assert_eq!(only.message(), "1000 × 1000 copies of this make the plot too large");
}

#[test]
fn tests_and_values_that_double_are_refused() {
    let test = |n: u32| {
        format!(r#"<test name="t{}"><holds name="t{n}"/><holds name="t{n}"/></test>"#, n + 1)
    };
    let tests = (0..40).map(test).collect::<String>()
        + &format!(r#"<test name="t0"><if test="1{}"/></test>"#, " + 1".repeat(900))
        + r#"<ending name="e"><holds name="t40"/></ending>"#;
    let value = |n: u32| format!(r#"<value name="v{}" is="v{n} + v{n}"/>"#, n + 1);
    let values = (0..30).map(value).collect::<String>()
        + r#"<value name="v0" is="1"/><ending name="e"><if test="v30"/></ending>"#;
    for plot in [tests, values] {
        assert_eq!(parse(&plot).unwrap_err().diagnostics()[0].severity(), Severity::Limit);
    }
}

#[test]
fn a_count_in_a_body_is_after_the_takes_and_before_the_puts() {
    let story = played(
        r#"<colour name="fruit" states="green ripe"><field name="size" max="3"/></colour>
        <container name="bag" colour="fruit">
          <token token="apple" state="ripe" count="3"/><token token="pear" state="green" with="size = 2"/>
        </container>
        <for each="name" in="all ripe pears big"><variable name="$name" max="9"/></for>
        <action name="eat" times="1">
          <if test="count(bag) == 4"/><take from="bag" token="apple"/><put into="bag" state="ripe" count="5"/>
          <set variable="all" to="count(bag)"/><set variable="ripe" to="count(bag, 'apple', ripe)"/>
          <set variable="pears" to="count(bag, 'pear')"/><set variable="big" to="count(bag where size gt 1)"/>
        </action>"#,
        1,
    );
    assert_eq!(["all", "ripe", "pears", "big"].map(|it| story.variable(it).unwrap()), [3, 2, 1, 1]);
}

#[test]
fn a_count_is_tested_again_at_the_turn() {
    let mut story = played(
        r#"<container name="boats"><token count="3"/></container>
        <for each="who" in="ann bob cid">
          <action name="$who"><if test="count(boats) gt 1"/><take from="boats"/></action></for>"#,
        1,
    );
    assert_eq!(story.tokens("boats").unwrap()[0].count, 1);
    let why = story.why_not(petriplot::Subject::Action("ann")).unwrap();
    assert_eq!(why, ["story.xml:3: count(boats) is 1, needs count(boats) > 1"]);
    assert_eq!(after(&mut story, 1), [""; 0]);
}

#[test]
fn the_checker_tells_large_counts_apart() {
    let desk = Desk::with_plot(
        r#"<will name="pray"/><container name="candles"/>
        <action name="light" times="9"><will name="pray"/><put into="candles"/></action>
        <ending name="ten"><if test="count(candles) == 10"/></ending>
        <ending name="nine"><if test="count(candles) == 9"/></ending>"#,
    );
    let endings = &desk.petriplot(&["check", "story.xml", "--json"]).json()["endings"];
    assert_eq!(
        [&endings["nine"]["verdict"], &endings["ten"]["verdict"]],
        ["attainable", "unattainable"]
    );
}

#[test]
fn draws_have_exact_odds() {
    for (to, wins, p) in [
        ("uniform(1, 20)", "roll ge 15", 0.3),
        ("uniform(1, 6) + uniform(1, 6)", "roll == 7", 1.0 / 6.0),
        ("uniform(1, skill)", "roll == 1", 0.25),
        ("uniform(skill, 2)", "roll == 4", 1.0),
    ] {
        let desk = Desk::with_plot(&format!(
            r#"<variable name="roll" max="20"/><variable name="skill" max="9" initial="4"/>
            <action name="throw" times="1"><require test="skill gt 0"/><set variable="roll" to="{to}"/></action>
            <ending name="won"><if test="{wins}"/></ending>
            <ending name="lost"><fired action="throw"/></ending>"#
        ));
        assert!((odds(&desk, "story.xml", "won") - p).abs() < 1e-9, "{to}");
    }
}

#[test]
fn a_trace_names_a_draw_and_can_change_it() {
    let desk = Desk::with_plot(
        r#"<variable name="roll" max="20"/>
        <action name="throw" times="1"><set variable="roll" to="uniform(1, 20)"/></action>
        <ending name="best"><if test="roll == 20"/></ending><ending name="rest"><if test="roll"/></ending>"#,
    );
    let run = desk.petriplot(&["run", "story.xml", "--seed", "1", "--trace", "t.xml", "--json"]);
    assert_eq!(run.json()["ending"], "rest");
    let trace = desk.read("t.xml");
    let drawn = (1..20).map(|face| format!("roll={face}\"")).find(|it| trace.contains(it)).unwrap();
    desk.write("t.xml", trace.replace(&drawn, "roll=20\""));
    assert_eq!(desk.petriplot(&["run", "--replay", "t.xml", "--json"]).json()["ending"], "best");
}

#[test]
fn an_episode_keeps_its_own_and_may_be_repeated() {
    let desk = Desk::with_plot(
        r#"<container name="purse"><token count="3"/></container>
        <for each="town" in="old-oak brod"><episode name="$town" file="fair.xml"><connect container="till" to="purse"/></episode></for>
        <ending name="both"><if test="old_oak.takings == 5 and brod.takings == 5"/></ending>
        <ending name="less"><time reached="5"/></ending>"#,
    );
    desk.write(
        "fair.xml",
        r#"<plot version="2"><container name="till" shared="true"/><variable name="luck" max="2"/>
        <value name="takings" is="luck + count(till)"/><test name="quiet"><if test="luck == 0"/></test>
        <action name="trade"><holds name="quiet"/><set variable="luck" to="uniform(1, luck + 2)"/>
        <say>{takings} in all.</say></action></plot>"#,
    );
    desk.write("flat.xml", desk.petriplot(&["flatten", "story.xml"]).out);
    for file in ["story.xml", "flat.xml"] {
        assert!((odds(&desk, file, "both") - 0.25).abs() < 1e-9, "{file}");
    }
}

#[test]
fn the_market_of_format_2_is_checked_whole() {
    let run = petriplot(&["check", MARKET, "--json"]);
    assert_eq!((run.status, run.err.as_str()), (0, ""));
    for ending in ["lucky", "sold", "late"] {
        assert_eq!(run.json()["endings"][ending]["verdict"], "attainable");
    }
}
