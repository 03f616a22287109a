//! Holds the search that stops early to a visit of all that follows each state.

use petriplot_engine::net::{Goal, Id};
use petriplot_engine::step::{Opening, Outcome, View};
use petriplot_testkit::for_random_plots;

use super::prospects::Prospects;
use crate::check::exhaustive::is_dead_end;
use crate::explore::{Budget, Graph, StateId, Watcher};
use crate::host::Context;

const MOST_STATES: StateId = 60;

struct Blind;

impl Watcher for Blind {
    fn state(&mut self, _: StateId, _: View, _: Option<Id<Goal>>) {}

    fn step(&mut self, _: StateId, _: &Outcome) {}
}

#[test]
fn a_state_is_hopeful_unless_a_visit_shows_it_to_be_a_dead_end() {
    let mut seen = [0; 2];
    for_random_plots(150, |plot, _| {
        let (net, mut budget) = (&*plot.net, Budget::new(&Context::untimed(1 << 26)));
        let mut graph = Graph::starting_at(net, Opening::of(net).state, &budget).unwrap();
        if graph.expand(MOST_STATES, &mut budget, &mut Blind).is_err()
            || !graph.frontier().is_empty()
        {
            return;
        }
        let states = 0..graph.expanded();
        let mut prospects = Prospects::new(&mut graph, None, &[]);
        for id in states {
            let mut state = prospects.state(id);
            let is_hopeful = prospects.is_hopeful(&mut state, &mut budget).unwrap();
            assert_ne!(is_hopeful, is_dead_end(net, &state, &mut budget));
            seen[usize::from(is_hopeful)] += 1;
        }
    });
    assert!(seen.iter().all(|&count| count > 50), "{seen:?}");
}
