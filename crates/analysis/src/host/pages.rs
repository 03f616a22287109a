//! Large blocks of zeroed memory.
//!
//! The build chooses what a block is. A choice at run time would cost a branch in every look-up of
//! a state, and a count of states would be a twentieth slower.

use bytemuck::Pod;

/// A block for a table of states, as [`Host::allocate`](super::Host::allocate) gives it.
pub struct Pages(block::Block);

impl Pages {
    /// So many zeroed bytes, or None if the machine refuses.
    pub fn new(bytes: usize) -> Option<Self> {
        block::zeroed(bytes).map(Self)
    }

    /// Asks for huge pages. With small ones, nearly every look-up also misses in the TLB.
    pub(crate) fn huge(self) -> Self {
        #[cfg(all(feature = "system", target_os = "linux"))]
        let _refused = self.0.advise(memmap2::Advice::HugePage);
        self
    }

    #[inline(always)]
    pub(crate) fn items<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub(crate) fn items_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Mapped memory takes up room only once it is written, and is given back whole.
#[cfg(all(feature = "system", not(target_family = "wasm")))]
mod block {
    pub type Block = memmap2::MmapMut;

    pub fn zeroed(bytes: usize) -> Option<Block> {
        Block::map_anon(bytes).ok()
    }
}

#[cfg(not(all(feature = "system", not(target_family = "wasm"))))]
mod block {
    pub type Block = Box<[u64]>;

    pub fn zeroed(bytes: usize) -> Option<Block> {
        bytemuck::try_zeroed_slice_box(bytes.div_ceil(size_of::<u64>())).ok()
    }
}
