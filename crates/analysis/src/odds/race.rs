//! Finds the best set of rival wills for a step without trying every subset.
//!
//! The ready rules of a contest *race*, and each wins in proportion to its weight. Entering more
//! wills thus makes it less likely that a rule wins which is ready without them.

use foldhash::HashMap;

use super::game::{Mix, both, greatest};
use crate::explore::{Budget, Limit};

/// One outcome of the waits and chances, which decides which rules can be ready. The player chooses
/// the wills without knowing it.
#[derive(Debug)]
pub struct Case {
    /// The index of its first lottery, in which none of the rules is ready. Next comes that of the rules that
    /// are ready with no entrant on, then one for each entrant. Their probabilities are multiplied
    /// by their weights.
    pub first: usize,
    pub standing: f64,
    pub entrants: Vec<f64>,
}

impl Case {
    pub const IDLE: usize = 0;
    pub const STANDING: usize = 1;
    pub const ENTRANTS: usize = 2;

    /// The lotteries that take part when those wills are on, and their total weight.
    fn field<'a>(&'a self, wills: &'a [usize]) -> (impl Iterator<Item = usize> + 'a, f64) {
        let weight = self.standing + wills.iter().map(|&will| self.entrants[will]).sum::<f64>();
        let base = if weight == 0.0 { Self::IDLE } else { Self::STANDING };
        let places = wills.iter().map(|will| Self::ENTRANTS + will).chain([base]);
        (places.map(|place| self.first + place), if weight == 0.0 { 1.0 } else { weight })
    }
}

#[derive(Debug)]
pub struct Race {
    pub cases: Vec<Case>,
}

impl Race {
    pub fn bytes(&self) -> usize {
        self.cases.iter().map(|case| size_of::<Case>() + size_of_val(&*case.entrants) + 32).sum()
    }

    /// The best set of wills, given the expected gain of each lottery.
    pub fn best_mix(&self, gains: &[f64], budget: &mut Budget) -> Result<Mix, Limit> {
        let worth = |wills: &Vec<usize>| -> f64 {
            let fields = self.cases.iter().map(|case| case.field(wills));
            fields
                .map(|(places, weight)| places.map(|place| gains[place]).sum::<f64>() / weight)
                .sum()
        };
        let wills = match &self.cases[..] {
            [case] => best_by_average(case, gains),
            _ => self.best_by_class(gains, worth, budget)?,
        };
        let fields = self.cases.iter().map(|case| case.field(&wills));
        Ok(fields
            .flat_map(|(places, weight)| places.map(move |place| (place, 1.0 / weight)))
            .collect())
    }

    /// Whether some set of wills takes part only in lotteries that are safe, and in one that is
    /// wanted. Entering every safe will takes part in the most, but for the idle ones.
    pub fn has_decision(
        &self,
        is_safe: impl Fn(usize) -> bool,
        is_wanted: impl Fn(usize) -> bool,
    ) -> bool {
        let is_safe_will =
            |will: &usize| self.cases.iter().all(|it| is_safe(it.first + Case::ENTRANTS + will));
        let safe: Vec<usize> = (0..self.cases[0].entrants.len()).filter(is_safe_will).collect();
        let will_do = |wills: &[usize]| {
            let places = || self.cases.iter().flat_map(|case| case.field(wills).0);
            places().all(&is_safe) && places().any(&is_wanted)
        };
        let leaving_idle = |case: &Case| {
            Vec::from_iter(safe.iter().copied().filter(|&will| case.entrants[will] == 0.0))
        };
        will_do(&safe) || self.cases.iter().any(|case| will_do(&leaving_idle(case)))
    }

