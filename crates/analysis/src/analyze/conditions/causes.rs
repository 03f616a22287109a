//! Finds causal links: which actions bring about something that another action, or an ending,
//! needs.

use std::collections::BTreeSet;

use petriplot_engine::net::{Cell, Condition, Footprint, Id, Net, Pattern, Rule, Statement, Test};
use petriplot_syntax::plot::{Expression, Facts, Interval, Logic, Operator, Weight};

use super::{Conditions, Dependencies};

pub fn graph(net: &Net, conditions: &[Conditions]) -> Dependencies {
    let causes = Causes::new(net, conditions);
    let direct: Vec<_> = net.rules.entries().map(|(id, rule)| causes.of_rule(id, rule)).collect();
    // What leads to a hidden action leads to all that follows from it.
    let through_hidden = |first: &BTreeSet<Id<Rule>>| {
        let (mut all, mut open) = (first.clone(), Vec::from_iter(first));
        while let Some(&rule) = open.pop() {
            if net.rules[rule].is_hidden {
                open.extend(direct[rule.index()].iter().filter(|&&it| all.insert(it)));
            }
        }
        all
    };
    let (followers, endings) = (vec![Vec::new(); direct.len()], vec![Vec::new(); direct.len()]);
    let mut graph = Dependencies { followers, endings, is_causal: true };
    for (rule, first) in net.rules.ids().zip(&direct) {
        for cause in through_hidden(first).into_iter().filter(|&it| it != rule) {
            graph.followers[cause.index()].push(rule);
        }
    }
    for (id, ending) in net.endings.entries() {
        let mut first = BTreeSet::new();
        ending.tests.iter().for_each(|test| causes.of_test(test, &mut first));
        through_hidden(&first).into_iter().for_each(|cause| graph.endings[cause.index()].push(id));
    }
    graph
}

struct Causes<'a> {
    net: &'a Net,
    conditions: &'a [Conditions<'a>],
    ranges: Vec<Interval>,
    /// By cell, the rules that can change it.
    changers: Vec<Vec<Id<Rule>>>,
}

