//! Gives the techniques their turns, with more work allowed in each round.
//!
//! Which one will decide a question cannot be told beforehand, so none may hold up the others.
//! Turns are measured in work and not in time: short of the time limit, the findings are the same
//! on every machine.

use std::collections::BTreeSet;

use petriplot_engine::net::Net;
use petriplot_engine::step::{Halt, State};
use petriplot_syntax::plot::Step;

use super::exhaustive::Visit;
use super::guided::Plays;
use super::model::Model;
use super::prover::{Prover, Technique};
use super::pruned::Prunings;
use super::relax::Relaxation;
use super::{Answer, Findings, Inquiry, Polish, Question};
use crate::explore::{Budget, Limit, Stop};

/// In ticks, of which a few million take a second.
pub const FIRST_ROUND: u64 = 100_000;
pub const GROWTH: u64 = 3;
const WORK_FOR_ASIDES: u64 = 300_000;

/// All the rounds up to one are about so many times that one's work.
pub const TURNS_IN_ALL: u64 = 8;

/// With no time limit something else must end the rounds: they stay in proportion to the memory.
const BYTES_PER_TICK: usize = 16;

/// The visit's graph stays while the others have their turns.
const QUARTERS_FOR_THE_VISIT: usize = 3;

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
    let room = budget.ration(u64::MAX, quarter * QUARTERS_FOR_THE_VISIT);
    let mut visit = Visit::new(inquiry.net, start, &room);
    // Most plots are small, and visiting them gives the best answers.
    visit.go_on(findings, FIRST_ROUND.min(most_work));
    (inquiry.after_each_turn)(findings);
    let (mut prunings, spare) =
        (Prunings::new(inquiry.net, start, findings), budget.ration(u64::MAX, quarter));
    prunings.take_turns(findings, &spare, FIRST_ROUND.min(most_work));
    (inquiry.after_each_turn)(findings);
    let mut end = budget.look().map_err(Stop::At);
    if end.is_ok() && !findings.open().is_empty() {
        let model = Model::new(inquiry.net);
        let relaxation = Relaxation::new(&model);
        let mut techniques = Techniques::new(&model, &relaxation, start, inquiry.after_each_turn);
        let mut work = FIRST_ROUND.min(most_work);
        while end.is_ok() && !findings.open().is_empty() && !is_error(&visit) {
            let wasted = techniques.take_turns(findings, &budget.ration(u64::MAX, quarter), work);
            if !findings.open().is_empty() {
                visit.go_on(findings, (wasted / 12).max(work / 2));
                (inquiry.after_each_turn)(findings);
                let mut bonus = wasted.max(4 * work);
                while bonus > 0 && !findings.open().is_empty() && visit.is_promising(findings) {
                    let more = visit.work.max(work).min(bonus);
                    visit.go_on(findings, more);
                    (inquiry.after_each_turn)(findings);
                    bonus -= more;
                }
                end = budget.look().and(findings.may_replay()).map_err(Stop::At);
            }
            if work >= most_work && end.is_ok() && !findings.open().is_empty() {
                if inquiry.work == u64::MAX {
                    visit.go_on(findings, u64::MAX);
                }
                end = Err(visit.stopped.clone().unwrap_or(Limit::Work.into()));
            }
            work = work.saturating_mul(GROWTH).min(most_work);
            if end.is_ok() && !findings.open().is_empty() {
                prunings.take_turns(findings, &spare, work);
                (inquiry.after_each_turn)(findings);
            }
        }
    }
    if end.is_ok() && inquiry.polish != Polish::None && !is_error(&visit) {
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
    let open: Vec<_> = findings.asides.iter().copied().filter(|&it| findings.is_open(it)).collect();
    if open.is_empty() {
        return;
    }
    let (model, mut found) = (Model::new(net), Findings::new(&open));
    let relaxation = Relaxation::new(&model);
    Techniques::new(&model, &relaxation, start, &|_| {}).take_turns(
        &mut found,
        budget,
        WORK_FOR_ASIDES,
    );
    findings.answers.extend(found.answers);
    findings.methods.extend(found.methods);
    findings.settled.extend(found.settled);
}

