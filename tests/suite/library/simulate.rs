//! `simulate`, `merge` and `compare`.

use std::num::NonZeroUsize;
use std::sync::mpsc;

use petriplot::analysis::{
    Cancel, CompareOptions, Context, Error, ExpectationVerdict, MergeOptions, Prospect, ShardPart,
    SimulateOptions, System, ToText, Unit, compare, compare_with, merge, simulate, simulate_to_csv,
    simulate_with,
};
use petriplot::{Loader, MemoryFiles, Plot};
use serde_json::to_value;

use crate::support::Desk;

/// Heads comes up `luck` times for every three that tails does.
const TOSS: &str = r#"<plot version="1" name="toss">
  <parameter name="luck" default="1"/><will name="cheat"/>
  <container name="hand"><token/></container>
  <action name="heads" label="Heads up" weight="$luck"><take from="hand"/></action>
  <action name="tails" weight="3"><take from="hand"/></action>
  <action name="palm"><will name="cheat"/><lacks in="hand"/><take from="hand"/></action>
  <ending name="won"><fired action="heads"/></ending>
  <ending name="lost"><fired action="tails"/></ending>
  <ending name="cheated"><fired action="palm"/></ending>
</plot>"#;

fn toss(luck: u32) -> Plot {
    Loader::new().set("luck", luck).parse("toss.xml", TOSS).unwrap()
}

fn threads(count: usize) -> Context {
    Context::new(System::with_threads(NonZeroUsize::new(count).unwrap()))
}

fn runs(count: u64) -> SimulateOptions {
    let mut options = SimulateOptions::default();
    (options.runs, options.seed) = (Some(count), 7);
    options
}

#[test]
fn a_simulation_is_what_the_command_prints() {
    let mut options = runs(2000);
    options.expect = vec!["won < 50%".into(), "lost < 50%".into()];
    let report = simulate(&toss(1), &options, &threads(2)).unwrap();
    let endings = &report.results()[0].endings;
    assert!((endings["won"].share - 0.25).abs() < 0.04, "{endings:?}");
    assert_eq!(endings["cheated"].verdict, Some(Prospect::Impossible));
    let verdicts = report.expectations.iter().map(|it| it.verdict);
    assert!(verdicts.eq([ExpectationVerdict::Met, ExpectationVerdict::Missed]));
    assert!(report.is_flawed() && report.is_complete());

    let desk = Desk::new();
    desk.write("toss.xml", TOSS);
    let mut words =
        Vec::from_iter("simulate toss.xml --runs 2000 --seed 7 --set luck=1".split(' '));
    words.extend(["--expect", "won < 50%", "--expect", "lost < 50%"]);
    assert_eq!(desk.petriplot(&words).out, report.to_text());
    words.push("--json");
    assert_eq!(desk.petriplot(&words).json(), to_value(&report).unwrap());
}

#[test]
fn a_sweep_reads_a_plot_again_from_memory() {
    let town = r#"<plot version="1"><episode name="toss" file="toss.xml"/>
        <ending name="over"><time reached="5m"/></ending></plot>"#;
    let files = MemoryFiles::from_iter([("toss.xml", TOSS)]);
    let loader = Loader::new().files(files);
    let mut options = runs(200);
    options.sweeps = vec!["toss.luck=1,27".parse().unwrap()];
    let plot = loader.parse("town.xml", town).unwrap();
    let swept = simulate(&plot, &options, &threads(1)).unwrap();
    for (trial, luck) in swept.results().iter().zip([1, 27]) {
        let plot = loader.clone().set("toss.luck", luck).parse("town.xml", town).unwrap();
        assert_eq!(trial, &simulate(&plot, &runs(200), &threads(1)).unwrap().results()[0]);
    }
    let [low, high] = [0, 1].map(|it| swept.results()[it].actions["toss.heads"].share);
    assert!(low < 0.4 && high > 0.8, "{low} {high}");
}

#[test]
fn watching_changes_no_result() {
    let mut precise = SimulateOptions::default();
    (precise.precision, precise.all_players) = (Some(0.02), true);
    for options in [runs(3000), precise] {
        let mut first = None;
        let watched = simulate_with(&toss(1), &options, &threads(3), |so_far| {
            assert!(!so_far.is_complete());
            first.get_or_insert(so_far.results()[0].runs);
        });
        let (watched, plain) = (watched.unwrap(), simulate(&toss(1), &options, &threads(1)));
        assert_eq!(watched.results(), plain.unwrap().results());
        assert!(watched.is_complete() && (1..watched.results()[0].runs).contains(&first.unwrap()));
    }
}

