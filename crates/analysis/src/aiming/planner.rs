//! Decides which plan to follow: it has the checker find candidates, and rehearses each on luck of
//! its own making.
//!
//! A decision depends on its [`Situation`] alone, and all work is counted and not timed. So runs can
//! share decisions, and it does not matter which run came first or what has been forgotten.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use petriplot_engine::net::{Goal, Id, Net, Player, Rule, Skill, Want};
use petriplot_engine::step::{Outlines, State};

use super::follower::{Cursor, Follower};
use super::plan::{Begins, Expectation, Plan};
use super::rehearsal::{Rehearsals, TICKS_PER_STRETCH};
use crate::check::{Answer, Inquiry, Polish, Question, Walkthrough, find_ways, shortened_from};
use crate::explore::Budget;
use crate::host::Context;
use crate::simulate::played_by;

/// In ticks: for the whole checker if the first search finds nothing, for that search, and for each
/// later one.
const WORK_TO_CHECK: u64 = 32_000_000;
const WORK_AT_FIRST: u64 = 1_500_000;
pub const WORK_LATER: u64 = 400_000;
const MEMORY: usize = 128 << 20;

/// How often a plan is rehearsed, and how many ways are tried: at the beginning, and later on.
const REHEARSALS: [u32; 2] = [48, 12];
const WAYS: [usize; 2] = [8, 2];
/// So many of the first ways are also tried without their needless actions.
const SHORTENED: usize = 2;
/// A plan that is under way is kept if so many rehearsals in a row succeed.
const GLANCE: u32 = 3;
/// For trying extra actions, in ticks. One is kept if it adds more than so many points of hope.
const WORK_FOR_PRECAUTIONS: u64 = 600_000;
const LEAST_GAIN: u32 = 7;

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
        Self { net, player, ending, skill, confined, outlines, decisions: Mutex::default() }
    }

    pub(super) fn decide(&self, situation: Situation) -> Arc<Decision> {
        let lock = || self.decisions.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().0.get(&situation) {
            return Arc::clone(known);
        }
        let decision = Arc::new(self.work_out(&situation));
        let (decisions, bytes) = &mut *lock();
        *bytes += 512
            + 8 * (situation.state.cells.len() + decision.expected.marks.len())
            + 32 * situation.state.young.len()
            + 200 * decision.plan.tasks.len();
        if *bytes > MOST_REMEMBERED {
            // A first decision takes the most work.
            let few = decisions.keys().filter(|it| it.under_way.is_none()).count() < 100;
            decisions.retain(|it, _| few && it.under_way.is_none());
            *bytes = 0;
        }
        decisions.insert(situation, Arc::clone(&decision));
        decision
    }

    fn work_out(&self, situation: &Situation) -> Decision {
        let mut rehearsals = Rehearsals { planner: self, state: &situation.state, work: 0 };
        let mut best = self.choose(situation, &mut rehearsals);
        if situation.under_way.is_none() && !self.net.turns {
            self.take_precautions(&mut best, &mut rehearsals);
        }
        Decision { work: best.work + rehearsals.work, ..best }
    }

    /// Hill climbing: adds actions that better the odds. No search finds those, since a play that has
    /// the luck it likes does without them.
    fn take_precautions(&self, best: &mut Decision, rehearsals: &mut Rehearsals) {
        let (net, times) = (&self.confined, REHEARSALS[0]);
        let is_willed =
            |rule: &Id<Rule>| net.rules[*rule].spends.iter().any(|&it| net.wills[it].is_players());
        let rules: Vec<_> = net.rules.ids().filter(is_willed).collect();
        let most = rehearsals.work + WORK_FOR_PRECAUTIONS;
        while (1..100).contains(&best.hope) {
            let (plan, mut bar) = (Arc::clone(&best.plan), best.hope + LEAST_GAIN);
            let each = u64::from(times)
                * (TICKS_PER_STRETCH * best.length as u64 + net.rules.len() as u64);
            if rehearsals.work + each * (rules.len() * (plan.tasks.len() + 1)) as u64 > most {
                return;
            }
            for (at, &rule) in
                (0..=plan.tasks.len()).flat_map(|at| rules.iter().map(move |it| (at, it)))
            {
                let new = plan.with_action(net, rule, at).into();
                let found = rehearsals.of((&new, Cursor::default()), times, bar);
                if found.hope > bar {
                    (bar, *best) = (found.hope, found);
                    Arc::make_mut(&mut best.plan).tasks[at].step = best.expected.deadlines[at] - 1;
                }
                if rehearsals.work > most {
                    return;
                }
            }
            if Arc::ptr_eq(&plan, &best.plan) {
                return;
            }
        }
    }

    /// The plan under way, or one from the search that does better.
    fn choose(&self, situation: &Situation, rehearsals: &mut Rehearsals) -> Decision {
        let Situation { state, under_way, hope } = situation;
        let stage = usize::from(under_way.is_some());
        // At the beginning the plan to beat is to do nothing.
        let (plan, cursor) = under_way.clone().unwrap_or_default();
        let glance = under_way.as_ref().map(|_| rehearsals.of((&plan, cursor), GLANCE, 99));
        if let Some(kept) = glance.filter(|it| it.hope == 100) {
            return Decision { hope: *hope, ..kept };
        }
        let mut best = rehearsals.of((&plan, cursor), REHEARSALS[stage], 0);
        if best.hope == 100 || (best.hope > 0 && best.hope >= *hope && stage == 1) {
            return best;
        }
        let (mut tried, mut ways) = (Vec::new(), 0);
        let mut consider = |way: &Walkthrough| {
            let (watchful, expected) = Plan::of(&self.confined, state, way);
            let cursor_for = |new: &Plan| Follower::cursor_for(new, (&plan, cursor));
            let variants = [
                watchful
                    .retimed(|it| if it.actions.is_empty() { it.begins } else { Begins::AtOnce }),
                watchful.clone(),
                watchful.retimed(|it| Begins::At(it.step)),
            ];
            for new in variants.into_iter().take(if self.net.turns { 1 } else { 3 }).map(Arc::new) {
                if best.hope < 100 && !tried.contains(&new) {
                    let found =
                        rehearsals.of((&new, cursor_for(&new)), REHEARSALS[stage], best.hope);
                    if found.hope > best.hope {
                        best = found;
                    }
                    tried.push(new);
                }
            }
            if !best.has_way {
                let (cursor, length) = (cursor_for(&watchful), expected.marks.len());
                let plan = watchful.into();
                best = Decision {
                    plan,
                    cursor,
                    expected,
                    length,
                    has_way: true,
                    ..Decision::default()
                };
            }
            best.hope == 100
        };
        let whole = Budget::new(&Context::untimed(MEMORY));
        let mut weigh = |way: Walkthrough| {
            ways += 1;
            let shortened = (stage == 0 && ways <= SHORTENED)
                .then(|| shortened_from(&self.confined, state, &way, self.ending, &whole));
            match shortened.iter().chain([&way]).any(&mut consider) || ways >= WAYS[stage] {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        let work = [WORK_AT_FIRST, WORK_LATER][stage];
        let (mut budget, mut has_found) = (whole.ration(work, MEMORY), false);
        let is_open = find_ways(&self.confined, (state, self.ending), &mut budget, |way| {
            has_found = true;
            weigh(way)
        });
        if stage == 0
            && is_open
            && !has_found
            && let Answer::Yes(Some(way)) = self.check(state, &whole)
        {
            _ = weigh(way);
        }
        Decision { is_hopeless: !is_open, work: work - budget.work(), ..best }
    }

    fn check(&self, start: &State, budget: &Budget) -> Answer {
        let question = Question::Ending(self.ending);
        let inquiry = Inquiry {
            start: Some(start),
            polish: Polish::None,
            work: WORK_TO_CHECK,
            ..Inquiry::new(&self.confined, Some(question))
        };
        inquiry.run(budget).answers.remove(&question).unwrap_or_default()
    }
}
