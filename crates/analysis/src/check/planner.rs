//! Finds several plays to one ending, for a player who has to choose among them.

use std::ops::ControlFlow;

use petriplot_engine::net::{Goal, Id, Net};
use petriplot_engine::step::State;

use super::model::Model;
use super::relax::Relaxation;
use super::search::{LocalSearch, Plays};
use super::{Answer, Findings, Question, Walkthrough};
use crate::explore::Budget;

/// The first searches have this part of the work each. Later ones have more, if those fail.
const FIRST_SHARE: u64 = 5;
const MOST_SEARCHES: usize = 14;

/// In ticks.
const LEAST_FOR_A_BEAM: u64 = 100_000;

/// Shows `found` plays from `start` to `ending`, until it has enough or the budget's work is spent.
/// Each has the luck that it likes. If none is found and it `persists`, beams and a local search each
/// have as much work again. False if the ending is plainly out of reach.
pub fn find_ways(
    net: &Net,
    (start, ending): (&State, Id<Goal>),
    (budget, persists): (&mut Budget, bool),
    mut found: impl FnMut(Walkthrough) -> ControlFlow<()>,
) -> bool {
    let (model, question) = (Model::new(net), Question::Ending(ending));
    let relaxation = Relaxation::new(&model);
    if relaxation.heuristic(question).soonest(start).is_none() {
        return false;
    }
    let mut plays = Plays::new(&model, start, &Findings::new(&[question]));
    let (from, mut share) = (plays.start(), budget.work() / FIRST_SHARE);
    let (mut spare, last, mut has_way) = (budget.clone(), budget.clone(), false);
    for attempt in 0..MOST_SEARCHES {
        let (mut findings, work) = (Findings::new(&[question]), share.min(budget.work()));
        if work == 0 {
            break;
        }
        let (mut heuristic, mut ration) =
            (relaxation.heuristic(question), budget.ration(work, budget.memory()));
        let end = plays.seek(
            (Some(&from), question),
            &mut heuristic,
            attempt,
            &mut findings,
            &mut ration,
        );
        budget.set_work(budget.work() - (work - ration.work()));
        match end {
            Ok(Some(end)) => plays.report(&end, question, &mut findings),
            Ok(None) => {}
            Err(_) => share += share / 2,
        }
        if let Some(Answer::Yes(Some(way))) = findings.answers.remove(&question) {
            has_way = true;
            if found(way).is_break() {
                break;
            }
        }
    }
    while persists && !has_way && spare.work() > LEAST_FOR_A_BEAM {
        let (mut findings, mut heuristic) =
            (Findings::new(&[question]), relaxation.heuristic(question));
        _ = plays.sweep(question, &mut heuristic, &mut findings, &mut spare);
        let Some(Answer::Yes(Some(way))) = findings.answers.remove(&question) else { break };
        has_way = found(way).is_break();
    }
    if persists && !has_way && last.work() > LEAST_FOR_A_BEAM {
        let (mut findings, mut heuristic) =
            (Findings::new(&[question]), relaxation.heuristic(question));
        LocalSearch::default().go_on((&mut plays, question), &mut heuristic, &mut findings, &last);
        if let Some(Answer::Yes(Some(way))) = findings.answers.remove(&question) {
            _ = found(way);
        }
    }
    true
}
