//! The guard keeps what it has worked out. That must never show.

use std::collections::BTreeSet;
use std::time::Duration;

use petriplot_syntax::plot::{Sort, Step};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::net::{Chance, Condition, Id, Named, Net, Watch, Will};
use crate::step::{Cohort, Draws, Script, View};
use crate::testing::{for_random_plots, scaled};
use crate::{Plot, Story, StoryError};

/// The story's own waits and world, with one will on and the chances laid down.
struct Alone<'a> {
    story: &'a Story,
    will: Id<Will>,
    chances: Vec<(Id<Chance>, bool)>,
}

impl Draws for Alone<'_> {
    fn will(&mut self, net: &Net, will: Id<Will>, _: Step) -> bool {
        will == self.will || (net.wills[will].call.is_some() && self.story.run.is_held(will))
    }

    fn chance(&mut self, _: &Net, chance: Id<Chance>, _: Step) -> bool {
        self.chances.contains(&(chance, true))
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        self.story.run.luck.is_over(net, watch.wait, cohort, now)
    }
}

/// By the definition, with every turn of the chances tried.
fn plainly_legal(story: &Story) -> BTreeSet<String> {
    let net = &*story.plot.net;
    let view = View { net, state: story.run.state() };
    let mut legal = BTreeSet::new();
    if story.question().is_some() || story.ending().is_some() || view.ending().is_some() {
        return legal;
    }
    for rule in net.rules.iter() {
        let mut tested = Vec::new();
        for test in rule.tests() {
            test.walk(&mut |test, _| {
                if let Condition::Chance(chance) = test.condition {
                    tested.push(chance);
                }
            });
        }
        for &will in rule.spends.iter().filter(|&&it| net.wills[it].is_players()) {
            let is_ready = |bits: u32| {
                let chances = tested.iter().zip(0..).map(|(&it, bit)| (it, bits >> bit & 1 == 1));
                let mut draws = Alone { story, will, chances: chances.collect() };
                view.is_due(rule, &mut draws) && view.all_hold(&rule.open_tests, &mut draws)
            };
            if (0..1 << tested.len()).any(is_ready) {
                legal.insert(net.wills[will].name().into());
            }
        }
    }
    legal
}

fn legal(story: &Story) -> BTreeSet<String> {
    story.legal().map(str::to_owned).collect()
}

/// Does one thing that a game might.
fn meddle(story: &mut Story, rng: &mut Xoshiro256PlusPlus) {
    let (net, pick) = (story.plot.net.clone(), rng.random::<u8>() as usize);
    let will = &net.wills[Id::new(pick % net.wills.len())];
    let done = match (rng.random_range(0..10), &will.call, story.question()) {
        (0..5, _, Some(actions)) => story.answer(&String::from(actions[pick % actions.len()])),
        (0..4, Some(call), _) => {
            let (name, arguments) = (&call.name.text, Vec::from_iter(call.pairs()));
            match call.sort {
                Sort::Fact => story.set_fact(name, &arguments, rng.random()),
                _ => story.post(name, &arguments),
            }
        }
        (0..3, None, _) => return try_event(story, will.name()),
        (3, None, _) if rng.random() => story.want(will.name()),
        (3, None, _) => story.withdraw(will.name()),
        (4, ..) if !net.variables.is_empty() => {
            let variable = &net.variables[Id::new(pick % net.variables.len())];
            story.set_variable(variable.name(), rng.random_range(-1..4))
        }
        _ => story.advance(scaled(story, rng.random_range(0..150))),
    };
    assert!(matches!(done, Ok(()) | Err(StoryError::Refused(_))), "{done:?}");
}

fn try_event(story: &mut Story, event: &str) {
    let (before, expected) = (story.save().unwrap(), plainly_legal(story));
    assert_eq!(story.is_legal(event).unwrap(), expected.contains(event));
    match story.try_event(event) {
        Ok(()) => assert!(expected.contains(event)),
        Err(StoryError::Illegal { legal, .. }) => {
            assert!(!expected.contains(event));
            assert_eq!(BTreeSet::from_iter(legal), expected);
            assert_eq!(story.save().unwrap(), before);
        }
        Err(other) => panic!("{other}"),
    }
}

/// Returns the last save, and how many notices there were.
fn play(plot: &Plot, seed: u64, is_saving: bool) -> (String, usize) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut story, mut loaded, mut count) = (Story::new(plot, seed), BTreeSet::new(), 0);
    for _ in 0..25 {
        assert_eq!(legal(&story), plainly_legal(&story));
        if rng.random_bool(0.7) {
            let notices = story.take_notices();
            count += notices.preload.len() + notices.unload.len();
            assert!(notices.unload.iter().all(|event| loaded.remove(event)));
            assert!(notices.preload.into_iter().all(|event| loaded.insert(event)));
            assert_eq!(loaded, legal(&story));
        }
        meddle(&mut story, &mut rng);
        if is_saving {
            story = Story::restore(plot, story.save().unwrap()).unwrap();
        }
    }
    (story.save().unwrap(), count)
}

#[test]
fn the_legal_events_and_their_notices_are_right_after_every_call_and_every_restore() {
    let mut notices = 0;
    for_random_plots(300, |plot, seed| {
        let plain = play(plot, seed, false);
        assert_eq!(play(plot, seed, true), plain);
        notices += plain.1;
    });
    assert!(notices > 200, "{notices}");
}

#[test]
fn passing_over_the_rules_of_other_wills_changes_no_turn() {
    let mut turns = 0;
    for_random_plots(300, |plot, seed| {
        if plot.net.turns {
            let [quick, plain] = [None, Some(Script::default())].map(|script| {
                let (mut story, mut rng) =
                    (Story::new(plot, seed), Xoshiro256PlusPlus::seed_from_u64(seed));
                // With a script, every rule is read.
                script.into_iter().for_each(|script| story.run.follow(script));
                (0..25).for_each(|_| meddle(&mut story, &mut rng));
                turns += story.step();
                story.save().unwrap()
            });
            assert_eq!(quick, plain);
        }
    });
    assert!(turns > 20, "{turns}");
}

#[test]
fn the_legal_events_stay_as_they_are_until_the_next_notice() {
    for_random_plots(300, |plot, seed| {
        let mut story = Story::new(plot, seed);
        let second = scaled(&story, 1);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        for _ in 0..10 {
            meddle(&mut story, &mut rng);
            let (before, mut idle) = (legal(&story), story.clone());
            let mut left = story.next_notice().unwrap_or(Duration::MAX).min(600 * second);
            while left > 30 * second {
                idle.advance(30 * second).unwrap();
                left -= 30 * second;
                assert_eq!(plainly_legal(&idle), before);
            }
        }
    });
}
