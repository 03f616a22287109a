//! Troubles that users of other story tools have reported, and that we do not share.
//!
//! That the program, the library, C and WebAssembly tell the same story is held by
//! `.ci/checks/engines.sh`, since that needs more than Rust.

use std::time::Duration;

use petriplot::{Effect, Plot, Story, Subject};
use serde_json::json;

use crate::support::{Desk, files_in, petriplot};

const MINUTE: Duration = Duration::from_secs(60);

fn plot(inside: &str) -> Plot {
    Plot::parse("story.xml", format!("<plot version=\"1\">{inside}</plot>")).unwrap()
}

fn effects(story: &mut Story) -> Vec<Effect> {
    std::iter::from_fn(|| story.next_effect()).collect()
}

fn played_out(mut story: Story) -> Vec<Effect> {
    story.advance(MINUTE * 600).unwrap();
    effects(&mut story)
}

#[test]
fn one_command_covers_a_story_that_is_too_big_to_play_through() {
    let report = petriplot(&["simulate", "plots/pub-flawed.xml", "--runs=3000", "--seed=1"]).out;
    assert!(report.lines().any(|line| line.contains("ashes") && line.contains('%')), "{report}");
    assert!(report.contains("puppet-given") && !report.contains("enter-pub"), "{report}");
}

#[test]
fn the_door_that_locks_the_player_out_is_named() {
    let door = |name| {
        format!(
            r#"<will name="{name}"/><action name="open-{name}"><will name="{name}"/><take from="keys"/></action>"#
        )
    };
    let desk = Desk::with_plot(&format!(
        r#"<container name="keys"><token/></container>{}{}<ending name="out"><fired action="open-gate"/></ending>"#,
        door("gate"),
        door("closet")
    ));
    let report = desk.petriplot(&["check", "story.xml", "--json"]).json();
    assert_eq!(report["endings"]["out"]["verdict"], "attainable");
    assert_eq!(report["dead_end"]["fatal_actions"], json!(["open-closet"]));
}

#[test]
fn five_keys_where_six_are_needed_are_named_as_the_shortfall() {
    let desk = Desk::with_plot(
        r#"<will name="loot"/><container name="chests"><token count="5"/></container><container name="keys"/>
        <action name="loot"><will name="loot"/><take from="chests"/><put into="keys"/></action>
        <action name="unlock"><take from="keys" count="6"/></action><ending name="out"><fired action="unlock"/></ending>"#,
    );
    let check = desk.petriplot(&["check", "story.xml"]);
    let shortfall = "needs 6 tokens in `keys`; no play has more than 5";
    assert!(check.status == 1 && check.out.contains(shortfall), "{check:?}");
}

const KNOCK: &str =
    r#"<action name="knock" times="1"><time reached="uniform(5, 300)"/><say>Knock.</say></action>"#;
const OPEN: &str = r#"<will name="open"/><action name="open" times="1"><will name="open"/><say>Creak.</say></action>"#;

#[test]
fn a_save_means_the_same_after_choices_are_added_and_reordered() {
    let mut story = Story::new(&plot(&format!("{KNOCK}{OPEN}")), 5);
    story.advance(MINUTE * 2).unwrap();
    story.want("open").unwrap();
    let added = r#"<will name="hide"/><action name="hide" times="1"><will name="hide"/></action>"#;
    let patched = Story::restore(&plot(&format!("{added}{OPEN}{KNOCK}")), story.save().unwrap());
    let told = played_out(story);
    assert_eq!((told.len(), played_out(patched.unwrap())), (4, told));
}

#[test]
fn a_save_just_after_a_choice_loses_and_repeats_nothing() {
    let plot = plot(OPEN);
    let mut story = Story::new(&plot, 0);
    story.want("open").unwrap();
    let mut restored = Story::restore(&plot, story.save().unwrap()).unwrap();
    restored.advance(MINUTE).unwrap();
    assert_eq!(effects(&mut restored), played_out(story));
    assert_eq!(played_out(Story::restore(&plot, restored.save().unwrap()).unwrap()), []);
}

#[test]
fn like_waits_are_not_in_lockstep_even_over_consecutive_seeds() {
    const SEEDS: u64 = 2000;
    let plot = plot(
        &format!("{KNOCK}{}", KNOCK.replace("knock", "ring")).replace("<say>Knock.</say>", ""),
    );
    let times = |seed| {
        let mut times = [0.0; 2];
        for effect in played_out(Story::new(&plot, seed)) {
            let Effect::Fired { step, action, .. } = effect else { continue };
            // The mean and the deviation of that wait.
            times[usize::from(action == "ring")] = (f64::from(step) - 152.5) / 85.4;
        }
        times
    };
    let times: Vec<_> = (0..=SEEDS).map(times).collect();
    for (later, wait) in [(0, 1), (1, 0), (1, 1)] {
        let products = times.windows(2).map(|pair| pair[0][0] * pair[later][wait]);
        assert!(products.sum::<f64>().abs() < 4.0 * (SEEDS as f64).sqrt());
    }
}

