//! What the runs of one player share: all that it knows of the plot, and its decisions so far.
//!
//! A decision depends on its [`Situation`] alone, and all work is counted and not timed. So runs can
//! share decisions, and it does not matter which run came first or what has been forgotten.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use petriplot_engine::net::{Goal, Id, Net, Player, Skill, Want};
use petriplot_engine::step::{Opening, Outlines, State};

use super::choosing::choose;
use super::distance::Distance;
use super::follower::Cursor;
use super::plan::{Expectation, Plan};
use super::typical::Typical;
use crate::simulate::played_by;

/// The decisions are forgotten when they take about so many bytes.
const MOST_REMEMBERED: usize = 32 << 20;

/// All that the player knows.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Situation {
    /// With no luck that is still to come.
    pub state: State,
    /// None at the beginning.
    pub under_way: Option<(Arc<Plan>, Cursor)>,
    /// The [`Decision::hope`] of that plan.
    pub hope: u32,
}

#[derive(Clone, Default)]
pub struct Decision {
    pub plan: Arc<Plan>,
    pub cursor: Cursor,
    pub expected: Expectation,
    /// The percentage of its rehearsals that came to the ending.
    pub hope: u32,
    /// Whether any way is known, however much luck it takes.
    pub has_way: bool,
    pub is_hopeless: bool,
    /// In how many steps something is expected to fire until the ending.
    pub length: usize,
    /// The ticks that it took.
    pub work: u64,
}

/// The plans of one player for one ending, shared by all its runs.
pub struct Planner<'a> {
    pub(super) net: &'a Net,
    pub(super) player: Id<Player>,
    pub ending: Id<Goal>,
    pub skill: Skill,
    /// The plot, less the plays that the player's habits rule out.
    pub confined: Net,
    pub(super) typical: Option<Typical>,
    /// Whether luck has a say in how the story is set up.
    pub(super) has_many_starts: bool,
    pub(super) distance: Distance,
    pub(super) outlines: Arc<Outlines>,
    /// With about how many bytes they take.
    decisions: Mutex<(HashMap<Situation, Arc<Decision>>, usize)>,
}

impl<'a> Planner<'a> {
    /// None unless the player aims.
    pub fn of(net: &'a Net, player: Id<Player>) -> Option<Self> {
        let Player { aims, skill, .. } = net.players[player];
        Some(Self::new(net, player, aims?, skill))
    }

    /// `player` has the habits that go before any plan.
    pub fn new(net: &'a Net, player: Id<Player>, ending: Id<Goal>, skill: Skill) -> Self {
        let mut habits = net.players[player].written.clone();
        habits.wants.iter_mut().for_each(|it| it.push(Want { tests: Vec::new(), p: 0.5 }));
        let (confined, outlines) = (played_by(net, &habits), Outlines::new(net).into());
        let (typical, distance) = (Typical::of(&confined), Distance::to(&confined, ending));
        let (has_many_starts, decisions) = (!Opening::of(net).luck.is_empty(), Mutex::default());
        Self {
            net,
            player,
            ending,
            skill,
            confined,
            typical,
            has_many_starts,
            distance,
            outlines,
            decisions,
        }
    }

    pub(super) fn decide(&self, situation: Situation) -> Arc<Decision> {
        let lock = || self.decisions.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().0.get(&situation) {
            return Arc::clone(known);
        }
        let decision = Arc::new(choose(self, &situation));
        let (decisions, bytes) = &mut *lock();
        *bytes += 512
            + 8 * (situation.state.cells.len() + decision.expected.marks.len())
            + 32 * situation.state.young.len()
            + 200 * decision.plan.size();
        if *bytes > MOST_REMEMBERED {
            // A first decision takes the most work.
            let few = decisions.keys().filter(|it| it.under_way.is_none()).count() < 100;
            decisions.retain(|it, _| few && it.under_way.is_none());
            *bytes = 0;
        }
        decisions.insert(situation, Arc::clone(&decision));
        decision
    }
}
