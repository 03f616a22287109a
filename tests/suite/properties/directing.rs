//! Holds the quick environment to the net, and the managers to the best that can be done.

use std::collections::BTreeSet;
use std::convert::Infallible;

use petriplot_analysis::host::Context;
use petriplot_engine::Plot;
use petriplot_engine::director::{
    Choice, Director, Environment, Manager, Played, PointEnvironment,
};
use petriplot_engine::net::Does;
use petriplot_engine::step::{Progress, Run, Wills};
use petriplot_testkit::{for_each_seed, for_random_plots, random_drama, text_of};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn for_directors(count: u64, mut property: impl FnMut(Director, u64)) {
    for_each_seed(count, random_drama, |plot, seed| property(Director::new(plot), seed));
}

/// The exact mean score of the stories that `manager` makes.
fn mean(
    director: &Director,
    environment: &PointEnvironment,
    choice: Choice,
    manager: &impl Fn(&PointEnvironment) -> Choice,
) -> f64 {
    let mut sum = 0.0;
    let Ok(()) =
        environment.outcomes::<Infallible>(choice, (0, 0), &mut environment.clone(), |next, p| {
            sum += p * match next.history.is_asking {
                true => mean(director, next, manager(next), manager),
                false => director.judge.score(next.drama, &next.history),
            };
            Ok(())
        });
    sum
}

fn mean_under(director: &Director) -> f64 {
    let wants = director.wants().unwrap();
    let start = PointEnvironment::start(&director.net.drama, &wants);
    mean(director, &start, None, &|environment| director.decide(environment, 0, &|| false).choice)
}

#[test]
fn the_plain_environment_plays_as_the_net_does() {
    let (mut moves, mut surprise, mut variance) = (BTreeSet::new(), 0.0, 0.0);
    for_directors(300, |director, seed| {
        let (net, wants) = (&*director.net, director.wants().unwrap());
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut plain, mut played) =
            (PointEnvironment::start(&net.drama, &wants), Played::start(&director));
        let mut choice = None;
        loop {
            played.play(choice, rng.random());
            let mut outcomes = Vec::new();
            let Ok(()) =
                plain.outcomes::<Infallible>(choice, (0, 0), &mut plain.clone(), |next, p| {
                    outcomes.push((next.clone(), p));
                    Ok(())
                });
            let same =
                outcomes.iter().position(|it| it.0.history.points == played.history().points);
            let likeliest =
                (0..outcomes.len()).max_by(|&a, &b| outcomes[a].1.total_cmp(&outcomes[b].1));
            let p = outcomes[likeliest.unwrap()].1;
            (surprise, variance) =
                (surprise + f64::from(same == likeliest) - p, variance + p * (1.0 - p));
            plain = outcomes.swap_remove(same.unwrap()).0;
            assert_eq!(format!("{:?}", plain.history), format!("{:?}", played.history()));
            if !plain.history.is_asking {
                break;
            }
            let choices: Vec<Choice> = plain.choices().collect();
            assert_eq!(choices, played.choices().collect::<Vec<_>>());
            choice = choices[rng.random_range(0..choices.len())];
            moves.extend(
                choice.map(|it| format!("{:.4}", format!("{:?}", net.drama.moves[it].does))),
            );
        }
    });
    assert!(surprise.abs() < 4.0 * variance.sqrt(), "{surprise} of {variance}");
    assert_eq!(moves.len(), 5, "{moves:?}");
}

