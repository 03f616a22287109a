//! What each command promises a script or an author.

use crate::support::{Desk, petriplot};

#[test]
fn a_new_plot_is_sound_and_never_replaces_a_file() {
    let desk = Desk::new();
    assert_eq!(desk.petriplot(&["new", "r&d.xml"]).status, 0);
    let check = desk.petriplot(&["check", "r&d.xml", "--strict"]);
    assert_eq!((check.status, check.err.as_str()), (0, ""));
    assert!(check.out.starts_with("r&d: "), "{check:?}");

    assert!(desk.petriplot(&["new", "a b.xml"]).out.contains("petriplot play 'a b.xml'"));

    desk.write("mine.xml", "a day's work");
    assert_eq!(desk.petriplot(&["new", "mine.xml"]).status, 2);
    assert_eq!(desk.read("mine.xml"), "a day's work");
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let on = |threads| {
        petriplot(&[
            "simulate",
            "plots/pub.xml",
            "--runs=5000",
            "--seed=7",
            "--json",
            "--threads",
            threads,
        ])
    };
    let (one, three) = (on("1"), on("3"));
    assert_eq!(one.out, three.out);
    assert_eq!((&one.json()["runs"], &one.json()["seed"]), (&5000.into(), &7.into()));
}

#[test]
fn a_search_that_gives_up_says_unknown_and_names_what_grows() {
    let desk = Desk::with_plot(
        r#"<will name="dig"/><container name="heap"/><container name="gold"/>
        <action name="dig"><will name="dig"/><put into="heap"/></action>
        <action name="sift"><take from="heap" count="4000000000"/><put into="gold"/></action>
        <ending name="rich"><has in="gold"/></ending>"#,
    );
    let check = desk.petriplot(&["check", "story.xml", "--memory-limit", "1M", "--json"]);
    let report = check.json();
    assert_eq!(
        (check.status, &report["limit"], &report["growing"]),
        (3, &"memory".into(), &"heap".into())
    );
    assert_eq!(report["endings"]["rich"]["verdict"], "unknown");
    assert_eq!(report["actions"]["dig"]["verdict"], "attainable");
}
