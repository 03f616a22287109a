//! Matches tokens to a rule's takes, with every way to do so equally likely.
//!
//! Ways are counted, never listed. Tokens that no test can tell apart form a *lot*, and lots that
//! suit the same takes a *pool*. First each take gets a number of tokens from each pool, and then
//! that number is shared among the pool's lots; each outcome is weighted by the ways it stands for.

use super::{Choices, Draws, Halt, Outcome, State, View};
use crate::net::{Id, Kind, Net, Put, Rule, Take};

/// So many outcomes are weighed at most for one decision.
pub(super) const MAX_WAYS: u32 = 1 << 18;

/// Tokens that a take was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Taken {
    pub rule: Id<Rule>,
    /// See [`Outcome::round`]. Where tokens are dictated, 0 stands for every firing in the step.
    pub round: u32,
    /// See [`Take::place`].
    pub take: usize,
    pub kind: Id<Kind>,
    /// The number of the first of them. None if they were settled.
    pub serial: Option<u64>,
    pub count: u32,
}

impl Taken {
    pub(super) fn is_for(&self, (rule, round): (Id<Rule>, u32)) -> bool {
        self.rule == rule && [0, round].contains(&self.round)
    }
}

#[derive(Clone, Copy, Debug)]
struct Lot {
    kind: Id<Kind>,
    /// Its place among the young, and its first serial. None for the settled tokens of the kind.
    cohort: Option<(usize, u64)>,
    count: u32,
    /// A bit for each take of the bundle that it suits.
    suits: u32,
}

/// So many tokens of that lot for that take of the bundle.
#[derive(Clone, Copy)]
struct Share {
    take: usize,
    lot: usize,
    count: u32,
}

#[derive(Clone, Default)]
pub struct Ways {
    lots: Vec<Lot>,
    way: Vec<Share>,
    weights: Vec<f64>,
}

/// Hall's condition: every set of takes has enough tokens that suit one of them.
pub fn can_share(view: View, bundle: &[Take], draws: &mut impl Draws) -> bool {
    if !bundle.iter().all(|take| view.has(&take.pattern, draws)) {
        return false;
    }
    let mut lots = Vec::new();
    gather(view, bundle, draws, &mut lots);
    let pools = pools(&lots);
    (1..1_u32 << bundle.len()).all(|set| {
        let takes = bundle.iter().enumerate().filter(|(index, _)| set >> index & 1 == 1);
        let wanted: u64 = takes.map(|(_, take)| u64::from(take.pattern.count)).sum();
        pools
            .iter()
            .filter(|pool| pool.suits & set != 0)
            .map(|pool| u64::from(pool.count))
            .sum::<u64>()
            >= wanted
    })
}

/// The logarithm of the number of ways to meet a bundle that can be met. None if there are too
/// many to count.
pub fn ln_count(view: View, bundle: &[Take], draws: &mut impl Draws) -> Option<f64> {
    let mut lots = Vec::new();
    gather(view, bundle, draws, &mut lots);
    let ln_ways: Vec<f64> = Allotments::of(bundle, &lots)?.iter().map(|found| found.0).collect();
    let greatest = ln_ways.iter().copied().fold(f64::MIN, f64::max);
    Some(greatest + libm::log(ln_ways.iter().map(|it| libm::exp(it - greatest)).sum()))
}

impl Ways {
    /// Removes the tokens for a bundle that can be met, and notes them in `outcome`.
    pub fn take(
        &mut self,
        net: &Net,
        state: &mut State,
        rule: Id<Rule>,
        bundle: &[Take],
        choices: &mut impl Choices,
        outcome: &mut Outcome,
    ) -> Result<(), Halt> {
        self.way.clear();
        gather(View { net, state }, bundle, choices, &mut self.lots);
        if !self.find_only_way(bundle) {
            // A replay must see the same lots as the play did, whenever each last settled.
            for found in bundle.iter().flat_map(|take| &take.pattern.matches) {
                state.settle(net, found.kind, choices);
            }
            gather(View { net, state }, bundle, choices, &mut self.lots);
            if !self.follow(choices.dictated(state.now), (rule, outcome.round), bundle) {
                self.choose(bundle, &mut |weights| choices.pick(net, rule, weights))
                    .ok_or(Halt::TooManyWays(rule))?;
            }
        }
        for &Share { take, lot, count } in &self.way {
            let (take, Lot { kind, cohort, .. }) = (&bundle[take], self.lots[lot]);
            state.cells[kind.index()] -= i64::from(count);
            let serial = cohort.map(|(index, _)| {
                let cohort = &mut state.young[index];
                cohort.count -= count;
                cohort.serial += u64::from(count);
                cohort.serial - u64::from(count)
            });
            outcome.taken.push(Taken {
                rule,
                round: outcome.round,
                take: take.place,
                kind,
                serial,
                count,
            });
            let mut onward = take.pattern.matches.iter().zip(&take.onward);
            outcome.arrived.extend(
                onward.find(|(from, _)| from.kind == kind).map(|(_, &kind)| Put { kind, count }),
            );
        }
        if self.lots.iter().any(|lot| lot.cohort.is_some()) {
            state.young.retain(|cohort| cohort.count > 0);
        }
        Ok(())
    }

