//! A plot as its director sees it: plot points, and moves.

use petriplot_syntax::plot::Taste;

use super::{Goal, Id, Origin, Rule, Table, Will};

#[derive(Clone, Debug, Default)]
pub struct Drama {
    pub points: Table<Point>,
    pub moves: Table<Move>,
    /// The moves that end the story.
    pub ends: Vec<Id<Move>>,
    pub taste: Taste,
    /// By ending, the share of the stories that the author wants it to have.
    pub shares: Vec<Option<f64>>,
    pub subplots: Vec<String>,
    /// By rule, and empty if there is no point.
    pub point_of: Vec<Option<Id<Point>>>,
    /// Whether the plot is nothing but points in some order, each one turn with a will of its own.
    pub is_plain: bool,
    /// In such a plot, the endings that points bring about without a move.
    pub endings: Vec<(Id<Goal>, Order)>,
}

#[derive(Clone, Debug)]
pub struct Point {
    pub origin: Origin,
    pub rule: Id<Rule>,
    pub times: u32,
    pub after: Order,
    /// The points whose `after` names this one.
    pub followers: Vec<Id<Point>>,
    /// Locations, subplots and thoughts are numbered as they are first named.
    pub location: Option<usize>,
    pub subplot: Option<usize>,
    pub thoughts: Vec<usize>,
    pub motives: Vec<Id<Point>>,
    /// Scaled so that the points' mean is 1.
    pub importance: f64,
    /// The player's wills for it, which a hint makes likelier.
    pub wills: Vec<Id<Will>>,
}

/// Which points must have happened.
#[derive(Clone, Debug)]
pub enum Order {
    Point(Id<Point>),
    All(Vec<Order>),
    Any(Vec<Order>),
}

impl Order {
    pub fn holds(&self, has_happened: &impl Fn(Id<Point>) -> bool) -> bool {
        match self {
            Self::Point(point) => has_happened(*point),
            Self::All(parts) => parts.iter().all(|part| part.holds(has_happened)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(has_happened)),
        }
    }

    pub fn points(&self) -> Vec<Id<Point>> {
        match self {
            Self::Point(point) => vec![*point],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::points).collect(),
        }
    }
}

/// One of the director's moves. In the net it is a rule with a will of its own, which no player
/// has.
#[derive(Clone, Debug)]
pub struct Move {
    pub origin: Origin,
    pub rule: Id<Rule>,
    pub will: Id<Will>,
    pub does: Does,
    /// The points that it may come straight after, sorted. None for any.
    pub follows: Option<Vec<Id<Point>>>,
    pub cost: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Does {
    Deny { point: Id<Point>, is_temporary: bool },
    ReEnable { point: Id<Point>, denial: Id<Move> },
    Cause(Id<Point>),
    Hint { point: Id<Point>, multiplier: f64, duration: u32 },
    End(Id<Goal>),
}

impl Does {
    pub fn point(self) -> Option<Id<Point>> {
        match self {
            Self::Deny { point, .. } | Self::ReEnable { point, .. } => Some(point),
            Self::Cause(point) | Self::Hint { point, .. } => Some(point),
            Self::End(_) => None,
        }
    }
}

impl Drama {
    pub fn move_of(&self, rule: Id<Rule>) -> Option<Id<Move>> {
        self.moves.binary_search_by_key(&rule, |it| it.rule).ok().map(Id::new)
    }

    pub fn points_among(&self, fired: &[Id<Rule>]) -> impl Iterator<Item = Id<Point>> {
        fired.iter().filter_map(|rule| *self.point_of.get(rule.index())?)
    }
}
