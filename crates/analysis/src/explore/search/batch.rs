//! A batch: the successors of some consecutive states, worked out without touching the store.

use std::hint::select_unpredictable;
use std::mem::replace;
use std::ops::Range;

use petriplot_engine::net::{Id, Rule};

use crate::explore::rows::{hash, same, with_stride};
use crate::explore::{StateId, Totals};

/// The size of the table that finds duplicate rows within a batch. It fits the L1 cache.
const RECENT: usize = 1 << 13;

#[derive(Default)]
pub struct Batch {
    /// The states to expand. Afterwards, those that were.
    pub ids: Range<StateId>,
    pub sources: Vec<u64>,
    /// The store's generation when the sources were copied.
    pub generation: u32,
    pub stride: usize,
    /// It stops before a state that would bring it to more steps than this.
    pub max_steps: usize,
    /// The same for ticks of the budget. Afterwards, how many it took.
    pub work: u64,
    pub tally: Totals,
    /// The rows that the steps lead to. Only the start is in use, and the rest is spare.
    pub rows: Vec<u64>,
    /// The hashes of [`Self::targets`].
    pub hashes: Vec<u64>,
    /// For each step, its place among [`Self::targets`].
    places: Vec<u16>,
    recent: Vec<u16>,
    /// The steps whose rows are kept.
    firsts: Vec<u16>,
    pub log: StepLog,
}

impl Batch {
    /// The places of that many steps fit a `u16`.
    pub const MAX_STEPS: usize = u16::MAX as usize;

    pub fn steps(&self) -> usize {
        self.tally.edges as usize
    }

    /// The rows that the steps lead to, in order, with most duplicates removed.
    pub fn targets(&self) -> &[u64] {
        &self.rows[..self.hashes.len() * self.stride]
    }

    pub fn place(&self, step: usize) -> usize {
        self.places[step].into()
    }

    /// Drops most of the rows that repeat an earlier one. States that were found together share
    /// many successors, and here that costs neither a cache miss nor a branch.
    ///
    /// It works in passes, since in one loop each row would wait for the comparison of the last.
    pub fn deduplicate(&mut self, needs_places: bool) {
        let steps = self.steps();
        let Self { rows, hashes, places, recent, firsts, .. } = self;
        recent.resize(RECENT, 0);
        places.resize(steps, 0);
        firsts.resize(steps, 0);
        hashes.resize(steps, 0);
        let (rows, recent, hashes) = (&mut rows[..], &mut recent[..RECENT], &mut hashes[..steps]);
        let (twins, firsts, mut kept) = (&mut places[..steps], &mut firsts[..steps], 0);
        with_stride!(stride = self.stride => {
            let row = |step: usize| &rows[step * stride..][..stride];
            (0..steps).for_each(|step| hashes[step] = hash(row(step)));
            for step in 0..steps {
                twins[step] = replace(&mut recent[hashes[step] as usize % RECENT], step as u16);
            }
            for (step, twin) in twins.iter_mut().enumerate() {
                // An entry from an earlier batch is only a bad guess.
                let guess = usize::from(*twin).min(step);
                *twin = select_unpredictable(same(row(guess), row(step)), guess, step) as u16;
            }
            for (step, &twin) in twins.iter().enumerate() {
                firsts[kept] = step as u16;
                kept += usize::from(usize::from(twin) == step);
            }
            for (place, step) in firsts[..kept].iter().map(|&it| usize::from(it)).enumerate() {
                (0..stride).for_each(|word| rows[place * stride + word] = rows[step * stride + word]);
                hashes[place] = hashes[step];
            }
        });
        self.hashes.truncate(kept);
        if needs_places {
            let mut next = 0;
            for step in 0..steps {
                let twin = usize::from(twins[step]);
                twins[step] = if twin == step { next } else { twins[twin] };
                next += u16::from(twin == step);
            }
        }
    }
}

/// What happened in each step, for a search that wants to know.
#[derive(Default)]
pub struct StepLog {
    /// For each state, where its steps end.
    ends: Vec<usize>,
    /// For each step, its wills, and where its rules are in `fired`.
    steps: Vec<(u32, Range<u32>)>,
    fired: Vec<Id<Rule>>,
}

impl StepLog {
    pub fn clear(&mut self) {
        self.ends.clear();
        self.steps.clear();
        self.fired.clear();
    }

    #[inline]
    pub fn add_step(&mut self, wills: u32, fired: &[Id<Rule>]) {
        let start = self.fired.len() as u32;
        self.fired.extend_from_slice(fired);
        self.steps.push((wills, start..self.fired.len() as u32));
    }

    pub fn end_state(&mut self) {
        self.ends.push(self.steps.len());
    }

    pub fn is_full(&self) -> bool {
        self.fired.len() > 4 * Batch::MAX_STEPS
    }

    /// The steps from each state.
    pub fn states(&self) -> impl Iterator<Item = Range<usize>> {
        self.ends.iter().scan(0, |start, &end| Some(replace(start, end)..end))
    }

    /// The wills and the rules of a step.
    pub fn step(&self, step: usize) -> (u32, &[Id<Rule>]) {
        let (wills, fired) = &self.steps[step];
        (*wills, &self.fired[fired.start as usize..fired.end as usize])
    }
}
