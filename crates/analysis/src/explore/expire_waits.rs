//! Decides which waits run out in a step. A search does this before the step's other choices.

use petriplot_engine::net::Net;
use petriplot_engine::step::{Cohort, State};

/// Sets the bits of the waits that run out now. Where that is uncertain, `how_many` is given a
/// number of tokens and the probability for each, and says for how many it happens.
pub fn expire_waits(net: &Net, state: &mut State, mut how_many: impl FnMut(u32, f64) -> u32) {
    let mut first = 0;
    while let Some(&Cohort { kind, born, run_out, .. }) = state.young.get(first) {
        // The cohort splits, wait by wait, into those from `first` up to `end`.
        let (mut end, age) = (first + 1, state.now - born);
        for watch in net.kinds[kind].watches.iter().filter(|watch| watch.bit & !run_out != 0) {
            let wait = &net.waits[watch.wait];
            if age < wait.law.shortest || age >= wait.law.longest || state.has_lapsed(wait) {
                continue;
            }
            let p = if wait.redraw { wait.law.within(age) } else { wait.law.hazard(age) };
            for index in (first..end).rev() {
                let cohort = state.young[index];
                let count = how_many(cohort.count, p);
                if count > 0 {
                    state.young[index] =
                        Cohort { count, run_out: cohort.run_out | watch.bit, ..cohort };
                }
                if count > 0 && count < cohort.count {
                    let serial = cohort.serial + u64::from(count);
                    state.young.insert(
                        index + 1,
                        Cohort { count: cohort.count - count, serial, ..cohort },
                    );
                    end += 1;
                }
            }
        }
        first = end;
    }
}
