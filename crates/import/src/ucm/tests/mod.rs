//! Maps are played through the guard, both as imported and as written out and loaded again.

mod language;
mod properties;
mod refusals;
mod sketch;
mod traversal;

use petriplot_engine::{Plot, Story};
use petriplot_syntax::plot;
use petriplot_syntax::source::{MapOptions, Sources};

use self::sketch::jucm;

/// The map, and the plot file that is written from it.
fn load_twice(sketch: &str, options: MapOptions) -> [Plot; 2] {
    let mut sources = Sources::default();
    let file = sources.add("map.jucm", jucm(sketch).as_bytes()).unwrap();
    sources.map = options;
    let (map, manuscript) = Plot::with_manuscript(sources, file).unwrap();
    [map, Plot::parse("written.xml", plot::write(&manuscript)).unwrap()]
}

/// The legal events in order of their names, and `.` once the map is finished.
fn legal(story: &Story) -> String {
    let mut legal: Vec<&str> = story.legal().collect();
    legal.sort_unstable();
    legal.extend(story.ending().map(|_| "."));
    legal.join(" ")
}

/// Follows each play, such as `A B | A: B | B: .`: what is legal at first, and after each call.
#[track_caller]
fn expect_with(options: MapOptions, sketch: &str, plays: &[&str]) {
    for plot in load_twice(sketch, options) {
        for play in plays {
            let mut story = Story::new(&plot, 0);
            let mut told = legal(&story);
            for (call, _) in play.split(" | ").filter_map(|step| step.split_once(':')) {
                story.try_event(call).unwrap_or_else(|refusal| panic!("after `{told}`: {refusal}"));
                told += format!(" | {call}: {}", legal(&story)).trim_end();
            }
            assert_eq!(told, *play);
        }
    }
}

#[track_caller]
fn expect(sketch: &str, plays: &[&str]) {
    expect_with(MapOptions::default(), sketch, plays);
}
