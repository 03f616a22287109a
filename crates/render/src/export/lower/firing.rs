//! Lowers the firing of rules: their takes and bodies, and then their clears and puts.

use std::collections::{BTreeMap, BTreeSet};

use petriplot_engine::net::{Cell, Id, Made, Pattern, Rule, Statement, Take};
use petriplot_syntax::plot::Operator;

use super::guards::Case;
use super::{Lowering, kind_name};
use crate::export::program::{Guard, Label, Op, Reg, Value, compare};

/// Rules that fire together, and whose tokens arrive when all have.
pub struct Round {
    /// Whether it has only one rule, whose certain puts can then simply come last.
    is_one_rule: bool,
    /// For each kind that is taken, cleared or counted as well as made, the most that is made. Such tokens
    /// wait in a register of their own. Other kinds can arrive early, since no rule could tell.
    held_back: BTreeMap<Cell, i64>,
    /// Those of these registers that were used.
    waiting: BTreeMap<Cell, Reg>,
    clearing: Vec<Id<Rule>>,
    last: Vec<Op>,
}

impl Lowering<'_> {
    pub fn round(&self, ids: &[Id<Rule>]) -> Round {
        let footprints: Vec<_> = ids.iter().map(|&id| self.net.rules[id].footprint()).collect();
        let mut noticed: BTreeSet<Cell> = footprints.iter().flat_map(|it| it.drained()).collect();
        for expression in footprints.iter().flat_map(|it| it.expressions()) {
            expression.each_variable(&mut |&cell| _ = noticed.insert(cell));
        }
        let mut held_back = BTreeMap::new();
        for footprint in &footprints {
            for kind in footprint.filled().into_iter().filter(|it| noticed.contains(it)) {
                *held_back.entry(kind).or_default() += footprint.most_arriving(|it| it == kind);
            }
        }
        let (waiting, clearing, last) = Default::default();
        Round { is_one_rule: ids.len() == 1, held_back, waiting, clearing, last }
    }

    /// A round of one rule.
    pub fn fire_alone(&mut self, id: Id<Rule>) -> Vec<Op> {
        let mut round = self.round(&[id]);
        [self.fire(id, &mut round), self.finish(round)].concat()
    }

    pub fn fire(&mut self, id: Id<Rule>, round: &mut Round) -> Vec<Op> {
        let (rule, cases) = (&self.net.rules[id], self.cases[id.index()].clone());
        let Rule {
            origin,
            fired,
            clears,
            puts,
            body,
            binding,
            // Each case has its own.
            takes: _,
            // See `guards`.
            times: _,
            weight: _,
            state_tests: _,
            open_tests: _,
            still: _,
            has_require: _,
            // See `phases`.
            priority: _,
            is_instant: _,
            spends: _,
            conflicts: _,
            writes: _,
            reads: _,
            // These follow from the rest, or have no bearing on what can happen.
            needs: _,
            site: _,
            trigger_of: _,
            is_hidden: _,
        } = rule;
        let mut ops = vec![Op::Fires(origin.name.clone())];
        let in_case = |case: &Case| {
            let mut ops = Vec::new();
            for take in &case.takes {
                ops.extend(self.take(take, cases.len() == 1, round));
            }
            for made in binding.iter().flat_map(|binding| &binding.made) {
                ops.extend(self.make(made, case, round));
            }
            let mut end = None;
            ops.extend(self.body(body, case, &mut end));
            ops.extend(end.map(Op::Label));
            (self.binds(rule, case, true), ops)
        };
        ops.extend(Op::choose(cases.iter().map(in_case).collect::<Vec<_>>()));
        ops.extend(fired.map(|cell| self.raise(cell, 1)));
        for put in puts {
            ops.extend(self.arrive(put.kind.index(), put.count, true, round));
        }
        if !clears.is_empty() {
            round.clearing.push(id);
            ops.extend((!round.is_one_rule).then(|| Op::Add(self.flag("clears", id), 1)));
        }
        ops
    }

    /// The clears, and then the tokens that were held back.
    pub fn finish(&mut self, round: Round) -> Vec<Op> {
        let mut ops = Vec::new();
        for id in round.clearing {
            let mut clears: Vec<Op> =
                self.net.rules[id].clears.iter().flat_map(|it| self.clear(it)).collect();
            if !round.is_one_rule {
                let flag = self.flag("clears", id);
                clears.insert(0, Op::Add(flag, -1));
                clears = Op::branch(|it| Guard::at_least(flag, 1, it), clears, Vec::new());
            }
            ops.extend(clears);
        }
        for (kind, waiting) in round.waiting {
            let one = vec![Op::Add(waiting, -1), self.raise(kind, 1)];
            let any = |wanted| Guard::at_least(waiting, 1, wanted);
            ops.extend(self.repeat(vec![(any(true), one)], any(false)));
        }
        [ops, round.last].concat()
    }

    /// A bad pick of kinds leaves a later take without tokens, and that run goes no further.
    fn take(&mut self, take: &Take, is_certain: bool, round: &mut Round) -> Vec<Op> {
        let is_simple = take.pattern.matches.len() == 1;
        let (count, mut options) = (take.pattern.count, Vec::new());
        let at_once = if is_simple { count } else { 1 };
        for (index, cell) in take.pattern.cells().enumerate() {
            let from = self.cells[&cell];
            let mut ops = vec![Op::Add(from, -i64::from(at_once))];
            if let Some(to) = take.onward.get(index) {
                ops.extend(self.arrive(to.index(), at_once, is_certain && is_simple, round));
            }
            options.push((Guard::at_least(from, at_once.into(), true), ops));
        }
        if at_once == count {
            return Op::choose(options);
        }
        let left = self.scratch("left", 0, "to take", count.into());
        let counted = |(guard, ops)| {
            let guard = Guard::all([Guard::at_least(left, 1, true), guard]);
            (guard, [vec![Op::Add(left, -1)], ops].concat())
        };
        let options = options.into_iter().map(counted).collect();
        let one_by_one = self.repeat(options, Guard::at_least(left, 1, false));
        [vec![Op::Add(left, count.into())], one_by_one].concat()
    }

    /// One option for each kind that the computed fields can come to.
    fn make(&mut self, made: &Made, case: &Case, round: &mut Round) -> Vec<Op> {
        let first = made.moved.map_or(0, |bound| case.matches[bound]);
        let mut options = vec![(Guard::always(true), first)];
        for (to, min, max) in made.fields.iter().rev() {
            let comes_to = |value: i64| {
                let side = |operator, limit: i64| match value == limit {
                    true => Guard::always(true),
                    false => self.truth(&compare(to.clone(), operator, value), case, true),
                };
                Guard::all([side(Operator::AtLeast, *min), side(Operator::AtMost, *max)])
            };
            let values = max.abs_diff(*min) as usize + 1;
            let extend = |(guard, index): &(Guard, usize)| {
                let each = (*min..=*max).map(|it| Guard::all([guard.clone(), comes_to(it)]));
                each.zip(index * values..).filter(|it| !it.0.is_always(false)).collect::<Vec<_>>()
            };
            options = options.iter().flat_map(extend).collect();
        }
        Op::choose(options.into_iter().map(|(guard, index)| {
            (
                guard,
                Vec::from_iter(self.arrive(made.kinds[index].index(), made.count, false, round)),
            )
        }))
    }

    /// `is_certain`: whenever the rule fires, whichever way it is given its tokens.
    fn arrive(
        &mut self,
        kind: Cell,
        count: u32,
        is_certain: bool,
        round: &mut Round,
    ) -> Option<Op> {
        if round.is_one_rule && is_certain {
            round.last.push(self.raise(kind, count));
            return None;
        }
        let Some(&most) = round.held_back.get(&kind) else { return Some(self.raise(kind, count)) };
        let waiting = self.scratch("arriving", kind, &kind_name(self.net, Id::new(kind)), most);
        round.waiting.insert(kind, waiting);
        Some(Op::Add(waiting, count.into()))
    }

    fn raise(&self, cell: Cell, by: u32) -> Op {
        let register = self.cells[&cell];
        match self.saturating.contains(&register) {
            true => {
                Op::Set(register, compare(Value::Variable(register), Operator::Plus, by.into()))
            }
            false => Op::Add(register, by.into()),
        }
    }

    /// With an age, any number of the tokens may go.
    fn clear(&mut self, pattern: &Pattern) -> Vec<Op> {
        let registers = pattern.cells().map(|cell| self.cells[&cell]);
        if pattern.age.is_none() {
            return registers.map(|it| Op::Set(it, Value::Number(0))).collect();
        }
        // One that saturates stands for any greater count too, so it may also stay as it is.
        let one = |it| (Guard::at_least(it, 1, true), vec![Op::Add(it, -1)]);
        let options = registers.map(one).collect();
        self.repeat(options, Guard::always(true))
    }

    /// `end` is where a `<stop>` goes.
    fn body(&mut self, statements: &[Statement], case: &Case, end: &mut Option<Label>) -> Vec<Op> {
        let mut ops = Vec::new();
        for statement in statements {
            match statement {
                Statement::Set { variable, to } => {
                    let register = self.cells[&self.net.variables[*variable].cell];
                    ops.push(Op::Set(register, self.value(to, case)));
                }
                Statement::When { test, then, otherwise } => {
                    let [then, otherwise] = [then, otherwise].map(|it| self.body(it, case, end));
                    if !then.is_empty() || !otherwise.is_empty() {
                        ops.extend(Op::branch(|it| self.truth(test, case, it), then, otherwise));
                    }
                }
                Statement::Require { test, .. } => {
                    ops.extend(Op::require(self.truth(test, case, true)))
                }
                Statement::Stop => {
                    ops.push(Op::Goto(*end.get_or_insert_with(|| self.label())));
                    break;
                }
                Statement::Effect(_) => {}
            }
        }
        ops
    }
}
