//! Saves, and what a patch may do to them.

mod fixtures;
mod patches;

use petriplot::{Part, Plot, Story, StoryError};

use crate::story::{after, minutes, plot};
use crate::support::petriplot;

const INN: &str = r#"
    <colour name="guest" states="waiting served"/>
    <variable name="gold" max="20" initial="12"/>
    <will name="pay"/>
    <container name="bar"><token token="ann" state="waiting"/></container>
    <container name="cellar">
      <generate times="1"><time reached="2"/><put/></generate>
      <generate times="1"><time reached="40"/><put token="rat"/></generate>
    </container>
    <action name="serve"><move from="bar" state="waiting" age="uniform(10, 30)" becomes="served"/></action>
    <action name="greet" times="1"><has in="bar"/></action>
    <action name="settle">
      <will name="pay"/><take from="bar" state="served"/><set variable="gold" to="gold + 1"/>
    </action>
    <ending name="paid"><fired action="settle"/></ending>"#;

/// Five minutes in, with a will on and a wait pending.
fn save() -> String {
    let mut story = Story::new(&plot(INN), 3);
    story.want("pay").unwrap();
    assert_eq!(after(&mut story, 5), ["0 greet", "2 cellar#1"]);
    story.save().unwrap()
}

fn patched(changes: &[(&str, &str)]) -> Plot {
    plot(&changes.iter().fold(INN.to_owned(), |xml, (old, new)| {
        assert!(xml.contains(old), "{old}");
        xml.replace(old, new)
    }))
}

fn goes_on(plot: &Plot) -> Vec<String> {
    after(&mut Story::restore(plot, save()).unwrap(), 30)
}

fn misfits(changes: &[(&str, &str)]) -> Vec<String> {
    let plot = patched(changes);
    let Err(StoryError::Misfit(misfits)) = Story::restore(&plot, save()) else { panic!("it fits") };
    let (mut story, salvaged) = Story::salvage(&plot, save()).unwrap();
    assert_eq!(salvaged, misfits);
    after(&mut story, 60);
    misfits
}

