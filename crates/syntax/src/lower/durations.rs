//! Tells when an action that takes time is over.
//!
//! One that begins in step `k` and takes `n` steps is over between the steps `k + n - 1` and `k + n`,
//! so that the next can begin in step `k + n`.

use std::collections::{BTreeSet, HashMap};

use super::Lowerer;
use super::parts::{Parts, binary, derived};
use crate::plot::{
    Duration, Expression, Interval, Length, MAX_STEPS, Name, Operator, Rule, Statement, Term, Test,
    Timing, Tokens, Variable, Wait, With,
};
use crate::source::{Problem, Span};

/// Each value of a computed duration is a test of an age.
const MAX_LENGTHS: usize = 1000;
/// An expression's values are found by trying all those of its variables, if there are no more.
const MAX_TRIED: u128 = 1 << 16;
/// The most named values that are looked into for an expression's range.
const MAX_VALUES: usize = 64;

pub struct Timer {
    pub is_over: Test,
    clears: Option<Tokens>,
    body: Option<Statement>,
}

impl Timer {
    /// Has a rule that ends the action leave nothing of the timer behind.
    pub fn reset(&self, mut rule: Rule) -> Rule {
        rule.clears.extend(self.clears.clone());
        rule.body.splice(..0, self.body.clone());
        rule
    }
}

