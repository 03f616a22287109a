//! `check`, `legal` and `audit` on Use Case Maps.

use serde_json::{Value, json};

use crate::support::{Desk, Output, petriplot};

const DUNGEON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/dungeon/dungeon.jucm");

fn calls(finding: &Value) -> Vec<&str> {
    let steps = finding["walkthrough"].as_array().unwrap();
    steps.iter().map(|step| step["wills"][0].as_str().unwrap()).collect()
}

fn legal(map: &str, after: &[&str]) -> Output {
    let after = after.iter().flat_map(|&event| ["--after", event]);
    petriplot(&Vec::from_iter(["legal", map, "--json"].into_iter().chain(after)))
}

#[test]
fn the_dungeon_can_always_be_finished() {
    let output = petriplot(&["check", DUNGEON, "--strict", "--json"]);
    assert_eq!((output.status, output.err.as_str()), (0, ""));
    let report = output.json();
    let finish = calls(&report["endings"]["finished"]);
    assert_eq!((finish.len(), &report["dead_end"]["verdict"]), (6, &json!("none")));
    assert_eq!(legal(DUNGEON, &finish).json(), json!({"legal": [], "ending": "finished"}));
}

#[test]
fn check_finds_the_shortest_order_that_gets_stuck() {
    let cases: [(_, _, &[&str], &[&str]); 4] = [
        ("lost-key", Some(4), &["Enter the crypt", "Slip past the warden"], &["Leave the crypt"]),
        ("missed-signal", Some(3), &["Light the beacon"], &["Climb the lookout"]),
        (
            "spent-fare",
            Some(2),
            &["Collect the wages", "Buy a drink", "Buy a drink"],
            &["Buy a drink", "Chat"],
        ),
        ("wrong-join", None, &[], &["Take the ferry", "Take the pass"]),
    ];
    for (name, finish, stuck, left) in cases {
        let map = format!("plots/maps/{name}.jucm");
        let output = petriplot(&["check", &map, "--json"]);
        let report = output.json();
        let ending = &report["endings"]["finished"];
        assert_eq!(output.status, 1, "{name}");
        assert_eq!((ending["verdict"] != "unattainable").then(|| calls(ending).len()), finish);
        assert_eq!(calls(&report["dead_end"]), stuck);
        assert_eq!(legal(&map, stuck).json(), json!({"legal": left, "ending": null}));
    }
}

#[test]
fn check_names_an_event_that_is_never_legal() {
    let report = petriplot(&["check", "plots/maps/wrong-join.jucm", "--json"]).json();
    assert_eq!(report["actions"]["Reach the city"]["verdict"], "unattainable");
    assert_eq!(report["actions"]["Take the pass"]["verdict"], "attainable");
}

#[test]
fn an_illegal_after_is_named_with_the_legal_ones() {
    let output = legal(DUNGEON, &["Take the torch", "Pull the blue lever"]);
    let legal = ["Pull the red lever", "Take the hall coin"];
    assert_eq!(output.status, 1);
    assert_eq!(
        output.json(),
        json!({"illegal": "Pull the blue lever", "index": 1, "legal": legal})
    );
    assert!(legal.iter().chain(&["Pull the blue lever"]).all(|it| output.err.contains(it)));
}

fn audit(file: &str, log: &str, flags: &[&str]) -> Output {
    let desk = Desk::new();
    desk.write(file, log);
    desk.petriplot(&[&["audit", DUNGEON, file], flags].concat())
}

#[test]
fn audit_finds_the_same_breach_in_every_kind_of_log() {
    for (file, log, line) in [
        ("a.txt", "Pull the red lever\nTake the vault coin\nLeave the dungeon\n", 2),
        ("a.log", "# build 7\r\n\r\n0:05 Pull the red lever\r\n0:09\tTake the vault coin", 4),
        ("a.csv", "time,event\n5,Pull the red lever\n9,\"Take the vault coin\"\n", 3),
        ("a", "\u{FEFF}Event;x\r\nPull the red lever;1,5\r\n;\r\nTake the vault coin;2\r\n", 4),
        (
            "a",
            "{\"event\": \"Pull the red lever\"}\n{\"hp\": 3, \"event\": \"Take the vault coin\"}",
            2,
        ),
        ("a", "event,x\nPull the red lever,\"a\n\"\"b\"\"\"\nTake the vault coin,5\" nail", 4),
        ("a", "sep=;\nBuild 7, a test\n\nx;event\n1;Pull the red lever\n2;Take the vault coin", 6),
        ("a", "{\"event\": \"Pull the red lever \"}\n\" Take the vault coin\"", 2),
        ("a", "\"Pull the red lever\"\n\"Take the vault coin\"\n", 2),
    ] {
        let output = audit(file, log, &["--json"]);
        assert_eq!(output.status, 1, "{output:?}");
        let legal =
            ["Pull the blue lever", "Take the hall coin", "Take the torch", "Take the wing coin"];
        let breach =
            json!({"illegal": "Take the vault coin", "index": 1, "legal": legal, "line": line});
        assert_eq!(output.json()["plays"][0]["breach"], breach, "{log}");
    }
}

