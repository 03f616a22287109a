//! `--sweep`, `--expect`, `--precision` and `compare`.

use serde_json::json;

use super::{TOSS, assert_share, command, number, simulate};
use crate::support::{Desk, Output};

#[test]
fn a_sweep_plays_each_pair_of_values_as_set_would() {
    let desk = Desk::with_plot(TOSS);
    let sweep =
        simulate(&desk, "--player idle --runs 900 --sweep luck=1..3/2 --sweep latest=2m,5m");
    let results = sweep["results"].as_array().unwrap();
    let expected = [(1, 2, 0.25), (1, 5, 0.25), (3, 2, 0.5), (3, 5, 0.5)];
    assert_eq!(results.len(), expected.len());
    for (trial, (luck, latest, p)) in results.iter().zip(expected) {
        assert_eq!(trial["set"], json!({"luck": luck.to_string(), "latest": format!("{latest}m")}));
        assert_eq!(trial["actions"]["toss"]["first_step"]["max"], latest);
        assert_share(trial, "won", p);
    }
    let alone = simulate(&desk, "--player idle --runs 900 --set luck=3 --set latest=5m");
    assert_eq!(alone["endings"], results[3]["endings"]);
}

#[test]
fn a_slip_in_the_options_is_refused_before_any_run() {
    let desk = Desk::with_plot(TOSS);
    for (options, cause) in [
        ("--sweep lukc=1,2", "did you mean `luck`?"),
        ("--sweep latest=1m,soon", "`soon` is not a duration"),
        ("--sweep luck=1,2 --sweep luck=3", "swept twice"),
        ("--sweep luck=1,2 --set luck=3", "`luck` is both set and swept"),
        ("--sweep luck=1..40 --sweep latest=1..40", "1600 settings"),
        ("--expect won=3%", "one of < <= > >="),
        ("--expect won<30", "is `30%` meant?"),
        ("--expect wonn<30%", "did you mean `won`?"),
        ("--expect won<30%~for~sharper", "add --player sharper"),
        ("--precision 1%", "cannot be used with"),
        ("--report story.xml --force", "is an input"),
        ("--report nowhere/page.html", "does not exist"),
        ("--json", "cannot share standard output"),
    ] {
        let Output { status, out, err } =
            command(&desk, &format!("simulate story.xml --runs 5 --csv - {options}"));
        assert!(status == 2 && err.contains(cause) && out.is_empty(), "{options}: {err}{out}");
    }
}

#[test]
fn an_expectation_is_met_missed_or_too_close_to_call() {
    let desk = Desk::with_plot(TOSS);
    for (bound, status, verdict) in [
        ("won~<~30%~for~idle", 0, "met"),
        ("unfinished<=0", 0, "met"),
        ("won>=0.2", 1, "missed"),
        ("heads<25%", 3, "unknown"),
    ] {
        let options = format!("--seed 1 --runs 1000 --player idle,sharper --json --expect {bound}");
        let output = command(&desk, &format!("simulate story.xml {options}"));
        let judged = output.json()["expectations"].as_array().unwrap().clone();
        assert_eq!(output.status, status, "{bound}");
        assert!(judged.iter().any(|it| it["verdict"] == verdict), "{judged:?}");
    }
}

#[test]
fn precision_plays_about_as_many_runs_as_it_takes() {
    let report = simulate(&Desk::with_plot(TOSS), "--player idle --precision 1%");
    let won = &report["endings"]["won"];
    assert!(number(&won["interval"][1]) - number(&won["share"]) <= 0.01, "{won}");
    // 1.96² × ¼ × ¾ / 0.01² is 7,203.
    assert!((7000.0..=9000.0).contains(&number(&report["runs"])), "{}", report["runs"]);
}

#[test]
fn compare_tells_a_change_from_noise() {
    let desk = Desk::with_plot(TOSS);
    let compare = |options: &str| {
        let output = command(
            &desk,
            &format!("compare story.xml {options} --seed 1 --runs 2000 --strict --json"),
        );
        (output.status, output.json()["results"][0].clone())
    };
    let (status, luckier) = compare("story.xml --player idle --set-new luck=1.3");
    let won = &luckier["endings"]["won"];
    let [low, high] = [0, 1].map(|end| number(&won["interval"][end]));
    assert!(status == 1 && won["significant"] == true, "{won}");
    assert!((low..high).contains(&(1.3 / 4.3 - 0.25)), "{won}");
    assert_eq!(luckier["length_ms"]["difference"], 0.0);

    // Under another name an action has other luck, but the same odds.
    desk.write("new.xml", desk.read("story.xml").replace("heads", "face"));
    let (_, renamed) = compare("new.xml");
    let (won, heads) = (&renamed["endings"]["won"], &renamed["actions"]["heads"]);
    assert!(won["difference"] != 0.0 && won["significant"] == false, "{won}");
    assert!(heads["new"].is_null() && heads["significant"] == true, "{heads}");
    assert_eq!(compare("story.xml").0, 0);
}

#[test]
fn compare_takes_all_the_players_that_both_versions_have() {
    let desk = Desk::with_plot(TOSS);
    desk.write("new.xml", desk.read("story.xml").replace("sharper", "knave"));
    let output = command(&desk, "compare story.xml new.xml --all-players --runs 5 --json");
    assert_eq!(output.json()["results"].as_array().unwrap().len(), 3);
    assert!(output.err.contains("`knave` is left out"), "{output:?}");
}
