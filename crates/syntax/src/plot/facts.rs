//! What is certain about the variables at one point of a body, whatever the play that led there.

use std::collections::BTreeMap;

use super::{Expression, Operator};

/// The least and the greatest value.
pub type Bounds = (i64, i64);

/// A set of numbers that is not empty: stretches in order, with gaps between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Values(Vec<Bounds>);

impl Values {
    /// The numbers in any of the stretches, if there are some.
    pub fn of(stretches: impl IntoIterator<Item = Bounds>) -> Option<Self> {
        let mut stretches: Vec<_> = stretches.into_iter().filter(|it| it.0 <= it.1).collect();
        stretches.sort_unstable();
        stretches.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
        (!stretches.is_empty()).then_some(Self(stretches))
    }

    pub fn stretches(&self) -> &[Bounds] {
        &self.0
    }

    pub fn bounds(&self) -> Bounds {
        (self.0[0].0, self.0[self.0.len() - 1].1)
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().any(|a| other.0.iter().any(|b| a.0 <= b.1 && b.0 <= a.1))
    }

    fn within(&self, others: &[Bounds]) -> Option<Self> {
        let overlaps = |a: Bounds| others.iter().map(move |b| (a.0.max(b.0), a.1.min(b.1)));
        Self::of(self.0.iter().copied().flat_map(overlaps))
    }
}

/// The values that each variable may have. Variables are numbered, and index `ranges`.
#[derive(Clone, Debug)]
pub struct Facts<'a> {
    ranges: &'a [Bounds],
    /// Those that cannot have every value of their range.
    known: BTreeMap<usize, Values>,
}

impl<'a> Facts<'a> {
    pub fn none(ranges: &'a [Bounds]) -> Self {
        Self { ranges, known: BTreeMap::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &Values)> {
        self.known.iter().map(|(&variable, values)| (variable, values))
    }

    /// Whether some state fits both.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.iter().all(|(at, ours)| other.known.get(&at).is_none_or(|theirs| ours.meets(theirs)))
    }

    fn values(&self, variable: usize) -> Values {
        self.known.get(&variable).cloned().unwrap_or_else(|| Values(vec![self.ranges[variable]]))
    }

    fn put(&mut self, variable: usize, values: Values) {
        match values.0 == [self.ranges[variable]] {
            true => self.forget(variable),
            false => _ = self.known.insert(variable, values),
        }
    }

    pub fn forget(&mut self, variable: usize) {
        self.known.remove(&variable);
    }

    /// The variable is given a value within `bounds`, or as near as its range allows.
    pub fn assign(&mut self, variable: usize, (low, high): Bounds) {
        let (min, max) = self.ranges[variable];
        self.put(variable, Values(vec![(low.clamp(min, max), high.clamp(min, max))]));
    }

    /// With the variable in one of the stretches. None if it cannot be.
    pub fn narrowed(mut self, variable: usize, stretches: &[Bounds]) -> Option<Self> {
        let values = self.values(variable).within(stretches)?;
        self.put(variable, values);
        Some(self)
    }

    /// What is certain where two ways meet. None stands for a way that is never taken.
    pub fn either(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (Some(a), Some(b)) = (&a, &b) else { return a.or(b) };
        let mut both = Self::none(a.ranges);
        for (variable, ours) in a.iter() {
            if let Some(theirs) = b.known.get(&variable) {
                both.put(variable, Values::of(ours.0.iter().chain(&theirs.0).copied())?);
            }
        }
        Some(both)
    }

    /// Given that `test` comes out as `truth`. None if it cannot.
    pub fn given(self, test: &Expression<usize>, truth: bool) -> Option<Self> {
        match test {
            Expression::Not(inner) => self.given(inner, !truth),
            Expression::Variable(variable) => {
                self.narrowed(*variable, &compared(Operator::Unequal, 0, truth))
            }
            Expression::Binary(operator @ (Operator::And | Operator::Or), sides) => {
                let [a, b] = &**sides;
                match (*operator == Operator::And) == truth {
                    true => self.given(a, truth)?.given(b, truth),
                    false => Self::either(self.clone().given(a, truth), self.given(b, truth)),
                }
            }
            _ => match (as_comparison(test), self.truth(test)) {
                (Some((variable, operator, number)), _) => {
                    self.narrowed(variable, &compared(operator, number, truth))
                }
                (None, certain) => (certain != Some(!truth)).then_some(self),
            },
        }
    }

    /// How `test` comes out, if that is plain.
    pub fn truth(&self, test: &Expression<usize>) -> Option<bool> {
        match self.bounds(test) {
            (0, 0) => Some(false),
            (low, high) => (low > 0 || high < 0).then_some(true),
        }
    }

    pub fn bounds(&self, expression: &Expression<usize>) -> Bounds {
        let of_truth = |truth: Option<bool>| truth.map_or((0, 1), |it| (it.into(), it.into()));
        if let Some((variable, operator, number)) = as_comparison(expression) {
            let can_be = |truth| self.values(variable).within(&compared(operator, number, truth));
            return (can_be(false).is_none().into(), can_be(true).is_some().into());
        }
        match expression {
            Expression::Number(number) => (*number, *number),
            Expression::Variable(at) => self.known.get(at).map_or(self.ranges[*at], Values::bounds),
            Expression::Negative(inner) => {
                let (low, high) = self.bounds(inner);
                (high.saturating_neg(), low.saturating_neg())
            }
            Expression::Not(inner) => of_truth(self.truth(inner).map(|it| !it)),
            Expression::Binary(operator @ (Operator::And | Operator::Or), sides) => {
                let [a, b] = sides.each_ref().map(|side| of_truth(self.truth(side)));
                (operator.apply(a.0, b.0), operator.apply(a.1, b.1))
            }
            Expression::Binary(operator, sides) => {
                let [a, b] = sides.each_ref().map(|side| self.bounds(side));
                let is_equality = matches!(operator, Operator::Equal | Operator::Unequal);
                if is_equality && a.0 <= b.1 && b.0 <= a.1 && (a.0 < a.1 || b.0 < b.1) {
                    return (0, 1);
                }
                // Every other operator is at its least and its greatest in a corner.
                let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
                let values = corners.into_iter().map(|(a, b)| operator.apply(a, b));
                values.fold((i64::MAX, i64::MIN), |(low, high), it| (low.min(it), high.max(it)))
            }
        }
    }
}

/// The parts of a test such as `gold >= 10`.
fn as_comparison(test: &Expression<usize>) -> Option<(usize, Operator, i64)> {
    use Operator::*;
    match test {
        Expression::Binary(
            operator @ (Equal | Unequal | Less | AtMost | More | AtLeast),
            sides,
        ) => match **sides {
            [Expression::Variable(at), Expression::Number(number)] => Some((at, *operator, number)),
            _ => None,
        },
        _ => None,
    }
}

/// The values for which comparing with `number` comes out as `truth`.
fn compared(operator: Operator, number: i64, truth: bool) -> Vec<Bounds> {
    let below = number.checked_sub(1).map(|it| (i64::MIN, it));
    let above = number.checked_add(1).map(|it| (it, i64::MAX));
    let stretches = [below, Some((number, number)), above].into_iter().flatten();
    stretches.filter(|it| (operator.apply(it.0, number) != 0) == truth).collect()
}
