//! Holds the jumping clock to the plain one, which tries every rule in every step.

use petriplot_syntax::plot::Step;

use super::explorer::list_offers;
use super::{Opening, Progress, Run, Sampler, Scheduler, View, Wills};
use crate::net::{Goal, Id, Net, Player, Rule};
use crate::testing::for_random_plots;

const STEPS: Step = 80;

/// Each step in which something fired, with the cells after it; and how the play ended.
type Play = (Vec<(Step, Vec<Id<Rule>>, Vec<i64>)>, Option<(Step, Id<Goal>)>);

fn plainly(net: &Net, seed: u64, wills: Wills) -> Play {
    let (mut luck, mut scheduler) = (Sampler::new(net, seed, wills), Scheduler::default());
    let (mut state, mut log) = (Opening::drawn(net, seed, &[]).state.singly(net), Vec::new());
    loop {
        let view = View { net, state: &state };
        let ending = view.ending();
        if ending.is_some() || state.now == STEPS {
            return (log, ending.map(|ending| (state.now, ending)));
        }
        luck.consider(view, |_| {});
        if let Some(looks) = luck.looks(net).filter(|it| it.next(state.now) == state.now) {
            let mut offers = Vec::new();
            for rule in net.rules.ids() {
                list_offers((net, &mut state), &luck, (rule, looks.delay), &mut offers);
            }
            luck.pick_offer(&offers, state.now + looks.delay);
        }
        let view = View { net, state: &state };
        let due: Vec<_> =
            net.rules.ids().filter(|&rule| view.is_due(&net.rules[rule], &mut luck)).collect();
        scheduler.step(net, &mut state, &due, &mut luck).unwrap();
        luck.conclude(&scheduler.outcome);
        if !scheduler.outcome.fired.is_empty() {
            log.push((state.now, scheduler.outcome.fired.clone(), state.cells.clone()));
        }
    }
}

fn jumping(net: &Net, run: &mut Run) -> Play {
    let mut log = Vec::new();
    loop {
        match run.advance(net, STEPS).unwrap() {
            Progress::Fired => {
                log.push((run.state().now, run.outcome().fired.clone(), run.state().cells.clone()))
            }
            Progress::Ended(ending) => return (log, Some((run.state().now, ending))),
            Progress::Waited => return (log, None),
        }
    }
}

/// The net, with an explorer who acts in every step or only in some.
pub(super) fn paced(net: &Net, seed: u64) -> Net {
    let mut net = net.clone();
    let explorer = net.players.find(Player::EXPLORER).unwrap();
    net.players[explorer].written.pace =
        Some(net.clock.step * [2, 5, 6, 11][seed as usize % 4] / 2);
    net
}

#[test]
fn jumping_the_clock_changes_nothing() {
    let mut firings = 0;
    for_random_plots(600, |plot, seed| {
        let net = &paced(&plot.net, seed);
        for wills in net.players.ids().map(Wills::Simulated).filter(|_| !net.turns) {
            let mut run = Run::new(net, 0, wills);
            for seed in 0..4 {
                run.restart(net, seed);
                let play = jumping(net, &mut run);
                assert_eq!(play, plainly(net, seed, wills), "seed {seed}, {wills:?}");
                firings += play.0.len();
            }
        }
    });
    assert!(firings > 10_000, "{firings}");
}
