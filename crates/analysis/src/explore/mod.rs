//! Explicit-state exploration: the states of a plot, and the steps between them.
//!
//! [`Successors`] runs the scheduler once for every way that a step can go. A [`Canonicaliser`] forgets
//! what no test can tell, so that there are finitely many states, and a [`Store`] numbers them.
//! One breadth-first `Search` fills a store, both for a count and for a [`Graph`].

mod budget;
mod canon;
mod count;
mod expire_waits;
mod graph;
mod growth;
mod masks;
mod openings;
mod packing;
#[cfg(test)]
mod properties;
mod rows;
mod search;
mod store;
mod successors;
mod totals;
mod trail;
mod tries;

pub use budget::{Budget, Limit, Stop};
pub use canon::Canonicaliser;
pub use count::{StateCount, count_states};
pub use expire_waits::expire_waits;
pub use graph::{Graph, Watcher};
pub use growth::{WORK_FOR_A_GLANCE, unbounded, unbounded_at_a_glance};
pub use openings::{Openings, Start, openings};
pub use store::{StateId, Store};
pub use successors::{Successor, Successors};
pub use totals::{Crowding, Totals};
pub use trail::Trail;
pub use tries::linked_to;
