//! A game loop around the smallest plot: `cargo run --example ferry`.

use std::error::Error;
use std::time::Duration;

use petriplot::{Effect, Plot, Story};

/// The game time of one frame.
const FRAME: Duration = Duration::from_secs(10);

fn main() -> Result<(), Box<dyn Error>> {
    let plot = Plot::parse("first.xml", include_str!("../plots/first.xml"))?;
    let mut story = Story::new(&plot, 7);
    while story.ending().is_none() {
        if story.available_wills().contains(&"board") {
            // A save can be made between any two calls, and the story goes on as it would have.
            story = Story::restore(&plot, story.save()?)?;
            story.want("board")?;
        }
        story.advance(FRAME)?;
        while let Some(effect) = story.next_effect() {
            let time = plot.time(effect.step());
            match effect {
                Effect::Fired { action, .. } => println!("{time}  [{action}]"),
                Effect::Say { text, .. } => println!("{time}  {text}"),
                Effect::End { ending, .. } => println!("{time}  The end: {ending}"),
                _ => {}
            }
        }
    }
    Ok(())
}
