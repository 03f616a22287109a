//! All that `check` found.

use std::sync::Arc;

use indexmap::IndexMap;
use petriplot_engine::Plot;
use petriplot_engine::net::Named;
use serde::Serialize;

use super::{CheckOptions, Finding, Found, Question, SinceDraft};
use crate::api::Limit;
use crate::api::details::Details;
use crate::api::names::names;
use crate::convert::Since;

/// The verdicts on a plot, for the questions that were asked and in the order of its file.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CheckReport {
    /// Whether each ending is attainable.
    pub endings: IndexMap<String, Finding>,
    /// Whether each action can fire.
    pub actions: IndexMap<String, Finding>,
    /// Whether each `never` holds.
    pub nevers: IndexMap<String, Finding>,
    /// Whether each `possible` holds.
    pub possibles: IndexMap<String, Finding>,
    /// Whether each episode that has endings can be left with no way to end. One that is unknown
    /// is no open question, unless it is all that was asked.
    pub episodes: IndexMap<String, Finding>,
    /// Whether there is a dead end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dead_end: Option<Finding>,
    /// How many states were visited. The plot may have more.
    pub states: usize,
    /// What stopped the search, if anything did.
    pub limit: Option<Limit>,
    /// The containers that are proved to grow without bound.
    pub unbounded: Vec<String>,
    /// At a limit, a container that was still filling up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growing: Option<String>,
    /// Only for a final plot, when every question is asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since_draft: Option<SinceDraft>,
    #[doc(hidden)]
    #[serde(skip)]
    pub details: Details<CheckDetails>,
}

#[doc(hidden)]
pub struct CheckDetails {
    pub options: CheckOptions,
    pub found: Arc<Found>,
    pub since: Option<Since>,
    /// How many warnings loading the plot gave.
    slips: usize,
}

impl CheckReport {
    pub(super) fn new(
        plot: &Plot,
        options: &CheckOptions,
        found: Found,
        since: Option<Since>,
    ) -> Self {
        let found = Arc::new(found);
        let Found { net, findings } = &*found;
        let ([mut endings, mut actions, mut nevers, mut possibles, mut episodes], mut dead_end) =
            (<[IndexMap<_, _>; 5]>::default(), None);
        for &question in findings.answers.keys() {
            let finding = Finding::new(&found, question);
            match Question::named(net, question) {
                Question::Ending(name) => _ = endings.insert(name, finding),
                Question::Action(name) => _ = actions.insert(name, finding),
                Question::Never(name) => _ = nevers.insert(name, finding),
                Question::Possible(name) => _ = possibles.insert(name, finding),
                Question::Episode(name) => _ = episodes.insert(name, finding),
                Question::DeadEnd => dead_end = Some(finding),
            }
        }
        let (options, slips) = (options.clone(), plot.warnings().len());
        Self {
            endings,
            actions,
            nevers,
            possibles,
            episodes,
            dead_end,
            states: findings.states,
            limit: findings.stopped.as_ref().map(Limit::from),
            unbounded: names(&net.containers, &findings.unbounded),
            growing: findings.growing.map(|(it, _)| net.containers[it].name().into()),
            since_draft: since.as_ref().map(|since| SinceDraft::new(&found, since)),
            details: Details::new(CheckDetails { options, found, since, slips }),
        }
    }

    /// Whether a flaw was found. A plot with none is proved sound only if the report
    /// [is complete](Self::is_complete).
    pub fn is_flawed(&self) -> bool {
        self.flaws() > 0
    }

    /// Whether every question was answered.
    pub fn is_complete(&self) -> bool {
        self.open_questions() == 0
    }

    /// Counts unattainable endings, broken `never`s and a dead end. With [`CheckOptions::strict`]
    /// it counts unattainable actions and hangs too.
    pub fn flaws(&self) -> usize {
        self.details.flaws(self.details.options.strict)
    }

    /// Counts the plot's own warnings, and what only a strict check would call a flaw.
    pub fn warnings(&self) -> usize {
        self.details.slips + self.details.flaws(true) - self.flaws()
    }

    /// Counts the questions that a limit left open.
    pub fn open_questions(&self) -> usize {
        self.details.found.findings.unknowns() + self.details.hangs(false)
    }
}

impl CheckDetails {
    fn flaws(&self, strict: bool) -> usize {
        self.found.findings.flaws(strict) + if strict { self.hangs(true) } else { 0 }
    }

    fn hangs(&self, is_proved: bool) -> usize {
        self.since.as_ref().map_or(0, |since| since.hang_count(is_proved))
    }
}

#[test]
fn schemas_are_current() {
    crate::api::schemas::assert_current::<CheckReport>("check");
}
