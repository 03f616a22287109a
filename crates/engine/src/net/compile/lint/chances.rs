//! Warns of a `<chance>` that is tried more often than the author thinks. "30%: fire" usually means
//! one try, but the rule tries in every step that it can.

use petriplot_syntax::plot::{NEVER, Step};
use petriplot_syntax::source::{Problem, Slip};

use crate::net::{Condition, Goal, Net, Pattern, Rule, Test};

/// With no deadline, a smaller chance is taken as a rate: it is meant to come up in the end.
const READ_AS_ODDS: f64 = 0.05;
const LIKELY: f64 = 0.9;
const ALL_BUT_CERTAIN: f64 = 0.99;

pub fn retried(net: &Net, warn: &mut impl FnMut(Problem)) {
    let mut takers: Vec<Vec<&Pattern>> = vec![Vec::new(); net.kinds.len()];
    for take in net.rules.iter().filter(|it| it.open_tests.is_empty()).flat_map(|it| &it.takes) {
        take.pattern.cells().for_each(|cell| takers[cell].push(&take.pattern));
    }
    let timed = || net.endings.iter().filter_map(|it| Some((it, earliest(net, it)?)));
    let curfew = timed().filter(|it| it.0.tests.len() == 1).map(|it| it.1).min().unwrap_or(NEVER);
    let last_ending = timed().map(|it| it.1).max();
    for rule in net.rules.iter().filter(|rule| counts_once(rule)) {
        let [Test { span, condition: Condition::Chance(chance) }] = rule.open_tests[..] else {
            continue;
        };
        let p = net.chances[chance].p;
        let (opens, closes) = window(net, rule, &takers);
        let closes = match closes.min(curfew) {
            NEVER if p < READ_AS_ODDS => last_ending.unwrap_or(0),
            closes => closes,
        };
        let enough = (libm::log(1.0 - ALL_BUT_CERTAIN) / libm::log1p(-p)).ceil() as Step;
        let tries = enough.min(closes - opens);
        let odds = -libm::expm1(libm::log1p(-p) * tries as f64);
        if tries > 1 && odds >= LIKELY {
            let time = if net.turns { format!("{tries} turns") } else { net.clock.duration(tries) };
            let percent = ((odds * 100.0) as u32).min(99);
            let message = format!(
                "this chance is tried again in every step: within {time} it comes to {percent}%"
            );
            warn(Problem::slip(Slip::RetriedChance, span, message).hint(
                "for one try, give the action an <outcome> with this `p`, and another for the rest",
            ));
        }
    }
}

/// Whether the first firing is the one that matters.
fn counts_once(rule: &Rule) -> bool {
    let is_tested = rule.fired.is_some() && rule.times.is_none();
    let mut undoes_its_test = false;
    for test in &rule.still {
        test.each_variable(&mut |cell| undoes_its_test |= rule.writes.contains(cell));
    }
    rule.times == Some(1) || !rule.takes.is_empty() || is_tested || undoes_its_test
}

/// The time that an ending waits for.
fn earliest(net: &Net, ending: &Goal) -> Option<Step> {
    let times = ending.tests.iter().filter_map(Test::pattern).filter(|it| it.container.is_none());
    times.filter_map(|it| Some(net.waits[it.age?].law.longest)).max()
}

/// Roughly, the steps between which `rule` can go on trying before the clock or a rival stops it.
/// `takers` has, for each kind of token, the takes that need no will and no luck.
fn window(net: &Net, rule: &Rule, takers: &[Vec<&Pattern>]) -> (Step, Step) {
    let age = |pattern: &Pattern| pattern.age.map_or(1, |wait| net.waits[wait].law.longest);
    let (mut opens, mut closes) = (0, NEVER);
    let mut needed: Vec<&Pattern> = rule.takes.iter().map(|take| &take.pattern).collect();
    for test in &rule.state_tests {
        test.walk(&mut |test, nots| match test.pattern() {
            Some(time) if time.container.is_none() && nots % 2 == 1 => {
                closes = closes.min(age(time))
            }
            Some(time) if time.container.is_none() => opens = opens.max(age(time)),
            pattern => needed.extend(pattern.filter(|_| nots == 0)),
        });
    }
    for ours in needed {
        for theirs in ours.cells().flat_map(|cell| &takers[cell]).filter(|it| age(it) < NEVER) {
            closes = closes.min(opens.saturating_add(age(theirs) - age(ours) + 1));
        }
    }
    (opens, closes.max(opens))
}
