//! The plain search: visits every state, and reads the answers off the graph.

use std::collections::BTreeMap;

use petriplot_engine::net::{Container, Goal, Id, Net, Possibility};
use petriplot_engine::step::{Halt, Outcome, Script, State, Taken, View};

use super::fatal::{brinks, points_of_no_return};
use super::model::step_cost;
use super::retrace::retrace;
use super::{Answer, Findings, Method, Question, Walkthrough};
use crate::explore::{
    Budget, Graph, Limit, Start, StateId, Stop, Successors, WORK_FOR_A_GLANCE, Watcher, unbounded,
};

/// The rest of the time is for reading the answers off.
const SHARE_FOR_VISITING: f64 = 0.8;

/// A visit is not promising once it has found so many states for each that it has expanded, has
/// had so many ticks, or looks set to need so many states.
const WIDEST: usize = 12;
const MOST_WORK: u64 = 100_000_000;
const MOST_STATES: f64 = 50e6;

/// The same two, where it is only polishing a plot that is not one of turns.
const MOST_FOR_POLISHING: (u64, f64) = (3_000_000, 1e6);

/// A wide visit that looks set to need so many times too many states is not even tried.
const LONG_SHOT: f64 = 1000.0;

/// Before it has had so many ticks, how wide it will be is anybody's guess.
const WORK_BEFORE_GUESSING: u64 = 400_000;

/// A visit that is only polishing has so many ticks for each that goes to proving it endless.
const TIMES_THE_PROOF_OF_GROWTH: u64 = 64;

/// A container that holds this many, and more than it did halfway, is named as growing.
const MANY_TOKENS: i64 = 16;

/// A state to start in, and the luck of the opening that leads to it.
pub type Root<'a> = (&'a State, &'a [Taken]);

/// A search that can be taken up again.
pub struct Visit<'a> {
    starts: Vec<Root<'a>>,
    /// None if there was no room even for the start.
    graph: Option<Graph<'a>>,
    sightings: Sightings,
    budget: Budget,
    visiting: Budget,
    /// How many steps from the start it has come.
    depth: u32,
    /// The ticks that it has had.
    pub work: u64,
    /// Why it cannot go on.
    pub stopped: Option<Stop>,
}

impl<'a> Visit<'a> {
    pub fn new(net: &'a Net, start: &'a State, budget: &Budget) -> Self {
        Self::from_any(net, vec![(start, &[])], budget)
    }

    /// Goes on from each of the ways that the opening can go.
    pub fn among(net: &'a Net, ways: &'a [Start], budget: &Budget) -> Self {
        Self::from_any(net, ways.iter().map(|it| (&it.state, &it.luck[..])).collect(), budget)
    }

    fn from_any(net: &'a Net, starts: Vec<Root<'a>>, budget: &Budget) -> Self {
        let graph = Graph::starting_at_any(net, starts.iter().map(|it| it.0.clone()), budget);
        Self {
            starts,
            stopped: graph.as_ref().err().map(|&limit| limit.into()),
            graph: graph.ok(),
            sightings: Sightings::new(net),
            budget: budget.clone(),
            visiting: budget.share(SHARE_FOR_VISITING),
            depth: 0,
            work: 0,
        }
    }

    pub fn is_over(&self, findings: &Findings) -> bool {
        self.stopped.is_some() || findings.visited_all || findings.unsettled().is_empty()
    }

    pub fn go_on(&mut self, findings: &mut Findings, work: u64) {
        let is_over = self.is_over(findings);
        let Some(graph) = self.graph.as_mut().filter(|_| !is_over) else { return };
        if graph.expanded() == 0 {
            self.sightings.watch_claims(findings);
        }
        let given = work / step_cost(graph.net) as u64;
        let mut ration = self.visiting.ration(given, self.budget.memory());
        let end = graph.expand(StateId::MAX, &mut ration, &mut self.sightings);
        self.stopped = end.err().filter(|stop| *stop != Limit::Work.into());
        // A state that is cut short is not charged for, and starts over.
        let done = if self.stopped.is_none() && !graph.frontier().is_empty() {
            given
        } else {
            given.saturating_sub(ration.work())
        };
        let done = done.saturating_mul(step_cost(graph.net) as u64);
        self.work = self.work.saturating_add(done);
        findings.work = self.work;
        (findings.states, findings.visited_all) = (graph.store.len(), graph.frontier().is_empty());
        match read_answers(graph, &self.starts, &self.sightings, findings, &self.budget) {
            Ok(depth) => self.depth = depth,
            Err(limit) => _ = self.stopped.get_or_insert(limit.into()),
        }
        if let Some(Stop::Halted(Halt::Endless(_))) = self.stopped {
            findings.way_to_halt = way_to_halt(graph, &self.starts, &mut self.budget.clone());
        }
        if findings.visited_all
            && matches!(findings.answers.get(&Question::DeadEnd), Some(Answer::Yes(_)))
        {
            let hopeful = self.sightings.hopeful(graph);
            let brinks = brinks(graph, &hopeful);
            match points_of_no_return(graph, None, &hopeful, &brinks, &mut self.budget.clone()) {
                Ok(causes) => findings.fatal = Some(causes.into_keys().collect()),
                Err(stop) => self.stopped = Some(stop),
            }
        }
    }

