//! Patches to tokens, to the world and to episodes, and names that are retired.

use petriplot::{Director, Plot, Story};

use crate::story::{after, plot};
use crate::support::{Desk, petriplot};

/// What a restore made of the story's save, as `kind name`, with `!` for a misfit and `-` for a loss.
fn salvaged(story: &Story, patch: &Plot) -> (Story, Vec<String>) {
    let (story, _) = Story::salvage(patch, story.save().unwrap()).unwrap();
    let lines = story.adjustments().iter().map(|it| {
        let [misfit, lost] =
            [(it.misfit, "!"), (it.lost, "-")].map(|(is, mark)| mark.repeat(is.into()));
        format!("{} {}{misfit}{lost}", it.kind.word(), it.name)
    });
    let lines = lines.collect();
    (story, lines)
}

fn edited(xml: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(xml.to_owned(), |xml, (old, new)| {
        assert!(xml.contains(old), "{old}");
        xml.replace(old, new)
    })
}

const PARTY: &str = r#"
    <world><fact name="dark"/></world>
    <colour name="hero" states="fit hurt">
      <field name="gold" max="20" initial="12"/><field name="hat" values="off on"/>
    </colour>
    <variable name="luck" max="3"/>
    <container name="road" colour="hero"><token token="ann" state="fit"/></container>
    <container name="inn" colour="hero"/>
    <container name="bag"/>
    <action name="go" times="1">
      <move from="road" to="inn" becomes="hurt" with="gold = gold - 5, hat = 'on'"/>
      <put into="bag" token="key"/><set variable="luck" to="2"/>
    </action>
    <action name="sleep"><fact name="dark"/><time reached="9"/></action>"#;

/// The tokens after a patch, and the adjustments.
fn party(changes: &[(&str, &str)]) -> String {
    let mut story = Story::new(&plot(PARTY), 1);
    story.set_fact("dark", &[], true).unwrap();
    after(&mut story, 2);
    let (story, lines) = salvaged(&story, &plot(&edited(PARTY, changes)));
    let held = ["road", "inn", "bag"].iter().flat_map(|it| story.tokens(it).unwrap_or_default());
    let words =
        held.flat_map(|it| it.token.into_iter().chain(it.state).chain(it.fields.into_values()));
    format!("{} [{}]", Vec::from_iter(words).join(" "), lines.join(", "))
}