#[test]
fn the_net_accepts_the_moves_that_the_history_allows() {
    for_directors(200, |director, seed| {
        let (net, wants) = (&*director.net, director.wants().unwrap());
        let (mut run, mut environment) =
            (Run::new(net, 0, Wills::Live), PointEnvironment::start(&net.drama, &wants));
        let accepts = |run: &mut Run, will| {
            run.set_will(will, true);
            run.advance(net, 100).unwrap() == Progress::Fired
        };
        environment.play(None, seed);
        environment.play_out(seed, |environment| {
            let last = *environment.history.points.last().unwrap();
            if environment.history.moves.last().is_none_or(|&(at, it)| {
                at + 1 < environment.history.points.len()
                    || !matches!(net.drama.moves[it].does, Does::Cause(_))
            }) {
                assert!(accepts(&mut run, net.drama.points[last].wills[0]));
            }
            for (id, it) in net.drama.moves.entries() {
                // The net lets these be made in vain.
                let is_lax = matches!(it.does, Does::Cause(_) | Does::Hint { .. });
                let (allowed, accepted) = (
                    environment.history.allows(&net.drama, id),
                    accepts(&mut run.clone(), it.will),
                );
                assert!(allowed == accepted || (accepted && is_lax), "{id:?}");
            }
            let choice = environment.choices().last().unwrap().filter(|_| last.index() % 3 > 0);
            assert!(choice.is_none_or(|it| accepts(&mut run, net.drama.moves[it].will)));
            choice
        });
    });
}

#[test]
fn drawing_afresh_at_each_point_keeps_the_odds_of_a_timed_plot() {
    const RUNS: u64 = 200;
    let mut uncertain = 0;
    for_random_plots(60, |plot, _| {
        let xml = text_of(plot).replace("</action>", "<point/></action>");
        let director = Director::new(&Plot::parse("points.xml", xml).unwrap());
        let net = &*director.net;
        let limits = Context::untimed(1 << 19);
        let Ok(odds) = petriplot_analysis::odds::odds(net, director.player, &limits) else {
            return;
        };
        if odds.unfinished > 0.001 {
            return;
        }
        let mut counts = vec![0.0; odds.endings.len()];
        for seed in 0..RUNS {
            let mut environment = Played::start(&director);
            environment.play(None, !seed);
            environment.play_out(seed, |_| None);
            environment
                .history()
                .ending
                .into_iter()
                .for_each(|ending| counts[ending.index()] += 1.0);
        }
        for (count, odds) in counts.iter().zip(&odds.endings) {
            let expected = RUNS as f64 * odds.probability;
            let slack = 5.0 * (expected * (1.0 - odds.probability) + 1.0).sqrt();
            assert!((count - expected).abs() <= slack, "{counts:?}, {odds:?}");
            uncertain += usize::from((0.05..0.95).contains(&odds.probability));
        }
    });
    assert!(uncertain > 0);
}

#[test]
fn exact_makes_what_it_expects_and_remembering_changes_nothing() {
    for_directors(25, |mut director, _| {
        let mut forgetful = director.clone().feature("nothing", 0.0, |_| 0.0);
        let (expected, plainly) = (director.solve().unwrap(), forgetful.solve().unwrap());
        let made = mean_under(&director);
        assert!(
            (expected - plainly).abs() < 1e-6 && (expected - made).abs() < 1e-6,
            "{expected} {plainly} {made}"
        );
    });
}

#[test]
fn best_gains_nearly_all_that_exact_does() {
    let (mut gained, mut possible, mut least) = (0.0, 0.0, 1.0_f64);
    for_directors(10, |mut director, _| {
        let (unmanaged, exact) = (mean_under(&director), director.solve().unwrap());
        director.manager = Manager::None;
        let best = mean_under(&director.any_mix().learn(2000).simulations(500));
        assert!((unmanaged - 1e-9..exact + 1e-6).contains(&best), "{unmanaged} {best} {exact}");
        (gained, possible) = (gained + best - unmanaged, possible + exact - unmanaged);
        least = least.min(if exact > unmanaged + 1e-6 {
            (best - unmanaged) / (exact - unmanaged)
        } else {
            1.0
        });
    });
    println!(
        "best gains {:.2}% in all, and {:.2}% at least",
        100.0 * gained / possible,
        100.0 * least
    );
    assert!(gained >= 0.95 * possible && possible > 0.05, "{gained} of {possible}");
}
