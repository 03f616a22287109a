//! A set of states, numbered in the order in which they were found.

mod arena;
mod index;
mod pages;

use std::sync::Arc;

use self::arena::Arena;
use self::index::Index;
use self::pages::prefetch;
use super::packing::Packing;
use super::rows::{hash, same, with_stride};
use super::{Budget, Limit};
use crate::net::Net;
use crate::step::State;

pub type StateId = u32;

/// So many rows before its turn, a row's bucket is fetched; and halfway there, its likely twin.
const LOOK_AHEAD: usize = 32;

/// Whole states are compared. A fingerprint alone could hide one, and a proof would be none.
pub struct Store {
    packing: Arc<Packing>,
    /// Counts the changes that make a row packed earlier mean something else.
    era: u32,
    arena: Arena,
    index: Index,
    /// The state last fetched, and its row. Its successors differ from it in few fields.
    near: (State, Vec<u64>),
    row: Vec<u64>,
    hashes: Vec<u64>,
}

impl Store {
    pub fn new(net: &Net) -> Self {
        let (packing, mut near) = (Packing::new(net), State::default());
        let row = vec![0; packing.stride()];
        packing.unpack(&row, &mut near);
        Self {
            arena: Arena::new(packing.stride()),
            packing: Arc::new(packing),
            era: 0,
            index: Index::new().expect("there is one page of memory to be had"),
            near: (near, row),
            row: Vec::new(),
            hashes: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.arena.len()
    }

    /// Its memory. Growing takes no more than this is afterwards.
    pub fn bytes(&self) -> usize {
        self.len() * self.row_bytes() + self.index.bytes()
    }

    pub fn fetch(&mut self, id: StateId, state: &mut State) {
        let (near, row) = &mut self.near;
        row.copy_from_slice(self.arena.row(id, self.arena.stride()));
        self.packing.unpack(row, near);
        state.clone_from(near);
    }

    /// The number of a state that is in its one form. It is added if it is new.
    pub fn insert(&mut self, state: &State, budget: &Budget) -> Result<StateId, Limit> {
        self.insert_beside(state, 0, budget)
    }

    /// The same, where something else takes so many bytes of the budget.
    pub(super) fn insert_beside(
        &mut self,
        state: &State,
        beside: usize,
        budget: &Budget,
    ) -> Result<StateId, Limit> {
        if self.room() == 0 {
            budget.allow(self.len(), beside + self.bytes() + self.index.bytes())?;
            self.grow()?;
        }
        self.row.clone_from(&self.near.1);
        while !self.packing.repack(&self.near.0, state, &mut self.row) {
            self.widen_for(state, beside, budget)?;
            self.row.clone_from(&self.near.1);
        }
        self.arena.reserve(1)?;
        let known = self.len();
        let id = number(&mut self.index, &mut self.arena, &self.row, hash(&self.row));
        if self.len() > known {
            budget.allow(self.len(), beside + self.bytes())?;
        }
        Ok(id)
    }

    pub(super) fn packing(&self) -> &Arc<Packing> {
        &self.packing
    }

    pub(super) fn era(&self) -> u32 {
        self.era
    }

    pub(super) fn row_bytes(&self) -> usize {
        self.arena.stride() * size_of::<u64>()
    }

    pub(super) fn row(&self, id: StateId) -> &[u64] {
        self.arena.row(id, self.arena.stride())
    }

    /// Appends the rows of these states to `rows`.
    pub(super) fn copy_rows(&self, ids: std::ops::Range<StateId>, rows: &mut Vec<u64>) {
        self.arena.slices(ids).for_each(|slice| rows.extend_from_slice(slice));
    }

    /// How many more states it can take before it has to grow.
    pub(super) fn room(&self) -> usize {
        self.index.capacity() - self.len()
    }

    /// Lists the numbers of `rows`, adding those that are new. They are of this era, and no more
    /// than there is room for.
    pub(super) fn insert_rows(
        &mut self,
        rows: &[u64],
        ids: &mut Vec<StateId>,
    ) -> Result<(), Limit> {
        let Self { arena, index, hashes, .. } = self;
        arena.reserve(rows.len() / arena.stride())?;
        ids.resize(rows.len() / arena.stride(), 0);
        with_stride!(stride = arena.stride() => {
            hashes.clear();
            hashes.extend(rows.chunks_exact(stride).map(hash));
            hashes.iter().take(LOOK_AHEAD).for_each(|&hash| index.prefetch(hash));
            for (at, (row, id)) in rows.chunks_exact(stride).zip(ids).enumerate() {
                if let Some(&hash) = hashes.get(at + LOOK_AHEAD) {
                    index.prefetch(hash);
                }
                if let Some(&hash) = hashes.get(at + LOOK_AHEAD / 2) {
                    prefetch(&arena.row(index.suspect(hash), stride)[0]);
                }
                *id = number(index, arena, row, hashes[at]);
            }
        });
        Ok(())
    }

    fn widen_for(&mut self, state: &State, beside: usize, budget: &Budget) -> Result<(), Limit> {
        let mut wider = Packing::clone(&self.packing);
        wider.widen_for(state);
        if let more @ 1.. = wider.stride() - self.arena.stride() {
            budget
                .allow(self.len(), beside + self.bytes() + more * size_of::<u64>() * self.len())?;
            self.rewrite(wider.stride(), |old, new| new[..old.len()].copy_from_slice(old))?;
        }
        self.packing = Arc::new(wider);
        Ok(())
    }

    /// Doubles the index. The old one is dropped first, and the new one is filled from the rows.
    /// Since all are hashed again, this is also when they can be packed anew at little cost.
    fn grow(&mut self) -> Result<(), Limit> {
        let doubled = self.index.doubled()?;
        if let Some((tidy, removal)) = self.packing.tidied() {
            self.rewrite(tidy.stride(), |old, new| removal.carry(old, new))?;
            self.packing = Arc::new(tidy);
        }
        self.index = doubled;
        let Self { arena, index, hashes, .. } = self;
        let mut id = 0;
        with_stride!(stride = arena.stride() => {
            for rows in arena.slices(0..arena.len() as StateId).flat_map(|it| it.chunks(1024 * stride)) {
                hashes.clear();
                hashes.extend(rows.chunks_exact(stride).map(hash));
                index.add_distinct(hashes, id);
                id += hashes.len() as StateId;
            }
        });
        Ok(())
    }

    fn rewrite(&mut self, stride: usize, carry: impl Fn(&[u64], &mut [u64])) -> Result<(), Limit> {
        self.arena.rewrite(stride, &carry)?;
        let old = std::mem::replace(&mut self.near.1, vec![0; stride]);
        carry(&old, &mut self.near.1);
        self.era += 1;
        Ok(())
    }
}

/// Finds `row`, or else adds it. Both parts have room for that.
#[inline(always)]
fn number(index: &mut Index, arena: &mut Arena, row: &[u64], hash: u64) -> StateId {
    match index.find(hash, |id| same(arena.row(id, row.len()), row)) {
        Ok(id) => id,
        Err(vacancy) => {
            let id = arena.len() as StateId;
            index.fill(vacancy, hash, id);
            arena.push(row.len()).copy_from_slice(row);
            id
        }
    }
}
