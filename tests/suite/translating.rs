//! `translate`, and stories in another language.

use petriplot::analysis::{TranslateOptions, translate};
use petriplot::{Effect, PartKind, Plot, Story, StoryError, Translation};

use crate::screen::{MILL, at_the_mill, mill, minutes};
use crate::support::{Desk, petriplot};

const POLISH: &str = include_str!("../formats/2/language/pl.po");
const COUNTED: &str = "You counted {coins} {coins == 1: coin | coins}.";

fn speak(story: &mut Story, po: &str) {
    let translation = Translation::parse(story.plot(), "pl.po", po).unwrap();
    story.set_language(Some(&translation)).unwrap();
}

/// Each with its speaker's label.
fn said(story: &mut Story) -> Vec<String> {
    let line = |effect| match effect {
        Effect::Say { text, speaker_label: Some(who), .. } => Some(format!("{who}: {text}")),
        Effect::Say { text, .. } => Some(text),
        _ => None,
    };
    std::iter::from_fn(|| story.next_effect()).filter_map(line).collect()
}

fn sell(story: &mut Story) {
    story.choose("sell").unwrap();
    story.advance(minutes(3)).unwrap();
}

/// A file with one entry, for the line that counts the coins.
fn counting(language: &str, text: &str) -> String {
    format!(
        "msgid \"\"\nmsgstr \"Language: {language}\\n\"\n\nmsgctxt \"sell.count\"\nmsgid \"{COUNTED}\"\nmsgstr \"{text}\"\n"
    )
}

#[test]
fn a_stored_translation_speaks_with_its_plurals_speakers_values_and_labels() {
    let mut story = at_the_mill(&mill());
    speak(&mut story, POLISH);
    assert_eq!(story.language(), Some("pl"));
    assert_eq!(story.offers()[0].text, "Sprzedaj worek");
    assert_eq!(story.who_is_where()[1].place_label, "młyn");
    sell(&mut story);
    assert_eq!(said(&mut story), ["Młynarz: Biorę wszystko.", "Naliczyłeś 1 monetę."]);
    story.set_variable("hero", 1).unwrap();
    sell(&mut story);
    assert_eq!(said(&mut story)[1], "Naliczyłaś 2 monety.");
    story.advance(minutes(20)).unwrap();
    story.set_variable("coins", 11).unwrap();
    assert_eq!(said(&mut story), ["Stary Tam: Drzwi są otwarte (dzień 2, 00:02)."]);
    assert_eq!(story.variable_text("door").unwrap(), "otwarte");
    sell(&mut story);
    assert_eq!(said(&mut story)[1], "Naliczyłaś 12 monet.");
    story.advance(minutes(600)).unwrap();
    // Its translation is marked as fuzzy.
    assert_eq!(said(&mut story), ["- Is that the sun?"]);
    assert_eq!(story.label(PartKind::Ending, "dawn").unwrap(), "Świt");
}

#[test]
fn language_changes_no_save_or_trace_and_reaches_the_lines_that_wait() {
    let [mut english, mut polish] = [(); 2].map(|()| at_the_mill(&mill()));
    speak(&mut polish, POLISH);
    [&mut english, &mut polish].into_iter().for_each(sell);
    assert_eq!(english.save().unwrap(), polish.save().unwrap());
    assert_eq!(english.trace().unwrap(), polish.trace().unwrap());

    let mut restored = Story::restore(english.plot(), english.save().unwrap()).unwrap();
    restored.set_variable("coins", 3).unwrap();
    speak(&mut restored, POLISH);
    assert_eq!(said(&mut restored)[1], "Naliczyłeś 1 monetę.");
    polish.set_language(None).unwrap();
    assert_eq!(said(&mut polish), said(&mut english));

    let foreign = Translation::parse(&mill(), "pl.po", POLISH).unwrap();
    assert!(matches!(english.set_language(Some(&foreign)), Err(StoryError::Refused(_))));
}

#[test]
fn an_edited_line_falls_back_even_before_the_file_is_merged() {
    let mut story = at_the_mill(&mill());
    speak(&mut story, POLISH);
    story.reload(&Plot::parse("mill.plot", MILL.replace("the *lot*", "half")).unwrap()).unwrap();
    sell(&mut story);
    assert_eq!(said(&mut story), ["Młynarz: I'll take half.", "Naliczyłeś 1 monetę."]);
}

#[test]
fn plurals_follow_the_language() {
    let six = "{coins, plural, zero {z} one {o} two {t} few {f} many {m} other {x}}";
    for (language, text, expected) in [
        ("ar", six, "o t f f m m"),
        ("ru_RU", "{coins, plural, one {o} few {f} many {m}}", "o f f m o f"),
        ("de-AT", "{coins, plural, =2 {pair} one {o} other {#}}", "o pair 3 5 21 22"),
        ("ja", "{coins, plural, other {#枚\\\\#}}", "1枚# 2枚# 3枚# 5枚# 21枚# 22枚#"),
    ] {
        let mut story = at_the_mill(&mill());
        speak(&mut story, &counting(language, text));
        let forms = [1, 2, 3, 5, 21, 22].map(|coins| {
            story.set_variable("coins", coins - 1).unwrap();
            sell(&mut story);
            said(&mut story).into_iter().find(|it| !it.contains(' ')).unwrap()
        });
        assert_eq!(forms.join(" "), expected);
    }
}

