//! The rows, in order. They lie in blocks, so that growing never holds two copies of them.
//!
//! A row keeps only the bytes of its last word that are in use. The next row starts right there,
//! so that word is masked when it is read.

use super::StateId;
use super::pages::{Pages, prefetch};
use crate::explore::Limit;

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
    pub fn reserve(&mut self, rows: usize) -> Result<(), Limit> {
        while self.blocks.len() * self.rows_in_block < self.len + rows {
            let block = Pages::new(BLOCK_BYTES.max(self.rows_in_block * self.row_bytes + WORD))?;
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
        let bytes = &mut self.blocks[block].items_mut::<u8>()[offset..offset + size_of_val(row)];
        bytes.as_chunks_mut().0.iter_mut().zip(row).for_each(|(to, word)| *to = word.to_le_bytes());
    }

    /// Has `carry` fill a row of zeros of another length from each. On an error nothing has changed.
    pub fn rewrite(
        &mut self,
        row_bytes: usize,
        carry: impl Fn(&[u64], &mut [u64]),
    ) -> Result<(), Limit> {
        let mut new = Self::new(row_bytes);
        new.reserve(self.len)?;
        let mut old = std::mem::replace(self, new);
        let (mut from, mut to) = (vec![0; old.stride()], vec![0; self.stride()]);
        while self.len < old.len {
            for id in 0..old.rows_in_block.min(old.len - self.len) {
                old.read(id as StateId, &mut from);
                to.fill(0);
                carry(&from, &mut to);
                self.push(&to);
            }
            // Given back at once. The next block's rows are now the first.
            old.blocks.remove(0);
        }
        Ok(())
    }
}
