//! Compiles actions and container triggers, which become rules alike.

use std::cmp::Reverse;
use std::collections::HashMap;

use petgraph::unionfind::UnionFind;
use petriplot_syntax::plot::{self, Fire, Weight};
use petriplot_syntax::source::Problem;

use super::tests::open_last;
use super::{Compiler, Owner, origin};
use crate::net::{Condition, Id, Rule, Site, Statement, Take, Test};

/// The most takes that may compete for tokens. Whether all can be met is tested over their subsets.
const MAX_BUNDLE: usize = 12;

impl<'a> Compiler<'a> {
    pub(super) fn rules(&mut self) {
        let mut fires = vec![Vec::new(); self.plot.rules.len()];
        for fire in &self.plot.fires {
            match self.names.rules.find(&fire.action, self.problems) {
                Some(rule) => fires[rule.index()].push(fire),
                None => _ = self.tests(&fire.tests, &mut Owner::lucky("", None)),
            }
        }
        for (written, fires) in self.plot.rules.iter().zip(fires) {
            let rule = self.rule(written, &fires);
            if rule.is_instant {
                self.check_instant(&rule, written.is_timed);
                self.net.has_timed_instants |= rule.is_timed_instant();
                self.net.instants.push(Id::new(self.net.rules.len()));
            }
            self.net.rules.add(rule);
        }
        // An outcome is part of its rule, so no other instant rule comes between them.
        self.net.instants.sort_by_key(|id| {
            let rule = &self.plot.rules[id.index()];
            (rule.outcome_of.is_none(), Reverse(rule.priority))
        });
        let mut priorities =
            self.net.rules.iter().filter(|it| !it.is_instant).map(|it| it.priority);
        self.net.has_priorities =
            priorities.next().is_some_and(|first| priorities.any(|it| it != first));
    }

    fn rule(&mut self, written: &'a plot::Rule, fires: &[&Fire]) -> Rule {
        let id = Id::new(self.net.rules.len());
        let lapses = written.times.map(|times| (self.fired_cell(id), times));
        let mut owner = Owner::lucky(&written.name.text, lapses);
        let mut tests = Vec::new();
        flatten(self.tests_of(written, &mut owner), &mut tests);
        let takes = self.takes(written, &mut owner);
        let still = tests.iter().filter_map(Test::expression).cloned().collect();
        if let Some(first) = fires.first() {
            let mut each = |fire: &&Fire| Test {
                span: fire.span,
                condition: Condition::All(open_last(self.tests(&fire.tests, &mut owner))),
            };
            let any = Condition::Any(open_last(fires.iter().map(&mut each).collect()));
            tests.push(Test { span: first.span, condition: any });
        }
        let (open_tests, state_tests) = tests.into_iter().partition(Test::is_open);
        let mut rule = Rule {
            origin: origin(&written.name, &written.label),
            site: Site::new(format!("action {}", written.name.text)),
            trigger_of: written
                .trigger_of
                .as_ref()
                .and_then(|name| self.names.containers.get(name)),
            times: written.times,
            weight: match &written.weight {
                Weight::Fixed(weight) => Weight::Fixed(*weight),
                Weight::Varying(expression) => Weight::Varying(self.expression(expression)),
            },
            priority: written.priority,
            is_instant: written.is_instant,
            is_hidden: written.is_hidden,
            clears: written
                .clears
                .iter()
                .filter_map(|tokens| self.pattern(tokens, &mut owner))
                .collect(),
            has_require: false,
            state_tests,
            open_tests,
            still,
            takes,
            puts: written.puts.iter().filter_map(|tokens| self.put(tokens)).collect(),
            body: Vec::new(),
            binding: None,
            fired: None,
            needs: Vec::new(),
            spends: Vec::new(),
            conflicts: Vec::new(),
            writes: Vec::new(),
            reads: Vec::new(),
        };
        self.hand.is_readable = true;
        let first_effect = self.net.effects.len();
        rule.body = self.body(&written.body);
        for effect in (first_effect..self.net.effects.len()).map(Id::new) {
            self.net.effects[effect].concludes =
                self.plot.glossary.conclusions.contains(&written.name.text);
        }
        self.bind(written, &mut rule);
        self.check_requires(&rule);
        self.summarise(&mut rule);
        rule
    }

