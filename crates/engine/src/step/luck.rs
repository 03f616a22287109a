//! Counter-based random numbers. Each draw is a hash of the seed, the place in the plot that draws,
//! and the occasion. So no draw depends on which others were made, or in what order.

use std::convert::Infallible;
use std::ops::Range;

use petriplot_syntax::plot::{MAX_STEPS, NEVER, Step};
use rand::TryRng;

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// A splittable key: it gives draws, and further keys. The arithmetic is SplitMix64's.
#[derive(Clone, Copy, Debug)]
pub struct Key(u64);

impl Key {
    pub fn new(seed: u64) -> Self {
        Self(0).at(seed)
    }

    /// The key for one site, or one occasion, under this one.
    #[inline]
    pub fn at(self, index: u64) -> Self {
        let z = self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(GOLDEN_RATIO));
        let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(z ^ z >> 31)
    }

    /// Uniform between 0 and 1, and never either.
    pub fn unit(self) -> f64 {
        ((self.0 >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
    }

    /// An exponential variate. Sorting by it is weighted sampling without replacement.
    pub fn rank(self, weight: f64) -> f64 {
        -libm::log(self.unit()) / weight
    }

    /// An index, each as likely as its weight says.
    #[inline]
    pub fn pick(self, weights: &[f64]) -> usize {
        let mut left = self.unit() * weights.iter().sum::<f64>();
        let passes = |weight: &f64| {
            left -= weight;
            left < 0.0
        };
        weights.iter().position(passes).unwrap_or(weights.len() - 1)
    }

    /// See [`Rate::Often`].
    #[inline]
    fn passes(self, lane: Step, level: u8, rest: u64) -> bool {
        let bits = (self.0 >> (lane * 8)) as u8 & 0x7f;
        bits < level || (bits == level && self.at(lane as u64).0 < rest)
    }
}

impl TryRng for Key {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.try_next_u64().map(|bits| (bits >> 32) as u32)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(std::mem::replace(self, self.at(0)).0)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        for chunk in bytes.chunks_mut(8) {
            chunk.copy_from_slice(&self.try_next_u64()?.to_le_bytes()[..chunk.len()]);
        }
        Ok(())
    }
}

/// The seed that plays one run of a simulation by itself. With at most 15 digits, it survives
/// JSON and a spreadsheet.
pub fn run_seed(seed: u64, run: u64) -> u64 {
    Key::new(seed).at(run).0 >> 15
}

/// A Bernoulli process: it comes up in each step with the same probability, whatever came before.
#[derive(Clone, Copy, Debug)]
pub enum Rate {
    Never,
    Always,
    /// In this step alone.
    Once(Step),
    /// Drawn for eight steps at once, seven bits each. It comes up where those are below `level`;
    /// where they are equal to it, a further draw must be below `rest`.
    Often {
        level: u8,
        rest: u64,
    },
    /// Drawn as geometric gaps, starting afresh in each block of steps, so that any step can be
    /// asked about without the ones before.
    Seldom {
        block_bits: u32,
        ln_miss: f64,
    },
}

impl Rate {
    pub fn new(p: f64) -> Self {
        if p <= 0.0 {
            Self::Never
        } else if p >= 1.0 {
            Self::Always
        } else if p >= 1.0 / 128.0 {
            let level = (p * 128.0) as u8;
            Self::Often { level, rest: ((p * 128.0 - f64::from(level)) * u64::MAX as f64) as u64 }
        } else {
            Self::Seldom {
                block_bits: ((1.0 / p) as u64).ilog2().min(32),
                ln_miss: libm::log1p(-p),
            }
        }
    }

    #[inline]
    pub fn comes_up(self, key: Key, step: Step) -> bool {
        match self {
            Self::Often { level, rest } => key.at(step as u64 / 8).passes(step % 8, level, rest),
            _ => self.next(key, step) == step,
        }
    }

    /// The first step from `from` on in which it comes up.
    #[inline]
    pub fn next(self, key: Key, from: Step) -> Step {
        match self {
            Self::Never => NEVER,
            Self::Always => from,
            Self::Once(step) if step >= from => step,
            Self::Once(_) => NEVER,
            Self::Often { level, rest } => next_often(key, from, level, rest),
            Self::Seldom { block_bits, ln_miss } => next_seldom(key, from, block_bits, ln_miss),
        }
    }
}

/// An [`Upcoming`] is busy if it is asked within so many steps of the last that it has drawn.
const BUSY: Step = 16;

/// When a [`Rate`] comes up, drawn ahead for many steps at once.
#[derive(Clone, Copy)]
pub struct Upcoming {
    /// From this step on it first comes up in that one.
    from: Step,
    first: Step,
    /// A bit for `first`, and for each of some later steps in which it comes up. No step between two
    /// of those is left out.
    steps: u64,
}

