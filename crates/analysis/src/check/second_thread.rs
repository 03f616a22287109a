//! More work on the hardest goals, on a second thread while a round goes on: local search, and
//! abstractions that are refined in another order.
//!
//! What it finds is taken in when the round is over. So the findings are the same with one thread,
//! which does this work then.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SendError, Sender, channel};
use std::time::Duration;

use petriplot_engine::step::State;

use super::abstraction::{Groups, Refinement, Verdict, is_amid_instants};
use super::model::Model;
use super::relax::Relaxation;
use super::search::{LocalSearch, Move, Plays};
use super::techniques::Techniques;
use super::{Answer, Findings, Method, Question};
use crate::explore::Budget;
use crate::host::{Cancel, Context, Spawn};

/// A round works on so many goals.
const MOST_GOALS: usize = 8;

/// So many times a round's work for each goal, which takes about as long as the round does.
const SEEKING: u64 = 2;
const PROVING: u64 = 3;

const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

pub struct SecondThread<'a> {
    /// Does the work where there is no such thread.
    worker: Option<Worker<'a>>,
    model: &'a Model<'a>,
    start: &'a State,
    orders: Sender<Order>,
    results: Receiver<Found>,
    cancel: Cancel,
    /// The order of this round, if there is one: itself, unless the thread has it.
    pending: Option<Option<Order>>,
}

struct Order {
    goals: Vec<Question>,
    work: u64,
    is_dead: Vec<bool>,
    ways: Vec<Vec<Move>>,
}

struct Found {
    ways: Vec<Vec<Move>>,
    proofs: Vec<(Question, Method)>,
}

impl<'a> SecondThread<'a> {
    /// It stays within the time and the memory of `budget`. With no `spawn` it has no thread.
    pub fn new(
        (model, start): (&'a Model<'a>, &'a State),
        spawn: Option<&dyn Spawn<'a>>,
        budget: &Budget,
    ) -> Self {
        let ((orders, inbox), (outbox, results)) = (channel(), channel());
        let cancel = Cancel::default();
        let budget = Budget::new(&budget.left().quiet().cancelled_by(&cancel));
        let job = move || {
            let mut worker = None;
            for order in inbox {
                let worker = worker.get_or_insert_with(|| Worker::new(model, start));
                _ = outbox.send(worker.take_turns(order, &budget));
            }
        };
        if let Some(spawn) = spawn {
            spawn.spawn(Box::new(job));
        }
        Self { worker: None, model, start, orders, results, cancel, pending: None }
    }

    pub fn begin_round(&mut self, techniques: &mut Techniques, findings: &Findings, work: u64) {
        let mut goals = techniques.next_goals(findings);
        goals.truncate(MOST_GOALS);
        let (is_dead, ways) = (techniques.dead_rules().to_vec(), techniques.plays.new_ways());
        let sent = self.orders.send(Order { goals, work, is_dead, ways });
        self.pending = Some(sent.err().map(|SendError(order)| order));
    }

    /// Waits for that work, unless nothing is left open.
    pub fn end_round(
        &mut self,
        techniques: &mut Techniques,
        findings: &mut Findings,
        budget: &Budget,
    ) {
        let Some(order) = self.pending.take().filter(|_| !findings.open().is_empty()) else {
            return;
        };
        let found = match order {
            Some(order) => {
                let new = || Worker::new(self.model, self.start);
                Some(self.worker.get_or_insert_with(new).take_turns(order, budget))
            }
            None => self.wait(budget),
        };
        let Some(Found { ways, proofs }) = found else { return };
        for (question, method) in proofs {
            findings.settle(question, Answer::No, method);
        }
        // A play that was found in time is not lost for the time that it takes to repeat.
        let mut unlimited = Budget::new(&Context::untimed(budget.memory()));
        ways.into_iter().for_each(|it| techniques.plays.repeat(it, findings, &mut unlimited));
    }

    fn wait(&self, budget: &Budget) -> Option<Found> {
        loop {
            if budget.look().is_err() {
                self.cancel.cancel();
            }
            match self.results.recv_timeout(BETWEEN_LOOKS) {
                Err(RecvTimeoutError::Timeout) => {}
                end => return end.ok(),
            }
        }
    }
}

impl Drop for SecondThread<'_> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

struct Worker<'a> {
    model: &'a Model<'a>,
    relaxation: Relaxation<'a>,
    plays: Plays<'a>,
    /// None where no proof applies.
    groups: Option<Rc<Groups<'a>>>,
    /// A refinement that is of no more use is None.
    efforts: BTreeMap<Question, (LocalSearch, Option<Refinement<'a>>)>,
}

impl<'a> Worker<'a> {
    fn new(model: &'a Model<'a>, start: &'a State) -> Self {
        let nevers = Findings::new(&Vec::from_iter(model.net.nevers.ids().map(Question::Never)));
        Self {
            model,
            relaxation: Relaxation::new(model),
            plays: Plays::new(model, start, &nevers).seeded(1),
            groups: (!is_amid_instants(model.net, start)).then(|| Groups::new(model, start).into()),
            efforts: BTreeMap::new(),
        }
    }

    fn take_turns(
        &mut self,
        Order { goals, work, is_dead, ways }: Order,
        budget: &Budget,
    ) -> Found {
        let (findings, mut proofs) = (&mut Findings::new(&goals), Vec::new());
        self.relaxation.is_dead = is_dead;
        ways.into_iter().for_each(|it| self.plays.adopt(it));
        self.efforts.retain(|question, _| goals.contains(question));
        for (&question, before) in goals.iter().zip(0..) {
            let (work, memory) = (work / (1 + before / 2), budget.memory() / goals.len());
            let (search, refinement) = self.efforts.entry(question).or_insert_with(|| {
                let refinement = self.groups.clone().map(|groups| {
                    let (start, goal) = (self.plays.start(), self.model.goal(question));
                    Refinement::new(groups, start, Some(question), goal)
                        .by_landmarks(&self.relaxation, budget)
                });
                (LocalSearch::default(), refinement)
            });
            let (heuristic, ration) = (
                &mut self.relaxation.heuristic(question),
                budget.ration(work.saturating_mul(SEEKING), memory),
            );
            search.go_on((&mut self.plays, question), heuristic, findings, &ration);
            self.plays.report_actions(findings);
            let Some(open) = refinement.as_mut().filter(|_| findings.is_open(question)) else {
                continue;
            };
            let ration = budget.ration(work.saturating_mul(PROVING), memory);
            match open.go_on((&mut self.plays, &self.relaxation), findings, &ration) {
                Verdict::Proved(method) => proofs.push((question, method)),
                Verdict::Refuted(at) => self.plays.note_way(&at),
                Verdict::Hopeless => *refinement = None,
                Verdict::Open => {}
            }
        }
        Found { ways: self.plays.new_ways(), proofs }
    }
}
