//! The environment in which a director tries out its moves, in the sense of reinforcement learning,
//! and a fast one for plots that are only plot points in a partial order.

use super::history::{Choice, History};
use crate::net::{Does, Drama, Id, Move, Point};
use crate::step::{Key, run_seed};

/// A story with a simulated player in it. Between calls, it waits for the director or is over.
pub trait Environment: Clone {
    fn drama(&self) -> &Drama;

    fn history(&self) -> &History;

    /// Whether the plot lets the move be made, given that the history allows it.
    fn is_ready(&self, it: Id<Move>) -> bool;

    /// Makes that choice, and plays on with the luck of `seed` until the director is asked again.
    fn play(&mut self, choice: Choice, seed: u64);

    /// Sets whether the player follows hints from now on.
    fn heed_hints(&mut self, heeds: bool);

    /// Undoes the temporary denials, at no cost.
    fn lift_temporary_denials(&mut self);

    /// Visits the outcomes of a choice, each with its probability: all of them, or else so many
    /// samples.
    fn outcomes<E>(
        &self,
        choice: Choice,
        (seed, samples): (u64, u64),
        next: &mut Self,
        mut visit: impl FnMut(&Self, f64) -> Result<(), E>,
    ) -> Result<(), E> {
        (0..samples).try_for_each(|sample| {
            next.clone_from(self);
            next.play(choice, run_seed(seed, sample));
            visit(next, 1.0 / samples as f64)
        })
    }

    /// The choice to pass, and then each move that can be made.
    fn choices(&self) -> impl Iterator<Item = Choice> {
        let (drama, history) = (self.drama(), self.history());
        let moves = drama.moves.ids().filter(|&it| history.allows(drama, it) && self.is_ready(it));
        std::iter::once(None).chain(moves.map(Some))
    }

    /// What is done with no manager: the story is ended as soon as it can be.
    fn unmanaged(&self) -> Choice {
        self.history().ending_move(self.drama())
    }

    /// Plays to the end, with that director.
    fn play_out(&mut self, seed: u64, mut director: impl FnMut(&Self) -> Choice) {
        while self.history().is_asking {
            let choice = director(self);
            self.play(choice, run_seed(seed, self.history().points.len() as u64));
        }
    }
}

/// The temporary denials that hold, with their points.
pub fn temporary_denials(drama: &Drama, history: &History) -> Vec<(Id<Move>, Id<Point>)> {
    let denial = |&(_, id): &(usize, Id<Move>)| match drama.moves[id].does {
        Does::Deny { point, is_temporary: true } if history.holds(drama, id) => Some((id, point)),
        _ => None,
    };
    history.moves.iter().filter_map(denial).collect()
}

/// The fast environment. For a plot that [`Drama::is_plain`], the history is the whole state.
pub struct PointEnvironment<'a> {
    pub drama: &'a Drama,
    /// The player's weight for each point.
    pub wants: &'a [f64],
    pub heeds_hints: bool,
    pub history: History,
}

impl Clone for PointEnvironment<'_> {
    fn clone(&self) -> Self {
        Self { history: self.history.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.drama, self.wants, self.heeds_hints) =
            (source.drama, source.wants, source.heeds_hints);
        self.history.clone_from(&source.history);
    }
}

impl<'a> PointEnvironment<'a> {
    pub fn start(drama: &'a Drama, wants: &'a [f64]) -> Self {
        Self { drama, wants, heeds_hints: true, history: History::new(drama) }
    }

    /// The points that may come next, once the director has decided, each with its weight.
    fn candidates(&self) -> impl Iterator<Item = (Id<Point>, f64)> + Clone {
        let caused = self.history.caused(self.drama);
        let weighed = self.history.allowed().map(move |point| match caused {
            Some(caused) => (point, f64::from(point == caused)),
            None if self.heeds_hints => {
                (point, self.wants[point.index()] * self.history.hint_factor(point))
            }
            None => (point, self.wants[point.index()]),
        });
        weighed.filter(|it| it.1 > 0.0 && self.history.ending.is_none())
    }

    fn happen(&mut self, point: Id<Point>) {
        let Self { drama, history, .. } = self;
        history.happen(drama, point);
        let ending = drama.endings.iter().find(|it| it.1.holds(&|it| history.has_happened(it)));
        (history.ending, history.is_asking) = (ending.map(|it| it.0), ending.is_none());
    }
}

impl Environment for PointEnvironment<'_> {
    fn drama(&self) -> &Drama {
        self.drama
    }

    fn history(&self) -> &History {
        &self.history
    }

    fn is_ready(&self, _: Id<Move>) -> bool {
        true
    }

    fn play(&mut self, choice: Choice, seed: u64) {
        self.history.decide(self.drama, choice);
        let mut left = Key::new(seed).unit() * self.candidates().map(|it| it.1).sum::<f64>();
        let mut picked = None;
        for (point, weight) in self.candidates() {
            (picked, left) = (Some(point), left - weight);
            if left < 0.0 {
                break;
            }
        }
        picked.into_iter().for_each(|point| self.happen(point));
    }

    fn heed_hints(&mut self, heeds: bool) {
        self.heeds_hints = heeds;
    }

    fn lift_temporary_denials(&mut self) {
        for (_, point) in temporary_denials(self.drama, &self.history) {
            self.history.lift(point);
        }
    }

    fn outcomes<E>(
        &self,
        choice: Choice,
        _: (u64, u64),
        next: &mut Self,
        mut visit: impl FnMut(&Self, f64) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut decided = self.clone();
        decided.history.decide(self.drama, choice);
        let total: f64 = decided.candidates().map(|it| it.1).sum();
        if total == 0.0 {
            return visit(&decided, 1.0);
        }
        decided.candidates().try_for_each(|(point, weight)| {
            next.clone_from(&decided);
            next.happen(point);
            visit(next, weight / total)
        })
    }
}
