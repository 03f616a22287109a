//! One real step, with the wills and the luck bent towards some rules firing.

use petriplot_engine::net::{Id, Net, Rule, Test};
use petriplot_engine::step::{Cue, Known, Scheduler, Script, State, Taken, View};
use petriplot_syntax::plot::{Firing, MAX_STEPS, Step};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::bias::Bias;
use super::forecasts::Forecast;
use super::steering::{Steering, tokens_for};
use crate::check::Want;

/// Lets time pass up to a step, before which nothing may be forced to fire, and makes that step.
#[derive(Clone, Debug, Default)]
pub struct Move {
    pub at: Step,
    /// The earlier ones come first. All else is as late as it can be.
    pub wants: Vec<Want>,
    pub manner: Manner,
    /// For the choices that the wants leave open.
    pub seed: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Manner {
    #[default]
    Plain,
    /// Also uses wills and chances to keep the other rules from being ready.
    Restraining,
    /// Stops at the start of the step.
    Waiting,
}

impl Move {
    pub fn waiting(until: Step) -> Self {
        Self { at: until, manner: Manner::Waiting, ..Self::default() }
    }
}

pub struct Stepper<'a> {
    net: &'a Net,
    scheduler: Scheduler,
    due: Vec<Id<Rule>>,
    /// Whether the last step left some choice to its seed.
    pub was_random: bool,
}

impl<'a> Stepper<'a> {
    pub fn new(net: &'a Net) -> Self {
        Self { net, scheduler: Scheduler::default(), due: Vec::new(), was_random: false }
    }

    /// In the last move.
    pub fn fired(&self) -> &[Id<Rule>] {
        &self.scheduler.outcome.fired
    }

    /// Writes into `script` how a run makes the same move. None if it cannot be made, which leaves
    /// the state of no use. It is quicker with the `forecasts` for that state, each time or never.
    pub fn make(
        &mut self,
        state: &mut State,
        it: &Move,
        forecasts: Option<&[Forecast]>,
        script: Option<&mut Script>,
    ) -> Option<()> {
        let net = self.net;
        state.now = Some(it.at).filter(|&at| at < MAX_STEPS)?;
        if it.manner == Manner::Waiting {
            self.scheduler.clear();
            self.was_random = false;
            return Some(());
        }
        let (mut bias, mut rng) =
            (Bias::default(), Xoshiro256PlusPlus::seed_from_u64(it.seed.into()));
        it.wants.iter().for_each(|&want| bias.ready(net, state, want));
        let view = View { net, state };
        // Most rules wait for a will that is off.
        let sees_all = net.turns || it.manner == Manner::Restraining;
        let is_off = |test: &Test| test.will().is_some_and(|it| !bias.wills.contains(&(it, true)));
        let is_due = |rule: &Rule| {
            !rule.is_instant
                && (sees_all || !rule.open_tests.iter().any(is_off))
                && view.is_due(rule, &mut Known)
        };
        self.due.clear();
        // With one firing a step, luck can give the turn to any rule that nothing outranks.
        let is_alone = |rule: &Rule| {
            net.firing == Firing::One
                && !net.has_priorities
                && !net.turns
                && rule.conflicts.is_empty()
                && rule.open_tests.is_empty()
        };
        self.due.extend(
            it.wants
                .first()
                .map(|it| it.rule)
                .filter(|&it| is_alone(&net.rules[it]) && is_due(&net.rules[it])),
        );
        let others = if self.due.is_empty() { usize::MAX } else { 0 };
        let is_near = |rule: &Id<Rule>| forecasts.is_none_or(|all| all[rule.index()].at <= it.at);
        let near = net.rules.ids().take(others).filter(is_near);
        self.due.extend(near.filter(|&rule| is_due(&net.rules[rule])));
        if forecasts.is_some() {
            let places = net.instants.iter().zip(0..).filter(|it| is_near(it.0));
            self.scheduler.expect_instants(net, places.map(|it| it.1));
        }
        if net.turns {
            self.choose_turn(view, &mut bias, &mut rng)?;
        } else if it.manner == Manner::Restraining {
            for &rule in self.due.iter().filter(|&&rule| it.wants.iter().all(|it| it.rule != rule))
            {
                bias.bend(net, state, &net.rules[rule].open_tests, false, false);
            }
        }
        let taken = it.wants.iter().flat_map(|&want| tokens_for(View { net, state }, want));
        let (taken, wants) = (taken.collect(), &it.wants[..]);
        let mut steering = Steering { taken, bias, wants, rng, was_random: false };
        self.scheduler.step(net, state, &self.due, &mut steering).ok()?;
        self.was_random = steering.was_random;
        self.forget(state);
        script.into_iter().for_each(|script| self.write(it.at, &steering.bias, script));
        Some(())
    }

