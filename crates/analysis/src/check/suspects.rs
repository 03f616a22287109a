//! Positions that may be a dead end, or may have lost an aim. A search for a way out clears most of
//! them, and the proofs are tried on those that it does not.

use petriplot_engine::step::View;

use super::abstraction::{Groups, Refinement, Verdict, is_amid_instants};
use super::exhaustive::is_dead_end;
use super::model::{Claim, Model};
use super::relax::Relaxation;
use super::search::{Plays, Position};
use super::{Answer, Findings, Question, counting};
use crate::explore::{Budget, Limit};

/// So many wait to be looked at, and so many that no way out was found from are kept.
const MOST_NEW: usize = 64;
const MOST_KEPT: usize = 2;

/// A new one is given this part of the work for a way out.
const SHARE_TO_ESCAPE: u64 = 16;

/// More endings than this are not looked at one by one.
const MOST_ENDINGS: usize = 32;

#[derive(Default)]
pub struct Suspects<'a> {
    new: Vec<Position>,
    added: usize,
    kept: Vec<(Position, Option<Refinement<'a>>)>,
    searches: usize,
}

/// Holds at some point of every way out. It leaves out the endings that are known to be out of reach.
fn way_out(
    question: Question,
    (model, relaxation): (&Model, &Relaxation),
    at: &Position,
    findings: &Findings,
) -> Claim {
    let endings = &model.net.endings;
    if question != Question::DeadEnd || !(1..=MOST_ENDINGS).contains(&endings.len()) {
        return model.goal(question);
    }
    let is_left = |&it: &Question| {
        !matches!(findings.answers.get(&it), Some(Answer::No))
            && relaxation.heuristic(it).soonest(&at.state).is_some()
    };
    Claim::any(endings.ids().map(Question::Ending).filter(is_left).map(|it| model.goal(it)))
}

/// A play that follows an abstraction may end where the claim's own tests do not hold.
fn is_spoken_of(question: Question, model: &Model, at: &Position) -> bool {
    let Question::Lost(claim) = question else { return true };
    View { net: model.net, state: &at.state }.is_under(&model.net.possibilities[claim])
}

impl<'a> Suspects<'a> {
    pub fn add(&mut self, at: Position) {
        self.added += 1;
        match self.new.get_mut(self.added % MOST_NEW).filter(|_| self.added > MOST_NEW) {
            Some(older) => *older = at,
            None => self.new.push(at),
        }
    }

    /// For one that an abstraction has come to.
    pub fn add_likely(&mut self, at: Position) {
        self.kept.insert(0, (at, None));
        self.kept.truncate(2 * MOST_KEPT);
    }

    pub fn examine(
        &mut self,
        question: Question,
        (model, plays, relaxation): (&'a Model<'a>, &mut Plays, &Relaxation),
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let (work, mut heuristic) = (budget.work(), relaxation.heuristic(question));
        let mut escapes = |at: &Position,
                           work: u64,
                           plays: &mut Plays,
                           findings: &mut Findings,
                           budget: &mut Budget| {
            let mut ration = budget.ration(work, budget.memory());
            self.searches += 1;
            let end = plays.seek(
                (Some(at), question),
                &mut heuristic,
                self.searches,
                findings,
                &mut ration,
            );
            budget.spend(1 + (work - ration.work()) as usize).map(|()| matches!(end, Ok(Some(_))))
        };
        let mut stuck = Vec::new();
        while budget.work() > work / 2
            && stuck.len() < MOST_KEPT
            && let Some(at) = self.new.pop()
        {
            if !escapes(&at, work / SHARE_TO_ESCAPE, plays, findings, budget)? {
                stuck.push((at, None));
            }
        }
        self.added = 0;
        self.kept.extend(stuck);
        // The one that has been longest in doubt makes way.
        while self.kept.len() > 2 * MOST_KEPT {
            self.kept.remove(1);
        }
        let share = work / 2 / self.kept.len().max(1) as u64;
        for (at, mut refinement) in std::mem::take(&mut self.kept) {
            let mut ration = budget.ration(share, budget.memory());
            if !findings.is_open(question)
                || !is_spoken_of(question, model, &at)
                || escapes(&at, share / 2, plays, findings, &mut ration) == Ok(true)
            {
                continue;
            }
            let goal = way_out(question, (model, relaxation), &at, findings);
            let (net, small) = (model.net, || budget.ration(share / 8, budget.memory()));
            let is_proved = relaxation.heuristic(question).soonest(&at.state).is_none()
                || (question == Question::DeadEnd && is_dead_end(net, &at.state, &mut small()))
                || matches!(counting::refute(model, &at.state, &goal, &mut small()), Ok(Some(_)));
            let new = || {
                Refinement::new(
                    Groups::new(model, &at.state).into(),
                    at.clone(),
                    Some(question),
                    goal.clone(),
                )
            };
            if !is_proved && is_amid_instants(net, &at.state) {
                continue;
            }
            let verdict = (!is_proved).then(|| {
                refinement.get_or_insert_with(new).go_on(
                    (plays, relaxation),
                    findings,
                    &budget.ration(share, budget.memory()),
                )
            });
            match verdict {
                None | Some(Verdict::Proved(_)) => plays.report(&at, question, findings),
                Some(Verdict::Open) => self.kept.push((at, refinement)),
                Some(Verdict::Refuted(_) | Verdict::Hopeless) => {}
            }
        }
        Ok(())
    }
}
