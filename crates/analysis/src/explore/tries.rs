//! Tries every sequence of moves through one step, depth first. A *try* goes from a point at which
//! the step can branch to the next such point, or to the end.

use foldhash::HashSet;
use petriplot_engine::net::{Conflict, Id, Net, Put, Rule, Will};
use petriplot_engine::step::{Halt, OnlyTokens, State, View};

use super::inputs::Constraints;
use super::move_log::{Log, Mark};
use super::partial_step::{Aim, Move, PartialStep, Scratch};
use super::{Budget, Stop, Successor, TakeMemo, Trail};

/// Partial steps are kept only to save time, so they can be done without to save memory.
const MAX_REMEMBERED_CELLS: usize = 1 << 22;

#[derive(Clone, Copy)]
pub struct Attempt<'s> {
    /// The state before the step, with its waits expired.
    pub start: View<'s>,
    pub aim: Aim,
    /// In a plot of turns, the one will that is on.
    pub turn: Option<Id<Will>>,
    /// In order.
    pub due: &'s [Id<Rule>],
}

/// A point at which the step can go on in several ways.
#[derive(Clone, Default)]
struct Branch {
    step: PartialStep,
    mark: Mark,
    moves: Vec<Move>,
    /// The move, and the choices that follow it before the next branch.
    trail: Trail,
}

/// All that the rest of a step and its outcome depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Seen {
    state: State,
    waiting: Vec<(Id<Rule>, bool, bool)>,
    open: Vec<Id<Conflict>>,
    inputs: [Constraints; 2],
    fired: Vec<Id<Rule>>,
    arrived: Vec<Put>,
}

enum Reached {
    End,
    Branch,
    Nothing,
}

#[derive(Clone)]
pub struct Tries<'a> {
    step: PartialStep,
    log: Log<'a>,
    scratch: Scratch,
    moves: Vec<Move>,
    /// The first stands for the start of the step, and has only a trail. The last may be spare.
    branches: Vec<Branch>,
    seen: HashSet<Seen>,
    /// The fewest wills on which [`Aim::Fires`] has been met.
    fewest: usize,
}

impl<'a> Tries<'a> {
    pub fn new(net: &'a Net) -> Self {
        Self {
            step: PartialStep::default(),
            log: Log::new(net),
            scratch: Scratch { takes: TakeMemo::new(net), group: Vec::new() },
            moves: Vec::new(),
            branches: vec![Branch::default()],
            seen: HashSet::default(),
            fewest: usize::MAX,
        }
    }

    pub fn run(
        &mut self,
        attempt: Attempt,
        budget: &mut Budget,
        visit: &mut impl FnMut(Successor) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        if !self.seen.is_empty() {
            self.seen = HashSet::default();
        }
        self.fewest = usize::MAX;
        self.branches[0].trail.restart();
        let mut depth = 0;
        loop {
            budget.tick()?;
            let mut reached = self.try_from(depth, attempt);
            while let Ok(Reached::Branch) = reached {
                depth += 1;
                self.branch(depth);
                reached = self.try_from(depth, attempt);
            }
            match reached {
                Ok(Reached::End) => visit(Successor {
                    expired: attempt.start.state,
                    state: &mut self.step.state,
                    wills: &self.log.inputs.wills,
                    chances: &self.log.inputs.chances,
                    outcome: &self.log.scheduler.outcome,
                })?,
                Err(halt) if self.log.inputs.complete(attempt.start) => {
                    return Err(Stop::Halted(halt));
                }
                // No wills and luck lead to the turn that failed.
                Ok(_) | Err(_) => {}
            }
            while !self.branches[depth].trail.advance() {
                let Some(above) = depth.checked_sub(1) else { return Ok(()) };
                depth = above;
            }
        }
    }

    /// Keeps the step and its moves as the branch at that depth.
    fn branch(&mut self, depth: usize) {
        self.branches.resize_with(self.branches.len().max(depth + 1), Branch::default);
        let Branch { step, mark, moves, trail } = &mut self.branches[depth];
        std::mem::swap(step, &mut self.step);
        std::mem::swap(moves, &mut self.moves);
        *mark = self.log.mark();
        trail.restart();
    }

    fn try_from(&mut self, depth: usize, attempt: Attempt) -> Result<Reached, Halt> {
        let Self { step, log, scratch, moves, branches, seen, fewest } = self;
        let (Attempt { start, aim, turn, due }, from) = (attempt, &mut branches[depth]);
        let (trail, mut next) = (&mut from.trail, None);
        let size = start.state.cells.len() + 4 * (start.state.young.len() + due.len()) + 32;
        log.undo(from.mark);
        if depth > 0 {
            step.copy_from(&from.step);
            next = Some(from.moves[trail.choose(from.moves.len())]);
        } else {
            log.inputs.restart(turn);
            if !step.begin(start, aim, due, log) {
                return Ok(Reached::Nothing);
            }
        }
        loop {
            if let Some(next) = next {
                if !step.require(start, next, log) {
                    return Ok(Reached::Nothing);
                }
                // However the conflicts went, the same firing follows.
                if matches!(next, Move::FireAlone(_)) && trail.is_fresh() {
                    if log.inputs.wills.len() >= *fewest {
                        return Ok(Reached::Nothing);
                    }
                    *fewest = log.inputs.wills.len();
                }
                step.make(start, next, log, trail)?;
            }
            moves.clear();
            let goes_on = step.list_moves(start, aim, log, scratch, moves);
            // Many orders reach the same partial step. Going on from each only once takes 2^n
            // tries, not n!.
            if moves.len() != 1 && std::mem::take(&mut step.may_repeat) && trail.is_fresh() {
                if seen.len() * size > MAX_REMEMBERED_CELLS {
                    seen.clear();
                }
                if !seen.insert(Seen::of(step, log)) {
                    return Ok(Reached::Nothing);
                }
            }
            next = match moves.len() {
                0 if !goes_on && log.inputs.complete(start) => break,
                0 => return Ok(Reached::Nothing),
                2.. if depth * size < MAX_REMEMBERED_CELLS => return Ok(Reached::Branch),
                count => Some(moves[trail.choose(count)]),
            };
        }
        log.write_order(start);
        let mut tokens = OnlyTokens(|ways| trail.choose(ways));
        log.scheduler.close(start.net, &mut step.state, &mut tokens).map(|()| Reached::End)
    }
}

impl Seen {
    fn of(step: &PartialStep, log: &Log) -> Self {
        let outcome = &log.scheduler.outcome;
        let (mut fired, mut arrived) = (outcome.fired.clone(), outcome.arrived.clone());
        fired.sort_unstable();
        arrived.sort_unstable();
        Self {
            state: step.state.clone(),
            waiting: step.waiting.iter().map(|it| (it.rule, it.is_ready, it.has_failed)).collect(),
            open: step.open.clone(),
            inputs: log.inputs.constraints(),
            fired,
            arrived,
        }
    }
}
