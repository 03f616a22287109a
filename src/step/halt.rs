//! Why a step was not completed.

use super::scheduler::MAX_ROUNDS;
use super::ways::MAX_WAYS;
use crate::net::{Conflict, Container, Id, Net, Rule};
use crate::source::{LoadError, Problem, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The player must pick one of these rules. The state is as it was.
    Asks(Id<Conflict>, Vec<Id<Rule>>),
    /// The choices gave the step up, as one that they need not try.
    GivenUp,
    /// The story cannot go on, since this container would hold too many tokens.
    Overfull(Id<Container>),
    /// The story cannot go on, since instant rules such as this one never stop firing.
    Endless(Id<Rule>),
    /// The story cannot go on, since this rule's takes can be met in too many ways to weigh.
    TooManyWays(Id<Rule>),
}

impl Halt {
    /// The error for a story that was meant to go on, at the line that stopped it.
    pub fn error(&self, net: &Net) -> LoadError {
        net.sources.refuse(match *self {
            Self::Asks(conflict, _) => {
                Problem::error(net.conflicts[conflict].origin.span, "nobody answered this conflict")
            }
            Self::GivenUp => Problem::error(Span::default(), "a step was given up"),
            Self::Overfull(container) => {
                let origin = &net.containers[container].origin;
                Problem::limit(
                    origin.span,
                    format!("`{}` fills up with more tokens than it can hold", origin.name),
                )
                .hint("give what puts them a `times`, or a <lacks> with a `count`")
            }
            Self::Endless(rule) => {
                let origin = &net.rules[rule].origin;
                let message =
                    format!("`{}` is in a chain of instant actions that does not end", origin.name);
                Problem::error(origin.span, message).hint(format!(
                    "{MAX_ROUNDS} fired in a row; each must use up something that made it ready"
                ))
            }
            Self::TooManyWays(rule) => {
                let origin = &net.rules[rule].origin;
                let message = format!(
                    "`{}` can share its tokens out in more than {MAX_WAYS} ways",
                    origin.name
                );
                Problem::limit(origin.span, message)
                    .hint("say with `token` or `state` which ones each take is to get")
            }
        })
    }
}
