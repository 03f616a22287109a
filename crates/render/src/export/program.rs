//! The exports' intermediate form: one step of a plot as guarded commands over registers, to be run
//! in a loop.

use petriplot_syntax::plot::{Expression, Interval, Logic, Operator};

/// An index into [`Program::registers`].
pub type Reg = usize;
pub type Value = Expression<Reg>;
pub type Label = usize;

/// The top of the range of a register for which no bound is known.
pub const UNBOUNDED: i64 = i64::MAX;

#[derive(Default)]
pub struct Program {
    pub name: String,
    pub registers: Vec<Register>,
    /// Of each register. No run leaves them.
    pub ranges: Vec<Interval>,
    pub goals: Vec<Goal>,
    /// These come before each step, the first one too.
    pub instants: Vec<Op>,
    pub step: Vec<Op>,
    pub left_out: Vec<String>,
}

impl Program {
    pub fn declare(&mut self, register: Register, range: Interval) -> Reg {
        self.registers.push(register);
        self.ranges.push(range);
        self.ranges.len() - 1
    }
}

pub struct Register {
    /// What it counts, such as `fired`.
    pub role: &'static str,
    pub name: String,
    pub initial: i64,
}

impl Register {
    /// The role of those that count tokens.
    pub const TOKENS: &str = "in";
}

pub struct Goal {
    /// `ending` or `never`.
    pub role: &'static str,
    pub name: String,
    pub guard: Guard,
}

#[derive(Clone)]
pub enum Op {
    /// A run in which this fails goes no further.
    Require(Guard),
    /// The result is within the register's range.
    Add(Reg, i64),
    /// Clamped to the register's range.
    Set(Reg, Value),
    /// Any one of these.
    Choose(Vec<Vec<Op>>),
    Label(Label),
    Goto(Label),
    /// The goal of that index is met if its guard holds here.
    Ask(usize),
    /// Does nothing but tell the reader which rule this is.
    Fires(String),
}

impl Op {
    /// Any one of the options whose guard holds.
    pub fn choose(options: impl IntoIterator<Item = (Guard, Vec<Self>)>) -> Vec<Self> {
        let open = options.into_iter().filter(|(guard, _)| !guard.is_always(false));
        let options = open.map(|(guard, ops)| Self::require(guard).chain(ops).collect());
        match <[Vec<Self>; 1]>::try_from(options.collect::<Vec<_>>()) {
            Ok([only]) => only,
            Err(options) => vec![Self::Choose(options)],
        }
    }

    /// `may` gives the guard under which a test can come out each way.
    pub fn branch(
        mut may: impl FnMut(bool) -> Guard,
        then: Vec<Self>,
        otherwise: Vec<Self>,
    ) -> Vec<Self> {
        Self::choose([(may(true), then), (may(false), otherwise)])
    }

    pub fn require(guard: Guard) -> impl Iterator<Item = Self> {
        (!guard.is_always(true)).then_some(Self::Require(guard)).into_iter()
    }
}

/// It has no `not`, since a test that is left out may hold and may fail too.
#[derive(Clone)]
pub enum Guard {
    /// The value is not 0, or it is.
    Is(Value, bool),
    All(Vec<Guard>),
    Any(Vec<Guard>),
}

impl Guard {
    pub fn always(truth: bool) -> Self {
        if truth { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    pub fn is_always(&self, truth: bool) -> bool {
        matches!((self, truth), (Self::All(it), true) | (Self::Any(it), false) if it.is_empty())
    }

    /// That `value` comes out as `wanted`.
    pub fn of(value: &Value, wanted: bool, ranges: &[Interval]) -> Self {
        match value.logic() {
            Logic::Not(inner) => Self::of(inner, !wanted, ranges),
            Logic::Joined { is_and, sides } => Self::joined(
                is_and == wanted,
                sides.iter().map(|side| Self::of(side, wanted, ranges)),
            ),
            Logic::Atom => match interval(value, ranges).truth() {
                Some(truth) => Self::always(truth == wanted),
                None => Self::Is(value.clone(), wanted),
            },
        }
    }

    /// That the register has reached `count`, or has not.
    pub fn at_least(register: Reg, count: i64, wanted: bool) -> Self {
        Self::Is(compare(Value::Variable(register), Operator::AtLeast, count), wanted)
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(true, parts)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(false, parts)
    }

    /// All of `parts`, or else any. A conjunction comes out as `wanted` in just that way.
    pub fn joined(is_all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match (part, is_all) {
                (Self::All(inner), true) | (Self::Any(inner), false) => kept.extend(inner),
                (part, _) if part.is_always(!is_all) => return part,
                (part, _) => kept.push(part),
            }
        }
        match <[Self; 1]>::try_from(kept) {
            Ok([only]) => only,
            Err(kept) if is_all => Self::All(kept),
            Err(kept) => Self::Any(kept),
        }
    }
}

pub fn interval(value: &Value, ranges: &[Interval]) -> Interval {
    value.interval(&|&register| ranges[register])
}

pub fn compare(value: Value, operator: Operator, number: i64) -> Value {
    Value::Binary(operator, [value, Value::Number(number)].into())
}

/// As a balanced tree, so that its depth stays small.
pub fn sum(registers: &[Reg]) -> Value {
    match registers {
        [] => Value::Number(0),
        [only] => Value::Variable(*only),
        _ => {
            let (left, right) = registers.split_at(registers.len() / 2);
            Value::Binary(Operator::Plus, [sum(left), sum(right)].into())
        }
    }
}
