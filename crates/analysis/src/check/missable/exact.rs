//! What loses an ending, from the graph of all states.

use std::collections::BTreeMap;

use foldhash::HashMap;
use petriplot_engine::net::{Goal, Id, Net};
use petriplot_engine::step::{Outcome, View};
use petriplot_syntax::plot::Step;

use super::{LastMoment, Missable};
use crate::check::exhaustive::{Root, along};
use crate::check::fatal::{brinks, points_of_no_return};
use crate::explore::{Budget, Graph, Openings, StateId, Stop, Successors, Watcher, openings};

/// The ending of each state that has one.
#[derive(Default)]
struct Ends(BTreeMap<StateId, Id<Goal>>);

impl Watcher for Ends {
    fn state(&mut self, id: StateId, _: View, ending: Option<Id<Goal>>) {
        self.0.extend(ending.map(|ending| (id, ending)));
    }

    fn step(&mut self, _: StateId, _: &Outcome) {}
}

/// For as many of the `endings` as the limits allow, which is none unless `visiting` suffices.
pub fn missable(
    net: &Net,
    endings: &[Id<Goal>],
    visiting: &mut Budget,
    budget: &Budget,
) -> Vec<Missable> {
    let mut found = Vec::new();
    if !endings.is_empty() {
        _ = find(net, endings, visiting, &mut budget.clone(), &mut found);
    }
    found
}

fn find(
    net: &Net,
    endings: &[Id<Goal>],
    visiting: &mut Budget,
    budget: &mut Budget,
    found: &mut Vec<Missable>,
) -> Result<(), Stop> {
    let Openings { ways: starts, stopped, .. } = openings(net, visiting);
    stopped.map_or(Ok(()), Err)?;
    let mut graph =
        Graph::starting_at_any(net, starts.iter().map(|it| it.state.clone()), visiting)?;
    let (roots, mut ends) = (graph.frontier(), Ends::default());
    graph.expand(StateId::MAX, visiting, &mut ends)?;
    let starts: Vec<Root> = starts.iter().map(|it| (&it.state, &it.luck[..])).collect();
    let ways = graph.ways(budget)?;
    let willless = (0..graph.expanded()).filter(|&id| ways.cost(id).0 == 0);
    let idle = idle_steps(&mut graph, willless, &ends, budget)?;
    for &ending in endings {
        let is_its = |id: &StateId| ends.0.get(id) == Some(&ending);
        let mut hopeful = graph.leading_to(ends.0.keys().copied().filter(is_its));
        // The states after these are reached by no play.
        hopeful.truncate(graph.expanded() as usize);
        let mut brinks = brinks(&graph, &hopeful);
        brinks.sort_by_key(|&id| ways.cost(id));
        let steps = points_of_no_return(&mut graph, Some(ending), &hopeful, &brinks, budget)?;
        let causes = steps.into_iter().map(|(cause, [from, to])| {
            let way = along(&mut graph, &starts, [ways.path(from), vec![to]].concat());
            // Another action may lead to the same state on fewer wills.
            (
                cause,
                way.filter(|way| {
                    cause.is_none_or(|it| way.fired_in(way.steps() - 1).contains(&it))
                }),
            )
        });
        let (open, shut): (Vec<_>, Vec<_>) = roots.clone().partition(|&id| hopeful[id as usize]);
        let comes_by_itself = idle.keys().any(is_its);
        let last = longest_stay(&idle, open, &hopeful).filter(|_| !comes_by_itself && !net.turns);
        found.push(Missable {
            causes: causes.collect(),
            has_all_actions: true,
            is_whole: true,
            by_opening: !shut.is_empty(),
            last_moment: last.map(|step| LastMoment { step, too_late: step + 1 }),
        });
    }
    Ok(())
}

type Steps = HashMap<StateId, Vec<StateId>>;

/// The part of the graph that takes no will. Unlike the graph, it has the steps that change nothing.
fn idle_steps(
    graph: &mut Graph,
    states: impl Iterator<Item = StateId>,
    ends: &Ends,
    budget: &mut Budget,
) -> Result<Steps, Stop> {
    let (mut successors, room) = (Successors::new(graph.net), budget.clone());
    let mut steps = Steps::default();
    for from in states {
        let onward = steps.entry(from).or_default();
        if ends.0.contains_key(&from) {
            continue;
        }
        successors.each(&graph.store.state(from), budget, |step| {
            if step.wills.is_empty() {
                graph.canon.apply(step.state);
                onward.push(graph.store.insert(step.state, &room)?);
            }
            Ok(())
        })?;
    }
    Ok(steps)
}

/// The most steps from the `roots` that stay among the `hopeful` states, by a topological sort. None
/// if they can go on for ever.
fn longest_stay(steps: &Steps, roots: Vec<StateId>, hopeful: &[bool]) -> Option<Step> {
    let onward = |from: StateId| steps[&from].iter().copied().filter(|&to| hopeful[to as usize]);
    // What leads to a hopeful state is hopeful, so every one of these is reached from the roots.
    let mut ways_in = HashMap::<StateId, usize>::default();
    let all = steps.keys().flat_map(|&from| onward(from));
    all.for_each(|to| *ways_in.entry(to).or_default() += 1);
    let (mut level, mut depth) = (roots, -1);
    level.retain(|id| !ways_in.contains_key(id));
    while !level.is_empty() {
        let next = level.iter().flat_map(|&from| onward(from)).filter(|to| {
            let left = ways_in.entry(*to).and_modify(|it| *it -= 1).or_default();
            *left == 0
        });
        (level, depth) = (next.collect(), depth + 1);
    }
    (depth >= 0 && ways_in.values().all(|&left| left == 0)).then_some(depth)
}
