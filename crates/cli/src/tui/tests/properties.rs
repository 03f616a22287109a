//! Any keys on any plot.

use petriplot_engine::step::run_seed;
use petriplot_testkit::{Xml, for_each_case, random_plot};

use super::Author;

/// All but those that save, quit, draw a new seed, or might run for ever.
const KEYS: &str = "......111222333ff⏎⏎⏎bbur⇥⇥↑↑↓↓←→⌫⎋⎋⎋v/hap[]x?";

#[test]
fn whatever_is_pressed_the_play_can_be_told_again() {
    let keys: Vec<char> = KEYS.chars().collect();
    let plot_and_keys = |seed| {
        let key = |press| keys[run_seed(seed, press) as usize % keys.len()];
        (Xml(random_plot(seed)), Vec::from_iter((0..80).map(key)))
    };
    for_each_case(60, plot_and_keys, |(Xml(xml), keys), _| {
        let mut author = Author::hasty(xml);
        for (press, &key) in keys.iter().enumerate() {
            author.press(key);
            if author.app.session.is_replaying() {
                author.finish_target();
            } else if author.app.is_busy() {
                author.press('⎋');
            }
            if press % 16 == 0 {
                author.draw();
            }
        }
        let session = &author.app.session;
        if session.now() > 1000 {
            return;
        }
        // Through a reload, which writes the moves down by name and plays them from the start.
        let (story, state) = (author.story(), session.playback.run.state().clone());
        author.app.switch_to(session.reloaded(session.plot.clone()));
        author.finish_target();
        assert_eq!(author.story(), story);
        assert_eq!(author.app.session.playback.run.state().cells, state.cells);
    });
}
