//! Puzzles: go on from whichever state seems nearest to the goal, and from none twice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::helm::Manner;
use super::{Plays, SceneId};
use crate::check::relax::{Compass, Estimate};
use crate::check::{Findings, Question, Want};
use crate::explore::{Budget, Limit};

/// The steps yet to be tried, each ranked by the state that it starts from.
type Queue = BinaryHeap<Reverse<(Estimate, SceneId, Try)>>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Try {
    Do(Vec<Want>),
    WaitLong,
    Restrain,
}

/// After coming nearer than ever, so many more steps are taken from the plans alone.
const TRUST: usize = 50;

const BYTES_PER_TRY: usize = 128;

impl Plays<'_> {
    pub(super) fn best_first(
        &mut self,
        question: Question,
        compass: &mut Compass,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        compass.shunned = None;
        let (mut planned, mut others) = (Queue::new(), Queue::new());
        let (mut seen, mut record, mut trust) = (HashSet::default(), None, 0);
        let mut reached = Some(0);
        for turn in 0_usize.. {
            if let Some(at) = reached {
                if self.arrives(at, question) {
                    break;
                }
                let is_new = self.scenes[at].ending.is_none() && seen.insert(self.fingerprint(at));
                budget.spend(if is_new { compass.cost + 2 * self.model.step_cost() } else { 0 })?;
                match is_new.then(|| compass.plan(self.state(at))).flatten() {
                    Some(plan) => {
                        if record.is_none_or(|record| plan.estimate < record) {
                            (record, trust) = (Some(plan.estimate), TRUST);
                        }
                        let wants: Vec<_> =
                            plan.wants.iter().filter(|it| it.1).map(|it| it.0).collect();
                        let [first, second] = self.tries(at, &wants);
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
            let wants = if let Try::Do(wants) = next { wants } else { Vec::new() };
            reached = self.extend(from, &wants, manner, findings, budget)?;
        }
        Ok(())
    }

    /// The steps that the plan suggests, and the others.
    fn tries(&self, at: SceneId, planned: &[Want]) -> [Vec<Try>; 2] {
        let alone = |want: Want| Try::Do(vec![want]);
        let mut first: Vec<Try> = planned.iter().copied().map(alone).collect();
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
            let kinds = kinds.map(|cell| Some(crate::net::Id::new(cell))).chain([None]);
            let wants = kinds.map(|kind| Want { rule, kind });
            second.extend(wants.filter(|want| !planned.contains(want)).map(alone));
        }
        [first, second]
    }
}