    /// Whether it may well come to an end while the author waits. This is only a guess.
    pub fn is_promising(&self, findings: &Findings) -> bool {
        self.looks_set_to_end(findings, (MOST_WORK, MOST_STATES))
    }

    fn looks_set_to_end(&self, findings: &Findings, (most_work, most_states): (u64, f64)) -> bool {
        let Some(graph) = &self.graph else { return false };
        let steps = findings.answers.values().filter_map(|answer| match answer {
            Answer::Yes(Some(it)) => Some(it.steps() - self.starts[0].0.now),
            _ => None,
        });
        // States tend to grow with some power of the depth.
        let way_to_go = (steps.max().unwrap_or(0) as f64 / f64::from(self.depth + 1)).max(1.0);
        let states = graph.store.len() as f64 * way_to_go * way_to_go * way_to_go;
        let is_narrow = graph.store.len() <= WIDEST * graph.expanded() as usize;
        // Only a whole visit lists all that leads into a dead end, so that is worth a longer try.
        let has_hope = is_narrow || states < LONG_SHOT * most_states;
        let is_wanted = graph.net.waits.is_empty()
            || (has_hope && findings.walkthrough(Question::DeadEnd).is_some());
        match self.work < WORK_BEFORE_GUESSING {
            true => is_wanted || states < most_states,
            false => self.work < most_work && is_narrow && states < most_states,
        }
    }

    /// Whether to go on only for shorter walkthroughs. Where the states have no end, a dead end's
    /// can never be proved the shortest, and the others get a brief chance.
    pub fn is_worth_polishing(&self, findings: &Findings) -> bool {
        let Some(graph) = self.graph.as_ref().filter(|it| {
            self.looks_set_to_end(
                findings,
                if it.net.turns { (MOST_WORK, MOST_STATES) } else { MOST_FOR_POLISHING },
            )
        }) else {
            return false;
        };
        if self.work < WORK_BEFORE_GUESSING && findings.unsettled() != [Question::DeadEnd] {
            return true;
        }
        let work = WORK_FOR_A_GLANCE.max(self.work / TIMES_THE_PROOF_OF_GROWTH);
        let ration = self.budget.ration(work, self.budget.memory());
        unbounded(graph.net, &graph.canon, self.starts[0].0, true, ration).is_empty()
    }

    pub fn growing(&mut self) -> Option<(Id<Container>, i64)> {
        self.graph.as_mut().and_then(growing)
    }
}

/// Whether visiting what follows `state` shows, within the budget, that it is a dead end.
pub fn is_dead_end(net: &Net, state: &State, budget: &mut Budget) -> bool {
    let mut sightings = Sightings::new(net);
    Graph::starting_at(net, state.clone(), budget)
        .is_ok_and(|mut graph| graph.expand(StateId::MAX, budget, &mut sightings).is_ok())
        && sightings.havens.iter().next().is_none()
}

/// In a plot with no endings, whether anything can fire after `state`. None at a limit.
pub fn can_go_on(net: &Net, state: &State, budget: &mut Budget) -> Option<bool> {
    let (mut graph, mut sightings) =
        (Graph::starting_at(net, state.clone(), budget).ok()?, Sightings::new(net));
    while sightings.havens.iter().next().is_none() {
        if graph.frontier().is_empty() {
            return Some(false);
        }
        graph.expand(2 * graph.expanded() + 1, budget, &mut sightings).ok()?;
    }
    Some(true)
}

/// What was seen in the states that were expanded.
pub struct Sightings {
    /// For each ending, the states that end with it; and for each `never`, those that break it.
    endings: Vec<StateSet>,
    nevers: Vec<StateSet>,
    /// For each claim that is watched, the states that it speaks of and those at its aim.
    claims: BTreeMap<Id<Possibility>, [StateSet; 2]>,
    has_fired: Vec<bool>,
    /// The states that are no dead end at a glance.
    havens: StateSet,
}

impl Sightings {
    fn new(net: &Net) -> Self {
        Self {
            endings: vec![StateSet::default(); net.endings.len()],
            nevers: vec![StateSet::default(); net.nevers.len()],
            claims: BTreeMap::new(),
            has_fired: vec![false; net.rules.len()],
            havens: StateSet::default(),
        }
    }

