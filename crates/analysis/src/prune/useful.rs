//! Cone-of-influence reduction, or slicing: finds what can have a bearing on how a story ends. All
//! else is *useless*.
//!
//! A cell is useful if an ending reads it, or a useful rule does in order to be ready or to set a
//! useful variable. A rule is useful if it changes a useful cell, or can get in the way of one
//! that does. This is the least such set, so two flags that only guard each other are both useless.

use petriplot_engine::net::{Cell, Condition, Id, Net, Pattern, Rule, Statement, Test, Will};
use petriplot_syntax::plot::{Expression, Firing, Step, Weight};

#[derive(Clone)]
pub struct Useful {
    pub rules: Vec<bool>,
    pub cells: Vec<bool>,
    waits: Vec<bool>,
    /// By kind, the greatest age that a useful test can ask for.
    ages: Vec<Step>,
}

impl Useful {
    pub fn for_endings(net: &Net) -> Self {
        Finder::new(net).finish()
    }

    /// Also keeps all that decides these tests.
    pub fn for_endings_and<'a>(net: &Net, tests: impl Iterator<Item = &'a Test>) -> Self {
        let mut finder = Finder::new(net);
        tests.for_each(|test| finder.test(test));
        finder.finish()
    }

    /// Also keeps every rule, and all that decides whether it can fire.
    pub fn for_every_rule(net: &Net) -> Self {
        let mut finder = Finder::new(net);
        finder.left.extend(net.rules.ids());
        finder.finish()
    }

    /// Whether the slice can have fewer states than the net.
    pub fn spares_states(&self, net: &Net) -> bool {
        self.waits.contains(&false)
            || net
                .rules
                .iter()
                .flat_map(|it| it.footprint().changes(net))
                .any(|cell| !self.cells[cell])
    }

    /// The net with no useless rule ever ready, no useless variable set or wait kept, and nothing
    /// said.
    pub fn slice(&self, mut net: Net) -> Net {
        let is_useful: Vec<bool> = net.variables.iter().map(|it| self.cells[it.cell]).collect();
        for id in net.rules.ids() {
            let rule = &mut net.rules[id];
            if self.rules[id.index()] {
                trim(&mut rule.body, &is_useful);
                rule.reads.retain(|&cell| self.cells[cell]);
                rule.writes.retain(|&cell| self.cells[cell]);
            } else {
                strike_out(rule);
            }
        }
        for id in net.kinds.ids() {
            let (kind, age) = (&mut net.kinds[id], self.ages[id.index()]);
            kind.tested_age = kind.tested_age.min(age);
            kind.watches.retain(|watch| age > 0 && self.waits[watch.wait.index()]);
        }
        net
    }
}

pub fn strike_out(rule: &mut Rule) {
    let never = Test { span: rule.origin.span, condition: Condition::If(Expression::Number(0)) };
    (rule.state_tests, rule.weight, rule.has_require) = (vec![never], Weight::Fixed(1.0), false);
    (rule.open_tests, rule.still, rule.spends, rule.body) = Default::default();
    (rule.needs, rule.takes, rule.clears, rule.puts) = Default::default();
    (rule.reads, rule.writes, rule.fired, rule.times, rule.binding) = Default::default();
}

/// The will without which the rule cannot fire.
pub fn command(rule: &Rule) -> Option<Id<Will>> {
    rule.open_tests.iter().filter_map(Test::will).find(|will| rule.spends.contains(will))
}

fn trim(statements: &mut Vec<Statement>, is_useful: &[bool]) {
    statements.retain_mut(|statement| match statement {
        Statement::Set { variable, .. } => is_useful[variable.index()],
        Statement::Effect(_) => false,
        Statement::When { then, otherwise, .. } => {
            trim(then, is_useful);
            trim(otherwise, is_useful);
            !(then.is_empty() && otherwise.is_empty())
        }
        Statement::Require { .. } | Statement::Stop => true,
    });
}

struct Finder<'a> {
    net: &'a Net,
    found: Useful,
    /// By cell, the rules that change it.
    changers: Vec<Vec<Id<Rule>>>,
    /// Useful rules to look at, or to look at again.
    left: Vec<Id<Rule>>,
    is_timed: bool,
}

impl<'a> Finder<'a> {
    fn new(net: &'a Net) -> Self {
        let mut changers = vec![Vec::new(); net.cells];
        for (id, rule) in net.rules.entries() {
            rule.footprint().changes(net).into_iter().for_each(|cell| changers[cell].push(id));
        }
        let found = Useful {
            rules: vec![false; net.rules.len()],
            cells: vec![false; net.cells],
            waits: vec![false; net.waits.len()],
            ages: vec![0; net.kinds.len()],
        };
        Self { net, found, changers, left: Vec::new(), is_timed: false }
    }

