//! Evaluates tests in a state.

use petriplot_syntax::plot::{Expression, Weight};

use super::{Cohort, Draws, Known, State, body, ways};
use crate::net::{
    Aim, Cell, Condition, Goal, Id, Match, Net, Pattern, Possibility, Rule, Take, Test, Watch, Will,
};

/// A state, read by the plot's tests.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub net: &'a Net,
    pub state: &'a State,
}

impl View<'_> {
    /// The first ending that holds.
    pub fn ending(self) -> Option<Id<Goal>> {
        self.net.endings.ids().find(|&ending| self.meets(&self.net.endings[ending]))
    }

    pub fn meets(self, goal: &Goal) -> bool {
        self.all_hold(&goal.tests, &mut Known)
    }

    /// Whether the story goes on here, and `claim` says that its aim can be reached from here.
    pub fn is_under(self, claim: &Possibility) -> bool {
        self.all_hold(&claim.during, &mut Known) && self.ending().is_none()
    }

    pub fn has_reached(self, aim: &Aim) -> bool {
        match aim {
            Aim::Ending(ending) => self.ending() == Some(*ending),
            Aim::Tests(tests) => self.all_hold(tests, &mut Known),
        }
    }

    /// Whether `rule` is ready, leaving aside its wills and chances.
    #[inline]
    pub fn is_due(self, rule: &Rule, draws: &mut impl Draws) -> bool {
        self.is_in_play(rule)
            && self.all_hold(&rule.state_tests, draws)
            && self.can_take(rule, draws)
            && self.can_bind(rule, draws)
    }

    /// The quick part of [`Self::is_due`], which waiting cannot change.
    #[inline]
    pub fn is_in_play(self, rule: &Rule) -> bool {
        rule.needs.iter().all(|&cell| self.state.cells[cell] > 0)
            && !self.is_used_up(rule)
            && self.weight(rule) > 0.0
            && (!rule.has_require || body::unmet_require(self, rule).is_none())
    }

    /// Whether a rule that is due names `will`, and can be ready with that will alone on.
    pub fn offers(self, rule: &Rule, will: Id<Will>, draws: &mut impl Draws) -> bool {
        rule.spends.contains(&will)
            && rule.open_tests.iter().all(|test| self.could_be(true, test, will, draws))
    }

    /// Whether some outcome of the chances makes `test` come out as `wanted`, with `will` alone on.
    fn could_be(self, wanted: bool, test: &Test, will: Id<Will>, draws: &mut impl Draws) -> bool {
        match (&test.condition, wanted) {
            // In a timed plot, the world's events and facts hold whatever the player wants.
            (&Condition::Will(asked), _)
                if asked == will || self.net.turns || self.net.wills[asked].call.is_none() =>
            {
                (asked == will) == wanted
            }
            (Condition::Chance(_), _) => true,
            (Condition::Not(test), _) => self.could_be(!wanted, test, will, draws),
            (Condition::All(tests), true) | (Condition::Any(tests), false) => {
                tests.iter().all(|test| self.could_be(wanted, test, will, draws))
            }
            (Condition::All(tests), false) | (Condition::Any(tests), true) => {
                tests.iter().any(|test| self.could_be(wanted, test, will, draws))
            }
            (
                Condition::Has(_) | Condition::Will(_) | Condition::Fired { .. } | Condition::If(_),
                _,
            ) => self.holds(test, draws) == wanted,
        }
    }

    /// Lists, in order, the wills that a turn can be made with.
    pub fn turns_on_offer(
        self,
        due: &[Id<Rule>],
        draws: &mut impl Draws,
        wills: &mut Vec<Id<Will>>,
    ) {
        wills.clear();
        for rule in due.iter().map(|&rule| &self.net.rules[rule]) {
            wills.extend(rule.spends.iter().filter(|&&will| self.offers(rule, will, draws)));
        }
        wills.sort_unstable();
        wills.dedup();
    }

    pub fn is_used_up(self, rule: &Rule) -> bool {
        rule.times
            .zip(rule.fired)
            .is_some_and(|(times, cell)| self.state.cells[cell] >= times.into())
    }

    pub fn weight(self, rule: &Rule) -> f64 {
        match &rule.weight {
            Weight::Fixed(weight) => *weight,
            Weight::Varying(expression) => self.value(expression) as f64,
        }
    }

    pub fn value(self, expression: &Expression<Cell>) -> i64 {
        expression.value(&|&cell| self.state.cells[cell])
    }

    /// Whether each of the rule's takes can be given tokens of its own.
    pub fn can_take(self, rule: &Rule, draws: &mut impl Draws) -> bool {
        rule.bundles().all(|bundle| self.can_meet(bundle, draws))
    }

    #[inline]
    pub fn can_meet(self, bundle: &[Take], draws: &mut impl Draws) -> bool {
        match bundle {
            [take] => self.has(&take.pattern, draws),
            _ => ways::can_share(self, bundle, draws),
        }
    }

    pub fn all_hold(self, tests: &[Test], draws: &mut impl Draws) -> bool {
        tests.iter().all(|test| self.holds(test, draws))
    }

    pub fn holds(self, test: &Test, draws: &mut impl Draws) -> bool {
        match &test.condition {
            Condition::Has(pattern) => self.has(pattern, draws),
            Condition::Will(will) => draws.will(self.net, *will, self.state.now),
            Condition::Fired { cell, times, .. } => self.state.cells[*cell] >= (*times).into(),
            Condition::Chance(chance) => draws.chance(self.net, *chance, self.state.now),
            Condition::If(expression) => self.value(expression) != 0,
            Condition::All(tests) => self.all_hold(tests, draws),
            Condition::Any(tests) => tests.iter().any(|test| self.holds(test, draws)),
            Condition::Not(test) => !self.holds(test, draws),
        }
    }

    /// The tokens that match `pattern`, whatever their age.
    #[inline]
    pub fn count_at_any_age(self, pattern: &Pattern) -> i64 {
        pattern.cells().map(|cell| self.state.cells[cell]).sum()
    }

    #[inline]
    pub fn has(self, pattern: &Pattern, draws: &mut impl Draws) -> bool {
        let mut spare = self.count_at_any_age(pattern) - i64::from(pattern.count);
        if spare >= 0 && pattern.age.is_some() {
            for &found in &pattern.matches {
                for cohort in self.state.young_of(found.kind) {
                    if !self.is_old_enough(pattern, found, cohort, draws) {
                        spare -= i64::from(cohort.count);
                    }
                }
            }
        }
        spare >= 0
    }

    pub fn is_old_enough(
        self,
        pattern: &Pattern,
        found: Match,
        cohort: &Cohort,
        draws: &mut impl Draws,
    ) -> bool {
        let Some(wait) = pattern.age else { return true };
        let (law, now) = (&self.net.waits[wait].law, self.state.now);
        let (age, watch) = (now - cohort.born, Watch { wait, bit: found.bit });
        age >= law.longest
            || (age >= law.shortest && draws.has_run_out(self.net, watch, cohort, now))
    }
}
