//! Looks in a slice for a play to its target.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petriplot_engine::net::{Goal, Id, Rule};
use petriplot_engine::step::{Outcome, State, View};

use super::Slice;
use crate::check::model::{Model, in_steps};
use crate::check::relax::Relaxation;
use crate::check::{Question, Want};
use crate::explore::{Budget, Canonicaliser, Graph, StateId, Stop, Store, Successors, Watcher};

/// The slice is searched so far, then twice as far, and so on, until the target turns up.
const FIRST_LOOK: StateId = 16;

/// Besides the store: the way back, and a place in the queue.
const BYTES_PER_STATE: usize = 32;

pub enum Search<P = Vec<Vec<Want>>> {
    Nowhere { states: usize },
    Play(P),
}

impl Slice {
    /// The target is that the rule `fires`, if there is one. A play is the wants of each step.
    pub fn search(
        &self,
        fires: Option<Id<Rule>>,
        has_deadline: bool,
        budget: &mut Budget,
    ) -> Result<Search, Stop> {
        let search = if has_deadline { Self::visit_in_time } else { Self::visit };
        Ok(match search(self, fires, budget)? {
            Search::Nowhere { states } => Search::Nowhere { states },
            Search::Play(path) => Search::Play(self.steps_along(&path, fires, budget)?),
        })
    }

    /// A play is the states up to one that meets the target, or from which the rule fires.
    fn visit(
        &self,
        fires: Option<Id<Rule>>,
        budget: &mut Budget,
    ) -> Result<Search<Vec<State>>, Stop> {
        let mut graph = Graph::starting_at(&self.net, self.start.clone(), budget)?;
        let mut lookout = Lookout { fires, found: None };
        loop {
            let count = graph.expanded().saturating_mul(2).max(FIRST_LOOK);
            let end = in_steps(&self.net, budget, |it| graph.expand(count, it, &mut lookout));
            if let Some(found) = lookout.found {
                let path = graph.ways(budget)?.path(found).into_iter();
                return Ok(Search::Play(path.map(|id| graph.store.state(id)).collect()));
            }
            end?;
            if graph.frontier().is_empty() {
                return Ok(Search::Nowhere { states: graph.store.len() });
            }
        }
    }

    /// The same, but not past a state from which the relaxation is too late. A tight deadline
    /// leaves few others. The plays with the fewest firings come first.
    fn visit_in_time(
        &self,
        fires: Option<Id<Rule>>,
        budget: &mut Budget,
    ) -> Result<Search<Vec<State>>, Stop> {
        let net = &self.net;
        budget.spend(net.cells + 16 * net.rules.len())?;
        let relaxation = Relaxation::new(&Model::new(net));
        let mut compass =
            relaxation.compass(fires.map_or(Question::Never(Id::new(0)), Question::Action));
        let (canon, mut store, room) =
            (Canonicaliser::for_verdicts(net), Store::new(net), budget.clone());
        let (mut state, mut successors) = (self.start.clone(), Successors::new(net));
        canon.apply(&mut state);
        let mut open = BinaryHeap::from([Reverse((0, store.insert(&state, &room)?))]);
        let (mut parents, mut lookout) = (vec![0], Lookout { fires, found: None });
        while let Some(Reverse((firings, id))) = open.pop() {
            budget.spend(compass.cost)?;
            store.fetch(id, &mut state);
            let view = View { net, state: &state };
            lookout.state(id, view, None);
            if view.ending().is_none() && compass.soonest(&state).is_some() {
                in_steps(net, budget, |budget| {
                    successors.each(&state, budget, |next| {
                        lookout.step(id, next.outcome);
                        canon.apply(next.state);
                        let to = store.insert(next.state, &room)?;
                        if to as usize == parents.len() {
                            parents.push(id);
                            open.push(Reverse((firings + next.outcome.fired.len(), to)));
                        }
                        Ok(room.allow(store.len(), store.bytes() + store.len() * BYTES_PER_STATE)?)
                    })
                })?;
            }
            if lookout.found.is_some() {
                let parent = |&it: &StateId| (it != 0).then(|| parents[it as usize]);
                let back = std::iter::successors(Some(id), parent);
                let mut path: Vec<_> = back.map(|id| store.state(id)).collect();
                path.reverse();
                return Ok(Search::Play(path));
            }
        }
        Ok(Search::Nowhere { states: store.len() })
    }

    /// The fewest firings from each state to the next, and then a step in which the rule `fires`.
    fn steps_along(
        &self,
        path: &[State],
        fires: Option<Id<Rule>>,
        budget: &mut Budget,
    ) -> Result<Vec<Vec<Want>>, Stop> {
        let (canon, mut successors) =
            (Canonicaliser::for_verdicts(&self.net), Successors::new(&self.net));
        let mut steps = Vec::new();
        for (at, from) in path[..path.len() - usize::from(fires.is_none())].iter().enumerate() {
            let mut fewest: Option<Vec<Want>> = None;
            successors.each(from, budget, |next| {
                canon.apply(next.state);
                let fits = match path.get(at + 1) {
                    Some(to) => *next.state == *to,
                    None => fires.is_some_and(|rule| next.outcome.fired.contains(&rule)),
                };
                if fits && fewest.as_ref().is_none_or(|it| next.outcome.fired.len() < it.len()) {
                    fewest = Some(self.wants(next.outcome));
                }
                Ok(())
            })?;
            steps.extend(fewest);
        }
        Ok(steps)
    }

    /// What the real plot has to do to go the same way.
    pub fn wants(&self, outcome: &Outcome) -> Vec<Want> {
        let want = |&own: &Id<Rule>| {
            let picks = self.net.rules[own].takes.iter().find(|it| it.pattern.matches.len() > 1);
            let taken = outcome
                .taken
                .iter()
                .find(|it| it.rule == own && picks.is_some_and(|take| take.place == it.take));
            Some(Want { rule: *self.rules.get(own.index())?, kind: taken.map(|it| it.kind) })
        };
        outcome.fired.iter().filter_map(want).collect()
    }
}

/// Looks out for the state that meets the target, or from which the rule fires.
struct Lookout {
    fires: Option<Id<Rule>>,
    found: Option<StateId>,
}

impl Watcher for Lookout {
    fn state(&mut self, id: StateId, view: View, _: Option<Id<Goal>>) {
        if self.found.is_none() && self.fires.is_none() && view.meets(&view.net.nevers[Id::new(0)])
        {
            self.found = Some(id);
        }
    }

    fn step(&mut self, from: StateId, outcome: &Outcome) {
        if self.fires.is_some_and(|rule| outcome.fired.contains(&rule)) {
            self.found.get_or_insert(from);
        }
    }
}
