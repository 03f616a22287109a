//! The h-max heuristic with time: the first step in which each node of the relaxation can hold.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::num::NonZeroU32;

use petriplot_engine::net::{Id, Pattern, Rule};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{NEVER, Step};

use super::plan::Tactics;
use super::{NodeId, Push, Relaxation, Role, Situation};
use crate::check::model::Claim;
use crate::check::{Answer, Findings, Method, Question};
use crate::explore::Budget;

pub(super) const UNREACHED: Step = Step::MAX;

/// How many more inputs a node needs that is to be left out.
const LEFT_OUT: u32 = u32::MAX;

/// So many links are followed in the time of one tick of a budget.
const LINKS_PER_TICK: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Proof,
    /// The same from the start, where the routine's windows are known.
    FromStart,
    /// Leaves out the rules that are shunned.
    Guess,
    /// The same, and counts firings in place of steps.
    Layers,
    /// As for a proof, but with no deadline, and with this node put off to [`HELD_UNTIL`].
    Holding(NodeId),
}

/// Later than anything comes by itself.
pub(super) const HELD_UNTIL: Step = NEVER / 2;

/// A node, and the input that reaches it. A reading is bound by memory, so these are kept small.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Arrival(u32, Option<NonZeroU32>);

impl Arrival {
    fn new(node: NodeId, cause: Option<NodeId>) -> Self {
        Self(node as u32, cause.and_then(|it| NonZeroU32::new(it as u32 + 1)))
    }

    fn parts(self) -> (NodeId, Option<NodeId>) {
        (self.0 as NodeId, self.1.map(|it| it.get() as NodeId - 1))
    }
}

/// A link to a node that the goal needs.
#[derive(Clone, Copy)]
struct Output {
    to: u32,
    /// Its place among the node's outputs.
    link: u32,
    always_helps: bool,
    is_at_once: bool,
}

pub struct Heuristic<'a> {
    pub(super) graph: &'a Relaxation<'a>,
    pub(super) goal: NodeId,
    /// For each node, how many inputs it needs.
    needs: Vec<u32>,
    /// The nodes that can hold with no input.
    sources: Vec<NodeId>,
    /// Those of each node stand together, from its place in `first_outputs` to the next one's.
    outputs: Vec<Output>,
    first_outputs: Vec<u32>,
    /// What one reading is worth, in ticks.
    pub cost: usize,
    /// The rules that plans do without.
    pub shunned: Vec<Id<Rule>>,
    pub(super) tactics: Tactics,
    /// The rules that plans avert if they can, and how often each rule has put the goal out of reach.
    pub(super) threats: Vec<Id<Rule>>,
    pub blamed: BTreeMap<Id<Rule>, u32>,
    // The last reading.
    missing: Vec<u32>,
    /// For a node that needs just one input, the soonest arrival that is queued.
    queued: Vec<Step>,
    pub(super) times: Vec<Step>,
    pub(super) gaps: Vec<i64>,
    /// The input that made each node hold.
    pub(super) causes: Vec<Option<NodeId>>,
    now: VecDeque<Arrival>,
    later: BinaryHeap<Reverse<(Step, u32, Arrival)>>,
}

