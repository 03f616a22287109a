//! One look ahead from one state: the odds, the checker's verdicts, and when each loss came.

use std::time::Duration;

use petriplot_engine::Plot;
use petriplot_engine::net::{Goal, Id, Player, Possibility};
use petriplot_engine::step::{Halt, State, View, Wills};
use petriplot_engine::trace::Playback;
use petriplot_syntax::plot::Step;

use super::{Chances, Hint, Loss, Lost, Prospect, odds};
use crate::check::{
    Answer, Inquiry, Polish, Prospector, Question, last_moment, shortened_from, without_endings,
};
use crate::explore::Budget;
use crate::host::Context;

pub enum Finding {
    /// The column, and a share for each ending.
    Odds(usize, Option<Vec<f64>>),
    Prospect(Step, Id<Goal>, Prospect),
    /// The last step in which one play with no more wills can still set out for that ending.
    LastMoment(Id<Goal>, Option<Step>),
    Loss(Loss),
}

/// It borrows nothing, and so can be sent to another thread.
pub struct Survey {
    pub(super) plot: Plot,
    pub(super) playback: Playback,
    pub(super) player: Id<Player>,
    pub(super) aim: Option<Id<Goal>>,
    /// From the surveys before.
    pub(super) known: Vec<Chances>,
    pub(super) broken: Vec<Id<Possibility>>,
}

/// The limits of a whole survey, and the time for each of its searches.
struct Allowance {
    whole: Budget,
    patience: Duration,
}

impl Allowance {
    /// For one piece of the work: so much time, or what is left.
    fn part(&self, time: Duration) -> Budget {
        let left = self.whole.left();
        let time = time.min(left.time);
        Budget::new(&left.time_limit(time))
    }
}

impl Survey {
    /// Tells each finding as it is made. No one search takes longer than `patience`.
    pub fn run(&self, context: &Context, patience: Duration, tell: &mut dyn FnMut(Finding)) {
        let allowance = &Allowance { whole: Budget::new(context), patience };
        let (net, now) = (&*self.plot.net, self.playback.now());
        let (state, seen) = (self.playback.run.known_state(net), self.sample(allowance, tell));
        let is_open = |it: &Id<Goal>| self.known[it.index()].prospect != Prospect::Lost;
        // A sampled play is proof enough. Only a hint needs a search.
        let others = net.endings.ids().filter(is_open).filter(|&it| Some(it) != self.aim);
        let (sure, unsure): (Vec<_>, Vec<_>) = others.partition(|it| seen[it.index()]);
        let mut lost = Vec::new();
        let mut settle = |ending: Id<Goal>, prospect| {
            lost.extend((prospect == Prospect::Lost).then_some(ending));
            let is_seen = prospect == Prospect::Unknown && seen[ending.index()];
            let prospect = if is_seen { Prospect::Attainable(None) } else { prospect };
            tell(Finding::Prospect(now, ending, prospect));
        };
        sure.into_iter().for_each(|ending| settle(ending, Prospect::Attainable(None)));
        if let Some(aim) = self.aim.filter(is_open) {
            settle(
                aim,
                self.search(allowance, &state, &[aim], Polish::WhilePromising).swap_remove(0),
            );
        }
        for (&ending, prospect) in
            unsure.iter().zip(self.search(allowance, &state, &unsure, Polish::None))
        {
            settle(ending, prospect);
        }
        if let Some(aim) = self.aim.filter(|it| is_open(it) && !lost.contains(it)) {
            let last = last_moment(net, &state, aim, &allowance.part(patience));
            tell(Finding::LastMoment(aim, last));
        }
        for ending in lost {
            let Chances { prospect, alive_at, .. } = &self.known[ending.index()];
            let is_open =
                |state: &State| match self.search(allowance, state, &[ending], Polish::None)[0] {
                    Prospect::Lost => Some(false),
                    Prospect::Attainable(_) => Some(true),
                    Prospect::Pending | Prospect::Unknown => None,
                };
            let (step, is_exact) = self.date(allowance, *alive_at, is_open);
            let is_news = *prospect != Prospect::Pending;
            tell(Finding::Loss(Loss { of: Lost::Ending(ending), step, is_exact, is_news }));
        }
        self.try_claims(allowance, &state, tell);
    }

