//! Gives the techniques their turns, with more work allowed in each round.
//!
//! Which one will decide a question cannot be told beforehand, so none may hold up the others.
//! Turns are measured in work and not in time: short of the time limit, the findings are the same
//! on every machine.

use petriplot_engine::net::Net;
use petriplot_engine::step::{Halt, State};

use super::exhaustive::Visit;
use super::model::Model;
use super::pruned::Prunings;
use super::relax::Relaxation;
use super::second_thread::SecondThread;
use super::techniques::Techniques;
use super::{Findings, Inquiry, Polish};
use crate::explore::{Budget, Limit, Stop};

/// In ticks, of which a few million take a second.
pub const FIRST_ROUND: u64 = 100_000;
pub const GROWTH: u64 = 2;
const WORK_FOR_ASIDES: u64 = 50_000;

/// Most plots are decided before a round has so much work, and need no second thread.
const WORK_FOR_TWO: u64 = 600_000;

/// Where ages are tested, a tick of a visit takes so many times as long, and seldom pays.
const COST_OF_TIME: u64 = 6;

/// A plot with more is not expected to be small.
const FEW_RULES: usize = 32;

/// All the rounds up to one are about so many times that one's work.
pub const TURNS_IN_ALL: u64 = 8;

/// With no time limit something else must end the rounds: they stay in proportion to the memory.
const BYTES_PER_TICK: usize = 16;

/// The visit's graph stays while the others have their turns.
const QUARTERS_FOR_THE_VISIT: usize = 2;

pub fn decide(
    inquiry: &Inquiry,
    start: &State,
    findings: &mut Findings,
    budget: &Budget,
) -> Result<(), Stop> {
    if findings.unsettled().is_empty() {
        return Ok(());
    }
    let quarter = budget.memory() / 4;
    let most_work = most_work(inquiry, budget);
    let cost =
        if inquiry.net.kinds.iter().any(|it| it.arrivals.is_some()) { COST_OF_TIME } else { 1 };
    if inquiry.polish == Polish::None && cost > 1 {
        // Most such inquiries are about a state in which it is plainly too late.
        Relaxation::new(&Model::new(inquiry.net)).rule_out(start, findings, budget);
    }
    let room = budget.ration(u64::MAX, quarter * QUARTERS_FOR_THE_VISIT);
    let mut visit = Visit::new(inquiry.net, start, &room);
    // Most plots are small, and visiting them gives the best answers.
    let (is_large, is_aside) =
        (inquiry.net.rules.len() > FEW_RULES, inquiry.polish == Polish::None);
    // Even a brief visit is dear for one of many inquiries about a timed plot.
    let may_be_small = !is_aside || cost == 1 || inquiry.net.rules.len() <= FEW_RULES / 2;
    let first = FIRST_ROUND.min(most_work);
    if may_be_small {
        visit.go_on(findings, first / if is_large || is_aside { cost } else { 1 });
        (inquiry.after_each_turn)(findings);
    }
    let (mut prunings, spare) =
        (Prunings::new(inquiry.net, start, findings), budget.ration(u64::MAX, quarter));
    if may_be_small {
        prunings.take_turns(findings, &spare, first / cost);
        (inquiry.after_each_turn)(findings);
    }
    let mut end = budget.look().map_err(Stop::At);
    if end.is_ok() && !findings.open().is_empty() {
        let model = Model::new(inquiry.net);
        // One of many small inquiries is better left open.
        let has_second = inquiry.work == u64::MAX;
        let (host, eighth) = (budget.host(), budget.ration(u64::MAX, quarter / 2));
        host.scoped(|spawn| {
            let spawn = Some(spawn).filter(|_| has_second && host.threads() > 1);
            let mut second = SecondThread::new((&model, start), spawn, &eighth);
            let mut techniques = Techniques::new(&model, start, findings, inquiry.after_each_turn);
            let mut work = FIRST_ROUND.min(most_work);
            while end.is_ok() && !findings.open().is_empty() && !is_error(&visit) {
                if has_second && work >= WORK_FOR_TWO {
                    second.begin_round(&mut techniques, findings, work);
                }
                let wasted =
                    techniques.take_turns(findings, &budget.ration(u64::MAX, 2 * quarter), work);
                if !findings.open().is_empty() {
                    visit.go_on(findings, (wasted / 16).max(work / 8) / cost);
                    (inquiry.after_each_turn)(findings);
                    let mut bonus = wasted.max(work) / 4 / cost;
                    while bonus > 0 && !findings.open().is_empty() && visit.is_promising(findings) {
                        let more = visit.work.max(work).min(bonus);
                        visit.go_on(findings, more);
                        (inquiry.after_each_turn)(findings);
                        bonus -= more;
                    }
                    if !is_error(&visit) {
                        second.end_round(&mut techniques, findings, &eighth);
                        (inquiry.after_each_turn)(findings);
                    }
                    end = budget.look().and(findings.may_replay()).map_err(Stop::At);
                }
                if work >= most_work && end.is_ok() && !findings.open().is_empty() {
                    if inquiry.work == u64::MAX {
                        visit.go_on(findings, u64::MAX);
                    }
                    end = Err(visit.stopped.clone().unwrap_or(Limit::Work.into()));
                }
                let grown = if techniques.is_finding_plays {
                    work + work / 2
                } else {
                    work.saturating_mul(GROWTH)
                };
                work = grown.min(most_work);
                if end.is_ok() && !findings.open().is_empty() {
                    prunings.take_turns(findings, &spare, work / cost / cost);
                    (inquiry.after_each_turn)(findings);
                }
            }
        });
    }
    findings.forget_lemmas();
    let is_wanted =
        inquiry.polish == Polish::ToTheLimits || (inquiry.polish != Polish::None && cost == 1);
    if end.is_ok() && is_wanted && !is_error(&visit) {
        prunings.polish(findings, &spare, FIRST_ROUND, inquiry.polish == Polish::ToTheLimits);
    }
    if end.is_ok() {
        polish(inquiry.polish, &mut visit, findings);
    }
    if !is_error(&visit) && budget.look().is_ok() {
        glance_at_asides(inquiry.net, start, findings, &spare);
    }
    conclude(inquiry, &mut visit, findings, end)
}

