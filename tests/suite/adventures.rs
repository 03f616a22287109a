//! PNFG games, through every door of the program.

use petriplot::Plot;
use serde_json::{Value, json};

use crate::support::{Desk, Output, petriplot};

const CLOAK: &str = "plots/cloak.pnfg";

/// The key can be thrown away, the door can be unlocked only once, and the rose is of no use.
const CELL: &str = "object key { }
object rose { state {smelt} }
object door { state {unlocked} }
room cell {
  (you,take,key) { if (cell contains key) { move key from cell to you; } }
  (you,throw,key) { if (you contains key) { move key from you to offscreen; } }
  (you,smell,rose) { if (cell contains rose) { +?rose.smelt; } }
  (you,unlock,door) { if (you contains key) { +door.unlocked; } }
  (you,leave) { if (door.unlocked) { +game.win; } }
}
start { move you from offscreen to cell; move key from offscreen to cell; move rose from offscreen to cell; }
";

fn on_game(game: &str, command: &str, more: &[&str]) -> Output {
    let desk = Desk::new();
    desk.write("game.pnfg", game);
    desk.petriplot(&[&[command, "game.pnfg"], more].concat())
}

fn each<'a>(option: &'a str, values: &[&'a str]) -> Vec<&'a str> {
    values.iter().flat_map(|&value| [option, value]).chain(["--json"]).collect()
}

fn ending_after(game: &str, commands: &[&str]) -> Value {
    petriplot(&[vec!["run", game], each("--will", commands)].concat()).json()["ending"].clone()
}

#[test]
fn the_cloak_is_won_in_five_commands_and_lost_by_blundering_in_the_dark() {
    let report = petriplot(&["check", CLOAK, "--json"]).json();
    let win = &report["endings"]["win"];
    assert_eq!((&win["steps"], &win["shortest"]), (&json!(5), &json!(true)));
    assert_eq!(report["dead_end"]["verdict"], "none");
    let rest = ["north", "west", "hang cloak", "east", "south", "read message"];
    for (in_the_dark, ending) in [("look", "win"), ("drop cloak", "win"), ("east", "lose")] {
        assert_eq!(ending_after(CLOAK, &[&["south", in_the_dark], &rest[..]].concat()), ending);
    }
}

#[test]
fn a_game_is_simulated_and_has_the_same_odds_once_imported() {
    let desk = Desk::new();
    desk.write("game.pnfg", CELL);
    assert_eq!(desk.petriplot(&["import", "game.pnfg", "-o", "game.xml"]).status, 0);
    for file in ["game.pnfg", "game.xml"] {
        // With the key in hand, throwing it and unlocking the door are equally likely.
        let odds = desk.petriplot(&["odds", file, "--json"]).json();
        assert!((odds["endings"]["win"]["probability"].as_f64().unwrap() - 0.5).abs() < 1e-9);
        let arguments =
            ["simulate", file, "--runs", "400", "--seed", "1", "--max-steps", "100", "--json"];
        let wins = desk.petriplot(&arguments).json()["endings"]["win"]["count"].as_u64().unwrap();
        assert!((160..240).contains(&wins), "{wins}");
    }
}

#[test]
fn analyze_finds_the_useless_the_stall_and_the_fatal_mistake() {
    let output = on_game(CELL, "analyze", &["--json"]);
    let report = output.json();
    assert_eq!(output.status, 0);
    assert_eq!(report["win"]["commands"], json!(["take key", "unlock door", "leave"]));
    // The door never moves, but it is of use.
    assert_eq!(report["useless"]["objects"], json!(["rose"]));
    assert_eq!(report["useless"]["variables"], json!(["rose.smelt"]));
    assert_eq!(report["useless"]["actions"], json!(["cell.smell-rose"]));
    assert_eq!(
        report["winning_set"],
        json!(["game.start", "cell.take-key", "cell.unlock-door", "cell.leave"])
    );
    let stall = json!({
        "file": "game.pnfg", "line": 8, "statement": "+door.unlocked",
        "verdict": "found", "commands": ["take key", "unlock door", "unlock door"],
    });
    assert_eq!(report["stalls"], json!([stall]));
    let lost = json!({"verdict": "unbounded", "commands": ["take key", "throw key"]});
    assert_eq!(report["pointlessness"], lost);
    assert_eq!(report["actions"]["cell.throw-key"]["acts_if"], json!(["key in you"]));
    assert_eq!(report["actions"]["cell.leave"]["endings"], json!(["win"]));

    let strict = on_game(CELL, "analyze", &["--strict"]);
    assert_eq!(strict.status, 1);
    assert!(strict.out.contains("+door.unlocked  game.pnfg:8"), "{}", strict.out);
}

#[test]
fn a_timer_bounds_pointlessness() {
    let game = format!("{CELL} timer {{t 0 9}} thread {{ if (game.t == 9) {{ +game.lose; }} }}");
    // The tenth command is the last, and the second can be the mistake.
    let found = &on_game(&game, "analyze", &["--json"]).json()["pointlessness"];
    assert_eq!((&found["verdict"], &found["longest"]), (&json!("bounded"), &json!(8)));
}

#[test]
fn a_hint_is_the_first_command_of_a_shortest_win_from_there() {
    let after = |commands: &[&str]| on_game(CELL, "analyze", &each("--after", commands));
    assert_eq!(after(&["smell rose", "take key"]).json()["hint"], "unlock door");
    let lost = json!({"hint": null, "win": {"ending": "win", "verdict": "unattainable"}});
    assert_eq!(after(&["take key", "throw key"]).json(), lost);
    for (commands, cause) in [
        (&["take kye"][..], "did you mean `take key`"),
        (&["take key", "unlock door", "unlock door"], "command 3, `unlock door`, is refused"),
        (&["take key", "unlock door", "leave", "leave"], "comes after the ending `win`"),
    ] {
        let output = after(commands);
        assert!(output.status == 2 && output.err.contains(cause), "{output:?}");
    }
}

#[test]
fn a_plot_with_tokens_is_analysed_too() {
    let desk = Desk::with_plot(
        r#"<container name="fuse"><token/></container><container name="fire"/><container name="song"/>
        <action name="burn"><take from="fuse" age="5"/><put into="fire"/></action>
        <action name="sing" times="1"><put into="song"/></action>
        <ending name="boom"><has in="fire"/></ending>"#,
    );
    let report = desk.petriplot(&["analyze", "story.xml", "--json"]).json();
    assert_eq!(report["useless"]["containers"], json!(["song"]));
    assert_eq!(report["winning_set"], json!(["burn"]));
    assert_eq!(report["actions"]["burn"]["pre"], json!(["fuse has a token"]));
}

#[test]
fn rooms_that_can_end_up_inside_each_other_are_a_flaw() {
    let game = "room boat { } (you,lift) { move boat from offscreen to you; }
        (you,board) { move you from offscreen to boat; } (you,rest) { +game.win; }";
    let output = on_game(game, "check", &["--json"]);
    let nevers = output.json()["nevers"].as_object().unwrap().clone();
    assert_eq!((output.status, &nevers.values().next().unwrap()["steps"]), (1, &json!(2)));
}

#[test]
fn each_fault_is_told_at_its_place_in_the_game() {
    let top =
        "object lamp { state {lit} counter {oil 0 3} }\nroom hall { } (you,win) { +game.win; }\n";
    for (line, column, cause) in [
        ("(you,a) { +lamp.lti; }", 17, "did you mean `lit`"),
        ("(you,a) { move lamp from hal to you; }", 26, "did you mean `hall`"),
        ("(you,a) { move you from hall to lamp; }", 33, "declare it as a `room`"),
        ("(you,a) { lamp.oil = 4; }", 11, "3"),
        ("(you,a) { +lamp.lit }", 11, "expected `;`"),
        ("(you,a) { if (lamp.oil = 1) { } }", 24, "write `==`"),
        ("(you,a) { \"dark; }", 11, "not closed"),
        ("(you,a) { +lamp.lit;", 9, "never closed"),
        ("(you,win) { }", 1, "written twice"),
        ("objekt key { }", 1, "did you mean `object`"),
        ("start { -lamp.lit; }", 9, "the game cannot start"),
        ("function f() { f(); }", 16, "leads back to itself"),
        ("room pit { enter { move you from hall to pit; } }", 20, "leads back to itself"),
        ("all = {lamp, all}", 14, "is in itself"),
    ] {
        let error = Plot::parse("game.pnfg", format!("{top}{line}")).unwrap_err();
        assert_eq!(error.diagnostics()[0].position(), Some((3, column)), "{error}");
        let first = &error.diagnostics()[0];
        let told = format!("{} {}", first.message(), first.hint().unwrap_or_default());
        assert!(told.contains(cause), "{line}: {told}");
    }
}

#[test]
fn a_state_that_nothing_sets_is_warned_of() {
    let game =
        "object lamp { state {lit, hot, old, wet} } (you,look) { if (lamp.lit) { \"Bright.\"; } }";
    let plot = Plot::parse("game.pnfg", game).unwrap();
    let told: Vec<_> = plot.warnings().iter().map(|it| it.message()).collect();
    let wanted = [
        "this game cannot be won",
        "`lamp.lit` is tested, but nothing sets it",
        "nothing uses `lamp.hot`, nor 2 more of the states and counters",
    ];
    assert_eq!(told, wanted);
}

#[test]
fn a_game_cut_short_anywhere_is_read_or_refused_with_a_place() {
    for end in 0..CELL.len() {
        if let Err(error) = Plot::parse("game.pnfg", &CELL[..end]) {
            assert!(end == 0 || error.diagnostics()[0].position().is_some(), "{error}");
        }
    }
}
