//! Visits only the part of a plot that bears on one question, with all else going either way.
//!
//! If that slice has no play to the target, the plot has none. If it has, the play is tried on the
//! real plot, and what made it fail there is kept as well.

mod cut;
mod kept;

pub use cut::Slice;
pub use kept::Kept;

use super::exhaustive::always_ends;
use super::guided::Followed;
use super::model::{Claim, Model, Target, in_steps, tests};
use super::prover::{Proof, Prover};
use super::{Method, Want};
use crate::explore::{Budget, Graph, StateId, Stop, Successors, Watcher};
use crate::net::{Cell, Goal, Id, Rule};
use crate::step::{Outcome, State, View};

/// The slice is searched so far, then twice as far, and so on, until the target turns up.
const FIRST_LOOK: StateId = 16;

enum Search {
    Nowhere { states: usize },
    Play(Vec<Vec<Want>>),
}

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
        let mut kept = Kept::nothing(model);
        kept.add(tests::cells(&target.tests), target.fires);
        loop {
            budget.spend(cost_of_cutting(model, &kept) + target.context.len())?;
            let slice = Slice::cut(model, self.start, &kept, target);
            let steps = match search(&slice, target.fires.and_then(|it| slice.own(it)), budget) {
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
                || kept.add(model.net.endings.iter().flat_map(|it| tests::cells(&it.tests)), None);
            if !grew {
                return Ok(None);
            }
        }
    }

    /// Whether `ending` and all that it hangs on are a story of their own, which can always end.
    pub(super) fn by_main_thread(&mut self, ending: Id<Goal>, budget: &mut Budget) -> Proof {
        let (model, mut kept) = (self.model, Kept::nothing(self.model));
        kept.is_fine = true;
        kept.add(tests::cells(&model.net.endings[ending].tests), None);
        while kept.widen() {
            budget.spend(kept.rules().count())?;
        }
        budget.spend(cost_of_cutting(model, &kept))?;
        if kept.rules().count() == model.net.rules.len() {
            return Ok(None);
        }
        let slice = Slice::cut(model, self.start, &kept, &Target::default());
        if !slice.is_exact || slice.net.endings.is_empty() {
            return Ok(None);
        }
        let states = always_ends(&slice.net, &slice.start, budget)?;
        Ok(states.map(|states| Method::Slice { rules: slice.rules.len(), states }))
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
    let ending = view.ending().map(|it| tests::cells(&model.net.endings[it].tests));
    (unmet.chain(ending).filter(|cells| cells.iter().any(|&cell| !kept.has(cell))))
        .min_by_key(|cells| {
            let new = cells.iter().filter(|&&cell| !kept.has(cell));
            let rules: usize = new.map(|&cell| model.touchers[cell].len()).sum();
            (!cells.iter().any(|&cell| kept.has(cell)), rules)
        })
        .unwrap_or_default()
}

/// Looks out for the state that meets the target, or from which the rule fires.
struct Lookout {
    fires: Option<Id<Rule>>,
    found: Option<StateId>,
}

impl Watcher for Lookout {
    fn state(&mut self, id: StateId, view: View, _: Option<Id<Goal>>) {
        if self.found.is_none() && self.fires.is_none() && view.meets(&view.net.nevers[Id::new(0)])
        {
            self.found = Some(id);
        }
    }

    fn step(&mut self, from: StateId, outcome: &Outcome) {
        if self.fires.is_some_and(|rule| outcome.fired.contains(&rule)) {
            self.found.get_or_insert(from);
        }
    }
}

fn search(slice: &Slice, fires: Option<Id<Rule>>, budget: &mut Budget) -> Result<Search, Stop> {
    let mut graph = Graph::starting_at(&slice.net, slice.start.clone(), budget)?;
    let mut lookout = Lookout { fires, found: None };
    let found = loop {
        let count = graph.expanded().saturating_mul(2).max(FIRST_LOOK);
        let end = in_steps(&slice.net, budget, |budget| graph.expand(count, budget, &mut lookout));
        match (lookout.found, end) {
            (Some(found), _) => break found,
            (None, Ok(())) if graph.frontier().is_empty() => {
                return Ok(Search::Nowhere { states: graph.store.len() });
            }
            (None, end) => end?,
        }
    };
    let (path, mut successors) = (graph.ways().path(found), Successors::new(&slice.net));
    let (mut steps, mut from, mut to) = (Vec::new(), State::default(), State::default());
    for (at, &id) in path.iter().enumerate() {
        graph.store.fetch(id, &mut from);
        match path.get(at + 1) {
            Some(&next) => graph.store.fetch(next, &mut to),
            None if fires.is_none() => break,
            None => {}
        }
        let mut fewest: Option<Vec<Want>> = None;
        successors.each(&from, budget, |next| {
            graph.canon.apply(next.state);
            let fits = match fires.filter(|_| id == found) {
                Some(rule) => next.outcome.fired.contains(&rule),
                None => *next.state == to,
            };
            if fits && fewest.as_ref().is_none_or(|it| next.outcome.fired.len() < it.len()) {
                fewest = Some(slice.wants(next.outcome));
            }
            Ok(())
        })?;
        steps.extend(fewest);
    }
    Ok(Search::Play(steps))
}

impl Slice {
    /// What the real plot has to do to go the same way.
    pub fn wants(&self, outcome: &Outcome) -> Vec<Want> {
        let want = |&own: &Id<Rule>| {
            let picks = self.net.rules[own].takes.iter().find(|it| it.pattern.matches.len() > 1);
            let taken = outcome
                .taken
                .iter()
                .find(|it| it.rule == own && picks.is_some_and(|take| take.place == it.take));
            Some(Want { rule: *self.rules.get(own.index())?, kind: taken.map(|it| it.kind) })
        };
        outcome.fired.iter().filter_map(want).collect()
    }
}
