//! What a game's screen needs of a story: offers, countdowns, labels, changes, traces and reloading.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use petriplot::{Loader, MemoryFiles, OfferKind, PartKind, Plot, Story, StoryError, Subject};
use serde_json::{Value, json};

use crate::support::{Desk, petriplot};

pub const MILL: &str = include_str!("../formats/2/language/mill.plot");

pub fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}

/// At 23:35, with the player just come to the mill.
pub fn at_the_mill(plot: &Plot) -> Story {
    let mut story = Story::new(plot, 1);
    story.offers();
    story.choose("go-mill").unwrap();
    story.advance(minutes(5)).unwrap();
    story
}

pub fn mill() -> Plot {
    Plot::parse("mill.plot", MILL).unwrap()
}

#[test]
fn an_offer_has_its_text_its_age_and_the_time_in_which_it_can_be_picked() {
    let mut story = at_the_mill(&mill());
    story.advance(minutes(10)).unwrap();
    let sell = story.offers().remove(0);
    assert_eq!((sell.kind, &*sell.name, &*sell.text), (OfferKind::Choice, "sell", "Sell a sack"));
    // It was picked at the earliest for 23:35, and can be at the latest for 00:29.
    assert_eq!((sell.age, sell.time_left), (minutes(11), Some(minutes(44))));

    story.advance(minutes(44) - Duration::from_millis(1)).unwrap();
    assert_eq!(story.offers()[0].time_left, Some(Duration::from_millis(1)));
    assert!(story.clone().choose("sell").is_ok());
    story.advance(Duration::from_millis(1)).unwrap();
    assert!(matches!(story.choose("sell"), Err(StoryError::Refused(_))));
    assert_eq!(story.time_until(Subject::Will("sell")).unwrap(), None);
    assert_eq!(story.time_until(Subject::Ending("dawn")).unwrap(), Some(minutes(271)));
}

#[test]
fn wills_and_answers_are_offers_too() {
    let plot = Plot::load("examples/engines/toll.xml").unwrap();
    let mut story = Story::new(&plot, 7);
    let offers =
        |story: &mut Story| Vec::from_iter(story.offers().into_iter().map(|it| (it.kind, it.text)));
    assert_eq!(offers(&mut story), [(OfferKind::Will, "Wave to the keeper".into())]);
    assert!(matches!(story.choose("pay"), Err(StoryError::Refused(_))));
    story.set_fact("awake", &[("actor", "keeper")], true).unwrap();
    story.post("arrived", &[("actor", "merchant")]).unwrap();
    story.set_variable("gold", 9).unwrap();
    story.advance(minutes(3)).unwrap();
    assert_eq!(story.tokens("bridge").unwrap()[0].age, minutes(3));
    story.choose("pay").unwrap();
    story.advance(minutes(10)).unwrap();
    assert_eq!(offers(&mut story)[0], (OfferKind::Answer, "ride-along".into()));
    story.choose("ride-along").unwrap();
    assert_eq!(story.question(), None);
}

#[test]
fn people_parts_and_labels_are_listed() {
    let plot = mill();
    let mut story = Story::new(&plot, 1);
    story.choose("go-mill").unwrap();
    story.advance(minutes(1)).unwrap();
    let [you, miller] = &story.who_is_where()[..] else { panic!() };
    assert_eq!(
        (&*you.place_label, you.walking, you.time_left),
        ("the mill", true, Some(minutes(4)))
    );
    assert_eq!((&*miller.label, miller.time_left), ("The miller", None));

    let names =
        |kind| Vec::from_iter(plot.parts().iter().filter(|it| it.kind == kind).map(|it| &*it.name));
    assert_eq!(names(PartKind::Variable), ["coins", "door", "hero"]);
    assert_eq!(names(PartKind::Person), ["you", "miller"]);
    assert_eq!(names(PartKind::Container), [""; 0]);
    assert_eq!(story.label(PartKind::Ending, "dawn").unwrap(), "Dawn");
    let unknown = story.label(PartKind::Place, "mil").unwrap_err().to_string();
    assert_eq!(unknown, "no place `mil`; did you mean `mill`?");
}

#[test]
fn each_change_of_a_variable_is_told_once() {
    let mut story = Story::new(&mill(), 1);
    assert_eq!(story.take_changes().len(), 3);
    story.set_variable("hero", 1).unwrap();
    story.set_variable("hero", 0).unwrap();
    story.set_variable("coins", 6).unwrap();
    let changes = story.take_changes().into_iter();
    let changes = changes.map(|it| format!("{} {} {} {}", it.name, it.was, it.value, it.text));
    assert_eq!(Vec::from_iter(changes), ["coins 0 6 6", "door 0 1 open"]);
    assert_eq!(story.take_changes(), []);
}