impl<'a> Causes<'a> {
    fn new(net: &'a Net, conditions: &'a [Conditions<'a>]) -> Self {
        let mut changers = vec![Vec::new(); net.cells];
        for (id, rule) in net.rules.entries().filter(|it| conditions[it.0.index()].after.is_some())
        {
            rule.footprint().changes(net).into_iter().for_each(|cell| changers[cell].push(id));
        }
        changers.iter_mut().for_each(Vec::dedup);
        Self { net, conditions, ranges: net.ranges(), changers }
    }

    fn of_rule(&self, id: Id<Rule>, rule: &Rule) -> BTreeSet<Id<Rule>> {
        let mut causes = BTreeSet::new();
        for pattern in rule.takes.iter().map(|take| &take.pattern) {
            // An outcome puts its token back in the bag, but the action does not wait for that.
            if pattern.container.and_then(|it| self.net.drawer_from(it)) != Some(id) {
                self.of_tokens(pattern, true, &mut causes);
            }
        }
        rule.tests().for_each(|test| self.of_test(test, &mut causes));
        for (_, test) in rule.binding.iter().flat_map(|it| &it.tests) {
            test.each_variable(&mut |&cell| causes.extend(&self.changers[cell]));
        }
        rule.each_statement(|statement| {
            if let Statement::Require { test, .. } = statement {
                self.of_condition(test, true, &mut causes);
            }
        });
        if let Weight::Varying(weight) = &rule.weight {
            self.of_condition(weight, true, &mut causes);
        }
        causes
    }

    fn of_test(&self, test: &Test, causes: &mut BTreeSet<Id<Rule>>) {
        test.walk(&mut |test, nots| match (&test.condition, nots % 2 == 0) {
            (Condition::Has(pattern), wanted) => self.of_tokens(pattern, wanted, causes),
            (Condition::Fired { rule, .. }, true) => _ = causes.insert(*rule),
            (Condition::If(condition), wanted) => self.of_condition(condition, wanted, causes),
            (
                Condition::Will(_)
                | Condition::Fired { .. }
                | Condition::Chance(_)
                | Condition::All(_)
                | Condition::Any(_)
                | Condition::Not(_),
                _,
            ) => {}
        });
    }

    /// Those that bring such tokens, if they are `wanted`, or else take them away.
    fn of_tokens(&self, pattern: &Pattern, wanted: bool, causes: &mut BTreeSet<Id<Rule>>) {
        let fits = |cell: Cell| pattern.cells().any(|it| it == cell);
        let helps = |rule: &&Id<Rule>| {
            let Footprint { takes, made, clears, .. } = self.net.rules[**rule].footprint();
            let mut moves = takes.iter().flat_map(|take| {
                let onward = |at: usize| take.onward.get(at).is_some_and(|it| fits(it.index()));
                take.pattern.cells().enumerate().map(move |(at, from)| (fits(from), onward(at)))
            });

            match wanted {
                true => {
                    moves.any(|it| it == (false, true))
                        || made.iter().flat_map(|it| it.cells()).any(fits)
                }
                // Putting a token back makes it young again.
                false => {
                    moves.any(|(from, to)| from && (!to || pattern.age.is_some()))
                        || clears.iter().flat_map(Pattern::cells).any(fits)
                }
            }
        };
        causes.extend(pattern.cells().flat_map(|cell| &self.changers[cell]).filter(helps));
    }

    fn of_condition(&self, test: &Expression<Cell>, wanted: bool, causes: &mut BTreeSet<Id<Rule>>) {
        match test.logic() {
            Logic::Not(inner) => return self.of_condition(inner, !wanted, causes),
            Logic::Joined { sides, .. } => {
                return sides.iter().for_each(|side| self.of_condition(side, wanted, causes));
            }
            Logic::Atom => {}
        }
        let Some(needed) = Facts::none(&self.ranges).given(test, wanted) else { return };
        test.each_variable(&mut |&cell| {
            let range = self.ranges[cell];
            let values = needed.iter().find(|it| it.0 == cell).map(|it| it.1.stretches());
            let useless_way = match values {
                Some([only]) if only.high == range.high => Some(Operator::Minus),
                Some([only]) if only.low == range.low => Some(Operator::Plus),
                _ => None,
            };
            let helps = |rule: &&Id<Rule>| {
                let Conditions { before, after, .. } = &self.conditions[rule.index()];
                let can_be = |facts: &Option<Facts>, truth| {
                    facts.clone().and_then(|it| it.given(test, truth)).is_some()
                };
                // A counter may have to go part of the way many times.
                let (ways, is_counter) = self.ways(**rule, cell);
                can_be(before, !wanted)
                    && match is_counter {
                        true => ways.iter().any(|&way| Some(way) != useless_way),
                        false => can_be(after, wanted),
                    }
            };
            causes.extend(self.changers[cell].iter().filter(helps));
        });
    }

    /// Whether the rule adds to the variable or the count or takes from it, and whether it does
    /// nothing else to it.
    fn ways(&self, rule: Id<Rule>, cell: Cell) -> (Vec<Operator>, bool) {
        let (mut ways, mut is_counter) = (Vec::new(), true);
        let footprint = self.net.rules[rule].footprint();
        ways.extend(footprint.filled().contains(&cell).then_some(Operator::Plus));
        ways.extend(footprint.drained().contains(&cell).then_some(Operator::Minus));
        for (_, to) in footprint.sets.into_iter().filter(|it| self.net.variables[it.0].cell == cell)
        {
            match to.as_increment(|&it| it == cell) {
                Some((way, by)) if by.as_number() >= Some(1) => ways.push(way),
                _ => is_counter = false,
            }
        }
        (ways, is_counter)
    }
}
