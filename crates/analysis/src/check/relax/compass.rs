//! How far one goal is from a state, and which way it lies.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use petriplot_engine::net::{Id, Pattern, Rule};
use petriplot_engine::step::{Known, State, View};
use petriplot_syntax::plot::Step;

use super::{Link, NodeId, Push, Relaxation, Role};
use crate::check::model::Claim;
use crate::check::{Answer, Findings, Method, Question, Want};
use crate::explore::Budget;

const UNREACHED: Step = Step::MAX;

/// How many more inputs a node needs that is to be left out.
const LEFT_OUT: u32 = u32::MAX;

/// The cost of each firing that a plan needs beyond those that the plot has left. It is more than 1,
/// so that wasting a firing makes the estimate worse.
const SHORTAGE: u64 = 8;

/// So many links are followed in the time of one tick of a budget.
const LINKS_PER_TICK: usize = 24;

/// The less, the nearer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Estimate {
    pub actions: u64,
    pub steps: Step,
}

/// A way to the goal, if nothing were used up.
pub struct Plan {
    pub estimate: Estimate,
    /// Each with whether it can be done in the coming step.
    pub wants: Vec<(Want, bool)>,
    /// Those that it takes more than once, with how many times more.
    pub repeats: Vec<(Want, u64)>,
}

/// A node, and the input that reaches it.
type Arrival = (NodeId, Option<NodeId>);

pub struct Compass<'a> {
    graph: &'a Relaxation<'a>,
    goal: NodeId,
    /// For each node, how many inputs it needs.
    needs: Vec<u32>,
    /// The nodes that can hold with no input.
    sources: Vec<NodeId>,
    /// What one reading is worth, in ticks.
    pub cost: usize,
    /// The rules that plans do without.
    pub shunned: Vec<Id<Rule>>,
    // The last reading.
    missing: Vec<u32>,
    times: Vec<Step>,
    gaps: Vec<i64>,
    /// The input that made each node hold.
    causes: Vec<Option<NodeId>>,
    now: VecDeque<Arrival>,
    later: BinaryHeap<Reverse<(Step, usize, Arrival)>>,
}

impl<'a> Relaxation<'a> {
    /// Points to what answers `question` with yes. For a dead end it points away, to any ending.
    pub fn compass(&'a self, question: Question) -> Compass<'a> {
        let Some((_, claim, goal)) = self.goal(question) else {
            let Question::Action(rule) = question else {
                unreachable!("only actions have no goal")
            };
            return Compass::new(self, self.fired[rule.index()], [self.fired[rule.index()]], &[]);
        };
        // A firing count never falls, so a rule that must not have fired is of no use.
        let is_ruled_out = |rule: &Rule| {
            claim.conjuncts().iter().any(|part| match (part, rule.fired) {
                (Claim::Within(it), Some(cell)) => it.sum == [(cell, 1)] && it.range.high <= 0,
                _ => false,
            })
        };
        let is_one_goal = question != Question::DeadEnd || !self.net.endings.is_empty();
        let rules = self.net.rules.iter().zip(&self.fired);
        let out: Vec<_> =
            rules.filter(|it| is_one_goal && is_ruled_out(it.0)).map(|it| *it.1).collect();
        Compass::new(self, *goal, [*goal], &out)
    }

    fn goal(&self, question: Question) -> Option<&(Question, Claim, NodeId)> {
        self.goals.binary_search_by_key(&question, |it| it.0).ok().map(|at| &self.goals[at])
    }

    /// Answers no to each open question whose goal is out of reach.
    pub fn rule_out(&self, start: &State, findings: &mut Findings, budget: &Budget) {
        // One reading serves every goal that rules no firing out.
        let roots = self.fired.iter().copied().chain(self.goals.iter().map(|it| it.2));
        let mut shared = Compass::new(self, 0, roots, &[]);
        shared.spread(start, false);
        let has_ceiling = |part: &Claim| matches!(part, Claim::Within(it) if it.range.high <= 0);
        for question in findings.open() {
            if let Question::Lost(_) = question {
                continue;
            }
            let plain = self.goal(question).filter(|it| !it.1.conjuncts().iter().any(has_ceiling));
            let soonest = match question {
                Question::Lost(_) | Question::DeadEnd => continue,
                Question::Action(rule) => shared.time(self.fired[rule.index()]),
                _ if plain.is_some() => plain.and_then(|it| shared.time(it.2)),
                _ if budget.look().is_err() => continue,
                Question::Ending(_) | Question::Never(_) => self.compass(question).soonest(start),
            };
            if soonest.is_none() {
                findings.settle(question, Answer::No, Method::Relaxation);
            }
        }
    }

    /// For each rule, the fewest steps after which it can have fired, if it can.
    pub fn soonest_firings(&self, state: &State) -> Vec<Option<Step>> {
        let mut compass = Compass::new(self, 0, self.fired.iter().copied(), &[]);
        compass.spread(state, false);
        self.fired.iter().map(|&node| compass.time(node)).collect()
    }
}

impl<'a> Compass<'a> {
    fn new(
        graph: &'a Relaxation<'a>,
        goal: NodeId,
        roots: impl IntoIterator<Item = NodeId>,
        left_out: &[NodeId],
    ) -> Self {
        let count = graph.nodes.len();
        let (mut needs, mut sources, mut links) = (vec![LEFT_OUT; count], Vec::new(), count / 4);
        let mut open: Vec<NodeId> = roots.into_iter().collect();
        while let Some(id) = open.pop() {
            let node = &graph.nodes[id];
            if needs[id] != LEFT_OUT || left_out.contains(&id) {
                continue;
            }
            needs[id] = if let Role::All(_) = node.role { node.inputs.len() as u32 } else { 1 };
            if needs[id] == 0 || !matches!(node.role, Role::All(_) | Role::Any) {
                sources.push(id);
            }
            links += 3 + node.outputs.len();
            open.extend(node.inputs.iter().map(|link| link.node));
        }
        sources.sort_unstable();
        Self {
            graph,
            goal,
            missing: needs.clone(),
            needs,
            sources,
            cost: 1 + links / LINKS_PER_TICK,
            shunned: Vec::new(),
            times: vec![UNREACHED; count],
            gaps: vec![0; count],
            causes: vec![None; count],
            now: VecDeque::new(),
            later: BinaryHeap::new(),
        }
    }

