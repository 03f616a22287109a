//! Memory straight from the system. It is aligned and zeroed, takes up room only once it is
//! written, and is given back whole.

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::explore::Limit;

pub struct Pages(MmapMut);

impl Pages {
    pub fn new(bytes: usize) -> Result<Self, Limit> {
        MmapMut::map_anon(bytes).map(Self).map_err(|_| Limit::Memory)
    }

    /// Asks for huge pages. With small ones, nearly every look-up also misses in the TLB.
    pub fn huge(self) -> Self {
        #[cfg(target_os = "linux")]
        let _refused = self.0.advise(memmap2::Advice::HugePage);
        self
    }

    #[inline(always)]
    pub fn items<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn items_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Starts loading `item` into the cache.
#[inline(always)]
pub fn prefetch<T: Copy>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: a prefetch changes nothing that a program can see, and every x86-64 has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(*item);
}
