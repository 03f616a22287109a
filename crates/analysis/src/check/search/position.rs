//! A state together with the moves that led to it.

use std::rc::Rc;

use petriplot_engine::step::{Cohort, State};
use petriplot_syntax::plot::Step;

use super::stepper::Move;

/// The moves from the start. Plays that begin alike share their beginning.
#[derive(Clone, Default)]
pub struct Path(Option<Rc<(Path, Move)>>);

impl Path {
    pub fn push(&mut self, next: Move) {
        *self = Self(Some(Rc::new((std::mem::take(self), next))));
    }

    pub fn moves(&self) -> Vec<&Move> {
        let links = std::iter::successors(self.0.as_deref(), |link| link.0.0.as_deref());
        let mut moves: Vec<_> = links.map(|link| &link.1).collect();
        moves.reverse();
        moves
    }
}

// The derived one would recurse as deep as the path is long.
impl Drop for Path {
    fn drop(&mut self) {
        while let Some((mut before, _)) = self.0.take().and_then(Rc::into_inner) {
            self.0 = before.0.take();
        }
    }
}

#[derive(Clone, Default)]
pub struct Position {
    pub path: Path,
    /// As a run has it, not in canonical form.
    pub state: State,
}

/// A position that is kept for later, without the cells that are 0.
#[derive(Clone)]
pub struct Stored {
    path: Path,
    pub now: Step,
    cells: Box<[(u32, i64)]>,
    young: Box<[Cohort]>,
}

impl Stored {
    pub fn new(Position { path, state }: &Position) -> Self {
        let cells = (0..).zip(state.cells.iter().copied()).filter(|it| it.1 != 0).collect();
        Self { path: path.clone(), now: state.now, cells, young: state.young[..].into() }
    }

    /// `into` has as many cells as the plot.
    pub fn restore(&self, into: &mut Position) {
        let Position { path, state } = into;
        (*path, state.now) = (self.path.clone(), self.now);
        state.cells.fill(0);
        self.cells.iter().for_each(|&(cell, value)| state.cells[cell as usize] = value);
        state.young.clear();
        state.young.extend_from_slice(&self.young);
    }

    /// About so many, and the same on every platform.
    pub fn bytes(&self) -> usize {
        256 + 16 * self.cells.len() + 32 * self.young.len()
    }
}