#[test]
fn everything_can_be_renamed_and_the_pending_wait_stays() {
    let renamed = patched(&[
        (
            r#""guest" states="waiting served"/>"#,
            r#""patron" was="guest" states="served"><state name="dry" was="waiting"/></colour>"#,
        ),
        (r#"state="waiting""#, r#"state="dry""#),
        ("gold", "coins"),
        (r#"name="coins""#, r#"name="coins" was="silver gold""#),
        (r#""pay""#, r#""tip""#),
        (
            r#"<will name="tip"/>
    <c"#,
            r#"<will name="tip" was="pay"/><c"#,
        ),
        (r#""bar""#, r#""counter""#),
        (r#"name="counter""#, r#"name="counter" was="bar""#),
        (r#"token="ann""#, r#"token="anne" was="ann""#),
        (r#"name="serve""#, r#"name="pour" was="serve""#),
        (r#"name="greet""#, r#"name="hail" was="greet""#),
        (
            r#"<generate times="1"><time reached="2""#,
            r#"<generate name="stock" was="cellar#1" times="1"><time reached="2""#,
        ),
    ]);
    let expected: Vec<_> =
        goes_on(&plot(INN)).iter().map(|it| it.replace("serve", "pour")).collect();
    assert_eq!(expected.len(), 3);
    assert_eq!(goes_on(&renamed), expected);
}

#[test]
fn outcomes_are_renamed_with_their_action() {
    let toss =
        r#"<action name="toss" times="1"><outcome name="heads"/><outcome name="tails"/></action>"#;
    let mut story = Story::new(&plot(toss), 0);
    let side = after(&mut story, 1).pop().unwrap().replace("0 toss.", "flip.");
    let renamed = toss.replace(r#""toss""#, r#""flip" was="toss""#);
    let patch = plot(&format!(r#"{renamed}<ending name="seen"><fired action="{side}"/></ending>"#));
    assert_eq!(
        after(&mut Story::restore(&patch, story.save().unwrap()).unwrap(), 1),
        ["2 end seen"]
    );
}

#[test]
fn an_added_action_sees_ages_and_firings_that_nothing_tested_before() {
    let added = r#"<action name="rot"><take from="cellar" age="6"/></action><ending"#;
    assert_eq!(goes_on(&patched(&[("<ending", added)]))[0], "8 rot");

    let ticks = r#"<action name="tick"><time before="3"/></action>"#;
    let mut story = Story::new(&plot(ticks), 0);
    after(&mut story, 5);
    let patch =
        plot(&format!(r#"{ticks}<ending name="thrice"><fired action="tick" times="3"/></ending>"#));
    assert_eq!(
        after(&mut Story::restore(&patch, story.save().unwrap()).unwrap(), 1),
        ["6 end thrice"]
    );
}

#[test]
fn a_new_container_has_its_tokens_and_a_new_instant_action_fires() {
    let added = r#"<container name="till"><token/></container>
        <action name="count" instant="true"><take from="till"/></action><ending"#;
    assert_eq!(goes_on(&patched(&[("<ending", added)]))[0], "6 count");
}

#[test]
fn a_trigger_with_no_name_is_known_by_what_it_does() {
    let first = r#"<container name="cellar"><generate times="1"><time reached="7"/><put token="cat"/></generate>"#;
    let lines = goes_on(&patched(&[(r#"<container name="cellar">"#, first)]));
    assert_eq!(lines.iter().filter(|it| it.contains("cellar")).collect::<Vec<_>>(), ["7 cellar#1"]);
}

#[test]
fn a_change_that_loses_something_or_is_in_doubt_is_reported_by_name() {
    let one = |changes: &[(&str, &str)], part: &str| {
        let misfits = misfits(changes);
        assert!(misfits.iter().any(|it| it.contains(part)), "{misfits:?}");
    };
    one(&[(r#""greet""#, r#""hail""#)], "the action `greet` has fired, and is gone");
    one(&[("gold", "coins"), (r#"="12""#, r#"="3""#)], "`gold` is gone, unless it is now `coins`");
    one(&[(r#"max="20" initial="12""#, r#"max="9""#)], "`gold` can no longer be 12");
    one(&[(r#""bar""#, r#""counter""#)], "`bar` is gone, unless it is now `counter`");
    one(&[("<colour", r#"<clock step="30s"/><colour"#)], "the clock ran from 00:00 by 1m");
}

#[test]
fn a_harmless_change_restores_and_is_listed() {
    let one = |change: (&str, &str), kind: Part, name: &str| {
        let story = Story::restore(&patched(&[change]), save()).unwrap();
        let [only] = story.adjustments() else { panic!("{:?}", story.adjustments()) };
        assert_eq!((only.kind, &*only.name, only.lost), (kind, name, false));
    };
    one((r#"reached="2""#, r#"reached="3""#), Part::Action, "cellar#1");
    one((r#""pay""#, r#""tip""#), Part::Will, "pay");
    one(("uniform(10, 30)", "uniform(1, 3)"), Part::Wait, "serve/1");
    one(("uniform(10, 30)", "20"), Part::Wait, "serve/1");
    one((r#"token="ann""#, r#"token="ann" count="2""#), Part::Token, "ann");
    let shifted = patched(&[(r#"<move from="bar""#, r#"<chance p="1"/><move from="bar""#)]);
    assert_eq!(goes_on(&shifted), goes_on(&plot(INN)));
}

#[test]
fn a_was_that_could_mean_two_things_is_an_error() {
    let xml = INN.replace(r#"name="serve""#, r#"name="serve" was="greet""#);
    let error = Plot::parse("inn.xml", format!("<plot version='1'>{xml}</plot>")).unwrap_err();
    assert!(
        error.to_string().contains("says that it was `greet`, which is still in use"),
        "{error}"
    );
}

#[test]
fn effects_that_were_not_taken_come_once_after_a_restore() {
    let mut story = Story::new(&plot(INN), 3);
    story.advance(minutes(5)).unwrap();
    story.next_effect().unwrap();
    let mut story = Story::restore(story.plot(), story.save().unwrap()).unwrap();
    assert_eq!(after(&mut story, 0), ["2 cellar#1"]);
}

#[test]
fn a_save_that_is_cut_short_or_has_a_wrong_bit_is_refused() {
    let (plot, save) = (plot(INN), save().into_bytes());
    let is_refused =
        |bytes: &[u8]| matches!(Story::salvage(&plot, bytes), Err(StoryError::BadSave(_)));
    for at in 0..save.len() {
        assert!(is_refused(&save[..at]), "cut at {at}");
        let mut damaged = save.clone();
        damaged[at] ^= 1 << (at % 8);
        assert!(is_refused(&damaged), "{}", String::from_utf8_lossy(&damaged));
    }
}

#[test]
fn a_save_may_be_laid_out_anew_but_not_be_newer() {
    let value: serde_json::Value = serde_json::from_str(&save()).unwrap();
    let pretty = format!("\u{FEFF}{value:#}\n").replace('\n', "\r\n");
    assert_eq!(Story::restore(&plot(INN), pretty).unwrap().save().unwrap(), save());
    let error = Story::restore(&plot(INN), r#"{"petriplot_save": 3, "other": []}"#).unwrap_err();
    assert_eq!(error.to_string(), "the save is in format 3; the newest known is 2");
}

/// Each folder was written by the release that brought its format, and is never written again.
#[test]
fn a_save_and_a_trace_of_each_format_still_mean_the_same() {
    for format in 1..=2 {
        let plot = Plot::load(format!("tests/formats/{format}/plot.xml")).unwrap();
        let save = std::fs::read(format!("tests/formats/{format}/save.json")).unwrap();
        let mut story = Story::restore(&plot, save).unwrap();
        assert_eq!(
            after(&mut story, 60),
            [
                "2 cellar#1",
                "6 open",
                "Who is there?",
                "21 serve",
                "22 settle",
                "49 bell",
                "50 end paid"
            ]
        );
    }

    let replayed = petriplot(&["test", "tests/formats/1/trace.xml"]);
    assert_eq!(replayed.status, 0, "{replayed:?}");
}