#[test]
fn a_games_trace_is_replayed_by_the_program_in_either_form() {
    let desk = Desk::new();
    desk.write("mill.plot", MILL);
    let mut story = at_the_mill(&mill());
    for is_restored in [false, true] {
        let mut story = story.clone();
        if is_restored {
            story = Story::restore(story.plot(), story.save().unwrap()).unwrap();
        }
        story.set_variable("coins", 7).unwrap();
        story.choose("sell").unwrap();
        story.advance(minutes(600)).unwrap();
        desk.write("game.trace.xml", story.trace().unwrap());
        assert_eq!(
            desk.petriplot(&["fmt", "game.trace.xml", "-o", "game.trace.plot", "--force"]).status,
            0
        );
        for file in ["game.trace.xml", "game.trace.plot"] {
            let run = desk.petriplot(&["run", "--replay", file]);
            assert_eq!((run.status, &*run.err), (0, ""));
            for line in
                ["> game: coins = 7", "The door is open", "You counted 8 coins.", "The end: Dawn"]
            {
                assert!(run.out.contains(line), "{}", run.out);
            }
        }
    }
    story.advance(minutes(600)).unwrap();
    let over = Story::restore(story.plot(), story.save().unwrap()).unwrap();
    assert!(matches!(over.trace(), Err(StoryError::Refused(_))));
}

#[test]
fn a_stored_trace_that_sets_a_variable_still_passes() {
    let run = petriplot(&["test", "tests/formats/2/language/game.trace.xml"]);
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn why_not_points_to_the_draft_if_that_is_there() {
    let (draft, last) =
        (include_str!("../../plots/pub.xml"), include_str!("../../plots/pub.final.xml"));
    let lines_of = |files: &[(&str, &str)], action| {
        let plot = Loader::new()
            .files(MemoryFiles::from_iter(files.iter().copied()))
            .load("pub.final.xml");
        let reasons = Story::new(&plot.unwrap(), 1).why_not(Subject::Action(action)).unwrap();
        let mut places =
            Vec::from_iter(reasons.iter().map(|it| it.split_once(": ").unwrap().0.to_owned()));
        places.sort();
        places.dedup();
        places
    };
    let place =
        |text| format!("pub.xml:{}", 1 + draft.lines().position(|it| it.contains(text)).unwrap());
    let both = [("pub.final.xml", last), ("pub.xml", draft)];
    // An event and its time-out stand for the age that they have replaced.
    assert_eq!(lines_of(&both, "start-parking"), [place(r#"state="arriving" age="30m""#)]);
    let buying = lines_of(&both, "buy-puppet");
    assert!(buying.contains(&place(r#"<will name="buy"/>"#)), "{buying:?}");
    assert!(buying.contains(&place(r#"<has in="theatre" state="parked"/>"#)), "{buying:?}");
    assert!(lines_of(&both[..1], "buy-puppet").iter().all(|it| it.starts_with("pub.final.xml:")));
}

#[test]
fn a_reloaded_story_keeps_its_place() {
    let mut story = at_the_mill(&mill());
    story.set_variable("coins", 3).unwrap();
    story.advance(minutes(10)).unwrap();
    let age = story.offers()[0].age;
    let edited = MILL.replace("Sell a sack", "Sell flour").replace("00:30", "00:40");
    assert_eq!(story.reload(&Plot::parse("mill.plot", edited).unwrap()).unwrap(), [""; 0]);
    let sell = story.offers().remove(0);
    assert_eq!((&*sell.text, sell.age, sell.time_left), ("Sell flour", age, Some(minutes(54))));
    assert_eq!((story.variable("coins").unwrap(), story.elapsed()), (3, minutes(15)));

    let narrowed = MILL.replace("0..30", "0..2").replace(">= 5", ">= 2");
    assert_eq!(story.reload(&Plot::parse("mill.plot", narrowed).unwrap()).unwrap().len(), 1);
    assert_eq!(story.variable("coins").unwrap(), 2);
}

#[test]
fn serve_reloads_its_file_and_goes_on_if_that_has_errors() {
    let desk = Desk::new();
    desk.write("mill.plot", MILL);
    let mut command = Command::new(env!("CARGO_BIN_EXE_petriplot"));
    command
        .arg("serve")
        .arg(desk.path("mill.plot"))
        .args(["--language", "tests/formats/2/language/pl.po"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    let mut responses = BufReader::new(output).lines();
    let mut call = move |request: Value| -> Value {
        writeln!(input, "{request}").unwrap();
        serde_json::from_str(&responses.next().unwrap().unwrap()).unwrap()
    };
    call(json!({"call": "set_variable", "name": "coins", "value": 3}));
    desk.write("mill.plot", MILL.replace("coins += 1", "cons += 1"));
    assert_eq!(call(json!({"call": "reload"}))["error"]["kind"], "bad_plot");
    desk.write("mill.plot", MILL.replace(">= 5", ">= 3"));
    assert_eq!(call(json!({"call": "reload"}))["result"], json!([]));
    assert_eq!(call(json!({"call": "variable_text", "name": "door"}))["result"], "otwarte");
    assert_eq!(call(json!({"call": "set_language"}))["error"]["kind"], "bad_call");
    assert_eq!(
        call(json!({"call": "set_language", "po": "?"}))["error"]["kind"],
        "bad_translation"
    );
    drop(call);
    assert!(server.wait().unwrap().success());
}
