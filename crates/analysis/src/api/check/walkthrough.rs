//! A play that `check` found, by the author's names.

use std::fmt;
use std::sync::Arc;

use petriplot_engine::net::{Named, Net};
use petriplot_engine::step::Taken;
use petriplot_engine::trace::Trace;
use serde::{Serialize, Serializer};

use super::Found;
use crate::api::names::names;
use crate::check::{Cause, Question};

/// A play: each step in which a will is on or an action fires.
//
// Walkthroughs may be most of the memory already, so a step gets its names only when it is read.
#[derive(Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "Vec<Beat>"))]
pub struct Walkthrough {
    found: Arc<Found>,
    question: Question,
    /// Set for a play that loses the ending.
    loss: Option<Cause>,
}

/// A step of a walkthrough.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Beat {
    /// Its number, from 0.
    pub step: i64,
    /// What the plot's clock shows.
    pub time: String,
    /// The wills that are on.
    pub wills: Vec<String>,
    /// All that fires, in order.
    pub fired: Vec<String>,
    /// The actions that the player chooses where the story asks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<String>,
}

/// Tokens that an action takes by luck.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Take {
    /// The action.
    pub action: String,
    /// The token's colour and fields.
    pub token: String,
    /// How many.
    pub count: u32,
}

impl Walkthrough {
    /// The play that answers `question`, or else the nearest to it.
    pub(super) fn new(found: &Arc<Found>, question: Question) -> Self {
        Self { found: Arc::clone(found), question, loss: None }
    }

    pub(super) fn of_loss(found: &Arc<Found>, question: Question, cause: Cause) -> Self {
        Self { loss: Some(cause), ..Self::new(found, question) }
    }

    fn way(&self) -> &crate::check::Walkthrough {
        let findings = &self.found.findings;
        let nearest = || Some(&findings.explanations.get(&self.question)?.nearest.as_ref()?.way);
        let way = match self.loss {
            Some(cause) => findings.missable[&self.question].causes[&cause].as_ref(),
            None => findings.walkthrough(self.question).or_else(nearest),
        };
        way.expect("one is made only for a play that was found")
    }

    /// The play as the contents of a trace file, which a debugger can follow.
    pub fn trace(&self) -> String {
        let net = &self.found.net;
        Trace::scripted(net, &self.way().script).write(net, None)
    }

    /// Its steps, in order.
    pub fn beats(&self) -> impl ExactSizeIterator<Item = Beat> {
        let net = &self.found.net;
        self.way().beats.iter().map(|beat| Beat {
            step: beat.step,
            time: net.clock.time(beat.step),
            wills: names(&net.wills, &beat.wills),
            fired: names(&net.rules, &beat.fired),
            answers: beat.answers.iter().map(|&(_, rule)| net.rules[rule].name().into()).collect(),
        })
    }
}

impl Serialize for Walkthrough {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.beats())
    }
}

impl fmt::Debug for Walkthrough {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.beats()).finish()
    }
}

impl Take {
    pub(super) fn new(net: &Net, &Taken { rule, kind, count, .. }: &Taken) -> Self {
        Self { action: net.rules[rule].name().into(), token: net.kinds[kind].to_string(), count }
    }
}
