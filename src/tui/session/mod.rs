//! One play: its run, its log, and the errand that the clock is on.

mod ahead;
mod ledger;
mod log;
mod reload;

use std::time::Instant;

pub use ahead::Due;
pub use ledger::Ledger;
pub use log::{Entry, Log, Voice};

use self::reload::Reload;
use crate::net::{Conflict, Goal, Id, Named, Net, Rule};
use crate::plot::{MAX_STEPS, Step};
use crate::step::{Halt, Opening};
use crate::trace::{Act, Beat, Luck, Playback, Trace};
use crate::{LoadError, Plot};

#[derive(Clone)]
pub enum Status {
    Going,
    Asking(Id<Conflict>, Vec<Id<Rule>>),
    Ended(Id<Goal>),
    Halted(LoadError),
}

/// How far the story is to go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Errand {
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
    pub errand: Option<Errand>,
    pub log: Log,
    pub ledger: Ledger,
    /// Rises whenever anything but the time changes.
    pub changes: u64,
    /// Where the trace ends that the play is following. The author's first move leaves it.
    pub trace_end: Option<Step>,
    reload: Option<Reload>,
}

impl Session {
    pub fn new(plot: Plot, plan: &Trace) -> Self {
        let (net, opening) = (&plot.net, Opening::of(&plot.net));
        let mut log = Log::default();
        log.fired(net, 0, 0, &opening.outcome);
        let mut session = Self {
            playback: Playback::new(net, plan),
            ledger: Ledger::new(net, &opening.state),
            status: Status::Going,
            errand: None,
            changes: 0,
            trace_end: None,
            reload: None,
            log,
            plot,
        };
        session.settle();
        session
    }

    pub fn net(&self) -> &Net {
        &self.plot.net
    }

    pub fn now(&self) -> Step {
        self.playback.now()
    }

    pub fn is_replaying(&self) -> bool {
        matches!(self.errand, Some(Errand::Replay(_)))
    }

    pub fn is_over(&self) -> bool {
        matches!(self.status, Status::Ended(_) | Status::Halted(_))
    }

    /// A move of the author's. Whatever a trace had in store is forgotten.
    pub fn make(&mut self, act: Act) {
        let was_asking = matches!(self.status, Status::Asking(..));
        self.playback.make(&self.plot.net, act);
        self.status = Status::Going;
        if !matches!(act, Act::Answer(_)) {
            (self.trace_end, self.reload) = (None, None);
        }
        self.settle();
        let is_turn = self.net().turns && matches!(act, Act::Want(_));
        if self.errand.is_none() && (was_asking || is_turn) {
            self.errand = Some(Errand::Until(self.now() + 1));
        }
    }

    /// The play as it was just before `entry`.
    pub fn rewound(&self, entry: &Entry) -> Self {
        let mut plan = self.playback.plan();
        if self.trace_end.is_none() {
            plan.moves.truncate(entry.moves);
            plan.moves.retain(|it| it.step < entry.step || !matches!(it.act, Act::Answer(_)));
            plan.listed_until = plan.listed_until.min(entry.step);
        }
        let errand = Some(Errand::Replay(entry.step));
        Self { errand, trace_end: self.trace_end, ..Self::new(self.plot.clone(), &plan) }
    }

    /// Goes on with the errand, until it is done or it is time to look at the keys.
    pub fn work(&mut self, deadline: Instant) -> Option<Note> {
        while let Some(errand) = self.errand {
            if matches!(self.status, Status::Asking(..)) {
                return None;
            }
            if let Err(note) = self.pursue(errand) {
                self.errand = None;
                return match errand {
                    Errand::Replay(_) => self.conclude_reload(),
                    _ => note,
                };
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        None
    }

    /// One beat. The error is the end of the errand.
    fn pursue(&mut self, errand: Errand) -> Result<(), Option<Note>> {
        let asked = match errand {
            Errand::Until(step) | Errand::Replay(step) | Errand::Force(step, _) => Some(step),
            Errand::NextFiring | Errand::Fires(_) | Errand::End => None,
        };
        let trace_end = self.trace_end.filter(|&end| end > self.now() && !self.is_replaying());
        let limit = asked.into_iter().chain(trace_end).fold(MAX_STEPS, Step::min);
        let beat = self.beat(limit).ok_or(None)?;
        if beat == Beat::Stuck && limit < MAX_STEPS {
            let idled = self.playback.idle_until(&self.plot.net, limit);
            self.keep(idled);
        }
        let (fired, rules) = (&self.playback.run.outcome().fired, &self.net().rules);
        let is_done = match errand {
            Errand::NextFiring => {
                beat == Beat::Fired && fired.iter().any(|&it| !rules[it].is_hidden)
            }
            Errand::Fires(rule) => beat == Beat::Fired && fired.contains(&rule),
            _ => false,
        };
        let has_stopped = matches!(beat, Beat::Waited | Beat::Stuck | Beat::Ended(_));
        let is_at_trace_end = trace_end == Some(self.now());
        if !is_done && !has_stopped && !is_at_trace_end {
            return Ok(());
        }
        self.settle();
        if let Errand::Force(step, luck) = errand
            && step == self.now()
        {
            self.make(Act::Force(luck));
        }
        Err(match (errand, &beat) {
            _ if is_at_trace_end && !self.is_over() => {
                Some(Note::Urgent("The trace ends here. You can play on.".into()))
            }
            (Errand::Fires(rule), _) if !is_done => {
                let name = self.net().rules[rule].name();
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
    fn settle(&mut self) {
        while let Some(Beat::Moved(_) | Beat::Refused(_)) = self.beat(self.now()) {}
    }

    /// None if the story cannot go on.
    fn beat(&mut self, limit: Step) -> Option<Beat> {
        if !matches!(self.status, Status::Going) {
            return None;
        }
        let next = self.playback.next(&self.plot.net, limit);
        let beat = self.keep(next)?;
        let (net, now, moves) = (&*self.plot.net, self.now(), self.playback.past().len());
        match &beat {
            Beat::Moved(act) => {
                self.log.moved(net, now, moves - 1, *act, self.playback.run.state())
            }
            Beat::Refused(will) => self.log.refused(net, moves, *will, &self.playback.run),
            Beat::Fired => {
                let run = &self.playback.run;
                self.log.fired(net, now - 1, moves, run.outcome());
                self.ledger.note(run.outcome(), run.state());
            }
            Beat::Asks(conflict, rivals) => self.status = Status::Asking(*conflict, rivals.clone()),
            &Beat::Ended(ending) => {
                self.log.ended(net, now, moves, ending);
                self.status = Status::Ended(ending);
            }
            Beat::Idle | Beat::Waited | Beat::Stuck => return Some(beat),
        }
        self.changes += 1;
        Some(beat)
    }

    fn keep<T>(&mut self, result: Result<T, Halt>) -> Option<T> {
        result.map_err(|halt| self.status = Status::Halted(halt.error(&self.plot.net))).ok()
    }
}
