//! One play, as the page steers it. Each command is followed by one slice of work, so that the next
//! never waits long.

mod outlook;
mod view;
mod waiting;

use std::time::Duration;

use petriplot_analysis::api::names::find;
use petriplot_analysis::api::{Error, loader_for};
use petriplot_analysis::debugger::{Forcing, Note, Session, Status, Target};
use petriplot_analysis::host::Context;
use petriplot_engine::trace::{Act, Paths, Trace, TraceFile};
use petriplot_engine::{Director, Loader, Plot};
use petriplot_syntax::form::{self, Form};
use petriplot_syntax::plot::{MAX_STEPS, Step};
use petriplot_syntax::source::FileId;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::waiting::{Awaited, Waiting};
use crate::sources::Sources;

const SLICE: Duration = Duration::from_millis(30);
/// So many earlier plays can be returned to.
const MOST_EARLIER: usize = 20;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
pub enum Command {
    Work,
    Stop,
    /// Turns a will on or off.
    Toggle {
        will: String,
    },
    /// Turns it on, and plays until there is something to choose again.
    Choose {
        will: String,
    },
    Answer {
        action: String,
    },
    Steps {
        count: u32,
    },
    /// Until something is told, or the choices change.
    Wait,
    NextFiring,
    Fires {
        action: String,
    },
    End,
    /// To that step, and keeps the moves that come after it.
    Seek {
        step: u32,
    },
    /// To before that line of the log, or the last move, and drops the moves that come after it.
    Rewind {
        line: Option<usize>,
    },
    Restart {
        seed: Option<u64>,
    },
    /// To the play that was last left.
    Undo,
    /// One of those that `luck` has listed.
    Force {
        index: usize,
    },
    Reload {
        story: Sources,
    },
    /// Plays a trace or a scenario up to that step, or else to its end.
    Follow {
        name: String,
        text: String,
        step: Option<u32>,
    },
}

/// All that is needed to take a play up again in another worker.
#[derive(Serialize, Deserialize)]
pub struct Memo {
    /// As a scenario.
    moves: String,
    step: Step,
    reach: Step,
}

pub struct Play {
    story: Sources,
    /// With any settings of the trace that is followed.
    loader: Loader,
    session: Session,
    earlier: Vec<(Loader, Session)>,
    waiting: Option<Waiting>,
    /// Since the last view.
    note: Option<Note>,
    offered: Vec<Forcing>,
    /// The step of the last view.
    viewed: Step,
    /// The whole play as a trace, with the moves and the reach that it was recorded for.
    recorded: Option<((String, Step), String)>,
}

fn refused<T>(why: &str) -> Result<T, Error> {
    Err(Error::Refused(why.into()))
}

fn fresh(plot: &Plot, seed: u64) -> Session {
    Session::new(plot.clone(), Director::new(plot), &Trace { seed, ..Trace::default() })
}

/// The play of `plan` on its way to `step`. It has been played as far as `reach`.
fn replaying(plot: &Plot, plan: Trace, step: Step, reach: Step) -> Session {
    let mut session = fresh(plot, plan.seed).following(&Trace { until: Some(reach), ..plan });
    session.trace_end = Some(reach).filter(|&it| it > step);
    session.target = Some(Target::Replay(step));
    session
}

impl Play {
    /// Of a memo, the moves that still fit the plot are made.
    pub fn new(story: Sources, memo: Option<&Memo>, seed: u64) -> Result<Self, Error> {
        let file = memo.map(|it| TraceFile::parse("your moves", &it.moves)).transpose()?;
        let loader = file.as_ref().map(loader_for).transpose()?.unwrap_or_default();
        let plot = story.load_with(loader.clone())?;
        let session = match memo.zip(file) {
            Some((memo, file)) => {
                replaying(&plot, file.salvage(&plot.net).0, memo.step, memo.reach)
            }
            None => waiting::opened(fresh(&plot, seed)),
        };
        let (earlier, waiting, note, offered, viewed, recorded) = Default::default();
        Ok(Self { story, loader, session, earlier, waiting, note, offered, viewed, recorded })
    }

