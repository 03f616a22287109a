//! The plots of `tests/cases`, one for each rule of the format, against the answers beside them.

use serde_json::Value;

use crate::support::{files_in, petriplot};

fn answers(plot: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(plot.replace(".xml", ".json")).unwrap()).unwrap()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().unwrap().iter()
}

fn names_with(verdicts: &Value, verdict: &str) -> Value {
    let named = entries(verdicts).filter(|(_, it)| it["verdict"] == verdict);
    let mut names: Vec<&str> = named.map(|(name, _)| name.as_str()).collect();
    names.sort_unstable();
    names.into()
}

fn assert_verdicts(plot: &str, right: &Value) {
    let got = petriplot(&["check", plot, "--json"]).json();
    for (name, right) in entries(&right["endings"]) {
        let ending = &got["endings"][name];
        if right["attainable"] == false {
            assert_eq!(ending["verdict"], "unattainable", "{plot}: {name}");
            continue;
        }
        let steps = ending["walkthrough"].as_array().unwrap().iter();
        let wills: usize = steps.map(|step| step["wills"].as_array().unwrap().len()).sum();
        assert_eq!(
            [&ending["shortest"], &wills.into(), &ending["steps"]],
            [&true.into(), &right["wills"], &right["steps"]],
            "{plot}: {name}"
        );
    }
    let dead_end = if right["dead_end"] == true { "found" } else { "none" };
    assert_eq!(got["dead_end"]["verdict"], dead_end, "{plot}");
    assert_eq!(names_with(&got["actions"], "unattainable"), right["dead_actions"], "{plot}");
    assert_eq!(names_with(&got["nevers"], "broken"), right["broken_nevers"], "{plot}");
}

fn assert_shares(plot: &str, right: &Value) {
    const RUNS: f64 = 4000.0;
    let options = ["--player=random", "--runs=4000", "--seed=1", "--max-steps=3000", "--json"];
    let got = petriplot(&[&["simulate", plot], &options[..]].concat()).json();
    for (name, right) in entries(&right["endings"]) {
        let p = right["odds"]["random"].as_f64().unwrap();
        let count = got["endings"][name]["count"].as_f64().unwrap();
        let slack = if p == 0.0 { 0.0 } else { 5.0 * (RUNS * p * (1.0 - p) + 1.0).sqrt() };
        assert!((count - RUNS * p).abs() <= slack, "{plot}: {name} in {count} runs, at odds {p}");
    }
}

#[test]
fn check_gives_the_known_verdicts() {
    files_in("tests/cases", "xml").iter().for_each(|plot| assert_verdicts(plot, &answers(plot)));
}

#[test]
fn simulate_gives_the_known_shares() {
    files_in("tests/cases", "xml").iter().for_each(|plot| assert_shares(plot, &answers(plot)));
}

#[test]
fn odds_gives_the_known_odds() {
    for plot in files_in("tests/cases", "xml") {
        let got = petriplot(&["odds", &plot, "--json"]).json();
        for (name, right) in entries(&answers(&plot)["endings"]) {
            let rights = [&right["odds"]["random"], &right["best"], &right["worst"]];
            for (field, right) in ["probability", "best", "worst"].into_iter().zip(rights) {
                let miss = got["endings"][name][field].as_f64().unwrap() - right.as_f64().unwrap();
                assert!(miss.abs() < 2e-9, "{plot}: the {field} of {name} is off by {miss}");
            }
        }
    }
}

#[test]
fn the_pub_has_its_known_verdicts_and_shares() {
    let right = answers("tests/cases/pub.xml");
    assert_verdicts("plots/pub.xml", &right);
    assert_shares("plots/pub.xml", &right);
}

#[test]
fn check_catches_the_timing_flaw_of_the_flawed_pub() {
    let check = petriplot(&["check", "plots/pub-flawed.xml", "--json"]);
    assert_eq!(check.status, 1);
    assert_eq!(names_with(&check.json()["endings"], "unattainable"), Value::from(["given"]));
}
