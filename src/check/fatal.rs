//! The points of no return: what leads from a state that can still end into one that cannot.

use std::collections::BTreeSet;

use super::Fatal;
use super::exhaustive::Sightings;
use crate::explore::{Budget, Graph, StateId, Stop, Successors};
use crate::step::State;

/// The graph has every reachable state. It gains some that only doing nothing would reach, where
/// the plot does not allow that.
pub fn points_of_no_return(
    graph: &mut Graph,
    sightings: &mut Sightings,
    budget: &mut Budget,
) -> Result<Fatal, Stop> {
    let (hopeful, room) = (sightings.hopeful(graph), budget.clone());
    let (mut successors, mut state, mut idle) =
        (Successors::new(graph.net), State::default(), State::default());
    // For each step into a dead end: where it would have led with nothing firing, and what fired.
    let mut suspects = BTreeSet::new();
    let is_dead = |id: StateId| !hopeful[id as usize];
    for from in 0..graph.expanded() {
        if is_dead(from) || !graph.edges(from).iter().any(|edge| is_dead(edge.to)) {
            continue;
        }
        graph.store.fetch(from, &mut state);
        successors.each(&state, budget, |next| {
            graph.canon.apply(next.state);
            if is_dead(graph.store.insert(next.state, &room)?) {
                idle.clone_from(next.ripe);
                idle.now += 1;
                graph.canon.apply(&mut idle);
                let idle = graph.store.insert(&idle, &room)?;
                suspects.insert((idle, None));
                suspects.extend(next.outcome.fired.iter().map(|&rule| (idle, Some(rule))));
            }
            Ok(room.allow(graph.store.len(), graph.bytes() + suspects.len() * 32)?)
        })?;
    }
    graph.expand(StateId::MAX, budget, sightings)?;
    let hopeful = sightings.hopeful(graph);
    let (avoidable, doomed): (Vec<_>, Vec<_>) =
        suspects.into_iter().partition(|&(idle, _)| hopeful[idle as usize]);
    let actions: BTreeSet<_> = avoidable.into_iter().filter_map(|(_, rule)| rule).collect();
    Ok(Fatal { actions: actions.into_iter().collect(), wait: !doomed.is_empty() })
}
