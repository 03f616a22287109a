//! Visits only the part of a plot that bears on one question, with all else going either way.
//!
//! If that slice has no play to the target, the plot has none. If it has, the play is tried on the
//! real plot, and what made it fail there is kept as well.

mod alike;
mod cut;
mod kept;
mod search;
mod threads;

pub use cut::Slice;
pub use kept::Kept;
pub use search::Search;

use petriplot_engine::net::Cell;
use petriplot_engine::step::View;

use super::Method;
use super::guided::Followed;
use super::model::{Claim, Model, Target, logic};
use super::prover::{Proof, Prover};
use crate::explore::{Budget, Stop};

/// How much of what refused a play is added to the slice.
#[derive(Clone, Copy, PartialEq)]
enum Growth {
    OneTest,
    WholeRule,
}

impl Prover<'_, '_> {
    /// None if there is a real play to the target, or no more to keep.
    pub(super) fn by_slices(&mut self, target: &Target, budget: &mut Budget) -> Proof {
        // More in a slice can make for fewer states, since less goes either way.
        let half = budget.ration(budget.work() / 2, budget.memory());
        (self.refine(target, Growth::OneTest, &mut half.clone()))
            .or_else(|_| self.refine(target, Growth::WholeRule, &mut half.clone()))
    }

    fn refine(&mut self, target: &Target, growth: Growth, budget: &mut Budget) -> Proof {
        let (model, claim) = (self.model, target.claim(self.model));
        let has_deadline = claim.deadlines().next().is_some();
        let mut kept = Kept::nothing(model);
        kept.add(logic::cells_read(&target.tests), target.fires);
        if has_deadline && growth == Growth::WholeRule {
            // The better the slice knows how long things take, the sooner a play is seen to be late.
            kept.is_fine = true;
            kept.widen();
        }
        loop {
            budget.spend(cost_of_cutting(model, &kept) + target.context.len())?;
            let slice = Slice::cut(model, self.start, &kept, target);
            let fires = target.fires.and_then(|it| slice.own(it));
            let steps = match slice.search(fires, has_deadline && kept.is_fine, budget) {
                Ok(Search::Nowhere { states }) => {
                    return Ok(Some(Method::Slice { rules: slice.rules.len(), states }));
                }
                Ok(Search::Play(steps)) => steps,
                Err(Stop::At(limit)) => return Err(limit),
                Err(Stop::Halted(_)) => return Ok(None),
            };
            let followed = self.plays.follow(&steps, !kept.is_fine, self.findings, budget)?;
            let view = View { net: model.net, state: &followed.state };
            if followed.refused.is_none() && (target.fires.is_some() || claim.holds(view)) {
                return Ok(None);
            }
            let refused = followed.refused.filter(|_| growth == Growth::WholeRule);
            let mut cells = culprits(model, &kept, &claim, &followed);
            cells.extend(refused.iter().flat_map(|&rule| model.rule(rule).ready.cells()));
            let grew = kept.add(cells, None)
                || !std::mem::replace(&mut kept.is_fine, true)
                || kept.widen()
                || kept.add(
                    model.net.endings.iter().flat_map(|it| logic::cells_read(&it.tests)),
                    None,
                );
            if !grew {
                return Ok(None);
            }
        }
    }
}

pub fn cost_of_cutting(model: &Model, kept: &Kept) -> usize {
    model.net.cells + 8 * kept.rules().count()
}

/// Cells that are left out, and that the real play failed on. Those beside kept ones come first,
/// and then those that bring the fewest rules with them.
fn culprits(model: &Model, kept: &Kept, target: &Claim, followed: &Followed) -> Vec<Cell> {
    let view = View { net: model.net, state: &followed.state };
    let claim = followed.refused.map_or(target, |rule| &model.rule(rule).ready);
    let holds = |it: &Claim| if kept.is_fine { it.holds(view) } else { it.holds_at_some_age(view) };
    let unmet = claim.conjuncts().iter().filter(|part| !holds(part)).map(Claim::cells);
    let ending = view.ending().map(|it| logic::cells_read(&model.net.endings[it].tests));
    (unmet.chain(ending).filter(|cells| cells.iter().any(|&cell| !kept.has(cell))))
        .min_by_key(|cells| {
            let new = cells.iter().filter(|&&cell| !kept.has(cell));
            let rules: usize = new.map(|&cell| model.touchers[cell].len()).sum();
            (!cells.iter().any(|&cell| kept.has(cell)), rules)
        })
        .unwrap_or_default()
}
