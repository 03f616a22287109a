//! The host of long work in WebAssembly.

use std::time::Duration;

use petriplot_analysis::host::Host;

#[link(wasm_import_module = "petriplot")]
unsafe extern "C" {
    /// Milliseconds, as `performance.now` gives them.
    safe fn now() -> f64;
}

/// One thread, the heap, and JavaScript's clock.
pub struct JavaScript;

impl Host for JavaScript {
    fn now(&self) -> Duration {
        Duration::from_secs_f64(now() / 1000.0)
    }
}
