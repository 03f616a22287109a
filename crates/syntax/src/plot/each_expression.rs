//! A visitor over the expressions of a manuscript.

use super::{Condition, Expression, Manuscript, Name, Rule, Statement, Tokens, Weight, With};

/// Where an expression stands, as far as that bears on the names in it.
#[derive(Clone, Copy)]
pub enum Standing<'a> {
    /// It is what this variable is set to.
    Assigned(&'a Name),
    /// It is in this `with` of a move, where the fields that are set hide variables.
    Moved(&'a With),
    Elsewhere,
}

type Visit<'a> = dyn FnMut(&mut Expression<Name>, Standing) + 'a;

impl Manuscript {
    /// Every expression that can read variables, but for those of the named values.
    pub fn each_expression(&mut self, visit: &mut Visit) {
        self.rewrite_tests(&mut |test| {
            if let Condition::If(test) = &mut test.condition {
                visit(test, Standing::Elsewhere);
            }
        });
        let initial = self.containers.iter_mut().flat_map(|container| &mut container.tokens);
        initial.for_each(|tokens| in_with(tokens, Standing::Elsewhere, visit));
        for Rule { weight, takes, puts, body, .. } in &mut self.rules {
            if let Weight::Varying(weight) = weight {
                visit(weight, Standing::Elsewhere);
            }
            for tokens in takes.iter_mut().map(|take| &mut take.tokens) {
                let with = tokens.with.clone();
                in_with(tokens, Standing::Moved(&with), visit);
            }
            puts.iter_mut().for_each(|tokens| in_with(tokens, Standing::Elsewhere, visit));
            Statement::each_expression(body, visit);
        }
        for line in self.endings.iter_mut().flat_map(|ending| &mut ending.says) {
            line.text.each_expression(&mut |it| visit(it, Standing::Elsewhere));
        }
    }
}

fn in_with(tokens: &mut Tokens, standing: Standing, visit: &mut Visit) {
    tokens.with.0.iter_mut().for_each(|(_, to)| visit(to, standing));
}

impl Statement {
    /// In the order in which they are written.
    pub fn each_expression(statements: &mut [Self], visit: &mut Visit) {
        for statement in statements {
            let mut plainly = |it: &mut Expression<Name>| visit(it, Standing::Elsewhere);
            match statement {
                Self::Set { variable, to } => visit(to, Standing::Assigned(variable)),
                Self::When { test, then, otherwise } => {
                    plainly(test);
                    Self::each_expression(then, visit);
                    Self::each_expression(otherwise, visit);
                }
                Self::Require { span: _, test } => plainly(test),
                Self::Say(line) => line.text.each_expression(&mut plainly),
                Self::Effect(call) => {
                    for (_, value) in &mut call.arguments {
                        value.each_expression_of_argument(&mut plainly);
                    }
                }
                Self::Stop => {}
            }
        }
    }
}
