//! Builds tests out of other tests.

pub use petriplot_engine::net::cells_read;
use petriplot_engine::net::{Cell, Condition, Id, Net, Pattern, Rule, Test, Will};
use petriplot_syntax::plot::{Expression, Logic, Operator, Weight};
use petriplot_syntax::source::Span;

fn asking(condition: Condition) -> Test {
    Test { span: Span::default(), condition }
}

pub fn surely(holds: bool) -> Test {
    asking(if holds { Condition::All(Vec::new()) } else { Condition::Any(Vec::new()) })
}

/// How it comes out, if it is a [`surely`].
pub fn certain(test: &Test) -> Option<bool> {
    match &test.condition {
        Condition::All(parts) if parts.is_empty() => Some(true),
        Condition::Any(parts) if parts.is_empty() => Some(false),
        Condition::Has(_)
        | Condition::Will(_)
        | Condition::Fired { .. }
        | Condition::Chance(_)
        | Condition::If(_)
        | Condition::All(_)
        | Condition::Any(_)
        | Condition::Not(_) => None,
    }
}

pub fn not(test: Test) -> Test {
    let span = test.span;
    certain(&test)
        .map_or_else(|| Test { span, condition: Condition::Not(test.into()) }, |it| surely(!it))
}

pub fn all(parts: impl IntoIterator<Item = Test>) -> Test {
    joined(true, parts)
}

pub fn any(parts: impl IntoIterator<Item = Test>) -> Test {
    joined(false, parts)
}

fn joined(is_all: bool, parts: impl IntoIterator<Item = Test>) -> Test {
    let mut kept = Vec::new();
    for part in parts {
        match certain(&part) {
            Some(holds) if holds != is_all => return part,
            Some(_) => {}
            None => kept.push(part),
        }
    }
    let span = kept.first().map_or_else(Span::default, |first| first.span);
    match <[Test; 1]>::try_from(kept) {
        Ok([only]) => only,
        Err(kept) => Test {
            span,
            condition: if is_all { Condition::All(kept) } else { Condition::Any(kept) },
        },
    }
}

/// The parts that must all hold.
pub fn conjuncts(test: Test) -> Vec<Test> {
    let Condition::All(parts) = test.condition else { return vec![test] };
    parts.into_iter().flat_map(conjuncts).collect()
}

/// The same parts, with the two ends of a recurring window as one test. Either end alone would be
/// told as a window that nobody wrote.
pub fn with_windows_whole(net: &Net, parts: &[Test]) -> Vec<Test> {
    let window = |test: &Test| {
        let pattern = test.denied().unwrap_or(test).pattern()?;
        net.setting.period_of(pattern.container?).map(|_| pattern.span)
    };
    let whole = |ends: &[Test]| match ends {
        [only] => only.clone(),
        _ => Test { span: ends[0].span, condition: Condition::All(ends.to_vec()) },
    };
    parts.chunk_by(|a, b| window(a).is_some() && window(a) == window(b)).map(whole).collect()
}

pub fn has(pattern: Pattern) -> Test {
    Test { span: pattern.span, condition: Condition::Has(pattern) }
}

/// The same tokens at any age. For the clock that always holds.
pub fn at_any_age(pattern: &Pattern) -> Test {
    pattern.container.map_or(surely(true), |_| has(Pattern { age: None, ..pattern.clone() }))
}

pub fn unfired(net: &Net, rule: Id<Rule>, times: u32) -> Option<Test> {
    let Rule { origin, fired, .. } = &net.rules[rule];
    fired.map(|cell| {
        not(Test { span: origin.span, condition: Condition::Fired { rule, cell, times } })
    })
}

/// All of `tests`, with an `<if>` split at each `and`, `or` and `not`, and each leaf replaced.
/// `with` is told which way the leaf has to come out to help the whole.
pub fn rewritten(tests: &[Test], with: &mut impl FnMut(&Test, bool) -> Test) -> Test {
    all(tests.iter().map(|test| rewrite(test, true, with)))
}

fn rewrite(test: &Test, helps: bool, with: &mut impl FnMut(&Test, bool) -> Test) -> Test {
    let condition =
        |it: &Expression<Cell>| Test { span: test.span, condition: Condition::If(it.clone()) };
    match &test.condition {
        Condition::All(parts) => all(parts.iter().map(|part| rewrite(part, helps, with))),
        Condition::Any(parts) => any(parts.iter().map(|part| rewrite(part, helps, with))),
        Condition::Not(inner) => not(rewrite(inner, !helps, with)),
        Condition::If(expression) => match expression.logic() {
            Logic::Not(inner) => not(rewrite(&condition(inner), !helps, with)),
            Logic::Joined { is_and, sides } => {
                joined(is_and, sides.iter().map(|side| rewrite(&condition(side), helps, with)))
            }
            Logic::Atom => with(test, helps),
        },
        Condition::Has(_) | Condition::Will(_) | Condition::Fired { .. } | Condition::Chance(_) => {
            with(test, helps)
        }
    }
}

/// With every will and chance as it suits.
pub fn obliged(tests: &[Test]) -> Test {
    rewritten(tests, &mut |leaf, helps| if leaf.is_open() { surely(helps) } else { leaf.clone() })
}

/// With these wills never on.
pub fn with_wills_off(tests: &[Test], wills: &[Id<Will>]) -> Test {
    rewritten(tests, &mut |leaf, _| match leaf.will() {
        Some(will) if wills.contains(&will) => Test { span: leaf.span, ..surely(false) },
        _ => leaf.clone(),
    })
}

/// What a rule needs to be ready.
pub fn readiness(net: &Net, id: Id<Rule>) -> Vec<Test> {
    let rule = &net.rules[id];
    let mut tests: Vec<Test> = rule.takes.iter().map(|take| has(take.pattern.clone())).collect();
    tests.extend(rule.tests().cloned());
    tests.extend(rule.times.and_then(|times| unfired(net, id, times)));
    if let Weight::Varying(weight) = &rule.weight {
        let sides = [weight.clone(), Expression::Number(0)];
        let condition = Condition::If(Expression::Binary(Operator::More, sides.into()));
        tests.push(Test { span: rule.origin.span, condition });
    }
    tests
}
