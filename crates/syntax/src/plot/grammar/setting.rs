//! The grammar of places, people, choices, migrations and actions that take time.

use super::{BODY, CLEAR, OUTCOME, POINT, PUTS, Shape, TAKES, TESTS, shape};

pub static SETTING: [&Shape; 6] = [
    &Shape {
        children: &[&BODY],
        ..shape("place", &["name"], &["from", "takes", "private", "phrase", "label"])
    },
    &shape("places", &["names", "apart"], &[]),
    &Shape {
        children: &[&TESTS, &TAKES, &PUTS, &ORDERS, &BODY],
        ..shape("road", &["between", "takes"], &["one-way"])
    },
    &Shape {
        children: &[&[&shape("routine", &["stops"], &["days", "on", "every"])]],
        ..shape("person", &["name"], &["at", "played", "embodied", "was", "label"])
    },
    &Shape {
        children: ACTION,
        ..shape(
            "choice",
            &["name"],
            &["who", "takes", "until", "times", "weight", "priority", "was", "label"],
        )
    },
    &Shape {
        children: &[&TESTS, &TAKES, &PUTS, &ORDERS, &BODY],
        ..shape("migration", &["name"], &["was", "label"])
    },
];

/// What an `<action>` or a `<choice>` holds.
pub static ACTION: &[&[&Shape]] =
    &[&TESTS, &TAKES, &PUTS, &ORDERS, &[&OUTCOME, &POINT], &LASTING, &BODY];

static LASTING: [&Shape; 3] = [
    &Shape { children: &[&TAKES, &PUTS, &ORDERS, &BODY], ..shape("first", &[], &[]) },
    &Shape { children: &[&TESTS], ..shape("while", &[], &[]) },
    &Shape { children: &[&[&CLEAR], &PUTS, &ORDERS, &BODY], ..shape("interrupted", &[], &[]) },
];

pub static AT: Shape = shape("at", &["place"], &["who"]);
pub static WITH: Shape = shape("with", &["who"], &["at"]);
pub static WALKING: Shape = shape("walking", &[], &["who", "to"]);
pub static BUSY: Shape = shape("busy", &[], &["who", "action"]);

pub static ORDERS: [&Shape; 4] = [
    &shape("send", &["to"], &["who", "at-once", "for", "from", "until"]),
    &shape("resume", &["who"], &[]),
    &shape("interrupt", &[], &["who", "action"]),
    &Shape {
        children: &[&PUTS, &BODY],
        ..shape(
            "every",
            &[],
            &["in", "token", "colour", "state", "where", "as", "to", "becomes", "with", "remove"],
        )
    },
];
