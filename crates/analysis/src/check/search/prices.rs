//! Shadow prices: what a seed, a growing crop or a bale is worth, by what it can be turned into.
//! With them a search sees an investment as a gain, long before it pays.

use petriplot_engine::net::Cell;
use petriplot_engine::step::State;

use crate::check::model::{Flow, Model, is_small};

/// What is one firing away is worth this much of it, so that each firing on the way is a gain.
const DISCOUNT: f64 = 0.98;

const MOST_PASSES: usize = 64;

/// The prices of the other cells, given those of the `wanted` ones. What is there at the start,
/// such as an empty field, is free.
pub fn prices(model: &Model, start: &State, wanted: &[(Cell, f64)]) -> Vec<(Cell, f64)> {
    let mut prices = vec![0.0; model.net.tested_cells];
    wanted.iter().for_each(|&(cell, price)| prices[cell] += price);
    let is_free: Vec<bool> =
        prices.iter().zip(&start.cells).map(|(&price, &held)| price != 0.0 || held != 0).collect();
    let mut trades = Vec::new();
    for (_, rule) in model.rules() {
        let sets = rule.changes.sets.iter().filter(|it| is_small(it.unclamped));
        let mut sure = Flow::balance(&rule.changes.flows);
        sure.extend(sets.map(|it| (it.cell, it.unclamped.high)));
        let ways = rule.changes.mixtures().flat_map(|it| it.chunks(1)).map(Flow::balance);
        trades.extend(ways.chain([Vec::new()]).map(|way| [way, sure.clone()].concat()));
    }
    let is_input = |it: &&(Cell, i64)| it.1 < 0 && !is_free[it.0];
    trades.retain(|it| it.iter().any(|it| is_input(&it)));
    let mut before = Vec::new();
    for _ in 0..MOST_PASSES {
        before.clone_from(&prices);
        for trade in &trades {
            let others = trade.iter().filter(|it| !is_input(it));
            let gain: f64 = others.map(|&(cell, by)| prices[cell] * by as f64).sum();
            let share = DISCOUNT * gain / trade.iter().filter(is_input).count() as f64;
            for &(cell, by) in trade.iter().filter(is_input) {
                prices[cell] = f64::max(prices[cell], share / -by as f64);
            }
        }
        if prices == before {
            break;
        }
    }
    // One that is still rising is on a round that gains for nothing, such as a walk to work.
    let is_told = |&(cell, price): &(Cell, f64)| price > 0.0 && price == before[cell];
    prices.into_iter().enumerate().filter(|it| is_told(it) && !is_free[it.0]).collect()
}
