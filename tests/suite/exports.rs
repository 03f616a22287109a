//! `petriplot export`. What an export can reach is tested in `src/export`, and by SPIN in CI.

use serde_json::json;

use crate::support::{Desk, petriplot};

const BELL: &str = r#"<container name="rope"><token/></container>
    <action name="ring"><take from="rope" age="5m"/></action>
    <ending name="šťastný"><fired action="ring"/></ending>"#;

/// A file's last line is its seal, which standard output does not get.
fn without_seal(file: &str) -> String {
    let (text, seal) = file.trim_end().rsplit_once('\n').unwrap();
    assert!(seal.contains("seal"), "{seal}");
    format!("{text}\n")
}

#[test]
fn the_properties_go_beside_the_net_and_what_is_left_out_is_said() {
    let desk = Desk::with_plot(BELL);
    let output = desk.petriplot(&["export", "story.xml", "-o", "net.pnml"]);
    assert!(output.status == 0 && output.err.contains("left out: time"), "{output:?}");
    assert!(desk.read("net.pnml").contains("<leftOut>time"));
    assert!(desk.read("net.properties.xml").contains("<id>ending_stastny</id>"));

    let output = desk.petriplot(&["export", "story.xml"]);
    assert_eq!(output.out, without_seal(&desk.read("net.pnml")));
    assert!(output.err.contains("the properties, which need -o"), "{output:?}");
}

#[test]
fn the_name_of_the_file_picks_promela() {
    let desk = Desk::with_plot(BELL);
    assert_eq!(desk.petriplot(&["export", "story.xml", "-o", "story.pml"]).status, 0);
    let promela = desk.read("story.pml");
    assert!(promela.contains("ltl ending_stastny {"), "{promela}");
    assert_eq!(
        desk.petriplot(&["export", "story.xml", "--format", "promela"]).out,
        without_seal(&promela)
    );
}

#[test]
fn nothing_is_written_if_either_file_exists() {
    for (there, other) in [("net.pnml", "net.properties.xml"), ("net.properties.xml", "net.pnml")] {
        let desk = Desk::with_plot(BELL);
        desk.write(there, "mine");
        assert_eq!(desk.petriplot(&["export", "story.xml", "-o", "net.pnml"]).status, 2);
        assert!(desk.read(there) == "mine" && !desk.path(other).exists());
    }
}

/// The states and edges of the export, and what it was said to leave out besides the odds.
fn exported(desk: &Desk, file: &str, more: &[&str]) -> (serde_json::Value, Vec<String>) {
    let output = desk.petriplot(&[&["export", file, "-o", "out.pnml", "--force"], more].concat());
    assert_eq!(output.status, 0, "{output:?}");
    let counted = desk.petriplot(&["states", "out.pnml", "--json", "--memory-limit", "64M"]).json();
    let left_out = output.err.lines().filter(|line| line.starts_with("left out")).skip(1);
    (json!([counted["states"], counted["edges"]]), left_out.map(str::to_owned).collect())
}

