//! Interprets a rule's body: for real at its turn, or as a dry run to learn whether a `<require>`
//! fails.

use std::ops::ControlFlow;

use petriplot_syntax::source::Span;

use super::{State, View};
use crate::net::{Cell, Effect, Id, Net, Rule, Statement};

/// What a body acts on.
trait Machine {
    fn get(&self, cell: Cell) -> i64;
    fn set(&mut self, cell: Cell, value: i64);
    fn effect(&mut self, effect: Id<Effect>);
}

/// `effect` is given the cells as they are when each is performed.
pub fn perform(net: &Net, rule: &Rule, state: &mut State, effect: impl FnMut(Id<Effect>, &[i64])) {
    _ = act(net, &rule.body, &mut Execution { cells: &mut state.cells, effect });
}

/// The false `<require>` that the rule's body would come to.
pub fn unmet_require(view: View, rule: &Rule) -> Option<Span> {
    let mut rehearsal = DryRun { cells: &view.state.cells, changes: Vec::new() };
    act(view.net, &rule.body, &mut rehearsal).break_value().flatten()
}

/// Breaks at a `<stop>`, or with the span of a false `<require>`.
fn act(
    net: &Net,
    statements: &[Statement],
    machine: &mut impl Machine,
) -> ControlFlow<Option<Span>> {
    for statement in statements {
        let get = |&cell: &Cell| machine.get(cell);
        match statement {
            Statement::Set { variable, to } => {
                let variable = &net.variables[*variable];
                let value = to.value(&get).clamp(variable.min, variable.max);
                machine.set(variable.cell, value);
            }
            Statement::Effect(effect) => machine.effect(*effect),
            Statement::When { test, then, otherwise } => {
                act(net, if test.value(&get) != 0 { then } else { otherwise }, machine)?;
            }
            Statement::Require { span, test } if test.value(&get) == 0 => {
                return ControlFlow::Break(Some(*span));
            }
            Statement::Require { .. } => {}
            Statement::Stop => return ControlFlow::Break(None),
        }
    }
    ControlFlow::Continue(())
}

struct Execution<'a, F> {
    cells: &'a mut [i64],
    effect: F,
}

impl<F: FnMut(Id<Effect>, &[i64])> Machine for Execution<'_, F> {
    fn get(&self, cell: Cell) -> i64 {
        self.cells[cell]
    }

    fn set(&mut self, cell: Cell, value: i64) {
        self.cells[cell] = value;
    }

    fn effect(&mut self, effect: Id<Effect>) {
        (self.effect)(effect, self.cells);
    }
}

struct DryRun<'a> {
    cells: &'a [i64],
    changes: Vec<(Cell, i64)>,
}

impl Machine for DryRun<'_> {
    fn get(&self, cell: Cell) -> i64 {
        self.changes
            .iter()
            .rfind(|change| change.0 == cell)
            .map_or(self.cells[cell], |change| change.1)
    }

    fn set(&mut self, cell: Cell, value: i64) {
        self.changes.push((cell, value));
    }

    fn effect(&mut self, _: Id<Effect>) {}
}
