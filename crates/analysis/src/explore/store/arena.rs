//! The packed states, in order. They lie in blocks, so that growing never holds two copies of them.
//!
//! A row keeps only the bytes of its last word that are in use. The next row starts right there,
//! so that word is masked when it is read.

use std::ops::Range;

use super::StateId;
use super::prefetch::prefetch;
use crate::explore::Limit;
use crate::explore::rows::with_stride;
use crate::host::{Host, Pages};

/// One huge page.
const BLOCK_BYTES: usize = 1 << 21;
const WORD: usize = size_of::<u64>();

pub struct Arena {
    blocks: Vec<Pages>,
    row_bytes: usize,
    last_word: u64,
    rows_in_block: usize,
    /// Multiplying by this divides by `rows_in_block`, in the upper half of the product.
    reciprocal: u64,
    len: usize,
}

impl Arena {
    pub fn new(row_bytes: usize) -> Self {
        let rows_in_block = ((BLOCK_BYTES - WORD) / row_bytes).max(2);
        let last_word = u64::MAX >> (8 * (row_bytes.next_multiple_of(WORD) - row_bytes));
        let reciprocal = u64::MAX / rows_in_block as u64 + 1;
        Self { blocks: Vec::new(), row_bytes, last_word, rows_in_block, reciprocal, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn row_bytes(&self) -> usize {
        self.row_bytes
    }

    pub fn stride(&self) -> usize {
        self.row_bytes.div_ceil(WORD)
    }

    /// The block, and the offset in it.
    #[inline(always)]
    fn place(&self, id: StateId) -> (usize, usize) {
        let block = ((u128::from(id) * u128::from(self.reciprocal)) >> 64) as usize;
        (block, (id as usize - block * self.rows_in_block) * self.row_bytes)
    }

    /// The caller gives the `stride`, as a constant where it can.
    #[inline(always)]
    fn bytes(&self, id: StateId, stride: usize) -> &[u8] {
        let (block, offset) = self.place(id);
        &self.blocks[block].items()[offset..offset + stride * WORD]
    }

    #[inline(always)]
    fn words(&self, id: StateId, stride: usize) -> impl Iterator<Item = u64> {
        let words = self.bytes(id, stride).as_chunks().0;
        let mask = move |at| if at + 1 == stride { self.last_word } else { u64::MAX };
        (0..stride).map(move |at| u64::from_le_bytes(words[at]) & mask(at))
    }

    #[inline(always)]
    pub fn read(&self, id: StateId, row: &mut [u64]) {
        self.words(id, row.len()).zip(row).for_each(|(word, to)| *to = word);
    }

    /// Puts the rows of these states in `rows`.
    pub fn copy_rows(&self, ids: Range<StateId>, rows: &mut Vec<u64>) {
        rows.resize(ids.len() * self.stride(), 0);
        with_stride!(stride = self.stride() => {
            for (id, row) in ids.zip(rows.chunks_exact_mut(stride)) {
                self.read(id, &mut row[..stride]);
            }
        });
    }

    /// Whether state `id` is `row`.
    #[inline(always)]
    pub fn is(&self, id: StateId, row: &[u64]) -> bool {
        self.words(id, row.len()).zip(row).fold(0, |differences, (a, b)| differences | a ^ b) == 0
    }

    #[inline(always)]
    pub fn prefetch(&self, id: StateId, stride: usize) {
        let bytes = self.bytes(id, stride);
        prefetch(&bytes[0]);
        prefetch(&bytes[stride * WORD - 1]);
    }

    /// Makes room for so many more rows.
    pub fn reserve(&mut self, rows: usize, host: &dyn Host) -> Result<(), Limit> {
        while self.blocks.len() * self.rows_in_block < self.len + rows {
            let bytes = BLOCK_BYTES.max(self.rows_in_block * self.row_bytes + WORD);
            let block = host.allocate(bytes).ok_or(Limit::Memory)?;
            // Most searches never fill the first, and should not pay for all of it.
            self.blocks.push(if self.blocks.is_empty() { block } else { block.huge() });
        }
        Ok(())
    }

    /// Adds a row, for which there is room.
    #[inline(always)]
    pub fn push(&mut self, row: &[u64]) {
        let (block, offset) = self.place(self.len as StateId);
        self.len += 1;
        write(&mut self.blocks[block].items_mut()[offset..], row);
    }

    /// Converts every row to another length: `carry` fills a row of zeros from the old one. Each of
    /// the `threads` takes a block at a time. On an error nothing has changed.
    pub fn rewrite(
        &mut self,
        row_bytes: usize,
        threads: usize,
        host: &dyn Host,
        carry: impl Fn(&[u64], &mut [u64]) + Sync,
    ) -> Result<(), Limit> {
        let mut new = Self::new(row_bytes);
        new.reserve(self.len, host)?;
        let (stride, rows_in_block) = (new.stride(), new.rows_in_block);
        // The old blocks are given back as they are done with. So many rows went with them.
        let (mut done, mut given_back) = (0, 0);
        for blocks in new.blocks.chunks_mut(threads) {
            let jobs: Vec<_> = blocks.iter_mut().zip((done..).step_by(rows_in_block)).collect();
            done += jobs.len() * rows_in_block;
            host.map(jobs, |(block, first)| {
                let (mut from, mut to) = (vec![0; self.stride()], vec![0; stride]);
                let bytes = block.items_mut();
                for (at, id) in (first..self.len).take(rows_in_block).enumerate() {
                    self.read((id - given_back) as StateId, &mut from);
                    to.fill(0);
                    carry(&from, &mut to);
                    write(&mut bytes[at * row_bytes..], &to);
                }
            });
            let spent = (done.min(self.len) - given_back) / self.rows_in_block;
            self.blocks.drain(..spent);
            given_back += spent * self.rows_in_block;
        }
        *self = Self { len: self.len, ..new };
        Ok(())
    }
}

#[inline(always)]
fn write(bytes: &mut [u8], row: &[u64]) {
    let words = bytes[..size_of_val(row)].as_chunks_mut().0;
    words.iter_mut().zip(row).for_each(|(to, word)| *to = word.to_le_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::System;

    #[test]
    fn rewriting_keeps_every_row_on_any_number_of_threads() {
        const ROWS: u64 = 700_000;
        for threads in [1, 2, 4] {
            let (mut arena, host) =
                (Arena::new(7), System::with_threads(threads.try_into().unwrap()));
            arena.reserve(ROWS as usize, &host).unwrap();
            (0..ROWS).for_each(|n| arena.push(&[n * 1_000_003]));
            arena.rewrite(19, threads, &host, |old, new| (new[0], new[2]) = (!old[0], 5)).unwrap();
            assert_eq!(arena.len(), ROWS as usize);
            assert!((0..ROWS).all(|n| arena.is(n as StateId, &[!(n * 1_000_003), 0, 5])));
        }
    }
}
