//! Finds the first event out of sequence in a game's log.
//!
//! With a seed, the log is replayed through the guard. With none, it is in sequence if any luck
//! allows it: a few seeds are tried, and then a search follows every way that luck can go.

mod log;
#[cfg(test)]
mod properties;
mod replay;
mod search;
mod times;
mod tries;

use std::collections::BTreeSet;

pub use self::log::{Entry, Fields, LogFormat, read};
pub use self::replay::replay;
use self::search::{LogResult, LogSearch, Width};
pub use self::times::TimeReader;
use petriplot_engine::net::{Condition, Net};
use petriplot_engine::{Plot, StoryError};
use petriplot_syntax::plot::{Resolve, Step};

use crate::explore::{Budget, Limit};

/// A replay is far cheaper than a search, and most logs fit one of the first seeds.
const SEEDS: u64 = 16;

/// An event or an answer from the log. One with no step gets the next step to itself.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub event: &'a str,
    pub step: Option<Step>,
}

#[derive(Debug)]
pub enum Verdict {
    InSequence(Outlook),
    Breach(Breach),
    /// A limit was met. It has the latest breach under the luck that was tried.
    Unknown(Limit, Option<Breach>),
}

/// An event that came out of sequence.
#[derive(Debug)]
pub struct Breach {
    /// Its place among the calls, from 0.
    pub index: usize,
    /// What could have come instead.
    pub legal: BTreeSet<String>,
}

/// How the story may stand after the last call.
#[derive(Debug, Default, PartialEq)]
pub struct Outlook {
    /// The legal events or, while the story asks, the answers.
    pub legal: BTreeSet<String>,
    /// The endings that it may have come to, with `None` if it may go on.
    pub endings: BTreeSet<Option<String>>,
    /// Whether either depends on luck.
    pub varies: bool,
}

impl Outlook {
    fn new(legal: BTreeSet<String>, ending: Option<&str>) -> Self {
        Self { legal, endings: [ending.map(str::to_owned)].into(), varies: false }
    }

    fn or(mut self, other: Self) -> Self {
        self.varies |= self != other;
        self.legal.extend(other.legal);
        self.endings.extend(other.endings);
        self
    }

    /// The ending, if it is certain.
    pub fn ending(&self) -> Option<&str> {
        self.endings.first().filter(|_| self.endings.len() == 1)?.as_deref()
    }
}

/// Whether it is an event, or an answer to an `ask`.
pub fn is_known(plot: &Plot, name: &str) -> bool {
    let net = &plot.net;
    let asks = net.conflicts.iter().filter(|conflict| conflict.resolve == Resolve::Ask);
    plot.find_event(name).is_some()
        || asks.flat_map(|it| &it.between).any(|&rule| net.rules[rule].origin.name == name)
}

/// Whether any luck allows the calls. The outlook is filled in only if that is cheap.
pub fn audit(plot: &Plot, calls: &[Call], budget: &mut Budget) -> Result<Verdict, StoryError> {
    let search =
        |width, budget: &mut Budget| LogSearch::new(&plot.net, calls, 0).run(width, budget);
    let mut seeds = (0..SEEDS).take_while(|&seed| seed == 0 || budget.look().is_ok());
    let mut latest: Option<Breach> = None;
    let fitting = seeds.find_map(|seed| match replay(plot, seed, calls, 0) {
        Ok(Verdict::InSequence(outlook)) => Some(outlook),
        Ok(Verdict::Breach(breach)) => {
            latest = latest.take().into_iter().chain([breach]).max_by_key(|it| it.index);
            None
        }
        _ => None,
    });
    if let Some(outlook) = fitting {
        // One seed's ending is the story's only if no other luck fits the log and ends otherwise.
        let mut budget = budget.ration(1_000_000 + 10 * calls.len() as u64, budget.memory());
        let found = outlook.ending().and_then(|_| search(Width::AtMost(64), &mut budget).ok());
        let outlook = found.filter(|found| !found.is_partial).and_then(|found| found.outlook);
        return Ok(Verdict::InSequence(outlook.unwrap_or_default()));
    }
    let found = match search(Width::Sample(1024), budget) {
        Ok(LogResult { is_partial: true, outlook: Some(_), .. }) => {
            return Ok(Verdict::InSequence(Outlook::default()));
        }
        Ok(LogResult { is_partial: true, breach, .. }) => {
            latest = latest.into_iter().chain(breach).max_by_key(|it| it.index);
            search(Width::All, budget)
        }
        found => found,
    };
    match found {
        Err(limit) => Ok(Verdict::Unknown(limit, latest)),
        found => verdict(&plot.net, found),
    }
}

/// A question comes in the middle of a step, so a log may give its answer that step's time. This
/// moves such answers to just after the step, unless an event that follows still needs it.
pub fn defer_answers(plot: &Plot, calls: &mut [Call]) {
    let mut next_event = None;
    for call in calls.iter_mut().rev() {
        if plot.find_event(call.event).is_some() {
            next_event = Some(call.step);
        } else if next_event.is_none_or(|next| next > call.step) {
            call.step = call.step.map(|step| step + 1);
        }
    }
}

/// What any luck allows after the calls, once time has passed until the step `until` is the next.
pub fn legal(
    plot: &Plot,
    calls: &[Call],
    until: Step,
    budget: &mut Budget,
) -> Result<Verdict, StoryError> {
    verdict(&plot.net, LogSearch::new(&plot.net, calls, until).run(Width::All, budget))
}

/// The verdict of a search that left out no state.
fn verdict(net: &Net, found: Result<LogResult, Limit>) -> Result<Verdict, StoryError> {
    match found {
        Ok(LogResult { outlook: Some(outlook), .. }) => Ok(Verdict::InSequence(outlook)),
        Ok(LogResult { halt: Some(halt), .. }) => Err(StoryError::Stopped(halt.error(net))),
        Ok(LogResult { breach, .. }) => {
            Ok(Verdict::Breach(breach.expect("all luck ends in an outlook, a halt or a breach")))
        }
        Err(limit) => Ok(Verdict::Unknown(limit, None)),
    }
}

/// Whether a legal call of the event can come to nothing by bad luck.
fn is_chancy(net: &Net, event: &str) -> bool {
    let (will, mut is_chancy) = (net.wills.find(event), false);
    let rules = net.rules.iter().filter(|rule| will.is_some_and(|it| rule.spends.contains(&it)));
    for test in rules.flat_map(|rule| &rule.open_tests) {
        test.walk(&mut |test, _| is_chancy |= matches!(test.condition, Condition::Chance(_)));
    }
    is_chancy
}
