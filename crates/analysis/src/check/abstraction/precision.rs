//! What an abstraction tracks, and what it would have to track to know how a test comes out.

use std::collections::{BTreeMap, BTreeSet};

use petriplot_engine::net::{Cell, Id, Pattern, Rule};
use petriplot_engine::step::View;
use petriplot_syntax::plot::{Expression, Operator};

use super::groups::{Groups, MANY_KINDS, Sort};
use crate::check::model::{Bound, Claim, Sum};

/// Past this, tracking more finely is not tried.
const FINEST: u8 = 3;

/// In the units of [`Groups::cost`].
const CHEAP: u32 = 8;

const FEW_VALUES: u64 = 7;

/// One thing that is tracked. A number is the index of a group.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The most that its cells can be. With this alone, more is taken to be never worse.
    Most(usize),
    Least(usize),
    /// How old its tokens can be.
    Age(usize),
    /// How old they must be, which makes things happen on time.
    Urgency(usize),
    /// The most that a sum of variables can be, or else the least.
    Sum(Sum, bool),
    /// Which rules have had their turn in a step, however many that makes its branches.
    WholeSteps,
}

impl Part {
    pub fn group(&self) -> Option<usize> {
        match *self {
            Self::Most(it) | Self::Least(it) | Self::Age(it) | Self::Urgency(it) => Some(it),
            Self::Sum(..) | Self::WholeSteps => None,
        }
    }
}

/// Each part with its fineness. At 0 its large values are lumped together.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precision(pub BTreeMap<Part, u8>);

impl FromIterator<Part> for Precision {
    fn from_iter<T: IntoIterator<Item = Part>>(parts: T) -> Self {
        Self(parts.into_iter().map(|part| (part, 0)).collect())
    }
}

impl Precision {
    pub fn has(&self, part: &Part) -> bool {
        self.0.contains_key(part)
    }

    pub fn groups(&self) -> impl Iterator<Item = usize> {
        self.0.keys().filter_map(|part| {
            if let Part::Most(it) | Part::Least(it) = *part { Some(it) } else { None }
        })
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.0.iter().all(|(part, fineness)| self.0.get(part) >= Some(fineness))
    }

    pub fn add(&mut self, other: &Self) {
        for (part, &fineness) in &other.0 {
            let known = self.0.entry(part.clone()).or_default();
            *known = fineness.max(*known);
        }
    }

    pub fn with(mut self, other: &Self) -> Self {
        self.add(other);
        self
    }

    /// The next better way to track `parts`, which did not suffice as they are.
    pub fn finer(&self, parts: &Self, groups: &Groups) -> Self {
        let mut finer = Self::default();
        for part in parts.0.keys() {
            let fineness = self.0.get(part).map_or(0, |it| it + 1);
            match *part {
                Part::Most(group) | Part::Least(group) => {
                    let finest = match groups.all[group].sort {
                        Sort::Tokens { .. } => FINEST,
                        Sort::Variable => {
                            u8::from(groups.model.ranges.0[groups.all[group].cells[0]].high > 1)
                        }
                        Sort::Clock
                        | Sort::FewTokens
                        | Sort::Bag
                        | Sort::Firings(_)
                        | Sort::Field => 0,
                    };
                    let both = [Part::Most(group), Part::Least(group)].map(|it| (it, 0));
                    finer.add(&Self(
                        both.into_iter().filter(|_| fineness > finest.min(1)).collect(),
                    ));
                    finer.add(&Self([(part.clone(), fineness.min(finest))].into()));
                }
                Part::Sum(ref sum, is_most) => finer.add(&groups.sides(sum, is_most)),
                Part::Age(group) | Part::Urgency(group) => finer.add(&groups.on_time(group)),
                Part::WholeSteps => {}
            }
        }
        finer
    }
}

