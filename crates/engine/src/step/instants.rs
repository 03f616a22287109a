//! Finds the first instant rule that is ready, without asking them all again after each firing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::outline::Outlines;
use super::{Known, Outcome, View};
use crate::net::{Id, Net, Rule};

/// For a caller who goes from each state to the next. Rules go by their places in [`Net::instants`].
#[derive(Clone)]
pub struct Instants {
    outlines: Arc<Outlines>,
    /// All that may be ready. Each other was found not to be, and none of its cells has changed.
    doubtful: BinaryHeap<Reverse<u32>>,
    is_doubtful: Vec<bool>,
    /// Those that time alone may make ready.
    waiting: Vec<u32>,
    noted: Noted,
}

impl Instants {
    pub fn new(net: &Net, outlines: Arc<Outlines>) -> Self {
        let is_doubtful = vec![false; net.instants.len()];
        let (doubtful, waiting, noted) = Default::default();
        let mut instants = Self { outlines, doubtful, is_doubtful, waiting, noted };
        instants.doubt_all();
        instants
    }

    /// To be called when the state has changed other than by firings.
    pub fn doubt_all(&mut self) {
        self.doubtful.clear();
        self.doubtful.extend((0..self.is_doubtful.len() as u32).map(Reverse));
        self.is_doubtful.fill(true);
    }

    /// To be called once for each outcome, before it is first asked about.
    pub fn begin(&mut self) {
        self.noted = Noted::default();
        for place in self.waiting.drain(..) {
            doubt(&mut self.doubtful, &mut self.is_doubtful, place);
        }
    }

    /// Doubts the rules that read a cell which has changed since it last saw `outcome`.
    fn note(&mut self, outcome: &Outcome) {
        let Self { outlines, doubtful, is_doubtful, noted, .. } = self;
        let kinds = (outcome.taken[noted.taken..].iter().map(|it| it.kind))
            .chain(outcome.cleared[noted.cleared..].iter().copied())
            .chain(outcome.arrived[noted.arrived..].iter().map(|it| it.kind));
        let counters =
            outcome.fired[noted.fired..].iter().flat_map(|it| &outlines.counters[it.index()]);
        for cell in kinds.map(Id::index).chain(counters.copied()) {
            for &place in &outlines.instants_of_cell[cell] {
                doubt(doubtful, is_doubtful, place);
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
        while let Some(&Reverse(place)) = self.doubtful.peek() {
            let id = view.net.instants[place as usize];
            let rule = &view.net.rules[id];
            if view.is_due(rule, &mut Known) {
                return Some(id);
            }
            if view.net.has_timed_instants && view.is_in_play(rule) && rule.is_timed_instant() {
                self.waiting.push(place);
            }
            self.doubtful.pop();
            self.is_doubtful[place as usize] = false;
        }
        None
    }
}

fn doubt(doubtful: &mut BinaryHeap<Reverse<u32>>, is_doubtful: &mut [bool], place: u32) {
    if !std::mem::replace(&mut is_doubtful[place as usize], true) {
        doubtful.push(Reverse(place));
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
