//! The manager `exact`: expectimax to the end of the story, with a transposition table.

use std::collections::HashMap;

use super::environment::Environment;
use super::history::{Choice, FeatureCounts, History};
use super::judge::{Judge, window};
use super::search::Spent;
use crate::net::{Drama, Id, Point};

/// A position takes about 200 bytes.
pub const MAX_POSITIONS: usize = 2_000_000;
/// The search recurses for each point.
const MAX_POINTS: usize = 64;

#[derive(Default)]
pub struct Exact {
    values: HashMap<Box<[u32]>, f64>,
}

impl Exact {
    /// Each choice, with the score that it brings under the best moves after it.
    pub fn weigh(
        &mut self,
        environment: &impl Environment,
        judge: &Judge,
    ) -> Result<Vec<(Choice, f64)>, Spent> {
        environment
            .choices()
            .map(|choice| Ok((choice, self.worth(environment, judge, choice)?)))
            .collect()
    }

    pub fn worth(
        &mut self,
        environment: &impl Environment,
        judge: &Judge,
        choice: Choice,
    ) -> Result<f64, Spent> {
        let mut sum = 0.0;
        environment.outcomes(choice, (0, 1), &mut environment.clone(), |next, p| {
            sum += p * self.value(next, judge)?;
            Ok(())
        })?;
        Ok(sum)
    }

    fn value(&mut self, environment: &impl Environment, judge: &Judge) -> Result<f64, Spent> {
        let (drama, history) = (environment.drama(), environment.history());
        if !history.is_asking {
            return Ok(judge.score(drama, history));
        }
        let position = position(drama, history, !judge.added.is_empty());
        if let Some(&value) = self.values.get(&position) {
            return Ok(value);
        } else if self.values.len() >= MAX_POSITIONS || history.points.len() > MAX_POINTS {
            return Err(Spent);
        }
        let value = self.weigh(environment, judge)?.iter().fold(0.0, |best, it| it.1.max(best));
        self.values.insert(position, value);
        Ok(value)
    }
}

/// The table's key: all of a history that bears on its future and its score. A game's own features
/// may look at anything, so with those the key `is_whole`.
fn position(drama: &Drama, history: &History, is_whole: bool) -> Box<[u32]> {
    let mut numbers = Vec::new();
    let mut add = |part: &mut dyn Iterator<Item = usize>, is_ordered: bool| {
        let from = numbers.len();
        numbers.extend(part.map(|number| number as u32));
        if !is_ordered {
            numbers[from..].sort_unstable();
        }
        numbers.push(u32::MAX);
    };
    let points = history.points.iter().map(|point| point.index());
    add(&mut points.clone(), is_whole);
    add(&mut history.moves.iter().map(|it| it.1.index()), is_whole);
    if is_whole {
        add(&mut history.moves.iter().map(|it| it.0), true);
    }
    // Mixing and homing tell points apart only by their subplot and importance.
    let sort = |point: &Point| (point.subplot, point.subplot.map(|_| point.importance));
    let first_alike =
        |&id: &Id<Point>| drama.points.iter().position(|it| sort(it) == sort(&drama.points[id]));
    let subplots = history.points.iter().filter_map(first_alike);
    add(&mut subplots.clone().take(window(drama)), false);
    add(&mut subplots.rev().take(window(drama)).chain(points.rev().take(1)), true);
    for hint in &history.hints {
        let multiplier = (hint.multiplier as f32).to_bits() as usize;
        add(&mut [hint.point.index(), multiplier, hint.left as usize].into_iter(), true);
    }
    let FeatureCounts {
        pairs,
        points: _,
        same_location,
        same_thought,
        motivated,
        freedom,
        with_motives: _,
        cost: _,
    } = history.tally;
    let tallies = [pairs, same_location, same_thought, motivated, freedom].map(|it| it * 1e7);
    add(&mut tallies.into_iter().map(|it| (it + 0.5) as usize), true);
    numbers.into()
}
