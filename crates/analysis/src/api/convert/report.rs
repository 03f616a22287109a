//! What a conversion has made, and how far the bindings have got.

use std::fmt;
use std::path::PathBuf;

use petriplot_syntax::source::{Diagnostic, Sources};
use serde::{Serialize, Serializer};

use crate::api::details::Details;
use crate::convert::{self, Coverage};

/// The result of `convert`, with or without `--init`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ConvertReport {
    /// The files that it has made. JSON has only their paths.
    #[serde(rename = "written", serialize_with = "paths")]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub files: Vec<NewFile>,
    /// How many tests and takes the draft has.
    pub preconditions: usize,
    /// How many of those the bindings replace.
    pub replaced: usize,
    /// How many effects the bindings give the game.
    pub effects: usize,
    /// What needs a decision and has none.
    pub undecided: Vec<Topic>,
    /// Those of them that had no entry in the bindings.
    pub new: Vec<Topic>,
    /// The entries for what the draft no longer has.
    pub stale: Vec<StaleBinding>,
    /// The likely slips that were found, besides the draft's own.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
    /// Whether there were no bindings before, so that everything is new.
    #[serde(skip)]
    pub is_first: bool,
    #[serde(skip)]
    pub(super) was_cancelled: bool,
    /// All that was read.
    #[serde(skip)]
    #[doc(hidden)]
    pub sources: Details<Sources>,
}

/// A file for the caller to write.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewFile {
    /// Where it is to go.
    pub path: PathBuf,
    /// UTF-8, unless it extends a file that has another encoding.
    pub contents: Vec<u8>,
    /// For bindings that were added to, the file as it was read. If it has changed since, writing
    /// this would lose that change.
    pub extends: Option<Vec<u8>>,
}

/// What a decision in the bindings is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Topic {
    /// What the player does in place of a will.
    Will {
        /// The will.
        name: String,
    },
    /// What the game is asked in place of a test, or besides the tests.
    Test {
        /// The action or the conflict.
        #[serde(rename = "in")]
        owner: String,
        /// Which of its tests. Absent for one that is added.
        #[serde(skip_serializing_if = "Option::is_none")]
        of: Option<String>,
    },
    /// What the game does when an action fires.
    Effects {
        /// The action.
        of: String,
    },
}

/// An entry for something that the draft no longer has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StaleBinding {
    /// What it was about.
    #[serde(flatten)]
    pub topic: Topic,
    /// The bindings file.
    #[serde(skip)]
    pub file: String,
    /// Its line in the bindings, from 1.
    pub line: usize,
}

impl ConvertReport {
    /// False if it was cancelled before it had made its files.
    pub fn is_complete(&self) -> bool {
        !self.was_cancelled
    }

    pub(super) fn new(
        coverage: Coverage,
        files: Vec<NewFile>,
        warnings: Vec<Diagnostic>,
        sources: Sources,
    ) -> Self {
        let Coverage { undecided, new, stale, preconditions, replaced, effects } = coverage;
        let stale = stale.into_iter().map(|(topic, span)| StaleBinding {
            topic: Topic::new(topic),
            file: sources.file(span.file).name.clone(),
            line: sources.line(span),
        });
        Self {
            files,
            preconditions,
            replaced,
            effects,
            undecided: undecided.into_iter().map(Topic::new).collect(),
            new: new.into_iter().map(Topic::new).collect(),
            stale: stale.collect(),
            warnings,
            is_first: false,
            was_cancelled: false,
            sources: Details::new(sources),
        }
    }
}

fn paths<S: Serializer>(files: &[NewFile], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(files.iter().map(|file| file.path.to_string_lossy()))
}

impl NewFile {
    pub(super) fn new(path: PathBuf, contents: Vec<u8>) -> Self {
        Self { path, contents, extends: None }
    }
}

impl Topic {
    fn new(topic: convert::Topic) -> Self {
        match topic {
            convert::Topic::Will(name) => Self::Will { name },
            convert::Topic::Test { owner, of } => Self::Test { owner, of: Some(of) },
            convert::Topic::Addition(owner) => Self::Test { owner, of: None },
            convert::Topic::Effects(of) => Self::Effects { of },
        }
    }
}

/// As messages name it, such as "the will `enter`".
impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let topic = match self.clone() {
            Self::Will { name } => convert::Topic::Will(name),
            Self::Test { owner, of: Some(of) } => convert::Topic::Test { owner, of },
            Self::Test { owner, of: None } => convert::Topic::Addition(owner),
            Self::Effects { of } => convert::Topic::Effects(of),
        };
        topic.fmt(f)
    }
}

#[test]
fn schemas_are_current() {
    crate::api::schemas::assert_current::<ConvertReport>("convert");
}
