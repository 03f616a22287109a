//! "Where can this still go?", worked out on another thread while the story goes on.
//!
//! A survey is not broken off when the clock moves, or none would finish. What it proves lost
//! stays lost in every later state, and the rest is shown with the time that it was true at.

mod odds;
mod survey;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;
use std::time::Duration;

use petriplot_engine::net::{Goal, Id, Net, Player, Rule, Will};
use petriplot_syntax::plot::Step;

use self::survey::{EndingSearch, Finding};
use super::session::Session;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Prospect {
    #[default]
    Pending,
    /// The search gave up.
    Unknown,
    /// With no hint if no search was needed to tell, or if it gave up.
    Attainable(Option<Hint>),
    Lost,
}

/// What the player does first on a way to an ending. With no wills and no answer: wait.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hint {
    pub step: Step,
    pub wills: Vec<Id<Will>>,
    pub answer: Option<Id<Rule>>,
    pub is_shortest: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Chances {
    pub prospect: Prospect,
    /// If the author does no more, and if the simulated player takes over.
    pub odds: [Option<f64>; 2],
    /// The last step known from which it could be reached.
    pub alive_at: Option<Step>,
}

/// An ending that is out of reach from that step on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loss {
    pub ending: Id<Goal>,
    pub step: Step,
    /// False if it may have been lost sooner.
    pub is_exact: bool,
    /// False if it was lost before the play was first surveyed.
    pub is_news: bool,
}

pub struct Outlook {
    pub endings: Vec<Chances>,
    pub player: Id<Player>,
    /// How long one search may take.
    pub patience: Duration,
    /// The step that the prospects are for.
    pub as_of: Option<Step>,
    surveyed: Option<Request>,
    worker: Option<Worker>,
}

/// A survey is due whenever any of this has changed.
#[derive(Clone, Copy, PartialEq)]
struct Request {
    changes: u64,
    step: Step,
    player: Id<Player>,
    aim: Option<Id<Goal>>,
}

struct Worker {
    thread: Option<JoinHandle<()>>,
    findings: Receiver<Finding>,
    /// Nothing of its work is wanted any more.
    cancel: Arc<AtomicBool>,
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}

impl Outlook {
    pub fn new(net: &Net, player: Id<Player>) -> Self {
        let (endings, patience) =
            (vec![Chances::default(); net.endings.len()], Duration::from_secs(3));
        Self { endings, player, patience, as_of: None, surveyed: None, worker: None }
    }

    /// For another play, of which nothing that was found need be true.
    pub fn start_over(&mut self, net: &Net) {
        *self = Self { patience: self.patience, ..Self::new(net, self.player) };
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_some()
    }

    /// Takes in what has been found, and starts the next survey if one is due.
    pub fn update(&mut self, session: &Session, aim: Option<Id<Goal>>) -> Vec<Loss> {
        let losses = self.collect();
        let (changes, step, player) = (session.changes, session.now(), self.player);
        let present = Some(Request { changes, step, player, aim });
        let is_due = self.surveyed != present && !self.endings.is_empty();
        if is_due && !self.is_busy() && !session.is_replaying() {
            (self.surveyed, self.worker) = (present, Some(self.start(session, aim)));
        }
        losses
    }

    fn start(&self, session: &Session, aim: Option<Id<Goal>>) -> Worker {
        let ((found, findings), cancel) = (mpsc::channel(), Arc::default());
        let survey = EndingSearch {
            plot: session.plot.clone(),
            playback: session.playback.clone(),
            player: self.player,
            patience: self.patience,
            known: self.endings.clone(),
            cancel: Arc::clone(&cancel),
            aim,
            found,
        };
        Worker { thread: Some(std::thread::spawn(|| survey.run())), findings, cancel }
    }

    fn collect(&mut self) -> Vec<Loss> {
        let Some(worker) = &mut self.worker else { return Vec::new() };
        let (finished, mut losses) = (worker.thread.take_if(|it| it.is_finished()), Vec::new());
        for finding in worker.findings.try_iter() {
            match finding {
                Finding::Odds(column, odds) => {
                    for (at, ending) in self.endings.iter_mut().enumerate() {
                        ending.odds[column] = odds.as_ref().map(|odds| odds[at]);
                    }
                }
                Finding::Prospect(step, ending, prospect) => {
                    let chances = &mut self.endings[ending.index()];
                    if matches!(prospect, Prospect::Attainable(_)) {
                        chances.alive_at = Some(step);
                    }
                    (self.as_of, chances.prospect) = (Some(step), prospect);
                }
                Finding::Loss(loss) => losses.push(loss),
            }
        }
        if let Some(thread) = finished {
            self.worker = None;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        losses
    }
}
