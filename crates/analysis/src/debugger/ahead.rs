//! What is due, and what luck could be forced. Both are found by playing a copy on.

use std::time::Duration;

use petriplot_engine::net::{Condition, Id, Net, Rule};
use petriplot_engine::step::{Drawn, Taken};
use petriplot_engine::trace::{Act, Beat, Luck, Playback};
use petriplot_engine::why::{Asker, Truth};
use petriplot_syntax::plot::{MAX_STEPS, NEVER, Step};
use petriplot_syntax::source::list;

use super::{Node, Session, Status};
use crate::host::Host;
use crate::wording::forced;

/// The copy stops at the first of these.
const MOST_DUE: usize = 40;
const MOST_BEATS: usize = 5000;
const MOST_TIME: Duration = Duration::from_millis(40);
/// With few tokens, so many are played however busy the machine is.
const FEWEST_BEATS: usize = 16;

/// No more tokens than this have their waits offered.
const MOST_TOKENS: usize = 500;

/// What will happen if the author does nothing.
#[derive(Clone, Default)]
pub struct Due {
    /// Each has its step, and then the one that is [shown](super::Entry::shown).
    pub events: Vec<(Step, Step, Node)>,
    /// Whether it is known that nothing comes after those.
    pub is_all: bool,
    /// The steps in which a rule is ready and does not fire, with that rule.
    losers: Vec<(Step, Id<Rule>)>,
    /// The outcomes that are not drawn, though they could be.
    other_outcomes: Vec<(Step, Luck)>,
}

/// Luck that could be forced in that step.
#[derive(Clone)]
pub struct Forcing {
    pub step: Step,
    pub luck: Luck,
    pub text: String,
}

impl Session {
    pub fn due(&self, host: &dyn Host) -> Due {
        let (net, started) = (self.net(), host.now());
        let mut due = Due { is_all: self.is_over(), ..Due::default() };
        if !matches!(self.status, Status::Going) {
            return due;
        }
        let mut copy = self.playback.clone();
        for beats in 0..MOST_BEATS {
            let beat = copy.next(net, MAX_STEPS);
            let (now, outcome) = (copy.now(), copy.run.outcome());
            match beat {
                Ok(Beat::Fired) => {
                    let steps = net.setting.shown_steps(now - 1, &outcome.fired);
                    let told =
                        outcome.fired.iter().zip(steps).filter(|it| !net.rules[*it.0].is_hidden);
                    due.events.extend(told.map(|(&it, shown)| (now - 1, shown, Node::Action(it))));
                    let lost = outcome.ready.iter().filter(|it| !outcome.fired.contains(it));
                    due.losers.extend(lost.take(MOST_DUE).map(|&rule| (now - 1, rule)));
                    for &drawn in outcome
                        .taken
                        .iter()
                        .filter(|it| net.outcome_drawn(it.rule, it.kind).is_some())
                    {
                        let others = net.outcomes(drawn.rule).filter(|it| it.2 != drawn.kind);
                        let instead =
                            |(_, _, kind)| (now - 1, Luck::Takes(Taken { kind, ..drawn }));
                        due.other_outcomes.extend(others.map(instead));
                    }
                }
                Ok(Beat::Moved(Act::Want(will))) => due.events.push((now, now, Node::Will(will))),
                Ok(Beat::Moved(_) | Beat::Refused(_) | Beat::Idle) => {}
                Ok(Beat::Ended(ending)) => {
                    due.events.push((now, now, Node::Ending(ending)));
                    due.is_all = true;
                }
                Ok(Beat::NeedsAnswer(conflict, _)) => {
                    due.events.push((now, now, Node::Conflict(conflict)));
                    break;
                }
                Ok(Beat::Stuck | Beat::Waited) => due.is_all = true,
                Err(_) => break,
            }
            let is_quick = beats < FEWEST_BEATS && copy.run.state().young.len() <= MOST_TOKENS;
            let is_late = !is_quick && host.now().saturating_sub(started) > MOST_TIME;
            if due.is_all || due.events.len() >= MOST_DUE || is_late {
                break;
            }
        }
        due
    }

