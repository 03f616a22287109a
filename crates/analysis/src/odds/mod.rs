//! Exact odds: of each ending for one simulated player, and the best and worst for any player.
//!
//! The plot becomes a Markov decision process, a `Game` of the player against luck, whose
//! reachability probabilities are then solved for each ending.

mod build;
mod chain;
mod components;
mod game;
#[cfg(test)]
mod properties;
mod race;
mod solve;
mod weigher;

use petriplot_engine::net::{Id, Net, Player};

use self::build::build;
use self::game::{Game, Kind, Node, START};
use self::solve::{Objective, Solver};
use crate::explore::{Budget, Stop};
use crate::host::Context;

/// Odds are exact to this.
pub const ACCURACY: f64 = 1e-9;

/// Of one ending.
#[derive(Clone, Copy, Debug)]
pub struct Odds {
    pub probability: f64,
    pub best: f64,
    pub worst: f64,
    /// The worst for a player who never stops taking turns. In a timed plot it is the same.
    pub worst_playing_on: f64,
}

/// For each ending, in order.
pub fn odds(net: &Net, player: Id<Player>, limits: &Context) -> Result<Vec<Odds>, Stop> {
    let mut budget = Budget::new(limits);
    odds_in(net, &build(net, player, race::FEWEST_WILLS, &mut budget)?, &mut budget)
}

fn odds_in(net: &Net, game: &Game, budget: &mut Budget) -> Result<Vec<Odds>, Stop> {
    let mut solver = Solver::new(game);
    let of_ending = |ending| {
        let mut value =
            |objective| solver.solve(ending, objective, budget).map(|value| value.clamp(0.0, 1.0));
        let is_it = |node: &Node| matches!(node.kind, Kind::End(end) if end == ending);
        // What is possible stays so, even if its odds are too small for a number to hold.
        let is_possible = game.nodes.iter().any(is_it);
        let probability = value(Objective::AsPlayer)?;
        let best = value(Objective::Best)?.max(if is_possible { f64::MIN_POSITIVE } else { 0.0 });
        let worst_playing_on = value(Objective::Worst)?;
        // Where time stands still without a turn, the worst that a player can do is to take none.
        let at_once = game.edges_from(START).iter().filter(|it| is_it(&game.nodes[it.to as usize]));
        let at_once = at_once.fold(0.0, |sum, it| sum + it.p).min(worst_playing_on);
        let worst = if net.turns { at_once } else { worst_playing_on };
        // The three are solved separately, so rounding may put the player's just outside the
        // others.
        let within = probability.max(worst).min(best.max(worst));
        let probability =
            if (within - probability).abs() < ACCURACY { within } else { probability };
        Ok(Odds { probability, best, worst, worst_playing_on })
    };
    net.endings.ids().map(of_ending).collect()
}
