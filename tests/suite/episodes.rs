//! Plots of several files: what they share, how episodes start and stop, and `flatten`.

use std::time::Duration;

use petriplot::{Effect, Plot, Story};
use serde_json::Value;

use crate::support::{Desk, petriplot};

/// `story.xml`, and other plots by the stems of their names.
fn desk(story: &str, others: &[(&str, &str)]) -> Desk {
    let desk = Desk::with_plot(story);
    for (stem, inside) in others {
        desk.write(&format!("{stem}.xml"), format!("<plot version=\"1\">{inside}</plot>"));
    }
    desk
}

/// What is said in a story without luck, as `step text`. The flat file must say the same.
fn told(desk: &Desk) -> Vec<String> {
    let tell = |plot: Plot| {
        let mut story = Story::new(&plot, 1);
        story.advance(Duration::from_mins(40)).unwrap();
        let said = std::iter::from_fn(|| story.next_effect()).filter_map(|effect| match effect {
            Effect::Say { step, text, .. } => Some(format!("{step} {text}")),
            _ => None,
        });
        said.collect::<Vec<_>>()
    };
    let flat = desk.petriplot(&["flatten", "story.xml"]);
    assert_eq!((flat.status, flat.err.as_str()), (0, ""));
    let whole = tell(Plot::load(desk.path("story.xml")).unwrap());
    assert_eq!(tell(Plot::parse("flat.xml", &flat.out).unwrap()), whole);
    whole
}

fn odds(desk: &Desk, more: &[&str]) -> Value {
    let run = desk.petriplot(&[&["odds", "story.xml", "--json"], more].concat());
    assert_eq!(run.status, 0, "{run:?}");
    run.json()["endings"].clone()
}

const EGG: (&str, &str) = (
    "egg",
    r#"<parameter name="boil" default="3"/><parameter name="who" default="it"/>
       <container name="pot"><token/></container>
       <action name="boil"><take from="pot" age="$boil"/><say>$who boils</say></action>
       <ending name="done"><fired action="boil"/><say>$who is done</say></ending>"#,
);

#[test]
fn each_use_has_its_own_values_tokens_and_timers() {
    let story = r#"
      <episode name="soft" file="egg.xml"><with parameter="who">The soft one</with></episode>
      <episode name="hard" file="egg.xml"><with parameter="boil" value="7"/></episode>
      <action name="next" times="1"><ended episode="soft" age="2"/><start episode="hard"/></action>
      <action name="eat" times="1"><ended episode="hard" ending="done"/><say>eaten</say></action>"#;
    assert_eq!(
        told(&desk(story, &[EGG])),
        [
            "3 The soft one boils",
            "3 The soft one is done",
            "12 it boils",
            "12 it is done",
            "13 eaten"
        ]
    );
}

#[test]
fn cancelling_stops_all_that_is_inside_and_for_good() {
    let meal = r#"<episode name="egg" file="egg.xml"/>
      <action name="stir"><time before="9"/><say>stir</say></action>"#;
    let story = r#"<episode name="meal" file="meal.xml"/>
      <action name="cook"><start episode="meal"/><time reached="1"/></action>
      <action name="bored"><running episode="meal.egg" age="2"/><cancel episode="meal"/></action>
      <action name="sigh" times="1">
        <ended episode="meal" ending="cancelled"/><not><running episode="meal.egg"/></not><say>sigh</say>
      </action>"#;
    assert_eq!(told(&desk(story, &[("meal", meal), EGG])), ["2 stir", "3 stir", "4 sigh"]);
}

#[test]
fn an_episode_that_repeats_starts_afresh() {
    let meal = r#"<episode name="egg" file="egg.xml"/><variable name="bells" max="5"/>
      <action name="ring" times="1">
        <set variable="bells" to="bells + 1"/><when test="bells == 1"><say>ring</say></when>
      </action>
      <ending name="fed"><ended episode="egg"/></ending>"#;
    let story = r#"<episode name="a-meal" file="meal.xml" repeats="true"/>
      <action name="cook"><time before="7"/><start episode="a-meal"/></action>"#;
    assert_eq!(
        told(&desk(story, &[("meal", meal), EGG])),
        ["1 ring", "3 it boils", "3 it is done", "5 ring", "7 it boils", "7 it is done"]
    );
}

#[test]
fn a_duration_counts_from_the_episodes_start_and_a_time_does_not() {
    let nap = r#"<action name="snore"><time reached="2"/><say>snore</say></action>
      <action name="chime" times="1"><time reached="00:11"/><say>chime</say></action>
      <ending name="wakes"><time reached="4"/><say>wakes</say></ending>
      <ending name="too-late"><fired action="snore" times="2"/><say>too late</say></ending>"#;
    let story = r#"<episode name="nap" file="nap.xml"/>
      <action name="doze" times="1"><time reached="10"/><start episode="nap"/></action>"#;
    assert_eq!(
        told(&desk(story, &[("nap", nap)])),
        ["11 chime", "12 snore", "13 snore", "13 wakes"]
    );
}

