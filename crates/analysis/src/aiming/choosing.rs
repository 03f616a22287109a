//! Decides which plan to follow. The checker finds candidates, each is rehearsed, and at the
//! beginning the best are bettered by practice.

use std::ops::ControlFlow;
use std::sync::Arc;

use petriplot_engine::net::Net;
use petriplot_engine::step::State;

use super::follower::{Cursor, Follower};
use super::plan::{Begins, Plan};
use super::planner::{Decision, Planner, Situation};
use super::practice::practise;
use super::rehearsal::Rehearsals;
use crate::check::{Answer, Inquiry, Polish, Question, Walkthrough, find_ways, shortened_from};
use crate::explore::Budget;
use crate::host::Context;

/// In ticks: for the whole checker if the first search finds nothing, for that search, and for each
/// later one.
const WORK_TO_CHECK: u64 = 32_000_000;
const WORK_AT_FIRST: u64 = 1_500_000;
pub const WORK_LATER: u64 = 400_000;
/// A search seldom does better than standing orders that have been practised.
const WORK_AGAINST_ORDERS: u64 = WORK_LATER / 8;
/// For a plan with no hope. One with some gets that much less.
const WORK_TO_PRACTISE: u64 = 16_000_000;
/// Where luck sets the story up, each start that it makes is practised for, with this part of that.
const MANY_STARTS: u64 = 8;
const MEMORY: usize = 128 << 20;

/// How often a plan is rehearsed, and how many ways are tried: at the beginning, and later on.
const REHEARSALS: [u32; 2] = [48, 12];
const WAYS: [usize; 2] = [8, 2];
/// So many rehearsals tell whether practice has done any good.
const FINAL_REHEARSALS: u32 = 100;
/// So many of the first ways are also tried without their needless actions.
const SHORTENED: usize = 2;
/// A plan that is under way is kept if so many rehearsals in a row succeed.
const GLANCE: u32 = 3;
/// With less, the plot with typical luck is searched too.
const GOOD_HOPE: u32 = 90;

pub fn choose(planner: &Planner, situation: &Situation) -> Decision {
    let (plan, cursor) = situation.under_way.clone().unwrap_or_default();
    let mut it = Choosing {
        planner,
        rehearsals: Rehearsals::new(planner, &situation.state),
        stage: usize::from(situation.under_way.is_some()),
        best: Decision { plan: Arc::clone(&plan), cursor, ..Decision::default() },
        old: (plan, cursor),
        tried: Vec::new(),
    };
    match situation.under_way {
        None => it.begin(),
        Some(_) => it.go_on(situation.hope),
    }
    Decision { work: it.rehearsals.work, ..it.best }
}

/// One decision in the making.
struct Choosing<'a> {
    planner: &'a Planner<'a>,
    rehearsals: Rehearsals<'a>,
    /// 0 at the beginning, and 1 later.
    stage: usize,
    /// The plan under way. At the beginning it is to do nothing.
    old: (Arc<Plan>, Cursor),
    best: Decision,
    tried: Vec<Arc<Plan>>,
}

