//! Compiles a rule's [`Binding`]: the uses of fields that can be evaluated only at its turn.

use petriplot_syntax::plot::{self, Condition, Expression, Interval, Name};
use petriplot_syntax::source::{Problem, Slip};

use super::fields::{Change, Formula, NamedTokens, Operand, slots};
use super::{Compiler, Owner, dice};
use crate::net::{Binding, Bound, Cell, Id, Kind, Made, Rule, Statement, Test};

/// The most bound takes in a rule. A step tries every combination of kinds for them.
const MAX_BOUND: usize = 4;

/// The tokens that the rule being compiled has named, and what it has read of them so far.
#[derive(Default)]
pub struct BindingBuilder<'a> {
    pub held: NamedTokens<'a>,
    /// Whether the part being compiled runs after the tokens are chosen, and so may read their
    /// fields.
    pub is_readable: bool,
    /// The fields read so far, as the indices of the take and the field. Each has one of `cells`.
    read: Vec<(usize, usize)>,
    /// Scratch cells. No two rules have their turn at once, so they all use the same.
    cells: Vec<Cell>,
    binding: Binding,
}

impl<'a> Compiler<'a> {
    /// Starts on a rule, and compiles those of its tests that read no field.
    pub(super) fn tests_of(&mut self, rule: &'a plot::Rule, owner: &mut Owner) -> Vec<Test> {
        self.hand.held = self.held(rule);
        let mut tests = Vec::new();
        for test in &rule.tests {
            if let Condition::If(expression) = &test.condition
                && self.hand.held.is_in(expression)
            {
                self.hand.is_readable = true;
                let expression = self.expression(expression);
                self.hand.is_readable = false;
                self.hand.binding.tests.push((test.span, expression));
            } else {
                tests.extend(self.test(test, owner));
            }
        }
        tests
    }

    pub(super) fn expression(&mut self, expression: &Expression<Name>) -> Expression<Cell> {
        match self.hand.held.formula(expression, &|name| self.range_of(name)) {
            Ok(formula) if self.hand.is_readable || !self.hand.held.is_in(expression) => {
                return self.with_cells(&formula);
            }
            Ok(_) => expression.each_variable(&mut |name| {
                if self.hand.held.is_in(&Expression::Variable(name.clone())) {
                    let problem = Problem::error(name.span, format!("`{name}` is not known here"));
                    self.problems.add(problem.hint(
                        "read it in an <if> directly in the action, in its body, or in a `with`",
                    ));
                }
            }),
            Err(problem) => self.problems.add(problem),
        }
        Expression::Number(0)
    }

    pub(super) fn range_of(&self, variable: &Name) -> Option<Interval> {
        if variable.term().is_some() {
            return Some(Interval::new(0, u32::MAX.into()));
        }
        let variable = &self.plot.variables[self.names.variables.get(variable)?.index()];
        Some(Interval::new(variable.min, variable.max))
    }

    /// The cell and the words of a field with `values`, if `name` is one that may be read here.
    pub(super) fn worded_field(&mut self, name: &Name) -> Option<(Cell, Vec<String>)> {
        let held = self.hand.held.clone();
        let operand @ Operand::Field(_, slot) = held.operand(name).ok()? else { return None };
        let words: Vec<String> = slot.field.words.iter().map(|word| word.text.clone()).collect();
        Some((*self.with_cells(&Expression::Variable(operand)).as_variable()?, words))
    }

    fn with_cells(&mut self, formula: &Formula) -> Expression<Cell> {
        formula.replace(&mut |operand| match *operand {
            Operand::Variable(name) => match name.term() {
                Some(term) => self.term(name, term),
                None => (self.names.variables.find(name, self.problems))
                    .map(|variable| Expression::Variable(self.net.variables[variable].cell)),
            }
            .unwrap_or(Expression::Number(0)),
            Operand::Field(place, slot) => {
                let (read, field) = (&mut self.hand.read, (place, slot.index));
                let index = read.iter().position(|&it| it == field).unwrap_or_else(|| {
                    read.push(field);
                    read.len() - 1
                });
                if index == self.hand.cells.len() {
                    let cell = self.new_cell();
                    self.hand.cells.push(cell);
                }
                Expression::Variable(self.hand.cells[index])
            }
        })
    }

