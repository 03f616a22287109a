//! Holds the search's short cuts to a search with none.

use std::collections::{BTreeSet, HashMap};

use petriplot_engine::net::{Chance, Conflict, Id, Net, Rule, Watch, Will};
use petriplot_engine::step::{
    Choices, Cohort, Contender, Draws, Halt, Known, Outcome, Scheduler, State, View,
};
use petriplot_syntax::plot::Step;
use petriplot_testkit::for_random_plots;

use super::expire_waits::expire_waits;
use super::trail::Trail;
use super::{Budget, Canonicaliser, Store, Successors};
use crate::host::Context;

/// Every set of wills, every order of conflicts and every order of turns.
struct Everything {
    trail: Trail,
    wills: Vec<Id<Will>>,
}

impl Draws for Everything {
    fn will(&mut self, _: &Net, will: Id<Will>, _: Step) -> bool {
        self.wills.contains(&will)
    }

    fn chance(&mut self, _: &Net, _: Id<Chance>, _: Step) -> bool {
        self.trail.choose(2) == 1
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        Known.has_run_out(net, watch, cohort, now)
    }
}

impl Choices for Everything {
    const BRANCHES: bool = true;

    fn next_conflict(&mut self, _: &Net, open: &[Id<Conflict>], _: Step) -> usize {
        self.trail.choose(open.len())
    }

    fn winner(&mut self, _: &Net, _: Id<Conflict>, rivals: &[Contender], _: Step) -> Option<usize> {
        Some(self.trail.choose(rivals.len()))
    }

    fn next_turn(
        &mut self,
        _: &Net,
        waiting: &[Contender],
        first: usize,
        _: &State,
        _: &Outcome,
    ) -> Result<usize, Halt> {
        Ok(first + self.trail.choose(waiting.len() - first))
    }

    fn pick(&mut self, _: &Net, _: Id<Rule>, weights: &[f64]) -> usize {
        self.trail.choose(weights.len())
    }
}

/// For each next state and set of rules that fire, the fewest wills.
#[derive(Debug, Default, PartialEq)]
struct Steps(HashMap<(State, BTreeSet<Id<Rule>>), usize>);

impl Steps {
    fn add(&mut self, canon: &Canonicaliser, state: &mut State, outcome: &Outcome, wills: usize) {
        canon.apply(state);
        let fewest =
            self.0.entry((state.clone(), outcome.fired.iter().copied().collect())).or_insert(wills);
        *fewest = wills.min(*fewest);
    }
}

fn every_step(net: &Net, canon: &Canonicaliser, from: &State) -> Steps {
    let (mut steps, mut scheduler) = (Steps::default(), Scheduler::default());
    let mut all = Everything { trail: Trail::default(), wills: Vec::new() };
    loop {
        let (mut state, mut offered) = (from.clone(), Vec::new());
        expire_waits(net, &mut state, |count, _| all.trail.choose(count as usize + 1) as u32);
        all.wills = net.wills.ids().filter(|_| all.trail.choose(2) == 1).collect();
        let view = View { net, state: &state };
        let due: Vec<_> =
            net.rules.ids().filter(|&rule| view.is_due(&net.rules[rule], &mut Known)).collect();
        view.turns_on_offer(&due, &mut Known, &mut offered);
        if !net.turns || matches!(all.wills[..], [will] if offered.contains(&will)) {
            scheduler.step(net, &mut state, &due, &mut all).unwrap();
            steps.add(canon, &mut state, &scheduler.outcome, all.wills.len());
        }
        if !all.trail.advance() {
            return steps;
        }
    }
}

#[test]
fn short_cuts_lose_no_step_and_the_store_no_state() {
    let mut budget = Budget::new(&Context::untimed(usize::MAX));
    let mut compared = 0;
    for_random_plots(500, |plot, _| {
        let net = &plot.net;
        let (canon, mut successors, mut store) =
            (Canonicaliser::new(net), Successors::new(net), Store::new(net));
        let (mut found, mut state) = (vec![canon.start()], State::default());
        store.insert(&found[0], &budget).unwrap();
        for id in 0..12 {
            let Some(expected) =
                found.get(id).filter(|it| it.young.iter().map(|it| it.count).sum::<u32>() < 5)
            else {
                break;
            };
            store.fetch(id as u32, &mut state);
            assert_eq!(&state, expected);
            let (mut steps, room) = (Steps::default(), budget.clone());
            let visit = |next: super::Successor| {
                steps.add(&canon, next.state, next.outcome, next.wills.len());
                let known = found.iter().position(|it| it == next.state);
                assert_eq!(store.insert(next.state, &room)? as usize, known.unwrap_or(found.len()));
                found.extend(known.is_none().then(|| next.state.clone()));
                Ok(())
            };
            successors.each(&state, &mut budget, visit).unwrap();
            assert_eq!(steps, every_step(net, &canon, &state), "from {state:?}");
            compared += steps.0.len();
        }
    });
    assert!(compared > 5000, "{compared}");
}