#[test]
fn a_token_stays_whatever_becomes_of_its_colour() {
    assert_eq!(party(&[]), "ann hurt 7 on key []");
    assert_eq!(party(&[(r#"initial="12""#, r#"initial="15""#)]), "ann hurt 7 on key []");
    assert_eq!(party(&[(r#" becomes="hurt""#, "")]), "ann hurt 7 on key []");
    assert_eq!(
        party(&[(r#"max="20" initial="12""#, r#"max="6""#)]),
        "ann hurt 6 on key [field hero.gold!-]"
    );
    assert_eq!(party(&[("hurt", "lame")]), "ann lame 7 on key [state hurt!-]");
    assert_eq!(party(&[("hero", "knight")]), "ann hurt 7 on key [colour hero!]");
    assert_eq!(
        party(&[("off on", "off worn"), ("'on'", "'worn'")]),
        "ann hurt 7 worn key [field hero.hat]"
    );
    assert_eq!(party(&[("off on", "on off")]), "ann hurt 7 on key []");
}

#[test]
fn a_field_and_a_fact_say_what_they_were() {
    assert_eq!(
        party(&[("gold", "coins")]),
        "ann hurt 12 on key [field hero.coins, field hero.gold!]"
    );
    let was = [("gold", "coins"), (r#"name="coins""#, r#"name="coins" was="gold""#)];
    assert_eq!(party(&was), "ann hurt 7 on key []");
    assert_eq!(party(&[("dark", "night")]), "ann hurt 7 on key [fact dark!]");

    let mut story = Story::new(&plot(PARTY), 1);
    story.set_fact("dark", &[], true).unwrap();
    let was = [("dark", "night"), ("/></world>", r#" was="dark"/></world>"#)];
    let (mut story, lines) = salvaged(&story, &plot(&edited(PARTY, &was)));
    assert!(lines.is_empty(), "{lines:?}");
    assert_eq!(after(&mut story, 9), ["0 go", "9 sleep"]);
}

#[test]
fn a_token_that_is_added_to_the_start_is_given_but_never_twice() {
    let bag = |token| (r#"<container name="bag"/>"#, token);
    let map = bag(r#"<container name="bag"><token token="map"/></container>"#);
    assert_eq!(party(&[map]), "ann hurt 7 on key map [token map]");
    let key = bag(r#"<container name="bag"><token token="key"/></container>"#);
    assert_eq!(party(&[key]), "ann hurt 7 on key [token key]");
    let moved = (
        r#"<container name="road" "#,
        r#"<container name="road" colour="hero"/><container name="home" "#,
    );
    assert_eq!(party(&[moved]), "ann hurt 7 on key [token ann, token ann]");
}

#[test]
fn a_retired_name_is_known_to_be_gone() {
    let retire = |what| ("<world>", format!("<retired {what}/><world>"));
    let both = |change: &[(&str, &str)], what| {
        let (at, retired) = retire(what);
        [party(change), party(&[change, &[(at, &retired)]].concat())]
    };
    assert_eq!(
        both(&[("luck", "fame")], r#"variable="luck""#),
        ["ann hurt 7 on key [variable luck!]", "ann hurt 7 on key [variable luck]"]
    );
    assert_eq!(
        both(&[(r#""go""#, r#""leave""#)], r#"action="go""#),
        ["ann hurt 7 on key [action go!]", "ann hurt 7 on key [action go]"]
    );
    assert_eq!(
        both(&[("bag", "sack")], r#"container="bag""#),
        ["ann hurt 7 on [container bag!-]", "ann hurt 7 on [container bag-]"]
    );
    assert_eq!(
        both(&[("key", "pass")], r#"token="key""#),
        ["ann hurt 7 on key [token key!]", "ann hurt 7 on [token key-]"]
    );
    let reused = r#"<plot version="1"><retired action="a"/><action name="a"/></plot>"#;
    let error = Plot::parse("reused.xml", reused).unwrap_err().to_string();
    assert!(error.contains("the action `a` is retired, but is still in use"), "{error}");
}

#[test]
fn a_story_on_a_net_of_its_own_takes_the_plots_director() {
    let mut story = Story::new(&plot(PARTY), 1);
    after(&mut story, 2);
    let patch = plot(&PARTY.replace("gold - 5", "gold - 4"));
    let (mut story, _) = salvaged(&story, &patch);
    story.direct(&Director::new(&patch)).unwrap();
    story.direct(&Director::new(story.plot())).unwrap();
}

const ERRAND: &str = r#"
    <will name="dig"/><variable name="pay" max="9"/>
    <container name="soil"><token/></container>
    <action name="tip" times="1"><set variable="pay" to="pay + 1"/></action>
    <action name="bell" times="1"><time reached="10m"/></action>
    <action name="dig"><will name="dig"/><take from="soil"/></action>
    <ending name="done"><fired action="dig"/></ending>"#;

const TOWN: &str = r#"<will name="go"/><episode name="e" file="e.xml"/>
    <action name="go"><will name="go"/><start episode="e"/></action>"#;

/// As it is written, and flattened.
fn town(town: &str, errand: &str) -> [Plot; 2] {
    let desk = Desk::new();
    for (file, xml) in [("town.xml", town), ("e.xml", errand)] {
        desk.write(file, format!(r#"<plot name="town" version="1">{xml}</plot>"#));
    }
    let [whole, flat] = ["town.xml", "flat.xml"].map(|file| desk.path(file));
    let flattened = petriplot(&["flatten", whole.to_str().unwrap(), "-o", flat.to_str().unwrap()]);
    assert_eq!(flattened.status, 0, "{flattened:?}");
    [whole, flat].map(|file| Plot::load(file).unwrap())
}

/// Plays each will for three minutes, and then the patch for twenty, saving once more on the way.
fn errand(before: [&str; 2], wills: &[&str], patch: [&str; 2]) -> String {
    let [old, _] = town(before[0], before[1]);
    let mut story = Story::new(&old, 1);
    after(&mut story, 20);
    for will in wills {
        story.want(will).unwrap();
        after(&mut story, 3);
    }
    let [whole, flat] = town(patch[0], patch[1]).map(|plot| {
        let (mut story, adjusted) = salvaged(&story, &plot);
        let mut lines = after(&mut story, 2);
        lines.extend(after(&mut Story::restore(&plot, story.save().unwrap()).unwrap(), 18));
        format!("{} [{}]", lines.join(", "), adjusted.join(", "))
    });
    assert_eq!(whole, flat);
    whole
}

#[test]
fn an_episode_counts_its_times_from_when_it_came() {
    let ungated = TOWN.replace(r#"<start episode="e"/>"#, "");
    let none = ungated.replace(r#"<episode name="e" file="e.xml"/>"#, "");
    let late = "21 e.tip, 31 e.bell [episode e]";
    assert_eq!(errand([&none, ERRAND], &[], [&ungated, ERRAND]), late);
    assert_eq!(errand([TOWN, ERRAND], &[], [&ungated, ERRAND]), late);
    assert_eq!(errand([TOWN, ERRAND], &["go"], [TOWN, ERRAND]), "31 e.bell []");
    assert_eq!(errand([TOWN, ERRAND], &["go"], [&ungated, ERRAND]), "31 e.bell []");
    let slow = ERRAND.replace("10m", "30m");
    assert_eq!(errand([&ungated, &slow], &[], [TOWN, &slow]), "30 e.bell []");
}

#[test]
fn an_episode_that_has_ended_stays_so() {
    let ungated = TOWN.replace(r#"<start episode="e"/>"#, "");
    let repeating = TOWN.replace("file=", r#"repeats="true" file="#);
    let spade = format!(r#"{ERRAND}<container name="spade"><token/></container>"#);
    let wills = ["go", "e.dig", "go"];
    assert_eq!(errand([TOWN, ERRAND], &wills, [&ungated, &spade]), " []");
    assert_eq!(
        errand([TOWN, ERRAND], &wills, [&repeating, ERRAND]),
        " [action e.tip, action e.dig]"
    );
    let renamed = ERRAND.replace("done", "over");
    assert_eq!(errand([TOWN, ERRAND], &wills, [TOWN, &renamed]), " [ending e.done!]");
    let retired = format!(r#"{renamed}<retired ending="done"/>"#);
    assert_eq!(errand([TOWN, ERRAND], &wills, [TOWN, &retired]), " [ending e.done]");
}

#[test]
fn only_the_firings_of_the_present_run_count() {
    let repeating = TOWN.replace("file=", r#"repeats="true" file="#);
    let wills = ["go", "e.dig", "go"];
    assert_eq!(errand([&repeating, ERRAND], &wills, [TOWN, ERRAND]), "37 e.bell []");
    let twice = ERRAND.replace(r#""tip" times="1""#, r#""tip" times="2""#);
    assert_eq!(
        errand([&repeating, ERRAND], &wills, [&repeating, &twice]),
        "30 e.tip, 37 e.bell []"
    );
}

#[test]
fn an_episode_and_its_parts_are_renamed_at_once() {
    let seen = r#"<action name="seen" times="1"><ended episode="f" ending="over"/></action>"#;
    let town = TOWN.replace(r#""e""#, r#""f""#).replace("file=", r#"was="e" file="#) + seen;
    let renamed = edited(
        ERRAND,
        &[(r#""done""#, r#""over" was="done""#), (r#""tip""#, r#""fee" was="tip""#)],
    );
    assert_eq!(errand([TOWN, ERRAND], &["go", "e.dig"], [&town, &renamed]), "27 seen []");
    assert_eq!(errand([TOWN, ERRAND], &["go"], [&town, &renamed]), "31 f.bell []");
}

#[test]
fn an_episode_that_is_removed_is_a_loss_only_while_it_runs() {
    let none = r#"<will name="go"/><action name="go"><will name="go"/></action>"#;
    assert_eq!(errand([TOWN, ERRAND], &["go", "e.dig"], [none, ERRAND]), " [episode e]");
    assert_eq!(errand([TOWN, ERRAND], &["go"], [none, ERRAND]), " [episode e!-]");
    let retired = format!(r#"{none}<retired episode="e"/>"#);
    assert_eq!(errand([TOWN, ERRAND], &["go"], [&retired, ERRAND]), " [episode e-]");
}

/// The gold after `before` has paid and then the patch has played on, and the adjustments.
fn moved(before: [&str; 2], patch: [&str; 2]) -> String {
    const GOLD: &str = r#"<variable name="gold" max="999"/><episode name="e" file="e.xml"/>"#;
    const SHARED: &str = r#"<variable name="gold" max="999" shared="true"/>"#;
    let load = |[own, episodes]: [&str; 2]| {
        let [whole, _] = town(&format!("{GOLD}{own}"), &format!("{SHARED}{episodes}"));
        whole
    };
    let mut story = Story::new(&load(before), 1);
    after(&mut story, 3);
    let (mut story, adjusted) = salvaged(&story, &load(patch));
    after(&mut story, 3);
    format!("{} [{}]", story.variable("gold").unwrap(), adjusted.join(", "))
}

#[test]
fn a_part_that_moves_between_episodes_is_a_misfit_until_it_says_what_it_was() {
    let pay = r#"<action name="pay" times="1"><set variable="gold" to="gold + 100"/></action>"#;
    let idle = r#"<action name="idle"><if test="gold > 900"/></action>"#;
    let was = |old: &str| pay.replace("times", &format!("was='{old}' times")) + idle;
    assert_eq!(moved([pay, idle], ["", &format!("{pay}{idle}")]), "200 [action pay!]");
    assert_eq!(moved([pay, idle], ["", &was(".pay")]), "100 []");
    assert_eq!(moved(["", pay], [pay, ""]), "200 [action e.pay!]");
    assert_eq!(moved(["", pay], [&was("e.pay"), ""]), "100 []");

    let loot = r#"<container name="chest"><token/></container>
        <action name="loot"><take from="chest"/><set variable="gold" to="gold + 100"/></action>"#;
    assert!(moved([loot, idle], ["", loot]).contains("container chest!"));
    let train = r#"<variable name="xp" max="99"/><action name="train"><set variable="xp" to="50"/></action>"#;
    assert!(moved([train, idle], ["", train]).contains("variable xp!"));
}

#[test]
fn an_episode_that_loses_its_last_action_is_not_gone() {
    let bark = r#"<action name="bark" times="1"><say>Woof.</say></action>"#;
    assert_eq!(moved(["", bark], ["", ""]), "0 [action e.bark]");
}