    pub fn obey(&mut self, command: Command, context: &Context) -> Result<(), Error> {
        let (plot, now) = (self.session.plot.clone(), self.session.now());
        let net = &*plot.net;
        if !matches!(command, Command::Work | Command::Toggle { .. } | Command::Answer { .. }) {
            self.waiting = None;
        }
        match command {
            Command::Work => {}
            Command::Stop => self.session.target = None,
            Command::Toggle { will } => self.turn(&will, true)?,
            Command::Choose { will } => {
                self.turn(&will, false)?;
                self.waiting = (!net.turns).then(|| Waiting::new(&self.session, Awaited::Offer));
            }
            Command::Answer { action } => {
                let rule = find(&net.rules, "action", &action)?;
                match &self.session.status {
                    Status::Asking(_, rivals) if rivals.contains(&rule) => {
                        self.session.make(Act::Answer(rule));
                    }
                    _ => return refused("that is not being asked"),
                }
            }
            Command::Steps { count } => self.send(Target::Until(now + Step::from(count)))?,
            Command::Wait => {
                self.check_time_can_pass()?;
                self.waiting = Some(Waiting::new(&self.session, Awaited::Change));
            }
            Command::NextFiring => self.send(Target::NextFiring)?,
            Command::Fires { action } => {
                self.send(Target::Fires(find(&net.rules, "action", &action)?))?;
            }
            Command::End => self.send(Target::End)?,
            Command::Seek { step } => self.seek(Step::from(step).min(self.reach())),
            Command::Rewind { line } => self.rewind(line)?,
            Command::Restart { seed } => {
                let seed = seed.unwrap_or(self.session.playback.seed());
                self.leave_for(Loader::new(), waiting::opened(fresh(&self.story.load()?, seed)));
            }
            Command::Undo => {
                let Some(earlier) = self.earlier.pop() else {
                    return refused("there is no earlier play");
                };
                (self.loader, self.session) = earlier;
                self.recorded = None;
            }
            Command::Force { index } => self.force(index)?,
            Command::Reload { story } => self.reload(story)?,
            Command::Follow { name, text, step } => self.follow(&name, &text, step)?,
        }
        self.work(&context.clone().time_limit(SLICE));
        Ok(())
    }

    fn is_busy(&self) -> bool {
        self.session.is_busy()
            || self.waiting.is_some() && matches!(self.session.status, Status::Going)
    }

    fn work(&mut self, slice: &Context) {
        let started = slice.host.now();
        loop {
            let was_ahead = self.session.trace_end.is_some_and(|it| it > self.session.now());
            let note = self.session.work(slice);
            // Coming back to where the play has been is no news.
            let is_back = was_ahead && self.session.trace_end == Some(self.session.now());
            self.note = note.filter(|_| !is_back).or(self.note.take());
            if !self.session.is_busy() && matches!(self.session.status, Status::Going) {
                self.waiting.take_if(|it| it.is_over(&mut self.session));
            }
            if !self.is_busy() || slice.host.now() - started >= slice.time {
                break;
            }
        }
        self.waiting.take_if(|_| self.session.is_over());
    }

    /// How far the play has been, before any rewinding.
    fn reach(&self) -> Step {
        let replayed = if let Some(Target::Replay(step)) = self.session.target { step } else { 0 };
        let known = [replayed, self.session.trace_end.unwrap_or_default()];
        known.into_iter().filter(|&it| it < MAX_STEPS).fold(self.session.now(), Step::max)
    }

    fn check_can_move(&self) -> Result<(), Error> {
        match &self.session.status {
            _ if self.session.is_replaying() => refused("the moves are still being replayed"),
            Status::Ended(_) => refused("the story is over"),
            Status::Halted(error) => Err(error.clone().into()),
            Status::Asking(..) => refused("the story waits for an answer"),
            Status::Going => Ok(()),
        }
    }

    fn check_time_can_pass(&self) -> Result<(), Error> {
        match self.session.waits_for_command() {
            true => refused("time stands still between commands"),
            false => self.check_can_move(),
        }
    }

    fn send(&mut self, target: Target) -> Result<(), Error> {
        self.check_time_can_pass()?;
        self.session.target = Some(target);
        Ok(())
    }

    fn turn(&mut self, name: &str, may_withdraw: bool) -> Result<(), Error> {
        let will = find(&self.session.net().wills, "will", name)?;
        self.check_can_move()?;
        match (self.session.playback.run.is_held(will), may_withdraw) {
            (true, false) => {}
            (true, true) => self.make(|session| session.make(Act::Withdraw(will))),
            (false, _) => self.make(|session| session.choose(will)),
        }
        Ok(())
    }

    /// A move drops what lay ahead, so that play is kept to return to.
    fn make(&mut self, act: impl FnOnce(&mut Session)) {
        if self.reach() > self.session.now() {
            self.leave_for(self.loader.clone(), self.session.clone());
        }
        act(&mut self.session);
    }

