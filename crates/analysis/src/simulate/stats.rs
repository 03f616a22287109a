//! How sure a count is.

/// 95% of a normal distribution lies within so many deviations.
pub const Z: f64 = 1.959_963_984_540_054;

/// So many runs of so many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    pub count: u64,
    pub runs: u64,
    /// So many of the others were cut off, and might yet have counted.
    pub open: u64,
    /// So many more were cut off before it was known whether they are among the `runs`.
    pub undecided: u64,
}

impl Share {
    pub fn new(count: u64, runs: u64) -> Self {
        Self { count, runs, open: 0, undecided: 0 }
    }

    /// The least and the most that it could have come to, had no run been cut off.
    pub fn extremes(self) -> [Self; 2] {
        let most = self.count + self.open + self.undecided;
        [self.count, most].map(|count| Self::new(count, self.runs + self.undecided))
    }

    /// The 95% interval, whatever would have become of the runs that were cut off.
    pub fn interval(self) -> [f64; 2] {
        let [least, most] = self.extremes();
        [least.wilson()[0], most.wilson()[1]]
    }

    /// 0 if there were no runs.
    pub fn value(self) -> f64 {
        self.count as f64 / self.runs.max(1) as f64
    }

    /// Wilson's 95% interval. Unlike the textbook one, it is honest at 0 and at all.
    fn wilson(self) -> [f64; 2] {
        let (k, n) = (self.count as f64, self.runs as f64);
        let reach = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt();
        let bound = |reach: f64| (k + Z * Z / 2.0 + reach) / (n + Z * Z);
        let low = if self.count == 0 { 0.0 } else { bound(-reach) };
        [low, if self.count == self.runs { 1.0 } else { bound(reach) }]
    }

    /// How far the interval reaches from the value, on its longer side.
    pub fn margin(self) -> f64 {
        let [low, high] = self.interval();
        f64::max(self.value() - low, high - self.value())
    }
}

/// The differences within pairs of runs, in whole units so that their order does not matter.
#[derive(Clone, Copy, Debug, Default)]
pub struct Differences {
    sum: i128,
    squares: u128,
}

impl Differences {
    /// Of pairs that differ by one, upwards or downwards, and of any that do not differ.
    pub fn of_ones(up: u64, down: u64) -> Self {
        Self { sum: i128::from(up) - i128::from(down), squares: (up + down).into() }
    }

    #[inline]
    pub fn count(&mut self, difference: i64) {
        let square = u128::from(difference.unsigned_abs()).pow(2);
        self.add(Self { sum: difference.into(), squares: square });
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.sum += other.sum;
        self.squares = self.squares.saturating_add(other.squares);
    }

    /// Their mean over so many pairs, and its 95% margin.
    pub fn mean(self, pairs: u64) -> (f64, f64) {
        let n = pairs.max(1) as f64;
        let mean = self.sum as f64 / n;
        (mean, Z * ((self.squares as f64 / n - mean * mean).max(0.0) / n).sqrt())
    }

    /// How likely a sum this far from 0 is, if each difference could as well have had the other
    /// sign. For differences of 1 this is McNemar's test, with the correction for continuity.
    pub fn p_value(self) -> f64 {
        match self.sum.unsigned_abs() {
            0 | 1 => 1.0,
            sum => libm::erfc((sum - 1) as f64 / (2.0 * self.squares as f64).sqrt()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_and_tests_have_their_textbook_values() {
        let near = |a: f64, b: f64| (a - b).abs() < 1e-4;
        let [low, high] = Share::new(81, 263).interval();
        assert!(near(low, 0.2553) && near(high, 0.3662), "{low} {high}");
        assert!(near(Share::new(0, 20).interval()[1], 0.1611));
        assert_eq!(Share::new(0, 0).interval(), [0.0, 1.0]);

        // Chi squared is (|16 - 6| - 1)² / 22.
        let mut differences = Differences::default();
        [1; 16].into_iter().chain([-1; 6]).for_each(|it| differences.count(it));
        assert!(near(differences.p_value(), 0.0550), "{}", differences.p_value());
    }
}