    /// Whether the goal can gain by `rule` firing.
    pub fn is_relevant(&self, rule: Id<Rule>) -> bool {
        self.needs[self.graph.fired[rule.index()]] != LEFT_OUT
    }

    /// No play from `state` comes to the goal in fewer steps. None if no play does at all.
    pub fn soonest(&mut self, state: &State) -> Option<Step> {
        self.spread(state, false);
        self.time(self.goal)
    }

    /// If not, no play from `state` comes to the goal unless `rule` fires.
    pub fn can_do_without(&mut self, state: &State, rule: Id<Rule>) -> bool {
        let node = self.graph.fired[rule.index()];
        let needs = std::mem::replace(&mut self.needs[node], LEFT_OUT);
        let soonest = self.soonest(state);
        self.needs[node] = needs;
        soonest.is_some()
    }

    /// A guess. None if the goal seems out of reach, which proves nothing.
    pub fn plan(&mut self, state: &State) -> Option<Plan> {
        self.spread(state, true);
        let estimate = Estimate { actions: 0, steps: self.time(self.goal)? };
        let mut plan = Plan { estimate, wants: Vec::new(), repeats: Vec::new() };
        // Each node with whether it is an action that is wanted for its own sake.
        let mut open = vec![(self.goal, true)];
        let (mut is_seen, mut is_wanted) =
            (vec![false; self.times.len()], vec![false; self.times.len()]);
        while let Some((id, counts)) = open.pop() {
            let node = &self.graph.nodes[id];
            if let Some(want) = node.action.filter(|_| counts && !is_wanted[id]) {
                is_wanted[id] = true;
                plan.estimate.actions += 1;
                plan.wants.push((want, self.times[id] <= 1));
            }
            if std::mem::replace(&mut is_seen[id], true) {
                continue;
            }
            match (&node.role, self.causes[id]) {
                (Role::All(_), _) => open.extend(node.inputs.iter().map(|link| (link.node, false))),
                (Role::Any, cause) => open.extend(cause.map(|cause| (cause, false))),
                (_, Some(cause)) => {
                    if let Some((action, short)) = self.close_gap(id, cause, state, &mut open) {
                        plan.repeats.extend(self.graph.nodes[action].action.zip(Some(short)));
                        plan.estimate.actions =
                            plan.estimate.actions.saturating_add(short.saturating_mul(SHORTAGE));
                    }
                }
                (_, None) => {}
            }
        }
        Some(plan)
    }

    /// Lists the soonest actions that together make the leaf true, each done once. If those do not
    /// suffice, returns the soonest and how many more times it would take.
    fn close_gap(
        &self,
        leaf: NodeId,
        cause: NodeId,
        state: &State,
        open: &mut Vec<(NodeId, bool)>,
    ) -> Option<(NodeId, u64)> {
        let (inputs, gap) = (&self.graph.nodes[leaf].inputs, self.gaps[leaf]);
        let push = |link: &Link| link.push.towards(gap, &state.cells);
        let mut left = gap.saturating_abs();
        let mut actions: Vec<&Link> = inputs
            .iter()
            .filter(|link| self.times[link.node] < UNREACHED && push(link) > 0)
            .collect();
        if actions.is_empty() || actions.iter().any(|link| link.node == cause && push(link) >= left)
        {
            open.push((cause, true));
            return None;
        }
        actions.sort_by_key(|link| self.times[link.node]);
        for link in &actions {
            open.push((link.node, true));
            left = left.saturating_sub(push(link));
            if left <= 0 {
                return None;
            }
        }
        Some((actions[0].node, (left as u64).div_ceil(push(actions[0]) as u64)))
    }

