//! Simulated players.

use std::sync::OnceLock;

use super::{Goal, Id, Origin, Test};

#[derive(Clone, Debug)]
pub struct Player {
    pub origin: Origin,
    /// The habits that the author wrote. [`crate::step::habits`] gives those that it plays by.
    pub written: Habits,
    /// The ending that it is trained to reach.
    pub aims: Option<Id<Goal>>,
    /// The habits that training gave. They are worked out when first needed.
    pub practised: OnceLock<Habits>,
}

/// A simulated player's policy. Unless it has a pace, it depends on the state alone.
#[derive(Clone, Debug)]
pub struct Habits {
    /// By will. The first whose tests hold applies; with none, the will is off.
    pub wants: Vec<Vec<Want>>,
    /// By rule: its weight, above 0, when the player is asked to pick a rule.
    pub likes: Vec<f64>,
    /// For a player who explores, the milliseconds from one action to the next. Its wants are then
    /// weights, and it prefers what it has not done.
    pub pace: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Want {
    /// They use no will and no luck.
    pub tests: Vec<Test>,
    /// How likely the will is to be on in a step. In a plot of turns, or with a pace, its weight.
    pub p: f64,
}

impl Player {
    /// The name of the one who plays unless another is asked for. It is built in, unless the plot
    /// declares it.
    pub const EXPLORER: &str = "explorer";

    /// The built-in one who wants nothing.
    pub fn idle() -> Id<Self> {
        Id::new(0)
    }

    /// The built-in one who wants everything alike.
    pub fn random() -> Id<Self> {
        Id::new(1)
    }
}

impl Habits {
    /// How much the built-in `random` and `explorer` want each will.
    pub const USUAL_WANT: f64 = 0.1;

    /// Whether what the player does depends on the state.
    pub fn reads_state(&self) -> bool {
        self.pace.is_some() || self.tests().next().is_some()
    }

    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.wants.iter().flatten().flat_map(|want| &want.tests)
    }
}
