//! Finds a state's number from its hash: an open-addressed table at four bytes a slot.
//!
//! A slot holds the number plus one. The bits that the numbers do not need yet hold a *tag* from
//! the hash, which spares most looks at rows that turn out to differ.

use super::arena::Arena;
use super::prefetch::prefetch;
use super::{LOOK_AHEAD, StateId};
use crate::explore::Limit;
use crate::explore::rows::{hash, with_stride};
use crate::host::{Host, Pages};

/// Filled from the front, and compared all at once. Two share a cache line.
type Bucket = [u32; 8];
const BUCKET_BITS: u32 = 3;

const REHASHED_AT_ONCE: usize = 2048;

pub struct Index {
    buckets: Pages,
    /// It has 2 to the power of this many slots.
    bits: u32,
}

/// A view of an index, with the values that all its look-ups share worked out once.
pub struct Slots<'a> {
    buckets: &'a mut [Bucket],
    shift: u32,
    tag_bits: u32,
}

/// The free slot at which a search for a hash ended.
#[derive(Clone, Copy)]
pub struct Vacancy {
    bucket: usize,
    slot: usize,
}

impl Index {
    pub fn new() -> Self {
        const BITS: u32 = 10;
        let buckets = Pages::new(size_of::<u32>() << BITS).expect("4 KiB are to be had");
        Self { buckets, bits: BITS }
    }

    /// An empty one with twice the slots.
    pub fn doubled(&self, host: &dyn Host) -> Result<Self, Limit> {
        if self.bits == StateId::BITS {
            Err(Limit::Memory)
        } else {
            Self::with_bits(self.bits + 1, host)
        }
    }

    fn with_bits(bits: u32, host: &dyn Host) -> Result<Self, Limit> {
        let bytes = usize::try_from(4_u64 << bits).map_err(|_| Limit::Memory)?;
        Ok(Self { buckets: host.allocate(bytes).ok_or(Limit::Memory)?.huge(), bits })
    }

    pub fn bytes(&self) -> usize {
        size_of::<u32>() << self.bits
    }

    /// How many states it may hold.
    pub fn capacity(&self) -> usize {
        3 << (self.bits - 2)
    }

    /// Fills an empty index with all the states of `arena`. Each of so many `parts` of it, a power
    /// of two, is filled on a thread of its own.
    pub fn refill(&mut self, arena: &Arena, parts: usize, host: &dyn Host) {
        let mut whole = self.slots();
        let Slots { shift, tag_bits, .. } = whole;
        let size = whole.buckets.len() / parts;
        let parts = whole.buckets.chunks_mut(size).enumerate().collect();
        let crowded_out = host.map(parts, |(part, buckets)| {
            Slots { buckets, shift, tag_bits }.refill_part(arena, part)
        });
        for (hash, id) in crowded_out.into_iter().flatten() {
            if let Err(vacancy) = whole.find(hash, |_| false) {
                whole.fill(vacancy, hash, id);
            }
        }
    }

    #[inline(always)]
    pub fn slots(&mut self) -> Slots<'_> {
        let (shift, tag_bits) = (u64::BITS - self.bits + BUCKET_BITS, u64::MAX << self.bits);
        Slots { buckets: self.buckets.items_mut(), shift, tag_bits: tag_bits as u32 }
    }
}

