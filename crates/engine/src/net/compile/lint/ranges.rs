//! Warns of values that a variable's range rules out.

use std::collections::HashMap;

use petriplot_syntax::plot::{
    Condition, Expression, Interval, Manuscript, Name, Statement, Test, Variable,
};
use petriplot_syntax::source::{Problem, Slip};

pub fn exceeded(plot: &Manuscript, warn: &mut impl FnMut(Problem)) {
    let variables: HashMap<&str, &Variable> =
        plot.variables.iter().map(|it| (it.name.text.as_str(), it)).collect();
    let find = |name: &Name| variables.get(name.text.as_str()).copied();
    // A name that is no variable's is a token's field.
    let bounds = |expression: &Expression<Name>| {
        expression
            .interval(&|name| find(name).map_or(Interval::ANY, |it| Interval::new(it.min, it.max)))
    };
    let range = |it: &Variable| format!("`{}`, which goes from {} to {}", it.name, it.min, it.max);

    let mut statements: Vec<&Statement> = plot.rules.iter().flat_map(|rule| &rule.body).collect();
    while let Some(statement) = statements.pop() {
        match statement {
            Statement::When { then, otherwise, .. } => {
                statements.extend(then.iter().chain(otherwise))
            }
            Statement::Set { variable: name, to } => {
                let Some(variable) = find(name) else { continue };
                let (value, limit) = match bounds(to) {
                    it if it.low > variable.max => (variable.max, "raise its `max`"),
                    it if it.high < variable.min => (variable.min, "lower its `min`"),
                    _ => continue,
                };
                let message = format!("{to} never fits in {}", range(variable));
                let hint = format!("it is set to {value} instead; {limit}");
                warn(Problem::slip(Slip::OutOfRange, name.span, message).hint(hint));
            }
            Statement::Say(_)
            | Statement::Effect(_)
            | Statement::Require { .. }
            | Statement::Stop => {}
        }
    }

    // A `never` may well claim what the range makes sure of.
    let tests =
        plot.rules.iter().map(|it| &it.tests).chain(plot.endings.iter().map(|it| &it.tests));
    for test in Test::all_in(tests.flatten()) {
        let Condition::If(condition) = &test.condition else { continue };
        let Some((name, _, number)) = condition.as_comparison() else { continue };
        let is_beyond = |it: &&Variable| !(it.min..=it.max).contains(&number);
        if let Some(variable) = find(name).filter(is_beyond)
            && bounds(condition).truth() == Some(false)
        {
            let message = format!("this never holds: {number} never fits in {}", range(variable));
            warn(
                Problem::slip(Slip::OutOfRange, test.span, message)
                    .hint("widen its range with `min` or `max`"),
            );
        }
    }
}
