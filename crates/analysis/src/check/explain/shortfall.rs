//! How near a play can come to a number that none reaches, and what runs out on the way.

use petriplot_engine::net::{
    Cell, Condition, Id, Kind, Net, Pattern, Put, Rule, Statement, Take, Test,
};
use petriplot_syntax::plot::{Expression, Operator};

use super::{Explainer, Obstacle};
use crate::check::{Answer, Question};

/// A supply is traced back through so many rules at most.
const MOST_SOURCES: usize = 200;

/// The nearest that any play comes to the tokens, firings or value that a test asks for.
#[derive(Clone, Copy, Debug)]
pub enum Extreme {
    Most(i64),
    Least(i64),
}

impl Explainer<'_> {
    /// For a test that no play meets, if that is proved.
    pub(super) fn extreme(&self, test: &Test) -> Option<Extreme> {
        let most = |lacked: u32, condition: &dyn Fn(u32) -> Condition| {
            let most = self.last_met(0, lacked.into(), &|count| condition(count as u32))?;
            (most > 0).then_some(Extreme::Most(most))
        };
        match &test.condition {
            Condition::Has(pattern @ Pattern { age: None, .. }) => {
                most(pattern.count, &|count| Condition::Has(Pattern { count, ..pattern.clone() }))
            }
            &Condition::Fired { rule, cell, times } => {
                most(times, &|times| Condition::Fired { rule, cell, times })
            }
            Condition::If(test) => {
                let (&cell, operator, number) = test.as_comparison()?;
                self.extreme_value(cell, operator, number)
            }
            Condition::Has(_)
            | Condition::Will(_)
            | Condition::Chance(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => None,
        }
    }

    fn extreme_value(&self, cell: Cell, operator: Operator, number: i64) -> Option<Extreme> {
        let variable = self.model.net.variables.iter().find(|it| it.cell == cell)?;
        let compared = |operator, value| {
            let sides = [Expression::Variable(cell), Expression::Number(value)];
            Condition::If(Expression::Binary(operator, sides.into()))
        };
        let is_too_low = match operator {
            _ if !variable.values.is_empty() => return None,
            Operator::More | Operator::AtLeast => true,
            Operator::Less | Operator::AtMost => false,
            Operator::Equal => number > variable.initial,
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
        let (min, max) = (variable.min, variable.max);
        if is_too_low {
            let most =
                self.last_met(min, max.checked_add(1)?, &|it| compared(Operator::AtLeast, it))?;
            (most <= number).then_some(Extreme::Most(most))
        } else {
            let least =
                self.last_met(max, min.checked_sub(1)?, &|it| compared(Operator::AtMost, it))?;
            (least >= number).then_some(Extreme::Least(least))
        }
    }

    /// Some play meets the test for `met`, and none for `unmet`. Finds where that changes.
    fn last_met(
        &self,
        mut met: i64,
        mut unmet: i64,
        condition: &dyn Fn(i64) -> Condition,
    ) -> Option<i64> {
        while met.abs_diff(unmet) > 1 {
            let middle = met.midpoint(unmet);
            match self.probe_one(&[Test { span: Default::default(), condition: condition(middle) }])
            {
                Answer::Yes(_) => met = middle,
                Answer::No => unmet = middle,
                Answer::Unknown => return None,
            }
        }
        Some(met)
    }

    /// The action that `test` hangs on, and why it does not take a play beyond `most`.
    pub(super) fn shortfall(&self, test: &Test, most: i64) -> Option<(Id<Rule>, Obstacle)> {
        if let Condition::Fired { .. } = test.condition {
            return self.too_few_firings(test, most.try_into().ok()?);
        }
        self.too_little_brought(test, most)
    }

    /// Where one action alone adds to what is tested, and `most` is all that it can add up to.
    fn too_little_brought(&self, test: &Test, most: i64) -> Option<(Id<Rule>, Obstacle)> {
        let net = self.model.net;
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
        if let Some(obstacle) = run_out(self.model.net, &self.model.net.rules[id], most, wanted) {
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