#[test]
fn a_petri_net_comes_out_as_it_went_in() {
    let desk = Desk::new();
    let net = r#"<pnml><net id="n"><place id="a" initialMarking="3"/><place id="b"/>
        <transition id="go"/><arc source="a" target="go"/><arc source="go" target="b"/>
        <arc source="b" target="go" type="inhibitor" weight="2"/></net></pnml>"#;
    desk.write("net.pnml", net);
    assert_eq!(exported(&desk, "net.pnml", &[]), (json!([3, 2]), vec![]));
    let out = desk.read("out.pnml");
    assert!(out.contains(r#"<transition id="go">"#) && !out.contains("inhibitor"), "{out}");
}

#[test]
fn a_test_for_few_tokens_needs_a_bound_or_an_inhibitor_arc() {
    // Each token of `a` pays for two of `b`, which the shape of the rules does not show.
    let desk = Desk::new();
    let plot = r#"<plot version="1" firing="one">
        <container name="a"><token count="2"/></container><container name="b"/>
        <action name="split"><take from="a"/><put into="b" count="2"/></action>
        <action name="drop"><lacks in="b" count="3"/><take from="b" count="2"/></action></plot>"#;
    desk.write("story.xml", plot);
    assert_eq!(exported(&desk, "story.xml", &["--inhibitor-arcs"]).1, [""; 0]);
    // pm4py goes by <arctype>, and pays no heed to an inhibitor arc's weight.
    let out = desk.read("out.pnml");
    let arcs = out.split("<arc ").filter(|arc| arc.contains("inhibitor"));
    let arcs: Vec<bool> =
        arcs.map(|it| it.contains("<arctype>") && !it.contains("<inscr")).collect();
    assert_eq!(arcs, [true]);
    let (figures, left_out) = exported(&desk, "story.xml", &[]);
    assert_eq!(figures, json!([6, 6]));
    assert!(left_out[0].contains("few tokens in `b`"), "{left_out:?}");
}

#[test]
fn each_ending_adds_as_much_to_an_export_as_the_last() {
    let sizes = |endings: usize| {
        let ending = |n| format!("<ending name='e{n}'><if test='n == {n}'/></ending>");
        let desk = Desk::with_plot(&format!(
            "<variable name='n' max='999'/><action name='up'><set variable='n' to='n + 1'/></action>{}",
            (0..endings).map(ending).collect::<String>()
        ));
        for file in ["out.pnml", "out.pml"] {
            assert_eq!(desk.petriplot(&["export", "story.xml", "-o", file]).status, 0);
        }
        ["out.pnml", "out.properties.xml", "out.pml"].map(|file| desk.read(file).len())
    };
    for (few, many) in sizes(30).into_iter().zip(sizes(300)) {
        assert!(many < 12 * few, "{few} bytes, and then {many}");
    }
}

#[test]
fn the_manual_gives_the_recipe_that_is_printed() {
    let desk = Desk::with_plot(r#"<ending name="happy"><time reached="1"/></ending>"#);
    let promela = desk.petriplot(&["export", "story.xml", "--format", "promela"]).out;
    let recipe = promela.split("\n\n").find(|it| it.starts_with("spin ")).unwrap();
    assert!(include_str!("../../docs/nets.md").contains(recipe), "{recipe}");
    // Time is left out, so a play that SPIN finds proves nothing.
    assert!(promela.contains("bit maybe_ending_happy;"), "{promela}");
}

#[test]
fn wide_variables_are_moved_a_token_at_a_time_or_left_out() {
    let with_set = |to: &str| {
        let desk = Desk::with_plot(&format!(
            r#"<variable name="x" max="100" initial="40"/><variable name="y" max="100" initial="1"/>
            <variable name="z" max="9000"/>
            <action name="work" times="1"><set variable="z" to="{to}"/></action>"#
        ));
        exported(&desk, "story.xml", &[])
    };
    // The start, the counts from 0 to 50, and the end.
    assert_eq!(with_set("50"), (json!([53, 52]), vec![]));
    let (_, left_out) = with_set("x * y");
    assert!(left_out[0].contains("an expression over `x` and `y`"), "{left_out:?}");
}

#[test]
fn what_would_overflow_in_the_other_tool_is_refused() {
    for wide in [
        r#"<variable name="y" max="3000000000"/><action name="a"><set variable="y" to="y + 1"/></action>"#,
        r#"<action name="a"><set variable="x" to="x * x"/></action>"#,
        r#"<ending name="e"><if test="x * x gt 1"/></ending>"#,
    ] {
        let desk = Desk::with_plot(&format!("<variable name=\"x\" max=\"100000\"/>\n{wide}"));
        let output = desk.petriplot(&["export", "story.xml", "--format", "promela"]);
        assert!(
            output.err.contains("32 bits") && output.err.contains("story.xml:2:"),
            "{output:?}"
        );
        assert_eq!((output.status, output.out.as_str()), (3, ""));
    }
}

#[test]
fn a_wide_variable_is_narrowed_to_the_values_that_it_gets() {
    // As a map's counter has it: any 32-bit number, up to a cap.
    let desk = Desk::with_plot(
        r#"<variable name="n" min="-2147483648" max="3" initial="1"/>
        <variable name="copy" min="-9000000000" max="9000000000"/>
        <action name="add"><set variable="n" to="n + 1"/><set variable="copy" to="-n"/></action>"#,
    );
    let promela = desk.petriplot(&["export", "story.xml", "--format", "promela"]).out;
    assert!(promela.contains("byte var_n = 1;\nshort var_copy = 0;"), "{promela}");
    assert_eq!(petriplot(&["export", "examples/dungeon/dungeon.jucm"]).status, 0);
}
