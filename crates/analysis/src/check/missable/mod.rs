//! What loses each attainable ending, and how long it can wait.
//!
//! Where every state can be visited, `exact` reads all of that off the graph. Otherwise `probing`
//! proves as much of it as it comes across.

mod exact;
mod probing;
#[cfg(test)]
mod properties;

use std::collections::BTreeMap;

use petriplot_engine::net::{Aim, Goal, Id, Net};
use petriplot_engine::step::{Script, State, earliest_cut};
use petriplot_syntax::plot::Step;

use super::fatal::Cause;
use super::prospect::{Brink, Prospector};
use super::replay::Replayer;
use super::retrace::script_from;
use super::{Findings, Question, Walkthrough};
use crate::explore::Budget;

/// A visit of a plot that is not known to be small has so many ticks, and this share of the time.
const WORK_FOR_A_VISIT: u64 = 4_000_000;
const SHARE_FOR_A_VISIT: f64 = 0.3;

/// The rest of the time is for probing.
const SHARE_FOR_THE_GRAPH: f64 = 0.7;

#[derive(Debug, Default)]
pub struct Missable {
    /// Each is proved, and most come with a play whose last step it is.
    pub causes: BTreeMap<Cause, Option<Walkthrough>>,
    /// Whether no other action loses it.
    pub has_all_actions: bool,
    /// Whether every state was visited, so that nothing at all is left out.
    pub is_whole: bool,
    /// Whether luck can rule it out before the first step.
    pub by_opening: bool,
    pub last_moment: Option<LastMoment>,
}

/// The last step in which a player who has done nothing so far can still set out for an ending.
/// Of a whole result it is so with the best of luck, and otherwise in one play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LastMoment {
    pub step: Step,
    /// The first step that is proved too late.
    pub too_late: Step,
}

/// The last step from which `ending` is proved within reach, in a play from `start` with no will
/// and no more luck than it must have. None unless that play is proved to lose it.
pub fn last_moment(net: &Net, start: &State, ending: Id<Goal>, budget: &Budget) -> Option<Step> {
    let script = Script { until: start.now + earliest_cut(net), ..script_from(net, start) };
    let replayer = Replayer::starting_at(net, start);
    let idle = Some(script).filter(|_| !net.turns).and_then(|it| replayer.play(it, None))?;
    let mut prospector = Prospector::new(net, Some(&Aim::Ending(ending)), budget);
    (prospector.is_open(&idle.end) == Some(false)).then_some(())?;
    prospector
        .narrow(&replayer, &idle.way.script, Brink { open: None, lost: idle.way.steps() })
        .open
}

impl Findings {
    /// For each ending that is attainable. With `to_the_limits` the visit is not cut short.
    pub fn find_missable(&mut self, net: &Net, to_the_limits: bool, budget: &Budget) {
        let attainable = |&it: &Id<Goal>| self.walkthrough(Question::Ending(it)).is_some();
        let endings: Vec<_> = net.endings.ids().filter(attainable).collect();
        let exactly = budget.share(SHARE_FOR_THE_GRAPH);
        let mut visiting = match self.visited_all || to_the_limits {
            true => exactly.clone(),
            false => budget.share(SHARE_FOR_A_VISIT).ration(WORK_FOR_A_VISIT, budget.memory()),
        };
        let mut found = exact::missable(net, &endings, &mut visiting, &exactly);
        for (done, &ending) in endings.iter().enumerate().skip(found.len()) {
            let share = budget.share(1.0 / (endings.len() - done) as f64);
            found.push(probing::missable(net, ending, self, &share));
        }
        self.missable = endings.into_iter().map(Question::Ending).zip(found).collect();
    }
}