impl Slots<'_> {
    /// The bucket to probe after this many tries. The second is in the cache line of the first.
    #[inline(always)]
    fn bucket(&self, hash: u64, tries: usize) -> usize {
        let home = (hash >> self.shift) as usize;
        ((home ^ (tries & 1)) + (tries & !1)) & (self.buckets.len() - 1)
    }

    #[inline(always)]
    fn tag(&self, hash: u64) -> u32 {
        hash as u32 & self.tag_bits
    }

    /// The state number in a slot, or 0 if the slot is free.
    #[inline(always)]
    fn id_in(&self, slot: u32) -> StateId {
        (slot & !self.tag_bits).saturating_sub(1)
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(&self.buckets[self.bucket(hash, 0)][0]);
    }

    /// The state that [`Self::find`] would compare first, or else state 0. It is for prefetching.
    #[inline(always)]
    pub fn suspect(&self, hash: u64) -> StateId {
        let bucket = &self.buckets[self.bucket(hash, 0)];
        let tagged = slots_with(bucket, self.tag_bits, self.tag(hash));
        let first = bucket[tagged.trailing_zeros() as usize % bucket.len()];
        self.id_in(std::hint::select_unpredictable(tagged == 0, 0, first))
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, is_it: impl Fn(StateId) -> bool) -> Result<StateId, Vacancy> {
        let mut tries = 0;
        loop {
            let at = self.bucket(hash, tries);
            let bucket = &self.buckets[at];
            let free = slots_with(bucket, u32::MAX, 0);
            let mut tagged = slots_with(bucket, self.tag_bits, self.tag(hash)) & !free;
            while tagged != 0 {
                let id = self.id_in(bucket[tagged.trailing_zeros() as usize % bucket.len()]);
                if is_it(id) {
                    return Ok(id);
                }
                tagged &= tagged - 1;
            }
            if free != 0 {
                return Err(Vacancy { bucket: at, slot: free.trailing_zeros() as usize });
            }
            tries += 1;
        }
    }

    /// For slots that are one `part` of an index: adds the states that belong there. Returns the
    /// few that find their cache line full, whose search might leave the part.
    fn refill_part(mut self, arena: &Arena, part: usize) -> Vec<(u64, StateId)> {
        let (mut rows, mut crowded_out) = (Vec::new(), Vec::new());
        let mut ours = [(0, 0); REHASHED_AT_ONCE];
        let (end, part_shift) = (arena.len() as StateId, self.buckets.len().ilog2());
        for first in (0..end).step_by(REHASHED_AT_ONCE) {
            arena.copy_rows(first..end.min(first + REHASHED_AT_ONCE as StateId), &mut rows);
            let mut count = 0;
            with_stride!(stride = arena.stride() => {
                for (row, id) in rows.chunks_exact(stride).zip(first..) {
                    let hash = hash(&row[..stride]);
                    ours[count] = (hash, id);
                    count += usize::from((hash >> self.shift) as usize >> part_shift == part);
                }
            });
            let ours = &ours[..count];
            ours.iter().take(LOOK_AHEAD).for_each(|&(hash, _)| self.prefetch(hash));
            for (at, &(hash, id)) in ours.iter().enumerate() {
                if let Some(&(hash, _)) = ours.get(at + LOOK_AHEAD) {
                    self.prefetch(hash);
                }
                match self.vacancy(hash, 0).or_else(|| self.vacancy(hash, 1)) {
                    Some(vacancy) => self.fill(vacancy, hash, id),
                    None => crowded_out.push((hash, id)),
                }
            }
        }
        crowded_out
    }

    #[inline(always)]
    fn vacancy(&self, hash: u64, tries: usize) -> Option<Vacancy> {
        let bucket = self.bucket(hash, tries);
        let free = slots_with(&self.buckets[bucket], u32::MAX, 0);
        (free != 0).then(|| Vacancy { bucket, slot: free.trailing_zeros() as usize })
    }

    #[inline(always)]
    pub fn fill(&mut self, Vacancy { bucket, slot }: Vacancy, hash: u64, id: StateId) {
        self.buckets[bucket][slot] = self.tag(hash) | (id + 1);
    }
}

/// A bit for each slot that has `value` in the bits of `mask`.
#[inline(always)]
fn slots_with(bucket: &Bucket, mask: u32, value: u32) -> u32 {
    // The compiler does not vectorise the plain way, which then takes a third of a count's time.
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: these touch no memory, and every x86-64 has SSE2.
    unsafe {
        use std::arch::x86_64::*;
        let [low, high]: [__m128i; 2] = bytemuck::cast(*bucket);
        let (mask, value) = (_mm_set1_epi32(mask as i32), _mm_set1_epi32(value as i32));
        let low = _mm_cmpeq_epi32(_mm_and_si128(low, mask), value);
        let high = _mm_cmpeq_epi32(_mm_and_si128(high, mask), value);
        _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(low, high), _mm_setzero_si128())) as u32
    }
    #[cfg(not(target_arch = "x86_64"))]
    bucket
        .iter()
        .enumerate()
        .fold(0, |set, (at, &slot)| set | u32::from(slot & mask == value) << at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::System;

    #[test]
    fn a_refilled_index_finds_every_state_however_it_was_shared() {
        let host = System::new();
        // As full as it gets, so that many are crowded out of their cache lines.
        let states = Index::with_bits(14, &host).unwrap().capacity();
        let mut arena = Arena::new(8);
        arena.reserve(states, &host).unwrap();
        (0..states as u64).for_each(|n| arena.push(&[n]));
        for parts in [1, 2, 8] {
            let mut index = Index::with_bits(14, &host).unwrap();
            index.refill(&arena, parts, &host);
            for n in 0..states as u64 {
                let found = index.slots().find(hash(&[n]), |id| arena.is(id, &[n]));
                assert_eq!(found.ok(), Some(n as StateId), "in {parts} parts");
            }
        }
    }
}
