//! Makes a smaller plot, which the same scheduler runs, out of what is kept.
//!
//! A test of what is left out comes out as it suits, and its rule is then *optional*: it hangs on a
//! chance too. Let that chance come up just when the rule fires in a real play, and the slice keeps
//! step with that play, in every kept cell and on the clock.

use std::collections::BTreeSet;

use petriplot_engine::net::{
    Cell, Chance, Condition, Conflict, Goal, Id, Net, Origin, Pattern, Put, Rule, Site, Statement,
    Take, Test, Will,
};
use petriplot_engine::step::State;
use petriplot_syntax::plot::{Expression, Firing, Operator, Weight};
use petriplot_syntax::source::Span;

use super::alike::merge_alike;
use super::kept::{Kept, any_statement, can_stop};
use crate::check::model::logic::{self, conjuncts, rewritten, surely};
use crate::check::model::{Model, Target};

pub struct Slice {
    /// Its cells are numbered as the plot's. Its one `never` is the target, and its endings hold
    /// only where the plot's surely do.
    pub net: Net,
    pub start: State,
    /// The plot's rule for each of its own, but for the one that idles.
    pub rules: Vec<Id<Rule>>,
    /// By rule. Where none is, its plays are also all real ones.
    pub is_optional: Vec<bool>,
}

impl Slice {
    pub fn cut(model: &Model, start: &State, kept: &Kept, target: &Target) -> Self {
        let whole = model.net;
        // With one firing a step, a rule that is left out may be the one.
        let is_crowded = whole.firing == Firing::One && kept.rules().count() < whole.rules.len();
        let mut slice = Self::cut_with(model, start, kept, target, is_crowded);
        merge_alike(&mut slice, model, target.fires);
        slice
    }

    /// For the plays in which luck gives the kept rules their turns before the others.
    pub fn cut_favoured(model: &Model, start: &State, kept: &Kept, target: &Target) -> Self {
        Self::cut_with(model, start, kept, target, false)
    }

    fn cut_with(
        model: &Model,
        start: &State,
        kept: &Kept,
        target: &Target,
        is_crowded: bool,
    ) -> Self {
        let whole = model.net;
        let (mut net, ids) = (model.bare.clone(), kept.rules().collect::<Vec<_>>());
        let mut cutter = Cutter { whole, kept, has_cut: false };
        let mut is_optional = Vec::new();
        for &id in &ids {
            net.rules.add(cutter.rule(&whole.rules[id]));
            is_optional.push(std::mem::take(&mut cutter.has_cut) || is_crowded);
        }
        cutter.conflicts(&mut net, &ids, &mut is_optional);
        if whole.turns {
            let idler = idler(&net);
            net.rules.add(idler);
            is_optional.push(true);
        }
        let (site, span) = (Site::default(), Span::default());
        let chance =
            Test { span, condition: Condition::Chance(net.chances.add(Chance { site, p: 0.5 })) };
        for id in net.rules.ids() {
            let rule = &mut net.rules[id];
            is_optional[id.index()] &= !rule.is_instant;
            rule.open_tests.splice(..0, is_optional[id.index()].then(|| chance.clone()));
        }
        net.instants = whole.instants.iter().filter_map(|&rule| renumbered(&ids, rule)).collect();

        let goal = |test| Goal { origin: Origin::default(), tests: conjuncts(test), says: vec![] };
        for ending in whole.endings.iter().map(|it| cutter.tests(&it.tests, false)) {
            if logic::certain(&ending) != Some(false) {
                net.endings.add(goal(ending));
            }
        }
        let wanted = [&target.tests, &target.context].map(|tests| cutter.tests(tests, true));
        net.nevers.add(goal(logic::all(wanted)));
        let start = narrow(&mut net, start, kept);
        Self { net, start, rules: ids, is_optional }
    }

    pub fn own(&self, rule: Id<Rule>) -> Option<Id<Rule>> {
        renumbered(&self.rules, rule)
    }
}

fn renumbered(kept: &[Id<Rule>], rule: Id<Rule>) -> Option<Id<Rule>> {
    kept.binary_search(&rule).ok().map(Id::new)
}

struct Cutter<'a> {
    whole: &'a Net,
    kept: &'a Kept<'a>,
    /// Set when something that decides whether a rule fires is left out.
    has_cut: bool,
}

