//! Counts every reachable state, with no reduction.

use super::{Budget, Canon, Limits, StateId, Stop, Store, Successors};
use crate::net::Net;
use crate::step::{State, View};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    pub states: usize,
    /// Ways that a step can go, but for those in which nothing fires and nothing changes.
    pub edges: u64,
    pub max_in_container: i64,
    pub max_in_state: i64,
    /// Whether some state has no edge, though the story has not ended.
    pub deadlock: bool,
    /// If the count was cut short, the figures are those of the states that were visited.
    pub stopped: Option<Stop>,
}

pub fn count_states(net: &Net, limits: &Limits) -> Census {
    let (mut census, mut store) = (Census::default(), Store::new(net));
    census.stopped = visit(net, &mut store, &mut Budget::new(limits), &mut census).err();
    Census { states: store.len(), ..census }
}

fn visit(
    net: &Net,
    store: &mut Store,
    budget: &mut Budget,
    census: &mut Census,
) -> Result<(), Stop> {
    let (canon, mut successors, room) = (Canon::new(net), Successors::new(net), budget.clone());
    let (mut state, mut id) = (State::default(), store.insert(&canon.start(), &room)?);
    while id < store.len() as StateId {
        store.fetch(id, &mut state);
        let held = net
            .containers
            .iter()
            .map(|it| it.kinds.iter().map(|kind| state.cells[kind.index()]).sum());
        let (most, all) = held.fold((0, 0), |(most, all), held: i64| (held.max(most), all + held));
        census.max_in_container = census.max_in_container.max(most);
        census.max_in_state = census.max_in_state.max(all);
        if net.bare_net || (View { net, state: &state }).ending().is_none() {
            let before = census.edges;
            successors.each(&state, budget, |next| {
                canon.apply(next.state);
                let to = store.insert(next.state, &room)?;
                census.edges += u64::from(to != id || !next.outcome.fired.is_empty());
                Ok(())
            })?;
            census.deadlock |= census.edges == before;
        }
        id += 1;
    }
    Ok(())
}
