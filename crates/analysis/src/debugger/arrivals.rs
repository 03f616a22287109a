//! When each token arrived. The engine forgets that once no test can tell, but an author wants it.

use std::collections::VecDeque;

use petriplot_engine::net::{Id, Kind, Net};
use petriplot_engine::step::{Outcome, State, Taken};
use petriplot_syntax::plot::Step;

/// Past so many of one kind, new batches count as old as the one before.
const MAX_BATCHES: usize = 4096;

#[derive(Clone)]
pub struct Arrivals {
    accounts: Vec<Account>,
}

#[derive(Clone, Default)]
struct Account {
    /// Oldest first.
    batches: VecDeque<ArrivalGroup>,
    held: i64,
    arrivals: u64,
}

#[derive(Clone, Copy)]
struct ArrivalGroup {
    born: Step,
    count: i64,
    first_serial: u64,
}

impl Arrivals {
    pub(super) fn new(net: &Net, state: &State) -> Self {
        let account = |(id, kind): (Id<Kind>, &Kind)| {
            let mut account = Account::default();
            account.arrive(0, state.cells[id.index()]);
            account.arrivals = kind.arrivals.map_or(0, |cell| state.cells[cell] as u64);
            account
        };
        Self { accounts: net.kinds.entries().map(account).collect() }
    }

    /// `state` is the one after the step.
    pub(super) fn note(&mut self, outcome: &Outcome, state: &State) {
        for put in &outcome.arrived {
            self.accounts[put.kind.index()].arrive(state.now - 1, put.count.into());
        }
        for &Taken { kind, serial, count, .. } in &outcome.taken {
            if let Some(serial) = serial {
                self.accounts[kind.index()].take(serial, count.into());
            }
        }
        for &kind in outcome.taken.iter().map(|taken| &taken.kind).chain(&outcome.cleared) {
            self.accounts[kind.index()].shed(kind, state);
        }
    }

    /// When the oldest and the youngest token of the kind arrived.
    pub fn births(&self, kind: Id<Kind>) -> Option<(Step, Step)> {
        let batches = &self.accounts[kind.index()].batches;
        Some((batches.front()?.born, batches.back()?.born))
    }
}

impl Account {
    fn arrive(&mut self, born: Step, count: i64) {
        let is_full = self.batches.len() >= MAX_BATCHES;
        match self.batches.back_mut() {
            Some(last) if last.born == born => last.count += count,
            _ if count == 0 => {}
            _ => {
                if let Some(last) = is_full.then(|| self.batches.pop_back()).flatten() {
                    self.batches[MAX_BATCHES - 2].count += last.count;
                }
                self.batches.push_back(ArrivalGroup { born, count, first_serial: self.arrivals });
            }
        }
        self.held += count;
        self.arrivals += count as u64;
    }

    fn take(&mut self, serial: u64, count: i64) {
        let at = self.batches.partition_point(|it| it.first_serial <= serial).saturating_sub(1);
        self.remove(at, count);
    }

    /// Tokens that the engine no longer tells apart go oldest first.
    fn shed(&mut self, kind: Id<Kind>, state: &State) {
        let (young, mut at) = (state.young_of(kind), 0);
        while let (Some(&batch), over @ 1..) =
            (self.batches.get(at), self.held - state.cells[kind.index()])
        {
            let of_batch = young[young.partition_point(|it| it.born < batch.born)..].iter();
            let staying: i64 =
                of_batch.take_while(|it| it.born == batch.born).map(|it| i64::from(it.count)).sum();
            let going = over.min(batch.count - staying).max(0);
            self.remove(at, going);
            at += usize::from(going < batch.count);
        }
    }

    fn remove(&mut self, at: usize, count: i64) {
        let Some(batch) = self.batches.get_mut(at) else { return };
        let count = count.min(batch.count);
        (batch.count, self.held) = (batch.count - count, self.held - count);
        if batch.count == 0 {
            self.batches.remove(at);
        }
    }
}
