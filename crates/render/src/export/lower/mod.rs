//! Lowers a plot's step to a [`Program`], phase by phase as the scheduler takes it.

mod bounds;
mod firing;
mod guards;
mod phases;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use petriplot_analysis::explore::Canonicaliser;
use petriplot_engine::net::{Cell, Id, Kind, Named, Net, Rule, Will};
use petriplot_engine::step::State;
use petriplot_syntax::plot::{Expression, Interval};
use petriplot_syntax::source::{Problem, Span};

use self::guards::{Case, Wills};
use super::program::{Goal, Guard, Label, Op, Program, Reg, Register, UNBOUNDED, Value, interval};

/// SPIN computes in 32 bits, and so do the checkers of Petri nets.
const WIDEST: Interval = Interval::new(-(i32::MAX as i64), i32::MAX as i64);

struct Lowering<'a> {
    net: &'a Net,
    program: Program,
    /// The register of each kind, variable and firing count.
    cells: HashMap<Cell, Reg>,
    /// Those that stop rising at the top of their range, past which no test can tell.
    saturating: BTreeSet<Reg>,
    /// For each rule, the ways to bind its takes.
    cases: Vec<Vec<Case>>,
    /// The registers that hold something within a step, by role and index. Between steps all are 0.
    scratch: BTreeMap<(&'static str, usize), Reg>,
    wills: Wills,
    labels: Label,
}

pub fn lower(net: &Net) -> Result<Program, Problem> {
    let cases = net.rules.iter().map(Case::all_of).collect::<Result<_, _>>()?;
    let program = Program { name: net.name.clone(), ..Program::default() };
    let (cells, saturating, scratch) = Default::default();
    let wills = Wills::Free(BTreeMap::new());
    let mut it = Lowering { net, program, cells, saturating, cases, scratch, wills, labels: 0 };
    it.declare_cells()?;
    it.check_widths()?;
    if !net.waits.is_empty() {
        it.leave_out("time, so that a test of an age or of the clock may go either way".into());
    }
    it.ask_goals();
    let mut step = if net.turns { it.turn() } else { it.free_step() };
    if net.has_timed_instants {
        // One may fire after a step in which nothing else does.
        step = Op::choose([step, Vec::new()].map(|ops| (Guard::always(true), ops)));
    }
    it.program.step.extend(step);
    it.program.instants = it.instants();
    Ok(it.program)
}

