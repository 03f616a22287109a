//! Puts recurring windows into words, and foresees when a test will hold if nothing fires.

use petriplot_syntax::plot::{DAY, Step, WEEKDAYS};

use super::{Asker, Reason};
use crate::net::{Condition, Net, Pattern, Test, age_of_cycle};
use crate::step::{Known, State, View};

/// How many times at which something may change are looked at, in foreseeing a window.
const FAR: usize = 400;
/// The most windows that are listed.
const FEW: usize = 3;

/// Evaluates tests in steps to come. Without a state, only those of the clock and the calendar.
#[derive(Clone, Copy)]
pub(super) struct Foresight<'a> {
    pub net: &'a Net,
    pub state: Option<&'a State>,
}

impl Foresight<'_> {
    /// The first step from `from` on in which `tests` together come out as `wanted`, if it is among
    /// the next so many `looks`.
    pub fn next(self, tests: &[Test], wanted: bool, from: Step, looks: usize) -> Option<Step> {
        let changes = std::iter::successors(Some(from), |&step| self.next_change(tests, step));
        changes.take(looks).find(|&step| tests.iter().all(|it| self.holds(it, step)) == wanted)
    }

    fn next_change(self, tests: &[Test], after: Step) -> Option<Step> {
        let mut changes = Vec::new();
        for test in tests {
            test.walk(&mut |test, _| {
                let Some(pattern) = test.pattern().filter(|it| it.age.is_some()) else { return };
                changes.extend(self.old_enough_from(pattern, after));
                let period = self.period(pattern);
                changes.extend(period.map(|it| after + 1 + it - age_of_cycle(it, after)));
            });
        }
        changes.into_iter().filter(|&step| step > after).min()
    }

    fn holds(self, test: &Test, step: Step) -> bool {
        match &test.condition {
            Condition::Has(pattern) if pattern.age.is_some() => {
                self.old_enough_from(pattern, step).is_some_and(|from| from <= step)
            }
            Condition::All(tests) => tests.iter().all(|test| self.holds(test, step)),
            Condition::Any(tests) => tests.iter().any(|test| self.holds(test, step)),
            Condition::Not(test) => !self.holds(test, step),
            Condition::Has(_) | Condition::Fired { .. } | Condition::If(_) => self
                .state
                .is_some_and(|state| View { net: self.net, state }.holds(test, &mut Known)),
            Condition::Will(_) | Condition::Chance(_) => false,
        }
    }

    /// When the token that is there in `step` is old enough. None if there is none, or luck decides.
    fn old_enough_from(self, pattern: &Pattern, step: Step) -> Option<Step> {
        let law = Some(&self.net.waits[pattern.age?].law).filter(|law| !law.is_drawn())?;
        let born = match (pattern.container, self.period(pattern)) {
            (None, _) => 0,
            (_, Some(period)) => step - age_of_cycle(period, step),
            (Some(_), None) => {
                let state = self.state?;
                let held = pattern.matches.iter().find(|it| state.cells[it.kind.index()] > 0)?;
                state.young_of(held.kind).first().map_or(-law.longest, |cohort| cohort.born)
            }
        };
        Some(born + law.longest)
    }

    fn period(self, pattern: &Pattern) -> Option<Step> {
        self.net.setting.period_of(pattern.container?)
    }
}

/// For a test of nothing but fixed times, of which some recur: the longest period, and whether all do.
fn recurrence(net: &Net, test: &Test) -> Option<(Step, bool)> {
    net.setting.cycles.first()?;
    let (mut longest, mut is_timed, mut all_recur) = (None, true, true);
    test.walk(&mut |test, _| match &test.condition {
        Condition::Has(pattern) => {
            let period = pattern.container.and_then(|it| net.setting.period_of(it));
            let is_fixed = pattern.age.is_some_and(|it| !net.waits[it].law.is_drawn());
            is_timed &= is_fixed && (period.is_some() || pattern.container.is_none());
            (longest, all_recur) = (longest.max(period), all_recur && period.is_some());
        }
        Condition::All(_) | Condition::Any(_) | Condition::Not(_) => {}
        Condition::Will(_) | Condition::Fired { .. } | Condition::Chance(_) | Condition::If(_) => {
            is_timed = false;
        }
    });
    Some((longest.filter(|_| is_timed)?, all_recur))
}

