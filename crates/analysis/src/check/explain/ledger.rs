//! All that adds to a number and takes from it, and by the state equation how often each can.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use petriplot_engine::net::{Cell, Id, Rule, Statement, Test, Variable};
use petriplot_engine::step::View;
use petriplot_syntax::plot::{Expression, Interval};

use super::bringers::gain;
use super::obstacle::Entry;
use super::shortfall::{bounded, last_allowed, threshold};
use super::{Amount, Explainer, Ledger, Obstacle};
use crate::check::counting::firings_of;
use crate::check::model::{Bound, Claim, Sum, tidy};

/// Firings are counted for so many actions, and up to this number.
const MOST_COUNTED: usize = 6;
const MANY: i64 = 64;

/// So many other numbers are told of.
const MOST_ASIDES: usize = 2;

pub(super) fn is_quantity(variable: &Variable) -> bool {
    variable.values.is_empty() && variable.max.abs_diff(variable.min) > 1
}

impl Explainer<'_> {
    /// For the number in `test`. The firings that help it are counted up to where the `others` hold.
    pub(super) fn ledger_of(&self, test: &Test, others: &[Test]) -> Option<Ledger> {
        let (is_most, measure) = (threshold(self, test)?.1, bounded(test.expression()?)?.0);
        let (mut ledger, parts) = self.ledger(measure)?;
        let helps =
            |it: &&mut Entry| it.amount.change() != 0 && (it.amount.change() > 0) == is_most;
        for entry in ledger.entries.iter_mut().filter(helps).take(MOST_COUNTED) {
            let rules = &parts[&(entry.action, entry.amount.change().signum())];
            entry.times =
                self.most_brought(&Vec::from_iter(rules.iter().map(|it| (it.0, 1))), others);
        }
        Some(ledger)
    }

    pub(super) fn ledgers_among(&self, is_wanted: impl Fn(Cell) -> bool) -> Vec<Obstacle> {
        self.ledgers(is_wanted).take(MOST_ASIDES).map(Obstacle::Ledger).collect()
    }

    /// The same, for the numbers that go down from where they start.
    pub(super) fn spent_among(&self, is_wanted: impl Fn(Cell) -> bool) -> Vec<Obstacle> {
        let is_spent = |it: &Ledger| it.entries.iter().any(|it| it.amount.change() < 0);
        self.ledgers(is_wanted).filter(is_spent).take(MOST_ASIDES).map(Obstacle::Ledger).collect()
    }

    fn ledgers(&self, is_wanted: impl Fn(Cell) -> bool) -> impl Iterator<Item = Ledger> {
        let variables =
            self.net.variables.iter().filter(|it| is_quantity(it) && !it.origin.is_lowered());
        let wanted = variables.filter(move |it| is_wanted(it.cell));
        wanted.filter_map(|it| Some(self.ledger(&Expression::Variable(it.cell))?.0))
    }

    /// The outcomes of an action that go the same way are one entry. It comes with each entry's rules.
    fn ledger(&self, measure: &Expression<Cell>) -> Option<(Ledger, Parts)> {
        let (net, sum) = (self.net, self.model.ranges.linear(measure)?.0);
        let is_written = |&(cell, _): &(Cell, i64)| {
            net.variables.iter().any(|it| it.cell == cell && !it.origin.is_lowered())
        };
        (!sum.is_empty() && sum.iter().all(is_written)).then_some(())?;
        let mut parts = Parts::new();
        for rule in net.rules.ids().filter(|&it| !self.is_dead(it)) {
            let Some(amount) = self.amount(rule, &sum, measure.as_variable().is_some()) else {
                continue;
            };
            parts
                .entry((self.whole(rule), amount.change().signum()))
                .or_default()
                .push((rule, amount));
        }
        if parts.keys().any(|it| net.rules[it.0].origin.is_lowered()) {
            return None;
        }
        let entry = |(&(action, sign), rules): (&(_, i64), &Vec<(_, Amount)>)| {
            let most = rules.iter().map(|it| it.1.change() * sign).max().unwrap_or(0) * sign;
            let amount = match rules.iter().all(|it| it.1 == rules[0].1) {
                true => rules[0].1,
                false if sign == 0 => Amount::Computed,
                false => Amount::UpTo(most),
            };
            Entry { action, amount, times: None }
        };
        let mut entries: Vec<_> = parts.iter().map(entry).collect();
        entries.sort_by_key(|it| Reverse(it.amount.change().unsigned_abs()));
        let value = |state| View { net, state }.value(measure);
        let first = value(&self.starts[0]);
        // What an instant rule does before the first step would be counted twice.
        let declared = measure.value(&|&cell| {
            net.variables.iter().find(|it| it.cell == cell).map_or(0, |it| it.initial)
        });
        let is_plain = first == declared && self.starts.iter().all(|it| value(it) == first);
        Some((
            Ledger { measure: measure.clone(), initial: is_plain.then_some(first), entries },
            parts,
        ))
    }

    /// What one firing is written to do to the sum. A variable's limits may make that less.
    fn amount(&self, id: Id<Rule>, sum: &Sum, is_one_variable: bool) -> Option<Amount> {
        let (net, rule) = (self.net, &self.net.rules[id]);
        let factor = |cell: Cell| sum.iter().find(|it| it.0 == cell).map(|it| it.1);
        let sets = rule.footprint().sets.into_iter();
        let sets: Vec<_> =
            sets.filter_map(|it| Some((it, factor(net.variables[it.0].cell)?))).collect();
        let gains = sets
            .iter()
            .map(|&((variable, to), factor)| gain(net, variable, to)?.checked_mul(factor));
        let is_sure = !rule.body.iter().any(Statement::may_stop);
        let by = match (gains.collect::<Option<Vec<_>>>(), &sets[..]) {
            (Some(gains), _) => gains.into_iter().fold(Interval::just(0), |all, it| {
                let (low, high) = if is_sure { (it, it) } else { (it.min(0), it.max(0)) };
                Interval::new(all.low.saturating_add(low), all.high.saturating_add(high))
            }),
            (None, &[((variable, to), _)]) if is_one_variable => {
                let (variable, changes) = (&net.variables[variable], &self.model.rule(id).changes);
                if let Some(to) = to.as_constant() {
                    return Some(Amount::To(to.clamp(variable.min, variable.max)));
                }
                let by = changes.sets.iter().find(|it| it.cell == variable.cell)?.by;
                let is_narrow = by.high.abs_diff(by.low) < variable.max.abs_diff(variable.min);
                if is_narrow { by } else { Interval::ANY }
            }
            (None, _) => Interval::ANY,
        };
        match (by.single(), by.low >= 0, by.high <= 0) {
            (Some(0), ..) => None,
            (Some(by), ..) => Some(Amount::By(by)),
            (None, true, _) => Some(Amount::UpTo(by.high)),
            (None, _, true) => Some(Amount::UpTo(by.low)),
            (None, false, false) => Some(Amount::Computed),
        }
    }

    /// The most that the firings of some rules, each worth so much, add up to by the time that the
    /// tests hold. None if the state equation does not keep that small.
    pub(super) fn most_brought(&self, rules: &[(Id<Rule>, i64)], tests: &[Test]) -> Option<i64> {
        let sum = tidy(rules.iter().map(|&(rule, each)| (firings_of(self.model, rule), each)));
        let refutes = |least| {
            let many = Claim::Within(Bound { sum: sum.clone(), range: Interval::at_least(least) });
            self.counts_out(&Claim::all([self.claim(tests), many])).is_some()
        };
        if sum.is_empty() {
            return Some(0);
        }
        refutes(MANY).then_some(())?;
        let refuted = [2, 4, 8, 16].into_iter().find(|&it| refutes(it)).unwrap_or(MANY);
        Some(last_allowed(0, refuted, refutes))
    }
}

/// By action and sign, the rules that make up an entry.
type Parts = BTreeMap<(Id<Rule>, i64), Vec<(Id<Rule>, Amount)>>;
