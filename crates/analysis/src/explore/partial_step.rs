//! A step that is part way through its conflicts and turns, and the moves that it can go on by.
//!
//! Every rule that is due waits as if it were ready. Its wills and chances are decided only when
//! that matters: when it wins a conflict or fires, or when it could and does not. A rule that has
//! lost to a rival is never asked about, so n rivals make n outcomes and not 2^n sets of wills.
//! Only the orders of rules that interfere are tried: a partial-order reduction within a step.

use std::cmp::Reverse;

use petriplot_engine::net::{Conflict, Id, Rule};
use petriplot_engine::step::{Halt, Known, OnlyTokens, State, View};
use petriplot_syntax::plot::Resolve;

use super::inputs::Inputs;
use super::move_log::Log;
use super::{TakeMemo, Trail, linked_to};

/// What the step is tried for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// With `firing="all"`: every way that it can go.
    Anything,
    /// With `firing="one"`: this rule fires.
    Fires(Id<Rule>),
    /// With `firing="one"`: nothing does.
    Idles,
}

#[derive(Clone, Copy, Debug)]
pub enum Move {
    /// The conflict's tests do not hold.
    Waive(Id<Conflict>),
    /// They do. With no winner, none of its rules is ready.
    Resolve(Id<Conflict>, Option<Id<Rule>>),
    /// The waiting rule in that place fires.
    Fire(usize),
    /// No more rules of the group fire.
    Pass,
    /// The rule has the first turn, which is the only one.
    FireAlone(Id<Rule>),
}

#[derive(Clone, Copy)]
pub struct Waiting {
    pub rule: Id<Rule>,
    priority: i32,
    /// If false, that is still open.
    pub is_ready: bool,
    /// It could have had its turn at a moment when it could not fire, so it need not.
    pub has_failed: bool,
    can_fire: bool,
    /// Whether `can_fire` has to be worked out again.
    is_stale: bool,
    /// Whether it is among the interfering rules whose turns are being ordered.
    is_in_group: bool,
    /// Whether another rule fired when it could have.
    was_passed_over: bool,
}

#[derive(Clone, Default)]
pub struct PartialStep {
    pub state: State,
    /// By rule, and once no conflict is open, the highest priority first.
    pub waiting: Vec<Waiting>,
    pub open: Vec<Id<Conflict>>,
    /// Whether the same moves in another order may have come here too.
    pub may_repeat: bool,
    /// Whether some conflicts share a rule, so that their order matters.
    has_overlap: bool,
}

/// What listing the moves needs besides the step.
#[derive(Clone)]
pub struct Scratch {
    pub takes: TakeMemo,
    pub group: Vec<usize>,
}

impl PartialStep {
    pub fn copy_from(&mut self, other: &Self) {
        self.state.clone_from(&other.state);
        self.waiting.clone_from(&other.waiting);
        self.open.clone_from(&other.open);
        (self.may_repeat, self.has_overlap) = (other.may_repeat, other.has_overlap);
    }

    /// Starts with the `due` rules, which are in order. False if the aim cannot be met.
    pub fn begin(&mut self, start: View, aim: Aim, due: &[Id<Rule>], log: &mut Log) -> bool {
        self.waiting.clear();
        self.open.clear();
        (self.may_repeat, self.has_overlap) = (false, false);
        let due = match aim {
            Aim::Anything => due,
            Aim::Fires(rule) if log.require_ready(start, rule, true) => due,
            // A conflict always leaves one of its rules ready.
            Aim::Idles if due.iter().all(|&rule| log.require_ready(start, rule, false)) => &[],
            Aim::Fires(_) | Aim::Idles => return false,
        };
        for &id in due {
            let rule = &start.net.rules[id];
            let is_ready = log.inputs.all_hold(start, &rule.open_tests);
            if is_ready != Some(false) {
                self.open.extend(&rule.conflicts);
                self.waiting.push(Waiting {
                    rule: id,
                    priority: rule.priority,
                    is_ready: is_ready.is_some(),
                    has_failed: false,
                    can_fire: true,
                    is_stale: false,
                    is_in_group: false,
                    was_passed_over: false,
                });
            }
        }
        self.open.sort_unstable();
        self.open.dedup();
        self.state.clone_from(start.state);
        true
    }

