//! One real step, with the wills and the luck bent towards some rules firing.

use petriplot_engine::net::{Condition, Id, Net, Pattern, Rule};
use petriplot_engine::step::{Cohort, Cue, Drawn, Known, Scheduler, State, View};
use petriplot_syntax::plot::{MAX_STEPS, Step};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::bias::Bias;
use super::steering::{Steering, tokens_for};
use crate::check::Want;

/// A step, and how a script makes it happen.
#[derive(Default)]
pub struct Move {
    pub step: Step,
    pub cue: Cue,
    pub waits: Vec<(Drawn, Step)>,
    pub fired: Vec<Id<Rule>>,
    /// As a run has it, not in its one form.
    pub state: State,
}

#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// If nothing fires, go on to the next step at which a test can change.
    pub waits_long: bool,
    /// Use wills and chances to keep the other rules from being ready.
    pub restrains: bool,
}

pub struct Helm<'a> {
    net: &'a Net,
    pub rng: Xoshiro256PlusPlus,
    scheduler: Scheduler,
    due: Vec<Id<Rule>>,
    /// For each kind, the ages at which a test changes or is about to, in order.
    milestones: Vec<Vec<Step>>,
}

impl<'a> Helm<'a> {
    pub fn new(net: &'a Net) -> Self {
        let mut milestones = vec![Vec::new(); net.kinds.len()];
        let mut note = |pattern: &Pattern| {
            let laws = pattern.age.map(|wait| &net.waits[wait].law);
            for (cell, law) in pattern.cells().zip(laws.into_iter().cycle()) {
                milestones[cell].extend([law.shortest, law.longest - 1, law.longest]);
            }
        };
        net.rules.iter().flat_map(|rule| &rule.takes).for_each(|take| note(&take.pattern));
        net.rules.iter().flat_map(|rule| &rule.clears).for_each(&mut note);
        net.each_test(|test| {
            if let Condition::Has(pattern) = &test.condition {
                note(pattern);
            }
        });
        milestones.iter_mut().for_each(|ages| ages.sort_unstable());
        let rng = Xoshiro256PlusPlus::seed_from_u64(0);
        Self { net, rng, scheduler: Scheduler::default(), due: Vec::new(), milestones }
    }

    /// Whether some wills and luck seem to make `rule` ready in the coming step.
    pub fn can_ready(&self, state: &State, rule: Id<Rule>) -> bool {
        Bias::default().can_ready(View { net: self.net, state }, &self.net.rules[rule])
    }

    /// The earlier of `wants` come first. All else is as late as it can be, or else at random.
    /// None if no step can be made.
    pub fn step(&mut self, from: &State, wants: &[Want], manner: Manner) -> Option<Move> {
        let net = self.net;
        let (mut state, mut bias) = (from.clone(), Bias::default());
        for &want in wants {
            bias.ready(net, &mut state, want);
        }
        let view = View { net, state: &state };
        self.due.clear();
        self.due.extend(net.rules.ids().filter(|&rule| view.is_due(&net.rules[rule], &mut Known)));
        if net.turns {
            self.choose_turn(view, &mut bias)?;
        } else if manner.restrains {
            for &rule in self.due.iter().filter(|&&rule| wants.iter().all(|it| it.rule != rule)) {
                bias.bend(net, &mut state, &net.rules[rule].open_tests, false, false);
            }
        }
        let taken = wants.iter().flat_map(|&want| tokens_for(View { net, state: &state }, want));
        let mut steering = Steering { taken: taken.collect(), bias, wants, rng: &mut self.rng };
        self.scheduler.step(net, &mut state, &self.due, &mut steering).ok()?;

        let Bias { wills, chances, waits, redrawn } = steering.bias;
        let mut cue = Cue::repeating(&self.scheduler.outcome);
        cue.wills.extend(wills.iter().filter(|it| it.1).map(|it| it.0));
        cue.wills.sort_unstable();
        cue.chances.extend(chances.iter().filter(|it| it.1));
        cue.redrawn.extend(redrawn);
        if manner.waits_long && cue == Cue::default() {
            state.now = self.next_milestone(&state, from.now).unwrap_or(state.now);
        }
        self.forget(&mut state);
        let fired = self.scheduler.outcome.fired.clone();
        (state.now <= MAX_STEPS).then_some(Move { step: from.now, cue, waits, fired, state })
    }

    fn choose_turn(&mut self, view: View, bias: &mut Bias) -> Option<()> {
        let mut due = self.due.iter().map(|&rule| &view.net.rules[rule]);
        let wanted = bias.wills.iter().find(|it| it.1);
        if !wanted.is_some_and(|&(will, _)| due.any(|rule| view.offers(rule, will, &mut Known))) {
            let mut offered = Vec::new();
            view.turns_on_offer(&self.due, &mut Known, &mut offered);
            let will = offered.get(self.rng.random_range(0..offered.len().max(1)))?;
            bias.wills = vec![(*will, true)];
        }
        Some(())
    }

    /// Drops the waits that are drawn afresh, and the ages that matter no more.
    fn forget(&self, state: &mut State) {
        let mut young = std::mem::take(&mut state.young);
        young.retain_mut(|cohort| {
            let watches = self.net.kinds[cohort.kind].watches.iter();
            let redrawn = watches.filter(|watch| self.net.waits[watch.wait].redraw);
            redrawn.for_each(|watch| cohort.run_out &= !watch.bit);
            !state.is_settled(self.net, cohort, &mut Known)
        });
        state.young = young;
    }

    fn next_milestone(&self, state: &State, after: Step) -> Option<Step> {
        let next = |cohort: &Cohort| {
            let ages = &self.milestones[cohort.kind.index()];
            let age = ages.get(ages.partition_point(|&age| age <= after - cohort.born))?;
            Some(cohort.born.saturating_add(*age)).filter(|&step| step <= MAX_STEPS)
        };
        state.young.iter().filter_map(next).min()
    }
}
