//! `day`, `weekday`, `hour`, `minute` and `time` in expressions.
//!
//! In an `<if>`, a comparison of them becomes a window. Elsewhere `day`, `weekday` and `hour` are
//! variables that instant rules keep right. `minute` and `time` would have to change in nearly every
//! step, so there each comparison of them is a variable, which changes only when its answer does.

use std::collections::BTreeMap;

use super::calendar::{Stretch, merged};
use super::durations::assignments;
use super::parts::{Parts, binary, joined};
use super::{Lowerer, Stage, undeclared_calendar_names};
use crate::plot::visit::Kind;
use crate::plot::{
    Condition, DAY, Expression, Logic, Name, Operator, Rule, Standing, Statement, Test, Variable,
    WEEKDAYS,
};
use crate::source::{Problem, Span};

const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
/// The most windows that one comparison may come to.
const MAX_WINDOWS: usize = 1500;
/// `day` counts up to so many days after the first.
const MAX_DAYS: i64 = 100_000;

impl Lowerer<'_> {
    pub(super) fn clock_names(&mut self) {
        let mut free = undeclared_calendar_names(self.plot);
        // One that is set is a variable that the author has yet to declare.
        self.plot.each_expression(&mut |_, standing| {
            free.retain(|it| !matches!(standing, Standing::Assigned(name) if name.text == *it));
        });
        // These see no time, so they are left to read the variables.
        let is_untimed = |rule: &&mut Rule| rule.is_instant && !rule.is_timed;
        let untimed = self.plot.rules.iter_mut().filter(is_untimed);
        let hidden = Vec::from_iter(untimed.map(|rule| std::mem::take(&mut rule.tests)));
        self.rewrite_tests(&mut |lowerer, test| {
            if let Condition::If(expression) = &test.condition
                && let Some(lowered) = lowerer.as_windows(expression, &free, Parts(test.span))
            {
                *test = lowered;
            }
        });
        self.plot
            .rules
            .iter_mut()
            .filter(is_untimed)
            .zip(hidden)
            .for_each(|(it, tests)| it.tests = tests);
        self.plot.rules.iter_mut().for_each(|rule| lift_ifs(&mut rule.tests));

        let mut comparisons = BTreeMap::new();
        self.plot.each_expression(&mut |expression, standing| {
            let is_field =
                |it: &&str| matches!(standing, Standing::Moved(with) if with.assigns(it));
            let free = Vec::from_iter(free.iter().copied().filter(|it| !is_field(it)));
            name_comparisons(expression, &free, &mut comparisons);
        });
        for value in &mut self.plot.values {
            name_comparisons(&mut value.is, &free, &mut comparisons);
        }
        for (name, (comparison, span)) in comparisons {
            self.keep_answer(&name, &comparison, &free, Parts(span));
        }
        let mut used = BTreeMap::new();
        self.plot.each_name(&mut |kind, name| {
            let found = free.iter().find(|&&it| kind == Kind::Variable && it == name.text);
            found.inspect(|&&it| used.entry(it).or_insert_with(Vec::new).push(name.span));
        });
        used.into_iter().for_each(|(name, spans)| self.keep(name, &spans));
    }

    /// The same test with windows in place of its comparisons. None if it has none to replace.
    fn as_windows(&mut self, test: &Expression<Name>, free: &[&str], parts: Parts) -> Option<Test> {
        match test.logic() {
            Logic::Not(inner) => Some(parts.not(self.as_windows(inner, free, parts)?)),
            Logic::Joined { is_and, sides } => {
                let lowered = sides.each_ref().map(|side| self.as_windows(side, free, parts));
                lowered.iter().any(Option::is_some).then_some(())?;
                let each = lowered.into_iter().zip(sides);
                let each = each.map(|(it, side)| it.unwrap_or_else(|| parts.when(side.clone())));
                Some(if is_and { parts.all(each) } else { parts.any(each) })
            }
            Logic::Atom if reads(test, free, &["day"]) => self.as_days(test, parts),
            Logic::Atom if reads(test, free, free) => {
                let mut is_pure = true;
                test.each_variable(&mut |it| {
                    is_pure &= free.contains(&&*it.text) || it.word().is_some()
                });
                let is_needed = is_pure || reads(test, free, &["minute", "time"]);
                is_needed.then(|| self.as_window(test, free, parts).ok())?
            }
            Logic::Atom => None,
        }
    }

    /// For `day` compared with a number.
    fn as_days(&self, test: &Expression<Name>, parts: Parts) -> Option<Test> {
        let (_, operator, day) =
            test.as_comparison().filter(|it| (0..=MAX_DAYS).contains(&it.2))?;
        let [begins, ends] = [day - 1, day].map(|days| self.step_at(days * DAY));
        let stretches = [(0, begins), (begins, ends), (ends, i64::MAX)].into_iter().zip(day - 1..);
        let kept = stretches.filter(|&(_, value)| operator.apply(value, day) != 0).map(|it| it.0);
        let each = merged(kept.filter(|it| it.0 < it.1).collect()).into_iter();
        Some(parts.any(each.map(|(from, to)| parts.between(from, (to < i64::MAX).then_some(to)))))
    }

    /// Tries the test on each minute of a day or a week, and for each value of its variables.
    fn as_window(
        &mut self,
        test: &Expression<Name>,
        free: &[&str],
        parts: Parts,
    ) -> Result<Test, Problem> {
        let is_weekly = reads(test, free, &["weekday"]);
        let test = test.replace(&mut |name| match WEEKDAYS
            .iter()
            .position(|&it| Some(it) == name.word())
        {
            Some(index) if is_weekly => Expression::Number(index as i64 + 1),
            _ => Expression::Variable(name.clone()),
        });
        let is_clock = |name: &Name| name.text != "day" && free.contains(&&*name.text);
        let ranges = self.ranges_in(&test.replace(&mut |name| match is_clock(name) {
            true => Expression::Number(0),
            false => Expression::Variable(name.clone()),
        }))?;
        let too_many = || {
            Problem::limit(
                parts.0,
                format!("this comes to more than {MAX_WINDOWS} windows of time"),
            )
            .hint("compare the time with variables that have few values, or compare `hour`")
        };
        let period = if is_weekly { 7 * DAY } else { DAY };
        let grain = if reads(&test, free, &["minute", "time"]) { MINUTE } else { HOUR };
        let (first_weekday, mut count) = (self.plot.glossary.first_weekday as i64, 0);
        let mut by_window = BTreeMap::<Vec<Stretch>, Vec<_>>::new();
        for values in assignments(&ranges, MAX_WINDOWS as u128).ok_or_else(too_many)? {
            let holds = |&time: &i64| {
                0 != test.value(&|name| match (values.get(&*name.text), &*name.text) {
                    (Some(&value), _) => value,
                    (None, "weekday") => (time / DAY + first_weekday) % 7 + 1,
                    (None, "hour") => time % DAY / HOUR,
                    (None, "minute") => time % HOUR / MINUTE,
                    (None, _) => time % DAY / MINUTE,
                })
            };
            let times = (0..period / grain).map(|index| index * grain).filter(holds);
            let window = merged(times.map(|time| (time, time + grain)).collect());
            count += window.len();
            if count > MAX_WINDOWS {
                return Err(too_many());
            }
            let each =
                ranges.iter().map(|(name, _)| parts.apply(name, Operator::Equal, values[&**name]));
            by_window.entry(window).or_default().push(joined(Operator::And, each));
        }
        let mut cases = Vec::new();
        for (window, values) in by_window {
            let window = self.recurring(period, &window, parts.0);
            if ranges.is_empty() {
                return Ok(window);
            }
            cases.push(parts.all([parts.any(values.into_iter().map(|it| parts.when(it))), window]));
        }
        Ok(parts.any(cases))
    }

    /// Declares a variable that is 1 while the comparison holds.
    fn keep_answer(
        &mut self,
        name: &str,
        comparison: &Expression<Name>,
        free: &[&str],
        parts: Parts,
    ) {
        self.declare(parts.name(name), (0, 1), 0, &[]);
        let window = self.as_window(comparison, free, parts);
        let Some(window) = self.problems.keep(window) else { return };
        for (value, holds) in [(1, window.clone()), (0, parts.not(window))] {
            self.keep_at(name, value, holds, parts);
        }
    }

    /// Declares one of the calendar's variables, which is used at `spans`.
    fn keep(&mut self, name: &str, spans: &[Span]) {
        let (parts, start) = (Parts(spans[0]), self.plot.clock.start);
        let first_weekday = self.plot.glossary.first_weekday as i64;
        match name {
            "weekday" => {
                self.declare(
                    parts.name(name),
                    (1, 7),
                    (start / DAY + first_weekday) % 7 + 1,
                    &WEEKDAYS,
                );
                for day in 0..7 {
                    let holds = self.recurring(7 * DAY, &[(day * DAY, (day + 1) * DAY)], parts.0);
                    self.keep_at(name, (day + first_weekday) % 7 + 1, holds, parts);
                }
            }
            "hour" => {
                self.declare(parts.name(name), (0, 23), start % DAY / HOUR, &[]);
                for hour in 0..24 {
                    let holds = self.recurring(DAY, &[(hour * HOUR, (hour + 1) * HOUR)], parts.0);
                    self.keep_at(name, hour, holds, parts);
                }
            }
            "day" => self.count_days(parts),
            _ => {
                self.declare(parts.name(name), (1, 1), 1, &[]);
                for &span in spans {
                    self.problems.add(Problem::error(span, format!("`{name}` can only be compared")).hint(
                        "such as `time ge 18:00`. Compute with `hour`, or put a token and test its age",
                    ));
                }
            }
        }
    }

    /// `day` goes up whenever it is odd on an even day, or the reverse.
    fn count_days(&mut self, parts: Parts) {
        let first = self.plot.clock.start / DAY + 1;
        self.declare(parts.name("day"), (1, first + MAX_DAYS), first, &[]);
        self.plot.glossary.counts_days = true;
        if self.period(DAY, parts.0).is_none() {
            return;
        }
        for (word, rest) in [("odd", 0), ("even", 1)] {
            let parity = parts.apply("day", Operator::Remainder, 2);
            let tests = vec![
                self.recurring(2 * DAY, &[(rest * DAY, (rest + 1) * DAY)], parts.0),
                parts.when(binary(parity, Operator::Equal, Expression::Number(rest))),
                parts.when(parts.apply("day", Operator::Less, first + MAX_DAYS)),
            ];
            let body = vec![parts.set("day", parts.apply("day", Operator::Plus, 1))];
            self.add_calendar_rule(&format!("day~becomes~{word}"), tests, body, parts);
        }
    }

    fn keep_at(&mut self, name: &str, value: i64, holds: Test, parts: Parts) {
        let tests = vec![parts.when(parts.apply(name, Operator::Unequal, value)), holds];
        let body = vec![parts.set(name, Expression::Number(value))];
        self.add_calendar_rule(&format!("{name}~becomes~{value}"), tests, body, parts);
    }

    fn add_calendar_rule(
        &mut self,
        name: &str,
        tests: Vec<Test>,
        body: Vec<Statement>,
        parts: Parts,
    ) {
        self.plot.rules.push(Rule {
            tests,
            body,
            ..parts.instant(parts.name(name), Stage::Calendar)
        });
    }

    fn declare(&mut self, name: Name, (min, max): (i64, i64), initial: i64, values: &[&str]) {
        let values = values.iter().map(|&it| it.to_owned()).collect();
        self.plot.variables.push(Variable { name, label: None, min, max, initial, values });
    }
}

