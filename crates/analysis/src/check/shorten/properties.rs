//! Shortens the plays of a random player, and holds the results to a trace's playback.

use petriplot_engine::Plot;
use petriplot_engine::trace::{Event, Trace};
use petriplot_testkit::{for_each_seed, for_random_plots, random_threads};

use super::{Destination, shorten};
use crate::check::replay::Replayer;
use crate::explore::Budget;
use crate::host::Context;

#[test]
fn a_shortened_play_has_the_same_ending_and_no_will_to_spare() {
    let (mut plays, mut shortened) = (0, 0);
    let mut property = |plot: &Plot, _| {
        let (net, mut budget) = (&*plot.net, Budget::new(&Context::untimed(1 << 26)));
        for seed in 0..4 {
            let trace = Trace::simulated(net, seed, net.players.find("random").unwrap(), Some(60));
            let script = trace.script(net, &mut || true);
            let replayer = Replayer::opening_as(net, &script);
            let Some(long) = replayer.play(script, None) else { continue };
            let Some(ending) = long.ending else { continue };
            let short = shorten(&replayer, &long.way, Destination::Ending(ending), &mut budget);
            assert!(short.wills() <= long.way.wills() && short.steps() <= long.way.steps());
            let replayed = Trace::scripted(net, &short.script);
            let last = replayed.expected.last().unwrap();
            assert_eq!((last.event, last.step), (Event::Ends(ending), Some(short.steps())));
            for beat in short.beats.iter().filter(|_| !net.turns) {
                for will in &beat.wills {
                    let mut script = short.script.clone();
                    script.cues.get_mut(&beat.step).unwrap().wills.retain(|it| it != will);
                    assert_ne!(replayer.play(script, None).and_then(|it| it.ending), Some(ending));
                }
            }
            plays += 1;
            shortened += usize::from(short.wills() < long.way.wills());
        }
    };
    for_random_plots(400, &mut property);
    for_each_seed(150, random_threads, &mut property);
    assert!(plays > 400 && shortened > 50, "{plays}, {shortened}");
}
