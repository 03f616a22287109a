//! Compiles what an entry asks: into gates as far as it can, since those cost next to nothing.

use std::collections::HashMap;

use petriplot_syntax::plot::{Expression, Logic, Operator};

use super::agenda::LAYERS;
use super::branches::Branches;
use crate::net::{Cell, Goal, Id, Kind, Net, Pattern, Rule, Test, Wait};
use crate::step::outline::{OpenTest, Plain};

/// Numbers beyond this are not moved across a comparison, since a sum may saturate.
pub const SMALL: u64 = 1 << 48;

#[derive(Clone, Copy)]
pub enum Subject {
    Ending(Id<Goal>),
    Rule(Id<Rule>),
}

/// A cell, a threshold, and whether that is to be reached.
pub type Threshold = (Cell, i64, bool);

/// What an entry asks besides the gates that are on the agenda.
pub struct Guards {
    pub subject: Subject,
    /// Whether the fields below say it all, so that it holds in the step that is forecast. If not,
    /// the plot's own tests are asked.
    pub is_exact: bool,
    pub has_drawn_wait: bool,
    pub wait: Option<AgeGuard>,
    /// With its place among the wills and then the chances.
    pub luck: Option<(OpenTest, usize)>,
    pub extra: Option<Box<ExtraGuards>>,
    /// The kinds whose tokens the scheduler's own code may tell apart, for this entry.
    pub aged_kinds: Vec<Id<Kind>>,
}

/// The conditions that few entries have.
#[derive(Default)]
pub struct ExtraGuards {
    pub gates: Vec<Threshold>,
    pub expressions: Branches,
    /// Waiting cannot change them.
    pub tests: Vec<Test>,
    /// It holds from the step in which all of `from` do, until one of `until` does.
    pub from: Vec<AgeGuard>,
    pub until: Vec<AgeGuard>,
    /// See [`Plain::waivable`].
    pub waivable: Vec<(Test, AgeGuard, bool)>,
}

/// An age that so many tokens must have.
pub struct AgeGuard {
    pub id: Id<Wait>,
    /// Its length, unless that is drawn.
    pub fixed: Option<u32>,
    /// The cell that counts the tokens. See [`Sums`].
    pub cell: Cell,
    pub is_sum: bool,
    pub pattern: Box<Pattern>,
}

/// Two more cells for each list of several kinds that a pattern matches. The first counts their
/// tokens. The second adds up each token's place in the list, and so finds a token that is alone.
pub struct Sums {
    first: Cell,
    pub cells: HashMap<Vec<Cell>, Cell>,
}

impl Sums {
    pub fn new(net: &Net) -> Self {
        Self { first: net.cells, cells: HashMap::new() }
    }

    /// The number of all cells.
    pub fn end(&self) -> Cell {
        self.first + 2 * self.cells.len()
    }

    /// The cell that counts the tokens that match, whatever their age.
    pub fn cell(&mut self, pattern: &Pattern) -> Cell {
        let next = self.end();
        match pattern.matches[..] {
            [found] => found.kind.index(),
            _ => *self.cells.entry(pattern.cells().collect()).or_insert(next),
        }
    }
}

/// An entry, with the gates that the agenda is to track and the cells that the rest depends on.
pub struct Compiled {
    pub guards: Guards,
    pub gates: Vec<Threshold>,
    pub reads: Vec<Cell>,
}

impl Compiled {
    /// From an entry's outline: its gates, every cell that it reads, and the rest if it is plain.
    pub fn new(
        net: &Net,
        subject: Subject,
        (gates, reads, plain): (Vec<Threshold>, Vec<Cell>, Option<Plain>),
        sums: &mut Sums,
    ) -> Self {
        let aged_kinds = match subject {
            Subject::Ending(ending) => aged_kinds(net, &net.endings[ending].tests, []),
            Subject::Rule(rule) => {
                let rule = &net.rules[rule];
                aged_kinds(net, rule.tests(), rule.takes.iter().map(|take| &take.pattern))
            }
        };
        let (is_exact, (wait, luck, extra)) = (plain.is_some(), Default::default());
        let guards =
            Guards { subject, is_exact, has_drawn_wait: false, wait, luck, extra, aged_kinds };
        let mut it = Self { guards, gates, reads };
        match plain {
            Some(plain) => it.sort(net, plain, sums),
            None => it.gates.truncate(LAYERS),
        }
        it
    }

