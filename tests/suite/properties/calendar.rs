//! Holds windows, the calendar's names and routines to plain arithmetic on the clock.

use std::time::Duration;

use petriplot::{Effect, Plot, Story};
use petriplot_testkit::cases;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const DAY: i64 = 24 * 60;
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// All in minutes.
struct Clock {
    start: i64,
    step: i64,
    first_weekday: i64,
}

impl Clock {
    fn random(rng: &mut Xoshiro256PlusPlus, steps: &[i64]) -> Self {
        let (start, step) = (rng.random_range(0..2 * DAY / 30) * 30, *steps.choose(rng).unwrap());
        Self { start, step, first_weekday: rng.random_range(0..7) }
    }

    fn story(&self, inside: &str) -> Result<Story, petriplot::LoadError> {
        let (start, weekday) = (time(self.start), WEEKDAYS[self.first_weekday as usize]);
        let clock =
            format!(r#"<clock start="{start}" step="{}m" weekday="{weekday}"/>"#, self.step);
        let plot =
            Plot::parse("story.xml", format!(r#"<plot version="2">{clock}{inside}</plot>"#))?;
        Ok(Story::new(&plot, 1))
    }

    /// Lets the step `number` happen.
    fn take(&self, story: &mut Story, number: i64) {
        let minutes = if number == 0 { 0 } else { self.step };
        story.advance(Duration::from_secs(60 * minutes as u64)).unwrap();
    }

    fn weekday(&self, day: i64) -> i64 {
        (day - 1 + self.first_weekday).rem_euclid(7)
    }
}

fn time(minutes: i64) -> String {
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

fn fired(story: &mut Story) -> Vec<String> {
    let names = std::iter::from_fn(|| story.next_effect()).filter_map(|effect| {
        let Effect::Fired { action, .. } = effect else { return None };
        Some(action)
    });
    names.collect()
}

#[test]
fn a_window_holds_just_when_the_clock_is_in_it() {
    let mut held = 0;
    for seed in 0..cases(60) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let clock = Clock::random(&mut rng, &[60, 120, 180]);
        let opens = rng.random_range(0..48) * 30;
        let closes = opens + rng.random_range(6..48) * 30;
        let days = rng.random_bool(0.4).then(|| (rng.random_range(1..4), rng.random_range(3..7)));
        let on = rng.random_bool(0.4).then(|| (rng.random_range(0..7), rng.random_range(0..3)));
        let mut window =
            format!(r#"reached="{}" before="{}" daily="true""#, time(opens), time(closes % DAY));
        window.extend(days.map(|(first, last)| format!(r#" days="{first}-{last}""#)));
        window.extend(on.map(|(first, more)| {
            format!(
                r#" on="{}-{}""#,
                WEEKDAYS[first as usize],
                WEEKDAYS[(first + more) as usize % 7]
            )
        }));
        let mut story =
            clock.story(&format!(r#"<action name="a"><time {window}/></action>"#)).unwrap();
        for number in 0..16 * DAY / clock.step {
            let now = clock.start + number * clock.step;
            let is_open = (0..20).any(|day| {
                (opens..closes).contains(&(now - (day - 1) * DAY))
                    && days.is_none_or(|(first, last)| (first..=last).contains(&day))
                    && on.is_none_or(|(first, more)| {
                        (clock.weekday(day) - first).rem_euclid(7) <= more
                    })
            });
            clock.take(&mut story, number);
            assert_eq!(fired(&mut story).len(), usize::from(is_open), "{seed}: {window} at {now}");
            held += usize::from(is_open);
        }
    }
    assert!(held > 1000, "{held}");
}

#[test]
fn the_calendars_names_mean_the_same_in_a_test_and_in_a_body() {
    type Meaning = fn(i64, i64, i64) -> bool;
    let conditions: [(&str, Meaning); 8] = [
        ("day == 3", |day, _, _| day == 3),
        ("day != 2 and day lt 6", |day, _, _| day != 2 && day < 6),
        ("day % 3 == 1", |day, _, _| day % 3 == 1),
        ("weekday == 'monday' or weekday gt 'friday'", |_, weekday, _| !(1..5).contains(&weekday)),
        ("hour ge 18 or not hour gt 2", |_, _, time| !(3..18).contains(&(time / 60))),
        ("minute == 30", |_, _, time| time % 60 == 30),
        ("time ge 07:30 and time lt 13:00", |_, _, time| (450..780).contains(&time)),
        ("time gt three * 02:00", |_, _, time| time > 360),
    ];
    for seed in 0..cases(16) {
        let clock = Clock::random(&mut Xoshiro256PlusPlus::seed_from_u64(seed), &[90, 120]);
        let (condition, meaning) = conditions[seed as usize % conditions.len()];
        let inside = format!(
            r#"<variable name="three" max="5" initial="3"/><variable name="x" max="1"/>
            <action name="tested"><if test="{condition}"/></action>
            <action name="set"><set variable="x" to="{condition}"/></action>"#
        );
        let mut story = clock.story(&inside).unwrap();
        for number in 0..9 * DAY / clock.step {
            let now = clock.start + number * clock.step;
            let holds = meaning(now / DAY + 1, clock.weekday(now / DAY + 1), now % DAY);
            clock.take(&mut story, number);
            let found =
                (fired(&mut story).contains(&"tested".into()), story.variable("x").unwrap());
            assert_eq!(found, (holds, holds.into()), "{seed}: {condition} at {now}");
        }
    }
}

/// Three places in a row, so many hours from the first.
const PLACES: [(&str, i64); 3] = [("a", 0), ("b", 1), ("c", 3)];

#[test]
fn a_person_leaves_as_late_as_can_be_and_arrives_on_time() {
    let (mut walked, mut refused) = (0, 0);
    for seed in 0..cases(80) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut clock = Clock::random(&mut rng, &[30, 60]);
        clock.start -= clock.start % 60;
        let (mut routines, mut stops) = (String::new(), Vec::new());
        // Each has hours of its own, so that no two stops are at one time.
        for (attribute, rest) in [("", 0), (r#"days="2-3""#, 2), (r#"on="sat""#, 4)] {
            let hours =
                Vec::from_iter((0..4).map(|it| it * 6 + rest).filter(|_| rng.random_bool(0.4)));
            let mut listed = Vec::new();
            for hour in hours.into_iter().chain((rest == 0).then_some(23)) {
                let place = *PLACES.choose(&mut rng).unwrap();
                listed.push(format!("{hour}:00 {}", place.0));
                let applies = |&day: &i64| {
                    [true, (2..=3).contains(&day), clock.weekday(day) == 5][rest as usize / 2]
                };
                stops.extend(
                    (-7..20).filter(applies).map(|day| ((day - 1) * DAY + hour * 60, place)),
                );
            }
            if !listed.is_empty() {
                routines += &format!(r#"<routine {attribute} stops="{}"/>"#, listed.join(", "));
            }
        }
        stops.sort_unstable();
        let way = |pair: &[(i64, (&str, i64))]| (pair[0].1.1 - pair[1].1.1).abs() * 60;
        let map = r#"<places names="a b" apart="1h"/><place name="c" from="b" takes="2h"/>"#;
        let story = clock.story(&format!(r#"{map}<person name="p">{routines}</person>"#));
        let is_walkable = stops.windows(2).all(|pair| way(pair) <= pair[1].0 - pair[0].0);
        assert_eq!(story.is_ok(), is_walkable, "{seed}: {routines} {story:?}");
        let Ok(mut story) = story else {
            refused += 1;
            continue;
        };
        for number in 0..12 * DAY / clock.step {
            let now = clock.start + number * clock.step;
            let pair = stops.windows(2).find(|pair| now < pair[1].0).unwrap();
            let is_walking = now > pair[1].0 - way(pair);
            let found = story.whereabouts("p").unwrap();
            // Somebody who would be on the way at the start is there already.
            let is_early = pair[1].0 - way(pair) < clock.start;
            let expected = (pair[usize::from(is_walking)].1.0, is_walking && !is_early);
            assert_eq!((&*found.place, found.walking), expected, "{seed}: {routines} at {now}");
            if found.walking {
                let arrives = (pair[1].0 - clock.start) / clock.step;
                assert_eq!(found.until, Some(arrives as u32), "{seed}: {routines} at {now}");
                walked += 1;
            }
            clock.take(&mut story, number);
        }
    }
    assert!(walked > 100 && refused > 5, "{walked} {refused}");
}
