//! Large blocks of zeroed memory.

use bytemuck::Pod;

/// A block that a [`Host`](super::Host) has allocated.
pub struct Pages(Block);

enum Block {
    Heap(Box<[u64]>),
    #[cfg(any(feature = "system", test))]
    Mapped(memmap2::MmapMut),
}

impl Pages {
    /// From the program's allocator. None if that refuses.
    pub fn on_heap(bytes: usize) -> Option<Self> {
        let words = bytemuck::try_zeroed_slice_box(bytes.div_ceil(size_of::<u64>())).ok()?;
        Some(Self(Block::Heap(words)))
    }

    #[cfg(any(feature = "system", test))]
    pub(super) fn mapped(map: memmap2::MmapMut) -> Self {
        Self(Block::Mapped(map))
    }

    /// Asks for huge pages. With small ones, nearly every look-up also misses in the TLB.
    pub(crate) fn huge(self) -> Self {
        #[cfg(all(any(feature = "system", test), target_os = "linux"))]
        if let Block::Mapped(map) = &self.0 {
            let _refused = map.advise(memmap2::Advice::HugePage);
        }
        self
    }

    #[inline(always)]
    pub(crate) fn items<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(match &self.0 {
            Block::Heap(words) => bytemuck::cast_slice::<_, u8>(words),
            #[cfg(any(feature = "system", test))]
            Block::Mapped(map) => map,
        })
    }

    #[inline(always)]
    pub(crate) fn items_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(match &mut self.0 {
            Block::Heap(words) => bytemuck::cast_slice_mut::<_, u8>(words),
            #[cfg(any(feature = "system", test))]
            Block::Mapped(map) => map,
        })
    }
}
