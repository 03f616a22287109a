//! What the guard costs a game, over random plays of Use Case Maps.
//!
//!     cargo bench --bench guard -- [--scripts FILE] MAP...

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use petriplot::{Loader, Plot, Story, StoryError};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IteratorRandom;

const PLAYS: u64 = 50;
const LONGEST_PLAY: usize = 1000;
const ROUNDS: usize = 9;

fn main() -> Result<(), Box<dyn Error>> {
    let (mut loader, mut maps) = (Loader::new(), Vec::new());
    let mut arguments = std::env::args().skip(1).filter(|it| it != "--bench");
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--scripts" => loader = loader.scripts(arguments.next().ok_or("name the scripts")?),
            _ => maps.push(argument),
        }
    }
    if maps.is_empty() {
        maps.push("examples/dungeon/dungeon.jucm".into());
    }
    for map in maps {
        let plot = loader.load(&map)?;
        let plays: Vec<_> = (0..PLAYS).map(|seed| play(&plot, seed)).collect::<Result<_, _>>()?;
        let calls: usize = plays.iter().map(Vec::len).sum();
        println!("{}: {} events, {calls} calls", plot.name(), plot.wills().count());
        let mut rounds: Vec<Duration> =
            (0..ROUNDS).map(|_| accepting(&plot, &plays)).collect::<Result<_, _>>()?;
        rounds.sort();
        let accepted = rounds[ROUNDS / 2] / calls.max(1) as u32;
        println!("  accepted call, with its effects and notices  {accepted:>8.1?}");

        let (story, events) = (Story::new(&plot, 0), Vec::from_iter(plot.wills()));
        let by_name = each(|n| story.is_legal(events[n % events.len()]));
        let by_id = each(|n| story.is_legal_id(n % events.len()));
        println!("  is_legal by name, and by id                  {by_name:>8.0?} {by_id:>8.0?}");
    }
    Ok(())
}

fn play(plot: &Plot, seed: u64) -> Result<Vec<String>, StoryError> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut story, mut calls) = (Story::new(plot, 0), Vec::new());
    while calls.len() < LONGEST_PLAY
        && let Some(event) = story.legal().choose(&mut rng).map(str::to_owned)
    {
        story.try_event(&event)?;
        calls.push(event);
    }
    Ok(calls)
}

/// The notices force the next legal set to be worked out, so that nothing is left for later.
fn accepting(plot: &Plot, plays: &[Vec<String>]) -> Result<Duration, StoryError> {
    let mut spent = Duration::ZERO;
    for calls in plays {
        let (mut story, start) = (Story::new(plot, 0), Instant::now());
        for event in calls {
            story.try_event(event)?;
            while black_box(story.next_effect()).is_some() {}
            black_box(story.take_notices());
        }
        spent += start.elapsed();
    }
    Ok(spent)
}

fn each<T>(call: impl Fn(usize) -> T) -> Duration {
    const TIMES: u32 = 1_000_000;
    let start = Instant::now();
    (0..TIMES as usize).for_each(|n| _ = black_box(call(black_box(n))));
    start.elapsed() / TIMES
}
