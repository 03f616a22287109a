//! The variables over time: when they are read, and how often each value came up.

use std::collections::BTreeMap;

use petriplot_engine::net::{Cell, Does, Net, Variable};
use petriplot_syntax::plot::{Clock, Step};
use serde::{Deserialize, Serialize};

use super::{Tally, Times};

/// Unless the interval is given, it is a round one that makes no more readings than this.
const USUAL_READINGS: Step = 32;
const MAX_READINGS: Step = 1000;
/// The readings go on until so many percent of the runs are over.
const PERCENT_OVER: u64 = 95;
/// Values are kept to this many leading bits: exactly up to 2,047, and then to a thousandth.
const BITS: u32 = 11;

/// Which variables are read, and before which steps. They are read at the end of a run too.
#[derive(Clone, Default)]
pub struct Readings {
    pub cells: Vec<Cell>,
    pub steps: Vec<Step>,
}

/// Those that the author declared.
pub fn shown_variables(net: &Net) -> impl Iterator<Item = &Variable> {
    let denials = net.drama.moves.iter().filter(|it| matches!(it.does, Does::Deny { .. }));
    let denied: Vec<_> = denials.flat_map(|it| &net.rules[it.rule].writes).collect();
    net.variables
        .iter()
        .filter(move |it| !denied.contains(&&it.cell) && !it.origin.name.contains('~'))
}

/// How long most of these runs last. Those that were cut off count only if all were.
pub fn horizon(tally: &Tally) -> Step {
    let (mut over, (cut_off, others)) = (Times::default(), tally.closes.split_last().unzip());
    others.into_iter().flatten().for_each(|closes| over.add(&closes.times));
    over.percentile(PERCENT_OVER).or_else(|| cut_off?.times.percentile(50)).unwrap_or(0)
}

/// From step 0 to the `horizon`, `every` so many steps. `clock` is None where steps are only counted.
pub fn reading_steps(
    horizon: Step,
    every: Option<Step>,
    clock: Option<Clock>,
) -> Result<Vec<Step>, String> {
    const SECONDS: [i64; 17] =
        [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];
    let counts = || (0..12).flat_map(|power| [1, 2, 5].map(|it| it * 10_i64.pow(power)));
    let lengths = SECONDS.into_iter().chain(counts().map(|days| days * 86_400)).take(40);
    let in_steps = |seconds: i64| {
        let step = clock?.step;
        (seconds * 1000 % step == 0).then_some(seconds * 1000 / step)
    };
    let is_enough = |interval: &Step| horizon / interval < USUAL_READINGS;
    let counted = counts().find(is_enough).unwrap_or(horizon);
    let timed = lengths.filter_map(in_steps).find(is_enough).filter(|&it| it <= 3 * counted);
    let interval = every.or(timed).unwrap_or(counted);
    match horizon / interval + 1 {
        count @ ..=MAX_READINGS => Ok((0..count).map(|nth| nth * interval).collect()),
        count => Err(format!("--every: that makes {count} readings; the most is {MAX_READINGS}")),
    }
}

/// In how many runs a variable had each value. Adding two gives what one would have counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Values(BTreeMap<i64, u64>);

impl Values {
    #[inline]
    pub(super) fn count(&mut self, value: i64) {
        let shift = (value.unsigned_abs() >> BITS).checked_ilog2().map_or(0, |bits| bits + 1);
        *self.0.entry(value / (1 << shift) * (1 << shift)).or_default() += 1;
    }

    pub(super) fn add(&mut self, other: &Self) {
        other.each().for_each(|(value, count)| *self.0.entry(value).or_default() += count);
    }

    /// Each value with its count, the least first.
    pub fn each(&self) -> impl Iterator<Item = (i64, u64)> {
        self.0.iter().map(|(&value, &count)| (value, count))
    }

    pub fn total(&self) -> u64 {
        self.0.values().fold(0, |sum, &count| sum.saturating_add(count))
    }

    /// The least value that so many percent do not exceed. None if nothing was counted.
    pub fn percentile(&self, percent: u64) -> Option<i64> {
        let (wanted, mut so_far) = ((self.total() * percent).div_ceil(100), 0);
        let reached = self.each().find(|&(_, count)| {
            so_far += count;
            so_far >= wanted
        });
        reached.map(|(value, _)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readings_come_at_round_times() {
        let interval = |horizon, step| {
            reading_steps(horizon, None, Some(Clock { start: 0, step })).unwrap()[1]
        };
        assert_eq!(interval(170, 60_000), 10);
        assert_eq!(interval(28 * 144, 600_000), 144);
        assert_eq!(interval(90, 86_400_000), 5);
        assert_eq!(interval(100, 7_000), 5);
        assert_eq!(reading_steps(0, None, None), Ok(vec![0]));
        assert!(reading_steps(5000, Some(1), None).is_err());
    }

    #[test]
    fn values_are_exact_when_small_and_within_a_thousandth_when_large() {
        for value in [0, -2047, 2047, 2049, -1_000_003, i64::MAX, i64::MIN] {
            let mut values = Values::default();
            values.count(value);
            let error = values.percentile(50).unwrap().abs_diff(value);
            assert!(
                error <= value.unsigned_abs() / 1024 && (error == 0 || value.unsigned_abs() > 2047)
            );
        }
    }
}
