//! What happens before step 0: the instant rules that are ready fire.

use super::{Halt, OnlyTokens, Outcome, Scheduler, State};
use crate::net::Net;

/// The same in every story, whatever its seed.
pub struct Opening {
    pub state: State,
    pub outcome: Outcome,
    /// A plot with one is refused when it is loaded.
    pub halt: Option<Halt>,
}

impl Opening {
    pub fn of(net: &Net) -> Self {
        Self::at(net, State::declared(net))
    }

    /// The same for a state that no step has led to, such as a save's.
    pub fn at(net: &Net, mut state: State) -> Self {
        let mut scheduler = Scheduler::default();
        // Instant rules test no luck, and here they take their tokens in the first way.
        let halt = scheduler.fire_instants(net, &mut state, &mut OnlyTokens(|_| 0)).err();
        Self { state, outcome: scheduler.outcome, halt }
    }
}
