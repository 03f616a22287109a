//! Exact odds: of each ending for one simulated player, and the best and worst for any player.
//!
//! The plot becomes a Markov decision process, a `Game` of the player against luck, whose
//! reachability probabilities are then solved for. Odds are 1 only if the ending is certain.

mod build;
mod certain;
mod chain;
mod components;
mod endings;
mod game;
mod player;
#[cfg(test)]
mod properties;
mod race;
mod rivals;
mod solve;
mod weigher;

use petriplot_engine::net::{Goal, Id, Net, Player};

use self::build::build;
use self::components::Components;
use self::game::{Game, Kind, START};
use self::player::{Fate, PlayersChain};
use self::solve::{Objective, Solver};
use crate::explore::{Budget, Limit, Stop};
use crate::host::Context;

/// Odds are exact to this.
pub const ACCURACY: f64 = 1e-9;

/// The greatest odds of what can fail.
const BELOW_ONE: f64 = 1.0_f64.next_down();

/// Of one ending.
#[derive(Clone, Copy, Debug)]
pub struct Odds {
    pub probability: f64,
    /// Over those of the player's plays that end so.
    pub mean_steps: Option<f64>,
    pub best: f64,
    pub worst: f64,
    /// The worst for a player who never stops taking turns. In a timed plot it is the same.
    pub worst_playing_on: f64,
}

pub struct AllOdds {
    /// For each ending, in order.
    pub endings: Vec<Odds>,
    /// The player's odds of coming to none.
    pub unfinished: f64,
}

pub fn odds(net: &Net, player: Id<Player>, limits: &Context) -> Result<AllOdds, Stop> {
    let mut budget = Budget::new(limits);
    let game = build(net, player, rivals::FEWEST_ENTRANTS, &mut budget)?;
    Ok(odds_in(net, &game, &mut budget)?)
}

fn odds_in(net: &Net, game: &Game, budget: &mut Budget) -> Result<AllOdds, Limit> {
    let fates = PlayersChain::new(game, net.endings.len(), budget)?.fates(budget)?;
    let (components, mut is_possible) = (Components::of(game), vec![false; net.endings.len()]);
    for node in &game.nodes {
        if let Kind::End(ending) = node.kind {
            is_possible[ending.index()] = true;
        }
    }
    let (forced, has_choices) = (certain::plainly_forced(game), game.has_choices());
    let mut solver = Solver::new(game, &components);
    let mut value = |ending, objective| {
        let value = solver.solve(ending, objective, budget)?;
        let is_certain = value > 1.0 - 1e3 * ACCURACY
            && match objective {
                Objective::Best => certain::can_force(game, &components, ending, budget)?,
                Objective::Worst => certain::is_inevitable(game, &components, ending, budget)?,
            };
        Ok::<_, Limit>(if is_certain { 1.0 } else { value.clamp(0.0, BELOW_ONE) })
    };
    let of_ending = |(ending, &Fate { probability, mean_steps }): (Id<Goal>, _)| {
        let (mut best, mut worst_playing_on) = (probability, probability);
        if has_choices && is_possible[ending.index()] {
            best = match forced.binary_search(&ending) {
                Ok(_) => 1.0,
                // What is possible stays so, even if its odds are too small for a number to hold.
                Err(_) => value(ending, Objective::Best)?.max(f64::MIN_POSITIVE),
            };
            let is_avoidable = forced.iter().any(|&other| other != ending);
            worst_playing_on = if is_avoidable { 0.0 } else { value(ending, Objective::Worst)? };
        }
        // Where time stands still without a turn, the worst that a player can do is to take none.
        let worst =
            if net.turns { at_once(game, ending).min(worst_playing_on) } else { worst_playing_on };
        // The three are solved separately, so rounding may put the player's just outside the
        // others. Whether it is 0 or 1 is known exactly.
        let within = probability.max(worst).min(best.max(worst));
        let is_rounding = (within - probability).abs() < ACCURACY && probability.fract() > 0.0;
        let probability = if is_rounding { within } else { probability };
        Ok(Odds { probability, mean_steps, best, worst, worst_playing_on })
    };
    let endings = net.endings.ids().zip(&fates).map(of_ending).collect::<Result<_, Limit>>()?;
    Ok(AllOdds { endings, unfinished: fates[net.endings.len()].probability })
}

/// The odds that the story ends so before its first step.
fn at_once(game: &Game, ending: Id<Goal>) -> f64 {
    let openings = game.edges_from(START);
    let ended = || openings.iter().filter(|it| game.is_end(it.to, ending));
    match ended().count() == openings.len() {
        true => 1.0,
        false => ended().fold(0.0, |sum, it| sum + it.p).min(BELOW_ONE),
    }
}
