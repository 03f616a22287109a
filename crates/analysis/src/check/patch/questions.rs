//! Saves that are made while a question is open. One is refused if the new plot, in the same step
//! and with the same wills and luck, asks nothing.

use petriplot_engine::net::{Conflict, Id, Net, Rule, Test};
use petriplot_syntax::plot::Resolve;

use super::joint::{Joint, Stability};
use super::{Doubt, Effort, inquire, never};
use crate::check::logic::{all, any, not, readiness, rewritten, surely};
use crate::explore::Budget;

/// With more rivals than this, any one that may be ready is taken for a question.
const MOST_PAIRED: usize = 12;

fn asks(net: &Net) -> impl Iterator<Item = (Id<Conflict>, &Conflict)> {
    net.conflicts.entries().filter(|it| it.1.resolve == Resolve::Ask)
}

/// Holds whenever `conflict` is about to ask, whatever wills and luck that takes.
fn may_ask(net: &Net, conflict: &Conflict) -> Test {
    let obliged = |tests: &[Test]| {
        rewritten(tests, &mut |leaf, helps| {
            let wait = leaf.pattern().and_then(|it| it.age);
            let is_lucky = leaf.is_open() || wait.is_some_and(|it| net.waits[it].law.is_drawn());
            if is_lucky { surely(helps) } else { leaf.clone() }
        })
    };
    let ready = |&rule: &Id<Rule>| obliged(&readiness(net, rule));
    let ready = Vec::from_iter(conflict.between.iter().map(ready));
    let pair = |(index, first): (usize, &Test)| all([first.clone(), any(ready[..index].to_vec())]);
    let rivals = match ready.len() > MOST_PAIRED {
        true => any(ready.clone()),
        false => any(ready.iter().enumerate().map(pair)),
    };
    all([rivals, obliged(&conflict.tests)])
}

impl Effort<'_> {
    fn stability(&self, conflict: Id<Conflict>) -> Stability {
        self.comparison.as_ref().map_or(Stability::Changed, |it| it.stability(conflict))
    }

    pub(super) fn are_questions_kept(&self) -> bool {
        asks(&self.patch.old.net).all(|it| self.stability(it.0) == Stability::Kept)
    }

    pub(super) fn prove_questions(&mut self, budget: &Budget) {
        if !self.is_open(Doubt::Questions) {
            return;
        }
        let old = &*self.patch.old.net;
        // The joint net has the old plot's rules under their own ids, and both plots' endings.
        let joint = self.comparison.as_ref().map(Joint::of_the_old_plot);
        let mut net = joint.unwrap_or_else(|| old.clone());
        let goes_on = not(any(net.endings.iter().map(|it| all(it.tests.clone()))));
        let mut asked = Vec::new();
        for (id, conflict) in asks(old) {
            let ends_now = match self.stability(id) {
                Stability::Kept => continue,
                Stability::UnlessItEnds => self.comparison.as_ref().map(|it| it.ends_anew()),
                Stability::Changed => None,
            };
            let tests = [may_ask(&net, &net.conflicts[id]), goes_on.clone()];
            asked.push((never(&mut net, tests.into_iter().chain(ends_now).collect()), conflict));
        }
        let findings = inquire(&net, asked.iter().map(|it| it.0).collect(), budget);
        for (question, conflict) in asked {
            let Some(way) = findings.walkthrough(question) else { continue };
            let wills = conflict.between.iter().flat_map(|&it| &old.rules[it].spends);
            let script = Joint::in_the_old_plot(old, way.script.clone());
            self.judge.try_question(&script, &Vec::from_iter(wills.copied()), budget);
        }
        self.lift_unless_met(Doubt::Questions, &findings);
    }
}
