//! What is counted. All of it is whole numbers, so the order of the runs leaves no trace.

use petriplot_engine::net::Net;
use serde::{Deserialize, Serialize};

use super::{Close, Playthrough, Share, Subject, Times, Values};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    pub played: u64,
    /// Those that met the conditions. All the rest is counted in them alone.
    pub runs: u64,
    /// Those that were cut off before it was known whether they meet the conditions.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub undecided: u64,
    pub firings: u64,
    /// By [`super::Close::index`].
    pub closes: Vec<Closes>,
    /// By rule, when it first fired in a run.
    pub actions: Vec<Times>,
    /// Reading by reading and then at the end, and within each by variable.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Values>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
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
        Self { played: 0, runs: 0, undecided: 0, firings: 0, closes, actions, values: Vec::new() }
    }

    #[inline]
    pub(super) fn count(&mut self, run: &Playthrough) {
        self.runs += 1;
        self.firings += run.firings().count;
        let closes = &mut self.closes[run.close.index(run.net.endings.len())];
        closes.times.count(run.steps);
        closes.note_run(run.number);
        for &rule in run.firings().rules() {
            self.actions[rule.index()].count(run.first_firing(rule).unwrap_or(0));
        }
        let (on_the_way, at_end) = run.values();
        self.values.iter_mut().zip(on_the_way).for_each(|(values, &value)| values.count(value));
        self.values
            .iter_mut()
            .rev()
            .zip(at_end.iter().rev())
            .for_each(|(it, &value)| it.count(value));
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.played += other.played;
        self.runs += other.runs;
        self.undecided += other.undecided;
        self.firings = self.firings.saturating_add(other.firings);
        for (ours, theirs) in self.closes.iter_mut().zip(&other.closes) {
            ours.times.add(&theirs.times);
            theirs.first_run.into_iter().for_each(|number| ours.note_run(number));
        }
        self.actions.iter_mut().zip(&other.actions).for_each(|(ours, theirs)| ours.add(theirs));
        self.values.iter_mut().zip(&other.values).for_each(|(ours, theirs)| ours.add(theirs));
    }

    /// Of the runs that are counted, those that were cut off.
    fn out_of_steps(&self) -> u64 {
        self.closes.last().map_or(0, |closes| closes.times.total())
    }

    /// The runs that were cut off, and count or might have counted.
    pub fn cut_off(&self) -> u64 {
        self.out_of_steps() + self.undecided
    }

    pub fn share(&self, subject: Subject) -> Share {
        let (endings, cut_off) = (self.closes.len() - 2, self.out_of_steps());
        let (count, open) = match subject {
            Subject::Close(Close::OutOfSteps) => (cut_off, 0),
            Subject::Unfinished => (self.closes[endings].times.total() + cut_off, 0),
            Subject::Close(close) => (self.closes[close.index(endings)].times.total(), cut_off),
            Subject::Action(rule) => (self.actions[rule.index()].total(), cut_off),
        };
        let Self { runs, undecided, .. } = *self;
        Share { count, runs, open: open.min(runs - count), undecided }
    }

    /// The widest margin of an ending's share.
    pub fn margin(&self) -> f64 {
        let margins = Close::all(self.closes.len() - 2).map(|it| self.share(Subject::Close(it)));
        margins.map(Share::margin).fold(0.0, f64::max)
    }

    /// Why the margin is wider than `precision`, after all the runs that were played towards it.
    pub fn shortfall(&self, precision: f64) -> Option<&'static str> {
        let cause = if self.cut_off() > 0 { "runs were cut off" } else { "no run met --given" };
        (self.margin() > precision).then_some(cause)
    }

    /// The part of the margin that more runs would shrink.
    pub(super) fn noise(&self) -> f64 {
        let shares = self.closes.iter().map(|it| Share::new(it.times.total(), self.runs));
        shares.map(Share::margin).fold(0.0, f64::max)
    }

    /// The least that the rest of it may be.
    pub(super) fn least_doubt(&self) -> f64 {
        Share::new(self.cut_off(), self.runs + self.undecided).interval()[0]
    }

    /// Whether it can have come from counting. For one that was read.
    pub(super) fn is_sound(&self) -> bool {
        let closes = || self.closes.iter().map(|closes| &closes.times);
        self.runs.checked_add(self.undecided).is_some_and(|runs| runs <= self.played)
            && closes().chain(&self.actions).all(|times| times.is_sound(self.runs))
            && self.values.iter().all(|values| values.total() <= self.runs)
            && closes().map(|times| u128::from(times.total())).sum::<u128>() == self.runs.into()
    }
}
