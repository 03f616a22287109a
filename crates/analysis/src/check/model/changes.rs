//! All that one firing of a rule can change.

use std::collections::BTreeSet;

use petriplot_engine::net::{Arrival, Cell, Footprint, Net, Rule, Statement, Take, Variable};
use petriplot_syntax::plot::{Expression, Interval, Operator};

use super::{Bound, Claim, Ranges, Sum, tidy};

#[derive(Default)]
pub struct Changes {
    /// What every firing does to tokens, and to the rule's firing count.
    pub flows: Vec<Flow>,
    /// For each take with several kinds to choose from, its index, and what taking all its tokens
    /// from each kind would do. A firing does some mixture of those.
    pub picks: Vec<(usize, Vec<Flow>)>,
    /// The same for tokens whose fields are computed, with each kind that they can turn out as.
    pub made: Vec<Vec<Flow>>,
    /// The kinds that can lose any number of tokens.
    pub clears: Vec<Cell>,
    pub sets: Vec<Set>,
    /// Points in the body. The first is its start.
    pub gates: Vec<Gate>,
    /// The `<require>`s that every firing asks of the state as it finds it.
    pub(super) required: Vec<Claim>,
}

#[derive(Clone, Copy)]
pub struct Flow {
    pub from: Option<Cell>,
    pub to: Option<Cell>,
    pub count: i64,
}

impl Flow {
    pub fn balance(flows: &[Self]) -> Sum {
        let ends = |it: &Self| [it.from.zip(Some(-it.count)), it.to.zip(Some(it.count))];
        tidy(flows.iter().flat_map(ends).flatten())
    }
}

pub struct Set {
    /// The index of the gate that it stands behind.
    pub gate: usize,
    pub cell: Cell,
    /// What it leaves the variable at, and by how much that changes it.
    pub to: Interval,
    pub by: Interval,
    /// By how much it would, were the variable not held to its range.
    pub unclamped: Interval,
}

/// When a firing comes to a point in the body. An index is that of an earlier gate.
pub enum Gate {
    Always,
    If(usize, Claim),
    Either(usize, usize),
}

impl Changes {
    pub(super) fn of(net: &Net, ranges: &Ranges, rule: &Rule) -> Self {
        let mut changes = Self { gates: vec![Gate::Always], ..Self::default() };
        // The body is read below, in its order.
        let Footprint {
            takes,
            clears,
            made,
            fired,
            fields,
            sets: _,
            evaluated: _,
            weight: _,
            has_require: _,
        } = rule.footprint();
        for (index, Take { pattern, onward, place: _, bundle: _ }) in takes.iter().enumerate() {
            let flow = |(at, from)| Flow {
                from: Some(from),
                to: onward.get::<usize>(at).map(|kind| kind.index()),
                count: pattern.count.into(),
            };
            match pattern.cells().enumerate().map(flow).collect::<Vec<_>>() {
                ways if ways.len() > 1 => changes.picks.push((index, ways)),
                ways => changes.flows.extend(ways),
            }
        }
        for arrival @ Arrival { count, .. } in made {
            let flow = |to| Flow { from: None, to: Some(to), count: count.into() };
            match BTreeSet::from_iter(arrival.cells()).into_iter().map(flow).collect::<Vec<_>>() {
                ways if ways.len() == 1 => changes.flows.extend(ways),
                ways => changes.made.push(ways),
            }
        }
        changes.flows.extend(fired.map(|cell| Flow { from: None, to: Some(cell), count: 1 }));
        changes.clears.extend(clears.iter().flat_map(|pattern| pattern.cells()));
        if !rule.body.iter().all(Statement::is_output) {
            let (known, trail) = (ranges.clone(), Vec::new());
            let mut reader = Reader { net, ranges, fields, known, trail, changes };
            rule.still.iter().for_each(|test| reader.assume(&Claim::of_condition(ranges, test)));
            reader.block(&rule.body, 0);
            changes = reader.changes;
        }
        changes
    }

    /// The same, with no variable set.
    pub fn of_tokens(&self) -> Self {
        let Self { flows, picks, made, clears, .. } = self;
        let (flows, picks, made) = (flows.clone(), picks.clone(), made.clone());
        Self { flows, picks, made, clears: clears.clone(), ..Self::default() }
    }

    /// Each list of flows of which a firing does some mixture.
    pub fn mixtures(&self) -> impl Iterator<Item = &Vec<Flow>> {
        self.picks.iter().map(|(_, ways)| ways).chain(&self.made)
    }

    /// Every flow that some firing has.
    pub fn all_flows(&self) -> impl Iterator<Item = &Flow> {
        self.flows.iter().chain(self.mixtures().flatten())
    }

