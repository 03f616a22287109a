//! Reasons for what only the world's routine makes too late, read off the relaxation.

use std::cell::RefCell;
use std::rc::Rc;

use petriplot_engine::net::Test;
use petriplot_syntax::plot::NEVER;

use super::paths::chief_links;
use super::{
    Blocked, End, Explainer, Explanation, Link, Obstacle, Path, Soonest, all_but, deadline,
    is_bookkeeping,
};
use crate::check::abstraction::{Groups, Routine};
use crate::check::relax::Relaxation;
use crate::check::{Findings, Question};
use crate::explore::Budget;

/// In ticks.
const WORK_FOR_THE_ROUTINE: u64 = 1_000_000;

/// Holds the relaxation to the routine again, if that has proved something.
pub(super) fn routine_behind<'a>(
    known: &Findings,
    groups: &Rc<Groups<'a>>,
    relaxation: &mut Relaxation,
    budget: &Budget,
) -> Option<RefCell<Routine<'a>>> {
    known.heeds_routine.then_some(())?;
    let ration = &mut budget.ration(WORK_FOR_THE_ROUTINE, budget.memory() / 4);
    let soonest = relaxation.soonest_firings(&groups.start);
    let mut routine = Routine::new(groups.clone(), &soonest, &relaxation.is_dead, ration);
    relaxation.keep_to(&mut routine, groups.model, ration);
    Some(routine.into())
}

impl Explainer<'_> {
    /// For `needs` of which one is over before the routine lets the others hold.
    pub(super) fn missed_by_the_routine(
        &self,
        question: Question,
        needs: &[Test],
    ) -> Option<Explanation> {
        let (net, start, routine) = (self.net, &self.starts[0], self.routine.as_ref()?);
        let budget = &mut self.budget.ration(WORK_FOR_THE_ROUTINE, self.budget.memory());
        let obstacle = needs.iter().enumerate().rev().find_map(|(at, test)| {
            let before = deadline(net, test);
            let until = before.map(|it| it - 1).or_else(|| {
                let claim = self.claim(std::slice::from_ref(test));
                let last = routine.borrow_mut().windows(&claim, budget)?.last()?.high;
                (last < NEVER).then(|| start.now + last)
            })?;
            let mut others = all_but(needs, at);
            others.retain(|it| !is_bookkeeping(net, it));
            // The one that comes last is all that there is to tell.
            let each = others.into_iter().filter_map(|it| {
                let claim = self.claim(std::slice::from_ref(&it));
                Some((self.relaxation.quickest(&claim, self.model, start)?, it))
            });
            let ((steps, chain), late) = each.max_by_key(|it| it.0.0)?;
            let not_before = Some(start.now + steps).filter(|&it| it > until)?;
            let (mut links, mut last) = (Vec::new(), None);
            for (rule, steps) in chain.into_iter().filter(|it| !net.rules[it.0].is_hidden) {
                let step = start.now + steps - i64::from(!net.setting.conclusions.contains(&rule));
                links.push(Link { rule, step, wait: step - last.replace(step).unwrap_or(step) });
            }
            let path = Some(Path { links: chief_links(links), played: None });
            let (soonest, test, late) = (Soonest { not_before, path }, test.clone(), vec![late]);
            Some(match before {
                Some(before) => {
                    Obstacle::Late { deadline: test, others: late, before, soonest: Some(soonest) }
                }
                None => Obstacle::OneAfterTheOther {
                    early: test,
                    until,
                    end: End::Undoers(Vec::new()),
                    late,
                    soonest,
                },
            })
        })?;
        let obstacles = vec![Blocked { question, given: Vec::new(), obstacle }];
        Some(Explanation { obstacles, ..Explanation::default() })
    }
}
