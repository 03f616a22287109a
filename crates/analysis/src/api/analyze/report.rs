//! All that `analyze` found.

use std::sync::Arc;

use indexmap::IndexMap;
use petriplot_engine::net::{Id, Named, Net, Origin, Rule};
use serde::Serialize;

use super::{Pointlessness, Useless, Win};
use crate::analyze::naming::{Call, actions, commands, leaves, name, needs, owned};
use crate::analyze::{self as inner, Analysis, Conditions, Dependencies};
use crate::api::Verdict;
use crate::api::details::Details;
use crate::api::names::names;
use crate::check::Answer;

/// What an author learns of a game beyond the verdicts.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AnalyzeReport {
    /// The way to the win. This and the next three are left out if the plot has no ending.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub win: Option<Win>,
    /// The actions that may be of use for the win.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winning_set: Option<Vec<String>>,
    /// What has no bearing on any ending.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub useless: Option<Useless>,
    /// In a plot of turns, how long a lost game can go on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointlessness: Option<Pointlessness>,
    /// In a plot of turns, the statements at which a command stalls, or may.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stalls: Option<Vec<Stall>>,
    /// All but the hidden ones, in the order of the file.
    pub actions: IndexMap<String, ActionFacts>,
    #[doc(hidden)]
    #[serde(skip)]
    pub details: Details<AnalyzeDetails>,
}

/// What an action needs and leaves behind, as phrases such as `you in lair`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ActionFacts {
    /// What holds whenever it fires, unless it never can.
    pub pre: Option<Vec<String>>,
    /// What else holds whenever it changes something, unless it never does.
    pub acts_if: Option<Vec<String>>,
    /// What holds once it has fired, unless it never can.
    pub post: Option<Vec<String>>,
    /// The actions that can follow it. Left out if the plot has too many to pair them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub followers: Option<Vec<String>>,
    /// With those: the endings that it may bring about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endings: Option<Vec<String>>,
}

/// A `require` that fails in the turn of a command that the player may give.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Stall {
    /// The file that it is in.
    pub file: String,
    /// Its line, from 1.
    pub line: usize,
    /// As it is written.
    pub statement: String,
    /// Found, or unknown.
    pub verdict: Verdict,
    /// If it is found: a way to it, whose last command is the one that stalls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commands: Option<Vec<String>>,
}

#[doc(hidden)]
pub struct AnalyzeDetails {
    pub net: Arc<Net>,
    /// The report's actions, with labels in the place of names, and no followers or endings.
    pub labelled: Vec<(Id<Rule>, ActionFacts)>,
    pub dependencies: Option<Dependencies>,
    pub stalls: Option<Vec<inner::Stall>>,
    pub win: Option<inner::Win>,
}

impl AnalyzeReport {
    pub(super) fn new(net: &Arc<Net>, analysis: Analysis) -> Self {
        let Analysis { conditions, dependencies, stalls, win } = analysis;
        let shown = || net.rules.ids().zip(&conditions).filter(|it| !net.rules[it.0].is_hidden);
        let each = shown().map(|(rule, conditions)| {
            let mut facts = ActionFacts::new(net, conditions, name);
            if let Some(graph) = &dependencies {
                let followers = graph.followers[rule.index()].iter().map(|&it| &net.rules[it]);
                let followers = followers.filter(|it| !it.is_hidden).map(|it| it.name().into());
                facts.followers = Some(followers.collect());
                facts.endings = Some(names(&net.endings, &graph.endings[rule.index()]));
            }
            (net.rules[rule].name().into(), facts)
        });
        let labelled =
            shown().map(|(rule, it)| (rule, ActionFacts::new(net, it, Origin::title))).collect();
        let pointlessness = win.as_ref().and_then(|win| win.pointlessness.as_ref());
        Self {
            win: win.as_ref().map(|win| Win::new(net, win.ending, &win.way)),
            winning_set: win.as_ref().map(|win| owned(actions(net, &win.winning_set, true, name))),
            useless: win.as_ref().map(|win| Useless::new(net, win)),
            pointlessness: pointlessness.map(|it| Pointlessness::new(net, it)),
            stalls: stalls.as_ref().map(|all| all.iter().map(|it| Stall::new(net, it)).collect()),
            actions: each.collect(),
            details: Details::new(AnalyzeDetails {
                net: Arc::clone(net),
                labelled,
                dependencies,
                stalls,
                win,
            }),
        }
    }

    /// Whether a command stalls, or there is no win.
    pub fn is_flawed(&self) -> bool {
        self.verdicts().any(|it| matches!(it, Verdict::Unattainable | Verdict::Found))
    }

    /// Whether the win and every stall are decided. Pointlessness need not be.
    pub fn is_complete(&self) -> bool {
        self.verdicts().all(|it| it != Verdict::Unknown)
    }

    fn verdicts(&self) -> impl Iterator<Item = Verdict> {
        let stalls = self.stalls.iter().flatten().map(|stall| stall.verdict);
        self.win.iter().map(|win| win.verdict).chain(stalls)
    }
}

impl ActionFacts {
    fn new(net: &Net, Conditions { before, to_act, after }: &Conditions, call: Call) -> Self {
        Self {
            pre: before.as_ref().map(|it| needs(net, it, None, call)),
            acts_if: to_act.as_ref().map(|it| needs(net, it, before.as_ref(), call)),
            post: after.as_ref().map(|it| leaves(net, it, call)),
            followers: None,
            endings: None,
        }
    }
}

impl Stall {
    fn new(net: &Net, &inner::Stall { span, ref way }: &inner::Stall) -> Self {
        let way = if let Answer::Yes(way) = way { way.as_ref() } else { None };
        Self {
            file: net.sources.file(span.file).name.clone(),
            line: net.sources.line(span),
            statement: net.sources.text(span).into(),
            verdict: if way.is_some() { Verdict::Found } else { Verdict::Unknown },
            commands: way.map(|way| owned(commands(net, way, name))),
        }
    }
}

#[test]
fn schemas_are_current() {
    crate::api::schemas::assert_current::<AnalyzeReport>("analyze");
}