#[test]
fn a_never_sees_the_state_that_its_episode_stops_in() {
    let duel = r#"<will name="strike" shared="true"/><variable name="hp" max="3" initial="1"/>
      <action name="kill" times="1"><will name="strike"/><set variable="hp" to="hp - 1"/></action>
      <never name="wins-dead"><fired action="kill"/><if test="hp == 0"/></never>"#;
    let won = r#"<ending name="won"><fired action="kill"/></ending>"#;
    let heal = r#"<action name="heal" instant="true"><if test="hp == 0"/><set variable="hp" to="1"/></action>"#;
    let flee = r#"<action name="flee"><will name="strike"/><cancel episode="duel"/></action>"#;
    for (inner, outer, verdict) in [
        (won, "", "broken"),
        ("", flee, "broken"),
        (&format!("{won}{heal}"), "", "holds"),
        (heal, flee, "holds"),
    ] {
        let story =
            format!(r#"<will name="strike"/><episode name="duel" file="duel.xml"/>{outer}"#);
        let desk = desk(&story, &[("duel", &format!("{duel}{inner}"))]);
        desk.write("flat.xml", desk.petriplot(&["flatten", "story.xml"]).out);
        for file in ["story.xml", "flat.xml"] {
            let report = desk.petriplot(&["check", file, "--json"]).json();
            assert_eq!(report["nevers"]["duel.wins-dead"]["verdict"], verdict, "{inner}{outer}");
        }
    }
}

#[test]
fn a_timed_ending_takes_no_turn_from_the_player_or_from_another_action() {
    let night = r#"<will name="wait"/><action name="wait"><will name="wait"/></action>
      <ending name="dawn"><time reached="2" before="3"/></ending>"#;
    let story = r#"<episode name="night" file="night.xml"/><action name="tick"><time before="9"/></action>
      <ending name="done"><ended episode="night"/></ending>"#;
    for way in [r#"turns="true""#, r#"firing="one""#] {
        let desk = Desk::new();
        for (file, inside) in [("night.xml", night), ("story.xml", story)] {
            desk.write(file, format!(r#"<plot version="1" {way}>{inside}</plot>"#));
        }
        let report = desk.petriplot(&["check", "story.xml", "--json"]).json();
        assert_eq!(report["endings"]["done"]["steps"], 2);
        assert_eq!(odds(&desk, &[])["done"]["probability"], 1.0);
    }
}

#[test]
fn a_parent_can_fetch_what_an_episode_has_left() {
    let jail = r#"<container name="street" shared="true"/><container name="cell"/>
      <action name="arrest"><move from="street" to="cell"/></action>
      <ending name="locked"><has in="cell"/></ending>"#;
    let story = r#"<container name="street"><token token="ann"/></container>
      <episode name="jail" file="jail.xml"/>
      <action name="free"><move from="jail.cell" token="ann" to="street"/><say>free</say></action>"#;
    assert_eq!(told(&desk(story, &[("jail", jail)])), ["1 free"]);
}

#[test]
fn what_is_shared_is_the_parents_and_the_rest_is_apart() {
    let thief = r#"<colour name="mood" states="calm"/><wait name="dusk" lasts="1" shared="true"/>
      <variable name="purse" max="9" initial="1" shared="true"/><variable name="loot" max="9"/>
      <container name="den"><token state="calm"/></container>
      <container name="road" shared="true"><token count="5"/><generate><put/></generate></container>
      <action name="rob">
        <time reached="dusk"/><take from="road"/><take from="den"/>
        <set variable="purse" to="purse - 2"/><set variable="loot" to="loot + 2"/>
      </action>"#;
    let story = r#"<colour name="mood" states="calm wild"/><wait name="dusk" lasts="6"/>
      <variable name="gold" max="9" initial="9"/>
      <container name="road"><token state="calm"/><token state="wild"/></container>
      <episode name="a-1" file="thief.xml"><connect variable="purse" to="gold"/></episode>
      <episode name="b" file="thief.xml"><connect variable="purse" to="gold"/></episode>
      <action name="cry" times="1">
        <if test="gold == 5 and a_1.loot == 2 and b.loot == 2"/><lacks in="road"/><say>robbed</say>
      </action>"#;
    assert_eq!(told(&desk(story, &[("thief", thief)])), ["7 robbed"]);
}

#[test]
fn the_order_of_episodes_does_not_change_the_odds() {
    let runner = r#"<parameter name="weight" default="1"/>
      <container name="cup" shared="true"/><container name="bun" shared="true"/>
      <action name="snatch" instant="true"><take from="bun"/></action>
      <action name="win" weight="$weight"><take from="cup"/></action>"#;
    let [a, b] = ["a", "b"].map(|name| format!(r#"<episode name="{name}" file="runner.xml"/>"#));
    for episodes in [format!("{a}{b}"), format!("{b}{a}")] {
        let story = format!(
            r#"{episodes}<container name="cup"><token/></container>
            <container name="bun"><token/></container>
            <ending name="both"><fired action="a.win"/><fired action="a.snatch"/></ending>"#
        );
        let odds = odds(&desk(&story, &[("runner", runner)]), &["--set", "a.weight=3"]);
        assert_eq!(odds["both"]["probability"], 0.75);
    }
}

#[test]
fn a_flat_file_has_the_same_luck() {
    for file in ["plots/valley/valley.xml", "plots/two-plots/pub.xml"] {
        let flat = petriplot(&["flatten", file]);
        assert_eq!(flat.err, "");
        let plots = [Plot::load(file).unwrap(), Plot::parse("flat.xml", &flat.out).unwrap()];
        for seed in 0..10 {
            let [whole, flat] = plots.each_ref().map(|plot| {
                let mut story = Story::new(plot, seed);
                story.want("help").unwrap();
                story.advance(Duration::from_hours(16)).unwrap();
                assert!(story.ending().is_some());
                Vec::from_iter(std::iter::from_fn(|| story.next_effect()))
            });
            assert_eq!(whole, flat);
        }
    }
}

#[test]
fn a_save_outlasts_the_renaming_of_an_episode() {
    let dice = r#"<container name="cup"><token/></container><variable name="thrown" max="1"/>
      <will name="throw it"/>
      <action name="throw" times="1">
        <set variable="thrown" to="1"/><outcome name="odd"/><outcome name="even"/>
      </action>
      <action name="rest"><take from="cup" age="5"/><will name="throw it"/></action>
      <ending name="over"><if test="thrown"/><fired action="rest"/></ending>"#;
    let plot = |episode: &str, name: &str| {
        let story = format!(
            r#"<episode {episode} file="dice.xml"/><ending name="end"><ended episode="{name}"/></ending>"#
        );
        let desk = desk(&story, &[("dice", dice)]);
        Plot::load(desk.path("story.xml")).unwrap()
    };
    let mut story = Story::new(&plot(r#"name="a-1""#, "a-1"), 1);
    story.want("a-1.throw it").unwrap();
    story.advance(Duration::from_mins(3)).unwrap();
    let patched = plot(r#"name="b" was="a-1""#, "b");
    let mut story = Story::restore(&patched, story.save().unwrap()).unwrap();
    story.advance(Duration::from_mins(4)).unwrap();
    assert_eq!(story.ending(), Some("end"));
}

#[test]
fn a_slip_is_one_error_at_the_line_that_caused_it() {
    let shop = r#"<colour name="ware" states="new old" shared="true"/>
      <container name="shelf" colour="ware" shared="true"/><container name="till"/>
      <variable name="gold" max="9" shared="true"/>"#;
    let files = [
        EGG,
        ("shop", shop),
        ("loop", "\n<episode name=\"again\" file=\"story.xml\"/>"),
        ("nosy", "\n\n<action name=\"a\"><take from=\"shelf\"/></action>"),
        ("lucky", r#"<ending name="e"><chance p="0.5"/></ending>"#),
        ("needy", r#"<parameter name="n"/><will name="$n"/>"#),
    ];
    let own = r#"<colour name="ware" states="new old"/><colour name="odd" states="new"/>
      <container name="shelf" colour="ware"/><container name="box"/>
      <variable name="gold" max="9"/><variable name="debt" max="5"/>"#
        .replace('\n', "");
    let of = |file: &str, inside: &str| {
        format!(r#"<episode name="e" file="{file}.xml">{inside}</episode>"#)
    };
    let shop = |connect: &str| of("shop", &format!("\n<connect {connect}/>"));
    let egg = |rest: &str| of("egg", "") + "\n" + rest;
    for (story, place, message) in [
        (of("eg", ""), "story.xml:1", "did you mean `egg.xml`?"),
        (of("loop", ""), "loop.xml:2", "story.xml uses loop.xml uses story.xml"),
        (
            of("nosy", "") + &of("nosy", "").replace("\"e\"", "\"f\""),
            "nosy.xml:3",
            "no container `shelf`",
        ),
        (of("lucky", ""), "lucky.xml:1", "an ending cannot test a chance"),
        (of("needy", ""), "story.xml:1", "the parameter `n` has no value"),
        (of("egg", "\n<with parameter=\"boil\" value=\"soon\"/>"), "story.xml:2", "`soon` is not"),
        (of("egg", "\n<with parameter=\"bol\" value=\"1\"/>"), "story.xml:2", "mean `boil`?"),
        (shop(r#"container="till" to="box""#), "story.xml:2", "`e` shares no container `till`"),
        (shop(r#"container="shelf" to="bx""#), "story.xml:2", r#"to="box"/>?"#),
        (shop(r#"container="shelf" to="box""#), "story.xml:2", "`box` here has no colour"),
        (shop(r#"variable="gold" to="debt""#), "story.xml:2", "here has the range 0 to 5"),
        (shop(r#"to="box""#), "story.xml:2", "a <connect> has `to`, and one of"),
        (egg(&of("egg", "")), "story.xml:2", "the episode `e` is declared twice"),
        (egg(r#"<action name="a"><start episode="f"/></action>"#), "story.xml:2", "no episode `f`"),
        (
            egg(r#"<never name="n"><ended episode="e" ending="don"/></never>"#),
            "story.xml:2",
            "`done`?",
        ),
    ] {
        let run = desk(&format!("{own}{story}"), &files).petriplot(&["check", "story.xml"]);
        let is_told = run.err.contains(&format!("--> {place}:")) && run.err.contains(message);
        assert!(run.status == 2 && is_told, "{story}\n{}", run.err);
        assert_eq!(run.err.matches("error: ").count(), 1, "{}", run.err);
    }
}

#[test]
fn a_warning_is_for_the_use_that_earns_it() {
    let door = r#"<container name="hall" shared="true"/>
      <action name="greet"><take from="hall" token="ann"/></action>"#;
    let story = r#"
      <container name="here"><token token="ann"/></container>
      <container name="there"><token token="bob"/></container>
      <episode name="a" file="door.xml"><connect container="hall" to="here"/></episode>
      <episode name="b" file="door.xml"><connect container="hall" to="there"/></episode>"#;
    let plot = Plot::load(desk(story, &[("door", door)]).path("story.xml")).unwrap();
    let warnings: Vec<&str> = plot.warnings().iter().map(|it| it.message()).collect();
    assert_eq!(warnings, ["no such token is ever in `there`"]);
}

#[test]
fn fields_keep_their_names_in_an_episode() {
    let toll = r#"<colour name="hero" shared="true"><field name="gold" max="9"/></colour>
      <container name="road" colour="hero" shared="true"/><variable name="gold" max="9" initial="3"/>
      <variable name="fee" max="9" shared="true"/>
      <action name="pay" times="1">
        <move from="road" as="it" with="gold = gold - fee"/><if test="it.gold gt gold"/>
      </action>"#;
    let story = |fee: &str| {
        format!(
            r#"<colour name="hero"><field name="gold" max="9"/></colour>
            <container name="road" colour="hero"><token with="gold = 7"/></container>
            <variable name="{fee}" max="9" initial="2"/>
            <episode name="toll" file="toll.xml"><connect variable="fee" to="{fee}"/></episode>
            <action name="count" times="1"><has in="road" where="gold == 5"/><say>five</say></action>"#
        )
    };
    assert_eq!(told(&desk(&story("price"), &[("toll", toll)])), ["1 five"]);
    let run = desk(&story("gold"), &[("toll", toll)]).petriplot(&["flatten", "story.xml"]);
    assert!(run.err.contains("reads `fee` where it sets a field `gold`"), "{run:?}");
}

#[test]
fn a_plot_given_as_text_opens_no_file() {
    let xml = r#"<plot version="1"><episode name="e" file="plots/first.xml"/></plot>"#;
    let error = Plot::parse("story.xml", xml).unwrap_err().to_string();
    assert!(error.contains("not among the files that were handed over"), "{error}");
}

#[test]
fn episodes_that_multiply_are_refused_before_any_is_made() {
    for (uses, depth, told) in [(10, 20, "more than 100000 episodes"), (1, 40, "more than 32 deep")]
    {
        let level = |next: usize| -> String {
            (0..uses).map(|n| format!(r#"<episode name="e{n}" file="{next}.xml"/>"#)).collect()
        };
        let desk = Desk::with_plot(&level(0));
        for file in 0..=depth {
            let inside = if file < depth { level(file + 1) } else { String::new() };
            desk.write(&format!("{file}.xml"), format!("<plot version=\"1\">{inside}</plot>"));
        }
        let run = desk.petriplot(&["flatten", "story.xml"]);
        assert!(run.status == 3 && run.err.contains(told), "{run:?}");
    }
}
