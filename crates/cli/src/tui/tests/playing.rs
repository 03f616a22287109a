//! Time, wills, luck, questions and the outlook.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{Author, STRANGER};

const FORK: &str = r#"<container name="road"><token/></container>
    <action name="left" weight="1000"><take from="road" age="3m"/><say>Left.</say></action>
    <action name="right"><take from="road" age="3m"/><say>Right.</say></action>
    <ending name="town"><fired action="left"/></ending>
    <ending name="wood"><fired action="right"/></ending>"#;

#[test]
fn the_clock_runs_pauses_steps_and_changes_speed() {
    let mut author = Author::of(STRANGER);
    let mut after_a_second = |keys| {
        author.types(keys).app.tick(Duration::from_secs(1));
        author.wait().time()
    };
    let times = ["", " ", " ", ".", "- ", "++", "?"].map(&mut after_a_second);
    assert_eq!(times, ["21:00", "21:02", "21:02", "21:03", "21:04", "21:09", "21:09"]);
}

#[test]
fn what_is_due_is_what_then_happens() {
    let mut author = Author::of(STRANGER);
    author.sees("21:07 stranger-knocks").sees("21:17 stranger-gives-up").types("n");
    assert_eq!(author.story(), ["21:07 stranger-knocks"]);
    author.types("ggives⏎").sees("The end: alone");
    assert_eq!(author.story(), ["21:07 stranger-knocks", "21:17 stranger-gives-up"]);
}

#[test]
fn an_esc_is_not_lost_when_the_next_key_comes_with_it() {
    let mut author = Author::of(STRANGER);
    author.types("/").app.press(KeyEvent::new(KeyCode::Char('n'), KeyModifiers::ALT));
    author.wait().misses("found").sees("Someone knocks");
}

#[test]
fn a_will_stays_on_until_it_acts_or_is_withdrawn() {
    let mut author = Author::of(STRANGER);
    author
        .sees("1 [-] Open the door     needs knocking")
        .types("1")
        .sees("1 [x] Open")
        .sees("It stays on until it can act");
    author.types("1n").sees("1 [ ] Open").types("1.").sees("A stranger steps in").misses("[x]");
}

#[test]
fn why_not_gives_each_test_with_its_line_and_changes_nothing() {
    let mut author = Author::of(STRANGER);
    author.types("1nn../hide-s⏎").sees("`hide-stranger` cannot fire now");
    let screen = author.screen();
    let line = screen.lines().find(|it| it.contains("is 3m old, needs 10m")).expect(&screen);
    assert!(line.starts_with('✗') && line.ends_with("line 32"), "{line}");
    author.types("←←↓→→⌫⎋⇥⇥↓⇥⇥⎋2e");
    assert_eq!(author.story(), Author::of(STRANGER).types("1nn..2e").story());
}

#[test]
fn a_rewind_keeps_the_luck_and_can_be_undone() {
    let mut author = Author::of(STRANGER);
    let first = author.types("n1ne").sees("The end: caught").story();
    author.clicks("Riders have").types("⏎").sees("Back at").misses("Riders have");
    assert_eq!(author.types("u").story(), first);
    author.types("bb").sees("Back at 21:08").types("2e").sees("The end: saved");
    assert_eq!(author.story().last(), first.last());
}

#[test]
fn forced_luck_comes_about_and_is_marked() {
    let mut author = Author::of(STRANGER);
    author.types("f21:05⏎n").sees("forced: the wait of");
    assert_eq!(author.story(), ["21:05 stranger-knocks"]);

    let mut author = Author::of_parts(FORK);
    author.types("f").sees("`right` wins against `left` at 00:03");
    author.types("⏎e").sees("forced: `right` wins").sees("The end: wood");
}

