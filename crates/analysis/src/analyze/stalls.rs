//! Finds commands that stall: the player may give them, but their turn comes to a `require` that
//! fails.
//!
//! Each `require` is a question for the checker, on a copy of the plot in which its failure is an
//! ending.

use std::collections::BTreeSet;

use petriplot_engine::net::{Id, Net, Rule, Statement, Variable, compile};
use petriplot_syntax::lower::lower;
use petriplot_syntax::plot::{self, Expression, Manuscript, Name};
use petriplot_syntax::source::{Problems, Span};

use super::shortest;
use crate::check::Answer;
use crate::explore::Budget;

pub struct Stall {
    /// Of the statement.
    pub span: Span,
    /// Yes or unknown. The last command of the way is the one that stalls.
    pub way: Answer,
}

pub fn find(manuscript: &Manuscript, net: &Net, budget: &Budget) -> Vec<Stall> {
    let mut spans = BTreeSet::new();
    for rule in net.rules.iter().filter(|rule| is_command(rule)) {
        rule.each_statement(|statement| {
            if let Statement::Require { span, .. } = statement {
                spans.insert(*span);
            }
        });
    }
    if spans.is_empty() {
        return Vec::new();
    }
    let net = with_ending_for_stalls(manuscript, net);
    let stalled = Id::new(net.variables.len() - 1);
    let mut stalls = Vec::new();
    for (done, &span) in spans.iter().enumerate() {
        // Most take almost no time, so each may have more than an equal share.
        let mut budget = budget.share((4.0 / (spans.len() - done) as f64).min(0.8));
        if budget.spend(1 << 10).is_err() {
            stalls.push(Stall { span, way: Answer::Unknown });
            continue;
        }
        let mut net = net.clone();
        for id in net.rules.ids() {
            let (cell, rule) = (net.variables[stalled].cell, &mut net.rules[id]);
            if is_command(rule) && end_at(span, &mut rule.body, stalled) {
                // It is the last of the variables, so the list stays sorted.
                rule.writes.push(cell);
            }
        }
        match shortest(&net, None, Id::new(0), &budget) {
            Answer::No => {}
            way => stalls.push(Stall { span, way }),
        }
    }
    stalls
}

fn is_command(rule: &Rule) -> bool {
    !rule.spends.is_empty() && rule.binding.is_none()
}

/// The net with an added variable, which comes last, and an ending that tests it, which comes
/// first.
fn with_ending_for_stalls(manuscript: &Manuscript, net: &Net) -> Net {
    // No author's name has a space in it.
    let (name, span) = (Name::new("has stalled", manuscript.span), manuscript.span);
    let mut plot = manuscript.clone();
    lower(&mut plot, &mut Problems::default());
    let tests = vec![plot::Test {
        span,
        condition: plot::Condition::If(Expression::Variable(name.clone())),
    }];
    plot.endings.insert(0, plot::Goal { name: name.clone(), span, tests, ..plot::Goal::default() });
    plot.variables.push(plot::Variable {
        name,
        label: None,
        min: 0,
        max: 1,
        initial: 0,
        values: [].into(),
    });
    compile(&plot, net.sources.clone(), &mut Problems::default())
}

/// Makes the `require`s from that place set `stalled` instead, and tells whether there are any.
fn end_at(place: Span, statements: &mut [Statement], stalled: Id<Variable>) -> bool {
    let mut is_found = false;
    for statement in statements {
        match statement {
            Statement::Require { span, test } if *span == place => {
                let otherwise = vec![
                    Statement::Set { variable: stalled, to: Expression::Number(1) },
                    Statement::Stop,
                ];
                *statement = Statement::When { test: test.clone(), then: Vec::new(), otherwise };
                is_found = true;
            }
            Statement::When { then, otherwise, .. } => {
                is_found |= end_at(place, then, stalled) | end_at(place, otherwise, stalled);
            }
            Statement::Require { .. }
            | Statement::Set { .. }
            | Statement::Effect(_)
            | Statement::Stop => {}
        }
    }
    is_found
}
