//! What the author's scenarios show without any search.

use std::collections::BTreeMap;

use petriplot_engine::net::Net;
use petriplot_engine::step::View;
use petriplot_engine::trace::Trace;

use super::prospect::Prospector;
use super::replay::{Played, Replayer};
use super::{Question, Walkthrough};
use crate::explore::Budget;

/// The `questions` to which the moves and luck of `scenarios` give a yes on this plot, whatever
/// they expect. For [`super::Inquiry::known`].
pub fn evidence(
    net: &Net,
    scenarios: &[Trace],
    questions: &[Question],
    budget: &Budget,
) -> Vec<(Question, Option<Walkthrough>)> {
    let mut known = BTreeMap::new();
    for scenario in scenarios.iter().take_while(|_| budget.look().is_ok()) {
        let script = scenario.script(net, &mut || budget.look().is_ok());
        let replayer = Replayer::opening_as(net, &script);
        let Some(Played { way, end, ending, .. }) = replayer.play(script, None) else { continue };
        let fired = way.beats.iter().flat_map(|beat| &beat.fired);
        known.extend(fired.map(|&rule| (Question::Action(rule), None)));
        for &question in questions {
            let is_lost = |aim| Prospector::new(net, aim, budget).is_open(&end) == Some(false);
            let shown = match question {
                _ if known.contains_key(&question) || budget.look().is_err() => None,
                Question::Ending(it) => (ending == Some(it)).then(|| way.clone()),
                Question::Never(never) => {
                    let never = &net.nevers[never];
                    let played = replayer.play(way.script.clone(), Some(&never.tests));
                    played.filter(|it| View { net, state: &it.end }.meets(never)).map(|it| it.way)
                }
                Question::Lost(claim) => {
                    let claim = &net.possibilities[claim];
                    let is_under = View { net, state: &end }.is_under(claim);
                    (is_under && is_lost(Some(&claim.aim))).then(|| way.clone())
                }
                Question::DeadEnd => (ending.is_none() && is_lost(None)).then(|| way.clone()),
                Question::Action(_) => None,
            };
            known.extend(shown.map(|way| (question, Some(way))));
        }
    }
    known.into_iter().collect()
}
