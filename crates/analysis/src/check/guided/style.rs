//! Which of a plan's actions to do in the coming step.
//!
//! Doing all at once is soonest. But threads of a story that share something then all need it at
//! the same moment, so it is often better to see the most pressing one through first.

use std::collections::BTreeSet;

use petriplot_engine::net::{Cell, Id, Pattern, Rule};
use petriplot_engine::step::View;
use petriplot_syntax::plot::Step;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};

use crate::check::Want;
use crate::check::model::{Claim, Model};
use crate::check::relax::{Plan, sure_in};

#[derive(Clone, Copy)]
pub struct Style {
    /// How likely an action is to be done in a step in which it can be, and is not pressing.
    pub eagerness: f64,
    /// Whether, of the actions that will soon be too late, only the most pressing are done.
    pub is_focused: bool,
    /// Whether an action that brings on a threat waits until there is no other. The rest are not put off.
    pub is_cautious: bool,
    /// How likely a step is to have some rule fire that is not in the plan.
    pub whim: f64,
    pub restrains: bool,
    /// Whether to do what wards off a threat, though the plan has no use for it.
    pub is_wary: bool,
}

impl Style {
    pub const EAGER: Self = Self {
        eagerness: 1.0,
        is_focused: false,
        is_cautious: false,
        whim: 0.0,
        restrains: false,
        is_wary: true,
    };

    pub fn random(rng: &mut impl Rng) -> Self {
        let mut one_of = |values: &[f64]| values.choose(rng).copied().unwrap_or_default();
        Self {
            eagerness: one_of(&[1.0, 1.0, 0.5, 0.2, 0.05]),
            whim: one_of(&[0.0, 0.0, 0.0, 0.0, 0.1, 0.5]),
            is_focused: rng.random_bool(0.6),
            is_cautious: rng.random_bool(0.3),
            restrains: rng.random_bool(0.3),
            is_wary: rng.random_bool(0.6),
        }
    }

    /// The most pressing first.
    pub fn choose(
        self,
        plan: &Plan,
        threats: &Threats,
        view: View,
        rng: &mut impl Rng,
    ) -> Vec<Want> {
        let is_planned = planned(plan, view);
        let is_near = |(want, is_possible): &&(Want, bool)| {
            *is_possible || (self.is_focused && view.is_in_play(&view.net.rules[want.rule]))
        };
        let mut near: Vec<_> = (plan.wants.iter().filter(is_near))
            .map(|&(want, is_possible)| {
                (threats.next(view, want.rule, &is_planned), want, is_possible)
            })
            .collect();
        near.shuffle(rng);
        let is_risky = |want: Want| self.is_cautious && threats.follow(want.rule, &is_planned);
        near.sort_by_key(|&(threat, want, _)| {
            let steps = threat.map_or(Step::MAX, |(steps, _)| steps);
            (steps, is_risky(want).then(|| threats.steps_until_sure(view, want.rule)))
        });
        let focus = near.first().and_then(|(threat, ..)| *threat);
        let mut is_calm = focus.is_none();
        near.retain(|&(threat, want, is_possible)| {
            is_possible
                && match threat {
                    None if self.is_cautious => !is_risky(want) || std::mem::take(&mut is_calm),
                    Some((..=1, _)) if self.is_focused => true,
                    Some(_) if self.is_focused => threat == focus,
                    _ => rng.random_bool(self.eagerness),
                }
        });
        near.into_iter().map(|(_, want, _)| want).collect()
    }
}

fn planned(plan: &Plan, view: View) -> Vec<bool> {
    let mut is_planned = vec![false; view.net.rules.len()];
    plan.wants.iter().for_each(|(want, _)| is_planned[want.rule.index()] = true);
    is_planned
}

/// What takes tokens away whatever the player and luck do.
pub struct Threats {
    /// For each cell, the rules that do so.
    takers: Vec<Vec<Id<Rule>>>,
    /// For each rule, the cells that it reads and the patterns that it waits for.
    needs: Vec<(Vec<Cell>, Vec<Pattern>)>,
    /// For each rule, the cells that it puts tokens into.
    fills: Vec<Vec<Cell>>,
}

impl Threats {
    pub fn new(model: &Model) -> Self {
        let mut threats = Self {
            takers: vec![Vec::new(); model.net.tested_cells],
            needs: Vec::new(),
            fills: Vec::new(),
        };
        for (id, rule) in model.rules() {
            let waits = rule.ready.conjuncts().iter().filter_map(|part| match part {
                Claim::Aged(pattern, true) => Some(pattern.clone()),
                _ => None,
            });
            threats.needs.push((rule.ready.cells(), waits.collect()));
            threats.fills.push(rule.changes.all_flows().filter_map(|flow| flow.to).collect());
            if !rule.ready.is_avoidable() {
                let taken = rule.changes.all_flows().filter_map(|flow| flow.from);
                for cell in taken.chain(rule.changes.clears.iter().copied()) {
                    threats.takers[cell].push(id);
                }
            }
        }
        threats
    }

    /// Rules that are not planned, would call off a looming threat, and take nothing that it would.
    pub fn parries(
        &self,
        model: &Model,
        plan: &Plan,
        view: View,
    ) -> impl Iterator<Item = Id<Rule>> + use<> {
        let (is_planned, mut parries) = (planned(plan, view), BTreeSet::new());
        let looms = |rule: Id<Rule>| model.rule(rule).ready.holds_at_some_age(view);
        for (want, _) in plan.wants.iter().filter(|(want, _)| looms(want.rule)) {
            let cells = &self.needs[want.rule.index()].0;
            let takers = cells.iter().flat_map(|&cell| &self.takers[cell]);
            let is_harmless = |rule: &Id<Rule>| {
                let mut moves = model.rule(*rule).changes.moves();
                !is_planned[rule.index()]
                    && moves.all(|(cell, by)| by.low >= 0 || !cells.contains(&cell))
            };
            for &taker in takers.filter(|&&taker| !is_planned[taker.index()] && looms(taker)) {
                let parts = model.rule(taker).ready.conjuncts().iter();
                let ways =
                    parts.filter_map(|part| model.movers.awaited(&part.clone().denied(), view));
                parries.extend(ways.flatten().filter(is_harmless));
            }
        }
        parries.into_iter()
    }

    /// In how many steps a rule that is not planned takes something that `rule` needs, and what.
    fn next(&self, view: View, rule: Id<Rule>, is_planned: &[bool]) -> Option<(Step, Cell)> {
        let cells = self.needs[rule.index()].0.iter();
        let takers =
            cells.flat_map(|&cell| self.takers[cell].iter().map(move |&taker| (taker, cell)));
        takers
            .filter(|&(taker, _)| {
                !is_planned[taker.index()] && view.is_in_play(&view.net.rules[taker])
            })
            .map(|(taker, cell)| (self.steps_until_sure(view, taker), cell))
            .min()
    }

    /// Whether some rule that is not planned will take what `rule` puts.
    fn follow(&self, rule: Id<Rule>, is_planned: &[bool]) -> bool {
        let mut takers = self.fills[rule.index()].iter().flat_map(|&cell| &self.takers[cell]);
        takers.any(|taker| !is_planned[taker.index()])
    }

    /// Until all the rule's waits are over, whatever the luck.
    fn steps_until_sure(&self, view: View, rule: Id<Rule>) -> Step {
        self.needs[rule.index()].1.iter().map(|it| sure_in(view, it)).max().unwrap_or(0)
    }
}