    fn watch_claims(&mut self, findings: &Findings) {
        for question in findings.answers.keys() {
            if let &Question::Lost(claim) = question {
                self.claims.entry(claim).or_default();
            }
        }
    }

    /// For each state, whether the aim of `claim` may be within reach.
    fn within_reach(&self, graph: &Graph, claim: Id<Possibility>) -> Vec<bool> {
        graph.leading_to(self.claims[&claim][1].iter().chain(graph.frontier()))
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
        for (&claim, [under, reached]) in &mut self.claims {
            let claim = &view.net.possibilities[claim];
            if view.is_under(claim) {
                under.insert(id);
            }
            if view.has_reached(&claim.aim) {
                reached.insert(id);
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

/// Returns about how many steps from the start the frontier is.
fn read_answers(
    graph: &mut Graph,
    starts: &[Root],
    sightings: &Sightings,
    findings: &mut Findings,
    budget: &Budget,
) -> Result<u32, Limit> {
    for rule in graph.net.rules.ids().filter(|rule| sightings.has_fired[rule.index()]) {
        findings.settle(Question::Action(rule), Answer::Yes(None), Method::Visit);
    }
    let (ways, mut end) = (graph.ways(budget)?, Ok(()));
    // Any way that is not known yet leads through the frontier.
    let least_unknown = ways.nearest(graph.frontier()).map(|id| ways.cost(id));
    for question in findings.unsettled() {
        let (nearest, is_sure) = match question {
            Question::Action(_) => (None, true),
            Question::Ending(ending) => {
                (ways.nearest(sightings.endings[ending.index()].iter()), true)
            }
            Question::Never(never) => (ways.nearest(sightings.nevers[never.index()].iter()), true),
            // Each takes a pass over the graph, and a plot may have hundreds of episodes.
            Question::Lost(_) if findings.asides.contains(&question) && !findings.visited_all => {
                continue;
            }
            Question::Lost(claim) => {
                let hopeful = sightings.within_reach(graph, claim);
                let lost = sightings.claims[&claim][0].iter().filter(|&id| !hopeful[id as usize]);
                (ways.nearest(lost), findings.visited_all)
            }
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
                // Replays can be most of the work. What needs none is still answered.
                end = end.and_then(|()| budget.look()).and(findings.may_replay());
                if end.is_err() {
                    continue;
                }
                let is_shortest =
                    is_sure && least_unknown.is_none_or(|least| ways.cost(id) <= least);
                let replayed = along(graph, starts, ways.path(id));
                debug_assert!(replayed.is_some(), "a way that was found does not replay");
                let Some(walkthrough) = replayed else { continue };
                Answer::Yes(Some(Walkthrough { is_shortest, ..walkthrough }))
            }
            None if findings.visited_all => Answer::No,
            None => continue,
        };
        findings.settle(question, answer, Method::Visit);
    }
    end.map(|()| ways.cost(graph.expanded().saturating_sub(1)).1.min(graph.expanded()))
}

pub fn along(graph: &mut Graph, starts: &[Root], path: Vec<StateId>) -> Option<Walkthrough> {
    let (start, luck) = starts[graph.place_of(path[0])];
    let mut path = path.into_iter().map(|id| graph.store.state(id));
    let (script, end) = retrace(graph.net, &graph.canon, start, &mut path)?;
    Walkthrough::replay(graph.net, start, Script { opening: luck.to_vec(), ..script }, &end)
}

/// A play to the first state of the frontier from which a step cannot be completed.
fn way_to_halt(graph: &mut Graph, starts: &[Root], budget: &mut Budget) -> Option<Walkthrough> {
    let (net, mut successors) = (graph.net, Successors::new(graph.net));
    let (id, stop) = graph.frontier().find_map(|id| {
        let state =
            Some(graph.store.state(id)).filter(|state| (View { net, state }).ending().is_none())?;
        Some((id, successors.each(&state, budget, |_| Ok(())).err()?))
    })?;
    let Stop::Halted(Halt::Endless(_)) = stop else { return None };
    let path = graph.ways(budget).ok()?.path(id);
    along(graph, starts, path)
}

/// Compares a sample of the last states found with one of those found halfway.
fn growing(graph: &mut Graph) -> Option<(Id<Container>, i64)> {
    let (net, found) = (graph.net, graph.store.len() as StateId);
    let mut fullest = |end: StateId| {
        let mut most = vec![0; net.containers.len()];
        for state in (0..end).rev().step_by(end as usize / 4096 + 1).map(|id| graph.store.state(id))
        {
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
