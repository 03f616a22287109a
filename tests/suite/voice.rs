//! `voice`: the recording sheet.

use crate::screen::MILL;
use crate::support::Desk;

/// As a spreadsheet saved it, with a title, semicolons, and a column and a take that people added.
const SHEET: &str = include_str!("../formats/2/language/lines.csv");

fn merged(desk: &Desk, plot: &str, options: &[&str]) -> String {
    desk.write("mill.plot", plot);
    let run = desk.petriplot(&[&["voice", "mill.plot", "lines.csv"], options].concat());
    assert_eq!(run.status, 0, "{run:?}");
    desk.read("lines.csv")
}

fn rows<'a>(sheet: &'a str, id: &str) -> Vec<&'a str> {
    sheet.lines().filter(|it| it.starts_with(&format!("\"{id}\""))).collect()
}

#[test]
fn a_stored_sheet_keeps_what_people_added_and_marks_what_has_changed() {
    let desk = Desk::new();
    desk.write("lines.csv", SHEET);
    let sheet = merged(&desk, MILL, &[]);
    assert!(sheet.starts_with("\u{FEFF}Session one;") && !sheet.contains("stale"), "{sheet}");
    assert_eq!(merged(&desk, MILL, &[]), sheet);

    let edited = MILL
        .replace("the *lot*", "half")
        .replace("> \"Old Tam\"", "// ")
        .replace("#line:dawn", "#line:sun");
    merged(&desk, &edited, &[]);
    let sheet = merged(&desk, &edited.replace("half", "a third"), &[]);
    let takes = rows(&sheet, "sell.lot");
    assert!(takes.len() == 2 && takes[1].ends_with("\"lot_2.wav\""), "{sheet}");
    assert!(
        takes
            .iter()
            .all(|it| it.contains("a third") && it.contains(r#""stale";"I'll take the *lot*.""#))
    );
    assert!(rows(&sheet, "sell.count")[0].contains("\"recorded\""), "{sheet}");
    assert!(rows(&sheet, "sun")[0].contains(r#""renamed";"";"dawn""#), "{sheet}");
    assert!(
        sheet
            .lines()
            .last()
            .is_some_and(|it| it.contains("\"removed, was recorded\"") && it.contains("door.wav"))
    );
    assert!(rows(&merged(&desk, MILL, &[]), "unbar")[0].contains("\"recorded\""));
}

#[test]
fn what_a_spreadsheet_adds_makes_no_line_stale() {
    let desk = Desk::new();
    let table = SHEET
        .split_once('\n')
        .unwrap()
        .1
        .replace("I'll take", "I’ll\u{a0}take")
        .replace("'- Is", "– Is");
    desk.write("lines.csv", format!("sep=;\r{}Total;4\r", table.replace('\n', "\r")));
    let sheet = merged(&desk, MILL, &["--separator", ","]);
    assert!(
        sheet.starts_with("\u{FEFF}\"id\",") && sheet.ends_with("\"Total\",\"4\"\r\n"),
        "{sheet}"
    );
    assert!(["stale", "new", "removed"].iter().all(|it| !sheet.contains(it)), "{sheet}");
}

#[test]
fn what_a_spreadsheet_would_misread_stays_text() {
    let texts = ["=1+1", "@home", "+7", "- Well?", "007", "1/2", "12:30", "3 March", "1e5", "TRUE"];
    let says = String::from_iter(texts.map(|it| format!("<say>{it}</say>")));
    let desk = Desk::with_plot(&format!(
        r#"<action name="a">{says}<say speaker="=cmd">3 "żuki"; 4, 5</say></action>"#
    ));
    for _ in 0..2 {
        assert_eq!(
            desk.petriplot(&["voice", "story.xml", "lines.csv"]).out,
            "lines.csv: 11 lines, 11 new\n"
        );
    }
    let sheet = desk.read("lines.csv");
    assert!(sheet.starts_with("\u{FEFF}\"id\",\"speaker\",\"text\","));
    assert!(texts.iter().all(|it| sheet.contains(&format!(r#","","'{it}","#))), "{sheet}");
    assert!(sheet.contains(r#","'=cmd","3 ""żuki""; 4, 5","#), "{sheet}");
}

#[test]
fn a_sheet_can_be_in_another_language() {
    let desk = Desk::new();
    desk.write("pl.po", include_str!("../formats/2/language/pl.po"));
    let sheet = merged(&desk, MILL, &["--language", "pl.po", "--separator", "tab"]);
    assert!(sheet.contains("\"Biorę *wszystko*.\"\t\"I'll take the *lot*.\""), "{sheet}");
    assert!(desk.petriplot(&["voice", "mill.plot", "lines.csv"]).err.contains("--language"));
    assert_eq!(desk.read("lines.csv"), sheet);
}

#[test]
fn a_file_that_is_no_whole_sheet_is_left_as_it_is() {
    let desk = Desk::new();
    desk.write("mill.plot", MILL);
    for (text, message) in
        [("name,price\nsack,3\n", "no recording sheet"), ("id,text\na,\"b\nc,d\n", "lines.csv:2")]
    {
        desk.write("lines.csv", text);
        let run = desk.petriplot(&["voice", "mill.plot", "lines.csv"]);
        assert!(run.status == 2 && run.err.contains(message), "{run:?}");
        assert_eq!(desk.read("lines.csv"), text);
    }
}
