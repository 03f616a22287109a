//! Lines and the arguments of effects: what is filled in, who hears them, and format 1.

use petriplot::{Effect, Plot, Story};
use serde_json::{Value, json};

use crate::story::{after, minutes};
use crate::support::{Desk, petriplot};

const MARKET: &str = "tests/formats/2/market/market.xml";

fn plot(version: u32, inside: &str) -> Plot {
    let xml = format!(r#"<plot name="story" version="{version}" stage="final">{inside}</plot>"#);
    Plot::parse("story.xml", xml).unwrap()
}

/// The `say` effects of the next steps, as JSON with no ids.
fn lines(story: &mut Story, steps: u64) -> Vec<Value> {
    story.advance(minutes(steps)).unwrap();
    let effects = std::iter::from_fn(|| story.next_effect());
    let says = effects.filter(|it| matches!(it, Effect::Say { .. }));
    let mut lines = Vec::from_iter(says.map(|it| json!(it)));
    lines.iter_mut().for_each(|it| _ = it.as_object_mut().unwrap().remove("id").unwrap());
    lines
}

/// The line that `text` comes to, in the plot and in what is written of it.
fn said(version: u32, text: &str) -> Value {
    let plot = plot(
        version,
        &format!(
            r#"<variable name="n" max="9" initial="1"/><variable name="door" values="shut ajar" initial="ajar"/>
            <action name="a" times="1"><say>{text}</say></action>"#
        ),
    );
    let written = Plot::parse("written.xml", petriplot_syntax::plot::write(&plot.written)).unwrap();
    let [line, again] = [plot, written].map(|plot| lines(&mut Story::new(&plot, 0), 1).remove(0));
    assert_eq!(line, again, "{text}");
    line
}

#[test]
fn braces_show_values_and_choose_words() {
    for (text, shown) in [
        ("You have {n} coins.", "You have 1 coins."),
        ("{ n * 2 - 5 }, {door}, {door + 0}, at {time}", "-3, ajar, 1, at 00:00"),
        ("{{n}} {{{n}}} {{n} a}b", "{n} {1} {n} a}b"),
        ("{n == 1: coin | coins}", "coin"),
        ("{n &lt; 1: none | {door == 'ajar': {n} \\| \\} | shut}}!", "1 | }!"),
        ("It is {n gt 1: very} late {n gt 1: now}.", "It is late."),
        ("{n gt 1: Again.} Go. {n gt 1: Now.}", "Go."),
        ("\n  One\n  line.\r\n \r\n  Two.\r\rThree.\n", "One line.\n\nTwo.\n\nThree."),
        (
            "2 * 3, *** Won ***, *no end, \\*so\\*, a\\b\\\\",
            "2 * 3, *** Won ***, *no end, *so*, a\\b\\",
        ),
        ("*not\n\nacross*", "*not\n\nacross*"),
    ] {
        assert_eq!(said(2, text), json!({"kind": "say", "step": 0, "text": shown}), "{text}");
    }
}

#[test]
fn stars_give_emphasis() {
    let line = said(2, "*It* is **so *{door}***, ***see***");
    assert_eq!(line["text"], "It is so ajar, see");
    let part = |it: &Value| json!([it["text"], it["italic"], it["bold"]]);
    assert_eq!(
        Value::from_iter(line["parts"].as_array().unwrap().iter().map(part)),
        json!([
            ["It", true, false],
            [" is ", false, false],
            ["so ", false, true],
            ["ajar", true, true],
            [", ", false, false],
            ["see", true, true]
        ])
    );
}

#[test]
fn format_1_shows_all_as_it_stands() {
    for text in ["{n} {{n}} {", "*so* **so** \\* \\\\ \\", "{n: a | b}}", "*** {*} ***"] {
        assert_eq!(said(1, text), json!({"kind": "say", "step": 0, "text": text}));
    }
    assert_eq!(said(1, "One.\n\nTwo.")["text"], "One. Two.");
    let plot = plot(
        1,
        r#"<parameter name="p" default="{x} *y*"/>
        <action name="a" times="1"><say>${p}</say><effect name="plan" actor="{a}  \\b" plan="$p"/></action>"#,
    );
    let told = after(&mut Story::new(&plot, 0), 1);
    assert_eq!(told[1..], ["{x} *y*", r#"plan {"actor": "{a}  \\\\b", "plan": "{x} *y*"}"#]);
}

#[test]
fn a_value_is_read_when_it_is_said() {
    let plot = plot(
        2,
        r#"<variable name="n" max="9"/>
        <colour name="guest"><field name="hat" values="off on" initial="on"/></colour>
        <container name="inn" colour="guest"><token/></container>
        <action name="a"><take from="inn" as="g"/><say>{n}</say><set variable="n" to="4"/>
          <say>{n} {g.hat}</say><effect name="drive" actor="*a*" drive="hat-{g.hat}" by="{-n}"/>
          <set variable="n" to="7"/></action>
        <ending name="e"><if test="n"/><say>{n} at {time}</say></ending>"#,
    );
    let drive = r#"drive {"actor": "*a*", "by": "-4", "drive": "hat-on"}"#;
    assert_eq!(
        after(&mut Story::new(&plot, 0), 2)[1..],
        ["0", "4 on", drive, "1 end e", "7 at 00:01"]
    );
}

#[test]
fn a_line_before_the_first_step_has_its_values() {
    let plot = plot(
        2,
        r#"<variable name="n" max="9"/>
        <action name="a" instant="true" times="1"><set variable="n" to="uniform(5, 5)"/><say>{n}</say></action>"#,
    );
    assert_eq!(after(&mut Story::new(&plot, 0), 0), ["0 a", "5"]);
}

#[test]
fn an_argument_is_held_to_its_type() {
    let load = |sound: &str| {
        let xml = format!(
            r#"<plot version="2" stage="final"><variable name="door" values="shut ajar open"/>
            <world><type name="sound" values="shut ajar"/><effect name="play"><argument name="sound"/></effect></world>
            <action name="a" times="1"><effect name="play" sound="{sound}"/></action></plot>"#
        );
        Plot::parse("story.xml", xml)
            .map(drop)
            .map_err(|it| it.diagnostics()[0].message().to_owned())
    };
    assert_eq!(load("{door: ajar | shut}"), Ok(()));
    assert_eq!(load("{door}"), Err("`sound` cannot be `open`".into()));
}

#[test]
fn only_those_present_hear_a_line() {
    let inside = r#"<place name="inn"/><place name="mill"/><road between="inn mill" takes="5m"/>
        <person name="you" at="inn" played="true"/><person name="ilse" label="Ilse" at="inn"/>
        <person name="tom" at="mill"/>
        <action name="talk" times="1">
          <say at="mill">Grind.</say><say at="tom">Hm.</say><say speaker="ilse" at="ilse" tags="low sad">Hush.</say>
        </action>"#;
    let hush = json!({"kind": "say", "step": 0, "text": "Hush.", "speaker": "ilse", "speaker_label": "Ilse",
        "tags": ["low", "sad"], "place": "inn", "present": ["you", "ilse"]});
    assert_eq!(lines(&mut Story::new(&plot(2, inside), 0), 1), [hush]);
    let unplayed = plot(2, &inside.replace(r#" played="true""#, ""));
    let present =
        lines(&mut Story::new(&unplayed, 0), 1).into_iter().map(|it| it["present"].clone());
    assert_eq!(Value::from_iter(present), json!([["tom"], ["tom"], ["you", "ilse"]]));
}

#[test]
fn a_save_carries_over_from_format_1_and_keeps_the_lines_that_wait() {
    let inside = r#"<variable name="n" max="99"/><container name="inn"><token/></container>
        <action name="a"><move from="inn" age="uniform(1, 9)"/><set variable="n" to="n + 1"/>
        <say speaker="Tom" tags="t">*{n}*</say></action>"#;
    let (old, new) = (plot(1, inside), plot(2, inside));
    let mut story = Story::new(&old, 3);
    after(&mut story, 20);
    let mut upgraded = Story::restore(&new, story.save().unwrap()).unwrap();
    assert_eq!(upgraded.adjustments(), []);
    upgraded.advance(minutes(40)).unwrap();
    let told = lines(&mut Story::restore(&new, upgraded.save().unwrap()).unwrap(), 0);
    let mut fresh = Story::new(&new, 3);
    after(&mut fresh, 20);
    assert!(told.len() > 3);
    assert_eq!(told, lines(&mut fresh, 40));
    let steps = |lines: Vec<Value>| Vec::from_iter(lines.into_iter().map(|it| it["step"].clone()));
    assert_eq!(steps(told), steps(lines(&mut story, 40)));
}

#[test]
fn run_prints_lines_and_gives_them_as_data() {
    let run = ["run", MARKET, "--seed", "2", "--will", "sell-rye", "--will", "sell-wheat@09:00"];
    let printed = petriplot(&run).out;
    let sale =
        "08:00  The miller: I'll take the dark rye.\n       That leaves you 1 sack. [sell-rye]\n";
    assert!(printed.contains(sale), "{printed}");
    let report = petriplot(&[&run[..], &["--json"]].concat()).json();
    assert_eq!(
        report["log"][1]["said"],
        json!(["The miller: I'll take the wheat.\n\nThat leaves you 0 sacks."])
    );
    let line = &report["log"][1]["lines"][0];
    assert_eq!(
        [&line["speaker"], &line["tags"][0], &line["parts"][1]["text"]],
        ["miller", "gruff", "wheat"]
    );
    assert_eq!(report["epilogue"][0]["text"], "By 09:10 you have 5 coins.");
}

#[test]
fn convert_keeps_text_draws_and_answers() {
    let desk = Desk::new();
    desk.write("market.xml", std::fs::read(MARKET).unwrap());
    desk.write("market.world.xml", r#"<world version="2"/>"#);
    desk.write(
        "market.bindings.xml",
        r#"<bindings version="2" world="market.world.xml">
        <will name="sell-rye"><keep/></will><will name="sell-wheat"><keep/></will>
        <effects of="sell-rye"><effect name="detail" location="stall-{stall}" level="{stock}"/></effects>
        </bindings>"#,
    );
    let converted = desk.petriplot(&["convert", "market.xml", "-o", "final.xml"]);
    assert_eq!((converted.status, converted.err.as_str()), (0, ""));
    let run = |file| desk.petriplot(&["run", file, "--seed", "1", "--will", "sell-rye", "--json"]);
    let (draft, last) = (run("market.xml").json(), run("final.xml"));
    assert_eq!(last.err, "");
    assert_eq!(last.json()["log"][0]["lines"], draft["log"][0]["lines"]);
    assert_eq!(last.json()["log"][0]["said"][0], "detail(level=1, location=stall-open)");
}
