//! `check --since`: whether a patch strands the players who have saves.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use petriplot_engine::net::{Named, Net};
use petriplot_engine::{Plot, Story};
use serde::Serialize;

use super::{CheckOptions, Found, Question, Reason, Take, Walkthrough, check};
use crate::api::details::Details;
use crate::api::names::names;
use crate::api::{Error, Limit};
use crate::check::patch::{Doubt, Fault, Moment, Patch, PatchFindings, Proof, Strand};
use crate::check::{self as inner, Answer, Findings};
use crate::explore::Budget;
use crate::host::Context;

/// Of the time. The rest is for saying why a save cannot end.
const SHARE_FOR_THE_PATCH: f64 = 0.9;

/// Why a save cannot end is told for so many endings.
const MOST_EXPLAINED: usize = 8;

/// What to ask of [`check_patch`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PatchOptions {
    /// Let a save be in a dead end if it was in one before the patch.
    pub ignore_stuck: bool,
    /// In the text, show every firing of a walkthrough, and not only what matters.
    pub full: bool,
}

/// What a patch does to the saves of the plot before it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PatchReport {
    /// The verdict, with its evidence.
    pub since: PatchFinding,
    /// What stopped the search, if anything did.
    pub limit: Option<Limit>,
    #[doc(hidden)]
    #[serde(skip)]
    pub details: Details<PatchDetails>,
}

#[doc(hidden)]
pub struct PatchDetails {
    pub options: PatchOptions,
    pub old: Arc<Net>,
    pub new: Arc<Net>,
    pub found: PatchFindings,
}

/// An answer about a patch. All but `Unknown` are proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PatchVerdict {
    /// Every save restores, and can end.
    Safe,
    /// Some save is refused, or cannot end.
    Strands,
    /// The question is open.
    Unknown,
}

/// The word that JSON has for it.
impl fmt::Display for PatchVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The verdict on a patch, with its evidence.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PatchFinding {
    /// The answer.
    pub verdict: PatchVerdict,
    /// For a safe patch, a word for how that was decided. The words may change in any release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<&'static str>,
    /// For one that strands, the save that shows it.
    #[serde(flatten)]
    pub stranded: Option<StrandedSave>,
    /// For an unknown one, what is open: `restores`, `questions` and `ends`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub open: Vec<&'static str>,
    /// The endings of the old plot that some save could come to there, and cannot on the new one.
    pub lost_endings: IndexMap<String, LostEnding>,
    /// Whether it is proved that no other is lost.
    pub lost_endings_complete: bool,
    /// What some saves give up because its name is retired. The list need not be whole.
    pub retired: Vec<String>,
}

/// A save of the old plot that the new one refuses, or that cannot end there.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StrandedSave {
    /// The messages of its misfits. Empty if it restores, and is in a dead end.
    pub misfits: Vec<String>,
    /// For a dead end: whether it could end on the old plot, if that is known.
    pub could_end: Option<bool>,
    /// For a dead end: by ending, why it is out of reach.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub why: IndexMap<String, Vec<Reason>>,
    /// After how many steps it is made.
    pub steps: i64,
    /// The luck that the walkthrough needs at the very start.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opening: Vec<Take>,
    /// The play on the old plot. It has been replayed, saved and restored.
    pub walkthrough: Walkthrough,
    /// If it is made while a question is open in the next step, the wills that are on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asking: Option<Vec<String>>,
    /// An event or a fact that the game has told of before it is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub told: Option<String>,
    /// The save itself.
    pub save: String,
}

/// A play of the old plot whose save cannot come to some ending on the new one.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LostEnding {
    /// After how many steps the save is made.
    pub steps: i64,
    /// The play.
    pub walkthrough: Walkthrough,
}