#[test]
fn a_broken_translation_is_refused_at_its_line() {
    for (language, text, message) in [
        ("pl", "Masz {monety}.", "the original has no `{monety}`"),
        ("pl", "Masz {coins} i {hero}.", "the original has no `{hero}`"),
        ("pl", "Masz dużo.", "this translation leaves out `{coins}`"),
        ("pl", "Masz {coins.", "this `{` is never closed"),
        ("pl", "{coins} {hero == 'girl': a}", "`hero` cannot be `girl`"),
        ("pl", "{coins, plural, one {a} other {b}}", "this plural lacks `many`, which 0 needs"),
        (
            "de",
            "{coins, plural, one {a} few {b} other {c}}",
            "`few` is no plural form of this language",
        ),
        ("de", "{coins, plural, one {a} other {b}", "this plural is never closed"),
        ("Polish", "{coins, plural, other {b}}", "no plural rules are known for `Polish`"),
        ("pl", "Masz \"{coins}\".", "more follows the `\"` that ends this text"),
        ("pl", "{coins} \\*", "this text has an unknown escape"),
    ] {
        let error = Translation::parse(&mill(), "pl.po", counting(language, text)).unwrap_err();
        assert_eq!(error.diagnostics()[0].message(), message);
        assert!(error.to_string().contains("pl.po:6"), "{error}");
    }
    let error = Translation::parse(&mill(), "pl.po", "").unwrap_err();
    assert_eq!(error.diagnostics()[0].message(), "this file does not name its language");
}

#[test]
fn a_translation_that_repeats_the_original_plays_just_as_that() {
    for file in
        ["plots/saltby.plot", "plots/valley/valley.xml", "tests/formats/2/language/mill.plot"]
    {
        let (plot, mut options) = (Plot::load(file).unwrap(), TranslateOptions::default());
        options.language = Some("en".into());
        let empty = String::from_utf8(translate(&plot, &options).unwrap().contents).unwrap();
        let filled =
            empty.split("\n\n").map(|entry| match entry.trim_end().strip_suffix("msgstr \"\"") {
                Some(head) => format!("{head}msgstr {}\n", head.split_once("\nmsgid ").unwrap().1),
                None => format!("{entry}\n\n"),
            });
        let translation = Translation::parse(&plot, "en.po", String::from_iter(filled)).unwrap();
        assert_eq!(translation.missing(), [""; 0]);
        let [own, translated] = [None, Some(&translation)].map(|language| {
            let (mut story, mut effects) = (Story::new(&plot, 3), Vec::new());
            story.set_language(language).unwrap();
            for turn in 0..120 {
                let legal = Vec::from_iter(story.legal().map(str::to_owned));
                legal.get(turn * 7 % legal.len().max(1)).inspect(|it| story.choose(it).unwrap());
                story.advance(minutes(30)).unwrap();
                effects.extend(std::iter::from_fn(|| story.next_effect()));
            }
            effects
        });
        assert!(own.iter().any(|it| matches!(it, Effect::Say { .. })), "{file}");
        assert_eq!(own, translated);
    }
}

#[test]
fn the_pubs_translation_is_whole_for_its_draft_and_its_final_plot() {
    for plot in ["plots/pub.xml", "plots/pub.final.xml"] {
        let run = petriplot(&["translate", plot, "plots/pub.pl.po", "--check"]);
        assert_eq!((run.status, &*run.out), (0, "plots/pub.pl.po: 30 texts\n"));
    }
}

/// The entry of `po` that has this translation.
fn entry<'a>(po: &'a str, translation: &str) -> &'a str {
    po.split("\n\n").find(|it| it.contains(translation)).unwrap_or_else(|| panic!("{po}"))
}

#[test]
fn merging_marks_what_has_changed_and_drops_nothing() {
    let desk = Desk::new();
    desk.write("pl.po", POLISH.replace('\n', "\r\n"));
    let merged = |plot: &str| {
        desk.write("mill.plot", plot);
        let run = desk.petriplot(&["translate", "mill.plot", "pl.po"]);
        assert_eq!((run.status, &*run.err), (0, ""));
        assert!(desk.read("pl.po").ends_with("\r\n"));
        desk.read("pl.po").replace("\r\n", "\n")
    };
    assert_eq!(merged(MILL), POLISH);

    let edited = MILL.replace("the *lot*", "half").replace("ending dawn", "ending sunrise");
    let without_door = edited.replace("> \"Old Tam\"", "// ");
    merged(&without_door);
    let po = merged(&without_door.replace("half", "a third"));
    let lot = "#, fuzzy\n#| msgid \"I'll take the *lot*.\"\nmsgctxt \"sell.lot\"\nmsgid \"I'll take a third.\"";
    assert!(
        entry(&po, "Biorę").contains(lot) && entry(&po, "Biorę").starts_with("# Szorstko."),
        "{po}"
    );
    assert!(entry(&po, "Świt").contains("ending/sunrise") && !entry(&po, "Świt").contains("fuzzy"));
    assert!(entry(&po, "Drzwi").starts_with("#~ msgctxt \"unbar\""));

    let run = desk.petriplot(&["translate", "mill.plot", "pl.po", "--check"]);
    assert!(run.status == 1 && run.out.contains("  stale  sell.lot\n"), "{run:?}");
    assert_eq!(entry(&merged(MILL), "Drzwi"), entry(POLISH, "Drzwi"));
}

