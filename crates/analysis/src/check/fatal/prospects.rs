//! Whether an ending can be reached from a state, also for one that no play reaches.

use foldhash::HashMap;
use petriplot_engine::net::{Goal, Id};
use petriplot_engine::step::{State, View};

use crate::explore::{Budget, Graph, StateId, Stop, Successors};

/// What a search keeps for a state that it has entered, roughly.
const BYTES_PER_STATE: usize = 96;

pub struct Prospects<'g, 'a> {
    graph: &'g mut Graph<'a>,
    successors: Successors<'a>,
    /// None for any ending.
    aim: Option<Id<Goal>>,
    /// By state, whether that can be reached.
    known: Vec<Option<bool>>,
}

/// A state on the path of the search.
struct Frame {
    /// Its place among the open states, and the least such place that it is known to lead to.
    place: usize,
    lowest: usize,
    untried: Vec<StateId>,
}

impl<'g, 'a> Prospects<'g, 'a> {
    pub fn new(graph: &'g mut Graph<'a>, aim: Option<Id<Goal>>, hopeful: &[bool]) -> Self {
        let known = hopeful.iter().copied().map(Some).collect();
        Self { successors: Successors::new(graph.net), graph, aim, known }
    }

    pub fn state(&mut self, id: StateId) -> State {
        self.graph.store.state(id)
    }

    pub fn id(&mut self, state: &mut State, budget: &Budget) -> Result<StateId, Stop> {
        self.graph.canon.apply(state);
        Ok(self.graph.store.insert(state, budget)?)
    }

    /// Whether the story goes on, and cannot come to the aim.
    pub fn is_lost(&mut self, state: &mut State, budget: &mut Budget) -> Result<bool, Stop> {
        Ok(!self.is_hopeful(state, budget)?
            && View { net: self.graph.net, state }.ending().is_none())
    }

    /// Tarjan's search, which stops at the first hopeful state. Every state that is still open
    /// leads to that one, so none is ever entered twice.
    pub fn is_hopeful(&mut self, state: &mut State, budget: &mut Budget) -> Result<bool, Stop> {
        let start = self.id(state, budget)?;
        self.known.resize(self.graph.store.len(), None);
        if let Some(known) = self.known[start as usize] {
            return Ok(known);
        }
        let (mut path, mut open, mut places) =
            (Vec::<Frame>::new(), Vec::new(), HashMap::default());
        let mut next = Some(start);
        loop {
            if let Some(id) = next.take() {
                let place = open.len();
                places.insert(id, place);
                open.push(id);
                budget.allow(self.known.len(), self.graph.bytes() + place * BYTES_PER_STATE)?;
                let Some(untried) = self.onward(id, budget)? else {
                    open.iter().for_each(|&id| self.known[id as usize] = Some(true));
                    return Ok(true);
                };
                path.push(Frame { place, lowest: place, untried });
            }
            let Some(frame) = path.last_mut() else { return Ok(false) };
            match frame.untried.pop() {
                Some(id) if self.known[id as usize].is_some() => {}
                Some(id) => match places.get(&id) {
                    Some(&place) => frame.lowest = frame.lowest.min(place),
                    None => next = Some(id),
                },
                None => {
                    let (place, lowest) = (frame.place, frame.lowest);
                    path.pop();
                    match path.last_mut().filter(|_| lowest < place) {
                        Some(parent) => parent.lowest = parent.lowest.min(lowest),
                        None => {
                            open.drain(place..).for_each(|id| self.known[id as usize] = Some(false))
                        }
                    }
                }
            }
        }
    }

    /// The states that follow. None if this one is plainly hopeful.
    fn onward(&mut self, id: StateId, budget: &mut Budget) -> Result<Option<Vec<StateId>>, Stop> {
        let (net, state, room) = (self.graph.net, self.state(id), budget.clone());
        if let Some(ending) = (View { net, state: &state }).ending() {
            return Ok(self.aim.filter(|&aim| aim != ending).map(|_| Vec::new()));
        }
        let (mut onward, mut fires) = (Vec::new(), false);
        let listed = self.successors.each(&state, budget, |next| {
            fires |= !next.outcome.fired.is_empty();
            self.graph.canon.apply(next.state);
            onward.push(self.graph.store.insert(next.state, &room)?);
            Ok(())
        });
        // No play comes here, so a step that cannot be completed is no fault of the plot's.
        if let Err(stop @ Stop::At(_)) = listed {
            return Err(stop);
        }
        self.known.resize(self.graph.store.len(), None);
        onward.sort_unstable();
        onward.dedup();
        let is_hopeful = (fires && net.endings.is_empty())
            || onward.iter().any(|&id| self.known[id as usize] == Some(true));
        Ok((!is_hopeful).then_some(onward))
    }
}
