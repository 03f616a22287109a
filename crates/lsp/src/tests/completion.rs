//! What is offered while a line is half typed.

use super::*;

/// Types `line` after `place`, and returns what is offered at its `|`.
fn offered(name: &str, place: &str, line: &str) -> Vec<String> {
    let (mut editor, typed) = (story(name), [place, line].concat());
    editor.replace(name, place, &typed.replace('|', ""));
    let items = editor.ask("completion", name, &typed, json!({})).unwrap();
    items.as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn assert_has(offered: Vec<String>, wanted: &[&str], unwanted: &[&str]) {
    let has = |word: &&str| offered.iter().any(|it| it == word);
    assert!(wanted.iter().all(has) && !unwanted.iter().any(has), "{offered:?}");
}

#[test]
fn text_offers_names_of_the_kind_that_fits() {
    let typed = |line| offered("story.plot", "action reward, once\n", line);
    assert_eq!(typed("  take key from m|\n"), ["magician", "old-mine"]);
    assert_eq!(typed("  take key from old-mine.|\n"), ["hero", "trapped"]);
    assert_eq!(typed("  ended old-mine with |\n"), ["saved", "lost"]);
    assert_has(typed("  coins = 1 + |\n"), &["coins", "old_mine"], &["magician"]);
    assert_has(typed("  > You have {co|\n"), &["coins"], &["magician"]);
    assert_eq!(typed("  > You have co|\n"), [""; 0]);
    assert_eq!(typed("  // co|\n"), [""; 0]);
}

#[test]
fn text_offers_each_reading_of_a_word_and_the_names_that_a_for_makes() {
    let text = "plot a\ncolour fruit: ripe\ncontainer tree\nperson tam\nlist crops: rye, oats\n\
        for crop in crops\n  action sell-$crop\naction b\n  take r\n  send t\n  after s\n  tam w\n";
    let mut editor = Editor::new(&[("a.plot", text)]);
    for (around, wanted) in
        [("take r|", "ripe"), ("send t|", "tam"), ("after s|", "sell-oats"), ("tam w|", "with")]
    {
        let items = editor.ask("completion", "a.plot", around, json!({})).unwrap();
        assert!(items.as_array().unwrap().iter().any(|it| it["label"] == wanted), "{around}");
    }
}

#[test]
fn text_offers_the_keywords_that_fit() {
    let typed = |line| offered("story.plot", "action reward, once\n", line);
    assert_has(typed("  t|\n"), &["take", "magician", "coins"], &["ending"]);
    assert_has(typed("e|\n"), &["ending", "episode"], &["take", "coins"]);
    assert_has(typed("action other, |\n"), &["priority", "was"], &["name"]);
}

#[test]
fn xml_offers_elements_attributes_and_values_in_a_tag_that_is_not_closed() {
    let typed = |line| offered("rescue.xml", r#"<action name="dig-out">"#, line);
    assert_has(typed("<ta|"), &["take", "say", "for"], &["ending"]);
    assert_has(typed("<take from=\"hero\" |"), &["age", "count"], &["from", "into"]);
    assert_eq!(typed("<take from=\"|"), ["hero", "trapped"]);
    assert_eq!(typed("<take from=\"|\"/>"), ["hero", "trapped"]);
    assert_eq!(typed("<take redraw=\"|\""), ["true", "false"]);
}

#[test]
fn bindings_offer_what_the_draft_and_the_world_have() {
    let typed = |line| offered("story.bindings.xml", "<keep/></effects>", line);
    assert_eq!(typed(r#"<effects of="|"/>"#), ["reward", "old-mine"]);
    assert_eq!(typed(r#"<test in="reward"><event name="|"/></test>"#), ["used"]);
    assert_eq!(typed(r#"<test in="reward"><event name="used" |/></test>"#), ["tool"]);
    assert_eq!(
        typed(r#"<test in="reward"><event name="used" tool="|"/></test>"#),
        ["spade", "pick"]
    );
}

#[test]
fn states_and_values_are_those_of_their_owner() {
    let text = "plot a\ncolour door: ajar, shut\ncolour cat: fed\ncontainer hall, colour door\n\
        variable mood: calm, cross\nvariable sky: dry, wet\nending e\n  hall is x\n  mood == 'y'\n";
    let mut editor = Editor::new(&[("a.plot", text)]);
    for (around, wanted) in [("is x|", ["ajar", "shut"]), ("'y|'", ["calm", "cross"])] {
        let items = editor.ask("completion", "a.plot", around, json!({})).unwrap();
        assert_eq!(Vec::from_iter(items.as_array().unwrap().iter().map(|it| &it["label"])), wanted);
    }
}
