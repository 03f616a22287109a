//! What holds for every plot and every game.

use std::time::Duration;

use petriplot_syntax::plot::Sort;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Effect, Plot, Story, StoryError};
use crate::net::{Id, Named};
use crate::step::{Progress, Run, Wills};
use crate::testing::{for_random_plots, scaled, text_of};

/// How a game goes about it. None of this may change the story.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Plain,
    /// In frames of seven seconds.
    Frames,
    /// It advances only when the story asks to be woken.
    Sleepy,
    /// It saves and restores between any two calls.
    Saving,
}

/// Plays with random inputs. Returns every effect, and the last save.
fn play(plot: &Plot, seed: u64, manner: Manner) -> (Vec<Effect>, String) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut story, mut effects) = (Story::new(plot, seed), Vec::new());
    for _ in 0..40 {
        match rng.random_range(0..8) {
            0..3 => tell(&mut story, rng.random(), rng.random_bool(0.8)),
            3 => effects.extend(std::iter::from_fn(|| story.next_effect())),
            4 => {
                let pick = rng.random::<u8>() as usize;
                let answer = story.question().map(|it| it[pick % it.len()].to_owned());
                answer.into_iter().for_each(|answer| story.answer(&answer).unwrap());
            }
            _ => {
                let time = scaled(&story, rng.random_range(0..200));
                pass(&mut story, time, manner)
            }
        }
        if manner == Manner::Saving {
            story = Story::restore(plot, story.save().unwrap()).unwrap();
        }
    }
    effects.extend(std::iter::from_fn(|| story.next_effect()));
    (effects, story.save().unwrap())
}

fn tell(story: &mut Story, pick: u8, on: bool) {
    let net = story.plot.net.clone();
    let will = &net.wills[Id::new(pick as usize % net.wills.len())];
    let told = match &will.call {
        Some(call) => {
            let (name, arguments) = (&call.name.text, Vec::from_iter(call.pairs()));
            match call.sort {
                Sort::Fact => story.set_fact(name, &arguments, on),
                _ => story.post(name, &arguments),
            }
        }
        None if on => story.want(will.name()),
        None => story.withdraw(will.name()),
    };
    assert!(told.is_ok() || (net.turns && matches!(told, Err(StoryError::Refused(_)))), "{told:?}");
}

fn pass(story: &mut Story, mut time: Duration, manner: Manner) {
    loop {
        let wake = story.next_wake();
        let slice = match manner {
            Manner::Frames => time.min(scaled(story, 7)),
            Manner::Sleepy => wake.unwrap_or(time).min(time),
            _ => time,
        };
        let waiting = story.effects.len();
        if manner == Manner::Sleepy && !slice.is_zero() {
            story.advance(slice - Duration::from_nanos(1)).unwrap();
            assert_eq!(story.effects.len(), waiting, "something happened before the wake-up");
            story.advance(Duration::from_nanos(1)).unwrap();
        } else {
            story.advance(slice).unwrap();
        }
        time -= slice;
        if time.is_zero() {
            return;
        }
    }
}

#[test]
fn it_makes_no_difference_how_time_is_cut_up() {
    for_random_plots(200, |plot, seed| {
        let plain = play(plot, seed, Manner::Plain);
        assert_eq!(play(plot, seed, Manner::Frames), plain);
        assert_eq!(play(plot, seed, Manner::Sleepy), plain);
    });
}

#[test]
fn saving_and_restoring_at_every_call_changes_nothing() {
    for_random_plots(200, |plot, seed| {
        assert_eq!(play(plot, seed, Manner::Saving), play(plot, seed, Manner::Plain));
    });
}

#[test]
fn a_story_fires_what_a_run_does() {
    for_random_plots(200, |plot, seed| {
        let (net, mut story) = (&plot.net, Story::new(plot, seed));
        let (mut run, mut fired) = (Run::new(net, seed, Wills::Live), Vec::new());
        if net.turns {
            return;
        }
        story.effects.clear();
        run.set_will(net.wills.find("push").unwrap(), true);
        story.want("push").unwrap();
        while run.advance(net, 21) == Ok(Progress::Fired) {
            fired.extend(Effect::of_step(net, run.state().now - 1, run.outcome()));
        }
        story.advance(scaled(&story, 20 * 60)).unwrap();
        let is_a_stop = |it: &Effect| matches!(it, Effect::End { .. } | Effect::Ask { .. });
        assert_eq!(
            Vec::from_iter(story.effects.into_iter().take_while(|it| !is_a_stop(it))),
            fired
        );
    });
}

/// The plot with its actions in reverse order, and one more.
fn reordered(xml: &str) -> String {
    let moves = |line: &&str| line.starts_with("<action") && !line.contains("instant=");
    let mut moved: Vec<&str> = xml.lines().filter(moves).collect();
    let lines = xml.lines().map(|line| if moves(&line) { moved.pop().unwrap() } else { line });
    let added = r#"<container name="new"><token/></container>
        <action name="added" times="1"><take from="new" age="1000d"/></action></plot>"#;
    lines.collect::<Vec<_>>().join("\n").replace("</plot>", added)
}

#[test]
fn a_save_goes_on_alike_after_actions_are_added_and_reordered() {
    for_random_plots(200, |plot, seed| {
        let patched = Plot::parse("random.xml", reordered(text_of(plot))).unwrap();
        let mut old = Story::new(plot, seed);
        tell(&mut old, 0, true);
        old.advance(scaled(&old, 2 * 60)).unwrap();
        let new = Story::restore(&patched, old.save().unwrap()).unwrap();
        let [old, new] = [old, new].map(|mut story| {
            tell(&mut story, 1, true);
            story.advance(scaled(&story, 20 * 60)).unwrap();
            story.effects
        });
        assert_eq!(new, old);
    });
}
