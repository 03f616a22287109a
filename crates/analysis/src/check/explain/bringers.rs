//! Which actions a test waits for, by what they change.

use petriplot_engine::net::{Cell, Condition, Id, Net, Pattern, Rule, Test, Variable};
use petriplot_engine::step::{Known, View};
use petriplot_syntax::plot::{Expression, Operator};

use super::Explainer;
use crate::check::Question;

impl Explainer<'_> {
    pub(super) fn is_dead(&self, rule: Id<Rule>) -> bool {
        self.relaxation.is_dead[rule.index()]
    }

    /// For an outcome, its action. For the end of an action that takes time, its beginning.
    pub(super) fn origin(&self, rule: Id<Rule>) -> Option<Id<Rule>> {
        let net = self.net;
        let drawn = net.rules[rule].takes.iter().flat_map(|take| &take.onward);
        let mut owners = drawn.filter_map(|&kind| net.drawer_from(net.kinds[kind].container?));
        owners.find(|&it| it != rule).or(net.setting.beginning_of(rule))
    }

    /// The rule, and then each [`Self::origin`] in turn.
    fn origins(&self, rule: Id<Rule>) -> impl Iterator<Item = Id<Rule>> {
        std::iter::successors(Some(rule), |&it| self.origin(it))
    }

    /// The action that the author wrote it as a part of.
    pub(super) fn whole(&self, rule: Id<Rule>) -> Id<Rule> {
        self.origins(rule).last().unwrap_or(rule)
    }

    pub(super) fn first_dead(
        &self,
        rule: Id<Rule>,
        is_dead: &dyn Fn(Id<Rule>) -> bool,
    ) -> Id<Rule> {
        self.origins(rule).take_while(|&it| is_dead(it)).last().unwrap_or(rule)
    }

    /// Whether the rule is dead only because that question's action is.
    pub(super) fn follows_from(&self, rule: Id<Rule>, question: Question) -> bool {
        let (mut left, mut seen) = (vec![rule], vec![rule]);
        while let Some(rule) = left.pop() {
            if self.origins(rule).any(|it| Question::Action(it) == question) {
                return true;
            }
            let needs = self.needs(Question::Action(rule)).unwrap_or_default();
            let awaited = needs.iter().filter_map(|it| self.awaited(it));
            let dead = awaited.filter(|it| it.iter().all(|&it| self.is_dead(it))).flatten();
            let new: Vec<_> = dead.filter(|it| !seen.contains(it)).collect();
            seen.extend(&new);
            left.extend(new);
        }
        false
    }

    /// The action that takes time, if the question is about its end.
    pub(super) fn activity(&self, question: Question) -> Option<Id<Rule>> {
        self.net.setting.beginning_of(question.action()?)
    }

    /// One of these fires before `test` holds. None if it may hold without.
    pub(super) fn awaited(&self, test: &Test) -> Option<Vec<Id<Rule>>> {
        let each =
            self.starts.iter().map(|state| awaited(View { net: self.net, state }, test, true));
        Some(sorted(each.collect::<Option<Vec<_>>>()?.concat()))
    }

    /// The rules that can take `test` nearer to holding, and those that send its person there.
    pub(super) fn would_bring(&self, test: &Test) -> Vec<Id<Rule>> {
        let sends = test.pattern().into_iter().flat_map(|it| self.net.setting.sends_to(it));
        sorted(helpers(self.net, test, true).into_iter().chain(sends.map(|it| it.action)).collect())
    }

    /// The same, as whole actions that may fire.
    pub(super) fn live_bringers(&self, test: &Test) -> Vec<Id<Rule>> {
        let live = self.would_bring(test).into_iter().filter(|&it| !self.is_dead(it));
        sorted(
            live.map(|it| self.whole(it))
                .filter(|&it| !self.net.rules[it].origin.is_lowered())
                .collect(),
        )
    }

    /// The rules that may fire, and can take `test` nearer to failing.
    pub(super) fn undoers(&self, test: &Test) -> Vec<Id<Rule>> {
        let mut rules = sorted(helpers(self.net, test, false));
        rules.retain(|&it| !self.is_dead(it));
        rules
    }
}

fn sorted(mut rules: Vec<Id<Rule>>) -> Vec<Id<Rule>> {
    rules.sort_unstable();
    rules.dedup();
    rules
}

