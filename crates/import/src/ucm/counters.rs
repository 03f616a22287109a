//! Caps counters. One that only grows, such as a count of stars, has endless values, but conditions
//! tell few of them apart. Capping it past the last of those keeps the same plays, and leaves few
//! enough states to check.

use std::collections::{HashMap, HashSet};

use petriplot_syntax::plot::{Condition, Manuscript, Statement};
use petriplot_syntax::source::{Problem, Problems};

use super::Formula;

/// All that the plot does with one variable.
#[derive(Default)]
struct Uses {
    rises: bool,
    falls: bool,
    /// The numbers that it is compared with or set to.
    thresholds: Vec<i64>,
    /// The variables that those numbers depend on, and that nothing sets.
    constants: Vec<String>,
    is_computed_with: bool,
}

struct Usage {
    /// The variables that nothing sets.
    constants: HashMap<String, i64>,
    uses: HashMap<String, Uses>,
}

pub fn cap(plot: &mut Manuscript) {
    let usage = Usage::of(plot);
    let mut pinned = HashSet::new();
    for variable in &mut plot.variables {
        let uses = usage.uses.get(&variable.name.text);
        let Some(uses) = uses.filter(|it| it.rises != it.falls && !it.is_computed_with) else {
            continue;
        };
        let thresholds = || uses.thresholds.iter().copied().chain([variable.initial]);
        if uses.rises {
            variable.max = variable.max.min(thresholds().max().unwrap_or(0).saturating_add(1));
        } else {
            variable.min = variable.min.max(thresholds().min().unwrap_or(0).saturating_sub(1));
        }
        pinned.extend(&uses.constants);
    }
    // Otherwise a game could change a threshold to lie beyond the cap.
    for variable in plot.variables.iter_mut().filter(|it| pinned.contains(&it.name.text)) {
        (variable.min, variable.max) = (variable.initial, variable.initial);
    }
}

/// Warns of variables that nothing sets, since the map's scripts may have been forgotten.
pub fn warn_of_constants(plot: &Manuscript, problems: &mut Problems) {
    let Usage { constants, .. } = Usage::of(plot);
    if let Some(first) = plot.variables.first().filter(|_| constants.len() == plot.variables.len())
    {
        let problem = Problem::warning(first.name.span, "no event sets a variable of this map");
        problems.add(problem.hint("if its event scripts do, name their file with --scripts"));
    }
}

impl Usage {
    fn of(plot: &Manuscript) -> Self {
        let constants = plot.variables.iter().map(|it| (it.name.text.clone(), it.initial));
        let mut usage = Self { constants: constants.collect(), uses: HashMap::new() };
        let mut statements: Vec<&Statement> =
            plot.rules.iter().flat_map(|rule| &rule.body).collect();
        let (mut sets, mut tests) = (Vec::new(), Vec::new());
        while let Some(statement) = statements.pop() {
            match statement {
                Statement::Set { variable, to, .. } => sets.push((&variable.text, to)),
                Statement::When { test, then, otherwise } => {
                    tests.push(test);
                    statements.extend(then.iter().chain(otherwise));
                }
                // A map has no others.
                Statement::Say(_)
                | Statement::Effect(_)
                | Statement::Require { .. }
                | Statement::Stop => {}
            }
        }
        sets.iter().for_each(|&(variable, _)| _ = usage.constants.remove(variable));
        sets.into_iter().for_each(|(variable, to)| usage.set(variable, to));
        tests.into_iter().for_each(|test| usage.read(test));
        plot.each_test(|test| {
            if let Condition::If(test) = &test.condition {
                usage.read(test);
            }
        });
        usage
    }

    fn set(&mut self, variable: &str, to: &Formula) {
        if let Some(mark) = self.number(variable, to) {
            return self.uses(variable).thresholds.push(mark);
        }
        let step = to
            .as_increment(|it| it.text == variable)
            .and_then(|(sign, by)| Some(sign.apply(0, self.number(variable, by)?)));
        let uses = self.uses(variable);
        match step {
            Some(step) => {
                (uses.rises, uses.falls) = (uses.rises || step > 0, uses.falls || step < 0)
            }
            None => {
                uses.is_computed_with = true;
                self.read(to);
            }
        }
    }

    fn read(&mut self, formula: &Formula) {
        match formula {
            Formula::Binary(operator, sides) => {
                let [left, right] = &**sides;
                let compares = operator.is_comparison();
                for (one, other) in [(left, right), (right, left)] {
                    if let (Formula::Variable(name), true) = (one, compares)
                        && let Some(mark) = self.number(&name.text, other)
                    {
                        self.uses(&name.text).thresholds.push(mark);
                    } else {
                        self.read(one);
                    }
                }
            }
            Formula::Negative(inner) | Formula::Absolute(inner) | Formula::Not(inner) => {
                self.read(inner)
            }
            Formula::Variable(name) => self.uses(&name.text).is_computed_with = true,
            Formula::Number(_) => {}
        }
    }

    /// The formula's value if that never changes. `variable` then relies on the constants in it.
    fn number(&mut self, variable: &str, formula: &Formula) -> Option<i64> {
        let mut names = Vec::new();
        formula.each_variable(&mut |name| names.push(name.text.clone()));
        names.iter().all(|name| self.constants.contains_key(name)).then(|| {
            self.uses(variable).constants.extend(names);
            formula.value(&|name| self.constants[&name.text])
        })
    }

    fn uses(&mut self, variable: &str) -> &mut Uses {
        self.uses.entry(variable.into()).or_default()
    }
}
