//! The answer to one question, with its evidence.

use std::fmt;
use std::sync::Arc;

use petriplot_engine::net::Net;
use petriplot_syntax::source::Span;
use serde::Serialize;

use super::{Found, Missable, Take, Walkthrough};
use crate::api::names::names;
use crate::check::{Answer, Question};

/// An answer. All but `Unknown` are proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// Some play comes to the ending, or fires the action.
    Attainable,
    /// No play does.
    Unattainable,
    /// No play breaks the `never` or the `possible`.
    Holds,
    /// Some play does.
    Broken,
    /// There is a dead end, a hang or a stall.
    Found,
    /// There is none.
    None,
    /// A limit left the question open.
    Unknown,
}

impl Verdict {
    #[doc(hidden)]
    pub fn of(question: Question, answer: &Answer) -> Self {
        let [yes, no] = match question {
            Question::Ending(_) | Question::Action(_) => [Self::Attainable, Self::Unattainable],
            Question::Never(_) | Question::Lost(_) => [Self::Broken, Self::Holds],
            Question::DeadEnd => [Self::Found, Self::None],
        };
        match answer {
            Answer::Yes(_) => yes,
            Answer::No => no,
            Answer::Unknown => Self::Unknown,
        }
    }
}

/// The word that JSON has for it.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The answer to one question, with its evidence.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The answer.
    pub verdict: Verdict,
    /// Whether it is about a hidden action.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// A word for how it was decided, such as `visit`. The words may change in any release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<&'static str>,
    /// With a walkthrough: whether it is proved that none has fewer wills, or as few and fewer steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortest: Option<bool>,
    /// With a walkthrough: after how many steps it has come to what was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<i64>,
    /// The luck that the walkthrough needs at the very start.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opening: Vec<Take>,
    /// If needs were asked for: the actions that every way to the ending needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<Vec<String>>,
    /// With those: the actions for which a limit left that open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub may_need: Option<Vec<String>>,
    /// If that was asked for: what loses the ending.
    #[serde(flatten)]
    pub missable: Option<Missable>,
    /// Why it is unattainable. Each reason leads to the next.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub why: Vec<Reason>,
    /// The play that comes nearest to what is unattainable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<Nearest>,
    /// The step at which the walkthrough enters a dead end or loses what was to stay possible, unless
    /// that is so from the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_return: Option<NoReturn>,
    /// If every state was visited: all the actions that can lead into a dead end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fatal_actions: Option<Vec<String>>,
    /// With those: whether waiting alone can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fatal_wait: Option<bool>,
    /// A play to the ending, the broken claim or the dead end. It has been replayed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub walkthrough: Option<Walkthrough>,
}

/// A sentence about a line of a plot.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Reason {
    /// The sentence.
    pub text: String,
    /// The file that it is about.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
}

/// A play that meets some of the tests of what is unattainable.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Nearest {
    /// How many steps it takes.
    pub steps: i64,
    /// The play.
    pub walkthrough: Walkthrough,
}

/// The step after which a play is first known to be in a dead end, or to have lost something.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NoReturn {
    /// Its number, from 0.
    pub step: i64,
    /// The actions that fire in it.
    pub fired: Vec<String>,
    /// Whether it is known that this is not so before.
    pub exact: bool,
}

impl Finding {
    pub(super) fn new(found: &Arc<Found>, question: Question) -> Self {
        let Found { net, findings } = &**found;
        let (way, needs) = (findings.walkthrough(question), findings.needs.get(&question));
        let explanation = findings.explanations.get(&question);
        let is_dead_end = question == Question::DeadEnd;
        let no_return = findings.no_return(question);
        let fatal = findings.fatal.as_ref().filter(|_| is_dead_end);
        let why = explanation.into_iter().flat_map(|it| it.reasons(net));
        let opening = way.into_iter().flat_map(|way| &way.script.opening);
        Self {
            verdict: Verdict::of(question, &findings.answers[&question]),
            hidden: matches!(question, Question::Action(rule) if net.rules[rule].is_hidden),
            method: findings.methods.get(&question).map(|method| method.name()),
            shortest: way.map(|way| way.is_shortest),
            steps: way.map(|way| way.steps()),
            opening: opening.map(|taken| Take::new(net, taken)).collect(),
            needs: needs.map(|it| names(&net.rules, &it.proved)),
            may_need: needs.map(|it| names(&net.rules, &it.undecided)),
            missable: findings.missable.get(&question).map(|it| Missable::new(found, question, it)),
            why: why.map(|(text, span)| Reason::new(net, text, span)).collect(),
            nearest: explanation.and_then(|it| it.nearest.as_ref()).map(|it| Nearest {
                steps: it.way.steps(),
                walkthrough: Walkthrough::new(found, question),
            }),
            no_return: no_return.map(|it| NoReturn {
                step: it.step,
                fired: names(&net.rules, &it.fired),
                exact: it.is_exact,
            }),
            fatal_actions: fatal.map(|it| names(&net.rules, &it.actions)),
            fatal_wait: fatal.map(|it| it.wait),
            walkthrough: way.map(|_| Walkthrough::new(found, question)),
        }
    }
}

impl Reason {
    pub(crate) fn new(net: &Net, text: String, span: Span) -> Self {
        Self { text, file: net.sources.file(span.file).name.clone(), line: net.sources.line(span) }
    }
}