    /// Tells of each `possible` that fails here, and each episode that can no longer end.
    fn try_claims(&self, allowance: &Allowance, state: &State, tell: &mut dyn FnMut(Finding)) {
        let (net, budget, mut endless) =
            (&*self.plot.net, allowance.part(allowance.patience), None);
        let applies = |it: &(_, &Possibility)| {
            !self.broken.contains(&it.0) && View { net, state }.is_under(it.1)
        };
        for (id, claim) in
            net.possibilities.entries().filter(applies).take_while(|_| budget.look().is_ok())
        {
            let net = if claim.is_episode {
                endless.get_or_insert_with(|| without_endings(net))
            } else {
                net
            };
            let mut prospector = Prospector::new(net, Some(&claim.aim), &budget);
            if prospector.is_open(state) == Some(false) {
                let (step, is_exact) = self.date(allowance, None, |it| prospector.is_open(it));
                tell(Finding::Loss(Loss { of: Lost::Claim(id), step, is_exact, is_news: true }));
            }
        }
    }

    /// Tells the odds, and returns for each ending whether any play came to it.
    fn sample(&self, allowance: &Allowance, tell: &mut dyn FnMut(Finding)) -> Vec<bool> {
        let (net, time) = (&*self.plot.net, allowance.patience / 5);
        let mut seen = vec![false; net.endings.len()];
        let columns = [Wills::Live, Wills::Simulated(self.player)].into_iter().enumerate();
        // In a plot of turns nothing comes of doing nothing.
        for (column, wills) in columns.skip(net.turns.into()) {
            let odds = odds::sample(net, &self.playback, wills, &allowance.part(time));
            seen.iter_mut().zip(odds.iter().flatten()).for_each(|(it, &share)| *it |= share > 0.0);
            tell(Finding::Odds(column, odds));
        }
        seen
    }

    fn search(
        &self,
        allowance: &Allowance,
        state: &State,
        endings: &[Id<Goal>],
        polish: Polish,
    ) -> Vec<Prospect> {
        if allowance.whole.look().is_err() {
            return vec![Prospect::Unknown; endings.len()];
        }
        let (net, questions) = (&*self.plot.net, endings.iter().copied().map(Question::Ending));
        let questions = questions.collect();
        let inquiry = Inquiry { start: Some(state), questions, polish, ..Inquiry::new(net, None) };
        let findings = inquiry.run(&allowance.part(allowance.patience));
        let prospect = |&ending: &Id<Goal>| match findings.answers.get(&Question::Ending(ending)) {
            Some(Answer::Yes(way)) => Prospect::Attainable(way.as_ref().map(|way| {
                // The first move of a play that wanders would be no help.
                let budget = &allowance.part(allowance.patience);
                let short = (polish != Polish::None)
                    .then(|| shortened_from(net, state, way, ending, budget));
                let first = short.as_ref().unwrap_or(way).hint().cloned().unwrap_or_default();
                let answer = first.answers.first().map(|&(_, rule)| rule);
                Hint { step: first.step, wills: first.wills, answer, is_shortest: way.is_shortest }
            })),
            Some(Answer::No) => Prospect::Lost,
            _ => Prospect::Unknown,
        };
        endings.iter().map(prospect).collect()
    }

    /// Finds the step by halving, since what is once lost stays lost, and whether that is exact.
    fn date(
        &self,
        allowance: &Allowance,
        alive_at: Option<Step>,
        mut is_open: impl FnMut(&State) -> Option<bool>,
    ) -> (Step, bool) {
        let (mut alive, mut lost) = (alive_at.unwrap_or(-1), self.playback.now());
        while lost - alive > 1 {
            let step = alive.midpoint(lost);
            match self.state_at(&allowance.whole, step).ok().and_then(|state| is_open(&state)) {
                Some(false) => lost = step,
                Some(true) => alive = step,
                None => break,
            }
        }
        (lost, lost - alive <= 1)
    }

    fn state_at(&self, budget: &Budget, step: Step) -> Result<State, Halt> {
        let net = &*self.plot.net;
        let watch = |_: &Playback, _: &_| budget.look().map_err(|_| Halt::GivenUp);
        let mut playback = self.playback.plan().play(net, step, watch)?;
        playback.idle_until(net, step)?;
        Ok(playback.run.known_state(net))
    }
}
