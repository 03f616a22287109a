//! Cuts off a run that has no last step and makes no progress.
//!
//! The clock alone cannot tell: a story of weeks at one-second steps is millions of steps long, and
//! mostly idle. So what counts is the steps that are tried and not skipped, and whether they lead
//! anywhere.

use std::sync::Arc;

use petriplot_syntax::plot::{NEVER, Step};

use super::{Sampler, State};
use crate::net::{Cell, Condition, Net, Statement};

/// No run is cut off before it has tried so many steps without progress.
const PATIENCE: u64 = 10_000;
/// Every run is cut off once it has tried so many. That is eight weeks of seconds.
const MOST_TRIED: u64 = 5_000_000;
/// A run without progress is also given this many times the longest wait that it goes through.
const ROUNDS: Step = 100;
/// It is also given this many times the steps that its rarest chance or will takes on average.
const TRIES: f64 = 20.0;
/// Progress is looked for after every so many steps.
const STRIDE: u64 = 100;

/// The step before which no run is cut off.
pub fn earliest_cut(net: &Net) -> Step {
    if net.endings.is_empty() { 0 } else { 100_000 }
}

/// Watches one run for progress.
#[derive(Clone)]
pub(super) struct CutOff {
    /// The step that is not to be started.
    pub last_step: Step,
    pub tried: u64,
    /// None for a run that is never cut off.
    not_before: Option<Step>,
    next_look: u64,
    /// The steps tried, and the clock, at the last progress.
    progress: (u64, Step),
    /// The greatest age that has mattered since the last progress.
    longest_wait: Step,
    /// By tested cell, the least and the most that it has held. Empty before the first look.
    ranges: Vec<[i64; 2]>,
    measures: Option<Arc<Measures>>,
}

struct Measures {
    /// By tested cell, the value above which no test can tell.
    ceilings: Vec<i64>,
    patience: u64,
}

impl CutOff {
    pub fn none() -> Self {
        Self {
            last_step: NEVER,
            tried: 0,
            not_before: None,
            next_look: u64::MAX,
            progress: (0, 0),
            longest_wait: 0,
            ranges: Vec::new(),
            measures: None,
        }
    }

    pub fn set(&mut self, not_before: Step) {
        self.not_before = Some(not_before);
        self.restart();
    }

    pub fn restart(&mut self) {
        (self.last_step, self.tried) = (NEVER, 0);
        self.next_look = if self.not_before.is_some() { STRIDE } else { u64::MAX };
        self.ranges.clear();
    }

    /// To be called after each step.
    #[inline]
    pub fn count(&mut self, net: &Net, state: &State, luck: &mut Sampler) {
        if self.is_due_after(state.now) {
            self.look(net, state, luck);
        }
    }

    /// The same in two parts: this tells whether to [`Self::look`] at the state before that step.
    #[inline]
    pub fn is_due_after(&mut self, now: Step) -> bool {
        self.tried += 1;
        self.tried == self.next_look && {
            self.next_look += STRIDE;
            self.not_before.is_some_and(|step| now >= step)
        }
    }

    /// Checks for progress: a count or a variable outside the range that it has had, or a time that
    /// is still to come.
    #[cold]
    pub fn look(&mut self, net: &Net, state: &State, luck: &mut Sampler) {
        let measures = self.measures.get_or_insert_with(|| Measures::of(net, luck).into());
        let mut has_progressed = self.ranges.is_empty();
        self.ranges.resize(net.tested_cells, [i64::MAX, i64::MIN]);
        for ((range, &cell), &ceiling) in
            self.ranges.iter_mut().zip(&state.cells).zip(&measures.ceilings)
        {
            let value = cell.min(ceiling);
            has_progressed |= !(range[0]..=range[1]).contains(&value);
            *range = [range[0].min(value), range[1].max(value)];
        }
        for cohort in &state.young {
            let (age, is_clock) =
                (state.now - cohort.born, net.kinds[cohort.kind].container.is_none());
            if (is_clock || age > self.longest_wait) && !state.is_settled(net, cohort, luck) {
                has_progressed |= is_clock;
                self.longest_wait = age;
            }
        }
        if has_progressed {
            (self.progress, self.longest_wait) = ((self.tried, state.now), 0);
        }
        let (tried, step) = self.progress;
        let goes_round = self.tried - tried >= measures.patience
            && state.now - step >= ROUNDS.saturating_mul(self.longest_wait);
        if goes_round || self.tried >= MOST_TRIED {
            self.last_step = state.now;
        }
    }
}

impl Measures {
    fn of(net: &Net, luck: &Sampler) -> Self {
        let mut ceilings = vec![0; net.tested_cells];
        let mut raise = |cell: Cell, to: i64| ceilings[cell] = ceilings[cell].max(to);
        net.each_test(|test| match &test.condition {
            Condition::Has(pattern) => {
                pattern.cells().for_each(|it| raise(it, pattern.count.into()))
            }
            &Condition::Fired { cell, times, .. } => raise(cell, times.into()),
            Condition::If(test) => test.each_variable(&mut |&cell| raise(cell, i64::MAX)),
            Condition::Will(_)
            | Condition::Chance(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => {}
        });
        for rule in net.rules.iter() {
            for pattern in rule.takes.iter().map(|take| &take.pattern) {
                pattern.cells().for_each(|cell| raise(cell, pattern.count.into()));
            }
            if let (Some(cell), Some(times)) = (rule.fired, rule.times) {
                raise(cell, times.into());
            }
            rule.each_statement(|statement| {
                if let Statement::When { test, .. } | Statement::Require { test, .. } = statement {
                    test.each_variable(&mut |&cell| raise(cell, i64::MAX));
                }
            });
        }
        let wants = luck.habits.iter().flat_map(|habits| habits.wants.iter().flatten());
        let odds = net.chances.iter().map(|chance| chance.p).chain(wants.map(|want| want.p));
        // What would hardly come up within any run is not waited for.
        let rarest = odds.filter(|p| p * MOST_TRIED as f64 >= 1.0).fold(1.0, f64::min);
        Self { ceilings, patience: PATIENCE.max((TRIES / rarest) as u64) }
    }
}
