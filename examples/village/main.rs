//! The final pub plot, driving a small world: `cargo run --example village [PLOT]`.
//!
//! The plot gives plans, the actors follow them, and what comes of that goes back as events. It
//! tells one afternoon, and then counts the endings of many.

mod magician;
mod world;

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use petriplot::{Effect, Plot, Story};

use crate::magician::Temper;
use crate::world::Village;

/// The game time of one frame.
const FRAME: Duration = Duration::from_secs(15);

/// An afternoon that lasts longer has hung.
const LONGEST: Duration = Duration::from_secs(12 * 3600);

fn main() -> Result<(), Box<dyn Error>> {
    let plot = match std::env::args().nth(1) {
        Some(path) => Plot::load(path)?,
        None => Plot::parse("pub.final.xml", include_str!("../../plots/pub.final.xml"))?,
    };
    afternoon(&plot, 1, Temper::Friend, |line| println!("{line}"))?;
    println!();
    for temper in Temper::ALL {
        let mut endings = BTreeMap::<String, u32>::new();
        for seed in 0..100 {
            *endings.entry(afternoon(&plot, seed, temper, drop)?).or_default() += 1;
        }
        println!("{temper:?}: {endings:?}");
    }
    Ok(())
}

/// The game loop. Returns the ending.
fn afternoon(
    plot: &Plot,
    seed: u64,
    temper: Temper,
    show: impl Fn(String),
) -> Result<String, Box<dyn Error>> {
    let (mut story, mut village) = (Story::new(plot, seed), Village::new(seed));
    while story.elapsed() < LONGEST {
        village.live(FRAME.as_secs_f64() / 60.0);
        temper.act(&mut village);
        for (event, arguments) in village.events.drain(..) {
            show(format!("{}      world: {event} {arguments:?}", plot.time(story.step())));
            story.post(event, &arguments)?;
        }
        story.set_fact("calm", &[("actor", "villagers")], village.is_calm())?;

        story.advance(FRAME)?;
        while let Some(effect) = story.next_effect() {
            let time = plot.time(effect.step());
            match effect {
                Effect::Say { text, .. } => show(format!("{time}  {text}")),
                Effect::Do { name, arguments, .. } => {
                    show(format!("{time}      plot: {name} {arguments:?}"));
                    village.perform(&name, &arguments)?;
                }
                _ => {}
            }
        }
        if let Some(ending) = story.ending() {
            show(format!("The end: {ending}"));
            return Ok(ending.into());
        }
    }
    Err(format!("the story of seed {seed} has hung").into())
}
