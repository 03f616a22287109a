//! Verdicts on a plot: which endings and actions are attainable, which `never`s hold, and whether
//! there is a dead end. Each is proved, or else it is unknown.
//!
//! A yes is a play that the real scheduler has played. A no comes from visiting every state, or
//! from something simpler than the plot that has all its plays and more. `strategy` gives the
//! techniques their turns.

mod abstraction;
mod causes;
mod counting;
mod deadlock;
mod endless;
mod episodes;
mod evidence;
mod exhaustive;
mod explain;
mod fatal;
mod findings;
mod logic;
mod lucky_start;
mod missable;
mod model;
pub mod patch;
mod planner;
#[cfg(test)]
mod properties;
mod prospect;
mod pruned;
mod relax;
mod replay;
mod retrace;
mod scheduling;
mod search;
mod second_thread;
mod seeker;
mod shorten;
mod strategy;
mod stubborn;
mod suspects;
mod techniques;
mod tidy;
mod walkthrough;
mod without;

pub use abstraction::Tracked;
pub use causes::{Causes, Firing, Luck};
pub use endless::endless;
pub use episodes::without_endings;
pub use evidence::evidence;
pub use explain::{Explanation, Needs};
pub use fatal::{Cause, Fatal};
pub use findings::{Answer, Findings, Method, Question};
pub use logic::cells_read;
pub use missable::{LastMoment, Missable, last_moment};
pub use model::{Bound, Claim, Gate, Model};
pub use planner::find_ways;
pub use prospect::{NoReturn, Prospector};
pub use retrace::script_from;
pub use search::first_chance;
pub use tidy::shortened_from;
pub use walkthrough::{Beat, Walkthrough};
pub use without::{averted, without};

use petriplot_engine::net::{Id, Kind, Net, Rule};
use petriplot_engine::step::State;

use crate::explore::Budget;
use crate::host::Context;

/// Answers `only` that question, or else all of them.
pub fn check(net: &Net, only: Option<Question>, limits: &Context) -> Findings {
    Inquiry::new(net, only).run(&Budget::new(limits))
}

/// What to find out.
#[derive(Clone)]
pub struct Inquiry<'a> {
    pub net: &'a Net,
    /// A [`petriplot_engine::step::Run::known_state`] to go on from, or None for the beginning of the story.
    /// Steps are numbered from that beginning either way.
    pub start: Option<&'a State>,
    pub questions: Vec<Question>,
    /// More questions, which get little work of their own, and count neither as flaws nor as open.
    pub asides: Vec<Question>,
    /// What the author's scenarios show: each is a yes, with a play that has been replayed.
    pub known: Vec<(Question, Option<Walkthrough>)>,
    pub polish: Polish,
    /// About how many ticks all the techniques may have together.
    pub work: u64,
    /// Sees the findings whenever a technique has had a turn, and at the end.
    pub after_each_turn: &'a dyn Fn(&Findings),
}

/// How long to go on visiting states once every question is answered, for the shortest
/// walkthroughs and all the points of no return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Polish {
    None,
    WhilePromising,
    ToTheLimits,
}

impl<'a> Inquiry<'a> {
    pub fn new(net: &'a Net, only: Option<Question>) -> Self {
        let questions = only.map_or_else(|| Question::all(net).collect(), |only| vec![only]);
        let (asides, polish) = (Vec::new(), Polish::WhilePromising);
        Self {
            net,
            start: None,
            questions,
            asides,
            known: Vec::new(),
            polish,
            work: u64::MAX,
            after_each_turn: &|_| {},
        }
    }

    pub fn run(&self, budget: &Budget) -> Findings {
        let mut findings = Findings::new(&[&self.questions[..], &self.asides].concat());
        findings.asides.extend(&self.asides);
        for (question, way) in &self.known {
            findings.settle(*question, Answer::Yes(way.clone()), Method::Scenario);
        }
        (self.after_each_turn)(&findings);
        findings.steps_to_replay = Some((self.work / model::step_cost(self.net) as u64).max(1));
        let end = match self.start {
            Some(start) => strategy::decide(self, start, &mut findings, budget),
            None => lucky_start::decide(self, &mut findings, budget),
        };
        findings.stopped = end.err();
        (self.after_each_turn)(&findings);
        findings
    }
}

/// A rule that is to fire, and the kind of token that it is to take if it has the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Want {
    rule: Id<Rule>,
    kind: Option<Id<Kind>>,
}

impl From<Id<Rule>> for Want {
    fn from(rule: Id<Rule>) -> Self {
        Self { rule, kind: None }
    }
}
