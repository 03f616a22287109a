//! Proves that there is no dead end, by running every play down.
//!
//! Some rules can fire only so often in any play. From a dead end, fire those for as long as one can
//! be made ready, and else want nothing and wait. That comes to a *standstill*: all that is left in
//! peace has grown old, none of those rules can be made ready, and no ending holds. So if no play
//! comes to such a state, there is no dead end.

use petriplot_engine::net::{Cell, Condition, Goal, Id, Rule, Test, Will};
use petriplot_syntax::plot::{Interval, Operator, Resolve};

use super::model::logic::{self, all, any, certain, conjuncts, not, rewritten, surely};
use super::model::{Bound, Changes, Claim, Flow, Model, Sum, Target, tidy};

pub struct Standstill<'a> {
    model: &'a Model<'a>,
    /// For each kind, whether it may never grow old.
    is_restless: Vec<bool>,
    /// What holds of the rules.
    at_rest: Vec<Test>,
}

impl<'a> Standstill<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        let net = model.net;
        // Where there are no endings, nothing at all fires in a dead end.
        let is_finite = match net.endings.is_empty() {
            true => vec![true; net.rules.len()],
            false => finite_rules(model),
        };
        // In a plot of turns the player cannot wait.
        let mut is_restless = vec![net.turns; net.tested_cells];
        for (id, outline) in model.rules().filter(|(id, _)| !is_finite[id.index()]) {
            if certain(&with_wills(&net.rules[id].open_tests, &[])) != Some(false) {
                let arriving = outline.changes.all_flows().filter_map(|flow| flow.to);
                arriving.for_each(|cell| is_restless[cell] = true);
            }
        }
        let mut standstill = Self { model, is_restless, at_rest: Vec::new() };
        // No instant rule is ready between steps.
        let timed =
            model.rules().filter(|(id, it)| it.is_exact && net.rules[*id].is_timed_instant());
        let at_rest = sure_to_count(model, &is_finite).chain(timed.map(|it| it.0));
        let at_rest = at_rest.map(|rule| not(standstill.ready(rule)));
        standstill.at_rest = conjuncts(all(at_rest));
        standstill
    }

    /// Between them, these are all the standstills in which `ending` may not hold.
    pub fn without(&self, ending: Id<Goal>) -> impl Iterator<Item = Target> {
        let parts = conjuncts(self.aged(&self.model.net.endings[ending].tests));
        parts.into_iter().map(|part| self.with(vec![not(part)]))
    }

    /// All the standstills in which no ending is sure to hold.
    pub fn unended(&self) -> Target {
        let endings = self.model.net.endings.iter();
        self.with(endings.map(|ending| not(self.aged(&ending.tests))).collect())
    }

    fn with(&self, tests: Vec<Test>) -> Target {
        Target { tests, context: self.at_rest.clone(), fires: None }
    }

    /// Where this holds in a standstill, some wills and luck make the rule ready.
    fn ready(&self, rule: Id<Rule>) -> Test {
        let net = self.model.net;
        let (needs, spends) = (logic::readiness(net, rule), &net.rules[rule].spends[..]);
        let choices = match (net.turns, spends) {
            (true, _) => spends.chunks(1).collect(),
            (false, []) => vec![spends],
            (false, _) => vec![spends, &[]],
        };
        any(choices.into_iter().map(|on| self.aged(&[with_wills(&needs, on)])))
    }

    /// A test of no age. Where it holds in a standstill, so do these.
    fn aged(&self, tests: &[Test]) -> Test {
        rewritten(tests, &mut |leaf, helps| match leaf.pattern() {
            Some(pattern) if pattern.age.is_some() => {
                match helps && pattern.cells().any(|cell| self.is_restless[cell]) {
                    true => surely(false),
                    false => logic::at_any_age(pattern),
                }
            }
            _ => leaf.clone(),
        })
    }
}

/// With just these wills on, and the chances as they suit.
fn with_wills(tests: &[Test], on: &[Id<Will>]) -> Test {
    rewritten(tests, &mut |leaf, helps| match leaf.condition {
        Condition::Will(will) => surely(on.contains(&will)),
        Condition::Chance(_) => surely(helps),
        Condition::Has(_)
        | Condition::Fired { .. }
        | Condition::If(_)
        | Condition::All(_)
        | Condition::Any(_)
        | Condition::Not(_) => leaf.clone(),
    })
}