    /// The usual case: one take, which wants all that suits it or can only be given plain counts.
    fn find_only_way(&mut self, bundle: &[Take]) -> bool {
        let [take] = bundle else { return false };
        let count = take.pattern.count;
        if let [Lot { cohort: None, .. }] = self.lots[..] {
            self.way.push(Share { take: 0, lot: 0, count });
        } else if self.lots.iter().map(|lot| lot.count).sum::<u32>() == count {
            let all = self.lots.iter().enumerate();
            self.way.extend(all.map(|(lot, &Lot { count, .. })| Share { take: 0, lot, count }));
        }
        !self.way.is_empty()
    }

    /// Adopts the way that a script has `dictated`, if it is a possible one.
    fn follow(&mut self, dictated: &[Taken], firing: (Id<Rule>, u32), bundle: &[Take]) -> bool {
        if dictated.is_empty() {
            return false;
        }
        let mut given = vec![0_u64; bundle.len()];
        let mut fits = true;
        for (index, lot) in self.lots.iter().enumerate() {
            let mut left = u64::from(lot.count);
            for taken in
                dictated.iter().filter(|taken| taken.is_for(firing) && taken.kind == lot.kind)
            {
                let Some(take) = bundle.iter().position(|take| take.place == taken.take) else {
                    continue;
                };
                let count = match (lot.cohort, taken.serial) {
                    (None, None) => taken.count.into(),
                    (Some((_, ours)), Some(theirs)) => (ours + u64::from(lot.count))
                        .min(theirs.saturating_add(taken.count.into()))
                        .saturating_sub(ours.max(theirs)),
                    _ => 0,
                };
                if count > 0 {
                    fits &= count <= left && lot.suits >> take & 1 == 1;
                    (left, given[take]) = (left.saturating_sub(count), given[take] + count);
                    self.way.push(Share { take, lot: index, count: count as u32 });
                }
            }
        }
        fits &=
            bundle.iter().zip(given).all(|(take, given)| given == u64::from(take.pattern.count));
        if !fits {
            self.way.clear();
        }
        fits
    }

    /// None if there are too many ways.
    fn choose(&mut self, bundle: &[Take], pick: &mut impl FnMut(&[f64]) -> usize) -> Option<()> {
        if let [take] = bundle {
            return self.share(0, 1, take.pattern.count, pick);
        }
        let found = Allotments::of(bundle, &self.lots)?;
        self.weights.clear();
        self.weights.extend(found.iter().map(|(ln_ways, _)| ln_ways));
        let chosen = pick_by_logarithm(&mut self.weights, pick);
        found[chosen]
            .1
            .iter()
            .try_for_each(|&(take, suits, count)| self.share(take, suits, count, pick))
    }

    /// Gives `take` so many tokens from the pool that `suits`, lot by lot.
    fn share(
        &mut self,
        take: usize,
        suits: u32,
        mut wanted: u32,
        pick: &mut impl FnMut(&[f64]) -> usize,
    ) -> Option<()> {
        let mut rest: u32 =
            self.lots.iter().filter(|lot| lot.suits == suits).map(|lot| lot.count).sum();
        for (index, lot) in self.lots.iter_mut().enumerate().filter(|(_, lot)| lot.suits == suits) {
            rest -= lot.count;
            let (least, most) = (wanted.saturating_sub(rest), wanted.min(lot.count));
            let count = least
                + match wanted {
                    _ if least == most => 0,
                    _ if most - least >= MAX_WAYS => return None,
                    1 => pick(&[rest.into(), lot.count.into()]),
                    _ => {
                        let ln_ways =
                            |count| ln_choose(lot.count, count) + ln_choose(rest, wanted - count);
                        self.weights.clear();
                        self.weights.extend((least..=most).map(ln_ways));
                        pick_by_logarithm(&mut self.weights, pick)
                    }
                } as u32;
            if count > 0 {
                self.way.push(Share { take, lot: index, count });
                (lot.count, wanted) = (lot.count - count, wanted - count);
            }
        }
        Some(())
    }
}

