//! A count that needs every one of its contributions: all nine concerts, all seven seals.

use petriplot_engine::net::{Id, Rule};
use petriplot_engine::step::State;

use crate::check::model::{Claim, Model, is_small};

type Gains = Vec<(Id<Rule>, i64)>;

/// Rules that have to fire after `start` before the claim holds, since the others add too little.
pub fn indispensable<'m>(
    model: &'m Model,
    start: &'m State,
    claim: &'m Claim,
) -> impl Iterator<Item = Id<Rule>> + 'm {
    claim.conjuncts().iter().flat_map(move |part| {
        let gains = contributions(model, start, part);
        let (gains, gap) = gains.unwrap_or_default();
        let all = gains.iter().fold(0, |all: i64, it| all.saturating_add(it.1));
        gains.into_iter().filter(move |it| all < i64::MAX && all - it.1 < gap).map(|it| it.0)
    })
}

/// The most that each rule can bring the one cell of a bound nearer, and how far it is. None if
/// some rule can without limit.
fn contributions(model: &Model, start: &State, part: &Claim) -> Option<(Gains, i64)> {
    let Claim::Within(bound) = part else { return None };
    let (&[(cell, 1)], gap) = (&bound.sum[..], bound.gap(start)) else { return None };
    let mut gains = Vec::new();
    for &id in model.touchers[cell].iter().filter(|_| gap != 0) {
        let moves = model.rule(id).changes.moves().filter(|it| it.0 == cell);
        let mut once = 0;
        for (_, by) in moves {
            let gain = if gap > 0 { by.high } else { by.low.saturating_neg() };
            (gain <= 0 || is_small(by)).then_some(())?;
            once += gain.max(0);
        }
        if once > 0 {
            gains.push((id, once.saturating_mul(model.net.rules[id].times?.into())));
        }
    }
    Some((gains, gap.saturating_abs()))
}
