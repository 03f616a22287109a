//! Lays out the graph of what needs what.

use foldhash::HashMap;
use petriplot_engine::net::{Cell, Id, Match, Pattern, Rule};
use petriplot_syntax::plot::{Interval, Operator, Step};

use super::{Link, Node, NodeId, Push, Relaxation, Role};
use crate::check::model::{Bound, Claim, Flow, Gate, Model, Outline, Set};
use crate::check::{Question, Want};

impl<'a> Relaxation<'a> {
    pub fn new(model: &Model<'a>) -> Self {
        Self::with_node_for(model, &Claim::surely(true)).0
    }

    /// The other nodes are numbered alike, whatever the claim.
    pub(super) fn with_node_for(model: &Model<'a>, claim: &Claim) -> (Self, NodeId) {
        let net = model.net;
        let mut builder = Builder {
            model,
            nodes: Vec::new(),
            bounds: HashMap::default(),
            readers: vec![Vec::new(); net.tested_cells],
            actions: Vec::new(),
        };
        let fired = model.rules().map(|(id, outline)| builder.rule(id, outline)).collect();
        let averted =
            model.rules().map(|(id, _)| Some(builder.claim(&averting(model, id)?))).collect();
        let goals = net.endings.ids().map(Question::Ending);
        let goals = goals.chain(net.nevers.ids().map(Question::Never));
        let goals =
            goals.chain(net.possibilities.ids().map(Question::Lost)).chain([Question::DeadEnd]);
        let goals = goals.map(|question| {
            let claim = model.goal(question);
            let node = builder.claim(&claim);
            (question, claim, node)
        });
        let mut goals: Vec<_> = goals.collect();
        let own_tests =
            goals.iter().zip(model.endings()).map(|(it, own)| (it.2, own.conjuncts().len()));
        let own_tests = own_tests.collect();
        goals.sort_by_key(|it| it.0);
        let node = builder.claim(claim);
        for (node, action) in std::mem::take(&mut builder.actions) {
            builder.achieve(node, action);
        }
        let curfew =
            |ending: Claim| ending.conjuncts().iter().map(|it| it.time(true).cloned()).collect();
        let curfews = model.endings().filter_map(curfew).collect();
        let it = Self {
            net,
            nodes: builder.nodes,
            fired,
            averted,
            goals,
            own_tests,
            curfews,
            is_dead: vec![false; net.rules.len()],
            windows: Default::default(),
        };
        (it, node)
    }
}

