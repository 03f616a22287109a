//! A migration is an instant rule that waits for a variable which no play sets. Restoring a save
//! from before the migration sets it, and it is 0 again before the next step.

use super::parts::{Parts, derived};
use super::{Lowerer, Stage};
use crate::compose::LAST;
use crate::plot::glossary::IS_DUE;
use crate::plot::{Expression, Operator, Rule, Variable};

impl Lowerer<'_> {
    pub(super) fn migration(&mut self, rule: &mut Rule) {
        let (parts, name) = (Parts(rule.span), derived(&rule.name, IS_DUE));
        let is_due = parts.when(parts.apply(&name.text, Operator::Equal, 1));
        let is_over = parts.set(&name.text, Expression::Number(0));
        (rule.is_instant, rule.is_timed, rule.is_hidden) = (true, true, true);
        rule.priority = Stage::Migration.priority();
        rule.tests.insert(0, is_due.clone());
        rule.body.insert(0, is_over.clone());
        // One whose tests fail at the restore must not fire later in the story.
        self.plot.rules.push(Rule {
            priority: LAST,
            tests: vec![is_due],
            body: vec![is_over],
            ..parts.instant(derived(&rule.name, "~lapses"), Stage::Migration)
        });
        let values = Default::default();
        self.plot.variables.push(Variable {
            name,
            label: None,
            min: 0,
            max: 1,
            initial: 0,
            values,
        });
    }
}
