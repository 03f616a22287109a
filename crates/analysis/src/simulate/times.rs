//! When something happened, over any number of runs in bounded memory.

use petriplot_syntax::plot::{MAX_STEPS, Step};
use serde::{Deserialize, Serialize};

/// Steps are kept to this many leading bits: exactly up to 2,047, and then to a thousandth.
const BITS: u32 = 11;

/// Counts by step. Adding two gives what one would have counted, in whatever order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Times {
    earliest: u32,
    latest: u32,
    /// By bucket, from that of the earliest to that of the latest.
    counts: Vec<u64>,
}

/// So many runs in each of some stretches of equal length.
pub struct Histogram {
    pub from: Step,
    pub width: Step,
    pub counts: Vec<u64>,
}

#[inline]
fn bucket(step: u32) -> usize {
    let shift = (step >> BITS).checked_ilog2().map_or(0, |bits| bits + 1);
    ((shift << (BITS - 1)) + (step >> shift)) as usize
}

fn first_step(bucket: usize) -> Step {
    let shift = (bucket >> (BITS - 1)).saturating_sub(1);
    ((bucket - (shift << (BITS - 1))) as Step) << shift
}

impl Default for Times {
    fn default() -> Self {
        Self { earliest: u32::MAX, latest: 0, counts: Vec::new() }
    }
}

impl Times {
    #[inline]
    pub fn count(&mut self, step: Step) {
        // So far each step has a bucket to itself.
        let early = (step - Step::from(self.earliest)) as usize;
        if let Some(count) = self.counts.get_mut(early).filter(|_| self.latest >> BITS == 0) {
            return *count += 1;
        }
        let step = step.min(MAX_STEPS) as u32;
        if step < self.earliest || step > self.latest {
            self.widen(step);
        }
        self.counts[bucket(step) - bucket(self.earliest)] += 1;
    }

    #[cold]
    fn widen(&mut self, step: u32) {
        if !self.counts.is_empty() {
            let more = bucket(self.earliest).saturating_sub(bucket(step));
            self.counts.splice(..0, std::iter::repeat_n(0, more));
        }
        (self.earliest, self.latest) = (self.earliest.min(step), self.latest.max(step));
        self.counts.resize(bucket(self.latest) - bucket(self.earliest) + 1, 0);
    }

    pub fn add(&mut self, other: &Self) {
        if !other.counts.is_empty() {
            self.widen(other.earliest);
            self.widen(other.latest);
            let ours = &mut self.counts[bucket(other.earliest) - bucket(self.earliest)..];
            ours.iter_mut().zip(&other.counts).for_each(|(ours, theirs)| *ours += theirs);
        }
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The earliest and the latest, both exact. None if nothing was counted.
    pub fn span(&self) -> Option<[Step; 2]> {
        (!self.counts.is_empty()).then_some([self.earliest.into(), self.latest.into()])
    }

    fn by_step(&self) -> impl Iterator<Item = (Step, u64)> {
        let steps = (bucket(self.earliest)..).map(|it| first_step(it).max(self.earliest.into()));
        steps.zip(self.counts.iter().copied())
    }

    /// The first step by which so many percent had happened.
    pub fn percentile(&self, percent: u64) -> Option<Step> {
        let (wanted, mut so_far) = ((self.total() * percent).div_ceil(100), 0);
        let reached = self.by_step().find(|&(_, count)| {
            so_far += count;
            so_far >= wanted
        });
        reached.map(|(step, _)| step)
    }

    /// As exact as the percentiles.
    pub fn mean(&self) -> Option<f64> {
        let middle = |bucket: usize| {
            let first = first_step(bucket).max(self.earliest.into());
            first + (first_step(bucket + 1) - 1).min(self.latest.into())
        };
        let each = self.counts.iter().zip(bucket(self.earliest)..);
        let twice: u128 = each.map(|(&count, it)| u128::from(count) * middle(it) as u128).sum();
        (!self.counts.is_empty()).then(|| twice as f64 / 2.0 / self.total() as f64)
    }

    /// Of at most so many `bins`, over a span that takes in its own.
    pub fn histogram(&self, [from, to]: [Step; 2], bins: Step) -> Histogram {
        let width = (to - from) / bins + 1;
        let mut counts = vec![0; ((to - from) / width + 1) as usize];
        self.by_step().for_each(|(step, count)| counts[((step - from) / width) as usize] += count);
        Histogram { from, width, counts }
    }

    /// Whether it can have come from counting at most so many runs. For one that was read.
    pub(super) fn is_sound(&self, runs: u64) -> bool {
        let total = self.counts.iter().try_fold(0_u64, |sum, &count| sum.checked_add(count));
        *self == Self::default()
            || (self.earliest <= self.latest
                && self.counts.len() == bucket(self.latest) - bucket(self.earliest) + 1
                && total.is_some_and(|total| (1..=runs).contains(&total)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(steps: impl IntoIterator<Item = Step>) -> Times {
        let mut times = Times::default();
        steps.into_iter().for_each(|step| times.count(step));
        times
    }

    #[test]
    fn percentiles_are_exact_early_and_within_a_thousandth_late() {
        let early = of((1..=200).rev());
        assert_eq!([5, 50, 95].map(|it| early.percentile(it)), [Some(10), Some(100), Some(190)]);
        for step in [2047, 2048, 2049, 4095, 4097, 1_000_003, MAX_STEPS] {
            let found = of([0, step, step]).percentile(50).unwrap();
            assert!((step - step / 1000..=step).contains(&found), "{step}: {found}");
            assert_eq!(of([step]).percentile(50), Some(step));
        }
        assert_eq!((early.mean(), of([1_000_003; 2]).mean()), (Some(100.5), Some(1_000_003.0)));
        assert_eq!((Times::default().percentile(50), Times::default().mean()), (None, None));
    }

    #[test]
    fn adding_gives_what_counting_does() {
        let steps = [70_000, 3, 5000, 3, 0, MAX_STEPS, 2048];
        for cut in 0..=steps.len() {
            let mut sum = of(steps[cut..].to_vec());
            sum.add(&of(steps[..cut].to_vec()));
            assert_eq!(sum, of(steps));
        }
        assert_eq!(of([4, 5, 5, 9]).histogram([2, 9], 4).counts, [0, 3, 0, 1]);
    }
}
