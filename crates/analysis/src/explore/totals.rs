//! The figures that a search keeps of the states that it has expanded.

use petriplot_engine::net::{Container, Net};
use petriplot_engine::step::State;

/// How many tokens there are in the fullest container, and in all together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Crowding {
    pub in_container: i64,
    pub in_state: i64,
}

impl Crowding {
    pub fn of(net: &Net, state: &State) -> Self {
        let held = |it: &Container| it.kinds.iter().map(|kind| state.cells[kind.index()]).sum();
        let each = net.containers.iter().map(held);
        each.map(|held| Self { in_container: held, in_state: held })
            .fold(Self::default(), Self::beside)
    }

    /// Of two parts of one state.
    #[inline(always)]
    pub fn beside(self, other: Self) -> Self {
        Self {
            in_container: self.in_container.max(other.in_container),
            in_state: self.in_state + other.in_state,
        }
    }
}

/// Totals over some states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Ways that a step can go, but for those in which nothing fires and nothing changes.
    pub edges: u64,
    /// Each figure is the greatest in any state.
    pub most: Crowding,
    /// Whether some state has no edge, though the story has not ended.
    pub deadlock: bool,
}

impl Totals {
    #[inline(always)]
    pub fn of_state(crowding: Crowding, edges: u64, has_ended: bool) -> Self {
        Self { edges, most: crowding, deadlock: edges == 0 && !has_ended }
    }

    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        self.edges += other.edges;
        self.most.in_container = self.most.in_container.max(other.most.in_container);
        self.most.in_state = self.most.in_state.max(other.most.in_state);
        self.deadlock |= other.deadlock;
    }
}
