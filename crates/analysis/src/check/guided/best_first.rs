//! Puzzles: go on from whichever state seems nearest to the goal, and from none twice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::helm::Manner;
use super::{Plays, SceneId};
use crate::check::relax::{Compass, Estimate, Plan};
use crate::check::{Findings, Question, Want};
use crate::explore::{Budget, Limit};

/// The steps yet to be tried, each ranked by the state that it starts from.
type Queue = BinaryHeap<Reverse<(Estimate, SceneId, Try)>>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Try {
    Do(Vec<Want>),
    /// Waits until it can be done, and does it.
    Await(Want),
    WaitLong,
    Restrain,
}

/// After coming nearer than ever, so many more steps are taken from the plans alone.
const TRUST: usize = 50;

const BYTES_PER_TRY: usize = 128;

impl Plays<'_> {
    /// Returns the scene that arrives, if one does.
    pub(super) fn best_first(
        &mut self,
        question: Question,
        compass: &mut Compass,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Option<SceneId>, Limit> {
        let (mut planned, mut others) = (Queue::new(), Queue::new());
        let (mut seen, mut record, mut trust) = (HashSet::default(), None, 0);
        let (mut reached, mut repeats) = (Some(0), HashMap::<u64, u64>::default());
        for turn in 0_usize.. {
            if let Some(at) = reached {
                if self.arrives(at, question) {
                    return Ok(Some(at));
                }
                let is_new = self.scenes[at].ending.is_none() && seen.insert(self.fingerprint(at));
                budget.spend(if is_new { compass.cost + 2 * self.model.step_cost() } else { 0 })?;
                match is_new.then(|| compass.plan(self.state(at))).flatten() {
                    Some(mut plan) => {
                        // The same tokens at other ages are seldom any nearer.
                        let cells = &self.state(at).cells[..self.net.tested_cells];
                        let repeats =
                            repeats.entry(FixedState::default().hash_one(cells)).or_default();
                        plan.estimate.actions = plan.estimate.actions.saturating_add(*repeats);
                        *repeats += 1;
                        if record.is_none_or(|record| plan.estimate < record) {
                            (record, trust) = (Some(plan.estimate), TRUST);
                        }
                        let [first, second] = self.tries(at, &plan);
                        budget.spend(first.len() + second.len())?;
                        let ranked = |next| Reverse((plan.estimate, at, next));
                        planned.extend(first.into_iter().map(ranked));
                        others.extend(second.into_iter().map(ranked));
                    }
                    None => self.cut_back(at.max(1), findings),
                }
            }
            if self.bytes + (planned.len() + others.len()) * BYTES_PER_TRY > budget.memory() {
                return Err(Limit::Memory);
            }
            trust = trust.saturating_sub(1);
            let next = match trust > 0 || turn % 2 == 0 {
                true => planned.pop().or_else(|| others.pop()),
                false => others.pop().or_else(|| planned.pop()),
            };
            let Some(Reverse((_, from, next))) = next else { break };
            let manner =
                Manner { waits_long: next == Try::WaitLong, restrains: next == Try::Restrain };
            let (from, wants) = match next {
                Try::Do(wants) => (from, wants),
                Try::Await(want) => (self.wait_for(&[want], from, findings, budget)?, vec![want]),
                Try::WaitLong | Try::Restrain => (from, Vec::new()),
            };
            reached = self.extend(from, &wants, manner, findings, budget)?;
        }
        Ok(None)
    }

    /// The steps that the plan suggests, and the others.
    fn tries(&self, at: SceneId, plan: &Plan) -> [Vec<Try>; 2] {
        let (now, later): (Vec<_>, Vec<_>) = plan.wants.iter().partition(|it| it.1);
        let planned: &[Want] = &now.iter().map(|it: &&(Want, bool)| it.0).collect::<Vec<_>>();
        let is_early = |want: &Want| {
            !self.net.rules[want.rule].is_instant
                && self.model.rule(want.rule).ready.holds_at_some_age(self.view(at))
        };
        let alone = |want: Want| Try::Do(vec![want]);
        let mut first: Vec<Try> = planned.iter().copied().map(alone).collect();
        first.extend(later.iter().map(|it| it.0).filter(is_early).map(Try::Await));
        let mut second = vec![Try::Do(Vec::new()), Try::Restrain];
        match planned {
            [] => first.push(Try::WaitLong),
            [_] => second.push(Try::WaitLong),
            _ => second.extend([Try::WaitLong, Try::Do(planned.to_vec())]),
        }
        for rule in self.possible_rules(at) {
            let ways = self.model.rule(rule).changes.picks.iter().flat_map(|(_, ways)| ways);
            let kinds =
                ways.filter_map(|way| way.from).filter(|&cell| self.state(at).cells[cell] > 0);
            let kinds = kinds.map(|cell| Some(petriplot_engine::net::Id::new(cell))).chain([None]);
            let wants = kinds.map(|kind| Want { rule, kind });
            second.extend(wants.filter(|want| !planned.contains(want)).map(alone));
        }
        [first, second]
    }
}
