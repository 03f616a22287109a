//! Figures of time: how soon and how late some tests can hold, and how old a token can grow.

use petriplot_engine::net::{Id, Match, Pattern, Rule, Test};
use petriplot_syntax::plot::Step;
use petriplot_syntax::source::Span;

use super::{Explainer, Obstacle};
use crate::check::{Answer, Causes, Walkthrough};

/// So many of the firings that the quickest play waits for are named.
const MOST_LINKS: usize = 6;

/// How soon some tests can hold together.
#[derive(Debug)]
pub struct Soonest {
    /// No play meets them before this step.
    pub not_before: Step,
    /// Some play does in this one.
    pub found: Step,
    /// The end of that play's critical path: each firing waits for the one before.
    pub path: Vec<(Step, Id<Rule>)>,
    pub(super) way: Option<Walkthrough>,
}

impl Explainer<'_> {
    /// For tests that no play meets before the step `not_before`.
    pub(super) fn soonest(&self, tests: &[Test], mut not_before: Step) -> Option<Soonest> {
        let clock = self.clock()?;
        let Answer::Yes(Some(way)) = self.probe_one(tests) else { return None };
        let mut way = self.shortened(way, tests);
        // A shortened play is often the quickest, so that is tried first, and then by halving.
        let mut before = way.steps();
        while not_before < way.steps() {
            match self.probe_age(tests, &clock, before, false) {
                Answer::Yes(Some(sooner)) => way = self.shortened(sooner, tests),
                Answer::No => not_before = before,
                Answer::Yes(None) | Answer::Unknown => break,
            }
            before = not_before.midpoint(way.steps() + 1);
        }
        let path = self.critical_path(&way, tests);
        Some(Soonest { not_before, found: way.steps(), path, way: Some(way) })
    }

    /// For two tests that no play meets at once, where one is always over before the other begins.
    pub(super) fn one_after_the_other(&self, a: &Test, b: &Test) -> Option<Obstacle> {
        let clock = self.clock()?;
        let mut both = [a, b].map(|it| (it, self.soonest(std::slice::from_ref(it), 0)));
        both.sort_by_key(|it| it.1.as_ref().map(|it| it.not_before));
        let [(early, Some(first)), (late, Some(soonest))] = both else { return None };
        let from = |step| self.probe_age(std::slice::from_ref(early), &clock, step, true);
        matches!(from(soonest.not_before), Answer::No).then_some(())?;
        // Where the very last step is not found, the one before the other test begins is true too.
        let until =
            last_met(first.found, soonest.not_before, from).unwrap_or(soonest.not_before - 1);
        Some(Obstacle::OneAfterTheOther {
            early: early.clone(),
            until,
            late: late.clone(),
            soonest,
        })
    }

    /// The greatest age of the tokens that `test` asks for, which never grow as old as it wants.
    pub(super) fn oldest(&self, test: &Test) -> Option<Step> {
        let pattern = test.pattern()?;
        let wanted = self.net.waits[pattern.age?].law.shortest;
        last_met(0, wanted, |age| self.probe_age(&[], pattern, age, true)).filter(|&age| age > 0)
    }

    /// None if nothing tests the time.
    fn clock(&self) -> Option<Pattern> {
        let mut kinds = self.net.kinds.entries();
        let (kind, _) = kinds.find(|it| it.1.container.is_none() && it.1.arrivals.is_some())?;
        let matches = vec![Match { kind, bit: 0 }];
        Some(Pattern { span: Span::default(), container: None, matches, age: None, count: 1 })
    }

    fn critical_path(&self, way: &Walkthrough, tests: &[Test]) -> Vec<(Step, Id<Rule>)> {
        let Causes { firings, of_goal } = Causes::of(self.net, way, Some(tests));
        let (mut path, mut next) = (Vec::new(), of_goal.into_iter().max());
        while let Some(at) = next.filter(|_| path.len() < MOST_LINKS) {
            let (firing, rule) = (&firings[at], &self.net.rules[firings[at].rule]);
            path.extend((!rule.is_hidden).then_some((firing.step, firing.rule)));
            let mut times =
                rule.tests().filter_map(|it| it.pattern().filter(|it| it.container.is_none())?.age);
            if times.any(|it| self.net.waits[it].law.shortest == firing.step) {
                break;
            }
            // A move waits for the player's last one too, wherever that had to be made.
            let last_move =
                firings[..at].iter().rposition(|it| it.is_chosen).filter(|_| firing.is_chosen);
            next = firing.after.iter().copied().chain(last_move).max();
        }
        path.reverse();
        path
    }
}

/// Some play is a yes to `probe` for `met`, and none for `unmet`. Finds where that changes.
pub(super) fn last_met(mut met: i64, mut unmet: i64, probe: impl Fn(i64) -> Answer) -> Option<i64> {
    // What is out of reach is most often just so.
    let mut next = if met < unmet { unmet - 1 } else { unmet.saturating_add(1) };
    while met.abs_diff(unmet) > 1 {
        match probe(next) {
            Answer::Yes(_) => met = next,
            Answer::No => unmet = next,
            Answer::Unknown => return None,
        }
        next = met.midpoint(unmet);
    }
    Some(met)
}
