//! The winning set of a game of commands: those that can be on a shortest way to an ending.
//!
//! A path through a command is left out if it needs a value that never comes about, if it only
//! makes things worse (see [`Order`]), or if it brings about no value that a winning path needs,
//! even indirectly. In each case, a play that takes it is impossible or can be made shorter.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use petriplot_engine::net::{Cell, Condition, Goal, Id, Net, Rule, Test};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{Expression, Interval, Operator, Values, Weight};

use super::Useful;
use super::order::Order;
use super::paths::{Fate, Path, Tracer, ValueChange};
use super::useful::{command, strike_out};
use crate::explore::Budget;

/// Variables, each with a value.
type Assignments = HashSet<(Cell, i64)>;

/// Disables the other commands, and gives those that stay a test of where they can be of use. None,
/// with nothing changed, if this is not a game of commands or is too intricate to follow.
pub fn restrict(
    net: &mut Net,
    useful: &Useful,
    starts: &[State],
    goal: Id<Goal>,
    budget: &mut Budget,
) -> Option<()> {
    let ranges = net.ranges();
    let rules = commands(net, starts, useful, &ranges, budget)?;
    let mut tracer = Tracer { net, ranges: &ranges, budget, traced: 0 };
    let traced = rules.iter().map(|&rule| tracer.command(&net.rules[rule], goal));
    let mut commands: Vec<Vec<Path>> = traced.collect::<Option<_>>()?;
    let counts = keep_possible(&mut commands, starts, budget)?;

    let mut is_tested = vec![false; net.cells];
    for test in net.endings.iter().flat_map(|ending| &ending.tests) {
        test.each_cell(|cell| is_tested[cell] = true);
    }
    let order = Order::find(&commands, &is_tested, budget)?;
    for paths in &mut commands {
        paths.retain(|path| path.fate != Fate::Fails && !order.gains_nothing(path));
    }
    keep_needed(&mut commands, &counts, budget)?;

    for (rule, paths) in rules.into_iter().zip(commands) {
        match paths.is_empty() {
            true => strike_out(&mut net.rules[rule]),
            false => confine(&mut net.rules[rule], &paths, &counts),
        }
    }
    Some(())
}

/// The useful rules, if each step is one of them alone and changes nothing but variables.
fn commands(
    net: &Net,
    starts: &[State],
    useful: &Useful,
    ranges: &[Interval],
    budget: &mut Budget,
) -> Option<Vec<Id<Rule>>> {
    if !net.turns || starts.is_empty() {
        return None;
    }
    let (mut commands, mut namesakes) = (Vec::new(), HashMap::<_, Vec<_>>::default());
    let is_used_up = |rule| starts.iter().all(|state| View { net, state }.is_used_up(rule));
    let rules =
        net.rules.entries().filter(|(id, rule)| useful.rules[id.index()] && !is_used_up(rule));
    for (id, rule) in rules {
        let is_plain = rule.open_tests.len() == 1
            && rule.fired.is_none()
            && rule.binding.is_none()
            && matches!(rule.weight, Weight::Fixed(_))
            && (rule.takes.len() + rule.clears.len() + rule.puts.len() + rule.conflicts.len() == 0);
        let namesakes = namesakes.entry(command(rule).filter(|_| is_plain)?).or_default();
        if let Some(facts) = rule.facts_when_due(ranges) {
            budget.spend(namesakes.len()).ok()?;
            if namesakes.iter().any(|other| facts.agrees_with(other)) {
                return None;
            }
            namesakes.push(facts);
        }
        commands.push(id);
    }
    Some(commands)
}

