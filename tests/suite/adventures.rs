//! PNFG games, in each command that takes one.

use std::time::Duration;

use petriplot::{Effect, Plot, Severity, Story};
use serde_json::{Value, json};

use crate::support::{Desk, Output, petriplot};

const CLOAK: &str = "plots/cloak.pnfg";
const LIGHTHOUSE: &str = "plots/lighthouse.pnfg";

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
fn the_lighthouse_is_lit_by_dry_hands_and_lost_to_the_tide() {
    let way = "east, east, take herring, west, west, north, feed gull, take key, unlock door, north, \
        take can, south, east, fill can, west, west, take matches, warm up, east, north, up, \
        wind clockwork, wind clockwork, up, fill lamp, light lamp, out, pull chain";
    let mut commands: Vec<_> = way.split(", ").collect();
    assert_eq!(ending_after(LIGHTHOUSE, &commands), "win");
    commands.retain(|&it| it != "warm up");
    assert_ne!(ending_after(LIGHTHOUSE, &commands), "win");
    assert_eq!(ending_after(LIGHTHOUSE, &[&["east"; 2][..], &["wait"; 19]].concat()), "lose");
}

#[test]
fn decoys_that_can_lie_anywhere_do_not_slow_the_search() {
    // Each of 40 flags doubles the states, and the coin can be dropped in any room.
    let flags =
        (0..40).map(|n| format!("object f{n} {{ state {{on}} }} (you,flip,f{n}) {{ ^f{n}.on; }}"));
    let rooms = (0..12).map(|n| {
        format!(
            "room r{n} {{ (you,on) {{ move you from r{n} to r{}; }}
            (you,take) {{ if (r{n} contains coin) {{ move coin from r{n} to you; }} }}
            (you,drop) {{ if (you contains coin) {{ move coin from you to r{n}; }} }} }}",
            n + 1
        )
    });
    let rest = "object coin { } room r12 { (you,pay) { if (you contains coin) { +game.win; } } }
        start { move you from offscreen to r0; move coin from offscreen to r3; }";
    let game = flags.chain(rooms).collect::<String>() + rest;
    let report = on_game(&game, "check", &["--only", "ending:win", "--json"]).json();
    let win = &report["endings"]["win"];
    assert_eq!(
        (&win["steps"], &win["shortest"], &win["method"]),
        (&json!(14), &json!(true), &json!("pruned"))
    );
}

#[test]
fn a_host_gives_commands_and_time_stands_still_between_them() {
    let mut story = Story::new(&Plot::load(CLOAK).unwrap(), 0);
    let mut heard = String::new();
    for (command, step) in ["west", "hang cloak", "east", "south", "read message"].iter().zip(1..) {
        story.want(command).unwrap();
        story.advance(Duration::from_secs(3600)).unwrap();
        assert_eq!(story.step(), step);
        while let Some(effect) = story.next_effect() {
            if let Effect::Say { text, .. } = effect {
                heard += &text;
            }
        }
    }
    assert!(heard.starts_with("You hurry in") && heard.ends_with("You scored 2 points of 2."));
    assert_eq!(story.ending(), Some("win"));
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

#[test]
fn a_game_that_would_fill_the_memory_meets_a_limit() {
    let objects: String = (0..2100).map(|n| format!("object o{n} {{ state {{on}} }}\n")).collect();
    let all: String = (0..2100).map(|n| format!("o{n},")).collect();
    let top = format!("{objects} all = {{{all}}} (you,win) {{ +game.win; }}\n");
    for (rest, cause) in [
        ("(you,a) { for (all $a) { for (all $b) { ^$b.on; } } }".into(), "1000000 statements"),
        (format!("many = {{{}}}", "all,".repeat(2000)), "4000000 members"),
        (";".repeat(2_000_000), "2000000 names, strings and signs"),
    ] {
        let error = Plot::parse("game.pnfg", format!("{top}{rest}")).unwrap_err();
        let first = &error.diagnostics()[0];
        assert!(first.message().contains(cause), "{}", first.message());
        assert_eq!(first.severity(), Severity::Limit);
    }
}
