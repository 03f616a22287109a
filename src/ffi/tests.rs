//! What a C program cannot bring about, and people. `tests/engines` tries the rest from C itself.

use std::mem::MaybeUninit;

use super::calls::petriplot_advance;
use super::handles::{Plot, petriplot_free_story, petriplot_start, with};
use super::people::{petriplot_choices, petriplot_choose, petriplot_whereabouts};
use super::pointers::Loans;
use super::status::{Status, petriplot_error};

#[test]
fn a_panic_becomes_a_status_and_the_story_takes_no_more_calls() {
    let plot = Plot::new(crate::Plot::parse("empty.xml", "<plot version='1'/>").unwrap());
    let mut story = MaybeUninit::uninit();
    assert_eq!(petriplot_start(Some(&plot), 0, Some(&mut story)), Status::Ok);
    // SAFETY: the call has succeeded.
    let mut story = unsafe { story.assume_init() };
    assert_eq!(petriplot_advance(story.as_deref_mut(), 1.0), Status::Ok);

    assert_eq!(with(story.as_deref_mut(), |_| panic!("on purpose")), Status::Internal);
    assert_eq!(petriplot_error().read("it").ok(), Some("a bug in petriplot: on purpose"));
    assert_eq!(petriplot_advance(story.as_deref_mut(), 1.0), Status::Internal);
    petriplot_free_story(story);
}

#[test]
fn a_choice_is_picked_and_takes_its_person_away() {
    let xml = "<plot version='2'><places names='inn mill' apart='5m'/><person name='you' at='inn' played='true'/></plot>";
    let (plot, mut loans) =
        (Plot::new(crate::Plot::parse("walk.xml", xml).unwrap()), Loans::default());
    let (mut story, mut choices, mut you) =
        (MaybeUninit::uninit(), MaybeUninit::uninit(), MaybeUninit::uninit());
    assert_eq!(petriplot_start(Some(&plot), 0, Some(&mut story)), Status::Ok);
    // SAFETY: the call has succeeded.
    let mut story = unsafe { story.assume_init() };
    assert_eq!(petriplot_choices(story.as_deref_mut(), Some(&mut choices)), Status::Ok);
    // SAFETY: as above.
    assert_eq!(unsafe { choices.assume_init() }.pairs().ok().unwrap(), [("go-mill", "Go to mill")]);
    assert_eq!(petriplot_choose(story.as_deref_mut(), loans.text("go-inn")), Status::Refused);
    assert_eq!(petriplot_choose(story.as_deref_mut(), loans.text("go-mill")), Status::Ok);
    assert_eq!(petriplot_advance(story.as_deref_mut(), 1.0), Status::Ok);
    assert_eq!(
        petriplot_whereabouts(story.as_deref_mut(), loans.text("you"), Some(&mut you)),
        Status::Ok
    );
    // SAFETY: as above.
    let you = unsafe { you.assume_init() };
    assert_eq!((you.place.read("it").ok(), you.walking, you.until), (Some("mill"), true, 5));
    petriplot_free_story(story);
}
