//! The odds of each ending from the present state, by playing it on with other luck.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::net::Net;
use crate::plot::{MAX_STEPS, Step};
use crate::step::{Drawn, Halt, Progress, Sampler, Script, Wills, run_seed};
use crate::trace::{Act, Luck, Playback};

const RUNS: u64 = 2000;
/// Fewer than this say too little to be shown.
const FEWEST_RUNS: u64 = 100;
const TIME: Duration = Duration::from_millis(600);
/// A run with no ending after so many more steps is unfinished, as in `simulate`.
const STEPS: Step = 100_000;

/// With [`Wills::Live`] the wills stay as they are, and each question gets any answer.
pub fn sample(net: &Net, from: &Playback, wills: Wills, cancel: &AtomicBool) -> Option<Vec<f64>> {
    let (started, script) = (Instant::now(), luck_so_far(net, from));
    let (limit, mut counts) = ((from.now() + STEPS).min(MAX_STEPS), vec![0; net.endings.len()]);
    let mut runs = 0;
    'runs: while runs < RUNS {
        let mut run = from.run.clone();
        run.luck = Sampler::new(net, run_seed(from.seed(), runs), wills);
        run.follow(script.clone());
        for will in net.wills.ids().filter(|&it| wills == Wills::Live && from.run.is_held(it)) {
            run.set_will(will, true);
        }
        for beat in 0.. {
            if beat % 16 == 0 && (cancel.load(Ordering::Relaxed) || started.elapsed() > TIME) {
                break 'runs;
            }
            match run.advance(net, limit) {
                Ok(Progress::Fired) => continue,
                Ok(Progress::Ended(ending)) => counts[ending.index()] += 1,
                Err(Halt::Asks(conflict, rivals)) => {
                    let pick = run_seed(runs, beat) as usize % rivals.len();
                    run.luck.answers.push((conflict, rivals[pick]));
                    continue;
                }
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
