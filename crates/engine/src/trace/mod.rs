//! Traces: a recorded play, with the player's moves, the luck, and what came of them.
//!
//! A [`Trace`] is read and written by names, and holds its luck itself, so it outlasts both an edit
//! that reorders the plot and a release that draws differently. A [`Playback`] plays one again, and
//! lets a person take over at any point. A scenario is a trace that need not list everything.

mod names;
mod playback;
#[cfg(test)]
mod properties;
mod read;
mod record;
mod script;
mod verify;
mod write;

pub use names::owner;
pub use playback::{Beat, Playback};
pub use read::TraceFile;
pub use verify::{Difference, Verifier};
pub use write::Paths;

use petriplot_syntax::plot::{Clock, Length, MAX_STEPS, Step};
use petriplot_syntax::source::Span;

use crate::net::{Chance, Conflict, Goal, Id, Net, Rule, Variable, Will};
use crate::step::{Drawn, Opening, Taken};

/// The newest version of the format.
const VERSION: i64 = 2;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// What the play shows, for the reader.
    pub label: Option<String>,
    /// The save that the play goes on from, for a net that was not loaded with it.
    pub save: Option<String>,
    /// Decides the luck that is not listed.
    pub seed: u64,
    /// Before this step all luck is listed: see [`crate::step::Script::until`].
    pub listed_until: Step,
    /// From `listed_until` up to this step, a director's `<end>` move is made as soon as it can be,
    /// as it is with no manager.
    pub unmanaged_until: Step,
    /// The step at which the play stops, if no ending stops it sooner.
    pub until: Option<Step>,
    /// Luck before step 0.
    pub opening: Vec<Taken>,
    /// In the order of time.
    pub moves: Vec<Move>,
    pub expected: Vec<Expected>,
    /// Whether everything that happens must be listed, as in a trace but not in a scenario.
    pub is_whole: bool,
}

impl Trace {
    /// What happens before step 0.
    pub fn open(&self, net: &Net) -> Opening {
        match self.is_whole || self.listed_until > 0 {
            true => Opening::listed(net, &self.opening),
            false => Opening::drawn(net, self.seed, &self.opening),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub step: Step,
    pub act: Act,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Want(Id<Will>),
    Withdraw(Id<Will>),
    /// The pick for the next `ask` that offers this rule.
    Answer(Id<Rule>),
    /// The game gives a variable this value, between two steps. Instant rules may fire on that.
    Set(Id<Variable>, i64),
    /// Luck as it was drawn.
    Drew(Luck),
    /// Luck that the author forces.
    Force(Luck),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Luck {
    /// A wait that is drawn once, and its length.
    Wait(Drawn, Step),
    /// A wait that is drawn in each step is over in this one.
    Redrawn(Drawn),
    Chance(Id<Chance>, bool),
    Wins(Id<Conflict>, Id<Rule>),
    /// The rule has the next turn.
    Turn(Id<Rule>),
    /// The rule wins all its conflicts, and has the first turn.
    Prevails(Id<Rule>),
    Takes(Taken),
}

#[derive(Clone, Copy, Debug)]
pub struct Expected {
    pub event: Event,
    /// None for any time.
    pub step: Option<Step>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Fires(Id<Rule>),
    NeverFires(Id<Rule>),
    Ends(Id<Goal>),
}

/// A step as the player knows it: by the clock, or else by the count of turns.
pub fn moment(clock: Clock, turns: bool, step: Step) -> String {
    if turns { format!("turn {}", step + 1) } else { clock.time(step) }
}

impl Net {
    pub fn moment(&self, step: Step) -> String {
        moment(self.clock, self.turns, step)
    }

    /// The step of a time, or of a duration since the start. The error is worded to follow its text.
    pub fn step_at(&self, time: Length) -> Result<Step, String> {
        match self.clock.steps(time) {
            Some(step @ 0..=MAX_STEPS) => Ok(step),
            Some(_) => Err(format!("is more than {MAX_STEPS} steps away")),
            None => Err(format!("is before the clock starts, at {}", self.clock.time(0))),
        }
    }
}
