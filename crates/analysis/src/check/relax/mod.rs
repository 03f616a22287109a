//! The delete relaxation: the plot with nothing ever used up, so that whatever has held once holds
//! for ever.
//!
//! Every play is a play of that too, so what it cannot reach no play can, and no play is sooner.
//! Its way to a goal, the relaxed plan, is also a good guess at what to do next.

mod build;
mod heuristic;
mod landmarks;
mod plan;
mod situation;
mod windows;

pub use heuristic::Heuristic;
pub use landmarks::Landmarks;
pub use plan::{Estimate, FIRING, Plan};
pub use situation::{Situation, sure_in};

use std::collections::BTreeMap;

use petriplot_engine::net::{Cell, Net, Pattern};
use petriplot_syntax::plot::{Expression, Interval, Step};

use super::model::{Bound, Claim};
use super::{Question, Want};

type NodeId = usize;

/// A graph of what needs what. A node's time is the first step at whose start it can hold.
pub struct Relaxation<'a> {
    net: &'a Net,
    nodes: Vec<Node>,
    /// For each rule, the node for its having fired.
    fired: Vec<NodeId>,
    /// For a rule that fires by itself when its time comes, the node for what keeps it from that.
    averted: Vec<Option<NodeId>>,
    /// For each question in order, [`super::model::Model::goal`] and its node. An action has none.
    goals: Vec<(Question, Claim, NodeId)>,
    /// For the node of an ending, how many of its inputs are its own tests. Those come first.
    own_tests: BTreeMap<NodeId, usize>,
    /// For each ending that the clock alone brings about, the times that it waits for.
    curfews: Vec<Vec<Pattern>>,
    /// By rule, whether it is proved to fire in no play.
    pub is_dead: Vec<bool>,
    /// For some nodes, the only times at which they can come to hold in a play from the start.
    windows: BTreeMap<NodeId, Vec<Interval>>,
}

struct Node {
    role: Role,
    /// Set if it is a firing, or a point in one.
    action: Option<Want>,
    inputs: Vec<Link>,
    outputs: Vec<Link>,
}

/// All but the first need just one input. The last three may also hold from the start.
enum Role {
    /// Needs all its inputs before any of these times is reached.
    All(Vec<Pattern>),
    Any,
    Within(Bound),
    Aged(Pattern, bool),
    Opaque(Expression<Cell>, bool),
}

#[derive(Clone, Copy)]
struct Link {
    /// The other end.
    node: NodeId,
    delay: Step,
    /// Whether it is a `<when>`'s condition. That can be met earlier in the same step, which a
    /// proof has to allow for and a guess does better to ignore.
    is_condition: bool,
    push: Push,
}

/// How far an action moves the sum that a node tests.
#[derive(Clone, Copy)]
enum Push {
    Enough,
    By {
        up: i64,
        down: i64,
    },
    /// The same, for a sum that can overshoot its range and be brought back.
    Around {
        up: i64,
        down: i64,
    },
    To {
        cell: Cell,
        factor: i64,
        value: i64,
    },
}

impl Push {
    /// How much of `gap` it can close.
    fn towards(self, gap: i64, from: &impl Situation) -> i64 {
        match self {
            Self::Enough => i64::MAX,
            Self::By { up, down } | Self::Around { up, down } => {
                if gap > 0 {
                    up
                } else {
                    down
                }
            }
            Self::To { cell, factor, value } => from.value(cell).map_or(i64::MAX, |was| {
                value.saturating_sub(was).saturating_mul(factor * gap.signum())
            }),
        }
    }
}
