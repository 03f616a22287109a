//! The canonical form of a state: one representative for all the states that no test can tell
//! apart.
//!
//! In that form the clock reads 0 and a token is born at minus its age. It holds no future draw:
//! only each token's age, and which of its waits have run out.

use petriplot_engine::net::{Cell, Condition, Id, Kind, Net};
use petriplot_engine::step::{Known, State};

#[derive(Clone)]
pub struct Canonicaliser<'a> {
    net: &'a Net,
    /// Cells that only ever rise, each with the value past which that changes nothing.
    ceilings: Vec<(Cell, i64)>,
}

impl<'a> Canonicaliser<'a> {
    /// One that counts every token exactly.
    pub fn new(net: &'a Net) -> Self {
        Self::with_ceilings(net, net.rules.iter().filter_map(|rule| rule.fired))
    }

    /// Also stops counting tokens that nothing takes or counts, once there are enough for every test.
    pub fn for_verdicts(net: &'a Net) -> Self {
        // An expression can tell any two counts apart.
        let mut is_exact = net.counted();
        let takes = net.rules.iter().flat_map(|rule| &rule.takes);
        takes.flat_map(|take| take.pattern.cells()).for_each(|cell| is_exact[cell] = true);
        let hoards = (0..net.kinds.len()).filter(|&cell| !is_exact[cell]);
        Self::with_ceilings(net, hoards.chain(net.rules.iter().filter_map(|rule| rule.fired)))
    }

    fn with_ceilings(net: &'a Net, cells: impl Iterator<Item = Cell>) -> Self {
        let mut tested = vec![0; net.tested_cells];
        let mut note = |cell: Cell, count: u32| tested[cell] = tested[cell].max(count);
        for (cell, times) in net.rules.iter().filter_map(|rule| rule.fired.zip(rule.times)) {
            note(cell, times);
        }
        net.each_test(|test| match &test.condition {
            Condition::Has(pattern) => pattern.cells().for_each(|cell| note(cell, pattern.count)),
            Condition::Fired { cell, times, .. } => note(*cell, *times),
            Condition::Will(_)
            | Condition::Chance(_)
            | Condition::If(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => {}
        });
        Self { net, ceilings: cells.map(|cell| (cell, tested[cell].into())).collect() }
    }

    /// Cells that only ever rise, each with the value at which it is held.
    pub fn ceilings(&self) -> &[(Cell, i64)] {
        &self.ceilings
    }

    /// The canonical state after the first way that the opening can go.
    #[cfg(test)]
    pub fn start(&self) -> State {
        let mut state = petriplot_engine::step::Opening::of(self.net).state;
        self.apply(&mut state);
        state
    }

    #[inline]
    pub fn apply(&self, state: &mut State) {
        self.forget(state);
        self.merge(state);
    }

    /// The first half of [`Self::apply`]. The tokens that are still young keep their serials, and
    /// come out in their final order.
    pub fn forget(&self, state: &mut State) {
        if !state.young.is_empty() {
            self.forget_ages(state);
        }
        state.now = 0;
        for &(cell, ceiling) in &self.ceilings {
            if state.cells[cell] > ceiling {
                // A firing count is not a kind, and so has no young tokens.
                let young =
                    state.young_of(Id::new(cell)).iter().map(|cohort| i64::from(cohort.count));
                state.cells[cell] = state.cells[cell].min(ceiling + young.sum::<i64>());
            }
        }
    }

    fn forget_ages(&self, state: &mut State) {
        let mut young = std::mem::take(&mut state.young);
        young.retain_mut(|cohort| {
            if state.is_settled(self.net, cohort, &mut Known) {
                return false;
            }
            let Kind { tested_age, watches, .. } = &self.net.kinds[cohort.kind];
            let (age, mut horizon) = (state.now - cohort.born, *tested_age);
            for watch in watches {
                let wait = &self.net.waits[watch.wait];
                if wait.redraw {
                    cohort.run_out &= !watch.bit;
                }
                if age >= wait.law.longest
                    || state.has_lapsed(wait)
                    || cohort.run_out & watch.bit != 0
                {
                    cohort.run_out |= if wait.redraw { 0 } else { watch.bit };
                    // The age must stay one at which the wait can be over.
                    let over_at = if wait.redraw { wait.law.longest } else { wait.law.shortest };
                    horizon = horizon.max(if state.has_lapsed(wait) { 0 } else { over_at });
                } else {
                    horizon = horizon.max(wait.law.horizon());
                }
            }
            cohort.born = -age.min(horizon);
            true
        });
        young.sort_unstable_by_key(|cohort| {
            (cohort.kind, cohort.born, cohort.run_out, cohort.serial)
        });
        state.young = young;
    }

    /// The second half: tokens that are alike become one cohort, and lose their serials.
    pub fn merge(&self, state: &mut State) {
        state.young.dedup_by(|next, kept| {
            let is_alike =
                (next.kind, next.born, next.run_out) == (kept.kind, kept.born, kept.run_out);
            kept.count += if is_alike { next.count } else { 0 };
            is_alike
        });
        state.young.iter_mut().for_each(|cohort| cohort.serial = 0);
        state.cells[self.net.tested_cells..].fill(0);
    }
}
