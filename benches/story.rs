//! What a story costs a game: `cargo bench --bench story`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use petriplot::{Plot, Story};

const MINUTE: Duration = Duration::from_secs(60);
const ROUNDS: usize = 15;

fn main() {
    println!("An advance with nothing due, with a look for effects and changes, in ns");
    println!("{:>10} {:>14} {:>14}", "actions", "of a frame", "of a step");
    for actions in [10, 1_000, 30_000] {
        let plot = waiting(actions);
        let [frame, step] = [Duration::from_micros(16_667), MINUTE].map(|time| idle(&plot, time));
        println!("{actions:>10} {frame:>14.1} {step:>14.1}");
    }
    screen(&Plot::load("plots/saltby.plot").unwrap());
    crowd(&Plot::parse("pub.xml", include_str!("../plots/pub.xml")).unwrap());
}

/// Each action waits for a token of its own to grow very old.
fn waiting(actions: usize) -> Plot {
    let part = |n| {
        format!(
            r#"<container name="c{n}"><token/></container>
            <action name="a{n}"><take from="c{n}" age="uniform(20000d, 20001d)"/></action>"#
        )
    };
    let parts: String = (0..actions).map(part).collect();
    Plot::parse("waiting.xml", format!(r#"<plot version="1">{parts}</plot>"#)).unwrap()
}

fn idle(plot: &Plot, time: Duration) -> f64 {
    const CALLS: u32 = 5_000;
    let mut story = Story::new(plot, 1);
    story.take_changes();
    let mut frame = |_| {
        story.advance(black_box(time)).unwrap();
        assert!(story.next_effect().is_none() && story.take_changes().is_empty());
    };
    let round = |_| timed(|| (0..CALLS).for_each(&mut frame));
    let taken = best((0..301).map(round).collect());
    taken.as_secs_f64() * 1e9 / f64::from(CALLS)
}

/// The offers with their countdowns: just after an input, and again in a later frame.
fn screen(plot: &Plot) {
    let round = |_| {
        let mut story = Story::new(plot, 1);
        story.advance(Duration::ZERO).unwrap();
        [(); 2].map(|()| timed(|| _ = black_box(story.offers())))
    };
    let (first, again) = (0..ROUNDS).map(round).map(<(Duration, Duration)>::from).unzip();
    println!("\nThe offers of {}", plot.name());
    println!("  after an input  {:.0?}", best(first));
    println!("  asked again     {:.0?}", best(again));
}

/// A thousand stories with busy players, a step at a time, until the last has ended.
fn crowd(plot: &Plot) {
    let start = |seed| {
        let mut story = Story::new(plot, seed);
        ["enter", "help", "call", "steal"].iter().for_each(|will| story.want(will).unwrap());
        story
    };
    let (mut by_step, mut starts) = (Vec::<Vec<Duration>>::new(), Vec::new());
    for _ in 0..ROUNDS {
        let mut stories = Vec::new();
        starts.push(timed(|| stories.extend((0..1000).map(start))));
        let mut step = 0;
        while stories.iter().any(|story| story.ending().is_none()) {
            let time = if step == 0 { Duration::ZERO } else { MINUTE };
            by_step.resize_with(by_step.len().max(step + 1), Vec::new);
            by_step[step].push(timed(|| {
                for story in &mut stories {
                    story.advance(time).unwrap();
                    while black_box(story.next_effect()).is_some() {}
                }
            }));
            step += 1;
        }
    }
    let steps: Vec<Duration> = by_step.into_iter().map(best).collect();
    let (at, worst) = steps.iter().enumerate().max_by_key(|(_, time)| **time).unwrap();
    let mean = steps.iter().sum::<Duration>() / steps.len() as u32;
    println!("\n1,000 pub stories, with their effects taken");
    println!("  to start     {:.0?}", best(starts));
    println!("  mean step    {mean:.0?} over {} steps", steps.len());
    println!("  worst step   {worst:.0?} at {}", plot.time(at as u32));
    println!("  over 1 ms    {} steps", steps.iter().filter(|it| it.as_micros() >= 1000).count());
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// The round that the system disturbed least.
fn best(times: Vec<Duration>) -> Duration {
    times.into_iter().min().unwrap()
}
