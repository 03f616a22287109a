//! Definitions, references, hover and the outline.

use super::*;

impl Editor {
    fn places(&mut self, feature: &str, name: &str, around: &str) -> Vec<String> {
        let found =
            self.ask(feature, name, around, json!({"context": {"includeDeclaration": true}}));
        let show = |it: &Value| self.show(&name_of(&it["uri"]), &it["range"]);
        found.unwrap().as_array().unwrap().iter().map(show).collect()
    }

    pub fn hover(&mut self, name: &str, around: &str) -> String {
        self.ask("hover", name, around, json!({})).unwrap()["contents"]["value"]
            .as_str()
            .expect(around)
            .into()
    }
}

#[test]
fn definitions_are_found_across_files_and_forms() {
    for (name, around, definition) in [
        ("story.plot", "with sa|ved", "rescue.xml:11:saved"),
        ("story.plot", "old_mine.de|pth", "rescue.xml:5:depth"),
        ("story.plot", "old_m|ine.depth", "story.plot:5:old-mine"),
        ("story.plot", "container he|ro", "rescue.xml:3:hero"),
        ("story.plot", "{co|ins}", "story.plot:7:coins"),
        ("story.plot", "res|cue.xml", "rescue.xml:1:"),
        ("rescue.xml", r#""di|g" shared"#, "story.plot:2:dig"),
        ("rescue.xml", "&lt;= dep|th", "rescue.xml:5:depth"),
        ("rich.test.xml", "old-mine.dig|-out", "rescue.xml:6:dig-out"),
        ("story.bindings.xml", "rew|ard", "story.plot:9:reward"),
        ("story.bindings.xml", "sp|ade", "story.world.xml:2:spade"),
    ] {
        assert_eq!(story(name).places("definition", name, around), [definition], "{around}");
    }
}

#[test]
fn references_follow_what_is_shared_and_pass_over_prose() {
    let mut editor = story("story.plot");
    let lines = |places: Vec<String>| places.join(" ");
    assert_eq!(
        lines(editor.places("references", "story.plot", "will d|ig")),
        "rescue.xml:2:dig rescue.xml:7:dig rich.test.xml:2:dig story.bindings.xml:2:dig story.plot:2:dig"
    );
    assert_eq!(
        lines(editor.places("references", "story.plot", "variable co|ins")),
        "story.plot:7:coins story.plot:12:coins story.plot:13:coins story.plot:16:coins"
    );
}

#[test]
fn hover_shows_a_declaration_or_what_a_keyword_means() {
    let mut editor = story("story.plot");
    assert_eq!(
        editor.hover("story.plot", "{co|ins}"),
        "variable **coins**\n\n```petriplot\nvariable coins 0..9\n```"
    );
    assert!(editor.hover("story.plot", "end|ing rich").starts_with("Ends the story"));
    editor.set("rescue.xml", RESCUE);
    assert!(editor.hover("rescue.xml", " a|ge=").contains("old"));
}

#[test]
fn the_outline_lists_the_declarations() {
    let outline =
        story("story.plot").ask("documentSymbol", "story.plot", "|plot", json!({})).unwrap();
    let names = Vec::from_iter(outline.as_array().unwrap().iter().map(|it| &it["name"]));
    assert_eq!(names, ["dig", "magician", "old-mine", "coins", "reward", "rich", "poor"]);
    assert_eq!(outline[4]["range"]["end"]["line"], 12);
}
