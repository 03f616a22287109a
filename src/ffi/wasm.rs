//! Memory for the arguments of a WebAssembly host, which has no `malloc` of its own in there.

use std::alloc::{Layout, alloc, dealloc};

/// Aligned for any result, and never empty.
fn layout(length: usize) -> Option<Layout> {
    Layout::from_size_align(length.max(1), 8).ok()
}

/// Null if there is no room.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_allocate(length: usize) -> *mut u8 {
    // SAFETY: the size is not zero.
    layout(length).map_or(std::ptr::null_mut(), |layout| unsafe { alloc(layout) })
}

/// # Safety
/// `start` is what `petriplot_allocate(length)` gave, and is not null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petriplot_release(start: *mut u8, length: usize) {
    if let Some(layout) = layout(length) {
        // SAFETY: as the caller promises.
        unsafe { dealloc(start, layout) }
    }
}
