//! Compiled rules and tests.

use petriplot_syntax::plot::{Expression, Weight};
use petriplot_syntax::source::Span;

use super::{
    Binding, Cell, Chance, Conflict, Container, Effect, Id, Kind, Origin, Site, Variable, Wait,
    Will,
};

/// An action or a container's trigger.
#[derive(Clone, Debug)]
pub struct Rule {
    pub origin: Origin,
    pub site: Site,
    pub trigger_of: Option<Id<Container>>,
    pub times: Option<u32>,
    /// Counts its firings, if `times` or a `<fired>` needs that.
    pub fired: Option<Cell>,
    pub weight: Weight<Cell>,
    /// Rules with a higher one have their turns first.
    pub priority: i32,
    pub is_instant: bool,
    /// See [`petriplot_syntax::plot::Rule::is_hidden`].
    pub is_hidden: bool,
    /// Cells that must all be above 0. They reject most rules in most states at a glance.
    pub needs: Vec<Cell>,
    /// The tests that the state answers alone.
    pub state_tests: Vec<Test>,
    /// The tests with a will or a chance in them. They are asked last, so that a search branches
    /// only on those that matter.
    pub open_tests: Vec<Test>,
    /// The `<if>`s that must still hold at its turn.
    pub still: Vec<Expression<Cell>>,
    /// Sorted by bundle.
    pub takes: Vec<Take>,
    pub clears: Vec<Pattern>,
    pub puts: Vec<Put>,
    pub body: Vec<Statement>,
    pub binding: Option<Box<Binding>>,
    /// Whether there is a `<require>` anywhere in its body.
    pub has_require: bool,
    /// The wills that its firing turns off in live play.
    pub spends: Vec<Id<Will>>,
    pub conflicts: Vec<Id<Conflict>>,
    /// The cells that its turn changes, and those that it only reads. Both are sorted.
    pub writes: Vec<Cell>,
    pub reads: Vec<Cell>,
}

impl Rule {
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.state_tests.iter().chain(&self.open_tests)
    }

    /// Whether it is instant, and yet waiting can make it ready.
    pub fn is_timed_instant(&self) -> bool {
        self.is_instant && self.state_tests.iter().any(Test::is_timed)
    }

    /// Its takes, with those that compete for tokens side by side.
    pub fn bundles(&self) -> impl Iterator<Item = &[Take]> {
        self.takes.chunk_by(Take::competes)
    }

    /// Every statement of its body, the inner ones too.
    pub fn each_statement<'a>(&'a self, mut visit: impl FnMut(&'a Statement)) {
        let mut left: Vec<&Statement> = self.body.iter().rev().collect();
        while let Some(statement) = left.pop() {
            visit(statement);
            match statement {
                Statement::When { then, otherwise, .. } => {
                    left.extend(then.iter().chain(otherwise).rev())
                }
                Statement::Set { .. }
                | Statement::Effect(_)
                | Statement::Require { .. }
                | Statement::Stop => {}
            }
        }
    }

    /// Whether it can matter which of the two has its turn first.
    #[inline]
    pub fn interferes_with(&self, other: &Self) -> bool {
        let meet = |a: &[Cell], b: &[Cell]| a.iter().any(|cell| b.binary_search(cell).is_ok());
        meet(&self.writes, &other.writes)
            || meet(&self.writes, &other.reads)
            || meet(&self.reads, &other.writes)
    }
}

#[derive(Clone, Debug)]
pub struct Take {
    /// Its place among the rule's takes as they were written.
    pub place: usize,
    pub pattern: Pattern,
    /// For a `<move>`, what each of the pattern's kinds turns into. Empty for a `<take>`.
    pub onward: Vec<Id<Kind>>,
    /// Takes of one rule that could be given the same token share a bundle.
    pub bundle: usize,
}

