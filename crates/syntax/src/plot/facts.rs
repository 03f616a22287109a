//! What is certain about the variables at one point of a body, whatever the play that led there.

use std::collections::BTreeMap;

use super::{Expression, Interval, Logic, Operator};

/// A set of numbers that is not empty: stretches in order, with gaps between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Values(Vec<Interval>);

impl Values {
    /// The numbers in any of the stretches, if there are some.
    pub fn of(stretches: impl IntoIterator<Item = Interval>) -> Option<Self> {
        let mut stretches: Vec<_> = stretches.into_iter().filter(|it| !it.is_empty()).collect();
        stretches.sort_unstable();
        stretches.dedup_by(|next, kept| {
            let touches = next.low <= kept.high.saturating_add(1);
            *kept = if touches { kept.join(*next) } else { *kept };
            touches
        });
        (!stretches.is_empty()).then_some(Self(stretches))
    }

    pub fn stretches(&self) -> &[Interval] {
        &self.0
    }

    pub fn bounds(&self) -> Interval {
        self.0[0].join(self.0[self.0.len() - 1])
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().any(|a| other.0.iter().any(|&b| a.overlaps(b)))
    }

    fn within(&self, others: &[Interval]) -> Option<Self> {
        let overlaps = |a: Interval| others.iter().map(move |&b| a.meet(b));
        Self::of(self.0.iter().copied().flat_map(overlaps))
    }
}

/// The values that each variable may have. Variables are numbered, and index `ranges`.
#[derive(Clone, Debug)]
pub struct Facts<'a> {
    ranges: &'a [Interval],
    /// Those that cannot have every value of their range.
    known: BTreeMap<usize, Values>,
}

impl<'a> Facts<'a> {
    pub fn none(ranges: &'a [Interval]) -> Self {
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
    pub fn assign(&mut self, variable: usize, bounds: Interval) {
        self.put(variable, Values(vec![bounds.clamped(self.ranges[variable])]));
    }

    /// With the variable in one of the stretches. None if it cannot be.
    pub fn narrowed(mut self, variable: usize, stretches: &[Interval]) -> Option<Self> {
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
        match test.logic() {
            Logic::Not(inner) => self.given(inner, !truth),
            Logic::Joined { is_and, sides: [a, b] } if is_and == truth => {
                self.given(a, truth)?.given(b, truth)
            }
            Logic::Joined { sides: [a, b], .. } => {
                Self::either(self.clone().given(a, truth), self.given(b, truth))
            }
            Logic::Atom => {
                let is_set = test.as_variable().map(|it| (it, Operator::Unequal, 0));
                match is_set.or(test.as_comparison()) {
                    Some((&variable, operator, number)) => {
                        self.narrowed(variable, &compared(operator, number, truth))
                    }
                    None => (self.bounds(test).truth() != Some(!truth)).then_some(self),
                }
            }
        }
    }

    /// How `test` comes out, if that is plain.
    pub fn truth(&self, test: &Expression<usize>) -> Option<bool> {
        self.bounds(test).truth()
    }

    /// As [`Expression::interval`], but a comparison sees the gaps in a variable's values.
    pub fn bounds(&self, expression: &Expression<usize>) -> Interval {
        if let Some((&variable, operator, number)) = expression.as_comparison() {
            let can_be = |truth| self.values(variable).within(&compared(operator, number, truth));
            return Interval::new(can_be(false).is_none().into(), can_be(true).is_some().into());
        }
        let of = |at: &usize| self.known.get(at).map_or(self.ranges[*at], Values::bounds);
        expression.interval_given(&of, &|operand| self.bounds(operand))
    }
}

/// The values for which comparing with `number` comes out as `truth`.
fn compared(operator: Operator, number: i64, truth: bool) -> Vec<Interval> {
    let below = number.checked_sub(1).map(Interval::at_most);
    let above = number.checked_add(1).map(Interval::at_least);
    let stretches = [below, Some(Interval::just(number)), above].into_iter().flatten();
    stretches.filter(|it| (operator.apply(it.low, number) != 0) == truth).collect()
}
