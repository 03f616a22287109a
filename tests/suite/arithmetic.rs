//! `/`, `%`, `min`, `max` and `abs`, wherever an expression can stand.

use petriplot::{Plot, Story};

use crate::support::Desk;

const PARTS: &str = r#"
  <variable name="n" min="-7" max="7" initial="-7"/><variable name="d" min="2" max="3"/>
  <colour name="hero"><field name="gold" max="9"/><field name="rank" min="1" max="3"/></colour>
  <container name="inn" colour="hero"><token with="gold = 15 / 2, rank = max(1, 2)"/></container>
  <will name="go"/>"#;

fn load(inside: &str) -> Result<Plot, String> {
    let xml = format!(r#"<plot version="1">{PARTS}{inside}</plot>"#);
    Plot::parse("story.xml", xml).map_err(|error| error.to_string())
}

#[test]
fn values_round_down_and_saturate() {
    let (least, most) = (i64::MIN, i64::MAX);
    let lowest = format!("(-{most} - 1)");
    for (to, expected) in [
        ("7 / 2", 3),
        ("n / 2", -4),
        ("7 / -d", -4),
        ("n / -2", 3),
        ("-6 / d", -3),
        ("7 % 3", 1),
        ("n % 3", 2),
        ("7 % -3", -2),
        ("n % -3", -1),
        ("-6 % 3", 0),
        ("1 + 7 / 2 * 2 % 4", 3),
        ("min(n, d)", -7),
        ("max(n, d) * 2", 4),
        ("-abs (n + 1)", -6),
        (&format!("{lowest} / -1"), most),
        (&format!("{lowest} % -1"), 0),
        (&format!("abs({lowest})"), most),
        (&format!("{lowest} / 1"), least),
    ] {
        let plot = load(&format!(
            r#"<variable name="out" min="{least}" max="{most}"/>
            <action name="a" instant="true" times="1"><set variable="out" to="{to}"/></action>"#
        ));
        assert_eq!(Story::new(&plot.unwrap(), 0).variable("out").unwrap(), expected, "{to}");
    }
}

#[test]
fn a_divisor_that_can_be_0_is_refused_wherever_it_stands() {
    let action = |inside: &str| format!(r#"<action name="a">{inside}</action>"#);
    let with_variables = [
        action(r#"<if test="6 / @"/>"#),
        action(r#"<any><not><if test="abs(6 % @)"/></not></any>"#),
        action(r#"<set variable="n" to="6 % @"/>"#),
        action(r#"<require test="6 / @"/>"#),
        action(r#"<when test="6 / @"><stop/></when>"#),
        action(r#"<when test="n"><else><set variable="n" to="6 / @"/></else></when>"#),
        action(r#"<put into="inn" with="gold = min(6 / @, 2)"/>"#),
        action(r#"<move from="inn" with="gold = gold / @"/>"#),
        r#"<action name="a" weight="max(1, 6 / @)"/>"#.into(),
        r#"<action name="a"/><container name="c"><fire action="a"><if test="6 / @"/></fire></container>"#.into(),
        r#"<action name="a"/><action name="b"/><conflict between="a b"><if test="6 / @"/></conflict>"#.into(),
        r#"<ending name="e"><if test="6 / @"/></ending>"#.into(),
        r#"<never name="e"><if test="6 / @"/></never>"#.into(),
        r#"<player name="p"><will name="go" p="1"><if test="6 / @"/></will></player>"#.into(),
    ];
    let with_fields = [
        action(r#"<has in="inn" where="6 / @"/>"#),
        action(r#"<clear in="inn" where="6 % @"/>"#),
        action(r#"<move from="inn" with="gold = 6 / @, rank = 1"/>"#),
        action(r#"<take from="inn" as="t"/><if test="6 / t.@"/>"#),
        action(r#"<take from="inn" as="t"/><set variable="n" to="6 / t.@"/>"#),
    ];
    for (places, good, bad) in [(&with_variables[..], "d", "n"), (&with_fields, "rank", "gold")] {
        for place in places {
            load(&place.replace('@', good)).unwrap();
            let error = load(&place.replace('@', bad)).expect_err(place);
            assert!(
                error.contains("could divide by 0") && error.contains("story.xml:5:"),
                "{error}"
            );
        }
    }
    load(&action(r#"<if test="6 / max(n, 1) + 6 % (abs(n) + 1) + 6 / (n - 8)"/>"#)).unwrap();
}

#[test]
fn slips_are_named() {
    for (attribute, said) in [
        ("n / (2 - 2)", "this divides by 0"),
        ("n / (d - 2)", "`d - 2` goes from 0 to 1"),
        ("n // 2", "divide with one `/`"),
        ("n mod 2", "write `%`"),
        ("min(n)", "`min` takes two values"),
        ("max(n, d, 1)", "`max` takes two values"),
        ("abs(n, d)", "`abs` takes one value"),
        ("abs(n", "expected `,` or `)`"),
        ("sqrt(n)", "no function `sqrt`"),
        ("1/3", "rounds down to 0"),
        (&"abs(".repeat(100), "nests more than 64 deep"),
    ] {
        let error = load(&format!(r#"<action name="a" weight="{attribute}"/>"#)).err().unwrap();
        assert!(error.contains(said), "{error}");
    }
}

#[test]
fn a_variable_or_a_field_may_have_the_name_of_a_function() {
    let plot = load(
        r#"<variable name="min" max="9" initial="2"/><variable name="max" max="9" initial="5"/>
        <colour name="sign"><field name="abs" min="-3" max="3" initial="-3"/></colour>
        <container name="signs" colour="sign"><token/></container>
        <action name="a" instant="true" times="1">
          <move from="signs" as="t" where="abs(abs) == 3" with="abs = abs(abs)"/>
          <set variable="max" to="max(min, max) + min + abs(t.abs) - 1"/>
        </action>"#,
    );
    assert_eq!(Story::new(&plot.unwrap(), 0).variable("max").unwrap(), 9);
}

#[test]
fn check_proves_what_rounding_down_rules_out() {
    // From -7 halving comes to -4, -2 and -1, and stays there.
    let desk = Desk::with_plot(&format!(
        r#"{PARTS}<action name="halve"><will name="go"/><set variable="n" to="n / d"/></action>
        <never name="zero"><if test="abs(n) == 0"/></never>
        <never name="three"><if test="n == -3"/></never>
        <never name="rest"><if test="n % 7 == 6 and min(n, 0) == -1"/></never>"#
    ));
    let found = desk.petriplot(&["check", "story.xml", "--json"]).json();
    let verdicts = ["zero", "three", "rest"].map(|it| found["nevers"][it]["verdict"].clone());
    assert_eq!(verdicts, ["holds", "holds", "broken"]);
}

#[test]
fn promela_refuses_what_it_cannot_write_out() {
    let nested = format!("{}n{}", "abs(".repeat(30), ")".repeat(30));
    let desk = Desk::with_plot(&format!(r#"{PARTS}<never name="e"><if test="{nested}"/></never>"#));
    let run = desk.petriplot(&["export", "story.xml", "-o", "story.pml"]);
    assert!(run.status == 3 && run.err.contains("too deeply for Promela"), "{run:?}");
    assert_eq!(desk.petriplot(&["export", "story.xml", "-o", "story.pnml"]).status, 0);
}
