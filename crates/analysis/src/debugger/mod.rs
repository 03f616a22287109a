//! The core of `play`: one play that can be questioned, rewound and carried over to an edited plot.
//!
//! It starts no thread. A [`Session`] goes on a slice at a time, and a [`Survey`] is a job for the
//! caller to run where it likes. The terminal works on these directly, and `api::debugger` offers
//! them by name.

mod ahead;
mod arrivals;
mod directing;
mod log;
mod node;
mod outlook;
mod reload;
mod rewind;
mod session;
mod why;

pub use ahead::{Due, Forcing};
pub use arrivals::Arrivals;
pub use log::{Entry, Log, Voice};
pub use node::Node;
pub use outlook::{Chances, Finding, Hint, Loss, Lost, Outlook, Prospect, Survey};
pub use session::{Note, Session, Status, Target};