/// The work of the last round.
pub fn most_work(inquiry: &Inquiry, budget: &Budget) -> u64 {
    (inquiry.work / TURNS_IN_ALL).min((budget.memory() / BYTES_PER_TICK) as u64)
}

pub fn polish(polish: Polish, visit: &mut Visit, findings: &mut Findings) {
    while !visit.is_over(findings)
        && match polish {
            Polish::None => false,
            Polish::WhilePromising => visit.is_worth_polishing(findings),
            Polish::ToTheLimits => true,
        }
    {
        visit.go_on(findings, visit.work.max(FIRST_ROUND));
    }
}

/// Why the work is incomplete, if it is. The rounds came to that `end`.
pub fn conclude(
    inquiry: &Inquiry,
    visit: &mut Visit,
    findings: &mut Findings,
    end: Result<(), Stop>,
) -> Result<(), Stop> {
    if !findings.open().is_empty() {
        findings.growing = visit.growing();
    }
    match &visit.stopped {
        Some(stop) if is_error(visit) || inquiry.polish == Polish::ToTheLimits => Err(stop.clone()),
        _ if findings.open().is_empty() => Ok(()),
        _ => end,
    }
}

/// Gives one turn to those that were not answered on the way.
fn glance_at_asides(net: &Net, start: &State, findings: &mut Findings, budget: &Budget) {
    let open: Vec<_> = findings
        .asides
        .iter()
        .copied()
        .filter(|&it| it.action().is_some() && findings.is_open(it))
        .collect();
    if open.is_empty() {
        return;
    }
    let (model, mut found) = (Model::new(net), Findings::new(&open));
    Techniques::new(&model, start, &found, &|_| {}).take_turns(&mut found, budget, WORK_FOR_ASIDES);
    found.forget_lemmas();
    findings.answers.extend(found.answers);
    findings.methods.extend(found.methods);
    findings.settled.extend(found.settled);
}

/// Whether the plot has turned out to be faulty, so that no verdict on it is of use.
pub fn is_error(visit: &Visit) -> bool {
    matches!(visit.stopped, Some(Stop::Halted(Halt::Endless(_))))
}
