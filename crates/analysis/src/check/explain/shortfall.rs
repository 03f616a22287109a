//! How near a play can come to a number that none reaches, and what runs out on the way.

use std::cmp::Reverse;

use petriplot_engine::net::{Cell, Condition, Net, Pattern, Test, cells_read};
use petriplot_engine::step::View;
use petriplot_syntax::plot::{Expression, Interval, Operator};

use super::bringers::surplus;
use super::core::{Core, DEPTH, Regression};
use super::prover::Prover;
use super::{
    Amount, Blocked, Explainer, Explanation, Extreme, Ledger, Nearest, Obstacle, Question, all_but,
};

/// What runs out is sought only where no more actions than this add to the number.
const MOST_SOURCES: usize = 2;

impl Prover<'_, '_> {
    /// For a core that asks for more tokens, firings or value than can be had.
    pub fn short(&self, core: &Core, depth: usize) -> Option<Explanation> {
        let of = self.of;
        let (at, test, extreme) =
            by_size(of.net, core.own()).into_iter().find_map(|(at, test)| {
                Some((at, test, self.extreme(test, &all_but(&core.tests, at))?))
            })?;
        let (others, ledger) =
            (all_but(&core.tests, at), of.ledger_of(test, &all_but(&core.tests, at)));
        let short = Obstacle::Short {
            test: test.clone(),
            others: core.own_but(at),
            extreme,
            is_read: false,
        };
        let once = with_bound(test, extreme).map(|it| [&others[..], &[it]].concat());
        let way = once.as_ref().filter(|_| !others.is_empty()).and_then(|it| of.known_play(it));
        let nearest =
            way.zip(once.clone()).map(|(way, met)| Nearest { way, met, unmet: Some(test.clone()) });
        let mut found = core.explained(short, nearest);
        let given = others.clone();
        let account = ledger.clone().map(Obstacle::Ledger);
        found.obstacles.extend(account.map(|obstacle| Blocked {
            question: core.question,
            given,
            obstacle,
        }));
        if depth == DEPTH {
            let once = once.unwrap_or_else(|| others.clone());
            // Where the number has to stay low, nobody misses a source.
            let wanted = ledger.as_ref().filter(|_| matches!(extreme, Extreme::Most(_)));
            let (further, is_all) = match self.runs_out(test, ledger.as_ref(), &once) {
                Some(further) => (further, true),
                None => (self.barred_source(wanted, &others).unwrap_or_default(), false),
            };
            found.obstacles.extend(further);
            let (own, read) = (cells_read(std::slice::from_ref(test)), cells_read(&others));
            let mut asides = of.ledgers_among(|cell| read.contains(&cell) && !own.contains(&cell));
            if asides.is_empty() {
                asides = of.spent_among(|cell| self.rests_on(cell) && !own.contains(&cell));
            }
            let aside = |obstacle| Blocked { question: core.question, given: Vec::new(), obstacle };
            found.obstacles.extend(asides.into_iter().filter(|_| !is_all).map(aside));
        }
        Some(found)
    }

    /// For a test that no play meets together with the `others`.
    fn extreme(&self, test: &Test, others: &[Test]) -> Option<Extreme> {
        let (wanted, is_most) = threshold(self.of, test)?;
        let extreme = |value| if is_most { Extreme::Most(value) } else { Extreme::Least(value) };
        let refutes = |value| {
            with_bound(test, extreme(value))
                .is_some_and(|it| self.refutes(&[others, &[it]].concat()))
        };
        let range = match test.expression().and_then(bounded) {
            Some((measure, ..)) => self.of.model.ranges.of_expression(measure),
            None => Interval::at_least(0),
        };
        // A value may be jumped over.
        let surely = if is_most { range.low } else { range.high };
        refutes(wanted).then(|| extreme(last_allowed(surely, wanted, refutes)))
    }

