//! Compiles `count(…)` to the sum of the cells of the kinds that it matches.

use petriplot_syntax::plot::{Expression, Name, Operator, Term, Tokens};
use petriplot_syntax::source::{Problem, Slip};

use super::Compiler;
use crate::net::{Cell, Count, Kind, Rule, Statement};

impl Compiler<'_> {
    /// `name` is the whole of `term`. A draw that is still here was in no `<set>`.
    pub(super) fn term(&mut self, name: &Name, term: Term) -> Option<Expression<Cell>> {
        let text = term.to_string();
        let Term::Count { container, words, filter } = term else {
            let problem = Problem::error(name.span, "a number is drawn only in a <set>");
            self.problems.add(problem.hint("set a variable to it, and use that here"));
            return None;
        };
        let pattern = Tokens { filter, ..Tokens::of(container, 1, name.span) };
        let (container, mut kinds) = self.matching(&pattern)?;
        let all = self.net.containers[container].kinds.iter().map(|&kind| &self.net.kinds[kind]);
        for word in &words {
            let is_declared =
                self.plot.colours.iter().flat_map(|it| &it.states).any(|it| it.text == word.text);
            if !is_declared && !all.clone().flat_map(words_of).any(|it| it == word.text) {
                let message = format!("no token in `{}` is ever `{word}`", pattern.container);
                let problem = Problem::error(word.span, message)
                    .hint("give a token's name, its state or its colour");
                self.problems.add(problem.suggest(&word.text, all.flat_map(words_of)));
                return None;
            }
            kinds.retain(|&kind| words_of(&self.net.kinds[kind]).any(|it| it == word.text));
        }
        // An empty container has its own warning.
        if kinds.is_empty() && all.len() > 0 {
            let message = format!("no such token is ever in `{}`", pattern.container);
            let problem = Problem::slip(Slip::NoMatch, name.span, message);
            self.problems.add(problem.hint("so this count is always 0"));
        }
        let cells: Vec<Cell> = kinds.iter().map(|kind| kind.index()).collect();
        let sum = sum(&cells);
        if self.counts.insert(text.clone()) {
            self.net.counts.push(Count { text, cells });
        }
        Some(sum)
    }

    /// A `<require>` is tried before the action's tokens go, and the body runs after. The two must
    /// come out alike.
    pub(super) fn check_requires(&mut self, rule: &Rule) {
        let taken: Vec<Cell> = rule.takes.iter().flat_map(|take| take.pattern.cells()).collect();
        let (mut counts_own, mut require) = (false, None);
        rule.each_statement(|statement| {
            let read = match statement {
                Statement::Require { span, test } => {
                    require = require.or(Some(*span));
                    test
                }
                Statement::Set { to: read, .. } | Statement::When { test: read, .. } => read,
                Statement::Effect(_) | Statement::Stop => return,
            };
            read.each_variable(&mut |cell| counts_own |= taken.contains(cell));
        });
        if let Some(span) = require.filter(|_| counts_own) {
            let message = "an action whose body counts tokens that it takes has no <require>";
            self.problems.add(Problem::error(span, message).hint("use an <if>"));
        }
    }
}

fn words_of(kind: &Kind) -> impl Iterator<Item = &str> {
    [kind.token.as_deref(), kind.state.as_deref(), Some(&kind.colour)].into_iter().flatten()
}

/// Balanced, since evaluating it recurses.
fn sum(cells: &[Cell]) -> Expression<Cell> {
    match cells {
        [] => Expression::Number(0),
        &[cell] => Expression::Variable(cell),
        _ => {
            let (left, right) = cells.split_at(cells.len().div_ceil(2));
            Expression::Binary(Operator::Plus, [sum(left), sum(right)].into())
        }
    }
}