/// The lots that suit some take of the bundle.
fn gather(view: View, bundle: &[Take], draws: &mut impl Draws, lots: &mut Vec<Lot>) {
    lots.clear();
    for (index, take) in bundle.iter().enumerate() {
        let known = lots.len();
        let mut add = |lot: Lot| match lots[..known]
            .iter_mut()
            .find(|it| (it.kind, it.cohort) == (lot.kind, lot.cohort))
        {
            Some(same) => same.suits |= lot.suits,
            None => lots.push(lot),
        };
        for &found in &take.pattern.matches {
            let (kind, suits) = (found.kind, 1 << index);
            let mut settled = view.state.cells[kind.index()] as u32;
            if settled > 0 && view.net.kinds[kind].arrivals.is_some() {
                for at in view.state.young_range(kind) {
                    let cohort = &view.state.young[at];
                    settled -= cohort.count;
                    if view.is_old_enough(&take.pattern, found, cohort, draws) {
                        add(Lot {
                            kind,
                            cohort: Some((at, cohort.serial)),
                            count: cohort.count,
                            suits,
                        });
                    }
                }
            }
            if settled > 0 {
                add(Lot { kind, cohort: None, count: settled, suits });
            }
        }
    }
}

struct Pool {
    suits: u32,
    count: u32,
}

fn pools(lots: &[Lot]) -> Vec<Pool> {
    let mut pools: Vec<Pool> = Vec::new();
    for &Lot { suits, count, .. } in lots {
        match pools.iter_mut().find(|pool| pool.suits == suits) {
            Some(pool) => pool.count += count,
            None => pools.push(Pool { suits, count }),
        }
    }
    pools
}

/// How many tokens each take gets from each pool: the take, what the pool suits, and the number.
type Allotment = Vec<(usize, u32, u32)>;

struct Allotments<'a> {
    bundle: &'a [Take],
    pools: Vec<Pool>,
    current: Allotment,
    /// Each with the logarithm of the ways that it stands for.
    found: Vec<(f64, Allotment)>,
    tries_left: u32,
}

impl Allotments<'_> {
    /// None if there are too many.
    fn of(bundle: &[Take], lots: &[Lot]) -> Option<Vec<(f64, Allotment)>> {
        let (pools, current, found) = (pools(lots), Vec::new(), Vec::new());
        let mut search = Allotments { bundle, pools, current, found, tries_left: MAX_WAYS };
        search.allot(0, 0, bundle[0].pattern.count, 0.0).map(|()| search.found)
    }

    /// Goes on with `take`, which still wants so many tokens, from the pool `first` onwards.
    fn allot(&mut self, take: usize, first: usize, wanted: u32, ln_ways: f64) -> Option<()> {
        if wanted == 0 {
            self.tries_left = self.tries_left.checked_sub(1)?;
            if let Some(next) = self.bundle.get(take + 1) {
                return self.allot(take + 1, 0, next.pattern.count, ln_ways);
            }
            self.found.push((ln_ways, self.current.clone()));
            return Some(());
        }
        let offer = |pool: &Pool| if pool.suits >> take & 1 == 1 { pool.count } else { 0 };
        let mut rest: u32 = self.pools[first..].iter().map(offer).sum();
        for index in first..self.pools.len() {
            let offered = offer(&self.pools[index]);
            rest -= offered;
            for count in wanted.saturating_sub(rest).max(1)..=wanted.min(offered) {
                self.pools[index].count -= count;
                self.current.push((take, self.pools[index].suits, count));
                self.allot(take, index + 1, wanted - count, ln_ways + ln_choose(offered, count))?;
                self.current.pop();
                self.pools[index].count += count;
            }
        }
        Some(())
    }
}

/// The logarithm of the number of ways to choose `k` of `n`.
pub fn ln_choose(n: u32, k: u32) -> f64 {
    let ln_factorial = |n: u32| libm::lgamma(f64::from(n) + 1.0);
    ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
}

pub fn pick_by_logarithm(weights: &mut [f64], pick: &mut impl FnMut(&[f64]) -> usize) -> usize {
    let greatest = weights.iter().copied().fold(f64::MIN, f64::max);
    for weight in weights.iter_mut() {
        *weight = libm::exp(*weight - greatest).max(f64::MIN_POSITIVE);
    }
    if weights.len() == 1 { 0 } else { pick(weights) }
}
