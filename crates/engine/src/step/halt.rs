//! Why a step was not completed.

use std::collections::HashSet;

use petriplot_syntax::source::{LoadError, Problem, Span, list};

use super::scheduler::MAX_ROUNDS;
use super::ways::MAX_WAYS;
use crate::net::{Conflict, Container, Id, Named, Net, Rule};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The player must pick one of these rules. The state is as it was.
    NeedsAnswer(Id<Conflict>, Vec<Id<Rule>>),
    /// A search abandoned the step, as one that it need not try.
    GivenUp,
    /// The story cannot go on, since this container would hold too many tokens.
    Overfull(Id<Container>),
    /// The story cannot go on, since instant rules do not stop firing.
    Endless(Box<Cycle>),
    /// The story cannot go on, since this rule's takes can be met in too many ways to weigh.
    TooManyWays(Id<Rule>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// The rules that go on firing, in the order in which they began. There is at least one.
    rules: Vec<Id<Rule>>,
    /// The others that fired in the step.
    lead_in: Vec<Id<Rule>>,
}

impl Halt {
    /// For a step in which all these have fired.
    #[cold]
    pub(super) fn endless(fired: &[Id<Rule>]) -> Self {
        let late: HashSet<_> = fired.iter().rev().take(MAX_ROUNDS as usize / 2).collect();
        let mut seen = HashSet::new();
        let (rules, lead_in) =
            fired.iter().filter(|rule| seen.insert(*rule)).partition(|rule| late.contains(rule));
        Self::Endless(Cycle { rules, lead_in }.into())
    }

    /// The error for a story that was meant to go on, at the line that stopped it.
    pub fn error(&self, net: &Net) -> LoadError {
        net.sources.refuse(self.problem(net))
    }

    pub fn problem(&self, net: &Net) -> Problem {
        match *self {
            Self::NeedsAnswer(conflict, _) => {
                Problem::error(net.conflicts[conflict].origin.span, "nobody answered this conflict")
            }
            Self::GivenUp => Problem::error(Span::default(), "a step was given up"),
            Self::Overfull(container) => {
                let origin = &net.containers[container].origin;
                Problem::limit(
                    origin.span,
                    format!("`{}` fills up with more tokens than it can hold", origin.title()),
                )
                .hint("give what puts them a `times`, or a <lacks> with a `count`")
            }
            Self::Endless(ref cycle) => {
                let titles =
                    |rules: &[Id<Rule>]| list(rules.iter().map(|&it| net.rules[it].title()), "and");
                let s = if cycle.rules.len() == 1 { "s" } else { "" };
                let after = match &cycle.lead_in[..] {
                    [] => String::new(),
                    rules => format!("after {}, ", titles(rules)),
                };
                let message = format!(
                    "{after}{} fire{s} in a cycle of instant actions that does not end within {MAX_ROUNDS} firings",
                    titles(&cycle.rules)
                );
                Problem::error(net.rules[cycle.rules[0]].origin.span, message)
                    .hint("each action of the cycle must use up something that made it ready")
            }
            Self::TooManyWays(rule) => {
                let origin = &net.rules[rule].origin;
                let message = format!(
                    "`{}` can share its tokens out in more than {MAX_WAYS} ways",
                    origin.title()
                );
                Problem::limit(origin.span, message)
                    .hint("say with `token` or `state` which ones each take is to get")
            }
        }
    }
}
