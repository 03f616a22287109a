//! What a C program cannot bring about. `tests/engines` tries the rest from C itself.

use std::mem::MaybeUninit;

use super::calls::petriplot_advance;
use super::handles::{Plot, petriplot_free_story, petriplot_start, with};
use super::status::{Status, petriplot_error};

#[test]
fn a_panic_becomes_a_status_and_the_story_takes_no_more_calls() {
    let plot = Plot(crate::Plot::parse("empty.xml", "<plot version='1'/>").unwrap());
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
