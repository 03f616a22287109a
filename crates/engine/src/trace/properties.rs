//! A trace tells its story again, whatever the seed.

use std::collections::BTreeSet;
use std::sync::Arc;

use petriplot_syntax::plot::Step;

use super::{Act, Beat, Event, Playback, Trace, TraceFile};
use crate::Plot;
use crate::net::{Id, Net, Rule};
use crate::step::{Progress, Run, Wills, run_seed};
use crate::testing::{for_random_plots, text_of};

const STEPS: Step = 40;

/// Each random plot, and again with an event and a fact in place of two of its wills' tests.
fn for_drafts_and_finals(count: u64, property: impl Fn(&Plot, u64)) {
    for_random_plots(count, |draft, seed| {
        property(draft, seed);
        let mut xml = text_of(draft).replacen("<plot ", r#"<plot stage="final" "#, 1);
        let sorts = if draft.net.turns { ["event", "event"] } else { ["event", "fact"] };
        let mut world = String::new();
        for (will, sort) in ["push", "pull"].into_iter().zip(sorts) {
            let (old, new) =
                (format!(r#"<will name="{will}"/>"#), format!(r#"<{sort} name="{will}"/>"#));
            // The first is the declaration.
            xml = xml.replace(&old, &new).replacen(&new, &old, 1);
            world += &new;
        }
        let xml = xml.replace("</plot>", &format!("<world>{world}</world></plot>"));
        let mut plot = Plot::parse("final.xml", xml).unwrap();
        // A player may have an event on in every step.
        let players = &mut Arc::make_mut(&mut plot.net).players;
        let mut eager = players[players.find("random").unwrap()].clone();
        eager.written.wants.iter_mut().rev().step_by(2).flatten().for_each(|want| want.p = 1.0);
        players.add(eager);
        property(&plot, seed);
    });
}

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
    // What is expected in a plot of turns has no time, and so no place among the moves.
    let lines = |text: &str| text.lines().map(str::to_owned).collect::<BTreeSet<_>>();
    assert_eq!(lines(&read.write(net, None)), lines(&text));
    let difference = read.first_difference(net).unwrap();
    assert!(difference.is_none(), "{difference:?}\n{text}");
    let end = read.play(net, read.last_step(), |_, _| Ok::<_, crate::step::Halt>(())).unwrap();
    assert_eq!(end.run.state().cells, cells, "{text}");
}

#[test]
fn a_simulated_run_is_recorded_whole() {
    for_drafts_and_finals(300, |plot, seed| {
        let net = &*plot.net;
        for player in net.players.ids().skip(1) {
            let mut run = Run::new(net, seed, Wills::Simulated(player));
            let mut fired: Vec<_> = run.opening().outcome.fired.iter().map(|&it| (0, it)).collect();
            loop {
                match run.advance(net, STEPS) {
                    Ok(Progress::Fired) => fired
                        .extend(run.outcome().fired.iter().map(|&it| (run.state().now - 1, it))),
                    Ok(_) => break,
                    Err(_) => return,
                }
            }
            let trace = Trace::simulated(net, seed, player, Some(STEPS));
            fired.retain(|&(_, rule)| !net.rules[rule].is_hidden);
            assert_eq!(firings(&trace), fired);
            assert_replays(net, &trace, &run.state().cells);
        }
    });
}

#[test]
fn a_live_play_is_recorded_whole() {
    for_drafts_and_finals(200, |plot, seed| {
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
                    Ok(Beat::NeedsAnswer(_, rules)) => {
                        playback.make(net, Act::Answer(rules[coin % 2]))
                    }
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
