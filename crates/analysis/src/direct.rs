//! Nelson and Mateas's experiment: many stories with no manager, beside some with one.

use std::collections::HashSet;
use std::time::Duration;

use petriplot_engine::director::{Director, Environment, History, Manager};
use petriplot_engine::net::Site;
use petriplot_engine::on_environment;
use petriplot_engine::step::run_seed;

use crate::host::Context;
use crate::simulate::{Z, rounds};

/// Each run's score is kept.
pub const MAX_RUNS: u64 = 10_000_000;

/// Scores from 0 to 1 fall into so many bins.
pub const BINS: usize = 50;

/// At most so many runs are played before they are summed. They are summed in order, so that the
/// threads change no digit.
const BATCH: u64 = 1024;

#[derive(Clone, Copy)]
pub struct Experiment {
    pub seed: u64,
    /// Whether the player does. The director always expects so.
    pub heeds_hints: bool,
    pub decision_time: Option<Duration>,
}

/// Some stories, all told under one manager.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// Sorted. A story that was cut off has none, and counts in nothing but `cut_off`.
    pub scores: Vec<f64>,
    /// Sums, by feature.
    pub features: Vec<f64>,
    /// How many stories had each ending, and each move.
    pub endings: Vec<u64>,
    pub moves: Vec<u64>,
    pub points: u64,
    pub cut_off: u64,
    /// Hashes of the orders that the points came in.
    stories: HashSet<u64>,
}

impl Experiment {
    /// Fewer than `runs`, if it is interrupted. What it may `show` now and then is not yet sorted.
    pub fn sample(
        self,
        director: &Director,
        runs: u64,
        mut show: Option<&mut dyn FnMut(&Sample)>,
        context: &Context,
    ) -> Sample {
        let net = &director.net;
        let mut sample = Sample {
            features: director.judge.names().map(|_| 0.0).collect(),
            endings: vec![0; net.endings.len()],
            moves: vec![0; net.drama.moves.len()],
            ..Sample::default()
        };
        on_environment!(director, |start| {
            for round in rounds(0..runs, BATCH, show.is_some(), context) {
                let histories: Vec<_> = context
                    .host
                    .map(round.collect(), |run| self.tell(director, &start, run, context));
                histories.iter().flatten().for_each(|history| sample.add(director, history));
                show.iter_mut().for_each(|show| show(&sample));
            }
        });
        sample.sorted()
    }

    /// The same runs with no manager.
    pub fn unmanaged(self, director: &Director, runs: u64, context: &Context) -> Sample {
        self.sample(&Director { manager: Manager::None, ..director.clone() }, runs, None, context)
    }

    fn tell(
        self,
        director: &Director,
        start: &impl Environment,
        run: u64,
        context: &Context,
    ) -> Option<History> {
        let (mut environment, seed) = (start.clone(), run_seed(self.seed, run));
        let is_interrupted = || context.is_cancelled();
        environment.play(None, seed);
        while environment.history().is_asking && !is_interrupted() {
            let (asked, nth) = (context.host.now(), environment.history().points.len() as u64);
            let is_late =
                || self.decision_time.is_some_and(|time| context.host.now() - asked >= time);
            let decision = director.decide(&environment, seed, &|| is_late() || is_interrupted());
            environment.heed_hints(self.heeds_hints);
            environment.play(decision.choice, run_seed(seed, nth));
            environment.heed_hints(true);
        }
        context.add_runs(1);
        (!is_interrupted()).then(|| environment.history().clone())
    }
}

impl Sample {
    fn add(&mut self, director: &Director, history: &History) {
        if history.is_cut_off {
            return self.cut_off += 1;
        }
        let (judge, drama) = (&director.judge, &director.net.drama);
        self.scores.push(judge.score(drama, history));
        self.features
            .iter_mut()
            .zip(judge.features(drama, history))
            .for_each(|(sum, it)| *sum += it);
        history.ending.into_iter().for_each(|ending| self.endings[ending.index()] += 1);
        history.moves.iter().for_each(|it| self.moves[it.1.index()] += 1);
        self.points += history.points.len() as u64;
        self.stories.insert(Site::new(format!("{:?}", history.points)).key);
    }

    pub fn sorted(mut self) -> Self {
        self.scores.sort_by(f64::total_cmp);
        self
    }

    pub fn runs(&self) -> u64 {
        self.scores.len() as u64 + self.cut_off
    }

    /// The share of all the runs that so many are.
    pub fn share(&self, count: u64) -> f64 {
        count as f64 / self.runs().max(1) as f64
    }

    /// A mean over the stories with a score, as low and as high as those cut off could make it.
    pub fn widened(&self, [low, high]: [f64; 2], most: f64) -> [f64; 2] {
        let open = self.share(self.cut_off);
        [low * (1.0 - open), high * (1.0 - open) + most * open]
    }

    /// A sum over the stories with a score, for each.
    pub fn each(&self, sum: f64) -> f64 {
        sum / self.scores.len().max(1) as f64
    }

    pub fn mean(&self) -> f64 {
        self.each(self.scores.iter().sum())
    }

    /// Of the mean, at 95%, whatever the stories that were cut off would have scored.
    pub fn interval(&self) -> [f64; 2] {
        let mean = self.mean();
        let squares: f64 = self.scores.iter().map(|score| (score - mean) * (score - mean)).sum();
        let margin = Z * self.each(squares / (self.scores.len().max(2) - 1) as f64).sqrt();
        self.widened([mean - margin, mean + margin], 1.0)
    }

    pub fn median(&self) -> f64 {
        let at = |index: usize| self.scores.get(index).copied().unwrap_or(0.0);
        at(self.scores.len().saturating_sub(1) / 2).midpoint(at(self.scores.len() / 2))
    }

    /// How many in a hundred of these scores are below that one. A tie counts as half.
    pub fn percentile(&self, score: f64) -> f64 {
        let below = |slack: f64| self.scores.partition_point(|&it| it < score + slack);
        50.0 * self.each((below(-1e-12) + below(1e-12)) as f64)
    }

    pub fn histogram(&self) -> [u64; BINS] {
        let mut counts = [0; BINS];
        let bin = |score: f64| ((score * BINS as f64 + 1e-9) as usize).min(BINS - 1);
        self.scores.iter().for_each(|&score| counts[bin(score)] += 1);
        counts
    }

    pub fn distinct_stories(&self) -> usize {
        self.stories.len()
    }

    /// Those that were cut off too.
    pub fn unfinished(&self) -> u64 {
        self.runs() - self.endings.iter().sum::<u64>()
    }
}
