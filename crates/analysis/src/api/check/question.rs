//! One thing that `check` decides.

use std::fmt;
use std::str::FromStr;

use petriplot_engine::net::{Id, Named, Net, Possibility, Table};
use serde::Serialize;

use crate::api::Error;
use crate::api::names::find;
use crate::check as inner;

/// One thing that `check` decides. It is parsed and displayed as `--only` takes it: `ending:NAME`,
/// `action:NAME`, `never:NAME`, `possible:NAME`, `episode:NAME` or `dead-end`.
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
    /// Does some play break this `possible`?
    Possible(String),
    /// Can some play leave this episode with no way to end?
    Episode(String),
    /// Can some play come to a state from which no ending can be reached?
    DeadEnd,
}

impl Question {
    pub(super) fn named(net: &Net, question: inner::Question) -> Self {
        match question {
            inner::Question::Ending(it) => Self::Ending(net.endings[it].name().into()),
            inner::Question::Action(it) => Self::Action(net.rules[it].name().into()),
            inner::Question::Never(it) => Self::Never(net.nevers[it].name().into()),
            inner::Question::Lost(it) => match &net.possibilities[it] {
                claim if claim.is_episode => Self::Episode(claim.name().into()),
                claim => Self::Possible(claim.name().into()),
            },
            inner::Question::DeadEnd => Self::DeadEnd,
        }
    }

    pub(super) fn find(&self, net: &Net) -> Result<inner::Question, Error> {
        Ok(match self {
            Self::Ending(name) => inner::Question::Ending(find(&net.endings, "ending", name)?),
            Self::Action(name) => inner::Question::Action(find(&net.rules, "action", name)?),
            Self::Never(name) => inner::Question::Never(find(&net.nevers, "never", name)?),
            Self::Possible(name) => inner::Question::Lost(claim(net, false, name)?),
            Self::Episode(name) => inner::Question::Lost(claim(net, true, name)?),
            Self::DeadEnd => inner::Question::DeadEnd,
        })
    }
}

/// An episode and a `possible` may have the same name.
fn claim(net: &Net, is_episode: bool, name: &str) -> Result<Id<Possibility>, Error> {
    let (mut ids, mut table) = (Vec::new(), Table::default());
    for (id, claim) in net.possibilities.entries().filter(|it| it.1.is_episode == is_episode) {
        ids.push(id);
        table.add(claim.clone());
    }
    let what = if is_episode { "episode with endings" } else { "possible" };
    Ok(ids[find(&table, what, name)?.index()])
}

impl FromStr for Question {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once(':') {
            Some(("ending", name)) => Ok(Self::Ending(name.into())),
            Some(("action", name)) => Ok(Self::Action(name.into())),
            Some(("never", name)) => Ok(Self::Never(name.into())),
            Some(("possible", name)) => Ok(Self::Possible(name.into())),
            Some(("episode", name)) => Ok(Self::Episode(name.into())),
            None if text == "dead-end" => Ok(Self::DeadEnd),
            _ => Err(Error::Options(format!(
                "--only takes ending:NAME, action:NAME, never:NAME, possible:NAME, episode:NAME or dead-end, not `{text}`"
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
            Self::Possible(name) => write!(f, "possible:{name}"),
            Self::Episode(name) => write!(f, "episode:{name}"),
            Self::DeadEnd => f.write_str("dead-end"),
        }
    }
}

/// A question in JSON.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct KindAndName {
    /// `ending`, `action`, `never`, `possible`, `episode` or `dead_end`.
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
            Question::Possible(name) => ("possible", Some(name)),
            Question::Episode(name) => ("episode", Some(name)),
            Question::DeadEnd => ("dead_end", None),
        };
        Self { kind, name }
    }
}
