//! The rows, in order. They lie in blocks, so that growing never holds two copies of them.

use std::ops::Range;

use super::StateId;
use super::pages::Pages;
use crate::explore::Limit;

/// One huge page.
const BLOCK_WORDS: usize = 1 << 18;

pub struct Arena {
    blocks: Vec<Pages>,
    stride: usize,
    /// A block has 2 to the power of this many rows.
    shift: u32,
    len: usize,
}

impl Arena {
    pub fn new(stride: usize) -> Self {
        let shift = BLOCK_WORDS.div_ceil(stride).next_power_of_two().ilog2();
        Self { blocks: Vec::new(), stride, shift, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The caller gives the `stride`, as a constant where it can.
    #[inline(always)]
    pub fn row(&self, id: StateId, stride: usize) -> &[u64] {
        let (block, index) = self.place(id as usize);
        &self.blocks[block].items()[index * stride..][..stride]
    }

    #[inline(always)]
    fn place(&self, index: usize) -> (usize, usize) {
        (index >> self.shift, index & ((1 << self.shift) - 1))
    }

    /// The rows of these states, a block at a time.
    pub fn slices(&self, ids: Range<StateId>) -> impl Iterator<Item = &[u64]> {
        let (mut start, end) = (ids.start as usize, ids.end as usize);
        std::iter::from_fn(move || {
            let (block, index) = self.place(start);
            let rows = (end - start).min((1 << self.shift) - index);
            start += rows;
            (rows > 0)
                .then(|| &self.blocks[block].items()[index * self.stride..][..rows * self.stride])
        })
    }

    /// Makes room for so many more rows.
    pub fn reserve(&mut self, rows: usize) -> Result<(), Limit> {
        while self.blocks.len() << self.shift < self.len + rows {
            let block = Pages::new((self.stride * size_of::<u64>()) << self.shift)?;
            // Most searches never fill the first, and should not pay for all of it.
            self.blocks.push(if self.blocks.is_empty() { block } else { block.huge() });
        }
        Ok(())
    }

    /// Adds a row of zeros, for which there is room.
    #[inline(always)]
    pub fn push(&mut self, stride: usize) -> &mut [u64] {
        let (block, index) = self.place(self.len);
        self.len += 1;
        &mut self.blocks[block].items_mut()[index * stride..][..stride]
    }

    /// Has `carry` fill a row of another `stride` from each. On an error nothing has changed.
    pub fn rewrite(
        &mut self,
        stride: usize,
        carry: impl Fn(&[u64], &mut [u64]),
    ) -> Result<(), Limit> {
        let mut new = Self::new(stride);
        new.reserve(self.len)?;
        let old = std::mem::replace(self, new);
        for block in old.blocks {
            for row in block.items().chunks_exact(old.stride).take(old.len - self.len) {
                carry(row, self.push(stride));
            }
        }
        Ok(())
    }
}
