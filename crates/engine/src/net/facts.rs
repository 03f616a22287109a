//! The range of each cell, and what a rule's tests make certain within it.

use petriplot_syntax::plot::{Facts, Interval};

use super::{Condition, Net, Pattern, Rule, Test};

impl Net {
    /// By cell, the values that it can have.
    pub fn ranges(&self) -> Vec<Interval> {
        let mut ranges = vec![Interval::at_least(0); self.cells];
        self.variables.iter().for_each(|it| ranges[it.cell] = it.range());
        for (cell, times) in self.rules.iter().filter_map(|rule| rule.fired.zip(rule.times)) {
            ranges[cell].high = times.into();
        }
        // Rules share the cells for their tokens' fields, which are 0 between turns.
        let bound = self.rules.iter().flat_map(|rule| &rule.binding).flat_map(|it| &it.bound);
        let fields = bound.flat_map(|it| &it.fields);
        fields.clone().for_each(|(cell, _)| ranges[*cell] = Interval::just(0));
        for (cell, values) in fields {
            ranges[*cell] =
                values.iter().fold(ranges[*cell], |all, &it| all.join(Interval::just(it)));
        }
        ranges
    }
}

impl Rule {
    /// None if its tests and takes can never all be met.
    pub fn facts_when_due<'a>(&self, ranges: &'a [Interval]) -> Option<Facts<'a>> {
        let facts = self
            .takes
            .iter()
            .try_fold(Facts::none(ranges), |facts, take| had(facts, &take.pattern))?;
        self.tests().try_fold(facts, |facts, test| test.narrow(facts, true))
    }
}

impl Test {
    /// The facts, given that this test comes out as `truth`. None if it cannot.
    pub fn narrow<'a>(&self, facts: Facts<'a>, truth: bool) -> Option<Facts<'a>> {
        let below = |count: u32| [Interval::new(0, i64::from(count) - 1)];
        match (&self.condition, truth) {
            (Condition::If(test), _) => facts.given(test, truth),
            (Condition::Not(test), _) => test.narrow(facts, !truth),
            (Condition::All(tests), true) | (Condition::Any(tests), false) => {
                tests.iter().try_fold(facts, |facts, test| test.narrow(facts, truth))
            }
            (Condition::All(tests), false) | (Condition::Any(tests), true) => {
                tests.iter().map(|test| test.narrow(facts.clone(), truth)).fold(None, Facts::either)
            }
            (Condition::Has(pattern), true) => had(facts, pattern),
            (Condition::Has(pattern), false) if pattern.age.is_none() => pattern
                .cells()
                .try_fold(facts, |facts, cell| facts.narrowed(cell, &below(pattern.count))),
            (Condition::Fired { cell, times, .. }, true) => {
                facts.narrowed(*cell, &[Interval::at_least((*times).into())])
            }
            (Condition::Fired { cell, times, .. }, false) => facts.narrowed(*cell, &below(*times)),
            (Condition::Has(_) | Condition::Will(_) | Condition::Chance(_), _) => Some(facts),
        }
    }
}

fn had<'a>(facts: Facts<'a>, pattern: &Pattern) -> Option<Facts<'a>> {
    match pattern.matches[..] {
        [only] if pattern.container.is_some() => {
            facts.narrowed(only.kind.index(), &[Interval::at_least(pattern.count.into())])
        }
        _ => Some(facts),
    }
}
