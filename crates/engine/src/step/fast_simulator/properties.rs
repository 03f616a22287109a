//! Holds a fast simulator to the run that it stands in for.

use petriplot_syntax::plot::{MAX_STEPS, Step};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{Close, FastSimulator, Midway};
use crate::Plot;
use crate::net::{Id, Net, Player};
use crate::step::properties::paced;
use crate::step::{Halt, Progress, Run, Script, Wills};
use crate::testing::{for_each_seed, for_random_plots};

fn end_of(simulator: &mut FastSimulator, limit: Step) -> Result<(Close, Step), Halt> {
    loop {
        if let Some(end) = simulator.advance(limit)? {
            return Ok(end);
        }
    }
}

/// Stops the simulator after each step in which the run fires, and compares. Gives the firings.
fn follow(net: &Net, simulator: &mut FastSimulator, run: &mut Run, limit: Step) -> u64 {
    let mut firings = simulator.firings().count;
    loop {
        let (before, progress) = (run.state().now, run.advance(net, limit));
        let now = run.state().now;
        let end = end_of(simulator, if progress == Ok(Progress::Fired) { now } else { limit });
        if progress == Ok(Progress::Fired) {
            firings += run.outcome().fired.len() as u64;
            let has_fired = |&rule: &_| simulator.firings().first(rule).is_some_and(|it| it < now);
            assert!(run.outcome().fired.iter().all(has_fired), "step {now}");
        }
        if progress.is_ok() {
            assert_eq!(
                (simulator.cells(), simulator.firings().count),
                (&run.state().cells[..], firings)
            );
        }
        match progress {
            Ok(Progress::Fired) => continue,
            Ok(Progress::Ended(ending)) => assert_eq!(end, Ok((Close::Ended(ending), now))),
            // Either may be the first to see that nothing more will happen.
            Ok(Progress::Waited) if end == Ok((Close::Stuck, before)) => {
                assert_eq!(run.advance(net, limit + 200), Ok(Progress::Waited))
            }
            Ok(Progress::Waited) => assert_eq!(end, Ok((Close::OutOfSteps, limit))),
            Err(halt) => assert_eq!(end, Err(halt)),
        }
        return firings;
    }
}

/// Over all the players.
fn agree(net: &Net, seeds: u64, limit: Step) -> u64 {
    let mut firings = 0;
    for player in net.players.ids() {
        let mut simulator = FastSimulator::new(net, player, None);
        for seed in 0..seeds {
            let mut run = Run::new(net, seed, Wills::Simulated(player));
            assert_eq!(simulator.restart(seed).err(), run.opening().halt);
            if run.opening().halt.is_none() {
                firings += follow(net, &mut simulator, &mut run, limit);
            }
        }
    }
    firings
}

#[test]
fn a_fast_simulator_is_the_run() {
    let mut firings = [0; 6];
    for_random_plots(1000, |plot, seed| {
        let net = &paced(&plot.net, seed);
        let any = |is: fn(&crate::net::Rule) -> bool| net.rules.iter().any(is);
        let has = [
            net.turns,
            !net.instants.is_empty(),
            net.has_bindings,
            any(|it| !it.clears.is_empty()),
            any(|it| it.has_require),
            any(|it| it.bundles().any(|bundle| bundle.len() > 1)),
        ];
        let more = agree(net, 2, seed as Step % 40);
        firings.iter_mut().zip(has).for_each(|(all, has)| *all += more * u64::from(has));
    });
    assert!(firings.iter().all(|&it| it > 1000), "{firings:?}");
}

#[test]
fn it_goes_on_from_midway_as_a_run_does() {
    let mut firings = 0;
    for_random_plots(300, |plot, seed| {
        let net = &paced(&plot.net, seed);
        let mut past = Run::new(net, seed, Wills::Simulated(Player::random()));
        if (0..3).any(|_| past.advance(net, 20).is_err()) {
            return;
        }
        let (state, has_fired) = (past.state().clone(), past.luck.has_fired.clone());
        let script = Script { until: state.now, ..Script::default() };
        let midway = Midway { state, script, held: Vec::new(), has_fired };
        let player = Id::new(seed as usize % net.players.len());
        let mut run = Run::starting_at(net, midway.state.clone(), 7, Wills::Simulated(player));
        run.follow(midway.script.clone());
        run.luck.has_fired.clone_from(&midway.has_fired);
        let mut simulator = FastSimulator::new(net, player, Some(&midway));
        simulator.restart(7).unwrap();
        firings += follow(net, &mut simulator, &mut run, 50);
    });
    assert!(firings > 1000, "{firings}");
}

#[test]
fn the_example_plots_are_played_alike() {
    for plot in
        ["pub.xml", "pub.final.xml", "valley/valley.xml", "lighthouse.pnfg", "anchorhead.xml"]
    {
        let firings = agree(&Plot::load(format!("../../plots/{plot}")).unwrap().net, 10, 300);
        assert!(firings > 100, "{plot}: {firings}");
    }
}

#[test]
fn a_run_that_goes_round_is_cut_off_in_the_same_step() {
    let xml = "<plot><container name='a'><token/></container>
        <action name='round'><move from='a' age='uniform(1, 9)'/></action></plot>";
    let net = &*Plot::parse("round.xml", xml).unwrap().net;
    let mut simulator = FastSimulator::new(net, Player::idle(), None);
    let mut run = Run::new(net, 3, Wills::Simulated(Player::idle()));
    simulator.bound(0);
    run.bound(0);
    simulator.restart(3).unwrap();
    while run.advance(net, MAX_STEPS) == Ok(Progress::Fired) {}
    assert_eq!(end_of(&mut simulator, MAX_STEPS), Ok((Close::OutOfSteps, run.last_step())));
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
            let mut tests: String = (0..rng.random_range(0..8)).map(|_| test(rng)).collect();
            if rule % 3 == 0 {
                tests += &format!("<any>{}{}</any>", test(rng), test(rng));
            }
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
    for_each_seed(12, crowd, |plot, _| firings += agree(&plot.net, 3, 40));
    assert!(firings > 2000, "{firings}");
}

#[test]
fn a_plot_of_several_sections_is_played_alike() {
    let rule = |it| format!("<action name='r{it}' times='2'><chance p='0.001'/></action>");
    let xml = format!("<plot>{}</plot>", (0..4200).map(rule).collect::<String>());
    assert!(agree(&Plot::parse("wide.xml", &xml).unwrap().net, 1, 30) > 200);
}
