//! The state between two steps: the marking, the tokens' ages, the variables and the firing counts.

use std::ops::Range;

use petriplot_syntax::plot::Step;

use super::Draws;
use crate::net::{Id, Kind, Net, Put, Wait, Watch};

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The step that comes next.
    pub now: Step,
    /// See [`Net::cells`]. A kind's cell counts all its tokens, young or not.
    pub cells: Vec<i64>,
    /// The tokens whose age may still matter, by kind and then oldest first. The others are
    /// *settled*: they pass every age test, and are only counted.
    pub young: Vec<Cohort>,
}

/// Tokens of one kind that arrived in the same step, and whose waits have gone the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cohort {
    pub kind: Id<Kind>,
    pub count: u32,
    pub born: Step,
    /// The tokens of a kind are numbered as they arrive, and this is the first one's number.
    pub serial: u64,
    /// The drawn waits that have run out. A sampled run leaves this 0 and knows from its seed.
    pub run_out: u64,
}

impl Cohort {
    pub fn serials(&self) -> Range<u64> {
        self.serial..self.serial + u64::from(self.count)
    }

    pub(super) fn singly(self) -> impl Iterator<Item = Self> {
        self.serials().map(move |serial| Self { count: 1, serial, ..self })
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self { now: self.now, cells: self.cells.clone(), young: self.young.clone() }
    }

    // The derived one would allocate.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.now = source.now;
        self.cells.clone_from(&source.cells);
        self.young.clone_from(&source.young);
    }
}

impl State {
    /// The state as the plot declares it, or as its save has it. A story starts from its
    /// [`super::Opening`].
    pub fn declared(net: &Net) -> Self {
        if let Some(resumed) = &net.resumed {
            return resumed.state.clone();
        }
        let mut state = Self { cells: vec![0; net.cells], ..Self::default() };
        for variable in net.variables.iter() {
            state.cells[variable.cell] = variable.initial;
        }
        for &put in &net.initial {
            state.arrive(net, put, false);
        }
        state
    }

    /// The same state with each token that draws its own waits in a cohort of its own.
    pub fn singly(mut self, net: &Net) -> Self {
        for cohort in std::mem::take(&mut self.young) {
            match net.kinds[cohort.kind].has_drawn_waits {
                true => self.young.extend(cohort.singly()),
                false => self.young.push(cohort),
            }
        }
        self
    }

    /// Where the young tokens of `kind` are.
    #[inline]
    pub fn young_range(&self, kind: Id<Kind>) -> Range<usize> {
        let start = self.young.partition_point(|cohort| cohort.kind < kind);
        start..start + self.young[start..].iter().take_while(|cohort| cohort.kind == kind).count()
    }

    #[inline]
    pub fn young_of(&self, kind: Id<Kind>) -> &[Cohort] {
        &self.young[self.young_range(kind)]
    }

    /// Adds tokens that arrive now. Tokens that will each draw their own waits come `singly`.
    #[inline]
    pub fn arrive(&mut self, net: &Net, Put { kind, count }: Put, singly: bool) {
        self.cells[kind.index()] += i64::from(count);
        let Some(arrivals) = net.kinds[kind].arrivals else { return };
        let serial = self.cells[arrivals] as u64;
        self.cells[arrivals] += i64::from(count);
        let cohort = Cohort { kind, count, born: self.now, serial, run_out: 0 };
        let at = self.young.partition_point(|cohort| cohort.kind <= kind);
        if singly && count > 1 && net.kinds[kind].has_drawn_waits {
            self.young.splice(at..at, cohort.singly());
        } else if let Some(last) = self.young[..at].last_mut()
            && singly
            && !net.kinds[kind].has_drawn_waits
            && (last.kind, last.born, last.serials().end) == (kind, self.now, serial)
        {
            // So the draws that pick among them do not depend on how they came.
            last.count += count;
        } else {
            self.young.insert(at, cohort);
        }
    }

    /// Whether the rule that `wait` belongs to is used up.
    pub fn has_lapsed(&self, wait: &Wait) -> bool {
        wait.lapses.is_some_and(|(cell, times)| self.cells[cell] >= times.into())
    }

    /// Whether `cohort` passes, now and for ever, every age test that can still be asked.
    #[inline]
    pub fn is_settled(&self, net: &Net, cohort: &Cohort, draws: &mut impl Draws) -> bool {
        let (kind, age) = (&net.kinds[cohort.kind], self.now - cohort.born);
        let mut is_over = |&watch: &Watch| {
            let wait = &net.waits[watch.wait];
            age >= wait.law.longest
                || self.has_lapsed(wait)
                || (age >= wait.law.shortest
                    && !wait.redraw
                    && draws.has_run_out(net, watch, cohort, self.now))
        };
        age >= kind.tested_age && kind.watches.iter().all(&mut is_over)
    }

    /// Forgets the age of those tokens of `kind` that are settled.
    pub fn settle(&mut self, net: &Net, kind: Id<Kind>, draws: &mut impl Draws) {
        let range = self.young_range(kind);
        let mut kept = range.start;
        for index in range.clone() {
            if !self.is_settled(net, &self.young[index], draws) {
                self.young[kept] = self.young[index];
                kept += 1;
            }
        }
        self.young.drain(kept..range.end);
    }
}
