//! The [`Debugger`], which is `petriplot play` without the terminal, and what it answers with.

mod moves;
mod outlook;
mod questions;

use petriplot_engine::net::Named;
use petriplot_engine::trace::{Trace, TraceFile};
use petriplot_engine::{Director, Plot};
use petriplot_syntax::source::LoadError;

pub use self::moves::{Forcing, Until};
pub use self::outlook::{EndingOutlook, Hint, Outlook, OutlookOptions, Prospect};
pub use self::questions::{Coming, Due, Event, Held, Line, Voice, Why, WillState};
use super::Error;
use super::names::names;
use crate::debugger::{self as inner, Session};
use crate::host::Context;

/// One play of a plot, which can be questioned, rewound, and carried over to an edited plot.
///
/// No time passes by itself. [`go`](Self::go) says how far the story is to go, and
/// [`work`](Self::work) takes it there, a slice at a time. A clone is a bookmark: keep one to undo
/// a rewind.
#[derive(Clone)]
pub struct Debugger {
    session: Session,
    outlook: Option<inner::Outlook>,
    /// What [`Self::luck`] last listed, and the session's version at that time.
    offered: Option<((u64, i64), Vec<inner::Forcing>)>,
}

/// How a play starts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DebuggerOptions {
    /// Fixes the luck.
    pub seed: u64,
    /// The plot's drama manager. Without one, a story is only ended as soon as it can be.
    pub director: Option<Director>,
}

/// Whether the story can go on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Status {
    /// It can.
    Going,
    /// It waits for an [answer](Debugger::answer), which is one of these actions.
    Asking(Vec<String>),
    /// It has come to this ending.
    Ended(String),
    /// A fault in the plot stops it.
    Stopped(LoadError),
}

/// Something to tell the author, such as what an edit has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// For people. The wording may change.
    pub text: String,
    /// Whether a running clock should stop for it.
    pub is_urgent: bool,
}

/// A play as a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recording {
    /// The file's contents. They do not name the plot's file.
    pub text: String,
    /// False if the play is too long, and only its start is in the file.
    pub is_complete: bool,
}

impl Debugger {
    /// A play that stands before its first step.
    pub fn new(plot: &Plot, options: &DebuggerOptions) -> Result<Self, Error> {
        let director = options.director.clone().unwrap_or_else(|| Director::new(plot));
        if !std::sync::Arc::ptr_eq(&director.net, &plot.net) {
            return Err(Error::Options("the director was made for another plot".into()));
        }
        let plan = Trace { seed: options.seed, ..Trace::default() };
        Ok(Self::of(Session::new(plot.clone(), director, &plan)))
    }

    /// Nothing that was found out about another play is kept.
    fn of(session: Session) -> Self {
        Self { session, outlook: None, offered: None }
    }

    /// The plot that is being played.
    pub fn plot(&self) -> &Plot {
        &self.session.plot
    }

    /// The seed of its luck.
    pub fn seed(&self) -> u64 {
        self.session.playback.seed()
    }

    /// The step that comes next, counted from 0.
    pub fn step(&self) -> u32 {
        self.session.now() as u32
    }

    /// Whether the story can go on.
    pub fn status(&self) -> Status {
        let net = self.session.net();
        match &self.session.status {
            inner::Status::Going => Status::Going,
            inner::Status::Asking(_, rivals) => Status::Asking(names(&net.rules, rivals)),
            inner::Status::Ended(ending) => Status::Ended(net.endings[*ending].name().into()),
            inner::Status::Halted(error) => Status::Stopped(error.clone()),
        }
    }

    /// Whether [`work`](Self::work) has something to do.
    pub fn is_busy(&self) -> bool {
        self.session.is_busy()
    }

    /// Plays on, until the story is where it was sent or asks something, or until the context's
    /// time is up or it is cancelled. Each call makes some headway, however short the time.
    pub fn work(&mut self, context: &Context) -> Option<Note> {
        self.session.work(context).map(|note| match note {
            inner::Note::Plain(text) => Note { text, is_urgent: false },
            inner::Note::Urgent(text) => Note { text, is_urgent: true },
        })
    }

    /// Goes back to just before that line of the [`log`](Self::log), with the same luck. It gets
    /// there by [`work`](Self::work).
    pub fn rewind(&mut self, line: usize) -> Result<(), Error> {
        let entry = self.session.log.entries.get(line);
        let entry = entry.ok_or_else(|| Error::Options(format!("the log has no line {line}")))?;
        *self = Self::of(self.session.rewound(entry));
        Ok(())
    }

    /// Starts again. A trace that is being followed is kept, if the seed is the same.
    pub fn restart(&mut self, seed: u64) {
        *self = Self::of(self.session.restarted(seed));
    }

    /// Makes the same moves on an edited plot. When [`work`](Self::work) has played them, its note
    /// tells where the story first differs.
    pub fn reload(&mut self, plot: &Plot) {
        *self = Self::of(self.session.reloaded(plot.clone()));
    }

    /// Starts again, along a trace or a scenario, until the first move of the caller's own.
    /// Messages call the file `file_name`.
    pub fn follow(&mut self, file_name: &str, contents: &str) -> Result<(), Error> {
        let trace = TraceFile::parse(file_name, contents)?.trace(self.session.net())?;
        *self = Self::of(self.session.following(&trace));
        Ok(())
    }

    /// The play so far, with all its luck, as a trace.
    pub fn trace(&self) -> Recording {
        self.recording(&self.session.recorded())
    }

    /// The same as a scenario for `petriplot test`. None if nothing has fired that it could expect.
    pub fn scenario(&self) -> Option<Recording> {
        self.session.recorded_as_test().map(|trace| self.recording(&trace))
    }

    fn recording(&self, trace: &Trace) -> Recording {
        let is_complete = trace.last_step() >= self.session.now();
        Recording { text: trace.write(self.session.net(), None), is_complete }
    }
}

impl std::fmt::Debug for Debugger {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut shown = f.debug_struct("Debugger");
        shown.field("plot", self.plot()).field("step", &self.step()).finish_non_exhaustive()
    }
}
