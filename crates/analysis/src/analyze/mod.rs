//! What an author learns of a game beyond the verdicts: what each action needs and leaves behind,
//! what is useless, which commands stall, and how long a lost game can go on.

mod conditions;
pub mod naming;
mod pointless;
#[cfg(test)]
mod properties;
mod stalls;

pub use conditions::{Conditions, Dependencies};
pub use pointless::{Length, Pointlessness};
pub use stalls::Stall;

use std::time::Duration;

use petriplot_engine::net::{Goal, Id, Net, Will};
use petriplot_engine::step::{Progress, Run, State, Wills};
use petriplot_syntax::plot::{Interval, Manuscript};

use crate::check::{Answer, Inquiry, Question};
use crate::explore::{Budget, openings};
use crate::prune::{self, Useful};

pub struct Analysis<'a> {
    /// By rule.
    pub conditions: Vec<Conditions<'a>>,
    /// None if there are too many actions to pair each with each.
    pub dependencies: Option<Dependencies>,
    /// Only in a plot of turns. Those that are proved not to stall are left out.
    pub stalls: Option<Vec<Stall>>,
    /// None if the plot has no ending.
    pub win: Option<Win>,
}

/// All that is judged by the ending that counts as the win.
pub struct Win {
    pub ending: Id<Goal>,
    pub way: Answer,
    pub useful: Useful,
    /// By rule.
    pub winning_set: Vec<bool>,
    /// Only in a plot of turns.
    pub pointlessness: Option<Pointlessness>,
}

/// The `net` is that of `manuscript`, and the `ranges` are the net's. Pointlessness gets what is
/// left of the budget, but no more time than `patience`.
pub fn analyze<'a>(
    manuscript: &Manuscript,
    net: &Net,
    ranges: &'a [Interval],
    ending: Option<Id<Goal>>,
    patience: Duration,
    budget: &Budget,
) -> Analysis<'a> {
    let starts =
        openings(net, &mut budget.share(0.1).ration(u64::MAX, budget.memory() / 4)).states();
    let conditions: Vec<_> =
        net.rules.iter().map(|rule| Conditions::of(net, rule, ranges)).collect();
    let dependencies = Dependencies::of(net, &conditions);
    let way = ending.map(|ending| shortest(net, None, ending, &budget.share(0.5)));
    let weighing = budget.ration(prune::MAX_WORK, budget.memory());
    let pruned = ending.map(|ending| prune::from_any(net, &starts, ending, &weighing));
    let stalls = net.turns.then(|| stalls::find(manuscript, net, &budget.share(0.8)));
    let win = ending.zip(way).zip(pruned).map(|((ending, way), pruned)| Win {
        ending,
        way,
        useful: Useful::for_endings(net),
        pointlessness: (net.turns)
            .then(|| Pointlessness::of(net, &starts, &pruned, ending, &at_most(patience, budget))),
        winning_set: pruned.kept.rules,
    });
    Analysis { dependencies, conditions, stalls, win }
}

/// The way to `ending`, as short as can be found, from `start` or else from the beginning.
pub fn shortest(net: &Net, start: Option<&State>, ending: Id<Goal>, budget: &Budget) -> Answer {
    let question = Question::Ending(ending);
    let mut findings =
        Inquiry { start, ..Inquiry::new(net, Some(question)) }.run(&Budget::new(&budget.left()));
    findings.answers.remove(&question).unwrap_or_default()
}

fn at_most(time: Duration, budget: &Budget) -> Budget {
    let left = budget.left();
    let time = time.min(left.time);
    Budget::new(&left.time_limit(time))
}

/// The ending that counts as the win, unless the author names another.
pub fn usual_win(net: &Net) -> Option<Id<Goal>> {
    net.endings.find("win").or(net.endings.ids().next())
}

/// The state after one turn, with the luck of seed 0. None if the command is refused.
pub fn obey(net: &Net, state: &State, command: Id<Will>) -> Option<State> {
    let mut run = Run::starting_at(net, state.clone(), 0, Wills::Live);
    run.set_will(command, true);
    let progress = run.advance(net, state.now + 1).ok()?;
    (progress == Progress::Fired || run.state().now > state.now).then(|| run.known_state(net))
}