    /// Why the greatest of the sources that do not go with the `others` does not.
    fn barred_source(&self, ledger: Option<&Ledger>, others: &[Test]) -> Option<Vec<Blocked>> {
        let is_of_state = others
            .iter()
            .any(|it| !cells_read(std::slice::from_ref(it)).is_empty() && !it.is_timed());
        let gains =
            ledger.filter(|_| is_of_state)?.entries.iter().filter(|it| it.amount.change() > 0);
        gains.take(MOST_SOURCES).find_map(|it| Some(self.barred(it.action, others)?.obstacles))
    }

    /// Why the actions that bring `test` nearer do not, `once` it is as near as it comes.
    fn runs_out(
        &self,
        test: &Test,
        ledger: Option<&Ledger>,
        once: &[Test],
    ) -> Option<Vec<Blocked>> {
        let (of, so_far) = (self.of, &mut Regression::default());
        let entries = || ledger.into_iter().flat_map(|it| &it.entries);
        let computed = entries().filter(|it| it.amount == Amount::Computed);
        if let Some(found) =
            computed.into_iter().find_map(|it| self.short_part(Question::Action(it.action), test))
        {
            return Some(found);
        }
        let sources = Some(of.live_bringers(test)).filter(|it| it.len() <= MOST_SOURCES)?;
        let found = sources.into_iter().find_map(|rule| self.behind(rule, once, DEPTH, so_far));
        // The ledger has told of that.
        let is_news =
            |it: &Blocked| ledger.is_none() || !matches!(it.obstacle, Obstacle::UsedUp { .. });
        found
            .map(|it| it.obstacles)
            .or_else(|| Some(vec![so_far.exhausted.take().filter(is_news)?]))
    }

    /// A comparison that never holds, in what an action works out for the variable in `test`.
    fn short_part(&self, question: Question, test: &Test) -> Option<Vec<Blocked>> {
        let (of, read) = (self.of, cells_read(std::slice::from_ref(test)));
        let rule = &of.net.rules[question.action()?];
        let sets = rule.footprint().sets.into_iter();
        let mut left: Vec<_> =
            sets.filter(|it| read.contains(&of.net.variables[it.0].cell)).map(|it| it.1).collect();
        while let Some(part) = left.pop() {
            left.extend(part.operands());
            let test = Test { span: rule.origin.span, condition: Condition::If(part.clone()) };
            let Some(extreme) = self.extreme(&test, &[]) else { continue };
            let ledger = of.ledger_of(&test, &[]).map(Obstacle::Ledger);
            let short = Obstacle::Short { test, others: Vec::new(), extreme, is_read: true };
            let blocked = |obstacle| Blocked { question, given: Vec::new(), obstacle };
            return Some([short].into_iter().chain(ledger).map(blocked).collect());
        }
        None
    }
}

impl Explainer<'_> {
    /// For the core of an action that has fired all its times, or finds nothing left to take.
    pub(super) fn exhausted(&self, core: &Core, needs_rivals: bool) -> Option<Blocked> {
        let (net, id) = (self.net, core.question.action()?);
        let obstacle = core.own().find_map(|(_, test)| {
            if let Some(&Test { condition: Condition::Fired { rule, times, .. }, .. }) =
                test.denied()
            {
                return (rule == id).then_some(Obstacle::UsedUp { times });
            }
            let pattern = test.pattern().filter(|&it| surplus(&net.rules[id], it) < 0)?;
            let mut rivals = self.undoers(test);
            rivals.retain(|&it| it != id);
            (!needs_rivals || !rivals.is_empty()).then_some(())?;
            let sources = net.rules.entries().map(|(id, rule)| (id, surplus(rule, pattern)));
            let sources: Vec<_> = sources.filter(|it| it.1 > 0).collect();
            let at_start = |state| View { net, state }.count_at_any_age(pattern);
            let supply =
                self.starts.iter().map(at_start).max()? + self.most_brought(&sources, &[])?;
            Some(Obstacle::Scarce { pattern: pattern.clone(), supply, rivals })
        });
        Some(core.blocked(obstacle?))
    }

    /// Of the number that the tests ask the most of, the best that a known play has with the others.
    pub(super) fn best_played(&self, tests: &[Test]) -> Option<(Test, Extreme)> {
        by_size(self.net, tests.iter().enumerate()).into_iter().find_map(|(at, test)| {
            let (measure, others) = (bounded(test.expression()?)?.0, all_but(tests, at));
            let states = self.states_meeting(&others);
            let values = states.map(|it| View { net: self.net, state: it.1 }.value(measure));
            let best = match threshold(self, test)? {
                (wanted, true) => Extreme::Most(values.max().filter(|&it| it < wanted)?),
                (wanted, false) => Extreme::Least(values.min().filter(|&it| it > wanted)?),
            };
            Some((test.clone(), best))
        })
    }
}

