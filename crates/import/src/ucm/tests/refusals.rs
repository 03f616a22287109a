use petriplot_engine::Loader;
use petriplot_syntax::source::Diagnostic;

use super::jucm;

/// The errors or else the warnings, each with the text that it points at.
fn said(loader: Loader, map: &str) -> String {
    let tell = |found: &[Diagnostic]| found.iter().map(|it| format!("{it}\n")).collect();
    match loader.parse("map.jucm", map) {
        Ok(plot) => tell(plot.warnings()),
        Err(error) => tell(error.diagnostics()),
    }
}

#[track_caller]
fn says(said: String, wanted: &str) {
    assert!(said.contains(wanted), "wanted `{wanted}` in:\n{said}");
}

#[test]
fn what_is_not_supported_is_refused_by_name_and_id() {
    for (node, wanted) in [
        ("failure", "failure point `failure` (id main1) is not supported"),
        (r#"stub{blocking="true"}"#, "stub `stub` (id main1) is not supported: it is blocking"),
        (r#"stub{synchronization="true"}"#, "(id main1) is not supported: it synchronises"),
        (r#"stub{aspect="Regular"}"#, "(id main1) is not supported: it marks an aspect"),
        (r#"stub{repetitionCount="2"}"#, "(id main1) is not supported: it repeats"),
        ("stub=main", "stub `stub` (id main1) is not supported: it plugs a map into itself"),
    ] {
        let sketch = format!("scenario one: main.start\n start > {node} > end");
        says(said(Loader::new(), &jucm(&sketch)), wanted);
    }
    let unreached =
        "start > end \n start:2{failureKind=\"Abort\"} > end:2 \n scenario one: main.start";
    says(
        said(Loader::new(), &jucm(unreached)),
        "start point `start:2` (id main2) is not supported",
    );
}

#[test]
fn a_broken_map_is_an_error_at_its_place() {
    let map = jucm("start > A > or > B > end \n or > C > end");
    for (from, to, wanted) in [
        ("OrFork", "OrFrok", "did you mean `OrFork`?"),
        ("OrFork", "OrJoin", "2 paths leave the or-join `or` (id main2)"),
        ("target=\"main1\"", "target=\"main9\"", "`main9` refers to nothing in this file"),
        ("target=\"main1\"", "target=\"main\"", "`main` is one of the <specDiagrams>"),
        ("id=\"main3\"", "id=\"main1\"", "the id `main1` is used twice"),
        ("OrFork\"", "Timer\" waitType=\"persistent\"", "did you mean `Persistent`?"),
        ("responsibilities.1", "responsibilities.x", "refers to nothing"),
        ("ucm.map:StartPoint", "ucm.map:EmptyPoint", "no path starts in this file"),
    ] {
        says(said(Loader::new(), &map.replace(from, to)), wanted);
    }
    says(said(Loader::new(), &jucm("start > merge > point > merge")), "goes round and round");
    says(said(Loader::new(), &jucm("start > wait > [_GRL_x] end")), "belongs to the goal model");
    says(
        said(Loader::new().scenario("tow"), &jucm("scenario two: main.start\nstart > end")),
        "`two`?",
    );
    says(said(Loader::new().scenario("one"), "<plot version='1'/>"), "this is no Use Case Map");
}

#[test]
fn a_map_that_unfolds_beyond_reason_meets_a_limit() {
    let level = |n| format!("map m{n}-\n start > stub=m{0}- > stub:2=m{0}- > end\n", n + 1);
    let levels: String = (0..40).map(level).collect();
    let doubling = format!("start > stub=m0- > end\n{levels}map m40-\nstart > A > end");
    says(said(Loader::new(), &jucm(&doubling)), "more than 200000 nodes");
}

#[test]
fn likely_slips_get_a_warning() {
    for (sketch, wanted) in [
        (
            "start > merge > or > A > merge \n or > end",
            "a branch of the or-fork `or` (id main2) is never taken",
        ),
        ("start > stub > end \n stub > end:2", "a path stops for good at the stub `stub`"),
        (
            "scenario a: main.start\n scenario b: main.start\n start > end",
            "the first of 2 scenarios",
        ),
        ("boolean x\n scenario Default Scenario: x=false\n start > wait > [x] end", "--scripts"),
    ] {
        says(said(Loader::new(), &jucm(sketch)), wanted);
    }
}

#[test]
fn mistakes_in_scripts_point_into_their_file() {
    let map = jucm("boolean key\n start > Find Key > Level 1 > end");
    let with = |event: &str, script: &str| {
        let xml = format!(
            "<eventscripts>\n<eventscript event='{event}'>\n{script}\n</eventscript></eventscripts>"
        );
        said(Loader::new().scripts_from("scripts.xml", xml), &map)
    };
    says(with("Find Key", "$global.kye = true"), "scripts.xml:3:1");
    says(with("Find Key", "$global.key += 1"), "expected a whole number");
    says(with("Find Key", "showText('Found it')"), "expected an assignment, found `showText`");
    says(with("Find Kye", "$global.key = true"), "did you mean `Find Key`?");
    assert_eq!(with("Level 2", "$global.key = true"), "");
}

#[test]
fn no_damage_to_a_map_makes_the_importer_panic() {
    let map = jucm(
        "integer n
         on A: if (n < 2) n = n + 1;
         scenario one: n=1, main.start, main.start:2
         start > A > and > or > [n == 2] stub=inner > join > timer > B > end
         or > join
         and > join
         timer > end:2
         start:2 > end:3 > connect > timer
         map inner
         start > C > end",
    );
    // Each attribute's value in turn, emptied or swapped for some others of the file.
    let parts: Vec<&str> = map.split('"').collect();
    let mut loaded = 0;
    for at in (1..parts.len()).step_by(2) {
        for other in (at % 22..parts.len()).step_by(22).map(|it| parts[it]).chain([""]) {
            let mut damaged = parts.clone();
            damaged[at] = other;
            loaded += usize::from(Loader::new().parse("map.jucm", damaged.join("\"")).is_ok());
        }
    }
    assert!((100..parts.len() * 5).contains(&loaded), "{loaded}");
}
