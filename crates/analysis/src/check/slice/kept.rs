//! Which part of a plot a slice keeps.

use petriplot_engine::net::{Cell, Id, Pattern, Rule, Statement, Take};
use petriplot_syntax::plot::Expression;

use crate::check::model::{Model, logic};

/// With a cell, every rule that can change it is kept, and whatever decides how it does.
#[derive(Clone)]
pub struct Kept<'a> {
    model: &'a Model<'a>,
    cells: Vec<bool>,
    rules: Vec<bool>,
    /// Whether ages, the clock and wills are kept as well.
    pub is_fine: bool,
    /// The rules that are yet to be looked at.
    pending: Vec<Id<Rule>>,
}

impl<'a> Kept<'a> {
    pub fn nothing(model: &'a Model<'a>) -> Self {
        let net = model.net;
        let (cells, rules) = (vec![false; net.tested_cells], vec![false; net.rules.len()]);
        Self { model, cells, rules, is_fine: false, pending: Vec::new() }
    }

    pub fn has(&self, cell: Cell) -> bool {
        self.cells[cell]
    }

    pub fn has_all_of(&self, expression: &Expression<Cell>) -> bool {
        let mut has_all = true;
        expression.each_variable(&mut |&cell| has_all &= self.has(cell));
        has_all
    }

    pub fn rules(&self) -> impl Iterator<Item = Id<Rule>> {
        self.model.net.rules.ids().filter(|rule| self.rules[rule.index()])
    }

    /// Returns whether that is more than there was.
    pub fn add(
        &mut self,
        cells: impl IntoIterator<Item = Cell>,
        rules: impl IntoIterator<Item = Id<Rule>>,
    ) -> bool {
        self.pending.extend(rules.into_iter().filter(|rule| !self.rules[rule.index()]));
        let is_more = self.keep(cells) | !self.pending.is_empty();
        while let Some(rule) = self.pending.pop() {
            self.rules[rule.index()] = true;
            self.keep_for(rule);
        }
        is_more
    }

    /// Adds all that the kept rules read, and their rivals. Returns whether that is more.
    pub fn widen(&mut self) -> bool {
        self.widen_for(|_| true)
    }

    /// The same for some of the kept rules.
    pub fn widen_for(&mut self, is_chosen: impl Fn(&Rule) -> bool) -> bool {
        let net = self.model.net;
        let rules = || self.rules().filter(|&rule| is_chosen(&net.rules[rule]));
        let conflicts = || rules().flat_map(|rule| &net.rules[rule].conflicts);
        let mut cells: Vec<Cell> = rules().flat_map(|rule| self.read_by(rule)).collect();
        cells.extend(conflicts().flat_map(|&it| logic::cells_read(&net.conflicts[it].tests)));
        let rivals: Vec<_> = conflicts().flat_map(|&it| &net.conflicts[it].between).collect();
        self.add(cells, rivals.into_iter().copied())
    }

    fn keep(&mut self, cells: impl IntoIterator<Item = Cell>) -> bool {
        let mut is_more = false;
        for cell in cells {
            if !std::mem::replace(&mut self.cells[cell], true) {
                self.pending.extend(&self.model.touchers[cell]);
                is_more = true;
            }
        }
        is_more
    }

    /// The cells that decide whether it is ready.
    fn read_by(&self, id: Id<Rule>) -> Vec<Cell> {
        let rule = &self.model.net.rules[id];
        let mut cells = logic::cells_read(&logic::readiness(self.model.net, id));
        cells.extend(rule.reads.iter().filter(|_| rule.has_require));
        cells
    }

    fn keep_for(&mut self, id: Id<Rule>) {
        let rule = &self.model.net.rules[id];
        // Nothing can keep an instant rule from firing, so the slice has to know when it does.
        if rule.is_instant {
            self.keep(self.read_by(id));
            self.is_fine |= rule.is_timed_instant();
        }
        if rule.binding.is_some() {
            self.keep(self.model.rule(id).changes.cells().chain(rule.reads.iter().copied()));
        }
        for Take { pattern, onward, .. } in &rule.takes {
            let onward = || onward.iter().map(|kind| kind.index());
            if onward().any(|cell| self.has(cell)) && onward().min() != onward().max() {
                self.keep(onward().chain(pattern.cells()));
            } else if self.touches(pattern) {
                self.keep(pattern.cells());
            }
        }
        self.is_fine |= rule.clears.iter().any(|it| it.age.is_some() && self.touches(it));
        if self.sets_any(&rule.body) {
            self.keep_for_body(&rule.body);
        }
        self.keep_source(id);
    }

    fn touches(&self, pattern: &Pattern) -> bool {
        pattern.cells().any(|cell| self.has(cell))
    }

    fn sets_any(&self, statements: &[Statement]) -> bool {
        let variables = &self.model.net.variables;
        any_statement(
            statements,
            &|it| matches!(it, Statement::Set { variable, .. } if self.has(variables[*variable].cell)),
        )
    }

    fn keep_for_body(&mut self, statements: &[Statement]) {
        for statement in statements {
            let alone = std::slice::from_ref(statement);
            if let Statement::Set { to: read, .. } | Statement::When { test: read, .. } = statement
                && (self.sets_any(alone) || can_stop(alone))
            {
                read.each_variable(&mut |&cell| _ = self.keep([cell]));
            }
            if let Statement::When { then, otherwise, .. } = statement {
                self.keep_for_body(then);
                self.keep_for_body(otherwise);
            }
        }
    }

    /// A rule that made kept tokens out of nothing would give the slice endless states. This keeps
    /// what it uses up, where there is a choice that which the fewest other rules touch.
    fn keep_source(&mut self, id: Id<Rule>) {
        let Model { net, touchers, .. } = self.model;
        let (rule, changes) = (&net.rules[id], &self.model.rule(id).changes);
        let is_kept_token = |cell| cell < net.kinds.len() && self.has(cell);
        if !changes.moves().any(|(cell, by)| by.high > 0 && is_kept_token(cell)) {
            return;
        }
        let falls = |cell| changes.moves().any(|(it, by)| it == cell && by.low < 0);
        let spent = rule.takes.iter().map(|take| &take.pattern).filter(|it| it.cells().any(falls));
        let sharing = |it: &&Pattern| it.cells().map(|cell| touchers[cell].len()).sum::<usize>();
        match spent.min_by_key(|it| (!self.touches(it), sharing(it))) {
            Some(pattern) => self.keep(pattern.cells()),
            None if rule.times.is_some() => self.keep(rule.fired),
            None => self.keep(self.read_by(id)),
        };
    }
}

pub fn can_stop(statements: &[Statement]) -> bool {
    any_statement(statements, &|statement| matches!(statement, Statement::Stop))
}

pub fn any_statement(statements: &[Statement], is_it: &impl Fn(&Statement) -> bool) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::When { then, otherwise, .. } => {
            any_statement(then, is_it) || any_statement(otherwise, is_it)
        }
        Statement::Set { .. }
        | Statement::Effect(_)
        | Statement::Require { .. }
        | Statement::Stop => is_it(statement),
    })
}
