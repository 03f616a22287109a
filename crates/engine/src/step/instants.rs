//! Finds the first instant rule that is ready. A worklist spares testing them all again after each
//! firing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::outline::Outlines;
use super::{Known, Outcome, View};
use crate::net::{Id, Net, Rule};

/// The worklist of one run. Rules go by their indices in [`Net::instants`].
#[derive(Clone)]
pub struct Instants {
    outlines: Arc<Outlines>,
    /// The rules that may be ready. Any other was found not to be, and none of its cells has
    /// changed.
    worklist: BinaryHeap<Reverse<u32>>,
    is_queued: Vec<bool>,
    /// Those that time alone may make ready.
    waiting: Vec<u32>,
    noted: Noted,
}

impl Instants {
    pub fn new(net: &Net, outlines: Arc<Outlines>) -> Self {
        let is_queued = vec![false; net.instants.len()];
        let (worklist, waiting, noted) = Default::default();
        let mut instants = Self { outlines, worklist, is_queued, waiting, noted };
        instants.invalidate_all();
        instants
    }

    /// To be called when the state has changed other than by firings.
    pub fn invalidate_all(&mut self) {
        self.worklist.clear();
        self.worklist.extend((0..self.is_queued.len() as u32).map(Reverse));
        self.is_queued.fill(true);
    }

    /// The same, for a caller who knows that no others are ready unless the next step makes them so.
    pub fn invalidate_only(&mut self, places: impl Iterator<Item = u32>) {
        self.waiting.clear();
        self.worklist.drain().for_each(|it| self.is_queued[it.0 as usize] = false);
        places.for_each(|place| enqueue(&mut self.worklist, &mut self.is_queued, place));
    }

    /// To be called once for each outcome, before it is first asked about.
    pub fn begin(&mut self) {
        self.noted = Noted::default();
        for place in self.waiting.drain(..) {
            enqueue(&mut self.worklist, &mut self.is_queued, place);
        }
    }

    /// Queues the rules that read a cell which has changed since the last call for this `outcome`.
    fn note(&mut self, outcome: &Outcome) {
        let Self { outlines, worklist, is_queued, noted, .. } = self;
        let kinds = (outcome.taken[noted.taken..].iter().map(|it| it.kind))
            .chain(outcome.cleared[noted.cleared..].iter().copied())
            .chain(outcome.arrived[noted.arrived..].iter().map(|it| it.kind));
        let counters =
            outcome.fired[noted.fired..].iter().flat_map(|it| &outlines.counters[it.index()]);
        for cell in kinds.map(Id::index).chain(counters.copied()) {
            for &place in &outlines.instants_of_cell[cell] {
                enqueue(worklist, is_queued, place);
            }
        }
        *noted = Noted {
            taken: outcome.taken.len(),
            cleared: outcome.cleared.len(),
            arrived: outcome.arrived.len(),
            fired: outcome.fired.len(),
        };
    }

    /// In the state that `outcome` has led to.
    pub fn first_ready(&mut self, view: View, outcome: &Outcome) -> Option<Id<Rule>> {
        self.note(outcome);
        while let Some(&Reverse(place)) = self.worklist.peek() {
            let id = view.net.instants[place as usize];
            let rule = &view.net.rules[id];
            if view.is_due(rule, &mut Known) {
                return Some(id);
            }
            if view.net.has_timed_instants && view.is_in_play(rule) && rule.is_timed_instant() {
                self.waiting.push(place);
            }
            self.worklist.pop();
            self.is_queued[place as usize] = false;
        }
        None
    }
}

fn enqueue(worklist: &mut BinaryHeap<Reverse<u32>>, is_queued: &mut [bool], place: u32) {
    if !std::mem::replace(&mut is_queued[place as usize], true) {
        worklist.push(Reverse(place));
    }
}

/// How much of each list of an [`Outcome`] has been noted.
#[derive(Clone, Default)]
struct Noted {
    taken: usize,
    cleared: usize,
    arrived: usize,
    fired: usize,
}
