//! The grammar of traces and scenarios.

use super::{Shape, TESTS, shape};

static LINES: [&Shape; 15] = [
    &shape("save", &["is"], &[]),
    &shape("set", &["parameter", "to"], &[]),
    &shape("want", &["will"], &["at"]),
    &shape("withdraw", &["will"], &["at"]),
    &shape("variable", &["name", "to"], &["at"]),
    &shape("answer", &["action"], &["at"]),
    &shape("wait", &["of"], &["at", "lasts", "until", "token", "number", "forced"]),
    &shape("chance", &["of"], &["at", "comes-up", "forced"]),
    &shape("wins", &["action"], &["at", "conflict", "forced"]),
    &shape("turn", &["action"], &["at", "forced"]),
    &shape(
        "takes",
        &["action", "token"],
        &["at", "take", "number", "count", "round", "opening", "forced"],
    ),
    &shape("outcome", &["action", "is"], &["at", "round", "forced"]),
    &shape("fires", &["action"], &["at"]),
    &shape("never", &["action"], &[]),
    &shape("ends", &["ending"], &["at"]),
];

/// What a scenario can expect of a state. Playing does not need them, so a trace has none.
pub static ASSERTIONS: [&Shape; 5] = [
    &Shape { children: &[&TESTS], ..shape("holds", &[], &["at"]) },
    &shape("breaks", &["never"], &["at"]),
    &shape("lost", &["ending"], &["at"]),
    &shape("possible", &["ending"], &["at"]),
    &shape("dead-end", &[], &["at"]),
];

pub static TRACE: Shape = Shape {
    children: &[&LINES],
    ..shape(
        "trace",
        &["version", "until"],
        &["plot", "scripts", "map-scenario", "markers", "stand-in", "label", "seed"],
    )
};

pub static SCENARIO: Shape = Shape {
    children: &[&LINES, &ASSERTIONS],
    ..shape(
        "scenario",
        &["version"],
        &[
            "plot",
            "scripts",
            "map-scenario",
            "markers",
            "stand-in",
            "label",
            "seed",
            "until",
            "luck",
        ],
    )
};
