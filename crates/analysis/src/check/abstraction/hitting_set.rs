//! An implicit hitting set. Each false play gives a set of flaws, any one of which rules it out, and
//! a proof has to track one of every set. The flaws that can be got round drop out in time.

use std::collections::BTreeMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::precision::Precision;

pub struct HittingSet {
    flaws: Vec<Flaw>,
    places: BTreeMap<Precision, usize>,
    sets: Vec<Vec<usize>>,
    /// By set, how many of the chosen flaws hit it.
    hits: Vec<u32>,
    /// The oldest first.
    chosen: Vec<usize>,
    rng: Xoshiro256PlusPlus,
}

struct Flaw {
    parts: Precision,
    /// It grows whenever the flaw is part of a choice that is too large to search.
    cost: u64,
    /// The flaws that include it, and itself.
    within: Vec<usize>,
    /// The sets that it hits.
    sets: Vec<usize>,
}

impl Default for HittingSet {
    fn default() -> Self {
        let (flaws, places, sets, hits, chosen) = Default::default();
        Self { flaws, places, sets, hits, chosen, rng: Xoshiro256PlusPlus::seed_from_u64(0) }
    }
}

impl HittingSet {
    /// Each flaw comes with its cost.
    pub fn add(&mut self, flaws: impl Iterator<Item = (Precision, u32)>) {
        let members: Vec<usize> = flaws.map(|(it, cost)| self.place(it, cost)).collect();
        let mut hitters: Vec<usize> =
            members.iter().flat_map(|&it| &self.flaws[it].within).copied().collect();
        hitters.sort_unstable();
        hitters.dedup();
        hitters.iter().for_each(|&it| self.flaws[it].sets.push(self.sets.len()));
        self.hits.push(hitters.iter().filter(|it| self.chosen.contains(it)).count() as u32);
        self.sets.push(members);
    }

    fn place(&mut self, parts: Precision, cost: u32) -> usize {
        let new = self.flaws.len();
        *self.places.entry(parts.clone()).or_insert_with(|| {
            let mut flaw =
                Flaw { cost: 8 * u64::from(1 + cost), parts, within: vec![new], sets: Vec::new() };
            for (at, other) in self.flaws.iter_mut().enumerate() {
                flaw.within.extend(other.parts.includes(&flaw.parts).then_some(at));
                if flaw.parts.includes(&other.parts) {
                    other.within.push(new);
                    flaw.sets.extend(&other.sets);
                }
            }
            flaw.sets.sort_unstable();
            flaw.sets.dedup();
            self.flaws.push(flaw);
            new
        })
    }

    /// Gives up a choice that was too large.
    pub fn start_over(&mut self) {
        for (flaw, later) in std::mem::take(&mut self.chosen).into_iter().rev().zip(0..) {
            let cost = &mut self.flaws[flaw].cost;
            *cost += *cost / if later == 0 { 2 } else { 8 };
        }
        self.hits.fill(0);
    }

    /// Adds greedily to the last choice until every set is hit, and drops what that makes needless.
    pub fn chosen(&mut self) -> Precision {
        let unhit = |it: &Self| {
            (0..it.sets.len())
                .filter(|&set| it.hits[set] == 0)
                .min_by_key(|&set| it.sets[set].len())
        };
        while let Some(set) = unhit(self) {
            let scored = self.sets[set].iter().map(|&at| {
                let Flaw { sets, cost, .. } = &self.flaws[at];
                let gain: u64 =
                    sets.iter().map(|&set| if self.hits[set] == 0 { 4 } else { 1 }).sum();
                (gain * self.rng.random_range(10_000..30_000_u64) / cost, at)
            });
            let Some((_, best)) = scored.max() else { break };
            self.flaws[best].sets.iter().for_each(|&set| self.hits[set] += 1);
            self.chosen.push(best);
        }
        self.chosen.retain(|&flaw| {
            let sets = &self.flaws[flaw].sets;
            let is_needed = sets.iter().any(|&set| self.hits[set] == 1);
            sets.iter().for_each(|&set| self.hits[set] -= u32::from(!is_needed));
            is_needed
        });
        self.chosen.iter().fold(Precision::default(), |all, &it| all.with(&self.flaws[it].parts))
    }
}