/// Whether the expression reads one of `names` from the calendar.
fn reads(expression: &Expression<Name>, free: &[&str], names: &[&str]) -> bool {
    let mut found = false;
    expression
        .each_variable(&mut |it| found |= free.contains(&&*it.text) && names.contains(&&*it.text));
    found
}

/// An `<if>` that reads a named token must stand directly in its rule, also once it is split.
fn lift_ifs(tests: &mut Vec<Test>) {
    for test in std::mem::take(tests) {
        let is_split = |parts: &[Test]| parts.iter().all(|part| part.span == test.span);
        if let Condition::All(mut parts) = test.condition.clone()
            && is_split(&parts)
            && !parts.is_empty()
        {
            lift_ifs(&mut parts);
            tests.extend(parts);
        } else {
            tests.push(test);
        }
    }
}

/// Replaces each comparison of `minute` or `time` with a variable that is named after it.
fn name_comparisons(
    expression: &mut Expression<Name>,
    free: &[&str],
    found: &mut BTreeMap<String, (Expression<Name>, Span)>,
) {
    let is_comparison = match expression {
        Expression::Number(_) | Expression::Variable(_) => return,
        Expression::Negative(inner) | Expression::Absolute(inner) | Expression::Not(inner) => {
            return name_comparisons(inner, free, found);
        }
        Expression::Binary(operator, sides) => {
            sides.iter_mut().for_each(|side| name_comparisons(side, free, found));
            operator.is_comparison()
        }
    };
    if is_comparison && reads(expression, free, &["minute", "time"]) {
        let mut span = Span::default();
        expression.each_variable(&mut |name| span = name.span);
        let name = format!("~{expression}").replace(' ', "~");
        let variable = Expression::Variable(Name::new(&name, span));
        let comparison = std::mem::replace(expression, variable);
        found.entry(name).or_insert((comparison, span));
    }
}
