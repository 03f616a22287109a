//! Parameters, and `--set`.

use petriplot::Loader;

use crate::support::Desk;

const FERRY: &str = r#"
  <parameter name="wait" default="10m"/><parameter name="who" default="Ann"/>
  <parameter name="fare" default="1 + 1"/><parameter name="hail" default="$who!"/>
  <variable name="paid" max="99"/>
  <action name="$who-boards" times="1">
    <time reached="$wait"/><set variable="paid" to="3 * $fare"/>
    <say>$hail That is $5, or $$wait, for ${who}ie.</say>
  </action>
  <ending name="aboard"><if test="paid == 6"/></ending>"#;

#[test]
fn a_value_stands_wherever_its_name_does() {
    let desk = Desk::with_plot(FERRY);
    let flat = desk.petriplot(&["import", "story.xml", "--set=who=J", "--set=who=Jo"]);
    assert_eq!(flat.err, "");
    for part in [r#""Jo-boards""#, r#""3 * (1 + 1)""#, "Jo! That is $5, or $wait, for Joie."] {
        assert!(flat.out.contains(part), "{part}: {}", flat.out);
    }
    let steps = |set| {
        let check = desk.petriplot(&["check", "story.xml", "--json", "--set", set]);
        check.json()["endings"]["aboard"]["steps"].clone()
    };
    assert_eq!((steps("who=Ann"), steps("wait=15m")), (11.into(), 16.into()));
}

#[test]
fn a_slip_in_a_parameter_is_an_error_with_a_hint() {
    let desk = Desk::with_plot(FERRY);
    for (set, told) in [
        ("wiat=1m", "did you mean `wait`?"),
        ("wait=soon", "`soon` is not a duration"),
        ("wait", "expected NAME=VALUE"),
    ] {
        let run = desk.petriplot(&["simulate", "story.xml", "--set", set]);
        assert!(run.status == 2 && run.err.contains(told), "{run:?}");
    }
    for (inside, told) in [
        (r#"<parameter name="n"/><will name="$n"/>"#, "the parameter `n` has no value"),
        (r#"<parameter name="n" default="1"/><will name="$m"/>"#, "no parameter `m`"),
        (r#"<parameter name="a-b" default="1"/>"#, "`a-b` cannot name a parameter"),
    ] {
        let error = Loader::new().parse("p.xml", format!("<plot>{inside}</plot>")).unwrap_err();
        let messages: Vec<&str> = error.diagnostics().iter().map(|it| it.message()).collect();
        assert_eq!(messages, [told]);
    }
}

#[test]
fn a_plot_without_parameters_keeps_its_dollars() {
    let plot = Loader::new().parse("p.xml", r#"<plot><will name="$$ $up"/></plot>"#).unwrap();
    assert_eq!(plot.wills().collect::<Vec<_>>(), ["$$ $up"]);
}

#[test]
fn values_that_double_without_end_are_refused() {
    let double = |n| format!(r#"<parameter name="p{}" default="$p{n}$p{n}"/>"#, n + 1);
    let doubling: String = (0..60).map(double).collect();
    let desk = Desk::with_plot(&format!(r#"<parameter name="p0" default="ha"/>{doubling}"#));
    let check = desk.petriplot(&["check", "story.xml"]);
    assert!(check.status == 3 && check.err.contains("more than 64 MiB"), "{check:?}");
}
