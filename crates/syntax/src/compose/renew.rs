//! Resets an episode that repeats. Nothing can reset how often a rule has fired, so in such an
//! episode variables count the firings.

use std::collections::HashMap;

use crate::plot::{Condition, Expression, Manuscript, Name, Operator, Statement, Test, Variable};
use crate::source::Span;

/// The statements that reset every variable of `plot`, the new counters among them.
pub fn resets(plot: &mut Manuscript, span: Span) -> Vec<Statement> {
    count_in_variables(plot);
    let reset = |variable: &Variable| Statement::Set {
        variable: Name::new(&variable.name.text, span),
        to: Expression::Number(variable.initial),
    };
    plot.variables.iter().map(reset).collect()
}

fn count_in_variables(plot: &mut Manuscript) {
    // For each rule, the highest count that matters. A director's move is made once in a story.
    let rules = plot.rules.iter().filter(|rule| rule.as_move().is_none());
    let mut highest: HashMap<String, u32> =
        rules.map(|it| (it.name.text.clone(), it.times.unwrap_or(0))).collect();
    plot.rewrite_tests(&mut |test| {
        if let Condition::Fired { rule, times } = &test.condition
            && let Some(highest) = highest.get_mut(&rule.text)
        {
            *highest = (*times).max(*highest);
            test.condition = Condition::If(counted(rule, Operator::AtLeast, *times));
        }
    });
    for rule in &mut plot.rules {
        let Some(&max @ 1..) = highest.get(&rule.name.text) else { continue };
        let max = i64::from(max);
        let (name, span) = (counter(&rule.name), rule.span);
        if let Some(times) = rule.times.take() {
            let condition = Condition::If(counted(&rule.name, Operator::Less, times));
            rule.tests.push(Test { span, condition });
        }
        let to = counted(&rule.name, Operator::Plus, 1);
        rule.body.insert(0, Statement::Set { variable: name.clone(), to });
        plot.variables.push(Variable {
            name,
            label: None,
            min: 0,
            max,
            initial: 0,
            values: [].into(),
        });
    }
}

fn counter(rule: &Name) -> Name {
    Name::new(&format!("fired.{}", rule.text.replace(['-', '#'], "_")), rule.span)
}

fn counted(rule: &Name, operator: Operator, number: u32) -> Expression<Name> {
    let sides = [Expression::Variable(counter(rule)), Expression::Number(number.into())];
    Expression::Binary(operator, sides.into())
}