impl Groups<'_> {
    /// A guess at how many times larger `more` makes an abstraction, as a logarithm.
    pub fn cost(&self, more: &Precision, known: &Precision) -> u32 {
        let bits =
            |cell: Cell| self.ranges.0[cell].high.abs_diff(self.ranges.0[cell].low).max(1).ilog2();
        let of = |(part, &fineness): (&Part, &u8)| match *part {
            Part::Most(group) | Part::Least(group) => {
                let (cells, sort) = (&self.all[group].cells, self.all[group].sort);
                let is_exact = [Part::Most(group), Part::Least(group)]
                    .iter()
                    .all(|it| more.has(it) || known.has(it));
                match sort {
                    Sort::Clock | Sort::Bag | Sort::Field => 0,
                    Sort::FewTokens | Sort::Firings(_) => 1,
                    Sort::Tokens { is_wide: true, .. } if is_exact || fineness > 0 => 16,
                    Sort::Tokens { .. } => 2 + 2 * u32::from(fineness),
                    Sort::Variable => 1 + bits(cells[0]) / if is_exact { 1 } else { 2 },
                }
            }
            Part::Age(group) | Part::Urgency(group) => u32::from(!self.all[group].is_clockwork),
            Part::Sum(..) | Part::WholeSteps => 3,
        };
        let new = more.0.iter().filter(|&(part, fineness)| known.0.get(part) < Some(fineness));
        new.map(of).sum::<u32>().max(1)
    }

    pub fn exactly(&self, cells: impl IntoIterator<Item = Cell>) -> Precision {
        let groups = self.varying(cells);
        groups.flat_map(|group| [Part::Most(group), Part::Least(group)]).collect()
    }

    fn varying(&self, cells: impl IntoIterator<Item = Cell>) -> impl Iterator<Item = usize> {
        let varies = |&cell: &Cell| {
            !matches!(self.sort(cell), Sort::Field | Sort::Bag)
                && self.ranges.0[cell].single().is_none()
        };
        let mut groups: Vec<_> =
            cells.into_iter().filter(varies).map(|cell| self.of[cell]).collect();
        groups.dedup();
        groups.into_iter()
    }

    /// What gives the most that the sum can be, or else the least.
    fn sides(&self, sum: &Sum, is_most: bool) -> Precision {
        let with_sign =
            |is_up: bool| sum.iter().filter(move |it| (it.1 > 0) == is_up).map(|it| it.0);
        let is_exact = |group: usize| match self.all[group].sort {
            Sort::FewTokens | Sort::Bag => true,
            // One that fires by itself is a matter of time, not of choice.
            Sort::Firings(rule) => !self.model.rule(rule).ready.is_avoidable(),
            // One of a few values is mostly a name, of which none is better than another.
            Sort::Variable => self.has_few_values(self.all[group].cells[0]),
            Sort::Clock | Sort::Tokens { .. } | Sort::Field => false,
        };
        let parts = [true, false].into_iter().flat_map(|is_up| {
            self.varying(with_sign(is_up)).flat_map(move |group| {
                let wants = |side| is_exact(group) || side == (is_up == is_most);
                [
                    wants(true).then_some(Part::Most(group)),
                    wants(false).then_some(Part::Least(group)),
                ]
            })
        });
        parts.flatten().collect()
    }

    fn side(&self, Bound { sum, .. }: &Bound, is_most: bool) -> Precision {
        let is_number = |&(cell, _): &(Cell, i64)| {
            self.sort(cell) == Sort::Variable && !self.has_few_values(cell)
        };
        match sum.len() > 1 && sum.iter().all(is_number) {
            true => [Part::Sum(sum.clone(), is_most)].into_iter().collect(),
            false => self.sides(sum, is_most),
        }
    }

    fn has_few_values(&self, cell: Cell) -> bool {
        let range = self.model.ranges.0[cell];
        (2..=FEW_VALUES).contains(&range.high.abs_diff(range.low))
    }

    fn on_time(&self, group: usize) -> Precision {
        let ages = [Part::Age(group), Part::Urgency(group)].into_iter().collect();
        self.exactly(self.all[group].cells.iter().copied()).with(&ages)
    }

    fn counted(&self, pattern: &Pattern) -> Precision {
        self.sides(&pattern.cells().map(|cell| (cell, 1)).collect(), true)
    }

    /// What it takes to know that the leaf fails, whenever it does. Without `ages`, only how many
    /// tokens there are.
    fn to_refute_leaf(&self, leaf: &Claim, ages: bool) -> Precision {
        match leaf {
            Claim::Within(bound) => {
                let ends =
                    [(bound.range.low > i64::MIN, true), (bound.range.high < i64::MAX, false)];
                let sides = ends.into_iter().filter(|it| it.0).map(|it| self.side(bound, it.1));
                sides.fold(Precision::default(), |all, it| all.with(&it))
            }
            Claim::Aged(pattern, true) if ages => {
                let ages = pattern.cells().map(|cell| Part::Age(self.of[cell])).collect();
                self.counted(pattern).with(&ages)
            }
            Claim::Aged(pattern, true) => self.counted(pattern),
            Claim::Aged(pattern, false) if ages => {
                let groups: BTreeSet<_> = pattern.cells().map(|it| self.of[it]).collect();
                groups.into_iter().fold(Precision::default(), |all, it| all.with(&self.on_time(it)))
            }
            Claim::Aged(..) | Claim::Opaque(..) => self.exactly(leaf.cells()),
            Claim::All(_) | Claim::Any(_) | Claim::Will(..) | Claim::Luck => Precision::default(),
        }
    }

    /// The same for a whole claim.
    pub fn to_refute(&self, claim: &Claim, ages: bool) -> Precision {
        let mut parts = Precision::default();
        claim.each_leaf(&mut |leaf| parts.add(&self.to_refute_leaf(leaf, ages)));
        parts
    }

    /// What it takes to know that the claim holds, whenever it does.
    pub fn to_confirm(&self, claim: &Claim, ages: bool) -> Precision {
        self.to_refute(&claim.clone().denied(), ages)
    }

    /// The same for a rule's firing once it is ready, and for what it does then.
    pub fn to_perform(&self, rule: Id<Rule>) -> Precision {
        let rule = &self.model.net.rules[rule];
        let conflicts = rule.conflicts.iter().map(|&it| &self.model.net.conflicts[it].tests);
        let is_plain = !rule.has_require && rule.binding.is_none();
        let footprint = rule.footprint();
        let mut read = Vec::new();
        for (variable, to) in footprint.sets {
            let own = self.model.net.variables[variable].cell;
            to.each_variable(&mut |&cell| read.extend((cell != own).then_some(cell)));
        }
        rule.each_statement(|statement| {
            if let petriplot_engine::net::Statement::When { test, .. } = statement {
                test.each_variable(&mut |&cell| read.push(cell));
            }
        });
        read.extend(rule.reads.iter().filter(|_| !is_plain));
        read.extend(conflicts.flat_map(|tests| petriplot_engine::net::cells_read(tests)));
        rule.takes.iter().fold(self.exactly(read), |all, it| all.with(&self.counted(&it.pattern)))
    }

    /// For each variable that the rule computes a tracked one from, what keeps that within its bound.
    pub fn to_compute(&self, rule: Id<Rule>, known: &Precision) -> Vec<Precision> {
        let (net, mut parts) = (self.model.net, Vec::new());
        for (variable, to) in net.rules[rule].footprint().sets {
            let own = net.variables[variable].cell;
            let sides = [(Part::Most(self.of[own]), true), (Part::Least(self.of[own]), false)];
            for (_, is_most) in sides.into_iter().filter(|it| known.has(&it.0)) {
                each_influence(to, Some(is_most), &mut |cell, side| match side {
                    _ if cell == own => {}
                    Some(is_most) => parts.push(self.sides(&vec![(cell, 1)], is_most)),
                    None => parts.push(self.exactly([cell])),
                });
            }
        }
        parts
    }

    /// The same with the ages of all that runs like clockwork. That leaves it fewer ways to go.
    pub fn punctual(&self, precision: Precision) -> Precision {
        let clockwork = precision.groups().filter(|&it| self.all[it].is_clockwork);
        clockwork.fold(Precision::default(), |all, it| all.with(&self.on_time(it))).with(&precision)
    }

    /// Adds the tokens that decide when some of the rules change what is tracked, and so on.
    pub fn with_routine(
        &self,
        mut precision: Precision,
        is_routine: impl Fn(Id<Rule>) -> bool,
    ) -> Precision {
        let (model, mut open, mut seen) =
            (self.model, Vec::from_iter(precision.groups()), BTreeSet::new());
        while let Some(group) = open.pop() {
            for &rule in self.all[group].cells.iter().flat_map(|&cell| &model.touchers[cell]) {
                // What draws an outcome is part of it.
                let draws = self.all[group].sort == Sort::Bag;
                if (is_routine(rule) || draws) && seen.insert(rule) {
                    let cells = model.rule(rule).ready.cells();
                    let is_plain = |&cell: &Cell| {
                        let group = &self.all[self.of[cell]];
                        group.sort != Sort::Variable
                            && (group.cells.len() <= MANY_KINDS || group.is_clockwork)
                    };
                    let more = self.exactly(cells.iter().copied().filter(is_plain));
                    open.extend(more.groups().filter(|&it| !precision.has(&Part::Least(it))));
                    open.extend(
                        cells
                            .iter()
                            .filter(|&&it| self.sort(it) == Sort::Bag && !draws)
                            .map(|&it| self.of[it]),
                    );
                    precision.add(&more);
                }
            }
        }
        self.punctual(precision)
    }

    /// The tokens at no distance, and the few that decide when those change, each with their ages.
    pub fn neighbourhood(&self, distances: &[u32]) -> Vec<Precision> {
        let is_near = |&group: &usize| match (distances[group], self.all[group].sort) {
            (0, sort) => matches!(sort, Sort::FewTokens | Sort::Tokens { .. }),
            (1, sort) => sort == Sort::FewTokens && !self.all[group].is_busy(),
            _ => false,
        };
        (0..self.all.len()).filter(is_near).map(|it| self.on_time(it)).collect()
    }

    /// For each test of those rules that is cheap to follow, what that takes.
    pub fn tests_of(&self, rules: &[Id<Rule>]) -> Vec<Precision> {
        let tests = rules.iter().flat_map(|&it| self.model.rule(it).ready.conjuncts());
        let tests = tests.map(|it| self.punctual(self.to_refute(it, true)));
        let is_cheap = |it: &Precision| self.cost(it, &Precision::default()) <= CHEAP;
        BTreeSet::from_iter(tests.filter(is_cheap)).into_iter().collect()
    }

    /// Each is a way to know that the claim fails, as it does in that state.
    pub fn refutations(&self, claim: &Claim, view: View) -> Vec<Precision> {
        match claim {
            _ if claim.holds(view) => Vec::new(),
            Claim::All(parts) => parts.iter().flat_map(|it| self.refutations(it, view)).collect(),
            Claim::Any(parts) => {
                let each =
                    parts.iter().filter_map(|it| self.refutations(it, view).into_iter().next());
                vec![each.fold(Precision::default(), |all, it| all.with(&it))]
            }
            Claim::Within(bound) => vec![self.side(bound, bound.gap(view.state) > 0)],
            Claim::Aged(..) => {
                let ages = claim.holds_at_some_age(view);
                let counts = (!ages).then(|| self.to_refute_leaf(claim, false));
                counts.into_iter().chain([self.to_refute_leaf(claim, true)]).collect()
            }
            Claim::Opaque(..) | Claim::Will(..) | Claim::Luck => {
                vec![self.to_refute_leaf(claim, true)]
            }
        }
    }
}

/// Visits each variable with whether its most or its least bounds the expression on that `side`,
/// or with None if it takes both. This is a guess: it takes factors to be positive.
fn each_influence(
    expression: &Expression<Cell>,
    side: Option<bool>,
    visit: &mut impl FnMut(Cell, Option<bool>),
) {
    use Operator::*;
    let other = side.map(|it| !it);
    match expression {
        Expression::Number(_) => {}
        Expression::Variable(cell) => visit(*cell, side),
        Expression::Negative(it) | Expression::Not(it) => each_influence(it, other, visit),
        Expression::Absolute(it) => each_influence(it, None, visit),
        Expression::Binary(operator, operands) => {
            let sides = match operator {
                Times | Plus | Min | Max | And | Or => [side, side],
                Minus | Divide | More | AtLeast => [side, other],
                Less | AtMost => [other, side],
                Remainder | Equal | Unequal => [None, None],
            };
            operands.iter().zip(sides).for_each(|(it, side)| each_influence(it, side, visit));
        }
    }
}
