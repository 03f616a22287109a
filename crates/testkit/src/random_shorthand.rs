//! Adds to a random plot what spares an author copying and counting: lists, named tests and values,
//! draws, counts of tokens, and text with values in it.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const DECLARATIONS: &str = r#"
<list name="moods"><item name="calm" worth="1"/><item name="angry" worth="x - 1"/></list>
<variable name="door" values="shut ajar open" initial="ajar"/>
<value name="crowd" is="count(hall) + count(yard, 'calm')"/><value name="sum" is="x + y"/>
<test name="busy"><any><for each="mood" in="moods"><has in="yard" state="$mood"/></for></any></test>
<test name="tense"><not><holds name="busy"/></not><if test="sum le 1"/></test>
"#;

const TESTS: [&str; 8] = [
    r#"<holds name="busy"/>"#,
    r#"<holds name="tense"/>"#,
    r#"<if test="door != 'open'"/>"#,
    r#"<if test="crowd ge 2"/>"#,
    r#"<if test="count(attic) le x"/>"#,
    r#"<if test="count(yard) % 2 == 0"/>"#,
    r#"<if test="count(hall, 'angry') != count(yard)"/>"#,
    r#"<not><if test="count(attic, 'calm') gt 1"/></not>"#,
];

/// Each may come after a `<require>`.
const STATEMENTS: [&str; 8] = [
    r#"<set variable="x" to="uniform(0, 2)"/>"#,
    r#"<set variable="y" to="y + uniform(-1, 0)"/>"#,
    r#"<set variable="door" to="uniform('shut', 'ajar')"/>"#,
    r#"<set variable="door" to="'open'"/>"#,
    r#"<for each="mood" in="moods"><set variable="y" to="$mood.worth - y"/></for>"#,
    r#"<say speaker="hall" tags="aside">The door is *{door}*, at {time}.</say>"#,
    r#"<say>{crowd} {crowd == 1: guest | **guests**}, and {sum}.&#10;&#10;{{So}} it goes.</say>"#,
    r#"<when test="door == 'shut'"><set variable="x" to="uniform(1, 2) - uniform(0, 1)"/></when>"#,
];

/// These go first in an action that has no `<require>`.
const OPENINGS: [&str; 4] = [
    r#"<set variable="x" to="count(hall)"/>"#,
    r#"<set variable="y" to="crowd - count(attic)"/>"#,
    r#"<when test="count(yard) == 0"><set variable="x" to="2"/></when>"#,
    r#"<set variable="x" to="uniform(y, x + 1)"/>"#,
];

const REPEATED: &str = r#"
<for each="mood" in="moods"><action name="greet-$mood" times="1"><has in="hall" state="$mood"/><set variable="x" to="x + $mood.worth"/></action></for>
"#;

/// `plot` has each of its declarations on one line.
pub fn with_shorthand(plot: &str, seed: u64) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let mut maybe = |p: f64, options: &[&'static str]| {
        options.choose(&mut rng).copied().filter(|_| rng.random_bool(p)).unwrap_or_default()
    };
    let mut xml = String::new();
    for line in plot.split_inclusive('\n') {
        let (tag, rest) = line.split_at(line.find('>').map_or(0, |at| at + 1));
        xml += &if tag.starts_with("<plot ") {
            tag.replace(r#"version="1""#, r#"version="2""#) + DECLARATIONS
        } else if tag.starts_with("<action ") {
            let opening = maybe(if rest.contains("<require") { 0.0 } else { 0.3 }, &OPENINGS);
            let end = format!("{}</action>", maybe(0.5, &STATEMENTS));
            [tag, maybe(0.4, &TESTS), opening, &rest.replace("</action>", &end)].concat()
        } else if tag.starts_with("<ending ") {
            [tag, maybe(0.3, &TESTS), maybe(0.5, &STATEMENTS[5..7]), rest].concat()
        } else if tag == "</plot>" {
            [maybe(0.3, &[REPEATED]).trim_start(), line].concat()
        } else {
            line.into()
        };
    }
    xml
}
