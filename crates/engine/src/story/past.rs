//! Keeps for saves what a run forgets because no test asks for it, though a patched plot may: how
//! often each rule has fired, and when each settled token arrived.

use std::collections::VecDeque;
use std::ops::Range;

use petriplot_syntax::plot::Step;

use super::save::started_by;
use crate::net::{Id, Kind, Named, Net};
use crate::step::{Cohort, Outcome, State};

/// The most arrival steps kept for one kind. Past that, the two oldest batches are merged.
const MAX_BATCHES: usize = 64;

#[derive(Clone)]
pub struct Past {
    /// By rule.
    pub fired: Vec<u64>,
    /// By rule: how many of those were before its episode was last started again.
    pub earlier: Vec<u64>,
    /// By kind, oldest first: the step in which they came, and how many. A take cannot tell
    /// settled tokens apart, so the oldest are held to go first.
    pub settled: Vec<VecDeque<(Step, u32)>>,
    /// The young tokens at the last call of [`Self::note`].
    pub young: Vec<Cohort>,
}

impl Past {
    /// For the plot's initial state.
    pub fn new(net: &Net) -> Self {
        let mut past = Self::empty(net);
        for put in net.initial.iter().filter(|put| net.kinds[put.kind].arrivals.is_none()) {
            past.add(put.kind, 0, put.count);
        }
        past
    }

    pub fn empty(net: &Net) -> Self {
        let settled = vec![VecDeque::new(); net.kinds.len()];
        let fired = vec![0; net.rules.len()];
        Self { earlier: fired.clone(), fired, settled, young: Vec::new() }
    }

    /// `outcome`, in `step`, has led to `state`.
    pub fn note(&mut self, net: &Net, state: &State, outcome: &Outcome, step: Step) {
        for &rule in &outcome.fired {
            self.fired[rule.index()] += 1;
            if let Some(episode) = started_by(&net.rules[rule])
                && self.fired[rule.index()] > 1
            {
                self.note_restart(net, episode);
            }
        }
        for put in outcome.arrived.iter().filter(|put| net.kinds[put.kind].arrivals.is_none()) {
            self.add(put.kind, step, put.count);
        }
        let mut touched: Vec<Id<Kind>> = outcome.taken.iter().map(|taken| taken.kind).collect();
        touched.extend(outcome.arrived.iter().map(|put| put.kind).chain(outcome.cleared.clone()));
        if self.young != state.young {
            self.note_settling(state, outcome, &mut touched);
        }
        touched.sort_unstable();
        touched.dedup();
        touched.into_iter().for_each(|kind| self.balance(state, kind, step));
    }

    #[cold]
    fn note_restart(&mut self, net: &Net, episode: &str) {
        let space = format!("{episode}.");
        for (id, _) in net.rules.entries().filter(|(_, rule)| rule.name().starts_with(&space)) {
            self.earlier[id.index()] = self.fired[id.index()];
        }
    }

    /// A token that was young, and is neither young nor taken, has settled.
    fn note_settling(&mut self, state: &State, outcome: &Outcome, touched: &mut Vec<Id<Kind>>) {
        let taken = outcome.taken.iter().filter_map(|it| Some((it.kind, it.serial?, it.count)));
        let young = state.young.iter().map(|it| (it.kind, it.serial, it.count));
        let mut accounted: Vec<_> = taken.chain(young).collect();
        accounted.sort_unstable();
        for cohort in std::mem::replace(&mut self.young, state.young.clone()) {
            let Range { start, end } = cohort.serials();
            let at = |serial| accounted.partition_point(|it| (it.0, it.1) < (cohort.kind, serial));
            let known: u32 = accounted[at(start)..at(end)].iter().map(|it| it.2).sum();
            if known < cohort.count {
                self.add(cohort.kind, cohort.born, cohort.count - known);
                touched.push(cohort.kind);
            }
        }
    }

    pub fn add(&mut self, kind: Id<Kind>, born: Step, count: u32) {
        let batches = &mut self.settled[kind.index()];
        let at = batches.partition_point(|&(it, _)| it < born);
        match batches.get_mut(at) {
            Some((it, total)) if *it == born => *total = total.saturating_add(count),
            _ => batches.insert(at, (born, count)),
        }
    }

    /// Makes the batches of `kind` add up to its settled tokens.
    fn balance(&mut self, state: &State, kind: Id<Kind>, step: Step) {
        let young: i64 = state.young_of(kind).iter().map(|it| i64::from(it.count)).sum();
        let batches = &mut self.settled[kind.index()];
        let listed: i64 = batches.iter().map(|&(_, count)| i64::from(count)).sum();
        let mut excess = listed + young - state.cells[kind.index()];
        while let Some((_, count)) = batches.front_mut().filter(|_| excess > 0) {
            let gone = excess.min((*count).into());
            (*count, excess) = (*count - gone as u32, excess - gone);
            if *count == 0 {
                batches.pop_front();
            }
        }
        while batches.len() > MAX_BATCHES {
            batches[1].1 += batches[0].1;
            batches.pop_front();
        }
        if excess < 0 {
            // They settled in the step in which they came.
            self.add(kind, step, -excess as u32);
        }
    }
}
