//! The tokens of a run, and its luck.
//!
//! Most kinds only ever hold tokens that arrived together, and need no more than a count and that
//! step. The others are *listed*: their cohorts are in [`State::young`], where the scheduler's own
//! code finds them. A kind is listed when that code is to read it, and until it is empty. The clock
//! never changes, and is kept in both ways.

use petriplot_syntax::plot::Step;

use super::tables::Start;
use crate::net::{Cell, Id, Kind, Net};
use crate::step::luck::Upcoming;
use crate::step::{Cohort, Sampler, State, View};

/// In place of the step in which a kind's tokens arrived.
pub const LISTED: Step = Step::MIN;

#[derive(Clone)]
pub struct Marking<'a> {
    pub net: &'a Net,
    /// After the net's cells it has those of [`super::guards::Sums`], and one that stays 0.
    pub state: State,
    /// By kind, with one to spare. It means nothing for a kind that is empty, or whose age is never
    /// tested.
    pub born: Vec<Step>,
    /// While no kind has had more tokens than this, no container is overfull. Otherwise 0.
    pub most_tokens: i64,
    pub luck: Sampler,
    /// By will and then by chance.
    pub upcoming: Vec<Upcoming>,
    pub deadlines: Vec<(Step, u32)>,
}

impl<'a> Marking<'a> {
    pub fn new(net: &'a Net, state: State, luck: Sampler) -> Self {
        let upcoming = vec![Upcoming::UNDRAWN; net.wills.len() + net.chances.len()];
        let born = vec![0; net.kinds.len() + 1];
        Self { net, state, born, most_tokens: 0, luck, upcoming, deadlines: Vec::new() }
    }

    pub fn restart(&mut self, start: &Start, seed: u64) {
        self.state.clone_from(&start.state);
        start.born.iter().for_each(|&(kind, step)| self.born[kind] = step);
        self.most_tokens = start.most_tokens;
        self.luck.restart(seed);
        self.upcoming.fill(Upcoming::UNDRAWN);
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        View { net: self.net, state: &self.state }
    }

    #[inline]
    pub fn list(&mut self, kinds: impl IntoIterator<Item = Id<Kind>>) {
        for kind in kinds {
            let born = &mut self.born[kind.index()];
            if self.state.cells[kind.index()] > 0
                && *born != LISTED
                && add_cohorts(self.net, &mut self.state, kind, *born)
            {
                *born = LISTED;
            }
        }
    }

    /// The state with every kind listed.
    #[cold]
    pub fn whole_state(&self) -> State {
        let mut state = self.state.clone();
        for (kind, &born) in self.net.kinds.ids().zip(&self.born) {
            if state.cells[kind.index()] > 0 && born != LISTED {
                add_cohorts(self.net, &mut state, kind, born);
            }
        }
        state
    }
}

/// Those of a kind that is not listed, whose tokens are the last to have arrived. False for a kind
/// that is never listed.
fn add_cohorts(net: &Net, state: &mut State, kind: Id<Kind>, born: Step) -> bool {
    let Kind { arrivals: Some(arrivals), container: Some(_), has_drawn_waits, .. } =
        net.kinds[kind]
    else {
        return false;
    };
    let count = state.cells[kind.index()] as u32;
    let serial = (state.cells[arrivals] as u64).saturating_sub(count.into());
    let cohort = Cohort { kind, count, born, serial, run_out: 0 };
    let at = state.young.partition_point(|it| it.kind < kind);
    match has_drawn_waits && count > 1 {
        true => _ = state.young.splice(at..at, cohort.singly()),
        false => state.young.insert(at, cohort),
    }
    true
}

/// Takes the cohorts that need not be listed out of a state. Gives [`Marking::born`] for each kind
/// that has tokens.
pub fn separate(net: &Net, mut state: State) -> (State, Vec<(Cell, Step)>) {
    let mut born = Vec::new();
    for kind in net.kinds.ids() {
        if state.cells[kind.index()] == 0 || net.kinds[kind].arrivals.is_none() {
            continue;
        } else if net.kinds[kind].container.is_none() {
            born.push((kind.index(), 0));
            continue;
        }
        let range = state.young_range(kind);
        let cohorts: Vec<_> = state.young.drain(range.clone()).collect();
        let mut step = cohorts.first().map_or(LISTED, |first| first.born);
        // They need no list if listing them gives the same back.
        if step != LISTED {
            add_cohorts(net, &mut state, kind, step);
            let again = state.young_range(kind);
            if !state.young.drain(again).eq(cohorts.iter().copied()) {
                step = LISTED;
                state.young.splice(range.start..range.start, cohorts);
            }
        }
        born.push((kind.index(), step));
    }
    (state, born)
}
