//! One look ahead from one state: the odds, the checker's verdicts, and when each loss came.

use std::time::Duration;

use petriplot_engine::Plot;
use petriplot_engine::net::{Goal, Id, Player};
use petriplot_engine::step::{Halt, State, Wills};
use petriplot_engine::trace::Playback;
use petriplot_syntax::plot::Step;

use super::{Chances, Hint, Loss, Prospect, odds};
use crate::check::{Answer, Inquiry, Polish, Question};
use crate::explore::Budget;
use crate::host::Context;

pub enum Finding {
    /// The column, and a share for each ending.
    Odds(usize, Option<Vec<f64>>),
    Prospect(Step, Id<Goal>, Prospect),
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
        lost.into_iter().for_each(|ending| tell(Finding::Loss(self.date(allowance, ending))));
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
                let first = way.hint().cloned().unwrap_or_default();
                let answer = first.answers.first().map(|&(_, rule)| rule);
                Hint { step: first.step, wills: first.wills, answer, is_shortest: way.is_shortest }
            })),
            Some(Answer::No) => Prospect::Lost,
            _ => Prospect::Unknown,
        };
        endings.iter().map(prospect).collect()
    }

    /// Finds the step by halving, since an ending once lost stays lost.
    fn date(&self, allowance: &Allowance, ending: Id<Goal>) -> Loss {
        let alive_at = self.known[ending.index()].alive_at;
        let (mut alive, mut lost) = (alive_at.unwrap_or(-1), self.playback.now());
        while lost - alive > 1 {
            let step = alive.midpoint(lost);
            let Ok(state) = self.state_at(&allowance.whole, step) else { break };
            match self.search(allowance, &state, &[ending], Polish::None)[0] {
                Prospect::Lost => lost = step,
                Prospect::Attainable(_) => alive = step,
                Prospect::Pending | Prospect::Unknown => break,
            }
        }
        let is_news = self.known[ending.index()].prospect != Prospect::Pending;
        Loss { ending, step: lost, is_exact: lost - alive <= 1, is_news }
    }

    fn state_at(&self, budget: &Budget, step: Step) -> Result<State, Halt> {
        let net = &*self.plot.net;
        let watch = |_: &Playback, _: &_| budget.look().map_err(|_| Halt::GivenUp);
        let mut playback = self.playback.plan().play(net, step, watch)?;
        playback.idle_until(net, step)?;
        Ok(playback.run.known_state(net))
    }
}