    fn time(&self, node: NodeId) -> Option<Step> {
        Some(self.times[node]).filter(|&time| time < UNREACHED)
    }

    /// Works out every node's time, soonest first.
    fn spread(&mut self, state: &State, is_guess: bool) {
        let (graph, view) = (self.graph, View { net: self.graph.net, state });
        let over_in =
            |times: &Vec<Pattern>| times.iter().map(|it| sure_in(view, it)).fold(0, Step::max);
        let curfew = graph.curfews.iter().map(over_in).min().unwrap_or(UNREACHED - 1);
        self.missing.copy_from_slice(&self.needs);
        self.times.fill(UNREACHED);
        for rule in self.shunned.iter().filter(|_| is_guess) {
            self.missing[graph.fired[rule.index()]] = LEFT_OUT;
        }
        let mut order = 0;
        for &id in &self.sources {
            let (time, gap) = unaided(view, &graph.nodes[id].role);
            self.gaps[id] = gap;
            match time {
                Some(0) => self.now.push_back((id, None)),
                Some(time) => self.later.push(Reverse((time, 0, (id, None)))),
                None => {}
            }
        }
        // `now` has what arrives at a node at this time, and `later` the rest.
        let mut time = 0;
        while time <= curfew {
            while let Some((id, cause)) = self.now.pop_front() {
                let node = &graph.nodes[id];
                if self.missing[id] > 1 {
                    self.missing[id] -= u32::from(self.missing[id] != LEFT_OUT);
                    continue;
                }
                let is_late = |times: &[Pattern]| times.iter().any(|it| sure_in(view, it) <= time);
                if self.times[id] < UNREACHED || matches!(&node.role, Role::All(it) if is_late(it))
                {
                    continue;
                }
                (self.times[id], self.causes[id]) = (time, cause);
                for link in &node.outputs {
                    let to = link.node;
                    if self.missing[to] == LEFT_OUT || self.times[to] < UNREACHED {
                        continue;
                    }
                    let helps = matches!(link.push, Push::Enough | Push::Around { .. })
                        || link.push.towards(self.gaps[to], &state.cells) > 0;
                    match link.delay + Step::from(is_guess && link.is_condition) {
                        _ if !helps => {}
                        0 => self.now.push_back((to, Some(id))),
                        delay => {
                            order += 1;
                            self.later.push(Reverse((
                                time.saturating_add(delay),
                                order,
                                (to, Some(id)),
                            )));
                        }
                    }
                }
            }
            let Some(&Reverse((next, ..))) = self.later.peek() else { break };
            time = next;
            while let Some(&Reverse((_, _, arrival))) =
                self.later.peek().filter(|it| it.0.0 == time)
            {
                self.later.pop();
                self.now.push_back(arrival);
            }
        }
        self.now.clear();
        self.later.clear();
    }
}

/// When a leaf can hold with nothing firing, and how far its sum is from that.
fn unaided(view: View, role: &Role) -> (Option<Step>, i64) {
    match role {
        Role::All(_) | Role::Any => (Some(0), 0),
        Role::Within(bound) => {
            let gap = bound.gap(view.state);
            ((gap == 0).then_some(0), gap)
        }
        Role::Opaque(test, holds) => (((view.value(test) != 0) == *holds).then_some(0), 1),
        Role::Aged(pattern, false) => ((!view.has(pattern, &mut Known)).then_some(0), -1),
        Role::Aged(pattern, true) => {
            match i64::from(pattern.count) - view.count_at_any_age(pattern) {
                gap @ 1.. => (None, gap),
                gap => (Some(old_enough_in(view, pattern, -gap)), 1),
            }
        }
    }
}

/// The fewest steps until all but `spare` of the tokens that match can be old enough.
fn old_enough_in(view: View, pattern: &Pattern, mut spare: i64) -> Step {
    let shortest = pattern.age.map_or(0, |wait| view.net.waits[wait].law.shortest);
    let young = pattern.matches.iter().flat_map(|found| view.state.young_of(found.kind));
    let mut young: Vec<(Step, u32)> = young.map(|it| (it.born, it.count)).collect();
    young.sort_unstable();
    let last = young.into_iter().rfind(|&(_, count)| {
        spare -= i64::from(count);
        spare < 0
    });
    last.map_or(0, |(born, _)| (born + shortest - view.state.now).max(0))
}

/// The steps until the oldest token that matches is sure to be old enough.
pub fn sure_in(view: View, pattern: &Pattern) -> Step {
    let longest = pattern.age.map_or(0, |wait| view.net.waits[wait].law.longest);
    let young = pattern.matches.iter().flat_map(|found| view.state.young_of(found.kind));
    let oldest = young.map(|cohort| cohort.born).min();
    oldest.map_or(0, |born| (longest - (view.state.now - born)).max(0))
}
