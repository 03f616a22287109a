//! Holds the pruned nets to a visit of every state of the real one.

use std::time::Duration;

use super::towards;
use crate::explore::{Budget, Graph, Limits, StateId, Watcher};
use crate::net::{Goal, Id, Named, Net};
use crate::step::{Opening, Outcome, State, View};
use crate::testing::games::Atlas;
use crate::testing::{for_random_games, for_random_plots};

struct Ends(Vec<(StateId, Id<Goal>)>);

impl Watcher for Ends {
    fn state(&mut self, id: StateId, _: View, ending: Option<Id<Goal>>) {
        self.0.extend(ending.map(|ending| (id, ending)));
    }

    fn step(&mut self, _: StateId, _: &Outcome) {}
}

fn budget() -> Budget {
    Budget::new(&Limits::new(Duration::MAX, 1 << 20))
}

/// The fewest wills and steps to `ending`, and the number of states. None if those are too many.
fn visit(net: &Net, start: &State, ending: Id<Goal>) -> Option<(Option<(u32, u32)>, usize)> {
    let (mut graph, mut ends) =
        (Graph::starting_at(net, start.clone(), &budget()).ok()?, Ends(Vec::new()));
    graph.expand(StateId::MAX, &mut budget(), &mut ends).ok()?;
    let (ways, ends) = (graph.ways(), ends.0.into_iter().filter(|it| it.1 == ending));
    Some((ends.map(|it| ways.cost(it.0)).min(), graph.store.len()))
}

#[test]
fn pruning_a_plot_keeps_each_verdict_and_each_shortest_way() {
    let mut smaller = 0;
    for_random_plots(600, |plot, _| {
        let (net, start) = (&plot.net, Opening::of(&plot.net).state);
        for ending in net.endings.ids() {
            let pruned = towards(net, &start, ending, &budget());
            if let Some((real, pruned)) =
                visit(net, &start, ending).zip(visit(&pruned.net, &start, ending))
            {
                assert_eq!(real.0, pruned.0, "{ending:?}");
                smaller += usize::from(pruned.1 < real.1);
            }
        }
    });
    assert!(smaller > 20, "{smaller}");
}

#[test]
fn pruning_a_game_keeps_the_distance_to_each_ending_from_any_position() {
    let (mut won, mut weighed) = (0, 0);
    for_random_games(200, |game, plot, _, _| {
        let Some(atlas) = Atlas::of(game, 3000) else { return };
        let (net, start) = (&plot.net, Opening::of(&plot.net).state);
        for (id, ending) in net.endings.entries() {
            let (pruned, distances) =
                (towards(net, &start, id, &budget()), atlas.distances(ending.name()));
            assert!(pruned.is_weighed);
            weighed += usize::from(pruned.kept.rules != super::Useful::for_endings(net).rules);
            for at in (0..distances.len()).step_by(distances.len() / 12 + 1) {
                let (cost, _) = visit(&pruned.net, &atlas.positions[at].state(net), id).unwrap();
                assert_eq!(
                    cost.map(|it| it.0 as usize),
                    distances[at],
                    "{id:?} from {:?}",
                    atlas.positions[at]
                );
                won += usize::from(distances[at] > Some(2));
            }
        }
    });
    assert!(won > 200 && weighed > 50, "{won} {weighed}");
}
