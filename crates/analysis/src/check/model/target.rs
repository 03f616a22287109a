//! What a proof shows that no play comes to.

use petriplot_engine::net::{Id, Net, Rule, Test};

use super::logic::{all, not};
use super::{Claim, Model};
use crate::check::Question;

/// An ending is known not to hold with any of so many before it. More would cost their square.
const RIVAL_ENDINGS: usize = 32;

#[derive(Clone, Default)]
pub struct Target {
    /// What it is about.
    pub tests: Vec<Test>,
    /// What else holds then. A proof looks at these only as far as it has to.
    pub context: Vec<Test>,
    /// Set if it is a firing rather than a state.
    pub fires: Option<Id<Rule>>,
}

impl Target {
    /// None for a dead end, which is no matter of one state.
    pub fn of(net: &Net, question: Question) -> Option<Self> {
        match question {
            Question::Ending(ending) => {
                let earlier = net.endings.iter().take(ending.index().min(RIVAL_ENDINGS));
                let context = earlier.map(|it| not(all(it.tests.clone()))).collect();
                Some(Self { tests: net.endings[ending].tests.clone(), context, fires: None })
            }
            Question::Never(never) => {
                Some(Self { tests: net.nevers[never].tests.clone(), ..Self::default() })
            }
            Question::Action(rule) => Some(Self { fires: Some(rule), ..Self::default() }),
            Question::Lost(_) | Question::DeadEnd => None,
        }
    }

    /// Holds in the state, or in the one from which the rule fires.
    pub fn claim(&self, model: &Model) -> Claim {
        let tests = [&self.tests, &self.context].map(|it| Claim::of_tests(&model.ranges, it));
        Claim::all(tests.into_iter().chain(self.fires.map(|rule| model.rule(rule).ready.clone())))
    }
}
