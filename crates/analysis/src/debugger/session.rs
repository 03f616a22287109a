//! One play: its run, its log, and how far it is to go on.

use std::collections::VecDeque;

use petriplot_engine::net::{Conflict, Goal, Id, Named, Net, Rule, Will};
use petriplot_engine::step::Halt;
use petriplot_engine::trace::{Act, Beat, Luck, Playback, Trace};
use petriplot_engine::{Director, Plot};
use petriplot_syntax::plot::{MAX_STEPS, Step};
use petriplot_syntax::source::LoadError;

use super::directing::Direction;
use super::reload::Reload;
use super::{Arrivals, Log, Voice};
use crate::explore::Budget;
use crate::host::Context;

#[derive(Clone)]
pub enum Status {
    Going,
    Asking(Id<Conflict>, Vec<Id<Rule>>),
    Ended(Id<Goal>),
    Halted(LoadError),
}

/// How far the story is to go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Until(Step),
    /// The same, through what was played before.
    Replay(Step),
    NextFiring,
    Fires(Id<Rule>),
    End,
    /// To that step, to force this there.
    Force(Step, Luck),
}

/// Something to tell the author.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    Plain(String),
    /// The clock stops for it.
    Urgent(String),
}

#[derive(Clone)]
pub struct Session {
    pub plot: Plot,
    pub playback: Playback,
    pub status: Status,
    pub target: Option<Target>,
    pub log: Log,
    pub arrivals: Arrivals,
    /// Rises whenever anything but the time changes.
    pub(super) changes: u64,
    /// Where the trace ends that the play is following. The author's first move leaves it.
    pub trace_end: Option<Step>,
    /// Whether the caller has the director's decisions made: see [`Self::consultation`].
    pub defers_decisions: bool,
    /// The author's moves that came while a decision was awaited.
    pub(super) postponed: VecDeque<Act>,
    pub(super) direction: Direction,
    pub(super) reload: Option<Reload>,
}

impl Session {
    pub fn new(plot: Plot, director: Director, plan: &Trace) -> Self {
        Self::directed_from(0, plot, director, plan)
    }

    /// Before `step`, the director's moves are those of the plan.
    pub(super) fn directed_from(step: Step, plot: Plot, director: Director, plan: &Trace) -> Self {
        let (net, opening) = (&plot.net, plan.open(&plot.net));
        let mut log = Log::default();
        log.fired(net, 0, 0, &opening.outcome);
        let mut direction = Direction::new(net, director);
        direction.from = step;
        direction.note(net, &opening.outcome.fired, 0);
        let mut session = Self {
            direction,
            playback: Playback::new(net, plan),
            arrivals: Arrivals::new(net, &opening.state),
            status: Status::Going,
            target: None,
            changes: 0,
            trace_end: None,
            defers_decisions: false,
            postponed: VecDeque::new(),
            reload: None,
            log,
            plot,
        };
        session.settle();
        session.target = session.is_directors_turn().then_some(Target::Until(1));
        session
    }

    pub fn net(&self) -> &Net {
        &self.plot.net
    }

    pub fn now(&self) -> Step {
        self.playback.now()
    }

    /// Differs for any two states of this session.
    pub fn version(&self) -> (u64, Step) {
        (self.changes, self.now())
    }

    pub fn is_replaying(&self) -> bool {
        matches!(self.target, Some(Target::Replay(_)))
    }

    /// Whether [`work`](Self::work) has something to do.
    pub fn is_busy(&self) -> bool {
        (self.target.is_some() || !self.postponed.is_empty())
            && matches!(self.status, Status::Going)
    }

    /// In a plot of turns, time passes only by a command or along a trace.
    pub fn waits_for_command(&self) -> bool {
        self.net().turns && !self.is_over() && self.trace_end.is_none_or(|end| end <= self.now())
    }

    pub fn is_over(&self) -> bool {
        matches!(self.status, Status::Ended(_) | Status::Halted(_))
    }

    /// A move of the author's. Whatever a trace had in store is forgotten.
    pub fn make(&mut self, act: Act) {
        let must_wait = self.awaits_decision() || !self.postponed.is_empty();
        match act {
            Act::Want(_) | Act::Withdraw(_) | Act::Force(_) if must_wait => {
                self.postponed.push_back(act)
            }
            _ => self.make_now(act),
        }
    }

    /// Turns a will on, and if it is a choice, its rivals off.
    pub fn choose(&mut self, will: Id<Will>) {
        let rivals = self.net().rivals_of(will);
        for rival in Vec::from_iter(rivals.filter(|&it| self.playback.run.is_held(it))) {
            self.make(Act::Withdraw(rival));
        }
        self.make(Act::Want(will));
    }

    /// Makes the moves that were postponed, as far as their time has come. Gives the target then.
    fn catch_up(&mut self) -> Option<Target> {
        while !self.awaits_decision()
            && matches!(self.status, Status::Going)
            && !(self.net().turns && self.target.is_some())
            && let Some(act) = self.postponed.pop_front()
        {
            self.make_now(act);
        }
        self.target
    }

    fn make_now(&mut self, act: Act) {
        let was_asking = matches!(self.status, Status::Asking(..));
        self.playback.make(&self.plot.net, act);
        self.status = Status::Going;
        if !matches!(act, Act::Answer(_)) {
            (self.trace_end, self.reload) = (None, None);
            self.direction.from = self.direction.from.min(self.now());
        }
        self.settle();
        let is_turn = self.net().turns && matches!(act, Act::Want(_));
        if self.target.is_none() && (was_asking || is_turn) {
            self.target = Some(Target::Until(self.now() + 1));
        }
    }

