//! Proofs on abstractions: smaller plots that have all the real one's plays, and more.
//!
//! An abstraction tracks some of the tokens, variables and ages, and lets every other test go either
//! way. Ages are clocks in a zone, so a search goes from event to event whatever the clock's step.
//! A number is an interval, and often only its upper or its lower bound, so a state with more gold
//! subsumes those with less. Tracking less can only add plays, so no choice of what to track can
//! make a proof wrong.

mod branch;
mod compiled;
mod cover;
mod firing;
mod flaws;
mod game;
mod groups;
mod guard;
mod hitting_set;
mod invariant;
mod liveness;
mod precision;
#[cfg(test)]
mod properties;
mod reach;
mod refine;
mod refiner;
mod routine;
mod step;
mod timing;
mod valuation;
mod zone;

use petriplot_engine::net::{Cell, Net};
use petriplot_engine::step::{Known, State, View};

use self::compiled::Abstraction;
pub use self::groups::Groups;
use self::groups::Sort;
pub use self::invariant::{Invariant, merged};
pub use self::liveness::Liveness;
pub use self::precision::Precision;
pub use self::refine::Refinement;
pub use self::routine::Routine;
use super::Method;
use super::search::Position;

/// A game that has just set a variable can leave an instant rule ready, as no play does. No proof
/// holds from there.
pub fn is_amid_instants(net: &Net, state: &State) -> bool {
    net.instants.iter().any(|&rule| View { net, state }.is_due(&net.rules[rule], &mut Known))
}

/// How far a proof has come.
pub enum Verdict {
    Proved(Method),
    /// A real play, which ends here, speaks against it.
    Refuted(Position),
    /// More work may settle it.
    Open,
    Hopeless,
}

/// What the abstraction of a proof tracked, and how many states it had.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tracked {
    /// Kinds, variables and firing counts.
    pub cells: Vec<Cell>,
    /// Whether ages or the clock had a part in it.
    pub is_timed: bool,
    pub states: usize,
    /// For a proof that no play comes to a goal, so that an explanation can make it again, and
    /// the ticks that its last search took.
    pub(super) precision: Precision,
    pub(super) work: u64,
}

impl Tracked {
    fn add(&mut self, other: Self) {
        self.cells.extend(other.cells);
        self.is_timed |= other.is_timed;
        self.states += other.states;
    }

    fn of(of: &Abstraction, states: usize) -> Self {
        let is_named = |&cell: &Cell| {
            of.bears_on(cell) && !matches!(of.groups.sort(cell), Sort::Bag | Sort::Clock)
        };
        let cells = (0..of.groups.of.len()).filter(is_named).collect();
        let is_timed = of.tracks.iter().any(|it| it.clock.is_some());
        Self { cells, is_timed, states, ..Self::default() }
    }
}
