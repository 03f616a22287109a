//! `simulate`, `odds`, `compare` and `merge`, on plots whose odds can be worked out by hand.

mod aiming;
mod counts;
mod cut_off;
mod odds;
mod output;
mod players;
mod shards;
mod tuning;
mod variables;

use serde_json::Value;

use crate::support::{Desk, Output};

/// A coin is tossed in one of the steps 1 to 10, and lands a step later: heads once in four.
const TOSS: &str = r#"
  <parameter name="luck" default="1"/><parameter name="latest" default="10m"/>
  <will name="cheat"/>
  <container name="hand"><token/></container><container name="air"/>
  <action name="toss"><move from="hand" age="uniform(1m, $latest)" to="air"/></action>
  <action name="heads" weight="$luck"><take from="air"/></action>
  <action name="tails" weight="3"><take from="air"/></action>
  <action name="edge" weight="0.000000001"><take from="air"/></action>
  <action name="palm"><will name="cheat"/><time before="1m"/><take from="hand"/></action>
  <ending name="won"><fired action="heads"/></ending>
  <ending name="lost"><fired action="tails"/></ending>
  <ending name="marvel"><fired action="edge"/></ending>
  <ending name="cheated"><fired action="palm"/></ending>
  <player name="sharper"><will name="cheat" p="0.5"/></player>"#;

/// Runs a command line, whose words are parted by spaces. A `~` stands for a space within one.
fn command(desk: &Desk, line: &str) -> Output {
    let words: Vec<String> = line.split(' ').map(|word| word.replace('~', " ")).collect();
    desk.petriplot(&words.iter().map(String::as_str).collect::<Vec<_>>())
}

/// The JSON of a simulation of `story.xml` that goes well.
fn simulate(desk: &Desk, options: &str) -> Value {
    let output = command(desk, &format!("simulate story.xml --seed 1 --json {options}"));
    assert_eq!(output.status, 0, "{output:?}");
    output.json()
}

#[track_caller]
fn assert_refused(desk: &Desk, line: &str, cause: &str) {
    let output = command(desk, line);
    assert!(output.status == 2 && output.err.contains(cause), "{line}: {output:?}");
}

/// Within four deviations of what so many runs should give.
#[track_caller]
fn assert_share(trial: &Value, ending: &str, p: f64) {
    let (runs, share) = (number(&trial["runs"]), number(&trial["endings"][ending]["share"]));
    assert!((share - p).abs() <= 4.0 * (p * (1.0 - p) / runs).sqrt(), "{ending}: {share}, not {p}");
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}