#[test]
fn an_outcome_can_be_forced_and_its_bag_is_not_shown() {
    let mut author = Author::of_parts(
        r#"<action name="brawl" times="1"><time reached="2"/>
          <outcome name="fire" p="0.1%"/><outcome name="calm"/></action>
        <ending name="ashes"><fired action="brawl.fire"/></ending>"#,
    );
    author.misses("brawl.odds").types("/brawl⏎").sees("outcome▸").misses("brawl.odds");
    author
        .types("⎋f")
        .sees("`brawl` comes out as `fire` at 00:02")
        .types("⏎e")
        .sees("The end: ashes");
    let test = author.types("t⏎").read("story-ashes.test.xml");
    assert_eq!(test.matches("<outcome").count(), 1);
    assert!(test.contains(r#"<outcome at="00:02" action="brawl" is="fire" forced="true"/>"#));
}

#[test]
fn an_ask_waits_for_its_answer() {
    let mut author =
        Author::of_parts(&format!(r#"{FORK}<conflict between="left right" resolve="ask"/>"#));
    author.types("e").sees("1 left").sees("2 right").types("⎋").sees("waiting for your answer");
    assert_eq!(author.time(), "00:03");
    author.types("⏎2").sees("you pick: right").sees("The end: wood");
    author.types("b.1e").sees("The end: town");
}

#[test]
fn a_lost_ending_is_told_at_the_step_that_lost_it() {
    let mut author = Author::of(STRANGER);
    author.types("n").misses("lost").types("1....").sees("21:08 ! the ending `alone` is lost");
    author.sees("✗ alone").sees("✓ saved").types("bbb").misses("lost");
}

#[test]
fn the_hints_lead_to_their_ending() {
    let mut author = Author::of(STRANGER);
    author.types("hsaved⏎n").sees("Hint: “Open the door”, now").types("1.");
    author
        .sees("Hint: “Hide him” is next")
        .sees("may lose it")
        .types("2n")
        .sees("needs no more wills");
    author.types("e").sees("The end: saved");
}

#[test]
fn the_odds_are_those_of_the_present_state() {
    let mut author = Author::of_parts(&FORK.replace("1000", "3"));
    let town = |author: &mut Author| author.app.outlook.endings[0].odds[0].unwrap();
    assert!((town(&mut author) - 0.75).abs() < 0.04);
    assert_eq!(town(author.types("fright wins⏎")), 0.0);

    // The random player has ten steps to open the door in, each with a chance of a tenth.
    let mut author = Author::of(STRANGER);
    for (keys, steps_left) in [("", 9.5), ("n.....", 4.5)] {
        let [as_is, random] = author.types(keys).app.outlook.endings[2].odds.map(Option::unwrap);
        assert!(as_is == 1.0 && (random - libm::pow(0.9, steps_left)).abs() < 0.04, "{random}");
    }
}

#[test]
fn the_net_is_walked_by_keys_and_by_clicks() {
    let mut author = Author::of(STRANGER);
    author.types("/footp⏎").sees("[let-in]").sees("[riders-come]").misses("ending saved");
    author.types("→→").sees("ending saved").types("⌫").misses("ending saved");
    author.clicks("[let-in]").sees("will open");
}

#[test]
fn the_mouse_works_wills_and_the_keys_at_the_bottom() {
    let mut author = Author::of(STRANGER);
    author.clicks("n next").clicks("[ ] Open").clicks("n next").sees("A stranger steps in");
    author.clicks("Hide him").sees("“Hide him” can do nothing now").clicks("q quit");
    assert!(author.app.is_done);
}

#[test]
fn a_plot_that_fires_and_grows_for_ever_answers_keys_between_slices() {
    let mut author = Author::hasty(
        r#"<plot version="1"><container name="heap"/><container name="gold"/>
        <action name="dig"><put into="heap" count="3"/></action>
        <action name="sift"><take from="heap" age="uniform(1m, 9m)"/></action>
        <ending name="rich"><has in="gold"/></ending></plot>"#,
    );
    author.press('e');
    author.app.tick(Duration::ZERO);
    author.sees("Esc stops").press('⎋');
    let stopped = author.time();
    author.app.tick(Duration::from_secs(1));
    assert!(author.time() == stopped && stopped != "00:00" && !author.app.is_busy());
}

#[test]
fn the_last_of_400_actions_and_40_wills_are_a_search_away() {
    let wills = (0..40).map(|n| format!(r#"<will name="wish-{n}"/>"#));
    let actions = (0..400).map(|n| {
        let (will, time) = (n % 40, n / 40);
        format!(
            r#"<action name="deed-{n}" times="1"><will name="wish-{will}"/><time reached="{time}"/></action>"#
        )
    });
    let mut author = Author::of_parts(&wills.chain(actions).collect::<String>());
    author.sees("/40").types("/wish-39⏎⏎⎋.");
    assert_eq!(author.story(), ["00:00 deed-39"]);
    author.types("/deed-399⏎").sees("it is 00:01, needs 00:09");
}

#[test]
fn the_last_of_many_endings_comes_into_view_when_it_is_reached() {
    let ending = |n| format!(r#"<ending name="end-{n}"><time reached="{}"/></ending>"#, 40 - n);
    Author::of_parts(&(0..40).map(ending).collect::<String>()).types("e").sees("★ end-39");
}
