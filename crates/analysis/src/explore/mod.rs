//! Explicit-state exploration: the states of a plot, and the steps between them.
//!
//! [`Successors`] lists the distinct outcomes of a step. A [`Canonicaliser`] forgets
//! what no test can tell, so that there are finitely many states, and a [`Store`] numbers them.
//! One breadth-first `Search` fills a store, both for a count and for a [`Graph`].

mod budget;
mod canon;
mod count;
mod expire_waits;
mod graph;
mod growth;
mod inputs;
mod linked;
mod masks;
mod move_log;
mod openings;
mod packing;
mod partial_step;
#[cfg(test)]
mod properties;
mod rows;
mod search;
mod store;
mod successors;
mod take_memo;
mod totals;
mod trail;
mod tries;

pub use budget::{Budget, Limit, Stop};
pub use canon::Canonicaliser;
pub use count::{StateCount, count_states};
pub use expire_waits::expire_waits;
pub use graph::{Graph, Watcher};
pub use growth::{WORK_FOR_A_GLANCE, unbounded, unbounded_at_a_glance};
pub use linked::linked_to;
pub use openings::{Openings, Start, openings};
pub use store::{StateId, Store};
pub use successors::{Successor, Successors};
pub use take_memo::TakeMemo;
pub use totals::{Crowding, Totals};
pub use trail::Trail;
