//! How near a play can come to a number that none reaches, and what runs out on the way.

use petriplot_engine::net::{
    Cell, Condition, Id, Kind, Net, Pattern, Put, Rule, Statement, Take, Test,
};
use petriplot_engine::step::View;
use petriplot_syntax::plot::{Expression, Operator};

use super::bringers::gain;
use super::timing::last_met;
use super::{Explainer, Obstacle};
use crate::check::{Answer, Question};

/// A supply is traced back through so many rules at most.
const MOST_SOURCES: usize = 200;

/// What runs short is sought so many actions back, where no more than so many do the same.
const MOST_STEPS_BACK: usize = 4;
const MOST_BRINGERS: usize = 3;

/// The nearest that any play comes to the tokens, firings or value that a test asks for.
#[derive(Clone, Copy, Debug)]
pub enum Extreme {
    Most(i64),
    Least(i64),
}

impl Explainer<'_> {
    /// For a test that no play meets together with the `others`, if that is proved.
    pub(super) fn extreme(&self, test: &Test, others: &[Test]) -> Option<Extreme> {
        let probe = |value, is_most| match with_bound(test, value, is_most) {
            Some(test) => self.probe_one(&[others, &[test]].concat()),
            None => Answer::Unknown,
        };
        let wanted = match &test.condition {
            Condition::Has(pattern @ Pattern { age: None, .. }) => pattern.count,
            &Condition::Fired { times, .. } => times,
            Condition::If(test) => return self.extreme_value(test, others.is_empty(), probe),
            Condition::Has(_)
            | Condition::Will(_)
            | Condition::Chance(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => return None,
        };
        last_met(0, wanted.into(), |it| probe(it, true)).filter(|&it| it > 0).map(Extreme::Most)
    }

    fn extreme_value(
        &self,
        test: &Expression<Cell>,
        is_alone: bool,
        probe: impl Fn(i64, bool) -> Answer,
    ) -> Option<Extreme> {
        let (measure, operator, number) = bounded(test)?;
        let variable = |cell: &Cell| self.net.variables.iter().find(|it| it.cell == *cell);
        let variable = measure.as_variable().and_then(variable);
        if variable.is_some_and(|it| !it.values.is_empty()) {
            return None;
        }
        let first = View { net: self.net, state: &self.starts[0] }.value(measure);
        let (is_most, unmet) = match operator {
            Operator::AtLeast => (true, number),
            Operator::More => (true, number.checked_add(1)?),
            Operator::AtMost => (false, number),
            Operator::Less => (false, number.checked_sub(1)?),
            // A value may be jumped over.
            Operator::Equal => {
                let is_most = number > first;
                matches!(probe(number, is_most), Answer::No).then_some((is_most, number))?
            }
            Operator::Times
            | Operator::Divide
            | Operator::Remainder
            | Operator::Plus
            | Operator::Minus
            | Operator::Min
            | Operator::Max
            | Operator::Unequal
            | Operator::And
            | Operator::Or => return None,
        };
        let met = match variable {
            _ if is_alone => first,
            Some(variable) => {
                if is_most {
                    variable.min
                } else {
                    variable.max
                }
            }
            None => matches!(probe(first, is_most), Answer::Yes(_)).then_some(first)?,
        };
        let value = last_met(met, unmet, |it| probe(it, is_most))?;
        Some(if is_most { Extreme::Most(value) } else { Extreme::Least(value) })
    }

    /// Where an `obstacle` says that some number goes only so high: why the action that raises it
    /// does not go on.
    pub(super) fn shortfall(&self, obstacle: &Obstacle) -> Option<Vec<(Question, Obstacle)>> {
        let Obstacle::Unmet { test, extreme: Some(Extreme::Most(most)), .. } = obstacle else {
            return None;
        };
        let plain = match test.condition {
            Condition::Fired { .. } => self.too_few_firings(test, (*most).try_into().ok()?),
            Condition::Has(_)
            | Condition::If(_)
            | Condition::Will(_)
            | Condition::Chance(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => self.too_little_brought(test, *most),
        };
        let plain = plain.map(|(rule, obstacle)| vec![(Question::Action(rule), obstacle)]);
        plain.or_else(|| self.runs_short(test, with_bound(test, *most, true)?))
    }

    /// Goes back from the actions that bring `test` nearer, to a number that is too low for them
    /// `once` it is as near as it comes.
    fn runs_short(&self, test: &Test, once: Test) -> Option<Vec<(Question, Obstacle)>> {
        let (net, mut test) = (self.net, test.clone());
        for _ in 0..MOST_STEPS_BACK {
            let mut rules = self.awaited(&test).filter(|it| it.len() <= MOST_BRINGERS)?;
            rules.retain(|&rule| !self.is_dead(rule));
            let rule = net.setting.beginning_of(*rules.first()?).unwrap_or(rules[0]);
            let question = Question::Action(rule);
            let needs = self.needs(question).filter(|_| !net.rules[rule].is_instant)?;
            let pairs: Vec<_> = needs.iter().map(|need| [once.clone(), need.clone()]).collect();
            let answers = self.probe(pairs.iter().map(|pair| &pair[..]));
            test = needs[answers.iter().position(|it| matches!(it, Answer::No))?].clone();
            let extreme = self.extreme(&test, std::slice::from_ref(&once));
            if extreme.is_some() || test.expression().is_some() {
                let sources = sources(net, &test).map(|it| (question, it));
                let short = (question, Obstacle::RunsShort { test, once, extreme });
                return Some([short].into_iter().chain(sources).collect());
            }
        }
        None
    }

    /// Where one action alone adds to what is tested, and `most` is all that it can add up to.
    fn too_little_brought(&self, test: &Test, most: i64) -> Option<(Id<Rule>, Obstacle)> {
        let net = self.net;
        let &[id] = &self.bringers(test)?[1][..] else { return None };
        let rule = &net.rules[id];
        let (initial, each) = match &test.condition {
            Condition::Has(pattern) => {
                (put(&net.initial, pattern) as i64, brought(rule, pattern) as i64)
            }
            Condition::If(test) => rule.body.iter().find_map(|statement| {
                let Statement::Set { variable, to } = statement else { return None };
                let (variable, (&cell, ..)) = (&net.variables[*variable], test.as_comparison()?);
                let (sign, each) = to.as_increment(|&it| it == cell)?;
                let is_raised = variable.cell == cell && sign == Operator::Plus;
                is_raised.then_some((variable.initial, each.as_number()?))
            })?,
            Condition::Will(_)
            | Condition::Fired { .. }
            | Condition::Chance(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => return None,
        };
        let gain = most.checked_sub(initial).filter(|gain| each > 0 && gain % each == 0)?;
        let firings = u32::try_from(gain / each).ok()?;
        Some((id, run_out(net, rule, firings, firings.checked_add(1)?)?))
    }

    fn too_few_firings(&self, fired: &Test, most: u32) -> Option<(Id<Rule>, Obstacle)> {
        let Condition::Fired { rule: id, cell, times: wanted } = fired.condition else {
            return None;
        };
        if let Some(obstacle) = run_out(self.net, &self.net.rules[id], most, wanted) {
            return Some((id, obstacle));
        }
        let so_far =
            Test { span: fired.span, condition: Condition::Fired { rule: id, cell, times: most } };
        let needs = self.needs(Question::Action(id))?;
        let pairs: Vec<_> = needs.iter().map(|need| [so_far.clone(), need.clone()]).collect();
        let answers = self.probe(pairs.iter().map(|pair| &pair[..]));
        let unmet = answers.iter().position(|answer| matches!(answer, Answer::No))?;
        Some((id, Obstacle::RunsOut { test: needs[unmet].clone(), after: most }))
    }
}

/// The parts of a test such as `wit + charm >= 10`.
pub fn bounded(test: &Expression<Cell>) -> Option<(&Expression<Cell>, Operator, i64)> {
    let Expression::Binary(operator, sides) = test else { return None };
    operator.is_comparison().then_some((&sides[0], *operator, sides[1].as_number()?))
}

/// The test that what `test` counts is at least `value`, or else at most.
fn with_bound(test: &Test, value: i64, is_at_least: bool) -> Option<Test> {
    let count = u32::try_from(value).ok();
    let condition = match &test.condition {
        Condition::Has(pattern) => Condition::Has(Pattern { count: count?, ..pattern.clone() }),
        &Condition::Fired { rule, cell, .. } => Condition::Fired { rule, cell, times: count? },
        Condition::If(test) => {
            let operator = if is_at_least { Operator::AtLeast } else { Operator::AtMost };
            let sides = [bounded(test)?.0.clone(), Expression::Number(value)];
            Condition::If(Expression::Binary(operator, sides.into()))
        }
        Condition::Will(_)
        | Condition::Chance(_)
        | Condition::All(_)
        | Condition::Any(_)
        | Condition::Not(_) => return None,
    };
    Some(Test { span: test.span, condition })
}

/// For a test of one variable that every action changes by a fixed amount.
fn sources(net: &Net, test: &Test) -> Option<Obstacle> {
    let (&cell, Operator::AtLeast | Operator::More, _) = test.expression()?.as_comparison()? else {
        return None;
    };
    let (variable, mut gains) =
        (net.variables.ids().find(|&it| net.variables[it].cell == cell)?, Vec::new());
    for (id, rule) in net.rules.entries() {
        for (_, to) in rule.footprint().sets.into_iter().filter(|it| it.0 == variable) {
            gains.extend(Some((id, gain(net, variable, to)?)).filter(|it| it.1 > 0));
        }
    }
    Some(Obstacle::Sources { variable, gains })
}

/// What plainly keeps a rule that can fire `most` times from firing as often as `wanted`.
fn run_out(net: &Net, rule: &Rule, most: u32, wanted: u32) -> Option<Obstacle> {
    if rule.times == Some(most) {
        return Some(Obstacle::UsedUp { times: most });
    }
    rule.takes.iter().find_map(|Take { pattern, .. }| {
        let (each, mut left) = (u64::from(pattern.count), MOST_SOURCES);
        let supply = supply(net, pattern, &mut left).filter(|&it| it < each * u64::from(wanted))?;
        let is_exact = supply == each * u64::from(most);
        Some(Obstacle::Scarce { pattern: pattern.clone(), supply, is_exact })
    })
}

/// No play ever has more such tokens arrive, with those at the start. None if that is not plain
/// from the `left` nearest rules.
fn supply(net: &Net, pattern: &Pattern, left: &mut usize) -> Option<u64> {
    let mut total = put(&net.initial, pattern);
    for rule in net.rules.iter() {
        let each = brought(rule, pattern);
        if each > 0 {
            *left = left.checked_sub(1)?;
            let by_takes = rule.takes.iter().filter_map(|take| {
                Some(supply(net, &take.pattern, left)? / u64::from(take.pattern.count))
            });
            let firings = by_takes.chain(rule.times.map(u64::from)).min()?;
            total = total.checked_add(each.checked_mul(firings)?)?;
        }
    }
    Some(total)
}

/// The most such tokens that arrive from one firing.
fn brought(rule: &Rule, pattern: &Pattern) -> u64 {
    let may_fit = |kinds: &[Id<Kind>]| kinds.iter().any(|&kind| fits(kind, pattern));
    let moved = rule.takes.iter().filter(|take| may_fit(&take.onward)).map(|it| it.pattern.count);
    let made = rule.binding.iter().flat_map(|it| &it.made).filter(|it| may_fit(&it.kinds));
    put(&rule.puts, pattern) + moved.chain(made.map(|it| it.count)).map(u64::from).sum::<u64>()
}

fn put(puts: &[Put], pattern: &Pattern) -> u64 {
    puts.iter().filter(|put| fits(put.kind, pattern)).map(|put| u64::from(put.count)).sum()
}

fn fits(kind: Id<Kind>, pattern: &Pattern) -> bool {
    pattern.matches.iter().any(|it| it.kind == kind)
}
