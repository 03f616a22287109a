//! `check`: which endings and actions are attainable, which `never`s hold, and any dead end.

mod finding;
mod missable;
mod patch;
mod question;
mod report;
mod saves;
mod since;
mod walkthrough;

pub use finding::{Finding, Nearest, NoReturn, Reason, Verdict};
pub use missable::{LastMoment, Loss, Missable};
pub use patch::{
    LostEnding, PatchDetails, PatchFinding, PatchOptions, PatchReport, PatchVerdict, StrandedSave,
    check_patch,
};
pub use question::Question;
pub use report::{CheckDetails, CheckReport};
pub use saves::{SaveFinding, SaveVerdict, SavesReport, check_saves};
pub use since::{DraftChange, Hang, SinceDraft};
pub use walkthrough::{Beat, Take, Walkthrough};

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use petriplot_engine::Plot;
use petriplot_engine::net::Net;
use petriplot_engine::trace::{Trace, TraceFile};

use super::Error;
use super::names::find;
use crate::check::{self as inner, Findings, Inquiry, Polish, endless, evidence, without};
use crate::convert::since_draft;
use crate::explore::{Budget, unbounded_at_a_glance};
use crate::host::Context;

/// Each is of the time that is left when its turn comes.
const SHARE_FOR_SCENARIOS: f64 = 0.1;
const SHARE_FOR_VERDICTS: f64 = 0.95;
const SHARE_FOR_VERDICTS_BEFORE_LOSSES: f64 = 0.5;
const SHARE_FOR_EPISODES: f64 = 0.25;
const SHARE_FOR_TIDYING: f64 = 0.5;
const SHARE_FOR_EXPLAINING: f64 = 0.5;

/// What to ask of [`check`]. The default asks every question.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// Answer this question alone.
    pub only: Option<Question>,
    /// Ask about the plays in which these actions never fire: their endings and `never`s.
    pub without: Vec<String>,
    /// Ask about the plays in which these wills are never on.
    pub without_wills: Vec<String>,
    /// List, for each ending, the actions that every way to it needs.
    pub needs: bool,
    /// Find, for each ending, what loses it and the last moment at which it can be saved.
    pub missable: bool,
    /// Scenarios or traces to play before any search, read from where the plot was. What they
    /// expect does not count, and one that does not fit the plot is passed over.
    pub scenarios: Vec<PathBuf>,
    /// In the text, show every firing of a walkthrough, and not only what matters.
    pub full: bool,
    /// Go on to the limits for the shortest walkthroughs and all points of no return.
    pub shortest: bool,
    /// Count an action that never fires, or a hang on an event, as a flaw.
    pub strict: bool,
    /// List the hidden actions too, as `--json` does. They are never flaws or open questions.
    pub hidden_actions: bool,
}

/// Proves which endings can be reached, and finds dead ends and broken `never`s.
///
/// At a limit, or when it is cancelled, the questions that are still open are
/// [`Verdict::Unknown`].
///
/// # Errors
///
/// If an option names what the plot does not have, or its instant actions can go on for ever.
pub fn check(plot: &Plot, options: &CheckOptions, context: &Context) -> Result<CheckReport, Error> {
    run(plot, options, context, None)
}

/// As [`check`], and calls `on_verdict` on this thread once for each question that is settled.
///
/// That verdict is final, unless the check ends in an error. The report may have a shorter
/// walkthrough for it, and only the report has reasons, needs, losses and points of no return.
pub fn check_with(
    plot: &Plot,
    options: &CheckOptions,
    context: &Context,
    mut on_verdict: impl FnMut(Question, Finding),
) -> Result<CheckReport, Error> {
    run(plot, options, context, Some(&mut on_verdict))
}

