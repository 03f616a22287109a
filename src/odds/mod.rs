//! Exact odds: of each ending for one simulated player, and the best and worst for any player.
//!
//! The plot becomes a [`Game`] of the player against luck, which is then solved for each ending.

mod build;
mod chain;
mod components;
mod game;
#[cfg(test)]
mod properties;
mod race;
mod solve;
mod weigher;

use self::build::build;
use self::game::{Game, Kind};
use self::solve::{Aim, Solver};
use crate::explore::{Budget, Limits, Stop};
use crate::net::{Id, Net, Player};

/// Of one ending.
#[derive(Clone, Copy, Debug)]
pub struct Odds {
    pub probability: f64,
    pub best: f64,
    pub worst: f64,
}

/// For each ending, in order.
pub fn odds(net: &Net, player: Id<Player>, limits: &Limits) -> Result<Vec<Odds>, Stop> {
    let mut budget = Budget::new(limits);
    odds_in(net, &build(net, player, race::FEWEST_WILLS, &mut budget)?, &mut budget)
}

fn odds_in(net: &Net, game: &Game, budget: &mut Budget) -> Result<Vec<Odds>, Stop> {
    let mut solver = Solver::new(game);
    let of_ending = |ending| {
        let mut value = |aim| solver.solve(ending, aim, budget).map(|value| value.clamp(0.0, 1.0));
        // What is possible stays so, even if its odds are too small for a number to hold.
        let is_possible =
            game.nodes.iter().any(|it| matches!(it.kind, Kind::End(end) if end == ending));
        Ok(Odds {
            probability: value(Aim::AsPlayer)?,
            best: value(Aim::Best)?.max(if is_possible { f64::MIN_POSITIVE } else { 0.0 }),
            worst: value(Aim::Worst)?,
        })
    };
    net.endings.ids().map(of_ending).collect()
}
