//! The visited set: a hash set of packed states, numbered in the order in which they were found.

mod arena;
mod index;
mod prefetch;

use std::ops::Range;
use std::sync::Arc;

use petriplot_engine::net::Net;
use petriplot_engine::step::State;

use self::arena::Arena;
use self::index::{Index, Slots};
use super::packing::Packing;
use super::rows::{hash, with_stride};
use super::{Budget, Limit};
use crate::host::Host;

pub type StateId = u32;

/// A row's bucket is prefetched this many rows ahead, and the row that it likely equals half as
/// far.
const LOOK_AHEAD: usize = 32;

/// Growing uses several threads once there are this many states, and no more threads than the next.
const WORTH_SHARING: usize = 1 << 16;
const MOST_THREADS: usize = 8;

/// Whole states are compared, because a hash collision could hide one and make a proof false.
pub struct Store {
    packing: Arc<Packing>,
    /// Counts the changes that make a row packed earlier mean something else.
    generation: u32,
    arena: Arena,
    index: Index,
    /// The state last fetched, and its row. Its successors differ from it in few fields.
    near: (State, Vec<u64>),
    row: Vec<u64>,
}

impl Store {
    pub fn new(net: &Net) -> Self {
        let (packing, mut near) = (Packing::new(net), State::default());
        let row = vec![0; packing.stride()];
        packing.unpack(&row, &mut near);
        Self {
            arena: Arena::new(packing.row_bytes()),
            packing: Arc::new(packing),
            generation: 0,
            index: Index::new(),
            near: (near, row),
            row: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.arena.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its memory. While it grows, it never takes more than it does afterwards.
    pub fn bytes(&self) -> usize {
        self.len() * self.row_bytes() + self.index.bytes()
    }

    pub fn fetch(&mut self, id: StateId, state: &mut State) {
        let (near, row) = &mut self.near;
        self.arena.read(id, row);
        self.packing.unpack(row, near);
        state.clone_from(near);
    }

    /// The same into a new state, where allocating does not matter.
    pub fn state(&mut self, id: StateId) -> State {
        let mut state = State::default();
        self.fetch(id, &mut state);
        state
    }

    /// The number of a canonical state, which is added if it is new.
    pub fn insert(&mut self, state: &State, budget: &Budget) -> Result<StateId, Limit> {
        self.insert_beside(state, 0, budget)
    }

    /// The same, where something else already takes that many bytes of the budget.
    pub(super) fn insert_beside(
        &mut self,
        state: &State,
        beside: usize,
        budget: &Budget,
    ) -> Result<StateId, Limit> {
        if self.room() == 0 {
            budget.allow(self.len(), beside + self.bytes() + self.index.bytes())?;
            self.grow(budget.host())?;
        }
        self.row.clone_from(&self.near.1);
        while !self.packing.repack(&self.near.0, state, &mut self.row) {
            self.widen_for(state, beside, budget)?;
            self.row.clone_from(&self.near.1);
        }
        self.arena.reserve(1, budget.host())?;
        let known = self.len();
        let id = number(&mut self.index.slots(), &mut self.arena, &self.row, hash(&self.row));
        if self.len() > known {
            budget.allow(self.len(), beside + self.bytes())?;
        }
        Ok(id)
    }

    pub(super) fn packing(&self) -> &Arc<Packing> {
        &self.packing
    }

    pub(super) fn generation(&self) -> u32 {
        self.generation
    }

    pub(super) fn row_bytes(&self) -> usize {
        self.arena.row_bytes()
    }

    /// Puts the rows of these states in `rows`.
    pub(super) fn copy_rows(&self, ids: Range<StateId>, rows: &mut Vec<u64>) {
        self.arena.copy_rows(ids, rows);
    }

    /// How many more states it can take before it has to grow.
    pub(super) fn room(&self) -> usize {
        self.index.capacity() - self.len()
    }

    /// Lists the numbers of `rows`, adding those that are new. They must be of the present
    /// generation, and no more than [`Self::room`].
    pub(super) fn insert_rows(
        &mut self,
        rows: &[u64],
        hashes: &[u64],
        ids: &mut Vec<StateId>,
        host: &dyn Host,
    ) -> Result<(), Limit> {
        let (arena, mut slots) = (&mut self.arena, self.index.slots());
        arena.reserve(hashes.len(), host)?;
        ids.clear();
        ids.resize(hashes.len(), 0);
        let ids = &mut ids[..hashes.len()];
        hashes.iter().take(LOOK_AHEAD).for_each(|&hash| slots.prefetch(hash));
        with_stride!(stride = arena.stride() => {
            for at in 0..hashes.len() {
                if let Some(&hash) = hashes.get(at + LOOK_AHEAD) {
                    slots.prefetch(hash);
                }
                if let Some(&hash) = hashes.get(at + LOOK_AHEAD / 2) {
                    ids[at + LOOK_AHEAD / 2] = slots.suspect(hash);
                    arena.prefetch(ids[at + LOOK_AHEAD / 2], stride);
                }
                let row = &rows[at * stride..][..stride];
                if ids[at] == 0 || !arena.is(ids[at], row) {
                    ids[at] = number(&mut slots, arena, row, hashes[at]);
                }
            }
        });
        Ok(())
    }

    fn widen_for(&mut self, state: &State, beside: usize, budget: &Budget) -> Result<(), Limit> {
        let mut wider = Packing::clone(&self.packing);
        wider.widen_for(state);
        if let more @ 1.. = wider.row_bytes() - self.row_bytes() {
            budget.allow(self.len(), beside + self.bytes() + more * self.len())?;
            self.rewrite(&wider, budget.host(), |old, new| new[..old.len()].copy_from_slice(old))?;
        }
        self.packing = Arc::new(wider);
        Ok(())
    }

    /// Doubles the index. The old one is dropped first, and the new one is filled from the rows.
    /// Since all are hashed again, this is also when they can be packed anew at little cost.
    fn grow(&mut self, host: &dyn Host) -> Result<(), Limit> {
        let doubled = self.index.doubled(host)?;
        if let Some((tidy, removal)) = self.packing.tidied() {
            self.rewrite(&tidy, host, |old, new| removal.carry(old, new))?;
            self.packing = Arc::new(tidy);
        }
        self.index = doubled;
        let threads = self.threads(host);
        self.index.refill(&self.arena, threads, host);
        Ok(())
    }

    /// How many share the work of growing. It has no bearing on the numbers of the states.
    fn threads(&self, host: &dyn Host) -> usize {
        match self.len() {
            ..WORTH_SHARING => 1,
            _ => 1 << host.threads().clamp(1, MOST_THREADS).ilog2(),
        }
    }

    fn rewrite(
        &mut self,
        to: &Packing,
        host: &dyn Host,
        carry: impl Fn(&[u64], &mut [u64]) + Sync,
    ) -> Result<(), Limit> {
        self.arena.rewrite(to.row_bytes(), self.threads(host), host, &carry)?;
        let old = std::mem::replace(&mut self.near.1, vec![0; to.stride()]);
        carry(&old, &mut self.near.1);
        self.generation += 1;
        Ok(())
    }
}

/// Finds `row`, or else adds it. Both parts have room for that.
#[inline(always)]
fn number(slots: &mut Slots, arena: &mut Arena, row: &[u64], hash: u64) -> StateId {
    match slots.find(
        hash,
        #[inline(always)]
        |id| arena.is(id, row),
    ) {
        Ok(id) => id,
        Err(vacancy) => {
            let id = arena.len() as StateId;
            slots.fill(vacancy, hash, id);
            arena.push(row);
            id
        }
    }
}
