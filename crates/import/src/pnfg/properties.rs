//! Holds the importer and the engine to an interpreter that knows neither.

use petriplot_engine::net::Net;
use petriplot_engine::step::{Opening, Outcome, Progress, Run, Wills};
use petriplot_engine::{Loader, Plot};
use petriplot_testkit::for_random_games;
use petriplot_testkit::games::{Game, Position};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn assert_same(
    net: &Net,
    run: &Run,
    outcome: &Outcome,
    (position, said): &(Position, Vec<String>),
) {
    let heard: Vec<_> = outcome.told(net, 0).iter().flatten().map(ToString::to_string).collect();
    assert_eq!(&heard, said);
    assert_eq!(&Position::of(net, run.state()), position);
}

/// Tells how many commands were carried out, stalled, and ended the game.
fn play_both(game: &Game, plot: &Plot, seed: u64) -> [usize; 3] {
    let (net, mut rng, mut counts) = (&plot.net, Xoshiro256PlusPlus::seed_from_u64(seed), [0; 3]);
    for _ in 0..3 {
        let (mut run, mut now) = (Run::new(net, 0, Wills::Live), game.begin().unwrap());
        assert_same(net, &run, &Opening::of(net).outcome, &now);
        for _ in 0..60 {
            let command = &game.actions[rng.random_range(0..game.actions.len())].command;
            run.set_will(net.wills.find(command).unwrap(), true);
            let progress = run.advance(net, run.state().now + 1).unwrap();
            match game.action(&now.0, command).map(|action| game.turn(&now.0, action)) {
                _ if now.0.ending.is_some() => {
                    assert!(matches!(progress, Progress::Ended(_)));
                    counts[2] += 1;
                    break;
                }
                Some(Some(next)) => {
                    assert_eq!(progress, Progress::Fired, "{command} in {now:?}");
                    assert_same(net, &run, run.outcome(), &next);
                    now = next;
                    counts[0] += 1;
                }
                refused => {
                    assert_eq!(progress, Progress::Waited, "{command} in {now:?}");
                    assert_eq!(Position::of(net, run.state()), now.0);
                    counts[1] += usize::from(refused.is_some());
                }
            }
        }
    }
    counts
}

#[test]
fn a_game_plays_as_its_statements_say_also_once_written_as_a_plot() {
    let mut totals = [0; 3];
    for_random_games(400, |game, plot, manuscript, seed| {
        let counts = play_both(game, plot, seed);
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        let written =
            Loader::new().parse("game.xml", petriplot_syntax::plot::write(manuscript)).unwrap();
        assert_eq!(play_both(game, &written, seed), counts);
    });
    assert!(totals.iter().all(|&total| total > 200), "{totals:?}");
}
