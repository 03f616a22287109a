//! Holds a fast simulator to the run that it stands in for.

use petriplot_syntax::plot::Step;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{Close, FastSimulator};
use crate::Plot;
use crate::net::Net;
use crate::step::{Progress, Run, Wills};
use crate::testing::{for_each_seed, for_random_plots};

/// Over all the players: the runs that were given up, and the firings in the others.
fn agree(net: &Net, seeds: u64, limit: Step) -> [usize; 2] {
    let (mut given_up, mut firings) = (0, 0);
    for player in net.players.ids().filter(|&it| net.players[it].written.pace.is_none()) {
        let Some(mut fast_simulator) = FastSimulator::new(net, player) else {
            given_up += seeds as usize;
            continue;
        };
        let mut run = Run::new(net, 0, Wills::Simulated(player));
        for seed in 0..seeds {
            let (mut ours, mut theirs) = (Vec::new(), Vec::new());
            let tell = |rule, step| {
                ours.push((rule, step));
                Some(())
            };
            let Some(end) = fast_simulator.play(seed, limit, tell) else {
                given_up += 1;
                continue;
            };
            run.restart(net, seed);
            let expected = loop {
                let (before, progress) = (run.state().now, run.advance(net, limit).unwrap());
                let now = run.state().now;
                match progress {
                    Progress::Fired => {
                        theirs.extend(run.outcome().fired.iter().map(|&rule| (rule, now - 1)))
                    }
                    Progress::Ended(ending) => break (Close::Ended(ending), now),
                    Progress::Waited if run.next_wake(net).is_none() => {
                        break (Close::Stuck, before);
                    }
                    Progress::Waited => break (Close::OutOfSteps, limit),
                }
            };
            assert_eq!((&ours, end), (&theirs, expected), "seed {seed}, player {player:?}");
            assert_eq!(fast_simulator.runner.state.cells, run.state().cells, "seed {seed}");
            firings += ours.len();
        }
    }
    [given_up, firings]
}

#[test]
fn a_fast_simulator_that_is_not_given_up_is_the_run() {
    let mut firings = 0;
    for_random_plots(1000, |plot, seed| firings += agree(&plot.net, 3, seed as Step % 40)[1]);
    assert!(firings > 5000, "{firings}");
}

#[test]
fn no_run_of_the_pub_plot_is_given_up() {
    let [given_up, firings] = agree(&Plot::load("../../plots/pub.xml").unwrap().net, 100, 170);
    assert!(given_up == 0 && firings > 4000, "{given_up} {firings}");
}

/// Actors who each go from room to room: more than a block of rules, some with many gates.
fn crowd(seed: u64) -> String {
    const ACTORS: usize = 12;
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let room = |rng: &mut Xoshiro256PlusPlus| rng.random_range(0..3);
    let test = |rng: &mut Xoshiro256PlusPlus| {
        let (actor, room) = (rng.random_range(0..ACTORS), room(rng));
        let how = ["has", "lacks", "lacks", "lacks", "lacks age='3'", "has age='uniform(1, 4)'"];
        let count = actor % 2 + 1;
        format!("<{} in='a{actor}' state='r{room}' count='{count}'/>", how.choose(rng).unwrap())
    };
    let mut xml = String::from("<plot><colour name='room' states='r0 r1 r2'/><will name='go'/>");
    for actor in 0..ACTORS {
        let count = actor % 2 + 1;
        xml +=
            &format!("<container name='a{actor}'><token state='r0' count='{count}'/></container>");
        for rule in 0..rng.random_range(6..14) {
            let tests: String = (0..rng.random_range(0..8)).map(|_| test(rng)).collect();
            let from = ["", "state='r0'", "state='r1'", "state='r2'"].choose(rng).unwrap();
            let age = ["", "age='2'", "age='normal(4, 1)'", "age='exponential(3)'"].choose(rng);
            let luck = ["", "<will name='go'/>", "<chance p='0.3'/>"].choose(rng).unwrap();
            let (age, to, weight) = (age.unwrap(), room(rng), rule % 3 + 1);
            xml += &format!(
                "<action name='a{actor}-{rule}' weight='{weight}'>{tests}{luck}\
                 <move from='a{actor}' {from} {age} count='{count}' becomes='r{to}'/></action>\n"
            );
        }
    }
    let tests: String = (0..6).map(|_| test(rng).replace("uniform(1, 4)", "2")).collect();
    xml + &format!("<ending name='end'><time reached='9'/>{tests}</ending></plot>")
}

#[test]
fn blocks_and_spilt_gates_change_nothing() {
    let mut firings = 0;
    for_each_seed(12, crowd, |plot, _| {
        let [given_up, more] = agree(&plot.net, 3, 40);
        assert_eq!(given_up, 0);
        firings += more;
    });
    assert!(firings > 2000, "{firings}");
}
