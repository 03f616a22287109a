//! Small stories of plot points and moves, each a function of its seed.

use std::fmt::Write;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Six or seven points, five to seven moves, and two endings, of which a move makes one.
pub fn random_drama(seed: u64) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |bound: usize| rng.random_range(0..bound);
    let (points, mut xml) = (6 + below(2), String::from("<plot version=\"1\" turns=\"true\">\n"));
    for point in 0..points {
        let after = match (point, if point + 2 < points { below(5) } else { 2 + below(3) }) {
            (0 | 1, _) | (_, 0 | 1) => String::new(),
            (_, 2) => format!(r#" after="p{}""#, below(point)),
            (_, 3) => format!(r#" after="p{} or p{}""#, below(point), below(point)),
            _ => format!(r#" after="p{} and p{}""#, below(point), point - 1),
        };
        let motive = format!(r#" motivated-by="p{}""#, below(points));
        let (motive, location) = (if below(2) == 0 { &*motive } else { "" }, point % 3);
        let notes =
            format!(r#"location="l{location}" subplot="s{}" thoughts="t{}""#, below(2), below(3));
        writeln!(xml, r#"<point name="p{point}" {notes}{after}{motive}/>"#).unwrap();
    }
    let (last, weights) =
        (points - 1, ["location-flow", "motivation", "choices"].map(|it| (it, below(3))));
    writeln!(xml, r#"<ending name="made"/><ending name="come"><fired action="p{last}"/></ending>"#)
        .unwrap();
    let weights = weights.map(|(name, weight)| format!(r#" {name}="{weight}""#)).concat();
    writeln!(
        xml,
        r#"<director{weights}><end name="end" ending="made" must-follow="p{}"/>"#,
        last - 1
    )
    .unwrap();
    for nth in 0..4 {
        let place = format!(r#" must-follow-location="l{}""#, below(3));
        let place = if below(4) == 0 { &*place } else { "" };
        let common = format!(r#"name="m{nth}" point="p{}"{place}"#, below(points));
        match below(5) {
            0 => writeln!(xml, "<deny {common}/>"),
            1 if nth < 2 => {
                writeln!(xml, r#"<deny {common}/><re-enable name="r{nth}" denial="m{nth}"/>"#)
            }
            1 | 2 => writeln!(xml, "<cause {common}/>"),
            _ => writeln!(
                xml,
                r#"<hint {common} multiplier="{}" duration="{}"/>"#,
                2 + below(9),
                1 + below(3)
            ),
        }
        .unwrap();
    }
    xml + "</director></plot>"
}