#[test]
fn a_line_with_no_id_of_its_own_is_followed_through_an_edit_and_a_move() {
    let desk = Desk::new();
    let merged = |lines: &str| {
        desk.write("a.plot", format!("plot a\naction greet, once\n{lines}"));
        assert!(desk.petriplot(&["translate", "a.plot", "de.po"]).err.contains("--write-ids"));
        desk.read("de.po")
    };
    let po = merged("  > Good morning, miller.\n  > Farewell.\n");
    desk.write(
        "de.po",
        po.replace("miller.\"\nmsgstr \"", "miller.\"\nmsgstr \"Morgen!")
            .replace("well.\"\nmsgstr \"", "well.\"\nmsgstr \"Ade."),
    );
    let po = merged("  > Farewell.\n  > Rain again.\n  > Good morning to you, miller.\n");
    assert!(entry(&po, "Morgen!").contains("fuzzy") && entry(&po, "Morgen!").contains("to you"));
    assert!(!entry(&po, "Ade.").contains("fuzzy") && !po.contains("#~"), "{po}");
}

#[test]
fn a_file_that_cannot_be_read_is_left_as_it_is() {
    let desk = Desk::new();
    desk.write("mill.plot", MILL);
    for (file, text) in [
        ("pl.po", &POLISH[..POLISH.rfind("msgstr").unwrap()]),
        ("de.po", "Notes\n"),
        ("notes.txt", ""),
    ] {
        desk.write(file, text);
        assert_eq!(desk.petriplot(&["translate", "mill.plot", "fr.po", file]).status, 2);
        assert!(desk.read(file) == text && !desk.path("fr.po").exists());
    }
    assert!(desk.petriplot(&["translate", "mill.plot", "french.po"]).err.contains("--language"));
}

fn ids(desk: &Desk, plot: &str) -> Vec<String> {
    let mut story = Story::new(&Plot::load(desk.path(plot)).unwrap(), 1);
    story.advance(minutes(5)).unwrap();
    let id = |effect| match effect {
        Effect::Say { id, tags, .. } => Some(format!("{id} {tags:?}")),
        _ => None,
    };
    let mut ids = Vec::from_iter(std::iter::from_fn(|| story.next_effect()).filter_map(id));
    ids.sort();
    ids
}

#[test]
fn written_ids_survive_edits_in_episodes_lists_and_both_forms() {
    let desk = Desk::new();
    desk.write(
        "raid.xml",
        r#"<plot version="2"><action name="ride" times="1">
        <say>Hooves &amp; drums.</say><say tags="loud">Fire!</say></action></plot>"#,
    );
    desk.write(
        "town.plot",
        "plot town\r\nepisode north from \"raid.xml\"\r\nepisode south from \"raid.xml\"\r\naction bell, once\r\n  > Ding,\r\n\r\n    dong. // slowly\r\n  > tam: Hush. #low\r\n  say \"Ding!\"\r\nfor who in ann, bob\r\n  action greet-$who, once\r\n    > Hello, $who.\r\n",
    );
    let before = ids(&desk, "town.plot");
    let run = desk.petriplot(&["translate", "town.plot", "--write-ids"]);
    assert_eq!(
        (run.status, &*run.out),
        (0, "wrote ids into town.plot\nwrote ids into raid.xml\n"),
        "{run:?}"
    );
    let written = ids(&desk, "town.plot");
    // Only the lines that a list makes have another id now.
    assert_eq!((written.len(), written.iter().filter(|it| before.contains(it)).count()), (9, 7));
    assert!(written.windows(2).all(|it| it[0] != it[1]), "{written:?}");

    desk.write(
        "town.plot",
        desk.read("town.plot")
            .replace("Hello", "Hi")
            .replace("action bell", "action toll")
            .replace("ann, bob", "bob, ann"),
    );
    desk.write("raid.xml", desk.read("raid.xml").replace("Fire", "Smoke"));
    assert_eq!(ids(&desk, "town.plot"), written);
    assert_eq!(desk.petriplot(&["translate", "town.plot", "--write-ids"]).out, "");
    assert_eq!(desk.petriplot(&["flatten", "town.plot", "-o", "flat.xml"]).status, 0);
    assert_eq!(ids(&desk, "flat.xml"), written);
}

#[test]
fn a_line_that_was_copied_with_its_id_is_pointed_out() {
    let desk = Desk::new();
    desk.write("mill.plot", MILL.replace("#line:dawn", "#line:unbar"));
    let run = desk.petriplot(&["translate", "mill.plot", "pl.po"]);
    assert!(run.status == 2 && run.err.contains("mill.plot:23 has the id `unbar` too"), "{run:?}");
}