fn day_of(net: &Net, step: Step) -> i64 {
    (net.clock.start + step * net.clock.step) / DAY
}

fn time_of_day(net: &Net, step: Step) -> String {
    net.clock.time(step).rsplit(' ').next().unwrap_or_default().to_owned()
}

fn weekday_and_time(net: &Net, step: Step) -> String {
    let (initial, rest) =
        WEEKDAYS[(day_of(net, step) as usize + net.setting.first_weekday) % 7].split_at(1);
    format!("{}{rest} {}", initial.to_uppercase(), time_of_day(net, step))
}

/// The time of `step`, with its day only if that is not the day of `since`.
pub fn time_after(net: &Net, step: Step, since: Step) -> String {
    if day_of(net, step) == day_of(net, since) {
        time_of_day(net, step)
    } else {
        net.clock.time(step)
    }
}

/// What it takes for a recurring window to come out as `wanted`. None for any other test.
pub fn needed_window(net: &Net, test: &Test, wanted: bool) -> Option<String> {
    let (period, all_recur) = recurrence(net, test)?;
    let (foresight, tests) = (Foresight { net, state: None }, std::slice::from_ref(test));
    let length = period * net.clock.step;
    let show = |step: Step| match length {
        _ if !all_recur => net.clock.time(step),
        DAY => time_of_day(net, step),
        _ if length == 7 * DAY => weekday_and_time(net, step),
        _ => net.clock.duration(step % period),
    };
    // A window that is open at the start is told of in full, when it comes round.
    let first = if all_recur { foresight.next(tests, !wanted, 0, FAR)? } else { 0 };
    let (mut windows, mut from) = (Vec::new(), first);
    while let Some(opens) = foresight.next(tests, wanted, from, FAR) {
        if all_recur && opens >= first + period {
            break;
        }
        let closes = foresight.next(tests, !wanted, opens, FAR);
        windows.push(match closes {
            _ if windows.len() == FEW => "later".into(),
            Some(closes) => format!("{} to {}", show(opens), show(closes)),
            None => format!("{} or later", show(opens)),
        });
        let Some(closes) = closes.filter(|_| windows.len() <= FEW) else { break };
        from = closes;
    }
    let round = match length {
        _ if !all_recur || length == 7 * DAY => String::new(),
        DAY => " on some day".into(),
        _ => format!(" into a round of {}", net.clock.duration(period)),
    };
    (!windows.is_empty()).then(|| format!("it to be {}{round}", windows.join(" or ")))
}

impl Asker<'_> {
    /// None for a test that is no recurring window.
    pub(super) fn window(self, test: &Test, wanted: bool) -> Option<Reason> {
        let (net, now) = (self.net, self.run.state().now);
        let is_weekly = recurrence(net, test)?.0 * net.clock.step == 7 * DAY;
        let (foresight, tests) = (Foresight { net, state: None }, std::slice::from_ref(test));
        let show = |step, since| match is_weekly && day_of(net, step) != day_of(net, since) {
            true if step - now < 7 * DAY / net.clock.step => weekday_and_time(net, step),
            true | false => time_after(net, step, since),
        };
        let present = if is_weekly { weekday_and_time(net, now) } else { net.clock.time(now) };
        let opens = foresight.next(tests, wanted, now, FAR);
        let closes = opens.and_then(|opens| foresight.next(tests, !wanted, opens, FAR));
        let (how, gist) = match (opens, closes) {
            (None, _) => ("outside its hours".into(), "outside its hours".into()),
            (Some(opens), None) if opens == now => ("within its hours".into(), String::new()),
            (Some(opens), Some(closes)) if opens == now => {
                (format!("within its hours until {}", show(closes, now)), String::new())
            }
            (Some(opens), closes) => {
                let end = closes.map(|it| format!(" to {}", show(it, opens))).unwrap_or_default();
                (format!("needs {}{end}", show(opens, now)), format!("from {}", show(opens, now)))
            }
        };
        let reason = Reason::new(opens == Some(now), test.span, format!("it is {present}, {how}"));
        Some(if gist.is_empty() { reason } else { reason.in_short(gist) })
    }
}
