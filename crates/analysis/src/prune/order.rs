//! A dominance relation: which values of a variable are at least as good as which others, whatever
//! the rest of the state.
//!
//! Holding a key is as good as having it lie in the hall if, whatever a player can do with the key
//! in the hall, one who holds it comes out no worse by giving the same command, or by giving none.
//! That is a simulation in the sense of Torralba and Hoffmann's dominance pruning: a better state is
//! never further from the win. So a command that only makes things worse is on no shortest way.

use foldhash::HashMap;
use petriplot_engine::net::Cell;

use super::paths::{Fate, Path, ValueChange};
use crate::explore::Budget;

/// For a variable and a value, the other values that are as good.
pub struct Order(HashMap<(Cell, i64), Vec<i64>>);

impl Order {
    /// Computes a greatest fixed point: assumes that all values which a command turns into each
    /// other are equally good, and removes what a path refutes until none does. The variables that
    /// an ending tests stay unordered.
    pub fn find(commands: &[Vec<Path>], is_tested: &[bool], budget: &mut Budget) -> Option<Self> {
        let mut order = Self(HashMap::default());
        let going_on = commands.iter().flatten().filter(|path| path.fate == Fate::GoesOn);
        let changes = going_on.flat_map(|path| &path.changes);
        for (cell, changes) in changes.filter(|it| !is_tested[it.0]) {
            for &ValueChange { from, to } in changes.iter() {
                order.suppose(*cell, from, to);
                order.suppose(*cell, to, from);
            }
        }
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for paths in commands {
                for path in paths.iter().filter(|path| path.fate != Fate::Fails) {
                    budget.spend(path.size()).ok()?;
                    if !order.gains_nothing(path) {
                        is_settled &= !order.refute_by(path, paths, budget)?;
                    }
                }
            }
        }
        Some(order)
    }

    /// Whether the state after `path` is always at best as good as the one before.
    pub fn gains_nothing(&self, path: &Path) -> bool {
        self.gains_nothing_but(path, None)
    }

    fn gains_nothing_but(&self, path: &Path, but: Option<Cell>) -> bool {
        let worsens = |cell, changes: &[ValueChange]| {
            changes.iter().all(|it| self.is_at_most(cell, it.to, it.from))
        };
        path.fate == Fate::GoesOn
            && path
                .changes
                .iter()
                .all(|(cell, changes)| Some(*cell) == but || worsens(*cell, changes))
    }

    fn is_at_most(&self, cell: Cell, worse: i64, better: i64) -> bool {
        worse == better || self.0.get(&(cell, worse)).is_some_and(|it| it.contains(&better))
    }

    fn suppose(&mut self, cell: Cell, worse: i64, better: i64) {
        if !self.is_at_most(cell, worse, better) {
            self.0.entry((cell, worse)).or_default().push(better);
        }
    }

    /// Removes each "better" value that cannot simulate `path`, and tells whether there was one.
    fn refute_by(&mut self, path: &Path, siblings: &[Path], budget: &mut Budget) -> Option<bool> {
        let mut refuted = Vec::new();
        for &(cell, ref changes) in &path.changes {
            let can_sit_out = self.gains_nothing_but(path, Some(cell));
            for &ValueChange { from, to } in changes.iter() {
                for &better in self.0.get(&(cell, from)).into_iter().flatten() {
                    let is_answered = (can_sit_out && self.is_at_most(cell, to, better))
                        || match path.after(cell, better) {
                            Some(theirs) => {
                                path.fate == Fate::Wins || self.is_at_most(cell, to, theirs)
                            }
                            None => {
                                budget.spend(siblings.len() / 8 + 1).ok()?;
                                siblings
                                    .iter()
                                    .all(|other| self.answers(path, other, cell, to, better))
                            }
                        };
                    refuted.extend((!is_answered).then_some((cell, from, better)));
                }
            }
        }
        for &(cell, worse, better) in &refuted {
            self.0.entry((cell, worse)).or_default().retain(|&it| it != better);
        }
        Some(!refuted.is_empty())
    }

    /// One player takes `path`, on which `cell` becomes `to`. Another has `better` there and is
    /// otherwise the same. Whether that one does no worse on `other`, or cannot come to take it.
    fn answers(&self, path: &Path, other: &Path, cell: Cell, to: i64, better: i64) -> bool {
        let Some(theirs) = other.after(cell, better) else { return true };
        let mut keeps_up = path.fate == Fate::GoesOn && self.is_at_most(cell, to, theirs);
        for &(at, ref changes) in
            path.changes.iter().chain(&other.changes).filter(|it| it.0 != cell)
        {
            let both = |it: &ValueChange| path.after(at, it.from).zip(other.after(at, it.from));
            let mut shared = changes.iter().filter_map(both).peekable();
            if shared.peek().is_none() {
                return true;
            }
            keeps_up = keeps_up && shared.all(|(ours, theirs)| self.is_at_most(at, ours, theirs));
        }
        other.fate == Fate::Wins || (other.fate == Fate::GoesOn && keeps_up)
    }
}
