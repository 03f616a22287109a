//! Worlds, bindings and scenarios as release 0.1.0 stored them. The tests of saves, traces, shards
//! and policies have the fixtures of those.

use petriplot::{Plot, Story};

use crate::support::{Desk, petriplot};

#[test]
fn bindings_and_a_world_of_format_1_still_convert() {
    let desk = Desk::new();
    let output = desk.path("final.xml");
    let run =
        petriplot(&["convert", "tests/formats/1/pub/pub.xml", "-o", output.to_str().unwrap()]);
    assert_eq!((run.status, run.err.as_str()), (0, ""));
    let mut story = Story::new(&Plot::load(output).unwrap(), 7);
    story.post("arrived", &[("actor", "theatre"), ("at", "pub")]).unwrap();
}

#[test]
fn a_scenario_of_format_1_still_passes() {
    let run = petriplot(&["test", "tests/formats/1/stranger/stranger-saved.test.xml"]);
    assert_eq!(run.status, 0, "{run:?}");
}
