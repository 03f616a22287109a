//! Errors as you type, their quick fixes, and formatting.

use super::*;

impl Editor {
    fn fix(&mut self, name: &str, around: &str, title: &str) {
        let fixes = self.ask("codeAction", name, around, json!({})).unwrap();
        let fix = fixes.as_array().unwrap().iter().find(|it| it["title"] == title);
        self.apply(&fix.unwrap_or_else(|| panic!("no `{title}` in {fixes}"))["edit"]);
    }
}

#[test]
fn an_unsaved_episode_breaks_its_parent_until_it_is_closed() {
    let mut editor = story("rescue.xml");
    assert_eq!(editor.underlined(), [""; 0]);
    editor.replace("rescue.xml", r#"name="saved""#, r#"name="freed""#);
    assert_eq!(editor.underlined(), ["story.plot:10:saved (`old-mine` has no ending `saved`)"]);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": uri("rescue.xml")}}));
    assert_eq!(editor.underlined(), [""; 0]);
}

#[test]
fn bindings_and_scenarios_are_held_to_the_unsaved_plot() {
    let mut editor = story("story.bindings.xml");
    editor.set("rich.test.xml", SCENARIO);
    assert_eq!(editor.underlined(), [""; 0]);
    editor.replace("story.plot", "ending rich", "ending wealthy");
    editor.replace("story.world.xml", "spade", "shovel");
    let underlined = editor.underlined();
    assert_eq!(underlined.len(), 2, "{underlined:?}");
    assert!(underlined[0].starts_with("rich.test.xml:2:rich "), "{underlined:?}");
    assert!(underlined[1].starts_with("story.bindings.xml:2:spade "), "{underlined:?}");
}

#[test]
fn columns_are_right_after_wide_characters_whatever_encoding_is_declared() {
    let xml = "<?xml version='1.0' encoding='windows-1252'?>\r\n<plot version='2'>\r\n\
        <ending label='🎭 é' name='a'><has in='café'/></ending></plot>";
    let mut editor = Editor::new(&[("a.xml", xml)]);
    assert_eq!(editor.underlined(), ["a.xml:3:café (no container `café`)"]);
    assert_eq!(editor.diagnostics["a.xml"][0]["range"]["start"]["character"], 39);

    let change = |line, from, to, text| {
        let at = |character| json!({"line": line, "character": character});
        json!({"range": {"start": at(from), "end": at(to)}, "text": text})
    };
    let changes = [change(2, 39, 43, "bar"), change(1, 99, 99, "\r\n<container name='bat'/>")];
    let document = json!({"uri": uri("a.xml"), "version": 2});
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": document, "contentChanges": changes}),
    );
    let error = &editor.diagnostics["a.xml"][0];
    assert_eq!(error["message"], "no container `bar`\ndid you mean `bat`?");
    assert_eq!(error["range"]["start"], json!({"line": 3, "character": 39}));
}

#[test]
fn another_tool_s_xml_is_left_alone() {
    let mut editor = Editor::new(&[("pom.xml", "<project><plot></project>")]);
    editor.set("level.xml", "<world><terrain/></world>");
    assert!(editor.diagnostics.is_empty());
    assert_eq!(editor.ask("formatting", "pom.xml", "|<", json!({})), Ok(Value::Null));
}

#[test]
fn quick_fixes_mend_a_file_in_its_own_form() {
    let text = "plot a\r\ncontainer cellar\r\n\r\n// The end\r\nending out\r\n  celar has key\r\n  gold > 1\r\n";
    let xml = "<plot version='2'>\n  <container name='cellar'/>\n  <ending name='out'>\
        <has in='celar' token='key'/><if test='gold &gt; 1'/></ending>\n</plot>";
    for (name, source) in [("a.plot", text), ("a.xml", xml)] {
        let mut editor = Editor::new(&[(name, source)]);
        editor.fix(name, "ce|lar", "Change to `cellar`");
        if name == "a.xml" {
            editor.replace(name, "&gt;", "gt");
        }
        editor.fix(name, "go|ld", "Declare the variable `gold`");
        editor.fix(name, "cel|lar", "Mark `never-filled` as intended");
        editor.fix(name, "go|ld", "Mark `never-set` as intended");
        assert_eq!(editor.underlined(), [""; 0]);
        let text = &editor.texts[name];
        assert_eq!(
            text.matches("\r\n").count(),
            if name == "a.plot" { text.lines().count() } else { 0 }
        );
    }
}

#[test]
fn formatting_lays_out_and_then_has_nothing_to_do() {
    let mut editor =
        Editor::new(&[("a.plot", "plot a\nwill   go\nending out\n\t\ttime before 10:00\n")]);
    let edits = editor.ask("formatting", "a.plot", "|plot", json!({})).unwrap();
    editor.apply_to("a.plot", &edits);
    assert!(editor.texts["a.plot"].contains("will go\n"), "{}", editor.texts["a.plot"]);
    assert_eq!(editor.ask("formatting", "a.plot", "|plot", json!({})), Ok(json!([])));
}

#[test]
fn every_request_is_answered_on_a_file_that_is_cut_anywhere() {
    let features = [
        "completion",
        "hover",
        "definition",
        "documentSymbol",
        "semanticTokens/full",
        "codeAction",
    ];
    for (name, text) in
        [("story.plot", STORY), ("rescue.xml", RESCUE), ("story.bindings.xml", BINDINGS)]
    {
        let mut editor = story(name);
        for cut in (0..text.len()).step_by(7) {
            editor.set(name, &format!("{}é🎭", &text[..cut]));
            for feature in features {
                editor.ask(feature, name, "é|🎭", json!({})).unwrap();
            }
        }
    }
}
