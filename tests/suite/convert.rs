//! `petriplot convert`, and final plots in the other commands.

use serde_json::{Value, json};

use crate::support::{Desk, Output, petriplot};

const INN: &str = r#"
  <!-- The guests -->
  <colour name="guest" states="walking seated"/>
  <will name="ring">Ring the bell</will>
  <container name="guest" type="actor" colour="guest"/>
  <container name="soup"/>
  <action name="eats"><!-- Never cold. -->
    <will name="ring"/><take from="guest" state="seated"/><take from="soup"/>
  </action>
  <action name="sits"><move from="guest" state="walking" age="10m" becomes="seated"/></action>
  <action name="cooks" times="1"><has in="guest" age="5m"/><put into="soup"/></action>
  <action name="comes" times="1"><time reached="00:03"/><put into="guest" state="walking"/></action>
  <ending name="fed"><fired action="eats"/></ending>
  <never name="waits"><has in="guest" state="seated"/><lacks in="soup"/></never>"#;

const WORLD: &str = r#"<world version="1">
  <type name="actor" values="guest cook"/>
  <event name="rang"/><event name="arrived"><argument name="actor"/></event>
</world>"#;

const RING: &str = r#"<will name="ring"><event name="rang"/></will>"#;
const SITS: &str =
    r#"<test in="sits" of="age guest walking"><event name="arrived" actor="guest"/></test>"#;

fn bound(entries: &str) -> Desk {
    let desk = Desk::with_plot(INN);
    desk.write("inn.xml", WORLD);
    desk.write(
        "story.bindings.xml",
        format!("<bindings version='1' world='inn.xml'>\n{entries}\n</bindings>"),
    );
    desk
}

fn convert(desk: &Desk) -> Output {
    desk.petriplot(&["convert", "story.xml", "-o", "final.xml", "--json"])
}

fn check(entries: &str, more: &[&str]) -> Output {
    let desk = bound(entries);
    assert_eq!(convert(&desk).status, 0);
    desk.petriplot(&[&["check", "final.xml"], more].concat())
}