impl Choosing<'_> {
    fn begin(&mut self) {
        let (Planner { confined, typical, .. }, state) = (self.planner, self.rehearsals.state);
        self.consider(Plan::default());
        if self.best.hope == 100 {
            return;
        }
        let is_open = self.search((confined, state), WORK_AT_FIRST);
        if !(self.best.has_way || (is_open && self.check())) {
            self.best.is_hopeless = true;
            return;
        }
        if let Some(typical) = typical.as_ref().filter(|_| self.best.hope < GOOD_HOPE) {
            self.search((&typical.net, &typical.state(state)), WORK_AT_FIRST);
        }
        if self.best.hope < 100 {
            self.practise();
        }
    }

    fn practise(&mut self) {
        let mut as_orders: Vec<_> = self.tried.iter().map(|it| it.as_orders().into()).collect();
        as_orders.dedup();
        as_orders.retain(|it: &Arc<Plan>| !it.orders.is_empty());
        // A short plan is the easier to mend.
        let mut others = std::mem::take(&mut self.tried);
        others.retain(|it| *it != self.best.plan);
        others.sort_by_key(|it| it.size());
        others.truncate(others.len().div_ceil(2));
        let starts = vec![vec![Arc::clone(&self.best.plan)], others, as_orders];
        let work = WORK_TO_PRACTISE * u64::from(100 - self.best.hope) / 100;
        let work = if self.planner.has_many_starts { work / MANY_STARTS } else { work };
        let Some(plan) = practise(&mut self.rehearsals, starts, work) else {
            return;
        };
        // The best of many plans has had more than its share of luck, so it is rehearsed again.
        let old = self.rehearsals.of((&self.best.plan, Cursor::default()), FINAL_REHEARSALS, 0);
        let found = self.rehearsals.of((&plan, Cursor::default()), FINAL_REHEARSALS, old.hope);
        if found.hope > old.hope {
            self.best = found;
            let Decision { plan, expected, .. } = &mut self.best;
            let Plan { tasks, end, .. } = Arc::make_mut(plan);
            let steps = tasks.iter_mut().map(|it| &mut it.step).chain([end]);
            steps.zip(&expected.deadlines).for_each(|(step, deadline)| *step = deadline - 1);
        }
    }

    /// Keeps the plan under way, unless its hope has fallen and another has more.
    fn go_on(&mut self, hope: u32) {
        let (Planner { confined, typical, .. }, state) = (self.planner, self.rehearsals.state);
        let old = (&self.old.0, self.old.1);
        let glance = self.rehearsals.of(old, GLANCE, 99);
        if glance.hope == 100 {
            self.best = Decision { hope, ..glance };
            return;
        }
        self.best = self.rehearsals.of(old, REHEARSALS[1], 0);
        let has_orders = !self.old.0.orders.is_empty();
        if self.best.hope > 0 && (self.best.hope >= hope || has_orders) {
            return;
        }
        let work = if has_orders { WORK_AGAINST_ORDERS } else { WORK_LATER };
        let is_open = self.search((confined, state), work);
        if let Some(typical) = typical.as_ref().filter(|_| is_open && self.best.hope == 0) {
            self.search((&typical.net, &typical.state(state)), work / 2);
        }
        self.best.is_hopeless = !is_open;
    }

    /// Weighs the ways that a quick search finds. False if there is plainly none.
    fn search(&mut self, (net, state): (&Net, &State), work: u64) -> bool {
        let (mut budget, mut ways) = (untimed().ration(work, MEMORY), 0);
        let is_first = self.stage == 0;
        let is_open =
            find_ways(net, (state, self.planner.ending), (&mut budget, is_first), |way| {
                ways += 1;
                self.weigh((net, state), &way, is_first && ways <= SHORTENED);
                match self.best.hope == 100 || ways >= WAYS[self.stage] {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            });
        self.rehearsals.work += work - budget.work();
        is_open
    }

    /// The same with the whole checker.
    fn check(&mut self) -> bool {
        let (net, state, work) = (&self.planner.confined, self.rehearsals.state, WORK_TO_CHECK);
        let question = Question::Ending(self.planner.ending);
        let (start, polish) = (Some(state), Polish::None);
        let inquiry = Inquiry { start, polish, work, ..Inquiry::new(net, Some(question)) };
        let answer = inquiry.run(&untimed()).answers.remove(&question).unwrap_or_default();
        if let Answer::Yes(Some(way)) = &answer {
            self.weigh((net, state), way, true);
        }
        !matches!(answer, Answer::No)
    }

    fn weigh(&mut self, (net, state): (&Net, &State), way: &Walkthrough, shortens: bool) {
        if shortens {
            let short = shortened_from(net, state, way, self.planner.ending, &untimed());
            self.weigh((net, state), &short, false);
        }
        let (watchful, expected) = Plan::of(net, state, way);
        let eager =
            watchful.retimed(|it| if it.actions.is_empty() { it.begins } else { Begins::AtOnce });
        self.consider(eager);
        if !net.turns {
            self.consider(watchful.clone());
            self.consider(watchful.retimed(|it| Begins::At(it.step)));
        }
        // Standing orders that have come to nothing in a few rehearsals are still the better bet.
        if !self.best.has_way && self.old.0.orders.is_empty() {
            let (cursor, length) = (self.cursor_for(&watchful), expected.marks.len());
            let (plan, has_way) = (watchful.into(), true);
            self.best = Decision { plan, cursor, expected, length, has_way, ..Decision::default() };
        }
    }

    fn consider(&mut self, plan: Plan) {
        let (cursor, plan) = (self.cursor_for(&plan), Arc::new(plan));
        if self.best.hope < 100 && !self.tried.contains(&plan) {
            let found = self.rehearsals.of((&plan, cursor), REHEARSALS[self.stage], self.best.hope);
            if found.hope > self.best.hope {
                self.best = found;
            }
            self.tried.push(plan);
        }
    }

    fn cursor_for(&self, plan: &Plan) -> Cursor {
        Follower::cursor_for(plan, (&self.old.0, self.old.1))
    }
}

fn untimed() -> Budget {
    Budget::new(&Context::untimed(MEMORY))
}
