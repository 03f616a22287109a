//! Rename, and the `was` that it offers.

use std::sync::Arc;

use petriplot_engine::{Loader, Plot, Story};
use petriplot_syntax::form::{Form, convert};

use super::*;
use crate::names::Kind;
use crate::workspace::Workspace;

impl Editor {
    fn rename(&mut self, name: &str, around: &str, new: &str) -> Result<(), String> {
        let edit = self.ask("rename", name, around, json!({"newName": new}))?;
        assert!(self.requests.is_empty(), "the offer waits until the rename is applied");
        self.apply(&edit);
        Ok(())
    }

    fn accept_was(&mut self) {
        let offer = self.requests.pop().expect("an offer");
        self.send(Response::new_ok(offer.id, &offer.params["actions"][0]));
        let edit = self.requests.pop().expect("an edit");
        self.apply(&edit.params["edit"]);
    }

    fn plot(&self, name: &str) -> Plot {
        Loader::new().files(MemoryFiles::from_iter(&self.texts)).load(name).unwrap()
    }
}

#[test]
fn a_rename_reaches_every_file_and_no_prose() {
    let mut editor = story("story.plot");
    editor.rename("story.plot", "episode old|-mine", "new-pit").unwrap();
    editor.accept_was();
    editor.rename("story.plot", "will d|ig", "delve").unwrap();
    editor.requests.clear();
    editor.rename("story.plot", "{co|ins}", "gold").unwrap();
    assert_eq!(editor.underlined(), [""; 0]);
    let text = &editor.texts["story.plot"];
    assert!(
        text.contains("new_pit.depth > 0\n  gold += 2\n  > Two coins. You have {gold} coins."),
        "{text}"
    );
    assert!(text.contains("rescue.xml, was old-mine\n"), "{text}");
    assert!(editor.texts["rich.test.xml"].contains(r#""delve"/><fires action="new-pit.dig-out""#));
    assert!(editor.texts["story.bindings.xml"].contains(r#"<will name="delve">"#));
}

#[test]
fn a_save_survives_renames_that_leave_a_was() {
    let xml = r#"<plot name="a" version="2"><colour name="cat" states="wild fed"/><variable name="milk" max="3"/>
        <container name="yard"><token token="tom" state="wild"/></container>
        <action name="feed" times="1"><move from="yard" token="tom" becomes="fed"/><set variable="milk" to="2"/></action>
        <ending name="over"><time reached="1h"/></ending></plot>"#;
    for (name, form) in [("a.xml", Form::Xml), ("a.plot", Form::Text)] {
        let mut editor = Editor::new(&[(name, &convert("a.xml", xml, form).unwrap())]);
        let mut played = Story::new(&editor.plot(name), 1);
        played.advance(std::time::Duration::from_secs(300)).unwrap();
        let save = played.save().unwrap();
        for (around, new) in [
            ("f|ed", "full"),
            ("mi|lk", "cream"),
            ("ya|rd", "barn"),
            ("t|om", "tib"),
            ("fe|ed", "give"),
            ("c|at", "pet"),
        ] {
            editor.rename(name, around, new).unwrap();
            editor.accept_was();
        }
        let restored = Story::restore(&editor.plot(name), &save).unwrap();
        assert_eq!(restored.variable("cream").unwrap(), 2, "{}", editor.texts[name]);
        // Back to its first name, it keeps the second as a `was`.
        editor.rename(name, "ba|rn", "yard").unwrap();
        assert!(editor.requests.is_empty());
        Story::restore(&editor.plot(name), restored.save().unwrap()).unwrap();
    }
}

#[test]
fn a_save_survives_renames_of_people_places_and_choices() {
    let text = "plot a\nplaces gate, inn: 10m apart\nplayer you at gate\nperson ilse at inn\n\
        choice nap, once, takes 1h\n  50% deep\n  else light\nending over\n  after nap.deep\n";
    let mut editor = Editor::new(&[("a.plot", text)]);
    let mut played = Story::new(&editor.plot("a.plot"), 1);
    played.want("nap").unwrap();
    played.advance(std::time::Duration::from_secs(300)).unwrap();
    let save = played.save().unwrap();
    for (around, new) in [("n|ap", "doze"), ("do|ze", "rest"), ("il|se", "ann"), ("de|ep", "sound")]
    {
        editor.rename("a.plot", around, new).unwrap();
        editor.accept_was();
    }
    editor.rename("a.plot", "i|nn", "tavern").unwrap();
    let restored = Story::restore(&editor.plot("a.plot"), save).unwrap();
    assert!(format!("{:?}", restored.whereabouts("ann")).contains("tavern"));
}

#[test]
fn a_was_swallows_nothing_that_is_listed_after_it() {
    let text = "plot a\ncontainers bag, cart // Both\ncontainer belt: key, map\nending out: belt has key\n";
    let mut editor = Editor::new(&[("a.plot", text)]);
    for (around, new) in [("b|ag", "sack"), ("k|ey", "pick"), ("o|ut", "away")] {
        editor.rename("a.plot", around, new).unwrap();
        editor.accept_was();
    }
    let xml = convert("a.plot", &editor.texts["a.plot"], Form::Xml).unwrap();
    for part in [
        r#""sack" was="bag""#,
        r#""cart"/>"#,
        r#""pick" was="key""#,
        r#""map"/>"#,
        r#""away" was="out""#,
    ] {
        assert!(xml.contains(part), "{part} in {xml}");
    }
}

#[test]
fn a_rename_that_would_change_the_story_is_refused() {
    let mut editor = story("story.plot");
    for (around, new, cause) in [
        ("ending ri|ch", "poor", "in use already"),
        ("ending ri|ch", "very rich", "cannot have a space"),
        ("variable co|ins", "gold-coins", "would break story.plot"),
        ("Two co|ins", "x", "no declared name"),
    ] {
        let refusal = editor.rename("story.plot", around, new).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let xml = r#"<plot version="2"><container name="bag"><token token="rye"/></container>
        <for each="crop" in="rye"><action name="sell-$crop"><take from="bag" token="$crop"/></action></for></plot>"#;
    let refusal = Editor::new(&[("a.xml", xml)]).rename("a.xml", "r|ye", "oats").unwrap_err();
    assert!(refusal.contains("may stand for `rye`"), "{refusal}");
    let text = "plot a\ncontainer bag\n  token key\nending out\n  bag has key\n";
    let refusal = Editor::new(&[("a.plot", text)]).rename("a.plot", "k|ey", "none").unwrap_err();
    assert!(refusal.contains("would mean something else"), "{refusal}");
}

/// A use that is missed, or a word that is taken for a name and is none, then gives an error.
#[test]
fn the_examples_load_with_all_their_names_changed_at_once() {
    macro_rules! files {
        ($($name:literal),*) => { vec![$(($name, include_str!(concat!("../../../../plots/", $name)))),*] };
    }
    let mut sets = vec![
        files!["pub.bindings.xml", "pub.xml", "pub.world.xml"],
        files!["stranger-saved.test.xml", "stranger.xml"],
        files!["saltby.plot"],
        files!["anchorhead.xml"],
    ];
    let texts: Vec<_> = ["pub.xml", "anchorhead.xml"]
        .iter()
        .map(|name| {
            let (_, xml) = sets.iter().flatten().find(|it| it.0 == *name).unwrap();
            convert(name, xml, Form::Text).unwrap()
        })
        .collect();
    sets.extend(texts.iter().map(|text| vec![("a.plot", text.as_str())]));
    for files in sets {
        let mut workspace = Workspace::new(Arc::new(MemoryFiles::from_iter(files.clone())));
        let first = workspace.document(files[0].0.as_ref()).unwrap();
        let (project, disk) = (workspace.project(&first), workspace.files());
        let mut count = 0;
        let renamed = project.documents().map(|document| {
            // The built-in effects go by the names of types, and an item may be any value.
            let names = project
                .occurrences(document)
                .into_iter()
                .filter(|it| ![Kind::Type, Kind::Item].contains(&it.symbol.kind));
            let edits: Vec<_> = names.map(|it| (it.range.end..it.range.end, "_2".into())).collect();
            count += edits.len();
            Arc::new(document.with_text(&disk, applied(document.text(), edits)))
        });
        let after = Arc::new(workspace.files_with(renamed));
        let warnings = crate::stories::load(&after, &first).unwrap();
        assert!(warnings.is_empty() && count > 30, "{count} names in {}: {warnings:?}", files[0].0);
    }
}