impl Cutter<'_> {
    /// Holds at least where the tests do if `is_hopeful`, and else at most there.
    fn tests(&mut self, tests: &[Test], is_hopeful: bool) -> Test {
        rewritten(tests, &mut |leaf, helps| {
            let is_whole = match &leaf.condition {
                Condition::Has(pattern) => self.is_whole(pattern),
                Condition::Fired { cell, .. } => self.kept.has(*cell),
                Condition::If(condition) => self.kept.has_all_of(condition),
                Condition::Will(_) => self.kept.is_fine || self.whole.turns,
                Condition::Chance(_)
                | Condition::All(_)
                | Condition::Any(_)
                | Condition::Not(_) => false,
            };
            self.has_cut |= !is_whole && !matches!(leaf.condition, Condition::Chance(_));
            match (&leaf.condition, helps == is_hopeful) {
                (Condition::Chance(_), _) => leaf.clone(),
                _ if is_whole => leaf.clone(),
                (Condition::Has(it), true) if it.cells().all(|cell| self.kept.has(cell)) => {
                    logic::at_any_age(it)
                }
                (Condition::Has(it), false) if it.age.is_none() || self.kept.is_fine => {
                    self.kept_part(it).map_or(surely(false), logic::has)
                }
                (
                    Condition::Has(_)
                    | Condition::Will(_)
                    | Condition::Fired { .. }
                    | Condition::If(_)
                    | Condition::All(_)
                    | Condition::Any(_)
                    | Condition::Not(_),
                    holds,
                ) => surely(holds),
            }
        })
    }

    fn is_whole(&self, pattern: &Pattern) -> bool {
        (pattern.age.is_none() || self.kept.is_fine) && pattern.cells().all(|it| self.kept.has(it))
    }

    fn kept_part(&self, pattern: &Pattern) -> Option<Pattern> {
        let mut part = pattern.clone();
        part.matches.retain(|found| self.kept.has(found.kind.index()));
        (!part.matches.is_empty()).then_some(part)
    }

    fn rule(&mut self, rule: &Rule) -> Rule {
        let kept = self.kept;
        let among = |cells: &[Cell]| cells.iter().copied().filter(|&it| kept.has(it)).collect();
        let mut puts = rule.puts.clone();
        let takes = rule.takes.iter().filter_map(|take| self.take(take, &mut puts)).collect();
        puts.retain(|put| kept.has(put.kind.index()));
        let fired = rule.fired.filter(|&cell| kept.has(cell));
        let weight = match &rule.weight {
            Weight::Varying(weight) if !kept.has_all_of(weight) => None,
            weight => Some(weight.clone()),
        };
        self.has_cut |= weight.is_none() || (rule.times.is_some() && fired.is_none());
        let tests = [&rule.state_tests, &rule.open_tests].map(|tests| self.tests(tests, true));
        let (open_tests, state_tests) =
            conjuncts(logic::all(tests)).into_iter().partition(Test::is_open);
        let mut still = Vec::new();
        rule.still.iter().for_each(|test| self.keep_parts(test, &mut still));
        let (has_cut, body) = (self.has_cut, self.body(&rule.body));
        self.has_cut &= has_cut || rule.has_require;
        Rule {
            origin: Origin::default(),
            site: Site::default(),
            trigger_of: None,
            times: fired.and(rule.times),
            fired,
            weight: weight.unwrap_or(Weight::Fixed(1.0)),
            priority: rule.priority,
            is_instant: rule.is_instant,
            is_hidden: false,
            needs: among(&rule.needs),
            state_tests,
            open_tests,
            still,
            takes,
            clears: rule.clears.iter().filter_map(|it| self.kept_part(it)).collect(),
            puts,
            has_require: any_statement(&body, &|statement| {
                matches!(statement, Statement::Require { .. })
            }),
            body,
            binding: rule.binding.clone(),
            spends: rule.spends.clone(),
            conflicts: Vec::new(),
            writes: among(&rule.writes),
            reads: among(&rule.reads),
        }
    }

    /// A move from what is left out becomes a put.
    fn take(&mut self, take: &Take, puts: &mut Vec<Put>) -> Option<Take> {
        let Take { pattern, onward, .. } = take;
        self.has_cut |= !self.is_whole(pattern);
        if !pattern.cells().all(|cell| self.kept.has(cell)) {
            puts.extend(onward.first().map(|&kind| Put { kind, count: pattern.count }));
            return None;
        }
        let mut take = take.clone();
        take.pattern.age.take_if(|_| !self.kept.is_fine);
        take.onward.retain(|kind| self.kept.has(kind.index()));
        Some(take)
    }

    fn keep_parts(&self, test: &Expression<Cell>, parts: &mut Vec<Expression<Cell>>) {
        if self.kept.has_all_of(test) {
            parts.push(test.clone());
        } else if let Expression::Binary(Operator::And, sides) = test {
            sides.iter().for_each(|side| self.keep_parts(side, parts));
        }
    }

    fn body(&mut self, statements: &[Statement]) -> Vec<Statement> {
        let mut body = Vec::new();
        for statement in statements {
            match statement {
                Statement::Set { variable, .. }
                    if !self.kept.has(self.whole.variables[*variable].cell) => {}
                Statement::Set { .. } | Statement::Stop => body.push(statement.clone()),
                Statement::Effect(_) => {}
                Statement::Require { span, test } => {
                    self.has_cut |= !self.kept.has_all_of(test);
                    let mut parts = Vec::new();
                    self.keep_parts(test, &mut parts);
                    body.extend(
                        parts.into_iter().map(|test| Statement::Require { span: *span, test }),
                    );
                }
                Statement::When { test, then, otherwise } if self.kept.has_all_of(test) => {
                    let [then, otherwise] =
                        [then, otherwise].map(|statements| self.body(statements));
                    body.push(Statement::When { test: test.clone(), then, otherwise });
                }
                // It sets nothing that is kept, nor does the rest of the body if it can stop.
                Statement::When { .. } => {
                    let alone = std::slice::from_ref(statement);
                    self.has_cut |= can_stop(alone)
                        || any_statement(alone, &|statement| {
                            matches!(statement, Statement::Require { .. })
                        });
                    body.extend(can_stop(alone).then_some(Statement::Stop));
                }
            }
        }
        body
    }

    /// A conflict still keeps its kept rules apart. But if it hangs on anything that is left out
    /// or optional, any of them may lose it.
    fn conflicts(&mut self, net: &mut Net, ids: &[Id<Rule>], is_optional: &mut [bool]) {
        let whole = self.whole;
        let theirs: BTreeSet<_> = ids.iter().flat_map(|&it| &whole.rules[it].conflicts).collect();
        for conflict in theirs.into_iter().map(|&it| &whole.conflicts[it]) {
            let between: Vec<_> =
                conflict.between.iter().filter_map(|&rule| renumbered(ids, rule)).collect();
            let tests = conjuncts(self.tests(&conflict.tests, false));
            if std::mem::take(&mut self.has_cut) || between.len() < conflict.between.len() {
                between.iter().for_each(|rule| is_optional[rule.index()] = true);
            }
            let id = net.conflicts.add(Conflict { between, tests, ..conflict.clone() });
            for &rule in &net.conflicts[id].between {
                net.rules[rule].conflicts.push(id);
            }
        }
        let is_mixed = |it: &&Conflict, is_optional: &[bool]| {
            [true, false]
                .iter()
                .all(|&side| it.between.iter().any(|it| is_optional[it.index()] == side))
        };
        while let Some(conflict) = net.conflicts.iter().find(|it| is_mixed(it, is_optional)) {
            conflict.between.iter().for_each(|rule| is_optional[rule.index()] = true);
        }
    }
}

