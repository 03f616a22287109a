//! Exports a plot for other model checkers.
//!
//! Its step is written once as a `Program` over whole numbers, which then becomes Promela or a
//! place/transition net. Where a format cannot decide a test, the test may go either way. So an
//! export is an over-approximation: it can do all that the plot can, and says why it may do more.

mod lower;
mod names;
mod pnml;
mod program;
mod promela;
#[cfg(test)]
mod properties;

use petriplot_engine::net::Net;
use petriplot_syntax::source::Problem;

pub struct Export {
    pub text: String,
    /// The endings and the `never`s, if there are any and they need a file of their own.
    pub properties: Option<String>,
    /// What it leaves out besides the odds. With none, it can do just what the plot can.
    pub left_out: Vec<String>,
}

/// `inhibitors` allows inhibitor arcs, where plain ones will not do.
pub fn pnml(net: &Net, inhibitors: bool) -> Result<Export, Problem> {
    pnml::write(lower::lower(net)?, inhibitors)
}

pub fn promela(net: &Net) -> Result<Export, Problem> {
    promela::check_lengths(net)?;
    lower::lower(net).map(|program| promela::write(&program))
}

/// Every export leaves this out, and that has no bearing on what can happen.
pub const ODDS: &str = "odds and players, so that wills and luck may go any way";