impl<'a> Relaxation<'a> {
    /// Points to what answers `question` with yes. For a dead end it points away, to any ending.
    pub fn heuristic(&'a self, question: Question) -> Heuristic<'a> {
        self.wary_heuristic(question, &[])
    }

    /// The same, with plans that avert these threats too.
    pub fn wary_heuristic(&'a self, question: Question, threats: &[Id<Rule>]) -> Heuristic<'a> {
        let more =
            threats.iter().flat_map(|it| [Some(self.fired[it.index()]), self.averted[it.index()]]);
        let with = |goal, out: &[NodeId]| {
            let plain = Heuristic::new(self, goal, more.flatten().chain([goal]), out);
            Heuristic { threats: threats.to_vec(), ..plain }
        };
        let Some((_, claim, goal)) = self.goal(question) else {
            let Question::Action(rule) = question else {
                unreachable!("only actions have no goal")
            };
            return with(self.fired[rule.index()], &[]);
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
        with(*goal, &out)
    }

    /// The steps after which the clock alone is sure to have ended the story.
    pub(super) fn curfew(&self, from: &impl Situation) -> Step {
        let over_in =
            |times: &Vec<Pattern>| times.iter().map(|it| from.sure_in(it)).fold(0, Step::max);
        self.curfews.iter().map(over_in).min().unwrap_or(UNREACHED - 1)
    }

    fn goal(&self, question: Question) -> Option<&(Question, Claim, NodeId)> {
        self.goals.binary_search_by_key(&question, |it| it.0).ok().map(|at| &self.goals[at])
    }

    /// Answers no to each open question whose goal is out of reach.
    pub fn rule_out(&self, start: &State, findings: &mut Findings, budget: &Budget) {
        // One reading serves every goal that rules no firing out.
        let roots = self.fired.iter().copied().chain(self.goals.iter().map(|it| it.2));
        let mut shared = Heuristic::new(self, 0, roots, &[]);
        let view = View { net: self.net, state: start };
        shared.spread(&view, Reading::FromStart);
        let has_ceiling = |part: &Claim| matches!(part, Claim::Within(it) if it.range.high <= 0);
        for question in findings.open() {
            let plain = self.goal(question).filter(|it| !it.1.conjuncts().iter().any(has_ceiling));
            let soonest = match question {
                Question::Lost(_) | Question::DeadEnd => continue,
                Question::Action(rule) => shared.time(self.fired[rule.index()]),
                _ if plain.is_some() => plain.and_then(|it| shared.time(it.2)),
                _ if budget.look().is_err() => continue,
                Question::Ending(_) | Question::Never(_) => {
                    let mut own = self.heuristic(question);
                    own.spread(&view, Reading::FromStart);
                    own.time(own.goal)
                }
            };
            if soonest.is_none() {
                findings.settle(question, Answer::No, Method::Relaxation);
            }
        }
    }

    /// Those of the `open` questions that no other open action stands in the way of.
    pub fn frontier(&self, start: &State, open: &[Question]) -> Vec<Question> {
        let node = |question: Question| match question {
            Question::Action(rule) => Some(self.fired[rule.index()]),
            _ => self.goal(question).map(|it| it.2),
        };
        let mut shared = Heuristic::new(self, 0, open.iter().filter_map(|&it| node(it)), &[]);
        shared.shunned.extend(open.iter().filter_map(|it| it.action()));
        shared.spread(&View { net: self.net, state: start }, Reading::Guess);
        let is_next = |question: &Question| match (question, node(*question)) {
            (Question::Action(_), Some(id)) => {
                self.nodes[id].inputs.iter().all(|it| shared.time(it.node).is_some())
            }
            (Question::Ending(_) | Question::Never(_), Some(id)) => shared.time(id).is_some(),
            _ => true,
        };
        open.iter().copied().filter(is_next).collect()
    }

    /// For each rule, the fewest steps after which it can have fired, if it can.
    pub fn soonest_firings(&self, state: &State) -> Vec<Option<Step>> {
        let mut heuristic = Heuristic::new(self, 0, self.fired.iter().copied(), &[]);
        heuristic.spread(&View { net: self.net, state }, Reading::FromStart);
        self.fired.iter().map(|&node| heuristic.time(node)).collect()
    }
}

impl<'a> Heuristic<'a> {
    pub(super) fn new(
        graph: &'a Relaxation<'a>,
        goal: NodeId,
        roots: impl IntoIterator<Item = NodeId>,
        left_out: &[NodeId],
    ) -> Self {
        let count = graph.nodes.len();
        let (mut needs, mut sources, mut links) = (vec![LEFT_OUT; count], Vec::new(), count / 4);
        let mut open: Vec<NodeId> = roots.into_iter().collect();
        let mut is_left_out = vec![false; count];
        graph.fired.iter().zip(&graph.is_dead).for_each(|(&id, &is)| is_left_out[id] = is);
        left_out.iter().for_each(|&id| is_left_out[id] = true);
        while let Some(id) = open.pop() {
            let node = &graph.nodes[id];
            if needs[id] != LEFT_OUT || is_left_out[id] {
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
        let (mut outputs, mut first_outputs) = (Vec::new(), vec![0]);
        for (node, &need) in graph.nodes.iter().zip(&needs) {
            let links = if need == LEFT_OUT { &[][..] } else { &node.outputs };
            let needed = links.iter().zip(0..).filter(|it| needs[it.0.node] != LEFT_OUT);
            outputs.extend(needed.map(|(it, link)| Output {
                to: it.node as u32,
                link,
                always_helps: matches!(it.push, Push::Enough | Push::Around { .. }),
                is_at_once: it.delay == 0
                    && !it.is_condition
                    && graph.nodes[it.node].action.is_none(),
            }));
            first_outputs.push(outputs.len() as u32);
        }
        Self {
            graph,
            goal,
            missing: needs.clone(),
            needs,
            sources,
            outputs,
            first_outputs,
            cost: 1 + links / LINKS_PER_TICK,
            shunned: Vec::new(),
            tactics: Tactics::default(),
            threats: Vec::new(),
            blamed: BTreeMap::new(),
            queued: vec![UNREACHED; count],
            times: vec![UNREACHED; count],
            gaps: vec![0; count],
            causes: vec![None; count],
            now: VecDeque::new(),
            later: BinaryHeap::new(),
        }
    }

    /// No play from `state` comes to the goal in fewer steps. None if no play does at all.
    pub fn soonest(&mut self, state: &State) -> Option<Step> {
        self.soonest_from(&View { net: self.graph.net, state })
    }

    /// How many nodes the last reading reached.
    pub fn reach(&self) -> usize {
        self.times.iter().filter(|&&it| it < UNREACHED).count()
    }

    pub fn soonest_from(&mut self, from: &impl Situation) -> Option<Step> {
        self.spread(from, Reading::Proof);
        self.time(self.goal)
    }

    pub(super) fn time(&self, node: NodeId) -> Option<Step> {
        Some(self.times[node]).filter(|&time| time < UNREACHED)
    }

    /// Works out every node's time, soonest first.
    pub(super) fn spread(&mut self, from: &impl Situation, reading: Reading) {
        let (graph, is_timed) = (self.graph, reading != Reading::Layers);
        let is_guess = matches!(reading, Reading::Guess | Reading::Layers);
        let has_deadlines = matches!(reading, Reading::Proof | Reading::FromStart | Reading::Guess);
        let curfew = if has_deadlines { graph.curfew(from) } else { UNREACHED - 1 };
        self.missing.copy_from_slice(&self.needs);
        self.times.fill(UNREACHED);
        self.queued.fill(UNREACHED);
        for rule in self.shunned.iter().filter(|_| is_guess) {
            self.missing[graph.fired[rule.index()]] = LEFT_OUT;
        }
        let mut order = 0;
        for &id in &self.sources {
            let (time, gap) = unaided(from, &graph.nodes[id].role);
            self.gaps[id] = gap;
            match time.map(|it| if is_timed { it } else { 0 }) {
                Some(0) => self.now.push_back(Arrival::new(id, None)),
                Some(time) => self.later.push(Reverse((time, 0, Arrival::new(id, None)))),
                None => {}
            }
        }
        // `now` has what arrives at a node at this time, and `later` the rest.
        let mut time = 0;
        while time <= curfew {
            while let Some((id, cause)) = self.now.pop_front().map(Arrival::parts) {
                let node = &graph.nodes[id];
                if self.missing[id] > 1 {
                    self.missing[id] -= u32::from(self.missing[id] != LEFT_OUT);
                    continue;
                }
                let is_late = |times: &[Pattern]| {
                    times.iter().any(|it| from.sure_in(it) <= if has_deadlines { time } else { 0 })
                };
                if self.times[id] < UNREACHED || matches!(&node.role, Role::All(it) if is_late(it))
                {
                    continue;
                }
                let put_off_to = match reading {
                    Reading::Holding(held) if held == id => Some(HELD_UNTIL.max(time)),
                    Reading::FromStart => graph.next_chance(id, time),
                    _ => Some(time),
                };
                if put_off_to != Some(time) {
                    self.later
                        .extend(put_off_to.map(|it| Reverse((it, 0, Arrival::new(id, cause)))));
                    continue;
                }
                (self.times[id], self.causes[id]) = (time, cause);
                let own = self.first_outputs[id] as usize..self.first_outputs[id + 1] as usize;
                for output in &self.outputs[own] {
                    let to = output.to as NodeId;
                    let arrival = Arrival::new(to, Some(id));
                    if self.times[to] < UNREACHED || self.missing[to] == LEFT_OUT {
                        continue;
                    } else if output.always_helps && output.is_at_once {
                        self.now.push_back(arrival);
                        continue;
                    }
                    let link = &node.outputs[output.link as usize];
                    let helps = output.always_helps || link.push.towards(self.gaps[to], from) > 0;
                    let delay = if is_timed {
                        link.delay
                    } else {
                        Step::from(graph.nodes[to].action.is_some())
                    };
                    match delay + Step::from(is_guess && link.is_condition) {
                        _ if !helps => {}
                        0 => self.now.push_back(arrival),
                        delay
                            if self.needs[to] == 1
                                && self.queued[to] <= time.saturating_add(delay) => {}
                        delay => {
                            self.queued[to] = time.saturating_add(delay);
                            order += 1;
                            self.later.push(Reverse((time.saturating_add(delay), order, arrival)));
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
fn unaided(from: &impl Situation, role: &Role) -> (Option<Step>, i64) {
    match role {
        Role::All(_) | Role::Any => (Some(0), 0),
        Role::Within(bound) => {
            let gap = from.gap(bound);
            ((gap == 0).then_some(0), gap)
        }
        Role::Opaque(test, holds) => (from.may_be(test, *holds).then_some(0), 1),
        Role::Aged(pattern, holds) => from.aged(pattern, *holds),
    }
}
