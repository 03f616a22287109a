//! `check`: which endings and actions are attainable, which `never`s hold, and any dead end.

mod finding;
mod question;
mod report;
mod since;
mod walkthrough;

pub use finding::{Finding, Nearest, NoReturn, Reason, Verdict};
pub use question::Question;
pub use report::{CheckDetails, CheckReport};
pub use since::{DraftChange, Hang, SinceDraft};
pub use walkthrough::{Beat, Take, Walkthrough};

use std::cell::RefCell;
use std::sync::Arc;

use petriplot_engine::Plot;
use petriplot_engine::net::Net;

use super::Error;
use super::names::find;
use crate::check::{self as inner, Findings, Inquiry, Polish, endless, without};
use crate::convert::since_draft;
use crate::explore::{Budget, unbounded_at_a_glance};
use crate::host::Context;

/// Of the time that the verdicts leave.
const SHARE_FOR_EXPLAINING: f64 = 0.25;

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
/// walkthrough for it, and only the report has reasons, needs and points of no return.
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
    let asides = inner::Question::hidden(&net).filter(|_| lists_all).collect();
    let inquiry = Inquiry { questions, asides, polish, ..Inquiry::new(&net, None) };
    let unbounded = unbounded_at_a_glance(&net, &budget);
    let mut findings = match on_verdict {
        Some(on_verdict) => run_and_tell(&net, inquiry, &budget, on_verdict),
        None => inquiry.run(&budget),
    };
    if let Some(error) = endless(&net, &findings) {
        return Err(error.into());
    }
    findings.unbounded = unbounded;
    findings.explain(&net, &budget.share(SHARE_FOR_EXPLAINING));
    if options.needs {
        findings.find_needs(&net, &budget);
    }
    let is_final = net.world.is_some() && !net.sources.draft_stands_in;
    let since = (is_final && options.asks_all())
        .then(|| since_draft(&plot.written, &net, &plot.files, &findings, &budget))
        .transpose()?;
    Ok(CheckReport::new(plot, options, Found { net, findings }, since))
}

fn run_and_tell(
    net: &Arc<Net>,
    inquiry: Inquiry,
    budget: &Budget,
    on_verdict: &mut dyn FnMut(Question, Finding),
) -> Findings {
    let listener = RefCell::new((on_verdict, 0));
    let tell_news = |findings: &Findings| {
        let (on_verdict, told) = &mut *listener.borrow_mut();
        for &question in &findings.settled[*told..] {
            let mut alone = Findings::default();
            alone.answers.insert(question, findings.answers[&question].clone());
            alone.methods.insert(question, findings.methods[&question].clone());
            let found = Arc::new(Found { net: Arc::clone(net), findings: alone });
            on_verdict(Question::named(net, question), Finding::new(&found, question));
            *told += 1;
        }
    };
    Inquiry { after_each_turn: &tell_news, ..inquiry }.run(budget)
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
        match questions.is_empty() {
            true => Err(Error::Options("--without asks about an ending or a `never`".into())),
            false => Ok(questions),
        }
    }
}
