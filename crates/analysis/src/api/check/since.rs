//! How a final plot stands beside its draft.

use petriplot_engine::net::Named;
use serde::Serialize;

use super::{Found, Question, Verdict};
use crate::convert::{self, Since};

/// How a final plot stands beside its draft.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SinceDraft {
    /// The draft's file, unless the plot's stand-ins had to speak for it.
    pub draft: Option<String>,
    /// The verdicts that differ, or may. Not known if the plot has neither a draft nor stand-ins.
    pub changes: Option<Vec<DraftChange>>,
    /// The events and facts that the story can hang on. Not sought while it has a dead end.
    pub hangs: Option<Vec<Hang>>,
}

/// A question to which the draft has another answer, or may have.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DraftChange {
    /// The question.
    #[serde(flatten)]
    pub question: Question,
    /// The draft's answer.
    pub was: Verdict,
    /// The final plot's.
    pub now: Verdict,
}

/// There is a dead end if this event never comes, or this fact never changes.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Hang {
    /// The event or the fact.
    pub input: String,
    /// Whether it is a fact that holds for ever.
    pub holds: bool,
    /// Found, or unknown.
    pub verdict: Verdict,
    /// The actions that test it.
    pub actions: Vec<String>,
}

impl SinceDraft {
    pub(super) fn new(Found { net, findings }: &Found, since: &Since) -> Self {
        let change = |&(question, ref was): &_| DraftChange {
            question: Question::named(net, question),
            was: Verdict::of(question, was),
            now: Verdict::of(question, &findings.answers[&question]),
        };
        let hang = |hang: &convert::Hang| Hang {
            input: net.wills[hang.input].name().into(),
            holds: hang.holds,
            verdict: if hang.is_proved { Verdict::Found } else { Verdict::Unknown },
            actions: hang.waiting(net).map(|rule| rule.name().into()).collect(),
        };
        Self {
            draft: since.draft.clone(),
            changes: since.changes.as_ref().map(|all| all.iter().map(change).collect()),
            hangs: since.hangs.as_ref().map(|all| all.iter().map(hang).collect()),
        }
    }
}