#[derive(Clone, Copy)]
enum Change<'a> {
    Flows(&'a [Flow]),
    Clear(Cell),
    Set(&'a Set),
}

struct Builder<'a> {
    model: &'a Model<'a>,
    nodes: Vec<Node>,
    bounds: HashMap<Bound, NodeId>,
    /// For each cell, the leaves that read it.
    readers: Vec<Vec<NodeId>>,
    /// What each node does, to be linked once all the leaves are there.
    actions: Vec<(NodeId, Change<'a>)>,
}

impl<'a> Builder<'a> {
    fn rule(&mut self, id: Id<Rule>, Outline { ready, changes, .. }: &'a Outline) -> NodeId {
        let (rule, want) = (&self.model.net.rules[id], Want::from(id));
        let delay = Step::from(!rule.is_instant);
        let (fired, ready) = (self.node(Role::All(Vec::new()), Some(want)), self.claim(ready));
        self.link(fired, Link { delay, ..plain(ready) });
        self.actions.push((fired, Change::Flows(&changes.flows)));
        self.actions.extend(changes.clears.iter().map(|&cell| (fired, Change::Clear(cell))));
        let made = changes.made.iter().flat_map(|ways| ways.chunks(1));
        self.actions.extend(made.map(|way| (fired, Change::Flows(way))));
        for (take, ways) in &changes.picks {
            let pattern = &rule.takes[*take].pattern;
            for (way, &found @ Match { kind, .. }) in ways.chunks(1).zip(&pattern.matches) {
                let node =
                    self.node(Role::All(Vec::new()), Some(Want { kind: Some(kind), ..want }));
                let one = Pattern { matches: vec![found], count: 1, ..pattern.clone() };
                let token = self.claim(&Claim::has(&one));
                self.link(node, plain(fired));
                self.link(node, Link { delay, ..plain(token) });
                self.actions.push((node, Change::Flows(way)));
            }
        }
        // Most gates have no <set> behind them.
        let mut is_used = vec![false; changes.gates.len()];
        changes.sets.iter().for_each(|set| is_used[set.gate] = true);
        for (index, gate) in changes.gates.iter().enumerate().rev() {
            match *gate {
                Gate::If(before, _) if is_used[index] => is_used[before] = true,
                Gate::Either(a, b) if is_used[index] => (is_used[a], is_used[b]) = (true, true),
                _ => {}
            }
        }
        let mut gates = vec![fired; changes.gates.len()];
        for (index, gate) in changes.gates.iter().enumerate().filter(|it| is_used[it.0]) {
            let (role, inputs) = match gate {
                Gate::Always => continue,
                Gate::If(before, claim) => {
                    let condition =
                        Link { is_condition: !rule.is_instant, ..plain(self.claim(claim)) };
                    (Role::All(Vec::new()), [plain(gates[*before]), condition])
                }
                Gate::Either(a, b) => (Role::Any, [plain(gates[*a]), plain(gates[*b])]),
            };
            gates[index] = self.node(role, Some(want));
            inputs.into_iter().for_each(|input| self.link(gates[index], input));
        }
        self.actions.extend(changes.sets.iter().map(|set| (gates[set.gate], Change::Set(set))));
        fired
    }

    fn claim(&mut self, claim: &Claim) -> NodeId {
        let (role, parts) = match claim {
            Claim::All(parts) => (Role::All(claim.deadlines().cloned().collect()), &parts[..]),
            Claim::Any(parts) => (Role::Any, &parts[..]),
            Claim::Will(..) | Claim::Luck => (Role::All(Vec::new()), &[][..]),
            Claim::Within(bound) => {
                if let Some(&node) = self.bounds.get(bound) {
                    return node;
                }
                self.bounds.insert(bound.clone(), self.nodes.len());
                return self.leaf(Role::Within(bound.clone()), claim);
            }
            Claim::Aged(it, holds) => return self.leaf(Role::Aged(it.clone(), *holds), claim),
            Claim::Opaque(it, holds) => return self.leaf(Role::Opaque(it.clone(), *holds), claim),
        };
        let node = self.node(role, None);
        for part in parts {
            let is_free = matches!((claim, part), (Claim::All(_), Claim::Will(..) | Claim::Luck));
            if !is_free {
                let part = self.claim(part);
                self.link(node, plain(part));
            }
        }
        node
    }

    fn leaf(&mut self, role: Role, claim: &Claim) -> NodeId {
        let node = self.node(role, None);
        claim.cells().into_iter().for_each(|cell| self.readers[cell].push(node));
        node
    }

    fn node(&mut self, role: Role, action: Option<Want>) -> NodeId {
        self.nodes.push(Node { role, action, inputs: Vec::new(), outputs: Vec::new() });
        self.nodes.len() - 1
    }

    fn link(&mut self, node: NodeId, input: Link) {
        self.nodes[input.node].outputs.push(Link { node, ..input });
        self.nodes[node].inputs.push(input);
    }

    /// Links `node` to each leaf that its action can make true.
    fn achieve(&mut self, node: NodeId, action: Change) {
        let cells: Vec<Cell> = match action {
            Change::Flows(flows) => {
                flows.iter().flat_map(|it| [it.from, it.to]).flatten().collect()
            }
            Change::Clear(cell) | Change::Set(&Set { cell, .. }) => vec![cell],
        };
        let mut leaves: Vec<NodeId> =
            cells.iter().flat_map(|&cell| &self.readers[cell]).copied().collect();
        leaves.sort_unstable();
        leaves.dedup();
        for leaf in leaves {
            let (push, delay) = match &self.nodes[leaf].role {
                Role::Within(bound) => (push_on_sum(action, bound), 0),
                Role::Aged(pattern, holds) => {
                    let waits = &self.model.net.waits;
                    let age = pattern.age.filter(|_| *holds).map_or(0, |it| waits[it].law.shortest);
                    (push_on_aged(action, pattern, *holds), age.max(1) - 1)
                }
                Role::Opaque(..) | Role::All(_) | Role::Any => (Some(Push::Enough), 0),
            };
            if let Some(push) = push {
                self.link(leaf, Link { push, delay, ..plain(node) });
            }
        }
    }
}

/// None unless the rule is a matter of time, and has a test that can be made to fail.
fn averting(model: &Model, id: Id<Rule>) -> Option<Claim> {
    let (rule, ready) = (&model.net.rules[id], &model.rule(id).ready);
    let is_timed = ready.conjuncts().iter().any(|it| matches!(it, Claim::Aged(_, true)));
    let tests =
        rule.state_tests.iter().filter(|it| !it.is_timed() && is_timed && !ready.is_avoidable());
    let denied: Vec<_> = tests.map(|it| Claim::of_test(&model.ranges, it).denied()).collect();
    (!denied.is_empty()).then(|| Claim::any(denied))
}

fn plain(node: NodeId) -> Link {
    Link { node, delay: 0, is_condition: false, push: Push::Enough }
}

fn push_on_sum(action: Change, bound: &Bound) -> Option<Push> {
    let scaled = |by: Interval, cell| by.apply(Operator::Times, Interval::just(bound.factor(cell)));
    let change = match action {
        Change::Flows(flows) => Interval::just(
            Flow::balance(flows).iter().map(|&(cell, count)| bound.factor(cell) * count).sum(),
        ),
        Change::Clear(cell) => scaled(Interval::at_most(0), cell),
        Change::Set(set) => scaled(set.by, set.cell),
    };
    let (up, down) = (change.high, change.low.saturating_neg());
    let [has_floor, has_ceiling] = [bound.range.low > i64::MIN, bound.range.high < i64::MAX];
    if !(has_floor && up > 0 || has_ceiling && down > 0) {
        return None;
    }
    let Change::Set(&Set { cell, to, .. }) = action else { return Some(Push::By { up, down }) };
    if bound.sum.len() > 1 {
        let push = |value| Push::To { cell, factor: bound.factor(cell), value };
        return Some(to.single().map_or(Push::By { up, down }, push));
    }
    let lands = scaled(to, cell);
    match lands.meet(bound.range) {
        inside if inside.is_empty() => None,
        inside if inside == lands => Some(Push::Enough),
        _ if has_floor && has_ceiling => Some(Push::Around { up, down }),
        _ => Some(Push::By { up, down }),
    }
}

/// A token that is moved where it is counts too: it leaves, and comes back young.
fn push_on_aged(action: Change, pattern: &Pattern, holds: bool) -> Option<Push> {
    let Change::Flows(flows) = action else { return (!holds).then_some(Push::Enough) };
    let end = |flow: &Flow| if holds { flow.to } else { flow.from };
    let matching = flows.iter().filter(|flow| pattern.cells().any(|cell| end(flow) == Some(cell)));
    let count: i64 = matching.map(|flow| flow.count).sum();
    (count > 0).then_some(Push::By { up: count, down: count })
}
