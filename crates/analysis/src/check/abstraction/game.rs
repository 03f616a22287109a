//! A game on an abstraction. The player and luck pick a policy. Their opponent picks all that the
//! abstraction leaves open, but cannot keep a token young for ever. From a state that they win,
//! some real play reaches the aim.

use std::rc::Rc;

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use petriplot_engine::net::{Cell, Id, Rule};

use super::branch::Ease;
use super::cover::Cover;
use super::reach::{AT_A_STEP, go_on, tag_after};
use super::step::{End, Policy, Successors};
use super::valuation::{Encoded, Valuation};
use crate::explore::{Budget, Limit};

/// What the player may do, and what counts as getting on.
#[derive(Clone, Default)]
pub struct Terms {
    /// Whether they may only wait.
    pub is_idle: bool,
    /// By rule, whether it can fire only so often on these terms. The game can be begun anew after
    /// each such firing, so that is as good as the aim. Empty where the next state may lose it.
    pub is_transient: Rc<[bool]>,
}

impl Terms {
    pub fn is_transient(&self, rule: Id<Rule>) -> bool {
        self.is_transient.get(rule.index()) == Some(&true)
    }
}

#[derive(Default)]
pub struct Game {
    terms: Terms,
    /// The cells of a state are all in its key, and its row is its zone.
    keys: IndexSet<Box<[i64]>, FixedState>,
    /// By key, the zones of the states that moves have led to, with their nodes.
    covers: Vec<(Cover, Vec<usize>)>,
    pub nodes: Vec<Node>,
    /// So many of the nodes have been tried with no will on.
    tried: usize,
    pub bytes: usize,
}

pub struct Node {
    state: Encoded,
    pub moves: Vec<Move>,
    has_all_moves: bool,
    pub is_won: bool,
}

/// What can come of one policy. The states that are at the aim have no edge.
pub struct Move {
    pub edges: Vec<Edge>,
    /// Whether waiting is sure to bring the aim about, for some of the states.
    pub may_win: bool,
    pub is_idle: bool,
}

pub struct Edge {
    /// A node, or else a stop that loses the game.
    pub to: Result<usize, usize>,
    pub fired: Vec<Id<Rule>>,
    /// The kinds that it takes to be young, and those that it renews.
    pub young: Vec<Cell>,
    renewed: Vec<Cell>,
    /// It leads back to its own node, and cannot be taken for ever.
    is_finite: bool,
    /// See [`Terms::is_transient`].
    pub is_progress: bool,
}

impl Game {
    pub fn on(terms: Terms) -> Self {
        Self { terms, ..Self::default() }
    }

    /// A root is never taken for another state, since it may be far larger.
    pub fn add_root(&mut self, at: &Valuation) -> usize {
        let mut state = Encoded::default();
        at.encode(AT_A_STEP, &mut state);
        self.push(state)
    }

    fn push(&mut self, state: Encoded) -> usize {
        self.bytes += 256 + 16 * (state.key.len() + state.row.len());
        self.nodes.push(Node { state, moves: Vec::new(), has_all_moves: false, is_won: false });
        self.nodes.len() - 1
    }

    fn node_for(&mut self, at: &Valuation, tag: i64) -> usize {
        let mut state = Encoded::default();
        at.encode(tag, &mut state);
        let (bounds, zone) = state.row.split_at(at.of.bounded.len());
        let (key, is_new) = self.keys.insert_full([&state.key[..], bounds].concat().into());
        self.covers.extend(is_new.then(Default::default));
        let (cover, nodes) = &mut self.covers[key];
        if let Some(row) = cover.find(zone, &mut 0) {
            return nodes[row];
        }
        cover.add(zone);
        nodes.push(self.nodes.len());
        self.push(state)
    }

    /// Finds the nodes that are won. It goes on from where it last stopped.
    pub fn solve(&mut self, next: &mut Successors, budget: &mut Budget) -> Result<(), Limit> {
        loop {
            while self.tried < self.nodes.len() {
                let idle = self.moves(self.tried, None, next, budget)?;
                self.nodes[self.tried].moves = idle;
                self.tried += 1;
            }
            self.attract(budget)?;
            let lost = (0..self.tried)
                .filter(|&it| !self.nodes[it].is_won && !self.nodes[it].has_all_moves);
            let lost: Vec<_> = lost.collect();
            if lost.is_empty() {
                return Ok(());
            }
            for node in lost {
                let Encoded { key, row } = &self.nodes[node].state;
                let mut moves = Vec::new();
                if next.branch.at.decode(key, row) == AT_A_STEP {
                    budget.spend(next.prepare(None))?;
                    let rules = &next.branch.at.of.groups.model.net.rules;
                    let may_try = |&it: &_| !self.terms.is_idle || rules[it].spends.is_empty();
                    for rule in Vec::from_iter(next.candidates().map(|it| it.0).filter(may_try)) {
                        moves.extend(self.moves(node, Some(rule), next, budget)?);
                    }
                }
                self.nodes[node].moves.extend(moves);
                self.nodes[node].has_all_moves = true;
            }
        }
    }

    /// One for each way to pick tokens.
    fn moves(
        &mut self,
        node: usize,
        favourite: Option<Id<Rule>>,
        next: &mut Successors,
        budget: &mut Budget,
    ) -> Result<Vec<Move>, Limit> {
        let (mut moves, mut pick) = (Vec::new(), 0);
        while pick == 0 || pick < next.branch.picks {
            moves.extend(self.follow(node, Policy { favourite, pick }, next, budget)?);
            pick += 1;
        }
        Ok(moves)
    }

