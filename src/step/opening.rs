//! What happens before step 0: the instant rules that are ready fire.

use super::{Choices, Cohort, Contender, Draws, Halt, Outcome, Scheduler, State};
use crate::net::{Chance, Conflict, Id, Net, Rule, Watch, Will};
use crate::plot::Step;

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
        let halt = scheduler.fire_instants(net, &mut state, &mut Luckless).err();
        Self { state, outcome: scheduler.outcome, halt }
    }
}

/// Instant rules test no luck, so all that they ask is which tokens to take. It is the first way.
struct Luckless;

impl Draws for Luckless {
    fn will(&mut self, _: &Net, _: Id<Will>, _: Step) -> bool {
        false
    }

    fn chance(&mut self, _: &Net, _: Id<Chance>, _: Step) -> bool {
        false
    }

    fn has_run_out(&mut self, _: &Net, _: Watch, _: &Cohort, _: Step) -> bool {
        false
    }
}

impl Choices for Luckless {
    const BRANCHES: bool = true;

    fn next_conflict(&mut self, _: &Net, _: &[Id<Conflict>], _: Step) -> usize {
        0
    }

    fn winner(&mut self, _: &Net, _: Id<Conflict>, _: &[Contender], _: Step) -> Option<usize> {
        Some(0)
    }

    fn next_turn(
        &mut self,
        _: &Net,
        _: &[Contender],
        first: usize,
        _: &State,
        _: &Outcome,
    ) -> Result<usize, Halt> {
        Ok(first)
    }

    fn pick(&mut self, _: &Net, _: Id<Rule>, _: &[f64]) -> usize {
        0
    }
}
