//! Beam search in time, for goals that take good housekeeping: enough food, gold or strength by some
//! day.
//!
//! Of the states in one stretch of time that have the same tokens, only the best off goes on.

use std::collections::BTreeMap;

use petriplot_engine::step::State;
use petriplot_syntax::plot::{Interval, Step};
use rand::RngExt;

use super::best_first::hash;
use super::position::Stored;
use super::prices::prices;
use super::schedule::horizon;
use super::{Plays, Position};
use crate::check::model::{Bound, Claim};
use crate::check::relax::Heuristic;
use crate::check::{Findings, Method, Question};
use crate::explore::{Budget, Limit};

/// The story's time is cut into about so many stretches.
const STRETCHES: Step = 96;

/// So many of the best states of each stretch are put to the relaxation, and more if it rules one out.
const DOUBTED: Step = 2;

/// The worth of a variable at its best, which is also how finely worth is counted.
const FULL: i64 = 1 << 10;

/// By how often the world has moved in the stretch, since that may cost what no one can save, and by
/// the hash of their tokens: the worth of a state, and the state unless it has had its turn.
type Stretch = BTreeMap<(u32, u64), (i64, Option<Stored>)>;

/// Rates states, with weights that differ from one search to the next.
struct Worth {
    /// For each variable that it is better to have more of, or else less: its cell, range and weight.
    stocks: Vec<(usize, Interval, i64)>,
    /// The numbers that the goal is waiting for, each with the width of its range and its weight.
    needs: Vec<(Bound, i64, i64)>,
    /// Of the cells that can be turned into those.
    prices: Vec<(usize, f64)>,
}

impl Worth {
    fn of(&self, state: &State) -> i64 {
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
    /// Looks for a play to the goal of `question`, with a beam as wide as the budget allows.
    pub fn sweep(
        &mut self,
        question: Question,
        heuristic: &mut Heuristic,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        self.method = Method::Guided;
        // A beam that dies out early leaves its work to one with other weights.
        let spare = budget.work() / 4;
        while budget.work() > spare && findings.is_open(question) {
            budget.spend(heuristic.cost + self.net.rules.len())?;
            let worth = self.worth(question, heuristic);
            if worth.stocks.is_empty() && worth.needs.is_empty() {
                break;
            }
            self.sweep_once((question, &worth), heuristic, findings, budget)?;
            self.report_actions(findings);
        }
        Ok(())
    }

    fn sweep_once(
        &mut self,
        (question, worth): (Question, &Worth),
        heuristic: &mut Heuristic,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let (net, mut at) = (self.net, self.start());
        let longest = net
            .kinds
            .iter()
            .filter(|it| it.container.is_some())
            .map(|it| it.tested_age)
            .max()
            .unwrap_or(0);
        let length = 1 + (horizon(net, self.start) - self.start.now).max(4 * longest) / STRETCHES;
        let mut stretches = BTreeMap::from([(
            at.state.now / length,
            Stretch::from([((0, 0), (0, Some(Stored::new(&at))))]),
        )]);
        let (mut next, mut done) = (Position::default(), 0);
        while let Some((now, mut stretch)) = stretches.pop_first() {
            let until =
                budget.work() - budget.work() / (STRETCHES - done).max(STRETCHES / 8) as u64;
            let (mut turns, first, mut trusted_from) = (0, stretches.len(), DOUBTED);
            done += 1;
            // However little is left, the beam goes on until something has come through.
            while budget.work() > until || (stretches.len() == first && turns < STRETCHES) {
                let waiting = stretch.iter_mut().filter(|it| it.1.1.is_some());
                let best = waiting.max_by_key(|it| it.1.0.saturating_add(i64::from(it.0.0) * FULL));
                let Some((phase, best)) = best.and_then(|it| Some((it.0.0, it.1.1.take()?))) else {
                    break;
                };
                best.restore(&mut at);
                // The best off may be stuck for good, and would crowd the others out.
                if turns < trusted_from {
                    budget.spend(heuristic.cost)?;
                    if heuristic.soonest(&at.state).is_none() {
                        trusted_from = turns + STRETCHES;
                        continue;
                    }
                }
                turns += 1;
                self.look_ahead(&at, Some(question));
                budget.spend(self.cost + stretch.len() / 16)?;
                for (_, step) in self.moves(&at.state, &[]) {
                    next.path = at.path.clone();
                    next.state.clone_from(&at.state);
                    if !self.advance(&mut next, step, findings, budget)? {
                        continue;
                    } else if self.has_arrived(&next, question, self.stepper.fired()) {
                        return Ok(());
                    } else if self.view(&next).ending().is_some() {
                        continue;
                    }
                    let held =
                        next.state.cells[..net.kinds.len()].iter().zip(0..).filter(|it| *it.0 != 0);
                    let (tokens, rating) =
                        (hash(1, held.flat_map(|it| [*it.0 as u64, it.1])), worth.of(&next.state));
                    let later = Some(next.state.now / length).filter(|&it| it > now);
                    let its = later.map_or(&mut stretch, |it| stretches.entry(it).or_default());
                    let has_moved = self.stepper.fired().iter().any(|&it| {
                        net.rules[it].open_tests.is_empty() && !net.rules[it].is_instant
                    });
                    let tokens =
                        (if later.is_some() { 0 } else { phase + u32::from(has_moved) }, tokens);
                    if its.get(&tokens).is_none_or(|it| it.0 < rating) {
                        its.insert(tokens, (rating, Some(Stored::new(&next))));
                    }
                }
            }
        }
        Ok(())
    }

    fn worth(&mut self, question: Question, heuristic: &mut Heuristic) -> Worth {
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
        let goal = model.goal(question);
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
        Worth { stocks, needs, prices }
    }
}
