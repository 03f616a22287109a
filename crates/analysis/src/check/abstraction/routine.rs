//! When the world's routine lets a claim hold: the steps in which a shop is open, or a guard away.
//!
//! Each token that runs like clockwork has a small abstraction to itself, with the story's clock.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use petriplot_syntax::plot::{Interval, NEVER, Step};

use super::groups::{Groups, Sort};
use super::invariant::{Invariant, merged};
use super::precision::Precision;
use crate::check::model::Claim;
use crate::explore::Budget;

pub struct Routine<'a> {
    groups: Rc<Groups<'a>>,
    /// By group. Those that were too large for the work are missing.
    invariants: BTreeMap<usize, Rc<Invariant<'a>>>,
    /// Whether more work would tell nothing more.
    pub is_whole: bool,
}

impl<'a> Routine<'a> {
    /// It tells steps apart as far as any test does, and twice as far as the `soonest` firings.
    pub fn new(
        groups: Rc<Groups<'a>>,
        soonest: &[Option<Step>],
        is_dead: &[bool],
        budget: &Budget,
    ) -> Self {
        let horizon = 2 * soonest.iter().flatten().max().unwrap_or(&0);
        let (model, mut time) = (groups.model, None);
        let claims = model.rules().map(|it| it.1.ready.clone()).chain(model.endings());
        let mut asked = BTreeMap::<Precision, BTreeSet<usize>>::new();
        let (mut read, mut last) = (BTreeSet::new(), groups.start.now.saturating_add(horizon));
        for claim in claims {
            read.extend(claim.cells().into_iter().map(|cell| groups.of[cell]));
            claim.each_leaf(&mut |leaf| {
                if let Some(wait) = leaf.time(true).or(leaf.time(false)).and_then(|it| it.age) {
                    let law = &model.net.waits[wait].law;
                    last = last.max(if law.longest < NEVER { law.longest } else { law.shortest });
                    time = Some(leaf.clone());
                }
            });
        }
        let mut it = Self { groups: groups.clone(), invariants: BTreeMap::new(), is_whole: true };
        let Some(time) = time else { return it };
        for group in read.into_iter().filter(|&it| is_routine(&groups, it)) {
            let precision = with_causes(&groups, group).with(&groups.to_refute(&time, true));
            asked.entry(precision).or_default().insert(group);
        }
        let share = budget.work() / asked.len().max(1) as u64;
        for (precision, told) in asked {
            let ration = &mut budget.ration(share, budget.memory());
            match Invariant::until((&time, last), &groups, &precision, is_dead, ration).map(Rc::new)
            {
                Some(found) => it.invariants.extend(told.into_iter().map(|it| (it, found.clone()))),
                None => it.is_whole = false,
            }
        }
        it
    }

    /// After how many steps the claim may hold, in order. None if the routine has no say.
    pub fn windows(&mut self, claim: &Claim, budget: &mut Budget) -> Option<Vec<Interval>> {
        let read: BTreeSet<_> = claim.cells().into_iter().map(|it| self.groups.of[it]).collect();
        let mut windows: Option<Vec<Interval>> = None;
        for invariant in read.iter().filter_map(|it| self.invariants.get(it)) {
            let Ok(steps) = invariant.steps(claim, budget).map(merged) else {
                self.is_whole = false;
                continue;
            };
            windows = Some(windows.map_or_else(|| steps.clone(), |it| common(&it, &steps)));
        }
        windows
    }
}

/// Clockwork, or a number that only clockwork changes, such as the day.
fn is_routine(groups: &Groups, group: usize) -> bool {
    let (model, it) = (groups.model, &groups.all[group]);
    let is_timetabled = |&rule: &_| {
        let ready = &model.rule(rule).ready;
        let is_known = |cell: usize| {
            let other = &groups.all[groups.of[cell]];
            other.is_clockwork || other.sort == Sort::Clock || groups.of[cell] == group
        };
        !ready.is_avoidable() && ready.cells().into_iter().all(is_known)
    };
    let touchers = &model.touchers[it.cells[0]];
    it.is_clockwork
        || (it.sort == Sort::Variable && !touchers.is_empty() && touchers.iter().all(is_timetabled))
}

/// The group, and all the routine that decides when it changes.
fn with_causes(groups: &Groups, group: usize) -> Precision {
    let (model, mut open, mut seen) = (groups.model, vec![group], BTreeSet::from([group]));
    while let Some(group) = open.pop() {
        for &rule in groups.all[group].cells.iter().flat_map(|&cell| &model.touchers[cell]) {
            let read = model.rule(rule).ready.cells().into_iter().map(|cell| groups.of[cell]);
            open.extend(read.filter(|&it| is_routine(groups, it) && seen.insert(it)));
        }
    }
    groups.punctual(groups.exactly(seen.into_iter().map(|it| groups.all[it].cells[0])))
}

/// Of two lists in order.
fn common(mut a: &[Interval], mut b: &[Interval]) -> Vec<Interval> {
    let mut both = Vec::new();
    while let ([first, after_first @ ..], [second, after_second @ ..]) = (a, b) {
        both.extend(Some(first.meet(*second)).filter(|it| !it.is_empty()));
        (a, b) = if first.high < second.high { (after_first, b) } else { (a, after_second) };
    }
    both
}
