//! What the checker was asked, and what it knows.

use std::collections::BTreeMap;

use super::Walkthrough;
use crate::explore::Stop;
use crate::net::{Container, Goal, Id, Net, Rule};

/// Each asks whether some play comes to something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    Ending(Id<Goal>),
    Never(Id<Goal>),
    DeadEnd,
    Action(Id<Rule>),
}

#[derive(Clone, Debug, Default)]
pub enum Answer {
    #[default]
    Unknown,
    /// Some play does. For all but an action, it is this one.
    Yes(Option<Walkthrough>),
    No,
}

/// The points of no return.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fatal {
    pub actions: Vec<Id<Rule>>,
    /// Whether waiting alone can lead into a dead end.
    pub wait: bool,
}

#[derive(Debug)]
pub struct Findings {
    /// For the questions that were asked.
    pub answers: BTreeMap<Question, Answer>,
    /// Known if there is a dead end and every state was visited.
    pub fatal: Option<Fatal>,
    pub states: usize,
    pub visited_all: bool,
    pub stopped: Option<Stop>,
    /// At a limit, a container that was still filling up, with the most tokens that it held.
    pub growing: Option<(Id<Container>, i64)>,
}

impl Findings {
    pub(super) fn new(net: &Net, only: Option<Question>) -> Self {
        let all =
            net.endings.ids().map(Question::Ending).chain(net.nevers.ids().map(Question::Never));
        let all = all.chain([Question::DeadEnd]).chain(net.rules.ids().map(Question::Action));
        let asked = all.filter(|&question| only.is_none_or(|only| only == question));
        let answers = asked.map(|question| (question, Answer::Unknown)).collect();
        Self { answers, fatal: None, states: 0, visited_all: false, stopped: None, growing: None }
    }

    /// Those not answered, or whose walkthrough may not be the shortest.
    pub(super) fn unsettled(&self) -> Vec<Question> {
        let is_unsettled = |answer: &Answer| match answer {
            Answer::Unknown => true,
            Answer::Yes(Some(walkthrough)) => !walkthrough.is_shortest,
            Answer::Yes(None) | Answer::No => false,
        };
        self.answers
            .iter()
            .filter(|(_, answer)| is_unsettled(answer))
            .map(|(&question, _)| question)
            .collect()
    }

    /// An action that never fires counts only if `strict`.
    pub fn flaws(&self, strict: bool) -> usize {
        let is_flaw = |(question, answer): &(&Question, &Answer)| match (question, answer) {
            (Question::Ending(_), Answer::No)
            | (Question::Never(_) | Question::DeadEnd, Answer::Yes(_)) => true,
            (Question::Action(_), Answer::No) => strict,
            _ => false,
        };
        self.answers.iter().filter(is_flaw).count()
    }

    pub fn unknowns(&self) -> usize {
        self.answers.values().filter(|answer| matches!(answer, Answer::Unknown)).count()
    }
}
