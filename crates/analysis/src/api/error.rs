//! Why an analysis has no result.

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
}
