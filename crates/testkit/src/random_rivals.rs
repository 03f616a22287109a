//! Small random plots in which many wills compete in one step: for a token, through a conflict, or
//! through an `<if>` that is tested again at the turn. They have finitely many states.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const DECLARATIONS: &str = r#"<colour name="room" states="a b"/>
<variable name="x" max="2"/><variable name="busy" max="1"/>
<container name="you" colour="room"><token state="a"/></container>
<container name="purse"><token count="2"/></container>
<container name="fuse"><token/></container>"#;

/// What the rules of one family compete by. The empty one leaves it to a conflict.
const CONTESTS: [&[&str]; 7] = [
    &[r#"<move from="you" becomes="a"/>"#, r#"<move from="you" becomes="b"/>"#],
    &[r#"<take from="fuse"/>"#, r#"<move from="fuse"/>"#],
    &[r#"<take from="purse"/>"#, r#"<take from="purse" count="2"/>"#],
    &[r#"<if test="busy == 0"/><set variable="busy" to="1"/>"#],
    &[
        r#"<require test="busy == 0"/><set variable="busy" to="1"/>"#,
        r#"<if test="busy == 0"/><set variable="busy" to="1"/>"#,
        r#"<set variable="busy" to="0"/>"#,
    ],
    &[
        r#"<if test="count(purse) == 2"/><take from="purse"/>"#,
        r#"<if test="count(purse) != 1"/><move from="fuse"/>"#,
        r#"<move from="purse"/>"#,
    ],
    &[""],
];

const RESULTS: [&str; 5] = [
    "",
    "",
    r#"<set variable="x" to="x + 1"/>"#,
    r#"<set variable="x" to="2 - x"/>"#,
    r#"<set variable="x" to="0"/>"#,
];

const WILLS: usize = 5;

pub fn random_rivals(seed: u64) -> String {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let firing = if rng.random_bool(0.25) { "one" } else { "all" };
    let mut xml = format!("<plot version=\"1\" firing=\"{firing}\">\n{DECLARATIONS}\n");
    xml.extend((0..WILLS).map(|will| format!("<will name=\"w{will}\"/>")));
    let (oddness, has_priorities) = (rng.random_range(0.0..0.5), rng.random_bool(0.3));
    let sizes: &[usize] = pick(rng, &[&[3][..], &[4], &[5], &[2, 2], &[3, 2], &[3, 1]]);
    let mut rules = 0;
    for &size in sizes {
        let contest = pick(rng, &CONTESTS);
        for rule in rules..rules + size {
            let tests = if rng.random_bool(oddness) { odd_tests(rng, rule) } else { will(rule) };
            let priority = if has_priorities { pick(rng, &[0, 0, 1, 2]) } else { 0 };
            let (weight, times) = (pick(rng, &[1, 1, 2, 5]), pick(rng, &["", "", " times=\"1\""]));
            xml += &format!(
                "\n<action name=\"r{rule}\" priority=\"{priority}\" weight=\"{weight}\"{times}>{tests}{}{}</action>",
                pick(rng, contest),
                pick(rng, &RESULTS)
            );
        }
        if size > 1 && (contest == [""] || rng.random_bool(0.15)) {
            xml += &conflict(rng, (rules..rules + size).rev(), oddness);
        }
        rules += size;
    }
    if rng.random_bool(oddness) {
        xml += &conflict(rng, [rules - 1, 0].into_iter(), oddness);
    }
    for rule in [0, rules - 1] {
        let test = pick(rng, &["1", "x == 1", "x != 1"]);
        xml += &format!(
            "\n<ending name=\"e{rule}\"><fired action=\"r{rule}\"/><if test=\"{test}\"/></ending>"
        );
    }
    let late = pick(rng, &[r#"<time reached="3"/>"#, r#"<if test="x == 2"/>"#]);
    xml + &format!("\n<ending name=\"late\">{late}</ending>\n</plot>")
}

fn pick<T: Copy>(rng: &mut Xoshiro256PlusPlus, options: &[T]) -> T {
    *options.choose(rng).unwrap()
}

fn will(index: usize) -> String {
    format!("<will name=\"w{index}\"/>")
}

/// Anything but a will of the rule's own.
fn odd_tests(rng: &mut Xoshiro256PlusPlus, rule: usize) -> String {
    let (own, other) = (will(rule), will(rng.random_range(0..WILLS)));
    let (chance, wait) = (r#"<chance p="0.3"/>"#, r#"<time reached="uniform(1, 2)"/>"#);
    match rng.random_range(0..11) {
        0 => String::new(),
        1 => wait.into(),
        2 => chance.into(),
        3 => other,
        4 => format!("{own}{chance}"),
        5 => format!("{own}{wait}"),
        6 => format!("{own}{other}"),
        7 => format!("<any>{own}{other}</any>"),
        8 => format!("{own}<not>{other}</not>"),
        9 => format!("<not><all>{own}{other}</all></not>"),
        _ => format!("<any><all>{own}{chance}</all><not>{other}</not></any>"),
    }
}

fn conflict(
    rng: &mut Xoshiro256PlusPlus,
    rules: impl Iterator<Item = usize>,
    oddness: f64,
) -> String {
    let between: Vec<String> = rules.map(|rule| format!("r{rule}")).collect();
    let tests = match rng.random_bool(oddness) {
        true => {
            pick(rng, &[r#"<if test="x == 0"/>"#, r#"<will name="w0"/>"#, r#"<chance p="0.5"/>"#])
        }
        false => "",
    };
    let resolve = pick(rng, &["first", "random", "ask"]);
    format!(
        "\n<conflict between=\"{}\" resolve=\"{resolve}\">{tests}</conflict>",
        between.join(" ")
    )
}
