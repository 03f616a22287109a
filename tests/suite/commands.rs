//! What each command promises a script or an author.

use crate::support::Desk;

#[test]
fn a_new_plot_is_sound_and_never_replaces_a_file() {
    let desk = Desk::new();
    assert_eq!(desk.petriplot(&["new", "r&d.xml"]).status, 0);
    let check = desk.petriplot(&["check", "r&d.xml", "--strict"]);
    assert_eq!((check.status, check.err.as_str()), (0, ""));
    assert!(check.out.starts_with("r&d: "), "{check:?}");

    desk.write("mine.xml", "a day's work");
    assert_eq!(desk.petriplot(&["new", "mine.xml"]).status, 2);
    assert_eq!(desk.read("mine.xml"), "a day's work");
}
