//! The probability distribution, or *law*, of a wait's length in whole steps.
//!
//! Sampling and checking read the same law, so they agree on which lengths are possible. That much
//! is exact. Only the odds use floating point, and only `libm`'s, which is the same on every
//! platform.

use std::sync::Arc;

use petriplot_syntax::plot::{NEVER, Step};
use rand::{Rng, RngExt};
use rand_distr::weighted::WeightedAliasIndex;
use rand_distr::{Distribution, Open01};

#[derive(Clone, Debug)]
pub struct Law {
    pub shortest: Step,
    /// [`NEVER`] for an exponential wait.
    pub longest: Step,
    shape: Shape,
}

#[derive(Clone, Debug)]
enum Shape {
    Exact,
    /// `from` is 0 where an age of 0 is drawn and then counts as 1.
    Uniform {
        from: Step,
    },
    Exponential {
        mean: f64,
    },
    Tabulated(Arc<Tabulated>),
}

#[derive(Clone, Debug)]
struct Tabulated {
    /// The survival function: for each length from the shortest on, how likely the wait is to be
    /// longer.
    beyond: Vec<f64>,
    sampler: WeightedAliasIndex<u64>,
}

impl Law {
    pub fn exactly(steps: Step) -> Self {
        Self { shortest: steps, longest: steps, shape: Shape::Exact }
    }

    /// Uniform over `from..=to`, but at least `least`.
    pub fn uniform(from: Step, to: Step, least: Step) -> Self {
        match from.max(least) {
            shortest if shortest >= to => Self::exactly(shortest),
            shortest => Self { shortest, longest: to, shape: Shape::Uniform { from } },
        }
    }

    pub fn exponential(mean: f64) -> Self {
        Self { shortest: 1, longest: NEVER, shape: Shape::Exponential { mean } }
    }

    /// A continuous wait rounded to the nearest step, where `beyond(x)` is how likely it is to
    /// exceed `x`. What lies outside `shortest..=longest` counts as the nearer end.
    pub fn rounded(shortest: Step, longest: Step, beyond: impl Fn(f64) -> f64) -> Self {
        let beyond: Vec<f64> =
            (shortest..longest).map(|steps| beyond(steps as f64 + 0.5)).chain([0.0]).collect();
        // The sampler multiplies a weight by their number. No possible length may round to 0.
        let scale = (u64::MAX / 2 / beyond.len() as u64) as f64;
        let before = std::iter::once(&1.0).chain(&beyond);
        let weights = before.zip(&beyond).map(|(a, b)| (((a - b) * scale) as u64).max(1));
        match WeightedAliasIndex::new(weights.collect()) {
            Ok(sampler) if shortest < longest => Self {
                shortest,
                longest,
                shape: Shape::Tabulated(Arc::new(Tabulated { beyond, sampler })),
            },
            _ => Self::exactly(shortest),
        }
    }

    pub fn is_drawn(&self) -> bool {
        self.shortest < self.longest
    }

    /// The age from which growing older changes nothing for a wait that has not run out.
    pub fn horizon(&self) -> Step {
        if self.longest == NEVER { 1 } else { self.longest }
    }

    pub fn sample(&self, rng: &mut impl Rng) -> Step {
        match &self.shape {
            Shape::Exact => self.shortest,
            Shape::Uniform { from } => rng.random_range(*from..=self.longest).max(self.shortest),
            Shape::Tabulated(table) => self.shortest + table.sampler.sample(rng) as Step,
            Shape::Exponential { mean } => {
                ((-mean * libm::log(Open01.sample(rng))).ceil() as Step).clamp(1, NEVER)
            }
        }
    }

    /// How likely the wait is to run out at `age`, if it has not before. Exactly 0 only where it
    /// cannot, and exactly 1 only where it must.
    pub fn hazard(&self, age: Step) -> f64 {
        self.possibly(age, || match self.shape {
            Shape::Exponential { mean } => -libm::expm1(-1.0 / mean),
            _ => 1.0 - self.beyond(age) / self.beyond(age - 1),
        })
    }

    /// How likely a fresh draw is to be no longer than `age`; 0 and 1 as for [`Self::hazard`].
    pub fn within(&self, age: Step) -> f64 {
        self.possibly(age, || 1.0 - self.beyond(age))
    }

    fn possibly(&self, age: Step, odds: impl FnOnce() -> f64) -> f64 {
        if age < self.shortest {
            0.0
        } else if age >= self.longest {
            1.0
        } else {
            // Unlike `clamp`, this also mends the 0/0 of a tail too thin for an `f64`.
            f64::min(odds().max(f64::MIN_POSITIVE), 1.0 - f64::EPSILON)
        }
    }

    fn beyond(&self, age: Step) -> f64 {
        match &self.shape {
            _ if age < self.shortest => 1.0,
            Shape::Exact => 0.0,
            Shape::Uniform { from } => {
                (self.longest - age) as f64 / (self.longest - from + 1) as f64
            }
            Shape::Exponential { mean } => libm::exp(-(age as f64) / mean),
            Shape::Tabulated(table) => table.beyond[(age - self.shortest) as usize],
        }
    }
}