/// Relaxed reachability: drops the values that no play comes to, even if a variable could keep
/// every value that it ever had. Tells how many are left for each variable.
fn keep_possible(
    commands: &mut [Vec<Path>],
    starts: &[State],
    budget: &mut Budget,
) -> Option<Vec<usize>> {
    let mut possible: Assignments =
        starts.iter().flat_map(|it| it.cells.iter().copied().enumerate()).collect();
    let mut known = 0;
    while std::mem::replace(&mut known, possible.len()) < possible.len() {
        for path in commands.iter().flatten().filter(|path| path.fate == Fate::GoesOn) {
            budget.spend(path.size()).ok()?;
            let can_be = |cell, changes: &[ValueChange]| {
                changes.iter().any(|it| possible.contains(&(cell, it.from)))
            };
            if path.changes.iter().all(|(cell, changes)| can_be(*cell, changes)) {
                for (cell, changes) in &path.changes {
                    // Up and then down, so that a counter reaches all its values in one round.
                    let moves = changes.iter().filter(|it| it.from != it.to);
                    for change in moves.clone().chain(moves.rev()) {
                        if possible.contains(&(*cell, change.from)) {
                            possible.insert((*cell, change.to));
                        }
                    }
                }
            }
        }
    }
    for paths in commands {
        paths.retain_mut(|path| {
            path.changes.iter_mut().all(|(cell, changes)| {
                *changes = changes
                    .iter()
                    .copied()
                    .filter(|it| possible.contains(&(*cell, it.from)))
                    .collect();
                !changes.is_empty()
            })
        });
    }
    let mut counts = vec![0; starts[0].cells.len()];
    possible.into_iter().for_each(|(cell, _)| counts[cell] += 1);
    Some(counts)
}

/// Keeps the paths that win, and those that bring about a value that a kept one needs.
fn keep_needed(commands: &mut [Vec<Path>], counts: &[usize], budget: &mut Budget) -> Option<()> {
    let mut doubtful: Vec<Vec<Path>> = commands.iter_mut().map(std::mem::take).collect();
    let (mut needed, mut is_settled) = (Assignments::default(), false);
    while !std::mem::replace(&mut is_settled, true) {
        for (doubtful, kept) in doubtful.iter_mut().zip(&mut *commands) {
            budget.spend(doubtful.iter().map(Path::size).sum()).ok()?;
            let helps = |path: &mut Path| {
                let is_needed =
                    |cell, it: &ValueChange| it.from != it.to && needed.contains(&(cell, it.to));
                path.fate == Fate::Wins
                    || path
                        .changes
                        .iter()
                        .any(|(cell, changes)| changes.iter().any(|it| is_needed(*cell, it)))
            };
            let old = kept.len();
            kept.extend(doubtful.extract_if(.., helps));
            is_settled &= kept.len() == old;
            for (cell, changes) in kept[old..].iter().flat_map(|path| &path.changes) {
                let is_blind = changes.iter().all(|it| it.to == changes[0].to)
                    || changes.iter().all(|it| it.to == it.from);
                if !(is_blind && changes.len() == counts[*cell]) {
                    needed.extend(changes.iter().map(|it| (*cell, it.from)));
                }
            }
        }
    }
    Some(())
}

/// Lets the rule be ready only where each variable has a value that takes one of the paths.
fn confine(rule: &mut Rule, paths: &[Path], counts: &[usize]) {
    let mut allowed = BTreeMap::<Cell, (usize, HashSet<i64>)>::new();
    for (cell, changes) in paths.iter().flat_map(|path| &path.changes) {
        let (askers, values) = allowed.entry(*cell).or_default();
        *askers += 1;
        values.extend(changes.iter().map(|it| it.from));
    }
    let span = rule.origin.span;
    for (cell, (askers, values)) in allowed {
        let is_telling = askers == paths.len() && values.len() < counts[cell];
        let Some(values) =
            Values::of(values.into_iter().map(Interval::just)).filter(|_| is_telling)
        else {
            continue;
        };
        let compare = |operator, number| {
            Expression::Binary(
                operator,
                [Expression::Variable(cell), Expression::Number(number)].into(),
            )
        };
        let within = |&Interval { low, high }: &Interval| {
            let ends = [compare(Operator::AtLeast, low), compare(Operator::AtMost, high)];
            Test { span, condition: Condition::If(Expression::Binary(Operator::And, ends.into())) }
        };
        let condition = Condition::Any(values.stretches().iter().map(within).collect());
        rule.state_tests.push(Test { span, condition });
    }
}
