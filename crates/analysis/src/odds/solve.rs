//! Solves for the best or worst odds of one ending from every node, one strongly connected
//! component at a time, from the last to the first.
//!
//! Within a component it uses policy iteration: the decisions are fixed, their odds are solved for,
//! and every decision that can be improved is changed, until none can.

use petriplot_engine::net::{Goal, Id};

use super::chain::{Chain, Equation};
use super::components::Components;
use super::game::{Edge, Game, Kind, Mix, NodeId, START};
use crate::explore::{Budget, Limit};

/// A decision is better only if that stands out from rounding: by this share of what is at stake
/// in its step, and by more than the values themselves can tell.
const CLEARLY: f64 = 1e-12;
const RESOLUTION: f64 = 1e-24;

/// Improvements are propagated this many times between two solutions.
const SWEEPS: usize = 8;

const OUTSIDE: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objective {
    Best,
    Worst,
}

pub struct Solver<'a> {
    game: &'a Game,
    components: &'a Components,
    work: Work<'a>,
}

struct Work<'a> {
    game: &'a Game,
    /// Each value is the sum of the two. In a loop that is rarely left, decisions differ only in
    /// the second.
    values: Vec<[f64; 2]>,
    /// For each node of the equations in hand, its place in them.
    places: Vec<usize>,
}

impl<'a> Solver<'a> {
    pub fn new(game: &'a Game, components: &'a Components) -> Self {
        let work = Work { game, values: Vec::new(), places: vec![OUTSIDE; game.nodes.len()] };
        Self { game, components, work }
    }

    pub fn solve(
        &mut self,
        ending: Id<Goal>,
        objective: Objective,
        budget: &mut Budget,
    ) -> Result<f64, Limit> {
        let work = &mut self.work;
        work.values = vec![[0.0; 2]; self.game.nodes.len()];
        for nodes in self.components.iter() {
            let node = nodes[0];
            match (nodes.len(), &self.game.nodes[node as usize].kind) {
                (_, Kind::End(end)) => work.values[node as usize][0] = f64::from(*end == ending),
                (1, Kind::Choice) => {
                    work.values[node as usize][0] = work.value_alone(node, objective)
                }
                _ => work.solve_loop(nodes, objective, budget)?,
            }
            budget.tick()?;
        }
        Ok(work.value(START))
    }
}

