//! Turns a program into transitions. One token is the program counter: it marks the *point* that
//! the step has come to.
//!
//! A transition takes in as many operations as it can. So a plot that is a plain Petri net comes
//! out as that net, with a single point.

use std::collections::{BTreeMap, HashMap};

use petriplot_syntax::plot::{Interval, Operator};

use super::regions::{self, MAX_REGIONS, Region};
use crate::export::program::{Guard, Label, Op, Program, Reg, UNBOUNDED, Value};

/// Past this, the file is of no use to any tool.
pub const MAX_TRANSITIONS: usize = 200_000;

/// A register with more values than this gets to its new one a token at a time.
const MAX_JUMPS: i64 = 16;

/// Point 0 is the start of a step.
pub type ProgramPoint = usize;

#[derive(Clone, Default)]
pub struct Transition {
    pub from: ProgramPoint,
    pub to: ProgramPoint,
    pub rule: Option<String>,
    pub touches: BTreeMap<Reg, Touch>,
}

/// What a register must hold beforehand, and what is added to it.
#[derive(Clone, Copy)]
pub struct Touch {
    pub least: i64,
    pub most: i64,
    pub change: i64,
}

pub struct Unfolded {
    pub points: usize,
    pub transitions: Vec<Transition>,
    /// Where each goal is asked.
    pub asked_at: Vec<ProgramPoint>,
    pub left_out: Vec<String>,
}

/// Transitions that have no end yet.
type Open = Vec<Transition>;

struct Unfolder<'a> {
    program: &'a Program,
    ranges: Vec<Interval>,
    labels: HashMap<Label, ProgramPoint>,
    net: Unfolded,
}

/// None if it takes too many transitions.
pub fn unfold(program: &Program) -> Option<Unfolded> {
    let asked_at = vec![0; program.goals.len()];
    let net = Unfolded { points: 1, transitions: Vec::new(), asked_at, left_out: Vec::new() };
    let mut it = Unfolder { program, ranges: program.ranges.clone(), labels: HashMap::new(), net };
    let open = it.run(&program.instants, starting_at(0))?;
    let open = it.run(&program.step, open)?;
    it.close(open, 0)?;
    Some(it.net)
}

fn starting_at(from: ProgramPoint) -> Open {
    vec![Transition { from, ..Transition::default() }]
}

