//! Random plots that are nets of counters: one rule fires at a time, with no ages and no luck.
//! They may be unbounded.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub fn random_counter_net(seed: u64) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |bound: usize| rng.random_range(0..bound);
    // Some need several words to a state, and several to a set of rules.
    let (places, rules) = [(4, 6), (7, 10), (12, 20), (70, 70), (330, 20)][below(11) / 2 % 5];
    let mut xml =
        String::from(r#"<plot version="1" firing="one"><will name="w0"/><will name="w1"/>"#);
    for place in 0..places {
        let count = [1, 1, 1, 2, 3, 7, 300][below(7)];
        // With a named token too, it has two kinds; no rule touches this one.
        let more = if place == 0 && below(4) == 0 {
            r#"</container><container name="two"><token/><token token="t"/>"#
        } else {
            ""
        };
        xml +=
            &format!("\n<container name=\"p{place}\"><token count=\"{count}\"/>{more}</container>");
    }
    for rule in 0..rules {
        let times = ["", "", "", "", r#" times="1""#, r#" times="3""#][below(6)];
        xml += &format!("\n<action name=\"r{rule}\"{times}>");
        for part in 0..=below(4) {
            let (place, other, count) =
                (below(places), below(places), [1, 1, 1, 1, 2, 5][below(6)]);
            let fired = format!(r#"<fired action="r{}" times="{count}"/>"#, below(rules));
            xml += &match below(if part == 0 { 5 } else { 16 }) {
                0..4 => format!(r#"<move from="p{place}" to="p{other}" count="{count}"/>"#),
                4..6 => format!(r#"<take from="p{place}" count="{count}"/>"#),
                6..9 => format!(r#"<put into="p{place}" count="{count}"/>"#),
                9 => format!(r#"<has in="p{place}" count="{count}"/>"#),
                10 => format!(r#"<lacks in="p{place}" count="{count}"/>"#),
                11 => format!(r#"<clear in="p{place}"/>"#),
                12 => fired,
                13 => format!(r#"<not><any>{fired}<lacks in="p{place}"/></any></not>"#),
                _ => format!(r#"<will name="w{}"/>"#, below(2)),
            };
        }
        xml += "</action>";
    }
    if below(3) == 0 {
        xml += &format!(
            r#"<ending name="end"><has in="p{}" count="4"/><lacks in="p0"/></ending>"#,
            below(places)
        );
    }
    xml + "\n</plot>"
}