/// Whether the plot has turned out to be faulty, so that no verdict on it is of use.
pub fn is_error(visit: &Visit) -> bool {
    matches!(visit.stopped, Some(Stop::Halted(Halt::Endless(_))))
}

/// All but the visit.
struct Techniques<'a> {
    model: &'a Model<'a>,
    relaxation: &'a Relaxation<'a>,
    start: &'a State,
    /// For each rule, the fewest steps after which it can have fired.
    soonest: Vec<Option<Step>>,
    plays: Plays<'a>,
    /// The questions that no more work would refute.
    irrefutable: BTreeSet<Question>,
    is_first_round: bool,
    after_each_turn: &'a dyn Fn(&Findings),
}

impl<'a> Techniques<'a> {
    fn new(
        model: &'a Model<'a>,
        relaxation: &'a Relaxation<'a>,
        start: &'a State,
        after_each_turn: &'a dyn Fn(&Findings),
    ) -> Self {
        let (plays, irrefutable) = (Plays::new(model, relaxation, start), BTreeSet::new());
        let soonest = relaxation.soonest_firings(start);
        Self {
            model,
            relaxation,
            start,
            soonest,
            plays,
            irrefutable,
            is_first_round: true,
            after_each_turn,
        }
    }

    /// Returns about how much work came to nothing.
    fn take_turns(&mut self, findings: &mut Findings, budget: &Budget, work: u64) -> u64 {
        if std::mem::take(&mut self.is_first_round) {
            self.relaxation.rule_out(self.start, findings, budget);
            (self.after_each_turn)(findings);
        }
        let seeking = self.each_open(findings, budget, work, |it, question, findings, work| {
            it.plays.seek(question, findings, budget, work);
        });
        let proving = self.each_open(findings, budget, work, |it, question, findings, work| {
            it.refute(question, findings, &budget.ration(work, budget.memory()));
        });
        seeking + proving
    }

    fn refute(&mut self, question: Question, findings: &mut Findings, budget: &Budget) {
        if self.irrefutable.contains(&question) {
            return;
        }
        let Self { model, start, soonest, plays, .. } = self;
        match (Prover { model, start, soonest, plays, findings }).refute(
            question,
            &Technique::ALL,
            budget,
        ) {
            Ok(Some(method)) => findings.settle(question, Answer::No, method),
            Ok(None) => _ = self.irrefutable.insert(question),
            Err(_) => {}
        }
    }

    /// Lets `technique` try each open question. Failures shrink the ration, so that many hard
    /// questions cost little more than one, while any number of easy ones are all answered.
    fn each_open(
        &mut self,
        findings: &mut Findings,
        budget: &Budget,
        work: u64,
        mut technique: impl FnMut(&mut Self, Question, &mut Findings, u64),
    ) -> u64 {
        // The play for a late action shows the early ones on its way.
        let mut open = findings.open();
        open.retain(|it| !matches!(it, Question::Lost(_)));
        open.sort_by_key(|question| match question {
            Question::Action(rule) => Some(std::cmp::Reverse(self.soonest[rule.index()])),
            _ => None,
        });
        let (mut failures, mut wasted) = (0, 0);
        for question in open {
            if findings.is_open(question) && budget.look().and(findings.may_replay()).is_ok() {
                let work = work / (1 + failures / 2);
                technique(self, question, findings, work);
                (self.after_each_turn)(findings);
                if findings.is_open(question) {
                    // Actions are many, and most are answered on the way to something else.
                    failures += if let Question::Action(_) = question { 3 } else { 1 };
                    wasted += work;
                }
            }
        }
        wasted
    }
}