impl Take {
    pub fn competes(&self, other: &Self) -> bool {
        self.bundle == other.bundle
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Put {
    pub kind: Id<Kind>,
    pub count: u32,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Set { variable: Id<Variable>, to: Expression<Cell> },
    Effect(Id<Effect>),
    When { test: Expression<Cell>, then: Vec<Statement>, otherwise: Vec<Statement> },
    Require { span: Span, test: Expression<Cell> },
    Stop,
}

impl Statement {
    /// Whether it only tells the game something, and so has no bearing on what can happen.
    pub fn is_output(&self) -> bool {
        match self {
            Self::Effect(_) => true,
            Self::Set { .. } | Self::When { .. } | Self::Require { .. } | Self::Stop => false,
        }
    }

    /// Whether the statement after it may not be reached, though the rule fires.
    pub fn may_stop(&self) -> bool {
        match self {
            Self::When { .. } | Self::Stop => true,
            Self::Set { .. } | Self::Effect(_) | Self::Require { .. } => false,
        }
    }
}

/// At least `count` tokens of these kinds, at least this old.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub span: Span,
    /// None for the clock.
    pub container: Option<Id<Container>>,
    pub matches: Vec<Match>,
    pub age: Option<Id<Wait>>,
    pub count: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub kind: Id<Kind>,
    /// The bit of the pattern's wait on this kind, if it is drawn.
    pub bit: u64,
}

impl Pattern {
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.matches.iter().map(|found| found.kind.index())
    }
}

/// `<lacks>` and `<time before>` are a `Not` around a `Has` with the same span.
#[derive(Clone, Debug)]
pub struct Test {
    pub span: Span,
    pub condition: Condition,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Has(Pattern),
    Will(Id<Will>),
    Fired { rule: Id<Rule>, cell: Cell, times: u32 },
    Chance(Id<Chance>),
    If(Expression<Cell>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
}

impl Test {
    /// The pattern, if this very test is a `Has`.
    pub fn pattern(&self) -> Option<&Pattern> {
        if let Condition::Has(pattern) = &self.condition { Some(pattern) } else { None }
    }

    /// The will, if this very test is a `Will`.
    pub fn will(&self) -> Option<Id<Will>> {
        if let Condition::Will(will) = self.condition { Some(will) } else { None }
    }

    /// The expression, if this very test is an `If`.
    pub fn expression(&self) -> Option<&Expression<Cell>> {
        if let Condition::If(expression) = &self.condition { Some(expression) } else { None }
    }

    /// The test inside, if this very test is a `Not`.
    pub fn denied(&self) -> Option<&Self> {
        if let Condition::Not(inner) = &self.condition { Some(inner) } else { None }
    }

    /// Visits this test and all in it, telling each how many `not`s it stands in.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self, usize)) {
        self.walk_under(0, visit);
    }

    fn walk_under<'a>(&'a self, nots: usize, visit: &mut impl FnMut(&'a Self, usize)) {
        visit(self, nots);
        match &self.condition {
            Condition::All(tests) | Condition::Any(tests) => {
                tests.iter().for_each(|test| test.walk_under(nots, visit));
            }
            Condition::Not(test) => test.walk_under(nots + 1, visit),
            Condition::Has(_)
            | Condition::Will(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::If(_) => {}
        }
    }

    /// Whether an age or the clock has a say in it.
    pub fn is_timed(&self) -> bool {
        match &self.condition {
            Condition::Has(pattern) => pattern.age.is_some(),
            Condition::Will(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::If(_) => false,
            Condition::All(tests) | Condition::Any(tests) => tests.iter().any(Self::is_timed),
            Condition::Not(test) => test.is_timed(),
        }
    }

    /// Whether a will or a chance has a say in it.
    pub fn is_open(&self) -> bool {
        match &self.condition {
            Condition::Will(_) | Condition::Chance(_) => true,
            Condition::Has(_) | Condition::Fired { .. } | Condition::If(_) => false,
            Condition::All(tests) | Condition::Any(tests) => tests.iter().any(Self::is_open),
            Condition::Not(test) => test.is_open(),
        }
    }
}
