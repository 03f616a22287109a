//! One thing that `check` decides.

use std::fmt;
use std::str::FromStr;

use petriplot_engine::net::{Named, Net};
use serde::Serialize;

use crate::api::Error;
use crate::api::names::find;
use crate::check as inner;

/// One thing that `check` decides. It is parsed and displayed as `--only` takes it: `ending:NAME`,
/// `action:NAME`, `never:NAME` or `dead-end`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(into = "KindAndName")]
#[non_exhaustive]
pub enum Question {
    /// Can some play come to this ending?
    Ending(String),
    /// Does this action fire in some play?
    Action(String),
    /// Does some play break this `never`?
    Never(String),
    /// Can some play come to a state from which no ending can be reached?
    DeadEnd,
}

impl Question {
    pub(super) fn named(net: &Net, question: inner::Question) -> Self {
        match question {
            inner::Question::Ending(it) => Self::Ending(net.endings[it].name().into()),
            inner::Question::Action(it) => Self::Action(net.rules[it].name().into()),
            inner::Question::Never(it) => Self::Never(net.nevers[it].name().into()),
            inner::Question::DeadEnd => Self::DeadEnd,
        }
    }

    pub(super) fn find(&self, net: &Net) -> Result<inner::Question, Error> {
        Ok(match self {
            Self::Ending(name) => inner::Question::Ending(find(&net.endings, "ending", name)?),
            Self::Action(name) => inner::Question::Action(find(&net.rules, "action", name)?),
            Self::Never(name) => inner::Question::Never(find(&net.nevers, "never", name)?),
            Self::DeadEnd => inner::Question::DeadEnd,
        })
    }
}

impl FromStr for Question {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once(':') {
            Some(("ending", name)) => Ok(Self::Ending(name.into())),
            Some(("action", name)) => Ok(Self::Action(name.into())),
            Some(("never", name)) => Ok(Self::Never(name.into())),
            None if text == "dead-end" => Ok(Self::DeadEnd),
            _ => Err(Error::Options(format!(
                "--only takes ending:NAME, action:NAME, never:NAME or dead-end, not `{text}`"
            ))),
        }
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ending(name) => write!(f, "ending:{name}"),
            Self::Action(name) => write!(f, "action:{name}"),
            Self::Never(name) => write!(f, "never:{name}"),
            Self::DeadEnd => f.write_str("dead-end"),
        }
    }
}

/// A question in JSON.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct KindAndName {
    /// `ending`, `action`, `never` or `dead_end`.
    kind: &'static str,
    /// A dead end has none.
    name: Option<String>,
}

impl From<Question> for KindAndName {
    fn from(question: Question) -> Self {
        let (kind, name) = match question {
            Question::Ending(name) => ("ending", Some(name)),
            Question::Action(name) => ("action", Some(name)),
            Question::Never(name) => ("never", Some(name)),
            Question::DeadEnd => ("dead_end", None),
        };
        Self { kind, name }
    }
}
