//! Whether something can still be reached from a state, and where in a play that stops being so.

use std::borrow::Cow;

use petriplot_engine::net::{Aim, Goal, Id, Net, Origin, Rule};
use petriplot_engine::step::{Script, State, View};
use petriplot_syntax::plot::Step;

use super::exhaustive::can_go_on;
use super::replay::Replayer;
use super::{Answer, Inquiry, Polish, Question};
use crate::explore::Budget;

/// The usual [`Prospector::work`].
const WORK: u64 = 2_000_000;

/// Each step of a visit counts for so many of those ticks.
const TICKS_PER_STEP: u64 = 16;

/// Asks the checker about one aim, from state after state.
pub struct Prospector<'a> {
    net: Cow<'a, Net>,
    /// A yes to any of them will do. With none, the aim is that anything fires.
    questions: Vec<Question>,
    budget: Budget,
    /// The ticks for each question.
    pub work: u64,
    /// Each question that is left unknown takes a third off [`Self::work`], down to this.
    pub least_work: u64,
    /// It gives up for good once so many more questions are left unknown.
    pub failures: usize,
    /// How many states it has been asked about.
    pub asked: usize,
}

/// The step after which a play is first known to have lost its aim.
#[derive(Clone, Debug)]
pub struct NoReturn {
    pub step: Step,
    pub fired: Vec<Id<Rule>>,
    /// Whether it is known not to have lost it before.
    pub is_exact: bool,
}

/// Where along a play an aim is lost.
#[derive(Clone, Copy)]
pub struct Brink {
    /// The last step from whose start it is known to be within reach.
    pub open: Option<Step>,
    /// The first from whose start it is known not to be.
    pub lost: Step,
}

impl Brink {
    pub fn is_exact(self) -> bool {
        self.open == Some(self.lost - 1)
    }
}

impl<'a> Prospector<'a> {
    /// With no `aim`, it asks whether a state is no dead end.
    pub fn new(net: &'a Net, aim: Option<&Aim>, budget: &Budget) -> Self {
        let mut net = Cow::Borrowed(net);
        let questions = match aim {
            // One by one, since each has its own deadline. One that catches all others stands last.
            None => net.endings.ids().rev().map(Question::Ending).collect(),
            Some(Aim::Ending(ending)) => vec![Question::Ending(*ending)],
            Some(Aim::Tests(tests)) => {
                let goal = Goal { origin: Origin::default(), tests: tests.clone(), says: vec![] };
                vec![Question::Never(net.to_mut().nevers.add(goal))]
            }
        };
        Self {
            net,
            questions,
            budget: budget.clone(),
            work: WORK,
            least_work: u64::MAX,
            failures: usize::MAX,
            asked: 0,
        }
    }

    /// None if that could not be decided.
    pub fn is_open(&mut self, state: &State) -> Option<bool> {
        let net = &*self.net;
        self.asked += 1;
        self.budget.look().ok()?;
        let Some(&first) = self.questions.first() else {
            let mut ration = self.budget.ration(self.work / TICKS_PER_STEP, self.budget.memory());
            return can_go_on(net, state, &mut ration);
        };
        if let (Some(ending), Question::Ending(_)) = (View { net, state }.ending(), first) {
            return Some(self.questions.contains(&Question::Ending(ending)));
        }
        let mut is_open = Some(false);
        for place in 0..self.questions.len() {
            let (question, start, polish) = (self.questions[place], Some(state), Polish::None);
            let (work, left) = (self.work, self.failures.checked_sub(1)?);
            let inquiry = Inquiry { start, polish, work, ..Inquiry::new(net, Some(question)) };
            match inquiry.run(&self.budget).answers[&question] {
                Answer::Yes(_) => {
                    self.questions[..=place].rotate_right(1);
                    return Some(true);
                }
                Answer::No => {}
                Answer::Unknown => {
                    (is_open, self.failures) = (None, left);
                    self.work = work.min(self.least_work.max(work - work / 3));
                }
            }
        }
        is_open
    }

    /// Narrows `brink` by halving, since what is lost stays lost.
    pub fn narrow(&mut self, replayer: &Replayer, script: &Script, mut brink: Brink) -> Brink {
        let mut unlost = brink.open.unwrap_or(replayer.first_step() - 1);
        // Most often the play ends with the step that loses it.
        let mut step = brink.lost - 1;
        while step > unlost {
            match self.is_open(&replayer.state_at(script, step)) {
                Some(false) => brink.lost = step,
                Some(true) => (unlost, brink.open) = (step, Some(step)),
                None => unlost = step,
            }
            step = unlost + (brink.lost - unlost) / 2;
        }
        brink
    }
}