/// Those that ask for a number, the greatest first.
fn by_size<'t>(
    net: &Net,
    tests: impl Iterator<Item = (usize, &'t Test)>,
) -> Vec<(usize, &'t Test)> {
    let mut tests: Vec<_> = tests.filter(|it| number(net, it.1).is_some()).collect();
    tests.sort_by_key(|it| Reverse(number(net, it.1).map(i64::unsigned_abs)));
    tests
}

/// The number that it compares with. None for a test of presence, a flag or a named value.
fn number(net: &Net, test: &Test) -> Option<i64> {
    let count = match &test.condition {
        Condition::Has(Pattern { age: None, count, .. })
        | Condition::Fired { times: count, .. } => count,
        Condition::If(test) => {
            let (measure, _, number) = bounded(test).filter(|it| it.1 != Operator::Unequal)?;
            let variable = net.variables.iter().find(|it| Some(&it.cell) == measure.as_variable());
            return variable.is_none_or(super::ledger::is_quantity).then_some(number);
        }
        Condition::Has(_)
        | Condition::Will(_)
        | Condition::Chance(_)
        | Condition::All(_)
        | Condition::Any(_)
        | Condition::Not(_) => return None,
    };
    (*count > 1).then_some((*count).into())
}

/// The nearest value that meets the test, and whether that is to be reached from below.
pub(super) fn threshold(of: &Explainer, test: &Test) -> Option<(i64, bool)> {
    let number = number(of.net, test)?;
    let Some((measure, operator, _)) = test.expression().and_then(bounded) else {
        return Some((number, true));
    };
    let first = View { net: of.net, state: &of.starts[0] }.value(measure);
    let is_most = [Operator::AtLeast, Operator::More].contains(&operator)
        || (operator == Operator::Equal && number > first);
    let beyond = i64::from(operator == Operator::More) - i64::from(operator == Operator::Less);
    Some((number.checked_add(beyond)?, is_most))
}

/// The parts of a test such as `wit + charm >= 10`.
pub(super) fn bounded(test: &Expression<Cell>) -> Option<(&Expression<Cell>, Operator, i64)> {
    let Expression::Binary(operator, sides) = test else { return None };
    operator.is_comparison().then_some((&sides[0], *operator, sides[1].as_constant()?))
}

/// The test that what `test` counts comes as far as that. None for a count of nothing.
pub(super) fn with_bound(test: &Test, extreme: Extreme) -> Option<Test> {
    let (value, operator) = match extreme {
        Extreme::Most(value) => (value, Operator::AtLeast),
        Extreme::Least(value) => (value, Operator::AtMost),
    };
    let count = u32::try_from(value).ok().filter(|&it| it > 0);
    let condition = match &test.condition {
        Condition::Has(pattern) => Condition::Has(Pattern { count: count?, ..pattern.clone() }),
        &Condition::Fired { rule, cell, .. } => Condition::Fired { rule, cell, times: count? },
        Condition::If(test) => {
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

/// The value next to one that is refuted, on the side of `allowed`. What is out of reach is most often
/// just so, so it gallops from `refuted`, and then bisects.
pub(super) fn last_allowed(
    mut allowed: i64,
    mut refuted: i64,
    refutes: impl Fn(i64) -> bool,
) -> i64 {
    let mut stride = 1_u64;
    while allowed.abs_diff(refuted) > 1 {
        let by = stride.min(allowed.abs_diff(refuted) / 2) as i64;
        let next = if allowed < refuted { refuted - by } else { refuted + by };
        *if refutes(next) { &mut refuted } else { &mut allowed } = next;
        stride = stride.saturating_mul(4);
    }
    allowed
}
