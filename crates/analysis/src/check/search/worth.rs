//! How well off a state is, for a search that has to keep house on its way to a goal.

use petriplot_engine::step::State;
use petriplot_syntax::plot::Interval;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Plays;
use super::best_first::hash;
use super::prices::prices;
use crate::check::Question;
use crate::check::model::{Bound, Claim};
use crate::check::relax::{FIRING, Heuristic, Plan};

/// The worth of a variable at its best, which is also how finely worth is counted.
pub const FULL: i64 = 1 << 10;

/// The beams take these in turn. See [`Worth::per_cost`].
const PER_COST: [i64; 7] = [256, 64, 1024, 0, 256, 16, 64];

const FEW_VALUES: u64 = 3;

/// Rates states, with weights that differ from one search to the next.
pub struct Worth {
    /// For each variable that it is better to have more of, or else less: its cell, range and weight.
    stocks: Vec<(usize, Interval, i64)>,
    /// The numbers that the goal is waiting for, each with the width of its range and its weight.
    needs: Vec<(Bound, i64, i64)>,
    /// Of the cells that can be turned into those.
    prices: Vec<(usize, f64)>,
    /// What it loses for each unit that its relaxed plan costs. At 0, no plan is made.
    pub per_cost: i64,
    /// The cells in which two states have to agree for the one to stand in for the other.
    telling: Vec<usize>,
}

impl Worth {
    pub fn is_flat(&self) -> bool {
        self.stocks.is_empty() && self.needs.is_empty() && self.per_cost == 0
    }

    pub fn sort_of(&self, state: &State) -> u64 {
        let held = self.telling.iter().filter(|&&cell| state.cells[cell] != 0);
        hash(1, held.flat_map(|&cell| [state.cells[cell] as u64, cell as u64]))
    }

    pub fn of_plan(&self, plan: &Plan) -> i64 {
        (plan.estimate.cost.min(1 << 40) as i64) * self.per_cost
    }

    /// Of one that the relaxed plan has.
    pub fn of_a_move(&self) -> i64 {
        FIRING as i64 * self.per_cost
    }

    pub fn of(&self, state: &State) -> i64 {
        let part = |of: i64, whole: i64| {
            (i128::from(of.min(whole)) * i128::from(FULL * FULL) / i128::from(whole)) as i64
        };
        let stocks = self.stocks.iter().map(|&(cell, Interval { low, high }, weight)| {
            let held = if weight > 0 { state.cells[cell] - low } else { high - state.cells[cell] };
            // The first coins are worth more than the last.
            weight.abs() * part(held, high - low).isqrt()
        });
        let needs = self.needs.iter().map(|(bound, width, weight)| {
            weight * part(bound.gap(state).saturating_abs(), *width) / FULL
        });
        let goods = self.prices.iter().map(|&(cell, price)| state.cells[cell] as f64 * price);
        (stocks.sum::<i64>() - needs.sum::<i64>()).saturating_add(goods.sum::<f64>() as i64)
    }
}

impl Plays<'_> {
    /// The goal, with one way to work out each computed number that it asks for.
    fn with_makings(&mut self, goal: Claim) -> Claim {
        let mut parts = vec![goal.clone()];
        let mut open = Vec::from_iter(goal.conjuncts().iter().filter_map(|part| match part {
            Claim::Within(bound) => self.model.makings(bound),
            _ => None,
        }));
        while let Some(part) = open.pop() {
            match part {
                Claim::All(each) => open.extend(each),
                Claim::Any(ways) => open.extend(ways.choose(&mut self.rng).cloned()),
                leaf => parts.push(leaf),
            }
        }
        Claim::all(parts)
    }

    pub(super) fn worth(&mut self, question: Question, heuristic: &mut Heuristic) -> Worth {
        let (model, net) = (self.model, self.net);
        // A variable is good to have if the player's actions ask for it, or if its lack ends the story.
        let mut votes = vec![0_i64; net.tested_cells];
        let mut vote = |claim: &Claim, weight: i64| {
            claim.each_leaf(&mut |leaf| {
                let Claim::Within(bound) = leaf else { return };
                bound.fears().for_each(|(cell, way)| votes[cell] -= weight * (way.low + way.high));
            });
        };
        model
            .rules()
            .filter(|it| it.1.ready.is_avoidable())
            .for_each(|(_, rule)| vote(&rule.ready, 1));
        model.endings().filter(|it| it.conjuncts().len() == 1).for_each(|it| vote(&it, -8));
        let goal = self.with_makings(model.goal(question));
        vote(&goal, 32);
        let wide =
            net.variables.iter().filter(|it| (2..1 << 40).contains(&it.max.abs_diff(it.min)));
        let stocks = wide.map(|it| {
            // One that nothing asks for may still be what something else is paid from.
            let sign = if votes[it.cell] == 0 {
                i64::from(self.rng.random_bool(0.8))
            } else {
                votes[it.cell].signum()
            };
            (it.cell, it.range(), sign * self.rng.random_range(1..8))
        });
        let stocks: Vec<_> = stocks.filter(|it| it.2 != 0).collect();
        let per_cost = PER_COST[self.beams % PER_COST.len()];
        self.beams += 1;
        heuristic.vary(self.rng.random_range(0..20));
        let mut bounds = heuristic.plan(self.start).map_or(Vec::new(), |plan| plan.numbers);
        bounds.extend(
            goal.conjuncts()
                .iter()
                .filter_map(|it| if let Claim::Within(it) = it { Some(it.clone()) } else { None }),
        );
        let weight = 8 << self.rng.random_range(0..4);
        let needs = bounds.into_iter().filter_map(|bound| {
            let range = model.ranges.of_sum(&bound.sum);
            let width =
                range.high.abs_diff(range.low).min(bound.gap(self.start).unsigned_abs().max(8) * 2)
                    as i64;
            (width > 1).then_some((bound, width, weight))
        });
        let needs: Vec<_> = needs.filter(|_| !stocks.is_empty()).collect();
        let wanted = needs.iter().flat_map(|(bound, width, weight)| {
            let unit = (bound.gap(self.start).signum() * weight * FULL) as f64 / *width as f64;
            bound.sum.iter().map(move |&(cell, factor)| (cell, unit * factor as f64))
        });
        let is_money = |it: &(usize, f64)| stocks.iter().any(|stock| stock.0 == it.0);
        let wanted: Vec<_> = wanted.filter(is_money).collect();
        let prices = match self.rng.random_bool(0.75) {
            true => prices(model, self.start, &wanted),
            false => Vec::new(),
        };
        // A variable with named values is as good as a token, and one with few may be.
        let is_fine: bool = self.rng.random();
        let named = net.variables.iter().filter(|it| {
            !it.values.is_empty() || (is_fine && it.max.abs_diff(it.min) <= FEW_VALUES)
        });
        let telling = (0..net.kinds.len()).chain(named.map(|it| it.cell)).collect();
        Worth { stocks, needs, prices, per_cost, telling }
    }
}
