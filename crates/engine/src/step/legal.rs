//! Works out which wills are legal: those that the coming step would act on, if each were the only
//! one on.

use petriplot_syntax::plot::{NEVER, Step};

use super::{Cohort, Draws, Run, View};
use crate::net::{Chance, Condition, Id, Net, Pattern, Rule, Watch, Will};

/// What is legal in a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Legal {
    /// By will.
    pub wills: Vec<bool>,
    /// If nothing fires, this holds for every step before that one.
    pub until: Step,
}

/// The parts of a net that legality depends on.
#[derive(Debug)]
pub struct Guarded {
    /// Those that a player's will can fire.
    rules: Vec<Id<Rule>>,
    /// The tests of age and time in those rules, and in the endings.
    timed: Vec<Pattern>,
}

impl Guarded {
    pub fn new(net: &Net) -> Self {
        let is_willed = |rule: &Rule| rule.spends.iter().any(|&it| net.wills[it].is_players());
        let rules: Vec<_> = net.rules.ids().filter(|&rule| is_willed(&net.rules[rule])).collect();
        let willed = || rules.iter().map(|&rule| &net.rules[rule]);
        let mut patterns: Vec<_> =
            willed().flat_map(|it| &it.takes).map(|it| &it.pattern).collect();
        for test in
            willed().flat_map(Rule::tests).chain(net.endings.iter().flat_map(|it| &it.tests))
        {
            test.walk(&mut |test, _| {
                if let Condition::Has(pattern) = &test.condition {
                    patterns.push(pattern);
                }
            });
        }
        Self { timed: patterns.into_iter().filter(|it| it.age.is_some()).cloned().collect(), rules }
    }

    pub fn legal(&self, net: &Net, run: &Run) -> Legal {
        let (view, mut draws) = (View { net, state: run.state() }, RunDraws(run));
        let mut wills = vec![false; net.wills.len()];
        // With an ending that holds, the step does not happen.
        let rules = if view.ending().is_none() { &self.rules[..] } else { &[] };
        for rule in rules.iter().map(|&rule| &net.rules[rule]) {
            if view.is_due(rule, &mut draws) {
                for &will in rule.spends.iter().filter(|&&it| net.wills[it].is_players()) {
                    wills[will.index()] |= view.offers(rule, will, &mut draws);
                }
            }
        }
        let until = self.timed.iter().map(|pattern| next_change(net, run, pattern)).min();
        Legal { wills, until: until.unwrap_or(NEVER) }
    }
}

impl Run {
    /// The choices that the coming step would act on, in order.
    pub fn choices_on_offer(&self, net: &Net) -> Vec<Id<Will>> {
        let (view, mut draws) = (View { net, state: self.state() }, RunDraws(self));
        let is_chosen =
            |rule: &Rule| rule.spends.iter().any(|&it| net.wills[it].choice_group.is_some());
        let chosen = net.rules.entries().filter(|(_, rule)| is_chosen(rule));
        let due = Vec::from_iter(chosen.filter(|it| view.is_due(it.1, &mut draws)).map(|it| it.0));
        let mut wills = Vec::new();
        view.turns_on_offer(&due, &mut draws, &mut wills);
        wills.retain(|&will| net.wills[will].choice_group.is_some());
        wills
    }
}

/// The next step in which some token may be old enough for `pattern` that is not now, or the reverse.
fn next_change(net: &Net, run: &Run, pattern: &Pattern) -> Step {
    let (state, Some(id)) = (run.state(), pattern.age) else { return NEVER };
    let wait = &net.waits[id];
    let change = |cohort: &Cohort| match wait.redraw {
        false => cohort.born + run.luck.length(net, id, cohort),
        true => {
            (cohort.born + wait.law.shortest).max(state.now + 1).min(cohort.born + wait.law.longest)
        }
    };
    let cohorts = pattern.matches.iter().flat_map(|found| state.young_of(found.kind));
    cohorts.map(change).filter(|&step| step > state.now).fold(NEVER, Step::min)
}

/// Answers from the run's own waits, and from the events and facts that the game has given it.
struct RunDraws<'a>(&'a Run);

impl Draws for RunDraws<'_> {
    fn will(&mut self, _: &Net, will: Id<Will>, _: Step) -> bool {
        self.0.is_held(will)
    }

    /// Never asked: a chance that can come up leaves a will legal.
    fn chance(&mut self, _: &Net, _: Id<Chance>, _: Step) -> bool {
        true
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        self.0.luck.is_over(net, watch.wait, cohort, now)
    }
}
