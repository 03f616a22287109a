//! Proves that there is no dead end, on slices that can always come to an ending.
//!
//! If the parts of an ending cannot be undone, the player can see to one thread after another. So
//! it is enough that each part can be brought about from wherever the story may be. That is shown
//! with two copies of its slice. One has every state that the plot has, and more. The other has only
//! real plays: those in which the player wants nothing of the other threads, which then keep still.

use petriplot_engine::net::{Goal, Id, Net, Rule, Test, Will};
use petriplot_engine::step::{Outcome, State, View};
use petriplot_syntax::plot::Firing;

use super::{Kept, Slice, cost_of_cutting};
use crate::check::exhaustive::always_ends;
use crate::check::model::logic::{self, cells_read, certain, conjuncts, rewritten};
use crate::check::model::{Claim, Model, Target, in_steps};
use crate::check::prover::{Proof, Prover};
use crate::check::relax::Relaxation;
use crate::check::{Method, Question, without};
use crate::explore::{Budget, Graph, Limit, StateId, Stop, Watcher};

impl Prover<'_, '_> {
    /// Whether `ending` and all that it hangs on are a story of their own, which can always end.
    pub(in crate::check) fn by_main_thread(&self, ending: Id<Goal>, budget: &mut Budget) -> Proof {
        let (model, mut kept) = (self.model, Kept::nothing(self.model));
        kept.is_fine = true;
        kept.add(cells_read(&model.net.endings[ending].tests), None);
        while kept.widen() {
            budget.spend(kept.rules().count())?;
        }
        budget.spend(cost_of_cutting(model, &kept))?;
        if kept.rules().count() == model.net.rules.len() {
            return Ok(None);
        }
        let slice = Slice::cut(model, self.start, &kept, &Target::default());
        if slice.is_optional.contains(&true) || slice.net.endings.is_empty() {
            return Ok(None);
        }
        let states = always_ends(&slice.net, &slice.start, budget)?;
        Ok(states.map(|states| Method::Slice { rules: slice.rules.len(), states }))
    }

    /// Whether each part of `ending` can always be brought about.
    pub(in crate::check) fn by_threads(&self, ending: Id<Goal>, budget: &mut Budget) -> Proof {
        let (model, net) = (self.model, self.model.net);
        // There the player cannot wait, and here luck cannot favour a thread.
        if net.turns || (net.firing == Firing::One && net.has_priorities) {
            return Ok(None);
        }
        let parts = conjuncts(rewritten(&net.endings[ending].tests, &mut |leaf, _| leaf.clone()));
        let (lasting, others): (Vec<_>, Vec<_>) = (parts.into_iter())
            .partition(|part| model.movers.cannot_undo(&Claim::of_test(&model.ranges, part)));
        // Those that can be undone are brought about last, all at once.
        for tests in [others].into_iter().chain(lasting.into_iter().map(|part| vec![part])) {
            if !tests.is_empty() && !self.is_always_attainable(tests, budget)? {
                return Ok(None);
            }
        }
        Ok(Some(Method::Threads(ending)))
    }

    /// Whether it is proved that from every state some play comes to `tests`, or to an ending.
    fn is_always_attainable(&self, tests: Vec<Test>, budget: &mut Budget) -> Result<bool, Limit> {
        let (model, net, mut kept) = (self.model, self.model.net, Kept::nothing(self.model));
        kept.is_fine = true;
        kept.add(cells_read(&tests), None);
        let target = Target { tests, ..Target::default() };
        let mut unwanted: Vec<Id<Will>> = net.wills.ids().collect();
        loop {
            let is_still = |rule: &Rule| {
                rule.conflicts.is_empty()
                    && certain(&logic::with_wills_off(&rule.open_tests, &unwanted)) == Some(false)
            };
            while kept.widen_for(|rule| !is_still(rule)) {
                budget.spend(kept.rules().count())?;
            }
            budget.spend(4 * cost_of_cutting(model, &kept))?;
            let real = Slice::cut_favoured(model, self.start, &kept, &target);
            let mut rules = real.rules.iter().zip(&real.is_optional);
            if rules.any(|(&rule, &is_optional)| is_optional && !is_still(&net.rules[rule])) {
                return Ok(false);
            }
            let relaxation = Relaxation::new(&Model::new(&real.net));
            let mut compass = relaxation.compass(Question::Never(Id::new(0)));
            let mut needed_from = |state: &State| -> Vec<Id<Will>> {
                let wants = compass.plan(state).into_iter().flat_map(|plan| plan.wants);
                let wills = wants.flat_map(|(want, _)| &real.net.rules[want.rule].spends);
                wills.copied().filter(|will| unwanted.contains(will)).collect()
            };
            let mut needed = needed_from(&real.start);
            if needed.is_empty() {
                let every = Slice::cut(model, self.start, &kept, &target);
                match stuck_state(&every, &without(&real.net, &[], &unwanted), budget) {
                    Ok(None) => return Ok(true),
                    Ok(Some(stuck)) => needed = needed_from(&stuck),
                    Err(Stop::At(limit)) => return Err(limit),
                    Err(Stop::Halted(_)) => return Ok(false),
                }
            }
            if needed.is_empty() {
                return Ok(false);
            }
            unwanted.retain(|will| !needed.contains(will));
        }
    }
}

/// A state of the slice from which no play of `real` comes to the target or to an ending.
fn stuck_state(every: &Slice, real: &Net, budget: &mut Budget) -> Result<Option<State>, Stop> {
    // Two graphs share the memory.
    let mut room = budget.ration(budget.work(), budget.memory() / 2);
    let mut visit = |graph: &mut Graph, room: &mut Budget| {
        let mut arrivals = Arrivals::default();
        let end = in_steps(real, room, |it| graph.expand(StateId::MAX, it, &mut arrivals));
        budget.set_work(room.work());
        end.map(|()| arrivals.0)
    };
    let mut states = Graph::starting_at(&every.net, every.start.clone(), &room)?;
    visit(&mut states, &mut room)?;
    let mut plays = Graph::starting_at(real, every.start.clone(), &room)?;
    let mut state = State::default();
    for id in 0..states.expanded() {
        states.store.fetch(id, &mut state);
        plays.canon.apply(&mut state);
        plays.store.insert(&state, &room)?;
    }
    let arrivals = visit(&mut plays, &mut room)?;
    let stuck = plays.leading_to(arrivals.into_iter()).iter().position(|&leads| !leads);
    Ok(stuck.map(|id| plays.store.state(id as StateId)))
}

/// The states that meet a slice's target, or have ended.
#[derive(Default)]
struct Arrivals(Vec<StateId>);

impl Watcher for Arrivals {
    fn state(&mut self, id: StateId, view: View, ending: Option<Id<Goal>>) {
        self.0.extend((ending.is_some() || view.meets(&view.net.nevers[Id::new(0)])).then_some(id));
    }

    fn step(&mut self, _: StateId, _: &Outcome) {}
}