impl Unfolder<'_> {
    fn run(&mut self, ops: &[Op], open: Open) -> Option<Open> {
        ops.iter().try_fold(open, |open, op| self.perform(op, open))
    }

    fn perform(&mut self, op: &Op, mut open: Open) -> Option<Open> {
        match op {
            Op::Label(label) => {
                let point = self.point_of(*label);
                self.close(open, point)?;
                Some(starting_at(point))
            }
            Op::Goto(label) => {
                let point = self.point_of(*label);
                self.close(open, point).map(|()| Vec::new())
            }
            Op::Require(guard) => self.require(guard, open),
            Op::Add(register, amount) => {
                open.retain_mut(|it| it.add(*register, *amount, &self.ranges));
                Some(open)
            }
            Op::Set(register, to) => self.set(*register, to, open),
            Op::Choose(options) => self.fork(options, open, |it, ops, open| it.run(ops, open)),
            Op::Ask(goal) => {
                if !matches!(&open[..], [only] if only.touches.is_empty()) {
                    open = self.gather(open)?;
                }
                self.net.asked_at[*goal] = open[0].from;
                Some(open)
            }
            Op::Fires(rule) => {
                if open.iter().any(|it| it.rule.is_some()) {
                    open = self.gather(open)?;
                }
                open.iter_mut().for_each(|it| it.rule = Some(rule.clone()));
                Some(open)
            }
        }
    }

    /// Branches into several ways. Open transitions are joined first, so that they do not multiply.
    fn fork<T>(
        &mut self,
        ways: &[T],
        mut open: Open,
        mut go: impl FnMut(&mut Self, &T, Open) -> Option<Open>,
    ) -> Option<Open> {
        if ways.len() > 1 && open.len() > 1 {
            open = self.gather(open)?;
        }
        let mut all = Vec::new();
        for way in ways {
            all.extend(go(self, way, open.clone())?);
            if all.len() > MAX_TRANSITIONS {
                return None;
            }
        }
        Some(all)
    }

    fn require(&mut self, guard: &Guard, open: Open) -> Option<Open> {
        match guard {
            Guard::All(parts) => parts.iter().try_fold(open, |open, it| self.require(it, open)),
            Guard::Any(parts) => self.fork(parts, open, Self::require),
            Guard::Is(value, wanted) => match regions::where_is(value, *wanted, &mut self.ranges) {
                Some(regions) => self.fork(&regions, open, |it, at, open| Some(it.enter(at, open))),
                None => {
                    self.net.left_out.push(too_many_cases(self.program, value));
                    Some(open)
                }
            },
        }
    }

    fn enter(&self, region: &Region, mut open: Open) -> Open {
        open.retain_mut(|it| region.iter().all(|&(at, part)| it.narrow(at, part, &self.ranges)));
        open
    }

    fn set(&mut self, register: Reg, to: &Value, open: Open) -> Option<Open> {
        let range = self.ranges[register];
        if let Some(step) = step_of(register, to)
            && let Some(steps) =
                regions::by_number(&step, range.apply(Operator::Minus, range), &mut self.ranges)
        {
            return self.fork(&steps, open, |it, (region, step), open| {
                it.shift(register, *step, it.enter(region, open))
            });
        }
        if let Some(values) = regions::by_number(to, range, &mut self.ranges) {
            return self.fork(&values, open, |it, (region, value), open| {
                it.assign(register, range, *value, it.enter(region, open))
            });
        }
        self.net.left_out.push(too_many_cases(self.program, to));
        self.walk(register, range, open)
    }

    /// Adds `step`, or goes to the end of the range.
    fn shift(&mut self, register: Reg, step: i64, open: Open) -> Option<Open> {
        let Interval { low: min, high: max } = self.ranges[register];
        let (inside, outside, end) = match step {
            0 => return Some(open),
            1.. => (Interval::new(min, max - step), Interval::new(max - step + 1, max), max),
            _ => (Interval::new(min - step, max), Interval::new(min, min - step - 1), min),
        };
        self.fork(&[true, false], open, |it, &is_inside, open| {
            let open = it.enter(&vec![(register, if is_inside { inside } else { outside })], open);
            match is_inside {
                true => it.perform(&Op::Add(register, step), open),
                false => it.assign(register, outside, end, open),
            }
        })
    }

    /// Gives `value` to a register that is within those bounds.
    fn assign(&mut self, register: Reg, old: Interval, value: i64, open: Open) -> Option<Open> {
        let known = open.iter().map(|it| it.bounds(register, &self.ranges));
        let Some(known) = known.reduce(Interval::join) else { return Some(open) };
        let Interval { low, high } = known.meet(old);
        if high - low >= MAX_JUMPS {
            return self.walk(register, Interval::just(value), open);
        }
        self.fork(&Vec::from_iter(low..=high), open, |it, &old, open| {
            it.perform(
                &Op::Add(register, value - old),
                it.enter(&vec![(register, Interval::just(old))], open),
            )
        })
    }

    /// Moves a token at a time, to any value within the bounds.
    fn walk(&mut self, register: Reg, target: Interval, open: Open) -> Option<Open> {
        let (range, open) = (self.ranges[register], self.gather(open)?);
        let point = open[0].from;
        let below = Interval { high: target.high - 1, ..range };
        let above = Interval { low: target.low + 1, ..range };
        for (from, step) in [(below, 1), (above, -1)] {
            let ready = self.enter(&vec![(register, from)], open.clone());
            let moved = self.perform(&Op::Add(register, step), ready)?;
            self.close(moved, point)?;
        }
        Some(self.enter(&vec![(register, target)], open))
    }

    fn gather(&mut self, open: Open) -> Option<Open> {
        let point = self.net.points;
        self.net.points += 1;
        self.close(open, point).map(|()| starting_at(point))
    }

    fn point_of(&mut self, label: Label) -> ProgramPoint {
        *self.labels.entry(label).or_insert_with(|| {
            self.net.points += 1;
            self.net.points - 1
        })
    }

    fn close(&mut self, open: Open, to: ProgramPoint) -> Option<()> {
        self.net.transitions.extend(open.into_iter().map(|it| Transition { to, ..it }));
        (self.net.transitions.len() <= MAX_TRANSITIONS).then_some(())
    }
}

impl Transition {
    fn touch(&mut self, register: Reg, ranges: &[Interval]) -> &mut Touch {
        let Interval { low: least, high: most } = ranges[register];
        self.touches.entry(register).or_insert(Touch { least, most, change: 0 })
    }

    /// What the register can hold by now.
    fn bounds(&self, register: Reg, ranges: &[Interval]) -> Interval {
        let after = |it: &Touch| match it.most {
            UNBOUNDED => Interval::new(it.least + it.change, UNBOUNDED),
            most => Interval::new(it.least + it.change, most + it.change),
        };
        self.touches.get(&register).map_or(ranges[register], after)
    }

    /// The register must be within these bounds by now. False if it cannot be.
    fn narrow(
        &mut self,
        register: Reg,
        Interval { low, high }: Interval,
        ranges: &[Interval],
    ) -> bool {
        let touch = self.touch(register, ranges);
        touch.least = touch.least.max(low - touch.change);
        if high < ranges[register].high {
            touch.most = touch.most.min(high - touch.change);
        }
        touch.least <= touch.most
    }

    fn add(&mut self, register: Reg, amount: i64, ranges: &[Interval]) -> bool {
        self.touch(register, ranges).change += amount;
        self.narrow(register, ranges[register], ranges)
    }
}

/// `step`, where `to` is the register plus that.
fn step_of(register: Reg, to: &Value) -> Option<Value> {
    let (sign, step) = to.as_increment(|&it| it == register)?;
    Some(if sign == Operator::Plus { step.clone() } else { Value::Negative(step.clone().into()) })
}

pub fn too_many_cases(program: &Program, value: &Value) -> String {
    let mut names = std::collections::BTreeSet::new();
    value.each_variable(&mut |&it| _ = names.insert(&program.registers[it].name));
    let names = petriplot_syntax::source::list(names, "and");
    format!("an expression over {names}, which has more than {MAX_REGIONS} cases")
}
