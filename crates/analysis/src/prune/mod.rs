//! Verbrugge and Zhang's two ways to make a search smaller: slice away what is useless, and try
//! only the *winning set*, the commands that can be on a shortest way to the ending. Both give a
//! copy of the net with the same ids and cells, so any search can run on it. The copy keeps the
//! verdict on an ending, and the length of the shortest way there.

mod order;
mod paths;
#[cfg(test)]
mod properties;
mod useful;
mod winning;

pub use useful::Useful;

use petriplot_engine::net::{Goal, Id, Net};
use petriplot_engine::step::State;

use crate::explore::Budget;

/// The most ticks that following every path through every body is worth.
pub const MAX_WORK: u64 = 10_000_000;

pub struct Pruned {
    pub net: Net,
    /// What is left in it. The rules are the winning set.
    pub kept: Useful,
    /// Whether commands were judged by what they achieve, and not only by what they touch.
    pub is_weighed: bool,
}

/// For plays towards `ending` from `start`, or from any state that follows it. Weighing the
/// commands may take all the ticks of the `budget`.
pub fn towards(net: &Net, start: &State, ending: Id<Goal>, budget: &Budget) -> Pruned {
    from_any(net, std::slice::from_ref(start), ending, budget)
}

/// The same for plays from any of `starts`, and with none given from anywhere.
pub fn from_any(net: &Net, starts: &[State], ending: Id<Goal>, budget: &Budget) -> Pruned {
    let mut kept = Useful::for_endings(net);
    let mut net = kept.slice(net.clone());
    let is_weighed =
        winning::restrict(&mut net, &kept, starts, ending, &mut budget.clone()).is_some();
    if is_weighed {
        kept = Useful::for_endings(&net);
        net = kept.slice(net);
    }
    Pruned { net, kept, is_weighed }
}
