//! The state equation with time: how many firings fit before a deadline.
//!
//! The states at the starts of all the steps add up to a solution of the state equation too. By
//! Little's law, a token that is taken at some age has been in so many of those states. So three
//! telephone cords carry only so many calls in an hour. These are the throughput bounds of Campos,
//! Chiola and Silva.

use petriplot_engine::net::{Id, Rule, Take};
use petriplot_engine::step::View;
use petriplot_syntax::plot::{Firing, Interval, NEVER, Step};

use super::branch_and_bound::Solver;
use super::reserves::reserves;
use super::simplex::Failure;
use super::traps::Traps;
use super::{Equations, Outcome, firings_of, solve, with_invariants};
use crate::check::Method;
use crate::check::abstraction::Groups;
use crate::check::model::{Bound, Claim, Sum, is_small, tidy};
use crate::check::relax::sure_in;
use crate::explore::{Budget, Limit};

/// Sums over time are large, and so rounding them seldom tells.
const MOST_ROUNDINGS: usize = 3;

/// As [`super::refute`], for a start from which no rule fires before its `soonest`.
pub fn refute_in_time(
    groups: &Groups,
    soonest: &[Option<Step>],
    claim: &Claim,
    budget: &mut Budget,
) -> Result<Option<Method>, Limit> {
    // The order of the firings has no say, so the equation holds between two turns too.
    let earlier = claim.conjuncts().iter().filter_map(|part| match part {
        Claim::Within(bound) => {
            groups.model.makings(bound).filter(|_| bound.gap(&groups.start) != 0)
        }
        _ => None,
    });
    for claim in [claim.clone()].into_iter().chain(earlier) {
        if let Some(proof) = refute_one(groups, soonest, &claim, budget)? {
            return Ok(Some(proof));
        }
    }
    Ok(None)
}

fn refute_one(
    groups: &Groups,
    soonest: &[Option<Step>],
    claim: &Claim,
    budget: &mut Budget,
) -> Result<Option<Method>, Limit> {
    let (model, start) = (groups.model, &groups.start);
    let steps = last_step(groups, claim).into_iter().chain(curfew(groups)).min();
    let claim =
        &Claim::all([claim.clone(), most_firings(groups, soonest, steps), reserves(groups)]);
    let has_waits = model
        .rules()
        .any(|(id, _)| model.net.rules[id].takes.iter().any(|take| stay(groups, id, take) > 1));
    let outcome = solve(model, start, claim, budget)?;
    let Some(steps) = steps.filter(|_| has_waits && !matches!(outcome, Outcome::Refuted(_))) else {
        return Ok(outcome.proof());
    };
    let claim = with_invariants(model, start, claim);
    budget.spend(4 * (model.net.rules.len() + model.net.tested_cells))?;
    let equations = Equations::new(model, start, &claim).and_then(|it| it.over(steps, groups));
    let Ok(equations) = equations else { return Ok(None) };
    let mut solver = Solver::new(equations, Traps::new(model, start));
    solver.most_roundings = MOST_ROUNDINGS;
    solver.outcome(&claim, budget).map(Outcome::proof)
}

/// How many steps can have been made when the claim holds, by its own deadlines.
fn last_step(groups: &Groups, claim: &Claim) -> Option<Step> {
    let view = View { net: groups.model.net, state: &groups.start };
    claim.deadlines().map(|time| sure_in(view, time) - 1).min().filter(|&it| it < NEVER / 2)
}

/// The steps after which the clock alone has ended the story.
fn curfew(groups: &Groups) -> Option<Step> {
    let view = View { net: groups.model.net, state: &groups.start };
    let over_in = |ending: Claim| {
        let mut times = ending.conjuncts().iter().map(|it| it.time(true));
        times.try_fold(0, |last: Step, it| Some(last.max(sure_in(view, it?))))
    };
    groups.model.endings().filter_map(over_in).min().filter(|&it| it < NEVER / 2)
}