    fn takes(&mut self, rule: &'a plot::Rule, owner: &mut Owner) -> Vec<Take> {
        let mut take = |(place, take): (usize, &'a plot::Take)| {
            let pattern = self.pattern(&take.tokens, owner);
            let kinds: Vec<_> =
                pattern.iter().flat_map(|it| &it.matches).map(|it| it.kind).collect();
            let onward = match &take.onward {
                // A move within a misspelt container is one error, not two.
                Some(onward)
                    if pattern.is_some() || onward.to.span != take.tokens.container.span =>
                {
                    self.onward(&kinds, &take.tokens, place, onward)?
                }
                _ => Vec::new(),
            };
            Some(Take { place, pattern: pattern?, onward, bundle: 0 })
        };
        let mut takes: Vec<Take> = rule.takes.iter().enumerate().filter_map(&mut take).collect();
        let (mut bundles, mut first_to_want) = (UnionFind::new(takes.len()), HashMap::new());
        for (index, take) in takes.iter().enumerate().filter(|_| takes.len() > 1) {
            for cell in take.pattern.cells() {
                bundles.union(index, *first_to_want.entry(cell).or_insert(index));
            }
        }
        for (take, bundle) in takes.iter_mut().zip(bundles.into_labeling()) {
            take.bundle = bundle;
        }
        takes.sort_by_key(|take| take.bundle);
        if takes.chunk_by(|a, b| a.bundle == b.bundle).any(|bundle| bundle.len() > MAX_BUNDLE) {
            let message = format!("more than {MAX_BUNDLE} takes here compete for the same tokens");
            self.problems
                .add(Problem::limit(rule.span, message).hint("join equal ones with `count`"));
        }
        takes
    }

    fn check_instant(&mut self, rule: &Rule, is_timed: bool) {
        let patterns = rule.takes.iter().map(|take| &take.pattern).chain(&rule.clears);
        let mut wrong: Vec<_> =
            patterns.filter(|it| it.age.is_some()).map(|it| (it.span, "an age")).collect();
        for test in rule.tests() {
            test.walk(&mut |test, _| match &test.condition {
                Condition::Will(_) => wrong.push((test.span, "a will or the world")),
                Condition::Chance(_) => wrong.push((test.span, "a chance")),
                Condition::Has(pattern) if is_timed => {
                    let is_drawn = pattern.age.is_some_and(|it| self.net.waits[it].law.is_drawn());
                    wrong.extend(is_drawn.then_some((test.span, "a distribution")));
                }
                Condition::Has(pattern) if pattern.container.is_none() => {
                    wrong.push((test.span, "the time"))
                }
                Condition::Has(pattern) if pattern.age.is_some() => {
                    wrong.push((test.span, "an age"))
                }
                Condition::Has(_)
                | Condition::Fired { .. }
                | Condition::If(_)
                | Condition::All(_)
                | Condition::Any(_)
                | Condition::Not(_) => {}
            });
        }
        for (span, what) in wrong {
            let problem = Problem::error(span, format!("an instant action cannot test {what}"));
            self.problems.add(problem.hint("it happens between two steps; remove `instant`"));
        }
    }

    fn body(&mut self, statements: &[plot::Statement]) -> Vec<Statement> {
        statements.iter().filter_map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &plot::Statement) -> Option<Statement> {
        Some(match statement {
            plot::Statement::Say(line) => Statement::Effect(self.line(line)),
            plot::Statement::When { test, then, otherwise } => Statement::When {
                test: self.expression(test),
                then: self.body(then),
                otherwise: self.body(otherwise),
            },
            plot::Statement::Require { span, test } => {
                Statement::Require { span: *span, test: self.expression(test) }
            }
            plot::Statement::Effect(call) => Statement::Effect(self.effect(call)?),
            plot::Statement::Stop => Statement::Stop,
            plot::Statement::Set { variable, to, .. } => {
                let to = self.expression(to);
                Statement::Set { variable: self.names.variables.find(variable, self.problems)?, to }
            }
        })
    }

    /// Fills in what follows from the rest of the rule.
    fn summarise(&self, rule: &mut Rule) {
        let had =
            rule.state_tests.iter().filter_map(Test::pattern).filter(|it| it.container.is_some());
        let required = rule.takes.iter().map(|take| &take.pattern).chain(had);
        rule.needs =
            required.filter(|it| it.matches.len() == 1).flat_map(|it| it.cells()).collect();

        for test in &rule.open_tests {
            test.walk(&mut |test, nots| {
                let spent = test.will().filter(|will| nots == 0 && !rule.spends.contains(will));
                rule.spends.extend(spent);
            });
        }

        let footprint = rule.footprint();
        (rule.reads, rule.writes, rule.has_require) =
            (footprint.turn_reads(), footprint.turn_writes(&self.net), footprint.has_require);
    }
}

/// Lifts the tests out of every `<all>` that is not inside something else.
fn flatten(tests: Vec<Test>, flat: &mut Vec<Test>) {
    for test in tests {
        if let Condition::All(inner) = test.condition {
            flatten(inner, flat);
        } else {
            flat.push(test);
        }
    }
}
