//! Simulated players.

use petriplot_syntax::plot::{Clock, Length};

use super::{Goal, Id, Origin, Test};

#[derive(Clone, Debug)]
pub struct Player {
    pub origin: Origin,
    /// The habits that the author wrote.
    pub written: Habits,
    /// The ending that it plans to reach. A [`crate::step::Run`] plays only its habits.
    pub aims: Option<Id<Goal>>,
    pub skill: Skill,
}

/// How well a player who aims carries its plans out. The default is flawless.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Skill {
    /// How likely it is to do something else in place of each action.
    pub slips: f64,
    /// The milliseconds from when an action can be done until it does it.
    pub reaction: i64,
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

impl Skill {
    /// A duration as a [`Self::reaction`].
    pub fn milliseconds(clock: Clock, length: Length) -> i64 {
        (clock.ticks(length) / 1000).clamp(0, (1_i64 << 53).into()) as i64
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