    /// Adds the moves that can come next. False if the turns are over.
    pub fn list_moves(
        &mut self,
        start: View,
        aim: Aim,
        log: &mut Log,
        scratch: &mut Scratch,
        moves: &mut Vec<Move>,
    ) -> bool {
        if !self.open.is_empty() && self.list_resolutions(start, aim, log, scratch, moves) {
            return true;
        }
        match aim {
            _ if self.waiting.is_empty() => false,
            Aim::Fires(rule) => {
                moves.push(Move::FireAlone(rule));
                true
            }
            Aim::Anything | Aim::Idles => self.list_turns(start, log, scratch, moves),
        }
    }

    /// Only while a conflict is open.
    fn find(&self, rule: Id<Rule>) -> Option<&Waiting> {
        self.waiting.binary_search_by_key(&rule, |it| it.rule).ok().map(|at| &self.waiting[at])
    }

    /// False if no conflict is left to resolve.
    fn list_resolutions(
        &mut self,
        start: View,
        aim: Aim,
        log: &Log,
        scratch: &mut Scratch,
        moves: &mut Vec<Move>,
    ) -> bool {
        let (net, inputs) = (start.net, &log.inputs);
        self.waiting.retain_mut(|it| it.may_be_ready(start, inputs));
        let mut open = std::mem::take(&mut self.open);
        let rivals =
            |id: Id<Conflict>| net.conflicts[id].between.iter().filter_map(|&rule| self.find(rule));
        let applies = |id: Id<Conflict>| inputs.all_hold(start, &net.conflicts[id].tests);
        open.retain(|&id| rivals(id).nth(1).is_some() && applies(id) != Some(false));
        if open.is_empty() {
            self.open = open;
            return false;
        }
        linked_to(0, open.len(), &mut scratch.group, |a, b| {
            rivals(open[a]).any(|it| net.rules[it.rule].conflicts.contains(&open[b]))
        });
        for id in scratch.group.iter().map(|&at| open[at]) {
            let must_win = match aim {
                Aim::Fires(rule) => net.rules[rule].conflicts.contains(&id).then_some(rule),
                Aim::Anything | Aim::Idles => None,
            };
            moves.extend(applies(id).is_none().then_some(Move::Waive(id)));
            if must_win.is_none() && !rivals(id).any(|it| it.is_ready) {
                moves.push(Move::Resolve(id, None));
            }
            for rival in rivals(id) {
                if must_win.is_none_or(|rule| rule == rival.rule) {
                    moves.push(Move::Resolve(id, Some(rival.rule)));
                }
                if rival.is_ready && net.conflicts[id].resolve == Resolve::First {
                    break;
                }
            }
        }
        (self.open, self.has_overlap) = (open, self.has_overlap || scratch.group.len() > 1);
        true
    }

    /// False if no rule is left that can fire.
    fn list_turns(
        &mut self,
        start: View,
        log: &mut Log,
        Scratch { takes, group }: &mut Scratch,
        moves: &mut Vec<Move>,
    ) -> bool {
        let (net, waiting) = (start.net, &mut self.waiting);
        let view = View { net, state: &self.state };
        if net.has_priorities {
            waiting.sort_unstable_by_key(|it| (Reverse(it.priority), it.rule));
        }
        takes.forget();
        while let Some(&Waiting { priority, .. }) = waiting.first() {
            waiting.retain_mut(|it| {
                if it.priority != priority {
                    return true;
                }
                // No token comes back within the phase, so such a rule would fail at any turn.
                if (it.is_stale && !takes.can_take(view, it.rule))
                    || !it.may_be_ready(start, &log.inputs)
                {
                    return false;
                }
                if std::mem::take(&mut it.is_stale) {
                    it.can_fire = view.still_holds(&net.rules[it.rule], &mut Known);
                    if !it.can_fire && !std::mem::replace(&mut it.has_failed, true) {
                        log.turns.push((it.rule, false));
                    }
                }
                it.is_in_group = false;
                true
            });
            let count = waiting.partition_point(|it| it.priority == priority);
            let Some(first) = waiting[..count].iter().position(|it| it.can_fire) else {
                waiting.drain(..count);
                continue;
            };
            let rule = |at: usize| &net.rules[waiting[at].rule];
            linked_to(first, count, group, |a, b| rule(a).interferes_with(rule(b)));
            group.iter().for_each(|&at| waiting[at].is_in_group = true);
            if group.iter().all(|&at| waiting[at].has_failed || !waiting[at].is_ready) {
                moves.push(Move::Pass);
            }
            moves
                .extend(group.iter().filter(|&&at| waiting[at].can_fire).map(|&at| Move::Fire(at)));
            return true;
        }
        false
    }

