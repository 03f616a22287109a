//! What a designer tunes by: mean times, and the variables over time.

use serde_json::json;

use super::{TOSS, assert_refused, command, number, simulate};
use crate::support::{Desk, petriplot};

/// A coin a minute until the shop shuts, in step 10 or else in step 20. One time in five a thief comes.
const PURSE: &str = r#"
  <variable name="gold" min="-50" max="100"/><variable name="mood" max="1" values="calm -cross"/>
  <variable name="walls" max="4" initial="4"/>
  <action name="earn" intended="no-test"><set variable="gold" to="gold + 1"/></action>
  <action name="rob" times="1"><time reached="4" before="5"/><chance p="0.2"/>
    <set variable="gold" to="gold - 30"/><set variable="mood" to="1"/></action>
  <ending name="robbed"><fired action="rob"/><time reached="10"/></ending>
  <ending name="rich"><time reached="20"/></ending>"#;

#[test]
fn each_ending_has_its_mean_time() {
    let desk = Desk::with_plot(TOSS);
    let lost = &simulate(&desk, "--player idle --runs 4000")["endings"]["lost"];
    assert!((number(&lost["mean_steps"]) - 7.5).abs() < 0.2, "{lost}");
    let desk = Desk::with_plot(PURSE);
    let text = command(&desk, "simulate story.xml --runs 99 --player idle,random").out;
    let mut means = text.lines().skip_while(|line| !line.contains("mean time")).skip(1);
    assert!(means.next().unwrap().split_whitespace().eq(["robbed", "00:10", "00:10"]), "{text}");
}

#[test]
fn a_variable_is_read_in_the_runs_that_last_until_then() {
    let desk = Desk::with_plot(PURSE);
    assert!(simulate(&desk, "--runs 9").get("variables").is_none());
    let report = simulate(&desk, "--runs 1000 --variables --every 5m");
    let (gold, rich) = (&report["variables"]["gold"], &report["endings"]["rich"]["count"]);
    let bands = |step, runs, low, usual| json!({"step": step, "runs": runs, "p5": low, "p25": usual, "p50": usual, "p75": usual, "p95": usual});
    let all = &report["runs"];
    let right = [(0, all, 0), (5, all, -25), (10, all, -20), (15, rich, 15), (20, rich, 20)];
    assert_eq!(
        gold["readings"],
        json!(right.map(|(step, runs, low)| bands(step, runs, low, step)))
    );
    assert_eq!([&gold["at_end"]["p5"], &gold["at_end"]["p50"]], [-20, 20]);
    let text = command(&desk, "simulate story.xml --seed 1 --runs 1000 --variables").out;
    assert!(text.contains("20 (-20 to 20)") && text.contains("calm 100"), "{text}");
    assert_refused(
        &desk,
        "simulate story.xml --variables --every 0",
        "--every 0: expected a duration",
    );
}

#[test]
fn the_csv_and_the_page_have_the_variables() {
    let desk = Desk::with_plot(PURSE);
    let csv = command(&desk, "simulate story.xml --seed 1 --runs 40 --every 10m --csv -").out;
    let header = "gold@00:00,gold@00:10,gold@00:20,gold@end,mood@00:00";
    assert!(csv.lines().next().unwrap().contains(header), "{csv}");
    for row in csv.lines().skip(1) {
        let right = match row.contains("robbed") {
            true => ",0,-20,,-20,calm,'-cross,,'-cross,4,4,,4",
            false => ",0,10,20,20,calm,calm,calm,calm,4,4,4,4",
        };
        assert!(row.ends_with(right), "{row}");
    }
    simulate(&desk, "--runs 40 --report page.html");
    let page = desk.read("page.html");
    assert!(page.contains("<h3>gold ") && page.contains("<h3>mood ") && page.contains("walls 4."));
    assert!(!page.contains("NaN"));
}

#[test]
fn shards_have_the_variables_of_one_run() {
    let desk = Desk::with_plot(PURSE);
    let study = "simulate story.xml --seed 5 --runs 300";
    for k in 1..=3 {
        desk.write(&format!("{k}.json"), command(&desk, &format!("{study} --shard {k}/3")).out);
    }
    for showing in ["--json", "--json --variables", "--variables"] {
        let merged = command(&desk, &format!("merge 1.json 2.json 3.json {showing}"));
        assert_eq!(merged.out, command(&desk, &format!("{study} {showing}")).out);
    }
    desk.write("3.json", command(&desk, &format!("{study} --shard 3/3 --every 7m")).out);
    assert_refused(&desk, "merge 1.json 2.json 3.json", "another --every");
}

#[test]
fn a_shard_of_format_2_still_merges() {
    let report =
        petriplot(&["merge", "tests/fixtures/purse-2.shard.json", "--variables", "--json"]);
    assert_eq!(report.json()["variables"]["gold"]["at_end"]["p50"], 20);
}
