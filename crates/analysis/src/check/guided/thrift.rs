//! Finds the short cuts that use up what the rest of the way needs.
//!
//! A plan supposes that nothing is ever used up, so it takes every short cut, and the play that
//! follows it fails only much later. Adding up what the plan spends shows that beforehand.

use foldhash::HashSet;
use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_engine::step::State;
use petriplot_syntax::plot::Interval;

use crate::check::model::{Claim, Flow, Model};
use crate::check::relax::{Compass, Plan};
use crate::check::{Question, Want};
use crate::explore::Budget;

/// Rules that spend what is scarce, and that a thrifty plan from `start` does without.
pub fn waste(
    model: &Model,
    question: Question,
    compass: &mut Compass,
    start: &State,
    budget: &mut Budget,
) -> Vec<Id<Rule>> {
    let endings = model.net.endings.ids().map(Question::Ending).zip(model.endings());
    let others = endings.filter(|it| it.0 != question).map(|it| it.1.denied());
    let aim = Claim::all(others.chain([model.goal(question)]));
    let cost = compass.cost + model.step_cost() + aim.cells().len() / 16;
    let debt_of = |compass: &mut Compass| Some(Debt::of(model, &compass.plan(start)?, start, &aim));
    let Some(first) = debt_of(compass) else { return Vec::new() };
    let (mut best, mut debt, mut of_use) = (first.clone(), first.clone(), 0);
    let mut is_tried = vec![false; model.net.rules.len()];
    while let Some(rule) = debt.spenders.iter().copied().find(|rule| !is_tried[rule.index()]) {
        if budget.spend(cost).is_err() {
            break;
        }
        is_tried[rule.index()] = true;
        compass.shunned.push(rule);
        // A plan that is no better may stand before one that is.
        match debt_of(compass).filter(|new| new.size <= debt.size) {
            Some(new) => debt = new,
            None => _ = compass.shunned.pop(),
        }
        if debt.size < best.size {
            (best, of_use) = (debt.clone(), compass.shunned.len());
        }
    }
    let mut waste = std::mem::take(&mut compass.shunned);
    waste.truncate(of_use);

    // Later in the play, short cuts may seem best that this plan has no time for.
    let is_scarce = |(cell, by): (Cell, i64)| {
        let saved = best.end[cell].cmp(&first.end[cell]) as i64;
        (by.signum() == first.harms[cell] && saved == -by.signum())
            || (by < 0 && best.end[cell] < start.cells[cell] && !model.movers.can_raise(cell))
    };
    let others =
        model.net.rules.ids().filter(|it| compass.is_relevant(*it) && !best.rules.contains(it));
    waste.extend(others.filter(|&rule| changes(model, rule.into()).any(is_scarce)));
    waste.sort_unstable();
    waste.dedup();
    waste
}

/// By how much a plan, once carried out, leaves cells below their least or misses its aim.
#[derive(Clone)]
struct Debt {
    size: u64,
    /// The cells at the end of the plan, and for each the sign of the changes that add to the debt.
    end: Vec<i64>,
    harms: Vec<i64>,
    /// The rules of the plan, and those of them that add to it.
    rules: HashSet<Id<Rule>>,
    spenders: Vec<Id<Rule>>,
}

impl Debt {
    fn of(model: &Model, plan: &Plan, start: &State, aim: &Claim) -> Self {
        let actions = plan.wants.iter().map(|it| (it.0, 1)).chain(plan.repeats.iter().copied());
        let mut end = start.clone();
        for (want, times) in actions {
            for (cell, by) in changes(model, want) {
                let by = by.saturating_mul(times.try_into().unwrap_or(i64::MAX));
                end.cells[cell] = end.cells[cell].saturating_add(by);
            }
        }
        let mut harms = vec![0; model.net.tested_cells];
        let mut size = shortfall(aim, &end, &mut harms);
        for (cell, range) in model.ranges.0.iter().enumerate() {
            if end.cells[cell] < range.low {
                (harms[cell], size) =
                    (-1, size.saturating_add(range.low.abs_diff(end.cells[cell])));
            }
        }
        let spends =
            |&want: &Want| changes(model, want).any(|(cell, by)| by.signum() * harms[cell] > 0);
        let spenders = plan.wants.iter().map(|it| it.0).filter(spends).map(|want| want.rule);
        let (spenders, rules) =
            (spenders.collect(), plan.wants.iter().map(|it| it.0.rule).collect());
        Self { size, end: end.cells, harms, rules, spenders }
    }
}

/// What one firing adds to cells, as far as that does not hang on the state.
fn changes<'a>(model: &'a Model, want: Want) -> impl Iterator<Item = (Cell, i64)> + 'a {
    let changes = &model.rule(want.rule).changes;
    let ways = changes.picks.iter().flat_map(|(_, ways)| ways);
    let picked = ways.filter(|way| way.from == want.kind.map(Id::index));
    let flows: Vec<Flow> = changes.flows.iter().chain(picked).copied().collect();
    let sets = changes.sets.iter().filter(|set| set.gate == 0).filter_map(|set| match set.by {
        by if by.single().is_none() && set.to.single().is_some() => None,
        Interval { low, high: ..=0 } => Some((set.cell, low)),
        Interval { low: 0.., high } => Some((set.cell, high)),
        _ => None,
    });
    Flow::balance(&flows).into_iter().chain(sets)
}

/// How far the sums in `claim` are from their ranges.
fn shortfall(claim: &Claim, state: &State, harms: &mut [i64]) -> u64 {
    match claim {
        Claim::All(parts) => {
            parts.iter().map(|part| shortfall(part, state, harms)).fold(0, u64::saturating_add)
        }
        Claim::Any(parts) => {
            let nearest = parts.iter().min_by_key(|part| shortfall(part, state, &mut []));
            nearest.map_or(0, |part| shortfall(part, state, harms))
        }
        Claim::Within(bound) => {
            let gap = bound.gap(state);
            for &(cell, factor) in bound.sum.iter().filter(|_| gap != 0) {
                harms
                    .get_mut(cell)
                    .into_iter()
                    .for_each(|it| *it = -gap.signum() * factor.signum());
            }
            gap.unsigned_abs()
        }
        _ => 0,
    }
}
