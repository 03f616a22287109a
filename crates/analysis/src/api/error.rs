//! Why an analysis has no result.

use std::io;
use std::sync::Arc;

use petriplot_syntax::source::LoadError;

/// Why an analysis has no result. A limit that leaves part of one is no error.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file is wrong, or the plot comes to a step that cannot be completed.
    #[error(transparent)]
    File(#[from] LoadError),
    /// The options contradict each other, or name something that the plot does not have.
    #[error("{0}")]
    Options(String),
    /// The debugger cannot do that now. Its play is unchanged.
    #[error("{0}")]
    Refused(String),
    /// The request is sound, but more than can be done.
    #[error("{0}")]
    Limit(String),
    /// A simulated run comes to a step that cannot be completed.
    #[error("the run with seed {seed} cannot go on\n{cause}")]
    Run {
        /// With this, `run` plays it again.
        seed: u64,
        /// What is wrong with the plot.
        cause: LoadError,
    },
    /// The caller's writer did not take the rows of a simulation.
    #[error("cannot write the CSV rows: {0}")]
    Rows(Arc<io::Error>),
}
