//! Enumerates the states that a story can start in, with their odds.

use std::collections::BTreeSet;

use foldhash::HashMap;
use petriplot_engine::net::{Id, Net, Rule};
use petriplot_engine::step::{OnlyTokens, Opening, Picks, Scheduler, State, Taken};

use super::{Budget, Stop, Trail};

/// A state that a story can be in before step 0.
#[derive(Clone)]
pub struct Start {
    pub state: State,
    pub p: f64,
    /// The luck with which [`Opening::listed`] comes to this state.
    pub luck: Vec<Taken>,
}

#[derive(Default)]
pub struct Openings {
    pub ways: Vec<Start>,
    /// The rules that fire in any of them.
    pub fired: BTreeSet<Id<Rule>>,
    /// If it was cut short, there are more.
    pub stopped: Option<Stop>,
}

/// A plot with no luck before step 0 spends nothing of the `budget`.
pub fn openings(net: &Net, budget: &mut Budget) -> Openings {
    let Opening { state, outcome, luck, halt } = Opening::of(net);
    let mut found = Openings { fired: outcome.fired.into_iter().collect(), ..Openings::default() };
    found.stopped = match halt {
        Some(halt) => Some(Stop::Halted(halt)),
        None if luck.is_empty() => {
            found.ways.push(Start { state, p: 1.0, luck });
            None
        }
        None => found.try_all(net, budget).err(),
    };
    found
}

impl Openings {
    /// Every state that a story can start in. Empty if the list is incomplete.
    pub fn states(self) -> Vec<State> {
        self.ways.into_iter().filter(|_| self.stopped.is_none()).map(|it| it.state).collect()
    }

    /// Fires one instant rule in each round, and merges branches that come to the same state.
    fn try_all(&mut self, net: &Net, budget: &mut Budget) -> Result<(), Stop> {
        let (mut going, mut ended, mut draws) =
            (Frontier::default(), Frontier::default(), Draws::default());
        going.add(State::declared(net), 1.0, || None);
        let (mut scheduler, mut picks) = (Scheduler::default(), OnlyTokens(Weighed::default()));
        let mut round = 0;
        while !going.branches.is_empty() {
            let mut next = Frontier::default();
            for from in going.branches {
                picks.0.trail.restart();
                loop {
                    budget.spend(1 + from.state.cells.len() / 64)?;
                    let mut state = from.state.clone();
                    (picks.0.p, picks.0.has_picked) = (from.p, false);
                    scheduler.clear();
                    scheduler.outcome.round = round;
                    match scheduler.fire_instant(net, &mut state, from.state.now, &mut picks) {
                        Ok(Some(rule)) => {
                            self.fired.insert(rule);
                            let taken = scheduler.outcome.taken.iter();
                            let drawn = taken.filter(|_| picks.0.has_picked);
                            next.add(state, picks.0.p, || draws.extend(from.last, drawn));
                        }
                        Ok(None) => ended.add(state, from.p, || from.last),
                        // To name the rules of an endless chain, it has to be played from the
                        // start.
                        Err(halt) => {
                            let whole = Opening::listed(net, &draws.up_to(from.last)).halt;
                            return Err(Stop::Halted(whole.unwrap_or(halt)));
                        }
                    }
                    let bytes = going.bytes + next.bytes + ended.bytes + size_of_val(&*draws.0);
                    budget.allow(ended.branches.len() + next.branches.len(), bytes)?;
                    if !picks.0.trail.advance() {
                        break;
                    }
                }
            }
            (going, round) = (next, round + 1);
        }
        let mut bytes = ended.bytes;
        for Branch { state, p, last } in ended.branches {
            let luck = draws.up_to(last);
            bytes += size_of_val(&*luck);
            budget.allow(self.ways.len(), bytes)?;
            self.ways.push(Start { state, p, luck });
        }
        Ok(())
    }
}

struct Branch {
    state: State,
    p: f64,
    /// The last of the draws that led to it.
    last: Option<usize>,
}

/// The branches of one round, in the order of finding, with one for each state.
#[derive(Default)]
struct Frontier {
    branches: Vec<Branch>,
    places: HashMap<State, usize>,
    bytes: usize,
}

impl Frontier {
    fn add(&mut self, state: State, p: f64, last: impl FnOnce() -> Option<usize>) {
        if let Some(&place) = self.places.get(&state) {
            self.branches[place].p += p;
            return;
        }
        let held = size_of_val(&*state.cells) + size_of_val(&*state.young);
        self.bytes += 4 * size_of::<Branch>() + 2 * held;
        self.places.insert(state.clone(), self.branches.len());
        self.branches.push(Branch { state, p, last: last() });
    }
}

/// The luck of all branches as a tree: each draw has the index of the one before it.
#[derive(Default)]
struct Draws(Vec<(Taken, Option<usize>)>);

impl Draws {
    fn extend<'a>(
        &mut self,
        last: Option<usize>,
        more: impl Iterator<Item = &'a Taken>,
    ) -> Option<usize> {
        more.fold(last, |before, &taken| {
            self.0.push((taken, before));
            Some(self.0.len() - 1)
        })
    }

    fn up_to(&self, last: Option<usize>) -> Vec<Taken> {
        let places = std::iter::successors(last, |&place| self.0[place].1);
        let mut luck: Vec<Taken> = places.map(|place| self.0[place].0).collect();
        luck.reverse();
        luck
    }
}

/// Enumerates the picks of tokens, each with its probability.
#[derive(Default)]
struct Weighed {
    trail: Trail,
    p: f64,
    has_picked: bool,
}

impl Picks for Weighed {
    fn pick(&mut self, _: &Net, _: Id<Rule>, weights: &[f64]) -> usize {
        let index = self.trail.choose(weights.len());
        self.p *= weights[index] / weights.iter().sum::<f64>();
        self.has_picked = true;
        index
    }
}
