//! Plot points and the director's moves, as written. `docs/directing.md` says what each part means.

use super::{Condition, Manuscript, Name, Rule, Test};

/// The built-in measures of a story, by the attributes of `<director>` that weigh them.
pub const FEATURES: [&str; 7] = [
    "location-flow",
    "thought-flow",
    "motivation",
    "plot-mixing",
    "plot-homing",
    "choices",
    "manipulativity",
];

/// The weight of each of the [`FEATURES`].
pub type Taste = [f64; FEATURES.len()];

/// What a rule is to the director.
#[derive(Clone, Debug)]
pub enum Role {
    Point(Point),
    Move(Move),
}

#[derive(Clone, Debug, Default)]
pub struct Point {
    pub location: Option<Name>,
    pub subplot: Option<Name>,
    pub thoughts: Vec<Name>,
    pub motivated_by: Vec<Name>,
    pub importance: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub does: Does,
    /// A plot point; the denial that is re-enabled; or an ending.
    pub target: Name,
    pub must_follow: Vec<Name>,
    pub must_follow_location: Vec<Name>,
    pub cost: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Does {
    Deny,
    ReEnable,
    Cause,
    Hint { multiplier: f64, duration: u32 },
    End,
}

impl Does {
    /// Its element, and the attribute that names its target.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Deny => ("deny", "point"),
            Self::ReEnable => ("re-enable", "denial"),
            Self::Cause => ("cause", "point"),
            Self::Hint { .. } => ("hint", "point"),
            Self::End => ("end", "ending"),
        }
    }
}

impl Rule {
    pub fn as_point(&self) -> Option<&Point> {
        match self.role.as_deref()? {
            Role::Point(point) => Some(point),
            Role::Move(_) => None,
        }
    }

    pub fn as_move(&self) -> Option<&Move> {
        match self.role.as_deref()? {
            Role::Move(it) => Some(it),
            Role::Point(_) => None,
        }
    }
}

impl Manuscript {
    /// Replaces the author's moves, except `<end>`, by three for each plot point: one that causes
    /// it, one that denies it and one that re-enables it.
    pub fn with_synthetic_moves(mut self) -> Self {
        let mut moves = Vec::new();
        for rule in &mut self.rules {
            if rule.as_move().is_some_and(|it| it.does != Does::End) {
                // The old move's rule stays, since a test may name it, but it never fires.
                rule.role = None;
                rule.tests.push(Test { span: rule.span, condition: Condition::Any(Vec::new()) });
            } else if rule.as_point().is_some() {
                let name = |does: Does| {
                    Name::new(&format!("{}:{}", does.words().0, rule.name), rule.name.span)
                };
                let cause = (!rule.is_instant).then(|| (Does::Cause, rule.name.clone()));
                let denial = [(Does::Deny, rule.name.clone()), (Does::ReEnable, name(Does::Deny))];
                moves.extend(cause.into_iter().chain(denial).map(|(does, target)| {
                    let (must_follow, must_follow_location) = Default::default();
                    let it = Move { does, target, must_follow, must_follow_location, cost: None };
                    let role = Some(Role::Move(it).into());
                    Rule { name: name(does), span: rule.span, role, ..Rule::default() }
                }));
            }
        }
        self.rules.append(&mut moves);
        // The disabled rules would otherwise earn warnings.
        self.is_generated = true;
        self
    }
}
