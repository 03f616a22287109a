//! The evaluation function that scores a story. `docs/directing.md` gives the formulas.

use std::sync::Arc;

use petriplot_syntax::plot::{FEATURES, Taste};

use super::history::{FeatureCounts, History};
use crate::net::{Drama, Goal, Id, Point};

/// How much of its score a story is worth to a director that has missed its aim.
const MISSED: f64 = 0.5;

/// A feature that a game has added.
#[derive(Clone)]
pub struct Feature {
    pub name: String,
    pub weight: f64,
    pub measure: Arc<dyn Fn(&History) -> f64 + Send + Sync>,
}

#[derive(Clone, Default)]
pub struct Judge {
    pub added: Vec<Feature>,
    /// See [`super::mix`].
    pub aim: Option<Id<Goal>>,
}

impl Judge {
    pub fn aiming(&self, aim: Option<Id<Goal>>) -> Self {
        Self { added: self.added.clone(), aim }
    }

    /// The weights of the built-in features and then the added ones. They add up to 1.
    pub fn weights(&self, drama: &Drama) -> impl Iterator<Item = f64> {
        let weights = drama.taste.into_iter().chain(self.added.iter().map(|it| it.weight));
        let total: f64 = weights.clone().sum();
        weights.map(move |weight| weight / total)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        FEATURES.into_iter().chain(self.added.iter().map(|it| it.name.as_str()))
    }

    /// The value of each feature, from 0 to 1. A story with no ending has 0 in all.
    pub fn features(&self, drama: &Drama, history: &History) -> impl Iterator<Item = f64> {
        // `max` also turns a NaN into 0.
        let added = self.added.iter().map(|it| (it.measure)(history).clamp(0.0, 1.0).max(0.0));
        let has_ended = f64::from(history.ending.is_some());
        built_in(drama, history).into_iter().chain(added).map(move |value| value * has_ended)
    }

    /// With an aim, it is less for a story that has another ending.
    pub fn score(&self, drama: &Drama, history: &History) -> f64 {
        let weighed = self.features(drama, history).zip(self.weights(drama));
        let is_missed = self.aim.is_some() && self.aim != history.ending;
        weighed.map(|(value, it)| value * it).sum::<f64>() * if is_missed { MISSED } else { 1.0 }
    }
}

/// How many points make the opening of a story, and its close.
pub fn window(drama: &Drama) -> usize {
    drama.points.len().div_ceil(3).max(2)
}

fn built_in(drama: &Drama, history: &History) -> Taste {
    let FeatureCounts {
        points: length,
        pairs,
        same_location,
        same_thought,
        with_motives,
        motivated,
        freedom,
        cost,
    } = history.tally;
    let (points, window) = (&history.points[..], window(drama).min(history.points.len()));
    let (length, pairs) = (length.max(f64::MIN_POSITIVE), pairs.max(f64::MIN_POSITIVE));
    [
        same_location / pairs,
        same_thought / pairs,
        if with_motives > 0.0 { motivated / with_motives } else { 1.0 },
        mixing(drama, &points[..window]),
        homing(drama, &points[points.len() - window..]),
        freedom / length,
        (1.0 - cost / length).max(0.0),
    ]
}

/// Each subplot's share of those of `points` that are in one, by importance.
fn shares(drama: &Drama, points: &[Id<Point>]) -> impl Iterator<Item = f64> {
    let points = points.iter().map(|&it| &drama.points[it]).filter(|it| it.subplot.is_some());
    let all: f64 = points.clone().map(|it| it.importance).sum();
    let part = move |subplot| {
        points.clone().filter(|it| it.subplot == Some(subplot)).map(|it| it.importance).sum::<f64>()
    };
    (0..drama.subplots.len()).map(part).filter(|&part| part > 0.0).map(move |part| part / all)
}

pub fn mixing(drama: &Drama, opening: &[Id<Point>]) -> f64 {
    if drama.subplots.len() < 2 {
        return 1.0;
    }
    let entropy: f64 = shares(drama, opening).map(|share| -share * libm::log(share)).sum();
    (entropy / libm::log(drama.subplots.len().min(window(drama)) as f64)).clamp(0.0, 1.0)
}

pub fn homing(drama: &Drama, close: &[Id<Point>]) -> f64 {
    if drama.subplots.len() < 2 {
        return 1.0;
    }
    let even = 1.0 / drama.subplots.len() as f64;
    (shares(drama, close).fold(even, f64::max) - even) / (1.0 - even)
}
