//! Recurring windows. Each period has one token, which is renewed when it is that old, and a window
//! is a test of its age.
//!
//! The token is there from step 0, so its age is 0 only then. In every later round the step that
//! the round begins with has the age of a whole period.

use super::parts::{Parts, renewed};
use super::{Lowerer, Stage};
use crate::plot::{DAY, Length, MAX_STEPS, Moment, Name, Recurrence, Step, Test, Window};
use crate::source::{Problem, Span};

/// From one point to just before another, in steps or in milliseconds.
pub type Stretch = (i64, i64);

impl Lowerer<'_> {
    /// The first step that is not before this time, in milliseconds since the first midnight. Below
    /// zero for a time before the start.
    pub(super) fn step_at(&self, time: i64) -> Step {
        let clock = self.plot.clock;
        -(clock.start.saturating_sub(time).div_euclid(clock.step))
    }

    pub(super) fn milliseconds(&self, length: Length) -> i64 {
        match length {
            Length::Steps(thousandths) => thousandths.saturating_mul(self.plot.clock.step) / 1000,
            Length::Milliseconds(ms) | Length::OnTheClock(ms) => ms,
        }
        .min(i64::MAX / 16)
    }

    /// So many milliseconds as a number of steps, if a round can be that long.
    pub(super) fn period(&mut self, length: i64, span: Span) -> Option<Step> {
        let clock = self.plot.clock;
        let [round, step] = [length, clock.step].map(Length::Milliseconds);
        self.problems.keep(match length / clock.step {
            MAX_STEPS.. => {
                Err(Problem::limit(span, format!("this round is more than {MAX_STEPS} steps")))
            }
            steps @ 1.. if length % clock.step == 0 => Ok(steps),
            _ => Err(Problem::error(
                span,
                format!("this recurs after {round}, which is no whole number of steps of {step}"),
            )
            .hint("give the <clock> a `step` that divides it")),
        })
    }

    /// Holds in these stretches of steps, and whenever a whole number of periods before or after.
    pub(super) fn periodic(&mut self, period: Step, stretches: &[Stretch], span: Span) -> Test {
        let parts = Parts(span);
        let mut ages = Vec::new();
        for &(from, to) in stretches.iter().filter(|(from, to)| from < to) {
            let (from, length) = (from.rem_euclid(period), (to - from).min(period));
            ages.push((from, period.min(from + length)));
            ages.extend((from + length > period).then_some((0, from + length - period)));
        }
        if ages.iter().any(|&(from, _)| from == 0) {
            ages.push((period, period + 1));
        }
        let ages = merged(ages);
        if ages == [(0, period + 1)] {
            return parts.all([]);
        } else if !ages.is_empty() {
            self.cycles.entry(period).or_insert(span);
        }
        let token = parts.token(&self.cycle_name(period, span));
        parts.any(ages.into_iter().map(|(from, to)| {
            let opens = (from > 0).then(|| parts.has(parts.aged(token.clone(), from)));
            let closes = (to <= period).then(|| parts.lacks(parts.aged(token.clone(), to)));
            parts.all(opens.into_iter().chain(closes))
        }))
    }

    /// As [`Self::periodic`], with the period and the stretches in milliseconds on the clock.
    pub(super) fn recurring(&mut self, period: i64, stretches: &[Stretch], span: Span) -> Test {
        let Some(period) = self.period(period, span) else { return Parts(span).all([]) };
        let steps = stretches.iter().map(|&(from, to)| (self.step_at(from), self.step_at(to)));
        self.periodic(period, &Vec::from_iter(steps), span)
    }

    pub(super) fn window(&mut self, window: &Window, span: Span) -> Test {
        let (Window { recurrence, reached, before }, parts) = (window, Parts(span));
        let Recurrence { days, weekdays, every } = recurrence;
        let round = every.map_or(DAY, |every| self.milliseconds(every));
        let origin = if every.is_some() { self.plot.clock.start } else { 0 };
        let from = reached.map_or(0, |it| self.milliseconds(it));
        let to = before.map_or(round, |it| self.milliseconds(it));
        // It may close in the next round.
        let to = if to < from { to + round } else { to };
        if self.period(round, span).is_none() {
            return parts.all([]);
        } else if self.step_at(origin + from) >= self.step_at(origin + to) {
            let problem = Problem::error(span, "this window is empty");
            self.problems.add(problem.hint("it must close at least a step after it opens"));
            return parts.all([]);
        }
        let on = |day: i64| (origin + day * DAY + from, origin + day * DAY + to);
        let first_weekday = self.plot.glossary.first_weekday as i64;
        let mut recurs = || match weekdays.is_empty() {
            true => self.recurring(round, &[on(0)], span),
            false => {
                let each = weekdays.iter().map(|&weekday| on(weekday as i64 - first_weekday));
                self.recurring(7 * DAY, &Vec::from_iter(each), span)
            }
        };
        if days.is_empty() {
            return recurs();
        }
        // One day needs no token, and nor do whole days in a row.
        let is_solid = to - from >= DAY || days.iter().all(|it| it.start() == it.end());
        let recurs = (!is_solid || !weekdays.is_empty()).then(recurs);
        let bounds = days.iter().map(|days| {
            let (from, to) = (on(days.start() - 1).0, on(days.end() - 1).1);
            parts.between(self.step_at(from), Some(self.step_at(to)))
        });
        parts.any([parts.all([parts.any(bounds)].into_iter().chain(recurs))])
    }

    /// Holds in the step of a moment. For one that has a day, it holds from then on.
    pub(super) fn has_come(&mut self, moment: Moment, span: Span) -> Test {
        match moment {
            Moment::Next(time) => self.recurring(DAY, &[(time, time + self.plot.clock.step)], span),
            Moment::Once(time) => Parts(span).between(self.step_at(self.milliseconds(time)), None),
        }
    }

    /// Holds from `lead` steps before the one moment until the other.
    pub(super) fn during(&mut self, [from, until]: [Moment; 2], lead: Step, span: Span) -> Test {
        let [opens, closes] = [from, until].map(|moment| match moment {
            Moment::Next(time) => self.step_at(time),
            Moment::Once(time) => self.step_at(self.milliseconds(time)),
        });
        match from {
            Moment::Once(_) => Parts(span).between(opens - lead, Some(closes)),
            Moment::Next(_) => {
                let Some(day) = self.period(DAY, span) else { return Parts(span).all([]) };
                let length = (closes - opens).rem_euclid(day);
                self.periodic(day, &[(opens - lead, opens + length)], span)
            }
        }
    }

    fn cycle_name(&self, period: Step, span: Span) -> Name {
        Name::new(&format!("calendar~{}", self.plot.clock.duration(period)), span)
    }

    pub(super) fn declare_cycles(&mut self) {
        for (period, span) in std::mem::take(&mut self.cycles) {
            let (parts, name) = (Parts(span), self.cycle_name(period, span));
            let mut renews = parts.instant(parts.name(&format!("{name}~renews")), Stage::Renewal);
            renews.tests.push(parts.has(parts.aged(parts.token(&name), period + 1)));
            renews.takes.push(renewed(parts.token(&name)));
            self.plot.rules.push(renews);
            self.plot.add_container(&name, Some(parts.token(&name)));
            self.plot.glossary.cycles.push((name, period));
        }
    }
}

/// In order, with those that touch joined.
pub fn merged(mut stretches: Vec<Stretch>) -> Vec<Stretch> {
    stretches.sort_unstable();
    stretches.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1;
        kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
        touches
    });
    stretches
}
