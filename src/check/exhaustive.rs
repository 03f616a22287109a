//! The plain search: visits every state, and reads the answers off the graph.

use super::fatal::points_of_no_return;
use super::retrace::retrace;
use super::{Answer, Findings, Question, Walkthrough};
use crate::explore::{Budget, Graph, StateId, Stop, Watcher};
use crate::net::{Container, Goal, Id, Net};
use crate::step::{Outcome, State, View};

/// The rest of the time is for reading the answers off.
const SHARE_FOR_VISITING: f64 = 0.8;

/// After so many states, and at each fourfold of that, the search looks whether it may stop.
/// With every question to answer it seldom can, and visiting all is worth more.
const FIRST_LOOK: StateId = 1 << 22;
const FIRST_LOOK_FOR_ONE: StateId = 1 << 10;

/// A container that holds this many, and more than it did halfway, is named as growing.
const MANY_TOKENS: i64 = 16;

pub fn search(
    net: &Net,
    start: &State,
    findings: &mut Findings,
    budget: &Budget,
) -> Result<(), Stop> {
    let (mut graph, mut sightings) =
        (Graph::starting_at(net, start.clone(), budget)?, Sightings::new(net));
    let mut visiting = budget.share(SHARE_FOR_VISITING);
    let mut count = if findings.answers.len() == 1 { FIRST_LOOK_FOR_ONE } else { FIRST_LOOK };
    loop {
        let visit = graph.expand(count, &mut visiting, &mut sightings);
        (findings.states, findings.visited_all) = (graph.store.len(), graph.frontier().is_empty());
        read_answers(&mut graph, start, &sightings, findings);
        if visit.is_err() {
            findings.growing = growing(&mut graph);
            return visit;
        }
        if findings.visited_all || findings.unsettled().is_empty() {
            break;
        }
        count = count.saturating_mul(4);
    }
    if findings.visited_all
        && matches!(findings.answers.get(&Question::DeadEnd), Some(Answer::Yes(_)))
    {
        findings.fatal =
            Some(points_of_no_return(&mut graph, &mut sightings, &mut budget.share(1.0))?);
    }
    Ok(())
}

/// What was seen in the states that were expanded.
pub struct Sightings {
    /// For each ending, the states that end with it; and for each `never`, those that break it.
    endings: Vec<StateSet>,
    nevers: Vec<StateSet>,
    has_fired: Vec<bool>,
    /// The states that are no dead end at a glance.
    havens: StateSet,
}

impl Sightings {
    fn new(net: &Net) -> Self {
        Self {
            endings: vec![StateSet::default(); net.endings.len()],
            nevers: vec![StateSet::default(); net.nevers.len()],
            has_fired: vec![false; net.rules.len()],
            havens: StateSet::default(),
        }
    }

    /// For each state, whether it may be no dead end. The frontier may lead anywhere.
    pub fn hopeful(&self, graph: &Graph) -> Vec<bool> {
        graph.leading_to(self.havens.iter().chain(graph.frontier()))
    }
}

impl Watcher for Sightings {
    fn state(&mut self, id: StateId, view: View, ending: Option<Id<Goal>>) {
        if let Some(ending) = ending {
            self.endings[ending.index()].insert(id);
            self.havens.insert(id);
        }
        for (never, states) in view.net.nevers.iter().zip(&mut self.nevers) {
            if view.meets(never) {
                states.insert(id);
            }
        }
    }

    fn step(&mut self, from: StateId, outcome: &Outcome) {
        outcome.fired.iter().for_each(|rule| self.has_fired[rule.index()] = true);
        if self.endings.is_empty() && !outcome.fired.is_empty() {
            self.havens.insert(from);
        }
    }
}

#[derive(Clone, Default)]
struct StateSet(Vec<u64>);

impl StateSet {
    fn insert(&mut self, id: StateId) {
        self.0.resize(self.0.len().max(id as usize / 64 + 1), 0);
        self.0[id as usize / 64] |= 1 << (id % 64);
    }

    fn iter(&self) -> impl Iterator<Item = StateId> {
        let words = self.0.iter().zip((0..).step_by(64)).filter(|&(&word, _)| word != 0);
        words.flat_map(|(word, first)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| first + bit)
        })
    }
}

fn read_answers(graph: &mut Graph, start: &State, sightings: &Sightings, findings: &mut Findings) {
    let (net, ways) = (graph.net, graph.ways());
    // Any way that is not known yet leads through the frontier.
    let least_unknown = ways.nearest(graph.frontier()).map(|id| ways.cost(id));
    for question in findings.unsettled() {
        let (nearest, is_sure) = match question {
            Question::Action(rule) if sightings.has_fired[rule.index()] => {
                findings.answers.insert(question, Answer::Yes(None));
                continue;
            }
            Question::Action(_) => (None, true),
            Question::Ending(ending) => {
                (ways.nearest(sightings.endings[ending.index()].iter()), true)
            }
            Question::Never(never) => (ways.nearest(sightings.nevers[never.index()].iter()), true),
            // A nearer state may yet turn out to be a dead end too.
            Question::DeadEnd => {
                let hopeful = sightings.hopeful(graph);
                (
                    ways.nearest((0..graph.expanded()).filter(|&id| !hopeful[id as usize])),
                    findings.visited_all,
                )
            }
        };
        let answer = match nearest {
            Some(id) => {
                let is_shortest =
                    is_sure && least_unknown.is_none_or(|least| ways.cost(id) <= least);
                let script =
                    retrace(net, &graph.canon.clone(), start, &mut states(graph, ways.path(id)));
                let replayed =
                    script.and_then(|(script, end)| Walkthrough::replay(net, start, script, &end));
                debug_assert!(replayed.is_some(), "a way that was found does not replay");
                replayed.map_or(Answer::Unknown, |it| {
                    Answer::Yes(Some(Walkthrough { is_shortest, ..it }))
                })
            }
            None if findings.visited_all => Answer::No,
            None => Answer::Unknown,
        };
        findings.answers.insert(question, answer);
    }
}

fn states(graph: &mut Graph, path: Vec<StateId>) -> impl Iterator<Item = State> {
    path.into_iter().map(|id| {
        let mut state = State::default();
        graph.store.fetch(id, &mut state);
        state
    })
}

/// Compares a sample of the last states found with one of those found halfway.
fn growing(graph: &mut Graph) -> Option<(Id<Container>, i64)> {
    let (net, found) = (graph.net, graph.store.len() as StateId);
    let mut fullest = |end: StateId| {
        let mut most = vec![0; net.containers.len()];
        for state in states(graph, (0..end).rev().step_by(end as usize / 4096 + 1).collect()) {
            for (container, most) in net.containers.iter().zip(&mut most) {
                *most = container
                    .kinds
                    .iter()
                    .map(|kind| state.cells[kind.index()])
                    .sum::<i64>()
                    .max(*most);
            }
        }
        most
    };
    let (before, now) = (fullest(found / 2), fullest(found));
    let grown =
        net.containers.ids().filter(|id| now[id.index()] > before[id.index()].max(MANY_TOKENS));
    grown.map(|id| (id, now[id.index()])).max_by_key(|&(_, tokens)| tokens)
}
