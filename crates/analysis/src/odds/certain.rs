//! Tells which odds are exactly 1 from the game's graph alone, since no number can tell 1 from
//! 1 − 10⁻³⁰. This is the qualitative analysis of probabilistic model checkers: Prob1E and Prob1A.

use petriplot_engine::net::{Goal, Id};

use super::components::Components;
use super::game::{Game, Kind, NodeId, START};
use crate::explore::{Budget, Limit};

/// The endings to which the player can steer with no luck but waiting. One pass finds them all,
/// though not every ending that can be forced.
pub fn plainly_forced(game: &Game) -> Vec<Id<Goal>> {
    let (mut is_found, mut open, mut endings) =
        (vec![false; game.nodes.len()], vec![START], vec![]);
    while let Some(node) = open.pop() {
        match game.nodes[node as usize].kind {
            Kind::End(ending) => endings.push(ending),
            Kind::Races(_) => {}
            Kind::Choice => {
                for lottery in game.lotteries(node) {
                    let mut away = game.edges(lottery).iter().filter(|edge| edge.to != node);
                    if let (Some(edge), None) = (away.next(), away.next())
                        && !std::mem::replace(&mut is_found[edge.to as usize], true)
                    {
                        open.push(edge.to);
                    }
                }
            }
        }
    }
    endings.sort_unstable();
    endings.dedup();
    endings
}

#[derive(Clone, Copy, PartialEq)]
enum Sure {
    No,
    Perhaps,
    Yes,
}

/// Whether some player comes to the ending with probability 1.
pub fn can_force(
    game: &Game,
    components: &Components,
    ending: Id<Goal>,
    budget: &mut Budget,
) -> Result<bool, Limit> {
    let mut sure = vec![Sure::No; game.nodes.len()];
    for nodes in components.iter() {
        if let Kind::End(end) = game.nodes[nodes[0] as usize].kind {
            sure[nodes[0] as usize] = if end == ending { Sure::Yes } else { Sure::No };
            continue;
        }
        nodes.iter().for_each(|&node| sure[node as usize] = Sure::Perhaps);
        loop {
            rule_out_the_unsafe(game, nodes, &mut sure, budget)?;
            resolve(nodes, &mut sure, Sure::Yes, budget, |node, sure| {
                let is = |to: NodeId| sure[to as usize];
                game.has_decision(node, |to| is(to) != Sure::No, |to| is(to) == Sure::Yes)
            })?;
            if nodes.iter().all(|&node| sure[node as usize] != Sure::Perhaps) {
                break;
            }
            // The rest can only go round, and the others may have counted on them.
            for &node in nodes {
                let it = &mut sure[node as usize];
                *it = if *it == Sure::Yes { Sure::Perhaps } else { Sure::No };
            }
        }
    }
    Ok(sure[START as usize] == Sure::Yes)
}

/// Whether every player comes to the ending with probability 1: no play stops elsewhere, and there
/// is no loop in which the player can stay for ever.
pub fn is_inevitable(
    game: &Game,
    components: &Components,
    ending: Id<Goal>,
    budget: &mut Budget,
) -> Result<bool, Limit> {
    let mut stays = vec![Sure::No; game.nodes.len()];
    for nodes in components.iter() {
        if game.lotteries(nodes[0]).is_empty() && !game.is_end(nodes[0], ending) {
            return Ok(false);
        }
        nodes.iter().for_each(|&node| stays[node as usize] = Sure::Perhaps);
        rule_out_the_unsafe(game, nodes, &mut stays, budget)?;
        if nodes.iter().any(|&node| stays[node as usize] != Sure::No) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Rules out the nodes at which every decision may lead to one that is ruled out.
fn rule_out_the_unsafe(
    game: &Game,
    nodes: &[NodeId],
    sure: &mut [Sure],
    budget: &mut Budget,
) -> Result<(), Limit> {
    resolve(nodes, sure, Sure::No, budget, |node, sure| {
        !game.has_decision(node, |to| sure[to as usize] != Sure::No, |_| true)
    })
}

/// Gives the `answer` to the open nodes for which the test holds, until there are no more.
fn resolve(
    nodes: &[NodeId],
    sure: &mut [Sure],
    answer: Sure,
    budget: &mut Budget,
    holds: impl Fn(NodeId, &[Sure]) -> bool,
) -> Result<(), Limit> {
    let mut open: Vec<_> =
        nodes.iter().copied().filter(|&node| sure[node as usize] == Sure::Perhaps).collect();
    loop {
        let before = open.len();
        budget.spend(before)?;
        // Sweeping to and fro carries an answer along a chain, whichever way that runs.
        open.reverse();
        open.retain(|&node| {
            let holds = holds(node, sure);
            sure[node as usize] = if holds { answer } else { Sure::Perhaps };
            !holds
        });
        if open.len() == before {
            return Ok(());
        }
    }
}
