//! A set of states, numbered in the order in which they were found.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::packing::Packing;
use super::{Budget, Limit};
use crate::net::Net;
use crate::step::State;

pub type StateId = u32;

/// Whole states are compared. A fingerprint alone could hide one, and a proof would be none.
pub struct Store {
    packing: Packing,
    /// The packed states, `stride` words each.
    arena: Vec<u64>,
    stride: usize,
    table: HashTable<StateId>,
    /// The state last fetched, and its words. Its successors differ from it in few fields.
    near: (State, Vec<u64>),
    words: Vec<u64>,
}

impl Store {
    pub fn new(net: &Net) -> Self {
        let (packing, mut near) = (Packing::new(net), State::default());
        packing.unpack(&[], &mut near);
        Self {
            packing,
            arena: Vec::new(),
            stride: 0,
            table: HashTable::new(),
            near: (near, Vec::new()),
            words: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// Its memory, with the room that the table's next growth takes.
    pub fn bytes(&self) -> usize {
        self.arena.len() * size_of::<u64>() + self.table.allocation_size() * 3
    }

    pub fn fetch(&mut self, id: StateId, state: &mut State) {
        let (near, words) = &mut self.near;
        words.clear();
        words.extend_from_slice(row(&self.arena, self.stride, id));
        self.packing.unpack(words, near);
        state.clone_from(near);
    }

    /// The number of a state that is in its one form. It is added if it is new.
    pub fn insert(&mut self, state: &State, budget: &Budget) -> Result<StateId, Limit> {
        self.words.clone_from(&self.near.1);
        self.packing.repack(&self.near.0, state, &mut self.words);
        if self.words.len() > self.stride {
            self.widen(budget)?;
        }
        let Self { arena, stride, table, words, .. } = self;
        let key = hash(words);
        if let Some(&id) = table.find(key, |&id| row(arena, *stride, id) == words) {
            return Ok(id);
        }
        let id = StateId::try_from(table.len())
            .ok()
            .filter(|&id| id < StateId::MAX)
            .ok_or(Limit::Memory)?;
        arena.try_reserve(*stride).map_err(|_| Limit::Memory)?;
        table.try_reserve(1, |&id| hash(row(arena, *stride, id))).map_err(|_| Limit::Memory)?;
        arena.extend_from_slice(words);
        table.insert_unique(key, id, |&id| hash(row(arena, *stride, id)));
        budget.allow(self.len(), self.bytes()).map(|()| id)
    }

    fn widen(&mut self, budget: &Budget) -> Result<(), Limit> {
        let (old, new, states) = (self.stride, self.words.len(), self.len());
        let more = (new - old) * states;
        budget.allow(states, self.bytes() + more * size_of::<u64>())?;
        self.arena.try_reserve(more).map_err(|_| Limit::Memory)?;
        self.arena.resize(new * states, 0);
        for id in (0..states).rev() {
            self.arena.copy_within(id * old..(id + 1) * old, id * new);
            self.arena[id * new + old..(id + 1) * new].fill(0);
        }
        self.stride = new;
        Ok(())
    }
}

fn row(arena: &[u64], stride: usize, id: StateId) -> &[u64] {
    &arena[id as usize * stride..][..stride]
}

/// Zeros at the end do not count, so that widening the states leaves the table as it is.
fn hash(words: &[u64]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    let used = words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
    words[..used].iter().for_each(|&word| hasher.write_u64(word));
    hasher.finish()
}
