//! What loses an ending.

use std::sync::Arc;

use petriplot_engine::net::{Id, Named, Rule};
use serde::Serialize;

use super::{Found, Walkthrough};
use crate::check::{self as inner, Question};

/// What loses an attainable ending: after it the story goes on, and no play comes to that ending.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Missable {
    /// All the actions that can lose it. None unless it is proved that there are no others.
    pub lost_by: Option<Vec<String>>,
    /// Whether waiting can, also until the clock brings another ending. None if that is unknown.
    pub lost_by_waiting: Option<bool>,
    /// What is proved to lose it, whether or not that is all.
    pub losses: Vec<Loss>,
    /// Whether luck is proved able to rule it out before the first step.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lost_by_opening: bool,
    /// How long a player can do nothing, if that is found to lose it.
    pub last_moment: Option<LastMoment>,
}

/// One way to lose an ending.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Loss {
    /// The action that loses it. None for waiting.
    pub action: Option<String>,
    /// With a walkthrough: its last step, which loses it. Until then the ending can be saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<i64>,
    /// A play in which that happens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub walkthrough: Option<Walkthrough>,
}

/// The last step in which a player who has done nothing so far can still set out for an ending.
/// Where every state was visited that is with the best of luck, and otherwise in one play.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LastMoment {
    /// Its number, from 0.
    pub step: i64,
    /// What the plot's clock shows.
    pub time: String,
    /// Whether the very next step is proved too late. If not, only some later one is.
    pub exact: bool,
}

impl Missable {
    pub(super) fn new(found: &Arc<Found>, question: Question, it: &inner::Missable) -> Self {
        let net = &found.net;
        let name = |rule: &Id<Rule>| net.rules[*rule].name().to_owned();
        let loss = |(cause, way): (&inner::Cause, &Option<inner::Walkthrough>)| Loss {
            action: cause.as_ref().map(name),
            step: way.as_ref().map(|way| way.steps() - 1),
            walkthrough: way.as_ref().map(|_| Walkthrough::of_loss(found, question, *cause)),
        };
        let waits = it.causes.contains_key(&None);
        Self {
            lost_by: it.has_all_actions.then(|| it.causes.keys().flatten().map(name).collect()),
            lost_by_waiting: (waits || it.is_whole).then_some(waits),
            losses: it.causes.iter().map(loss).collect(),
            lost_by_opening: it.by_opening,
            last_moment: it.last_moment.map(|inner::LastMoment { step, too_late }| LastMoment {
                step,
                time: net.clock.time(step),
                exact: too_late == step + 1,
            }),
        }
    }
}
