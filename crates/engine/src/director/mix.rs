//! Keeps the endings varied, by a mixed strategy.
//!
//! Each story has an *aim*, drawn from its seed: an ending that the director is to bring about, or
//! none. The odds of the aims are chosen so that the endings come in the wanted mix, at the least
//! cost in score. The mix is linear in those odds, so a small error in them stays small.

use super::environment::Environment;
use super::judge::Judge;
use super::policy::{Evaluator, Policy, PolicyEstimator};
use super::search::{Effort, best_of, weigh};
use crate::net::{Drama, Goal, Id};
use crate::step::{Key, run_seed};

/// What the square of a share's error counts for, beside the score.
const STRICTNESS: f64 = 10.0;
const ROUNDS: u32 = 4000;
/// The aims are tried with a short search, since any search brings an ending about more often than the
/// policy does alone.
const SIMULATIONS: u64 = 60;
const FEWEST_STORIES: u64 = 100;

/// Both lists are by ending, and empty for a director that minds only the score.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mix {
    /// Among the stories that have an ending.
    pub wanted: Vec<f64>,
    /// How likely each is to be a story's aim. The other stories have none.
    pub aims: Vec<f64>,
}

/// What came of some stories.
#[derive(Clone)]
pub struct Outcomes {
    score: f64,
    /// By ending, among those that have one.
    shares: Vec<f64>,
}

impl Outcomes {
    pub fn of<S: Environment>(
        start: &S,
        judge: &Judge,
        stories: u64,
        mut director: impl FnMut(&S) -> super::Choice,
    ) -> Self {
        let (drama, mut environment) = (start.drama(), start.clone());
        let (mut score, mut shares) = (0.0, vec![0.0; drama.shares.len()]);
        for seed in (0..stories).map(|story| run_seed(2, story)) {
            environment.clone_from(start);
            environment.play(None, seed);
            environment.play_out(seed, &mut director);
            score += judge.score(drama, environment.history()) / stories as f64;
            environment.history().ending.into_iter().for_each(|it| shares[it.index()] += 1.0);
        }
        let ended = shares.iter().sum::<f64>().max(1.0);
        Self { score, shares: shares.into_iter().map(|count| count / ended).collect() }
    }
}

impl Mix {
    /// The author's shares. The other endings divide the rest as they do with no manager.
    pub fn new(drama: &Drama, unmanaged: &Outcomes) -> Self {
        let rest = (1.0 - drama.shares.iter().flatten().sum::<f64>()).max(0.0);
        let each = || drama.shares.iter().zip(&unmanaged.shares);
        let unstated = || each().filter(|it| it.0.is_none()).map(|it| it.1);
        let (count, total) = (unstated().count() as f64, unstated().sum::<f64>());
        let part = |usual: f64| if total > 0.0 { usual / total } else { 1.0 / count };
        let wanted: Vec<_> =
            each().map(|(stated, &usual)| stated.unwrap_or_else(|| rest * part(usual))).collect();
        Self { aims: vec![0.0; wanted.len()], wanted }
    }

    /// None, and then each ending that is wanted at all.
    fn candidates(&self) -> Vec<Option<Id<Goal>>> {
        let wanted = (0..self.wanted.len()).filter(|&it| self.wanted[it] > 0.0);
        [None].into_iter().chain(wanted.map(|it| Some(Id::new(it)))).collect()
    }

    pub fn aim(&self, seed: u64) -> Option<Id<Goal>> {
        let mut left = Key::new(seed).at(u64::MAX).unit();
        let found = self.aims.iter().position(|odds| {
            left -= odds;
            left < 0.0
        });
        found.map(Id::new)
    }

    /// For a rehearsal. With that probability it is any aim, so that each is learnt.
    pub fn rehearsed_aim(&self, seed: u64, curiosity: f64) -> Option<Id<Goal>> {
        let (luck, candidates) = (Key::new(seed).at(u64::MAX - 1), self.candidates());
        match luck.unit() < curiosity {
            true => candidates[(luck.at(0).unit() * candidates.len() as f64) as usize],
            false => self.aim(seed),
        }
    }
}

/// Plays stories with each aim, and sets the odds of the aims by the Frank-Wolfe method. Their number
/// is such that they cost about as much as so many `rehearsals`.
pub fn calibrate<S: Environment>(start: &S, judge: &Judge, policy: &mut Policy, rehearsals: u64) {
    let candidates = policy.mix.candidates();
    let stories = FEWEST_STORIES.max(rehearsals / SIMULATIONS / candidates.len() as u64);
    let try_aim = |&aim: &Option<Id<Goal>>| {
        let aiming = judge.aiming(aim);
        let mut decisions = 0;
        Outcomes::of(start, judge, stories, |it| {
            let estimator = PolicyEstimator(policy, Evaluator::new(&aiming));
            let effort = Effort { simulations: SIMULATIONS, is_out_of_time: &|| false };
            decisions += 1;
            best_of(weigh(it, &aiming, estimator, effort, run_seed(3, decisions)), it.unmanaged())
                .choice
        })
    };
    let outcomes: Vec<_> = candidates.iter().map(try_aim).collect();
    let Mix { wanted, aims } = &mut policy.mix;
    let mut shares = outcomes[0].shares.clone();
    aims.fill(0.0);
    for round in 0..ROUNDS {
        let slope = |it: &Outcomes| {
            let excess = shares.iter().zip(&*wanted).map(|(share, wanted)| share - wanted);
            it.score - 2.0 * STRICTNESS * excess.zip(&it.shares).map(|(a, b)| a * b).sum::<f64>()
        };
        // Of equals the last is taken, which is to have no aim.
        let best = (0..outcomes.len())
            .rev()
            .max_by(|&a, &b| slope(&outcomes[a]).total_cmp(&slope(&outcomes[b])));
        let (best, step) = (best.unwrap_or(0), 2.0 / f64::from(round + 2));
        shares.iter_mut().zip(&outcomes[best].shares).for_each(|(it, to)| *it += step * (to - *it));
        aims.iter_mut().for_each(|odds| *odds *= 1.0 - step);
        candidates[best].into_iter().for_each(|ending| aims[ending.index()] += step);
    }
}
