//! Finds a state's number from its hash: an open-addressed table at four bytes a slot.
//!
//! A slot holds the number plus one. The bits that the numbers do not need yet hold a *tag* from
//! the hash, which spares most looks at rows that turn out to differ.

use super::pages::{Pages, prefetch};
use super::{LOOK_AHEAD, StateId};
use crate::explore::Limit;

/// Filled from the front, and compared all at once.
type Bucket = [u32; 8];
const BUCKET_BITS: u32 = 3;

pub struct Index {
    buckets: Pages,
    /// It has 2 to the power of this many slots.
    bits: u32,
}

/// The free slot at which a search for a hash ended.
#[derive(Clone, Copy)]
pub struct Vacancy {
    bucket: usize,
    slot: usize,
}

impl Index {
    pub fn new() -> Result<Self, Limit> {
        Self::with_bits(10)
    }

    /// An empty one with twice the slots.
    pub fn doubled(&self) -> Result<Self, Limit> {
        if self.bits == StateId::BITS { Err(Limit::Memory) } else { Self::with_bits(self.bits + 1) }
    }

    fn with_bits(bits: u32) -> Result<Self, Limit> {
        let bytes = usize::try_from(4_u64 << bits).map_err(|_| Limit::Memory)?;
        Ok(Self { buckets: Pages::new(bytes)?.huge(), bits })
    }

    pub fn bytes(&self) -> usize {
        size_of::<u32>() << self.bits
    }

    /// How many states it may hold.
    pub fn capacity(&self) -> usize {
        3 << (self.bits - 2)
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash >> (u64::BITS - self.bits + BUCKET_BITS)) as usize
    }

    #[inline(always)]
    fn tag(&self, hash: u64) -> u32 {
        (hash << self.bits) as u32
    }

    /// A bit for each slot of the bucket that has the tag of `hash`.
    #[inline(always)]
    fn tagged(&self, bucket: &Bucket, hash: u64) -> u32 {
        let (tag, tag_bits) = (self.tag(hash), self.tag(u64::MAX));
        slots_where(bucket, |slot| slot & tag_bits == tag) & !slots_where(bucket, |slot| slot == 0)
    }

    #[inline(always)]
    fn id_in(&self, slot: u32) -> StateId {
        (slot & !self.tag(u64::MAX)).saturating_sub(1)
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(&self.buckets.items::<Bucket>()[self.home(hash)][0]);
    }

    /// The state that [`Self::find`] would look at first, or else state 0.
    #[inline(always)]
    pub fn suspect(&self, hash: u64) -> StateId {
        let bucket = &self.buckets.items::<Bucket>()[self.home(hash)];
        let tagged = self.tagged(bucket, hash);
        let first = bucket[tagged.trailing_zeros() as usize % bucket.len()];
        self.id_in(std::hint::select_unpredictable(tagged == 0, 0, first))
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, is_it: impl Fn(StateId) -> bool) -> Result<StateId, Vacancy> {
        let (buckets, mut at) = (self.buckets.items::<Bucket>(), self.home(hash));
        loop {
            let bucket = &buckets[at];
            let mut tagged = self.tagged(bucket, hash);
            while tagged != 0 {
                let id = self.id_in(bucket[tagged.trailing_zeros() as usize]);
                if is_it(id) {
                    return Ok(id);
                }
                tagged &= tagged - 1;
            }
            if let free @ 1.. = slots_where(bucket, |slot| slot == 0) {
                return Err(Vacancy { bucket: at, slot: free.trailing_zeros() as usize });
            }
            at = (at + 1) & (buckets.len() - 1);
        }
    }

    /// Adds states that it does not have, numbered from `first` on.
    pub fn add_distinct(&mut self, hashes: &[u64], first: StateId) {
        hashes.iter().take(LOOK_AHEAD).for_each(|&hash| self.prefetch(hash));
        for (at, &hash) in hashes.iter().enumerate() {
            if let Some(&hash) = hashes.get(at + LOOK_AHEAD) {
                self.prefetch(hash);
            }
            let buckets = self.buckets.items::<Bucket>();
            let mut bucket = self.home(hash);
            while buckets[bucket].last() != Some(&0) {
                bucket = (bucket + 1) & (buckets.len() - 1);
            }
            let slot = buckets[bucket].iter().filter(|&&slot| slot != 0).count();
            self.fill(Vacancy { bucket, slot }, hash, first + at as StateId);
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, Vacancy { bucket, slot }: Vacancy, hash: u64, id: StateId) {
        self.buckets.items_mut::<Bucket>()[bucket][slot] = self.tag(hash) | (id + 1);
    }
}

#[inline(always)]
fn slots_where(bucket: &Bucket, holds: impl Fn(u32) -> bool) -> u32 {
    bucket.iter().enumerate().fold(0, |set, (at, &slot)| set | u32::from(holds(slot)) << at)
}