impl Work<'_> {
    fn value(&self, node: NodeId) -> f64 {
        self.values[node as usize].iter().sum()
    }

    /// How much better `to` is than `from`.
    fn gain(&self, from: NodeId, to: NodeId) -> f64 {
        let ([a, b], [c, d]) = (self.values[from as usize], self.values[to as usize]);
        (c - a) + (d - b)
    }

    /// The value of a node that is a component by itself, perhaps with an edge to itself.
    fn value_alone(&self, node: NodeId, objective: Objective) -> f64 {
        let each = self.game.lotteries(node).iter().map(|lottery| {
            let away = self.game.edges(lottery).iter().filter(|edge| edge.to != node);
            let (won, left) = away.fold((0.0, 0.0), |(won, left), edge| {
                (won + edge.p * self.value(edge.to), left + edge.p)
            });
            if left > 0.0 { won / left } else { 0.0 }
        });
        match objective {
            Objective::Best => each.fold(0.0, f64::max),
            Objective::Worst => each.reduce(f64::min).unwrap_or(0.0),
        }
    }

    fn solve_loop(
        &mut self,
        nodes: &[NodeId],
        objective: Objective,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let game = self.game;
        if nodes
            .iter()
            .flat_map(|&node| game.edges_from(node))
            .all(|edge| self.value(edge.to) == 0.0)
        {
            return Ok(());
        }
        let nodes = if objective == Objective::Worst {
            self.unable_to_keep_away(nodes, budget)?
        } else {
            nodes.to_vec()
        };
        let mut mixes: Vec<Mix> = match objective {
            Objective::Worst => nodes
                .iter()
                .map(|&node| game.best_mix(node, |to| -self.value(to), budget))
                .collect::<Result<_, _>>()?,
            Objective::Best => vec![Mix::new(); nodes.len()],
        };
        let sign = if objective == Objective::Best { 1.0 } else { -1.0 };
        loop {
            self.evaluate(&nodes, &mixes, budget)?;
            let mut sweeps = 0;
            while sweeps < SWEEPS && self.improve(&nodes, &mut mixes, sign, sweeps, budget)? {
                sweeps += 1;
            }
            if sweeps == 0 {
                return Ok(());
            }
        }
    }

    /// The nodes from which the player cannot keep the odds at 0, if need be by looping for ever.
    fn unable_to_keep_away(
        &mut self,
        nodes: &[NodeId],
        budget: &mut Budget,
    ) -> Result<Vec<NodeId>, Limit> {
        let (mut able, mut unable) = (nodes.to_vec(), Vec::new());
        loop {
            let before = unable.len();
            for node in std::mem::take(&mut able).into_iter().rev() {
                let mix =
                    self.game.best_mix(node, |to| -f64::from(self.value(to) > 0.0), budget)?;
                if self.game.edges_of(node, &mix).any(|edge| self.value(edge.to) > 0.0) {
                    // Any value above 0 will do until it is solved for.
                    self.values[node as usize][0] = 1.0;
                    unable.push(node);
                } else {
                    able.push(node);
                }
            }
            if unable.len() == before {
                return Ok(unable);
            }
        }
    }

    /// Changes each decision that can be improved, and tells whether there was one.
    fn improve(
        &mut self,
        nodes: &[NodeId],
        mixes: &mut [Mix],
        sign: f64,
        sweep: usize,
        budget: &mut Budget,
    ) -> Result<bool, Limit> {
        let mut has_improved = false;
        for index in 0..nodes.len() {
            let index = if sweep.is_multiple_of(2) { nodes.len() - 1 - index } else { index };
            let node = nodes[index];
            let mix = self.game.best_mix(node, |to| sign * self.gain(node, to), budget)?;
            let (mut gain, mut stake, mut away) = (0.0, 0.0, 0.0);
            for Edge { to, p } in self.game.edges_of(node, &mix).filter(|edge| edge.to != node) {
                (gain, stake, away) = (
                    gain + p * self.gain(node, to),
                    stake + p * self.gain(node, to).abs(),
                    away + p,
                );
            }
            // A decision that is not changed is no progress, whatever rounding makes of it.
            if sign * gain > CLEARLY * stake + RESOLUTION * away
                && (sweep > 0 || mix != mixes[index])
            {
                let ([high, low], step) = (self.values[node as usize], gain / away);
                let sum = high + step;
                self.values[node as usize] = [sum, low + (step - (sum - high))];
                (mixes[index], has_improved) = (mix, true);
            }
        }
        Ok(has_improved)
    }

    /// Solves for the values of `nodes` under those decisions.
    fn evaluate(
        &mut self,
        nodes: &[NodeId],
        mixes: &[Mix],
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let game = self.game;
        nodes.iter().for_each(|&node| self.values[node as usize] = [0.0; 2]);
        let hopeful = self.leading_to_a_win(nodes, mixes);
        let edges = |&(node, mix): &(NodeId, &'_ Mix)| {
            Vec::from_iter(game.edges_of(node, mix).filter(|edge| edge.to != node))
        };
        let edges: Vec<Vec<Edge>> = hopeful.iter().map(edges).collect();
        self.place(hopeful.iter().map(|it| it.0), |place| place);
        let rows = edges.iter().map(|edges| {
            let mut row = Equation::default();
            for edge in edges {
                match self.places[edge.to as usize] {
                    OUTSIDE => row.exit += edge.p,
                    place => row.edges.push((place, edge.p)),
                }
            }
            row
        });
        let chain = Chain::new(rows.collect(), budget);
        self.place(hopeful.iter().map(|it| it.0), |_| OUTSIDE);
        let chain = chain?;
        // Iterative refinement: the second round solves for the error of the first.
        for part in 0..2 {
            let owed = |(&(node, _), edges): (&(NodeId, _), &Vec<Edge>)| {
                edges.iter().map(|it| it.p * self.gain(node, it.to)).sum()
            };
            let solution = chain.solve(hopeful.iter().zip(&edges).map(owed).collect(), budget)?;
            hopeful
                .iter()
                .zip(solution)
                .for_each(|(&(node, _), value)| self.values[node as usize][part] = value);
        }
        Ok(())
    }

    fn place(&mut self, nodes: impl Iterator<Item = NodeId>, place: impl Fn(usize) -> usize) {
        nodes.enumerate().for_each(|(index, node)| self.places[node as usize] = place(index));
    }

    /// Those of `nodes` from which these decisions can lead to odds above 0.
    fn leading_to_a_win<'m>(
        &mut self,
        nodes: &[NodeId],
        mixes: &'m [Mix],
    ) -> Vec<(NodeId, &'m Mix)> {
        self.place(nodes.iter().copied(), |place| place);
        let (mut sources, mut open) = (vec![Vec::new(); nodes.len()], Vec::new());
        for (from, (&node, mix)) in nodes.iter().zip(mixes).enumerate() {
            for Edge { to, .. } in self.game.edges_of(node, mix).filter(|edge| edge.p > 0.0) {
                match self.places[to as usize] {
                    OUTSIDE => open.extend((self.value(to) > 0.0).then_some(from)),
                    place => sources[place].push(from),
                }
            }
        }
        self.place(nodes.iter().copied(), |_| OUTSIDE);
        let (mut found, mut is_found) = (Vec::new(), vec![false; nodes.len()]);
        while let Some(place) = open.pop() {
            if !std::mem::replace(&mut is_found[place], true) {
                found.push((nodes[place], &mixes[place]));
                open.extend(&sources[place]);
            }
        }
        found
    }
}
