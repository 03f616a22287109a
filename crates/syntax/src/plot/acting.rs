//! What a rule can say of people and of time: who does it, how long that takes, whom it sends where.

use super::{Expression, Moment, Name, Rule, Test, Wait};
use crate::source::Span;

/// What the name of an action that takes time is followed by, in the name of its end.
pub const DONE: &str = ".done";

#[derive(Clone, Debug, Default)]
pub struct Acting {
    /// It is a `<choice>`, and so has a will of its own name.
    pub is_choice: bool,
    /// It is a `<migration>`, and so fires only when a save from before it is restored.
    pub is_migration: bool,
    pub who: Vec<Name>,
    pub lasting: Option<Lasting>,
}

/// The parts of an action that takes time. The rules in it have consequences, and nothing else.
#[derive(Clone, Debug)]
pub struct Lasting {
    /// Of its `takes` or its `until`.
    pub span: Span,
    pub duration: Duration,
    pub first: Option<Rule>,
    /// The tests of its `<while>`.
    pub throughout: Vec<Test>,
    pub interrupted: Option<Rule>,
}

#[derive(Clone, Debug)]
pub enum Duration {
    Wait(Wait),
    /// Each duration in it stands as a word: `distance * '10m'`.
    Computed(Expression<Name>),
    Until(Moment),
}

/// A consequence that is carried out at the end of the step.
#[derive(Clone, Debug)]
pub struct Order {
    pub span: Span,
    /// With nobody, it is about the played person.
    pub who: Vec<Name>,
    pub what: Ordered,
}

#[derive(Clone, Debug)]
pub enum Ordered {
    Send {
        to: Name,
        is_at_once: bool,
        stay: Stay,
    },
    Resume,
    Interrupt {
        action: Option<Name>,
    },
    /// An `<every>`, as the rule that deals with one token. It has one take, and no name.
    Every(Box<Rule>),
}

/// How long somebody who is sent to a place stays there.
#[derive(Clone, Debug)]
pub enum Stay {
    ForGood,
    For(Wait),
    Until { from: Option<Moment>, until: Moment },
}

impl Rule {
    pub fn lasting(&self) -> Option<&Lasting> {
        self.acting.as_ref()?.lasting.as_ref()
    }

    pub fn lasting_mut(&mut self) -> Option<&mut Lasting> {
        self.acting.as_mut()?.lasting.as_mut()
    }

    pub fn is_choice(&self) -> bool {
        self.acting.as_ref().is_some_and(|it| it.is_choice)
    }

    pub fn is_migration(&self) -> bool {
        self.acting.as_ref().is_some_and(|it| it.is_migration)
    }
}