    /// The play so far, with all its luck. The trace of a very long play stops short.
    pub fn recorded(&self) -> Trace {
        self.playback.plan().recorded(self.net(), self.now())
    }

    /// The same as a scenario. None if it would expect nothing.
    pub fn recorded_as_test(&self) -> Option<Trace> {
        Some(Trace { is_whole: false, ..self.recorded() }).filter(|it| !it.expected.is_empty())
    }

    /// Goes on towards the target, until it is there or the time of the context is up.
    pub fn work(&mut self, context: &Context) -> Option<Note> {
        let budget = Budget::new(context);
        while let Some(target) = self.catch_up() {
            if matches!(self.status, Status::Asking(..)) || self.awaits_decision() {
                return None;
            }
            if let Err(note) = self.advance_target(target) {
                let next_turn = self.is_directors_turn().then(|| self.now() + 1);
                self.target =
                    next_turn.map(if self.is_replaying() { Target::Replay } else { Target::Until });
                return match target {
                    _ if next_turn.is_some() => continue,
                    Target::Replay(_) => self.conclude_reload(),
                    _ => note,
                };
            }
            if budget.look().is_err() && !self.is_directors_turn() {
                break;
            }
        }
        None
    }

    /// One beat. The error means that it goes no further towards this target.
    fn advance_target(&mut self, target: Target) -> Result<(), Option<Note>> {
        let asked = match target {
            Target::Until(step) | Target::Replay(step) | Target::Force(step, _) => Some(step),
            Target::NextFiring | Target::Fires(_) | Target::End => None,
        };
        let trace_end = self.trace_end.filter(|&end| end > self.now() && !self.is_replaying());
        let limit = asked.into_iter().chain(trace_end).fold(MAX_STEPS, Step::min);
        let beat = self.beat(limit).ok_or(None)?;
        if beat == Beat::Stuck && limit < MAX_STEPS {
            let idled = self.playback.idle_until(&self.plot.net, limit);
            self.or_halt(idled);
        }
        let (fired, rules) = (&self.playback.run.outcome().fired, &self.net().rules);
        let is_done = match target {
            Target::NextFiring => {
                beat == Beat::Fired && fired.iter().any(|&it| !rules[it].is_hidden)
            }
            Target::Fires(rule) => beat == Beat::Fired && fired.contains(&rule),
            _ => false,
        };
        let has_stopped = matches!(beat, Beat::Waited | Beat::Stuck | Beat::Ended(_));
        let is_at_trace_end = trace_end == Some(self.now());
        if !is_done && !has_stopped && !is_at_trace_end {
            return Ok(());
        }
        self.settle();
        if let Target::Force(step, luck) = target
            && step == self.now()
        {
            self.make(Act::Force(luck));
        }
        Err(match (target, &beat) {
            _ if is_at_trace_end && !self.is_over() => {
                Some(Note::Urgent("The trace ends here. You can play on.".into()))
            }
            (Target::Fires(rule), _) if !is_done => {
                let name = self.net().rules[rule].title();
                Some(Note::Urgent(format!("`{name}` did not fire, and nothing more happens.")))
            }
            (_, Beat::Stuck) if asked.is_none() => {
                Some(Note::Urgent("Nothing more happens with these wills.".into()))
            }
            _ if self.now() == MAX_STEPS => Some(Note::Urgent("The clock goes no further.".into())),
            _ => None,
        })
    }

    /// Makes the moves that are due, and sees whether the story has ended. No time passes.
    pub(super) fn settle(&mut self) {
        while let Some(Beat::Moved(_) | Beat::Refused(_)) = self.beat(self.now()) {}
    }

    /// None if the story cannot go on, or not yet.
    fn beat(&mut self, limit: Step) -> Option<Beat> {
        if !matches!(self.status, Status::Going) || self.awaits_decision() {
            return None;
        }
        self.consult();
        let next = self.playback.next(&self.plot.net, limit);
        let beat = self.or_halt(next)?;
        let (net, now, moves) = (&*self.plot.net, self.now(), self.playback.past().len());
        match &beat {
            &Beat::Moved(Act::Want(will)) if net.wills[will].is_directors => {
                let text = self.direction.hear(net, will).unwrap_or_default();
                self.log.add(now, moves - 1, Voice::Director, text);
            }
            Beat::Moved(act) => {
                self.log.moved(net, now, moves - 1, *act, self.playback.run.state())
            }
            Beat::Refused(will) => self.log.refused(net, moves, *will, &self.playback.run),
            Beat::Fired => {}
            Beat::NeedsAnswer(conflict, rivals) => {
                self.status = Status::Asking(*conflict, rivals.clone())
            }
            &Beat::Ended(ending) => {
                self.log.ended(net, self.playback.run.state(), moves, ending);
                self.status = Status::Ended(ending);
            }
            Beat::Idle | Beat::Waited | Beat::Stuck => return Some(beat),
        }
        if let Some((step, outcome)) = self.playback.fired_in(&beat) {
            self.log.fired(net, step, moves, outcome);
            self.arrivals.note(outcome, self.playback.run.state());
            self.direction.note(net, &outcome.fired, now);
        }
        self.changes += 1;
        Some(beat)
    }

    fn or_halt<T>(&mut self, result: Result<T, Halt>) -> Option<T> {
        result.map_err(|halt| self.status = Status::Halted(halt.error(&self.plot.net))).ok()
    }
}