impl Lowerer<'_> {
    /// `marker` is a token that `rule` makes when it begins.
    pub(super) fn timer(
        &mut self,
        rule: &mut Rule,
        marker: &Tokens,
        duration: &Duration,
        span: Span,
    ) -> Timer {
        let (parts, marker) = (Parts(span), Tokens { with: With::default(), ..marker.clone() });
        let timer = |is_over| Timer { is_over, clears: None, body: None };
        match duration {
            Duration::Until(moment) => timer(self.has_come(*moment, span)),
            Duration::Wait(Wait { timing: Timing::Exactly(length), .. }) => {
                timer(parts.has(parts.aged(marker, self.steps(*length).max(1))))
            }
            // Only a rule that takes a turn can draw, and that is in the last step of the action.
            Duration::Wait(wait) => {
                let over = derived(&rule.name, "~over");
                let age = Some(Wait { name: None, timing: self.a_step_less(wait.timing), ..*wait });
                self.plot.add_container(&over, None);
                self.plot.rules.push(Rule {
                    name: derived(&rule.name, "~ends"),
                    span,
                    is_hidden: true,
                    tests: vec![parts.has(Tokens { age, ..marker })],
                    puts: vec![parts.token(&over)],
                    ..Rule::default()
                });
                Timer { clears: Some(parts.token(&over)), ..timer(parts.has(parts.token(&over))) }
            }
            Duration::Computed(written) => {
                let computed = self
                    .in_steps(written, span)
                    .and_then(|steps| self.lengths(&steps, span).map(|lengths| (steps, lengths)));
                let Some((steps, lengths)) = self.problems.keep(computed) else {
                    return timer(parts.all([]));
                };
                // The length is kept, since what it is computed from may change meanwhile.
                let name = derived(&rule.name, "~takes");
                let longest = lengths.last().copied().unwrap_or(1);
                rule.body.insert(0, parts.set(&name.text, steps));
                let is_over = parts.any(lengths.into_iter().map(|length| {
                    let is_enough = parts.when(parts.apply(&name.text, Operator::AtMost, length));
                    let is_aged = parts.has(parts.aged(marker.clone(), length));
                    parts.all((length < longest).then_some(is_enough).into_iter().chain([is_aged]))
                }));
                let body = Some(parts.set(&name.text, Expression::Number(0)));
                let (max, values) = (MAX_STEPS, [].into());
                self.plot.variables.push(Variable {
                    name,
                    label: None,
                    min: 0,
                    max,
                    initial: 0,
                    values,
                });
                Timer { body, ..timer(is_over) }
            }
        }
    }

    fn a_step_less(&self, timing: Timing) -> Timing {
        let less = |it| Length::Milliseconds((self.milliseconds(it) - self.plot.clock.step).max(0));
        match timing {
            Timing::Exactly(length) => Timing::Exactly(less(length)),
            Timing::Uniform { from, to } => Timing::Uniform { from: less(from), to: less(to) },
            Timing::Normal { mean, sd } => Timing::Normal { mean: less(mean), sd },
            Timing::Triangular { from, mode, to } => {
                Timing::Triangular { from: less(from), mode: less(mode), to: less(to) }
            }
            Timing::Exponential { mean } => {
                let least = self.milliseconds(less(mean)).max(1);
                Timing::Exponential { mean: Length::Milliseconds(least) }
            }
        }
    }

    /// The same duration as a number of steps, rounded up.
    fn in_steps(
        &self,
        written: &Expression<Name>,
        span: Span,
    ) -> Result<Expression<Name>, Problem> {
        let has_unit = has_unit(written).ok_or_else(|| {
            Problem::error(span, "this is no duration")
                .hint("add durations to durations, and multiply them by numbers: 1h - skill * 10m")
        })?;
        let number = written.replace(&mut |name| match duration_in(name) {
            Some(length) => Expression::Number(self.milliseconds(length)),
            None => Expression::Variable(name.clone()),
        });
        let step = if has_unit { self.plot.clock.step } else { 1 };
        let up = binary(number, Operator::Plus, Expression::Number(step - 1));
        Ok(binary(up, Operator::Divide, Expression::Number(step)))
    }

    /// The numbers of steps that it can come to. An action takes at least one.
    fn lengths(&self, steps: &Expression<Name>, span: Span) -> Result<BTreeSet<i64>, Problem> {
        let ranges = self.ranges_in(steps)?;
        let lengths: BTreeSet<i64> = match assignments(&ranges, MAX_TRIED) {
            Some(all) => {
                all.map(|values| steps.value(&|it| values[it.text.as_str()]).max(1)).collect()
            }
            None => {
                let range = |name: &Name| ranges.iter().find(|it| it.0 == name.text).map(|it| it.1);
                let Interval { low, high } =
                    steps.interval(&|it| range(it).unwrap_or(Interval::ANY));
                (low.max(1)..=high.max(1)).take(MAX_LENGTHS + 1).collect()
            }
        };
        if lengths.len() > MAX_LENGTHS {
            let message = format!("this can come to more than {MAX_LENGTHS} different durations");
            return Err(Problem::limit(span, message)
                .hint("narrow the ranges of its variables, or bound it: min(gold, 60) * 1m"));
        }
        Ok(lengths)
    }

    /// Each name in an expression, with the range of its values.
    pub(super) fn ranges_in(
        &self,
        expression: &Expression<Name>,
    ) -> Result<Vec<(String, Interval)>, Problem> {
        let (mut names, mut known) = (Vec::<&Name>::new(), HashMap::new());
        expression.each_variable(&mut |name| {
            names.extend(names.iter().all(|it| it.text != name.text).then_some(name));
        });
        let range = |name: &Name| {
            let range = self.range_of(name, &mut known).ok_or_else(|| {
                Problem::error(name.span, format!("no variable `{name}`"))
                    .hint(format!(r#"declare it: <variable name="{name}" max="…"/>"#))
                    .suggest(&name.text, self.plot.variables.iter().map(|it| it.name.text.as_str()))
            });
            Ok((name.text.clone(), range?))
        };
        names.into_iter().map(range).collect()
    }

    /// It may be too wide. `known` has the ranges of the named values that have come up.
    fn range_of(&self, name: &Name, known: &mut HashMap<String, Interval>) -> Option<Interval> {
        let range = |it: &Variable| Interval::new(it.min, it.max);
        let variables = &self.plot.variables;
        if let Some(word) = name.word() {
            let owners = variables.iter().filter(|it| it.values.iter().any(|it| it == word));
            return owners.map(range).reduce(Interval::join);
        } else if let Some(term) = name.term() {
            return Some(if matches!(term, Term::Draw(_)) {
                Interval::ANY
            } else {
                Interval::at_least(0)
            });
        } else if let Some(variable) = variables.iter().find(|it| it.name.text == name.text) {
            return Some(range(variable));
        }
        let value = self.plot.values.iter().find(|it| it.name.text == name.text)?;
        // A value that is part of itself is refused later, and so is one that nests very deep.
        if !known.contains_key(&name.text) && known.len() < MAX_VALUES {
            known.insert(name.text.clone(), Interval::ANY);
            let ranges = value.is.replace(&mut |it| {
                Expression::Variable(self.range_of(it, known).unwrap_or(Interval::ANY))
            });
            known.insert(name.text.clone(), ranges.interval(&|&range| range));
        }
        Some(known.get(&name.text).copied().unwrap_or(Interval::ANY))
    }
}

/// Every way to give the variables values, if there are at most so many.
pub fn assignments(
    ranges: &[(String, Interval)],
    most: u128,
) -> Option<impl Iterator<Item = HashMap<&str, i64>>> {
    let size = |range: &Interval| u128::from(range.high.abs_diff(range.low)) + 1;
    let count = ranges.iter().fold(1_u128, |count, it| count.saturating_mul(size(&it.1)));
    let values = move |mut rest: u128| {
        let each = ranges.iter().map(|(name, range)| {
            let offset = rest % size(range);
            rest /= size(range);
            (name.as_str(), range.low + offset as i64)
        });
        each.collect()
    };
    (count <= most).then(|| (0..count).map(values))
}

fn duration_in(name: &Name) -> Option<Length> {
    Length::parse(name.word()?).ok().filter(|it| matches!(it, Length::Milliseconds(_)))
}

/// Whether the value is a duration, and not a bare number. None if it is a muddle of the two.
fn has_unit(expression: &Expression<Name>) -> Option<bool> {
    match expression {
        Expression::Number(_) => Some(false),
        Expression::Variable(name) => Some(duration_in(name).is_some()),
        Expression::Negative(inner) | Expression::Absolute(inner) => has_unit(inner),
        Expression::Not(inner) => has_unit(inner).filter(|has| !has),
        Expression::Binary(operator, sides) => {
            let (left, right) = (has_unit(&sides[0])?, has_unit(&sides[1])?);
            match operator {
                Operator::Times => (!left || !right).then_some(left || right),
                Operator::Divide => (left || !right).then_some(left && !right),
                Operator::Plus
                | Operator::Minus
                | Operator::Min
                | Operator::Max
                | Operator::Remainder => (left == right).then_some(left),
                Operator::Equal
                | Operator::Unequal
                | Operator::Less
                | Operator::AtMost
                | Operator::More
                | Operator::AtLeast
                | Operator::And
                | Operator::Or => (left == right).then_some(false),
            }
        }
    }
}
