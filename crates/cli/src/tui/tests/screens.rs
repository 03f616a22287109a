//! Whole screens. `cargo insta review` shows what a change does to them.

use ratatui::style::Color;

use super::games::{CLOAK, FINAL};
use super::{Author, STRANGER};

const WIDE_CHARACTERS: &str = r#"<plot name="渡し舟" version="1">
  <will name="乗る">最後の渡し舟に乗って、向こう岸の古い神社までお参りに行く</will>
  <container name="桟橋"><token token="舟"/></container>
  <action name="出発"><take from="桟橋" age="2m"/>
    <say>船頭は何も言わずに竿を取り、舟はゆっくりと朝霧の中へ消えていった。🌫 Café</say></action>
  <action name="乗船"><will name="乗る"/><take from="桟橋"/></action>
  <ending name="向こう岸"><fired action="乗船"/></ending>
</plot>"#;

fn assert_screens(name: &str, plot: &str, keys: &str) {
    let mut author = Author::of(plot);
    author.types(keys);
    for (width, height) in [(80, 24), (160, 50)] {
        author.size = (width, height);
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(format!("{name}-{width}x{height}"), author.screen());
        });
    }
}

#[test]
fn a_draft() {
    assert_screens("why-not", STRANGER, "n1n..hsaved⏎↓↓");
    assert_screens("net", STRANGER, "n/let-in⏎→");
    assert_screens("help", STRANGER, "?");
}

#[test]
fn other_plots() {
    assert_screens("game", CLOAK, "west⏎ha");
    assert_screens("final", FINAL, "3..2");
    assert_screens("wide-characters", WIDE_CHARACTERS, "n");
}

#[test]
fn without_colour_the_screen_says_the_same() {
    let mut author = Author::of(STRANGER);
    let coloured = author.types("n1n↓↓").screen();
    let has_colour = |it: &Author| it.draw().0.content.iter().any(|cell| cell.fg != Color::Reset);
    assert!(has_colour(&author));
    author.app.has_colour = false;
    assert!(!has_colour(&author));
    assert_eq!(author.screen(), coloured);
}

#[test]
fn every_window_shows_the_clock_or_asks_for_room() {
    let mut author = Author::of(WIDE_CHARACTERS);
    for keys in ["n", "↓", "v", "/", "⎋t", "⎋?"] {
        author.types(keys);
        for size in [(1, 1), (39, 30), (40, 10), (41, 11), (129, 12), (130, 10), (300, 14)] {
            author.size = size;
            match size.0 {
                1 => author.sees("…"),
                39 => author.sees("Make the window larger"),
                _ if author.app.dialog.is_some() => author.sees("╭"),
                _ => author.sees("00:03"),
            };
        }
    }
}
