//! In a plot with no endings, a dead end is a state from which nothing can ever fire. Waiting there
//! leads to a *deadlock*: every token is old, and no rule can be made ready. So if no play comes to
//! a deadlock, there is no dead end.

use petriplot_engine::net::{Condition, Id, Rule, Test, Will};

use super::logic::{self, all, any, not, rewritten, surely};
use super::model::{Claim, Model};

/// Holds in every deadlock, and asks about no age.
pub fn deadlock(model: &Model) -> Claim {
    // No instant rule is ready between steps. One that time does not bear on needs no mention.
    let counts = |rule: &Rule| !rule.is_instant || rule.is_timed_instant();
    let rules = model.rules().filter(|(id, it)| it.is_exact && counts(&model.net.rules[*id]));
    Claim::of_test(&model.ranges, &all(rules.map(|(id, _)| not(ready(model, id)))))
}

/// Where this holds once every token is old, some wills and luck make the rule ready.
fn ready(model: &Model, rule: Id<Rule>) -> Test {
    let net = model.net;
    let (needs, spends) = (logic::readiness(net, rule), &net.rules[rule].spends[..]);
    let choices = match (net.turns, spends) {
        (true, _) => spends.chunks(1).collect(),
        (false, []) => vec![spends],
        (false, _) => vec![spends, &[]],
    };
    let with_wills = |on: &[Id<Will>]| {
        rewritten(&needs, &mut |leaf, helps| match &leaf.condition {
            Condition::Will(will) => surely(on.contains(will)),
            Condition::Chance(_) => surely(helps),
            // In a plot of turns the player cannot wait.
            Condition::Has(it) if it.age.is_some() && helps && net.turns => surely(false),
            Condition::Has(it) if it.age.is_some() => logic::at_any_age(it),
            Condition::Has(_)
            | Condition::Fired { .. }
            | Condition::If(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => leaf.clone(),
        })
    };
    any(choices.into_iter().map(with_wills))
}
