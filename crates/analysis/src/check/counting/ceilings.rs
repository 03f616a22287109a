//! Sums that are tested before anything is added to them, such as the animals in a pen against its
//! size. By induction, such a sum never passes what the test allows by more than one step adds.

use petriplot_engine::step::State;
use petriplot_syntax::plot::{Firing, Interval, Operator};

use crate::check::model::{Bound, Changes, Claim, Flow, Model, Sum, is_small};

/// Of more sums than this, only the first are looked at.
const MOST_SUMS: usize = 8;

/// Bounds on the sums in `claim`, which hold in every state that a play from `start` comes to.
pub fn ceilings(model: &Model, start: &State, claim: &Claim) -> Claim {
    let mut bounds = Vec::new();
    claim.each_leaf(&mut |leaf| {
        if let Claim::Within(Bound { sum, range }) = leaf
            && sum.iter().all(|term| term.0 < model.net.tested_cells)
        {
            bounds.extend((range.low > i64::MIN).then(|| sum.clone()));
            bounds.extend((range.high < i64::MAX).then(|| negated(sum)));
        }
    });
    Claim::all(bounds.into_iter().take(MOST_SUMS).filter_map(|sum| {
        let range = Interval::at_most(ceiling(model, start, &sum)?);
        Some(Claim::Within(Bound { sum, range }))
    }))
}

fn negated(sum: &Sum) -> Sum {
    sum.iter().map(|&(cell, factor)| (cell, -factor)).collect()
}

fn ceiling(model: &Model, start: &State, sum: &Sum) -> Option<i64> {
    let (net, opposite) = (model.net, negated(sum));
    let mut rules: Vec<_> = sum.iter().flat_map(|term| &model.touchers[term.0]).collect();
    rules.sort_unstable();
    rules.dedup();
    let at_first = |&(cell, factor): &(usize, i64)| start.cells[cell].checked_mul(factor);
    let mut most = sum.iter().try_fold(0_i64, |all, it| all.checked_add(at_first(it)?))?;
    // Of the rules that can fire in one step: the loosest test, and all that they add.
    let (mut loosest, mut added) = (None, 0_i64);
    for &rule in rules {
        let gain = most_gained(&model.rule(rule).changes, sum)?;
        if gain <= 0 {
            continue;
        }
        let allowed = model.rule(rule).ready.conjuncts().iter().filter_map(|part| match part {
            Claim::Within(it) if it.sum == *sum => Some(it.range.high),
            Claim::Within(it) if it.sum == opposite => Some(it.range.low.saturating_neg()),
            _ => None,
        });
        let allowed = allowed.min().filter(|&it| is_small(Interval::just(it)))?;
        if net.rules[rule].is_instant || net.firing == Firing::One {
            most = most.max(allowed + gain);
        } else {
            (loosest, added) = (loosest.max(Some(allowed)), added.checked_add(gain)?);
        }
    }
    let most = most.max(loosest.map_or(most, |it: i64| it.saturating_add(added)));
    is_small(Interval::just(most)).then_some(most)
}

/// The most that one firing adds to the sum, if that is small.
fn most_gained(changes: &Changes, sum: &Sum) -> Option<i64> {
    let factor = |cell| sum.iter().find(|term| term.0 == cell).map_or(0, |term| term.1);
    let scaled = |cell, by: Interval| by.apply(Operator::Times, Interval::just(factor(cell))).high;
    let of_flows = |flows: &[Flow]| {
        let each = Flow::balance(flows).into_iter().map(|it| scaled(it.0, Interval::just(it.1)));
        each.fold(0, i64::saturating_add)
    };
    let mixtures = changes.mixtures().filter_map(|ways| ways.chunks(1).map(of_flows).max());
    let sets = changes.sets.iter().map(|set| match scaled(set.cell, set.by) {
        gain if set.gate == 0 => gain,
        gain => gain.max(0),
    });
    let mut gains = mixtures.chain(sets).chain([of_flows(&changes.flows)]);
    changes.clears.iter().all(|&cell| factor(cell) >= 0).then_some(())?;
    gains.try_fold(0_i64, |all, it| is_small(Interval::just(it)).then(|| all.checked_add(it))?)
}