    /// Does what the rule does, with whatever tokens it lacks. What comes of that is no real play.
    pub fn force(&mut self, state: &mut State, want: Want) {
        let (net, rule) = (self.net, &self.net.rules[want.rule]);
        for pattern in rule.takes.iter().map(|take| &take.pattern) {
            state.young.retain(|it| {
                pattern.age.is_none() || pattern.matches.iter().all(|found| found.kind != it.kind)
            });
            let lacking =
                i64::from(pattern.count) - (View { net, state }).count_at_any_age(pattern);
            let named = pattern.matches.iter().find(|it| Some(it.kind) == want.kind);
            if let Some(found) = named.or(pattern.matches.first()) {
                state.cells[found.kind.index()] += lacking.max(0);
            }
        }
        let view = View { net, state };
        if view.can_take(rule, &mut Known) && view.can_bind(rule, &mut Known) {
            let taken = tokens_for(view, want).map(|it| Taken { round: 0, ..it }).take(1).collect();
            let rng = Xoshiro256PlusPlus::seed_from_u64(0);
            let mut steering =
                Steering { taken, bias: Bias::default(), wants: &[], rng, was_random: false };
            self.scheduler.clear();
            _ = self.scheduler.fire(net, state, want.rule, &mut steering);
            state.now -= 1;
            self.scheduler.outcome.arrived.iter().for_each(|&put| state.arrive(net, put, false));
            state.now += 1;
        }
    }

    fn write(&self, step: Step, bias: &Bias, script: &mut Script) {
        let Bias { wills, chances, waits, redrawn } = bias;
        let mut cue = Cue::repeating(&self.scheduler.outcome);
        cue.wills.extend(wills.iter().filter(|it| it.1).map(|it| it.0));
        cue.wills.sort_unstable();
        cue.chances.extend(chances.iter().filter(|it| it.1));
        cue.redrawn.extend(redrawn);
        script.waits.extend(waits.iter().copied());
        script.cues.extend((cue != Cue::default()).then_some((step, cue)));
    }

    fn choose_turn(&self, view: View, bias: &mut Bias, rng: &mut Xoshiro256PlusPlus) -> Option<()> {
        let mut due = self.due.iter().map(|&rule| &view.net.rules[rule]);
        let wanted = bias.wills.iter().find(|it| it.1);
        if !wanted.is_some_and(|&(will, _)| due.any(|rule| view.offers(rule, will, &mut Known))) {
            let mut offered = Vec::new();
            view.turns_on_offer(&self.due, &mut Known, &mut offered);
            let will = offered.get(rng.random_range(0..offered.len().max(1)))?;
            bias.wills = vec![(*will, true)];
        }
        Some(())
    }

    /// Drops the waits that are drawn afresh, and the ages that matter no more.
    fn forget(&self, state: &mut State) {
        let mut young = std::mem::take(&mut state.young);
        young.retain_mut(|cohort| {
            let watches = self.net.kinds[cohort.kind].watches.iter();
            for watch in watches.filter(|_| cohort.run_out != 0).collect::<Vec<_>>() {
                cohort.run_out &= if self.net.waits[watch.wait].redraw { !watch.bit } else { !0 };
            }
            !state.is_settled(self.net, cohort, &mut Known)
        });
        state.young = young;
    }
}