    fn sort(&mut self, net: &Net, plain: Plain, sums: &mut Sums) {
        let (Plain { timeless, from, until, waivable, luck }, mut extra) =
            (plain, ExtraGuards::default());
        self.reads.clear();
        let patterns = from.into_iter().map(|it| (it, true));
        for (pattern, wanted) in patterns.chain(until.into_iter().map(|it| (it, false))) {
            let gate = (sums.cell(&pattern), pattern.count.into(), wanted);
            if (wanted || pattern.age.is_none()) && !self.gates.contains(&gate) {
                self.gates.push(gate);
            }
            let guard = self.age_guard(net, pattern, sums);
            if wanted { extra.from.extend(guard) } else { extra.until.extend(guard) }
        }
        for (waiver, pattern, wanted) in waivable {
            waiver.each_cell(|cell| self.reads.push(cell));
            extra
                .waivable
                .extend(self.age_guard(net, pattern, sums).map(|it| (waiver, it, wanted)));
        }
        for test in timeless {
            match test.denied().unwrap_or(&test).expression() {
                Some(expression) => {
                    self.require(net, expression, test.denied().is_none(), &mut extra)
                }
                None => extra.tests.push(test),
            }
        }
        extra.gates = self.gates.split_off(LAYERS.min(self.gates.len()));

        self.reads.extend(extra.gates.iter().map(|gate| gate.0));
        extra.tests.iter().for_each(|test| test.each_cell(|cell| self.reads.push(cell)));

        self.guards.wait = extra.from.pop();
        self.guards.luck = luck.map(|luck| match luck {
            OpenTest::Will(will) => (luck, will.index()),
            OpenTest::Chance(chance) => (luck, net.wills.len() + chance.index()),
        });
        let ExtraGuards { gates, expressions, tests, from, until, waivable } = &extra;
        let left = gates.len() + tests.len() + from.len() + until.len() + waivable.len();
        self.guards.extra = (left > 0 || !expressions.is_empty()).then(|| extra.into());
    }

    /// None if the pattern asks no age.
    fn age_guard(&mut self, net: &Net, pattern: Pattern, sums: &mut Sums) -> Option<AgeGuard> {
        let (id, cell) = (pattern.age?, sums.cell(&pattern));
        let law = &net.waits[id].law;
        let fixed = law.longest.try_into().ok().filter(|_| !law.is_drawn());
        self.guards.has_drawn_wait |= law.is_drawn();
        self.reads.push(cell);
        Some(AgeGuard { id, fixed, cell, is_sum: cell >= net.cells, pattern: pattern.into() })
    }

    fn require(
        &mut self,
        net: &Net,
        test: &Expression<Cell>,
        wanted: bool,
        extra: &mut ExtraGuards,
    ) {
        let gates = match test.logic() {
            Logic::Not(inner) => return self.require(net, inner, !wanted, extra),
            Logic::Joined { is_and, sides } if is_and == wanted => {
                return sides.iter().for_each(|side| self.require(net, side, wanted, extra));
            }
            Logic::Joined { .. } => None,
            Logic::Atom => as_gates(net, test, wanted),
        };
        match gates {
            Some(gates) => self.gates.extend(gates),
            None => {
                test.each_variable(&mut |&cell| self.reads.push(cell));
                extra.expressions.require(net, test, wanted);
            }
        }
    }
}

/// The gates that say the same as a test such as `key`, `gold ge 10` or `stress + 6 le 100`.
fn as_gates(net: &Net, test: &Expression<Cell>, wanted: bool) -> Option<Vec<Threshold>> {
    let small = |it: &Expression<Cell>| it.as_constant().filter(|it| it.unsigned_abs() < SMALL);
    let (cell, operator, number) = if let Expression::Binary(operator, sides) = test {
        let (left, right) = (&sides[0], small(&sides[1]).filter(|_| operator.is_comparison())?);
        match left.as_increment(|_| true) {
            Some((sign, by)) => {
                let cell = left.operands().iter().find_map(Expression::as_variable)?;
                (*cell, *operator, right - sign.apply(0, small(by)?))
            }
            None => (*left.as_variable()?, *operator, right),
        }
    } else {
        (*test.as_variable()?, Operator::Unequal, 0)
    };
    let variable = net.variables.binary_search_by_key(&cell, |it| it.cell).ok()?;
    let variable = &net.variables[Id::new(variable)];
    let holds_at = |value: i64| (operator.apply(value, number) != 0) == wanted;
    let below = holds_at(if number > variable.min { number - 1 } else { number });
    let above = holds_at(if number < variable.max { number + 1 } else { number });
    let (from, before) = (|least| (cell, least, true), |first| (cell, first, false));
    match (below, holds_at(number), above) {
        (true, true, true) => Some(Vec::new()),
        (false, true, false) => Some(vec![from(number), before(number + 1)]),
        (false, true, true) => Some(vec![from(number)]),
        (false, false, true) => Some(vec![from(number + 1)]),
        (true, true, false) => Some(vec![before(number + 1)]),
        (true, false, false) => Some(vec![before(number)]),
        (true, false, true) | (false, false, false) => None,
    }
}

/// The kinds with ages that the `tests` ask the age of, or that the `takes` match. The clock is
/// not among them: see [`super::marking`].
pub fn aged_kinds<'a>(
    net: &Net,
    tests: impl IntoIterator<Item = &'a Test>,
    takes: impl IntoIterator<Item = &'a Pattern>,
) -> Vec<Id<Kind>> {
    let mut patterns = Vec::from_iter(takes);
    for test in tests {
        test.walk(&mut |test, _| patterns.extend(test.pattern().filter(|it| it.age.is_some())));
    }
    let kinds = patterns.iter().filter(|it| it.container.is_some()).flat_map(|it| &it.matches);
    let mut kinds: Vec<_> = kinds.map(|found| found.kind).collect();
    kinds.retain(|&kind| net.kinds[kind].arrivals.is_some());
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}