impl Lowering<'_> {
    fn declare_cells(&mut self) -> Result<(), Problem> {
        let (net, start) = (self.net, State::declared(self.net).cells);
        let ceilings: HashMap<Cell, i64> = match net.bare_net {
            true => Canonicaliser::new(net).ceilings().iter().copied().collect(),
            false => Canonicaliser::for_verdicts(net).ceilings().iter().copied().collect(),
        };
        let mut declare = |cell: Cell, role, name, min: i64, max: Option<i64>, span: Span| {
            let max = max.filter(|&max| max <= WIDEST.high);
            let ceiling = ceilings.get(&cell).filter(|_| max.is_none());
            let range = Interval::new(min, max.or(ceiling.copied()).unwrap_or(UNBOUNDED));
            let initial = start[cell].min(range.high);
            if initial > WIDEST.high || (range.high != UNBOUNDED && range.high - min > WIDEST.high)
            {
                return Err(too_wide(span));
            }
            let register = self.program.declare(Register { role, name, initial }, range);
            self.cells.insert(cell, register);
            self.saturating.extend(ceiling.map(|_| register));
            Ok(())
        };
        let most = bounds::most_tokens(net, &start);
        for (id, kind) in net.kinds.entries() {
            let Some(container) = kind.container else { continue };
            let (name, span) = (kind_name(net, id), net.containers[container].origin.span);
            declare(id.index(), Register::TOKENS, name, 0, most[id.index()], span)?;
        }
        let ranges = bounds::variable_ranges(net, &start);
        for it in net.variables.iter() {
            let range = ranges[it.cell];
            if is_too_wide(range) {
                return Err(too_wide(it.origin.span));
            }
            declare(it.cell, "var", it.name().into(), range.low, Some(range.high), it.origin.span)?;
        }
        for rule in net.rules.iter() {
            let Some(cell) = rule.fired else { continue };
            let times = rule.times.map(i64::from);
            declare(cell, "fired", rule.name().into(), 0, times, rule.origin.span)?;
        }
        Ok(())
    }

    /// Refuses an expression that could overflow in the other tool, where ours would not.
    fn check_widths(&self) -> Result<(), Problem> {
        let mut written: Vec<(Span, &Expression<Cell>, &Case)> = Vec::new();
        let unbound = Case::default();
        self.net.each_test(|test| {
            written.extend(test.expression().map(|it| (test.span, it, &unbound)))
        });
        for (rule, cases) in self.net.rules.iter().zip(&self.cases) {
            for expression in rule.footprint().expressions() {
                written.extend(cases.iter().map(|case| (rule.origin.span, expression, case)));
            }
        }

        let is_wide = |&(_, it, case): &_| !fits(&self.value(it, case), &self.program.ranges);
        written.into_iter().find(is_wide).map_or(Ok(()), |(span, ..)| Err(too_wide(span)))
    }

    /// The first ending that holds ends the story. A bare net goes on.
    fn ask_goals(&mut self) {
        let net = self.net;
        for (role, goals) in [("ending", &net.endings), ("never", &net.nevers)] {
            for goal in goals.iter() {
                let guard = self.tests(&goal.tests, true);
                self.program.goals.push(Goal { role, name: goal.name().into(), guard });
            }
        }
        self.program.step.extend((net.endings.len()..self.program.goals.len()).map(Op::Ask));
        for (index, ending) in net.endings.iter().enumerate() {
            let goes_on = (!net.bare_net).then(|| self.tests(&ending.tests, false));
            self.program.step.push(Op::Ask(index));
            self.program.step.extend(goes_on.into_iter().flat_map(Op::require));
        }
        if net.bare_net && self.program.goals.len() > 1 {
            self.leave_out("that an ending stops the story, since a bare net goes on".into());
        }
    }

    fn scratch(&mut self, role: &'static str, index: usize, name: &str, max: i64) -> Reg {
        let register = self.scratch.get(&(role, index)).copied().unwrap_or_else(|| {
            self.program
                .declare(Register { role, name: name.into(), initial: 0 }, Interval::just(0))
        });
        self.scratch.insert((role, index), register);
        let top = &mut self.program.ranges[register].high;
        *top = max.max(*top);
        register
    }

    fn flag(&mut self, role: &'static str, rule: Id<Rule>) -> Reg {
        self.scratch(role, rule.index(), self.net.rules[rule].name(), 1)
    }

    fn will_register(&mut self, will: Id<Will>) -> Reg {
        self.scratch("will", will.index(), self.net.wills[will].name(), 2)
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    /// Any of `options` for as long as it likes, and then on if `until` holds.
    fn repeat(&mut self, options: Vec<(Guard, Vec<Op>)>, until: Guard) -> Vec<Op> {
        let again = self.label();
        let looped = |(guard, ops)| (guard, [ops, vec![Op::Goto(again)]].concat());
        let options = options.into_iter().map(looped).chain([(until, Vec::new())]);
        [vec![Op::Label(again)], Op::choose(options)].concat()
    }

    fn leave_out(&mut self, what: String) {
        if !self.program.left_out.contains(&what) {
            self.program.left_out.push(what);
        }
    }
}

/// Its container's name, and its own where the container has others.
fn kind_name(net: &Net, kind: Id<Kind>) -> String {
    let kind = &net.kinds[kind];
    let container = kind.container.map(|container| &net.containers[container]);
    match container {
        Some(it) if it.kinds.len() == 1 => it.name().into(),
        _ => format!("{} {kind}", container.map_or("", Named::name)).replace(',', ""),
    }
}

fn fits(value: &Value, ranges: &[Interval]) -> bool {
    WIDEST.includes(interval(value, ranges)) && value.operands().iter().all(|it| fits(it, ranges))
}

/// A place holds a value minus the least one, so that difference must fit too.
fn is_too_wide(range: Interval) -> bool {
    !WIDEST.includes(range) || range.high - range.low > WIDEST.high
}

fn too_wide(span: Span) -> Problem {
    Problem::limit(span, "this needs more than the 32 bits in which other checkers count")
        .hint("give the variables narrower ranges; for a map, do so in what `import` writes")
}
