//! Verbrugge and Zhang's two ways to make a search smaller: leave out what is useless, and try
//! only the winning set. Both give a copy of the net with the same ids and cells, so any search
//! can run on it. The copy keeps the verdict on an ending, and the length of the shortest way there.

mod order;
mod paths;
#[cfg(test)]
mod properties;
mod useful;
mod winning;

pub use useful::Useful;

use crate::explore::Budget;
use crate::net::{Goal, Id, Net};
use crate::step::State;

/// Following every path through every body may take this many ticks, or else it is given up.
const MAX_WORK: u64 = 10_000_000;

pub struct Pruned {
    pub net: Net,
    /// What is left in it. The rules are the winning set.
    pub kept: Useful,
    /// Whether commands were judged by what they achieve, and not only by what they touch.
    pub is_weighed: bool,
}

/// For plays towards `ending` from `start`, or from any state that follows it.
pub fn towards(net: &Net, start: &State, ending: Id<Goal>, budget: &Budget) -> Pruned {
    let mut kept = Useful::for_endings(net);
    let mut net = kept.slice(net.clone());
    let mut budget = budget.ration(MAX_WORK, budget.memory());
    let is_weighed = winning::restrict(&mut net, &kept, start, ending, &mut budget).is_some();
    if is_weighed {
        kept = Useful::for_endings(&net);
        net = kept.slice(net);
    }
    Pruned { net, kept, is_weighed }
}