#[test]
fn audit_keeps_plays_apart() {
    let log =
        "who,what\na,Pull the red lever\nb,Take the wing coin\na,jump\na,Take the wing coin\n";
    let output = audit("a.csv", log, &["--by=who", "--event-field=what", "--skip-unknown"]);
    assert_eq!(output.status, 1);
    assert!(output.out.contains("event 1 of play b is out of sequence"), "{output:?}");
    assert!(
        output.out.ends_with("Out of sequence: 1 of 2 plays. Skipped: 1 line.\n"),
        "{output:?}"
    );
}

#[test]
fn a_bad_log_is_an_error_at_its_line() {
    let cases: [(&str, &[&str], [&str; 2]); 12] = [
        (
            "Take the torch\nTake the hall coni",
            &[],
            ["log:2:1", "did you mean `Take the hall coin`?"],
        ),
        ("{\"event\": \"Take the torch\"}\n{\"event\": ", &[], ["log:2:", "not JSON"]),
        ("{\"name\": \"Take the torch\"}", &[], ["log:1:1", "--event-field can name `name`"]),
        ("event,x\nTake the torch,1,2", &[], ["log:2:1", "3 fields, and the header 2"]),
        ("event,x\nTake the torch,\"a\nTake the torch,b", &[], ["log:2:1", "is not closed"]),
        ("event,x\nTake the torch,\"a\nTake the torch,\"b", &[], ["log:2:1", "is not closed"]),
        ("event,Event\nTake the torch,jump", &[], ["log:1:1", "two columns are called `event`"]),
        ("Take the torch", &["--by=who"], ["log:1:1", "no field for --by"]),
        ("", &[], ["log:1:1", "no entry of this log names an event"]),
        ("time,event\n", &[], ["log:1:1", "no entry of this log names an event"]),
        ("[\n{\"event\": \"Take the torch\"}\n]", &[], ["log:1:1", "one JSON array"]),
        ("jump\nduck", &["--skip-unknown"], ["log:1:1", "no entry of this log names an event"]),
    ];
    for (log, flags, wanted) in cases {
        let output = audit("log", log, flags);
        assert!(
            output.status == 2 && wanted.iter().all(|it| output.err.contains(it)),
            "{output:?}"
        );
    }
}

#[test]
fn a_log_too_long_to_hold_meets_a_limit() {
    let output = audit("log", &"a\n".repeat(2_000_001), &[]);
    assert!(output.status == 3 && output.err.contains("log:2000001:1"), "{output:?}");
}

#[test]
fn the_times_of_a_log_are_read_or_said_to_be_missing() {
    let desk = Desk::with_plot(
        r#"<will name="buy"/><action name="buy"><will name="buy"/><time before="09:20"/></action>"#,
    );
    let audit = |log: &str, flags: &[&str]| {
        desk.write("log", log);
        desk.petriplot(&[&["audit", "story.xml", "log"], flags].concat())
    };
    assert_eq!(audit(r#"{"Time": "10:00", "Event": "buy"}"#, &[]).status, 1);
    let late = "when,event\n10:00,buy";
    assert_eq!(audit(late, &["--time-field=when"]).status, 1);
    assert_eq!(audit(late, &["--time-field=wen"]).status, 2);
    assert!(audit(late, &[]).err.contains("no entry has a time"));
}

#[test]
fn without_a_seed_all_that_some_outcome_allows_is_legal() {
    let desk = Desk::with_plot(
        r#"<will name="win"/><will name="lose"/><container name="won"/>
        <action name="toss" times="1">
          <outcome name="heads"><put into="won"/></outcome><outcome name="tails"/>
        </action>
        <action name="win"><will name="win"/><has in="won"/></action>
        <action name="lose"><will name="lose"/><lacks in="won"/></action>"#,
    );
    let legal = desk.petriplot(&["legal", "story.xml", "--at=5"]);
    assert!(legal.out == "lose\nwin\n" && legal.err.contains("depends on luck"), "{legal:?}");
    assert_eq!(desk.petriplot(&["legal", "story.xml", "--after=5 win"]).out, "win\n");
    assert_eq!(desk.petriplot(&["legal", "story.xml", "--after=5 win", "--after=lose"]).status, 1);
}
