//! Finds wills and luck that make a rule ready.

use petriplot_engine::net::{Chance, Condition, Id, Net, Pattern, Rule, Test, Watch, Will};
use petriplot_engine::step::{Cohort, Drawn, Draws, Known, State, View};
use petriplot_syntax::plot::Step;

use crate::check::Want;

/// The wills and the luck that are laid down so far. No other will is on, no other chance comes
/// up, and no other wait runs out unless it must.
#[derive(Default)]
pub struct Bias {
    pub wills: Vec<(Id<Will>, bool)>,
    pub chances: Vec<(Id<Chance>, bool)>,
    pub waits: Vec<(Drawn, Step)>,
    pub redrawn: Vec<Drawn>,
}

impl Bias {
    pub fn can_ready(&self, view: View, rule: &Rule) -> bool {
        !rule.is_instant
            && view.is_in_play(rule)
            && rule.takes.iter().all(|take| view.has(&take.pattern, &mut Lucky))
            && view.can_bind(rule, &mut Lucky)
            && rule.tests().all(|test| self.can_bend(view, test, true))
    }

    pub fn ready(&mut self, net: &Net, state: &mut State, want: Want) {
        let rule = &net.rules[want.rule];
        if !self.can_ready(View { net, state }, rule) {
            return;
        }
        for take in &rule.takes {
            if let Some(&found) = take.pattern.matches.iter().find(|it| Some(it.kind) == want.kind)
            {
                self.expire_waits(
                    net,
                    state,
                    &Pattern { matches: vec![found], ..take.pattern.clone() },
                );
            }
            self.expire_waits(net, state, &take.pattern);
        }
        if !(View { net, state }).can_take(rule, &mut Known) {
            // Its takes compete, so each needs more to choose from than it takes.
            for take in &rule.takes {
                self.expire_waits(net, state, &Pattern { count: u32::MAX, ..take.pattern.clone() });
            }
        }
        self.bend(net, state, &rule.state_tests, true, true);
        self.bend(net, state, &rule.open_tests, true, true);
    }

    fn can_bend(&self, view: View, test: &Test, wanted: bool) -> bool {
        match (&test.condition, wanted) {
            (Condition::Has(pattern), true) => view.has(pattern, &mut Lucky),
            (Condition::Will(will), _) => {
                self.wills.iter().all(|&(other, is_on)| match other == *will {
                    true => is_on == wanted,
                    false => !(view.net.turns && is_on && wanted),
                })
            }
            (Condition::Chance(_), _) => true,
            (Condition::Not(test), _) => self.can_bend(view, test, !wanted),
            (Condition::All(tests), true) | (Condition::Any(tests), false) => {
                tests.iter().all(|test| self.can_bend(view, test, wanted))
            }
            (Condition::All(tests), false) | (Condition::Any(tests), true) => {
                tests.iter().any(|test| self.can_bend(view, test, wanted))
            }
            (Condition::Has(_) | Condition::Fired { .. } | Condition::If(_), _) => {
                view.holds(test, &mut Known) == wanted
            }
        }
    }

    /// Makes `each` of the tests come out as `wanted`, or else one of them.
    pub fn bend(&mut self, net: &Net, state: &mut State, tests: &[Test], wanted: bool, each: bool) {
        let view = View { net, state };
        let one = match each {
            true => None,
            false => (tests.iter().position(|test| view.holds(test, self) == wanted))
                .or_else(|| tests.iter().position(|test| self.can_bend(view, test, wanted))),
        };
        for test in if each { tests } else { one.map_or(&[][..], |at| &tests[at..=at]) } {
            match &test.condition {
                Condition::Has(pattern) if wanted => self.expire_waits(net, state, pattern),
                Condition::Will(will) if self.can_bend(View { net, state }, test, wanted) => {
                    self.wills.retain(|it| it.0 != *will);
                    self.wills.push((*will, wanted));
                }
                Condition::Chance(chance) => self.chances.push((*chance, wanted)),
                Condition::Not(test) => {
                    self.bend(net, state, std::slice::from_ref(test), !wanted, true)
                }
                Condition::All(tests) => self.bend(net, state, tests, wanted, wanted),
                Condition::Any(tests) => self.bend(net, state, tests, wanted, !wanted),
                Condition::Has(_)
                | Condition::Will(_)
                | Condition::Fired { .. }
                | Condition::If(_) => {}
            }
        }
    }

    /// Lets waits run out, the oldest token's first, until `pattern` is met or no more can.
    fn expire_waits(&mut self, net: &Net, state: &mut State, pattern: &Pattern) {
        let Some(wait) = pattern.age else { return };
        let mut missing =
            i64::from(pattern.count) - (View { net, state }).count_at_any_age(pattern);
        let mut waiting = Vec::new();
        for &found in &pattern.matches {
            for cohort in state.young_of(found.kind) {
                let view = View { net, state };
                if !view.is_old_enough(pattern, found, cohort, &mut Known) {
                    missing += i64::from(cohort.count);
                    if view.is_old_enough(pattern, found, cohort, &mut Lucky) {
                        waiting.push((*cohort, found.bit));
                    }
                }
            }
        }
        for (cohort @ Cohort { kind, born, serial, .. }, bit) in waiting {
            let Some(at) = state.young.iter().position(|it| *it == cohort).filter(|_| missing > 0)
            else {
                return;
            };
            let count = missing.min(cohort.count.into()) as u32;
            missing -= i64::from(count);
            state.young[at] = Cohort { count, run_out: cohort.run_out | bit, ..cohort };
            let tokens = state.young[at].serials().map(|serial| Drawn { wait, kind, serial });
            match net.waits[wait].redraw {
                true => self.redrawn.extend(tokens),
                false => self.waits.extend(tokens.map(|drawn| (drawn, state.now - born))),
            }
            if count < cohort.count {
                let serial = serial + u64::from(count);
                state
                    .young
                    .insert(at + 1, Cohort { count: cohort.count - count, serial, ..cohort });
            }
        }
    }
}

impl Draws for Bias {
    fn will(&mut self, _: &Net, will: Id<Will>, _: Step) -> bool {
        self.wills.contains(&(will, true))
    }

    fn chance(&mut self, _: &Net, chance: Id<Chance>, _: Step) -> bool {
        self.chances.contains(&(chance, true))
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        Known.has_run_out(net, watch, cohort, now)
    }
}

/// All that can come up does.
pub struct Lucky;

impl Draws for Lucky {
    fn will(&mut self, _: &Net, _: Id<Will>, _: Step) -> bool {
        true
    }

    fn chance(&mut self, _: &Net, _: Id<Chance>, _: Step) -> bool {
        true
    }

    fn has_run_out(&mut self, _: &Net, _: Watch, _: &Cohort, _: Step) -> bool {
        true
    }
}
