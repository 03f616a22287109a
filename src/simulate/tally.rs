//! What is counted. All of it is whole numbers, so the order of the runs leaves no trace.

use serde::{Deserialize, Serialize};

use super::{Playthrough, Share, Subject, Times};
use crate::net::Net;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    pub played: u64,
    /// Those that met the conditions. All the rest is counted in them alone.
    pub runs: u64,
    pub firings: u64,
    /// By [`super::Close::index`].
    pub closes: Vec<Closes>,
    /// By rule, when it first fired in a run.
    pub actions: Vec<Times>,
}

/// The runs that came to one end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Closes {
    pub times: Times,
    /// The number of the first of them.
    pub first_run: Option<u64>,
}

impl Closes {
    fn note_run(&mut self, number: u64) {
        self.first_run = Some(self.first_run.map_or(number, |first| first.min(number)));
    }
}

impl Tally {
    pub(super) fn new(net: &Net) -> Self {
        let closes = vec![Closes::default(); net.endings.len() + 2];
        let actions = vec![Times::default(); net.rules.len()];
        Self { played: 0, runs: 0, firings: 0, closes, actions }
    }

    #[inline]
    pub(super) fn count(&mut self, run: &Playthrough) {
        self.runs += 1;
        self.firings += run.fired.firings;
        let closes = &mut self.closes[run.close.index(run.net.endings.len())];
        closes.times.count(run.steps);
        closes.note_run(run.number);
        for &rule in &run.fired.rules {
            self.actions[rule.index()].count(run.first_firing(rule).unwrap_or(0));
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.played += other.played;
        self.runs += other.runs;
        self.firings = self.firings.saturating_add(other.firings);
        for (ours, theirs) in self.closes.iter_mut().zip(&other.closes) {
            ours.times.add(&theirs.times);
            theirs.first_run.into_iter().for_each(|number| ours.note_run(number));
        }
        self.actions.iter_mut().zip(&other.actions).for_each(|(ours, theirs)| ours.add(theirs));
    }

    pub fn share_of(&self, times: &Times) -> Share {
        Share { count: times.total(), runs: self.runs }
    }

    pub fn share(&self, subject: Subject) -> Share {
        let endings = self.closes.len() - 2;
        match subject {
            Subject::Close(close) => self.share_of(&self.closes[close.index(endings)].times),
            Subject::Action(rule) => self.share_of(&self.actions[rule.index()]),
            Subject::Unfinished => {
                let count = self.closes[endings..].iter().map(|it| it.times.total()).sum();
                Share { count, runs: self.runs }
            }
        }
    }

    /// The widest margin of an ending's share.
    pub fn margin(&self) -> f64 {
        self.closes.iter().map(|it| self.share_of(&it.times).margin()).fold(0.0, f64::max)
    }

    /// Whether it can have come from counting. For one that was read.
    pub(super) fn is_sound(&self) -> bool {
        let closes = || self.closes.iter().map(|closes| &closes.times);
        self.runs <= self.played
            && closes().chain(&self.actions).all(|times| times.is_sound(self.runs))
            && closes().map(|times| u128::from(times.total())).sum::<u128>() == self.runs.into()
    }
}
