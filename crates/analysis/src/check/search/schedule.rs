//! What can happen next in a state, and when: the event list of a discrete-event search.

use petriplot_engine::net::{Condition, Id, Net, Pattern, Rule, Test};
use petriplot_engine::step::{Known, State, View};
use petriplot_syntax::plot::{MAX_STEPS, NEVER, Step};

use super::bias::Lucky;
use super::forecasts::Forecast;

#[derive(Default)]
pub struct Schedule {
    /// The first step in which something fires whatever the player and luck do, or [`NEVER`].
    pub forced: Step,
    /// The first later step at whose start a watched goal holds, if nothing fires, or [`NEVER`].
    pub goal: Step,
    /// The rules that can be ready before either, in order.
    pub events: Vec<Event>,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub rule: Id<Rule>,
    /// The first step in which wills and luck can make it ready.
    pub at: Step,
    /// Whether it is ready then without them.
    pub is_forced: bool,
}

impl Schedule {
    /// The `forecasts` are those for this state.
    pub fn read<'a>(
        &mut self,
        view: View,
        forecasts: &[Forecast],
        goals: impl Iterator<Item = &'a [Test]>,
    ) {
        let (net, now, idle) = (view.net, view.state.now, Timer { view, is_eager: false });
        let first = forecasts.iter().map(|it| it.forced).min().unwrap_or(NEVER);
        self.forced = if net.turns { now } else { first };
        self.goal = goals.map(|tests| idle.all(tests, true, now + 1)).min().unwrap_or(NEVER);
        let last = self.last().min(MAX_STEPS);
        let soon = net.rules.ids().zip(forecasts).filter(|it| it.1.at <= last);
        self.events.clear();
        self.events.extend(soon.filter(|it| !net.rules[it.0].is_instant).map(|(rule, it)| Event {
            rule,
            at: it.at,
            is_forced: it.forced == it.at,
        }));
    }

    /// The last step to which a move can be put off.
    pub fn last(&self) -> Step {
        self.forced.min(before(self.goal))
    }
}

/// The first step from `from` on in which wills and luck can make the rule ready, if nothing fires.
pub fn first_chance(view: View, rule: &Rule, from: Step) -> Option<Step> {
    Some(Timer { view, is_eager: true }.ready(rule, from))
        .filter(|&it| it < NEVER && view.is_in_play(rule))
}

pub(super) fn before(step: Step) -> Step {
    if step >= NEVER { NEVER } else { step - 1 }
}

/// The step from which growing older changes nothing, but for waits that need never run out.
pub fn horizon(net: &Net, state: &State) -> Step {
    let ends = state.young.iter().map(|cohort| {
        let kind = &net.kinds[cohort.kind];
        let waits = kind.watches.iter().map(|it| net.waits[it.wait].law.horizon());
        cohort.born + waits.fold(kind.tested_age, Step::max)
    });
    ends.fold(state.now, Step::max).min(MAX_STEPS)
}

/// Finds the first step, from a given one on, in which tests hold if nothing fires.
pub(super) struct Timer<'a> {
    pub view: View<'a>,
    /// Whether wills and luck help. If not, no will is on and luck does as little as it can.
    pub is_eager: bool,
}

impl Timer<'_> {
    pub fn ready(&self, rule: &Rule, mut from: Step) -> Step {
        for take in &rule.takes {
            from = self.has(&take.pattern, true, from);
            if from >= NEVER {
                return NEVER;
            }
        }
        if rule.binding.is_some() || rule.takes.windows(2).any(|it| it[0].competes(&it[1])) {
            from = self.matched(rule, from);
        }
        while from < NEVER {
            let next = self.all(&rule.state_tests, true, from);
            let next = self.all(&rule.open_tests, true, next);
            if std::mem::replace(&mut from, next) == next {
                break;
            }
        }
        from
    }

    /// For takes that have to be met together.
    fn matched(&self, rule: &Rule, from: Step) -> Step {
        let View { net, state } = self.view;
        let mut times = vec![from];
        for take in &rule.takes {
            let Some(wait) = take.pattern.age else { continue };
            let law = &net.waits[wait].law;
            let young = take.pattern.matches.iter().flat_map(|it| state.young_of(it.kind));
            times.extend(young.flat_map(|it| [it.born + law.shortest, it.born + law.longest]));
        }
        times.retain(|&time| from <= time && time < NEVER);
        times.sort_unstable();
        let mut later = state.clone();
        let is_met = |&now: &Step| {
            later.now = now;
            let view = View { net, state: &later };
            match self.is_eager {
                true => view.can_take(rule, &mut Lucky) && view.can_bind(rule, &mut Lucky),
                false => view.can_take(rule, &mut Known) && view.can_bind(rule, &mut Known),
            }
        };
        times.into_iter().find(is_met).unwrap_or(NEVER)
    }

    fn all(&self, tests: &[Test], wanted: bool, mut from: Step) -> Step {
        let (mut agreed, mut next) = (0, 0);
        while agreed < tests.len() && from < NEVER {
            let time = self.test(&tests[next], wanted, from);
            (agreed, from) = (if time == from { agreed + 1 } else { 1 }, time);
            next = if next + 1 == tests.len() { 0 } else { next + 1 };
        }
        from
    }

    fn test(&self, test: &Test, wanted: bool, from: Step) -> Step {
        let given = |holds: bool| if holds { from } else { NEVER };
        match (&test.condition, wanted) {
            (Condition::Has(pattern), _) => self.has(pattern, wanted, from),
            (Condition::Will(_) | Condition::Chance(_), _) => given(self.is_eager || !wanted),
            (Condition::Fired { .. } | Condition::If(_), _) => {
                given(self.view.holds(test, &mut Known) == wanted)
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

    fn has(&self, pattern: &Pattern, wanted: bool, from: Step) -> Step {
        let met = self.met_at(pattern, self.is_eager && wanted);
        match wanted {
            true => met.max(from),
            false if met > from => from,
            false => NEVER,
        }
    }

    /// When enough tokens are old enough.
    fn met_at(&self, pattern: &Pattern, is_lucky: bool) -> Step {
        let mut spare = self.view.count_at_any_age(pattern) - i64::from(pattern.count);
        let Some(wait) = pattern.age.filter(|_| spare >= 0) else {
            return if spare >= 0 { 0 } else { NEVER };
        };
        let law = &self.view.net.waits[wait].law;
        let times = self.view.state.young.iter().filter_map(|cohort| {
            let found = pattern.matches.iter().find(|it| it.kind == cohort.kind)?;
            let is_short = is_lucky || cohort.run_out & found.bit != 0;
            let age = if is_short { law.shortest } else { law.longest };
            Some((if age >= NEVER { NEVER } else { cohort.born + age }, cohort.count))
        });
        if spare == 0 {
            return times.map(|it| it.0).max().unwrap_or(0);
        }
        let mut times: Vec<_> = times.collect();
        times.sort_unstable();
        let last_needed = times.into_iter().rfind(|&(_, count)| {
            spare -= i64::from(count);
            spare < 0
        });
        last_needed.map_or(0, |it| it.0)
    }
}
