//! The semantics of a plot: one step of a story, which every command runs.
//!
//! [`Scheduler::step`] leaves all that the plot does not decide to some [`Choices`]. A [`Sampler`]
//! draws them from a seed or follows a [`Script`]; `explore` tries them all. A [`Run`] strings
//! sampled steps together, and jumps over those in which nothing can happen.

mod agenda;
mod bind;
mod body;
mod choices;
mod cut_off;
mod explorer;
mod fast_simulator;
mod forecast;
mod halt;
mod holds;
mod instants;
mod legal;
mod luck;
mod opening;
mod outline;
#[cfg(test)]
mod properties;
mod run;
mod sampler;
mod scheduler;
mod script;
mod state;
mod ways;

pub use body::unmet_require;
pub use choices::{Choices, Contender, Draws, Known, OnlyTokens, Picks};
pub use cut_off::earliest_cut;
pub use fast_simulator::{Close, FastSimulator, Firings, Midway};
pub use halt::Halt;
pub use holds::View;
pub use legal::{Guarded, Legal};
pub use luck::{Key, run_seed};
pub use opening::Opening;
pub use outline::Outlines;
pub use run::{Progress, Run};
pub use sampler::{Sampler, Wills};
pub use scheduler::{Outcome, Scheduler};
pub use script::{Cue, Drawn, Script};
pub use state::{Cohort, State};
pub use ways::{Taken, ln_choose};
