use petriplot_engine::{Plot, Story};

use super::jucm;

/// The value of `n` after the statements, or the first error in them.
fn run(statements: &str) -> Result<i64, String> {
    let sketch = format!(
        "boolean yes no calm
         integer n two
         enumeration mood CALM,ANGRY
         enumeration sea ROUGH,CALM
         scenario only: yes=true, two=2
         on Go: {statements} n = n * 1;
         start > Go > end"
    );
    let plot = Plot::parse("map.jucm", jucm(&sketch));
    let plot = plot.map_err(|error| error.diagnostics()[0].message().to_owned())?;
    let mut story = Story::new(&plot, 0);
    story.try_event("Go").unwrap();
    Ok(story.variable("n").unwrap())
}

#[test]
fn conditions_bind_as_in_jucmnav() {
    for (condition, holds) in [
        ("no => no => no", false),
        ("yes or yes xor yes", false),
        ("yes ^ yes || yes", true),
        ("yes || yes && no", true),
        ("no = no /= no", true),
        ("not two < 1 == YES", true),
        ("1 + two * -3 == -5 /* so */", true),
        ("3 - -two - +1 = 4", true),
        ("mood == calm and sea != CALM and !calm", true),
        ("Angry = mood", false),
    ] {
        assert_eq!(run(&format!("if ({condition}) n = 1;")), Ok(holds.into()), "{condition}");
    }
}

#[test]
fn statements_run_in_order() {
    assert_eq!(run("n := two; { n = n * n; two = 0; } n = n + two;"), Ok(4));
    assert_eq!(run("if yes if no n = 1; else n = 2;"), Ok(2));
    assert_eq!(run("sea = calm; if sea == ROUGH n = 1; else if sea == CALM n = 2;"), Ok(2));
    assert_eq!(run("n = 2147483647; n = n * two;"), Ok(i32::MAX.into()));
}

#[test]
fn mistakes_are_named() {
    for (statements, message) in [
        ("n = yes;", "expected a whole number, but `yes` is true or false"),
        ("if two + 1 n = 1;", "expected true or false, but `two + 1` is a whole number"),
        ("yes = mood == sea;", "expected a value of `moods`, but `sea` is a value of `seas`"),
        ("n = twoo;", "the map declares no variable `twoo`"),
        ("n = 4 / 2;", "expected `;`, found `/`"),
        ("n == 1;", "expected `=`, found `==`"),
        ("n = (1;", "expected `)`, found `;`"),
        ("{ n = 1;", "expected a variable to assign to, but the text ends here"),
        ("n = 1; /*", "a comment here is never closed"),
        ("n = 99999999999;", "`99999999999` is no whole number of 32 bits"),
        (&"{".repeat(9999), "this nests more than 32 deep"),
        (&format!("yes = {}no;", "!(".repeat(9999)), "this nests more than 32 deep"),
        (&format!("n = {}1;", "1 + ".repeat(9999)), "an expression has more than 500 operators"),
    ] {
        assert_eq!(run(statements), Err(message.into()));
    }
}
