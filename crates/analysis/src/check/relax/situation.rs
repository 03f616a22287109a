//! Where the relaxation starts from: one state, or a set of them.

use petriplot_engine::net::{Cell, Pattern};
use petriplot_engine::step::{Known, View};
use petriplot_syntax::plot::{Expression, Step};

use crate::check::model::Bound;

/// For a set of states each answer is the most hopeful, and times count from the earliest state.
pub trait Situation {
    /// See [`Bound::gap`].
    fn gap(&self, bound: &Bound) -> i64;

    fn may_be(&self, condition: &Expression<Cell>, holds: bool) -> bool;

    /// In how many steps the test can come out so with nothing firing, and how many tokens it lacks.
    fn aged(&self, pattern: &Pattern, holds: bool) -> (Option<Step>, i64);

    /// The steps until a time is sure to be reached.
    fn sure_in(&self, time: &Pattern) -> Step;

    /// None if it has several.
    fn value(&self, cell: Cell) -> Option<i64>;
}

impl Situation for View<'_> {
    fn gap(&self, bound: &Bound) -> i64 {
        bound.gap(self.state)
    }

    fn may_be(&self, condition: &Expression<Cell>, holds: bool) -> bool {
        (View::value(*self, condition) != 0) == holds
    }

    fn aged(&self, pattern: &Pattern, holds: bool) -> (Option<Step>, i64) {
        if !holds {
            return ((!self.has(pattern, &mut Known)).then_some(0), -1);
        }
        match i64::from(pattern.count) - self.count_at_any_age(pattern) {
            gap @ 1.. => (None, gap),
            gap => (Some(old_enough_in(*self, pattern, -gap)), 1),
        }
    }

    fn sure_in(&self, time: &Pattern) -> Step {
        sure_in(*self, time)
    }

    fn value(&self, cell: Cell) -> Option<i64> {
        Some(self.state.cells[cell])
    }
}

/// The fewest steps until all but `spare` of the tokens that match can be old enough.
fn old_enough_in(view: View, pattern: &Pattern, mut spare: i64) -> Step {
    let shortest = pattern.age.map_or(0, |wait| view.net.waits[wait].law.shortest);
    let young = pattern.matches.iter().flat_map(|found| view.state.young_of(found.kind));
    let mut young: Vec<(Step, u32)> = young.map(|it| (it.born, it.count)).collect();
    young.sort_unstable();
    let last = young.into_iter().rfind(|&(_, count)| {
        spare -= i64::from(count);
        spare < 0
    });
    last.map_or(0, |(born, _)| (born + shortest - view.state.now).max(0))
}

/// The steps until the oldest token that matches is sure to be old enough.
pub fn sure_in(view: View, pattern: &Pattern) -> Step {
    let longest = pattern.age.map_or(0, |wait| view.net.waits[wait].law.longest);
    let young = pattern.matches.iter().flat_map(|found| view.state.young_of(found.kind));
    let oldest = young.map(|cohort| cohort.born).min();
    oldest.map_or(0, |born| (longest - (view.state.now - born)).max(0))
}