/// The finite rules whose being ready lets luck make some finite rule fire.
fn sure_to_count(model: &Model, is_finite: &[bool]) -> impl Iterator<Item = Id<Rule>> {
    let net = model.net;
    let taking_turns = || net.rules.entries().filter(|(_, rule)| !rule.is_instant);
    let priorities = || taking_turns().map(|(_, rule)| rule.priority);
    let (lowest, highest) = (priorities().min(), priorities().max());
    let is_fixed = |it: &petriplot_engine::net::Conflict| it.resolve == Resolve::First;
    let is_fair = taking_turns().all(|(id, rule)| {
        let is_favoured = Some(rule.priority) != lowest
            || rule.conflicts.iter().any(|&it| is_fixed(&net.conflicts[it]));
        is_finite[id.index()] || !is_favoured
    });
    let can_win = move |rule: &Rule| {
        Some(rule.priority) == highest
            && !rule.conflicts.iter().any(|&it| is_fixed(&net.conflicts[it]))
    };
    taking_turns()
        .filter(move |&(id, rule)| {
            is_finite[id.index()] && model.rule(id).is_exact && (is_fair || can_win(rule))
        })
        .map(|(id, _)| id)
}

/// For each rule, whether it is known that no play has it fire without end.
fn finite_rules(model: &Model) -> Vec<bool> {
    let (net, endings) = (model.net, Claim::any(model.endings()));
    let mut is_finite: Vec<bool> = (net.rules.entries())
        .map(|(id, rule)| rule.times.is_some() || brings_about(model, id, &endings))
        .collect();
    let mut grows = true;
    while std::mem::take(&mut grows) {
        for (id, Rule { takes, .. }) in net.rules.entries() {
            let changes = &model.rule(id).changes;
            // Each of these has a floor.
            let tokens = takes.iter().map(|it| tidy(it.pattern.cells().map(|cell| (cell, 1))));
            let values = changes.sets.iter().flat_map(|set| [1, -1].map(|by| vec![(set.cell, by)]));
            let runs_out = |store: Sum| {
                let mut others = store.iter().flat_map(|term| &model.touchers[term.0]);
                change(changes, &store).high < 0
                    && others.all(|&other| {
                        is_finite[other.index()]
                            || change(&model.rule(other).changes, &store).high <= 0
                    })
            };
            if !is_finite[id.index()] && tokens.chain(values).any(runs_out) {
                (is_finite[id.index()], grows) = (true, true);
            }
        }
    }
    is_finite
}

/// What one firing does to a sum of tokens, or to one variable.
fn change(changes: &Changes, sum: &Sum) -> Interval {
    let factor = |cell: Cell| sum.iter().find(|term| term.0 == cell).map_or(0, |term| term.1);
    let flowing = |flows: &[Flow]| {
        Interval::just(Flow::balance(flows).iter().map(|&(cell, by)| factor(cell) * by).sum())
    };
    let mixed = changes.mixtures().flat_map(|it| it.chunks(1).map(flowing).reduce(Interval::join));
    let set = changes.sets.iter().map(|set| {
        let by = if set.gate == 0 { set.by } else { set.by.join(Interval::just(0)) };
        by.apply(Operator::Times, Interval::just(factor(set.cell)))
    });
    // Only the high end is asked for, which a <clear> cannot raise.
    mixed.chain(set).fold(flowing(&changes.flows), |all, it| all.apply(Operator::Plus, it))
}

/// Whether `claim` holds after every step in which the rule fires.
fn brings_about(model: &Model, rule: Id<Rule>, claim: &Claim) -> bool {
    let (net, changes) = (model.net, &model.rule(rule).changes);
    match claim {
        Claim::All(parts) => parts.iter().all(|part| brings_about(model, rule, part)),
        Claim::Any(parts) => parts.iter().any(|part| brings_about(model, rule, part)),
        Claim::Within(Bound { sum, range }) => {
            let others =
                || sum.iter().flat_map(|it| &model.touchers[it.0]).filter(|&&it| it != rule);
            let is_counted =
                |flow: &&Flow| sum.iter().any(|&term| Some(term) == flow.to.zip(Some(1)));
            let arriving: i64 = changes.flows.iter().filter(is_counted).map(|it| it.count).sum();
            let last_set = changes.sets.iter().rfind(|set| sum[..] == [(set.cell, 1)]);
            match last_set {
                Some(set) => {
                    set.gate == 0 && set.to.meet(*range) == set.to && others().count() == 0
                }
                None => {
                    arriving > 0
                        && Interval::at_least(arriving).meet(*range) == Interval::at_least(arriving)
                        && !net.rules[rule].is_instant
                        && others().all(|&other| !net.rules[other].is_instant)
                }
            }
        }
        _ => false,
    }
}