#[test]
fn a_byte_order_mark_loads_and_gets_into_no_output() {
    let desk = Desk::new();
    desk.write("story.xml", format!("\u{FEFF}<plot version=\"1\">{KNOCK}</plot>"));
    for command in ["run", "flatten", "draw", "simulate"] {
        let output = desk.petriplot(&[command, "story.xml"]);
        assert!(output.status == 0 && !output.out.contains('\u{FEFF}'), "{output:?}");
    }
}

#[test]
fn three_uses_of_a_quest_have_their_own_tokens_and_timers() {
    let uses = ["a", "b", "c"].map(|name| format!(r#"<episode name="{name}" file="quest.xml"/>"#));
    let desk = Desk::with_plot(&uses.concat());
    desk.write(
        "quest.xml",
        r#"<plot version="1"><container name="fuse"><token/></container>
        <action name="bang"><take from="fuse" age="uniform(1, 500)"/></action></plot>"#,
    );
    let told = played_out(Story::new(&Plot::load(desk.path("story.xml")).unwrap(), 1));
    let steps: Vec<u32> = told.iter().map(Effect::step).collect();
    assert!(steps.len() == 3 && steps.is_sorted_by(|a, b| a < b), "{told:?}");
}

#[test]
fn a_plot_that_grows_for_ever_stops_at_a_limit_with_the_container_named() {
    let desk = Desk::with_plot(
        r#"<container name="heap"/><action name="pile"><put into="heap" count="1000000"/></action>"#,
    );
    for command in ["run", "simulate", "states"] {
        let output = desk.petriplot(&[command, "story.xml"]);
        assert!(output.status == 3 && (output.out + &output.err).contains("heap"), "{command}");
    }
}

#[test]
fn looking_ahead_delivers_no_effect() {
    let mut story = Story::new(&plot(&format!("{KNOCK}{OPEN}")), 0);
    let untouched = story.clone();
    assert_eq!(story.available_wills(), ["open"]);
    assert!(!story.why_not(Subject::Action("knock")).unwrap().is_empty());
    assert!(story.next_wake().is_some() && story.is_legal("open").unwrap());
    assert_eq!(effects(&mut story), []);
    assert_eq!(played_out(story), played_out(untouched));
}

fn net_with(arc: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "net.pnml",
        format!(
            r#"<pnml><net id="n"><place id="p"/><transition id="t"/>
            <arc id="out" source="t" target="p"/><arc id="in" source="p" target="t"{arc}</arc></net></pnml>"#
        ),
    );
    desk
}

#[test]
fn an_inhibitor_arc_is_read_or_refused_in_a_net_with_no_page() {
    let notations = [
        r#" type="inhibitor">"#,
        r#"><type value="inhibitor"/>"#,
        "><arctype><text>inhibitor</text></arctype>",
    ];
    for notation in notations {
        assert_eq!(
            net_with(notation).petriplot(&["states", "net.pnml", "--json"]).json()["states"],
            2
        );
    }
    let refused = net_with(r#" type="catalyst">"#).petriplot(&["states", "net.pnml"]);
    assert!(refused.status == 2 && refused.err.contains("catalyst"), "{refused:?}");
}

#[test]
fn what_we_write_reads_back_the_same() {
    let desk = Desk::new();
    let files =
        [files_in("plots", "pnfg"), files_in("plots/maps", "jucm"), files_in("tests/cases", "xml")];
    for file in files.concat() {
        let written = petriplot(&["import", &file]).out;
        desk.write("again.xml", &written);
        assert!(
            written.contains("<plot") && desk.petriplot(&["import", "again.xml"]).out == written,
            "{file}"
        );
    }
    let desk = net_with(r#" type="inhibitor">"#);
    desk.petriplot(&["export", "net.pnml", "--inhibitor-arcs", "-o", "again.pnml"]);
    assert_eq!(desk.petriplot(&["states", "again.pnml", "--json"]).json()["states"], 2);

    let desk = Desk::with_plot(KNOCK);
    assert_eq!(desk.petriplot(&["run", "story.xml", "--trace", "a.trace.xml"]).status, 0);
    assert_eq!(desk.petriplot(&["test", "a.trace.xml"]).status, 0);
}

#[test]
fn a_walkthrough_is_in_the_authors_names_and_clock_times() {
    let report = petriplot(&["check", "plots/first.xml"]).out;
    assert!(
        report.lines().any(|it| it.contains("08:05") && it.contains("ferry-docks")),
        "{report}"
    );
}