    /// Finishes a rule whose tests and body are compiled.
    pub(super) fn bind(&mut self, written: &'a plot::Rule, rule: &mut Rule) {
        for (take, compiled) in rule.takes.iter().enumerate() {
            let plot::Take { tokens, onward } = &written.takes[compiled.place];
            let Some(onward) = onward else { continue };
            let Ok(change) = self.change(&self.hand.held, tokens, compiled.place) else { continue };
            if change.computed.is_empty() {
                continue;
            }
            if tokens.count > 1 {
                let message = "only one token at a time can be given a value from elsewhere";
                self.problems.add(Problem::error(tokens.span, message).hint("remove `count`"));
            }
            let from = compiled.pattern.matches.iter().map(|found| found.kind);
            let kinds = self.kinds_moved(from, onward, &change);
            let moved = Some(self.hand.binding.bound.len());
            self.hand.binding.bound.push(Bound { take, fields: Vec::new() });
            self.compute(&change, moved, 1, kinds);
        }
        for tokens in &written.puts {
            match self.kinds_made(&self.hand.held, tokens) {
                Some((change, kinds)) if !change.computed.is_empty() => {
                    self.compute(&change, None, tokens.count, Some(kinds));
                }
                _ => {}
            }
        }
        let cells = std::mem::take(&mut self.hand.cells);
        let BindingBuilder { held, read, mut binding, .. } = std::mem::take(&mut self.hand);
        for (&(place, field), &cell) in read.iter().zip(&cells) {
            let Some(take) = rule.takes.iter().position(|it| it.place == place) else { continue };
            let Ok(Some(colour)) = self.colour_with_fields(&written.takes[place].tokens) else {
                continue;
            };
            let (bound, slot) = (&mut binding.bound, slots(colour).nth(field));
            let index = bound.iter().position(|it| it.take == take).unwrap_or_else(|| {
                bound.push(Bound { take, fields: Vec::new() });
                bound.len() - 1
            });
            let matches = rule.takes[take].pattern.matches.iter();
            let values = matches.filter_map(|found| Some(slot?.get(self.code(found.kind))));
            bound[index].fields.push((cell, values.collect()));
        }
        self.hand.cells = cells;
        for &(place, name, _) in held.0.iter().filter(|it| read.iter().all(|read| read.0 != it.0)) {
            if written.takes[place].tokens.with.is_empty() {
                let problem =
                    Problem::slip(Slip::Unused, name.span, format!("nothing reads `{name}`"));
                self.problems.add(problem.hint(format!("its fields are `{name}.FIELD`")));
            }
        }
        if !binding.bound.is_empty() || !binding.made.is_empty() {
            self.check_binding(written, rule, &binding);
            self.net.has_bindings = true;
            rule.binding = Some(binding.into());
        }
    }

    fn compute(
        &mut self,
        change: &Change,
        moved: Option<usize>,
        count: u32,
        kinds: Option<Vec<Id<Kind>>>,
    ) {
        let computed = change.computed.iter();
        let fields =
            computed.map(|(slot, to)| (self.with_cells(to), slot.field.min, slot.field.max));
        let made =
            Made { moved, count, fields: fields.collect(), kinds: kinds.unwrap_or_default() };
        self.hand.binding.made.push(made);
    }

    fn check_binding(&mut self, written: &plot::Rule, rule: &Rule, binding: &Binding) {
        if binding.bound.len() > MAX_BOUND {
            let message = format!("this reads the fields of more than {MAX_BOUND} tokens");
            self.problems.add(Problem::limit(written.span, message));
        }
        // No <require> comes after a draw, so none depends on a die.
        let called = |bound: &Bound| &written.takes[rule.takes[bound.take].place].tokens.called;
        let reads_fields =
            !binding.bound.iter().all(|it| called(it).as_ref().is_some_and(dice::is_die));
        rule.each_statement(|statement| {
            if let (Statement::Require { span, .. }, true) = (statement, reads_fields) {
                let problem = Problem::error(*span, "an action that reads fields has no <require>");
                self.problems.add(problem.hint("use an <if>"));
            }
        });
    }
}