    fn finish(mut self) -> Useful {
        let net = self.net;
        net.endings.iter().flat_map(|ending| &ending.tests).for_each(|test| self.test(test));
        loop {
            while !self.left.is_empty() {
                let mut rules = std::mem::take(&mut self.left);
                rules.sort_unstable();
                rules.dedup();
                rules.into_iter().for_each(|rule| self.rule(rule));
            }
            // A rule that changes nothing useful can still serve to let a step pass.
            let is_useful = |rule: Id<Rule>| self.found.rules[rule.index()];
            let mut useful = net.rules.entries().filter(|it| is_useful(it.0)).map(|it| it.1);
            let passes_turns = net.turns
                && (self.is_timed || useful.any(|it| !it.is_instant && command(it).is_none()));
            let holds_up = net.firing == Firing::One && (self.is_timed || net.has_priorities);
            let serves = |rule: &Rule| holds_up || (passes_turns && !rule.spends.is_empty());
            self.left =
                net.rules.ids().filter(|&id| !is_useful(id) && serves(&net.rules[id])).collect();
            if self.left.is_empty() {
                return self.found;
            }
        }
    }

    fn rule(&mut self, id: Id<Rule>) {
        let (net, rule) = (self.net, &self.net.rules[id]);
        self.body(&rule.body);
        if std::mem::replace(&mut self.found.rules[id.index()], true) {
            return;
        }
        rule.tests().for_each(|test| self.test(test));
        rule.takes.iter().for_each(|take| self.pattern(&take.pattern));
        rule.clears.iter().for_each(|pattern| self.age(pattern));
        if let Some(binding) = &rule.binding {
            let fields = binding.made.iter().flat_map(|made| &made.fields).map(|it| &it.0);
            binding.tests.iter().map(|it| &it.1).chain(fields).for_each(|it| self.expression(it));
        }
        rule.fired.into_iter().for_each(|cell| self.cell(cell));
        if let Weight::Varying(weight) = &rule.weight {
            self.expression(weight);
        }
        for conflict in rule.conflicts.iter().map(|&conflict| &net.conflicts[conflict]) {
            conflict.tests.iter().for_each(|test| self.test(test));
            self.left.extend(conflict.between.iter().filter(|it| !self.found.rules[it.index()]));
        }
    }

    /// Whether any of the statements matters.
    fn body(&mut self, statements: &[Statement]) -> bool {
        let mut any_matters = false;
        for statement in statements {
            let (matters, reads) = match statement {
                Statement::Set { variable, to } => {
                    (self.found.cells[self.net.variables[*variable].cell], Some(to))
                }
                Statement::When { test, then, otherwise } => {
                    (self.body(then) | self.body(otherwise), Some(test))
                }
                Statement::Require { test, .. } => (true, Some(test)),
                Statement::Stop => (true, None),
                Statement::Effect(_) => (false, None),
            };
            any_matters |= matters;
            reads.filter(|_| matters).into_iter().for_each(|reads| self.expression(reads));
        }
        any_matters
    }

    fn test(&mut self, test: &Test) {
        test.walk(&mut |test, _| match &test.condition {
            Condition::Has(pattern) => self.pattern(pattern),
            Condition::Fired { cell, .. } => self.cell(*cell),
            Condition::If(expression) => self.expression(expression),
            Condition::Will(_)
            | Condition::Chance(_)
            | Condition::All(_)
            | Condition::Any(_)
            | Condition::Not(_) => {}
        });
    }

    fn pattern(&mut self, pattern: &Pattern) {
        self.age(pattern);
        pattern.cells().for_each(|cell| self.cell(cell));
    }

    fn age(&mut self, pattern: &Pattern) {
        let Some(wait) = pattern.age else { return };
        (self.is_timed, self.found.waits[wait.index()]) = (true, true);
        for kind in pattern.cells() {
            self.found.ages[kind] = self.found.ages[kind].max(self.net.waits[wait].law.longest);
        }
    }

    fn expression(&mut self, expression: &Expression<Cell>) {
        expression.each_variable(&mut |&cell| self.cell(cell));
    }

    fn cell(&mut self, cell: Cell) {
        if !std::mem::replace(&mut self.found.cells[cell], true) {
            self.left.extend(&self.changers[cell]);
        }
    }
}