/// None fires before its `soonest`, or after its own deadline. Between those, none but an instant
/// one fires more than once a step, or more often than its tokens come of age.
fn most_firings(groups: &Groups, soonest: &[Option<Step>], steps: Option<Step>) -> Claim {
    let (model, net) = (groups.model, groups.model.net);
    let at_most = |rules: &mut dyn Iterator<Item = Id<Rule>>, firings: Step| {
        let sum = rules.map(|rule| (firings_of(model, rule), 1)).collect();
        Claim::Within(Bound { sum, range: Interval::at_most(firings) })
    };
    let each = net.rules.entries().filter_map(|(id, rule)| {
        let own = last_step(groups, &model.rule(id).ready).filter(|_| !rule.is_instant);
        let last = own.map(|it| it + 1).into_iter().chain(steps).min();
        let firings = match (soonest[id.index()], last) {
            (None, _) => 0,
            (Some(soonest), Some(last)) if soonest > last => 0,
            (Some(soonest), Some(last)) if !rule.is_instant => {
                let by_tokens = rule.takes.iter().filter_map(|take| {
                    let mut each = take.pattern.cells().map(|cell| groups.of[cell]);
                    let group = each.next().filter(|&first| each.all(|it| it == first))?;
                    let rounds = (last - soonest) / stay(groups, id, take) + 1;
                    groups.all[group].most.checked_mul(rounds)
                });
                by_tokens.fold(last - soonest + 1, Step::min)
            }
            _ => return None,
        };
        Some(at_most(&mut std::iter::once(id), firings))
    });
    let mut taking_turns = net.rules.ids().filter(|&rule| !net.rules[rule].is_instant);
    let together = steps.filter(|_| net.firing == Firing::One);
    Claim::all(each.chain(together.map(|steps| at_most(&mut taking_turns, steps))))
}

/// At the starts of how many steps a token has been there, when the rule takes it.
fn stay(groups: &Groups, rule: Id<Rule>, Take { pattern, .. }: &Take) -> Step {
    let (model, net) = (groups.model, groups.model.net);
    // Where there is but one token, a test of an age is about the one that is taken.
    let only = groups.of_one_token(pattern);
    let tested = model.rule(rule).ready.conjuncts().iter().filter_map(|part| match part {
        Claim::Aged(it, true) if only.is_some() && groups.of_one_token(it) == only => it.age,
        _ => None,
    });
    let ages = tested.chain(pattern.age).map(|wait| net.waits[wait].law.shortest);
    // An instant rule sees a token at its new age before the next step does.
    ages.fold(1, Step::max) - Step::from(net.rules[rule].is_instant)
}

impl Equations {
    /// Adds the sums over so many steps. A shorter play can be thought to stand still for the rest.
    fn over(mut self, steps: Step, groups: &Groups) -> Result<Self, Failure> {
        let (model, net, start) = (groups.model, groups.model.net, &groups.start);
        let small = |it: Option<i64>| it.filter(|&it| is_small(Interval::just(it)));
        let (one, kinds) = (self.simplex.unknown(Interval::just(1)), net.kinds.len());
        // By kind: its sum over the steps, the part of that which the tokens that were taken
        // account for, and the longest stay of any of those.
        let mut sums: Vec<Sum> = vec![Vec::new(); net.tested_cells];
        let (mut stays, mut longest) = (vec![Sum::new(); kinds], vec![0; kinds]);
        for (id, outline) in model.rules() {
            let changes = outline.changes.of_tokens();
            if changes.cells().any(|cell| cell < kinds) {
                let fired_by_then = self.simplex.unknown(Interval::at_least(0));
                self.enter(fired_by_then, &changes, &mut sums)?;
            }
            for (index, take) in net.rules[id].takes.iter().enumerate() {
                let (stay, count) = (stay(groups, id, take), i64::from(take.pattern.count));
                let pick = changes.picks.iter().position(|it| it.0 == index);
                for (way, kind) in take.pattern.cells().enumerate() {
                    let (taken, each) = match pick {
                        Some(pick) => (self.shares[id.index()][pick][way], 1),
                        None => (self.firings[id.index()], count),
                    };
                    let all = small(stay.checked_mul(each)).ok_or(Failure::Undecided)?;
                    stays[kind].push((taken, -all));
                    longest[kind] = stay.max(longest[kind]);
                }
            }
        }
        for (kind, (sum, stays)) in sums.into_iter().zip(stays).enumerate() {
            let (tokens, young) = (start.cells[kind], start.young_of(Id::new(kind)));
            // Those that are there at first have part of their stay behind them.
            let to_go = young.iter().map(|it| {
                (longest[kind] - 1 - (start.now - it.born)).max(0).saturating_mul(it.count.into())
            });
            let behind = tokens.saturating_mul(longest[kind]) - to_go.fold(0, i64::saturating_add);
            let (at_first, behind) = small(tokens.checked_mul(steps))
                .zip(small(Some(behind)))
                .ok_or(Failure::Undecided)?;
            let most = small(groups.ranges.0[kind].high.checked_mul(steps)).unwrap_or(i64::MAX);
            let sum = tidy(sum.into_iter().chain([(one, at_first)]));
            let sum = self.simplex.equal_to(&sum, Interval::new(0, most))?;
            if !stays.is_empty() {
                let spare = tidy(stays.into_iter().chain([(sum, 1), (one, behind)]));
                self.simplex.equal_to(&spare, Interval::at_least(0))?;
            }
        }
        Ok(self)
    }
}
