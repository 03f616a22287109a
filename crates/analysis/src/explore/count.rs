//! Counts every reachable state, with no reduction.

use petriplot_engine::net::{Container, Id, Net, Rule};
use petriplot_engine::step::View;

use super::search::{Listener, Search};
use super::{
    Budget, Canonicaliser, Limit, Openings, Start, StateId, Stop, Store, Totals, WORK_FOR_A_GLANCE,
    openings, unbounded,
};
use crate::host::Context;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StateCount {
    pub states: usize,
    pub tally: Totals,
    /// If the count was cut short, the figures are those of the states that were visited.
    pub stopped: Option<Stop>,
    /// Containers that are proved to grow without bound, which also cuts the count short.
    pub unbounded: Vec<Id<Container>>,
}

impl StateCount {
    pub fn is_complete(&self) -> bool {
        self.stopped.is_none() && self.unbounded.is_empty()
    }
}

/// The count looks for a proof that the net is unbounded after this many states, and again each
/// time they have grown by [`GROWTH`]. The proof gets one tick for every [`STATES_PER_TICK`] states.
const FIRST_ROUND: StateId = 256;
const GROWTH: StateId = 16;
const STATES_PER_TICK: u64 = 64;

pub fn count_states(net: &Net, limits: &Context) -> StateCount {
    let (canon, mut store, mut budget) =
        (Canonicaliser::new(net), Store::new(net), Budget::new(limits));
    let (Openings { mut ways, stopped, .. }, proving) =
        (openings(net, &mut budget), budget.clone());
    let stored = ways.iter_mut().try_for_each(|way| {
        canon.apply(&mut way.state);
        store.insert(&way.state, &budget).map(drop)
    });
    let mut stopped = stopped.or(stored.err().map(Stop::from));
    let mut search =
        Search::new(net, &canon, &mut store, NoListener, &mut budget).past_endings(net.bare_net);
    let (mut end, mut growing, mut tried) = (FIRST_ROUND, Vec::new(), 0);
    while stopped.is_none() && growing.is_empty() {
        stopped = search.run(search.expanded()..end).err();
        if stopped.is_none() && search.expanded() < end {
            break;
        }
        let work = WORK_FOR_A_GLANCE.max(u64::from(search.expanded()) / STATES_PER_TICK);
        if std::mem::replace(&mut tried, work) < work {
            let ration = || proving.ration(work / ways.len() as u64, proving.memory());
            let each = |way: &Start| unbounded(net, &canon, &way.state, !net.bare_net, ration());
            growing = ways.iter().map(each).find(|it| !it.is_empty()).unwrap_or_default();
        }
        end = end.saturating_mul(GROWTH);
    }
    let stopped = stopped.filter(|_| growing.is_empty());
    StateCount { tally: search.tally, states: store.len(), stopped, unbounded: growing }
}

/// A listener that ignores all. The search's own totals are all that a count needs.
pub(super) struct NoListener;

impl Listener for NoListener {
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
