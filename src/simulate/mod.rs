//! Monte Carlo: many sampled plays, counted.

mod tally;

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

pub use tally::{Tally, wilson};

use crate::net::{Id, Net, Player};
use crate::plot::Step;
use crate::step::{Halt, Opening, Progress, Run, Wills, run_seed};

/// Threads take so many runs at a time.
const BATCH: u64 = 1024;

#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    pub runs: u64,
    pub seed: u64,
    pub player: Id<Player>,
    pub max_steps: Step,
}

/// Each run has its own seed, so the threads have no say in the result. `done` counts the runs.
pub fn simulate(net: &Net, experiment: Experiment, done: &AtomicU64) -> Result<Tally, Halt> {
    let batch = |run: &mut Run, batch: u64| {
        let mut tally = Tally::new(net);
        for number in batch * BATCH..experiment.runs.min((batch + 1) * BATCH) {
            run.restart(run_seed(experiment.seed, number));
            play(net, run, experiment.max_steps, &mut tally)?;
        }
        done.fetch_add(tally.runs, Ordering::Relaxed);
        Ok(tally)
    };
    let mut tally = (0..experiment.runs.div_ceil(BATCH))
        .into_par_iter()
        .map_init(|| Run::new(net, 0, Wills::Simulated(experiment.player)), batch)
        .try_reduce(|| Tally::new(net), |a, b| Ok(a.plus(&b)))?;
    for rule in Opening::of(net).outcome.fired {
        tally.actions[rule.index()] = tally.runs;
    }
    Ok(tally)
}

fn play(net: &Net, run: &mut Run, max_steps: Step, tally: &mut Tally) -> Result<(), Halt> {
    tally.runs += 1;
    loop {
        match run.advance(net, max_steps)? {
            Progress::Fired => {
                run.outcome().fired.iter().for_each(|&rule| tally.count_firing(rule))
            }
            Progress::Ended(ending) => {
                tally.endings[ending.index()] += 1;
                return Ok(());
            }
            Progress::Waited => return Ok(()),
        }
    }
}
