//! Which of a false play's flaws to track. Any one rules that play out, but most can be got round
//! by another, and tracking those only makes the search larger.

use std::collections::BTreeMap;
use std::rc::Rc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::flaws::Flawed;
use super::groups::Groups;
use super::hitting_set::HittingSet;
use super::precision::{Part, Precision};

/// In the units of [`Groups::cost`]: how much dearer than the cheapest a flaw may be and still be
/// tracked with it, and what counts against one that is farther from the goal by one rule.
const DEAR: u32 = 8;
const DISTANCE: u32 = 2;
const FARTHEST: u32 = 8;

/// The same for one that a firing could have made good, for one that was tracked already but too
/// loosely, and at most by chance.
const PASSING: u32 = 4;
const LOOSE: u32 = 2;
const NOISE: u32 = 8;

/// One start in so many is with what lies near the goal, and one with the tests on every way to it.
const ONE_NEAR_IN: u32 = 4;

/// By group, see [`Groups::distances`].
type Distances = Rc<[u32]>;

pub enum Refiner {
    /// All but the dear ones, and the routine that they depend on.
    Eager,
    /// The nearest, to show that one ending always comes first. It tracks none of these groups, which
    /// are the other endings'.
    Racing(Distances, Vec<usize>),
    /// A few that between them rule out all the false plays so far.
    Hitting(Distances, Box<HittingSet>),
    /// One at a time, partly at random. It shies from the parts of searches that grew large, and
    /// counts how often it has started over.
    Random(Distances, BTreeMap<Part, u32>, Xoshiro256PlusPlus, u32),
}

impl Refiner {
    pub fn all(distances: Vec<u32>) -> [Self; 3] {
        let (distances, rng) = (Distances::from(distances), Xoshiro256PlusPlus::seed_from_u64(0));
        [
            Self::Eager,
            Self::Hitting(distances.clone(), Box::default()),
            Self::Random(distances, BTreeMap::new(), rng, 0),
        ]
    }

    pub fn can_start_over(&self) -> bool {
        !matches!(self, Self::Eager | Self::Racing(..))
    }

    /// Whether this start is one of those that may as well track more than they are asked to.
    pub fn is_bold(&self) -> bool {
        matches!(self, Self::Random(.., starts) if starts % 2 == 1)
    }

    /// What to track in place of the `known` precision. None if nothing more can be.
    pub fn refine(
        &mut self,
        groups: &Groups,
        known: &Precision,
        play: Flawed,
    ) -> Option<Precision> {
        let Flawed { flaws, lasting, loose, .. } = play;
        flaws.first()?;
        let choices = || {
            let loose = loose.iter().filter(|it| !flaws.contains(it));
            flaws.iter().map(|it| (it, 0)).chain(loose.map(|it| (it, LOOSE)))
        };
        let cost = |flaw: &Precision, known: &Precision, distances: &[u32]| {
            let flaw = groups.punctual(flaw.clone());
            groups.cost(&flaw, known) + DISTANCE * distance(groups, distances, &flaw, known)
        };
        match self {
            Self::Eager => {
                let flaws: Vec<_> = flaws.into_iter().map(|it| groups.punctual(it)).collect();
                let least = flaws.iter().map(|it| groups.cost(it, known)).min()?;
                let cheap = flaws.iter().filter(|it| groups.cost(it, known) <= least + DEAR);
                let more = cheap.fold(known.clone(), Precision::with);
                Some(groups.with_routine(more, |it| groups.model.net.rules[it].spends.is_empty()))
            }
            Self::Racing(distances, shunned) => {
                let own = choices().filter(|it| it.0.groups().all(|it| !shunned.contains(&it)));
                let nearest = own.min_by_key(|it| cost(it.0, known, distances) + it.1)?;
                let more = groups.with_routine(nearest.0.clone(), |it| {
                    groups.model.net.rules[it].spends.is_empty()
                });
                Some(more.with(known))
            }
            Self::Hitting(distances, set) => {
                let has_lasting = flaws.iter().any(|it| lasting.contains(it));
                let choices = choices().filter(|it| !has_lasting || lasting.contains(it.0));
                let nothing = &Precision::default();
                let priced = choices.map(|(it, more)| {
                    (groups.punctual(it.clone()), cost(it, nothing, distances) + more)
                });
                set.add(priced);
                Some(set.chosen())
            }
            Self::Random(distances, penalties, rng, _) => {
                let scored = choices().map(|(it, more)| {
                    let new = it.0.keys().filter(|part| !known.has(part));
                    let penalty = new.filter_map(|part| penalties.get(part)).max().unwrap_or(&0);
                    let passing = if lasting.contains(it) { 0 } else { PASSING };
                    let noise = rng.random_range(0..NOISE);
                    (cost(it, known, distances) + more + penalty + passing + noise, it)
                });
                Some(groups.punctual(scored.min()?.1.clone()).with(known))
            }
        }
    }

    /// Gives up a precision that was too large, mostly by the `varied` groups. Returns the next.
    /// The `landmarks` track the tests that every play to the goal passes, where those are used.
    pub fn start_over(
        &mut self,
        groups: &Groups,
        large: &Precision,
        varied: &[usize],
        landmarks: &[Precision],
    ) -> Precision {
        match self {
            Self::Eager | Self::Racing(..) => large.clone(),
            Self::Hitting(_, set) => {
                set.start_over();
                set.chosen()
            }
            Self::Random(distances, penalties, rng, starts) => {
                for part in large.0.keys() {
                    let is_varied = part.group().is_some_and(|it| varied.contains(&it));
                    *penalties.entry(part.clone()).or_default() += 1 + u32::from(is_varied);
                }
                // A false play fails first on its supplies, and so hides what is wrong at its end.
                *starts += 1;
                if *starts % ONE_NEAR_IN == 2 && !landmarks.is_empty() {
                    let some =
                        landmarks.iter().filter(|_| *starts < ONE_NEAR_IN || rng.random_bool(0.7));
                    return some.fold(Precision::default(), Precision::with);
                }
                let mut near = groups.neighbourhood(distances);
                near.retain(|_| *starts % ONE_NEAR_IN == 1 && (*starts == 1 || rng.random()));
                near.iter().fold(Precision::default(), Precision::with)
            }
        }
    }
}

/// How far from the goal the farthest of the new parts is. An age counts as farther.
fn distance(groups: &Groups, distances: &[u32], more: &Precision, known: &Precision) -> u32 {
    let of = |part: &Part| match *part {
        Part::Most(group) | Part::Least(group) => distances[group],
        Part::Age(group) | Part::Urgency(group) => distances[group].saturating_add(1),
        Part::Sum(ref sum, _) => sum.iter().map(|it| distances[groups.of[it.0]]).min().unwrap_or(0),
        Part::WholeSteps => 0,
    };
    let new = more.0.iter().filter(|&(part, fineness)| known.0.get(part) < Some(fineness));
    new.map(|it| of(it.0)).max().unwrap_or(0).min(FARTHEST)
}
