//! Who plays in `simulate` and `compare`, and how often.

use petriplot_engine::net::{Id, Net, Player};

use super::Error;
use super::names::find;
use crate::host::Context;
use crate::simulate::{Experiment, USUAL_MAX_STEPS};

const USUAL_RUNS: u64 = 100_000;
/// For each player at each setting. A plot whose runs are long gets fewer, to stay near this.
const USUAL_FIRINGS: u64 = 100_000_000;

/// Each once, in the order given. With no name, it is `explorer`.
pub fn players(net: &Net, names: &[String], all: bool) -> Result<Vec<Id<Player>>, Error> {
    if all {
        return Ok(net.players.ids().collect());
    } else if names.is_empty() {
        return Ok(vec![find(&net.players, "player", Player::EXPLORER)?]);
    }
    let mut players = Vec::new();
    for name in names {
        let player = find(&net.players, "player", name.trim())?;
        players.extend((!players.contains(&player)).then_some(player));
    }
    Ok(players)
}

/// One that counts every run.
pub fn experiment(
    net: &Net,
    player: Id<Player>,
    seed: u64,
    max_steps: Option<u32>,
) -> Experiment<'_> {
    let max_steps = max_steps.map_or(USUAL_MAX_STEPS, Into::into);
    Experiment { seed, max_steps, ..Experiment::new(net, player) }
}

pub fn validate_runs(runs: Option<u64>, most: u64) -> Result<(), Error> {
    match runs {
        Some(runs) if !(1..=most).contains(&runs) => {
            Err(Error::Options(format!("expected from 1 to {most} runs, not {runs}")))
        }
        _ => Ok(()),
    }
}

/// How many runs each experiment gets, if the caller does not say.
pub fn usual_runs<'a>(
    experiments: impl IntoIterator<Item = &'a Experiment<'a>>,
    context: &Context,
) -> u64 {
    let afford = |most, it: &Experiment| it.affordable_runs(most, USUAL_FIRINGS, context);
    experiments.into_iter().fold(USUAL_RUNS, afford)
}
