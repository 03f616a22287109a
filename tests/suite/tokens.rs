//! Fields, outcomes, named waits and priorities, against odds that are worked out by hand.

use std::time::Duration;

use petriplot::{Plot, Story};

use crate::support::Desk;

const HERO: &str = r#"
  <colour name="hero"><field name="gold" max="9"/><field name="place" values="road pub"/></colour>
  <variable name="price" max="9" initial="2"/>"#;

/// The exact odds of the ending `yes`, once a simulation and `check` have agreed with them.
fn odds_of_yes(inside: &str) -> f64 {
    let desk =
        Desk::with_plot(&format!(r#"{inside}<ending name="no"><time reached="9"/></ending>"#));
    let yes = |command: &[&str]| {
        let run = desk.petriplot(&[command, &["story.xml", "--json"]].concat());
        assert!(run.status < 2, "{run:?}");
        run.json()["endings"]["yes"].clone()
    };
    let exact = yes(&["odds"])["probability"].as_f64().unwrap();
    let sampled = yes(&["simulate", "--runs=4000", "--seed=1"])["count"].as_f64().unwrap() / 4000.0;
    assert!((exact - sampled).abs() < 0.03, "{exact} but {sampled}: {inside}");
    assert_eq!(yes(&["check"])["verdict"] == "attainable", exact > 0.0, "{inside}");
    exact
}

fn assert_odds(inside: &str, expected: f64) {
    let found = odds_of_yes(inside);
    assert!((found - expected).abs() < 1e-9, "{found}, not {expected}: {inside}");
}

#[test]
fn a_rule_takes_only_a_token_for_which_its_tests_hold() {
    // Three of the four can pay, and two of those are left with 3.
    let plot = r#"
      <container name="crowd" colour="hero">
        <token with="gold = 1"/><token with="gold = 2"/><token with="gold = 5" count="2"/>
      </container>
      <action name="pay" times="1">
        <move from="crowd" as="guest" with="gold = gold - price, place = 'pub'"/>
        <if test="guest.gold ge price"/><set variable="price" to="guest.gold"/>
      </action>
      <ending name="yes">
        <has in="crowd" where="place == 'pub' and gold == 3"/><if test="price == 5"/>
      </ending>"#;
    assert_odds(&format!("{HERO}{plot}"), 2.0 / 3.0);
}

#[test]
fn a_new_token_can_be_made_from_two_that_are_taken() {
    // Of the six ordered pairs three have the richer first, and 4 and 2 alone make 6.
    let plot = r#"
      <container name="crowd" colour="hero">
        <token with="gold = 1"/><token with="gold = 2"/><token with="gold = 4"/>
      </container>
      <action name="pool" times="1">
        <take from="crowd" as="a"/><take from="crowd" as="b"/><if test="a.gold gt b.gold"/>
        <put into="crowd" with="gold = a.gold + b.gold"/>
      </action>
      <ending name="yes"><has in="crowd" where="gold == 6"/></ending>"#;
    assert_odds(&format!("{HERO}{plot}"), 1.0 / 3.0);
}

#[test]
fn each_firing_draws_one_outcome() {
    let plot = r#"
      <container name="fires"/>
      <action name="brawl" times="2">
        <outcome name="fire" p="30%"><put into="fires"/></outcome>
        <outcome name="calm" weight="3"/><outcome name="guards"/>
      </action>"#;
    let yes = |tests| format!(r#"{plot}<ending name="yes">{tests}</ending>"#);
    assert_odds(&yes(r#"<has in="fires" count="2"/>"#), 0.09);
    assert_odds(&yes(r#"<fired action="brawl.guards"/>"#), 1.0 - 0.825 * 0.825);
}

#[test]
fn tests_that_name_a_wait_share_its_draw() {
    let plot = |wait: &str| {
        format!(
            r#"<wait name="dusk" lasts="uniform(1, 4)"/>
            <action name="bell" times="1"><time reached="{wait}"/></action>
            <action name="lamps" times="1"><time reached="{wait}"/></action>
            <ending name="yes"><fired action="bell"/><not><fired action="lamps"/></not></ending>"#
        )
    };
    assert_odds(&plot("dusk"), 0.0);
    assert_odds(&plot("uniform(1, 4)"), 6.0 / 16.0);
}

#[test]
fn weights_count_only_within_a_priority() {
    let plot = r#"
      <container name="cake"><token/></container>
      <action name="dog" weight="1000"><take from="cake"/></action>
      <action name="ann" priority="1" weight="3"><take from="cake"/></action>
      <action name="bob" priority="1"><take from="cake"/></action>
      <ending name="yes"><fired action="ann"/></ending>"#;
    assert_odds(plot, 0.75);
}

#[test]
fn a_slip_with_a_field_or_an_outcome_is_one_error() {
    for (inside, told) in [
        (r#"<has in="inn" where="glod gt 1"/>"#, "colour `hero` has no field `glod`"),
        (r#"<has in="inn" where="place == 'pbu'"/>"#, "`place` cannot be `pbu`"),
        (r#"<has in="inn" where="place gt 0"/>"#, "`place` is a word, not a number"),
        (r#"<move from="inn" with="gold"/>"#, "expected a field, `=` and its value"),
        (r#"<take from="inn" as="x" count="2"/>"#, "`as` names one token"),
        (
            r#"<take from="inn" as="x"/><not><if test="x.gold"/></not>"#,
            "`x.gold` is not known here",
        ),
        (r#"<outcome name="a" p="30%"/>"#, "these outcomes add up to 30%"),
    ] {
        let xml = format!(
            r#"<plot version="1">{HERO}<container name="inn" colour="hero"><token/></container>
            <action name="act">{inside}</action></plot>"#
        );
        let error = Plot::parse("p.xml", xml).unwrap_err();
        let messages: Vec<&str> = error.diagnostics().iter().map(|it| it.message()).collect();
        assert_eq!(messages, [told]);
    }
}

#[test]
fn a_saved_story_takes_up_the_odds_of_a_patched_plot() {
    let plot = |p: &str| {
        let xml = format!(
            r#"<plot version="1">
              <action name="toss"><outcome name="heads" p="{p}"/><outcome name="tails"/></action>
              <ending name="won"><fired action="toss.heads"/></ending>
            </plot>"#
        );
        Plot::parse("coin.xml", xml).unwrap()
    };
    let mut story = Story::new(&plot("0"), 1);
    story.advance(Duration::from_mins(3)).unwrap();
    let mut story = Story::restore(&plot("1"), story.save().unwrap()).unwrap();
    story.advance(Duration::from_mins(2)).unwrap();
    assert_eq!(story.ending(), Some("won"));
}
