//! Catches panics without printing them. Shrinking causes hundreds.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The file, line and column of a panic. Empty if it was passed on from another thread.
pub type Location = String;

thread_local! {
    /// Set while this thread is in [`catch`].
    static CAUGHT: RefCell<Option<Location>> = const { RefCell::new(None) };
}

/// How many threads are in [`with_quiet_workers`].
static QUIETING: AtomicUsize = AtomicUsize::new(0);

/// Where `work` panics, if it does.
pub fn catch(work: impl FnOnce()) -> Option<Location> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let outer = CAUGHT.replace(Some(Location::new()));
    let has_panicked = panic::catch_unwind(AssertUnwindSafe(work)).is_err();
    CAUGHT.replace(outer).filter(|_| has_panicked)
}

/// Also silences the threads that `work` starts. They are told from those of other tests by having
/// no name.
pub fn with_quiet_workers<T>(work: impl FnOnce() -> T) -> T {
    QUIETING.fetch_add(1, Ordering::SeqCst);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    QUIETING.fetch_sub(1, Ordering::SeqCst);
    result.unwrap_or_else(|panic| panic::resume_unwind(panic))
}

/// The hook is the whole process's, so it prints as before for every other thread.
fn install_hook() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let location = panic.location().map(ToString::to_string).unwrap_or_default();
        let is_caught = CAUGHT.with_borrow_mut(|it| it.as_mut().map(|it| *it = location).is_some());
        let is_quiet_worker =
            QUIETING.load(Ordering::SeqCst) > 0 && std::thread::current().name().is_none();
        if !is_caught && !is_quiet_worker {
            print(panic);
        }
    }));
}
