//! What is counted, and how sure a count is.

use crate::net::{Id, Net, Rule};

#[derive(Clone, Debug)]
pub struct Tally {
    pub runs: u64,
    pub endings: Vec<u64>,
    /// For each rule, the runs in which it fired.
    pub actions: Vec<u64>,
    /// For each rule, the run that it was last counted in.
    counted_in: Vec<u64>,
}

impl Tally {
    pub fn new(net: &Net) -> Self {
        let rules = vec![0; net.rules.len()];
        Self {
            runs: 0,
            endings: vec![0; net.endings.len()],
            actions: rules.clone(),
            counted_in: rules,
        }
    }

    pub(super) fn count_firing(&mut self, rule: Id<Rule>) {
        let is_first =
            std::mem::replace(&mut self.counted_in[rule.index()], self.runs) != self.runs;
        self.actions[rule.index()] += u64::from(is_first);
    }

    pub(super) fn plus(mut self, other: &Self) -> Self {
        self.runs += other.runs;
        let theirs = other.endings.iter().chain(&other.actions);
        self.endings
            .iter_mut()
            .chain(&mut self.actions)
            .zip(theirs)
            .for_each(|(ours, theirs)| *ours += theirs);
        self
    }

    pub fn unfinished(&self) -> u64 {
        self.runs - self.endings.iter().sum::<u64>()
    }
}

/// Wilson's 95% interval for a share. Unlike the textbook one, it is honest at 0 and at all.
pub fn wilson(count: u64, runs: u64) -> [f64; 2] {
    const Z: f64 = 1.959_963_984_540_054;
    let (k, n) = (count as f64, runs as f64);
    let reach = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt();
    let bound = |reach: f64| (k + Z * Z / 2.0 + reach) / (n + Z * Z);
    [if count == 0 { 0.0 } else { bound(-reach) }, if count == runs { 1.0 } else { bound(reach) }]
}