    /// None if the player cannot count on being allowed that policy.
    fn follow(
        &mut self,
        node: usize,
        policy: Policy,
        next: &mut Successors,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Limit> {
        let (of, from) = (next.branch.at.of, self.nodes[node].state.clone());
        let (net, tag) = (of.groups.model.net, next.branch.at.decode(&from.key, &from.row));
        budget.spend(next.prepare(Some(policy)))?;
        let is_turn = net.turns && tag == AT_A_STEP;
        let will = policy.favourite.and_then(|it| net.rules[it].spends.first());
        let is_offered = |(rule, is_ready): (Id<Rule>, bool)| {
            is_ready && will.is_some_and(|it| net.rules[rule].spends.contains(it))
        };
        let is_allowed = !is_turn || next.candidates().any(is_offered);
        if tag == AT_A_STEP && !is_turn {
            next.elapse();
        }
        let (zone, mut edges, mut to) =
            (next.branch.at.zone.clone(), Vec::new(), Encoded::default());
        let may_win = tag == AT_A_STEP
            && next.stop_guards.iter().any(|it| {
                !next.is_feared(it.0)
                    && next.branch.ease(&it.1, true) > Ease::Impossible
                    && next.branch.ease(&it.1, false) < Ease::Free
            });
        let refused = next.each_branch(budget, |next, budget| {
            let Some(end) = go_on(next, tag) else { return Ok(None) };
            if !is_allowed {
                return Ok(Some(()));
            }
            let branch = &mut next.branch;
            let tag = tag_after(end);
            branch.at.encode(tag, &mut to);
            let cells = ..of.bounded.len();
            let to = match end {
                End::Stopped(stop) => Err(stop),
                _ if to.key == from.key
                    && to.row[cells] == from.row[cells]
                    && zone.includes(&branch.at.zone) =>
                {
                    Ok(node)
                }
                End::Step | End::Turn | End::Instant => {
                    branch.at.extrapolate();
                    Ok(self.node_for(&branch.at, tag))
                }
            };
            let (fired, young) =
                (branch.fired.iter().map(|it| it.rule), branch.young.iter().map(|it| it.0));
            let (fired, young) = (fired.collect(), young.collect());
            edges.push(Edge {
                to,
                fired,
                young,
                renewed: branch.arrived.clone(),
                is_finite: false,
                is_progress: branch.fired.iter().any(|it| self.terms.is_transient(it.rule)),
            });
            self.bytes += 192;
            budget.allow(self.nodes.len(), self.bytes)?;
            budget.spend(6 + of.exact.len() / 32).map(|()| None)
        })?;
        mark_finite(node, &mut edges);
        Ok(refused.is_none().then_some(Move {
            edges,
            may_win,
            is_idle: policy.favourite.is_none(),
        }))
    }

    /// Marks the nodes from which the aim can be forced. Where only a cycle is in the way, a node is
    /// won if going round it needs some token to stay young that it never renews.
    fn attract(&mut self, budget: &mut Budget) -> Result<(), Limit> {
        loop {
            self.win_while_waiting(None, budget)?;
            let open = self.nodes.iter().filter(|it| !it.is_won);
            let mut kinds: Vec<Cell> = open
                .flat_map(|it| &it.moves)
                .flat_map(|it| &it.edges)
                .flat_map(|it| &it.young)
                .copied()
                .collect();
            kinds.sort_unstable();
            kinds.dedup();
            if !kinds.into_iter().try_fold(false, |any, kind| {
                Ok::<_, Limit>(self.win_while_waiting(Some(kind), budget)? || any)
            })? {
                return Ok(());
            }
        }
    }

    /// The Büchi fixpoint for one kind, or with none the plain attractor. Returns whether it won any.
    fn win_while_waiting(
        &mut self,
        kind: Option<Cell>,
        budget: &mut Budget,
    ) -> Result<bool, Limit> {
        let mut hopeful: Vec<usize> =
            (0..self.nodes.len()).rev().filter(|&it| !self.nodes[it].is_won).collect();
        let (mut is_hopeful, mut is_good) = (vec![true; self.nodes.len()], Vec::new());
        loop {
            is_good.clear();
            is_good.resize(self.nodes.len(), false);
            let mut left = hopeful.clone();
            loop {
                budget.spend(1 + left.len() / 4)?;
                let before = left.len();
                left.retain(|&node| {
                    let will_do = |edge: &Edge| {
                        let renews = kind.is_some_and(|it| edge.renewed.contains(&it));
                        let waits = kind.is_some_and(|it| edge.young.contains(&it));
                        edge.to.is_ok_and(|to| {
                            self.nodes[to].is_won
                                || edge.is_progress
                                || (!renews
                                    && (edge.is_finite || is_good[to] || (waits && is_hopeful[to])))
                        })
                    };
                    is_good[node] =
                        self.nodes[node].moves.iter().any(|it| it.edges.iter().all(will_do));
                    !is_good[node]
                });
                if left.len() == before {
                    break;
                }
                left.reverse();
            }
            hopeful.retain(|&it| is_good[it]);
            if left.is_empty() || kind.is_none() {
                hopeful.iter().for_each(|&it| self.nodes[it].is_won = true);
                return Ok(!hopeful.is_empty());
            }
            left.iter().for_each(|&it| is_hopeful[it] = false);
        }
    }
}

/// An edge back to its own node is finite if it needs a token young that only finite ones renew.
fn mark_finite(node: usize, edges: &mut [Edge]) {
    let goes_on = |edge: &Edge| edge.to == Ok(node) && !edge.is_finite && !edge.is_progress;
    while let Some(at) = edges.iter().position(|edge| {
        let is_renewed = |kind| edges.iter().any(|it| goes_on(it) && it.renewed.contains(kind));
        goes_on(edge) && !edge.young.iter().all(is_renewed)
    }) {
        edges[at].is_finite = true;
    }
}
