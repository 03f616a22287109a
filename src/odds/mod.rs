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
use self::game::Game;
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
        Ok(Odds {
            probability: value(Aim::AsPlayer)?,
            best: value(Aim::Best)?,
            worst: value(Aim::Worst)?,
        })
    };
    net.endings.ids().map(of_ending).collect()
}
