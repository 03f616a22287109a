//! What a rule's tests make certain about the cells, and which of them it changes.

use petriplot_syntax::plot::{Bounds, Facts};

use super::{Cell, Condition, Id, Net, Pattern, Rule, Test};

impl Net {
    /// By cell, the values that it can have.
    pub fn ranges(&self) -> Vec<Bounds> {
        let mut ranges = vec![(0, i64::MAX); self.cells];
        self.variables.iter().for_each(|it| ranges[it.cell] = (it.min, it.max));
        ranges
    }
}

impl Rule {
    /// The cells that its firing can change, some of them more than once.
    pub fn changes(&self) -> impl Iterator<Item = Cell> {
        let onward = self.takes.iter().flat_map(|take| take.onward.iter().copied());
        let made = self.binding.iter().flat_map(|it| &it.made).flat_map(|it| &it.kinds).copied();
        let filled = onward.chain(made).chain(self.puts.iter().map(|put| put.kind)).map(Id::index);
        let cleared = self.clears.iter().flat_map(Pattern::cells);
        self.writes.iter().copied().chain(filled).chain(cleared).chain(self.fired)
    }

    /// None if its tests and takes can never all be met.
    pub fn facts_when_due<'a>(&self, ranges: &'a [Bounds]) -> Option<Facts<'a>> {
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
        let below = |count: u32| [(0, i64::from(count) - 1)];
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
                facts.narrowed(*cell, &[((*times).into(), i64::MAX)])
            }
            (Condition::Fired { cell, times, .. }, false) => facts.narrowed(*cell, &below(*times)),
            (Condition::Has(_) | Condition::Will(_) | Condition::Chance(_), _) => Some(facts),
        }
    }
}

fn had<'a>(facts: Facts<'a>, pattern: &Pattern) -> Option<Facts<'a>> {
    match pattern.matches[..] {
        [only] if pattern.container.is_some() => {
            facts.narrowed(only.kind.index(), &[(pattern.count.into(), i64::MAX)])
        }
        _ => Some(facts),
    }
}