#[test]
fn a_cancelled_simulation_has_the_runs_so_far() {
    let (cancel, (sender, heard)) = (Cancel::new(), mpsc::channel());
    let context = threads(2).cancelled_by(&cancel).on_progress(move |it| sender.send(it).unwrap());
    let report = simulate_with(&toss(1), &runs(1 << 50), &context, |_| cancel.cancel()).unwrap();
    assert!(report.interrupted && !report.is_complete());
    let so_far = &report.results()[0];
    let whole = simulate(&toss(1), &runs(so_far.runs), &threads(1)).unwrap();
    assert_eq!(so_far.actions, whole.results()[0].actions);
    let progress = heard.try_recv().unwrap();
    assert_eq!((progress.unit, progress.total), (Unit::Runs, Some(1 << 50)));
}

#[test]
fn rows_tell_when_an_action_with_a_label_fired() {
    let mut rows = Vec::new();
    let report = simulate_to_csv(&toss(1), &runs(100), &threads(2), &mut rows).unwrap();
    let rows = String::from_utf8(rows).unwrap();
    let heads: Vec<_> = rows.lines().map(|row| row.split(',').nth(7).unwrap()).collect();
    assert_eq!((heads[0], heads.len()), ("first:heads", 101));
    let fired = heads.iter().filter(|&&step| step == "0").count() as u64;
    assert_eq!(fired, report.results()[0].actions["heads"].runs);

    let full = simulate_to_csv(&toss(1), &runs(100), &threads(2), &mut [0; 200][..]);
    assert!(matches!(full, Err(Error::Rows(_))), "{full:?}");
}

#[test]
fn what_shares_a_label_has_a_line_each() {
    let alike = TOSS.replace(r#"name="won""#, r#"name="won" label="Over""#);
    let alike = alike.replace(r#"name="lost""#, r#"name="lost" label="Over""#);
    let mut options = runs(100);
    options.all_players = true;
    let report = simulate(&Plot::parse("toss.xml", alike).unwrap(), &options, &threads(1));
    let text = report.unwrap().to_text();
    assert!(text.contains("Over (won)") && text.contains("Over (lost)"), "{text}");
}

#[test]
fn shards_merge_in_memory() {
    let shard = |number| {
        let mut options = runs(101);
        options.shard = ShardPart::new(number, 2);
        simulate(&toss(1), &options, &threads(1)).unwrap().shard.unwrap()
    };
    let files = MemoryFiles::from_iter([("a", shard(1)), ("b", shard(2))]);
    let merged = merge(&files, &["b", "a"], &MergeOptions::default()).unwrap();
    assert_eq!(merged.results(), simulate(&toss(1), &runs(101), &threads(1)).unwrap().results());
    let refusal = |paths: &[&str]| merge(&files, paths, &MergeOptions::default()).unwrap_err();
    assert!(refusal(&["a"]).to_string().contains("shard 2/2 is missing"));
    assert!(refusal(&[]).to_string().contains("no shard"));
}

#[test]
fn unsound_options_are_refused_before_any_run() {
    let refusal = |edit: fn(&mut SimulateOptions)| {
        let mut options = runs(1 << 50);
        edit(&mut options);
        match simulate(&toss(1), &options, &threads(1)) {
            Err(Error::Options(cause)) => cause,
            other => panic!("{other:?}"),
        }
    };
    assert!(refusal(|it| it.runs = Some(0)).contains("not 0"));
    assert!(refusal(|it| it.precision = Some(0.01)).contains("not both"));
    assert!(refusal(|it| (it.runs, it.precision) = (None, Some(f64::NAN))).contains("precision"));
    assert!(refusal(|it| it.players = vec!["idel".into()]).contains("idle"));
    assert!(refusal(|it| it.given = vec!["wan".into()]).contains("`wan`"));
    assert!(refusal(|it| it.expect = vec!["won < 1% for idle".into()]).contains("does not play"));
    let empty = refusal(|it| {
        it.sweeps = vec!["luck=1".parse().unwrap()];
        it.sweeps[0].values.clear();
    });
    assert!(empty.contains("at least one value"));
}

#[test]
fn a_comparison_finds_a_change_and_can_be_watched_and_cancelled() {
    let (old, new, mut options) = (toss(1), toss(3), CompareOptions::default());
    (options.runs, options.strict) = (Some(1000), true);
    let report = compare(&old, &new, &options, &threads(1)).unwrap();
    let won = report.results[0].endings["won"];
    assert!(won.significant && (won.difference - 0.25).abs() < 0.06, "{won:?}");
    assert!(report.is_flawed() && !compare(&old, &old, &options, &threads(1)).unwrap().changed);

    let watched = compare_with(&old, &new, &options, &threads(3), |it| assert!(it.interrupted));
    assert_eq!(watched.unwrap().results, report.results);
    let cancel = Cancel::new();
    let context = threads(2).cancelled_by(&cancel);
    let cut = compare_with(&old, &new, &options, &context, |_| cancel.cancel()).unwrap();
    assert!(!cut.is_complete() && (1..1000).contains(&cut.results[0].runs));
}
