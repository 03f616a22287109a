//! Two numbers that trade against each other, such as the favour of two rival guilds.
//!
//! The state equation takes a loss for none, since the variable may be at the end of its range. But
//! right after the last time that it is, the sum of the two is small, and from then on each firing
//! adds no more than it says.

use petriplot_engine::net::Cell;
use petriplot_engine::step::State;
use petriplot_syntax::plot::{Interval, Operator};

use super::firings_of;
use crate::check::model::{Bound, Claim, Model, Set, is_small, tidy};

/// Of more tests of variables than this, only the first are paired.
const MOST_TESTS: usize = 6;

/// A variable, with 1 if more of it is wanted and -1 if less.
type Term = (Cell, i64);

/// Holds in every state that a play from `start` comes to.
pub fn trade_offs(model: &Model, start: &State, claim: &Claim) -> Claim {
    let is_variable = |cell| model.net.variables.iter().any(|it| it.cell == cell);
    let bounds = claim.conjuncts().iter().filter_map(|it| match it {
        Claim::Within(bound) if bound.sum.len() == 1 => bound.fears().next(),
        _ => None,
    });
    let terms = bounds.map(|(cell, way)| (cell, -way.low - way.high));
    let terms: Vec<Term> =
        terms.filter(|it| it.1 != 0 && is_variable(it.0)).take(MOST_TESTS).collect();
    let pairs = (0..terms.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    Claim::all(pairs.filter_map(|(a, b)| ceiling(model, start, [terms[a], terms[b]])))
}

fn ceiling(model: &Model, start: &State, terms: [Term; 2]) -> Option<Claim> {
    let signed = |it: Interval, sign| it.apply(Operator::Times, Interval::just(sign));
    let range = |(cell, sign): Term| {
        let variable = model.net.variables.iter().find(|it| it.cell == cell)?;
        Some(signed(variable.range(), sign)).filter(|&it| is_small(it))
    };
    let ([a, b], mut is_traded) = ([range(terms[0])?, range(terms[1])?], false);
    let mut sum = Vec::from_iter(terms);
    (terms[0].0 != terms[1].0).then_some(())?;
    for (id, rule) in model.rules() {
        let mut gains = [0; 2];
        for ((cell, sign), gain) in terms.into_iter().zip(&mut gains) {
            let mut sets = rule.changes.sets.iter().filter(|it| it.cell == cell);
            let Some(&Set { gate, unclamped, .. }) = sets.next() else { continue };
            // With a second, it need not be at the end of its range when the firing is over.
            (sets.next().is_none() && is_small(unclamped)).then_some(())?;
            let most = signed(unclamped, sign).high;
            *gain = if gate == 0 { most } else { most.max(0) };
        }
        is_traded |= gains[0].signum() * gains[1].signum() < 0;
        sum.push((firings_of(model, id), -(gains[0] + gains[1]).max(0)));
    }
    let at_first: i64 = terms.iter().map(|&(cell, sign)| start.cells[cell] * sign).sum();
    let range = Interval::at_most(at_first.max(a.low + b.high).max(a.high + b.low));
    is_traded.then(|| Claim::Within(Bound { sum: tidy(sum), range }))
}