impl Upcoming {
    pub const UNDRAWN: Self = Self { from: 0, first: 0, steps: 0 };

    /// Draws from that step on. It goes far ahead only if it is asked again and again.
    #[inline]
    pub fn draw(&mut self, rate: Rate, key: Key, from: Step) -> Step {
        let Rate::Often { level, rest } = rate else {
            let steps = if matches!(rate, Rate::Always) { u64::MAX } else { 1 };
            *self = Self { from, first: rate.next(key, from), steps };
            return self.first;
        };
        let is_busy = self
            .steps
            .checked_ilog2()
            .is_some_and(|last| from - self.first < Step::from(last) + BUSY);
        let (mut start, blocks) = (from as u64, if is_busy { 8 } else { 1 });
        loop {
            let steps = draw_often(key, start / 8..start / 8 + blocks, level, rest) >> (start % 8);
            if steps != 0 {
                let gap = steps.trailing_zeros();
                *self = Self { from, first: start as Step + Step::from(gap), steps: steps >> gap };
                return self.first;
            }
            start += 8 * blocks - start % 8;
        }
    }

    /// As [`Rate::next`], if it has been drawn that far.
    #[inline(always)]
    pub fn next(self, from: Step) -> Option<Step> {
        let from_first = from.max(self.first);
        let ahead = self.steps.unbounded_shr((from_first - self.first).min(64) as u32);
        ((ahead != 0) & (from >= self.from))
            .then(|| from_first + Step::from(ahead.trailing_zeros()))
    }
}

const ONES: u64 = u64::MAX / 0xff;

/// A bit for each step of up to eight blocks of eight.
#[inline]
fn draw_often(key: Key, blocks: Range<u64>, level: u8, rest: u64) -> u64 {
    const TOPS: u64 = ONES * 0x80;
    let mut steps = 0;
    for block in blocks.rev() {
        let draws = key.at(block);
        // A lane keeps its top bit unless its seven bits are above the level.
        let left = ONES * u64::from(level | 0x80) - (draws.0 & !TOPS);
        let mut passed = (left - ONES) & TOPS;
        let mut tied = left & TOPS ^ passed;
        while tied != 0 {
            let top = tied.trailing_zeros();
            passed |= u64::from(draws.passes((top / 8).into(), level, rest)) << top;
            tied &= tied - 1;
        }
        // The product has those eight bits side by side.
        steps = steps << 8 | passed.wrapping_mul(0x0002_0408_1020_4081) >> 56;
    }
    steps
}

#[inline]
fn next_often(key: Key, from: Step, level: u8, rest: u64) -> Step {
    let (mut block, mut lanes) = (from as u64 / 8, (ONES * 0x80) << (from as u64 % 8 * 8));
    loop {
        let draws = key.at(block);
        // A lane keeps its top bit unless its seven bits are above the level.
        lanes &= ONES * u64::from(level | 0x80) - (draws.0 & (ONES * 0x7f));
        while lanes != 0 {
            let lane = Step::from(lanes.trailing_zeros() / 8);
            if draws.passes(lane, level, rest) {
                return block as Step * 8 + lane;
            }
            lanes &= lanes - 1;
        }
        (block, lanes) = (block + 1, ONES * 0x80);
    }
}

fn next_seldom(key: Key, from: Step, block_bits: u32, ln_miss: f64) -> Step {
    for block in from >> block_bits..=MAX_STEPS >> block_bits {
        let (key, mut step) = (key.at(block as u64), block << block_bits);
        for gap in 0.. {
            step = step.saturating_add((libm::log(key.at(gap).unit()) / ln_miss) as Step);
            if step >> block_bits != block {
                break;
            } else if step >= from {
                return step;
            }
            step += 1;
        }
    }
    NEVER
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jumping_finds_the_steps_that_asking_one_by_one_does_and_as_often_as_it_should() {
        let steps = 400_000;
        for p in [0.999, 0.9, 0.5, 0.1, 0.012, 0.007, 0.001] {
            let (rate, key) = (Rate::new(p), Key::new(7));
            let asked: Vec<Step> = (0..steps).filter(|&step| rate.comes_up(key, step)).collect();
            let jumps =
                std::iter::successors(Some(rate.next(key, 0)), |at| Some(rate.next(key, at + 1)));
            assert_eq!(jumps.take_while(|&at| at < steps).collect::<Vec<_>>(), asked);
            let mut ahead = Upcoming::UNDRAWN;
            for from in (0..20_000).map(|it| it / 2 + it % 5) {
                let next = ahead.next(from).unwrap_or_else(|| ahead.draw(rate, key, from));
                assert_eq!(next, rate.next(key, from), "{p} from {from}");
            }
            let expected = steps as f64 * p;
            assert!(
                (asked.len() as f64 - expected).abs() < 4.0 * (expected * (1.0 - p)).sqrt(),
                "{p}"
            );
        }
    }
}
