//! The odds of each ending from the present state, by playing it on with other luck.

use petriplot_engine::net::Net;
use petriplot_engine::step::{Drawn, Halt, Progress, Run, Script, Wills, earliest_cut, run_seed};
use petriplot_engine::trace::{Act, Luck, Playback};
use petriplot_syntax::plot::MAX_STEPS;

use crate::explore::Budget;

const RUNS: u64 = 1000;
/// Fewer than this say too little to be shown.
const FEWEST_RUNS: u64 = 100;

/// With [`Wills::Live`] the wills stay as they are, and each question gets any answer.
pub fn sample(net: &Net, from: &Playback, wills: Wills, budget: &Budget) -> Option<Vec<f64>> {
    let mut run = Run::starting_at(net, from.run.state().clone(), 0, wills);
    run.follow(luck_so_far(net, from));
    run.bound(from.now() + earliest_cut(net));
    let (limit, mut counts) = (MAX_STEPS, vec![0; net.endings.len()]);
    let is_held = |&will: &_| wills == Wills::Live && from.run.is_held(will);
    let mut held: Vec<_> = net.wills.ids().filter(is_held).collect();
    let events: Vec<_> = held.iter().copied().filter(|&it| net.wills[it].is_fleeting()).collect();
    // With no manager, the story is ended as soon as it can be.
    let ends = net.drama.ends.iter().map(|&it| net.drama.moves[it].will);
    held.extend(ends.filter(|_| wills == Wills::Live));
    let mut runs = 0;
    'runs: while runs < RUNS {
        run.restart(net, run_seed(from.seed(), runs));
        run.luck.answers.clear();
        held.iter().for_each(|&will| run.set_will(will, true));
        for beat in 0.. {
            if beat % 16 == 0 && budget.look().is_err() {
                break 'runs;
            }
            let hears_events = !events.is_empty() && run.state().now == from.now();
            if !hears_events {
                events.iter().for_each(|&event| run.set_will(event, false));
            }
            match run.advance(net, if hears_events { from.now() + 1 } else { limit }) {
                Ok(Progress::Fired) => continue,
                Ok(Progress::Waited) if run.state().now < limit && hears_events && !net.turns => {
                    continue;
                }
                Ok(Progress::Ended(ending)) => counts[ending.index()] += 1,
                Err(Halt::NeedsAnswer(conflict, rivals)) => {
                    let pick = run_seed(runs, beat) as usize % rivals.len();
                    run.luck.answers.push((conflict, rivals[pick]));
                    continue;
                }
                // Nobody knows where a run that is cut off was going.
                Ok(Progress::Waited) if run.next_wake(net).is_some() => return None,
                Ok(Progress::Waited) | Err(_) => {}
            }
            break;
        }
        runs += 1;
    }
    (runs >= FEWEST_RUNS).then(|| counts.iter().map(|&it| f64::from(it) / runs as f64).collect())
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
