//! What is counted.

use serde_json::json;

use super::{TOSS, assert_refused, assert_share, command, number, simulate};
use crate::support::{Desk, petriplot};

#[test]
fn an_ending_has_a_share_an_interval_and_times() {
    let report = simulate(&Desk::with_plot(TOSS), "--player idle --runs 8000");
    assert_share(&report, "won", 0.25);
    let lost = &report["endings"]["lost"];
    let [low, high] = [0, 1].map(|end| number(&lost["interval"][end]));
    assert!(low < number(&lost["share"]) && (high - low - 0.019).abs() < 0.001, "{lost}");
    let steps = &lost["steps"];
    assert_eq!(["min", "p25", "p75", "max"].map(|it| number(&steps[it])), [3.0, 5.0, 10.0, 12.0]);
    let bins = lost["histogram"]["counts"].as_array().unwrap();
    assert_eq!((bins.len(), bins.iter().map(number).sum()), (10, number(&lost["count"])));

    let toss = &report["actions"]["toss"];
    assert_eq!((&toss["runs"], &toss["first_step"]["p5"]), (&json!(8000), &json!(1)));
    assert_eq!(report["actions"]["tails"]["runs"], lost["count"]);
    assert_eq!(report["actions"]["palm"], json!({"runs": 0, "share": 0.0, "first_step": null}));
}

#[test]
fn the_seed_of_an_ending_replays_it() {
    let desk = Desk::with_plot(TOSS);
    let report = simulate(&desk, "--player sharper --runs 200");
    for ending in ["won", "lost", "cheated"] {
        let seed = &report["endings"][ending]["seed"];
        let run = command(&desk, &format!("run story.xml --player sharper --seed {seed} --json"));
        assert_eq!(run.json()["ending"], ending);
    }
}

#[test]
fn the_command_for_a_replay_has_all_that_changes_a_run() {
    let options = "--runs 9 --set luck=2 --max-steps 200000 --player sharper";
    let report = command(&Desk::with_plot(TOSS), &format!("simulate story.xml {options}")).out;
    let replay = "petriplot run PLOT --set luck=2 --max-steps 200000 --player sharper --seed SEED";
    assert!(report.contains(replay), "{report}");
}

#[test]
fn an_ending_never_seen_is_impossible_rare_or_unknown() {
    let desk = Desk::with_plot(TOSS);
    let verdicts = |options: &str| {
        let report = simulate(&desk, &format!("--player idle --runs 100 {options}"));
        ["won", "marvel", "cheated"].map(|it| report["endings"][it]["verdict"].clone())
    };
    assert_eq!(verdicts("--threads 1"), [json!(null), json!("rare"), json!("impossible")]);
    // A play to `marvel` is no proof that one meets the condition too.
    assert_eq!(verdicts("--given heads"), [json!(null), json!("unknown"), json!("impossible")]);
}

#[test]
fn what_a_player_never_wants_is_proved_impossible_in_a_plot_of_many_states() {
    let line = "simulate plots/pub.xml --seed 1 --runs 200 --player idle --json";
    let report = petriplot(&line.split(' ').collect::<Vec<_>>()).json();
    for ending in ["last-puppet", "bought", "stolen", "given"] {
        assert_eq!(report["endings"][ending]["verdict"], "impossible", "{ending}");
    }
}

#[test]
fn a_run_that_a_sprint_gives_up_is_counted_once() {
    // In half of the runs a second guest joins the first, which the fast simulator cannot follow.
    let desk = Desk::with_plot(
        r#"<container name="inn"/>
        <action name="first" times="1"><put into="inn"/></action>
        <action name="second" times="1">
          <time reached="2" before="3"/><chance p="0.5"/><put into="inn"/>
        </action>
        <action name="leave"><take from="inn" age="5"/></action>
        <ending name="two"><fired action="leave" times="2"/></ending>
        <ending name="one"><time reached="10"/></ending>"#,
    );
    let report = simulate(&desk, "--runs 1000");
    assert_share(&report, "two", 0.5);
    let twos = number(&report["endings"]["two"]["count"]);
    assert_eq!(number(&report["firings"]), 2000.0 + 2.0 * twos);
    assert_eq!(report["actions"]["first"]["runs"], 1000);
}

#[test]
fn stuck_runs_and_runs_out_of_steps_are_counted_apart() {
    let desk = Desk::with_plot(
        r#"<container name="fork"><token/></container><container name="wheel"/>
        <action name="halt" weight="3"><take from="fork" age="2"/></action>
        <action name="mount"><move from="fork" age="2" to="wheel"/></action>
        <action name="spin"><move from="wheel" age="5"/></action>"#,
    );
    let report = simulate(&desk, "--runs 2000 --max-steps 20");
    let [stuck, spinning] = ["stuck", "out_of_steps"].map(|it| &report[it]);
    assert_eq!(stuck["count"], report["actions"]["halt"]["runs"]);
    assert_eq!(spinning["count"], report["actions"]["mount"]["runs"]);
    assert_eq!([&stuck["steps"]["max"], &spinning["steps"]["min"]], [3, 20]);
    assert_eq!(report["unfinished"]["count"], 2000);
}

#[test]
fn given_counts_only_the_runs_that_meet_every_condition() {
    let desk = Desk::with_plot(TOSS);
    let all = simulate(&desk, "--player sharper --runs 4000");
    let honest = simulate(&desk, "--player sharper --runs 4000 --given not~palm");
    assert_eq!(
        [&honest["played"], &honest["runs"]],
        [&all["runs"], &all["actions"]["toss"]["runs"]]
    );
    assert_share(&all, "won", 0.125);
    assert_share(&honest, "won", 0.25);
    let both = simulate(&desk, "--player sharper --runs 4000 --given toss --given not~lost");
    assert_eq!(both["runs"], all["endings"]["won"]["count"]);
    assert_refused(&desk, "simulate story.xml --given tosss", "did you mean `toss`?");
}

#[test]
fn threads_have_no_say() {
    let desk = Desk::with_plot(TOSS);
    let [one, five] = [1, 5].map(|threads| {
        let options = format!("--runs 1500 --all-players --threads {threads} --csv runs.csv");
        (simulate(&desk, &options), desk.read("runs.csv"))
    });
    assert!(one == five);
}
