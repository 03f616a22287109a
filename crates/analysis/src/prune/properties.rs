//! Holds the winning set to an interpreter's visit of every position of a game.

use petriplot_engine::net::{Goal, Id, Named, Net};
use petriplot_engine::step::{Opening, Outcome, State, View};
use petriplot_testkit::for_random_games;
use petriplot_testkit::games::Atlas;

use super::towards;
use crate::explore::{Budget, Graph, StateId, Watcher};
use crate::host::Context;

struct Ends(Vec<(StateId, Id<Goal>)>);

impl Watcher for Ends {
    fn state(&mut self, id: StateId, _: View, ending: Option<Id<Goal>>) {
        self.0.extend(ending.map(|ending| (id, ending)));
    }

    fn step(&mut self, _: StateId, _: &Outcome) {}
}

fn budget() -> Budget {
    Budget::new(&Context::untimed(1 << 20))
}

/// The fewest wills and steps to `ending`.
fn visit(net: &Net, start: &State, ending: Id<Goal>) -> Option<(u32, u32)> {
    let (mut graph, mut ends) =
        (Graph::starting_at(net, start.clone(), &budget()).unwrap(), Ends(Vec::new()));
    graph.expand(StateId::MAX, &mut budget(), &mut ends).unwrap();
    let (ways, ends) =
        (graph.ways(&budget()).unwrap(), ends.0.into_iter().filter(|it| it.1 == ending));
    ends.map(|it| ways.cost(it.0)).min()
}

#[test]
fn pruning_a_game_keeps_the_distance_to_each_ending_from_any_position() {
    let (mut won, mut weighed) = (0, 0);
    for_random_games(100, |game, plot, _, _| {
        let Some(atlas) = Atlas::of(game, 3000) else { return };
        let (net, start) = (&plot.net, Opening::of(&plot.net).state);
        for (id, ending) in net.endings.entries() {
            let (pruned, distances) =
                (towards(net, &start, id, &budget()), atlas.distances(ending.name()));
            assert!(pruned.is_weighed);
            weighed += usize::from(pruned.kept.rules != super::Useful::for_endings(net).rules);
            for at in (0..distances.len()).step_by(distances.len() / 12 + 1) {
                let cost = visit(&pruned.net, &atlas.positions[at].state(net), id);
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
    assert!(won > 80 && weighed > 20, "{won} {weighed}");
}
