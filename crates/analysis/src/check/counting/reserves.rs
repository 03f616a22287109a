//! Prices that are tested as an action begins, and paid as it ends.
//!
//! The state equation takes such a payment for one that may cost nothing, since the variable may be
//! at the end of its range by then. But whoever is busy spends nothing else, so the payment can fall
//! short only by what others have taken meanwhile. The same goes for a load against its limit.

use std::collections::{BTreeMap, BTreeSet};

use petriplot_engine::net::{Cell, Id, Rule, Variable};
use petriplot_syntax::plot::{Interval, Operator};

use super::firings_of;
use crate::check::abstraction::Groups;
use crate::check::model::{Bound, Claim, is_small, tidy};

/// Of more bounds than this, only the first are kept.
const MOST_BOUNDS: usize = 16;

/// Holds in every state that a play from the start comes to.
pub fn reserves(groups: &Groups) -> Claim {
    let variables = groups.model.net.variables.iter().filter(|it| is_small(it.range()));
    let stocks =
        variables.flat_map(|variable| [1, -1].map(|sign| Stock { groups, variable, sign }));
    Claim::all(stocks.flat_map(|it| it.bounds()).take(MOST_BOUNDS))
}

/// A variable, with 1 for what it holds above its least value and -1 for its room below the greatest.
struct Stock<'s, 'a> {
    groups: &'s Groups<'a>,
    variable: &'s Variable,
    sign: i64,
}

/// The payments that end the actions of one doer.
#[derive(Default)]
struct Payments {
    /// By rule, how much of its price was there when the action began.
    covered: BTreeMap<Id<Rule>, i64>,
    /// The doer's kinds while one of them is due.
    busy: BTreeSet<Cell>,
}

impl Stock<'_, '_> {
    fn signed(&self, values: Interval) -> Interval {
        values.apply(Operator::Times, Interval::just(self.sign))
    }

    fn bounds(&self) -> Vec<Claim> {
        let (model, mut doers) = (self.groups.model, BTreeMap::<usize, Payments>::new());
        for &rule in &model.touchers[self.variable.cell] {
            let Some(price) = self.price(rule) else { continue };
            for take in model.net.rules[rule].takes.iter().filter(|it| it.pattern.count == 1) {
                let Some(doer) = self.groups.of_one_token(&take.pattern) else { continue };
                let busy = BTreeSet::from_iter(take.pattern.cells());
                if let Some(tested @ 1..) = self.tested_before(&busy) {
                    let payments = doers.entry(doer).or_default();
                    payments.covered.insert(rule, price.min(tested));
                    payments.busy.extend(busy);
                }
            }
        }
        doers.iter().filter_map(|(&doer, payments)| self.bound(doer, payments)).collect()
    }

    /// What each firing takes, where the variable's range may cut that short.
    fn price(&self, rule: Id<Rule>) -> Option<i64> {
        let sets = self.groups.model.rule(rule).changes.sets.iter();
        let [set] = Vec::from_iter(sets.filter(|it| it.cell == self.variable.cell))[..] else {
            return None;
        };
        let change = self.signed(set.unclamped).high;
        let is_in_doubt = change < 0 && self.signed(set.by).high > change;
        (set.gate == 0 && is_small(set.unclamped) && is_in_doubt).then(|| -change)
    }

    /// The least that there is at the turn of any rule that makes the doer so `busy`.
    fn tested_before(&self, busy: &BTreeSet<Cell>) -> Option<i64> {
        let (model, floor) = (self.groups.model, self.signed(self.variable.range()).low);
        let is_busy = |end: Option<Cell>| end.is_some_and(|it| busy.contains(&it));
        let rules = busy.iter().flat_map(|&kind| &model.touchers[kind]).map(|&it| model.rule(it));
        let starts =
            rules.filter(|it| it.changes.all_flows().any(|it| is_busy(it.to) && !is_busy(it.from)));
        let tested = starts.map(|start| {
            let own = start.at_its_turn.iter().filter(|it| it.0 == self.variable.cell);
            own.map(|it| self.signed(it.1.meet(self.variable.range())).low - floor)
                .max()
                .unwrap_or(0)
        });
        tested.min()
    }

    fn bound(&self, doer: usize, Payments { covered, busy }: &Payments) -> Option<Claim> {
        let (groups, model, cell) = (self.groups, self.groups.model, self.variable.cell);
        let mut sum = vec![(cell, self.sign)];
        for &rule in &model.touchers[cell] {
            let (changes, mut gain) = (&model.rule(rule).changes, 0);
            for set in changes.sets.iter().filter(|it| it.cell == cell) {
                let most = is_small(set.by).then(|| self.signed(set.by).high)?;
                gain += if set.gate == 0 { most } else { most.max(0) };
            }
            // A loss counts only if it leaves no payment due.
            let mut takes = model.net.rules[rule].takes.iter().filter(|it| it.pattern.count == 1);
            let frees = takes.any(|it| groups.of_one_token(&it.pattern) == Some(doer))
                && changes.all_flows().all(|it| it.to.is_none_or(|it| !busy.contains(&it)));
            let gain = if frees { covered.get(&rule).map_or(gain, |it| -it) } else { gain.max(0) };
            sum.push((firings_of(model, rule), -gain));
        }
        let is_due = busy.iter().any(|&kind| groups.start.cells[kind] > 0);
        let owed = covered.values().copied().max().filter(|_| is_due).unwrap_or(0);
        let range = Interval::at_most(groups.start.cells[cell] * self.sign + owed);
        Some(Claim::Within(Bound { sum: tidy(sum), range }))
    }
}
