//! A very short game, whose plots were checked as it was built.

use std::error::Error;
use std::time::Duration;

use petriplot::{Effect, Loader, MemoryFiles, Story};

fn main() -> Result<(), Box<dyn Error>> {
    let files = MemoryFiles::from_iter([
        ("harbour.xml", include_str!("../plots/harbour.xml")),
        ("ferry.xml", include_str!("../plots/ferry.xml")),
    ]);
    let plot = Loader::new().files(files).load("harbour.xml")?;
    let mut story = Story::new(&plot, 7);
    story.want("ferry.board")?;
    story.advance(Duration::from_secs(3600))?;
    while let Some(effect) = story.next_effect() {
        if let Effect::Say { step, text, .. } = effect {
            println!("{}  {text}", plot.time(step));
        }
    }
    Ok(())
}