    /// Decides the inputs that the move takes. False if they contradict earlier ones.
    pub fn require(&self, start: View, next: Move, log: &mut Log) -> bool {
        let net = log.net;
        let is_possible = match next {
            Move::Waive(id) => log.inputs.require_all(start, &net.conflicts[id].tests, false),
            Move::Resolve(id, winner) => {
                let Conflict { between, resolve, tests, .. } = &net.conflicts[id];
                // Where luck or the player picks, a winner beats any rival that is ready.
                let would_win =
                    if winner.is_none() || *resolve == Resolve::First { &between[..] } else { &[] };
                let mut would_win = (would_win.iter().take_while(|&&rule| Some(rule) != winner))
                    .filter(|&&rule| self.find(rule).is_some());
                log.inputs.require_all(start, tests, true)
                    && winner.is_none_or(|rule| log.require_ready(start, rule, true))
                    && would_win.all(|&rule| log.require_ready(start, rule, false))
            }
            Move::Fire(at) => {
                self.waiting[at].is_ready || log.require_ready(start, self.waiting[at].rule, true)
            }
            Move::Pass => (self.waiting.iter().filter(|it| it.is_in_group && !it.has_failed))
                .all(|it| log.require_ready(start, it.rule, false)),
            Move::FireAlone(rule) => {
                (self.waiting.iter().filter(|it| it.priority > net.rules[rule].priority))
                    .all(|it| log.require_ready(start, it.rule, false))
                    && log.inputs.complete(start)
            }
        };
        is_possible && !log.inputs.is_contradictory(start)
    }

    /// Makes a move whose inputs have been required. The `trail` picks the tokens.
    pub fn make(
        &mut self,
        start: View,
        next: Move,
        log: &mut Log,
        trail: &mut Trail,
    ) -> Result<(), Halt> {
        let net = start.net;
        let fires = match next {
            Move::Waive(id) => {
                self.open.retain(|&it| it != id);
                self.may_repeat |= self.has_overlap;
                None
            }
            Move::Resolve(id, winner) => {
                self.open.retain(|&it| it != id);
                self.may_repeat |= self.has_overlap;
                self.waiting.retain_mut(|it| {
                    it.is_ready |= Some(it.rule) == winner;
                    let loses =
                        Some(it.rule) != winner && net.rules[it.rule].conflicts.contains(&id);
                    log.defeats.extend(winner.filter(|_| loses).map(|rule| (id, rule, it.rule)));
                    !loses
                });
                None
            }
            Move::Fire(at) => {
                let Waiting { rule, was_passed_over, .. } = self.waiting.remove(at);
                self.may_repeat |= was_passed_over;
                for it in &mut self.waiting {
                    it.is_stale |= it.is_in_group || net.has_priorities;
                    it.was_passed_over |= it.is_in_group && it.can_fire;
                }
                Some(rule)
            }
            Move::Pass => {
                self.waiting.retain(|it| !it.is_in_group);
                None
            }
            Move::FireAlone(rule) => {
                self.waiting.clear();
                Some(rule)
            }
        };
        let Some(rule) = fires else { return Ok(()) };
        log.turns.push((rule, true));
        log.scheduler.fire(net, &mut self.state, rule, &mut OnlyTokens(|ways| trail.choose(ways)))
    }
}

impl Waiting {
    /// Also notes it if the inputs have made the rule ready.
    #[inline]
    fn may_be_ready(&mut self, start: View, inputs: &Inputs) -> bool {
        if self.is_ready {
            return true;
        }
        let is_ready = inputs.all_hold(start, &start.net.rules[self.rule].open_tests);
        self.is_ready = is_ready == Some(true);
        is_ready != Some(false)
    }
}