fn awaited(view: View, test: &Test, wanted: bool) -> Option<Vec<Id<Rule>>> {
    let of_parts = |parts: &[Test], needs_all: bool| {
        let each = parts.iter().map(|part| awaited(view, part, wanted));
        match needs_all {
            true => each.flatten().min_by_key(Vec::len),
            false => each.collect::<Option<Vec<_>>>().map(|lists| lists.concat()),
        }
    };
    let fails = match &test.condition {
        Condition::All(parts) => return of_parts(parts, wanted),
        Condition::Any(parts) => return of_parts(parts, !wanted),
        Condition::Not(inner) => return awaited(view, inner, !wanted),
        Condition::Will(_) | Condition::Chance(_) => false,
        Condition::Has(it) if wanted => view.count_at_any_age(it) < it.count.into(),
        Condition::Has(it) => it.age.is_none() && view.holds(test, &mut Known),
        Condition::Fired { .. } | Condition::If(_) => view.holds(test, &mut Known) != wanted,
    };
    fails.then(|| helpers(view.net, test, wanted))
}

/// The rules that can take `test` nearer to coming out as `wanted`, leaving aside that a token ages.
fn helpers(net: &Net, test: &Test, wanted: bool) -> Vec<Id<Rule>> {
    let rules_that = |does: &dyn Fn(&Rule) -> bool| {
        net.rules.ids().filter(|&rule| does(&net.rules[rule])).collect()
    };
    match &test.condition {
        Condition::All(parts) | Condition::Any(parts) => {
            parts.iter().flat_map(|part| helpers(net, part, wanted)).collect()
        }
        Condition::Not(inner) => helpers(net, inner, !wanted),
        Condition::Will(_) | Condition::Chance(_) => Vec::new(),
        Condition::Has(pattern) if wanted => rules_that(&|rule| surplus(rule, pattern) > 0),
        Condition::Has(pattern) => rules_that(&|rule| drains(rule, pattern)),
        Condition::Fired { rule, .. } => Vec::from_iter(wanted.then_some(*rule)),
        Condition::If(test) => rules_that(&|rule| may_help(net, rule, test, wanted)),
    }
}

/// Whether it can leave fewer such tokens, or younger ones where their age counts.
fn drains(rule: &Rule, pattern: &Pattern) -> bool {
    let fits = |cell: Cell| pattern.cells().any(|it| it == cell);
    let mut takes = rule.takes.iter().flat_map(|take| {
        let onward = |at| take.onward.get::<usize>(at).map(|kind| kind.index());
        take.pattern.cells().enumerate().map(move |(at, from)| (from, onward(at)))
    });
    takes.any(|(from, to)| fits(from) && (pattern.age.is_some() || !to.is_some_and(fits)))
        || rule.clears.iter().flat_map(Pattern::cells).any(fits)
}

/// How many more such tokens it can leave than it takes.
pub(super) fn surplus(rule: &Rule, pattern: &Pattern) -> i64 {
    let fits = |cell: Cell| pattern.cells().any(|it| it == cell);
    let sure = rule.takes.iter().filter(|take| take.pattern.cells().all(fits));
    rule.footprint().most_arriving(fits)
        - sure.map(|take| i64::from(take.pattern.count)).sum::<i64>()
}

/// False only if no firing takes `test` nearer to coming out as `wanted`.
fn may_help(net: &Net, rule: &Rule, test: &Expression<Cell>, wanted: bool) -> bool {
    let (footprint, mut read) = (rule.footprint(), Vec::new());
    test.each_variable(&mut |&cell| read.push(cell));
    let only =
        net.variables.ids().find(|&it| read.iter().all(|&cell| cell == net.variables[it].cell));
    let Some(variable) = only else {
        return footprint.changes(net).iter().any(|cell| read.contains(cell));
    };
    let Variable { min, max, .. } = net.variables[variable];
    let wants_more = test.as_comparison().filter(|it| !it.1.is_equality());
    let wants_more =
        wants_more.map(|it| [Operator::More, Operator::AtLeast].contains(&it.1) == wanted);
    footprint.sets.iter().filter(|it| it.0 == variable).any(|&(_, to)| {
        match (to.as_constant(), gain(net, variable, to)) {
            (Some(to), _) => (test.value(&|_| to.clamp(min, max)) != 0) == wanted,
            (_, Some(gain)) => gain != 0 && wants_more.is_none_or(|it| it == (gain > 0)),
            (None, None) => true,
        }
    })
}

/// What setting `variable` to this adds to it, if that is always the same.
pub(super) fn gain(net: &Net, variable: Id<Variable>, to: &Expression<Cell>) -> Option<i64> {
    let (sign, by) = to.as_increment(|&it| it == net.variables[variable].cell)?;
    if sign == Operator::Plus { by.as_constant() } else { by.as_constant()?.checked_neg() }
}
