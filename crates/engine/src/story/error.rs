//! What can go wrong with a call on a story.

use petriplot_syntax::source::{LoadError, Problem, Span, list};

use crate::net::{Id, Named, Table};

/// Why a call on a [`Story`](super::Story) failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoryError {
    /// The plot or its world has no such name, argument or value. The story is unchanged.
    #[error("{0}")]
    Unknown(String),
    /// The call is sound, but cannot be made now. The story is unchanged.
    #[error("{0}")]
    Refused(String),
    /// The event is out of sequence. The story is unchanged.
    #[error("`{event}` is not legal now; {}", instead(.legal))]
    #[non_exhaustive]
    Illegal {
        /// The one that was tried.
        event: String,
        /// Those that may come next.
        legal: Vec<String>,
    },
    /// The story has fallen behind, since too many effects wait to be taken. No time is lost:
    /// take them, and advance again.
    #[error("too many effects are waiting; take them, and advance again")]
    Backlog,
    /// A fault in the plot stops the story for good.
    #[error(transparent)]
    Stopped(LoadError),
    /// The save is cut short, is damaged, or comes from a newer release.
    #[error("{0}")]
    BadSave(String),
    /// The plot has changed in these ways, which the save does not fit.
    /// [`Story::salvage`](super::Story::salvage) goes on in spite of them.
    #[error("the save does not fit this plot: {}", .0.join("; "))]
    Misfit(Vec<String>),
}

impl StoryError {
    pub(super) fn unknown(Problem { message, hint, .. }: Problem) -> Self {
        Self::Unknown(message + &hint.map(|hint| format!("; {hint}")).unwrap_or_default())
    }
}

fn instead(legal: &[String]) -> String {
    match legal {
        [] => "nothing is".into(),
        [only] => format!("only `{only}` is"),
        _ => format!("{} are", list(legal, "and")),
    }
}

pub(crate) fn find<T: Named>(
    table: &Table<T>,
    what: &'static str,
    name: &str,
) -> Result<Id<T>, StoryError> {
    table.find(name).ok_or_else(|| {
        let problem = Problem::error(Span::default(), format!("no {what} `{name}`"));
        StoryError::unknown(problem.suggest(name, table.names()))
    })
}
