//! Forecasts the first step in which a test could hold, if nothing fires until then. This lets a
//! run skip idle steps.
//!
//! A forecast may be early, which costs an idle step. It is never late.

use petriplot_syntax::plot::{NEVER, Step};

use super::outline::{OpenTest, Plain};
use super::{Cohort, Known, Sampler, View};
use crate::net::{Condition, Pattern, Rule, Test};

pub struct Forecast<'a> {
    pub view: View<'a>,
    pub luck: &'a Sampler,
    /// Room to sort deadlines in, each with its number of tokens.
    pub deadlines: &'a mut Vec<(Step, u32)>,
}

impl Forecast<'_> {
    /// For a plain entry whose gates are open. This forecast is exact, unless there is a script.
    #[inline]
    pub fn plain(&mut self, plain: &Plain) -> Step {
        let (net, mut step) = (self.view.net, self.view.state.now);
        for pattern in &plain.from {
            step = step.max(self.holds_from(pattern, true));
        }
        let mut too_late = NEVER;
        for (waiver, pattern, wanted) in &plain.waivable {
            match wanted {
                _ if self.view.holds(waiver, &mut Known) => {}
                true => step = step.max(self.holds_from(pattern, true)),
                false => too_late = too_late.min(self.holds_from(pattern, false)),
            }
        }
        if step >= too_late || !self.view.all_hold(&plain.timeless, &mut Known) {
            return NEVER;
        }
        step = match plain.luck {
            None => step,
            Some(OpenTest::Will(will)) => self.luck.next_will(net, will, step),
            Some(OpenTest::Chance(chance)) => self.luck.next_chance(net, chance, step),
        };
        let is_late = plain.until.iter().any(|pattern| self.holds_from(pattern, false) <= step);
        if is_late || step >= too_late { NEVER } else { step }
    }

    /// A step after this one, before which `test` comes out as it does now. It uses no luck.
    pub fn next_change(&mut self, test: &Test) -> Step {
        self.test(test, !self.view.holds(test, &mut Known), self.view.state.now + 1)
    }

    pub fn rule(&mut self, rule: &Rule) -> Step {
        if !self.view.is_in_play(rule) {
            return NEVER;
        }
        let mut from = self.view.state.now;
        for bundle in rule.bundles() {
            for take in bundle {
                from = self.has(&take.pattern, true, from);
            }
            let is_timeless = || bundle.iter().all(|take| take.pattern.age.is_none());
            if bundle.len() > 1 && is_timeless() && !self.view.can_meet(bundle, &mut Known) {
                return NEVER;
            }
        }
        let from = self.all(&rule.state_tests, true, from);
        match self.all(&rule.open_tests, true, from) {
            // It fires at the end of the step before.
            step if rule.is_instant && step < NEVER => (step - 1).max(self.view.state.now),
            step => step,
        }
    }

    /// The first step from `from` on in which each of `tests` could be `wanted`.
    pub fn all(&mut self, tests: &[Test], wanted: bool, mut from: Step) -> Step {
        for test in tests {
            if from >= NEVER {
                return NEVER;
            }
            from = self.test(test, wanted, from);
        }
        from
    }

    fn test(&mut self, test: &Test, wanted: bool, from: Step) -> Step {
        let net = self.view.net;
        match (&test.condition, wanted) {
            (Condition::Has(pattern), _) => self.has(pattern, wanted, from),
            (Condition::Will(will), true) => self.luck.next_will(net, *will, from),
            (Condition::Will(will), false) => self.luck.next_without_will(*will, from),
            (Condition::Chance(chance), true) => self.luck.next_chance(net, *chance, from),
            (Condition::Chance(_), false) => from,
            (Condition::Fired { .. } | Condition::If(_), _) => {
                if self.view.holds(test, &mut Known) == wanted { from } else { NEVER }
            }
            (Condition::Not(test), _) => self.test(test, !wanted, from),
            (Condition::All(tests), true) | (Condition::Any(tests), false) => {
                self.all(tests, wanted, from)
            }
            (Condition::All(tests), false) | (Condition::Any(tests), true) => {
                tests.iter().map(|test| self.test(test, wanted, from)).min().unwrap_or(NEVER)
            }
        }
    }

    fn has(&mut self, pattern: &Pattern, wanted: bool, from: Step) -> Step {
        match (wanted, self.holds_from(pattern, wanted)) {
            (true, step) => step.max(from),
            (false, step) if step > from => from,
            (false, _) => NEVER,
        }
    }

    /// The step from which there are enough tokens old enough. Where the age is redrawn, the
    /// `soonest` step at which there may be, or else the one from which there must be.
    pub fn holds_from(&mut self, pattern: &Pattern, soonest: bool) -> Step {
        let View { net, state } = self.view;
        let mut spare = self.view.count_at_any_age(pattern) - i64::from(pattern.count);
        let Some(id) = pattern.age.filter(|_| spare >= 0) else {
            return if spare >= 0 { 0 } else { NEVER };
        };
        let wait = &net.waits[id];
        let deadline = |cohort: &Cohort| {
            let length = match (wait.redraw, soonest) {
                (false, _) => self.luck.length(net, id, cohort),
                (true, true) => wait.law.shortest,
                (true, false) => wait.law.longest,
            };
            (cohort.born + length).min(NEVER)
        };
        if let ([found], 0) = (&pattern.matches[..], spare) {
            return state.young_of(found.kind).iter().map(deadline).fold(0, Step::max);
        }
        let cohorts = pattern.matches.iter().flat_map(|found| state.young_of(found.kind));
        self.deadlines.clear();
        self.deadlines.extend(cohorts.map(|cohort| (deadline(cohort), cohort.count)));
        self.deadlines.sort_unstable();
        // The tokens beyond those needed may be the slowest, so the deadline is the next slowest
        // one's.
        let decisive = self.deadlines.iter().rfind(|&&(_, count)| {
            spare -= i64::from(count);
            spare < 0
        });
        decisive.map_or(0, |&(step, _)| step)
    }
}
