//! Counts every reachable state, with no reduction.

use super::search::{Listener, Search};
use super::{Budget, Canon, Limit, Limits, StateId, Stop, Store, Tally};
use crate::net::{Id, Net, Rule};
use crate::step::View;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    pub states: usize,
    pub tally: Tally,
    /// If the count was cut short, the figures are those of the states that were visited.
    pub stopped: Option<Stop>,
}

pub fn count_states(net: &Net, limits: &Limits) -> Census {
    let (canon, mut store, mut budget) = (Canon::new(net), Store::new(net), Budget::new(limits));
    let started = store.insert(&canon.start(), &budget).map_err(Stop::from);
    let mut search =
        Search::new(net, &canon, &mut store, Deaf, &mut budget).past_endings(net.bare_net);
    let stopped = started.and_then(|_| search.run(0..StateId::MAX)).err();
    Census { tally: search.tally, states: store.len(), stopped }
}

/// The search's own tally is all that a count needs.
pub(super) struct Deaf;

impl Listener for Deaf {
    const LISTENS: bool = false;

    fn begin(&mut self, _: StateId, _: View) {}

    fn step(&mut self, _: StateId, _: u32, _: &[Id<Rule>]) -> Result<(), Limit> {
        Ok(())
    }

    fn end(&mut self) -> Result<(), Limit> {
        Ok(())
    }

    fn bytes(&self, _: usize, _: usize) -> usize {
        0
    }
}
