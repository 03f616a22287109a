//! For `firing="one"`: tries actions that have nothing to do with each other in just one order.
//!
//! Each state is left only by a *stubborn set*: rules of which one has to fire before the target
//! holds, those that the waiting ones wait for, and those that the ready ones interfere with. Any
//! play to the target can be reordered to start with one of these. That is no argument where several
//! rules fire in a step, nor where time passes, so ages go as they suit here, and so do wills.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_engine::step::{Known, OnlyTokens, Scheduler, State, View};
use petriplot_syntax::plot::{Firing, Interval};

use super::model::logic::{conjuncts, obliged};
use super::model::{Claim, Model, Movers, Target};
use super::prover::{Proof, Prover};
use super::slice::{Kept, Search, Slice, cost_of_cutting};
use super::{Method, Want};
use crate::explore::{Budget, Canonicaliser, Limit, StateId, Store, Trail};

/// Besides the store: the way back, and a place in the queue.
const BYTES_PER_STATE: usize = 64;

impl Prover<'_, '_> {
    pub(super) fn by_stubborn_sets(&mut self, target: &Target, budget: &mut Budget) -> Proof {
        let (net, mut kept) = (self.model.net, Kept::nothing(self.model));
        if net.firing != Firing::One {
            return Ok(None);
        }
        kept.add(0..net.tested_cells, net.rules.ids());
        if kept.is_fine {
            return Ok(None);
        }
        budget.spend(2 * cost_of_cutting(self.model, &kept))?;
        let mut loose = Slice::cut(self.model, self.start, &kept, target);
        loose.net.instants.clear();
        for id in loose.net.rules.ids() {
            let rule = &mut loose.net.rules[id];
            rule.state_tests.extend(conjuncts(obliged(&std::mem::take(&mut rule.open_tests))));
        }
        match search(&loose, target.fires, budget)? {
            Some(Search::Nowhere { states }) => return Ok(Some(Method::Stubborn { states })),
            Some(Search::Play(mut steps)) => {
                steps.extend(target.fires.map(|rule| vec![rule.into()]));
                self.plays.follow(&steps, true, self.findings, budget)?;
            }
            None => {}
        }
        Ok(None)
    }
}

/// Goes on from the state with the fewest parts of the target unmet, and of those from the newest.
/// None if some step cannot be made.
fn search(
    loose: &Slice,
    fires: Option<Id<Rule>>,
    budget: &mut Budget,
) -> Result<Option<Search>, Limit> {
    let (net, model) = (&loose.net, Model::new(&loose.net));
    let tests = net.nevers[Id::new(0)].tests.clone();
    let goal = Target { tests, context: Vec::new(), fires }.claim(&model);
    let (sets, canon, mut store) =
        (Sets::new(&model), Canonicaliser::for_verdicts(net), Store::new(net));
    let (mut state, mut next) = (loose.start.clone(), State::default());
    canon.apply(&mut state);
    let mut open = BinaryHeap::from([(Reverse(0), store.insert(&state, budget)?)]);
    let mut ways: Vec<(StateId, Option<Want>)> = vec![(0, None)];
    let (mut scheduler, mut picks) = (Scheduler::default(), Trail::default());
    let cost = 2 * model.step_cost() + goal.cells().len() / 16;
    while let Some((_, id)) = open.pop() {
        budget.spend(2 * cost)?;
        store.fetch(id, &mut state);
        let view = View { net, state: &state };
        let Some(awaited) = model.movers.awaited(&goal, view) else {
            let back = std::iter::successors(Some(id), |&it| Some(ways[it as usize].0));
            let mut steps: Vec<_> = back.map_while(|it| Some(vec![ways[it as usize].1?])).collect();
            steps.reverse();
            return Ok(Some(Search::Play(steps)));
        };
        for rule in sets.ready_among(awaited, view, budget)? {
            picks.restart();
            loop {
                budget.spend(cost)?;
                next.clone_from(&state);
                let mut choices = OnlyTokens(|ways| picks.choose(ways));
                if scheduler.step(net, &mut next, &[rule], &mut choices).is_err() {
                    return Ok(None);
                }
                canon.apply(&mut next);
                let to = store.insert(&next, budget)?;
                if to as usize == ways.len() {
                    let view = View { net, state: &next };
                    let unmet = goal.conjuncts().iter().filter(|part| !part.holds(view)).count();
                    open.push((Reverse(unmet), to));
                    ways.push((id, loose.wants(&scheduler.outcome).pop()));
                    budget.allow(store.len(), store.bytes() + store.len() * BYTES_PER_STATE)?;
                }
                if !picks.advance() {
                    break;
                }
            }
        }
    }
    Ok(Some(Search::Nowhere { states: store.len() }))
}

struct Sets<'a> {
    model: &'a Model<'a>,
    /// For each rule, the cells that can stop it or make it do something else, and by going which way.
    fears: Vec<Vec<(Cell, Interval)>>,
    /// The same, by cell.
    fearful: Movers,
}

impl<'a> Sets<'a> {
    fn new(model: &'a Model<'a>) -> Self {
        let (mut fears, mut fearful) = (Vec::new(), Movers::none(model.net.tested_cells));
        for (id, outline) in model.rules() {
            let (rule, changes, mut its) = (&model.net.rules[id], &outline.changes, Vec::new());
            // What it does hangs on these, where other rules only add to cells and take from them.
            let picked = changes.picks.iter().flat_map(|(_, ways)| ways).filter_map(|it| it.from);
            let mut read: Vec<Cell> = picked.chain(changes.clears.iter().copied()).collect();
            read.extend(changes.sets.iter().map(|set| set.cell).chain(rule.reads.iter().copied()));
            read.extend(rule.writes.iter().filter(|_| !outline.is_exact));
            outline.ready.each_leaf(&mut |leaf| match leaf {
                Claim::Within(bound) => its.extend(bound.fears()),
                _ => read.extend(leaf.cells()),
            });
            its.extend(read.into_iter().map(|cell| (cell, Interval::ANY)));
            its.iter().for_each(|&(cell, way)| fearful.add(id, cell, way));
            fears.push(its);
        }
        Self { model, fears, fearful }
    }

    /// The ready rules of a stubborn set that has all of `open` in it.
    fn ready_among(
        &self,
        mut open: Vec<Id<Rule>>,
        view: View,
        budget: &mut Budget,
    ) -> Result<Vec<Id<Rule>>, Limit> {
        let (movers, mut ready) = (&self.model.movers, Vec::new());
        let mut is_in = vec![false; view.net.rules.len()];
        while let Some(id) = open.pop() {
            if std::mem::replace(&mut is_in[id.index()], true) {
                continue;
            }
            let (outline, fears, before) =
                (self.model.rule(id), &self.fears[id.index()], open.len());
            if view.is_due(&view.net.rules[id], &mut Known) {
                ready.push(id);
                open.extend(fears.iter().flat_map(|&(cell, way)| movers.going(cell, way)));
                let moves = outline.changes.moves();
                open.extend(moves.flat_map(|(cell, way)| self.fearful.going(cell, way)));
            } else if let Some(awaited) = movers.awaited(&outline.ready, view) {
                open.extend(awaited);
            } else {
                open.extend(fears.iter().flat_map(|&(cell, _)| movers.going(cell, Interval::ANY)));
            }
            budget.spend(1 + (open.len() - before) / 64)?;
        }
        Ok(ready)
    }
}