/// Stands for the turns that are spent on rules that are left out. All the wills that the slice
/// does not test are alike to it.
fn idler(net: &Net) -> Rule {
    let mut wills: BTreeSet<Id<Will>> = BTreeSet::new();
    net.each_test(|test| {
        if let Condition::Will(will) = test.condition {
            wills.insert(will);
        }
    });
    wills.extend(net.wills.ids().find(|will| !wills.contains(will)));
    Rule {
        origin: Origin::default(),
        site: Site::default(),
        trigger_of: None,
        times: None,
        fired: None,
        weight: Weight::Fixed(1.0),
        priority: 0,
        is_instant: false,
        is_hidden: false,
        needs: Vec::new(),
        state_tests: Vec::new(),
        open_tests: Vec::new(),
        still: Vec::new(),
        takes: Vec::new(),
        clears: Vec::new(),
        puts: Vec::new(),
        body: Vec::new(),
        binding: None,
        has_require: false,
        spends: wills.into_iter().collect(),
        conflicts: Vec::new(),
        writes: Vec::new(),
        reads: Vec::new(),
    }
}

/// Has the slice watch only the ages that it tests, and returns `start` as it sees it.
fn narrow(net: &mut Net, start: &State, kept: &Kept) -> State {
    let mut patterns: Vec<&Pattern> = net.rules.iter().flat_map(|rule| &rule.clears).collect();
    patterns.extend(net.rules.iter().flat_map(|rule| &rule.takes).map(|take| &take.pattern));
    net.each_test(|test| {
        if let Condition::Has(pattern) = &test.condition {
            patterns.push(pattern);
        }
    });
    let mut waits = vec![Vec::new(); net.kinds.len()];
    patterns.iter().for_each(|it| it.cells().for_each(|cell| waits[cell].extend(it.age)));

    let mut start = start.clone();
    for (id, waits) in net.kinds.ids().zip(waits) {
        let kind = &mut net.kinds[id];
        kind.watches.retain(|watch| waits.contains(&watch.wait));
        let fixed = waits.iter().filter(|&&wait| kind.watches.iter().all(|it| it.wait != wait));
        kind.tested_age = fixed.map(|&wait| net.waits[wait].law.longest).max().unwrap_or(0);
        kind.has_drawn_waits = kind.watches.iter().any(|watch| watch.bit != 0);
        kind.arrivals.take_if(|_| waits.is_empty());
    }
    start.young.retain_mut(|cohort| {
        let kind = &net.kinds[cohort.kind];
        cohort.run_out &= kind.watches.iter().fold(0, |bits, watch| bits | watch.bit);
        kind.arrivals.is_some()
    });
    let counts = (0..net.kinds.len()).filter(|&cell| !kept.has(cell));
    counts.for_each(|cell| start.cells[cell] = 0);
    // A wait lapses by a firing count, which is now true to the plot only if it is kept.
    for id in net.waits.ids() {
        net.waits[id].lapses.take_if(|&mut (cell, _)| !kept.has(cell));
    }
    if net.kinds.iter().all(|kind| kind.arrivals.is_none()) {
        net.cells = net.tested_cells;
        start.cells.truncate(net.cells);
    }
    start
}