    /// Only what the plot allows, and what would make a change.
    pub fn forcings(&self, host: &dyn Host) -> Vec<Forcing> {
        let (net, state) = (self.net(), self.playback.run.state());
        let at_once = self.waits().into_iter().chain(self.chances());
        let at_once =
            at_once.map(|luck| Forcing { step: state.now, luck, text: forced(net, luck, state) });
        let mut copy = self.playback.clone();
        let Due { losers, other_outcomes, .. } = self.due(host);
        let losers = losers.into_iter().take(MOST_DUE);
        let outcomes = other_outcomes.into_iter().map(|(step, luck)| Forcing {
            step,
            luck,
            text: format!("{} at {}", forced(net, luck, state), net.moment(step)),
        });
        let mut all: Vec<Forcing> = (at_once.chain(outcomes))
            .chain(losers.filter_map(|(step, it)| forced_win(net, &mut copy, step, it)))
            .collect();
        all.sort_by_key(|it| (it.step, !matches!(it.luck, Luck::Prevails(_))));
        all
    }

    fn waits(&self) -> Vec<Luck> {
        let (net, run) = (self.net(), &self.playback.run);
        let (state, mut found) = (run.state(), Vec::new());
        for cohort in state.young.iter().take(MOST_TOKENS) {
            for id in net.kinds[cohort.kind].watches.iter().map(|watch| watch.wait) {
                let (wait, age) = (&net.waits[id], state.now - cohort.born);
                let drawn = Drawn { wait: id, kind: cohort.kind, serial: cohort.serial };
                let (law, length) = (&wait.law, run.luck.length(net, id, cohort));
                if state.has_lapsed(wait) {
                    continue;
                } else if wait.redraw {
                    let is_open = (law.shortest..law.longest).contains(&age);
                    found.extend(is_open.then_some(Luck::Redrawn(drawn)));
                } else if length >= age {
                    let others = [age.max(law.shortest), law.longest].into_iter();
                    let others = others.filter(|&it| it != length && it != NEVER);
                    found.extend(others.map(|it| Luck::Wait(drawn, it)));
                }
            }
        }
        found
    }

    fn chances(&self) -> Vec<Luck> {
        let (net, mut found) = (self.net(), Vec::new());
        let asker = Asker::new(net, &self.playback.run);
        for (id, rule) in net.rules.entries().filter(|(_, rule)| !rule.open_tests.is_empty()) {
            let is_near = asker.action(id).truth != Truth::No
                || rule
                    .spends
                    .iter()
                    .any(|&will| asker.supposing(will).action(id).truth != Truth::No);
            let of_conflicts = rule.conflicts.iter().flat_map(|&it| &net.conflicts[it].tests);
            for test in rule.open_tests.iter().chain(of_conflicts).filter(|_| is_near) {
                test.walk(&mut |test, _| {
                    if let Condition::Chance(it) = test.condition
                        && !found.contains(&Luck::Chance(it, true))
                    {
                        found.extend([Luck::Chance(it, true), Luck::Chance(it, false)]);
                    }
                });
            }
        }
        found
    }
}

/// The forcing that makes `loser` fire in that step, if luck is all that stops it.
fn forced_win(net: &Net, copy: &mut Playback, step: Step, loser: Id<Rule>) -> Option<Forcing> {
    let fired_by = |playback: &mut Playback, limit| {
        let mut fired = Vec::new();
        loop {
            match playback.next(net, limit).ok()? {
                Beat::Fired => fired.clone_from(&playback.run.outcome().fired),
                Beat::Moved(_) | Beat::Refused(_) | Beat::Idle => {}
                _ => return Some(fired),
            }
        }
    };
    fired_by(copy, step)?;
    let (luck, mut trial) = (Luck::Prevails(loser), copy.clone());
    trial.make(net, Act::Force(luck));
    let (usual, when_forced) =
        (fired_by(&mut copy.clone(), step + 1)?, fired_by(&mut trial, step + 1)?);
    let beaten =
        usual.iter().filter(|it| !when_forced.contains(it)).map(|&it| net.rules[it].origin.title());
    let (name, time) = (net.rules[loser].origin.title(), net.moment(step));
    let against = Some(list(beaten, "and")).filter(|it| !it.is_empty());
    let against = against.map(|it| format!(" against {it}")).unwrap_or_default();
    let text = format!("`{name}` wins{against} at {time}");
    when_forced.contains(&loser).then_some(Forcing { step, luck, text })
}
