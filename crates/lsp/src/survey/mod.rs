//! The slow work on a story: its verdicts, its odds, and when each action can first fire.
//!
//! A [`Job`] holds all that it needs, and both it and its reports go through serde. So it can run on
//! a thread that is cancelled, or in a worker that is ended.

mod earliest;
mod notes;

use std::path::PathBuf;
use std::time::Duration;

use petriplot_analysis::api::{
    CheckOptions, Error, Finding, Question, SimulateOptions, TrialReport, Verdict, check,
    check_with, simulate,
};
use petriplot_analysis::host::Context;
use petriplot_engine::{Loader, MemoryFiles, Plot};
use serde::{Deserialize, Serialize};

use self::earliest::earliest;
use self::notes::Board;
pub use self::notes::{Flaw, Note};
use crate::overlay::BYTE_ORDER_MARK;
use crate::settings::Settings;

/// All is first tried with this share of the time, so that one hard question holds up nothing else.
const FIRST_ROUND: f64 = 1.0 / 15.0;
/// Each try plays four times as many as the last, until one takes too long.
const RUNS: [u64; 5] = [40, 160, 640, 2500, 10_000];

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub revision: u64,
    plot: PathBuf,
    files: Vec<(PathBuf, String)>,
    settings: Settings,
}

/// What a job has found since its last report.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub(crate) revision: u64,
    pub(crate) notes: Vec<Note>,
    pub(crate) is_last: bool,
}

/// Something that a job has found, as data.
pub enum Discovery<'a> {
    /// How a question stands, which may be told again. Unknown is told first, for each question. A
    /// simulated play can settle one without a finding.
    Verdict(&'a Question, Verdict, Option<&'a Finding>),
    Runs(&'a TrialReport),
    /// Why there are no odds.
    NoOdds(&'a str),
    /// Some play cannot go on.
    Failure(&'a Error),
}

impl Report {
    /// Says that a job has no more to report, since it has finished or failed.
    pub fn last(revision: u64) -> Self {
        Self { revision, notes: Vec::new(), is_last: true }
    }
}

impl Job {
    pub fn new(
        revision: u64,
        plot: PathBuf,
        files: Vec<(PathBuf, String)>,
        settings: Settings,
    ) -> Self {
        Self { revision, plot, files, settings }
    }

    /// Reports as it goes, and nothing once it is cancelled. The context's time limit does not count.
    pub fn run(&self, context: &Context, report: impl FnMut(Report)) {
        self.run_with(context, report, |_| {});
    }

    /// The same, and `observe` is shown what the notes are made from.
    pub fn run_with(
        &self,
        context: &Context,
        mut report: impl FnMut(Report),
        mut observe: impl FnMut(Discovery),
    ) {
        let revision = self.revision;
        let mut report = |it| _ = (!context.is_cancelled()).then(|| report(it));
        let files = self.files.iter().map(|(path, text)| (path, [BYTE_ORDER_MARK, text].concat()));
        let loader = Loader::new().files(MemoryFiles::from_iter(files));
        if let Ok(plot) = loader.load(&self.plot) {
            // As in `simulate`, a final plot is played with its stand-ins.
            let draft =
                plot.net.world.as_ref().map(|_| loader.draft_stands_in(true).load(&self.plot));
            let played = draft.and_then(Result::ok).unwrap_or_else(|| plot.clone());
            let mut tell = |notes| report(Report { revision, notes, is_last: false });
            let board = Board::new(&plot, &mut tell, &mut observe);
            Survey { plot: &plot, played, settings: &self.settings, context, board, runs: 0 }.run();
        }
        report(Report::last(revision));
    }
}

struct Survey<'a> {
    plot: &'a Plot,
    played: Plot,
    settings: &'a Settings,
    context: &'a Context,
    board: Board<'a>,
    /// How many of [`RUNS`] have been played.
    runs: usize,
}

impl Survey<'_> {
    fn run(mut self) {
        let limit =
            Duration::try_from_secs_f64(self.settings.time_limit.min(1e6)).unwrap_or_default();
        for time in [limit.mul_f64(FIRST_ROUND), limit] {
            let within = |share| self.context.clone().time_limit(time.mul_f64(share));
            let done = self.verdicts(&within(1.0)).and_then(|()| self.odds(time.mul_f64(0.25)));
            if let Err(error) = done {
                return self.board.fail(&error);
            }
            self.reasons(&within(0.25));
            self.first_firings(&within(0.5));
        }
        self.board.finish();
    }

    fn verdicts(&mut self, context: &Context) -> Result<(), Error> {
        if !self.board.has_open_questions() {
            return Ok(());
        }
        let report =
            check_with(self.plot, &CheckOptions::default(), context, |question, finding| {
                self.board.add_finding(&question, finding);
            })?;
        self.board.add_report(report);
        Ok(())
    }

    fn odds(&mut self, time: Duration) -> Result<(), Error> {
        let mut options = SimulateOptions::default();
        (options.players, options.skips_verdicts) = (vec![self.settings.player.clone()], true);
        let now = || self.context.host.now();
        let started = now();
        // The next try would take three times as long as all before it.
        while let Some(&runs) = RUNS.get(self.runs).filter(|_| (now() - started) * 4 <= time) {
            options.runs = Some(runs);
            self.runs += 1;
            match simulate(&self.played, &options, self.context) {
                Ok(report) if report.interrupted => break,
                Ok(report) => self.board.add_runs(&report.results()[0]),
                Err(Error::Options(cause)) => {
                    self.board.set_no_odds(cause);
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The checker explains an action only when it is asked about that alone.
    fn reasons(&mut self, context: &Context) {
        let (questions, started) = (self.board.unexplained(), context.host.now());
        for question in questions.into_iter().take_while(|_| !context.is_cancelled()) {
            let Some(left) = context.time.checked_sub(context.host.now() - started) else { break };
            let mut options = CheckOptions::default();
            options.only = Some(question);
            if let Ok(report) = check(self.plot, &options, &context.clone().time_limit(left / 2)) {
                self.board.add_report(report);
            }
        }
    }

    fn first_firings(&mut self, context: &Context) {
        let known = self.board.unproved_first_firings();
        earliest(self.plot, &known, context, |action, first| {
            self.board.set_first_firing(&Question::Action(action.into()), first);
        });
    }
}
