//! Holds the relaxation to the world's routine, as temporal planners do with timed initial literals.
//! Else a shop that has opened once would be open for ever.

use std::iter::successors;

use petriplot_engine::net::{Id, Rule};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{Interval, Step};

use super::heuristic::Reading;
use super::{Heuristic, NodeId, Relaxation, Role};
use crate::check::abstraction::Routine;
use crate::check::model::{Claim, Model};
use crate::explore::Budget;

type Chain = Vec<(Id<Rule>, Step)>;

impl Relaxation<'_> {
    /// From now on, [`Self::rule_out`] and [`Self::soonest_firings`] are only for the routine's start.
    pub fn keep_to(&mut self, routine: &mut Routine, model: &Model, budget: &mut Budget) {
        for (id, outline) in model.rules() {
            // An instant rule sees states that the routine does not tell of.
            if !self.net.rules[id].is_instant
                && !self.is_dead[id.index()]
                && let Some(ready) = routine.windows(&outline.ready, budget)
            {
                let fired = ready.iter().map(|it| Interval::new(it.low + 1, it.high + 1));
                self.windows.insert(self.fired[id.index()], fired.collect());
            }
        }
        for (_, claim, node) in self.goals.iter().filter(|it| !it.0.is_trap()) {
            // Any other node may be shared.
            if matches!(self.nodes[*node].role, Role::All(_)) {
                self.windows.extend(routine.windows(claim, budget).map(|it| (*node, it)));
            }
        }
    }

    /// The fewest steps after which `claim` can hold, and the chain of firings that this waits for,
    /// each with the steps after which it has happened.
    pub fn quickest(&self, claim: &Claim, model: &Model, start: &State) -> Option<(Step, Chain)> {
        let (mut graph, goal) = Relaxation::with_node_for(model, claim);
        (graph.windows, graph.is_dead) = (self.windows.clone(), self.is_dead.clone());
        let mut reading = Heuristic::new(&graph, goal, [goal], &[]);
        reading.spread(&View { net: self.net, state: start }, Reading::FromStart);
        let steps = reading.time(goal)?;
        let mut chain =
            Vec::from_iter(successors(Some(goal), |&it| reading.causes[it]).filter_map(|id| {
                let rule = graph.nodes[id].action?.rule;
                (graph.fired[rule.index()] == id).then(|| (rule, reading.times[id]))
            }));
        chain.reverse();
        Some((steps, chain))
    }

    /// The first time from this one on at which the node can come to hold.
    pub(super) fn next_chance(&self, node: NodeId, time: Step) -> Option<Step> {
        let Some(windows) = self.windows.get(&node) else { return Some(time) };
        windows.get(windows.partition_point(|it| it.high < time)).map(|it| it.low.max(time))
    }
}