    /// The cells that it touches, if only to make their tokens young again.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let tokens = self.all_flows().flat_map(|flow| [flow.from, flow.to]).flatten();
        tokens.chain(self.clears.iter().copied()).chain(self.sets.iter().map(|set| set.cell))
    }
}

struct Reader<'a> {
    net: &'a Net,
    ranges: &'a Ranges,
    /// The cells that show the body a token's fields. No state tells what they will hold.
    fields: Vec<Cell>,
    /// What the variables can be at this point of the body.
    known: Ranges,
    /// What was known before each change to that.
    trail: Vec<(Cell, Interval)>,
    changes: Changes,
}

impl Reader<'_> {
    /// Reads statements that start at `gate`. Returns the gate at their end, if a firing can get there.
    fn block(&mut self, statements: &[Statement], mut gate: usize) -> Option<usize> {
        for statement in statements {
            match statement {
                Statement::Set { variable, to } => {
                    self.set(gate, &self.net.variables[*variable], to)
                }
                Statement::Effect(_) => {}
                Statement::When { test, then, otherwise } => {
                    gate = self.when(gate, test, [then, otherwise])?;
                }
                Statement::Require { test, span: _ } => {
                    let claim = self.condition(test);
                    let cells = claim.cells();
                    self.assume(&claim);
                    if gate == 0 && !self.changes.sets.iter().any(|set| cells.contains(&set.cell)) {
                        self.changes.required.push(claim);
                    } else {
                        gate = self.gate(Gate::If(gate, claim));
                    }
                }
                Statement::Stop => return None,
            }
        }
        Some(gate)
    }

    fn when(
        &mut self,
        gate: usize,
        test: &Expression<Cell>,
        [then, otherwise]: [&[Statement]; 2],
    ) -> Option<usize> {
        let (claim, sets) = (self.condition(test), self.changes.sets.len());
        let [first, second] = [(claim.clone(), then), (claim.denied(), otherwise)].map(|it| {
            let before = self.trail.len();
            self.assume(&it.0);
            let start = self.gate(Gate::If(gate, it.0));
            let end = self.block(it.1, start);
            for (cell, range) in self.trail.drain(before..).rev() {
                self.known.0[cell] = range;
            }
            (start, end)
        });
        for index in sets..self.changes.sets.len() {
            let Set { cell, to, .. } = self.changes.sets[index];
            self.learn(cell, self.known.0[cell].join(to));
        }
        match (first, second) {
            ((a, Some(b)), (c, Some(d))) if a == b && c == d => Some(gate),
            ((_, Some(a)), (_, Some(b))) => Some(self.gate(Gate::Either(a, b))),
            ((_, a), (_, b)) => a.or(b),
        }
    }

    fn set(&mut self, gate: usize, variable: &Variable, value: &Expression<Cell>) {
        let (cell, was) = (variable.cell, self.known.0[variable.cell]);
        let clamp = |value: i64| value.clamp(variable.min, variable.max);
        let to = self.known.of_expression(value).clamped(variable.range());
        let (by, unclamped) = match self.known.linear(value) {
            Some((mut sum, constant)) if sum.contains(&(cell, 1)) => {
                sum.retain(|term| term.0 != cell);
                let step = self.known.of_sum(&sum).apply(Operator::Plus, Interval::just(constant));
                let change = |from: i64, step| clamp(from.saturating_add(step)) - from;
                (
                    Interval { low: change(was.high, step.low), high: change(was.low, step.high) },
                    step,
                )
            }
            _ => (to.apply(Operator::Minus, was), to.apply(Operator::Minus, was)),
        };
        self.changes.sets.push(Set { gate, cell, to, by, unclamped });
        self.learn(cell, to);
    }

    fn condition(&self, test: &Expression<Cell>) -> Claim {
        Claim::of_condition(self.ranges, test).replace(&|leaf| {
            let reads_field = leaf.cells().iter().any(|cell| self.fields.contains(cell));
            if reads_field { Claim::Luck } else { leaf.clone() }
        })
    }

    fn gate(&mut self, gate: Gate) -> usize {
        self.changes.gates.push(gate);
        self.changes.gates.len() - 1
    }

    fn assume(&mut self, claim: &Claim) {
        for part in claim.conjuncts() {
            if let Claim::Within(Bound { sum, range }) = part
                && let [(cell, 1)] = sum[..]
                && !self.known.0[cell].meet(*range).is_empty()
            {
                self.learn(cell, self.known.0[cell].meet(*range));
            }
        }
    }

    fn learn(&mut self, cell: Cell, range: Interval) {
        self.trail.push((cell, std::mem::replace(&mut self.known.0[cell], range)));
    }
}
