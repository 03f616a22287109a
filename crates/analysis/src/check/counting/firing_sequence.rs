//! Puts the firings that solve the state equation in an order in which they can happen. That finds
//! plays of thousands of steps, which no search comes to.
//!
//! Where all that are left wait for something, the equation is solved again with an *increment
//! constraint*, as Wimmel and Wolf have it: the other rules that bring it must fire more often.

use std::collections::BTreeSet;

use petriplot_engine::net::{Id, Net, Rule};
use petriplot_engine::step::{Known, OnlyTokens, Scheduler, State, View};
use petriplot_syntax::plot::Interval;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::{Outcome, firings_of, solve};
use crate::check::Want;
use crate::check::model::{Bound, Claim, Model};
use crate::check::stubborn::want_of;
use crate::explore::{Budget, Limit};

/// How many solutions are tried.
const SOLUTIONS: usize = 12;

/// For each order that is tried, how often in a row a rule may fire.
const BURSTS: [i64; 3] = [1, i64::MAX, 1];

/// A play of the `untimed` form of the plot that comes to `goal`.
pub fn firing_sequence(
    (model, untimed): (&Model, &Net),
    start: &State,
    goal: &Claim,
    budget: &mut Budget,
) -> Result<Option<Vec<Want>>, Limit> {
    // A round with more work tries other orders.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(budget.work());
    let mut claim = goal.clone();
    for _ in 0..SOLUTIONS {
        let Outcome::Firings(firings) = solve(model, start, &claim, budget)? else { break };
        let mut feeders = BTreeSet::new();
        for burst in BURSTS {
            let mut play = Play { state: start.clone(), left: firings.clone(), wants: Vec::new() };
            if play.comes_to(untimed, goal, (burst, &mut rng), budget)? {
                return Ok(Some(play.wants));
            }
            feeders = play.feeders(model, untimed);
        }
        if feeders.is_empty() {
            break;
        }
        let so_far = feeders.iter().fold(0, |sum, it| firings[it.index()].saturating_add(sum));
        let sum = feeders.into_iter().map(|rule| (firings_of(model, rule), 1)).collect();
        let range = Interval::at_least(so_far.saturating_add(1));
        claim = Claim::all([claim, Claim::Within(Bound { sum, range })]);
    }
    Ok(None)
}

struct Play {
    state: State,
    /// By rule, the firings that are still to come.
    left: Vec<i64>,
    wants: Vec<Want>,
}

impl Play {
    fn comes_to(
        &mut self,
        net: &Net,
        goal: &Claim,
        (burst, rng): (i64, &mut Xoshiro256PlusPlus),
        budget: &mut Budget,
    ) -> Result<bool, Limit> {
        let (mut scheduler, mut rules) = (Scheduler::default(), Vec::from_iter(net.rules.ids()));
        let mut before = None;
        while before.replace(self.wants.len()) != Some(self.wants.len()) {
            rules.retain(|rule| self.left[rule.index()] > 0);
            rules.shuffle(rng);
            budget.spend(1 + rules.len() / 8)?;
            budget.allow(0, self.wants.len() * size_of::<Want>())?;
            for &rule in &rules {
                for _ in 0..burst.min(self.left[rule.index()]) {
                    if !(View { net, state: &self.state }).is_due(&net.rules[rule], &mut Known) {
                        break;
                    }
                    budget.tick()?;
                    let mut choices = OnlyTokens(|ways| rng.random_range(0..ways));
                    if scheduler.step(net, &mut self.state, &[rule], &mut choices).is_err() {
                        return Ok(false);
                    }
                    self.left[rule.index()] -= 1;
                    self.wants.push(want_of(net, rule, &scheduler));
                }
            }
        }
        Ok(goal.holds(View { net, state: &self.state }))
    }

    /// The rules with no firings left that bring what the others wait for.
    fn feeders(&self, model: &Model, net: &Net) -> BTreeSet<Id<Rule>> {
        let (view, is_left) =
            (View { net, state: &self.state }, |it: &Id<Rule>| self.left[it.index()] > 0);
        let awaited = |rule| model.movers.awaited(&model.rule(rule).ready.ageless(), view);
        net.rules
            .ids()
            .filter(is_left)
            .filter_map(awaited)
            .flatten()
            .filter(|it| !is_left(it))
            .collect()
    }
}
