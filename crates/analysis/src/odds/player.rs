//! The simulated player's odds of each ending, and the mean time to it. With the player's decisions
//! fixed the game is an absorbing Markov chain, and one pass forward, which counts the expected
//! visits to each node, serves all endings at once.

use super::BELOW_ONE;
use super::chain::{Chain, Equation};
use super::components::Components;
use super::game::{Edge, Game, Kind, LotteryBuilder, NodeId, START};
use crate::explore::{Budget, Limit};

/// Below these odds, underflow has taken the digits of the mean time.
const TOO_RARE: f64 = 1e-290;

/// Of one ending, or of coming to none.
#[derive(Clone, Copy, Debug)]
pub struct Fate {
    /// It is 0 only if this is impossible, and 1 only if it is certain.
    pub probability: f64,
    pub mean_steps: Option<f64>,
}

/// A probability, and the same with each play weighted by its number of steps.
type Mass = [f64; 2];

pub struct PlayersChain {
    /// Each node that the player can come to has one lottery, or none.
    game: Game,
    is_reached: Vec<bool>,
    components: Components,
    endings: usize,
}

impl PlayersChain {
    pub fn new(full: &Game, endings: usize, budget: &mut Budget) -> Result<Self, Limit> {
        let (mut game, mut is_reached) = (Game::default(), vec![false; full.nodes.len()]);
        full.nodes.iter().for_each(|node| _ = game.reserve(node.steps));
        let mut open = vec![START];
        is_reached[START as usize] = true;
        while let Some(node) = open.pop() {
            budget.tick()?;
            let mut lottery = LotteryBuilder::new(1.0);
            for Edge { to, p } in full.edges_of(node, &full.players_mix(node)) {
                lottery.add(to, p);
                open.extend((!std::mem::replace(&mut is_reached[to as usize], true)).then_some(to));
            }
            match full.nodes[node as usize].kind {
                Kind::End(ending) => game.define(node, Kind::End(ending), Vec::new()),
                Kind::Choice | Kind::Races(_) => game.define(node, Kind::Choice, vec![lottery]),
            }
        }
        Ok(Self { components: Components::of(&game), game, is_reached, endings })
    }

    /// For each ending, and last for coming to none.
    pub fn fates(&self, budget: &mut Budget) -> Result<Vec<Fate>, Limit> {
        let mut is_possible = vec![false; self.endings + 1];
        self.reached().filter_map(|nodes| self.fate(nodes)).for_each(|it| is_possible[it] = true);
        let masses = match self.forward(budget)? {
            Some(masses) => masses,
            None => {
                let of = |(fate, &is_possible): (usize, &bool)| match is_possible {
                    true => self.backward(fate, budget),
                    false => Ok([0.0; 2]),
                };
                is_possible.iter().enumerate().map(of).collect::<Result<_, _>>()?
            }
        };
        let possible = is_possible.iter().filter(|&&it| it).count();
        let fate = |([p, steps], is_possible): (Mass, bool)| Fate {
            probability: match (is_possible, possible) {
                (false, _) => 0.0,
                (true, 1) => 1.0,
                (true, _) => p.clamp(f64::MIN_POSITIVE, BELOW_ONE),
            },
            mean_steps: Some(steps / p).filter(|mean| p > TOO_RARE && mean.is_finite()),
        };
        Ok(masses.into_iter().zip(is_possible).map(fate).collect())
    }

    /// The components, each after those that it leads to.
    fn reached(&self) -> impl DoubleEndedIterator<Item = &[NodeId]> {
        self.components.iter().filter(|nodes| self.is_reached[nodes[0] as usize])
    }

    /// What becomes of a play in this component, if it is one that is never left.
    fn fate(&self, nodes: &[NodeId]) -> Option<usize> {
        match self.game.nodes[nodes[0] as usize].kind {
            Kind::End(ending) => Some(ending.index()),
            Kind::Choice | Kind::Races(_) => {
                self.exits(nodes).next().is_none().then_some(self.endings)
            }
        }
    }

    /// The edges that leave a component, each with the place of the node that it is from.
    fn exits(&self, nodes: &[NodeId]) -> impl Iterator<Item = (usize, Edge)> {
        let from = |(at, &node)| self.game.edges_from(node).iter().map(move |&edge| (at, edge));
        let edges = nodes.iter().enumerate().flat_map(from);
        edges.filter(|(_, edge)| self.components.place(edge.to, nodes).is_none())
    }

    fn equations(&self, nodes: &[NodeId], budget: &mut Budget) -> Result<Chain, Limit> {
        let row = |&node: &NodeId| {
            let mut row = Equation::default();
            for edge in self.game.edges_from(node).iter().filter(|edge| edge.to != node) {
                match self.components.place(edge.to, nodes) {
                    Some(place) => row.edges.push((place, edge.p)),
                    None => row.exit += edge.p,
                }
            }
            row
        };
        Chain::new(nodes.iter().map(row).collect(), budget)
    }

    fn steps(&self, node: NodeId) -> f64 {
        self.game.nodes[node as usize].steps.into()
    }

    /// None if a loop is too tangled to be eliminated, or gone round more often than a number holds.
    pub(super) fn forward(&self, budget: &mut Budget) -> Result<Option<Vec<Mass>>, Limit> {
        let mut inflow = vec![[0.0; 2]; self.game.nodes.len()];
        let mut fates = vec![[0.0; 2]; self.endings + 1];
        let add = |sum: &mut Mass, [p, steps]: Mass| *sum = [sum[0] + p, sum[1] + steps];
        inflow[START as usize][0] = 1.0;
        for nodes in self.reached().rev() {
            if let Some(fate) = self.fate(nodes) {
                nodes.iter().for_each(|&node| add(&mut fates[fate], inflow[node as usize]));
                continue;
            }
            let chain = self.equations(nodes, budget)?;
            if !chain.is_eliminated() {
                return Ok(None);
            }
            let visits = chain.visits(nodes.iter().map(|&it| inflow[it as usize][0]).collect());
            let spent = |(&node, visits)| inflow[node as usize][1] + self.steps(node) * visits;
            let steps = chain.visits(nodes.iter().zip(&visits).map(spent).collect());
            for (from, Edge { to, p }) in self.exits(nodes) {
                add(&mut inflow[to as usize], [p * visits[from], p * steps[from]]);
            }
        }
        let total: f64 = fates.iter().map(|it| it[0]).sum();
        Ok(((total - 1.0).abs() < super::ACCURACY).then_some(fates))
    }

    /// Solves for one fate, from every node.
    pub(super) fn backward(&self, fate: usize, budget: &mut Budget) -> Result<Mass, Limit> {
        let mut values = vec![[0.0; 2]; self.game.nodes.len()];
        for nodes in self.reached() {
            if let Some(found) = self.fate(nodes) {
                nodes.iter().for_each(|&node| values[node as usize][0] = f64::from(found == fate));
                continue;
            }
            let [mut wins, mut steps] = [(); 2].map(|()| vec![0.0; nodes.len()]);
            for (from, Edge { to, p }) in self.exits(nodes) {
                wins[from] += p * values[to as usize][0];
                steps[from] += p * values[to as usize][1];
            }
            let chain = self.equations(nodes, budget)?;
            let wins = chain.solve(wins, budget)?;
            (0..nodes.len()).for_each(|at| steps[at] += self.steps(nodes[at]) * wins[at]);
            let steps = chain.solve(steps, budget)?;
            (0..nodes.len()).for_each(|at| values[nodes[at] as usize] = [wins[at], steps[at]]);
        }
        Ok(values[START as usize])
    }
}
