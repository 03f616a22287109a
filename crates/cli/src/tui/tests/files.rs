//! Reloading, saving and replaying.

use super::{Author, STRANGER};
use crate::tui::handover::Handover;

#[test]
fn a_save_replays_the_wills_and_names_the_first_difference() {
    let mut author =
        Author::of(&STRANGER.replace(r#""inside" age="10m""#, r#""inside" age="20m""#));
    let before =
        author.sees("no play reaches the ending").types("n12e").sees("The end: caught").story();
    author.edits(r#"age="20m""#, r#"age="10m""#).sees("The end: saved");
    author.sees("First difference: `hide-stranger` now comes at 21:18");
    let others: Vec<_> = author.story().into_iter().filter(|it| !it.contains("hide")).collect();
    assert_eq!(others, before);
}

#[test]
fn a_new_rule_with_luck_of_its_own_leaves_the_rest_alone() {
    let mut author = Author::of(STRANGER);
    let before = author.types("1e").story();
    let owl = r#"<action name="owl" times="1"><time reached="uniform(21:01, 21:04)"/></action>"#;
    author.edits(
        "<container name=\"footprints\"/>",
        &format!("{owl}<container name=\"footprints\"/>"),
    );
    assert_eq!(author.story()[1..], before);
    author.edits("Someone knocks", "A fist hammers").sees("says something else");
    author.edits("<!-- The", "<!-- A").sees("The story so far is the same");
}

#[test]
fn a_broken_file_shows_its_errors_and_keeps_the_last_good_plot() {
    let mut author = Author::of(STRANGER);
    author.types("1n").edits(r#"into="footprints""#, r#"into="footprnts""#);
    author.sees("story.xml:23").sees("did you mean `footprints`?").types("o");
    assert!(matches!(author.app.handover, Some(Handover::Editor { line: 23, .. })));
    author.types("n").sees("1 error (x)").sees("A stranger steps in");
    author.edits("footprnts", "footprints").misses("error").sees("is the same");
}

#[test]
fn a_will_that_an_edit_drops_is_named_and_comes_back_with_it() {
    let mut author = Author::of(STRANGER);
    let before = author.types("12e").story();
    author
        .edits(r#"name="hide""#, r#"name="stow""#)
        .sees("the plot has no will `hide`")
        .sees("The end: caught");
    assert_eq!(author.edits(r#"name="stow""#, r#"name="hide""#).story(), before);
}

#[test]
fn the_editor_opens_at_the_test_that_is_false() {
    let mut author = Author::of(STRANGER);
    author.types("12nn/hide-s⏎o");
    assert!(matches!(author.app.handover, Some(Handover::Editor { line: 32, .. })));
}

#[test]
fn a_saved_test_passes_until_the_story_changes() {
    let mut author = Author::of(STRANGER);
    author.types("12et").sees("story-saved.test.xml").types("⏎").sees("Saved");
    let difference = |author: &mut Author| {
        let test = author.trace("story-saved.test.xml");
        test.first_difference(author.app.net()).unwrap().map(|it| it.message)
    };
    assert_eq!(difference(&mut author), None);
    assert_eq!(
        difference(author.edits(r#""inside" age="10m""#, r#""inside" age="11m""#)).unwrap(),
        "expected `hide-stranger` to fire at 21:18, but it comes at 21:19"
    );
}

#[test]
fn a_file_is_replaced_only_when_asked_twice() {
    let mut author = Author::of(STRANGER);
    let first = author.types("nsmine⏎").read("mine.trace.xml");
    author.types("esmine⏎").sees("That file exists");
    assert_eq!(author.read("mine.trace.xml"), first);
    assert!(author.types("⏎").read("mine.trace.xml").contains("<ends"));
}

#[test]
fn a_trace_is_followed_until_the_author_makes_a_move() {
    let mut author = Author::of(STRANGER);
    let story = author.types("f21:05⏎1es⏎").story();
    let trace = author.trace("story-caught.trace.xml");
    let mut other = Author::of(STRANGER);
    other.app.follow(&trace);
    assert_eq!(other.types("").sees("following a trace").types("e").story(), story);
    other.types("b").sees("following a trace").types("2").misses("following a trace");
    other.types("e").sees("The end: saved");
}

#[test]
fn a_test_that_would_expect_nothing_is_not_saved() {
    let mut author = Author::of(STRANGER);
    author.types("1t⏎").sees("Not saved: nothing has fired");
    assert!(!author.folder.path().join("story-play.test.xml").exists());
}
