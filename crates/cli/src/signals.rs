//! Ctrl-C, and the other signals that ask the program to end.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

use petriplot_analysis::host::Context;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

#[cfg(unix)]
pub const HANG_UP: &[c_int] = &[signal_hook::consts::SIGHUP];
#[cfg(not(unix))]
pub const HANG_UP: &[c_int] = &[];

static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static MAY_END: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// The signal that came while the program might not end, or 0.
static HELD: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// The first Ctrl-C sets `interrupt`, and the second ends the program.
pub fn on_interrupt(interrupt: &Arc<AtomicBool>) {
    // Where that cannot be arranged, the first one ends it.
    _ = flag::register_conditional_default(SIGINT, Arc::clone(interrupt));
    _ = flag::register(SIGINT, Arc::clone(interrupt));
    _ = flag::register(SIGINT, Arc::clone(&IS_INTERRUPTED));
}

/// `context`, which from now on Ctrl-C cancels.
pub fn interruptible(context: Context) -> Context {
    let interrupt = Arc::default();
    on_interrupt(&interrupt);
    context.cancelled_by(&interrupt.into())
}

/// Whether Ctrl-C has cut the work short, or a signal is waiting to end the program.
pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(SeqCst) || HELD.load(SeqCst) != 0
}

pub fn all() -> Vec<c_int> {
    [&[SIGINT, SIGTERM], HANG_UP].concat()
}

/// Lets none of `signals` end the program until `work` has tidied up.
pub fn hold<T>(signals: &[c_int], work: impl FnOnce() -> T) -> T {
    MAY_END.store(false, SeqCst);
    for &signal in signals {
        _ = flag::register_usize(signal, Arc::clone(&HELD), signal as usize);
        _ = flag::register_conditional_default(signal, Arc::clone(&MAY_END));
    }
    let result = work();
    MAY_END.store(true, SeqCst);
    if let signal @ 1.. = HELD.load(SeqCst) {
        _ = low_level::emulate_default_handler(signal as c_int);
    }
    result
}
