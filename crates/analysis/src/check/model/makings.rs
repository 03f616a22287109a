//! Regression through a number that is worked out from others, such as a final score.

use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_syntax::plot::{Expression, Interval, Operator};

use super::{Bound, Claim, Model};

/// A value with more conditions in it than this has too many cases.
const MOST_CONDITIONS: usize = 6;

impl Model<'_> {
    /// For a bound on one variable that does not hold: a claim about other variables that must hold
    /// at the turn of whatever first makes it so. None unless all that can do so work it out afresh.
    pub fn makings(&self, Bound { sum, range }: &Bound) -> Option<Claim> {
        let [(cell, 1)] = sum[..] else { return None };
        let variable = self.net.variables.iter().find(|it| it.cell == cell)?;
        // A value beyond the variable's own range is cut down to that.
        let low = if range.low <= variable.min { i64::MIN } else { range.low };
        let high = if range.high >= variable.max { i64::MAX } else { range.high };
        let of_rule = |&rule: &Id<Rule>| {
            let footprint = self.net.rules[rule].footprint();
            let cell_of = |it| self.net.variables[it].cell;
            let is_settled = |read: Cell| {
                self.net.variables.iter().any(|it| it.cell == read)
                    && footprint.sets.iter().all(|it| cell_of(it.0) != read)
            };
            let each =
                footprint.sets.iter().filter(|it| cell_of(it.0) == cell).map(|(_, value)| {
                    let mut is_plain = true;
                    value.each_variable(&mut |&read| is_plain &= is_settled(read));
                    self.cases(value, Interval { low, high }, MOST_CONDITIONS).filter(|_| is_plain)
                });
            each.collect::<Option<Vec<_>>>().map(Claim::any)
        };
        let claim =
            Claim::any(self.touchers[cell].iter().map(of_rule).collect::<Option<Vec<_>>>()?);
        (!claim.cells().is_empty()).then_some(claim)
    }

    /// That the value is within the range, case by case for the conditions in it.
    fn cases(&self, value: &Expression<Cell>, range: Interval, depth: usize) -> Option<Claim> {
        let Some(condition) = first_condition(&mut value.clone()).cloned() else {
            let ends = [(Operator::AtLeast, range.low), (Operator::AtMost, range.high)];
            let ends = ends.into_iter().filter(|it| ![i64::MIN, i64::MAX].contains(&it.1));
            return Some(Claim::all(ends.map(|(operator, end)| {
                let sides = [value.clone(), Expression::Number(end)];
                Claim::of_condition(&self.ranges, &Expression::Binary(operator, sides.into()))
            })));
        };
        let holds = Claim::of_condition(&self.ranges, &condition);
        let each = [(holds.clone(), 1), (holds.denied(), 0)].map(|(claim, truth)| {
            let mut rest = value.clone();
            *first_condition(&mut rest)? = Expression::Number(truth);
            Some(Claim::all([claim, self.cases(&rest, range, depth.checked_sub(1)?)?]))
        });
        each.into_iter().collect::<Option<Vec<_>>>().map(Claim::any)
    }
}

/// The first part that is 1 or 0, by whether it holds.
fn first_condition(value: &mut Expression<Cell>) -> Option<&mut Expression<Cell>> {
    use Operator::*;
    match value {
        Expression::Number(_) | Expression::Variable(_) => None,
        Expression::Not(_)
        | Expression::Binary(Equal | Unequal | Less | AtMost | More | AtLeast | And | Or, _) => {
            Some(value)
        }
        Expression::Negative(inner) | Expression::Absolute(inner) => first_condition(inner),
        Expression::Binary(Times | Divide | Remainder | Plus | Minus | Min | Max, sides) => {
            sides.iter_mut().find_map(first_condition)
        }
    }
}
