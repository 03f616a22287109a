//! A trace tells its story again, whatever the seed.

use super::{Act, Beat, Event, Playback, Trace, TraceFile};
use crate::net::{Id, Net, Rule};
use crate::plot::Step;
use crate::step::{Opening, Progress, Run, Wills, run_seed};
use crate::testing::for_random_plots;

const STEPS: Step = 40;

fn firings(trace: &Trace) -> Vec<(Step, Id<Rule>)> {
    let firing = |it: &super::Expected| match it.event {
        Event::Fires(rule) => Some((it.step?, rule)),
        _ => None,
    };
    trace.expected.iter().filter_map(firing).collect()
}

/// Through a file, and with a seed that would draw quite another story.
fn assert_replays(net: &Net, trace: &Trace, cells: &[i64]) {
    let text = Trace { seed: !trace.seed, ..trace.clone() }.write(net, None);
    let read = TraceFile::parse("trace.xml", &text).unwrap().trace(net).unwrap();
    assert_eq!(read.write(net, None), text);
    let difference = read.first_difference(net).unwrap();
    assert!(difference.is_none(), "{difference:?}\n{text}");
    let end = read.play(net, read.last_step(), |_, _| Ok::<_, crate::step::Halt>(())).unwrap();
    assert_eq!(end.run.state().cells, cells, "{text}");
}

#[test]
fn a_simulated_run_is_recorded_whole() {
    for_random_plots(600, |plot, seed| {
        let net = &*plot.net;
        for player in net.players.ids().skip(1) {
            let mut run = Run::new(net, seed, Wills::Simulated(player));
            let mut fired: Vec<_> =
                Opening::of(net).outcome.fired.iter().map(|&it| (0, it)).collect();
            loop {
                match run.advance(net, STEPS) {
                    Ok(Progress::Fired) => fired
                        .extend(run.outcome().fired.iter().map(|&it| (run.state().now - 1, it))),
                    Ok(_) => break,
                    Err(_) => return,
                }
            }
            let trace = Trace::simulated(net, seed, player, STEPS);
            fired.retain(|&(_, rule)| !net.rules[rule].is_hidden);
            assert_eq!(firings(&trace), fired);
            assert_replays(net, &trace, &run.state().cells);
        }
    });
}

#[test]
fn a_live_play_is_recorded_whole() {
    for_random_plots(400, |plot, seed| {
        let net = &*plot.net;
        let mut playback = Playback::new(net, &Trace { seed, ..Trace::default() });
        for round in 0..STEPS as u64 {
            let coin = run_seed(seed, round) as usize;
            if let Some(will) = net.wills.ids().nth(coin % (net.wills.len() + 2)) {
                let is_on = playback.run.is_held(will);
                playback.make(net, if is_on { Act::Withdraw(will) } else { Act::Want(will) });
            }
            let limit = playback.now() + 1;
            loop {
                match playback.next(net, limit) {
                    Ok(Beat::Asks(_, rules)) => playback.make(net, Act::Answer(rules[coin % 2])),
                    Ok(Beat::Stuck) => break playback.idle_until(net, limit).unwrap(),
                    Ok(Beat::Waited | Beat::Ended(_)) => break,
                    Ok(_) => {}
                    Err(_) => return,
                }
            }
        }
        let trace = playback.plan().recorded(net, playback.now());
        assert_replays(net, &trace, &playback.run.state().cells);
    });
}
