//! What is judged by the ending that counts as the win.

use petriplot_engine::net::{Goal, Id, Named, Net};
use serde::Serialize;

use crate::analyze::naming::{self, commands, name, owned};
use crate::analyze::{self as inner, Length};
use crate::api::Verdict;
use crate::api::names::names;
use crate::check::{Answer, Question};

/// The shortest way that was found to the win.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Win {
    /// The ending that counts as the win.
    pub ending: String,
    /// Whether it is attainable.
    pub verdict: Verdict,
    /// If it is: whether no way has fewer commands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortest: Option<bool>,
    /// If it is: the way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commands: Option<Vec<String>>,
}

/// What has no bearing on any ending.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Useless {
    /// The things of an adventure.
    pub objects: Vec<String>,
    /// The variables, other than the places of things.
    pub variables: Vec<String>,
    /// The containers.
    pub containers: Vec<String>,
    /// The actions.
    pub actions: Vec<String>,
}

/// How long a player can go on in a game that can no longer be won.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Pointlessness {
    /// What is known of that.
    pub verdict: PointlessnessVerdict,
    /// If it is bounded: for how many commands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest: Option<u32>,
    /// If it is only found: for how many at least.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_least: Option<u32>,
    /// The fewest commands after which the game is lost but not over, unless they need luck.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commands: Option<Vec<String>>,
}

/// What is known of how long a lost game can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PointlessnessVerdict {
    /// Until it is over, the game can be won.
    None,
    /// It can go on for just so long.
    Bounded,
    /// It can go on, and a limit left open for how long.
    Found,
    /// It can go on for ever.
    Unbounded,
    /// A limit left open whether it can be lost.
    Unknown,
}

impl Win {
    pub(super) fn new(net: &Net, ending: Id<Goal>, answer: &Answer) -> Self {
        let way = if let Answer::Yes(way) = answer { way.as_ref() } else { None };
        Self {
            ending: net.endings[ending].name().into(),
            verdict: Verdict::of(Question::Ending(ending), answer),
            shortest: way.map(|way| way.is_shortest),
            commands: way.map(|way| owned(commands(net, way, name))),
        }
    }
}

impl Useless {
    pub(super) fn new(net: &Net, win: &inner::Win) -> Self {
        let useless = naming::Useless::of(net, win, name);
        Self {
            objects: owned(useless.objects),
            variables: owned(useless.variables),
            containers: owned(useless.containers),
            actions: owned(useless.actions),
        }
    }
}

impl Pointlessness {
    pub(super) fn new(
        net: &Net,
        inner::Pointlessness { length, way }: &inner::Pointlessness,
    ) -> Self {
        let (verdict, longest, at_least) = match *length {
            Length::NeverLost => (PointlessnessVerdict::None, None, None),
            Length::Exactly(commands) => (PointlessnessVerdict::Bounded, Some(commands), None),
            Length::AtLeast(commands) => (PointlessnessVerdict::Found, None, Some(commands)),
            Length::ForEver => (PointlessnessVerdict::Unbounded, None, None),
            Length::Unknown => (PointlessnessVerdict::Unknown, None, None),
        };
        Self { verdict, longest, at_least, commands: way.as_ref().map(|it| names(&net.wills, it)) }
    }
}
