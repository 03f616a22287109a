//! The odds of each ending from the present state, by simulating from there with other luck.

use petriplot_engine::net::{Net, Player};
use petriplot_engine::step::{Drawn, Midway, Script, Wills};
use petriplot_engine::trace::{Act, Luck, Playback};

use crate::explore::Budget;
use crate::simulate::{Close, Experiment, Subject};

const RUNS: u64 = 1000;
/// Fewer than this say too little to be shown.
const FEWEST_RUNS: u64 = 100;

/// With [`Wills::Live`] the wills stay as they are, and each question gets any answer.
pub fn sample(net: &Net, from: &Playback, wills: Wills, budget: &Budget) -> Option<Vec<f64>> {
    let (run, mut script) = (&from.run, luck_so_far(net, from));
    let (player, mut held) = match wills {
        Wills::Live => (Player::idle(), net.wills.ids().filter(|&it| run.is_held(it)).collect()),
        Wills::Simulated(player) => (player, Vec::new()),
    };
    let events: Vec<_> = held.extract_if(.., |&mut it| net.wills[it].is_fleeting()).collect();
    if !events.is_empty() {
        script.cues.entry(from.now()).or_default().wills = events;
    }
    let midway =
        Midway { state: run.state().clone(), script, held, has_fired: run.luck.has_fired.clone() };
    let experiment =
        Experiment { seed: from.seed(), midway: Some(&midway), ..Experiment::new(net, player) };
    let tally = experiment.tally_within(RUNS, budget);
    let count = |ending| tally.share(Subject::Close(Close::Ended(ending))).count as f64;
    // Nobody knows where a run that is cut off was going.
    let is_known = tally.played >= FEWEST_RUNS && tally.cut_off() == 0;
    is_known.then(|| net.endings.ids().map(|it| count(it) / tally.played as f64).collect())
}

/// The waits that are over or forced stay so. The others are drawn anew, to outlast the present.
fn luck_so_far(net: &Net, playback: &Playback) -> Script {
    let (run, now) = (&playback.run, playback.now());
    let mut script = Script { until: now, ..Script::default() };
    for cohort in &run.state().young {
        for wait in net.kinds[cohort.kind].watches.iter().map(|watch| watch.wait) {
            let length = run.luck.length(net, wait, cohort);
            if cohort.born + length < now {
                script
                    .waits
                    .insert(Drawn { wait, kind: cohort.kind, serial: cohort.serial }, length);
            }
        }
    }
    for made in playback.past() {
        match made.act {
            Act::Force(luck @ Luck::Wait(..)) => luck.lay_down(net, &mut script, made.step),
            Act::Force(luck) if made.step == now => luck.lay_down(net, &mut script, now),
            _ => {}
        }
    }
    script
}