    /// Wills with the same weights in every case form a class. Once it is fixed how many of each
    /// class are on, so is every case's total weight, and each will's worth is independent of the
    /// others.
    fn best_by_class(
        &self,
        gains: &[f64],
        worth: impl Fn(&Vec<usize>) -> f64,
        budget: &mut Budget,
    ) -> Result<Vec<usize>, Limit> {
        let mut classes: Vec<Vec<usize>> = Vec::new();
        for will in 0..self.cases[0].entrants.len() {
            match classes.iter_mut().find(|class| {
                self.cases.iter().all(|it| it.entrants[class[0]] == it.entrants[will])
            }) {
                Some(class) => class.push(will),
                None => classes.push(vec![will]),
            }
        }
        let (mut counts, mut best) = (vec![0; classes.len()], (worth(&Vec::new()), Vec::new()));
        let firsts = |classes: &[Vec<usize>], counts: &[usize]| -> Vec<usize> {
            classes
                .iter()
                .zip(counts)
                .flat_map(|(class, &count)| &class[..count])
                .copied()
                .collect()
        };
        while let Some(digit) =
            (0..counts.len()).find(|&digit| counts[digit] < classes[digit].len())
        {
            budget.tick()?;
            counts[..digit].fill(0);
            counts[digit] += 1;
            let some = firsts(&classes, &counts);
            let totals: Vec<f64> = self.cases.iter().map(|case| case.field(&some).1).collect();
            let adds = |will: usize| -> f64 {
                let cases = self.cases.iter().zip(&totals);
                cases.map(|(case, total)| gains[case.first + Case::ENTRANTS + will] / total).sum()
            };
            classes
                .iter_mut()
                .for_each(|class| class.sort_by(|&a, &b| adds(b).total_cmp(&adds(a))));
            let wills = firsts(&classes, &counts);
            if worth(&wills) > best.0 {
                best = (worth(&wills), wills);
            }
        }
        Ok(best.1)
    }
}

/// With one case the result is a weighted average, so the best set is a prefix of the wills sorted
/// by their own averages.
fn best_by_average(case: &Case, gains: &[f64]) -> Vec<usize> {
    let average = |will: usize| gains[case.first + Case::ENTRANTS + will] / case.entrants[will];
    let mut wills: Vec<usize> =
        (0..case.entrants.len()).filter(|&will| case.entrants[will] > 0.0).collect();
    wills.sort_by(|&a, &b| average(b).total_cmp(&average(a)));
    let (mut gain, mut weight) = (gains[case.first + Case::STANDING], case.standing);
    let alone = if weight == 0.0 { gains[case.first + Case::IDLE] } else { gain / weight };
    let worths = wills.iter().map(|&will| {
        gain += gains[case.first + Case::ENTRANTS + will];
        weight += case.entrants[will];
        gain / weight
    });
    let best = greatest([alone].into_iter().chain(worths).enumerate(), |&(_, worth)| worth);
    wills.truncate(best.map_or(0, |(count, _)| count));
    wills
}

/// The weights that a simulated player gives to a case's lotteries. Few cases differ, so they are
/// cached.
#[derive(Default)]
pub struct Shares(HashMap<Vec<u64>, Vec<f64>>);

impl Shares {
    const MAX_REMEMBERED: usize = 1 << 14;

    /// `wants` is how likely each entrant is to be on.
    pub fn of(&mut self, case: &Case, wants: &[f64]) -> &[f64] {
        if self.0.len() == Self::MAX_REMEMBERED {
            self.0.clear();
        }
        let key = case
            .entrants
            .iter()
            .chain(wants)
            .chain([&case.standing])
            .map(|it| it.to_bits())
            .collect();
        self.0.entry(key).or_insert_with(|| shares(case, wants))
    }
}

/// A share is the mean of 1/W, where W is the total weight. That is the integral of the mean of
/// exp(-tW) over all t, which is a product over the wills. Over ln t the integrand is so smooth
/// that the trapezoid rule with this spacing is exact to the last digit.
fn shares(case: &Case, wants: &[f64]) -> Vec<f64> {
    const SPACING: f64 = 0.25;
    let weights =
        case.entrants.iter().chain([&case.standing]).copied().filter(|&weight| weight > 0.0);
    let (least, total) = (weights.clone().fold(f64::MAX, f64::min), weights.sum::<f64>());
    let mut shares = vec![0.0; Case::ENTRANTS + wants.len()];
    let entered = || case.entrants.iter().zip(wants);
    if case.standing == 0.0 {
        shares[Case::IDLE] =
            entered().filter(|&(&weight, _)| weight > 0.0).map(|(_, p)| 1.0 - p).fold(1.0, both);
    }
    if total == 0.0 {
        return shares;
    }
    let times = (0..).map(|step| libm::exp(f64::from(step) * SPACING - 40.0) / total);
    for t in times.take_while(|t| t * least < 45.0) {
        let on: Vec<f64> = entered().map(|(weight, p)| p * libm::exp(-t * weight)).collect();
        let factors = on.iter().zip(wants).map(|(on, p)| 1.0 - p + on);
        let all = SPACING * t * libm::exp(-t * case.standing) * factors.clone().product::<f64>();
        if all > 0.0 {
            shares[Case::STANDING] += all;
            for ((share, on), factor) in shares[Case::ENTRANTS..].iter_mut().zip(&on).zip(factors) {
                *share += all * on / factor;
            }
        }
    }
    shares
}
