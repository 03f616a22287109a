//! Which actions a test waits for, by what they change.

use petriplot_engine::net::{Cell, Condition, Id, Net, Pattern, Rule, Test, Variable};
use petriplot_engine::step::{Known, View};
use petriplot_syntax::plot::{Expression, Operator};

use super::Explainer;
use crate::check::{Answer, Question};

impl Explainer<'_> {
    pub(super) fn is_dead(&self, rule: Id<Rule>) -> bool {
        matches!(self.known.answers.get(&Question::Action(rule)), Some(Answer::No))
    }

    /// For an outcome, or the end of an action that takes time: the action, if that never fires.
    pub(super) fn first_dead(&self, rule: Id<Rule>) -> Id<Rule> {
        let net = self.net;
        let drawn = net.rules[rule].takes.iter().flat_map(|take| &take.onward);
        let mut owners = drawn.filter_map(|&kind| net.drawer_from(net.kinds[kind].container?));
        let owner = owners.find(|&it| it != rule).unwrap_or(rule);
        let mut earlier = net.setting.beginning_of(owner).into_iter().chain([owner]);
        earlier.find(|&it| self.is_dead(it)).unwrap_or(rule)
    }

    /// One of these fires before `test` holds. None if it may hold without.
    pub(super) fn awaited(&self, test: &Test) -> Option<Vec<Id<Rule>>> {
        let each =
            self.starts.iter().map(|state| awaited(View { net: self.net, state }, test, true));
        let mut rules = each.collect::<Option<Vec<_>>>()?.concat();
        rules.sort_unstable();
        rules.dedup();
        Some(rules)
    }

    /// The actions that `test` waits for: those that never fire, and the others.
    pub(super) fn bringers(&self, test: &Test) -> Option<[Vec<Id<Rule>>; 2]> {
        let rules = self.awaited(test)?;
        let questions = rules.iter().map(|&rule| Question::Action(rule));
        let found = self.ask(self.net, questions.filter(|it| !self.known.answers.contains_key(it)));
        let (dead, others) = rules.into_iter().partition(|&rule| {
            self.is_dead(rule)
                || matches!(found.answers.get(&Question::Action(rule)), Some(Answer::No))
        });
        Some([dead, others])
    }

    /// The other actions that may take such tokens, if only to put them back young.
    pub(super) fn takers(&self, pattern: &Pattern, asked: Question) -> Vec<Id<Rule>> {
        let mut takers = rules_that(self.net, |rule| drains(rule, pattern));
        takers.retain(|&rule| Question::Action(rule) != asked && !self.is_dead(rule));
        takers
    }
}

fn awaited(view: View, test: &Test, wanted: bool) -> Option<Vec<Id<Rule>>> {
    let net = view.net;
    let of_parts = |parts: &[Test], needs_all: bool| {
        let each = parts.iter().map(|part| awaited(view, part, wanted));
        match needs_all {
            true => each.flatten().min_by_key(Vec::len),
            false => each.collect::<Option<Vec<_>>>().map(|lists| lists.concat()),
        }
    };
    match &test.condition {
        Condition::All(parts) => of_parts(parts, wanted),
        Condition::Any(parts) => of_parts(parts, !wanted),
        Condition::Not(inner) => awaited(view, inner, !wanted),
        Condition::Will(_) | Condition::Chance(_) => None,
        Condition::Has(pattern) if wanted => (view.count_at_any_age(pattern)
            < pattern.count.into())
        .then(|| rules_that(net, |rule| adds_to(rule, pattern))),
        Condition::Has(pattern) => (pattern.age.is_none() && view.holds(test, &mut Known))
            .then(|| rules_that(net, |rule| drains(rule, pattern))),
        Condition::Fired { rule, .. } => (view.holds(test, &mut Known) != wanted)
            .then(|| Vec::from_iter(wanted.then_some(*rule))),
        Condition::If(expression) => (view.holds(test, &mut Known) != wanted)
            .then(|| rules_that(net, |rule| may_help(view, rule, expression))),
    }
}

fn rules_that(net: &Net, does: impl Fn(&Rule) -> bool) -> Vec<Id<Rule>> {
    net.rules.ids().filter(|&rule| does(&net.rules[rule])).collect()
}

fn drains(rule: &Rule, pattern: &Pattern) -> bool {
    let drained = rule.footprint().drained();
    pattern.cells().any(|cell| drained.binary_search(&cell).is_ok())
}

/// Whether it can leave more such tokens than it takes.
fn adds_to(rule: &Rule, pattern: &Pattern) -> bool {
    let fits = |cell: Cell| pattern.cells().any(|it| it == cell);
    let sure = rule.takes.iter().filter(|take| take.pattern.cells().all(fits));
    rule.footprint().most_arriving(fits) > sure.map(|take| i64::from(take.pattern.count)).sum()
}

/// False only if no firing takes `test` nearer to coming out the other way.
fn may_help(view: View, rule: &Rule, test: &Expression<Cell>) -> bool {
    let (net, footprint) = (view.net, rule.footprint());
    let (changes, mut is_read) = (footprint.changes(net), false);
    test.each_variable(&mut |cell| is_read |= changes.binary_search(cell).is_ok());
    let compared = test.as_comparison().and_then(|(&cell, operator, number)| {
        let variable = net.variables.ids().find(|&it| net.variables[it].cell == cell)?;
        let is_a_bound = operator != Operator::Equal && operator != Operator::Unequal;
        let now = view.state.cells[cell];
        (is_a_bound && now != number).then_some((variable, now < number))
    });
    let Some((variable, is_low)) = compared.filter(|_| is_read) else { return is_read };
    let mut sets = footprint.sets.iter().filter(|it| it.0 == variable);
    sets.any(|&(_, to)| {
        gain(net, variable, to).is_none_or(|gain| gain != 0 && (gain > 0) == is_low)
    })
}

/// What setting `variable` to this adds to it, if that is always the same.
pub(super) fn gain(net: &Net, variable: Id<Variable>, to: &Expression<Cell>) -> Option<i64> {
    let (sign, by) = to.as_increment(|&it| it == net.variables[variable].cell)?;
    if sign == Operator::Plus { by.as_number() } else { by.as_number()?.checked_neg() }
}
