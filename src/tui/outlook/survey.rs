//! One look ahead from one state: the odds, the checker's verdicts, and when each loss came.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::{Chances, Hint, Loss, Prospect, odds};
use crate::Plot;
use crate::check::{Answer, Question, check_from};
use crate::explore::Limits;
use crate::net::{Goal, Id, Player};
use crate::plot::Step;
use crate::step::{Halt, State, Wills};
use crate::trace::Playback;

/// For each search.
const MEMORY: usize = 256 << 20;

pub enum Finding {
    /// The column, and a share for each ending.
    Odds(usize, Option<Vec<f64>>),
    Prospect(Step, Id<Goal>, Prospect),
    Loss(Loss),
}

pub struct Survey {
    pub plot: Plot,
    pub playback: Playback,
    pub player: Id<Player>,
    pub patience: Duration,
    /// From the surveys before.
    pub known: Vec<Chances>,
    pub cancel: Arc<AtomicBool>,
    pub hurry: Arc<AtomicBool>,
    pub found: Sender<Finding>,
}

impl Survey {
    pub fn run(self) {
        let (net, now) = (&*self.plot.net, self.playback.now());
        let state = self.playback.run.known_state(net);
        let columns = [Wills::Live, Wills::Simulated(self.player)].into_iter().enumerate();
        // In a plot of turns nothing comes of doing nothing.
        for (column, wills) in columns.skip(net.turns.into()) {
            let odds = odds::sample(net, &self.playback, wills, self.patience / 5, &self.cancel);
            self.tell(Finding::Odds(column, odds));
        }
        let is_open = |it: &Id<Goal>| self.known[it.index()].prospect != Prospect::Lost;
        let mut open: Vec<Id<Goal>> = net.endings.ids().filter(is_open).collect();
        let mut prospects = self.search(&state, None);
        for &ending in &open {
            self.tell(Finding::Prospect(now, ending, prospects[ending.index()].clone()));
        }
        open.sort_by_key(|ending| prospects[ending.index()] == Prospect::Unknown);
        let mut earlier = BTreeMap::new();
        for ending in open {
            let prospect = &mut prospects[ending.index()];
            // A search for one ending can leave out much that a search for all cannot.
            if *prospect == Prospect::Unknown && !self.hurry.load(Ordering::Relaxed) {
                *prospect = self.search(&state, Some(ending)).swap_remove(ending.index());
                self.tell(Finding::Prospect(now, ending, prospect.clone()));
            }
            if *prospect == Prospect::Lost {
                self.tell(Finding::Loss(self.date(ending, &mut earlier)));
            }
        }
    }

    fn tell(&self, finding: Finding) {
        // If nobody listens, the survey has been cancelled and will soon stop.
        _ = self.found.send(finding);
    }

    fn search(&self, state: &State, only: Option<Id<Goal>>) -> Vec<Prospect> {
        let net = &*self.plot.net;
        if self.cancel.load(Ordering::Relaxed) {
            return vec![Prospect::Unknown; net.endings.len()];
        }
        let limits =
            Limits { interrupt: Arc::clone(&self.cancel), ..Limits::new(self.patience, MEMORY) };
        let findings = check_from(net, state, only.map(Question::Ending), &limits);
        let prospect = |ending| match findings.answers.get(&Question::Ending(ending)) {
            Some(Answer::Yes(Some(way))) => {
                let first = way.hint().cloned().unwrap_or_default();
                let answer = first.answers.first().map(|&(_, rule)| rule);
                let (step, wills, is_shortest) = (first.step, first.wills, way.is_shortest);
                Prospect::Attainable(Hint { step, wills, answer, is_shortest })
            }
            Some(Answer::No) => Prospect::Lost,
            _ => Prospect::Unknown,
        };
        net.endings.ids().map(prospect).collect()
    }

    /// Finds the step by halving, since an ending once lost stays lost.
    fn date(&self, ending: Id<Goal>, earlier: &mut BTreeMap<Step, Vec<Prospect>>) -> Loss {
        let alive_at = self.known[ending.index()].alive_at;
        let (mut alive, mut lost) = (alive_at.unwrap_or(-1), self.playback.now());
        while lost - alive > 1 {
            let step = alive.midpoint(lost);
            let Ok(state) = self.state_at(step) else { break };
            match earlier.entry(step).or_insert_with(|| self.search(&state, None))[ending.index()] {
                Prospect::Lost => lost = step,
                Prospect::Attainable(_) => alive = step,
                Prospect::Pending | Prospect::Unknown => break,
            }
        }
        let is_news = self.known[ending.index()].prospect != Prospect::Pending;
        Loss { ending, step: lost, is_exact: lost - alive <= 1, is_news }
    }

    fn state_at(&self, step: Step) -> Result<State, Halt> {
        let net = &*self.plot.net;
        let watch = |_: &Playback, _: &_| match self.cancel.load(Ordering::Relaxed) {
            true => Err(Halt::GivenUp),
            false => Ok(()),
        };
        let mut playback = self.playback.plan().play(net, step, watch)?;
        playback.idle_until(net, step)?;
        Ok(playback.run.known_state(net))
    }
}
