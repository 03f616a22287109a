//! Warns of values that a variable's range rules out.

use std::collections::HashMap;

use petriplot_syntax::plot::{
    Condition, Expression, Facts, Manuscript, Name, Statement, Test, Variable,
};
use petriplot_syntax::source::Problem;

pub fn exceeded(plot: &Manuscript, warn: &mut impl FnMut(Problem)) {
    let places: HashMap<&str, usize> =
        plot.variables.iter().enumerate().map(|(at, it)| (it.name.text.as_str(), at)).collect();
    // The last stands for any token's field.
    let ranges = plot.variables.iter().map(|it| (it.min, it.max)).chain([(i64::MIN, i64::MAX)]);
    let ranges: Vec<_> = ranges.collect();
    let place = |name: &Name| places.get(name.text.as_str()).copied().unwrap_or(places.len());
    let bounds = |expression: &Expression<Name>| {
        Facts::none(&ranges).bounds(&expression.replace(&mut |it| Expression::Variable(place(it))))
    };
    let range = |it: &Variable| format!("`{}`, which goes from {} to {}", it.name, it.min, it.max);

    let mut statements: Vec<&Statement> = plot.rules.iter().flat_map(|rule| &rule.body).collect();
    while let Some(statement) = statements.pop() {
        match statement {
            Statement::When { then, otherwise, .. } => {
                statements.extend(then.iter().chain(otherwise))
            }
            Statement::Set { variable: name, to } => {
                let Some(variable) = plot.variables.get(place(name)) else { continue };
                let (value, limit) = match bounds(to) {
                    (low, _) if low > variable.max => (variable.max, "raise its `max`"),
                    (_, high) if high < variable.min => (variable.min, "lower its `min`"),
                    _ => continue,
                };
                let message = format!("{to} never fits in {}", range(variable));
                let hint = format!("it is set to {value} instead; {limit}");
                warn(Problem::warning(name.span, message).hint(hint));
            }
            _ => {}
        }
    }

    // A `never` may well claim what the range makes sure of.
    let tests =
        plot.rules.iter().map(|it| &it.tests).chain(plot.endings.iter().map(|it| &it.tests));
    for test in Test::all_in(tests.flatten()) {
        let Condition::If(condition @ Expression::Binary(_, sides)) = &test.condition else {
            continue;
        };
        let [Expression::Variable(name), Expression::Number(number)] = &**sides else { continue };
        let is_beyond = |it: &&Variable| !(it.min..=it.max).contains(number);
        if let Some(variable) = plot.variables.get(place(name)).filter(is_beyond)
            && bounds(condition) == (0, 0)
        {
            let message = format!("this never holds: {number} never fits in {}", range(variable));
            warn(Problem::warning(test.span, message).hint("widen its range with `min` or `max`"));
        }
    }
}
