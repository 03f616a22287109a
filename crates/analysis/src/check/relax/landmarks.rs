//! Temporal landmarks: the rules that fire in every play to a goal, and how far apart.

use std::collections::BTreeSet;

use petriplot_engine::net::{Id, Rule};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::Step;

use super::Heuristic;
use super::heuristic::{HELD_UNTIL, Reading};
use crate::explore::{Budget, Limit};

/// An *event* is the first firing of one of the rules or, after all those, the goal. Its time is
/// the number of steps after which it has happened.
pub struct Landmarks {
    pub rules: Vec<Id<Rule>>,
    /// By event.
    pub soonest: Vec<Step>,
    /// By rule and then event: by how much the event comes after it at least, if it needs it.
    pub lags: Vec<Vec<Option<Step>>>,
    /// The clock alone has ended the story after this.
    pub curfew: Step,
}

impl Heuristic<'_> {
    /// None if the goal seems out of reach, or its relaxed plan has more than the `most` rules. The
    /// `known` rules are landmarks for a reason that the relaxation cannot see.
    pub fn landmarks(
        &mut self,
        (state, known): (&State, &[Id<Rule>]),
        most: usize,
        budget: &mut Budget,
    ) -> Result<Option<Landmarks>, Limit> {
        let (graph, view) = (self.graph, View { net: self.graph.net, state });
        let Some(plan) = self.plan(state) else { return Ok(None) };
        let planned: BTreeSet<_> = plan.wants.iter().map(|it| it.rule).collect();
        let known: Vec<_> = known.iter().filter(|it| planned.contains(it)).collect();
        if planned.len() > most {
            return Ok(None);
        }
        let nodes = planned.iter().map(|it| graph.fired[it.index()]).chain([self.goal]);
        let nodes: Vec<_> = nodes.collect();
        let mut needed = Vec::new();
        for (place, &rule) in planned.iter().enumerate() {
            budget.spend(self.cost)?;
            self.spread(&view, Reading::Holding(nodes[place]));
            let lag = |&node| self.time(node).map(|it| it - HELD_UNTIL).filter(|&it| it >= 0);
            let ends = known.iter().map(|it| &graph.fired[it.index()]).chain([&self.goal]);
            if let Some(to_goal) = ends.filter_map(lag).max() {
                let lags = nodes[..planned.len()].iter().map(lag).chain([Some(to_goal)]);
                needed.push((place, rule, Vec::from_iter(lags)));
            }
        }
        self.spread(&view, Reading::Proof);
        let events = || needed.iter().map(|it| it.0).chain([planned.len()]);
        let lags = needed
            .iter()
            .map(|(own, _, lags)| events().map(|it| lags[it].filter(|_| it != *own)).collect());
        let Some(soonest) = events().map(|it| self.time(nodes[it])).collect() else {
            return Ok(None);
        };
        let rules = needed.iter().map(|it| it.1).collect();
        Ok(Some(Landmarks { rules, soonest, lags: lags.collect(), curfew: graph.curfew(&view) }))
    }
}