fn run(
    plot: &Plot,
    options: &CheckOptions,
    context: &Context,
    on_verdict: Option<&mut dyn FnMut(Question, Finding)>,
) -> Result<CheckReport, Error> {
    let (net, questions) = (options.narrow(&plot.net)?, options.questions(&plot.net)?);
    let budget = Budget::new(context);
    let polish = if options.shortest { Polish::ToTheLimits } else { Polish::WhilePromising };
    let lists_all = options.hidden_actions && options.only.is_none() && options.without.is_empty();
    let mut asides: Vec<_> = inner::Question::hidden(&net).filter(|_| lists_all).collect();
    asides.extend(inner::Question::episodes(&net).filter(|_| options.asks_all()));
    let scenarios = options.read_scenarios(plot, &net);
    let known = evidence(&net, &scenarios, &questions, &budget.share(SHARE_FOR_SCENARIOS));
    let unbounded = unbounded_at_a_glance(&net, &budget);
    let listener =
        RefCell::new(on_verdict.map(|on_verdict| Listener { on_verdict, told: BTreeSet::new() }));
    let tell = |findings: &Findings, of_episodes| {
        listener.borrow_mut().iter_mut().for_each(|it| it.tell(&net, findings, of_episodes));
    };
    let after_each_turn = &|findings: &Findings| tell(findings, false);
    let inquiry =
        Inquiry { questions, asides, known, polish, after_each_turn, ..Inquiry::new(&net, None) };
    let seeks_more = options.missable || matches!(options.only, Some(Question::Episode(_)));
    let share = if seeks_more { SHARE_FOR_VERDICTS_BEFORE_LOSSES } else { SHARE_FOR_VERDICTS };
    let mut findings = inquiry.run(&budget.share(share));
    if let Some(error) = endless(&net, &findings) {
        return Err(error.into());
    }
    findings.unbounded = unbounded;
    findings.judge_episodes(
        &net,
        &budget.share(if options.only.is_some() { SHARE_FOR_VERDICTS } else { SHARE_FOR_EPISODES }),
    );
    tell(&findings, true);
    findings.tidy(&net, &budget.share(SHARE_FOR_TIDYING));
    findings.explain(&net, &budget.share(SHARE_FOR_EXPLAINING));
    if options.missable {
        let share = if options.needs { 0.5 } else { SHARE_FOR_VERDICTS };
        findings.find_missable(&net, options.shortest, &budget.share(share));
    }
    if options.needs {
        findings.find_needs(&net, &budget);
    }
    let is_final = net.world.is_some() && !net.sources.draft_stands_in;
    // A draft has no such save to go on from.
    let since = (is_final && options.asks_all() && net.resumed.is_none())
        .then(|| since_draft(&plot.written, &net, &plot.files, &findings, &budget))
        .transpose()?;
    Ok(CheckReport::new(plot, options, Found { net, findings }, since))
}

struct Listener<'a> {
    on_verdict: &'a mut dyn FnMut(Question, Finding),
    told: BTreeSet<inner::Question>,
}

impl Listener<'_> {
    /// What the search says of an episode is not yet the verdict.
    fn tell(&mut self, net: &Arc<Net>, findings: &Findings, of_episodes: bool) {
        for &question in &findings.settled {
            if (of_episodes || !question.is_episode(net)) && self.told.insert(question) {
                let mut alone = Findings::default();
                alone.answers.insert(question, findings.answers[&question].clone());
                alone.methods.insert(question, findings.methods[&question].clone());
                let found = Arc::new(Found { net: Arc::clone(net), findings: alone });
                (self.on_verdict)(Question::named(net, question), Finding::new(&found, question));
            }
        }
    }
}

/// The checker's own results, which a report and its walkthroughs share.
#[doc(hidden)]
pub struct Found {
    /// Without the actions and wills that were ruled out.
    pub net: Arc<Net>,
    pub findings: Findings,
}

impl CheckOptions {
    /// Whether every question is asked, about every play.
    #[doc(hidden)]
    pub fn asks_all(&self) -> bool {
        self.only.is_none() && self.without.is_empty() && self.without_wills.is_empty()
    }

    fn read_scenarios(&self, plot: &Plot, net: &Net) -> Vec<Trace> {
        let files =
            self.scenarios.iter().filter_map(|path| TraceFile::load(&*plot.files, path).ok());
        let traces = files.map(|file| file.salvage(net).0);
        traces.map(|trace| Trace { unmanaged_until: trace.last_step(), ..trace }).collect()
    }

    /// The net of the plays that are asked about.
    fn narrow(&self, net: &Arc<Net>) -> Result<Arc<Net>, Error> {
        let actions = self.without.iter().map(|name| find(&net.rules, "action", name));
        let actions: Vec<_> = actions.collect::<Result<_, _>>()?;
        let wills = self.without_wills.iter().map(|name| find(&net.wills, "will", name));
        let wills: Vec<_> = wills.collect::<Result<_, _>>()?;
        Ok(match actions.is_empty() && wills.is_empty() {
            true => Arc::clone(net),
            false => Arc::new(without(net, &actions, &wills)),
        })
    }

    fn questions(&self, net: &Net) -> Result<Vec<inner::Question>, Error> {
        let mut questions = match &self.only {
            Some(only) => vec![only.find(net)?],
            None => inner::Question::all(net).collect(),
        };
        if !self.without.is_empty() {
            questions
                .retain(|it| matches!(it, inner::Question::Ending(_) | inner::Question::Never(_)));
        }
        if self.missable && !self.without.is_empty() {
            return Err(Error::Options("--missable cannot be combined with --without".into()));
        }
        match questions.is_empty() {
            true => Err(Error::Options("--without asks about an ending or a `never`".into())),
            false => Ok(questions),
        }
    }
}
