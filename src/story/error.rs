//! What can go wrong with a call on a story.

use crate::net::{Id, Named, Table};
use crate::source::{LoadError, nearest};

/// Why a [`Story`](super::Story) refused a call.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoryError {
    /// The plot has nothing of that name. The story is unchanged.
    #[error("no {what} `{name}`{}", .meant.as_ref().map(|it| format!("; did you mean `{it}`?")).unwrap_or_default())]
    #[non_exhaustive]
    Unknown {
        /// Such as `will` or `container`.
        what: &'static str,
        /// As it was given.
        name: String,
        /// The name that it is a likely slip for.
        meant: Option<String>,
    },
    /// The action is no answer to a question that is open. The story is unchanged.
    #[error("nothing is asked that `{0}` would answer")]
    NotAsked(String),
    /// A fault in the plot stops the story for good.
    #[error(transparent)]
    Stopped(LoadError),
}

pub(crate) fn find<T: Named>(
    table: &Table<T>,
    what: &'static str,
    name: &str,
) -> Result<Id<T>, StoryError> {
    table.find(name).ok_or_else(|| {
        let meant = nearest(name, table.names()).map(str::to_owned);
        StoryError::Unknown { what, name: name.to_owned(), meant }
    })
}
