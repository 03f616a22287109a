//! All that `audit` found.

use petriplot_engine::{Diagnostic, Plot};
use serde::Serialize;

use super::plays::{Log, Play};
use crate::api::details::Details;
use crate::audit::Verdict;

/// Whether the plays of a log are in sequence.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AuditReport {
    /// Whether they all are, if that is known.
    pub in_sequence: Option<bool>,
    /// How many entries were passed over.
    pub skipped: usize,
    /// In the order in which they begin.
    pub plays: Vec<AuditedPlay>,
    #[doc(hidden)]
    #[serde(skip)]
    pub details: Details<AuditDetails>,
}

/// One play of a log.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AuditedPlay {
    /// What the log calls it, if it has several.
    pub play: Option<String>,
    /// How many events it has.
    pub events: usize,
    /// Whether it is in sequence, if that is known.
    pub in_sequence: Option<bool>,
    /// The first event that is not.
    pub breach: Option<Breach>,
    /// The ending that it comes to, if that is certain.
    pub ending: Option<String>,
}

/// An event that came out of sequence.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Breach {
    /// The event.
    pub illegal: String,
    /// Its place among the events of its play, from 0.
    pub index: usize,
    /// What could have come instead, sorted.
    pub legal: Vec<String>,
    /// Its line in the log, from 1.
    pub line: usize,
}

#[doc(hidden)]
pub struct AuditDetails {
    pub plot: Plot,
    pub log: Log,
    /// By play.
    pub verdicts: Vec<Verdict>,
}

impl AuditReport {
    pub(super) fn new(plays: Vec<AuditedPlay>, details: AuditDetails) -> Self {
        let in_sequence = match plays.iter().any(|play| play.breach.is_some()) {
            true => Some(false),
            false => plays.iter().all(|play| play.in_sequence.is_some()).then_some(true),
        };
        let skipped = details.log.entries.len() - plays.iter().map(|it| it.events).sum::<usize>();
        Self { in_sequence, skipped, plays, details: Details::new(details) }
    }

    /// Whether some event is out of sequence.
    pub fn is_flawed(&self) -> bool {
        self.in_sequence == Some(false)
    }

    /// Whether every play was judged.
    pub fn is_complete(&self) -> bool {
        self.plays.iter().all(|play| play.in_sequence.is_some())
    }

    /// The likely slips in the log.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.details.log.warnings
    }
}

impl AuditedPlay {
    pub(super) fn new(log: &Log, play: &Play, verdict: &Verdict) -> Self {
        let entry = |index: usize| &log.entries[play[index].0];
        let (in_sequence, breach, ending) = match verdict {
            Verdict::InSequence(outlook) => (Some(true), None, outlook.ending().map(String::from)),
            Verdict::Breach(breach) => (Some(false), Some(breach), None),
            Verdict::Unknown(..) => (None, None, None),
        };
        let breach = breach.map(|breach| Breach {
            illegal: entry(breach.index).event.clone(),
            index: breach.index,
            legal: breach.legal.iter().cloned().collect(),
            line: log.sources.line(entry(breach.index).span),
        });
        Self { play: entry(0).play.clone(), events: play.len(), in_sequence, breach, ending }
    }
}

#[test]
fn schemas_are_current() {
    crate::api::schemas::assert_current::<AuditReport>("audit");
}
