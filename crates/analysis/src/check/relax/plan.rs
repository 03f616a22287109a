//! The relaxed plan, as in the FF planner: the firings by which the relaxation reaches its goal.

use petriplot_engine::net::{Id, Rule};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::Step;

use super::heuristic::{Reading, UNREACHED};
use super::{Heuristic, Link, NodeId, Role};
use crate::check::Want;
use crate::check::model::Bound;

/// What one firing costs. A part of the way to a number costs less.
pub const FIRING: u64 = 16;

/// What one costs that comes by itself.
const ROUTINE: u64 = 6;

/// Up to so many, each repetition of an action counts as a move.
const FEW_TIMES: u64 = 16;

/// The less, the nearer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Estimate {
    pub cost: u64,
    pub steps: Step,
}

/// A way to the goal, if nothing were used up.
pub struct Plan {
    pub estimate: Estimate,
    /// About how many moves the player has to make.
    pub moves: u64,
    pub wants: Vec<Want>,
    /// Those that take several firings to reach.
    pub numbers: Vec<Bound>,
}

/// How a plan deals with a number that takes several firings. No one way suits every plot.
#[derive(Clone, Copy, Default)]
pub(super) struct Tactics {
    /// Whether it counts on the action that gains most, or else on the soonest.
    is_ambitious: bool,
    /// Whether progress towards the number outweighs the rest of the plan.
    is_greedy: bool,
    /// Whether it takes the way with the fewest firings, or else the quickest.
    is_thrifty: bool,
    /// Whether it leaves it to chance that no earlier ending holds as well.
    is_heedless: bool,
}

impl Heuristic<'_> {
    /// Changes its tactics for another attempt.
    pub fn vary(&mut self, attempt: usize) {
        self.tactics = Tactics {
            is_ambitious: attempt % 5 >= 3,
            is_greedy: attempt % 4 < 2,
            is_thrifty: attempt.is_multiple_of(2),
            is_heedless: (attempt % 7).is_multiple_of(2),
        };
    }

    /// Notes that the goal went out of reach in a step in which the rule fired.
    pub fn blame(&mut self, rule: Id<Rule>) {
        if self.graph.averted[rule.index()].is_some() {
            *self.blamed.entry(rule).or_default() += 1;
        }
    }

    /// A guess. None if the goal seems out of reach, which proves nothing.
    pub fn plan(&mut self, state: &State) -> Option<Plan> {
        let view = View { net: self.graph.net, state };
        self.spread(&view, Reading::Guess);
        let estimate = Estimate { cost: 0, steps: self.time(self.goal)? };
        if self.tactics.is_thrifty {
            self.spread(&view, Reading::Layers);
        }
        let mut plan = Plan { estimate, moves: 0, wants: Vec::new(), numbers: Vec::new() };
        // Each node with whether it is an action that is wanted for its own sake.
        let mut open = vec![(self.goal, true)];
        let looming =
            self.threats.iter().filter(|it| self.time(self.graph.fired[it.index()]).is_some());
        open.extend(
            looming
                .filter_map(|it| self.graph.averted[it.index()])
                .filter(|&it| self.time(it).is_some())
                .map(|it| (it, true)),
        );
        let (mut is_seen, mut is_wanted) =
            (vec![false; self.times.len()], vec![false; self.times.len()]);
        while let Some((id, counts)) = open.pop() {
            let node = &self.graph.nodes[id];
            if let Some(want) = node.action.filter(|_| counts && !is_wanted[id]) {
                is_wanted[id] = true;
                let is_willed = !view.net.rules[want.rule].open_tests.is_empty();
                let cost = if is_willed { FIRING } else { ROUTINE };
                plan.estimate.cost = plan.estimate.cost.saturating_add(cost);
                plan.moves += u64::from(is_willed);
                plan.wants.push(want);
            }
            // A take that is given a token of one kind needs no other.
            if let (Some(Want { kind: Some(kind), rule }), Role::All(_)) = (node.action, &node.role)
            {
                let ready = self.graph.nodes[self.graph.fired[rule.index()]]
                    .inputs
                    .iter()
                    .map(|it| it.node);
                let parts = ready.flat_map(|it| {
                    self.graph.nodes[it].inputs.iter().map(|it| it.node).chain([it])
                });
                let is_its = |&part: &NodeId| match &self.graph.nodes[part].role {
                    Role::Within(bound) => bound.sum.len() > 1 && bound.factor(kind.index()) > 0,
                    Role::Aged(pattern, true) => {
                        pattern.matches.len() > 1 && pattern.cells().any(|it| it == kind.index())
                    }
                    _ => false,
                };
                parts.filter(is_its).for_each(|part| is_seen[part] = true);
            }
            if std::mem::replace(&mut is_seen[id], true) {
                continue;
            }
            match (&node.role, self.causes[id]) {
                (Role::All(_), _) => {
                    let own = self.graph.own_tests.get(&id).filter(|_| self.tactics.is_heedless);
                    let inputs = node.inputs.iter().take(own.copied().unwrap_or(usize::MAX));
                    open.extend(inputs.map(|it| (it.node, false)));
                }
                (Role::Any, cause) => open.extend(cause.map(|cause| (cause, false))),
                (_, Some(cause)) => {
                    let more = self.close_gap(id, cause, view, &mut open);
                    plan.estimate.cost = plan.estimate.cost.saturating_add(more);
                    let times = more / FIRING / 4;
                    plan.moves += (more / FIRING).isqrt() + times.min(FEW_TIMES);
                    if let (Role::Within(bound), 1..) = (&node.role, more) {
                        plan.numbers.push(bound.clone());
                    }
                }
                (_, None) => {}
            }
        }
        Some(plan)
    }

    /// Lists the actions that make the leaf true. Returns the cost of having to repeat them.
    fn close_gap(
        &self,
        leaf: NodeId,
        cause: NodeId,
        view: View,
        open: &mut Vec<(NodeId, bool)>,
    ) -> u64 {
        let (inputs, gap) = (&self.graph.nodes[leaf].inputs, self.gaps[leaf]);
        let push = |link: &Link| link.push.towards(gap, &view);
        let size = gap.saturating_abs();
        let helping = || inputs.iter().filter(|link| push(link) > 0);
        let mut actions: Vec<&Link> =
            helping().filter(|it| self.times[it.node] < UNREACHED).collect();
        if actions.is_empty() || actions.iter().any(|link| link.node == cause && push(link) >= size)
        {
            open.push((cause, true));
            return 0;
        }
        match self.tactics.is_ambitious {
            true => actions.sort_by_key(|link| (-push(link).min(size), self.times[link.node])),
            false => actions.sort_by_key(|link| (self.times[link.node], -push(link))),
        }
        // One that can be repeated will do. The others are each done once.
        let mut left = size;
        for link in actions {
            open.push((link.node, true));
            left = left.saturating_sub(push(link));
            let rule = self.graph.nodes[link.node].action.map(|it| &view.net.rules[it.rule]);
            if left <= 0 || (self.tactics.is_greedy && rule.is_some_and(|it| it.times.is_none())) {
                break;
            }
        }
        // The unit is the same in every state, so that any progress shows.
        let pushes = helping().map(push);
        let unit = if self.tactics.is_greedy { pushes.min() } else { pushes.max() };
        let unit = unit.unwrap_or(1).min(1 << 40) as u64;
        (size as u64).saturating_mul(4 * FIRING).div_ceil(unit)
    }
}
