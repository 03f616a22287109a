//! What holds for every plot and every game.

use std::collections::HashMap;
use std::mem::take;
use std::time::Duration;

use petriplot_syntax::plot::Sort;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Effect, Plot, Story, StoryError, Subject};
use crate::Loader;
use crate::net::{Id, Named};
use crate::step::{Progress, Run, Wills};
use crate::testing::{for_random_plots, scaled, text_of};
use crate::trace::{Event, TraceFile};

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

/// Tells it something, answers it, sets a variable or lets time pass.
fn poke(story: &mut Story, rng: &mut Xoshiro256PlusPlus) {
    let (net, pick) = (story.plot.net.clone(), rng.random::<u8>());
    let answer = story.question().map(|it| it[pick as usize % it.len()].to_owned());
    match (rng.random_range(0..8), answer) {
        (0..3, _) => tell(story, pick, rng.random_bool(0.8)),
        (3..6, Some(answer)) => story.answer(&answer).unwrap(),
        (3, None) if !net.variables.is_empty() => {
            let variable = &net.variables[Id::new(pick as usize % net.variables.len())];
            let value = rng.random_range(variable.min..=variable.max);
            story.set_variable(variable.name(), value).unwrap()
        }
        _ => story.advance(scaled(story, rng.random_range(0..200))).unwrap(),
    }
}

#[test]
fn a_storys_trace_replays_what_it_fired() {
    let (mut sets, mut resumed, mut firings) = (0, 0, 0);
    for_random_plots(300, |plot, seed| {
        let (mut rng, mut story) =
            (Xoshiro256PlusPlus::seed_from_u64(seed), Story::new(plot, seed));
        (0..seed % 2 * 4).for_each(|_| poke(&mut story, &mut rng));
        if seed % 2 == 1 && story.ending().is_none() {
            story.effects.clear();
            story.reload(plot).unwrap();
        }
        (0..25).for_each(|_| poke(&mut story, &mut rng));
        let text = story.trace().unwrap();
        let file = TraceFile::parse("story.trace.xml", &text).unwrap();
        let loader = file.save().map(|save| Loader::new().save_from("the save", save));
        let again = loader.unwrap_or_default().parse("random.xml", text_of(plot)).unwrap();
        let trace = file.trace(&again.net).unwrap();
        assert!(trace.first_difference(&again.net).unwrap().is_none(), "{text}");

        let listed = trace.expected.iter().filter_map(|it| match it.event {
            Event::Fires(rule) => Some((it.step.map(|it| it as u32), again.net.rules[rule].name())),
            Event::NeverFires(_) | Event::Ends(_) => None,
        });
        let fired = story.effects.iter().filter_map(|it| match it {
            Effect::Fired { step, action } => {
                Some((Some(*step).filter(|_| !plot.net.turns), &**action))
            }
            _ => None,
        });
        assert_eq!(Vec::from_iter(listed), Vec::from_iter(fired), "{text}");
        sets += usize::from(text.contains("<variable"));
        resumed += usize::from(file.save().is_some());
        firings += trace.expected.len();
    });
    assert!(sets > 30 && resumed > 60 && firings > 1000, "{sets} {resumed} {firings}");
}

#[test]
fn countdowns_and_ages_are_what_waiting_step_by_step_shows() {
    let (mut closed, mut fired) = (0, 0);
    for_random_plots(200, |plot, seed| {
        let (mut rng, mut story) =
            (Xoshiro256PlusPlus::seed_from_u64(seed), Story::new(plot, seed));
        story.advance(Duration::ZERO).unwrap();
        for _ in 0..4 {
            poke(&mut story, &mut rng);
            if plot.net.turns || story.question().is_some() {
                return;
            }
            let (offers, mut slow, start) = (story.offers(), story.clone(), story.elapsed);
            let (mut gone, mut firings) = (HashMap::new(), HashMap::new());
            slow.effects.clear();
            for _ in 0..20 {
                slow.advance(slow.time_of(slow.horizon) - slow.elapsed).unwrap();
                for effect in take(&mut slow.effects) {
                    if let Effect::Fired { action, .. } = effect {
                        firings.entry(action).or_insert(slow.elapsed - start);
                    }
                }
                if slow.question().is_some() {
                    break;
                }
                let left = slow.offers();
                for offer in offers.iter().filter(|old| left.iter().all(|it| it.name != old.name)) {
                    gone.entry(&offer.name).or_insert(slow.elapsed - start);
                }
            }
            let seen = |time: Option<Duration>| time.filter(|&it| it <= slow.elapsed - start);
            for offer in &offers {
                assert_eq!(seen(offer.time_left), gone.get(&offer.name).copied(), "{offer:?}");
            }
            for name in plot.net.rules.names() {
                let time = story.time_until(Subject::Action(name)).unwrap();
                assert_eq!(seen(time), firings.get(name).copied(), "{name}");
            }
            let mut fast = story.clone();
            fast.advance(slow.elapsed - start).unwrap();
            let ages = |it: &mut Story| {
                Vec::from_iter(it.offers().into_iter().map(|it| (it.name, it.age)))
            };
            assert_eq!(ages(&mut fast), ages(&mut slow));
            (closed, fired) = (closed + gone.len(), fired + firings.len());
        }
    });
    assert!(closed > 20 && fired > 200, "{closed} {fired}");
}