    fn leave_for(&mut self, loader: Loader, session: Session) {
        let loader = std::mem::replace(&mut self.loader, loader);
        let mut left = std::mem::replace(&mut self.session, session);
        left.target.take_if(|it| !matches!(it, Target::Replay(_)));
        self.earlier.drain(..(self.earlier.len() + 1).saturating_sub(MOST_EARLIER));
        self.earlier.push((loader, left));
        self.recorded = None;
    }

    fn seek(&mut self, step: Step) {
        let Session { plot, playback, .. } = &self.session;
        self.session = replaying(plot, playback.plan(), step, self.reach());
    }

    fn rewind(&mut self, line: Option<usize>) -> Result<(), Error> {
        let mut session = self.session.clone();
        session.trace_end = None;
        let line = line.or_else(|| waiting::last_move(&session));
        let Some(entry) = line.and_then(|it| session.log.entries.get(it)) else {
            return refused("there is nothing to go back to");
        };
        self.leave_for(self.loader.clone(), session.rewound(entry));
        Ok(())
    }

    pub fn luck(&mut self, context: &Context) -> Vec<&str> {
        self.offered = self.session.forcings(&*context.host);
        self.offered.iter().map(|it| it.text.as_str()).collect()
    }

    fn force(&mut self, index: usize) -> Result<(), Error> {
        self.check_can_move()?;
        let offered = std::mem::take(&mut self.offered);
        let Some(&Forcing { step, luck, .. }) = offered.get(index) else {
            return refused("that luck is no longer on offer");
        };
        if step > self.session.now() {
            return self.send(Target::Force(step, luck));
        }
        self.make(|session| session.make(Act::Force(luck)));
        Ok(())
    }

    fn reload(&mut self, story: Sources) -> Result<(), Error> {
        // An edit may have taken away a parameter that the trace sets.
        let plot = story.load_with(self.loader.clone()).or_else(|_| story.load())?;
        (self.session, self.story, self.recorded) = (self.session.reloaded(plot), story, None);
        self.earlier.clear();
        self.offered.clear();
        Ok(())
    }

    fn follow(&mut self, name: &str, text: &str, step: Option<u32>) -> Result<(), Error> {
        let file = TraceFile::parse(name, text)?;
        let loader = loader_for(&file)?;
        let plot = self.story.load_with(loader.clone())?;
        let trace = file.trace(&plot.net)?;
        let difference = trace.first_difference(&plot.net).ok().flatten();
        let warning =
            difference.map(|it| format!("The plot no longer tells this story: {}.", it.message));
        let label = trace.label.as_ref().map(|label| format!("{name}: {label}"));
        let sentences = Vec::from_iter(label.into_iter().chain(warning));
        self.note = (!sentences.is_empty()).then(|| Note::Urgent(sentences.join("\n")));
        let reach = trace.until.unwrap_or_else(|| trace.last_named() + 1);
        self.leave_for(loader, replaying(&plot, trace, step.map_or(reach, Step::from), reach));
        Ok(())
    }

    fn memo(&self) -> Memo {
        let plan = self.session.playback.plan();
        let plan = Trace { until: Some(plan.listed_until).filter(|&it| it > 0), ..plan };
        let step = match self.session.target {
            Some(Target::Replay(step)) => step.min(self.reach()),
            _ => self.session.now(),
        };
        Memo { moves: plan.write(self.session.net(), None), step, reach: self.reach() }
    }

    /// The play so far as a file that lies beside the plot, and is in its form.
    pub fn record(&self, is_test: bool, label: Option<String>) -> Result<Value, Error> {
        let (session, net) = (&self.session, self.session.net());
        let trace = if is_test { session.recorded_as_test() } else { Some(session.recorded()) };
        let Some(trace) = trace else {
            return refused("nothing has fired, so there is nothing to test");
        };
        let plot = self.story.main.rsplit('/').next().unwrap_or_default();
        let stem = plot.rsplit_once('.').map_or(plot, |it| it.0);
        let paths = Paths { plot: Some(plot.into()), scripts: None };
        let is_complete = trace.last_step() >= session.now();
        let (xml, to) = (
            Trace { label, ..trace }.write(net, Some(&paths)),
            net.sources.form(FileId::default()),
        );
        let text = if to == Form::Xml { xml } else { form::convert("", &xml, to)? };
        let about = match session.status {
            Status::Ended(ending) => net.endings[ending].origin.name.as_str(),
            _ => "play",
        };
        let kind = if is_test { "test" } else { "trace" };
        let name = format!("{stem}-{about}.{kind}.{}", to.extension());
        Ok(json!({"name": name, "text": text, "isComplete": is_complete}))
    }
}