#[test]
fn init_writes_the_decisions_in_order_and_its_suggestions_convert() {
    let desk = Desk::with_plot(INN);
    assert_eq!(desk.petriplot(&["convert", "story.xml", "--init"]).status, 0);
    let template = desk.read("story.bindings.xml");
    let entries = template.lines().filter(|it| it.starts_with("  <") && it.contains('='));
    assert_eq!(
        Vec::from_iter(entries.map(str::trim)),
        [
            r#"<will name="ring">"#,
            r#"<effects of="comes">"#,
            r#"<test in="cooks" of="age guest">"#,
            r#"<test in="sits" of="age guest walking">"#,
            r#"<effects of="sits">"#,
        ]
    );
    assert!(template.contains(r#"<!-- <event name="sits"/> <time-out after="20m"/> -->"#));

    let refused = convert(&desk);
    assert!(refused.status == 2 && refused.err.contains("the will `ring` is not bound"));
    assert!(!desk.path("final.xml").exists());

    desk.write("story.bindings.xml", template.replace("<!-- <", "<").replace("/> -->", "/>"));
    let report = convert(&desk).json();
    assert_eq!(["preconditions", "replaced", "effects"].map(|it| &report[it]), [6, 3, 2]);
    assert_eq!(report["undecided"], json!([]));
    let text = desk.read("final.xml");
    assert!(text.contains("<!-- The guests -->\n  <colour"), "{text}");
    assert!(text.contains("<!-- Never cold. -->\n  <action name=\"eats\""), "{text}");
}

#[test]
fn after_an_edit_init_keeps_every_decision_and_names_the_stale_and_the_new() {
    let desk =
        bound(&format!("{RING}\n<!-- Mine. -->\n{SITS}\n<effects of='cooks'><keep/></effects>"));
    desk.petriplot(&["convert", "story.xml", "--init"]);
    assert_eq!(convert(&desk).status, 0);
    let (before, earlier) = (desk.read("story.bindings.xml"), desk.read("final.xml"));

    let edited =
        INN.replace(r#"name="sits""#, r#"name="rests" was="sits""#).replace("10m", "12m").replace(
            r#""cooks" times="1"><has in="guest" age="5m"/>"#,
            r#""boils" times="1"><has in="soup" age="1m"/>"#,
        );
    desk.write("story.xml", format!("<plot version='1'>{edited}</plot>"));
    let report = desk.petriplot(&["convert", "story.xml", "--init", "--json"]).json();
    assert_eq!(report["new"], json!([{"kind": "test", "in": "boils", "of": "age soup"}]));
    assert_eq!(report["replaced"], 2);
    let after = desk.read("story.bindings.xml");
    let stale = report["stale"].as_array().unwrap();
    let line = |it: &Value| after.lines().nth(it["line"].as_u64().unwrap() as usize - 1).unwrap();
    assert!(stale.len() == 2 && stale.iter().all(|it| line(it).contains("cooks")), "{report}");
    let mut kept = after.lines();
    assert!(before.lines().all(|line| kept.any(|it| it == line)), "{after}");
    assert!(after.contains(&format!("<!-- Mine. -->\n{SITS}")));

    let refused = convert(&desk);
    assert!(refused.status == 2 && refused.err.contains("stale: the draft has no action `cooks`"));
    assert_eq!(desk.read("final.xml"), earlier);
}

#[test]
fn files_that_are_written_again_keep_their_line_ends() {
    for end in ["\r\n", "\r", "\n"] {
        let desk = bound(RING);
        assert_eq!(convert(&desk).status, 0);
        let files = ["story.bindings.xml", "final.xml"];
        files.iter().for_each(|file| desk.write(file, desk.read(file).replace('\n', end)));
        let before = files.map(|file| desk.read(file));
        assert_eq!(desk.petriplot(&["convert", "story.xml", "--init"]).status, 0);
        assert_eq!(convert(&desk).status, 0);
        let [bindings, converted] = files.map(|file| desk.read(file));
        assert!(bindings.len() > before[0].len());
        assert!(!bindings.replace(end, "").contains(['\r', '\n']), "{bindings:?}");
        assert_eq!(converted, before[1]);
    }
}

#[test]
fn init_adds_no_entry_inside_a_comment_and_keeps_the_encoding() {
    let desk = bound("");
    let text = format!(
        "\n<?xml version='1.0' encoding='ISO-8859-1'?><bindings version='1' world='inn.xml'>
        <!-- Caf\u{E9}.
        <!-- Mine. -->
        {SITS}</bindings> <!-- <will name='ring'></will> -->"
    );
    desk.write("story.bindings.xml", Vec::from_iter(text.chars().map(|c| c as u8)));
    let init = || desk.petriplot(&["convert", "story.xml", "--init", "--json"]);
    assert_eq!(init().json()["new"].as_array().unwrap().len(), 4);
    let again = init();
    assert_eq!((&again.json()["new"], again.err.as_str()), (&json!([]), ""));
    let bytes = std::fs::read(desk.path("story.bindings.xml")).unwrap();
    assert!(bytes.windows(5).any(|it| it == b"Caf\xE9."));
}

#[test]
fn a_slip_in_the_bindings_is_an_error_at_its_line() {
    let slips = [
        (SITS.replace("arrived", "arived"), "did you mean `arrived`?"),
        (SITS.replace("actor=", "acter="), "did you mean `actor`?"),
        (SITS.replace("=\"guest\"", "=\"gest\""), "did you mean `guest`?"),
        (SITS.replace("walking", "wakling"), "did you mean `age guest walking`?"),
        (SITS.replace("</test>", "<keep/></test>"), "<keep/> stands alone"),
        (RING.into(), "a second entry for the will `ring`"),
        ("<effects of='sits'><effect name='plan' actor='guest'/></effects>".into(), "needs `plan`"),
        (
            "<test in='sits'><event name='rang'/><time-out after='1h'/></test>".into(),
            "only an `age`",
        ),
        ("<test in='cooks' of='age guest'><time-out after='1h'/></test>".into(), "nothing here to"),
    ];
    for (entry, message) in slips {
        let desk = bound(&format!("{RING}\n{entry}"));
        let Output { status, err, .. } = convert(&desk);
        assert!(status == 2 && err.contains(message) && err.contains("bindings.xml:3:"), "{err}");
        assert!(!desk.path("final.xml").exists());
    }
}

#[test]
fn only_an_earlier_conversion_is_replaced() {
    let desk = bound(RING);
    assert_eq!([convert(&desk).status, convert(&desk).status], [0, 0]);
    desk.write("final.xml", "mine");
    assert!(convert(&desk).err.contains("exists already"));
    for input in ["story.xml", "story.bindings.xml", "inn.xml"] {
        let output = desk.petriplot(&["convert", "story.xml", "-o", input, "--force"]);
        assert!(output.err.contains("is an input"), "{output:?}");
    }
}

#[test]
fn check_names_a_broken_never_and_a_lost_ending() {
    let since = &check(&format!("{RING}{SITS}"), &["--json"]).json()["since_draft"];
    assert_eq!(since["draft"], "story.xml");
    assert_eq!(
        since["changes"],
        json!([{"kind": "never", "name": "waits", "was": "holds", "now": "broken"}])
    );

    let output =
        check(&format!("{RING}<test in='eats'><not><event name='rang'/></not></test>"), &[]);
    assert!(output.out.contains("ending fed: attainable → unattainable"), "{output:?}");
    assert_eq!(output.status, 1);
}

#[test]
fn check_names_an_event_that_the_story_hangs_on_until_it_has_a_time_out() {
    let entries = format!("{RING}{SITS}<test in='sits'><has in='soup'/></test>");
    assert_eq!(
        check(&entries, &["--json"]).json()["since_draft"]["hangs"],
        json!([{"input": "arrived(actor=guest)", "holds": false, "verdict": "found", "actions": ["sits"]}])
    );
    assert_eq!([check(&entries, &[]).status, check(&entries, &["--strict"]).status], [0, 1]);
    let timed = entries.replacen("</test>", "<time-out after='1h'/></test>", 1);
    assert_eq!(check(&timed, &["--strict"]).status, 0);
}

#[test]
fn the_final_pub_is_up_to_date_and_its_stand_ins_play_as_the_draft() {
    let desk = Desk::new();
    let shipped = |file: &str| std::fs::read_to_string(format!("plots/{file}")).unwrap();
    ["pub.xml", "pub.bindings.xml", "pub.world.xml"]
        .iter()
        .for_each(|it| desk.write(it, shipped(it)));
    let report = desk.petriplot(&["convert", "pub.xml", "-o", "final.xml", "--json"]).json();
    assert_eq!(report["undecided"], json!([]));
    assert!(desk.read("final.xml").lines().eq(shipped("pub.final.xml").lines()));

    let [draft, converted] = ["plots/pub.xml", "plots/pub.final.xml"].map(|plot| {
        let report =
            petriplot(&["simulate", plot, "--runs", "400", "--seed", "1", "--json"]).json();
        let mut endings = report["endings"].as_object().unwrap().clone();
        // Between `rare` and `unknown` it is the checker's luck that decides, and not the plot.
        for ending in endings.values_mut() {
            ending["verdict"] = json!(ending["verdict"] == "impossible");
        }
        endings
    });
    assert_eq!(converted, draft);
}

#[test]
fn the_timed_ending_of_an_episode_can_wait_for_an_event() {
    let desk = Desk::with_plot(
        r#"<episode name="e" file="e.xml"/><ending name="done"><ended episode="e"/></ending>"#,
    );
    desk.write(
        "e.xml",
        r#"<plot version="1"><container name="fire"><token/></container>
        <ending name="out"><has in="fire" age="10m"/></ending></plot>"#,
    );
    desk.write("inn.xml", WORLD);
    desk.write(
        "story.bindings.xml",
        r#"<bindings version="1" world="inn.xml">
        <test in="e.ends.out" of="age e.fire"><event name="rang"/><time-out after="20m"/></test></bindings>"#,
    );
    let output = desk.petriplot(&["convert", "story.xml", "-o", "final.xml"]);
    assert_eq!(output.status, 0, "{output:?}");
    let mut story =
        petriplot::Story::new(&petriplot::Plot::load(desk.path("final.xml")).unwrap(), 0);
    let minutes = |count: u64| std::time::Duration::from_secs(60 * count);
    story.advance(minutes(15)).unwrap();
    assert_eq!(story.ending(), None);
    story.post("rang", &[]).unwrap();
    story.advance(minutes(2)).unwrap();
    assert_eq!(story.ending(), Some("done"));
}

#[test]
fn a_bound_choice_waits_for_its_event_and_keeps_its_rivals() {
    let town =
        r#"<places names="inn mill" apart="5m"/><person name="you" at="inn" played="true"/>"#;
    for setting in ["", town] {
        let desk = Desk::with_plot(&format!(
            r#"{setting}<choice name="ring" label="Ring"/><choice name="wait"/>
            <ending name="both"><fired action="ring"/><fired action="wait"/></ending>
            <ending name="rung"><fired action="ring"/></ending>
            <ending name="waited"><fired action="wait"/></ending>"#
        ));
        desk.write("inn.xml", WORLD);
        let bind = |entry: &str| {
            let bindings = format!("<bindings version='1' world='inn.xml'>{entry}</bindings>");
            desk.write("story.bindings.xml", bindings);
            convert(&desk)
        };
        assert_eq!(bind(RING).status, 0);
        let endings = &desk.petriplot(&["check", "final.xml", "--json"]).json()["endings"];
        assert_eq!(endings["rung"]["walkthrough"][0]["wills"], json!(["rang()"]));
        assert_eq!(endings["waited"]["walkthrough"][0]["wills"], json!(["wait"]));
        assert_eq!(endings["both"]["verdict"], "unattainable");
        let draft = ["run", "final.xml", "--stand-in", "draft", "--will", "ring", "--json"];
        assert_eq!(desk.petriplot(&draft).json()["ending"], "rung");
        let walk = bind(r#"<will name="go-mill"><event name="rang"/></will>"#);
        assert_eq!(walk.err.contains("`go-mill` is a walk"), setting == town, "{walk:?}");
    }
}

const RESCUE: &str = r#"<plot version="1"><will name="dig"/>
  <colour name="fate" states="trapped free"/><variable name="air" max="1" initial="1"/>
  <container name="miner" type="actor"><token state="trapped"/></container>
  <action name="digs"><will name="dig"/><move from="miner" state="trapped" becomes="free"/></action>
  <action name="crawls"><move from="miner" state="trapped" age="1h" becomes="free"/></action>
  <ending name="out"><has in="miner" state="free"/></ending></plot>"#;

/// Runs `--init`, takes every suggestion, and converts.
fn take_the_suggestions(desk: &Desk, draft: &str) -> String {
    assert_eq!(desk.petriplot(&["convert", draft, "--init"]).status, 0);
    let bindings = desk.read("story.bindings.xml");
    desk.write("story.bindings.xml", bindings.replace("<!-- <", "<").replace("/> -->", "/>"));
    let output = desk.petriplot(&["convert", draft, "-o", "final.xml", "--json"]);
    assert_eq!((&output.json()["undecided"], output.err.as_str()), (&json!([]), ""));
    bindings
}

#[test]
fn a_template_is_bound_once_for_all_its_episodes() {
    let desk = Desk::with_plot(
        r#"<episode name="north-pit" file="rescue.xml"/><episode name="south" file="rescue.xml"/>
        <ending name="all"><ended episode="north-pit"/><ended episode="south"/></ending>"#,
    );
    desk.write("rescue.xml", RESCUE);
    let bindings = take_the_suggestions(&desk, "story.xml");
    let entries =
        bindings.lines().map(str::trim).filter(|it| !it.contains("<!--") && it.contains('='));
    assert_eq!(
        Vec::from_iter(entries.skip(2)),
        [
            r#"<template file="rescue.xml">"#,
            r#"<will name="dig">"#,
            r#"<effects of="crawls">"#,
            r#"<test in="crawls" of="age miner trapped">"#,
        ]
    );
    let text = desk.read("final.xml");
    for part in ["north-pit.dig\"", "south.crawls\"", "actor=\"south.miner\""] {
        assert!(text.lines().any(|it| it.contains(part) && it.contains("<e")), "{part}: {text}");
    }
    assert_eq!(
        desk.petriplot(&["convert", "story.xml", "--init", "--json"]).json()["new"],
        json!([])
    );

    let bind = |entries: &str| {
        let text = format!("<bindings version='1' world='story.world.xml'>{entries}</bindings>");
        desk.write("story.bindings.xml", text);
        desk.petriplot(&["convert", "story.xml", "-o", "final.xml"])
    };
    let dig =
        r#"<will name="dig"><event name="$episode.dig"/><if test="$episode.air == 1"/></will>"#;
    let template = format!("<template file='rescue.xml'>{dig}</template>");
    assert_eq!(bind(&format!("{template}<will name='south.dig'><keep/></will>")).status, 0);
    let text = desk.read("final.xml");
    assert!(text.contains("north_pit.air == 1") && !text.contains("south.air == 1"), "{text}");
    let stale =
        bind(&template.replace("</template>", "<effects of='runs'><keep/></effects></template>"));
    assert_eq!(stale.err.matches("is stale").count(), 1, "{stale:?}");
    assert!(bind(&template.replace("rescue", "rescu")).err.contains("did you mean `rescue.xml`?"));
}

#[test]
fn people_get_plans_and_arrive_when_the_game_says_so() {
    let desk = Desk::with_plot(
        r#"<clock start="08:00"/><places names="inn mill" apart="10m"/>
        <person name="ann"><routine stops="08:00 inn, 09:00 mill, 12:00 inn"/></person>
        <action name="grind" who="ann" takes="5m" times="1"><at who="ann" place="mill"/></action>
        <ending name="ground"><fired action="grind"/></ending>"#,
    );
    assert!(!take_the_suggestions(&desk, "story.xml").contains("<effects of"));
    let plot = petriplot::Plot::load(desk.path("final.xml")).unwrap();
    let play = |arrives_after: Option<u32>| {
        let (mut story, mut plans) = (petriplot::Story::new(&plot, 0), Vec::new());
        while story.ending().is_none() {
            if Some(story.step()) == arrives_after {
                story.post("arrived", &[("actor", "ann"), ("at", "mill")]).unwrap();
            }
            story.advance(std::time::Duration::from_secs(60)).unwrap();
            while let Some(effect) = story.next_effect() {
                let petriplot::Effect::Do { step, name, arguments, .. } = effect else { continue };
                plans.push(format!(
                    "{step} {name} {}",
                    Vec::from_iter(arguments.into_values()).join(" ")
                ));
            }
        }
        plans
    };
    let early =
        ["0 create ann inn", "50 plan ann mill walk", "54 plan ann grind", "58 plan ann idle"];
    assert_eq!(play(Some(53)), early);
    assert_eq!(play(None)[2], "70 plan ann grind");
    let rehearsal = ["run", "final.xml", "--stand-in", "draft", "--player", "idle", "--json"];
    assert_eq!(desk.petriplot(&rehearsal).json()["steps"], 65);

    desk.write("story.world.xml", "<world version='1'/>");
    assert!(convert(&desk).err.contains("the world has no event `arrived`"));
    let kept = "<bindings version='1' world='story.world.xml'><person name='ann'><keep/></person></bindings>";
    desk.write("story.bindings.xml", kept);
    assert_eq!(convert(&desk).err, "");
    assert!(!desk.read("final.xml").contains("embodied"));
}
