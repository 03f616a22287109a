//! Tries on the real plot a play that was found on an abstraction of it.

use petriplot_engine::net::{Goal, Id, Rule};
use petriplot_engine::step::View;
use petriplot_syntax::plot::Step;

use super::schedule::first_chance;
use super::stepper::{Manner, Move};
use super::{Plays, Position};
use crate::check::{Findings, Question, Walkthrough, Want};
use crate::explore::{Budget, Limit};

/// What is to fire in which step, in order, and the step at whose start the play is over.
#[derive(Debug, Default)]
pub struct Timetable {
    pub steps: Vec<(Step, Vec<Want>)>,
    pub until: Step,
}

/// A way in which the real play departs from a timetable.
#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    /// The rule did not fire when it was to.
    Refused(Want),
    /// It had to wait for a token to grow old, and all that follows is put off.
    Delayed(Id<Rule>),
    /// It fired before it was to.
    Early(Id<Rule>),
    /// It fired more often than it was to.
    Unasked(Id<Rule>),
    Ended(Id<Goal>),
    /// The timetable is over, and its goal was not reached.
    Missed,
}

impl Plays<'_> {
    /// The play to where [`Self::follow`] has come, replayed.
    pub fn walkthrough(&self, to: &Position) -> Option<Walkthrough> {
        self.replay(&to.path)
    }

    /// Returns where the play reaches the goal of `question`, if it does. With no question, the
    /// goal is to keep to the timetable.
    ///
    /// To tell of all the mishaps, it forces what is refused, and goes on past an ending.
    pub fn follow(
        &mut self,
        (from, timetable): (&Position, &Timetable),
        question: Option<Question>,
        tell: &mut dyn FnMut(Mishap, View),
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Option<Position>, Limit> {
        let (net, mut at) = (self.net, from.clone());
        // By rule, its firings that the timetable has yet to ask for.
        let mut ahead = vec![0_u32; net.rules.len()];
        let (mut steps, mut has_ended, mut is_real) =
            (timetable.steps.iter().peekable(), false, true);
        let mut before = at.state.clone();
        if question.is_some_and(|it| self.has_arrived(&at, it, &[])) {
            return Ok(Some(at));
        }
        // A token that is renewed again and again would put a rule off for ever.
        let (mut delay, mut delays_left) = (0, 2 * timetable.steps.len());
        while steps.peek().is_some() || at.state.now < timetable.until + delay {
            if let Some(ending) = self.view(&at).ending().filter(|_| !has_ended) {
                tell(Mishap::Ended(ending), self.view(&at));
                (has_ended, is_real) = (true, false);
            }
            self.look_ahead(&at, question);
            let mut due =
                (steps.peek().map_or(timetable.until, |it| it.0) + delay).max(at.state.now);
            let wanted = steps.peek().into_iter().flat_map(|it| &it.1).map(|it| it.rule);
            for rule in wanted
                .filter(|&it| !net.turns && !net.rules[it].is_instant && ahead[it.index()] == 0)
            {
                let chance = first_chance(self.view(&at), &net.rules[rule], due);
                if let Some(chance) = chance.filter(|&it| it > due && delays_left > 0) {
                    tell(Mishap::Delayed(rule), self.view(&at));
                    (delay, due, delays_left) = (delay + chance - due, chance, delays_left - 1);
                }
            }
            let is_sooner = |it: &Move| match it.manner {
                Manner::Waiting => it.at <= due && !has_ended,
                Manner::Plain | Manner::Restraining => it.at < due,
            };
            if has_ended {
                self.schedule.goal = petriplot_syntax::plot::NEVER;
            }
            let next = match (self.idle_move().filter(is_sooner), steps.peek()) {
                (Some(idle), _) => idle,
                (None, None) => Move::waiting(due),
                (None, Some((_, wants))) => {
                    let mut wants = wants.clone();
                    wants.retain(|it| {
                        let is_done = ahead[it.rule.index()] > 0;
                        ahead[it.rule.index()] -= u32::from(is_done);
                        is_done.then(|| tell(Mishap::Early(it.rule), self.view(&at))).is_none()
                    });
                    steps.next();
                    Move { manner: Manner::Restraining, ..self.wanting(due, wants) }
                }
            };
            before.clone_from(&at.state);
            before.now = next.at;
            let mut wants = next.wants.clone();
            let is_made = match is_real {
                false => self.make(&mut at, next, budget)?,
                true => self.advance(&mut at, next, findings, budget)?,
            };
            let fired = if is_made { self.stepper.fired() } else { &[] };
            if is_made && is_real && question.is_some_and(|it| self.has_arrived(&at, it, fired)) {
                return Ok(Some(at));
            }
            fired.iter().for_each(|rule| ahead[rule.index()] += 1);
            // A rule has one want for each of its takes that has a choice.
            wants.dedup_by(|next, kept| next.rule == kept.rule && !net.rules[kept.rule].is_instant);
            for want in wants {
                let state = if net.rules[want.rule].is_instant { &at.state } else { &before };
                match &mut ahead[want.rule.index()] {
                    0 => {
                        tell(Mishap::Refused(want), View { net, state });
                        self.stepper.force(&mut at.state, want);
                        is_real = false;
                    }
                    ahead => *ahead -= 1,
                }
            }
            if !is_made {
                is_real = false;
                break;
            }
        }
        for rule in net.rules.ids().filter(|rule| ahead[rule.index()] > 0) {
            tell(Mishap::Unasked(rule), self.view(&at));
        }
        tell(Mishap::Missed, self.view(&at));
        Ok((question.is_none() && is_real).then_some(at))
    }
}
