//! The ways to show that something never happens, side by side.

use petriplot_engine::step::{Known, State, View};
use petriplot_syntax::plot::Step;

use super::guided::Plays;
use super::model::{Claim, Model, Target};
use super::run_down::Standstill;
use super::{Findings, Method, Question, counting};
use crate::explore::{Budget, Limit};

/// None if more work would not help.
pub type Proof = Result<Option<Method>, Limit>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Technique {
    Counting,
    Slices,
    StubbornSets,
}

impl Technique {
    /// The cheapest first.
    pub const ALL: [Self; 3] = [Self::Counting, Self::Slices, Self::StubbornSets];
}

pub struct Prover<'p, 'a> {
    pub model: &'a Model<'a>,
    pub start: &'a State,
    /// See [`super::relax::Relaxation::soonest_firings`].
    pub soonest: &'p [Option<Step>],
    /// A play that spoils a proof is tried on the real plot, and may answer some question.
    pub plays: &'p mut Plays<'a>,
    pub findings: &'p mut Findings,
}

impl Prover<'_, '_> {
    /// Tries to show that the answer is no. Each case of the proof may take the whole `budget`.
    pub fn refute(&mut self, question: Question, with: &[Technique], budget: &Budget) -> Proof {
        // A game that has just set a variable can leave an instant rule ready, as no play does.
        let (net, view) = (self.model.net, View { net: self.model.net, state: self.start });
        if net.instants.iter().any(|&rule| view.is_due(&net.rules[rule], &mut Known)) {
            return Ok(None);
        }
        match Target::of(self.model.net, question) {
            Some(target) => self.rule_out(&target, with, budget),
            None => self.rule_out_dead_ends(with, budget),
        }
    }

    fn rule_out(&mut self, target: &Target, with: &[Technique], budget: &Budget) -> Proof {
        first_of(with.iter().map(|technique| {
            let budget = &mut budget.clone();
            match technique {
                Technique::Counting => {
                    let claim = target.claim(self.model);
                    let in_time = counting::in_time(self.model, self.start, self.soonest, &claim);
                    counting::refute(self.model, self.start, &Claim::all([claim, in_time]), budget)
                }
                Technique::Slices => self.by_slices(target, budget),
                Technique::StubbornSets => self.by_stubborn_sets(target, budget),
            }
        }))
    }

    fn rule_out_dead_ends(&mut self, with: &[Technique], budget: &Budget) -> Proof {
        let (net, standstill) = (self.model.net, Standstill::new(self.model));
        if let Some(ending) = net.endings.ids().find(|&it| standstill.without(it).next().is_none())
        {
            return Ok(Some(Method::Curfew(ending)));
        }
        // An ending that catches all the others stands last.
        let endings = net.endings.ids().rev().map(Some);
        let whole = (net.endings.len() != 1).then_some(None);
        first_of(whole.into_iter().chain(endings).zip(2..).map(|(ending, place)| {
            budget.look()?;
            if !self.findings.is_open(Question::DeadEnd) {
                return Ok(None);
            }
            let budget = &budget.ration(budget.work() / (place / 2), budget.memory());
            let Some(ending) = ending else {
                return self.run_down([standstill.unended()], with, budget);
            };
            match self.run_down(standstill.without(ending), with, budget) {
                proof @ Ok(Some(_)) => proof,
                proof if !with.contains(&Technique::Slices) => proof,
                proof => {
                    let ways = [Self::by_main_thread, Self::by_threads].into_iter();
                    let others = ways.map(|way| way(self, ending, &mut budget.clone()));
                    first_of([proof].into_iter().chain(others))
                }
            }
        }))
    }

    fn run_down(
        &mut self,
        cases: impl IntoIterator<Item = Target>,
        with: &[Technique],
        budget: &Budget,
    ) -> Proof {
        for case in cases {
            if self.rule_out(&case, with, budget)?.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(Method::RunDown))
    }
}

/// The first that succeeds, or else the limit that stopped one.
fn first_of(attempts: impl IntoIterator<Item = Proof>) -> Proof {
    let mut failure = Ok(None);
    for attempt in attempts {
        match attempt {
            Ok(Some(_)) => return attempt,
            Ok(None) => {}
            Err(_) => failure = attempt,
        }
    }
    failure
}