/// Proves that every save of `old` restores on `new` with nothing lost and can end there, or finds
/// one that does not. It lists the endings that saves lose, too.
///
/// At a limit, or when it is cancelled, the verdict is [`PatchVerdict::Unknown`].
///
/// # Errors
///
/// If either plot was loaded with a save.
pub fn check_patch(
    old: &Plot,
    new: &Plot,
    options: &PatchOptions,
    context: &Context,
) -> Result<PatchReport, Error> {
    if old.net.resumed.is_some() || new.net.resumed.is_some() {
        return Err(Error::Options("--since is about every save, and --from about one".into()));
    }
    let budget = Budget::new(context);
    let found =
        Patch::new(old, new, options.ignore_stuck).check(&budget.share(SHARE_FOR_THE_PATCH));
    let net = &old.net;
    let lost = found.lost.iter().map(|(&ending, way)| {
        let lost = LostEnding { steps: way.steps(), walkthrough: named(net, way) };
        (net.endings[ending].name().into(), lost)
    });
    let verdict = match (&found.strand, found.doubts.is_empty()) {
        (Some(_), _) => PatchVerdict::Strands,
        (None, true) => PatchVerdict::Safe,
        (None, false) => PatchVerdict::Unknown,
    };
    let method =
        found.proof.as_ref().filter(|_| verdict == PatchVerdict::Safe).map(|it| match it {
            Proof::Visit(_) => "visit",
            Proof::Clock(_) => "clock",
            Proof::Unchanged(_) => "unchanged",
            Proof::Joint(_) => "joint",
        });
    let open = found.doubts.iter().map(|it| match it {
        Doubt::Fits => "restores",
        Doubt::Questions => "questions",
        Doubt::Ends => "ends",
    });
    let since = PatchFinding {
        verdict,
        method,
        stranded: found.strand.as_ref().map(|it| StrandedSave::new(net, new, it, &budget)),
        open: open.collect(),
        lost_endings: lost.collect(),
        lost_endings_complete: found.lost_is_whole,
        retired: found.retired.iter().cloned().collect(),
    };
    let (limit, options) = (found.stopped.map(Limit::from), options.clone());
    let details = PatchDetails { options, old: Arc::clone(net), new: Arc::clone(&new.net), found };
    Ok(PatchReport { since, limit, details: Details::new(details) })
}

fn named(net: &Arc<Net>, way: &inner::Walkthrough) -> Walkthrough {
    let (mut findings, question) = (Findings::default(), inner::Question::DeadEnd);
    findings.answers.insert(question, Answer::Yes(Some(way.clone())));
    Walkthrough::new(&Arc::new(Found { net: Arc::clone(net), findings }), question)
}

/// By ending, why the story of `save` cannot come to it.
fn explain(plot: &Plot, save: &str, budget: &Budget) -> IndexMap<String, Vec<Reason>> {
    let Ok(plot) = Story::restore(plot, save).map(|it| it.as_start()) else {
        return IndexMap::new();
    };
    let count = plot.net.endings.len().min(MOST_EXPLAINED);
    let why = plot.endings().take(count).enumerate().filter_map(|(done, name)| {
        let options =
            CheckOptions { only: Some(Question::Ending(name.into())), ..Default::default() };
        let report = check(&plot, &options, &budget.share(1.0 / (count - done) as f64).left());
        let (name, finding) = report.ok()?.endings.pop()?;
        (!finding.why.is_empty()).then_some((name, finding.why))
    });
    why.collect()
}

impl StrandedSave {
    fn new(old: &Arc<Net>, new: &Plot, strand: &Strand, budget: &Budget) -> Self {
        let Strand { way, moment, save, fault, .. } = strand;
        let (misfits, could_end, why) = match fault {
            Fault::Refused(misfits) => (misfits.clone(), None, IndexMap::new()),
            Fault::DeadEnd { could_end } => (Vec::new(), *could_end, explain(new, save, budget)),
        };
        let (asking, told) = match moment {
            Moment::BetweenSteps | Moment::Ended => (None, None),
            Moment::Asking(wills) => (Some(names(&old.wills, wills)), None),
            Moment::Told(input) => (None, Some(input.clone())),
        };
        let opening = way.script.opening.iter().map(|it| Take::new(old, it)).collect();
        let (steps, walkthrough, save) = (way.steps(), named(old, way), save.clone());
        Self { misfits, could_end, why, steps, opening, walkthrough, asking, told, save }
    }
}

impl PatchReport {
    /// Whether the patch strands some save. A lost ending is no flaw.
    pub fn is_flawed(&self) -> bool {
        self.since.verdict == PatchVerdict::Strands
    }

    /// Whether the verdict is known.
    pub fn is_complete(&self) -> bool {
        self.since.verdict != PatchVerdict::Unknown
    }
}

#[test]
fn schemas_are_current() {
    crate::api::schemas::assert_current::<PatchReport>("check-since");
}
